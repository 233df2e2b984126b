use bevy::prelude::KeyCode::*;
use playfield_shell::{Profile, prelude::*};
use tempfile::tempdir;

use crate::rig::Rig;

fn add(rig: &mut Rig, name: &str, address: &str) {
    rig.click("Add server");
    rig.write(name);
    rig.keys(&[Tab]);
    rig.write(address);
    rig.keys(&[Enter]);
}

#[test]
fn servers_are_limited_sorted_stored_and_deleted() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.click("Multiplayer");
    add(&mut rig, &"z".repeat(40), &"a".repeat(200));
    add(&mut rig, "attic", "localhost:4000");
    add(&mut rig, "Nowhere", "");
    assert!(rig.status().starts_with("an address is like"));
    rig.exit();

    let mut rig = Rig::stored_in(data.path());
    rig.click("Multiplayer");
    let longest = format!("{}: {} | Delete", "z".repeat(32), "a".repeat(128));
    let rows = [
        "attic: localhost:4000 | Delete",
        "This computer: 127.0.0.1:3210",
        &longest,
    ];
    assert!(rig.run("menu").unwrap().contains(&rows.join("\n")));
    rig.run("menu.press Delete attic").unwrap();
    rig.click("Delete");
    assert!(rig.screen() == "servers" && !rig.shows("attic"));
}

#[test]
fn a_failure_shows_in_the_list_and_a_password_is_asked_for() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    let join = |password: Option<&str>| ShellRequest::Join {
        address: "127.0.0.1:3210".into(),
        password: password.map(String::from),
    };
    rig.keys(&[ArrowDown, Enter, Enter]);
    rig.shell().fail("nobody answered");
    rig.step(1);
    assert!(rig.screen() == "servers" && rig.shows("Nobody answered"));

    rig.keys(&[Enter]);
    rig.shell().fail("the server needs a password");
    rig.write("hunter2");
    assert!(rig.shows("•••••••"));
    rig.keys(&[Enter]);
    assert_eq!(
        rig.heard::<ShellRequest>(),
        [join(None), join(None), join(Some("hunter2"))]
    );
}

#[test]
fn the_name_is_checked_and_stored() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.click("Playing as Player");
    rig.write(" Zoë!");
    rig.keys(&[Enter]);
    assert!(rig.status().starts_with("a name is"));
    rig.keys(&[Backspace, Enter]);
    rig.exit();
    let rig = Rig::stored_in(data.path());
    assert_eq!(rig.world().resource::<Profile>().name(), "Player Zoë");
}
