//! What the Lab shows of the scene is what the game's camera drew.

use std::fs;

use bevy::prelude::*;
use image::RgbImage;
use playfield::{
    core::presets::Presets,
    lab::{
        NoteFolder,
        bevy_egui::{EguiPlugin, PrimaryEguiContext},
    },
    prelude::*,
};

use crate::{BACKGROUND, draw, plain_camera};

const SIZE: UVec2 = UVec2::new(770, 400);
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

/// The overlay, with each line run in the given frame of the capture.
fn with_lab(
    frames: u32,
    lines: &'static [(u32, &'static str)],
    setup: impl FnOnce(&mut App),
) -> RgbImage {
    let direct = move |mut queue: ResMut<CommandQueue>,
                       mut answers: MessageReader<CommandAnswered>,
                       clock: Res<Time<Virtual>>,
                       mut was_held: Local<bool>,
                       mut frame: Local<u32>| {
        answers
            .read()
            .for_each(|it| assert!(it.result.is_ok(), "{it:?}"));
        // The capture holds the clock while it builds shaders, and counts its frames from then.
        *frame += u32::from(*frame > 0 || *was_held && !clock.is_paused());
        *was_held |= clock.is_paused();
        lines
            .iter()
            .filter(|it| it.0 == *frame)
            .for_each(|it| _ = queue.push(Caller::Console, it.1));
    };
    draw(SIZE, frames, |app| {
        app.insert_resource(Lab {
            view: LabView::Overlay,
            ..default()
        })
        .add_plugins(LabPlugin)
        .add_systems(Update, direct);
        app.world_mut().spawn((Name::new("Eye"), plain_camera(1)));
        setup(app);
    })
}

#[test]
fn a_wipe_shows_two_presets_and_leaves_the_tuning_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("red.ron"),
        r##"(version: 1, settings: {"ClearColor.0": "#ff0000"})"##,
    )
    .unwrap();
    let presets =
        |app: &mut App| app.world_mut().resource_mut::<Presets>().folder = folder.path().into();
    const LINES: [(u32, &str); 3] = [
        (1, "set ClearColor.0 #00ff00"),
        (1, "lab.compare red defaults"),
        (40, "lab.live"),
    ];
    let wipe = with_lab(36, &LINES, presets);
    assert_eq!([wipe[(100, 100)].0, wipe[(300, 100)].0], [RED, BACKGROUND]);
    assert_eq!(with_lab(44, &LINES, presets)[(100, 100)].0, GREEN);
}

#[test]
fn a_grid_shows_its_rolls_and_the_adopted_one_becomes_the_scene() {
    const LINES: [(u32, &str); 2] = [(1, "lab.vary ClearColor 4"), (66, "lab.adopt 3")];
    let grid = with_lab(62, &LINES, |_| {});
    let mut cells = [(100, 100), (300, 100), (100, 300), (300, 300)].map(|it| grid[it].0);
    assert_eq!(with_lab(70, &LINES, |_| {})[(300, 100)].0, cells[2]);
    cells.sort();
    assert!(cells.windows(2).all(|it| it[0] != it[1]), "{cells:?}");
}

#[test]
fn scrubbing_shows_a_past_frame_in_a_game_with_its_own_egui() {
    const LINES: [(u32, &str); 3] = [
        (1, "set ClearColor.0 #ff0000"),
        (8, "set ClearColor.0 #00ff00"),
        (12, "lab.scrub 8"),
    ];
    assert_eq!(
        with_lab(16, &LINES, |app| _ = app.add_plugins(EguiPlugin::default()))[(100, 100)].0,
        RED
    );
}

#[test]
fn the_workbench_frames_an_entity_under_a_hud_camera_without_moving_the_games_camera() {
    let picture = with_lab(8, &[(1, "lab.select Box"), (2, "lab.frame")], |app| {
        let world = app.world_mut();
        let material = world.add_asset(StandardMaterial {
            unlit: true,
            ..Color::srgb(1.0, 0.0, 0.0).into()
        });
        let mesh = world.add_asset(Mesh::from(Cuboid::default()));
        world.spawn((
            Name::new("Box"),
            Mesh3d(mesh),
            MeshMaterial3d::<StandardMaterial>(material),
            Transform::from_xyz(50.0, 0.0, 50.0),
        ));
        let hud = Camera {
            order: 1,
            clear_color: ClearColorConfig::None,
            ..default()
        };
        world.spawn((Camera2d, hud, Msaa::Off));
        app.add_systems(Update, |camera: Query<&Transform, With<Camera3d>>| {
            assert_eq!(camera.single().unwrap(), &Transform::IDENTITY)
        });
    });
    assert_eq!(
        [picture[(345, 175)].0, picture[(160, 175)].0],
        [RED, BACKGROUND]
    );
}

#[test]
fn a_note_keeps_its_words_the_settings_and_the_frame_without_the_lab() {
    let folder = tempfile::tempdir().unwrap();
    let lines = &[
        (1, "set ClearColor.0 #00ff00"),
        (2, "lab.note Zu grün"),
        (2, "lab.note Again"),
    ];
    with_lab(20, lines, |app| {
        _ = app.insert_resource(NoteFolder(folder.path().into()))
    });
    let read = |file: &str| fs::read_to_string(folder.path().join(file)).unwrap();
    assert_eq!(
        [read("001-note/note.txt"), read("002-note/note.txt")],
        ["Zu grün\n", "Again\n"]
    );
    assert!(read("001-note/settings.ron").contains(r##""ClearColor.0": "#00FF00""##));
    let frame = image::open(folder.path().join("001-note/frame.png"))
        .unwrap()
        .into_rgb8();
    assert!(frame.dimensions() == SIZE.into() && frame.pixels().all(|it| it.0 == GREEN));
}

#[test]
fn a_flat_game_is_framed_too_and_may_bring_its_own_egui_camera_later() {
    let picture = with_lab(18, &[(1, "lab.select Tile"), (12, "lab.frame")], |app| {
        let swap =
            |old: Single<Entity, With<Camera3d>>, tick: Res<Tick>, mut commands: Commands| {
                if tick.0 == 9 {
                    commands.entity(*old).insert(Camera {
                        is_active: false,
                        ..default()
                    });
                    commands.spawn((Camera2d, Msaa::Off, PrimaryEguiContext));
                }
            };
        let tile = Sprite::from_color(Color::srgb(1.0, 0.0, 0.0), Vec2::splat(60.0));
        app.add_systems(Update, swap).world_mut().spawn((
            Name::new("Tile"),
            tile,
            Transform::from_xyz(5000.0, 0.0, 0.0),
        ));
    });
    assert_eq!(
        [picture[(345, 175)].0, picture[(160, 175)].0],
        [RED, BACKGROUND]
    );
}

#[test]
fn a_value_that_the_gpu_refuses_is_undone() {
    let picture = with_lab(
        24,
        &[(1, "set Eye/Camera3d.depth_texture_usages.0 15")],
        |_| {},
    );
    assert_eq!(picture[(100, 300)].0, BACKGROUND);
}
