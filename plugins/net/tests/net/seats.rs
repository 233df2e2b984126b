use bevy::prelude::*;
use playfield_net::{
    Away, ConnectionState, Members, NetServerSettings, Password, PlayerKey, Spectator, prelude::*,
    testing::LinkedApps,
};

use crate::common::*;

const DEAD: LinkConditions = LinkConditions {
    loss: 1.0,
    ..LinkConditions::POOR
};

fn named(name: &str) -> Join {
    name.parse::<PlayerName>().unwrap().into()
}

fn with_key(name: &str, phrase: &str) -> Join {
    Join {
        key: Some(PlayerKey::from_phrase(phrase)),
        ..named(name)
    }
}

/// Why `join` is refused, if it is. The client stays only if it is admitted.
fn refusal(apps: &mut LinkedApps, join: Join) -> Option<String> {
    apps.join_as(join, client);
    apps.step(10);
    let reason = told(apps.clients.last().unwrap()).first().cloned();
    reason.inspect(|_| drop(apps.clients.pop()))
}

fn settings(apps: &mut LinkedApps) -> Mut<'_, NetServerSettings> {
    apps.server.world_mut().resource_mut()
}

fn state(app: &App) -> Option<ConnectionState> {
    app.world()
        .get_resource::<ServerConnection>()
        .map(ServerConnection::state)
}

#[test]
fn a_refused_client_is_told_why() {
    let mut apps = party(&["Ada"], default(), plain);
    assert_eq!(
        refusal(&mut apps, named("ADA")).unwrap(),
        "a player named ADA is already online"
    );
    let differences: [(fn(&mut App), _); 3] = [
        (
            |app| _ = app.add_plugins(game).require_same("map", b"moon"),
            "map",
        ),
        (
            |app| {
                _ = app
                    .add_plugins(game)
                    .insert_resource(Time::<Fixed>::from_hz(30.0))
            },
            "tick rate",
        ),
        (|app| _ = app.add_input::<Steer>(), "component shots"),
    ];
    for (build, term) in differences {
        apps.join("Bo", |app| build(app.add_plugins(listener)));
        apps.step(10);
        let expected =
            format!("the server runs a different game or version: they differ in `{term}`");
        assert_eq!(told(&apps.clients.pop().unwrap()), [expected]);
    }
    assert_eq!(names(&mut apps.server), ["Ada"]);
}

#[test]
fn a_spectator_watches_a_full_game_and_moves_nothing() {
    let mut apps = party(&["Ada"], default(), plain);
    (
        settings(&mut apps).max_players,
        settings(&mut apps).max_spectators,
    ) = (1, 1);
    assert_eq!(
        refusal(&mut apps, named("Bo")).unwrap(),
        "the server is full"
    );
    let impostor = Join {
        spectate: true,
        ..with_key("Ada", "other")
    };
    assert!(
        refusal(&mut apps, impostor)
            .unwrap()
            .contains("belongs to another")
    );
    let watcher = || Join {
        spectate: true,
        ..named("Bo")
    };
    assert_eq!(refusal(&mut apps, watcher()), None);
    assert!(refusal(&mut apps, watcher()).unwrap().contains("spectator"));

    (
        steer(&mut apps.clients[0]).direction,
        steer(&mut apps.clients[1]).direction,
    ) = (Vec3::X, Vec3::Z);
    apps.step(SECOND);
    steer(&mut apps.clients[0]).direction = Vec3::ZERO;
    apps.step(SECOND);
    assert_eq!(names(&mut apps.server), ["Ada"]);
    assert_eq!(place(&mut apps.clients[1], "Ada"), Vec3::X * SPEED);
    assert!(all::<LocalPlayer>(&mut apps.clients[1]).is_empty());
    run(&mut apps, None, "kick bo").unwrap();
    apps.run_until(|apps| all::<Spectator>(&mut apps.server).is_empty());
}

#[test]
fn a_password_is_needed_and_cannot_be_guessed_quickly() {
    let mut apps = party(&[], default(), plain);
    apps.server.insert_resource(Password::new("sésame"));
    let saying = |text: &str| Join {
        password: Some(text.into()),
        ..named("Ada")
    };
    assert_eq!(
        refusal(&mut apps, named("Ada")).unwrap(),
        "the server needs a password"
    );
    for _ in 0..5 {
        assert_eq!(
            refusal(&mut apps, saying("sesame")).unwrap(),
            "the password is wrong"
        );
    }
    assert!(
        refusal(&mut apps, saying("sésame"))
            .unwrap()
            .starts_with("too many attempts")
    );
    apps.step(5 * SECOND);
    assert_eq!(refusal(&mut apps, saying("sésame")), None);
}

#[test]
fn names_operators_and_bans_belong_to_keys_and_outlast_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("members.ron");
    let start = || {
        LinkedApps::new(|app| {
            _ = app
                .add_plugins(server)
                .insert_resource(Members::open(&path).unwrap())
        })
    };

    let mut apps = start();
    for (name, key) in [("Ada", "a"), ("Bo", "b"), ("Zoë", "z")] {
        assert_eq!(refusal(&mut apps, with_key(name, key)), None);
    }
    assert!(
        run(&mut apps, Some(0), "ban Bo")
            .unwrap_err()
            .contains("operators")
    );
    run(&mut apps, None, "op ada").unwrap();
    assert_eq!(run(&mut apps, Some(0), "ban Bo").unwrap(), "banned Bo");
    apps.step(10);
    assert_eq!(told(&apps.clients[1]), ["you are banned from this server"]);
    assert_eq!(names(&mut apps.clients[0]), ["Ada", "Zoë"]);
    drop(apps);

    // As an editor on Windows would leave it.
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(
        &path,
        format!(
            "\u{feff}{}",
            text.replace('\n', "\r\n").replace("\"ada\"", "\"Ada\"")
        ),
    )
    .unwrap();
    let mut apps = start();
    assert!(
        refusal(&mut apps, with_key("ZOË", "thief"))
            .unwrap()
            .contains("belongs to another player")
    );
    assert_eq!(
        refusal(&mut apps, with_key("Cy", "b")).unwrap(),
        "you are banned from this server"
    );
    assert_eq!(refusal(&mut apps, with_key("Ada", "a")), None);
    for line in ["unban Bo", "release Zoë", "deop Ada"] {
        run(&mut apps, Some(0), line).unwrap();
    }
    assert!(run(&mut apps, Some(0), "op Ada").is_err());
    assert_eq!(refusal(&mut apps, with_key("Bo", "b")), None);
    assert_eq!(refusal(&mut apps, with_key("Zoë", "new")), None);
}

#[test]
fn a_damaged_or_newer_list_of_members_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("members.ron");
    for (text, cause) in [
        ("(version: 2, guests: [])", "newer version"),
        ("(version: 1,\nnames: 3)", "members.ron:2"),
        ("", "empty"),
    ] {
        std::fs::write(&path, text).unwrap();
        let error = Members::open(&path).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_client_whose_link_breaks_takes_its_seat_again_by_itself() {
    let mut apps = party(&["Ada", "Bo"], LinkConditions::POOR, plain);
    steer(&mut apps.clients[0]).fire = Some(Vec3::X);
    apps.step(SECOND);
    let ada = player(&mut apps.server, "Ada");
    let id = apps.server.world().get::<Player>(ada).unwrap().id;
    // Only the seat token can get her past these now.
    apps.server.insert_resource(Password::new("new"));
    settings(&mut apps).max_players = 1;

    apps.clients[0].insert_resource(DEAD);
    apps.step(15 * SECOND);
    assert_eq!(state(&apps.clients[0]), Some(ConnectionState::Rejoining));
    assert!(apps.server.world().entity(ada).contains::<Away>());
    assert_eq!(names(&mut apps.clients[1]), ["Ada", "Bo"]);

    apps.clients[0].insert_resource(LinkConditions::POOR);
    apps.step(4 * SECOND);
    assert_eq!(
        (state(&apps.clients[0]), told(&apps.clients[0])),
        (Some(ConnectionState::Joined), &[][..])
    );
    let own = copy(&apps, 0, ada).unwrap();
    assert!(own.contains::<LocalPlayer>() && !apps.server.world().entity(ada).contains::<Away>());
    assert_eq!(
        (own.get::<Player>().unwrap().id, own.get()),
        (id, Some(&Shots(1)))
    );
    assert_eq!(names(&mut apps.clients[0]), ["Ada", "Bo"]);
}

#[test]
fn a_seat_is_given_up_after_the_grace_period() {
    let mut apps = party(&["Ada", "Bo"], default(), plain);
    apps.clients[0].insert_resource(DEAD);
    apps.step(33 * SECOND);
    assert_eq!(names(&mut apps.clients[1]), ["Ada", "Bo"]);
    apps.step(9 * SECOND);
    assert_eq!(names(&mut apps.clients[1]), ["Bo"]);
    assert_eq!(
        told(&apps.clients[0]),
        ["the connection to the server was lost"]
    );
    assert!(all::<Replicated>(&mut apps.clients[0]).is_empty());
}

#[test]
fn a_client_that_crashed_gets_its_seat_with_its_key() {
    let mut apps = party(&["Ada"], default(), plain);
    let ada = player(&mut apps.server, "Ada");
    let _frozen = apps.clients.pop();
    apps.step(3 * SECOND);
    assert_eq!(refusal(&mut apps, named("Ada")), None);
    assert!(copy(&apps, 0, ada).unwrap().contains::<LocalPlayer>());
}

#[test]
fn an_idle_player_is_warned_and_then_removed_but_not_the_host() {
    let mut apps = party(&["Ada", "Bo"], default(), plain);
    apps.join_as_host("Host", client);
    settings(&mut apps).idle_limit = 10.0;
    apps.step(5 * SECOND);
    let warning = "you will be removed in 5 s unless you move";
    assert_eq!(
        (told(&apps.clients[0]), told(&apps.clients[1])),
        (&[warning.into()][..], &[warning.into()][..])
    );
    steer(&mut apps.clients[1]).direction = Vec3::X;
    apps.step(6 * SECOND);
    assert_eq!(
        told(&apps.clients[0]),
        [warning, "you were idle for too long"]
    );
    assert_eq!(names(&mut apps.server), ["Bo", "Host"]);
}

#[test]
fn a_kicked_player_is_told_and_does_not_come_back() {
    let mut apps = party(&["Ada L"], LinkConditions::POOR, plain);
    run(&mut apps, None, "kick \"ada l\"").unwrap();
    apps.step(10 * SECOND);
    assert_eq!(
        told(&apps.clients[0]),
        ["an operator removed you from the game"]
    );
    assert!(names(&mut apps.server).is_empty());
}
