//! Stored ratings and settings.

use std::{fs, path::Path};

use playfield_viewer::{Theme, model::Update, prelude::*, tank_royale::testing::MockServer};

use crate::{
    HANDSHAKE, Viewer, capture, capture_path,
    rules::{score, start},
};

/// Has "A" beat "B". Games that end in different totals are different games.
fn play(viewer: &Viewer, total: f64) {
    let link = viewer.link(Origin::Live);
    start(&link, &["A", "B"]);
    link.send(Update::MatchEnded(vec![
        score(1, "A", total, 1.0),
        score(2, "B", 0.0, 0.0),
    ]));
}

/// The games of `name`, as a viewer that starts now finds them.
fn stored_games(folder: &Path, name: &str) -> Option<u32> {
    Viewer::new(Some(folder))
        .shown()
        .ladder
        .book()
        .get(name)
        .map(|it| it.games)
}

#[test]
fn a_game_counts_once_and_a_replay_never() {
    let Some((late, full)) = capture("late-join").zip(capture("late-join-full-view")) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Viewer::new(Some(folder.path())));
    first.run("set viewer.ratings.show false");
    first.run(&format!(
        "viewer.replay {}",
        capture_path("teams.jsonl").unwrap().display()
    ));
    first.run("viewer.seek 9999");
    assert_eq!(
        (
            first.shown().phase,
            first.shown().ladder.book().iter().len()
        ),
        (Phase::Results, 0)
    );
    assert!(!folder.path().join("ratings.json").exists());

    let mut visitor = first.take(&full);
    visitor.send(full.last());
    visitor.catch_up();
    second.take(&late);
    assert_eq!(stored_games(folder.path(), "SpinBot"), Some(1));
    play(&first, 1.0);
    play(&second, 2.0);
    assert_eq!(stored_games(folder.path(), "A"), Some(2));
}

#[test]
fn results_show_how_far_a_percentile_moved() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut viewer) = (folder.path().join("web.json"), Viewer::new(None));
    let entry =
        |name, mu| format!(r#""{name}": {{"mu": {mu}, "sigma": 2, "version": "", "games": 60}}"#);
    fs::write(
        &file,
        format!(
            "{{{}}}",
            [
                entry("A", 25),
                entry("B", 25),
                entry("Top", 30),
                entry("Low", 20)
            ]
            .join(",")
        ),
    )
    .unwrap();
    assert_eq!(
        viewer.run(&format!("viewer.import {}", file.display())),
        "Imported 4 ratings"
    );
    play(&viewer, 1.0);
    let shown = viewer.shown();
    let [winner, loser] = [0, 1].map(|it| shown.game.results[it].change.unwrap());
    assert!(winner > 1.0 && loser < -1.0);
    assert!((shown.ladder.standing("A").percentile.unwrap() - 50.0 - winner).abs() < 1e-9);
}

#[test]
fn a_rejected_import_changes_nothing_and_a_reset_asks_and_keeps_a_copy() {
    let folder = tempfile::tempdir().unwrap();
    let (export, mut viewer) = (
        folder.path().join("my ratings.json"),
        Viewer::new(Some(folder.path())),
    );
    play(&viewer, 1.0);
    viewer.run(&format!("viewer.export {}", export.display()));
    let good = fs::read_to_string(&export).unwrap();
    fs::write(&export, good.replace(r#""games": 1"#, r#""games": "1""#)).unwrap();
    assert!(
        viewer
            .try_run(&format!("viewer.import {}", export.display()))
            .unwrap_err()
            .contains("`games`")
    );
    assert!(viewer.try_run("viewer.reset").is_err());
    assert_eq!(stored_games(folder.path(), "A"), Some(1));

    let answer = viewer.run("viewer.reset yes");
    assert_eq!(stored_games(folder.path(), "A"), None);
    let copy = folder.path().join(answer.rsplit(' ').next().unwrap());
    assert_eq!(
        viewer
            .run(&format!("viewer.import {}", copy.display()))
            .split('.')
            .next(),
        Some("Imported 2 ratings")
    );
    fs::write(&export, good).unwrap();
    viewer.run(&format!("viewer.import {}", export.display()));
    assert_eq!(stored_games(folder.path(), "A"), Some(1));
}

#[test]
fn an_unreadable_file_is_left_alone_and_gets_the_games_once_mended() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ratings.json");
    play(&Viewer::new(Some(folder.path())), 1.0);
    let good = fs::read_to_string(&file).unwrap();
    for bad in [
        &good[..40],
        &good.replace(r#""format": 1"#, r#""format": 2"#),
    ] {
        fs::write(&file, bad).unwrap();
        let mut viewer = Viewer::new(Some(folder.path()));
        assert!(viewer.notices().contains("ratings.json"));
        play(&viewer, 2.0);
        assert!(viewer.notices().contains("not being saved"));
        assert!(
            viewer
                .try_run(&format!("viewer.export {}.out", file.display()))
                .is_err()
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), bad);

        fs::write(&file, &good).unwrap();
        play(&viewer, 3.0);
        assert_eq!(stored_games(folder.path(), "A"), Some(3));
    }
}

#[test]
fn settings_are_stored_and_a_bad_one_falls_back_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.ron");
    let mut viewer = Viewer::new(Some(folder.path()));
    for change in [
        "theme Light",
        "scan_opacity 40",
        "ratings.algorithm TrueSkill",
        "url wss://a.example/?b=c",
    ] {
        viewer.run(&format!("set viewer.{change}"));
    }
    assert!(viewer.notices().contains("reset is advisable"));
    viewer.pass(1.0);
    let settings = |viewer: &Viewer| viewer.0.world().resource::<ViewerSettings>().clone();
    let mut next = Viewer::new(Some(folder.path()));
    assert_eq!(
        (settings(&next), next.notices()),
        (settings(&viewer), String::new())
    );

    fs::write(
        &file,
        fs::read_to_string(&file).unwrap().replace("40.0", "400"),
    )
    .unwrap();
    let mut next = Viewer::new(Some(folder.path()));
    assert_eq!(
        (settings(&next).scan_opacity, settings(&next).theme),
        (5.0, Theme::Light)
    );
    assert!(next.notices().contains("scan_opacity"));

    fs::write(&file, "(oops").unwrap();
    let mut next = Viewer::new(Some(folder.path()));
    assert_eq!(settings(&next), ViewerSettings::default());
    next.run("set viewer.debug true");
    next.pass(1.0);
    let mut files = fs::read_dir(folder.path())
        .unwrap()
        .map(|it| fs::read_to_string(it.unwrap().path()).unwrap());
    assert!(files.any(|it| it == "(oops"));
}

#[test]
fn the_stored_secret_goes_only_to_its_own_server() {
    let (folder, own, other) = (
        tempfile::tempdir().unwrap(),
        MockServer::default(),
        MockServer::default(),
    );
    let stored = format!(
        r#"(format: 1, secret: (url: "{0}", text: "sesame"), settings: {{"url": "{0}"}})"#,
        own.url()
    );
    fs::write(folder.path().join("settings.ron"), stored).unwrap();
    let mut viewer = Viewer::new(Some(folder.path()));
    assert!(!viewer.run("settings").contains("sesame"));
    viewer.run("viewer.watch");
    let mut first = own.accept();
    assert_eq!(first.greet(HANDSHAKE)["secret"], "sesame");

    viewer.run(&format!("set viewer.url {}", other.url()));
    assert_eq!(other.accept().greet(HANDSHAKE).get("secret"), None);
    first.await_hang_up();
}

#[test]
fn games_held_for_an_unreadable_file_join_the_backup_that_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    let (backup, mut viewer) = (
        folder.path().join("backup.json"),
        Viewer::new(Some(folder.path())),
    );
    play(&viewer, 1.0);
    viewer.run(&format!("viewer.export {}", backup.display()));
    fs::write(folder.path().join("ratings.json"), "torn").unwrap();
    play(&viewer, 2.0);
    viewer.run(&format!("viewer.import {}", backup.display()));
    assert_eq!(stored_games(folder.path(), "A"), Some(2));

    viewer.run("viewer.reset yes");
    play(&viewer, 2.0);
    assert_eq!(stored_games(folder.path(), "A"), Some(1));
}
