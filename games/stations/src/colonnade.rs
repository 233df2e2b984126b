//! The stations of `core` and `controls`, which share a ring of columns.

use std::f32::consts::TAU;

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

const COLUMNS: u32 = 12;
const RADIUS: f32 = 4.2;

pub(crate) fn plugin(app: &mut App) {
    let sun = Station::new("sun", "Ambience and oscillators")
        .about("An oscillator swings the sun's bearing. Any number can be set swinging.")
        .setup("set ambience.sun_elevation 22")
        .setup("oscillate ambience.sun_azimuth 150 300 0.04")
        .controls("ambience.sun_elevation")
        .controls("ambience.sun_azimuth")
        .controls("oscillators")
        .variant("Dawn", &[("ambience.sun_elevation", "3")])
        .variant("Morning", &[])
        .variant("Noon", &[("ambience.sun_elevation", "70")])
        .metric("Shadow of a metre", "m", |world| {
            Some(
                f64::from(world.resource::<Ambience>().sun_elevation)
                    .to_radians()
                    .tan()
                    .recip(),
            )
        });
    let orbit = Station::new("orbit", "The orbit camera")
        .about("Close the Lab with ` to hand the mouse to the game's own camera: drag to orbit, right-drag to pan, scroll to zoom.")
        .controls("controls.orbit.Camera")
        .variant("Outside", &[])
        .variant("Inside", &[("controls.orbit.Camera.distance", "3"), ("controls.orbit.Camera.pitch", "5")])
        .variant("Above", &[("controls.orbit.Camera.pitch", "85")]);
    app.add_station(sun, |mut stage: Stage| {
        build(&mut stage, Vec3::new(9.0, 4.0, 11.0))
    })
    .add_station(orbit, |mut stage: Stage| {
        build(&mut stage, Vec3::new(-8.0, 9.0, 9.0))
    });
}

pub(crate) fn build(stage: &mut Stage, eye: Vec3) {
    stage.look(eye, Vec3::Y * 1.8);
    stage.ground(STONE_700);
    let round = |radius, height| Cylinder::new(radius, height).mesh().resolution(64);
    for step in 0..3 {
        let rise = step as f32;
        stage.solid(
            format!("Step {step}"),
            round(5.8 - 0.45 * rise, 0.2),
            STONE_400,
            Vec3::Y * (0.1 + 0.2 * rise),
        );
    }
    for at in 0..COLUMNS {
        let place =
            Quat::from_rotation_y(at as f32 / COLUMNS as f32 * TAU) * Vec3::new(RADIUS, 2.2, 0.0);
        stage.solid(format!("Column {at}"), round(0.27, 3.2), ORANGE_200, place);
    }
    let lintel = Extrusion::new(Annulus::new(RADIUS - 0.45, RADIUS + 0.45), 0.45)
        .mesh()
        .resolution(64)
        .build();
    stage.solid(
        "Lintel",
        lintel.rotated_by(Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
        ORANGE_200,
        Vec3::Y * 4.0,
    );
    stage.solid(
        "Globe",
        Sphere::new(1.1).mesh().uv(48, 24),
        RED_600,
        Vec3::Y * 1.7,
    );
}
