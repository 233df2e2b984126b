//! Rapier colliders for terrain and grids.

mod blast;
mod grids;
mod holding;
mod reach;
mod shape;
mod solids;
mod terrain;
mod unbury;

use bevy::prelude::*;
use bevy_rapier3d::prelude::{DefaultRapierContext, RapierRigidBodySet};
use bevy_rapier3d::{
    plugin::systems::update_character_controls,
    prelude::{CollisionGroups, PhysicsSet, RapierTransformPropagateSet},
};
use playfield_core::prelude::*;

pub use blast::Debris;
pub use holding::AwaitingTerrain;
pub use reach::TerrainReach;
pub use terrain::TerrainCollider;

use crate::{VoxelSystems, VoxelWorld};

/// Lets Rapier's bodies meet the terrain of a [`VoxelPlugin`](crate::VoxelPlugin), gives each
/// [`VoxelGrid`](crate::VoxelGrid) a collider, and has explosions push bodies.
///
/// Add your own `RapierPhysicsPlugin` as well. This one follows it into whichever schedule it runs
/// in, and serves its default context.
pub struct VoxelPhysicsPlugin;

impl Plugin for VoxelPhysicsPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .add_settings::<PhysicsSettings>("voxel.physics")
            .init_resource::<TerrainGroups>()
            .init_resource::<reach::Wanted>()
            .init_resource::<terrain::Prepared>()
            .init_resource::<holding::HeldMoves>()
            .add_plugins((grids::plugin, blast::plugin))
            .add_systems(PreStartup, join_rapier);
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<VoxelWorld>(),
            "`VoxelPhysicsPlugin` needs a `VoxelPlugin`"
        );
    }
}

/// The settings `voxel.physics`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct PhysicsSettings {
    /// The terrain's friction.
    #[reflect(@Limits(0.0, 4.0))]
    pub friction: f32,
    /// How much bodies bounce off the terrain.
    #[reflect(@Limits(0.0, 1.0))]
    pub restitution: f32,
    /// How far round a body the terrain has colliders. Keep it above the length of a wheel's ray.
    #[reflect(@Limits(1.0, 32.0), @Unit("m"))]
    pub margin: f32,
    /// The most bits of debris at once.
    #[reflect(@Limits(0.0, 4096.0))]
    pub debris_limit: u32,
    /// How long debris lasts.
    #[reflect(@Limits(0.1, 600.0), @Unit("s"))]
    pub debris_life: f32,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self {
            friction: 0.7,
            restitution: 0.0,
            margin: 2.0,
            debris_limit: 256,
            debris_life: 6.0,
        }
    }
}

/// The collision groups of the terrain. A body that they keep from it gets no terrain, and is
/// never held.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct TerrainGroups(pub CollisionGroups);

fn join_rapier(mut schedules: ResMut<Schedules>) {
    let runs_rapier = |it: &Schedule| it.graph().system_sets.contains(RapierTransformPropagateSet);
    let Some((_, schedule)) = schedules.iter_mut().find(|(_, it)| runs_rapier(it)) else {
        return error!("`VoxelPhysicsPlugin` does nothing without a `RapierPhysicsPlugin`");
    };
    let before_sync = (grids::fit_colliders, holding::hold_characters)
        .in_set(PhysicsSet::SyncBackend)
        .before(update_character_controls);
    // Only here does Rapier know of this step's new bodies, teleports and impulses.
    let before_step = (
        shift_kinematic,
        blast::push_bodies,
        unbury::unbury,
        holding::return_moves,
        holding::hold_bodies,
        reach::want_round_markers,
        terrain::follow_bodies,
    )
        .chain()
        .after(PhysicsSet::SyncBackend)
        .before(PhysicsSet::StepSimulation);
    // In `PostUpdate`, the origin must not move between Rapier's reading and its writing.
    (schedule.configure_sets(PhysicsSet::SyncBackend.after(VoxelSystems::Publish)))
        .add_systems((before_sync, before_step));
}

/// Rapier would take a shift of the origin for such a body's own move, and throw what it carries.
fn shift_kinematic(
    mut sets: Query<&mut RapierRigidBodySet, With<DefaultRapierContext>>,
    world: Res<VoxelWorld>,
    mut origin: Local<IVec3>,
) {
    let shift = world.corner_of(std::mem::replace(&mut *origin, world.origin()));
    for mut set in sets.iter_mut().filter(|_| shift != Vec3::ZERO) {
        for (_, body) in set.bodies.iter_mut() {
            let (place, goal) = (body.translation(), *body.next_position());
            // One that was made since the shift is in its place already.
            if body.is_kinematic() && goal.translation.distance(place) > shift.length() / 2.0 {
                body.set_translation(place + shift, true);
                body.set_next_kinematic_position(goal);
            }
        }
    }
}
