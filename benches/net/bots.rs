//! 500 bots on a sandbox server in another process, over loopback.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use bevy::prelude::*;
use playfield::{net::KeyFolder, prelude::*};
use playfield_benches::report::{Against, Report};
use playfield_sandbox::{
    BotOptions, Destination, SandboxServerPlugin, SandboxSettings, WorldOptions,
};

/// With this variable set to a folder, the benchmark's program is the server.
pub const SERVE: &str = "PLAYFIELD_BENCH_WORLD";
const COUNT: usize = 500;

/// What `playfield-server` runs.
pub fn serve(folder: &Path) {
    let world = WorldOptions {
        folder: &folder.join("world"),
        seed: None,
    };
    let mut app = App::new();
    app.add_plugins((ServerPlugins, world.open().unwrap(), SandboxServerPlugin))
        .insert_resource(world.members().unwrap())
        .insert_resource(KeyFolder(folder.join("keys")))
        .insert_resource(SandboxSettings {
            spawn_spread: 512,
            ..default()
        });
    println!("{}", listen(app.world_mut(), "127.0.0.1:0").unwrap());
    app.run();
}

pub fn run(report: &Report) {
    if !report.wants("bots") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut server = Command::new(std::env::current_exe().unwrap())
        .env(SERVE, folder.path())
        .env("RUST_LOG", "warn")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let options = BotOptions {
        destination: Destination::Server(lines.next().unwrap().unwrap()),
        password: None,
        keys: KeyFolder(folder.path().join("keys")),
        count: COUNT,
        duration: Duration::from_secs(60),
        view_distance: 4,
        tick_rate: playfield::TICK_RATE,
    };
    let outcome = options.run();
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap_or_default();
    server.stdin.take().unwrap().write_all(b"stop\n").unwrap();
    assert!(server.wait().unwrap().success());

    let outcome = outcome.unwrap();
    assert_eq!(outcome.connected, COUNT, "{outcome:?}");
    assert!(
        outcome.blocks_dug > 10 * COUNT && outcome.blocks_walked > 60.0 * COUNT as f32,
        "{outcome:?}"
    );
    report.add(
        "bots_dropped",
        outcome.dropped as f64,
        "bots",
        Against::Nothing,
    );
    report.add(
        "bots_tick_p99",
        outcome.server_tick_p99_ms.unwrap(),
        "ms",
        Against::Nothing,
    );
    report.add(
        "bots_blocks_dug",
        outcome.blocks_dug as f64,
        "blocks",
        Against::Nothing,
    );
    // Only Linux says.
    let peak = status.lines().find_map(|it| {
        it.strip_prefix("VmHWM:")?
            .trim()
            .strip_suffix(" kB")?
            .parse::<f64>()
            .ok()
    });
    if let Some(kibibytes) = peak {
        report.add(
            "bots_peak_memory",
            kibibytes * 1.024e-3,
            "MB",
            Against::Nothing,
        );
    }
}
