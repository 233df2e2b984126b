use std::hash::Hash;

use bevy::prelude::*;
use leafwing_input_manager::{
    buttonlike::ButtonValue,
    plugin::InputManagerSystem,
    prelude::{updating::CentralInputStore, *},
};
use playfield_core::PluginAppExt;

pub(crate) fn plugin(app: &mut App) {
    let taps = (keep_taps::<KeyCode>, keep_taps::<MouseButton>)
        .after(InputManagerSystem::Unify)
        .before(InputManagerSystem::Update);
    app.require_plugin(InputManagerPlugin::<Action>::default())
        .add_systems(PreUpdate, taps);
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
    /// Choose a slot, from 0 to 8.
    Slot(u8),
}

/// The state of each [`Action`], on the entity that has its `InputMap`.
pub type Actions = ActionState<Action>;

impl Action {
    /// WASD and the mouse; Space, Shift, Control and F; the wheel and 1 to 9.
    pub fn default_bindings() -> InputMap<Self> {
        use KeyCode::*;
        let digits = [
            Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
        ];
        InputMap::new([
            (Self::Jump, Space),
            (Self::Sink, ShiftLeft),
            (Self::Sprint, ControlLeft),
            (Self::Fly, KeyF),
        ])
        .with_multiple((0..).map(Self::Slot).zip(digits))
        .with(Self::Primary, MouseButton::Left)
        .with(Self::Secondary, MouseButton::Right)
        .with_axis(Self::Scroll, MouseScrollAxis::Y)
        .with_dual_axis(Self::Move, VirtualDPad::wasd())
        .with_dual_axis(Self::Look, MouseMove::default())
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
