//! Joining, being refused, reconnecting, bad messages, and recording.

use std::{fs, time::Instant};

use playfield_viewer::{
    Summary,
    prelude::*,
    tank_royale::{MAX_MESSAGE_BYTES, Server, testing::MockServer},
};

use crate::{HANDSHAKE, Viewer, capture, capture_path, gunzip};

#[test]
fn a_wrong_secret_shows_the_reason_and_the_viewer_tries_again() {
    let (server, mut viewer) = (MockServer::default(), Viewer::new(None));
    viewer.0.insert_resource(Watch::Server(Server {
        url: server.url(),
        secret: "sesame".into(),
    }));
    viewer.pass(0.0);
    let mut visitor = server.accept();
    let reply = visitor.greet(HANDSHAKE);
    assert_eq!(
        [&reply["type"], &reply["sessionId"], &reply["secret"]],
        ["ObserverHandshake", "s1", "sesame"]
    );
    let refused = Instant::now();
    visitor.refuse("Invalid secret");
    let shown = viewer.until(|it| it.phase == Phase::Connecting);
    assert!(shown.status.ends_with(": Invalid secret"));
    assert_eq!(viewer.notices(), "Invalid secret\n");
    assert!(viewer.pass(5.1).notices.is_empty());

    server.accept().greet(HANDSHAKE);
    assert!(refused.elapsed().as_secs() >= 5);
}

#[test]
fn a_server_that_never_answers_is_given_up() {
    let (server, mut viewer) = (MockServer::default(), Viewer::new(None));
    viewer.run(&format!("viewer.watch {}", server.url()));
    let _silent = server.accept_tcp();
    viewer.until(|it| it.status.ends_with("no answer in 3 s"));
}

#[test]
fn urls_are_taken_as_people_type_them() {
    for url in [
        "localhost:7654",
        " WS://localhost:7654/ ",
        "wss://example.com/tanks?a=b",
        "ws://[::1]:7654",
    ] {
        assert!(Server::new(url).is_ok(), "{url}");
    }
    for url in [
        "",
        "http://localhost:7654",
        "ws://",
        "ws://host:99999",
        "ws://two words",
    ] {
        assert!(Server::new(url).is_err(), "{url}");
    }
}

#[test]
fn the_unknown_is_ignored_and_the_malformed_counted() {
    let Some(mut lines) = capture("duel-2-rounds") else {
        return;
    };
    let tick = lines[50].clone();
    lines[50] = tick
        .replace(
            r#""events":["#,
            r#""results":"new","events":[{"type":"Meteor","bullet":3},"#,
        )
        .replace(",]", "]");
    lines[51] = lines[51].replace(r#""id":1,"#, r#""id": 1.0,"#);
    let unknown = [
        r#"{"results":7,"type":"Fireworks"}"#,
        r#"{"type":"TickEventForBot"}"#,
    ];
    let malformed = [
        "",
        "[1]",
        "{}",
        &tick[..500],
        &tick.replace(r#""x":"#, r#""x":"far","z":"#),
        &"[".repeat(100_000),
        r#"{"type":"GameEndedEventForObserver"}"#,
    ];
    lines.splice(
        60..60,
        unknown.iter().chain(&malformed).map(|it| it.to_string()),
    );

    let mut viewer = Viewer::new(None);
    let mut visitor = viewer.take(&lines);
    let shown = viewer.shown();
    assert_eq!(
        (shown.phase, shown.ticks, shown.skipped),
        (Phase::Results, 897, malformed.len() as u64)
    );

    // The viewer hangs up while this is being sent.
    _ = std::thread::spawn(move || visitor.send([" ".repeat(MAX_MESSAGE_BYTES + 1)])).join();
    viewer.until(|it| it.status.contains("limit of 16 MiB"));
}

#[test]
fn recordings_hold_what_the_official_recorder_keeps_and_survive_a_late_start() {
    let Some((duel, late)) = capture("duel-2-rounds").zip(capture("late-join")) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let mut viewer = Viewer::new(Some(folder.path()));
    viewer.run("set viewer.record true");
    let mut visitor = viewer.take(&duel);
    visitor.send(&duel[1..]);
    visitor.catch_up();
    let _visitor = viewer.take(&late);
    let late_summary = Summary::of(&viewer.shown());
    let _visitor = viewer.take(&duel[..100]);
    drop(viewer);

    let mut files: Vec<_> = fs::read_dir(folder.path().join("battles"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    files.sort();
    let official = gunzip(&capture_path("duel-2-rounds.battle").unwrap());
    assert!(files.len() == 4 && gunzip(&files[0]) == official && gunzip(&files[1]) == official);
    assert_eq!(Summary::of_file(&files[2]).unwrap(), (late_summary, None));
    assert_eq!(gunzip(&files[3]), official[..94]);
}
