//! A host's calls to Agones. They go through a recorder, to the real local SDK server if
//! `PLAYFIELD_AGONES_SDK_SERVER` names that program, and otherwise to a stand-in for it.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use playfield_matchmaking::{Cause, Node};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{common::*, http::fetch, process::*};

fn status(game_port: u16) -> Value {
    json!({ "address": "127.0.0.1", "ports": [{ "name": "default", "port": game_port }] })
}

fn real_server(folder: &Path, game_port: u16, labels: &Value) -> Option<(Process, SocketAddr)> {
    let mut command = Command::new(env::var_os("PLAYFIELD_AGONES_SDK_SERVER")?);
    let resource = json!({ "kind": "GameServer", "metadata": { "labels": labels }, "status": status(game_port) });
    let (file, address) = (
        folder.join("gameserver.json"),
        SocketAddr::from(([127, 0, 0, 1], free_port())),
    );
    fs::write(&file, resource.to_string()).unwrap();
    command
        .args(["--local", "--address", "127.0.0.1", "--file"])
        .arg(file);
    for (flag, port) in [
        ("--http-port", address.port()),
        ("--grpc-port", free_port()),
        ("--health-port", free_port()),
    ] {
        command.arg(flag).arg(port.to_string());
    }
    let process = Process(command.stderr(Stdio::null()).spawn().unwrap());
    until("the SDK server listens", || {
        TcpStream::connect(address).is_ok()
    });
    Some((process, address))
}

fn stand_in(line: &str, body: &str, game_port: u16, labels: &Value) -> (u16, String) {
    let server = json!({ "object_meta": { "labels": labels }, "status": status(game_port) });
    match (line, body) {
        ("GET /gameserver", "") => (200, server.to_string()),
        ("POST /ready" | "POST /health" | "POST /allocate" | "POST /shutdown", "{}") => {
            (200, "{}".into())
        }
        _ => (404, "{}".into()),
    }
}

/// The request's method and path, and its body.
fn read_request(stream: &TcpStream) -> Option<(String, String)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let length = head
        .iter()
        .find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader
        .take(length.unwrap_or(0))
        .read_to_string(&mut body)
        .ok()?;
    Some((head.first()?.trim_end_matches(" HTTP/1.1").into(), body))
}

struct Pod {
    host: Option<Node>,
    lobby: Node,
    calls: Arc<Mutex<Vec<String>>>,
    real: Option<(Process, SocketAddr)>,
    _rest: (Redis, TempDir),
}

impl Pod {
    fn start(labels: Value) -> Self {
        let (data, redis, game_port) = (tempfile::tempdir().unwrap(), Redis::start(), free_port());
        let real = real_server(data.path(), game_port, &labels);
        let (recorder, calls) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            Arc::new(Mutex::new(Vec::new())),
        );
        let (upstream, record) = (real.as_ref().map(|it| it.1), calls.clone());
        let agones_port = Some(recorder.local_addr().unwrap().port());
        thread::spawn(move || {
            for mut stream in recorder.incoming().flatten() {
                let Some((line, body)) = read_request(&stream) else {
                    continue;
                };
                let own = || stand_in(&line, &body, game_port, &labels);
                let (status, answer) = upstream.map_or_else(own, |it| fetch(it, &line, "", &body));
                record.lock().unwrap().push(format!("{line} {status}"));
                write!(
                    stream,
                    "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{answer}",
                    answer.len()
                )
                .ok();
            }
        });
        let lobby = member(data.path(), "lobby", &redis.url()).start().unwrap();
        let mut options = member(data.path(), "host", &redis.url());
        let hosting = options.host.as_mut().unwrap();
        (hosting.agones_port, hosting.empty_time) = (agones_port, Duration::from_millis(500));
        options.bind = format!("127.0.0.1:{game_port}");
        Self {
            host: Some(options.start().unwrap()),
            lobby,
            calls,
            real,
            _rest: (redis, data),
        }
    }

    fn count(&self, call: &str) -> usize {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter(|it| **it == format!("POST /{call} 200"))
            .count()
    }

    #[track_caller]
    fn comes_to_be(&self, state: &str, call: &str) {
        until(state, || self.count(call) > 0);
        let shown = self
            .real
            .as_ref()
            .map(|it| fetch(it.1, "GET /gameserver", "", "").1);
        assert!(
            shown.as_ref().is_none_or(|it| it.contains(state)),
            "{shown:?}"
        );
    }

    fn has_drained(&self) -> bool {
        self.host.as_ref().unwrap().has_drained()
    }
}

#[test]
fn a_host_is_ready_then_allocated_and_shuts_down_after_its_last_room() {
    let mut pod = Pod::start(json!({ "other": "label" }));
    pod.comes_to_be("Ready", "ready");
    assert_eq!(pod.count("allocate"), 0);
    let ada = client(&pod.lobby.url(), "Ada");
    let sitter = Sitter::sit(&ada, &now(ada.quick_join("four")).unwrap());
    pod.comes_to_be("Allocated", "allocate");
    until("it has twice been healthy", || pod.count("health") >= 2);
    assert!(!pod.has_drained());
    drop(sitter);
    until("it has drained", || pod.has_drained());
    pod.host = None;
    assert_eq!(
        ["ready", "allocate", "shutdown"].map(|it| pod.count(it)),
        [1; 3]
    );
}

#[test]
fn a_host_that_its_fleet_has_labelled_drains() {
    let pod = Pod::start(json!({ "playfield-drain": "true" }));
    until("it has drained", || pod.has_drained());
    assert_refused(
        now(client(&pod.lobby.url(), "Ada").quick_join("four")),
        Cause::Unavailable,
        "shutting down",
    );
}
