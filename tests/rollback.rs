//! Rapier under prediction: the game of the example `net_physics`, over a poor link.

#[expect(dead_code, reason = "only its rules are used")]
#[path = "../examples/net_physics.rs"]
mod example;

use bevy::prelude::*;
use playfield::{
    net::{NetIndex, testing::LinkedApps},
    prelude::*,
};

use example::Roll;

fn game(app: &mut App) {
    example::game(app.insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE)));
}

fn places(app: &mut App) -> Vec<(NetId, Vec3)> {
    let mut bodies = app.world_mut().query::<(&NetId, &Transform)>();
    bodies
        .iter(app.world())
        .map(|(id, it)| (*id, it.translation))
        .collect()
}

#[test]
fn a_rapier_body_moves_at_once_is_rolled_back_and_ends_where_the_server_has_it() {
    let mut apps = LinkedApps::new(|app| example::rules(app.add_plugins(game)));
    apps.set_conditions(LinkConditions::POOR);
    apps.join("Ada", game);
    apps.step(180);
    let ball = |app: &mut App| {
        let mut balls = app.world_mut().query_filtered::<&Transform, With<Player>>();
        balls.single(app.world()).unwrap().translation
    };
    let roll = |apps: &mut LinkedApps, direction| {
        apps.clients[0]
            .world_mut()
            .resource_mut::<LocalInput<Roll>>()
            .direction = direction;
    };
    let (start, stacked) = (ball(&mut apps.server), places(&mut apps.server));

    // Towards the crates.
    roll(&mut apps, Vec2::new(3.0, -7.0));
    apps.step(5);
    assert!(ball(&mut apps.clients[0]).distance(start) > 0.02);
    assert!(ball(&mut apps.server).distance(start) < 0.002);
    let mut worst = 0.0_f32;
    for step in 0..600 {
        if step == 120 {
            roll(&mut apps, Vec2::ZERO);
        }
        apps.step(1);
        worst = worst.max(
            apps.clients[0]
                .world()
                .resource::<NetStats>()
                .last_correction,
        );
    }
    assert!(worst > 0.0 && worst < 1.0, "{worst}");

    let (truth, client) = (places(&mut apps.server), apps.clients[0].world());
    assert!(
        truth
            .iter()
            .zip(stacked)
            .filter(|(now, then)| now.1.distance(then.1) > 0.5)
            .count()
            > 2
    );
    for (id, place) in truth {
        let copy = client.resource::<NetIndex>().entity(id).unwrap();
        assert!(
            client
                .get::<Transform>(copy)
                .unwrap()
                .translation
                .distance(place)
                < 0.03
        );
    }
}
