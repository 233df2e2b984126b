//! What a game sets on a system, and what it hears back.

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{ParticleId, Particles, engine::Engine};

/// Makes its entity a set of particles that feel each other and no other system's.
///
/// Add forces to the same entity, and particles to its [`Particles`]. They live in world space,
/// whatever the entity's transform, and step in `FixedUpdate`.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Particles, ParticleStatus, Engine, Transform)]
pub struct ParticleSystem {
    /// Whether time stands still. Edits still apply.
    pub paused: bool,
    /// Where it runs. It can be changed at any time, and the particles move across.
    pub runtime: Runtime,
    /// Whether particles move in space, or in the plane Z = 0.
    pub dimensions: Dimensions,
    /// The least number of parts that each fixed step is cut into. A stiff force may add more.
    #[reflect(@Limits(1.0, 64.0))]
    pub substeps: u32,
    /// How many times collisions, joints and other constraints run in each substep.
    #[reflect(@Limits(1.0, 128.0))]
    pub iterations: u32,
    /// The most particles that a search looks at in one row of cells; of more, it takes a sample.
    #[reflect(@Limits(4.0, 4096.0))]
    pub crowd_limit: u32,
    /// Picks every random number.
    pub seed: u32,
}

impl Default for ParticleSystem {
    fn default() -> Self {
        Self {
            paused: false,
            runtime: Runtime::Auto,
            dimensions: Dimensions::Three,
            substeps: 1,
            iterations: 5,
            crowd_limit: 1024,
            seed: 0,
        }
    }
}

impl ParticleSystem {
    /// The most substeps in a fixed step.
    pub const MAX_SUBSTEPS: u32 = 64;

    /// A default system in two dimensions.
    pub fn flat() -> Self {
        Self {
            dimensions: Dimensions::Two,
            ..default()
        }
    }
}

/// Where a system runs.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
#[reflect(Default)]
pub enum Runtime {
    /// On the GPU if there is a real one with room for the system, and otherwise on the CPU.
    #[default]
    Auto,
    /// On threads and SIMD lanes. The same seed and edits always give the same result.
    Cpu,
    /// In compute shaders.
    Gpu,
}

/// The space that a system lies in.
#[derive(Reflect, serde::Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq)]
#[reflect(Default)]
pub enum Dimensions {
    /// The plane Z = 0.
    Two,
    /// All of it.
    #[default]
    Three,
}

/// How a system is doing.
#[derive(Component, Debug, Default, Clone, PartialEq)]
pub struct ParticleStatus {
    /// Where the particles are, once they are anywhere: never [`Runtime::Auto`].
    pub runtime: Option<Runtime>,
    /// Fixed steps taken.
    pub steps: u64,
    /// Substeps in the last of them.
    pub substeps: u32,
    /// How far its widest search for neighbours reached, which is the height of a row of cells.
    pub reach: f32,
    /// Why it is standing still. It is logged once, and the system goes on when it is put right.
    pub fault: Option<ParticleFault>,
}

/// Why a system cannot step. Its particles are kept.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum ParticleFault {
    /// A number of the system or of a force is not finite, or is out of range.
    #[error("{0}")]
    BadSetting(String),
    /// A force needs a shorter step than substeps can give it.
    #[error(
        "a force needs {0} substeps to be stable, and the limit is 64; soften it or shorten the fixed step"
    )]
    TooStiff(u32),
    /// The forces bring more numbers than a shader can hold.
    #[error(
        "its forces use {0} numbers, and the limit is 960; put long lists in `Surroundings::sum_rows`"
    )]
    TooManyValues(usize),
    /// There are more colliders than their blows can be counted for.
    #[error("it meets more than 4,096 colliders")]
    TooManyBodies,
    /// The GPU refused a buffer.
    #[error("the GPU has no memory left for it; lower its capacity")]
    OutOfMemory,
    /// [`Trails`](crate::Trails) have nothing to cover.
    #[error("trails need a `Boundary` to say where they lie")]
    NoDomain,
    /// The GPU was asked for, or is needed, and there is none.
    #[error("it needs a GPU, and this app has no renderer or none with compute shaders")]
    NoGpu,
    /// Raw WGSL cannot run on the CPU.
    #[error("it has raw WGSL, which cannot run on the CPU")]
    GpuOnly,
    /// A buffer would be larger than the GPU allows.
    #[error(
        "it needs a buffer of {needed} bytes, and {adapter} allows {allowed}; lower its capacity"
    )]
    TooLarge {
        /// The GPU's name.
        adapter: String,
        /// The largest buffer that it needs.
        needed: u64,
        /// The GPU's limit.
        allowed: u64,
    },
    /// Its shader was refused.
    #[error("its shader did not compile: {0}")]
    BadShader(String),
}

/// A joint was stretched until it broke.
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub struct JointBroke {
    /// The system.
    pub system: Entity,
    /// The particles that it joined.
    pub ends: [ParticleId; 2],
}

/// What particles have done to a [`ParticleCollider`](crate::forces::ParticleCollider). It adds up
/// until the game takes it.
#[derive(Component, Debug, Default, Clone, Copy, PartialEq)]
pub struct ParticleImpulse {
    /// The momentum gained.
    pub linear: Vec3,
    /// The angular momentum gained, about the collider's centre.
    pub angular: Vec3,
    /// The mass of the particles that touched it, times the seconds for which they did.
    pub contact: f32,
}

impl std::ops::AddAssign for ParticleImpulse {
    fn add_assign(&mut self, other: Self) {
        self.linear += other.linear;
        self.angular += other.angular;
        self.contact += other.contact;
    }
}
