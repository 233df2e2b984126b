//! The sun, the moon and the stars against published and independently computed positions.

use bevy::prelude::*;
use playfield_weather::{Date, astronomy::Heavens};

fn days((year, month, day, hour): (i32, u32, u32, f64)) -> f64 {
    Date { year, month, day }.days() + hour / 24.0
}

fn towards([elevation, bearing]: [f32; 2]) -> Vec3 {
    Quat::from_euler(
        EulerRot::YXZ,
        -bearing.to_radians(),
        elevation.to_radians(),
        0.0,
    ) * Vec3::NEG_Z
}

fn star(ascension: f32, declination: f32) -> Vec3 {
    let (up, across) = declination.to_radians().sin_cos();
    (Vec2::from_angle(ascension.to_radians()) * across).extend(up)
}

#[track_caller]
fn assert_within(degrees: f32, found: Vec3, expected: Vec3) {
    let apart = found.distance(expected).to_degrees();
    assert!(apart < degrees, "{apart}° apart");
}

/// The worked example of NREL's Solar Position Algorithm (Reda and Andreas, 2008).
#[test]
fn the_sun_is_where_nrel_puts_it() {
    let sky = Heavens::at(
        days((2003, 10, 17, 19.0 + 30.5 / 60.0)),
        39.742_476,
        -105.1786,
    );
    assert_within(0.05, *sky.sun, towards([90.0 - 50.111_62, 194.340_24]));
}

/// Examples 47.a and 48.a of Meeus's Astronomical Algorithms, which are from the earth's centre.
#[test]
fn the_moon_is_where_meeus_puts_it() {
    let sky = Heavens::at(days((1992, 4, 12, 0.0)), 13.77, -65.75);
    // It is overhead there, so the ground sees it as the centre does.
    assert!(sky.moon.y > 0.9999);
    assert_within(
        0.4,
        *sky.moon,
        sky.world_from_stars * star(134.688_47, 13.768_368),
    );
    assert!((sky.moon_phase - 0.6786).abs() < 0.01);
}

/// Universal time; latitude and longitude; elevation and bearing of the sun, the moon and Sirius; and
/// the moon's lit part. Computed with PyEphem 4.2.1, without refraction.
#[rustfmt::skip]
const EPHEMERIS: [((i32, u32, u32, f64), [f64; 2], [[f32; 2]; 3], f32); 12] = [
    ((2032, 3, 13, 20.0), [-63.0, -143.0], [[26.63, 28.54], [5.72, 50.98], [-2.14, 135.18]], 0.065),
    ((2087, 2, 12, 18.0), [-61.0, 79.0], [[-14.67, 194.59], [-1.27, 317.43], [41.02, 320.96]], 0.764),
    ((2004, 1, 3, 13.0), [32.0, -145.0], [[-45.99, 90.71], [3.80, 291.09], [20.91, 233.00]], 0.855),
    ((2011, 2, 18, 13.0), [-60.0, 109.0], [[-4.24, 237.79], [7.42, 60.80], [46.22, 12.88]], 0.998),
    ((1981, 4, 21, 20.0), [74.0, -149.0], [[25.91, 148.57], [-24.41, 298.18], [-18.86, 84.84]], 0.944),
    ((2051, 1, 8, 1.0), [67.0, -112.0], [[-17.14, 253.25], [-35.17, 316.33], [-15.93, 95.54]], 0.239),
    ((2024, 7, 5, 17.0), [-45.0, 112.0], [[-67.19, 166.05], [-71.92, 155.21], [-27.63, 169.58]], 0.003),
    ((2028, 9, 27, 21.0), [-29.0, -128.0], [[61.67, 340.04], [-7.97, 116.06], [5.87, 254.08]], 0.726),
    ((1998, 6, 4, 17.0), [-59.0, 108.0], [[-53.38, 174.69], [14.53, 292.44], [-11.49, 204.72]], 0.741),
    ((1965, 10, 7, 15.0), [61.0, 38.0], [[-2.96, 263.84], [-0.08, 118.27], [-45.64, 357.45]], 0.912),
    ((2030, 8, 19, 14.0), [17.0, -27.0], [[85.18, 205.19], [-17.05, 294.69], [30.81, 237.76]], 0.638),
    ((2013, 3, 23, 7.0), [-55.0, 114.0], [[26.09, 317.51], [-12.84, 85.86], [29.87, 76.05]], 0.819),
];

#[test]
fn all_agree_with_an_ephemeris_across_the_world_and_the_years() {
    for (time, [latitude, longitude], [sun, moon, sirius], phase) in EPHEMERIS {
        let sky = Heavens::at(days(time), latitude, longitude);
        assert_within(0.05, *sky.sun, towards(sun));
        assert_within(0.4, *sky.moon, towards(moon));
        assert_within(
            0.1,
            sky.world_from_stars * star(101.29, -16.72),
            towards(sirius),
        );
        assert!((sky.moon_phase - phase).abs() < 0.01);
    }
}
