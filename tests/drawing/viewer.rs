//! The broadcast's arena, pixel by pixel.

use std::sync::Arc;

use bevy::prelude::*;
use image::RgbImage;
use playfield::{
    prelude::*,
    viewer::{
        Theme,
        model::{Update, *},
    },
};

/// At this size a 400 × 300 arena is drawn 1.62 pixels to the unit, with its middle here.
const SIZE: UVec2 = uvec2(960, 540);
const MIDDLE: Vec2 = vec2(480.0, 285.0);
const ARENA: Vec2 = vec2(400.0, 300.0);

fn draw(settings: ViewerSettings, updates: Vec<Update>, more: impl FnOnce(&mut App)) -> RgbImage {
    crate::draw(SIZE, 1, |app| {
        app.insert_resource(settings)
            .add_plugins(ViewerScreenPlugin)
            .world_mut()
            .spawn((Camera2d, ViewerScreen));
        let link = app.world().resource::<Studio>().open(Origin::Live);
        updates.into_iter().for_each(|it| link.send(it));
        more(app);
    })
}

/// The colour at this offset from the arena's middle.
fn at(picture: &RgbImage, x: f32, y: f32) -> [u8; 3] {
    let pixel = MIDDLE + vec2(x, -y) * 1.62;
    picture[(pixel.x as u32, pixel.y as u32)].0
}

fn start() -> Update {
    let droid = Participant {
        id: 2,
        entrant: Entrant {
            is_droid: true,
            ..default()
        },
    };
    Update::MatchStarted {
        arena: ARENA,
        participants: vec![droid],
    }
}

fn turn(tanks: &[Tank], incidents: &[Incident]) -> Update {
    Update::Turn(Arc::new(Turn {
        tanks: tanks.into(),
        incidents: incidents.into(),
        ..default()
    }))
}

fn tank(id: u32, x: f32, y: f32) -> Tank {
    Tank {
        id,
        position: ARENA / 2.0 + vec2(x, y),
        energy: 100.0,
        ..default()
    }
}

#[test]
fn a_tank_points_its_parts_and_scans_behind_its_radar_and_a_droid_does_not() {
    let paint = Paint {
        body: [255, 0, 0],
        gun: [0, 200, 0],
        scan: [0, 0, 255],
        ..default()
    };
    let scout = Tank {
        heading: 90.0,
        gun: 180.0,
        radar: 45.0,
        sweep: 30.0,
        paint,
        ..tank(1, 0.0, 0.0)
    };
    let droid = Tank {
        radar: 200.0,
        sweep: 40.0,
        ..tank(2, -100.0, -80.0)
    };
    let settings = ViewerSettings {
        scan_opacity: 40.0,
        theme: Theme::Light,
        ..default()
    };
    let picture = draw(settings, vec![start(), turn(&[scout, droid], &[])], |_| {});

    assert_eq!(
        [at(&picture, 0.0, 12.0), at(&picture, 0.0, -12.0)],
        [[255, 0, 0], [191, 0, 0]],
        "the front, and the shaded rear"
    );
    assert!(
        matches!(at(&picture, -21.0, 0.0), [0..60, 100..=255, 0..60]),
        "the barrel"
    );
    assert!(
        matches!(at(&picture, 100.0, 58.0), [0, 0, 100..105]),
        "30° is scanned: {:?}",
        at(&picture, 100.0, 58.0)
    );
    assert_eq!(
        [at(&picture, 58.0, 100.0), at(&picture, -170.0, -80.0)],
        [[0; 3]; 2]
    );
    assert!(
        picture[(20, 500)].0.iter().all(|&it| it > 190),
        "the light theme's backdrop"
    );
}

#[test]
fn the_heat_map_sums_this_matchs_movement_and_hits() {
    let hit = Incident::Hit {
        attacker: 1,
        victim: 2,
        position: ARENA / 2.0 + vec2(100.0, -90.0),
        damage: 1.0,
        energy_left: 1.0,
    };
    let mut updates = vec![
        start(),
        turn(&[tank(1, 100.0, 90.0)], &[]),
        start(),
        turn(&[], &[hit]),
    ];
    updates.extend(
        (0..200).map(|it| turn(&[tank(1, -100.0, if it < 190 { 90.0 } else { -90.0 })], &[])),
    );
    updates.push(turn(&[], &[]));
    let picture = draw(
        ViewerSettings {
            heat_map: true,
            ..default()
        },
        updates,
        |_| {},
    );

    let [long_stay, short_stay, struck, last_match] = [
        (-100.0, 90.0),
        (-100.0, -90.0),
        (100.0, -90.0),
        (100.0, 90.0),
    ]
    .map(|(x, y)| at(&picture, x, y));
    assert!(
        long_stay[1] > short_stay[1] + 40 && short_stay[2] > short_stay[0] + 40,
        "{long_stay:?} {short_stay:?}"
    );
    assert!(struck[0] > struck[2] + 60, "{struck:?}");
    assert_eq!(last_match, [0; 3]);
}

#[test]
fn the_stored_logo_lies_centred_under_the_tanks() {
    let folder = tempfile::tempdir().unwrap();
    RgbImage::from_pixel(600, 300, [0, 240, 0].into())
        .save(folder.path().join("logo.png"))
        .unwrap();
    let stored = |app: &mut App| _ = app.insert_resource(ViewerFolder(folder.path().into()));
    let picture = draw(
        default(),
        vec![start(), turn(&[tank(1, 0.0, 0.0)], &[])],
        stored,
    );

    // Half of the short side is 150 units, so it is 150 × 75, at half strength.
    assert!(
        [at(&picture, -72.0, 35.0), at(&picture, 72.0, -35.0)]
            .iter()
            .all(|it| matches!(it, [0, 118..123, 0]))
    );
    assert_eq!(
        [at(&picture, 78.0, 30.0), at(&picture, 60.0, 40.0)],
        [[0; 3]; 2]
    );
    assert_eq!(at(&picture, 12.0, 6.0), Paint::default().body);
}
