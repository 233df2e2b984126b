//! Sets off explosions, from messages and from the command `explode`.

mod explosion;

use std::collections::VecDeque;

use bevy::{ecs::message::MessageCursor, prelude::*};
use playfield_core::prelude::*;

pub use explosion::{Explosion, ExplosionError};

use crate::{
    BrokenOff, LoadError, Voxel, VoxelGrid, VoxelLoader, VoxelSystems, VoxelWorld, grid::Placement,
};

/// How much debris the command throws.
const COMMAND_DEBRIS: u8 = 24;

pub(crate) fn plugin(app: &mut App) {
    let any_waiting = |waiting: Res<Waiting>| !waiting.0.is_empty();
    app.add_message::<Explosion>()
        .add_message::<Exploded>()
        .init_resource::<Waiting>()
        .add_systems(
            PreUpdate,
            (queue, set_off_waiting.run_if(any_waiting))
                .chain()
                .in_set(VoxelSystems::Explode)
                .after(CoreSystems::Commands),
        )
        // A centre means what it did when it was written.
        .add_systems(PostUpdate, queue.before(VoxelSystems::FloatOrigin));
}

/// Only for a world that has a generator: a client passes the command on to its server.
pub(crate) fn command_plugin(app: &mut App) {
    let spec = CommandSpec::new("explode X Y Z RADIUS", "Carves a crater and pushes bodies");
    app.add_command(spec, explode);
}

/// An [`Explosion`] went off.
#[derive(Message, Debug, Clone)]
pub struct Exploded {
    /// Which.
    pub explosion: Explosion,
    /// How many blocks it took from the terrain, or why it could take none. A world without a
    /// generator is left to its server, and loses none.
    pub blocks: Result<usize, LoadError>,
    /// How many voxels it took from grids.
    pub voxels: usize,
    /// Some of the solid voxels that it took, each with where it was.
    pub debris: Vec<(Vec3, Voxel)>,
}

/// An explosion that keeps its place among the blocks if the origin moves while it waits.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    explosion: Explosion,
    origin: IVec3,
}

impl Placed {
    pub fn new(explosion: Explosion, world: &VoxelWorld) -> Self {
        let origin = world.origin();
        Self { explosion, origin }
    }

    pub fn in_world(mut self, world: &VoxelWorld) -> Explosion {
        self.explosion.centre += world.corner_of(self.origin);
        self.explosion
    }
}

/// The explosions whose columns are still being loaded and those behind them, and how far the
/// messages have been read.
#[derive(Resource, Default)]
struct Waiting(VecDeque<Placed>, MessageCursor<Explosion>);

fn queue(asked: Res<Messages<Explosion>>, world: Res<VoxelWorld>, waiting: ResMut<Waiting>) {
    let Waiting(waiting, cursor) = waiting.into_inner();
    waiting.extend(cursor.read(&asked).map(|&it| Placed::new(it, &world)));
}

/// One at a time, so that each meets the pieces that the last broke off.
fn set_off_waiting(world: &mut World) -> Result {
    while let Some(&next) = world.resource::<Waiting>().0.front() {
        let explosion = next.in_world(world.resource());
        match world.run_system_cached_with(set_off, explosion)? {
            None => break,
            Some(Exploded {
                blocks: Err(error), ..
            }) => error!("an explosion left no crater: {error}"),
            Some(_) => {}
        }
        world.resource_mut::<Waiting>().0.pop_front();
    }
    Ok(())
}

fn explode(In(call): In<Call<(f32, f32, f32, f32)>>, world: &mut World) -> CommandResult {
    let (x, y, z, radius) = call.arguments;
    let centre = Vec3::new(x, y, z) + world.resource::<VoxelWorld>().corner_of(IVec3::ZERO);
    let explosion = Explosion::new(centre, radius)?.with_debris(COMMAND_DEBRIS);
    let Some(Exploded { blocks, voxels, .. }) = world.run_system_cached_with(set_off, explosion)?
    else {
        return Ok(Reply::Later);
    };
    Ok(Reply::Done(format!(
        "carved {} blocks and {voxels} voxels of grids",
        blocks?
    )))
}

/// Does nothing, and returns `None`, until the crater's columns are loaded.
fn set_off(
    In(explosion): In<Explosion>,
    mut terrain: ParamSet<(Option<VoxelLoader>, Res<VoxelWorld>)>,
    mut grids: Query<(Entity, &mut VoxelGrid, Placement)>,
    mut answers: MessageWriter<Exploded>,
    mut commands: Commands,
) -> Option<Exploded> {
    let mut taken = Vec::new();
    let blocks = match terrain.p0() {
        Some(mut loader) => carve_terrain(&mut loader, explosion, &mut taken).transpose()?,
        None => Ok(0),
    };
    let from_terrain = taken.len();
    for (entity, mut grid, place) in &mut grids {
        let place = place.get();
        let carved = grid.bypass_change_detection().carve(&place, explosion);
        if carved.is_empty() {
            continue;
        }
        let where_was = |cell| place.transform_point(grid.middle_of(cell));
        taken.extend(carved.iter().map(|&(cell, voxel)| (where_was(cell), voxel)));
        let cut: Vec<_> = carved.into_iter().map(|(cell, _)| cell).collect();
        for (piece, middle) in grid.split_off(&cut) {
            let place = place.mul_transform(Transform::from_translation(middle));
            commands.spawn((
                piece,
                place.compute_transform(),
                place,
                BrokenOff { from: entity },
            ));
        }
        if grid.filled() == 0 {
            commands.entity(entity).try_despawn();
        }
    }

    let (voxels, world) = (taken.len() - from_terrain, terrain.p1());
    taken.retain(|(_, voxel)| voxel.collides(world.blocks()));
    let mut rng = Rng::new(explosion.seed());
    let debris = (0..taken.len().min(explosion.debris.into()))
        .map(|_| taken.swap_remove(rng.range(0..=taken.len() as i32 - 1) as usize))
        .collect();
    let exploded = Exploded {
        explosion,
        blocks,
        voxels,
        debris,
    };
    answers.write(exploded.clone());
    Some(exploded)
}

/// Adds the carved blocks to `taken` and counts them, or returns `None` while columns are loading.
fn carve_terrain(
    loader: &mut VoxelLoader,
    explosion: Explosion,
    taken: &mut Vec<(Vec3, Voxel)>,
) -> Result<Option<usize>, LoadError> {
    for column in explosion.columns(&loader.world) {
        if !loader.load_soon(column)? {
            return Ok(None);
        }
    }
    // With its columns loaded, a crater is never refused.
    let carved = loader.world.carve(explosion).unwrap_or_default();
    let middle_of = |cell| loader.world.corner_of(cell) + 0.5;
    taken.extend(
        carved
            .iter()
            .map(|&(cell, block)| (middle_of(cell), Voxel::Block(block))),
    );
    Ok(Some(carved.len()))
}
