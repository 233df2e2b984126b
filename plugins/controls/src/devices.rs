//! Listening to the player's devices: which is in use, what its keys say, and which button is meant.

use std::collections::HashMap;

use bevy::{
    ecs::system::SystemParam,
    input::{
        InputSystems,
        keyboard::{Key, KeyboardInput},
        mouse::MouseButtonInput,
    },
    prelude::*,
};

use crate::{Binding, Bindings, ControlsSystems, Device, InputOwners};

const OWNER: &str = "rebinding";
/// How far a stick must lean to count as being used.
const LEAN: f32 = 0.5;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Bindings>()
        .init_resource::<Device>()
        .init_resource::<KeyCaps>()
        .init_resource::<Pads>()
        .add_systems(
            PreUpdate,
            (read_caps, (hear, watch_pads).chain())
                .after(InputSystems)
                .before(ControlsSystems::Withhold),
        );
}

/// What is printed on buttons. A key starts with its name on a US keyboard, and takes the player's
/// own once it has been pressed.
#[derive(Resource, Debug, Default, Clone)]
pub struct KeyCaps(HashMap<KeyCode, String>);

impl KeyCaps {
    /// A few letters. A gamepad's are those of an Xbox pad.
    pub fn label(&self, binding: Binding) -> String {
        use GamepadButton::*;
        match binding {
            Binding::Key(code) => self.0.get(&code).cloned().unwrap_or_else(|| key_name(code)),
            Binding::Mouse(MouseButton::Other(number)) => format!("Mouse {number}"),
            Binding::Mouse(button) => format!("{button:?} click"),
            Binding::Pad(button) => match button {
                South => "A",
                East => "B",
                West => "X",
                North => "Y",
                LeftTrigger => "LB",
                RightTrigger => "RB",
                LeftTrigger2 => "LT",
                RightTrigger2 => "RT",
                LeftThumb => "LS",
                RightThumb => "RS",
                other => return format!("{other:?}").replace("DPad", "Pad "),
            }
            .into(),
        }
    }
}

fn key_name(code: KeyCode) -> String {
    use KeyCode::*;
    let signs = [
        Backquote,
        Minus,
        Equal,
        BracketLeft,
        BracketRight,
        Backslash,
        Semicolon,
        Quote,
        Comma,
        Period,
        Slash,
    ];
    if let Some((_, sign)) = signs
        .into_iter()
        .zip("`-=[]\\;',./".chars())
        .find(|it| it.0 == code)
    {
        return sign.into();
    }
    let name = format!("{code:?}")
        .replace("Control", "Ctrl")
        .replace("Escape", "Esc")
        .replace("Numpad", "Num ");
    if let Some(short) = ["Key", "Digit", "Arrow"]
        .iter()
        .find_map(|it| name.strip_prefix(it))
    {
        return short.into();
    }
    let right = name.strip_suffix("Right").map(|it| format!("Right {it}"));
    right.unwrap_or_else(|| name.trim_end_matches("Left").into())
}

fn read_caps(
    mut keys: MessageReader<KeyboardInput>,
    mut caps: ResMut<KeyCaps>,
    mut modifiers: Local<Vec<KeyCode>>,
) {
    for key in keys.read() {
        modifiers.retain(|&it| it != key.key_code);
        match &key.logical_key {
            Key::Shift | Key::Alt | Key::AltGraph | Key::Control if key.state.is_pressed() => {
                modifiers.push(key.key_code)
            }
            // The row of digits keeps them, although a French one needs Shift to give them.
            Key::Character(text)
                if modifiers.is_empty() && !key_name(key.key_code).contains(char::is_numeric) =>
            {
                let label = text.to_uppercase();
                if !label.trim().is_empty() && caps.label(Binding::Key(key.key_code)) != label {
                    caps.0.insert(key.key_code, label);
                }
            }
            _ => {}
        }
    }
}

fn hear(
    (mut keys, mut clicks): (
        MessageReader<KeyboardInput>,
        MessageReader<MouseButtonInput>,
    ),
    pads: Query<&Gamepad>,
    (mut bindings, mut device, mut owners): (ResMut<Bindings>, ResMut<Device>, ResMut<InputOwners>),
) {
    let keys = keys
        .read()
        .filter(|it| it.state.is_pressed() && !it.repeat)
        .map(|it| Binding::Key(it.key_code));
    let clicks = clicks
        .read()
        .filter(|it| it.state.is_pressed())
        .map(|it| Binding::Mouse(it.button));
    let buttons = pads
        .iter()
        .flat_map(Gamepad::get_just_pressed)
        .map(|&it| Binding::Pad(it));
    let pressed: Vec<_> = keys.chain(clicks).chain(buttons).collect();
    let leans = pads.iter().any(leans);
    if let Some(used) = pressed
        .last()
        .map(|it| it.device())
        .or(leans.then_some(Device::Gamepad))
    {
        device.set_if_neq(used);
    }

    // The claim lasts through the frame of the press, so that the game does not get that.
    let had_claim = owners.claims().any(|it| it == OWNER);
    if had_claim != bindings.listening.is_some() {
        owners.set(OWNER, !had_claim);
    }
    let Some((name, wanted)) = bindings.listening.clone().filter(|_| had_claim) else {
        return;
    };
    let cancels = |it: &Binding| {
        matches!(
            it,
            Binding::Key(KeyCode::Escape) | Binding::Pad(GamepadButton::Start)
        )
    };
    if let Some(binding) = pressed
        .into_iter()
        .find(|it| cancels(it) || it.device() == wanted)
    {
        bindings.listening = None;
        if !cancels(&binding) {
            bindings.set(&name, wanted, Some(binding));
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Pads {
    /// The one that was used last.
    pub in_hand: Option<Entity>,
    /// Buttons that went down for a menu and have not come up since.
    pub spent: Vec<(Entity, GamepadButton)>,
}

fn watch_pads(pads: Query<(Entity, &Gamepad)>, owners: Res<InputOwners>, mut state: ResMut<Pads>) {
    let used = pads
        .iter()
        .find(|(_, it)| it.get_just_pressed().next().is_some() || leans(it));
    state.in_hand = used
        .map(|it| it.0)
        .or(state.in_hand.filter(|&it| pads.contains(it)));
    state
        .spent
        .retain(|&(pad, button)| pads.get(pad).is_ok_and(|it| it.1.pressed(button)));
    if owners.is_claimed() {
        let down = pads
            .iter()
            .flat_map(|(pad, it)| it.get_pressed().map(move |&it| (pad, it)));
        state.spent = down.collect();
    }
}

fn leans(pad: &Gamepad) -> bool {
    pad.left_stick().length().max(pad.right_stick().length()) > LEAN
}

/// Reads a [`Control`](crate::Control) by its name, for what needs no action of its own. While
/// [`InputOwners`] has a claim, none is down.
#[derive(SystemParam)]
pub struct ControlInput<'w, 's> {
    bindings: Res<'w, Bindings>,
    owners: Res<'w, InputOwners>,
    keys: Res<'w, ButtonInput<KeyCode>>,
    mouse: Res<'w, ButtonInput<MouseButton>>,
    pads: Query<'w, 's, &'static Gamepad>,
    state: Res<'w, Pads>,
}

impl ControlInput<'_, '_> {
    /// Whether each of its buttons is down, and whether it went down in this frame.
    fn states(&self, name: &str) -> impl Iterator<Item = (bool, bool)> {
        let bindings = Device::ALL
            .map(|it| self.bindings.get(name, it))
            .into_iter()
            .flatten();
        bindings
            .filter(|_| !self.owners.is_claimed())
            .map(|binding| match binding {
                Binding::Key(it) => (self.keys.pressed(it), self.keys.just_pressed(it)),
                Binding::Mouse(it) => (self.mouse.pressed(it), self.mouse.just_pressed(it)),
                Binding::Pad(it) if self.state.spent.iter().any(|spent| spent.1 == it) => {
                    (false, false)
                }
                Binding::Pad(it) => (
                    self.pads.iter().any(|pad| pad.pressed(it)),
                    self.pads.iter().any(|pad| pad.just_pressed(it)),
                ),
            })
    }

    /// Whether it is down, or was for part of this frame.
    pub fn pressed(&self, name: &str) -> bool {
        self.states(name).any(|it| it.0 || it.1)
    }

    /// Whether it went down in this frame.
    pub fn just_pressed(&self, name: &str) -> bool {
        self.states(name).any(|it| it.1)
    }
}
