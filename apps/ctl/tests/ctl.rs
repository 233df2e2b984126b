//! The real program, against apps in this process.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use bevy::prelude::*;
use playfield_core::{control::Control, prelude::*};
use serde_json::Value;

#[derive(Resource, Reflect, Default)]
struct Ship {
    /// How hard it pushes.
    #[reflect(@Limits(-10.0, 10.0), @Unit("N"))]
    thrust: f32,
    name: String,
    frames: u32,
}

fn app(folder: &Path) -> App {
    let mut app = App::new();
    app.insert_resource(Control::open(folder).unwrap())
        .add_plugins((MinimalPlugins, ControlPlugin))
        .add_settings::<Ship>("ship")
        .add_command(
            CommandSpec::new("never", ""),
            |_: In<Call<()>>| -> CommandResult { Ok(Reply::Later) },
        )
        .add_systems(Update, |mut ship: ResMut<Ship>| ship.frames += 1);
    app
}

/// The exit status, the output and the complaints.
fn ctl(folder: &Path, app: &mut App, words: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playfield-ctl"));
    command
        .args(words)
        .env("PLAYFIELD_CONTROL_DIR", folder)
        .stdin(Stdio::null());
    let running = std::thread::spawn(move || command.output().unwrap());
    while !running.is_finished() {
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let output = running.join().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().trim_end().to_owned();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn it_lists_gets_sets_runs_and_watches() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app(folder.path());
    let mut out = |words: &[&str]| {
        let (status, output, complaint) = ctl(folder.path(), app, words);
        assert_eq!(status, 0, "{complaint}");
        output
    };
    assert!(out(&["apps"]).contains(&std::process::id().to_string()));
    assert_eq!(out(&["set", "ship.thrust", "-2.1"]), "ship.thrust = -2.1");
    assert_eq!(
        out(&["list", "ship.t"]),
        "ship.thrust = -2.1 N (-10 to 10)  How hard it pushes."
    );
    let thrust: Value = out(&["get", "ship.thrust", "--json"]).parse().unwrap();
    assert_eq!(
        (&thrust["value"], &thrust["limits"][1], &thrust["unit"]),
        (&(-2.1).into(), &10.0.into(), &"N".into())
    );
    out(&["set", "ship.name", "Ærø \"007\""]);
    assert_eq!(out(&["get", "ship.name"]), "Ærø \"007\"");
    out(&["run", "set", "ambience.wind", "(1, 0, -2)"]);
    assert_eq!(
        out(&["--json", "run", "get ambience.wind.z"]),
        r#"{"answer":"-2.0"}"#
    );
    assert!(out(&["commands"]).contains("preset.save NAME"));
    let watched = out(&[
        "watch",
        "ship.thrust",
        "ship.frames",
        "--every",
        "0.01",
        "--count",
        "4",
    ]);
    assert_eq!(
        watched
            .lines()
            .map(|it| it.starts_with("ship.frames = "))
            .collect::<Vec<_>>(),
        [false, true, true, true]
    );
    assert!(out(&["completions", "bash"]).contains("screenshot"));
}

#[test]
fn each_kind_of_failure_has_its_own_status() {
    let (folder, empty) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let first = &mut app(folder.path());
    for (words, status, cause) in [
        (&["set", "ship.thrust", "11"][..], 1, "from -10 to 10"),
        (&["get", "ship.trust"], 1, "did you mean `ship.thrust`?"),
        (&["screenshot", "ship.png"], 1, "draw"),
        (&["get"], 2, "<PATH>"),
        (&["--app", "other", "list"], 3, "no app is `other`"),
        (&["run", "never", "--timeout", "0.2"], 4, "no answer"),
    ] {
        let outcome = ctl(folder.path(), first, words);
        assert!(
            outcome.0 == status && outcome.1.is_empty() && outcome.2.contains(cause),
            "{words:?}: {outcome:?}"
        );
    }
    let none = ctl(empty.path(), first, &["list", "--json"]);
    assert_eq!(
        (none.0, none.1.as_str()),
        (3, r#"{"error":"no app is running with --control"}"#)
    );
    let _second = app(folder.path());
    let both = ctl(folder.path(), first, &["list"]);
    assert!(both.0 == 3 && both.2.contains("with --app"));
}
