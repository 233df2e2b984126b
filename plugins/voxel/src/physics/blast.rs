//! What an explosion does to bodies, and the debris that it throws.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use playfield_core::Rng;

use super::{PhysicsSettings, reach::bounds_of};
use crate::{Exploded, Explosion, VoxelGrid, VoxelModel, VoxelSystems, VoxelWorld, blast::Placed};

/// How far bodies are pushed, in radii of the crater.
const PUSH_REACH: f32 = 2.0;
/// Bends the push upwards, so that bodies on the ground fly instead of sliding.
const LIFT: f32 = 0.6;
const DEBRIS_SIZE: f32 = 0.35;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Pushes>().add_systems(
        PreUpdate,
        (clear_debris, answer_explosions)
            .chain()
            .after(VoxelSystems::Explode),
    );
}

/// A small [`VoxelGrid`] that an explosion threw.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct Debris {
    /// The seconds until it is despawned.
    pub life: f32,
}

/// The explosions that have not yet pushed anything, as Rapier has not stepped since.
#[derive(Resource, Default)]
pub(super) struct Pushes(Vec<Placed>);

fn answer_explosions(
    mut explosions: MessageReader<Exploded>,
    debris: Query<(), With<Debris>>,
    (world, settings): (Res<VoxelWorld>, Res<PhysicsSettings>),
    mut pushes: ResMut<Pushes>,
    mut commands: Commands,
) {
    let mut room = (settings.debris_limit as usize).saturating_sub(debris.count());
    for exploded in explosions.read() {
        pushes.0.push(Placed::new(exploded.explosion, &world));
        let bits = exploded.debris.iter().filter_map(|&(place, voxel)| {
            let mut model = VoxelModel::new(UVec3::ONE).ok()?;
            model.set(IVec3::ZERO, Some(voxel)).ok()?;
            Some((
                place,
                VoxelGrid::new(model, DEBRIS_SIZE, world.blocks()).ok()?,
            ))
        });
        for (place, grid) in bits.take(room) {
            room -= 1;
            commands.spawn((
                Debris {
                    life: settings.debris_life,
                },
                grid,
                Transform::from_translation(place),
                RigidBody::Dynamic,
                // Enough to clear the rim.
                Velocity::linear(Vec3::Y * exploded.explosion.push() * 0.4),
            ));
        }
    }
}

fn clear_debris(mut debris: Query<(Entity, &mut Debris)>, time: Res<Time>, mut commands: Commands) {
    for (entity, mut debris) in &mut debris {
        debris.life -= time.delta_secs();
        if debris.life <= 0.0 {
            commands.entity(entity).try_despawn();
        }
    }
}

pub(super) fn push_bodies(
    context: Single<(&mut RapierRigidBodySet, &RapierContextColliders), With<DefaultRapierContext>>,
    world: Res<VoxelWorld>,
    mut pushes: ResMut<Pushes>,
) {
    let (mut set, colliders) = context.into_inner();
    for explosion in pushes.0.drain(..).map(|it| it.in_world(&world)) {
        let dynamic = set.bodies.iter().filter(|(_, it)| it.is_dynamic());
        let kicks = dynamic.filter_map(|(handle, body)| {
            let parts = body.colliders().iter().map(|&it| &colliders.colliders[it]);
            let bounds = bounds_of(body, parts)?;
            let rng = Rng::new(explosion.seed()).fork(handle.into_raw_parts().0);
            Some((handle, kick(explosion, bounds.mins, bounds.maxs, rng)?))
        });
        for (handle, kick) in kicks.collect::<Vec<_>>() {
            let body = &mut set.bodies[handle];
            body.set_linvel(body.linvel() + kick.linear, true);
            if !body.is_rotation_locked().contains(&true) {
                body.set_angvel(body.angvel() + kick.angular, true);
            }
        }
    }
}

/// The velocity that `explosion` adds to a body with these bounds, if it reaches it.
fn kick(explosion: Explosion, least: Vec3, greatest: Vec3, mut rng: Rng) -> Option<Velocity> {
    let (centre, radius) = (explosion.centre(), explosion.radius());
    let gap = centre.max(least).min(greatest).distance(centre);
    let size = least.distance(greatest) / 2.0;
    // A body that is larger than the explosion catches it with only a part of itself.
    let share = (radius / size).min(1.0).powi(3);
    let speed = explosion.push() * share * (1.0 - gap / (radius * PUSH_REACH));
    let away = (least.midpoint(greatest) - centre).normalize_or_zero();
    let tumble = Vec3::from_array([(); 3].map(|()| rng.unit() - 0.5));
    (speed > 0.0).then(|| Velocity {
        linear: (away + Vec3::Y * LIFT).normalize_or_zero() * speed,
        angular: tumble * speed / size.max(1.0),
    })
}
