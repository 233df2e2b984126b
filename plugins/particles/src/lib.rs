//! Particles that feel each other: fluids, flocks, sand and cloth, in two dimensions or three.
//!
//! A system is an entity, and its forces are components. Each force is written once, and runs on
//! the CPU's SIMD lanes or in compute shaders. [`ParticlesPlugin`] needs only `MinimalPlugins`.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_particles::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, ParticlesPlugin));
//!
//! let mut water = Particles::default();
//! water.add_all(Spawner::block(Vec3::Y, Vec3::ONE, 0.1).particles(Dimensions::Three, 0))?;
//! let forces = (Environment::default(), Boundary::default(), Fluid::default());
//! let tank = app.world_mut().spawn((ParticleSystem::default(), water, forces)).id();
//!
//! app.world_mut().run_schedule(FixedUpdate);
//! let water = app.world().get::<Particles>(tank).unwrap().on_cpu().unwrap();
//! assert!(water.iter().map(|(_, it)| it.velocity.y).sum::<f32>() < 0.0);
//! # Ok::<(), BevyError>(())
//! ```

mod cpu;
#[cfg(feature = "render")]
mod draw;
mod emitter;
mod engine;
mod force;
pub mod forces;
#[cfg(feature = "render")]
mod gpu;
mod grid;
mod hits;
pub mod math;
mod particle;
#[cfg(feature = "party")]
pub mod party;
mod plan;
mod preset;
#[cfg(feature = "rapier")]
mod rapier;
mod solids;
mod spawner;
mod store;
mod system;
mod trails;

use bevy::prelude::*;
use playfield_core::prelude::*;

pub use cpu::ParticleThreads;
#[cfg(feature = "render")]
pub use draw::{ColourBy, FluidSurface, JointLines, ParticleBuffers, ParticleLook, ParticleStyle};
pub use emitter::Emitter;
pub use force::{
    Around, Body, Change, Domain, Force, ForceAppExt, Link, NOTES, Neighbour, Notes, Reaction,
    Span, Step, Surroundings,
};
#[cfg(feature = "render")]
pub use gpu::RawWgsl;
pub use hits::{HitReports, ParticleHit, Struck};
pub use particle::{Particle, ParticleError, ParticleId};
pub use preset::{ParticlePreset, PresetError};
#[cfg(feature = "picture")]
pub use spawner::PictureError;
pub use spawner::{Heading, Pinning, Shape, Spawner};
#[cfg(feature = "text")]
pub use spawner::{Lettering, Typeface};
pub use store::{CpuParticles, Found, Joint, Particles, Region, Ticket};
pub use system::{
    Dimensions, JointBroke, ParticleFault, ParticleImpulse, ParticleStatus, ParticleSystem, Runtime,
};
pub use trails::{Ink, Trails};

/// The names that most users of this crate need.
pub mod prelude {
    #[cfg(feature = "render")]
    pub use crate::draw::{ColourBy, FluidSurface, JointLines, ParticleLook, ParticleStyle};
    pub use crate::{
        Dimensions, Emitter, Heading, HitReports, Ink, Joint, JointBroke, Particle, ParticleHit,
        ParticleId, ParticleImpulse, ParticleStatus, ParticleSystem, ParticleSystems, Particles,
        ParticlesPlugin, Pinning, Region, Runtime, Shape, Spawner, Struck, Trails, forces::*,
    };
}

/// The names for writing a force.
pub mod authoring {
    pub use playfield_core::prelude::{Limits, Unit};

    pub use crate::{
        Around, Body, Change, Force, ForceAppExt, Notes, Struck, Surroundings, inlined,
        math::{Lanes, Mask, Num, Terms, Vector},
    };
}

/// Steps every [`ParticleSystem`]. After `DefaultPlugins` it also has the GPU runtime, and draws.
pub struct ParticlesPlugin;

impl Plugin for ParticlesPlugin {
    fn build(&self, app: &mut App) {
        use ParticleSystems::*;
        app.require_plugin(CorePlugin)
            .init_resource::<force::registry::ForceKinds>()
            .add_component_settings::<ParticleSystem>("particles.system")
            .add_component_settings::<Trails>("particles.trails")
            .add_component_settings::<HitReports>("particles.hits")
            .configure_sets(FixedUpdate, (Prepare, Step).chain())
            .configure_sets(PostUpdate, Flush.after(TransformSystems::Propagate))
            .add_plugins((engine::plugin, emitter::plugin, forces::plugin));
        #[cfg(feature = "rapier")]
        app.add_plugins(rapier::plugin);
        #[cfg(feature = "render")]
        app.add_plugins((gpu::plugin, draw::plugin));
    }
}

/// Where the work of [`ParticlesPlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ParticleSystems {
    /// Runs emitters and gathers attractors and colliders, in `FixedUpdate`.
    Prepare,
    /// Takes the step, in `FixedUpdate`.
    Step,
    /// Applies the frame's last edits and answers questions, in `PostUpdate`.
    Flush,
}

/// Mixes the bits of a word. `common.wgsl` does the same.
#[inline(always)]
fn scramble(word: u32) -> u32 {
    let word = (word ^ word >> 16).wrapping_mul(0x7feb_352d);
    let word = (word ^ word >> 15).wrapping_mul(0x846c_a68b);
    word ^ word >> 16
}

/// What [`Surroundings::random`] gives the particle at `index`.
#[inline(always)]
fn random_unit(seed: u32, index: u32, salt: u32) -> f32 {
    let bits = scramble(index ^ scramble(seed.wrapping_add(salt)));
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}
