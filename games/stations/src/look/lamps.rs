//! The stations of lamps and of sight.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use super::{house, looks::lend_to_camera};
use crate::Stage;

pub(super) fn plugin(app: &mut App) {
    let lamps = Station::new("lamps", "Lamps and their shadows")
        .about("No shadow map is drawn here: each lamp casts 512 rays through the walls and furniture.")
        .setup("set ambience.sun_elevation -30")
        .controls("lamp.Bulb")
        .controls("lamp.Torch")
        .controls("lamp_bounce.House")
        .controls("light_shafts.Camera")
        .variant("Night", &[])
        .variant("No bounce", &[("lamp_bounce.House.strength", "0")])
        .variant("Mist", &[("light_shafts.Camera.density", "0.04")])
        .variant("Candle", &[("lamp.Bulb.flicker", "Flame"), ("lamp.Bulb.colour", "#ff8a30")]);
    let sight = Station::new("sight", "Sight and memory")
        .about("The walker explores the house. The intruder shows only while it is in sight.")
        .controls("lookout.Eyes")
        .controls("sight")
        .variant("All round", &[])
        .variant("Ahead", &[("lookout.Eyes.field_of_view", "110")])
        .variant(
            "Fog of war",
            &[("sight.unexplored", "0.08"), ("sight.explored", "0.4")],
        );
    app.add_station(lamps, build_night)
        .add_station(sight, build_sight)
        .add_systems(Update, house::walk);
}

fn build_night(mut stage: Stage) {
    stage.look(vec3(5.0, 9.5, 12.0), vec3(0.0, 0.5, 1.5));
    house::build(&mut stage);
    let indoors = [
        ("Bulb", Fixture::CagedBulb, 2.3),
        ("Tube", Fixture::Tube, 2.7),
        ("Failing", Fixture::FailingTube, 2.7),
    ];
    for ((name, fixture, height), x) in indoors.into_iter().zip(house::ROOMS) {
        stage.part(
            name,
            (
                fixture,
                Lamp {
                    seed: 1,
                    ..fixture.lamp()
                },
                Transform::from_xyz(x, height, 0.0),
            ),
        );
    }
    let over_the_road =
        Transform::from_xyz(-9.0, Fixture::POLE_HEIGHT, 6.5).looking_to(Dir3::Z, Dir3::Y);
    stage.part("Street", (Fixture::StreetLamp, over_the_road));
    stage.part("House", LampBounce::default());
    let in_hand = Transform::from_xyz(0.3, 0.3, -0.4).with_rotation(Quat::from_rotation_x(-0.15));
    house::walker(&mut stage, 3.5)
        .insert(Transform::default().looking_to(Dir3::X, Dir3::Y))
        .with_child((Name::new("Torch"), Fixture::Torch, in_hand));
    lend_to_camera(&mut stage, LightShafts::default());
}

fn build_sight(mut stage: Stage) {
    stage.look(vec3(1.0, 15.0, 9.0), vec3(0.0, 0.0, 1.5));
    house::build(&mut stage);
    house::walker(&mut stage, 2.0).with_child((
        Name::new("Eyes"),
        Lookout::default(),
        Transform::from_xyz(0.0, 0.7, 0.0),
    ));
    stage
        .solid(
            "Intruder",
            Capsule3d::new(0.26, 1.2),
            RED_600,
            vec3(4.5, 0.86, 0.6),
        )
        .insert(HiddenUnlessSeen);
}
