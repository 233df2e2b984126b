use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// One particle, as it is added or read.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Particle {
    /// In world space. A two-dimensional system lies in the plane Z = 0.
    pub position: Vec3,
    /// In units a second.
    pub velocity: Vec3,
    /// The radius. Default 0.05.
    pub size: f32,
    /// Default 1, which is what water of the default size and spacing weighs.
    pub mass: f32,
    /// Kept to eight bits a channel. Default white.
    pub colour: Srgba,
    /// A pinned particle is felt by others, but no force moves it.
    pub pinned: bool,
    /// Seconds until it dies. Default: for ever.
    pub lifetime: f32,
}

impl Default for Particle {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            size: 0.05,
            mass: 1.0,
            colour: Srgba::WHITE,
            pinned: false,
            lifetime: f32::INFINITY,
        }
    }
}

impl Particle {
    /// The greatest magnitude of any of a particle's numbers.
    pub const MAX_VALUE: f32 = 1e12;

    /// A default particle at `position`.
    pub fn at(position: Vec3) -> Self {
        Self {
            position,
            ..default()
        }
    }

    pub(crate) fn check(&self) -> Result<(), ParticleError> {
        let is_usable = |it: Vec3| it.abs().cmple(Vec3::splat(Self::MAX_VALUE)).all();
        let checks = [
            (
                is_usable(self.position),
                "position must be finite and within 1e12",
            ),
            (
                is_usable(self.velocity),
                "velocity must be finite and within 1e12",
            ),
            (
                (0.0..=Self::MAX_VALUE).contains(&self.size),
                "size must be from 0 to 1e12",
            ),
            (
                (1e-12..=Self::MAX_VALUE).contains(&self.mass),
                "mass must be from 1e-12 to 1e12",
            ),
            (self.lifetime > 0.0, "lifetime must be above zero"),
        ];
        checks
            .into_iter()
            .find(|(fine, _)| !fine)
            .map_or(Ok(()), |(_, rule)| Err(ParticleError::Invalid(rule)))
    }
}

/// Names a particle of one system until it dies.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl ParticleId {
    /// Names no particle.
    pub const PLACEHOLDER: Self = Self {
        index: u32::MAX - 1,
        generation: 0,
    };

    /// A number below the system's capacity, which a later particle may get once this one is dead.
    pub fn index(self) -> u32 {
        self.index
    }
}

/// Why [`Particles`](crate::Particles) refused something. A refusal changes nothing.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParticleError {
    /// The system is at its capacity.
    #[error("the system is full, at {0} particles")]
    Full(u32),
    /// The particle has died or was removed.
    #[error("that particle is dead")]
    Dead,
    /// A number is out of range.
    #[error("a particle's {0}")]
    Invalid(&'static str),
    /// The joint cannot be made.
    #[error("a joint {0}")]
    BadJoint(&'static str),
}
