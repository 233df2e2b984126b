//! Tells the game when particles strike something.

use std::cmp::Reverse;

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{ParticleId, Particles};

/// Makes a system write a [`ParticleHit`] for each hard blow that a particle takes.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
pub struct HitReports {
    /// Whether they are written.
    pub enabled: bool,
    /// The least change of velocity that counts. Keep it above what gravity adds in a step.
    #[reflect(@Limits(0.0, 1e9), @Unit("m/s"))]
    pub least_kick: f32,
    /// Blows past this many in one fixed step are not reported.
    #[reflect(@Limits(1.0, 4096.0))]
    pub most: u32,
}

impl HitReports {
    /// The greatest value of `most`.
    pub const MAX: u32 = 4096;
}

impl Default for HitReports {
    fn default() -> Self {
        Self {
            enabled: true,
            least_kick: 1.0,
            most: 256,
        }
    }
}

/// A particle of a system with [`HitReports`] struck something. From the GPU it comes a few frames
/// late.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub struct ParticleHit {
    /// The system.
    pub system: Entity,
    /// The particle.
    pub particle: ParticleId,
    /// What it struck. If that is another particle, each reports its own blow.
    pub struck: Struck,
    /// Where its centre was.
    pub position: Vec3,
    /// Its change of velocity.
    pub kick: Vec3,
}

/// What a particle can strike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Struck {
    /// Another of its system.
    Particle,
    /// A joint. The ends of a joint report this when the joint is struck.
    Joint,
    /// A wall of the [`Boundary`](crate::forces::Boundary).
    Boundary,
    /// A solid cell, under [`Terrain`](crate::forces::Terrain).
    Terrain,
    /// An entity with a collider.
    Body(Entity),
    /// Whatever a force of the game's own means by this number.
    Other(u32),
}

/// A blow as a runtime reports it.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub index: u32,
    pub struck: Struck,
    pub position: Vec3,
    pub kick: Vec3,
}

impl Particles {
    /// Takes the blows of one fixed step of `epoch`, keeping each particle's hardest on each thing.
    pub(crate) fn note_blows(&mut self, mut blows: Vec<Blow>, epoch: u32) {
        blows.sort_by_key(|it| (it.index, it.struck, Reverse(it.kick.length().to_bits())));
        blows.dedup_by_key(|it| (it.index, it.struck));
        for blow in blows {
            if self.record_as_of(blow.index, epoch).is_some() {
                self.hits.push((self.id_at(blow.index), blow));
            }
        }
    }
}
