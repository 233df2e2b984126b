//! The station of `audio`: feet that go round the listener, over a different floor in each quarter.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{audio::SoundStats, prelude::*};

use crate::Stage;

const FLOORS: [(&str, Srgba); 4] = [
    ("grass", GREEN_600),
    ("sand", AMBER_200),
    ("wood", AMBER_700),
    ("stone", STONE_400),
];
const RADIUS: f32 = 3.6;
/// Library items, and their cues.
const SOUNDS: [(&str, &str); 3] = [
    ("Glass", "break.glass"),
    ("Rubble", "break.stone"),
    ("Thunder", "weather.thunder"),
];

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("sound", "Footsteps all round")
        .about("You hear from the white ball, which faces away. `sound` in the console lists every cue.")
        .controls("audio")
        .controls("ambience.rain")
        .variant("In the open", &[])
        .variant("In a cave", &[("audio.send.effects.level", "0.6")])
        .variant("Under water", &[("audio.bus.effects.muffle", "0.9")])
        .metric("Voices", "", |world| Some(world.get_resource::<SoundStats>()?.voices as f64));
    app.add_station(station, build)
        .add_systems(Update, go_round);
    for (name, cue) in SOUNDS {
        let item = LibraryItem {
            name,
            shelf: "Sounds",
            about: "Plays once, from here",
        };
        app.add_library_item(
            item,
            move |In(place): In<Vec3>, mut sounds: MessageWriter<PlaySound>| {
                sounds.write(PlaySound::new(cue).at(place));
            },
        );
    }
}

/// With how far round it is, in radians.
#[derive(Component)]
struct Stroller(f32);

fn build(mut stage: Stage) {
    stage.look(Vec3::new(0.0, 8.0, 9.5), Vec3::Z * 0.4);
    stage.ground(SLATE_800);
    for (quarter, (name, colour)) in (0_u8..).zip(FLOORS) {
        let upright = Mesh::from(Extrusion::new(
            CircularSector::from_radians(RADIUS + 1.3, FRAC_PI_2),
            0.2,
        ));
        let turn = Quat::from_rotation_y((f32::from(quarter) + 0.5) * FRAC_PI_2)
            * Quat::from_rotation_x(-FRAC_PI_2);
        stage.solid(name, upright.rotated_by(turn), colour, Vec3::ZERO);
    }
    (stage.solid("Listener", Sphere::new(0.45), Srgba::WHITE, Vec3::Y * 0.55))
        .insert((SoundListener, AmbientSound));
    let figure = Mesh::from(Capsule3d::new(0.3, 0.9)).translated_by(Vec3::Y * 0.85);
    let feet = Footsteps {
        stride: 1.1,
        ..default()
    };
    stage
        .solid("Stroller", figure, SKY_500, Vec3::ZERO)
        .insert((Stroller(0.8), feet));
}

fn go_round(strollers: Query<(&mut Stroller, &mut Transform, &mut Footsteps)>, time: Res<Time>) {
    for (mut angle, mut place, mut feet) in strollers {
        angle.0 = (angle.0 + 0.65 * time.delta_secs()) % TAU;
        place.translation = Quat::from_rotation_y(angle.0) * Vec3::NEG_Z * RADIUS;
        feet.surface = Some(FLOORS[(angle.0 / FRAC_PI_2) as usize % 4].0.into());
    }
}
