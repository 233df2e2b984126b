use std::{path::Path, process::Command};

use tempfile::tempdir;

use crate::client;

fn capturing(folder: &Path, lines: &[&str]) -> Command {
    let mut command = client();
    command
        .arg("--data-dir")
        .arg(folder)
        .arg("--capture")
        .arg(folder.join("view.png"));
    command
        .args(["--frames", "1"])
        .args(lines.iter().flat_map(|line| ["--exec", line]));
    command
}

/// The answer to each line.
#[track_caller]
fn play(folder: &Path, lines: &[&str]) -> Vec<String> {
    let output = capturing(folder, lines).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .skip(2)
        .map(String::from)
        .collect()
}

#[track_caller]
fn last_words(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{log}");
    log.lines().last().unwrap().into()
}

#[test]
fn a_scripted_round_is_drawn_and_is_there_after_a_restart() {
    let folder = tempdir().unwrap();
    let round = play(
        folder.path(),
        &[
            "walk 0.5",
            "look 90 -40",
            "give brick",
            "select brick",
            "place",
        ],
    );
    let placed = round[4].replace("placed", "getblock");
    assert_eq!(
        play(
            folder.path(),
            &["where", &placed, "set sandbox.hud.debug false"]
        )[..2],
        [&round[0], "brick"]
    );

    // The player still aims at the brick, amid green.
    let picture = image::open(folder.path().join("view.png"))
        .unwrap()
        .into_rgb8();
    assert_eq!(picture.dimensions(), (240, 135));
    let round_crosshair = (110..130).flat_map(|x| (58..76).map(move |y| (x, y)));
    let red = round_crosshair
        .filter(|&at| picture[at][0] > picture[at][1].saturating_add(10))
        .count();
    assert!(red > 100, "{red} red pixels");
}

#[test]
fn a_failed_command_ends_the_run_without_a_picture() {
    let folder = tempdir().unwrap();
    let message = last_words(&mut capturing(folder.path(), &["select cheese"]));
    assert!(message.starts_with("error: `select cheese`"), "{message}");
    assert!(!folder.path().join("view.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_gpu_or_a_display_it_says_so_and_makes_no_world() {
    let folder = tempdir().unwrap();
    let mut no_gpu = capturing(folder.path(), &[]);
    no_gpu
        .env("WGPU_BACKEND", "vulkan")
        .env("VK_DRIVER_FILES", folder.path().join("none.json"));
    assert!(last_words(&mut no_gpu).starts_with("error: no GPU was found"));

    let mut no_display = client();
    no_display
        .arg("--data-dir")
        .arg(folder.path())
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    assert!(last_words(&mut no_display).starts_with("error: there is no display"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
