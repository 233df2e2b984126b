//! The real `playfield-observer` process.

#[cfg(target_os = "linux")]
#[path = "../../../../tests/particles/screen.rs"]
mod screen;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/drawing/session.rs"]
mod session;
#[cfg(target_os = "linux")]
mod window;

use std::{fs, path::Path, process::Command};

const HANDSHAKE: &str = r#"{"sessionId":"s1","type":"ServerHandshake"}"#;
const START: &str = r#"{"gameSetup":{"arenaWidth":800,"arenaHeight":600},"participants":[{"id":1,"name":"A"},{"id":2,"name":"B"}],"type":"GameStartedEventForObserver"}"#;
const END: &str = r#"{"results":[{"id":1,"name":"A","totalScore":9},{"id":2,"name":"B","totalScore":4}],"type":"GameEndedEventForObserver"}"#;
const SUMMARY: &str = r#"{"ticks":400,"deaths":0,"state":"results","results":[{"place":1,"name":"A","totalScore":9},{"place":2,"name":"B","totalScore":4}]}"#;

fn game() -> Vec<String> {
    let tick = |turn| {
        format!(
            r#"{{"roundNumber":1,"turnNumber":{turn},"botStates":[],"type":"TickEventForObserver"}}"#
        )
    };
    [START.into()]
        .into_iter()
        .chain((1..=400).map(tick))
        .chain([END.into()])
        .collect()
}

fn observer(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playfield-observer"));
    command
        .current_dir(folder)
        .args(["--data-dir", "."])
        .env_remove("DISPLAY")
        .env_remove("PLAYFIELD_SECRET");
    command
}

/// Whether it succeeded, and what it wrote to its two streams.
fn run(folder: &Path, arguments: &str) -> (bool, String, String) {
    let output = observer(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.success(), out, error)
}

#[test]
fn a_summary_is_one_line_and_stores_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, text) = (folder.path(), game().join("\n"));
    fs::write(folder.join("whole"), &text).unwrap();
    fs::write(folder.join("cut"), &text[..text.len() - 9]).unwrap();
    assert_eq!(
        run(folder, "--replay whole --summary"),
        (true, format!("{SUMMARY}\n"), String::new())
    );

    let (is_fine, out, error) = run(folder, "--replay cut --summary");
    assert!(
        is_fine && out.contains(r#""state":"battle""#) && error.contains("truncated"),
        "{out}{error}"
    );
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
}

#[test]
fn bad_arguments_name_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, cause) in [
        ("--replay absent", "cannot play absent"),
        ("--summary", "--replay"),
        ("http://host", "ws://localhost:7654"),
    ] {
        let (is_fine, _, error) = run(folder.path(), arguments);
        assert!(!is_fine && error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn a_logo_that_is_too_large_leaves_the_stored_one() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    image::GrayImage::new(8, 8)
        .save(folder.join("good.png"))
        .unwrap();
    image::GrayImage::new(8193, 1)
        .save(folder.join("wide.png"))
        .unwrap();
    fs::write(folder.join("game"), START).unwrap();
    let output = observer(folder)
        .args("--replay game --capture out.png --size 64x36 --exec".split(' '))
        .args(["viewer.logo good.png", "--exec", "viewer.logo wide.png"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("limit of 8192 pixels"));
    assert_eq!(
        fs::read(folder.join("viewer/logo.png")).unwrap(),
        fs::read(folder.join("good.png")).unwrap()
    );
}
