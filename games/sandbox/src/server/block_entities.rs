//! Blocks with slots, which are entities for as long as they stand in a loaded column.

use bevy::{
    ecs::system::SystemParam,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use playfield::prelude::*;

use super::{
    drops::Litter,
    shelves::{self, Kept, Restored, Shelf},
    store::Bookkeeping,
};
use crate::Content;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Index>()
        .add_observer(restore)
        .add_observer(forget)
        .add_systems(
            PostUpdate,
            (follow_blocks, follow_columns)
                .chain()
                .in_set(Bookkeeping::Follow)
                .after(shelves::restore),
        );
}

/// On the server: a block with slots of its own. A system in `FixedUpdate` that queries these is
/// their tick.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub struct BlockEntity {
    /// Where it stands.
    pub position: IVec3,
    /// Its slots in the [`Store`](crate::Store).
    pub container: ContainerId,
}

/// On the server: a player has opened a [`BlockEntity`].
#[derive(EntityEvent, Debug, Clone, Copy)]
pub struct BlockUsed {
    /// The block entity.
    pub entity: Entity,
    /// The player.
    pub player: Entity,
}

#[derive(Resource, Default)]
struct Index(HashMap<IVec3, (Entity, ContainerId)>);

#[derive(SystemParam)]
pub(super) struct BlockEntities<'w, 's> {
    pub litter: Litter<'w, 's>,
    pub content: Res<'w, Content>,
    index: ResMut<'w, Index>,
}

impl BlockEntities<'_, '_> {
    /// The entity of `block`, which stands at `position`. One that the terrain or a bulk edit put
    /// there gets its entity only now.
    pub fn find_or_make(
        &mut self,
        position: IVec3,
        block: BlockId,
    ) -> Option<(Entity, ContainerId)> {
        let kind = self.content.container_of(block)?;
        if !self.index.0.contains_key(&position) {
            let container = self.litter.store.create(kind, |_, _| Ok(())).ok()?;
            let entity = self.litter.commands.spawn((
                BlockEntity {
                    position,
                    container,
                },
                Kept::new(Shelf::BlockEntities, container),
                Transform::from_translation(position.as_vec3()),
            ));
            self.index.0.insert(position, (entity.id(), container));
        }
        self.index.0.get(&position).copied()
    }

    /// Leaves its items on the ground.
    pub fn remove(&mut self, position: IVec3) {
        if let Some((entity, container)) = self.index.0.remove(&position) {
            self.litter.spill(entity, container, position);
        }
    }
}

fn restore(saved: On<Restored>, mut entities: BlockEntities) {
    let Restored {
        entity,
        shelf,
        container,
        place,
    } = *saved;
    if shelf != Shelf::BlockEntities {
        return;
    }
    let position = place.as_ivec3();
    // Another stands there if this one could not be read when the world was last open.
    if entities
        .index
        .0
        .try_insert(position, (entity, container))
        .is_ok()
    {
        entities.litter.commands.entity(entity).insert(BlockEntity {
            position,
            container,
        });
    } else {
        entities.litter.spill(entity, container, position);
    }
}

fn forget(gone: On<Remove, BlockEntity>, entities: Query<&BlockEntity>, mut index: ResMut<Index>) {
    if let Ok(it) = entities.get(gone.entity)
        && index
            .0
            .get(&it.position)
            .is_some_and(|it| it.0 == gone.entity)
    {
        index.0.remove(&it.position);
    }
}

pub(super) fn follow_blocks(
    mut changes: MessageReader<BlockChanged>,
    mut entities: BlockEntities,
    world: Res<VoxelWorld>,
) {
    let blocks = world.blocks();
    for &BlockChanged {
        position,
        before,
        after,
    } in changes.read()
    {
        if blocks.base(before) != blocks.base(after) {
            entities.remove(position);
            if world.block(position) == Some(after) {
                entities.find_or_make(position, after);
            }
        }
    }
}

/// A bulk edit, such as `fill`, does not say which blocks it replaced.
fn follow_columns(
    mut loads: MessageReader<ColumnLoaded>,
    mut entities: BlockEntities,
    world: Res<VoxelWorld>,
) {
    let columns: HashSet<_> = loads.read().map(|it| it.0).collect();
    if columns.is_empty() {
        return;
    }
    let is_replaced = |position, container| {
        let kind = entities.litter.store.kind_of(container);
        columns.contains(&ColumnPos::of(position))
            && (world.block(position)).is_some_and(|it| entities.content.container_of(it) != kind)
    };
    let mut replaced: Vec<_> = (entities.index.0.iter())
        .filter_map(|(&position, it)| is_replaced(position, it.1).then_some(position))
        .collect();
    // Items then scatter in the same way on every run.
    replaced.sort_by_key(IVec3::to_array);
    replaced.into_iter().for_each(|it| entities.remove(it));
}
