//! How players move, and what the server lets them.

use bevy::prelude::*;
use playfield::{net::testing::LinkedApps, prelude::*};
use playfield_sandbox::{Intent, Mode, Walker};

use crate::common::*;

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
    run(&mut apps, "gamemode 1").unwrap();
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
fn players_see_each_other_only_nearby() {
    let mut apps = game();
    join(&mut apps, "Bo");
    let seen_by_bo = |apps: &mut LinkedApps| {
        let world = apps.clients[1].world_mut();
        world
            .query_filtered::<(), (With<VoxelBody>, With<Player>, Without<LocalPlayer>)>()
            .iter(world)
            .count()
    };
    assert_eq!(seen_by_bo(&mut apps), 1);
    run(&mut apps, "teleport 5000 20 8").unwrap();
    apps.run_until(|apps| feet(&mut apps.clients[0]) == Vec3::new(5000.0, GROUND, 8.0));
    assert_eq!(seen_by_bo(&mut apps), 0);
}

#[test]
fn only_creative_players_fly_whatever_their_client_believes() {
    let mut apps = game();
    assert_eq!(
        run(&mut apps, "fly").unwrap_err(),
        "flight is for creative mode"
    );
    *own::<Mode>(&mut apps.clients[0]) = Mode::Creative;
    intend(
        &mut apps,
        Intent {
            jump: true,
            flying: true,
            ..default()
        },
    );
    apps.step(128);
    assert!(feet(&mut apps.server).y < GROUND + 1.5);
    assert!(
        run(&mut apps, "teleport 3000000 20 0")
            .unwrap_err()
            .contains("250000")
    );
}

#[test]
fn slabs_are_walked_up_and_whole_blocks_are_not() {
    let mut apps = game();
    fill(&mut apps, [10, 8, 7], [10, 8, 9], "stone_slab");
    fill(&mut apps, [11, 8, 7], [13, 8, 9], "stone");
    fill(&mut apps, [13, 9, 7], [13, 9, 9], "stone");
    let moved = one_second_of(
        &mut apps,
        Intent {
            movement: Vec2::X,
            ..default()
        },
    );
    assert!(
        moved.abs_diff_eq(Vec3::new(4.18, 1.0, 0.0), 0.01),
        "{moved}"
    );
}

#[test]
fn a_swimmer_sinks_slowly_stays_up_by_jumping_and_climbs_out() {
    let mut apps = game();
    fill(&mut apps, [6, 1, 6], [10, 7, 10], "water");
    apps.step(64);
    let start = feet(&mut apps.server);
    apps.step(64);
    let sunk = feet(&mut apps.server) - start;
    assert!((-1.3..-0.9).contains(&sunk.y), "{sunk}");
    intend(
        &mut apps,
        Intent {
            jump: true,
            ..default()
        },
    );
    apps.step(200);
    let eyes = feet(&mut apps.server).y + 1.62;
    assert!(eyes > GROUND && eyes < GROUND + 1.2, "{eyes}");
    intend(
        &mut apps,
        Intent {
            jump: true,
            movement: Vec2::X,
            ..default()
        },
    );
    apps.step(128);
    intend(&mut apps, default());
    apps.step(64);
    let walker = *own::<Walker>(&mut apps.clients[0]);
    assert!(walker.on_ground && walker.feet.y == GROUND, "{walker:?}");
}
