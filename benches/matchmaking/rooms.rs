//! Sandbox rooms of a lobby in another process.

use std::{
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::{
    TICK_RATE,
    matchmaking::{HostOptions, LobbyClient, NodeOptions, Pending},
    net::{Bots, KeyFolder, PlayerKey},
    prelude::*,
};
use playfield_benches::report::{Against, Report};
use playfield_sandbox::{BotOptions, Destination, MODE, SandboxClientPlugin, sandbox_room};
use tempfile::TempDir;

use crate::http::get;

/// With this variable set to a folder, the benchmark's program is the lobby.
pub const SERVE: &str = "PLAYFIELD_BENCH_LOBBY";
const ROOMS: usize = 100;
const SEATS: u16 = 4;
const JOINS: usize = 200;

/// What `playfield-server lobby --seats 4` runs.
pub fn serve(folder: &Path) {
    let options = NodeOptions {
        bind: "127.0.0.1:0".into(),
        data: folder.into(),
        host: Some(HostOptions::default().with_mode(Mode::casual(MODE, SEATS), sandbox_room)),
        ..default()
    };
    let node = options.start().unwrap();
    node.run(|node| println!("{}", node.address())).unwrap();
}

struct Server {
    process: Child,
    address: SocketAddr,
    folder: TempDir,
}

impl Server {
    fn start() -> Self {
        let (folder, mut command) = (
            tempfile::tempdir().unwrap(),
            Command::new(std::env::current_exe().unwrap()),
        );
        let mut process = command
            .env(SERVE, folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next();
        Self {
            address: line.unwrap().unwrap().parse().unwrap(),
            process,
            folder,
        }
    }

    fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    fn keys(&self) -> KeyFolder {
        KeyFolder(self.folder.path().join("players"))
    }

    fn player(&self, number: usize) -> LobbyClient {
        let name = format!("p{number}");
        LobbyClient::new(
            &self.url(),
            &name,
            PlayerKey::from_phrase(&name),
            self.keys(),
        )
        .unwrap()
    }

    fn metrics<const N: usize>(&self, names: [&str; N]) -> [f64; N] {
        let text = get(self.address, "/metrics");
        let value = |name| {
            text.lines()
                .find_map(|it| it.strip_prefix(&format!("playfield_{name} "))?.parse().ok())
        };
        names.map(|it| value(it).unwrap())
    }

    /// Resident, in MB. Only Linux says.
    fn memory(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:"))?;
        Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? * 1.024e-3)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn game() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SandboxClientPlugin, MatchmakingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(TICK_RATE))
        .finish();
    app
}

/// Each newcomer signs in and joins in an app at 60 frames a second. Every fourth starts a room.
fn first_snapshots(report: &Report) {
    let (server, step) = (Server::start(), Duration::from_secs_f64(TICK_RATE.recip()));
    let (mut apps, mut times) = (Vec::new(), Vec::new());
    for number in 0..JOINS {
        // Earlier ones fall silent but keep their seats, so that the lobby goes on needing rooms.
        let mut app = game();
        app.insert_resource(Lobby::from(server.player(number)))
            .update();
        app.world_mut()
            .write_message(LobbyRequest::QuickJoin(MODE.into()));
        apps.push(app);
        let start = Instant::now();
        for frame in 1.. {
            let app = apps.last_mut().unwrap();
            app.update();
            if app
                .world_mut()
                .query::<(&LocalPlayer, &NetId)>()
                .iter(app.world())
                .count()
                == 1
            {
                break;
            }
            assert!(frame < 600);
            thread::sleep((start + frame * step).saturating_duration_since(Instant::now()));
        }
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    assert!(server.metrics(["rooms"])[0] >= (JOINS / 8) as f64);
    times.sort_by(f64::total_cmp);
    for (case, percent) in [("first_snapshot_p50", 50), ("first_snapshot_p99", 99)] {
        report.add(
            case,
            times[JOINS * percent / 100 - 1],
            "ms",
            Against::Nothing,
        );
    }
}

/// Rooms whose one player has stood still and asked for no terrain.
fn idle_rooms(report: &Report) {
    let (server, game) = (Server::start(), game());
    let (before, kind, mut bots) = (server.memory(), Bots::like(game.world()), Vec::new());
    let step = Duration::from_millis(50);
    for number in 0..ROOMS + 120 {
        if number < ROOMS {
            let (player, room) = (
                server.player(number),
                NewRoom {
                    mode: MODE.into(),
                    ..default()
                },
            );
            let way = Pending::start(async move { player.way_to(&player.create(&room).await?) });
            let (address, join) = way.wait().unwrap();
            bots.push(kind.connect(game.world(), &address, join).unwrap());
        }
        thread::sleep(step);
        for bot in &mut bots {
            bot.receive(step);
            bot.flush();
        }
    }
    assert!(bots.iter().all(|it| it.is_joined()) && server.metrics(["rooms"]) == [ROOMS as f64]);
    if let Some((before, after)) = before.zip(server.memory()) {
        report.add(
            "idle_room",
            (after - before) / ROOMS as f64,
            "MB",
            Against::Nothing,
        );
    }
}

/// The bots run on the same two cores.
fn busy_rooms(report: &Report) {
    let (server, count) = (Server::start(), ROOMS * usize::from(SEATS));
    let options = BotOptions {
        destination: Destination::Lobby(server.url()),
        password: None,
        keys: server.keys(),
        count,
        duration: Duration::from_secs(70),
        view_distance: 4,
        tick_rate: TICK_RATE,
    };
    let bots = thread::spawn(move || options.run().unwrap());
    while server.metrics(["players"]) != [count as f64] && !bots.is_finished() {
        thread::sleep(Duration::from_millis(200));
    }
    let names = [
        "ticks_total",
        "dropped_ticks_total",
        "frame_late_seconds_count",
        "frame_late_seconds_bucket{le=\"0.01\"}",
    ];
    let (before, start) = (server.metrics(names), Instant::now());
    thread::sleep(Duration::from_secs(60));
    let (after, seconds, memory) = (
        server.metrics(names),
        start.elapsed().as_secs_f64(),
        server.memory(),
    );
    let [ticks, dropped, frames, punctual] = std::array::from_fn(|it| after[it] - before[it]);

    let outcome = bots.join().unwrap();
    assert_eq!(
        (outcome.connected, outcome.dropped, outcome.rooms),
        (count, 0, ROOMS),
        "{outcome:?}"
    );
    assert!(outcome.blocks_dug > 10 * count, "{outcome:?}");
    let add = |case, value, unit| report.add(case, value, unit, Against::Nothing);
    add("rooms_100_tick_rate", ticks / seconds / ROOMS as f64, "/s");
    add("rooms_100_dropped_ticks", dropped, "ticks");
    add(
        "rooms_100_frames_10ms_late",
        100.0 * (1.0 - punctual / frames),
        "%",
    );
    add(
        "rooms_100_worst_tick_p99",
        outcome.server_tick_p99_ms.unwrap(),
        "ms",
    );
    memory.inspect(|&it| add("rooms_100_memory", it, "MB"));
}

pub fn run(report: &Report) {
    let cases: [(_, fn(&Report)); 3] = [
        ("first_snapshot", first_snapshots),
        ("idle_room", idle_rooms),
        ("rooms_100", busy_rooms),
    ];
    for (_, case) in cases.into_iter().filter(|it| report.wants(it.0)) {
        case(report);
    }
}
