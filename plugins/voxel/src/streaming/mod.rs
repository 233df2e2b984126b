//! Loads the columns round each anchor, nearest first, and unloads those that none holds.

mod interest;

use std::{sync::Arc, time::Duration};

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use playfield_core::{AnchorPosition, prelude::*};

pub(crate) use interest::{Area, Interest};

use crate::{
    Column, ColumnMap, ColumnPos, Generator, SaveError, VoxelSystems, VoxelWorld, WorldHeight,
    WorldSave, jobs::Jobs,
};

/// How long a column that was asked for by name stays loaded.
const LOAN: Duration = Duration::from_secs(5);
/// Columns that [`VoxelLoader`] loads in one frame.
const LOANS_PER_FRAME: usize = 16;
/// The pause after the save could not be read.
const RETRY_DELAY: Duration = Duration::from_secs(2);

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, stream.in_set(VoxelSystems::Stream));
}

/// Keeps the world loaded round this entity. Put one on each camera and each player.
#[derive(Component, Debug, Default, Clone, Copy, PartialEq, Eq)]
#[require(Transform)]
pub struct VoxelAnchor {
    /// How far from it the world can be drawn, in columns, from 1 to 64. Two more are loaded, for
    /// light. `None` follows [`StreamingSettings::view_distance`].
    pub radius: Option<u32>,
}

/// The settings `voxel.streaming`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq, Eq)]
pub struct StreamingSettings {
    /// How far the world is drawn round an anchor that has no radius of its own.
    #[reflect(@Limits(1.0, 64.0), @Unit("columns"))]
    pub view_distance: u32,
    /// How much further a column stays loaded, so that pacing to and fro loads nothing.
    #[reflect(@Limits(2.0, 16.0), @Unit("columns"))]
    pub unload_margin: u32,
    /// How many columns each stage may have on the task pool at once.
    #[reflect(@Limits(1.0, 1024.0), @Unit("columns"))]
    pub jobs: u32,
}

impl Default for StreamingSettings {
    fn default() -> Self {
        Self {
            view_distance: 16,
            unload_margin: 2,
            jobs: 64,
        }
    }
}

impl StreamingSettings {
    pub(crate) fn job_limit(&self) -> usize {
        self.jobs.max(1) as usize
    }
}

#[derive(Resource)]
pub(crate) struct Loader {
    generator: Arc<dyn Generator>,
    interests: EntityHashMap<Interest>,
    /// How many anchors and loans hold each column.
    holders: ColumnMap<u32>,
    /// When each loan ends.
    loans: ColumnMap<Duration>,
    loans_this_frame: usize,
    jobs: Jobs<Result<Column, SaveError>>,
    /// Held columns that failed to load, and when to try each again.
    retries: ColumnMap<Duration>,
}

impl Loader {
    pub fn new(generator: Arc<dyn Generator>) -> Self {
        Self {
            generator,
            interests: default(),
            holders: default(),
            loans: default(),
            loans_this_frame: 0,
            jobs: default(),
            retries: default(),
        }
    }

    pub fn generator(&self) -> Arc<dyn Generator> {
        self.generator.clone()
    }

    pub fn is_busy(&self) -> bool {
        self.jobs.running() > 0
    }

    fn job(
        &self,
        position: ColumnPos,
        height: WorldHeight,
        save: &WorldSave,
    ) -> impl FnOnce() -> Result<Column, SaveError> + use<> {
        let (generator, restore) = (self.generator.clone(), save.restorer(position));
        move || restore(generator.column(position, height))
    }

    /// Returns whether the column had no holder before.
    fn hold(&mut self, position: ColumnPos) -> bool {
        let holders = self.holders.entry(position).or_default();
        *holders += 1;
        *holders == 1
    }

    fn release(&mut self, position: ColumnPos, world: &mut VoxelWorld) {
        let holders = self.holders.entry(position).or_insert(1);
        *holders -= 1;
        if *holders == 0 {
            self.holders.remove(&position);
            self.retries.remove(&position);
            self.jobs.cancel(position);
            world.remove_column(position);
        }
    }

    /// Takes the nearest wanted column of each anchor in turn, so that none waits on another.
    fn start_jobs(&mut self, limit: usize, world: &VoxelWorld, save: &WorldSave) {
        let mut interests = std::mem::take(&mut self.interests);
        let mut hungry: Vec<_> = interests.values_mut().filter(|it| !it.is_met()).collect();
        // With more anchors than jobs, those who have the least go first.
        hungry.sort_by_key(|interest| interest.held());
        while !hungry.is_empty() {
            hungry.retain_mut(|interest| {
                let next = (self.jobs.running() < limit).then(|| interest.take_nearest());
                let Some(position) = next.flatten() else {
                    return false;
                };
                if self.hold(position) {
                    (self.jobs).start(position, self.job(position, world.height(), save));
                }
                true
            });
        }
        self.interests = interests;
    }
}

fn stream(
    loader: ResMut<Loader>,
    mut world: ResMut<VoxelWorld>,
    mut save: ResMut<WorldSave>,
    settings: Res<StreamingSettings>,
    anchors: Query<(Entity, &VoxelAnchor, AnchorPosition)>,
    time: Res<Time<Real>>,
    mut loading: MessageWriter<StillLoading>,
) {
    let (loader, now) = (loader.into_inner(), time.elapsed());
    loader.loans_this_frame = 0;
    for (position, loaded) in loader.jobs.take_finished() {
        loading.write(StillLoading("terrain"));
        match loaded {
            Ok(column) => world.insert_column(position, column),
            Err(error) => {
                if loader.retries.is_empty() {
                    error!("{error}");
                }
                loader.retries.insert(position, now + RETRY_DELAY);
            }
        }
    }

    let mut released = Vec::new();
    for (entity, anchor, position) in &anchors {
        let area = Area::round(world.cell_at(position.get()), *anchor, &settings);
        released.extend(loader.interests.entry(entity).or_default().move_to(area));
    }
    for (_, interest) in loader
        .interests
        .extract_if(|&entity, _| !anchors.contains(entity))
    {
        released.extend(interest.into_held());
    }
    released.extend(
        loader
            .loans
            .extract_if(|_, end| *end <= now)
            .map(|(at, _)| at),
    );
    // The save must have a column's edits before the column goes.
    save.absorb(world.bypass_change_detection());
    for position in released {
        loader.release(position, &mut world);
    }

    let due: Vec<_> = loader.retries.extract_if(|_, due| *due <= now).collect();
    for (position, _) in due {
        (loader.jobs).start(position, loader.job(position, world.height(), &save));
    }
    loader.start_jobs(settings.job_limit(), &world, &save);
    if loader.jobs.running() > 0 {
        loading.write(StillLoading("terrain"));
    }
}

/// Why [`VoxelLoader`] could not load a column.
#[derive(thiserror::Error, Debug, Clone)]
pub enum LoadError {
    /// It is past [`WORLD_RADIUS`](crate::WORLD_RADIUS).
    #[error("the column is outside the world")]
    OutsideWorld,
    /// Its edits could not be read.
    #[error(transparent)]
    Save(#[from] SaveError),
}

/// The world, with a way to reach columns that no anchor is near.
#[derive(SystemParam)]
pub struct VoxelLoader<'w> {
    /// The world.
    pub world: ResMut<'w, VoxelWorld>,
    loader: ResMut<'w, Loader>,
    save: Res<'w, WorldSave>,
    time: Res<'w, Time<Real>>,
}

impl VoxelLoader<'_> {
    /// The name of the biome at a block's X and Z, if the generator has biomes.
    pub fn biome_at(&self, spot: IVec2) -> Option<&str> {
        self.loader.generator.biome_at(spot)
    }

    /// Loads a column on this thread if need be, and keeps it for five seconds.
    ///
    /// Returns `false`, having done nothing, once 16 were loaded this frame: ask again in the next.
    pub fn load_soon(&mut self, position: ColumnPos) -> Result<bool, LoadError> {
        let loader = &mut *self.loader;
        if !position.is_in_world() {
            return Err(LoadError::OutsideWorld);
        }
        if self.world.column(position).is_none() {
            if loader.loans_this_frame == LOANS_PER_FRAME {
                return Ok(false);
            }
            loader.loans_this_frame += 1;
            let column = loader.job(position, self.world.height(), &self.save)()?;
            // A load that finished later would undo the edits made from now on.
            loader.jobs.cancel(position);
            loader.retries.remove(&position);
            self.world.insert_column(position, column);
        }
        if (loader.loans.insert(position, self.time.elapsed() + LOAN)).is_none() {
            loader.hold(position);
        }
        Ok(true)
    }
}
