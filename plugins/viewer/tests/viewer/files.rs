//! Reading and playing recordings.

use std::{fs, io::Write};

use playfield_viewer::{Summary, prelude::*, tank_royale::MAX_MESSAGE_BYTES};

use crate::{Viewer, capture, capture_path};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and(encoder.finish()).unwrap()
}

fn summarise(bytes: &[u8]) -> Result<(String, String), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let (summary, damage) = Summary::of_file(file.path()).map_err(|it| it.cause)?;
    Ok((summary.to_string(), damage.unwrap_or_default()))
}

const DUEL: &str = r#"{"ticks":897,"deaths":2,"state":"results","results":[{"place":1,"name":"SpinBot","totalScore":384},{"place":2,"name":"Track Fire","totalScore":168}]}"#;

#[test]
fn every_way_of_saving_a_recording_reads_alike() {
    let Some(lines) = capture("duel-2-rounds") else {
        return;
    };
    let official = fs::read(capture_path("duel-2-rounds.battle").unwrap()).unwrap();
    let (plain, windows) = (
        lines.join("\n"),
        format!("\u{feff}{}\r\n \r\n", lines.join("\r\n\r\n")),
    );
    let in_two_parts = [
        gzip(&plain.as_bytes()[..9999]),
        gzip(&plain.as_bytes()[9999..]),
    ]
    .concat();
    for bytes in [
        &official,
        plain.as_bytes(),
        windows.as_bytes(),
        &gzip(windows.as_bytes()),
        &in_two_parts,
    ] {
        assert_eq!(summarise(bytes), Ok((DUEL.into(), String::new())));
    }
}

#[test]
fn a_truncated_recording_plays_up_to_the_break_and_says_so() {
    let Some(lines) = capture("duel-2-rounds") else {
        return;
    };
    let (plain, whole_lines) = (lines.join("\n"), lines[..107].join("\n"));
    for end in [
        whole_lines.len(),
        whole_lines.len() + 1,
        whole_lines.len() + 300,
    ] {
        let (summary, damage) = summarise(&plain.as_bytes()[..end]).unwrap();
        assert_eq!(
            summary,
            r#"{"ticks":100,"deaths":0,"state":"battle","results":[]}"#
        );
        assert!(
            damage.contains("truncated") && !damage.contains("malformed"),
            "{damage}"
        );
    }
    let zipped = gzip(plain.as_bytes());
    let (summary, damage) = summarise(&zipped[..zipped.len() * 3 / 4]).unwrap();
    assert!(
        summary.contains(r#""deaths":1,"state":"battle""#) && damage.contains("truncated"),
        "{summary} {damage}"
    );
}

#[test]
fn bad_lines_are_skipped_and_a_file_of_nothing_else_is_refused() {
    let Some(mut lines) = capture("duel-2-rounds") else {
        return;
    };
    lines.splice(20..20, ["x".repeat(MAX_MESSAGE_BYTES + 9), "{oops".into()]);
    let damage =
        "Skipped 2 malformed messages, the first on line 21: longer than the limit of 16 MiB.";
    assert_eq!(
        summarise(lines.join("\n").as_bytes()),
        Ok((DUEL.into(), damage.into()))
    );
    for bytes in [&b""[..], b"hello\n", b"\x89PNG\r\n\xff", b"\x1f\x8b"] {
        assert!(
            summarise(bytes)
                .unwrap_err()
                .contains("no Tank Royale messages")
        );
    }
}

#[test]
fn a_late_recorders_file_plays_in_an_arena_that_holds_its_tanks() {
    let Some(lines) = capture("melee-8-bots") else {
        return;
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, lines[100..].join("\n")).unwrap();
    let mut viewer = Viewer::new(None);
    viewer.run(&format!("viewer.replay {}", file.path().display()));
    let shown = viewer.shown();
    assert_eq!(
        (shown.phase, shown.game.arena.to_array(), shown.roster.len()),
        (Phase::Battle, [1000.0; 2], 8)
    );
}

#[test]
fn playback_pauses_seeks_and_changes_speed() {
    let Some(path) = capture_path("duel-2-rounds.battle") else {
        return;
    };
    let mut viewer = Viewer::new(None);
    assert_eq!(
        viewer.try_run("viewer.pause").unwrap_err(),
        "no recording is playing"
    );
    assert_eq!(
        viewer.run(&format!("viewer.replay \"{}\"", path.display())),
        "Playing 897 turns"
    );
    let place = |it: &Broadcast| {
        it.game
            .turn
            .as_ref()
            .map(|turn| (turn.round, turn.number, it.blend))
            .unwrap()
    };
    assert_eq!(place(viewer.pass(0.25)), (1, 9, 0.5));
    viewer.run("viewer.speed 8");
    assert_eq!(place(viewer.pass(0.25)), (1, 69, 0.5));
    viewer.run("viewer.pause");
    assert_eq!(place(viewer.pass(0.25)), (1, 69, 0.5));

    viewer.run("viewer.seek 400");
    let first_visit = viewer.shown();
    assert_eq!(
        (
            place(&first_visit),
            first_visit.deaths,
            first_visit.feed.len()
        ),
        ((2, 13, 1.0), 1, 0)
    );
    viewer.run("viewer.seek 99999");
    assert_eq!(viewer.run("viewer.summary"), DUEL);
    viewer.run("viewer.seek 400");
    let (again, first_visit) = (viewer.shown().game, first_visit.game);
    assert_eq!(
        (again.turn, again.blasts, again.energy),
        (first_visit.turn, first_visit.blasts, first_visit.energy)
    );
}
