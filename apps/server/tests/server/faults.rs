use std::{
    fs,
    net::UdpSocket,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use playfield::prelude::Rng;
use tempfile::{TempDir, tempdir};

use crate::process::{BINARY, PATIENCE, Server, refusal};

const ANY_PORT: &str = "127.0.0.1:0";
const FILE: &str = "world.redb";

fn saved_world() -> TempDir {
    let world = tempdir().unwrap();
    let mut server = Server::start(world.path());
    server.ask("setblock 1 200 1 brick");
    server.stop();
    world
}

#[track_caller]
fn assert_refused_untouched(world: &Path, cause: &str) {
    let before = fs::read(world.join(FILE)).unwrap();
    let message = refusal(world, ANY_PORT);
    assert!(
        message.contains(cause) && message.contains(world.to_str().unwrap()),
        "{message}"
    );
    assert!(
        fs::read(world.join(FILE)).unwrap() == before,
        "the file was changed"
    );
}

/// A different place for each number, spread over columns and sections.
fn place(number: usize) -> String {
    format!("{} {} {}", number % 40, 150 + number * 7 % 100, number / 40)
}

#[test]
fn fifty_kills_lose_nothing_that_was_saved() {
    let world = tempdir().unwrap();
    let mut rng = Rng::new(9);
    let mut saved = 0;
    for _ in 0..50 {
        // While the world is created, or repaired after the last kill.
        let mut starting = Command::new(BINARY);
        starting
            .args(["--bind", ANY_PORT, "--world"])
            .arg(world.path());
        let mut starting = starting
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(Duration::from_micros(rng.range(0..=40_000) as u64));
        starting.kill().unwrap();
        starting.wait().unwrap();

        let mut server = Server::start(world.path());
        assert_bricks(&mut server, saved);
        server.send(
            (saved..saved + 200)
                .map(|it| format!("setblock {} brick\nsave\n", place(it)))
                .collect::<String>(),
        );
        while server.answer() != "saved" {}
        saved += 1;
        thread::sleep(Duration::from_micros(rng.range(0..=120_000) as u64));
        server.child.kill().unwrap();
        saved += server.lines.iter().filter(|it| it == "saved").count();
    }
    assert_bricks(&mut Server::start(world.path()), saved);
}

#[track_caller]
fn assert_bricks(server: &mut Server, count: usize) {
    server.send(
        (0..count)
            .map(|it| format!("getblock {}\n", place(it)))
            .collect::<String>(),
    );
    for number in 0..count {
        assert_eq!(server.answer(), "brick", "edit {number} of {count}");
    }
}

#[test]
fn an_edit_is_saved_without_being_asked() {
    let world = tempdir().unwrap();
    let mut server = Server::start(world.path());
    server.ask("setblock 1 200 1 brick");
    // A copy of the file is what a kill at that moment would leave.
    let start = Instant::now();
    loop {
        thread::sleep(Duration::from_secs(1));
        let copy = tempdir().unwrap();
        let is_copied = fs::copy(world.path().join(FILE), copy.path().join(FILE)).is_ok();
        let reopened = playfield_sandbox::WorldOptions {
            folder: copy.path(),
            seed: None,
        }
        .open();
        // A copy made during the write can be torn.
        if is_copied
            && reopened.map(drop).is_ok()
            && Server::start(copy.path()).ask("getblock 1 200 1") == "brick"
        {
            return;
        }
        assert!(start.elapsed() < PATIENCE, "there was no autosave");
    }
}

#[test]
fn a_damaged_world_is_refused_and_left_alone() {
    let world = saved_world();
    let path = world.path().join(FILE);
    let whole = fs::read(&path).unwrap();
    let mut scribbled = whole.clone();
    scribbled[4096..]
        .iter_mut()
        .step_by(61)
        .for_each(|byte| *byte ^= 0x55);
    for bytes in [
        &whole[..whole.len() / 2],
        &scribbled,
        b"a shopping list",
        b"",
    ] {
        fs::write(&path, bytes).unwrap();
        assert_refused_untouched(world.path(), "is damaged");
    }
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let world = saved_world();
    let database = redb::Database::open(world.path().join(FILE)).unwrap();
    let transaction = database.begin_write().unwrap();
    let meta = redb::TableDefinition::<&str, &[u8]>::new("meta");
    transaction
        .open_table(meta)
        .unwrap()
        .insert("format", [99].as_slice())
        .unwrap();
    transaction.commit().unwrap();
    drop(database);
    assert_refused_untouched(world.path(), "format 99, which is newer");
}

#[test]
fn a_world_that_is_open_is_refused_and_left_alone() {
    let world = saved_world();
    let mut first = Server::start(world.path());
    assert_refused_untouched(world.path(), "already open");
    assert_eq!(first.ask("getblock 1 200 1"), "brick");
}

#[test]
fn a_busy_port_is_named_and_no_world_is_made() {
    let socket = UdpSocket::bind(ANY_PORT).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let folder = tempdir().unwrap();
    let world = folder.path().join("world");
    assert!(refusal(&world, &address).contains(&format!("cannot listen on {address}")));
    assert!(!world.exists());
}

/// A limit on the size of files stands in for a full disk, which only root could arrange.
#[cfg(target_os = "linux")]
#[test]
fn edits_wait_out_a_disk_that_takes_no_writes() {
    let world = saved_world();
    let mut ignoring_the_signal = Command::new("sh");
    ignoring_the_signal
        .args(["-c", r#"trap '' XFSZ; exec "$0" "$@""#, BINARY])
        .stderr(Stdio::null());
    let mut server = Server::start_with(ignoring_the_signal, world.path());
    let id = server.child.id();
    let limit_files = |bytes: &str| {
        let flags = [format!("--pid={id}"), format!("--fsize={bytes}:")];
        assert!(
            Command::new("prlimit")
                .args(flags)
                .status()
                .unwrap()
                .success()
        );
    };

    limit_files("4096");
    server.ask("setblock 2 200 2 glass");
    assert!(
        server
            .ask("save")
            .starts_with("error: cannot read or write the world")
    );
    assert!(
        server
            .ask("stop")
            .ends_with("still running, so that no edit is lost")
    );

    limit_files("unlimited");
    server.stop();
    let mut server = Server::start(world.path());
    assert_eq!(server.ask("getblock 1 200 1"), "brick");
    assert_eq!(server.ask("getblock 2 200 2"), "glass");
}
