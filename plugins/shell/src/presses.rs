//! The frame's keys, clicks and gamepad buttons, read before they are withheld from the game.

use bevy::{
    input::{
        InputSystems,
        keyboard::{Key, KeyboardInput},
        mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel},
    },
    prelude::*,
    window::WindowFocused,
};
use playfield_controls::prelude::*;
use playfield_core::prelude::*;

use crate::line::Edit;

/// How far a stick must lean to be a step.
const LEAN: f32 = 0.6;
/// Seconds until a held direction first repeats, and between repeats.
const REPEAT: (f32, f32) = (0.4, 0.09);

pub(crate) fn plugin(app: &mut App) {
    let act = TakePresses
        .after(InputSystems)
        .before(ControlsSystems::Withhold);
    app.require_plugin(ControlsPlugin)
        .init_resource::<Presses>()
        .add_message::<WindowFocused>()
        .configure_sets(PreUpdate, act)
        .add_systems(First, note_owner)
        .add_systems(
            PreUpdate,
            (hear_keys, hear_mouse, hear_pads)
                .chain()
                .after(InputSystems)
                .before(TakePresses),
        );
}

/// A claim on input is made here, before the frame's input is withheld, and is given up in
/// `PostUpdate`. So the game gets neither the key that opens something nor the one that closes it.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TakePresses;

/// What a button means to a menu.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Meaning {
    /// One across or down.
    Step(IVec2),
    /// To the next thing, or the one before.
    Tab(i32),
    Confirm,
    Back,
    Pause,
    Edit(Edit),
    Click,
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Press {
    pub button: Binding,
    pub meaning: Meaning,
    pub is_repeat: bool,
}

impl Press {
    /// What it does to a line of text.
    pub fn edit(&self) -> Option<Edit> {
        match (&self.meaning, self.button) {
            (Meaning::Edit(edit), _) => Some(edit.clone()),
            (Meaning::Step(IVec2::NEG_X), Binding::Key(_)) => Some(Edit::Left),
            (Meaning::Step(IVec2::X), Binding::Key(_)) => Some(Edit::Right),
            _ => None,
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Presses {
    /// Who had the input as the frame began. An Escape that closes one thing must not reach the next.
    pub owner: Option<&'static str>,
    pub list: Vec<Press>,
    /// Turns of the wheel, away from the player.
    pub wheel: f32,
    pub is_mouse_down: bool,
}

fn note_owner(owners: Res<InputOwners>, mut presses: ResMut<Presses>) {
    presses.owner = owners.owner();
    presses.list.clear();
    presses.wheel = 0.0;
}

fn hear_keys(
    mut keys: MessageReader<KeyboardInput>,
    mut focus: MessageReader<WindowFocused>,
    mut presses: ResMut<Presses>,
    // Bevy's own record of what is down is emptied while there is a claim.
    mut held: Local<Vec<Key>>,
) {
    if focus.read().any(|it| !it.focused) {
        held.clear();
    }
    for key in keys.read() {
        held.retain(|it| *it != key.logical_key);
        if !key.state.is_pressed() {
            continue;
        }
        let has = |key| held.contains(&key);
        // Windows reports AltGr, with which letters are typed, as Ctrl and Alt.
        let is_chord =
            has(Key::Super) || (has(Key::Control) && !has(Key::Alt) && !has(Key::AltGraph));
        let meaning = match &key.logical_key {
            Key::ArrowUp => Meaning::Step(IVec2::NEG_Y),
            Key::ArrowDown => Meaning::Step(IVec2::Y),
            Key::ArrowLeft => Meaning::Step(IVec2::NEG_X),
            Key::ArrowRight => Meaning::Step(IVec2::X),
            Key::Tab => Meaning::Tab(if has(Key::Shift) { -1 } else { 1 }),
            Key::Enter if !key.repeat => Meaning::Confirm,
            Key::Escape if !key.repeat => Meaning::Back,
            Key::Enter | Key::Escape => continue,
            Key::Backspace if is_chord => Meaning::Edit(Edit::Clear),
            Key::Backspace => Meaning::Edit(Edit::Backspace),
            Key::Delete => Meaning::Edit(Edit::Delete),
            Key::Home => Meaning::Edit(Edit::Home),
            Key::End => Meaning::Edit(Edit::End),
            modifier @ (Key::Shift | Key::Control | Key::Alt | Key::AltGraph | Key::Super) => {
                held.push(modifier.clone());
                Meaning::Other
            }
            _ => (key.text.as_ref().filter(|_| !is_chord)).map_or(Meaning::Other, |it| {
                Meaning::Edit(Edit::Type(it.to_string()))
            }),
        };
        presses.list.push(Press {
            button: Binding::Key(key.key_code),
            meaning,
            is_repeat: key.repeat,
        });
    }
}

fn hear_mouse(
    mut buttons: MessageReader<MouseButtonInput>,
    mut wheel: MessageReader<MouseWheel>,
    mut presses: ResMut<Presses>,
) {
    for input in buttons.read() {
        let is_left = input.button == MouseButton::Left;
        if is_left {
            presses.is_mouse_down = input.state.is_pressed();
        }
        if input.state.is_pressed() {
            presses.list.push(Press {
                button: Binding::Mouse(input.button),
                meaning: if is_left {
                    Meaning::Click
                } else {
                    Meaning::Other
                },
                is_repeat: false,
            });
        }
    }
    let turns = wheel.read().map(|it| match it.unit {
        MouseScrollUnit::Line => it.y,
        MouseScrollUnit::Pixel => it.y / 50.0,
    });
    presses.wheel = turns.sum();
}

fn hear_pads(
    pads: Query<&Gamepad>,
    time: Res<Time<Real>>,
    mut presses: ResMut<Presses>,
    // The direction that is held, and the seconds until it repeats.
    mut held: Local<Option<(GamepadButton, f32)>>,
) {
    use GamepadButton::*;
    let mut press = |button, is_repeat| {
        let meaning = match button {
            DPadUp => Meaning::Step(IVec2::NEG_Y),
            DPadDown => Meaning::Step(IVec2::Y),
            DPadLeft => Meaning::Step(IVec2::NEG_X),
            DPadRight => Meaning::Step(IVec2::X),
            South => Meaning::Confirm,
            East => Meaning::Back,
            West => Meaning::Edit(Edit::Backspace),
            Start => Meaning::Pause,
            _ => Meaning::Other,
        };
        presses.list.push(Press {
            button: Binding::Pad(button),
            meaning,
            is_repeat,
        });
    };
    let tapped: Vec<_> = pads.iter().flat_map(Gamepad::get_just_pressed).collect();
    tapped.iter().for_each(|&&it| press(it, false));

    let lean: Vec2 = pads.iter().map(|it| it.left_stick() + it.dpad()).sum();
    let direction = (lean.length() > LEAN).then(|| match lean.x.abs() > lean.y.abs() {
        true if lean.x > 0.0 => DPadRight,
        true => DPadLeft,
        false if lean.y > 0.0 => DPadUp,
        false => DPadDown,
    });
    *held = direction.map(|direction| match *held {
        Some((same, wait)) if same == direction && wait > 0.0 => (same, wait - time.delta_secs()),
        Some((same, _)) if same == direction => {
            press(same, true);
            (same, REPEAT.1)
        }
        _ => {
            // A stick stands in for the pad's arrows only in menus, so it counts as a repeat.
            if !tapped.contains(&&direction) {
                press(direction, true);
            }
            (direction, REPEAT.0)
        }
    });
}
