//! The built-in forces. They use nothing that a game's own cannot.
//!
//! Defaults are in metres and kilograms, for particles a tenth of a metre apart.

mod attractors;
mod boundary;
pub(crate) mod colliders;
mod collisions;
mod environment;
mod flock;
mod fluid;
mod joint_collisions;
mod joints;
mod sensors;
mod terrain;

use bevy::prelude::*;

pub use attractors::{Attractor, Attractors};
pub use boundary::{Boundary, BoundaryMode};
pub use colliders::{Colliders, ParticleCollider};
pub use collisions::Collisions;
pub use environment::{Environment, Gravity};
pub use flock::Flock;
pub use fluid::{Fluid, FluidMethod};
pub use joint_collisions::JointCollisions;
pub use joints::{Grab, Joints};
pub use sensors::{Scent, Sensors};
pub use terrain::Terrain;

use crate::{ParticleSystems, authoring::*};

pub(crate) fn plugin(app: &mut App) {
    let gather = (attractors::gather, colliders::gather);
    app.init_resource::<colliders::EngineShapes>()
        .add_force::<Attractors>("particles.attractors")
        .add_force::<Boundary>("particles.boundary")
        .add_force::<Colliders>("particles.colliders")
        .add_force::<Collisions>("particles.collisions")
        .add_force::<Environment>("particles.environment")
        .add_force::<Flock>("particles.flock")
        .add_force::<Fluid>("particles.fluid")
        .add_force::<Grab>("particles.grab")
        .add_force::<JointCollisions>("particles.joint_collisions")
        .add_force::<Joints>("particles.joints")
        .add_force::<Sensors>("particles.sensors")
        .add_force::<Terrain>("particles.terrain")
        .add_systems(FixedUpdate, gather.in_set(ParticleSystems::Prepare));
}

/// What the plugin has found in the world for a force, before each step.
#[derive(Debug, Clone, PartialEq)]
pub struct Gathered<T>(Vec<T>);

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The velocity after meeting a surface whose unit `normal` faces the particle.
///
/// Friction takes speed in proportion to the blow, so it does not depend on the length of a step.
#[inline(always)]
fn rebound<L: Lanes>(
    velocity: Vector<L>,
    normal: Vector<L>,
    restitution: f32,
    friction: f32,
) -> Vector<L> {
    let outwards = velocity.dot(normal);
    let (blow, sliding) = (
        (-outwards).max(0.0) * (1.0 + restitution),
        velocity - normal * outwards,
    );
    velocity + normal * blow - sliding.clamp_length(blow * friction)
}

/// A unit vector at right angles to the unit `heading`: in 3D any, picked by `jitter`.
#[inline(always)]
fn across<L: Lanes>(heading: Vector<L>, jitter: impl FnOnce() -> Vector<L>) -> Vector<L> {
    match L::IS_3D {
        true => heading.cross(jitter()).direction(),
        false => Vector::new(-heading.y, heading.x, heading.z),
    }
}
