//! Meshes out-of-date sections on the task pool, and hands their quads to the GPU.

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use playfield_core::StillLoading;

use super::{
    clusters::{Batch, into_batches},
    pages::{Lease, QuadStore},
};
use crate::{
    Blocks, ColumnMap, ColumnPos, ColumnSet, ColumnUnloaded, StreamingSettings, VoxelSystems,
    VoxelWorld,
    coords::APRON,
    jobs::Jobs,
    mesh::{Mesher, Neighbourhood},
};

/// Columns in one round of remeshing.
const REMESH_COLUMNS: usize = 32;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Meshes>()
        .add_systems(
            PreUpdate,
            (drop_unloaded, show_finished)
                .chain()
                .in_set(VoxelSystems::Mesh),
        )
        .add_systems(
            PostUpdate,
            start_meshing
                .in_set(VoxelSystems::Mesh)
                .after(VoxelSystems::Publish),
        );
}

/// The new batches of some sections of a column, each with its height.
type Meshed = Vec<(usize, Vec<Batch>)>;

#[derive(Resource, Default)]
pub(super) struct Meshes {
    /// By column, then by section.
    drawn: ColumnMap<Vec<Vec<Lease>>>,
    first_meshes: Jobs<Meshed>,
    /// One task for all that changed, so that the sections on both sides of a broken block change
    /// in the same frame and no hole flashes between them.
    remeshing: Option<Task<Vec<(ColumnPos, Meshed)>>>,
}

impl Meshes {
    pub fn is_drawn(&self, column: ColumnPos) -> bool {
        self.drawn.contains_key(&column)
    }
}

fn mesh_sections(
    blocks: &Blocks,
    (position, around): (ColumnPos, &Neighbourhood),
    heights: impl Iterator<Item = usize>,
) -> Meshed {
    let (mut mesher, mut quads) = (Mesher::new(blocks), Vec::new());
    let sections = heights.map(|y| {
        quads.clear();
        mesher.mesh(around, y, &mut quads);
        (
            y,
            into_batches(
                blocks,
                IVec3::new(position.x, y as i32, position.z),
                &mut quads,
            ),
        )
    });
    sections.collect()
}

fn start_meshing(
    mut world: ResMut<VoxelWorld>,
    mut meshes: ResMut<Meshes>,
    settings: Res<StreamingSettings>,
    mut loading: MessageWriter<StillLoading>,
) {
    let world = world.bypass_change_detection();
    let mut changed = Vec::new();
    for position in world.columns_to_mesh() {
        let is_drawn = meshes.drawn.contains_key(&position);
        let has_room = match is_drawn {
            true => meshes.remeshing.is_none() && changed.len() < REMESH_COLUMNS,
            false => {
                meshes.first_meshes.running() < settings.job_limit()
                    && !meshes.first_meshes.has(position)
            }
        };
        let Some(around) = has_room.then(|| world.neighbourhood(position)).flatten() else {
            continue;
        };
        let (blocks, stale) = (world.blocks().clone(), world.take_stale_sections(position));
        let job = move || mesh_sections(&blocks, (position, &around), stale);
        match is_drawn {
            true => changed.push((position, job)),
            false => meshes.first_meshes.start(position, job),
        }
    }
    if !changed.is_empty() {
        let work = async move { changed.into_iter().map(|(at, job)| (at, job())).collect() };
        meshes.remeshing = Some(AsyncComputeTaskPool::get().spawn(work));
    }
    if meshes.remeshing.is_some() || meshes.first_meshes.running() > 0 {
        loading.write(StillLoading("meshes"));
    }
}

fn drop_unloaded(
    mut unloaded: MessageReader<ColumnUnloaded>,
    mut world: ResMut<VoxelWorld>,
    mut meshes: ResMut<Meshes>,
    mut store: QuadStore,
) {
    let affected: ColumnSet = unloaded.read().flat_map(|it| it.0.square(APRON)).collect();
    for position in affected {
        meshes.first_meshes.cancel(position);
        world.bypass_change_detection().forget_meshes(position);
        let sections = meshes.drawn.remove(&position).unwrap_or_default();
        sections
            .into_iter()
            .flatten()
            .for_each(|lease| store.release(lease));
    }
}

fn show_finished(meshes: ResMut<Meshes>, world: Res<VoxelWorld>, mut store: QuadStore) {
    let meshes = meshes.into_inner();
    let mut finished = Vec::new();
    if let Some(remeshed) = meshes.remeshing.as_mut().and_then(check_ready) {
        meshes.remeshing = None;
        finished.extend(
            remeshed
                .into_iter()
                .filter(|(at, _)| meshes.drawn.contains_key(at)),
        );
    }
    finished.extend(meshes.first_meshes.take_finished());

    for (position, sections) in finished {
        let drawn = meshes.drawn.entry(position).or_default();
        for (y, batches) in sections {
            drawn.resize_with(drawn.len().max(y + 1), Vec::new);
            drawn[y].drain(..).for_each(|lease| store.release(lease));
            let section = IVec3::new(position.x, y as i32, position.z);
            drawn[y].extend(
                batches
                    .into_iter()
                    .filter_map(|it| store.show(&world, section, it)),
            );
        }
    }
}
