use bevy::prelude::*;
use playfield_core::prelude::*;

/// The settings `controls.player`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct ControlSettings {
    /// No shake, kick, bob, sway or hit-stop, and cameras do not look ahead.
    pub reduced_motion: bool,
    /// Moving the mouse or a stick up looks down.
    pub invert_y: bool,
    /// How fast a stick turns the view at its furthest.
    #[reflect(@Limits(30.0, 720.0), @Unit("°/s"))]
    pub stick_speed: f32,
}

impl Default for ControlSettings {
    fn default() -> Self {
        Self {
            reduced_motion: false,
            invert_y: false,
            stick_speed: 200.0,
        }
    }
}

impl ControlSettings {
    /// In radians, with Y downwards as a mouse has it. A slight lean turns very slowly, for aiming.
    pub(crate) fn stick_turn(&self, lean: Vec2, seconds: f32) -> Vec2 {
        let lean = lean.clamp_length_max(1.0);
        vec2(lean.x, -lean.y) * lean.length() * self.stick_speed.to_radians() * seconds.min(0.1)
    }
}
