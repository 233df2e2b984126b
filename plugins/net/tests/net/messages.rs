use bevy::prelude::*;
use playfield_net::{prelude::*, testing::LinkedApps};
use serde::{Deserialize, Serialize};

use crate::common::*;

#[derive(Serialize, Deserialize)]
struct Shout(String, f32);

impl NetMessage for Shout {
    const NAME: &str = "shout";
}

#[derive(Serialize, Deserialize)]
struct Cargo(Vec<u8>);

impl NetMessage for Cargo {
    const NAME: &str = "cargo";
    const CHANNEL: Channel = Channel::Bulk;
}

#[derive(Resource, Default)]
struct Heard {
    shouts: Vec<String>,
    cargo: Vec<u8>,
}

fn chat(app: &mut App) {
    fn listen(
        mut shouts: MessageReader<FromServer<Shout>>,
        mut cargo: MessageReader<FromServer<Cargo>>,
        mut heard: ResMut<Heard>,
    ) {
        heard.shouts.extend(shouts.read().map(|it| it.0.0.clone()));
        heard.cargo.extend(cargo.read().flat_map(|it| &it.0.0));
    }
    fn relay(
        mut shouts: MessageReader<FromPlayer<Shout>>,
        who: Query<&Player>,
        mut all: ToPlayers,
    ) {
        for FromPlayer { player, message } in shouts.read() {
            if let Ok(player) = who.get(*player) {
                all.broadcast(&Shout(format!("{}: {}", player.name, message.0), 0.0));
            }
        }
    }
    // The two ends declare them in different orders.
    match app.is_plugin_added::<NetServerPlugin>() {
        true => app
            .add_server_message::<Shout>()
            .add_server_message::<Cargo>()
            .add_systems(Update, relay),
        false => app
            .add_server_message::<Cargo>()
            .add_server_message::<Shout>()
            .add_systems(Update, listen),
    };
    app.add_client_message::<Shout>().init_resource::<Heard>();
}

fn heard(app: &App) -> &Heard {
    app.world().resource()
}

fn send<T: NetMessage>(app: &mut App, message: T) {
    let system = |In(message): In<T>, mut server: ToServer| server.send(&message);
    app.world_mut()
        .run_system_cached_with(system, message)
        .unwrap();
}

/// Returns the backlog.
fn ship(apps: &mut LinkedApps, name: &str, bytes: Vec<u8>) -> usize {
    let system = |In((player, bytes)), mut to: ToPlayers| {
        to.send(player, &Cargo(bytes));
        to.bulk_backlog(player)
    };
    let player = player(&mut apps.server, name);
    apps.server
        .world_mut()
        .run_system_cached_with(system, (player, bytes))
        .unwrap()
}

#[test]
fn reliable_messages_of_any_length_arrive_once_and_in_order() {
    let mut apps = party(&["Ada", "Bo"], LinkConditions::POOR, chat);
    let texts: Vec<_> = (0..100)
        .map(|it| format!("{it}{}", "ü".repeat(it * it % 1500)))
        .collect();
    for text in &texts {
        send(&mut apps.clients[1], Shout(text.clone(), 0.0));
        apps.step(1);
    }
    apps.step(6 * SECOND);
    let expected: Vec<_> = texts.iter().map(|it| format!("Bo: {it}")).collect();
    assert!(apps.clients.iter().all(|it| heard(it).shouts == expected));
}

#[test]
fn a_bulk_stream_fills_a_narrow_link_without_delaying_snapshots() {
    let narrow = LinkConditions {
        latency: 60.0,
        bandwidth: 200.0,
        ..default()
    };
    let mut apps = party(&["Ada"], narrow, chat);
    let calm = stats(&apps.clients[0]).link.round_trip;
    // More than a renet channel holds by default.
    let cargo: Vec<_> = (0..6_000_000_u32).map(|it| (it % 251) as u8).collect();
    ship(&mut apps, "Ada", cargo.clone());

    let (mut steps, mut worst) = (0, calm);
    while heard(&apps.clients[0]).cargo.is_empty() && steps < 40 * SECOND {
        apps.step(1);
        steps += 1;
        worst = worst.max(stats(&apps.clients[0]).link.round_trip);
    }
    assert!(
        heard(&apps.clients[0]).cargo == cargo,
        "not there in {steps} steps"
    );
    assert!((worst - calm).as_millis() < 60, "{calm:?} became {worst:?}");
}

#[test]
fn a_bulk_stream_keeps_moving_over_a_poor_link() {
    let mut apps = party(&["Ada"], LinkConditions::POOR, chat);
    ship(&mut apps, "Ada", vec![7; 1_000_000]);
    apps.step(12 * SECOND);
    assert_eq!(heard(&apps.clients[0]).cargo.len(), 1_000_000);
}

#[test]
fn a_nan_or_unreadable_message_is_dropped_and_the_next_arrives() {
    /// Has the name of `Shout` but may hold bytes that are not text.
    #[derive(Serialize, Deserialize)]
    struct Garbled(Vec<u8>, f32);
    impl NetMessage for Garbled {
        const NAME: &str = Shout::NAME;
    }
    let mut apps = party(&["Ada"], default(), chat);
    apps.join("Bo", |app| {
        app.add_plugins(client)
            .add_client_message::<Garbled>()
            .add_server_message::<Shout>()
            .add_server_message::<Cargo>();
    });
    apps.step(5);
    for (bytes, volume) in [
        (&b"\xff"[..], 1.0),
        (b"nan", f32::NAN),
        (b"inf", f32::INFINITY),
        (&[b'x'; 70_000], 1.0),
        (b"fine", 1.0),
    ] {
        send(&mut apps.clients[1], Garbled(bytes.into(), volume));
    }
    apps.step(SECOND);
    assert_eq!(heard(&apps.clients[0]).shouts, ["Bo: fine"]);
}

#[test]
fn a_flood_costs_only_its_sender() {
    let mut apps = party(&["Ada", "Bo"], default(), chat);
    for _ in 0..3 * SECOND {
        (0..50).for_each(|_| send(&mut apps.clients[1], Shout(String::new(), 0.0)));
        apps.step(1);
    }
    assert_eq!(
        told(&apps.clients[1]),
        ["the client sent more than 600 messages a second"]
    );
    assert_eq!(
        (
            names(&mut apps.clients[0]),
            stats(&apps.clients[0]).rollbacks
        ),
        (vec!["Ada".into()], 0)
    );
}

#[test]
fn a_client_that_stops_reading_is_closed_at_the_backlog_s_limit() {
    let mut apps = party(&["Ada", "Bo"], default(), chat);
    let _stalled = apps.clients.pop();
    let mut most = 0;
    while names(&mut apps.server).len() == 2 {
        most = most.max(ship(&mut apps, "Bo", vec![0; 1 << 20]));
        apps.step(1);
    }
    assert!((Channel::MAX_BACKLOG..Channel::MAX_BACKLOG + (2 << 20)).contains(&most));
    assert_eq!(names(&mut apps.server), ["Ada"]);
}

#[test]
fn a_client_s_commands_show_and_change_its_link() {
    let mut apps = party(&["Ada"], default(), plain);
    run(&mut apps, Some(0), "set net.link.latency 250").unwrap();
    apps.step(2 * SECOND);
    for (client, line) in [(Some(0), "net"), (None, "connection ada")] {
        let answer = run(&mut apps, client, line).unwrap();
        let trip: u32 = answer.split(' ').nth(2).unwrap().parse().unwrap();
        assert!((250..300).contains(&trip), "{answer}");
    }
}
