//! `playfield-server lobby`, with the sandbox in its rooms.

use std::{
    fs::{self, File},
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::{net::KeyFolder, prelude::*};
use playfield_sandbox::{MODE, SandboxClientPlugin, Walker};
use serde_json::Value;
use tempfile::tempdir;

use crate::{
    bots::outcome,
    process::{BINARY, PATIENCE, Server},
};

fn lobby(data: &Path, bind: &str) -> Server {
    let mut command = Command::new(BINARY);
    command
        .args([
            "lobby",
            "--seats",
            "2",
            "--json-logs",
            "--bind",
            bind,
            "--data-dir",
        ])
        .arg(data);
    command
        .env_remove("RUST_LOG")
        .stderr(File::create(data.join("log")).unwrap());
    Server::spawn(command, data.into())
}

#[test]
fn bots_fill_rooms_and_the_log_is_json_without_secrets() {
    let data = tempdir().unwrap();
    let server = lobby(data.path(), "127.0.0.1:0");
    assert!(server.address.starts_with("http://127.0.0.1:"));
    let mut bots = Command::new(BINARY);
    bots.args([
        "bots",
        "--count",
        "5",
        "--seconds",
        "3",
        "--view-distance",
        "1",
        "--lobby",
        &server.address,
    ]);
    let report = outcome(bots.arg("--data-dir").arg(data.path()));
    assert_eq!(
        ["connected", "dropped", "rooms"].map(|it| report[it].as_u64().unwrap()),
        [5, 0, 3]
    );
    assert!(report["server_tick_p99_ms"].as_f64().unwrap() > 0.0);
    drop(server);
    assert!(
        outcome(&mut bots)["first_fault"]
            .as_str()
            .unwrap()
            .contains("cannot be reached")
    );

    let log = fs::read_to_string(data.path().join("log")).unwrap();
    let lines: Vec<Value> = log.lines().map(|it| it.parse().unwrap()).collect();
    let joins = lines
        .iter()
        .filter(|it| it["message"].as_str().unwrap().ends_with(" joined"));
    assert_eq!(joins.filter(|it| it["span"]["mode"] == MODE).count(), 5);
    for secret in ["keys/host.pem", "keys/server.pem"].map(|it| data.path().join(it)) {
        assert!(
            fs::read_to_string(&secret)
                .unwrap()
                .lines()
                .all(|it| it.len() < 20 || !log.contains(it))
        );
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&secret.metadata().unwrap()) & 0o077,
            0
        );
    }
}

fn client(server: &Server, name: &str, request: LobbyRequest) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SandboxClientPlugin, MatchmakingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE))
        .insert_resource(StreamingSettings {
            view_distance: 1,
            ..default()
        })
        .insert_resource(KeyFolder(server.data.join("players")))
        .finish();
    open_lobby(app.world_mut(), &server.address, name).unwrap();
    app.world_mut().write_message(request);
    app
}

#[track_caller]
fn play_until<T>(apps: &mut [App], mut found: impl FnMut(&mut World) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        apps.iter_mut().for_each(App::update);
        if let Some(it) = found(apps.last_mut().unwrap().world_mut()) {
            return it;
        }
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(10));
    }
}

fn standing(world: &mut World) -> Option<(Entity, Vec3)> {
    let (entity, walker) = world.query::<(Entity, &Walker)>().single(world).ok()?;
    let is_loaded = world
        .resource::<VoxelWorld>()
        .block(walker.feet.floor().as_ivec3())
        .is_some();
    (walker.on_ground && is_loaded).then_some((entity, walker.feet))
}

#[test]
fn a_world_resumes_after_a_kill_and_an_observer_sees_it() {
    let data = tempdir().unwrap();
    let server = lobby(data.path(), "127.0.0.1:0");
    let mut apps = vec![client(&server, "Ada", LobbyRequest::QuickJoin(MODE.into()))];
    let (body, feet) = play_until(&mut apps, standing);
    for line in ["look 0 -89", "break"] {
        apps[0]
            .world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
    }
    let hole = feet.floor().as_ivec3() - IVec3::Y;
    // Time for the world's own save.
    let start = Instant::now();
    let (_, feet) = play_until(&mut apps, |it| {
        standing(it).filter(|_| start.elapsed().as_secs() >= 7)
    });
    assert!(feet.y < hole.y as f32 + 0.5);

    let bind = server.address.replace("http://", "");
    drop(server);
    let server = lobby(data.path(), &bind);
    let (_, again) = play_until(&mut apps, |it| standing(it).filter(|it| it.0 != body));
    assert!(again.distance(feet) < 0.1, "{again} is not {feet}");

    let code = apps[0]
        .world()
        .resource::<Lobby>()
        .seat()
        .unwrap()
        .room
        .code;
    apps.push(client(&server, "Bo", LobbyRequest::Watch(code)));
    let seen = play_until(&mut apps, |world| {
        let place = world
            .query_filtered::<&Transform, (With<VoxelBody>, With<Player>)>()
            .single(world)
            .ok()?
            .translation;
        // The seed is random, and on a shore the hole fills with water.
        let voxels = world.resource::<VoxelWorld>();
        let is_dug = !voxels.blocks()[voxels.block(hole)?].collides;
        Some((is_dug, place.distance(feet) < 0.1))
    });
    assert_eq!(seen, (true, true));
}

#[test]
fn flags_that_would_mislead_are_refused() {
    let data = tempdir().unwrap();
    for (flags, words) in [
        ("lobby --password sesame", "takes no password"),
        ("lobby --seats 0", "1 to 960 seats"),
        ("host", "--redis"),
    ] {
        let mut command = Command::new(BINARY);
        command
            .args(flags.split(' '))
            .args(["--bind", "127.0.0.1:0", "--data-dir"])
            .arg(data.path());
        let output = command.output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words),
            "{flags}"
        );
    }
}
