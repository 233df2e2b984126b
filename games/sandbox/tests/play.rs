//! The rules of movement and building, on a flat world, with server and clients stepped by hand.

use bevy::prelude::*;
use playfield::{net::testing::LinkedApps, prelude::*};
use playfield_sandbox::{Intent, SandboxClientPlugin, SandboxServerPlugin, Walker};

const GROUND: f32 = 8.0;

/// Stone below [`GROUND`], with a wall three blocks high along Z 0.
fn game() -> LinkedApps {
    let stone = Blocks::default().id("stone").unwrap();
    let yard = move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            canvas.fill_spot(spot, 0..if spot.y == 0 { 11 } else { 8 }, stone);
        }
    };
    let mut apps = LinkedApps::new(|server| {
        let voxels = VoxelPlugin::new(default(), yard).with_height(32.try_into().unwrap());
        server.add_plugins((voxels.without_light(), SandboxServerPlugin));
    });
    join(&mut apps, "Ada");
    apps
}

fn join(apps: &mut LinkedApps, name: &str) {
    apps.join_as_host(name, |client| {
        let streaming = StreamingSettings {
            view_distance: 2,
            ..default()
        };
        client
            .add_plugins(SandboxClientPlugin)
            .insert_resource(streaming);
    });
    apps.run_until(|apps| {
        let world = apps.clients.last_mut().unwrap().world_mut();
        let loaded = world
            .resource_mut::<Messages<StillLoading>>()
            .drain()
            .count()
            == 0;
        loaded && world.query::<&Walker>().iter(world).any(|it| it.on_ground)
    });
}

#[track_caller]
fn run(apps: &mut LinkedApps, line: &str) -> Result<String, String> {
    apps.clients[0]
        .world_mut()
        .resource_mut::<CommandQueue>()
        .push(Caller::Console, line);
    let mut answer = None;
    apps.run_until(|apps| {
        answer = apps.clients[0]
            .world_mut()
            .resource_mut::<Messages<CommandAnswered>>()
            .drain()
            .next();
        answer.is_some()
    });
    answer.unwrap().result.map_err(|error| error.0)
}

fn feet(app: &mut App) -> Vec3 {
    let world = app.world_mut();
    world.query::<&Walker>().single(world).unwrap().feet
}

fn intend(apps: &mut LinkedApps, intent: Intent) {
    let world = apps.clients[0].world_mut();
    *world.query::<&mut Intent>().single_mut(world).unwrap() = intent;
}

/// How far the client moves in a second with `intent`. The server must agree.
#[track_caller]
fn one_second_of(apps: &mut LinkedApps, intent: Intent) -> Vec3 {
    let start = feet(&mut apps.clients[0]);
    intend(apps, intent);
    apps.step(64);
    let end = feet(&mut apps.clients[0]);
    intend(
        apps,
        Intent {
            flying: intent.flying,
            ..default()
        },
    );
    apps.step(8);
    assert_eq!(feet(&mut apps.server), end);
    end - start
}

#[test]
fn walking_sprinting_and_flying_have_their_speeds() {
    let mut apps = game();
    let (movement, jump, sprint, flying) = (Vec2::X, true, true, true);
    for (intent, expected) in [
        (
            Intent {
                movement,
                ..default()
            },
            Vec3::X * 4.75,
        ),
        (
            Intent {
                movement: movement * 50.0,
                ..default()
            },
            Vec3::X * 4.75,
        ),
        (
            Intent {
                movement,
                sprint,
                ..default()
            },
            Vec3::X * 6.18,
        ),
        (
            Intent {
                jump,
                flying,
                ..default()
            },
            Vec3::Y * 7.0,
        ),
    ] {
        let moved = one_second_of(&mut apps, intent);
        assert!(
            moved.abs_diff_eq(expected, 0.01),
            "{intent:?} moved {moved}"
        );
    }
}

#[test]
fn a_wall_stops_a_player_who_slides_along_it() {
    let mut apps = game();
    for _ in 0..3 {
        one_second_of(
            &mut apps,
            Intent {
                movement: Vec2::ONE,
                ..default()
            },
        );
    }
    let end = feet(&mut apps.server);
    assert!((end.z - 1.32).abs() < 0.01 && end.x > 18.0, "{end}");
}

#[test]
fn a_jump_clears_one_block_but_not_two() {
    let mut apps = game();
    intend(
        &mut apps,
        Intent {
            jump: true,
            ..default()
        },
    );
    let heights = (0..40).map(|_| {
        apps.step(1);
        feet(&mut apps.clients[0]).y - GROUND
    });
    let peak = heights.fold(0.0, f32::max);
    assert!((1.1..1.4).contains(&peak), "{peak}");
}

#[test]
fn the_client_moves_at_once_and_then_follows_the_server() {
    let mut apps = game();
    let start = feet(&mut apps.server);
    intend(
        &mut apps,
        Intent {
            movement: Vec2::X,
            ..default()
        },
    );
    // A block that the client has yet to hear of.
    let mut voxels = apps.server.world_mut().resource_mut::<VoxelWorld>();
    let brick = voxels.blocks().id("brick").unwrap();
    voxels
        .set_block(start.as_ivec3() + IVec3::X, brick)
        .unwrap();
    (0..40).for_each(|_| apps.clients[0].update());
    assert!(feet(&mut apps.clients[0]).x > start.x + 2.0);

    apps.step(60);
    assert!(feet(&mut apps.server).x < start.x + 0.5);
    assert_eq!(feet(&mut apps.clients[0]), feet(&mut apps.server));
}

#[test]
fn a_client_with_a_fast_clock_is_no_faster() {
    let mut apps = game();
    let start = feet(&mut apps.server);
    intend(
        &mut apps,
        Intent {
            movement: Vec2::X,
            ..default()
        },
    );
    let seconds = 4;
    for _ in 0..64 * seconds {
        (0..3).for_each(|_| apps.clients[0].update());
        apps.step(1);
    }
    // Up to two seconds may have been saved up.
    let moved = feet(&mut apps.server).x - start.x;
    assert!(
        moved > 4.75 * 3.0 && moved < 4.75 * (seconds + 2) as f32,
        "{moved}"
    );
}

#[test]
fn hands_build_and_break_but_not_into_a_player_or_thin_air() {
    let mut apps = game();
    run(&mut apps, "select brick").unwrap();
    run(&mut apps, "look 0 -88").unwrap();
    assert_eq!(
        run(&mut apps, "place").unwrap_err(),
        "someone is standing there"
    );
    run(&mut apps, "look 0 60").unwrap();
    assert_eq!(run(&mut apps, "break").unwrap_err(), "no block is in reach");

    run(&mut apps, "look 0 0").unwrap();
    assert_eq!(run(&mut apps, "place").unwrap(), "placed 8 9 1");
    apps.step(4);
    assert_eq!(run(&mut apps, "getblock 8 9 1").unwrap(), "brick");
    assert_eq!(run(&mut apps, "break").unwrap(), "broke 8 9 1");
    apps.step(4);
    assert_eq!(run(&mut apps, "getblock 8 9 1").unwrap(), "air");
}

#[test]
fn players_see_each_other_only_nearby() {
    let mut apps = game();
    join(&mut apps, "Bo");
    let seen_by_bo = |apps: &mut LinkedApps| {
        let world = apps.clients[1].world_mut();
        world
            .query_filtered::<(), (With<VoxelBody>, Without<LocalPlayer>)>()
            .iter(world)
            .count()
    };
    assert_eq!(seen_by_bo(&mut apps), 1);
    run(&mut apps, "teleport 5000 20 8").unwrap();
    apps.run_until(|apps| feet(&mut apps.clients[0]) == Vec3::new(5000.0, GROUND, 8.0));
    assert_eq!(seen_by_bo(&mut apps), 0);
}

#[test]
fn commands_say_what_the_server_refused() {
    let mut apps = game();
    run(&mut apps, "look 0 -60").unwrap();
    run(&mut apps, "server set voxel.server.edit_rate 0").unwrap();
    assert_eq!(
        run(&mut apps, "break"),
        Err("the server refused the edit".into())
    );
    assert!(
        run(&mut apps, "teleport 3000000 20 0")
            .unwrap_err()
            .contains("250000")
    );
}
