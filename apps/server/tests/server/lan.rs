//! Beyond loopback, on a network that exists only in a namespace of the test's own.

use std::{
    env,
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use playfield::matchmaking::LanSearch;
use tempfile::tempdir;

use crate::{
    bots::outcome,
    process::{BINARY, PATIENCE, Server},
};

const INSIDE: &str = "PLAYFIELD_TEST_NAMESPACE";
const NETWORK: &str = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && ip link add near type veth peer name far \
    && ip address add 10.9.0.1/24 dev near && ip link set near up && ip link set far up";

fn in_namespace(script: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c", script]);
    command
}

#[track_caller]
fn wait_to_see(search: &mut LanSearch, wanted: &[&str]) {
    let start = Instant::now();
    loop {
        let shown = search
            .servers()
            .map(|it| format!("{} {} {} {}", it.title, it.game, it.address, it.is_lobby));
        let mut shown: Vec<_> = shown.collect();
        shown.sort();
        if shown == wanted {
            return;
        }
        assert!(start.elapsed() < PATIENCE, "{shown:?}");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn servers_are_discovered_and_a_lobby_insists_on_tls() {
    if env::var_os(INSIDE).is_none() {
        if !in_namespace(NETWORK).status().is_ok_and(|it| it.success()) {
            return eprintln!("skipped: this user cannot make a network namespace");
        }
        let mut again = in_namespace(&format!("{NETWORK} && exec \"$0\" lan::"));
        assert!(
            again
                .arg(env::current_exe().unwrap())
                .env(INSIDE, "1")
                .status()
                .unwrap()
                .success()
        );
        return;
    }
    let data = tempdir().unwrap();
    let start = |name: &str, flags: &str| {
        let mut command = Command::new(BINARY);
        command
            .args(flags.split(' '))
            .args(["--title", name, "--data-dir"])
            .arg(data.path().join(name));
        command.env("RUST_LOG", "warn");
        Server::spawn(command, data.path().into())
    };
    let _hidden = [
        start("Home", "--bind 127.0.0.1:4000"),
        start("Shy", "--bind 10.9.0.1:4001 --unlisted"),
    ];
    let (lobby, server) = (
        start("Den", "lobby --bind 0.0.0.0:4002 --players-per-address 2"),
        start("Zoë's", "--bind 10.9.0.1:4003"),
    );
    assert_eq!(lobby.address, "https://0.0.0.0:4002");
    let mut search = LanSearch::start().unwrap();
    let both = [
        "Den sandbox 10.9.0.1:4002 true",
        "Zoë's sandbox 10.9.0.1:4003 false",
    ];
    wait_to_see(&mut search, &both);
    server.stop();
    wait_to_see(&mut search, &both[..1]);

    let bots = |url| {
        let mut bots = Command::new(BINARY);
        bots.args([
            "bots",
            "--count",
            "3",
            "--seconds",
            "0",
            "--lobby",
            url,
            "--data-dir",
        ]);
        outcome(bots.arg(data.path()))
    };
    let crowd = bots("10.9.0.1:4002");
    assert_eq!(crowd["connected"], 2);
    assert_eq!(
        crowd["first_fault"],
        "2 players from your address are already here"
    );
    assert!(
        bots("http://10.9.0.1:4002")["first_fault"]
            .as_str()
            .unwrap()
            .contains("use https://")
    );
    let (mut plain, mut answer) = (TcpStream::connect("10.9.0.1:4002").unwrap(), String::new());
    plain.write_all(b"GET /v1/rooms HTTP/1.0\r\n\r\n").unwrap();
    plain.read_to_string(&mut answer).unwrap();
    assert!(
        answer.contains(" 400 ") && answer.contains("use https://"),
        "{answer}"
    );
}
