use bevy::{math::DVec3, prelude::*};

use super::VoxelWorld;

/// An upright box that stands on its entity's position. Players cannot build inside one.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
#[require(Transform)]
pub struct VoxelBody {
    /// Its extent along X and Z.
    pub width: f32,
    /// Its extent along Y.
    pub height: f32,
}

impl VoxelBody {
    /// From the feet to the eyes, from which reach is measured.
    pub const fn eyes(self) -> Vec3 {
        Vec3::new(0.0, self.height * 0.9, 0.0)
    }
    /// Whether the body, standing at `feet`, reaches into the block at `position`.
    pub fn overlaps(self, feet: Vec3, position: IVec3) -> bool {
        let (first, last) = self.cells(feet.as_dvec3());
        position.cmpge(first).all() && position.cmple(last).all()
    }

    /// The box's least and greatest corner, from the feet.
    fn extent(self) -> [DVec3; 2] {
        let half = f64::from(self.width) / 2.0;
        [
            DVec3::new(-half, 0.0, -half),
            DVec3::new(half, self.height.into(), half),
        ]
    }

    /// The first and last block that it reaches into. Touching a face is not reaching in.
    fn cells(self, feet: DVec3) -> (IVec3, IVec3) {
        let [least, greatest] = self.extent().map(|corner| feet + corner);
        (least.floor().as_ivec3(), (greatest.ceil() - 1.0).as_ivec3())
    }
}

/// The outcome of [`VoxelWorld::move_body`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moved {
    /// Where the feet are now.
    pub feet: Vec3,
    /// The axes on which a block cut the move short.
    pub blocked: BVec3,
}

impl VoxelWorld {
    /// Moves a body by `motion`, sliding along blocks that collide: along Y, then X, then Z.
    ///
    /// No speed passes through a block. Unloaded columns are solid. Blocks that the body is already
    /// in do not hold it, so it can always walk out. A move that is not finite is no move.
    pub fn move_body(&self, body: VoxelBody, mut feet: Vec3, motion: Vec3) -> Moved {
        let mut blocked = BVec3::FALSE;
        if (feet + motion).is_finite() {
            for axis in [1, 0, 2].into_iter().filter(|&axis| motion[axis] != 0.0) {
                let goal = feet[axis] + motion[axis];
                let stop = self.first_stop(body, feet, axis, goal);
                blocked.set(axis, stop.is_some());
                feet[axis] = stop.unwrap_or(goal);
            }
        }
        Moved { feet, blocked }
    }

    /// Whether a body at `feet` reaches into a block that collides, or into an unloaded column.
    pub fn is_obstructed(&self, body: VoxelBody, feet: Vec3) -> bool {
        let (first, last) = body.cells(feet.as_dvec3());
        self.any_solid(first, last)
    }

    /// Where on `axis` the feet must stop on their way to `goal`, if before it.
    fn first_stop(&self, body: VoxelBody, feet: Vec3, axis: usize, goal: f32) -> Option<f32> {
        let forwards = goal > feet[axis];
        let leading_cell = |feet: Vec3| {
            let (first, last) = body.cells(feet.as_dvec3());
            if forwards { last[axis] } else { first[axis] }
        };
        let mut arrived = feet;
        arrived[axis] = goal;
        let (mut from, mut to) = (leading_cell(feet), leading_cell(arrived));
        if axis == 1 {
            [from, to] = [from, to].map(|y| y.clamp(-1, self.height.blocks()));
        }

        let (mut first, mut last) = body.cells(feet.as_dvec3());
        let step = if forwards { 1 } else { -1 };
        let mut entered =
            (1..=from.abs_diff(to)).map(|n| from.wrapping_add((n as i32).wrapping_mul(step)));
        let wall = entered.find(|&slice| {
            (first[axis], last[axis]) = (slice, slice);
            self.any_solid(first, last)
        })?;

        let face = f64::from(wall) + if forwards { 0.0 } else { 1.0 };
        let exact = face - body.extent()[usize::from(forwards)][axis];
        // Rounding must not carry the body into the wall.
        Some(match exact as f32 {
            stop if forwards && f64::from(stop) > exact => stop.next_down(),
            stop if !forwards && f64::from(stop) < exact => stop.next_up(),
            stop => stop,
        })
    }

    fn any_solid(&self, first: IVec3, last: IVec3) -> bool {
        // One layer of air outside the world stands for all of it.
        let [bottom, top] = [first.y, last.y].map(|y| y.clamp(-1, self.height.blocks()));
        (first.z..=last.z).any(|z| {
            (first.x..=last.x).any(|x| {
                (bottom..=top).any(|y| {
                    let block = self.block(IVec3::new(x, y, z));
                    block.is_none_or(|block| self.blocks.traits(block).collides)
                })
            })
        })
    }
}
