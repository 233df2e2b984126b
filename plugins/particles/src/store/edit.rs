//! What the game asked for, on its way to a runtime. `edit.wgsl` reads the same layout.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};

/// What never changes in a step.
#[derive(Debug, Default, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Look {
    pub colour: [u8; 4],
    /// In milliseconds of the system's clock, wrapping.
    pub born: u32,
    /// In seconds.
    pub lifetime: f32,
    pub padding: u32,
}

/// What forces read and write.
#[derive(Debug, Default, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Motion {
    pub position: [f32; 3],
    /// Negative if pinned, and zero if dead.
    pub mass: f32,
    pub velocity: [f32; 3],
    pub size: f32,
}

impl Motion {
    pub fn position(&self) -> Vec3 {
        self.position.into()
    }
}

/// New values for some of one particle's fields.
#[derive(Debug, Default, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edit {
    pub motion: Motion,
    pub look: Look,
    pub index: u32,
    pub fields: u32,
    pub padding: [u32; 2],
}

impl Edit {
    pub const POSITION: u32 = 1;
    pub const VELOCITY: u32 = 2;
    pub const SIZE: u32 = 4;
    /// The magnitude of the mass.
    pub const MASS: u32 = 8;
    /// The sign of the mass.
    pub const PIN: u32 = 16;
    /// Every field, even of a dead particle.
    pub const WHOLE: u32 = 63;

    /// Sets `fields` of `motion` from `new`. `edit.wgsl` does the same.
    pub fn apply(fields: u32, new: &Motion, motion: &mut Motion) {
        if motion.mass == 0.0 && fields != Self::WHOLE {
            return;
        }
        let from = |field: u32| if fields & field != 0 { *new } else { *motion };
        *motion = Motion {
            position: from(Self::POSITION).position,
            mass: from(Self::MASS).mass.copysign(from(Self::PIN).mass),
            velocity: from(Self::VELOCITY).velocity,
            size: from(Self::SIZE).size,
        };
    }
}
