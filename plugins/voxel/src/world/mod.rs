//! The loaded part of the world, and all that reads or changes it.

mod bulk;
mod collision;
mod edit;
mod history;
mod lighting;
mod liquid;
mod plans;
mod raycast;

use bevy::prelude::*;

pub use bulk::Placed;
pub(crate) use bulk::SectionPos;
pub use collision::{Moved, VoxelBody};
pub use edit::EditError;
pub(crate) use edit::{Disturbed, columns_between};
pub use history::Undone;
pub(crate) use lighting::plugin as lighting_plugin;
pub use plans::{Placing, Plan};
pub use raycast::RayHit;
pub(crate) use raycast::enter;

use crate::{
    BlockId, Blocks, Column, ColumnLight, ColumnMap, ColumnPos, ColumnSet, Light, VoxelSystems,
    WorldHeight,
    coords::{CENTRE, set_bits},
    mesh::{Neighbourhood, StaleSections},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<BlockChanged>()
        .add_message::<ColumnLoaded>()
        .add_message::<ColumnUnloaded>()
        .add_systems(PostUpdate, publish.in_set(VoxelSystems::Publish));
}

/// A block was replaced by a different one.
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub struct BlockChanged {
    /// Where.
    pub position: IVec3,
    /// What was there.
    pub before: BlockId,
    /// What is there now.
    pub after: BlockId,
}

/// A column was loaded, replaced whole, or changed by a bulk edit such as [`VoxelWorld::fill`].
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub struct ColumnLoaded(pub ColumnPos);

/// A column was unloaded.
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub struct ColumnUnloaded(pub ColumnPos);

struct Slot {
    blocks: Column,
    /// Computed once the eight neighbours are loaded, and dropped when one of them goes.
    light: Option<ColumnLight>,
    /// Whether `light` matches the blocks.
    light_is_fresh: bool,
    /// Counts up with each column loaded. Columns arrive nearest first, so later stages follow it.
    arrival: u64,
}

/// The columns that are loaded. All positions are world positions.
#[derive(Resource)]
pub struct VoxelWorld {
    blocks: Blocks,
    height: WorldHeight,
    origin: ColumnPos,
    columns: ColumnMap<Slot>,
    arrivals: u64,
    /// Columns whose light must be computed, and is not being.
    unlit: ColumnSet,
    /// For each column that is being lit, the one job whose result is wanted.
    light_jobs: ColumnMap<u64>,
    light_jobs_begun: u64,
    /// Cells of light written by single edits this frame.
    light_writes: usize,
    /// For each column, a bit for each section whose mesh is out of date.
    stale_meshes: ColumnMap<u64>,
    /// For each column, a bit for each section changed since the save last looked.
    edited: ColumnMap<u64>,
    changes: Vec<BlockChanged>,
    /// The cells edited since flow last looked, if anything flows.
    disturbed: Option<Disturbed>,
    history: history::History,
    loaded: Vec<ColumnLoaded>,
    unloaded: Vec<ColumnUnloaded>,
}

impl VoxelWorld {
    /// A world with no columns.
    pub fn new(blocks: Blocks, height: WorldHeight) -> Self {
        Self {
            blocks,
            height,
            origin: default(),
            columns: default(),
            arrivals: 0,
            unlit: default(),
            light_jobs: default(),
            light_jobs_begun: 0,
            light_writes: 0,
            stale_meshes: default(),
            edited: default(),
            changes: Vec::new(),
            disturbed: None,
            history: default(),
            loaded: Vec::new(),
            unloaded: Vec::new(),
        }
    }

    /// The kinds of block.
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// The height.
    pub fn height(&self) -> WorldHeight {
        self.height
    }

    /// The block whose lowest corner is at zero in `Transform`s, and in every point given here as a
    /// `Vec3`. It is zero itself unless the origin floats.
    pub fn origin(&self) -> IVec3 {
        self.origin.origin()
    }

    pub(crate) fn set_origin(&mut self, origin: ColumnPos) {
        self.origin = origin;
    }

    /// The block that holds `point`.
    pub fn cell_at(&self, point: Vec3) -> IVec3 {
        point.floor().as_ivec3().saturating_add(self.origin())
    }

    /// The point at the lowest corner of the block at `position`.
    pub fn corner_of(&self, position: IVec3) -> Vec3 {
        position.saturating_sub(self.origin()).as_vec3()
    }

    /// The block at `position`, or `None` if its column is not loaded. Above and below the world
    /// is air.
    pub fn block(&self, position: IVec3) -> Option<BlockId> {
        Some(self.column(ColumnPos::of(position))?.get(position))
    }

    /// The light at `position`, once its column and the eight round it are loaded and lit.
    pub fn light(&self, position: IVec3) -> Option<Light> {
        Some(self.column_light(ColumnPos::of(position))?.get(position))
    }

    /// The highest block at an X and Z that is not air, if the column is loaded and has one.
    pub fn top_block(&self, spot: IVec2) -> Option<(IVec3, BlockId)> {
        let at = |y| IVec3::new(spot.x, y, spot.y);
        let column = self.column(ColumnPos::of(at(0)))?;
        let heights = (0..column.filled_sections() as i32 * 16).rev();
        (heights.map(|y| (at(y), column.get(at(y))))).find(|(_, block)| *block != BlockId::AIR)
    }

    /// The column at `position`, if it is loaded.
    pub fn column(&self, position: ColumnPos) -> Option<&Column> {
        Some(&self.columns.get(&position)?.blocks)
    }

    /// The light of the column at `position`, if it is lit.
    pub fn column_light(&self, position: ColumnPos) -> Option<&ColumnLight> {
        self.columns.get(&position)?.light.as_ref()
    }

    /// The loaded columns, in no particular order.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (ColumnPos, &Column)> {
        self.columns.iter().map(|(at, slot)| (*at, &slot.blocks))
    }

    /// Loads `column`, or replaces the one that is there. This is not an edit, and is not saved.
    ///
    /// # Panics
    /// If it is of another height than the world, or holds an id that its blocks lack.
    pub fn insert_column(&mut self, position: ColumnPos, column: Column) {
        assert_eq!(column.sections().len(), self.height.sections());
        let mut kinds = column.sections().iter().flat_map(|it| it.palette());
        if let Some(unknown) = kinds.find(|&&id| self.blocks.get(id).is_none()) {
            panic!("the column at {position:?} holds {unknown:?}, which is not a block");
        }
        self.arrivals += 1;
        let slot = Slot {
            blocks: column,
            light: self.columns.remove(&position).and_then(|it| it.light),
            light_is_fresh: false,
            arrival: self.arrivals,
        };
        self.columns.insert(position, slot);
        self.light_jobs.remove(&position);
        self.spoil_light_round(position);
        self.spoil_meshes(position, StaleSections([u64::MAX; 9]));
        self.loaded.push(ColumnLoaded(position));
    }

    /// Unloads the column at `position`, if it is loaded.
    pub fn remove_column(&mut self, position: ColumnPos) {
        if self.columns.remove(&position).is_none() {
            return;
        }
        self.unlit.remove(&position);
        self.light_jobs.remove(&position);
        self.stale_meshes.remove(&position);
        self.edited.remove(&position);
        self.spoil_light_round(position);
        for neighbour in position.with_neighbours() {
            self.columns
                .entry(neighbour)
                .and_modify(|it| it.light = None);
        }
        self.unloaded.push(ColumnUnloaded(position));
    }

    /// Unloads every column and sets the height.
    pub fn reset(&mut self, height: WorldHeight) {
        for position in self.columns.keys().copied().collect::<Vec<_>>() {
            self.remove_column(position);
        }
        self.height = height;
        self.history = default();
    }

    /// What a [`Mesher`](crate::mesh::Mesher) needs for the column at `position`, once it and its
    /// neighbours are lit.
    pub fn neighbourhood(&self, position: ColumnPos) -> Option<Neighbourhood> {
        let nine = all_nine(position, |at| {
            Some((self.column(at)?, self.column_light(at)?))
        })?;
        Some(Neighbourhood(
            nine.map(|(blocks, light)| (blocks.clone(), light.clone())),
        ))
    }

    /// The columns with out-of-date meshes that can be meshed now, in the order of their loading.
    pub fn columns_to_mesh(&self) -> Vec<ColumnPos> {
        let ready = |at: &ColumnPos| all_nine(*at, |at| self.column_light(at)).is_some();
        self.by_arrival(self.stale_meshes.keys().copied().filter(ready))
    }

    /// The heights, in sections, of a column's out-of-date meshes, which the caller then remakes.
    pub fn take_stale_sections(
        &mut self,
        position: ColumnPos,
    ) -> impl Iterator<Item = usize> + use<> {
        set_bits(self.stale_meshes.remove(&position).unwrap_or(0))
    }

    /// Marks all of a column's meshes as out of date, as when they were thrown away.
    pub fn forget_meshes(&mut self, position: ColumnPos) {
        let mut stale = StaleSections::default();
        stale.0[CENTRE] = u64::MAX;
        self.spoil_meshes(position, stale);
    }

    /// The sections edited since the last call, by column.
    pub(crate) fn take_edited(&mut self) -> ColumnMap<u64> {
        std::mem::take(&mut self.edited)
    }

    /// Starts to list edited cells, from those of this frame on.
    pub(crate) fn watch_disturbances(&mut self) {
        self.disturbed = Some(Disturbed {
            cells: self.changes.iter().map(|it| it.position).collect(),
            ..default()
        });
    }

    pub(crate) fn take_disturbed(&mut self) -> Disturbed {
        (self.disturbed.as_mut().map(std::mem::take)).unwrap_or_default()
    }

    fn spoil_meshes(&mut self, centre: ColumnPos, stale: StaleSections) {
        let existing = u64::MAX >> (64 - self.height.sections());
        for (position, sections) in centre.with_neighbours().into_iter().zip(stale.0) {
            if sections != 0 && self.columns.contains_key(&position) {
                *self.stale_meshes.entry(position).or_default() |= sections & existing;
            }
        }
    }

    fn by_arrival(&self, columns: impl Iterator<Item = ColumnPos>) -> Vec<ColumnPos> {
        let mut columns: Vec<_> = columns.collect();
        columns.sort_by_cached_key(|at| self.columns[at].arrival);
        columns
    }
}

/// What `find` gives for a column and each of its neighbours, if it gives something for all.
fn all_nine<T: Copy>(centre: ColumnPos, find: impl Fn(ColumnPos) -> Option<T>) -> Option<[T; 9]> {
    let mut found = [find(centre)?; 9];
    for (found, position) in found.iter_mut().zip(centre.with_neighbours()) {
        *found = find(position)?;
    }
    Some(found)
}

pub(crate) fn publish(
    mut world: ResMut<VoxelWorld>,
    mut blocks: ResMut<Blocks>,
    mut changes: MessageWriter<BlockChanged>,
    mut loaded: MessageWriter<ColumnLoaded>,
    mut unloaded: MessageWriter<ColumnUnloaded>,
) {
    let world = world.bypass_change_detection();
    if !blocks.shares_paints_with(&world.blocks) {
        *blocks = world.blocks.clone();
    }
    world.light_writes = 0;
    changes.write_batch(std::mem::take(&mut world.changes));
    unloaded.write_batch(world.unloaded.drain(..));
    loaded.write_batch(world.loaded.drain(..));
}
