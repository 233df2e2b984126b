//! Particles bounce off Rapier's colliders, and push its bodies in return.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_rapier3d::{
    plugin::context::{RapierContextColliders, RapierRigidBodySet},
    prelude::{Collider, RapierConfiguration, Velocity},
    rapier::prelude::{Pose, RigidBody, RigidBodyHandle, Shape, TypedShape},
};

use crate::{
    ParticleImpulse, ParticleSystems,
    engine::Engine,
    forces::{
        Colliders, ParticleCollider,
        colliders::{self, EngineShapes, Placed},
    },
};

/// Particles take a body to be immovable until it has had their blows, which from the GPU is some
/// steps later. A light body would be flung about, so it moves as if it weighed at least as much as
/// those that touch it, and this many times more for each of those steps.
const MASS_A_STEP: f32 = 1.2;
/// The time over which that mass is averaged, in seconds.
const MEMORY: f32 = 0.4;
/// Late buoyancy feeds a light body's bobbing, so that is damped at this rate for each late step.
const DAMPING_A_STEP: f32 = 0.35;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        FixedUpdate,
        (
            show_bodies
                .in_set(ParticleSystems::Prepare)
                .before(colliders::gather),
            push_bodies.after(ParticleSystems::Step),
        )
            .run_if(any_with_component::<Colliders>),
    );
}

fn show_bodies(
    contexts: Query<(&RapierContextColliders, &RapierRigidBodySet)>,
    mut entities: Query<(Option<&mut ParticleCollider>, Has<ParticleImpulse>), With<Collider>>,
    mut shapes: ResMut<EngineShapes>,
    mut commands: Commands,
) {
    for (colliders, bodies) in &contexts {
        for (_, collider) in colliders
            .colliders
            .iter_enabled()
            .filter(|(_, it)| !it.is_sensor())
        {
            let (entity, pivot) = (
                RapierContextColliders::entity_from_collider(collider),
                collider.translation(),
            );
            let Ok((own_shape, takes_blows)) = entities.get_mut(entity) else {
                continue;
            };
            let body = collider.parent().and_then(|it| bodies.bodies.get(it));
            let (velocity, spin) =
                body.map_or(default(), |it| (it.velocity_at_point(pivot), it.angvel()));
            if let Some(mut shape) = own_shape {
                (shape.velocity, shape.spin) = (velocity, spin);
                continue;
            }
            if !takes_blows && body.is_some_and(|it| it.is_dynamic()) {
                commands
                    .entity(entity)
                    .try_insert(ParticleImpulse::default());
            }
            each_part(
                collider.shape(),
                *collider.position(),
                &mut |shape, pose| {
                    let shape = ParticleCollider {
                        velocity,
                        spin,
                        ..shape
                    };
                    shapes.0.push(Placed {
                        entity,
                        shape,
                        centre: pose.translation,
                        rotation: pose.rotation,
                        pivot,
                    });
                },
            );
        }
    }
}

fn each_part(shape: &dyn Shape, mut pose: Pose, add: &mut impl FnMut(ParticleCollider, Pose)) {
    let cuboid = |half_size| ParticleCollider::from(Cuboid { half_size });
    let cylinder = |radius, half_height| {
        ParticleCollider::from(Cylinder {
            radius,
            half_height,
        })
    };
    let part = match shape.as_typed_shape() {
        TypedShape::Ball(it) => Sphere::new(it.radius).into(),
        TypedShape::Cuboid(it) => cuboid(it.half_extents),
        TypedShape::Cylinder(it) => cylinder(it.radius, it.half_height),
        TypedShape::RoundCuboid(it) => ParticleCollider {
            rounding: it.border_radius,
            ..cuboid(it.inner_shape.half_extents)
        },
        TypedShape::RoundCylinder(it) => ParticleCollider {
            rounding: it.border_radius,
            ..cylinder(it.inner_shape.radius, it.inner_shape.half_height)
        },
        TypedShape::Capsule(it) => {
            pose *= it.canonical_transform();
            Capsule3d::new(it.radius, it.height()).into()
        }
        TypedShape::Compound(it) => {
            return it
                .shapes()
                .iter()
                .for_each(|(offset, part)| each_part(&**part, pose * *offset, add));
        }
        _ => {
            return warn_once!(
                "particles pass through a Rapier collider of the kind {:?}; give its entity a `ParticleCollider`",
                shape.shape_type()
            );
        }
    };
    add(part, pose);
}

fn push_bodies(
    mut contexts: Query<(
        Entity,
        &RapierContextColliders,
        &mut RapierRigidBodySet,
        &RapierConfiguration,
    )>,
    mut impulses: Query<&mut ParticleImpulse>,
    mut velocities: Query<&mut Velocity>,
    time: Res<Time<Fixed>>,
    engines: Query<&Engine>,
    mut lateness: Local<f32>,
    mut touching: Local<HashMap<(Entity, RigidBodyHandle), Touch>>,
) {
    let (seconds, touched) = (
        time.timestep().as_secs_f32(),
        std::mem::take(&mut *touching),
    );
    let latest = engines.iter().map(Engine::lateness).max().unwrap_or(0) as f32;
    *lateness = latest.max(lateness.lerp(latest, (seconds / MEMORY / 4.0).min(1.0)));
    for (context, colliders, mut bodies, configuration) in &mut contexts {
        let dynamic = bodies.bodies.iter().filter(|(_, it)| it.is_dynamic());
        let totals: Vec<_> = dynamic
            .map(|(handle, body)| (handle, take_blows(body, colliders, &mut impulses)))
            .collect();
        for (handle, blows) in totals {
            let before = touched.get(&(context, handle)).copied();
            if before.is_none() && blows.contact == 0.0 || !configuration.physics_pipeline_active {
                continue;
            }
            let body = &mut bodies.bodies[handle];
            let (linear, angular) = (body.linvel(), body.angvel());
            let mut touch = before.unwrap_or(Touch {
                crowd: 0.0,
                idle: 0.0,
                seen: linear,
                drift: Vec3::ZERO,
            });
            touch.push(body, blows, configuration.gravity, *lateness, seconds);
            if touch.crowd > body.mass() * 1e-3 {
                touching.insert((context, handle), touch);
            }
            // Rapier would otherwise copy the old value back.
            let entity = Entity::try_from_bits(body.user_data as u64);
            if let Some(mut velocity) = entity.and_then(|it| velocities.get_mut(it).ok()) {
                velocity.linear += body.linvel() - linear;
                velocity.angular += body.angvel() - angular;
            }
        }
    }
}

/// What is remembered of a body among particles.
#[derive(Clone, Copy)]
struct Touch {
    /// The mass of those that touch it.
    crowd: f32,
    /// About the velocity that it had when they dealt the blows that are now arriving.
    seen: Vec3,
    /// Its velocity over the last second or so.
    drift: Vec3,
    /// Steps since the last blow.
    idle: f32,
}

impl Touch {
    fn push(
        &mut self,
        body: &mut RigidBody,
        blows: ParticleImpulse,
        gravity: Vec3,
        lateness: f32,
        seconds: f32,
    ) {
        let (now, mass) = (blows.contact / seconds, body.mass());
        // The blows of a frame's steps come at once, and those are about half of the late ones.
        self.crowd = self
            .crowd
            .lerp(now, (seconds / MEMORY).min(1.0))
            .max(now / (1.0 + lateness * 0.6));
        let part = (mass / (self.crowd * (1.0 + lateness * MASS_A_STEP))).min(1.0);
        self.idle = if now > 0.0 { 0.0 } else { self.idle + 1.0 };
        if self.idle > lateness + 1.0 {
            // It is clear of them, and falls freely.
            self.seen = body.linvel();
            return;
        }
        let weight = gravity * (body.gravity_scale() * mass * seconds);
        let mut impulse = blows.linear * part;
        if lateness > 0.0 && self.seen.dot(impulse) < 0.0 {
            // A late blow that was braking it can stop it and bear its weight, but not throw it back.
            let stopping = (-body.linvel().dot(impulse.normalize_or_zero())).max(0.0) * mass;
            impulse =
                impulse.clamp_length_max(stopping + weight.length() * part * (1.0 + lateness));
        }
        self.seen = self.seen.lerp(body.linvel(), (1.0 + lateness).recip());
        self.drift = self.drift.lerp(body.linvel(), seconds.min(1.0));
        impulse -= (body.linvel() - self.drift)
            * (mass * (1.0 - part) * (DAMPING_A_STEP * lateness * seconds).min(0.5));
        // Its weight is scaled alike, so that it floats at the same depth.
        body.apply_impulse(impulse - weight * (1.0 - part), true);
        body.apply_torque_impulse(blows.angular * part, true);
    }
}

/// What all of a body's colliders have taken, about its centre of mass.
fn take_blows(
    body: &RigidBody,
    colliders: &RapierContextColliders,
    impulses: &mut Query<&mut ParticleImpulse>,
) -> ParticleImpulse {
    let mut total = ParticleImpulse::default();
    for collider in body
        .colliders()
        .iter()
        .filter_map(|&it| colliders.colliders.get(it))
    {
        if let Ok(mut impulse) =
            impulses.get_mut(RapierContextColliders::entity_from_collider(collider))
        {
            let taken = std::mem::take(&mut *impulse);
            total += taken;
            total.angular += (collider.translation() - body.center_of_mass()).cross(taken.linear);
        }
    }
    total
}
