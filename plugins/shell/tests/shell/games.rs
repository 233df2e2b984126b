use bevy::{
    prelude::{GamepadButton::*, KeyCode::*, *},
    window::WindowCloseRequested,
};
use playfield_controls::prelude::*;
use playfield_core::prelude::*;
use playfield_shell::{MenuSound, Phase, prelude::*};

use crate::rig::{Rig, record};

fn at_title() -> Rig {
    Rig::new(|app| {
        let entry = PauseEntry {
            label: "Wave",
            command: "wave",
            is_offered: |_| true,
        };
        let wave = |_: In<Call<()>>| -> CommandResult { Ok(Reply::done("you wave")) };
        app.add_plugins(ShellPlugin::new("Test"))
            .add_command(CommandSpec::new("wave", "Waves"), wave)
            .add_pause_entry(entry);
        record::<MenuSound>(record::<ShellRequest>(app));
    })
}

fn playing() -> Rig {
    let mut rig = at_title();
    rig.shell().play();
    rig.step(2);
    rig
}

#[test]
fn loading_shows_the_games_progress_and_then_hands_over_the_input() {
    let mut rig = at_title();
    rig.keys(&[ArrowDown, ArrowUp, Enter]);
    assert_eq!(rig.heard::<ShellRequest>(), [ShellRequest::Play(None)]);
    assert_eq!(
        rig.heard::<MenuSound>(),
        [MenuSound::Hover, MenuSound::Hover, MenuSound::Confirm]
    );
    rig.shell().set_progress(0.4, "Planting");
    rig.step(1);
    assert!(rig.shows("Planting  40%") && rig.owner().is_some());
    rig.shell().play();
    rig.step(2);
    assert!(rig.texts().is_empty() && rig.owner().is_none());
    assert!(rig.world().resource::<PointerCaptured>().0);
}

#[test]
fn escape_and_start_pause_unless_something_else_has_the_input() {
    let mut rig = playing();
    rig.buttons(&[East]);
    assert_eq!(rig.screen(), "none");
    rig.buttons(&[Start]);
    rig.click("Wave");
    assert!(rig.shows("You wave"));
    rig.buttons(&[Start]);
    assert_eq!((rig.screen(), rig.owner()), ("none", None));

    // It gives up its claim early in the very frame of the key that closes it.
    let claim = |is_claiming| move |mut owners: ResMut<InputOwners>| owners.set("bag", is_claiming);
    rig.world_mut()
        .resource_mut::<InputOwners>()
        .set("bag", true);
    rig.add_systems(PreUpdate, claim(false).before(bevy::input::InputSystems));
    rig.keys(&[Escape]);
    assert_eq!(rig.screen(), "none");
    rig.keys(&[Escape]);
    assert_eq!(rig.screen(), "pause");
}

#[test]
fn a_warning_stands_before_leaving_and_before_closing_the_window() {
    let mut rig = playing();
    rig.shell().leave_warning = Some("Your team needs you.".into());
    let window = rig.window;
    rig.world_mut()
        .write_message(WindowCloseRequested { window });
    rig.step(3);
    assert!(rig.shows("Your team needs you.") && rig.should_exit().is_none());
    rig.keys(&[Enter, Escape]);
    rig.click("Exit to menu");
    assert!(rig.shows("Your team needs you.") && rig.heard::<ShellRequest>().is_empty());
    rig.click("Leave");
    assert_eq!(rig.heard::<ShellRequest>(), [ShellRequest::Leave]);

    rig.shell().stay("the disk is full");
    rig.step(1);
    assert!(rig.shows("The disk is full") && rig.shell().phase() == Phase::Playing);
    rig.shell().end();
    assert_eq!(
        (rig.screen(), rig.shell().leave_warning.take()),
        ("title", None)
    );
}
