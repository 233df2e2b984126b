//! The lobby as any HTTP client sees it, held to its OpenAPI file.

use std::{
    collections::BTreeSet,
    fs,
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use playfield_matchmaking::{Cause, LobbyClient, Node, NodeOptions, Rate, RedisOptions};
use playfield_net::{KeyFolder, PlayerKey};
use serde_json::{Value, json};

use crate::common::*;

const FILE: &str = include_str!("../../openapi.json");

/// The status and the body.
pub fn fetch(address: SocketAddr, line: &str, token: &str, body: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(address).unwrap();
    let head = format!("Host: lobby\r\nConnection: close\r\nAuthorization: Bearer {token}");
    let request = format!(
        "{line} HTTP/1.1\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = String::new();
    // A refusal may come before all of the request has been read.
    stream.read_to_string(&mut answer).ok();
    (
        answer[9..12].parse().unwrap(),
        answer.split_once("\r\n\r\n").unwrap().1.into(),
    )
}

pub fn metric(node: &Node, name: &str) -> f64 {
    let (_, text) = fetch(node.address(), "GET /metrics", "", "");
    let value = text
        .lines()
        .find_map(|it| it.strip_prefix(&format!("playfield_{name} ")));
    value.unwrap().parse().unwrap()
}

/// Checks each request and answer against the file.
struct Caller {
    address: SocketAddr,
    token: String,
    file: Value,
    granted: BTreeSet<String>,
}

impl Caller {
    fn new(node: &Node) -> Self {
        Self {
            address: node.address(),
            token: String::new(),
            file: FILE.parse().unwrap(),
            granted: BTreeSet::new(),
        }
    }

    #[track_caller]
    fn check(&self, holder: &Value, value: &Value) {
        let mut schema = holder["content"]["application/json"]["schema"].clone();
        assert!(schema.is_object(), "the file has no schema for {value}");
        schema["components"] = self.file["components"].clone();
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.add_resource("urn:schema", schema).unwrap();
        let index = compiler.compile("urn:schema", &mut schemas).unwrap();
        schemas.validate(value, index).unwrap();
    }

    #[track_caller]
    fn call(&mut self, line: &str, body: Value) -> (u16, Value) {
        let text = if body.is_null() {
            String::new()
        } else {
            body.to_string()
        };
        let (status, answer) = fetch(self.address, line, &self.token, &text);
        let answer: Value = answer.parse().unwrap();
        let name = line.split('?').next().unwrap();
        let (method, path) = name.split_once(' ').unwrap();
        let operation = &self.file["paths"][path][method.to_lowercase()];
        let kind = if status / 100 == 4 {
            "4XX".into()
        } else {
            status.to_string()
        };
        self.check(&operation["responses"][kind], &answer);
        if status == 200 {
            if !body.is_null() {
                self.check(&operation["requestBody"], &body);
            }
            let needs_session = fetch(self.address, line, "", &text).0 == 401;
            assert_eq!(operation.get("security").is_some(), needs_session, "{line}");
            self.granted.insert(name.into());
        }
        (status, answer)
    }

    /// As the file says to.
    fn proof(&mut self, name: &str, certificate: &str) -> Value {
        let (key, (_, answer)) = (
            PlayerKey::from_phrase(name),
            self.call("GET /v1/challenge", Value::Null),
        );
        let challenge = answer["challenge"].as_str().unwrap();
        let text =
            format!("playfield lobby sign-in, version 1\n{certificate}\n{challenge}\n{name}");
        let (key, signature) = (
            BASE64.encode(key.public().0),
            BASE64.encode(key.sign(text.as_bytes())),
        );
        json!({ "name": name, "key": key, "challenge": challenge, "signature": signature })
    }

    fn sign_in(&mut self, name: &str) {
        let proof = self.proof(name, "");
        self.token = self.call("POST /v1/sessions", proof).1["token"]
            .as_str()
            .unwrap()
            .into();
    }
}

#[test]
fn the_openapi_file_is_true() {
    let (_data, node) = single_node(|_| {});
    let (_, served) = fetch(node.address(), "GET /openapi.json", "", "");
    if std::env::var_os("PLAYFIELD_WRITE_OPENAPI").is_some() {
        fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json"),
            &served,
        )
        .unwrap();
    }
    assert!(
        served.lines().eq(FILE.lines()),
        "run this test with PLAYFIELD_WRITE_OPENAPI=1"
    );

    let (ada, bo) = (client(&node.url(), "Ada"), client(&node.url(), "Bo"));
    let seats = duel([&ada, &bo]);
    let sitters = [Sitter::sit(&ada, &seats[0]), Sitter::sit(&bo, &seats[1])];
    sitters[0].win(Some(0));
    until("there is a leaderboard", || {
        now(bo.standing("duel")).unwrap().games == 1
    });

    let mut caller = Caller::new(&node);
    caller.sign_in("Ada");
    let party = caller.call("POST /v1/party", Value::Null).1["party"]["code"].take();
    let room = caller
        .call("POST /v1/rooms", json!({ "mode": "four", "title": "Ours" }))
        .1["room"]["code"]
        .take();
    let typed = format!(
        " {} ",
        room.as_str().unwrap().to_lowercase().replace('-', " ")
    );
    for (line, body, status) in [
        ("POST /v1/party/join", json!({ "code": party }), 200),
        ("POST /v1/join", json!({ "code": typed }), 200),
        ("POST /v1/quick-join", json!({ "mode": "four" }), 200),
        ("POST /v1/queue", json!({ "mode": "duel" }), 200),
        ("GET /v1/status?after=1", Value::Null, 200),
        ("GET /v1/modes", Value::Null, 200),
        (
            "GET /v1/rooms?mode=four&limit=200&offset=0",
            Value::Null,
            200,
        ),
        ("GET /v1/leaderboard?mode=duel", Value::Null, 200),
        ("GET /v1/standing?mode=duel", Value::Null, 200),
        ("DELETE /v1/queue", Value::Null, 200),
        ("DELETE /v1/party", Value::Null, 200),
        ("DELETE /v1/seat", Value::Null, 200),
        ("GET /v1/rooms?limit=201", Value::Null, 400),
        ("GET /v1/leaderboard", Value::Null, 400),
        ("POST /v1/join", json!({ "code": "OOOOOO" }), 400),
        ("POST /v1/join", json!({ "code": "AAA-AAA" }), 404),
        (
            "POST /v1/rooms",
            json!({ "mode": "four", "privat": true }),
            400,
        ),
        ("POST /v1/rooms", json!({ "mode": "duel" }), 403),
    ] {
        let answer = caller.call(line, body);
        assert_eq!(answer.0, status, "{line}: {}", answer.1);
    }
    let paths = caller.file["paths"].as_object().unwrap().iter();
    let described = paths.flat_map(|(path, it)| {
        it.as_object()
            .unwrap()
            .keys()
            .map(move |it| format!("{} {path}", it.to_uppercase()))
    });
    assert_eq!(caller.granted, described.collect());
}

#[test]
fn only_a_signed_challenge_gives_a_session() {
    let (_data, node) = single_node(|_| {});
    let mut caller = Caller::new(&node);
    let sound = caller.proof("Ada", "");
    let with = |field: &str, value: &Value| {
        let mut proof = sound.clone();
        proof[field] = value.clone();
        proof
    };
    let other = caller.proof("Bo", "");
    let relayed = caller.proof("Ada", &"0".repeat(64));
    for proof in ["name", "key", "challenge", "signature"]
        .map(|it| with(it, &other[it]))
        .into_iter()
        .chain([relayed])
    {
        assert_eq!(caller.call("POST /v1/sessions", proof).0, 401);
    }
    let marked_up = caller.proof("<b>", "");
    assert_eq!(caller.call("POST /v1/sessions", marked_up).0, 400);

    caller.sign_in("Ada");
    let mut forged = BASE64.decode(&caller.token).unwrap();
    *forged.last_mut().unwrap() ^= 1;
    for token in [
        BASE64.encode(forged),
        sound["challenge"].as_str().unwrap().into(),
    ] {
        assert_eq!(fetch(node.address(), "GET /v1/status", &token, "").0, 401);
    }
}

#[test]
fn bodies_requests_and_guesses_are_limited() {
    let hour = Duration::from_secs(3600);
    let (_data, node) = single_node(|it| {
        let lobby = it.lobby.as_mut().unwrap();
        (lobby.player_requests, lobby.wrong_codes.every) = (
            Rate {
                every: hour,
                burst: 20,
            },
            hour,
        );
    });
    let mut caller = Caller::new(&node);
    caller.sign_in("Ada");
    let post = |length| {
        fetch(
            node.address(),
            "POST /v1/quick-join",
            &caller.token,
            &format!("{:length$}", r#"{"mode":"four"}"#),
        )
    };
    let (allowed, refused) = (post(4096), post(4097));
    assert_eq!(
        (allowed.0, refused.0, refused.1.contains("4096 bytes")),
        (200, 413, true)
    );

    let bo = client(&node.url(), "Bo");
    let (right, wrong) = (
        now(bo.quick_join("four")).unwrap().room.code,
        "AAAAAA".parse().unwrap(),
    );
    for _ in 0..5 {
        now(bo.join(right)).unwrap();
        assert_refused(now(bo.join(wrong)), Cause::NotFound, "no room");
        assert_refused(now(bo.join_party(wrong)), Cause::NotFound, "no party");
    }
    // A new key does not help, and a right guess would tell too much.
    assert_refused(
        now(client(&node.url(), "Cy").join(right)),
        Cause::TooMany,
        "wrong codes",
    );
    (16..20).for_each(|_| _ = now(bo.status(None)).unwrap());
    assert_refused(now(bo.status(None)), Cause::TooMany, "slow down");
    assert_eq!(metric(&node, "responses_total{status=\"429\"}"), 2.0);
    assert_eq!(
        fetch(node.address(), "GET /health", "", ""),
        (200, r#"{"status":"ok"}"#.into())
    );
}

#[test]
fn a_lobby_that_changes_its_certificate_is_refused() {
    let (data, node) = single_node(|_| {});
    let (bind, keys) = (
        node.address().to_string(),
        KeyFolder(data.path().join("player")),
    );
    let ada = LobbyClient::new(&bind, "Ada", PlayerKey::from_phrase("Ada"), keys).unwrap();
    now(ada.quick_join("four")).unwrap();
    drop(node);
    // After a plain restart the client connects and signs in again by itself.
    let start = || {
        NodeOptions {
            bind: bind.clone(),
            ..options(data.path())
        }
        .start()
        .unwrap()
    };
    let node = start();
    now(ada.quick_join("four")).unwrap();
    drop(node);
    fs::remove_file(data.path().join("keys/server.pem")).unwrap();
    let _node = start();
    assert_refused(
        now(ada.quick_join("four")),
        Cause::Untrusted,
        "another certificate",
    );
}

#[test]
fn unsafe_ways_to_redis_are_refused_without_a_word_of_the_password() {
    let data = tempfile::tempdir().unwrap();
    // Names under `.invalid`, which are refused before they are looked up.
    for (url, words) in [
        ("rediss://store.invalid", "needs a password"),
        ("redis://:sesame@store.invalid", "needs TLS"),
        ("reddis://:sesame@store.invalid", "its URL is not like"),
        (
            &format!("redis://:sesame@127.0.0.1:{}", crate::process::free_port()),
            "127.0.0.1",
        ),
    ] {
        let redis = Some(RedisOptions::from(url));
        let shown = format!("{redis:?}")
            + &NodeOptions {
                redis,
                ..options(data.path())
            }
            .start()
            .err()
            .unwrap()
            .to_string();
        assert!(
            shown.contains(words) && !shown.contains("sesame"),
            "{shown}"
        );
    }
}
