//! A whole game in a real window. Keys and mouse do the playing; commands only watch, and put a log
//! within reach.

use std::process::Command;

use crate::{screen::Screen, session::Session};

const PLAYING: &str = "playing";
/// On the inventory screen of an 800×450 window.
const FIFTH_SLOT: &str = "mousemove 321 343 click 1";
const RESULT: &str = "mousemove 399 143 click 1";
const GRID: [&str; 4] = [
    "mousemove 286 126 click 1",
    "mousemove 318 126 click 1",
    "mousemove 286 159 click 1",
    "mousemove 318 159 click 1",
];

/// Each answer takes a frame.
#[track_caller]
fn wait_for(session: &mut Session, line: &str, words: &str) {
    let mut answer = String::new();
    for _ in 0..120 {
        answer = session.try_run(line).unwrap_or_else(|refusal| refusal);
        if answer.contains(words) {
            return;
        }
    }
    panic!("`{line}` still says {answer:?}");
}

#[test]
fn from_the_title_to_a_crafted_table_a_saved_world_and_back() {
    let (screen, data) = (Screen::new("800x450"), tempfile::tempdir().unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_playfield"));
    command
        .args(["--menu", "--control", "--size", "800x450", "--data-dir"])
        .arg(data.path())
        .args([
            "--exec",
            "set voxel.streaming.view_distance 2",
            "--exec",
            "set voxel.horizon.distance 0",
            "--exec",
            "set shell.quality Low",
        ])
        .env("PLAYFIELD_CONTROL_DIR", data.path().join("control"));
    let mut client = screen.show(&mut command);
    let mut session = Session::join(screen, &mut client, &data.path().join("control"));
    wait_for(&mut session, "menu", "Singleplayer");
    session
        .act(&["search --sync --name Playfield windowfocus --sync key Return Return Tab 1 Return"]);
    // Until then the loading screen would take a click for itself.
    wait_for(&mut session, "menu", PLAYING);

    for line in [
        "setblock 0 150 0 bedrock",
        "setblock 0 151 0 log",
        "teleport 0.5 152 0.5",
        "look 0 -88",
    ] {
        session.run(line);
    }
    session.act(&["mousemove 400 200 click 1", "click 1", "mousedown 1"]);
    wait_for(&mut session, "inventory", "5: 1 log");
    session
        .act(&["mouseup 1 key e", FIFTH_SLOT, GRID[3], RESULT])
        .act(&GRID)
        .act(&[RESULT, "key Escape"]);
    wait_for(&mut session, "inventory", "5: 1 crafting_table");

    for line in ["setblock 0 152 -3 bedrock", "look 0 0"] {
        session.run(line);
    }
    session.act(&[
        "key 5 click 3",
        "click 3",
        "mousemove 189 343 click 1",
        "key Right Up Up Up Up Return e",
    ]);
    assert_eq!(session.run("getblock 0 152 -2"), "crafting_table");
    assert!(session.run("inventory").starts_with("1: 63 grass"));

    session.act(&["key Escape", "key Up Return"]);
    wait_for(&mut session, "menu", "Singleplayer");
    session.act(&["key Return Return"]);
    wait_for(&mut session, "menu", PLAYING);
    wait_for(
        &mut session,
        "inventory",
        "1: 63 grass, 2: 64 glowstone, 3: 64 dirt, 4: 64 glass",
    );
    session.act(&["mousemove 400 200 click 1", "click 3"]);
    let mut taken = (1..=9).filter_map(|cell| session.try_run(&format!("click grid {cell}")).ok());
    assert!(taken.any(|it| it == "carrying 1 grass"));
}
