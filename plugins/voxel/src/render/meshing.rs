//! Meshes out-of-date sections on the task pool, and keeps an entity for each batch of quads.

use bevy::{
    camera::{primitives::Aabb, visibility::NoAutoAabb},
    light::NotShadowCaster,
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use playfield_core::StillLoading;

use super::pages::{Lease, MAX_BATCH, QuadStore, padded};
use crate::{
    Blocks, ColumnMap, ColumnPos, ColumnUnloaded, Pass, StreamingSettings, VoxelSystems,
    VoxelWorld,
    coords::{APRON, SIDE},
    jobs::Jobs,
    mesh::{Mesher, Neighbourhood, Quad},
};

/// Entities stand at the middle of their section, by which Bevy sorts the blended ones.
const HALF_SECTION: Vec3 = Vec3::splat(SIDE as f32 / 2.0);
/// How far the wind may carry a patch out of its cell.
const MAX_SWAY: f32 = 0.35;
/// Columns in one round of remeshing.
const REMESH_COLUMNS: usize = 32;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Meshes>()
        .add_systems(PreUpdate, (drop_unloaded, show_finished).chain())
        .add_systems(PostUpdate, start_meshing.after(VoxelSystems::Publish));
}

/// Marks an entity that draws part of a section. Observe it to add, say, `RenderLayers`.
#[derive(Component, Debug, Clone, Copy)]
pub struct VoxelMesh {
    /// The section's position, in sections.
    pub section: IVec3,
    /// The pass that it draws.
    pub pass: Pass,
    /// How many quads it draws.
    pub quads: usize,
}

struct Batch {
    pass: Pass,
    quads: Vec<Quad>,
    bounds: Aabb,
}

/// The new batches of some sections of a column, each with its height.
type Meshed = Vec<(usize, Vec<Batch>)>;

#[derive(Resource, Default)]
struct Meshes {
    /// By column, then by section.
    drawn: ColumnMap<Vec<Vec<(Entity, Lease)>>>,
    first_meshes: Jobs<Meshed>,
    /// One task for all that changed, so that the sections on both sides of a broken block change
    /// in the same frame and no hole flashes between them.
    remeshing: Option<Task<Vec<(ColumnPos, Meshed)>>>,
}

/// The GPU memory that one section's `quads` take when drawn.
pub fn gpu_bytes(blocks: &Blocks, quads: &[Quad]) -> usize {
    let batches = into_batches(blocks, &mut quads.to_vec());
    batches
        .iter()
        .map(|it| padded(it.quads.len()) * size_of::<Quad>())
        .sum()
}

fn into_batches(blocks: &Blocks, quads: &mut [Quad]) -> Vec<Batch> {
    let pass_of = |quad: &Quad| blocks.traits(quad.block()).pass;
    quads.sort_by_key(pass_of);
    let passes = quads.chunk_by(|a, b| pass_of(a) == pass_of(b));
    let batches = passes
        .flat_map(|quads| quads.chunks(MAX_BATCH))
        .map(|quads| {
            let corners = quads.iter().flat_map(|quad| {
                let ([u, v], size) = (quad.face().tangents(), quad.size() - 1);
                [
                    quad.first_cell(),
                    quad.first_cell() + u * size.x + v * size.y + 1,
                ]
            });
            let bounds = Aabb::enclosing(corners.map(|it| it.as_vec3() - HALF_SECTION));
            let mut bounds = bounds.unwrap_or_default();
            if quads.iter().any(|it| it.is_patch()) {
                bounds.half_extents += MAX_SWAY;
            }
            Batch {
                pass: pass_of(&quads[0]),
                quads: quads.to_vec(),
                bounds,
            }
        });
    batches.collect()
}

fn mesh_sections(
    blocks: &Blocks,
    around: &Neighbourhood,
    heights: impl Iterator<Item = usize>,
) -> Meshed {
    let (mut mesher, mut quads) = (Mesher::new(blocks), Vec::new());
    let sections = heights.map(|y| {
        quads.clear();
        mesher.mesh(around, y, &mut quads);
        (y, into_batches(blocks, &mut quads))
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
        let job = move || mesh_sections(&blocks, &around, stale);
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
    mut commands: Commands,
) {
    for position in unloaded.read().flat_map(|it| it.0.square(APRON)) {
        meshes.first_meshes.cancel(position);
        world.bypass_change_detection().forget_meshes(position);
        for (entity, lease) in meshes
            .drawn
            .remove(&position)
            .into_iter()
            .flatten()
            .flatten()
        {
            commands.entity(entity).try_despawn();
            store.release(lease);
        }
    }
}

fn show_finished(meshes: ResMut<Meshes>, mut store: QuadStore, mut commands: Commands) {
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
            for (entity, lease) in drawn[y].drain(..) {
                commands.entity(entity).try_despawn();
                store.release(lease);
            }
            let section = IVec3::new(position.x, y as i32, position.z);
            let shown = batches
                .into_iter()
                .map(|it| spawn(section, it, &mut store, &mut commands));
            drawn[y].extend(shown);
        }
    }
}

fn spawn(
    section: IVec3,
    batch: Batch,
    store: &mut QuadStore,
    commands: &mut Commands,
) -> (Entity, Lease) {
    let Batch {
        pass,
        quads,
        bounds,
    } = batch;
    let (lease, drawing) = store.upload(&quads, pass);
    let middle = Transform::from_translation((section * SIDE as i32).as_vec3() + HALF_SECTION);
    let mesh = VoxelMesh {
        section,
        pass,
        quads: quads.len(),
    };
    let mut entity = commands.spawn((mesh, drawing, middle, bounds, NoAutoAabb));
    entity.insert_if(NotShadowCaster, || pass == Pass::Blended);
    (entity.id(), lease)
}
