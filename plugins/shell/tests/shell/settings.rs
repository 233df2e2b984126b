use std::fs;

use bevy::{
    input::ButtonState,
    prelude::{GamepadButton::*, KeyCode::*, *},
};
use playfield_controls::{Device, prelude::*};
use playfield_core::prelude::*;
use playfield_shell::{Quality, ShellSettings, prelude::*};
use tempfile::tempdir;

use crate::rig::Rig;

fn settings(rig: &Rig) -> &ShellSettings {
    rig.world().resource()
}

/// Its field of view in degrees, and its turn for 10,000 counts of the mouse in radians.
fn camera(rig: &mut Rig) -> (f32, f32) {
    let world = rig.world_mut();
    match world
        .query::<(&Projection, &FirstPerson)>()
        .single(world)
        .unwrap()
    {
        (Projection::Perspective(lens), look) => (
            lens.fov.to_degrees().round(),
            (look.sensitivity * 1e4).round(),
        ),
        _ => unreachable!(),
    }
}

fn jump(rig: &Rig) -> [Option<Binding>; 2] {
    Device::ALL.map(|it| rig.world().resource::<Bindings>().get("walk.jump", it))
}

#[test]
fn every_device_changes_settings_which_apply_persist_and_reset() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    assert_eq!(camera(&mut rig), (70.0, 25.0));
    rig.click("Settings");
    rig.keys(&[ArrowDown]);
    rig.keys(&[ArrowRight; 25]);
    rig.click("Reduced motion");
    rig.click("Video");
    rig.buttons(&[DPadDown, DPadLeft, DPadDown, DPadDown, DPadRight]);

    let label = rig.find("Field of view");
    rig.click_at(label);
    assert_eq!(settings(&rig).field_of_view, 70);
    let track = rig.find("70°") + Vec2::X * 150.0;
    rig.point(track);
    rig.mouse(ButtonState::Pressed);
    rig.point(vec2(1270.0, 10.0));
    rig.mouse(ButtonState::Released);
    rig.point(track);
    assert_eq!(camera(&mut rig), (110.0, 50.0));
    rig.exit();

    let mut rig = Rig::stored_in(data.path());
    assert_eq!(
        (camera(&mut rig), settings(&rig).quality),
        ((110.0, 50.0), Quality::Medium)
    );
    assert_eq!(rig.world().resource::<UiScale>().0, 1.1);
    assert!(rig.world().resource::<ControlSettings>().reduced_motion);
    ["Settings", "Reset all", "Reset"]
        .iter()
        .for_each(|it| rig.click(it));
    assert_eq!(camera(&mut rig), (70.0, 25.0));
    rig.exit();
    assert_eq!(*settings(&Rig::stored_in(data.path())), default());
}

#[test]
fn a_rebound_key_shows_its_conflict_and_is_stored() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    ["Settings", "Controls", "Space"]
        .iter()
        .for_each(|it| rig.click(it));
    assert!(rig.shows("Press a key…"));
    rig.keys(&[Escape]);
    assert!(rig.screen() == "settings" && rig.shows("Space"));
    rig.keys(&[Enter, KeyW]);
    assert!(rig.shows("Same button as Forward") && rig.shows("Same button as Jump"));
    // The button that would close the screen is taken instead.
    rig.buttons(&[DPadRight, South, East]);
    assert_eq!(rig.screen(), "settings");
    rig.exit();
    let wanted = [Some(Binding::Key(KeyW)), Some(Binding::Pad(East))];
    assert_eq!(jump(&Rig::stored_in(data.path())), wanted);
}

#[derive(Component, Reflect, Default)]
struct Lamp {
    #[reflect(@Limits(0.0, 1.0))]
    glow: f32,
}

#[test]
fn a_games_setting_is_listed_and_restored_once_its_entity_exists() {
    let data = tempdir().unwrap();
    let start = || {
        let mut rig = Rig::with(data.path(), |app| {
            app.add_component_settings::<Lamp>("lamp")
                .add_preference(Preference::new("Game", "Glow", "lamp.Porch.glow"));
        });
        rig.click("Settings");
        assert!(!rig.shows("Glow"));
        rig.world_mut().spawn((Name::new("Porch"), Lamp::default()));
        rig.step(1);
        rig
    };
    let mut rig = start();
    assert!(
        rig.run("menu.set Glow 7")
            .unwrap_err()
            .contains("from 0 to 1")
    );
    assert_eq!(rig.run("menu.set Glow 0.25").unwrap(), "Glow: 25%");
    // With no clean exit.
    rig.step(15);
    assert_eq!(start().run("get lamp.Porch.glow").unwrap(), "0.25");
}

#[test]
fn a_damaged_or_newer_file_is_reported_and_not_lost() {
    let data = tempdir().unwrap();
    let path = data.path().join("shell.ron");
    let status_with = |text: &str| {
        fs::write(&path, text).unwrap();
        let mut rig = Rig::stored_in(data.path());
        let status = rig.status().to_owned();
        assert_eq!(*settings(&rig), default());
        rig.click("Settings");
        rig.click("Invert looking");
        rig.exit();
        status
    };
    let damaged = "(version: 1,\nname: Ada)";
    assert!(status_with(damaged).contains("shell.ron:2"));
    assert_eq!(
        fs::read_to_string(data.path().join("shell.ron.damaged-1")).unwrap(),
        damaged
    );

    let newer = "(version: 2, hats: 3)";
    assert!(status_with(newer).contains("newer version"));
    assert_eq!(fs::read_to_string(&path).unwrap(), newer);

    let odd = r#"(version: 1, settings: {"shell.field_of_view": "500", "other.game": "1"})"#;
    assert!(status_with(odd).contains("from 50 to 110"));
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        text.contains("other.game") && text.contains("invert_y"),
        "{text}"
    );
}

#[test]
fn the_largest_interface_fits_the_window() {
    let data = tempdir().unwrap();
    let mut rig = Rig::stored_in(data.path());
    rig.run("set shell.ui_scale 200").unwrap();
    for screen in ["title", "worlds", "servers", "settings", "name"] {
        rig.run(&format!("menu.open {screen}")).unwrap();
        rig.step(2);
        let inside = Rect::new(8.0, 8.0, 1272.0, 712.0);
        let strays: Vec<_> = rig
            .texts()
            .into_iter()
            .filter(|it| !inside.contains(it.1))
            .collect();
        assert_eq!(strays, []);
    }
    rig.click("Cancel");
    assert_eq!(rig.screen(), "title");
}

#[test]
fn two_windows_keep_each_others_changes() {
    let data = tempdir().unwrap();
    let [mut one, mut other] = [(); 2].map(|()| Rig::stored_in(data.path()));
    one.click("Settings");
    one.keys(&[ArrowDown]);
    one.keys(&[ArrowRight; 25]);
    other.click("Settings");
    other.click("Reduced motion");
    one.exit();
    other.exit();
    let mut rig = Rig::stored_in(data.path());
    assert_eq!(camera(&mut rig).1, 50.0);
    assert!(
        rig.world()
            .resource::<playfield_controls::ControlSettings>()
            .reduced_motion
    );
}
