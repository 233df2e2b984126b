use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_core::Rng;
use playfield_voxel::{Column, FlowSettings, prelude::*};

use crate::common::*;

/// One tick and one wave a frame.
fn flowing(plugin: VoxelPlugin) -> App {
    let mut app = app_with(plugin.without_light());
    app.add_plugins(VoxelFlowPlugin)
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(FlowSettings {
            interval: 0.0,
            ..default()
        });
    app
}

fn load(app: &mut App, generator: &impl Generator, reach: i32) {
    for at in ColumnPos::default().square(reach) {
        voxels(app).insert_column(at, generator.column(at, height(32)));
    }
    app.update();
}

fn plain_app() -> App {
    let mut app = flowing(VoxelPlugin::without_terrain(default()).with_height(height(32)));
    load(&mut app, &plain, 1);
    app
}

/// Runs until nothing moves, and returns the changes of each frame.
fn run_dry(app: &mut App) -> Vec<Vec<BlockChanged>> {
    let mut frames = Vec::new();
    while frames.len() < 30
        || frames
            .iter()
            .rev()
            .take(30)
            .any(|it: &Vec<_>| !it.is_empty())
    {
        app.update();
        frames.push(drain(app));
        assert!(frames.len() < 5000, "the water never settles");
    }
    frames
}

fn key_at(app: &mut App, cell: [i32; 3]) -> String {
    let world = voxels(app);
    world.blocks()[world.block(cell.into()).unwrap()]
        .key
        .clone()
}

fn columns(app: &mut App) -> Vec<Column> {
    let world = voxels(app);
    let places = ColumnPos::default().square(1);
    places.map(|at| world.column(at).unwrap().clone()).collect()
}

#[test]
fn a_spring_spreads_seven_cells_and_dries_when_it_is_taken() {
    let app = &mut plain_app();
    put(&mut voxels(app), [0, 8, 0], "water");
    run_dry(app);
    for cell in cells(IVec3::new(-9, 8, -9), IVec3::new(9, 9, 9)) {
        let expected = match (cell.y, cell.x.abs() + cell.z.abs()) {
            (8, 0) => "water".into(),
            (8, away @ ..8) => format!("water.{}", 8 - away),
            _ => "air".into(),
        };
        assert_eq!(key_at(app, cell.into()), expected, "{cell}");
    }
    let world = voxels(app);
    assert_eq!(
        world.liquid_at(Vec3::new(4.5, 8.45, 0.5)),
        Some(id("water"))
    );
    assert_eq!(world.liquid_at(Vec3::new(4.5, 8.55, 0.5)), None);
    let currents = [0.5, 4.5, -3.5].map(|x| world.current_at(Vec3::new(x, 8.1, 0.5)));
    assert_eq!(currents, [Vec3::ZERO, Vec3::X, Vec3::NEG_X]);

    put(&mut voxels(app), [0, 8, 0], "air");
    run_dry(app);
    assert!(columns(app) == columns(&mut plain_app()));
}

#[test]
fn water_falls_before_it_spreads() {
    let app = &mut plain_app();
    put(&mut voxels(app), [0, 14, 0], "brick");
    put(&mut voxels(app), [0, 15, 0], "water");
    run_dry(app);
    let found = [
        [1, 15, 0],
        [2, 15, 0],
        [1, 11, 0],
        [2, 11, 0],
        [8, 8, 0],
        [9, 8, 0],
    ];
    assert_eq!(
        found.map(|cell| key_at(app, cell)),
        ["water.7", "air", "water.falling", "air", "water.1", "air"]
    );
    assert_eq!(
        voxels(app).current_at(Vec3::new(1.5, 11.5, 0.5)),
        Vec3::NEG_Y
    );
}

#[test]
fn two_sources_make_a_third_and_wash_plants_and_torches_away() {
    let app = &mut plain_app();
    let things = [
        ([0, 8, 2], "red_flower"),
        ([0, 8, 4], "torch"),
        ([5, 8, 0], "chest"),
    ];
    for (cell, key) in [([-1, 8, 0], "water"), ([1, 8, 0], "water")]
        .into_iter()
        .chain(things)
    {
        put(&mut voxels(app), cell, key);
    }
    let mut washed = Vec::new();
    for _ in 0..20 {
        app.update();
        washed.extend(
            drain::<WashedAway>(app)
                .iter()
                .map(|it| (it.position.into(), it.block)),
        );
    }
    assert_eq!(
        washed,
        [([0, 8, 2], id("red_flower")), ([0, 8, 4], id("torch"))]
    );
    let found = [[0, 8, 0], [0, 8, 1], [0, 8, 4], [5, 8, 0]].map(|cell| key_at(app, cell));
    assert_eq!(found, ["water", "water.7", "water.4", "chest"]);
}

#[test]
fn a_generated_wall_of_water_stands_until_it_is_touched() {
    let app = &mut plain_app();
    let sea = |canvas: &mut Canvas| {
        plain(canvas);
        canvas.fill_spot(IVec2::ZERO, 8..9, id("water"));
    };
    load(app, &sea, 1);
    put(&mut voxels(app), [3, 8, 0], "brick");
    assert_eq!(run_dry(app).concat().len(), 1);
    put(&mut voxels(app), [1, 7, 0], "air");
    put(&mut voxels(app), [0, 7, 0], "air");
    run_dry(app);
    assert_eq!(key_at(app, [0, 7, 0]), "water.falling");
}

#[test]
fn a_flood_is_bounded_in_each_tick_and_takes_the_same_course_every_time() {
    let flood = |limit| {
        let (mut app, mut rng) = (plain_app(), Rng::new(8));
        app.world_mut()
            .resource_mut::<FlowSettings>()
            .cells_per_tick = limit;
        for key in ["brick", "brick", "brick", "water"].repeat(30) {
            let cell = random_cell(&mut rng, IVec3::new(0, 8, 0), IVec3::new(15, 14, 15));
            put(&mut voxels(&mut app), cell.into(), key);
        }
        app.update();
        drain::<BlockChanged>(&mut app);
        run_dry(&mut app)
    };
    let frames = flood(64);
    assert!(frames.concat().len() > 1000 && frames.iter().all(|it| it.len() <= 64));
    assert!(frames == flood(64));
}

#[test]
fn flow_waits_at_an_unloaded_column_and_goes_on_when_it_loads() {
    let (app, whole) = (&mut plain_app(), &mut plain_app());
    let east = ColumnPos::new(1, 0);
    voxels(app).remove_column(east);
    for app in [&mut *app, &mut *whole] {
        put(&mut voxels(app), [13, 8, 8], "water");
        run_dry(app);
    }
    assert!(voxels(app).column(east).is_none());
    voxels(app).insert_column(east, plain.column(east, height(32)));
    run_dry(app);
    assert_eq!(key_at(app, [20, 8, 8]), "water.1");
    assert!(columns(app) == columns(whole));
}

#[test]
fn a_flood_that_is_saved_at_any_moment_ends_as_if_it_never_stopped() {
    let whole = &mut plain_app();
    put(&mut voxels(whole), [14, 12, 8], "water");
    run_dry(whole);
    for frames in [1, 4, 9] {
        let folder = tempfile::tempdir().unwrap();
        let open = || {
            let mut app = flowing(plain_plugin().saved_in(folder.path()).unwrap());
            app.world_mut().spawn(VoxelAnchor { radius: Some(1) });
            settle(&mut app);
            app
        };
        let mut app = open();
        put(&mut voxels(&mut app), [14, 12, 8], "water");
        (0..frames).for_each(|_| app.update());
        assert!(columns(&mut app) != columns(whole));
        drop(app);

        let app = &mut open();
        run_dry(app);
        assert!(
            columns(app) == columns(whole),
            "saved after {frames} frames"
        );
    }
}

#[test]
fn a_fill_sets_water_moving_as_its_single_edits_would() {
    let (bulk, single, mut rng) = (&mut plain_app(), &mut plain_app(), Rng::new(5));
    let mut moved = 0;
    for key in ["water", "brick", "air", "air", "brick"].repeat(5) {
        let first = random_cell(&mut rng, IVec3::new(-5, 4, -5), IVec3::new(1, 16, 1));
        let last = first + random_cell(&mut rng, IVec3::ZERO, IVec3::splat(5));
        voxels(bulk).fill(first, last, id(key)).unwrap();
        cells(first, last).for_each(|cell| put(&mut voxels(single), cell.into(), key));
        moved += run_dry(bulk).concat().len();
        run_dry(single);
        assert!(
            columns(bulk) == columns(single),
            "{key} from {first} to {last}"
        );
    }
    assert!(moved > 1000);
}
