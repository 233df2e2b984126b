//! Cameras that follow a body: from above, from the side and from behind.

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{ControlSettings, ControlsSystems, OrbitCamera};

/// A move of more than this in a frame is a cut, which the camera makes too.
pub(crate) const CUT: f32 = 20.0;
/// The steps in which a chase camera feels for walls, and what it keeps from them.
const CLEARANCE: f32 = 0.25;

pub(crate) fn plugin(app: &mut App) {
    app.add_component_settings::<TopDownCamera>("controls.top_down")
        .add_component_settings::<SideCamera>("controls.side")
        .add_component_settings::<ChaseCamera>("controls.chase")
        .add_systems(
            PostUpdate,
            (watch, (from_above, from_the_side, from_behind, round))
                .chain()
                .in_set(ControlsSystems::Follow),
        );
}

/// Whom a [`TopDownCamera`], a [`SideCamera`], a [`ChaseCamera`] or an [`OrbitCamera`] keeps in view.
/// Neither may have a parent. Inserting it makes a cut.
#[derive(Component, Debug, Clone, Copy)]
#[require(Transform, Sighting)]
pub struct Follows(pub Entity);

#[derive(Component, Default)]
struct Sighting {
    body: Transform,
    velocity: Vec3,
    is_cut: bool,
    /// Where the camera looks, and for a chase its heading and the share of its arm that is free.
    focus: Vec3,
    heading: Quat,
    reach: f32,
}

impl Sighting {
    /// How much of the way to go in this frame, at any frame rate.
    fn share(&self, half_life: f32, time: &Time) -> f32 {
        if self.is_cut {
            1.0
        } else {
            share(half_life, time.delta_secs())
        }
    }
}

pub(crate) fn share(half_life: f32, seconds: f32) -> f32 {
    1.0 - ops::exp2(-seconds / half_life.max(1e-6))
}

/// Looks down on its body, and a little ahead of where that is going.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
pub struct TopDownCamera {
    /// From the body.
    #[reflect(@Limits(1.0, 500.0), @Unit("m"))]
    pub distance: f32,
    /// How steeply it looks down.
    #[reflect(@Limits(10.0, 90.0), @Unit("°"))]
    pub pitch: f32,
    /// Its turn about the vertical. At 0, −Z is up the screen.
    #[reflect(@Limits(-180.0, 180.0), @Unit("°"))]
    pub yaw: f32,
    /// It looks where the body will be in this time.
    #[reflect(@Limits(0.0, 2.0), @Unit("s"))]
    pub lead: f32,
    /// The time in which it makes up half of its lag.
    #[reflect(@Limits(0.0, 2.0), @Unit("s"))]
    pub half_life: f32,
}

impl Default for TopDownCamera {
    fn default() -> Self {
        Self {
            distance: 22.0,
            pitch: 62.0,
            yaw: 0.0,
            lead: 0.45,
            half_life: 0.15,
        }
    }
}

/// Looks along −Z, and stays still while its body is near the middle.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
pub struct SideCamera {
    /// From the body.
    #[reflect(@Limits(1.0, 500.0), @Unit("m"))]
    pub distance: f32,
    /// Above the body.
    #[reflect(@Limits(-50.0, 50.0), @Unit("m"))]
    pub height: f32,
    /// How far the body goes across and up before the camera does.
    #[reflect(@Limits(0.0, 50.0), @Unit("m"))]
    pub slack: Vec2,
    /// The time in which it makes up half of its lag.
    #[reflect(@Limits(0.0, 2.0), @Unit("s"))]
    pub half_life: f32,
}

impl Default for SideCamera {
    fn default() -> Self {
        Self {
            distance: 14.0,
            height: 2.0,
            slack: vec2(1.0, 1.5),
            half_life: 0.1,
        }
    }
}

/// Swings round behind its body, and comes closer when something in `Obstacles` is in the way.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
pub struct ChaseCamera {
    /// From the point that it looks at.
    #[reflect(@Limits(0.5, 200.0), @Unit("m"))]
    pub distance: f32,
    /// Of that point, above the body.
    #[reflect(@Limits(0.0, 50.0), @Unit("m"))]
    pub height: f32,
    /// How steeply it looks down.
    #[reflect(@Limits(-30.0, 80.0), @Unit("°"))]
    pub pitch: f32,
    /// The time in which it makes up half of a turn.
    #[reflect(@Limits(0.0, 2.0), @Unit("s"))]
    pub half_life: f32,
}

impl Default for ChaseCamera {
    fn default() -> Self {
        Self {
            distance: 6.5,
            height: 1.4,
            pitch: 16.0,
            half_life: 0.2,
        }
    }
}

fn watch(
    cameras: Query<(Ref<Follows>, &mut Sighting)>,
    bodies: Query<&Transform>,
    time: Res<Time>,
) {
    for (follows, mut seen) in cameras {
        // If the body is gone, the camera settles where it was last.
        let found = bodies.get(follows.0).ok().filter(|it| it.is_finite());
        let body = found.copied().unwrap_or(seen.body);
        let moved = body.translation - seen.body.translation;
        (seen.body, seen.is_cut) = (body, follows.is_changed() || moved.length() > CUT);
        // A body that moves in fixed steps stands still in some frames.
        let velocity = if seen.is_cut {
            Vec3::ZERO
        } else {
            moved / time.delta_secs().max(1e-4)
        };
        seen.velocity = seen.velocity.lerp(velocity, seen.share(0.15, &time));
    }
}

fn from_above(
    cameras: Query<(Ref<TopDownCamera>, &mut Sighting, &mut Transform), With<Follows>>,
    settings: Res<ControlSettings>,
    time: Res<Time>,
) {
    for (camera, mut seen, mut place) in cameras {
        seen.is_cut |= camera.is_added();
        let TopDownCamera {
            distance,
            pitch,
            yaw,
            lead,
            half_life,
        } = *camera;
        let ahead = seen.velocity.with_y(0.0) * lead * f32::from(!settings.reduced_motion);
        let goal = seen.body.translation + ahead.clamp_length_max(distance.abs() / 4.0);
        seen.focus = seen.focus.lerp(goal, seen.share(half_life, &time));
        *place = OrbitCamera {
            focus: seen.focus,
            distance,
            yaw,
            pitch,
        }
        .transform();
    }
}

fn from_the_side(
    cameras: Query<(Ref<SideCamera>, &mut Sighting, &mut Transform), With<Follows>>,
    time: Res<Time>,
) {
    for (camera, mut seen, mut place) in cameras {
        seen.is_cut |= camera.is_added();
        let (body, slack) = (
            seen.body.translation,
            camera.slack.abs().extend(0.0) * f32::from(!seen.is_cut),
        );
        let goal = seen.focus.max(body - slack).min(body + slack);
        seen.focus = seen.focus.lerp(goal, seen.share(camera.half_life, &time));
        *place =
            Transform::from_translation(seen.focus + vec3(0.0, camera.height, camera.distance));
    }
}

fn from_behind(
    cameras: Query<(Ref<ChaseCamera>, &mut Sighting, &mut Transform), With<Follows>>,
    obstacles: Res<Obstacles>,
    time: Res<Time>,
) {
    for (camera, mut seen, mut place) in cameras {
        seen.is_cut |= camera.is_added();
        // A body that points straight up or down has no heading, so the last one holds.
        let ahead = seen.body.forward().xz().try_normalize();
        let heading = ahead.map_or(seen.heading, |it| {
            Quat::from_rotation_y(ops::atan2(-it.x, -it.y))
        });
        seen.heading = seen
            .heading
            .slerp(heading, seen.share(camera.half_life, &time));
        seen.focus = seen.body.translation + Vec3::Y * camera.height;
        let rotation = seen.heading * Quat::from_rotation_x(-camera.pitch.to_radians());
        let (back, distance) = (rotation * Vec3::Z, camera.distance.clamp(0.5, 200.0));
        let mut steps = (1..=(distance / CLEARANCE) as u32 + 1).map(|it| it as f32 * CLEARANCE);
        let wall = steps.find(|&it| obstacles.is_solid(seen.focus + back * it));
        let free = wall.map_or(1.0, |it| (it - 2.0 * CLEARANCE).max(0.0) / distance);
        // In at once, and out slowly.
        seen.reach = seen.reach.lerp(free, seen.share(0.25, &time)).min(free);
        *place = Transform::from_translation(seen.focus + back * distance * seen.reach)
            .with_rotation(rotation);
    }
}

fn round(cameras: Query<(&mut OrbitCamera, &Sighting, &mut Transform), With<Follows>>) {
    for (mut camera, seen, mut place) in cameras {
        camera.focus = seen.body.translation;
        *place = camera.transform();
    }
}
