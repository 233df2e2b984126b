use std::hash::Hash;

use bevy::prelude::*;
use leafwing_input_manager::{
    buttonlike::ButtonValue,
    plugin::InputManagerSystem,
    prelude::{updating::CentralInputStore, *},
    user_input::gamepad::SpecificGamepadButton,
};

use crate::{
    Binding, Bindings, Control, ControlsAppExt, ControlsSystems, Rebindable, devices::Pads,
};

/// Sticks seldom rest exactly in the middle.
const DEAD_ZONE: f32 = 0.15;

pub(crate) fn plugin(app: &mut App) {
    let taps = (
        keep_taps::<KeyCode>,
        keep_taps::<MouseButton>,
        hide_spent_buttons,
    )
        .after(InputManagerSystem::Unify)
        .after(ControlsSystems::Withhold)
        .before(InputManagerSystem::Update);
    app.add_actions::<Action>().add_systems(PreUpdate, taps);
}

/// What a first-person player can ask for.
#[derive(Actionlike, Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    /// X is to the right and Y forwards.
    #[actionlike(DualAxis)]
    Move,
    /// Mouse counts this frame; Y is downwards.
    #[actionlike(DualAxis)]
    Look,
    /// How far a stick leans to turn the view; Y is upwards.
    #[actionlike(DualAxis)]
    Turn,
    /// Jump, or rise in flight.
    Jump,
    /// Crouch, or sink in flight.
    Sink,
    /// Move faster.
    Sprint,
    /// Start or stop flying.
    Fly,
    /// Attack or break.
    Primary,
    /// Use or place.
    Secondary,
    /// Turns of the wheel this frame, positive away from the player.
    #[actionlike(Axis)]
    Scroll,
    /// Choose the slot to the right.
    NextSlot,
    /// Choose the slot to the left.
    PreviousSlot,
    /// Choose a slot, from 0 to 8.
    Slot(u8),
}

/// The state of each [`Action`], on the entity that has its `InputMap`.
pub type Actions = ActionState<Action>;

const DIRECTIONS: [&str; 4] = ["walk.forward", "walk.back", "walk.left", "walk.right"];

/// Each control, with the action that it presses unless it is a direction.
fn table() -> Vec<(Option<Action>, Control)> {
    use {Action::*, Binding::*, GamepadButton as Button, KeyCode::*};
    let row = |action, name: &str, label: &str, defaults: &[Binding]| {
        (action, Control::new(name, label, defaults))
    };
    let digits = [
        Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    ];
    let slots = (1..).zip(digits).map(|(number, key)| {
        row(
            Some(Slot(number - 1)),
            &format!("walk.slot_{number}"),
            &format!("Slot {number}"),
            &[Key(key)],
        )
    });
    let rest = [
        row(None, DIRECTIONS[0], "Forward", &[Key(KeyW)]),
        row(None, DIRECTIONS[1], "Back", &[Key(KeyS)]),
        row(None, DIRECTIONS[2], "Left", &[Key(KeyA)]),
        row(None, DIRECTIONS[3], "Right", &[Key(KeyD)]),
        row(
            Some(Jump),
            "walk.jump",
            "Jump",
            &[Key(Space), Pad(Button::South)],
        ),
        row(
            Some(Sink),
            "walk.sink",
            "Sink",
            &[Key(ShiftLeft), Pad(Button::East)],
        ),
        row(
            Some(Sprint),
            "walk.sprint",
            "Sprint",
            &[Key(ControlLeft), Pad(Button::LeftThumb)],
        ),
        row(
            Some(Fly),
            "walk.fly",
            "Fly",
            &[Key(KeyF), Pad(Button::RightThumb)],
        ),
        row(
            Some(Primary),
            "walk.primary",
            "Attack",
            &[Mouse(MouseButton::Left), Pad(Button::RightTrigger2)],
        ),
        row(
            Some(Secondary),
            "walk.secondary",
            "Use",
            &[Mouse(MouseButton::Right), Pad(Button::LeftTrigger2)],
        ),
        row(
            Some(NextSlot),
            "walk.next_slot",
            "Next slot",
            &[Pad(Button::RightTrigger)],
        ),
        row(
            Some(PreviousSlot),
            "walk.previous_slot",
            "Previous slot",
            &[Pad(Button::LeftTrigger)],
        ),
    ];
    rest.into_iter().chain(slots).collect()
}

impl Rebindable for Action {
    fn controls() -> Vec<Control> {
        table().into_iter().map(|it| it.1).collect()
    }

    fn input_map(bindings: &Bindings) -> InputMap<Self> {
        let mut map = InputMap::default()
            .with_axis(Self::Scroll, MouseScrollAxis::Y)
            .with_dual_axis(
                Self::Move,
                GamepadStick::LEFT.with_circle_deadzone(DEAD_ZONE),
            )
            .with_dual_axis(
                Self::Turn,
                GamepadStick::RIGHT.with_circle_deadzone(DEAD_ZONE),
            )
            .with_dual_axis(Self::Look, MouseMove::default());
        bindings.bind_directions(&mut map, Self::Move, DIRECTIONS);
        for (action, control) in table() {
            action.inspect(|&it| bindings.bind(&mut map, it, &control.name));
        }
        map
    }
}

impl Action {
    /// The map for the default [`controls`](Self::controls), as a start for one of your own.
    pub fn default_bindings() -> InputMap<Self> {
        let mut bindings = Bindings::default();
        Self::controls().into_iter().for_each(|it| bindings.add(it));
        Self::input_map(&bindings)
    }
}

/// leafwing sees only what is down at the end of a frame, and so would miss a trackpad's tap.
fn keep_taps<B: Buttonlike + Copy + Eq + Hash>(
    buttons: Res<ButtonInput<B>>,
    mut store: ResMut<CentralInputStore>,
) {
    for &button in buttons.get_just_pressed() {
        store.update_buttonlike(button, ButtonValue::from_pressed(true));
    }
}

/// The button that closes a menu must not also make the player jump.
fn hide_spent_buttons(pads: Res<Pads>, mut store: ResMut<CentralInputStore>) {
    for &(gamepad, button) in &pads.spent {
        let up = ButtonValue::from_pressed(false);
        store.update_buttonlike(SpecificGamepadButton { gamepad, button }, up);
    }
}
