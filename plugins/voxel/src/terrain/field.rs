//! Noise, and the lattice on which the costly fields are sampled.
//!
//! Everything here and in its users is IEEE addition, multiplication and division, or `libm`, so
//! that it rounds alike on every CPU. Fused and platform-provided functions do not.

use bevy::prelude::*;
use noise::{NoiseFn, Perlin};
use playfield_core::Rng;

use super::recipe::Scale;

/// Blocks between neighbouring nodes of the lattice.
pub(super) const STEP: usize = 4;

/// Perlin noise from −1 to 1.
pub(super) struct Field {
    noise: Perlin,
    frequency: f64,
    /// Perlin noise is zero on its own grid, which must not line up with ours.
    shift: [f64; 3],
}

impl Field {
    pub fn new(scale: Scale, rng: &mut Rng) -> Self {
        Self {
            noise: Perlin::new(rng.next_u64() as u32),
            frequency: 1.0 / f64::from(scale.0),
            shift: [(); 3].map(|()| f64::from(rng.unit()) * 256.0),
        }
    }

    fn coordinate(&self, axis: usize, blocks: i32) -> f64 {
        f64::from(blocks) * self.frequency + self.shift[axis]
    }

    pub fn flat(&self, spot: IVec2) -> f32 {
        (self.noise).get([self.coordinate(0, spot.x), self.coordinate(2, spot.y)]) as f32
    }

    pub fn solid(&self, block: IVec3) -> f32 {
        (self.noise).get([0, 1, 2].map(|axis| self.coordinate(axis, block[axis]))) as f32
    }
}

/// The value `steps` blocks along from the node `from` towards the next node, `to`.
#[inline(always)]
pub(super) fn between(from: f32, to: f32, steps: usize) -> f32 {
    from + (to - from) * (steps as f32 / STEP as f32)
}
