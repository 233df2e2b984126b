use bevy::prelude::*;

use crate::settings::{Limits, Unit};

/// The weather as materials, foliage, particles and sound feel it. The default is a dry, still day.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct Ambience {
    /// Height of the sun above the horizon.
    #[reflect(@Limits(-90.0, 90.0), @Unit("°"))]
    pub sun_elevation: f32,
    /// Bearing of the sun, clockwise from north (−Z).
    #[reflect(@Limits(0.0, 360.0), @Unit("°"))]
    pub sun_azimuth: f32,
    /// Velocity of the air.
    #[reflect(@Limits(-100.0, 100.0), @Unit("m/s"))]
    pub wind: Vec3,
    /// How hard it rains; 1 is a downpour.
    #[reflect(@Limits(0.0, 1.0))]
    pub rain: f32,
    /// How wet exposed surfaces are.
    #[reflect(@Limits(0.0, 1.0))]
    pub wetness: f32,
    /// How full puddles are.
    #[reflect(@Limits(0.0, 1.0))]
    pub puddles: f32,
    /// How much snow lies on exposed surfaces.
    #[reflect(@Limits(0.0, 1.0))]
    pub snow: f32,
}

impl Default for Ambience {
    fn default() -> Self {
        Self {
            sun_elevation: 38.0,
            sun_azimuth: 235.0,
            wind: Vec3::ZERO,
            rain: 0.0,
            wetness: 0.0,
            puddles: 0.0,
            snow: 0.0,
        }
    }
}

impl Ambience {
    /// The direction from the ground towards the sun.
    pub fn to_sun(&self) -> Dir3 {
        let (bearing, elevation) = (
            self.sun_azimuth.to_radians(),
            self.sun_elevation.to_radians(),
        );
        Quat::from_euler(EulerRot::YXZ, -bearing, elevation, 0.0) * Dir3::NEG_Z
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sun_in_the_east_lies_along_x() {
        let morning = Ambience {
            sun_elevation: 30.0,
            sun_azimuth: 90.0,
            ..default()
        };
        let expected = Vec3::new(0.75_f32.sqrt(), 0.5, 0.0);
        assert!(morning.to_sun().abs_diff_eq(expected, 1e-5));
    }
}
