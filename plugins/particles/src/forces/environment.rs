use bevy::prelude::*;

use crate::authoring::*;

/// Gravity and drag.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Environment {
    /// Whether it acts.
    pub enabled: bool,
    /// The strength of gravity.
    #[reflect(@Limits(0.0, 100_000.0), @Unit("m/s²"))]
    pub gravity: f32,
    /// Which way gravity pulls.
    pub pull: Gravity,
    /// The way down, for `Along`. Its length does not matter.
    #[reflect(@Limits(-1e6, 1e6))]
    pub direction: Vec3,
    /// The point that `Inwards` and `Outwards` mean.
    #[reflect(@Limits(-1e9, 1e9))]
    pub centre: Vec3,
    /// The rate at which particles take on the speed of the wind. Below zero they speed up.
    #[reflect(@Limits(-100.0, 1000.0), @Unit("/s"))]
    pub drag: f32,
    /// The velocity of the air.
    #[reflect(@Limits(-1e6, 1e6), @Unit("m/s"))]
    pub wind: Vec3,
}

/// Which way gravity pulls.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gravity {
    /// Along a direction.
    Along,
    /// Towards a centre.
    Inwards,
    /// Away from a centre.
    Outwards,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            enabled: true,
            gravity: 9.81,
            pull: Gravity::Along,
            direction: Vec3::NEG_Y,
            centre: Vec3::ZERO,
            drag: 0.0,
            wind: Vec3::ZERO,
        }
    }
}

impl Force for Environment {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, _: &mut impl Around<L>, change: &mut Change<L>) {
        let down = match self.pull {
            Gravity::Along => me.vector(self.direction.normalize_or_zero()),
            Gravity::Inwards => -(me.position - self.centre).direction(),
            Gravity::Outwards => (me.position - self.centre).direction(),
        };
        change.accelerate(down * self.gravity);
        change.velocity += (me.velocity - self.wind) * (-self.drag * me.step.dt).exp_m1();
    }
}
