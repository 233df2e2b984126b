//! Settings that the server owns.

use bevy::prelude::*;
use playfield_core::{prelude::*, settings};
use playfield_net::{
    Members, NetIndex, ServerTuning, TuningRefused, prelude::*, testing::LinkedApps,
};

#[derive(Resource, Reflect, Default)]
struct Jump {
    #[reflect(@Limits(0.0, 20.0))]
    speed: f32,
}

fn game(app: &mut App) {
    app.add_settings::<Jump>("jump")
        .share_settings::<Jump>()
        .register_type::<Transform>()
        .replicate(Replicate::transform(0.01));
}

/// The operator Ada, and then Bo.
fn apps() -> LinkedApps {
    let mut apps = LinkedApps::new(game);
    apps.set_conditions(LinkConditions::POOR);
    apps.join_as_host("Ada", game);
    apps.join("Bo", game);
    apps.step(240);
    apps
}

/// On the server, and then on each client.
fn speeds(apps: &LinkedApps) -> Vec<f32> {
    [&apps.server]
        .into_iter()
        .chain(&apps.clients)
        .map(|it| it.world().resource::<Jump>().speed)
        .collect()
}

fn set(apps: &mut LinkedApps, client: usize, path: &str, text: &str) -> Result<(), String> {
    settings::set(apps.clients[client].world_mut(), path, text).map_err(|it| it.to_string())
}

#[test]
fn an_operators_drag_reaches_everyone_and_never_snaps_back() {
    let mut apps = apps();
    for speed in 1..=20 {
        set(&mut apps, 0, "jump.speed", &speed.to_string()).unwrap();
        apps.step(3);
        assert_eq!(speeds(&apps)[1], speed as f32);
    }
    apps.join("Late", game);
    apps.step(240);
    assert_eq!(speeds(&apps), [20.0; 4]);
}

#[test]
fn anyone_else_is_refused_until_they_are_made_an_operator() {
    let mut apps = apps();
    assert_eq!(
        set(&mut apps, 1, "jump.speed", "5"),
        Err("the server owns jump, and only operators may change it".into())
    );
    set(&mut apps, 1, "ambience.snow", "1").unwrap();

    // A client that skips its own check meets the server's.
    let mut tuning = apps.clients[1].world_mut().resource_mut::<ServerTuning>();
    tuning.set("jump.speed", "5");
    tuning.refresh();
    apps.run_until(|apps| {
        !apps.clients[1]
            .world()
            .resource::<Messages<TuningRefused>>()
            .is_empty()
    });
    apps.step(120);
    assert_eq!(speeds(&apps), [0.0; 3]);
    assert_eq!(apps.server.world().resource::<Ambience>().snow, 0.0);
    assert!(
        apps.clients[1]
            .world()
            .resource::<ServerTuning>()
            .list()
            .unwrap()
            .unwrap_err()
            .contains("only operators")
    );

    apps.server
        .world_mut()
        .resource_mut::<Members>()
        .set_operator(&"Bo".parse().unwrap(), true)
        .unwrap();
    apps.step(120);
    set(&mut apps, 0, "jump.speed", "3").unwrap();
    set(&mut apps, 1, "jump.speed", "4").unwrap();
    apps.step(240);
    let speeds = speeds(&apps);
    assert!(speeds == [3.0; 3] || speeds == [4.0; 3], "{speeds:?}");
}

#[test]
fn an_operator_moves_a_replicated_entity_and_tunes_what_only_the_server_has() {
    let mut apps = apps();
    let own = apps
        .server
        .world_mut()
        .spawn((Replicated::default(), Transform::default()))
        .id();
    apps.step(120);
    let id = *apps.server.world().get::<NetId>(own).unwrap();
    let copies = [0, 1].map(|it| {
        apps.clients[it]
            .world()
            .resource::<NetIndex>()
            .entity(id)
            .unwrap()
    });
    assert!(
        set(
            &mut apps,
            1,
            &format!("{}/Transform.translation.x", copies[1]),
            "9"
        )
        .is_err()
    );
    set(
        &mut apps,
        0,
        &format!("{}/Transform.translation.x", copies[0]),
        "3",
    )
    .unwrap();
    apps.clients[0]
        .world_mut()
        .resource_mut::<ServerTuning>()
        .set("ambience.snow", "0.5");
    apps.step(120);
    apps.clients[0]
        .world_mut()
        .resource_mut::<ServerTuning>()
        .refresh();
    apps.step(120);
    assert!(
        (apps.clients[1]
            .world()
            .get::<Transform>(copies[1])
            .unwrap()
            .translation
            .x
            - 3.0)
            .abs()
            < 0.01
    );
    let list = apps.clients[0]
        .world()
        .resource::<ServerTuning>()
        .list()
        .unwrap()
        .unwrap();
    assert!(
        list.iter()
            .any(|it| it.path == "ambience.snow" && it.value == "0.5")
    );
    assert!(list.iter().any(|it| it.path.starts_with("net.server.")));
    assert_eq!(apps.clients[0].world().resource::<Ambience>().snow, 0.0);
    assert!(!playfield_core::clock::is_ours(apps.clients[0].world()));
}
