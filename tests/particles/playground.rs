//! `--example particles` in a window. The sessions that it saves show what keys and mouse did.

use std::{
    env, fs,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use playfield::particles::ParticlePreset;

use crate::screen::Screen;

/// Presses Ctrl+S, and returns the session that comes of it.
fn save(screen: &Screen, folder: &Path, number: u32) -> ParticlePreset {
    screen.xdotool("key ctrl+s");
    let (start, file) = (
        Instant::now(),
        folder.join(format!("particles/{number}.now.ron")),
    );
    while !file.exists() {
        assert!(
            start.elapsed().as_secs() < 240,
            "session {number} was not saved"
        );
        thread::sleep(Duration::from_millis(50));
    }
    ParticlePreset::load(file).unwrap()
}

#[test]
fn keys_and_mouse_draw_undo_and_tune() {
    let (folder, screen) = (tempfile::tempdir().unwrap(), Screen::new("1100x600"));
    let scene = folder.path().join("bare.ron");
    fs::write(
        &scene,
        r#"(format: 1, settings: { "particles.system": { "dimensions": Two, "paused": true } })"#,
    )
    .unwrap();
    // `cargo test` builds the examples, beside the folder of the tests.
    let mut example = Command::new(
        env::current_exe()
            .unwrap()
            .with_file_name("../examples/particles"),
    );
    example
        .args(["--size", "1100x600", "--exec", "save first", "--data-dir"])
        .arg(folder.path())
        .arg("--import")
        .arg(scene);
    let mut playground = screen.show(&mut example);
    let start = Instant::now();
    while !folder.path().join("particles/sessions.ron").exists() {
        assert!(start.elapsed().as_secs() < 240 && playground.0.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(50));
    }
    screen.xdotool("search --sync --name Particles windowfocus --sync mousemove 500 300 sleep 1");

    // Each save also waits for the playground, however slow its frames are.
    screen.xdotool("key d mousedown 1 mousemove 605 300 mouseup 1");
    save(&screen, folder.path(), 2);
    screen.xdotool("key f mousemove 800 200 click 1");
    let drawn = save(&screen, folder.path(), 3);
    assert_eq!((drawn.particles.len(), drawn.joints.len()), (9, 8));
    assert!(
        drawn.particles[0].position.x < drawn.particles[5].position.x
            && drawn.particles[8].position.y > drawn.particles[0].position.y
    );

    // A click on a panel's switch, with the shape tool in hand, must not reach the scene.
    screen.xdotool("key ctrl+z mousemove 282 107");
    save(&screen, folder.path(), 4);
    screen.xdotool("click 1");
    // A save in the same frame as the click comes before it.
    save(&screen, folder.path(), 5);
    let undone = save(&screen, folder.path(), 6);
    assert_eq!((undone.particles.len(), undone.joints.len()), (6, 5));
    assert_eq!(undone.settings["particles.environment"]["enabled"], "true");
}
