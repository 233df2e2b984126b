//! Which parts of the terrain a body could touch in the coming step.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_rapier3d::{
    parry::bounding_volume::{Aabb, BoundingVolume},
    prelude::TimestepMode,
    rapier::prelude::{Collider, ColliderSet, RigidBody},
};
use playfield_core::AnchorPosition;

use super::TerrainGroups;
use crate::{ColumnPos, VoxelWorld};

/// Wider bounds, such as those of a half-space, get no terrain.
const MAX_WIDTH: f32 = 512.0;

/// Keeps terrain colliders within this many blocks of an entity, up to 128: for Rapier's ray casts,
/// shape casts and sensors. Bodies and character controllers need none.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
#[require(Transform)]
pub struct TerrainReach(pub f32);

/// The sections, by their place in sections, that need colliders in the coming step.
#[derive(Resource, Default)]
pub(super) struct Wanted(pub HashSet<IVec3>);

/// A box of sections, both corners included.
#[derive(Clone, Copy)]
pub(super) struct Span {
    first: IVec3,
    last: IVec3,
}

impl Span {
    /// What `bounds` overlap, unless they are absurd.
    pub fn of(bounds: Aabb, world: &VoxelWorld) -> Option<Self> {
        // Written so that it fails for NaN.
        let is_modest = bounds.extents().abs().cmple(Vec3::splat(MAX_WIDTH)).all();
        let [first, last] = [bounds.mins, bounds.maxs].map(|it| world.cell_at(it) >> 4_i32);
        is_modest.then_some(Self { first, last })
    }

    fn columns(self) -> impl Iterator<Item = ColumnPos> {
        let Self { first, last } = self;
        (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| ColumnPos::new(x, z)))
    }

    /// Whether there is no unknown terrain in it or under it.
    pub fn is_loaded(self, world: &VoxelWorld) -> bool {
        self.last.y < 0 || self.columns().all(|it| world.column(it).is_some())
    }

    /// Its sections, within the world or not.
    pub fn sections(self) -> impl Iterator<Item = IVec3> {
        let heights = self.first.y..=self.last.y;
        (self.columns()).flat_map(move |at| heights.clone().map(move |y| IVec3::new(at.x, y, at.z)))
    }
}

impl Wanted {
    pub fn add(&mut self, bounds: Aabb, margin: f32, world: &VoxelWorld) {
        let bounds = bounds.add_half_extents(Vec3::splat(margin));
        self.0
            .extend(Span::of(bounds, world).into_iter().flat_map(Span::sections));
    }
}

/// The colliders of `body` that terrain stops.
pub(super) fn solid_parts<'a>(
    body: &'a RigidBody,
    colliders: &'a ColliderSet,
    groups: TerrainGroups,
) -> impl Iterator<Item = &'a Collider> {
    let parts = body.colliders().iter().filter_map(|&it| colliders.get(it));
    parts.filter(move |it| !it.is_sensor() && it.collision_groups().test(groups.0.into()))
}

/// The bounds of some `parts` of `body`. A collider's own position lags behind a teleport.
pub(super) fn bounds_of<'a>(
    body: &RigidBody,
    parts: impl Iterator<Item = &'a Collider>,
) -> Option<Aabb> {
    let pose = match body.is_kinematic() {
        true => body.next_position(),
        false => body.position(),
    };
    parts
        .filter_map(|it| Some(it.shape().compute_aabb(&(pose * it.position_wrt_parent()?))))
        .reduce(|all, next| all.merged(&next))
}

/// All that `bounds` pass through as they move by `step`.
pub(super) fn swept(bounds: Aabb, step: Vec3) -> Aabb {
    bounds.merged(&bounds.translated(step))
}

/// The longest that Rapier may simulate before terrain is next looked at, in seconds.
pub(super) fn step_time(mode: TimestepMode, time: &Time) -> f32 {
    match mode {
        TimestepMode::Fixed { dt, .. } => dt,
        TimestepMode::Variable { max_dt, .. } => max_dt,
        TimestepMode::Interpolated { dt, time_scale, .. } => (time.delta_secs() + dt) * time_scale,
    }
}

pub(super) fn want_round_markers(
    markers: Query<(&TerrainReach, AnchorPosition)>,
    world: Res<VoxelWorld>,
    mut wanted: ResMut<Wanted>,
) {
    for (reach, position) in &markers {
        let point = Aabb::new(position.get(), position.get());
        wanted.add(point, reach.0.clamp(0.0, 128.0), &world);
    }
}
