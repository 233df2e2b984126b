//! Where the sun, the moon and the stars stand.
//!
//! The coefficients are those of the Astronomical Almanac's low-precision formulae. Refraction,
//! which lifts a body at the horizon by half a degree, is left out.

use bevy::{
    math::{DMat3, DVec3},
    prelude::*,
};

/// The sky at one place and moment. North is −Z, east is +X and up is +Y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Heavens {
    /// Towards the sun.
    pub sun: Dir3,
    /// Towards the moon.
    pub moon: Dir3,
    /// How much of the moon's disc is lit: 0 when it is new, 1 when it is full.
    pub moon_phase: f32,
    /// Turns a star's equatorial direction for the year 2000 (+X at right ascension 0, +Z at the
    /// north pole) into the world's.
    pub world_from_stars: Mat3,
}

fn sin(degrees: f64) -> f64 {
    libm::sin(degrees.to_radians())
}

fn cos(degrees: f64) -> f64 {
    libm::cos(degrees.to_radians())
}

/// A turn that takes +X towards +Y.
fn turn(degrees: f64) -> DMat3 {
    let (sin, cos) = (sin(degrees), cos(degrees));
    DMat3::from_cols(
        DVec3::new(cos, sin, 0.0),
        DVec3::new(-sin, cos, 0.0),
        DVec3::Z,
    )
}

fn direction(longitude: f64, latitude: f64) -> DVec3 {
    let across = cos(latitude);
    DVec3::new(
        across * cos(longitude),
        across * sin(longitude),
        sin(latitude),
    )
}

/// Amplitude, phase and degrees a century of each term.
type Series = [(f64, f64, f64)];

const MOON_LONGITUDE: &Series = &[
    (6.29, 135.0, 477_198.87),
    (-1.27, 259.3, -413_335.36),
    (0.66, 235.7, 890_534.22),
    (0.21, 269.9, 954_397.74),
    (-0.19, 357.5, 35_999.05),
    (-0.11, 186.5, 966_404.03),
];
const MOON_LATITUDE: &Series = &[
    (5.13, 93.3, 483_202.02),
    (0.28, 228.2, 960_400.89),
    (-0.28, 318.3, 6_003.15),
    (-0.17, 217.6, -407_332.21),
];
/// The moon's mean distance, in radii of the earth.
const MOON_DISTANCE: f64 = 60.3;

impl Heavens {
    /// The sky `days` after the start of 1 January 2000 in universal time, at a place in degrees.
    pub fn at(days: f64, latitude: f64, longitude: f64) -> Self {
        let days = days - 0.5;
        let centuries = days / 36_525.0;
        let sum = |series: &Series| -> f64 {
            let terms = series.iter();
            terms
                .map(|(size, phase, rate)| size * sin(phase + rate * centuries))
                .sum()
        };
        let anomaly = 357.528 + 0.985_600_3 * days;
        let sun = 280.46 + 0.985_647_4 * days + 1.915 * sin(anomaly) + 0.02 * sin(2.0 * anomaly);
        let sun = direction(sun, 0.0);
        let moon = 218.32 + 481_267.881 * centuries + sum(MOON_LONGITUDE);
        let moon = direction(moon, sum(MOON_LATITUDE));

        let tilt = 23.439 - 0.013 * centuries;
        let (tilt_sin, tilt_cos) = (sin(tilt), cos(tilt));
        let equator_from_ecliptic = DMat3::from_cols(
            DVec3::X,
            DVec3::new(0.0, tilt_cos, tilt_sin),
            DVec3::new(0.0, -tilt_sin, tilt_cos),
        );
        let up = direction(0.0, latitude);
        let world_from_meridian = DMat3::from_cols(DVec3::Y, up, DVec3::Y.cross(up)).transpose();
        let sidereal = 280.460_618 + 360.985_647_366 * days + longitude;
        let world_from_ecliptic = world_from_meridian * turn(-sidereal) * equator_from_ecliptic;
        let precession = turn(1.397 * centuries) * equator_from_ecliptic.transpose();

        let seen = |towards: DVec3| Dir3::new(towards.as_vec3()).unwrap_or(Dir3::Y);
        Self {
            sun: seen(world_from_ecliptic * sun),
            // From the ground, the moon is up to a degree lower than from the earth's centre.
            moon: seen(world_from_ecliptic * moon * MOON_DISTANCE - DVec3::Y),
            moon_phase: (1.0 - sun.dot(moon)) as f32 / 2.0,
            world_from_stars: (world_from_ecliptic * precession).as_mat3(),
        }
    }
}

/// The height above the horizon and the bearing, clockwise from north, of a direction, in degrees.
pub fn elevation_and_bearing(towards: Dir3) -> (f32, f32) {
    let elevation = libm::asinf(towards.y.clamp(-1.0, 1.0));
    let bearing = libm::atan2f(towards.x, -towards.z);
    (
        elevation.to_degrees(),
        bearing.to_degrees().rem_euclid(360.0),
    )
}
