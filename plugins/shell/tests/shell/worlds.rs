use std::fs::{self, File};

use bevy::prelude::{GamepadButton::*, KeyCode::*};
use playfield_shell::{SavedWorld, prelude::*};
use tempfile::tempdir;

use crate::rig::Rig;

#[track_caller]
fn played(rig: &mut Rig) -> SavedWorld {
    match &rig.heard::<ShellRequest>()[..] {
        [ShellRequest::Play(Some(world))] => world.clone(),
        other => panic!("{other:?}, with the status `{}`", rig.status()),
    }
}

#[test]
fn keys_make_a_world_with_a_seed_and_the_next_gets_a_number() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.keys(&[Enter, Enter, Tab]);
    rig.write("12x");
    rig.keys(&[Enter]);
    assert!(rig.status().starts_with("a seed is a whole number"));
    rig.keys(&[Backspace, Enter]);
    let first = played(&mut rig);
    assert_eq!(
        (&*first.name, first.seed, rig.screen()),
        ("New World", Some(12), "loading")
    );
    assert_eq!(SavedWorld::at(&first.folder), first);

    rig.shell().end();
    rig.keys(&[Enter, ArrowDown, Enter, Enter]);
    let second = played(&mut rig);
    assert_eq!(second.name, "New World 2");
    assert!(second.seed.is_some() && second.folder != first.folder);
}

#[test]
fn a_name_is_cut_at_24_must_be_new_and_stays_inside_the_folder() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    let create = |rig: &mut Rig, name: &str| {
        rig.run("menu.open worlds").unwrap();
        rig.click("Create world");
        rig.keys(&[Backspace; 9]);
        rig.write(name);
        rig.click("Create");
    };
    create(&mut rig, "  ");
    assert_eq!(rig.status(), "give the world a name");
    let name = format!("../../{}", "é".repeat(30));
    create(&mut rig, &name);
    let world = played(&mut rig);
    assert_eq!(world.name.chars().count(), 24);
    assert_eq!(world.folder, data.path().join("worlds/world"));
    rig.shell().end();
    create(&mut rig, &name);
    assert!(rig.status().starts_with("there is already a world"));
}

#[test]
fn a_gamepad_types_a_name_on_the_screen() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.buttons(&[South, South, South]);
    assert_eq!(rig.screen(), "keyboard");
    rig.buttons(&[West; 5]);
    // "q", then Shift, "W" and Done.
    rig.buttons(&[DPadDown, South, DPadUp, DPadUp, South]);
    rig.buttons(&[
        DPadUp, DPadUp, DPadUp, South, DPadUp, DPadUp, DPadLeft, South,
    ]);
    rig.buttons(&[DPadDown, DPadDown, South]);
    assert_eq!(played(&mut rig).name, "New qW");
}

#[test]
fn a_world_without_a_description_is_listed_and_a_damaged_one_is_kept() {
    let data = tempdir().unwrap();
    let [old, damaged] = ["default", "home"].map(|it| data.path().join("worlds").join(it));
    fs::create_dir_all(&old).unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.click("Singleplayer");
    rig.click("default");
    assert_eq!(played(&mut rig).folder, old);

    rig.shell().fail("it is open elsewhere");
    fs::create_dir(&damaged).unwrap();
    fs::write(damaged.join("about.ron"), "(name:").unwrap();
    rig.step(1);
    assert!(rig.shows("It is open elsewhere") && !rig.shows("home"));
    rig.click("Refresh");
    assert!(rig.run("menu").unwrap().contains("about.ron:1"));
    rig.click("home");
    assert_eq!(played(&mut rig).folder, damaged);
    assert_eq!(
        fs::read_to_string(damaged.join("about.ron")).unwrap(),
        "(name:"
    );
}

#[test]
fn deleting_asks_first_and_spares_a_world_that_is_open() {
    let data = tempdir().unwrap();
    let folder = data.path().join("worlds/home");
    fs::create_dir_all(&folder).unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.keys(&[Enter, ArrowRight, Enter, Enter]);
    assert!(rig.screen() == "worlds" && folder.exists());

    let lock = File::create(folder.join("world.lock")).unwrap();
    lock.lock().unwrap();
    rig.keys(&[Enter, ArrowRight, Enter]);
    assert_eq!(rig.status(), "home is open in another program");
    drop(lock);
    rig.keys(&[Enter, ArrowRight, Enter]);
    assert!(!folder.exists() && rig.shows("No worlds yet"));

    fs::create_dir_all(folder.join("backup")).unwrap();
    rig.run("menu.press Refresh").unwrap();
    rig.run("menu.press Delete home").unwrap();
    rig.keys(&[ArrowRight, Enter]);
    assert_eq!(rig.status(), "home holds other folders, and is no world");
}

#[test]
fn a_long_list_follows_the_wheel_and_a_held_stick() {
    let data = tempdir().unwrap();
    for number in 10..50 {
        let folder = data.path().join(format!("worlds/w{number}"));
        fs::create_dir_all(folder).unwrap();
    }
    let mut rig = Rig::stored_in(data.path());
    rig.click("Singleplayer");
    assert!(rig.shows("w10") && !rig.shows("w49"));
    rig.wheel(-100.0);
    assert!(rig.shows("w49") && !rig.shows("w10"));

    rig.lean(bevy::prelude::GamepadAxis::LeftStickY, -1.0);
    rig.step(50);
    rig.lean(bevy::prelude::GamepadAxis::LeftStickY, 0.0);
    rig.step(1);
    let shown = rig.texts();
    rig.buttons(&[South]);
    let name = played(&mut rig).name;
    assert!(
        ("w20".."w40").contains(&&*name) && shown.iter().any(|it| it.0 == name),
        "{name}"
    );
}
