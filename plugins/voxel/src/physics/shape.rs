//! The one Rapier shape of terrain and grids: a compound of boxes whose hidden sides do not push.
//!
//! In a plain compound a sliding body trips on the edge of the next box. Parry's `Voxels` avoids
//! that, but holds only whole cubes, and is never swept when it is the body that moves fast.

use bevy::prelude::*;
use bevy_rapier3d::{
    parry::{
        bounding_volume::{Aabb, BoundingSphere},
        mass_properties::MassProperties,
        math::Pose,
        partitioning::Bvh,
        query::{
            PointProjection, PointQuery, Ray, RayCast, RayIntersection, details::NormalConstraints,
        },
        shape::{
            CompositeShape, Compound, Cuboid, FeatureId, PolygonalFeatureMap, Shape, ShapeType,
            SharedShape, SupportMap, TypedShape,
        },
    },
    prelude::Collider,
};

use super::solids::{Sides, Solid};
use crate::{blocks::STEPS, mesh::Face};

/// A contact is dropped if less than this much of its normal points out of exposed sides. The box
/// behind the hidden side makes that contact instead.
const LEAST_EXPOSURE: f32 = 0.8;
/// Rapier sweeps a body that moves half of this in a step.
const MOST_THICKNESS: f32 = 0.25;

/// The collider of `solids`, each with the corner of its section, if there are any.
pub(super) fn collider(
    solids: impl Iterator<Item = (Vec3, Solid)>,
    cell_size: f32,
) -> Option<Collider> {
    let step = cell_size / STEPS as f32;
    let (boxes, exposed): (Vec<_>, Vec<_>) = solids
        .map(|(corner, solid)| {
            let half = (solid.max - solid.min).as_vec3() * step / 2.0;
            let middle = corner + solid.min.as_vec3() * step + half;
            let shape = SharedShape::new(Cuboid::new(half));
            ((Pose::from_translation(middle), shape), solid.exposed)
        })
        .unzip();
    let boxes = (!boxes.is_empty()).then(|| Compound::new(boxes))?;
    Some(SharedShape::new(SeamlessBoxes { boxes, exposed }).into())
}

/// The methods of `Shape` that the shape in `$inner` answers as they are.
macro_rules! delegate_measures {
    ($inner:ident) => {
        fn ccd_angular_thickness(&self) -> f32 {
            std::f32::consts::FRAC_PI_2
        }

        fn compute_local_aabb(&self) -> Aabb {
            self.$inner.compute_local_aabb()
        }

        fn compute_local_bounding_sphere(&self) -> BoundingSphere {
            self.$inner.compute_local_bounding_sphere()
        }

        fn clone_dyn(&self) -> Box<dyn Shape> {
            Box::new(self.clone())
        }

        fn scale_dyn(&self, scale: Vec3, subdivisions: u32) -> Option<Box<dyn Shape>> {
            self.$inner.scale_dyn(scale, subdivisions)
        }

        fn mass_properties(&self, density: f32) -> MassProperties {
            self.$inner.mass_properties(density)
        }
    };
}

/// Passes rays and points on to the shape in `$inner`.
macro_rules! delegate_queries {
    ($shape:ty, $inner:ident) => {
        impl RayCast for $shape {
            fn cast_local_ray_and_get_normal(
                &self,
                ray: &Ray,
                reach: f32,
                solid: bool,
            ) -> Option<RayIntersection> {
                self.$inner.cast_local_ray_and_get_normal(ray, reach, solid)
            }
        }

        impl PointQuery for $shape {
            fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
                self.$inner.project_local_point(point, solid)
            }

            fn project_local_point_and_get_feature(
                &self,
                at: Vec3,
            ) -> (PointProjection, FeatureId) {
                self.$inner.project_local_point_and_get_feature(at)
            }

            fn contains_local_point(&self, point: Vec3) -> bool {
                self.$inner.contains_local_point(point)
            }
        }
    };
}

#[derive(Clone)]
struct SeamlessBoxes {
    boxes: Compound,
    exposed: Vec<Sides>,
}

impl NormalConstraints for Sides {
    fn project_local_normal_mut(&self, normal: &mut Vec3) -> bool {
        let is_exposed = |axis| self.contains(Face::along(axis, normal[axis] > 0.0));
        let allowed = Vec3::select([0, 1, 2].map(is_exposed).into(), *normal, Vec3::ZERO);
        let is_kept = allowed.length() >= LEAST_EXPOSURE;
        if is_kept && allowed != *normal {
            *normal = allowed.normalize();
        }
        is_kept
    }
}

impl CompositeShape for SeamlessBoxes {
    fn map_part_at(
        &self,
        part: u32,
        visit: &mut dyn FnMut(Option<&Pose>, &dyn Shape, Option<&dyn NormalConstraints>),
    ) {
        if let Some((pose, shape)) = self.boxes.shapes().get(part as usize)
            && let Some(&cuboid) = shape.as_cuboid()
        {
            visit(
                Some(pose),
                &Part { cuboid },
                Some(&self.exposed[part as usize]),
            );
        }
    }

    fn bvh(&self) -> &Bvh {
        self.boxes.bvh()
    }
}

impl Shape for SeamlessBoxes {
    fn as_composite_shape(&self) -> Option<&dyn CompositeShape> {
        Some(self)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    /// Sweeps, scaling and debug drawing see the plain compound.
    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Compound(&self.boxes)
    }

    /// That of the thinnest box would have a model of small voxels swept at a crawl.
    fn ccd_thickness(&self) -> f32 {
        let half = self.boxes.local_aabb().half_extents();
        half.min_element().min(MOST_THICKNESS)
    }

    delegate_measures!(boxes);
}

/// One box, as contacts see it. Parry ignores constraints between two of its own cuboids.
#[derive(Clone)]
struct Part {
    cuboid: Cuboid,
}

impl Shape for Part {
    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Cuboid(&self.cuboid)
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(&self.cuboid)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((&self.cuboid, 0.0))
    }

    fn ccd_thickness(&self) -> f32 {
        self.cuboid.ccd_thickness()
    }

    delegate_measures!(cuboid);
}

delegate_queries!(SeamlessBoxes, boxes);
delegate_queries!(Part, cuboid);
