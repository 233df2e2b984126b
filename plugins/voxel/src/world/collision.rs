use bevy::{math::DVec3, prelude::*};

use super::VoxelWorld;
use crate::BlockId;

/// A body this near the ground stands on it.
const GROUND_GAP: f32 = 0.01;

/// A box's least and greatest corner.
type Bounds = [DVec3; 2];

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
    /// Whether the body, standing at `feet`, reaches into the block at `position`, counted from
    /// [the origin](VoxelWorld::origin).
    pub fn overlaps(self, feet: Vec3, position: IVec3) -> bool {
        let (first, last) = self.cells(feet);
        position.cmpge(first).all() && position.cmple(last).all()
    }

    /// The box's least and greatest corner, from the feet.
    fn extent(self) -> Bounds {
        let half = f64::from(self.width) / 2.0;
        [
            DVec3::new(-half, 0.0, -half),
            DVec3::new(half, self.height.into(), half),
        ]
    }

    fn bounds(self, feet: Vec3) -> Bounds {
        self.extent().map(|corner| feet.as_dvec3() + corner)
    }

    /// The first and last block that it reaches into. Touching a face is not reaching in.
    fn cells(self, feet: Vec3) -> (IVec3, IVec3) {
        let [least, greatest] = self.bounds(feet);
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

    /// Like [`Self::move_body`], but a body that stands on the ground also walks up ledges of up to
    /// `step`: 0.55 takes stairs and slabs, and 1.05 whole blocks.
    pub fn move_body_stepping(
        &self,
        body: VoxelBody,
        feet: Vec3,
        motion: Vec3,
        step: f32,
    ) -> Moved {
        let level = self.move_body(body, feet, motion);
        let start = feet.with_y(level.feet.y);
        let stands = || {
            (self
                .move_body(body, start, Vec3::NEG_Y * GROUND_GAP)
                .blocked)
                .y
        };
        if !((level.blocked.x || level.blocked.z) && motion.y <= 0.0 && step > 0.0 && stands()) {
            return level;
        }
        let raised = self.move_body(body, start, Vec3::Y * step).feet;
        // Rising no more than it must, a body fits under a lintel that is over the step.
        let ahead = level.feet + motion.with_y(0.0).normalize_or_zero() * GROUND_GAP;
        let ledge = self.move_body(body, ahead.with_y(raised.y), start - raised);
        let progress = |moved: &Moved| moved.feet.xz().distance_squared(start.xz());
        let climbs = [ledge.feet.y, raised.y].map(|height| {
            let mut moved = self.move_body(body, start.with_y(height), motion.with_y(0.0));
            moved.feet = (self.move_body(body, moved.feet, Vec3::Y * (start.y - height))).feet;
            moved.blocked.y = true;
            moved
        });
        climbs.into_iter().fold(level, |best, climb| {
            match progress(&climb) > progress(&best) {
                true => climb,
                false => best,
            }
        })
    }

    /// Whether a body at `feet` reaches into a block that collides, or into an unloaded column.
    pub fn is_obstructed(&self, body: VoxelBody, feet: Vec3) -> bool {
        let (first, last) = body.cells(feet);
        self.cells_between(first, last)
            .any(|cell| match self.block(cell) {
                Some(block) => self.would_obstruct(cell, block, body, feet),
                None => true,
            })
    }

    /// Whether a body at `feet` would reach into `block`, were that at `position`.
    pub fn would_obstruct(
        &self,
        position: IVec3,
        block: BlockId,
        body: VoxelBody,
        feet: Vec3,
    ) -> bool {
        self.blocks.get(block).is_some()
            && (self.solids(position, block)).any(|it| overlap(it, body.bounds(feet)).all())
    }

    /// Where on `axis` the feet must stop on their way to `goal`, if before it.
    fn first_stop(&self, body: VoxelBody, feet: Vec3, axis: usize, goal: f32) -> Option<f32> {
        let forwards = goal > feet[axis];
        let (front, step) = if forwards { (1, 1) } else { (0, -1) };
        let mut arrived = feet;
        arrived[axis] = goal;
        let [mut from, mut to] = [feet, arrived].map(|feet| {
            let (first, last) = body.cells(feet);
            [first, last][front][axis]
        });
        if axis == 1 {
            [from, to] = [from, to].map(|y| y.clamp(-1, self.height.blocks()));
        }

        // Faces are measured along the way that the body goes, so the nearest is the least.
        let sign = f64::from(step);
        let bounds = body.bounds(feet);
        let way = bounds[front][axis] * sign..body.bounds(arrived)[front][axis] * sign;
        let (mut first, mut last) = body.cells(feet);
        let mut slices =
            (0..=from.abs_diff(to)).map(|n| from.wrapping_add((n as i32).wrapping_mul(step)));
        let nearest = slices.find_map(|slice| {
            (first[axis], last[axis]) = (slice, slice);
            let mut nearest = way.end;
            let mut meet = |face: f64| {
                if face * sign >= way.start {
                    nearest = nearest.min(face * sign);
                }
            };
            for cell in self.cells_between(first, last) {
                let Some(block) = self.block(cell) else {
                    meet(f64::from(slice) + (1 - front) as f64);
                    continue;
                };
                for solid in self.solids(cell, block) {
                    let mut in_line = overlap(solid, bounds);
                    in_line.set(axis, true);
                    if in_line.all() {
                        meet(solid[1 - front][axis]);
                    }
                }
            }
            (nearest < way.end).then_some(nearest)
        })?;

        let exact = nearest * sign - body.extent()[front][axis];
        // Rounding must not carry the body into the wall.
        Some(match exact as f32 {
            stop if forwards && f64::from(stop) > exact => stop.next_down(),
            stop if !forwards && f64::from(stop) < exact => stop.next_up(),
            stop => stop,
        })
    }

    /// What bodies meet of `block` at `position`.
    fn solids(&self, position: IVec3, block: BlockId) -> impl Iterator<Item = Bounds> {
        let boxes = match self.blocks.traits(block).collides {
            true => self.blocks.boxes(block),
            false => &[],
        };
        let origin = self.origin().as_dvec3();
        let place = move |corner: Vec3A| position.as_dvec3() - origin + corner.as_dvec3();
        boxes.iter().map(move |it| [it.min, it.max].map(place))
    }

    /// The blocks of a box whose corners are counted from the origin.
    fn cells_between(&self, first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> + use<> {
        let [first, last] = [first, last].map(|it| it.saturating_add(self.origin()));
        // One layer of air outside the world stands for all of it.
        let [bottom, top] = [first.y, last.y].map(|y| y.clamp(-1, self.height.blocks()));
        (first.z..=last.z).flat_map(move |z| {
            (first.x..=last.x).flat_map(move |x| (bottom..=top).map(move |y| IVec3::new(x, y, z)))
        })
    }
}

/// The axes along which two boxes reach into each other.
fn overlap(a: Bounds, b: Bounds) -> BVec3 {
    a[0].cmplt(b[1]) & b[0].cmplt(a[1])
}
