//! Rays from the world into grids.

use bevy::{
    ecs::system::SystemParam,
    math::{DVec3, bounding::Aabb3d},
    prelude::*,
};

use super::{Placement, VoxelGrid};
use crate::{Voxel, world::enter};

/// Where a ray met a [`VoxelGrid`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GridHit {
    /// The cell.
    pub cell: IVec3,
    /// The step, in the grid's cells, out through the face that the ray entered; zero if the ray
    /// began inside.
    pub normal: IVec3,
    /// The distance along the ray, in the world.
    pub distance: f32,
    /// What is in the cell.
    pub voxel: Voxel,
}

/// Every grid, for finding the one that is aimed at. To edit that one in the same system, put this
/// and your query in a `ParamSet`.
#[derive(SystemParam)]
pub struct VoxelGrids<'w, 's> {
    grids: Query<'w, 's, (Entity, &'static VoxelGrid, Placement)>,
}

impl VoxelGrids<'_, '_> {
    /// The nearest grid along `ray`.
    pub fn raycast(&self, ray: Ray3d, max_distance: f32) -> Option<(Entity, GridHit)> {
        let hits = self.grids.iter().filter_map(|(entity, grid, place)| {
            Some((entity, grid.raycast(&place.get(), ray, max_distance)?))
        });
        hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
    }
}

impl VoxelGrid {
    /// The first voxel along a `ray` of the world, when the grid is at `place`. As in the world,
    /// the ray meets a block's own shape, and passes through water.
    pub fn raycast(
        &self,
        place: &GlobalTransform,
        ray: Ray3d,
        max_distance: f32,
    ) -> Option<GridHit> {
        let to_local = place.affine().inverse();
        let origin = self
            .in_cells(to_local.transform_point3(ray.origin))
            .as_dvec3();
        // Not normalised, so that distances along it are the world's.
        let direction = (to_local.transform_vector3(*ray.direction) / self.voxel_size).as_dvec3();
        if !origin.is_finite() || !direction.is_finite() || self.filled == 0 {
            return None;
        }
        let whole = Aabb3d::from_min_max(Vec3::ZERO, self.size().as_vec3());
        let (mut distance, mut normal) = enter(&whole, origin, direction)?;
        let within = |cell: IVec3| cell.clamp(IVec3::ZERO, self.size() - 1);
        let mut cell = within((origin + direction * distance).floor().as_ivec3());
        let step = direction.signum().as_ivec3();
        while distance <= f64::from(max_distance) && within(cell) == cell {
            if let Some(voxel) = self.get(cell) {
                let met = match voxel {
                    Voxel::Block(id) if !self.blocks[id].can_be_aimed_at() => None,
                    Voxel::Block(id) if self.blocks.traits(id).shaped => {
                        (self.blocks.boxes(id).iter())
                            .filter_map(|it| enter(it, origin - cell.as_dvec3(), direction))
                            .min_by(|a, b| a.0.total_cmp(&b.0))
                    }
                    _ => Some((distance, normal)),
                };
                if let Some((distance, normal)) = met {
                    let distance = distance as f32;
                    return (distance <= max_distance).then_some(GridHit {
                        cell,
                        normal,
                        distance,
                        voxel,
                    });
                }
            }
            let exits = ((cell + step.max(IVec3::ZERO)).as_dvec3() - origin) / direction;
            let exits = DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, exits);
            let axis = exits.min_position();
            (distance, normal) = (exits[axis], IVec3::AXES[axis] * -step);
            cell -= normal;
        }
        None
    }
}
