//! The station of `viewer`: a parade of tanks, broadcast on a big screen in the world.

use std::sync::Arc;

use bevy::{
    camera::RenderTarget, color::palettes::tailwind::*, prelude::*,
    render::render_resource::TextureFormat,
};
use playfield::{
    prelude::*,
    viewer::model::{self, Entrant, Incident, Paint, Participant, Points, Score, Tank, Turn},
};

use crate::Stage;

const ARENA: Vec2 = vec2(800.0, 600.0);
const TANKS: [(&str, Srgba); 4] = [
    ("Ruby", RED_500),
    ("Amber", AMBER_400),
    ("Jade", EMERALD_500),
    ("Cobalt", BLUE_500),
];
/// Every so many turns, the first tank destroys the last.
const TURNS_PER_KILL: u32 = 120;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("broadcast", "A broadcast")
        .about("The viewer draws into an image here. Run viewer.seek 0 to play the match again.")
        .controls("viewer")
        .variant("Night", &[])
        .variant("Day", &[("viewer.theme", "Light")])
        .variant(
            "Analyst",
            &[
                ("viewer.heat_map", "true"),
                ("viewer.scan_opacity", "20"),
                ("viewer.feed.hits", "true"),
            ],
        )
        .metric("Turns", "", |world| {
            Some(world.resource::<Broadcast>().ticks as f64)
        });
    app.require_plugin(ViewerScreenPlugin)
        .add_station(station, build);
}

fn build(mut stage: Stage, mut images: ResMut<Assets<Image>>, mut watch: ResMut<Watch>) {
    *watch = Watch::Recording(Arc::new(parade()));
    let picture = images.add(Image::new_target_texture(
        960,
        540,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let camera = (
        Camera2d,
        Camera {
            order: -1,
            ..default()
        },
        Msaa::Off,
        RenderTarget::from(picture.clone()),
    );
    stage.part("Broadcast", (camera, ViewerScreen));

    let glowing = stage.materials.add(StandardMaterial {
        unlit: true,
        ..picture.into()
    });
    let screen = (
        Mesh3d(stage.meshes.add(Rectangle::new(16.0, 9.0))),
        MeshMaterial3d(glowing),
    );
    stage.part("Screen", (screen, Transform::from_xyz(0.0, 6.0, 0.31)));
    stage.solid(
        "Frame",
        Cuboid::new(16.6, 9.6, 0.6),
        SLATE_800,
        Vec3::Y * 6.0,
    );
    stage.solid("Foot", Cuboid::new(6.0, 1.4, 0.5), SLATE_700, Vec3::Y * 0.7);
    stage.ground(LIME_900);
    stage.look(Vec3::new(3.0, 5.0, 15.0), Vec3::Y * 5.6);
}

fn parade() -> Recording {
    let mut recording = Recording::default();
    let participants = TANKS.iter().zip(0..).map(|(it, id)| Participant {
        id,
        entrant: Entrant::named(it.0),
    });
    recording.push(model::Update::MatchStarted {
        arena: ARENA,
        participants: participants.collect(),
    });
    for number in 1..TURNS_PER_KILL * TANKS.len() as u32 {
        let tanks: Vec<_> = (0..TANKS.len() as u32 - (number - 1) / TURNS_PER_KILL)
            .map(|id| tank(id, number))
            .collect();
        let last = tanks[tanks.len() - 1];
        let hit = Incident::Hit {
            attacker: 0,
            victim: last.id,
            position: last.position,
            damage: 8.0,
            energy_left: last.energy,
        };
        let hits = (last.id > 0 && number.is_multiple_of(30)).then_some(hit);
        let death = (last.energy < 0.0).then_some(Incident::Death { victim: last.id });
        let incidents = hits.into_iter().chain(death).collect();
        recording.push(model::Update::Turn(Arc::new(Turn {
            round: 1,
            number,
            tanks,
            incidents,
            ..default()
        })));
    }
    let scores = TANKS.iter().zip(0..).map(|(it, id)| {
        let total = f64::from(TURNS_PER_KILL * (TANKS.len() as u32 - id));
        Score {
            id,
            name: it.0.into(),
            points: Points {
                total,
                survival: [total, 0.0],
                ..default()
            },
            ..default()
        }
    });
    recording.push(model::Update::MatchEnded(scores.collect()));
    recording
}

fn tank(id: u32, turn: u32) -> Tank {
    let (angle, radius) = (
        id as f32 * 90.0 + turn as f32 * (1.6 - id as f32 * 0.25),
        70.0 + id as f32 * 60.0,
    );
    let colour = TANKS[id as usize].1.to_u8_array_no_alpha();
    let lifetime = TURNS_PER_KILL * (TANKS.len() as u32 - id);
    Tank {
        id,
        position: ARENA / 2.0 + Vec2::from_angle(angle.to_radians()) * radius,
        heading: angle + 90.0,
        gun: angle + 180.0,
        radar: turn as f32 * 12.0 + angle,
        sweep: 12.0,
        energy: 100.0 - 100.1 * turn as f32 / lifetime as f32,
        paint: Paint {
            body: colour,
            scan: colour,
            ..default()
        },
    }
}
