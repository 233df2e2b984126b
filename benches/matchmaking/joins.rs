//! Quick joins by as many different players, with 10,000 rooms listed.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader},
    net::{SocketAddr, TcpListener},
    path::Path,
    process::{Child, Command as Program, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use playfield::{
    matchmaking::{
        Node, NodeOptions, RoomList, Seat,
        directory::{Command, *},
    },
    net::PlayerKey,
    prelude::*,
};
use playfield_benches::report::{Against, Report};
use serde_json::{Value, json};

use crate::http::{get, request, send_all};

const ROOMS: u32 = 10_000;
const SEATS: u16 = 16;
const JOINS: usize = 80_000;
/// Colyseus is given fewer, so that it is done before its first reservations lapse.
const PEER_JOINS: usize = 2000;
const HOST: HostId = HostId(1);

struct Other(Child);

impl Drop for Other {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Starts `program`, and waits for a line of its output that holds `ready`.
fn start(program: &mut Program, ready: &str) -> Option<Other> {
    let mut other = Other(program.stdout(Stdio::piped()).spawn().ok()?);
    let mut lines = BufReader::new(other.0.stdout.as_mut()?).lines();
    lines
        .any(|it| it.is_ok_and(|it| it.contains(ready)))
        .then_some(other)
}

fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
}

/// From one to seven.
fn players_in(room: u32) -> u32 {
    1 + room % 7
}

fn report_of(rooms: Vec<RoomReport>) -> Command {
    Command::Report(playfield::matchmaking::directory::Report {
        host: HOST,
        is_draining: false,
        rooms,
        ended: Vec::new(),
        idle: Vec::new(),
    })
}

/// As a host would that ran them all.
fn list_rooms(node: &Node, data: &Path) {
    let (mode, mut rng) = (Mode::casual("game", SEATS), Rng::new(1));
    let host = HostInfo {
        id: HOST,
        address: Some("host.example:3210".into()),
        certificate: "0".repeat(64),
        capacity: ROOMS,
        packs: false,
        modes: vec![mode.clone()],
    };
    let key = PlayerKey::load_or_create_file(&data.join("keys/host.pem")).unwrap();
    node.submit(host.signed_by(&key)).unwrap();
    let room = |number| RoomReport {
        spec: RoomSpec::new(mode.clone(), &mut rng),
        present: (0..players_in(number))
            .map(|it| (Identity((8 * number + it).into()), false))
            .collect(),
        is_open: true,
    };
    node.submit(report_of((0..ROOMS).map(room).collect()))
        .unwrap();
}

fn sign_in_all(server: SocketAddr) -> Vec<String> {
    let field = |json: &[u8], name: &str| {
        serde_json::from_slice::<Value>(json).unwrap()[name]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let (key, challenge) = (
        PlayerKey::from_phrase("bench"),
        field(get(server, "/v1/challenge").as_bytes(), "challenge"),
    );
    let proofs = (0..JOINS).map(|number| {
        let name = format!("p{number}");
        let signature = key
            .sign(format!("playfield lobby sign-in, version 1\n\n{challenge}\n{name}").as_bytes());
        let (key, signature) = (BASE64.encode(key.public().0), BASE64.encode(signature));
        let proof =
            json!({ "name": name, "key": key, "challenge": challenge, "signature": signature });
        request("POST /v1/sessions", "", &proof.to_string())
    });
    let (sessions, _) = send_all(server, proofs.collect());
    sessions.iter().map(|it| field(it, "token")).collect()
}

/// Microseconds for each quick join, and for each request of an empty route.
fn time_ours(redis: Option<&str>) -> (f64, f64) {
    let data = tempfile::tempdir().unwrap();
    let options = NodeOptions {
        bind: "127.0.0.1:0".into(),
        data: data.path().into(),
        redis: redis.map(Into::into),
        ..NodeOptions::default()
    };
    let node = &options.start().unwrap();
    let (server, tokens) = (node.address(), sign_in_all(node.address()));
    list_rooms(node, data.path());
    thread::scope(|scope| {
        let (_running, stop) = mpsc::channel::<()>();
        scope.spawn(move || {
            while stop.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                node.submit(report_of(Vec::new())).unwrap();
            }
        });
        let all = |line, body| tokens.iter().map(|it| request(line, it, body)).collect();
        let (_, empty) = send_all(server, all("GET /health", ""));
        let (seats, join) = send_all(server, all("POST /v1/quick-join", r#"{"mode":"game"}"#));

        let mut given = HashMap::<_, u16>::new();
        for seat in seats
            .iter()
            .map(|it| serde_json::from_slice::<Seat>(it).unwrap())
        {
            *given.entry(seat.room.code).or_default() += 1;
            assert!(seat.room.players <= SEATS);
        }
        let listed: RoomList = serde_json::from_str(&get(server, "/v1/rooms")).unwrap();
        let before: u32 = (0..ROOMS).map(players_in).sum();
        assert!(listed.total == ROOMS && given.values().all(|&it| it < SEATS));
        assert_eq!(node.directory().counts()[2], before as usize + JOINS);
        (join, empty)
    })
}

/// If `PLAYFIELD_COLYSEUS` names a folder in which npm has installed it.
fn time_colyseus() -> Option<f64> {
    let (folder, server) = (std::env::var_os("PLAYFIELD_COLYSEUS")?, free_address());
    let mut node = Program::new("node");
    node.args([
        "--input-type=module",
        "--eval",
        include_str!("colyseus.mjs"),
    ])
    .current_dir(folder);
    node.args([server.port().into(), ROOMS, SEATS.into()].map(|it| it.to_string()));
    let _running = start(&mut node, "ready").expect("Colyseus starts");
    let join =
        request("POST /matchmake/joinOrCreate/game", "", "{}").replace("Authorization", "X-Unused");
    let (seats, micros) = send_all(server, vec![join; PEER_JOINS]);
    assert!(
        seats
            .iter()
            .all(|it| String::from_utf8_lossy(it).contains("sessionId"))
    );
    Some(micros)
}

pub fn run(report: &Report) {
    if !report.wants("quick_join") {
        return;
    }
    let (join, empty) = time_ours(None);
    report.add("quick_join", 1e6 / join, "/s", Against::Nothing);
    report.add(
        "quick_join_each",
        join,
        "µs",
        Against::Peer("the empty route", empty),
    );
    if let Some(theirs) = time_colyseus() {
        report.add(
            "quick_join_peer",
            join,
            "µs",
            Against::Peer("Colyseus", theirs),
        );
    }

    let (folder, address) = (tempfile::tempdir().unwrap(), free_address());
    let mut redis = Program::new("redis-server");
    redis.args([
        "--bind",
        "127.0.0.1",
        "--appendonly",
        "yes",
        "--save",
        "",
        "--port",
    ]);
    redis
        .arg(address.port().to_string())
        .current_dir(folder.path());
    if let Some(_running) = start(&mut redis, "Ready to accept") {
        let (join, _) = time_ours(Some(&format!("redis://{address}")));
        report.add("quick_join_redis", 1e6 / join, "/s", Against::Nothing);
    }
}
