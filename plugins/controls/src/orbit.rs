//! A camera that circles a point.

use bevy::{
    input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use playfield_core::prelude::*;

use crate::{ControlSettings, FirstPerson, InputOwners};

const DEGREES_A_PIXEL: f32 = 0.3;
/// The share of the distance by which a pixel of drag pans.
const PAN_A_PIXEL: f32 = 0.0014;
const ZOOM_A_NOTCH: f32 = 0.88;
const NEAREST: f32 = 0.01;
const FURTHEST: f32 = 100_000.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_component_settings::<OrbitCamera>("controls.orbit")
        .add_systems(Update, follow_input);
}

/// Places its entity round a focus. Dragging with the left button orbits, dragging with another
/// pans, and the wheel zooms. A gamepad's right stick orbits too.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Transform)]
pub struct OrbitCamera {
    /// The point that it looks at.
    #[reflect(@Unit("m"))]
    pub focus: Vec3,
    /// How far it is from the focus.
    #[reflect(@Limits(0.01, 100_000.0), @Unit("m"))]
    pub distance: f32,
    /// Its turn about the vertical. At 0 it looks along −Z.
    #[reflect(@Limits(-180.0, 180.0), @Unit("°"))]
    pub yaw: f32,
    /// How steeply it looks down.
    #[reflect(@Limits(-90.0, 90.0), @Unit("°"))]
    pub pitch: f32,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            focus: Vec3::ZERO,
            distance: 10.0,
            yaw: 0.0,
            pitch: 25.0,
        }
    }
}

impl OrbitCamera {
    /// One at `eye` that circles `focus`.
    pub fn looking(eye: Vec3, focus: Vec3) -> Self {
        let (yaw, pitch, _) = Transform::from_translation(eye)
            .looking_at(focus, Dir3::Y)
            .rotation
            .to_euler(EulerRot::YXZ);
        let distance = eye.distance(focus).clamp(NEAREST, FURTHEST);
        Self {
            focus,
            distance,
            yaw: yaw.to_degrees(),
            pitch: -pitch.to_degrees(),
        }
    }

    /// Where it stands and looks.
    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_euler(
            EulerRot::YXZ,
            self.yaw.to_radians(),
            -self.pitch.to_radians(),
            0.0,
        );
        Transform::from_translation(self.focus + rotation * Vec3::Z * self.distance)
            .with_rotation(rotation)
    }

    /// Circles the focus, for a drag of so many pixels.
    pub fn orbit(&mut self, drag: Vec2) {
        let steepest = FirstPerson::MAX_PITCH.to_degrees();
        self.yaw = (self.yaw - drag.x * DEGREES_A_PIXEL + 180.0).rem_euclid(360.0) - 180.0;
        self.pitch = (self.pitch + drag.y * DEGREES_A_PIXEL).clamp(-steepest, steepest);
    }

    /// Slides the scene along with a drag of so many pixels.
    pub fn pan(&mut self, drag: Vec2) {
        self.focus += self.transform().rotation
            * Vec3::new(-drag.x, drag.y, 0.0)
            * self.distance
            * PAN_A_PIXEL;
    }

    /// Moves closer, for so many notches of the wheel.
    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * ops::powf(ZOOM_A_NOTCH, notches)).clamp(NEAREST, FURTHEST);
    }

    /// Fills the view with a ball.
    pub fn frame(&mut self, centre: Vec3, radius: f32) {
        (self.focus, self.distance) = (centre, (radius * 3.2).clamp(NEAREST, FURTHEST));
    }
}

fn follow_input(
    cameras: Populated<(&mut OrbitCamera, &mut Transform)>,
    buttons: Res<ButtonInput<MouseButton>>,
    motion: Res<AccumulatedMouseMotion>,
    scroll: Res<AccumulatedMouseScroll>,
    pads: Query<&Gamepad>,
    (owners, settings, time): (Res<InputOwners>, Res<ControlSettings>, Res<Time<Real>>),
) {
    let leans = pads
        .iter()
        .map(Gamepad::right_stick)
        .filter(|it| it.length() > 0.15 && !owners.is_claimed());
    let turn = settings.stick_turn(leans.sum(), time.delta_secs());
    let notches = match scroll.unit {
        MouseScrollUnit::Line => scroll.delta.y,
        MouseScrollUnit::Pixel => scroll.delta.y / MouseScrollUnit::SCROLL_UNIT_CONVERSION_FACTOR,
    };
    for (mut camera, mut transform) in cameras {
        let mut moved = *camera;
        if buttons.pressed(MouseButton::Left) {
            moved.orbit(motion.delta);
        } else if buttons.any_pressed([MouseButton::Right, MouseButton::Middle]) {
            moved.pan(motion.delta);
        }
        if turn != Vec2::ZERO {
            moved.orbit(turn.map(f32::to_degrees) / DEGREES_A_PIXEL);
        }
        moved.zoom(notches);
        camera.set_if_neq(moved);
        transform.set_if_neq(moved.transform());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_starts_at_the_eye_and_keeps_facing_its_focus() {
        let (eye, focus) = (Vec3::new(3.0, 4.0, -5.0), Vec3::X);
        let mut camera = OrbitCamera::looking(eye, focus);
        assert!(camera.transform().translation.abs_diff_eq(eye, 1e-4));

        camera.orbit(Vec2::new(700.0, 9000.0));
        camera.zoom(3.0);
        let place = camera.transform();
        assert!((place.translation + place.forward() * camera.distance).abs_diff_eq(focus, 1e-4));
        assert!(camera.distance < eye.distance(focus) && place.up().y > 0.0);

        camera.pan(Vec2::X * 100.0);
        assert!(
            (camera.focus - focus)
                .normalize()
                .abs_diff_eq(*place.left(), 1e-4)
        );
    }
}
