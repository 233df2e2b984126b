use bevy::{
    input::{ButtonState, keyboard::Key},
    prelude::{KeyCode::*, *},
};
use playfield_controls::ControlInput;
use playfield_shell::prelude::*;

use crate::rig::{Rig, record};

fn chat_alone() -> Rig {
    Rig::new(|app| _ = record::<ChatTyped>(app.add_plugins(ChatBoxPlugin)))
}

fn say(rig: &mut Rig, text: &str) {
    rig.world_mut().write_message(ShowChat {
        from: Some("Bo".into()),
        text: text.into(),
        tone: ChatTone::Said,
    });
    rig.step(1);
}

/// The opacity of each line's sender.
fn lines(rig: &mut Rig) -> Vec<f32> {
    let world = rig.world_mut();
    let mut spans = world.query::<(&TextSpan, &TextColor)>();
    let senders = spans.iter(world).filter(|it| it.0.0 == "Bo: ");
    senders.map(|it| it.1.alpha()).collect()
}

#[test]
fn lines_are_typed_recalled_and_kept_from_the_game() {
    let mut rig = chat_alone();
    rig.keys(&[Enter]);
    rig.write("hello");
    assert_eq!(rig.owner(), Some("chat"));
    assert!(
        !rig.world()
            .resource::<ButtonInput<KeyCode>>()
            .just_pressed(KeyW)
    );
    rig.keys(&[Enter]);
    rig.write("/seed");
    rig.keys(&[Enter, Enter, ArrowUp, ArrowUp, ArrowUp, Backspace, Enter]);
    rig.write("/never");
    rig.keys(&[Escape, Enter, Enter]);
    let sent = ["hello", "/seed", "hell"].map(|it| ChatTyped(it.into()));
    assert_eq!((rig.heard(), rig.owner()), (sent.to_vec(), None));
}

#[test]
fn a_whole_line_in_one_frame_presses_no_control() {
    let mut rig = chat_alone();
    rig.add_systems(
        Update,
        |input: ControlInput, keys: Res<ButtonInput<KeyCode>>| {
            assert!(!input.pressed("walk.forward") && !keys.just_pressed(KeyW));
        },
    );
    for (code, key) in [
        (Slash, Key::Character("/".into())),
        (KeyW, Key::Character("w".into())),
        (Enter, Key::Enter),
    ] {
        rig.key_as(code, key.clone(), ButtonState::Pressed);
        rig.key_as(code, key, ButtonState::Released);
    }
    rig.step(2);
    assert_eq!(
        (rig.heard(), rig.owner()),
        (vec![ChatTyped("/w".into())], None)
    );
}

#[test]
fn five_lines_fade_after_six_seconds_and_eight_show_when_open() {
    let mut rig = chat_alone();
    (0..10).for_each(|_| say(&mut rig, "two\nlines"));
    assert_eq!(
        rig.world()
            .resource::<ChatBox>()
            .lines()
            .last()
            .unwrap()
            .text,
        "two lines"
    );
    rig.step(110);
    assert_eq!(lines(&mut rig), [1.0; 5]);
    rig.step(40);
    assert!(lines(&mut rig).iter().all(|it| (0.4..0.55).contains(it)));
    rig.step(31);
    assert!(lines(&mut rig).is_empty());
    rig.keys(&[Enter]);
    assert_eq!(lines(&mut rig), [1.0; 8]);
}

#[test]
fn it_keeps_out_of_the_menus_way_and_is_emptied_between_games() {
    let mut rig = Rig::new(|app| _ = app.add_plugins((ShellPlugin::new("Test"), ChatBoxPlugin)));
    rig.keys(&[Enter]);
    rig.shell().play();
    say(&mut rig, "hello");
    assert_eq!(rig.owner(), None);
    rig.keys(&[Enter, Escape]);
    assert_eq!(rig.screen(), "none");
    rig.keys(&[Escape, Enter]);
    assert_eq!((rig.screen(), rig.owner()), ("none", None));

    // In one slow frame, the Enter is still the pause menu's.
    for (code, key) in [
        (Escape, Key::Escape),
        (ArrowDown, Key::ArrowDown),
        (Enter, Key::Enter),
    ] {
        rig.key_as(code, key, ButtonState::Pressed);
    }
    rig.step(1);
    assert_eq!(rig.screen(), "settings");
    rig.keys(&[Escape, Escape, Enter]);
    rig.shell().fail("the server has gone");
    rig.step(2);
    assert!(lines(&mut rig).is_empty() && rig.owner() == Some("menu"));
}
