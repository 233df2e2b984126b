use std::fs;

use bevy::prelude::*;
use playfield_core::oscillators::Oscillators;
use playfield_particles::prelude::*;
use playfield_playground::{Grip, SCENES, Sessions, Tool};

use crate::Table;

fn names(table: &Table) -> Vec<String> {
    table
        .0
        .world()
        .resource::<Sessions>()
        .names()
        .unwrap()
        .to_vec()
}

#[test]
fn every_scene_runs_and_takes_every_module() {
    let mut table = Table::new(tempfile::tempdir().unwrap().path());
    for (name, _) in SCENES {
        table.must(&format!("scene {name}"));
        table.wait(10);
        assert!(
            table.particles().iter().any(|it| it.velocity != Vec3::ZERO),
            "{name}"
        );
        table.must("clear");
        let modules = table.run("module ? on").unwrap_err();
        for module in modules
            .split_once("try ")
            .unwrap()
            .1
            .split(", ")
            .filter(|it| *it != "look")
        {
            table.must(&format!("module {module} on"));
        }
        assert_eq!(table.get::<ParticleStatus>().fault, None, "{name}");
    }
}

#[test]
fn a_session_comes_back_in_a_later_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::new(folder.path());
    table.must("scene hammock");
    table.wait(5);
    for line in [
        "set particles.system.Scene.paused true",
        "set playground.view.zoom 2",
        "oscillate particles.environment.Scene.drag 0 1 0.1",
    ] {
        table.must(line);
    }
    let start = table.counts();
    table.stroke(Tool::Shape, Grip::Left, &[(5.0, 3.0)]);
    let (particles, counts, name) = (table.particles(), table.counts(), r#"../Ærø: "net" \ 2"#);
    table.must(&format!("save {name}"));

    let mut later = Table::new(folder.path());
    assert_eq!(names(&later), [name]);
    later.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    later.must("load 1");
    assert!(later.particles() == particles && later.counts() == counts);
    assert_eq!(later.must("get playground.view.zoom"), "2.0");
    assert_eq!(
        later
            .0
            .world()
            .resource::<Oscillators>()
            .iter()
            .map(|it| it.0)
            .collect::<Vec<_>>(),
        ["particles.environment.Scene.drag"]
    );
    later.must("restart");
    assert_eq!(later.counts(), start);

    later.must("scene shoal");
    let shoal = later.counts();
    later.must("quickload 1");
    assert!(
        later.counts() == shoal
            && later.get::<Collisions>().enabled
            && !later.get::<Flock>().enabled
    );
}

#[test]
fn sessions_are_renamed_copied_moved_and_deleted_from_two_playgrounds() {
    let folder = tempfile::tempdir().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Table::bare(folder.path()));
    first.must("save one");
    for line in [
        "save two",
        "duplicate 1",
        "rename 2 the second",
        "reorder 3 1",
        "delete 2",
        "load 1",
    ] {
        second.must(line);
    }
    assert!(
        first
            .run("delete 1")
            .unwrap_err()
            .contains("another playground")
    );
    assert_eq!(names(&first), names(&second));
    assert_eq!(names(&second), ["one copy", "the second"]);
    assert_eq!(
        first.run("load 3").unwrap_err(),
        "there is no session 3; 2 are saved"
    );
    assert!(!folder.path().join("1.ron").exists());
}

#[test]
fn a_list_of_format_1_opens_and_a_damaged_or_newer_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let list = folder.path().join("sessions.ron");
    fs::write(
        folder.path().join("7.ron"),
        "(format: 1, spawners: [(count: 3)])",
    )
    .unwrap();
    let text = r#"(format: 1, sessions: [(name: "Old", file: 7, has_particles: false,
        view: (zoom: 2.0, pan: (0.0, 0.0, 0.0), yaw: 0.5, pitch: 0.4, inverted: true, grid: false))])"#;
    fs::write(&list, text).unwrap();
    let mut table = Table::new(folder.path());
    table.must("load 1");
    assert_eq!(
        (
            table.counts().0,
            table.must("get playground.view.inverted").as_str()
        ),
        (3, "true")
    );

    for (damaged, cause) in [
        (&text[..40], "sessions.ron:1:"),
        ("(format: 2)", "it has format 2"),
    ] {
        fs::write(&list, damaged).unwrap();
        assert!(table.run("save new").unwrap_err().contains(cause));
        assert_eq!(fs::read_to_string(&list).unwrap(), damaged);
    }
}

#[test]
fn an_export_and_a_link_open_the_same_scene() {
    let folder = tempfile::tempdir().unwrap();
    let (mut table, file) = (
        Table::bare(folder.path()),
        folder.path().join("my scene.ron"),
    );
    table.must("module flock on");
    table.must("set particles.flock.Scene.speed 7");
    table.stroke(Tool::Draw, Grip::Left, &[(0.0, 0.0), (1.01, 0.0)]);
    table.must(&format!("export {}", file.display()));
    assert!(
        table
            .run(&format!("export {}", file.display()))
            .unwrap_err()
            .contains("already exists")
    );
    for source in [table.must("share"), format!("\"{}\"", file.display())] {
        table.must("scene tide");
        table.must(&format!("open {source}"));
        assert_eq!((table.counts(), table.get::<Flock>().speed), ((6, 5), 7.0));
    }
}

#[test]
fn what_tools_did_is_exported_after_a_load_or_else_that_is_said() {
    let folder = tempfile::tempdir().unwrap();
    let (mut table, file) = (Table::new(folder.path()), folder.path().join("net.ron"));
    for line in [
        "scene hammock",
        "unpin",
        "save loose",
        "load 1",
        &format!("export {}", file.display()),
    ] {
        table.must(line);
    }
    assert!(
        table
            .must("share")
            .ends_with("as there are too many particles")
    );
    table.must(&format!("open {}", file.display()));
    assert!(table.particles().iter().all(|it| !it.pinned));
}

#[test]
fn pictures_and_party_s_exports_open_and_a_bad_file_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::bare(folder.path());
    let mut open = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        (
            table.run(&format!("open {}", folder.path().join(name).display())),
            table.particles(),
        )
    };
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 4, [0, 255, 0].into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let (_, picture) = open("Green.PNG", png.get_ref());
    assert!(picture.len() == 32 && picture.iter().all(|it| it.colour == Srgba::GREEN));

    for (name, text, cause) in [
        ("cut.png", "PNG", "cut.png: it is not a PNG"),
        (
            "typo.ron",
            r#"(format: 1, settings: { "particles.flok": {} })"#,
            "particles.flok",
        ),
        (
            "cut.json",
            "{\"modules\": ",
            "cut.json: its JSON is malformed",
        ),
        (
            "link.txt",
            "playfield://particles/!",
            "the link is not whole",
        ),
    ] {
        let (answer, after) = open(name, text.as_bytes());
        assert!(
            answer.as_ref().unwrap_err().contains(cause) && after == picture,
            "{answer:?}"
        );
    }
    let (answer, party) = open(
        "export.json",
        br#"{"environment": {"enabled": 1, "gravityStrength": 600}}"#,
    );
    assert!(
        answer.is_ok() && party.len() == 900 && party[0].velocity.y < 0.0,
        "{answer:?}"
    );
    let (answer, party) = open("more.json", br#"{"boundary": {"restitution": 0.5}}"#);
    assert!(answer.unwrap() == "applied more" && party[0].velocity.y < -15.0);
}
