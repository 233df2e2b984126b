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

use serde_json::json;

use crate::{common::*, http::fetch, process::*};

fn real_server(folder: &Path, game_port: u16) -> Option<(Process, SocketAddr)> {
    let mut command = Command::new(env::var_os("PLAYFIELD_AGONES_SDK_SERVER")?);
    let status =
        json!({ "address": "127.0.0.1", "ports": [{ "name": "default", "port": game_port }] });
    let (file, address) = (
        folder.join("gameserver.json"),
        SocketAddr::from(([127, 0, 0, 1], free_port())),
    );
    fs::write(
        &file,
        json!({ "kind": "GameServer", "status": status }).to_string(),
    )
    .unwrap();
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

fn stand_in(line: &str, body: &str, game_port: u16) -> (u16, String) {
    let port = json!({ "name": "default", "port": game_port });
    match (line, body) {
        ("GET /gameserver", "") => (
            200,
            json!({ "status": { "address": "127.0.0.1", "ports": [port] } }).to_string(),
        ),
        ("POST /ready" | "POST /health" | "POST /allocate" | "POST /shutdown", "{}") => {
            (200, "{}".into())
        }
        _ => (404, "{}".into()),
    }
}

/// The request's method and path, and its body.
fn read_request(stream: &TcpStream) -> (String, String) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader)
        .lines()
        .map(Result::unwrap)
        .take_while(|it| !it.is_empty())
        .collect();
    let length = head
        .iter()
        .find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader
        .take(length.unwrap_or(0))
        .read_to_string(&mut body)
        .unwrap();
    (head[0].trim_end_matches(" HTTP/1.1").into(), body)
}

#[test]
fn a_host_is_ready_then_allocated_and_shuts_down_after_its_last_room() {
    let (data, redis, game_port) = (tempfile::tempdir().unwrap(), Redis::start(), free_port());
    let real = real_server(data.path(), game_port);
    let (recorder, calls) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        Arc::new(Mutex::new(Vec::new())),
    );
    let (upstream, record) = (real.as_ref().map(|it| it.1), calls.clone());
    let agones_port = Some(recorder.local_addr().unwrap().port());
    thread::spawn(move || {
        for mut stream in recorder.incoming().flatten() {
            let (line, body) = read_request(&stream);
            let (status, answer) = upstream.map_or_else(
                || stand_in(&line, &body, game_port),
                |it| fetch(it, &line, "", &body),
            );
            record.lock().unwrap().push(format!("{line} {status}"));
            write!(
                stream,
                "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{answer}",
                answer.len()
            )
            .ok();
        }
    });
    let steps = || {
        let calls = calls.lock().unwrap();
        calls
            .iter()
            .filter(|it| *it != "POST /health 200")
            .cloned()
            .collect::<Vec<_>>()
    };
    let assert_state = |state: &str| {
        let shown = upstream.map(|it| fetch(it, "GET /gameserver", "", "").1);
        assert!(
            shown.as_ref().is_none_or(|it| it.contains(state)),
            "{shown:?}"
        );
    };

    let lobby = member(data.path(), "lobby", &redis.url()).start().unwrap();
    let mut options = member(data.path(), "host", &redis.url());
    let hosting = options.host.as_mut().unwrap();
    (hosting.agones_port, hosting.empty_time) = (agones_port, Duration::from_millis(500));
    options.bind = format!("127.0.0.1:{game_port}");
    let host = options.start().unwrap();
    until("it is ready", || steps().len() == 2);
    assert_state("Ready");

    let ada = client(&lobby.url(), "Ada");
    let seat = now(ada.quick_join("four")).unwrap();
    assert_eq!(seat.address, Some(format!("127.0.0.1:{game_port}")));
    let sitter = Sitter::sit(&ada, &seat);
    until("it is allocated, and has twice been healthy", || {
        steps().len() == 3 && calls.lock().unwrap().len() >= 5
    });
    assert_state("Allocated");
    assert!(!host.has_drained());
    drop(sitter);
    until("it has drained", || host.has_drained());
    drop(host);
    assert_eq!(
        steps(),
        [
            "GET /gameserver 200",
            "POST /ready 200",
            "POST /allocate 200",
            "POST /shutdown 200"
        ]
    );
}
