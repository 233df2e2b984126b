//! Judging a shot against the world as its shooter saw it.

use std::collections::VecDeque;

use bevy::{
    ecs::system::SystemParam,
    math::bounding::{Aabb3d, BoundingSphere, RayCast3d},
    prelude::*,
};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{NetServerSettings, NetSystems};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(FixedLast, lay_trails.in_set(NetSystems::Record));
}

/// A moment in the server's ticks, at which a player was shown other entities.
#[derive(Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ViewTime(pub(crate) u64);

impl ViewTime {
    pub(crate) const PER_TICK: u64 = 64;

    /// The end of a tick.
    pub fn at_tick(tick: u64) -> Self {
        Self(tick.saturating_mul(Self::PER_TICK))
    }

    /// With the fraction.
    pub fn ticks(self) -> f64 {
        self.0 as f64 / Self::PER_TICK as f64
    }
}

/// On the server: has [`Rewind`] remember where this entity's `Transform` has been. The shape
/// turns with it, but is not scaled, and the entity should have no parent.
#[derive(Component, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[require(Transform, Trail)]
pub enum Hitbox {
    /// A ball.
    Sphere {
        /// From the entity's origin.
        centre: Vec3,
        /// Its size.
        radius: f32,
    },
    /// All within `radius` of a line.
    Capsule {
        /// From the entity's origin.
        ends: [Vec3; 2],
        /// Its thickness.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// From the entity's origin.
        centre: Vec3,
        /// Half of each side.
        half_size: Vec3,
    },
}

impl Hitbox {
    /// How far along a ray in the entity's own space it is met.
    fn distance(&self, ray: Ray3d, reach: f32) -> Option<f32> {
        let cast = RayCast3d::from_ray(ray, reach);
        let ball = |centre: Vec3, radius: f32| {
            cast.sphere_intersection_at(&BoundingSphere::new(centre, radius.abs()))
        };
        match *self {
            Self::Sphere { centre, radius } => ball(centre, radius),
            Self::Cuboid { centre, half_size } => {
                cast.aabb_intersection_at(&Aabb3d::new(centre, half_size.abs()))
            }
            Self::Capsule {
                ends: [start, end],
                radius,
            } => {
                // The ray first meets the ball on the line that is level with where it enters the
                // endless cylinder.
                let (axis, length) = (end - start).normalize_and_length();
                let from = ray.origin - start;
                let (offset, across) = (
                    from.reject_from_normalized(axis),
                    ray.direction.reject_from_normalized(axis),
                );
                let (a, b) = (across.length_squared(), offset.dot(across));
                let root = (b * b - a * (offset.length_squared() - radius * radius)).sqrt();
                let entry = if a > 1e-9 {
                    ((-b - root) / a).max(0.0)
                } else {
                    0.0
                };
                let level = (from + ray.direction * entry).dot(axis).clamp(0.0, length);
                ball(start + axis * level, radius)
            }
        }
    }
}

/// Where an entity was at the end of each recent tick.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone)]
pub(crate) struct Trail {
    /// Newest first.
    poses: VecDeque<(Vec3, Quat)>,
    newest: u64,
}

impl Trail {
    fn at(&self, ticks: f64) -> Option<Isometry3d> {
        let back = (self.newest as f64 - ticks).clamp(0.0, self.poses.len().checked_sub(1)? as f64);
        let (later, earlier) = (self.poses[back as usize], self.poses[back.ceil() as usize]);
        let blend = back.fract() as f32;
        Some(Isometry3d::new(
            later.0.lerp(earlier.0, blend),
            later.1.slerp(earlier.1, blend),
        ))
    }
}

fn window(settings: &NetServerSettings, time: &Time<Fixed>) -> f64 {
    f64::from(settings.rewind_limit.max(0.0)) / 1000.0 / time.timestep().as_secs_f64()
}

fn lay_trails(
    mut entities: Query<(&Transform, &mut Trail), With<Hitbox>>,
    settings: Res<NetServerSettings>,
    time: Res<Time<Fixed>>,
    tick: Res<Tick>,
) {
    let length = window(&settings, &time).min(1e4) as usize + 2;
    for (transform, mut trail) in &mut entities {
        trail
            .poses
            .push_front((transform.translation, transform.rotation));
        trail.poses.truncate(length);
        trail.newest = tick.0;
    }
}

/// What a ray met.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RewindHit {
    /// The entity with the [`Hitbox`].
    pub entity: Entity,
    /// Along the ray.
    pub distance: f32,
}

/// On the server: asks where things were at a [`ViewTime`], which each
/// [`Given`](crate::Given) input has. It looks back no further than `net.server.rewind_limit`.
#[derive(SystemParam)]
pub struct Rewind<'w, 's> {
    targets: Query<'w, 's, (Entity, &'static Hitbox, &'static Trail)>,
    settings: Res<'w, NetServerSettings>,
    time: Res<'w, Time<Fixed>>,
    tick: Res<'w, Tick>,
}

impl Rewind<'_, '_> {
    fn capped(&self, seen: ViewTime) -> f64 {
        seen.ticks()
            .max(self.tick.0 as f64 - window(&self.settings, &self.time))
    }

    /// Where an entity with a [`Hitbox`] was.
    pub fn pose(&self, entity: Entity, seen: ViewTime) -> Option<Isometry3d> {
        self.targets.get(entity).ok()?.2.at(self.capped(seen))
    }

    /// The nearest hitbox within `reach` for which `counts` holds.
    pub fn raycast(
        &self,
        seen: ViewTime,
        ray: Ray3d,
        reach: f32,
        mut counts: impl FnMut(Entity) -> bool,
    ) -> Option<RewindHit> {
        let ticks = self.capped(seen);
        let hits = self.targets.iter().filter_map(|(entity, hitbox, trail)| {
            let back = trail.at(ticks)?.inverse();
            let direction = Dir3::new(back.rotation * *ray.direction).ok()?;
            let distance = hitbox.distance(Ray3d::new(back * ray.origin, direction), reach)?;
            counts(entity).then_some(RewindHit { entity, distance })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capsule_is_met_where_marching_along_the_ray_meets_it() {
        let mut rng = Rng::new(3);
        let mut point = |size: f32| (Vec3::new(rng.unit(), rng.unit(), rng.unit()) - 0.5) * size;
        let mut hits = 0;
        for _ in 0..2000 {
            let (ends, origin) = ([point(3.0), point(3.0)], point(8.0));
            let ray = Ray3d::new(origin, Dir3::new(point(3.0) - origin).unwrap());
            let line = Segment3d::new(ends[0], ends[1]);
            let gap = |at: f32| {
                line.closest_point(ray.get_point(at))
                    .distance(ray.get_point(at))
            };
            let marched = (0..2000)
                .map(|it| it as f32 / 100.0)
                .find(|&it| gap(it) < 0.499);
            let found = Hitbox::Capsule { ends, radius: 0.5 }.distance(ray, 20.0);
            match found {
                Some(found) => {
                    assert!(gap(found) < 0.501 && marched.is_none_or(|it| found <= it));
                    hits += 1;
                }
                None => assert_eq!(marched, None),
            }
        }
        assert!((300..1700).contains(&hits), "{hits}");
    }
}
