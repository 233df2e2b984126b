//! The children that a component has spawned, as apart from those that the game gave its entity.

use std::marker::PhantomData;

use bevy::prelude::*;

#[derive(Component)]
struct SpawnedBy<C: Component>(PhantomData<C>);

/// Makes an entity a child that `C` on `parent` has spawned.
pub(super) fn by<C: Component>(parent: Entity) -> impl Bundle {
    (ChildOf(parent), SpawnedBy::<C>(PhantomData))
}

/// Despawns the children that `C` on `parent` has spawned so far.
pub(super) fn clear<C: Component>(commands: &mut Commands, parent: Entity) {
    commands.queue(move |world: &mut World| {
        let children = world.get::<Children>(parent).map(|it| it.to_vec());
        for child in children.unwrap_or_default() {
            if world.get::<SpawnedBy<C>>(child).is_some() {
                world.despawn(child);
            }
        }
    });
}

pub(super) fn clear_on_removal<C: Component>(removal: On<Remove, C>, mut commands: Commands) {
    clear::<C>(&mut commands, removal.entity);
}
