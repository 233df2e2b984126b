use bevy::{
    math::{DVec3, bounding::Aabb3d},
    prelude::*,
};

use super::VoxelWorld;
use crate::BlockId;

/// Where a ray met a block.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RayHit {
    /// The block's position.
    pub position: IVec3,
    /// The step out through the face that the ray entered; zero if the ray began inside.
    pub normal: IVec3,
    /// The distance along the ray.
    pub distance: f32,
    /// The block.
    pub block: BlockId,
}

impl VoxelWorld {
    /// The first block along `ray` that [can be aimed at](crate::Block::can_be_aimed_at), which
    /// plants can and water cannot. The search ends at an unloaded column.
    pub fn raycast(&self, ray: Ray3d, max_distance: f32) -> Option<RayHit> {
        self.raycast_with(ray, max_distance, |block| {
            self.blocks[block].can_be_aimed_at()
        })
    }

    /// The first block whose shape `ray` meets and for which `stops` is true. The search ends at an
    /// unloaded column.
    pub fn raycast_with(
        &self,
        ray: Ray3d,
        max_distance: f32,
        mut stops: impl FnMut(BlockId) -> bool,
    ) -> Option<RayHit> {
        let (origin, direction) = (
            ray.origin.as_dvec3() + self.origin().as_dvec3(),
            ray.direction.as_dvec3(),
        );
        let top = self.height.blocks();
        // A ray from far above or below skips to just outside the world.
        let gap = origin.y.clamp(-0.5, f64::from(top) + 0.5) - origin.y;
        let mut distance = if gap == 0.0 { 0.0 } else { gap / direction.y };
        let start = origin + direction * distance;
        if distance < 0.0 || !start.is_finite() {
            return None;
        }

        let mut position = start.floor().as_ivec3();
        let step = direction.signum().as_ivec3();
        let stride = direction.recip().abs();
        let boundary = position.as_dvec3() + step.max(IVec3::ZERO).as_dvec3();
        let parallel = direction.cmpeq(DVec3::ZERO);
        let mut crossings =
            DVec3::select(parallel, DVec3::INFINITY, (boundary - origin) / direction);
        let mut normal = IVec3::ZERO;
        while distance <= f64::from(max_distance) && (-1..=top).contains(&position.y) {
            let block = self.block(position)?;
            let met = stops(block).then(|| match self.blocks.traits(block).shaped {
                true => (self.blocks.boxes(block).iter())
                    .filter_map(|it| enter(it, origin - position.as_dvec3(), direction))
                    .min_by(|a, b| a.0.total_cmp(&b.0)),
                false => Some((distance, normal)),
            });
            if let Some((distance, normal)) = met.flatten() {
                return (distance <= f64::from(max_distance)).then_some(RayHit {
                    position,
                    normal,
                    distance: distance as f32,
                    block,
                });
            }
            let axis = crossings.min_position();
            distance = crossings[axis];
            crossings[axis] += stride[axis];
            normal = IVec3::AXES[axis] * -step;
            position -= normal;
        }
        None
    }
}

/// How far along a ray it enters `solid`, and the step out through that face.
pub(crate) fn enter(solid: &Aabb3d, origin: DVec3, direction: DVec3) -> Option<(f64, IVec3)> {
    let (mut entry, mut exit) = ((0.0, IVec3::ZERO), f64::INFINITY);
    for axis in 0..3 {
        let [least, greatest] = [solid.min, solid.max].map(|it| f64::from(it[axis]) - origin[axis]);
        if direction[axis] == 0.0 {
            if least > 0.0 || greatest <= 0.0 {
                return None;
            }
            continue;
        }
        let [a, b] = [least, greatest].map(|gap| gap / direction[axis]);
        if a.min(b) >= entry.0 {
            entry = (
                a.min(b),
                IVec3::AXES[axis] * -direction[axis].signum() as i32,
            );
        }
        exit = exit.min(a.max(b));
    }
    (entry.0 < exit).then_some(entry)
}
