use std::{
    io::Write,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use tempfile::tempdir;

use crate::process::{BINARY, Server};

#[test]
fn edits_anywhere_outlive_a_restart() {
    let world = tempdir().unwrap();
    let places = ["0 200 0", "-17 1 -16", "900000 255 -900000"];
    let mut server = Server::start(world.path());
    for place in places {
        assert_eq!(
            server.ask(&format!("setblock {place} brick")),
            format!("set {place} to brick")
        );
    }
    server.stop();

    let mut server = Server::start(world.path());
    for place in places {
        assert_eq!(server.ask(&format!("getblock {place}")), "brick");
    }
    assert_eq!(server.ask("getblock 0 0 0"), "bedrock");
}

#[test]
fn each_mistake_gets_one_line_that_names_it() {
    let world = tempdir().unwrap();
    let mut server = Server::start(world.path());
    for (line, cause) in [
        ("explode", "explode"),
        ("setblock 1 2 3", "setblock X Y Z KEY"),
        ("setblock 1 two 3 stone", "two"),
        ("setblock 1 2 3 cheese", "cheese"),
        ("getblock 0 256 0", "256"),
        ("getblock 2147483647 0 0", "X and Z must be from"),
        ("set voxel.save.interval 60", "10"),
        (&"x".repeat(100_000), "4096"),
    ] {
        let answer = server.ask(line);
        assert!(
            answer.starts_with("error: ") && answer.contains(cause),
            "{answer}"
        );
    }
    assert_eq!(server.ask("seed"), "1");
}

#[test]
fn a_script_saved_on_windows_runs_and_its_end_stops_nothing() {
    let world = tempdir().unwrap();
    let mut server = Server::start(world.path());
    server.send("\u{feff}setblock 1 200 1  Glass \r\n\r\n\t/getblock\t1 200 1\r\nsave");
    server.child.stdin = None;
    assert_eq!(
        [(); 3].map(|()| server.answer()),
        ["set 1 200 1 to glass", "glass", "saved"]
    );
    thread::sleep(Duration::from_millis(300));
    assert_eq!(server.child.try_wait().unwrap(), None);
}

#[test]
fn a_world_keeps_its_seed() {
    let world = tempdir().unwrap();
    for seed in ["77", "5"] {
        let mut command = Command::new(BINARY);
        command.args(["--seed", seed]);
        assert_eq!(Server::start_with(command, world.path()).ask("seed"), "77");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_other_requests_to_end_save() {
    let world = tempdir().unwrap();
    for (signal, key) in [("INT", "brick"), ("TERM", "glass"), ("HUP", "sand")] {
        let mut server = Server::start(world.path());
        server.ask(&format!("setblock 5 200 5 {key}"));
        let kill = format!("kill -{signal} {}", server.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        assert!(server.wait().success());
        assert_eq!(Server::start(world.path()).ask("getblock 5 200 5"), key);
    }
}

#[test]
fn answers_that_nobody_reads_do_not_hold_the_server_up() {
    let world = tempdir().unwrap();
    let mut command = Command::new(BINARY);
    command
        .args(["--bind", "127.0.0.1:0", "--world"])
        .arg(world.path());
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // Far more than a pipe holds.
    let script = "help\n".repeat(500) + "setblock 1 200 1 brick\nstop\n";
    child
        .stdin
        .as_ref()
        .unwrap()
        .write_all(script.as_bytes())
        .unwrap();
    let unread = Server {
        child,
        address: String::new(),
        data: Default::default(),
        lines: std::sync::mpsc::channel().1,
    };
    assert!(unread.wait().success());
    assert_eq!(Server::start(world.path()).ask("getblock 1 200 1"), "brick");
}
