//! Joining, leaving and messages, in memory and over loopback.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{prelude::*, testing::LinkedApps};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Shout(String);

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
struct Heard(Vec<String>);

fn protocol(app: &mut App) {
    app.add_client_message::<Shout>()
        .add_server_message::<Shout>()
        .add_server_message::<Cargo>();
}

fn server(app: &mut App) {
    fn relay(
        mut shouts: MessageReader<FromPlayer<Shout>>,
        who: Query<&Player>,
        mut all: ToPlayers,
    ) {
        for FromPlayer { player, message } in shouts.read() {
            let name = &who.get(*player).unwrap().name;
            all.broadcast(&Shout(format!("{name}: {}", message.0)));
        }
    }
    app.add_plugins(protocol).add_systems(Update, relay);
}

fn listener(app: &mut App) {
    fn listen(
        mut shouts: MessageReader<FromServer<Shout>>,
        mut endings: MessageReader<Disconnected>,
        mut heard: ResMut<Heard>,
    ) {
        heard.0.extend(shouts.read().map(|it| it.0.0.clone()));
        heard.0.extend(endings.read().map(|it| it.reason.clone()));
    }
    app.init_resource::<Heard>().add_systems(Update, listen);
}

fn client(app: &mut App) {
    // Declared in another order than on the server.
    app.add_server_message::<Cargo>()
        .add_plugins((protocol, listener));
}

fn names(app: &mut App) -> Vec<String> {
    let mut players = app.world_mut().query::<&Player>();
    let mut names: Vec<_> = (players.iter(app.world()).map(|it| it.name.to_string())).collect();
    names.sort();
    names
}

fn heard(app: &App) -> &[String] {
    &app.world().resource::<Heard>().0
}

fn send<T: NetMessage>(app: &mut App, message: T) {
    let system = |In(message): In<T>, mut server: ToServer| server.send(&message);
    app.world_mut()
        .run_system_cached_with(system, message)
        .unwrap();
}

fn join_over_udp(apps: &mut LinkedApps, name: &str) {
    let address = listen_udp(apps.server.world_mut(), "127.0.0.1:0").unwrap();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, NetClientPlugin, client));
    connect_udp(app.world_mut(), &address.to_string(), name.parse().unwrap()).unwrap();
    apps.clients.push(app);
}

#[test]
fn players_on_both_transports_see_and_hear_each_other() {
    let mut apps = LinkedApps::new(server);
    apps.join("Ada", client);
    join_over_udp(&mut apps, "Bo");
    apps.run_until(|apps| apps.clients.iter_mut().all(|it| names(it) == ["Ada", "Bo"]));

    for word in ["one", "two"] {
        send(&mut apps.clients[1], Shout(word.into()));
    }
    apps.run_until(|apps| {
        apps.clients
            .iter()
            .all(|it| heard(it) == ["Bo: one", "Bo: two"])
    });

    (apps.clients[1]
        .world_mut()
        .resource_mut::<ServerConnection>())
    .close("bye");
    apps.run_until(|apps| names(&mut apps.clients[0]) == ["Ada"]);
    assert!(names(&mut apps.clients[1]).is_empty());
    apps.clients.clear();
    apps.run_until(|apps| names(&mut apps.server).is_empty());
}

#[test]
fn a_refused_client_is_told_why() {
    let mut apps = LinkedApps::new(server);
    apps.join("Ada", client);
    apps.join("ADA", client);
    apps.join("Bo", |app| {
        app.add_plugins(client).require_same("map", b"moon");
    });
    apps.run_until(|apps| apps.clients[1..].iter().all(|it| !heard(it).is_empty()));

    assert_eq!(
        heard(&apps.clients[1]),
        ["a player named ADA is already online"]
    );
    assert!(heard(&apps.clients[2])[0].ends_with("they differ in `map`"));
    assert_eq!(names(&mut apps.server), ["Ada"]);
}

#[test]
fn a_kicked_player_is_told_and_removed() {
    let mut apps = LinkedApps::new(server);
    apps.join("Ada L", client);
    apps.run_until(|apps| !names(&mut apps.server).is_empty());
    (apps.server.world_mut().resource_mut::<CommandQueue>())
        .push(Caller::Console, "kick \"ada l\"");
    apps.run_until(|apps| names(&mut apps.server).is_empty());
    assert_eq!(
        heard(&apps.clients[0]),
        ["an operator removed you from the game"]
    );
}

#[test]
fn an_unreadable_message_is_dropped_and_the_next_arrives() {
    /// Has the name of `Shout` but may hold bytes that are not text.
    #[derive(Serialize, Deserialize)]
    struct Garbled(Vec<u8>);
    impl NetMessage for Garbled {
        const NAME: &str = Shout::NAME;
    }

    let mut apps = LinkedApps::new(server);
    apps.join("Ada", |app| {
        app.add_client_message::<Garbled>()
            .add_server_message::<Shout>()
            .add_server_message::<Cargo>()
            .add_plugins(listener);
    });
    apps.run_until(|apps| !names(&mut apps.clients[0]).is_empty());
    send(&mut apps.clients[0], Garbled(vec![0xff, 0xfe]));
    send(&mut apps.clients[0], Garbled(b"fine".into()));
    apps.run_until(|apps| heard(&apps.clients[0]) == ["Ada: fine"]);
}

#[test]
fn a_stream_paced_by_its_backlog_waits_for_a_stalled_client() {
    #[derive(Resource, Default)]
    struct Sent(usize);
    fn stream(player: Single<Entity, With<Player>>, mut to: ToPlayers, mut sent: ResMut<Sent>) {
        while to.bulk_backlog(*player) < 10_000 {
            to.send(*player, &Cargo(vec![7; 1000]));
            sent.0 += 1;
        }
    }

    let mut apps = LinkedApps::new(|app| {
        app.add_plugins(server)
            .init_resource::<Sent>()
            .add_systems(Update, stream);
    });
    apps.join("Ada", client);
    apps.run_until(|apps| !names(&mut apps.server).is_empty());
    (0..200).for_each(|_| apps.server.update());
    assert_eq!(apps.server.world().resource::<Sent>().0, 10);
    apps.run_until(|apps| apps.server.world().resource::<Sent>().0 > 100);
}

#[test]
fn a_busy_port_is_named() {
    let mut first = World::new();
    let address = listen_udp(&mut first, "127.0.0.1:0").unwrap().to_string();
    let error = listen_udp(&mut World::new(), &address)
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with(&format!("cannot listen on {address}")),
        "{error}"
    );
}
