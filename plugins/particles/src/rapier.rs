//! Particles bounce off Rapier's colliders, and push its bodies in return.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_rapier3d::{
    plugin::context::{RapierContextColliders, RapierRigidBodySet},
    prelude::{Collider, RapierConfiguration},
    rapier::prelude::{Pose, RigidBody, RigidBodyHandle, Shape, TypedShape},
};

use crate::{
    ParticleImpulse, ParticleSystems,
    forces::{
        Colliders, ParticleCollider,
        colliders::{self, EngineShapes, Placed},
    },
};

/// Particles answer a body's motion a step late, or from the GPU a few. A body that is light beside
/// those that it touches would shake, so it moves as if it weighed this many times as much as they.
const LEAST_MASS: f32 = 4.0;
/// How long that lingers after they have gone, in seconds.
const MEMORY: f32 = 0.15;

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
    time: Res<Time<Fixed>>,
    mut touching: Local<HashMap<(Entity, RigidBodyHandle), f32>>,
) {
    let (seconds, touched) = (
        time.timestep().as_secs_f32(),
        std::mem::take(&mut *touching),
    );
    let renewal = (seconds / MEMORY).min(1.0);
    for (context, colliders, mut bodies, configuration) in &mut contexts {
        let dynamic = bodies.bodies.iter().filter(|(_, it)| it.is_dynamic());
        let totals: Vec<_> = dynamic
            .map(|(handle, body)| (handle, take_blows(body, colliders, &mut impulses)))
            .collect();
        for (handle, total) in totals {
            let mass = bodies.bodies[handle].mass();
            let before = touched.get(&(context, handle)).copied().unwrap_or(0.0);
            let now = total.contact / seconds;
            let crowd = now.max(before.lerp(now, renewal));
            if crowd <= mass * 1e-3 && total.linear == Vec3::ZERO
                || !configuration.physics_pipeline_active
            {
                continue;
            }
            touching.insert((context, handle), crowd);
            // Its weight is scaled alike, so that it floats at the same depth.
            let part = (mass / (crowd * LEAST_MASS)).min(1.0);
            let body = &mut bodies.bodies[handle];
            let weight = configuration.gravity * (body.gravity_scale() * mass * seconds);
            body.apply_impulse(total.linear * part - weight * (1.0 - part), true);
            body.apply_torque_impulse(total.angular * part, true);
        }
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
