//! Things to set down in a station.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::{Stage, particles::spray};

type Make = fn(&mut Stage, String, Vec3);

const ITEMS: [(&str, &str, &str, Make); 7] = [
    ("Crate", "Props", "A wooden cube", |stage, name, place| {
        stage.solid(name, Cuboid::default(), AMBER_700, place + Vec3::Y * 0.5);
    }),
    ("Ball", "Props", "A blue ball", |stage, name, place| {
        stage.solid(name, Sphere::new(0.5), SKY_500, place + Vec3::Y * 0.5);
    }),
    ("Ring", "Props", "A yellow torus", |stage, name, place| {
        stage.solid(
            name,
            Torus::new(0.4, 0.8),
            YELLOW_400,
            place + Vec3::Y * 0.2,
        );
    }),
    (
        "Lamp",
        "Lights",
        "A warm point light",
        |stage, name, place| {
            let light = PointLight {
                color: AMBER_200.into(),
                intensity: 1e7,
                ..default()
            };
            stage.part(
                name,
                (light, Transform::from_translation(place + Vec3::Y * 1.5)),
            );
        },
    ),
    (
        "Spotlight",
        "Lights",
        "A cone of light from above",
        |stage, name, place| {
            let light = SpotLight {
                intensity: 1e8,
                outer_angle: 0.4,
                shadow_maps_enabled: true,
                ..default()
            };
            stage.part(
                name,
                (
                    light,
                    Transform::from_translation(place + Vec3::Y * 5.0)
                        .looking_to(Dir3::NEG_Y, Dir3::Z),
                ),
            );
        },
    ),
    (
        "Sparkler",
        "Particles",
        "A spray of hot sparks",
        |stage, name, place| {
            stage.part(
                name,
                spray(
                    place + Vec3::Y * 0.5,
                    4.0,
                    [YELLOW_100, AMBER_400, ORANGE_700],
                ),
            );
        },
    ),
    (
        "Fountain",
        "Particles",
        "A tall blue spray",
        |stage, name, place| {
            stage.part(
                name,
                spray(place + Vec3::Y * 0.5, 8.0, [CYAN_100, SKY_400, BLUE_700]),
            );
        },
    ),
];

pub(crate) fn plugin(app: &mut App) {
    for (name, shelf, about, make) in ITEMS {
        // Each gets a name of its own, so that a preset can hold its settings.
        let spawn = move |In(place): In<Vec3>, mut stage: Stage, mut count: Local<u32>| {
            *count += 1;
            make(&mut stage, format!("{name} {}", *count), place);
        };
        app.add_library_item(LibraryItem { name, shelf, about }, spawn);
    }
}
