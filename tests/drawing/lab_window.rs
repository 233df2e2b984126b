//! The example `lab_in_your_game` in a real window, with real keys and clicks. Its control endpoint
//! shows what they did.

use std::{env, process::Command};

use crate::{screen::Screen, session::Session};

const BALL: &str = "Ball/Transform.translation";

#[test]
fn a_stranger_opens_the_lab_picks_types_drags_saves_and_returns_to_play() {
    let (screen, folder) = (Screen::new("800x500"), tempfile::tempdir().unwrap());
    // `cargo test` builds the examples, beside the folder of the tests.
    let mut example = Command::new(
        env::current_exe()
            .unwrap()
            .with_file_name("../examples/lab_in_your_game"),
    );
    example
        .args(["--size", "800x500", "--control"])
        .env("PLAYFIELD_CONTROL_DIR", folder.path())
        .current_dir(folder.path());
    let mut game = screen.show(&mut example);
    let session = &mut Session::join(screen, &mut game, folder.path());
    session.act(&[
        "search --sync --onlyvisible --name game windowfocus",
        "key grave",
    ]);
    assert_eq!(session.get("lab.view"), "Overlay");

    // The ball, and then its Translation y.
    session.act(&[
        "mousemove 335 245",
        "click 1",
        "mousemove 668 315",
        "click 1",
        "type wasd",
        "key ctrl+a",
        "type 2",
        "key Return",
    ]);
    session.act(&["keydown d", "keyup d"]);
    assert_eq!(
        session.run("preset.diff"),
        format!("{BALL}: default -> (0.0,2.0,0.0)")
    );
    assert_eq!(session.get(&format!("{BALL}.x")), "0.0");
    session.act(&["key ctrl+z"]);
    assert_eq!(session.run("preset.diff"), "no difference");

    // The bar of `feel.speed`, to its end.
    session.act(&[
        "key bracketright",
        "mousemove 600 145",
        "mousedown 1",
        "mousemove 700 145",
        "mousemove 790 145",
        "mouseup 1",
        "key ctrl+s",
    ]);
    let saved = std::fs::read_to_string(folder.path().join("presets/tuned.ron")).unwrap();
    assert!(saved.contains("\"feel.speed\": 20.0"), "{saved}");

    session.act(&[
        "key n",
        "mousemove 300 150",
        "mousedown 1",
        "mousemove 500 150",
        "mouseup 1",
        "mousemove 400 375",
        "click 1",
        "type Quick",
        "key ctrl+Return",
    ]);
    let note = folder.path().join("notes/001-note");
    assert_eq!(
        std::fs::read_to_string(note.join("note.txt")).unwrap(),
        "Quick\n"
    );
    let frame = image::open(note.join("frame.png")).unwrap().into_rgb8();
    assert!(frame.pixels().filter(|it| it.0 == [255, 72, 96]).count() > 200);

    session.act(&["key grave", "keydown d", "keyup d"]);
    assert_eq!(session.get("lab.view"), "Closed");
    assert!(session.get(&format!("{BALL}.x")).parse::<f32>().unwrap() > 0.5);
    session.run("screenshot play.png");
    assert_eq!(
        image::image_dimensions(folder.path().join("play.png")).unwrap(),
        (800, 500)
    );
}
