//! Moves a body out of blocks that were put round it, where no contact could find a way.

use bevy::{math::bounding::Aabb3d, prelude::*};
use bevy_rapier3d::{prelude::*, rapier::prelude::RigidBody};

use super::{
    TerrainGroups,
    reach::{bounds_of, solid_parts},
};
use crate::{VoxelWorld, mesh::Face};

/// How far a way out is sought other than upwards.
const SIDEWAYS_REACH: f32 = 2.0;
/// How much longer the way up may be than another, and still be taken.
const UPWARD_BIAS: f32 = 0.5;
/// Less deep than this, a hollow body only touches what is in its hollow.
const TOUCHING: f32 = 0.1;
/// Steps past the side of a box, and is too short to skip one.
const NUDGE: f32 = 1.0 / 64.0;

pub(super) fn unbury(
    context: Single<(&mut RapierRigidBodySet, &RapierContextColliders), With<DefaultRapierContext>>,
    world: Res<VoxelWorld>,
    groups: Res<TerrainGroups>,
) {
    let (mut set, colliders) = context.into_inner();
    let escape = |body: &RigidBody| {
        let bounds = bounds_of(body, solid_parts(body, &colliders.colliders, *groups))?;
        let middle = bounds.center();
        solid_round(&world, middle)?;
        let nearest = solid_parts(body, &colliders.colliders, *groups).filter_map(|it| {
            let pose = body.position() * it.position_wrt_parent()?;
            Some(it.shape().project_point(&pose, middle, true).point)
        });
        let nearest = nearest.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))?;
        let is_hollow = nearest.distance(middle) > NUDGE;
        if is_hollow && way_out(&world, nearest).is_none_or(|(_, depth)| depth < TOUCHING) {
            return None;
        }
        let (way, depth) = way_out(&world, middle)?;
        Some((way, depth + bounds.half_extents().dot(way.abs())))
    };
    let free = (set.bodies.iter()).filter(|(_, it)| it.is_dynamic() && it.is_enabled());
    let escapes: Vec<_> = free
        .filter_map(|(handle, it)| Some((handle, escape(it)?)))
        .collect();
    for (handle, (way, distance)) in escapes {
        let body = &mut set.bodies[handle];
        body.set_translation(body.translation() + way * distance, true);
        body.set_linvel(body.linvel() - way * body.linvel().dot(way).min(0.0), true);
    }
}

/// The box of a block that collides and holds `point`.
fn solid_round(world: &VoxelWorld, point: Vec3) -> Option<Aabb3d> {
    let cell = world.cell_at(point);
    let block = world
        .block(cell)
        .filter(|&it| world.blocks()[it].collides)?;
    let (corner, point) = (Vec3A::from(world.corner_of(cell)), Vec3A::from(point));
    (world.blocks().boxes(block).iter())
        .map(|it| Aabb3d::from_min_max(it.min + corner, it.max + corner))
        .find(|it| it.min.cmple(point).all() && it.max.cmpgt(point).all())
}

/// The direction and length of the shortest straight way from `start` into the open.
fn way_out(world: &VoxelWorld, start: Vec3) -> Option<(Vec3, f32)> {
    let ways = Face::ALL.into_iter().filter_map(|face| {
        let way = face.normal().as_vec3();
        let mut depth = 0.0;
        while let Some(solid) = solid_round(world, start + way * depth) {
            let far = [solid.min, solid.max].map(|it| (Vec3::from(it) - start).dot(way));
            depth = far[0].max(far[1]).max(depth) + NUDGE;
            if face != Face::Up && depth > SIDEWAYS_REACH {
                return None;
            }
        }
        let exit = world.cell_at(start + way * depth);
        (exit.y >= 0 && world.block(exit).is_some()).then_some((way, depth))
    });
    let cost = |&(way, depth): &(Vec3, f32)| depth - way.y.max(0.0) * UPWARD_BIAS.min(depth / 2.0);
    ways.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}
