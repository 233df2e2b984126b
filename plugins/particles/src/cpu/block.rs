use fearless_simd::{Simd, prelude::*};

use super::lanes::{LANES, Row, Wide};
use crate::{
    Body, Step,
    force::NOTES,
    store::{Motion, NONE},
};

/// Eight particles. A particle's *slot* is its block times eight, plus its lane.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Block {
    pub position: [Row; 3],
    pub velocity: [Row; 3],
    pub size: Row,
    /// Negative if pinned, and zero if the lane is empty or dead.
    pub mass: Row,
    /// Each particle's index, or [`NONE`].
    pub index: [u32; LANES],
}

impl Block {
    pub const EMPTY: Self = Self {
        position: [[0.0; LANES]; 3],
        velocity: [[0.0; LANES]; 3],
        size: [0.0; LANES],
        mass: [0.0; LANES],
        index: [NONE; LANES],
    };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Motion {
        let [x, y, z] = &self.position;
        let [along_x, along_y, along_z] = &self.velocity;
        Motion {
            position: [x[lane], y[lane], z[lane]],
            mass: self.mass[lane],
            velocity: [along_x[lane], along_y[lane], along_z[lane]],
            size: self.size[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, index: u32, motion: Motion) {
        for axis in 0..3 {
            self.position[axis][lane] = motion.position[axis];
            self.velocity[axis][lane] = motion.velocity[axis];
        }
        (self.size[lane], self.mass[lane], self.index[lane]) = (motion.size, motion.mass, index);
    }

    /// A bit for each living particle.
    #[inline(always)]
    pub fn living<S: Simd, const IS_3D: bool>(&self, lanes: Wide<S, IS_3D>) -> u8 {
        super::lanes::bits(lanes.load(&self.mass).abs().gt(0.0))
    }

    #[inline(always)]
    pub fn body<S: Simd, const IS_3D: bool>(
        &self,
        lanes: Wide<S, IS_3D>,
        [first, second, third]: &[Row; NOTES],
        step: Step,
    ) -> Body<Wide<S, IS_3D>> {
        let mass = lanes.load(&self.mass);
        Body {
            position: lanes.load_vector(&self.position),
            velocity: lanes.load_vector(&self.velocity),
            size: lanes.load(&self.size),
            mass: mass.abs(),
            is_pinned: mass.lt(0.0),
            notes: [lanes.load(first), lanes.load(second), lanes.load(third)],
            step,
        }
    }

    #[inline(always)]
    pub fn store<S: Simd, const IS_3D: bool>(&mut self, body: &Body<Wide<S, IS_3D>>) {
        body.size
            .lanes
            .store_vector(body.position, &mut self.position);
        body.size
            .lanes
            .store_vector(body.velocity, &mut self.velocity);
        self.mass = body.mass.value.to_array();
    }
}
