use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};
use leafwing_input_manager::plugin::InputManagerSystem;

use crate::{ControlsSystems, FirstPerson, InputOwners};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PointerCaptured>().add_systems(
        PreUpdate,
        (capture, apply)
            .chain()
            .after(InputManagerSystem::Update)
            .after(ControlsSystems::Withhold)
            .run_if(|owners: Res<InputOwners>| !owners.is_claimed()),
    );
}

/// Whether the mouse turns the view and uses the hands. A click in the window captures it; Escape,
/// or leaving the window, frees it. A game may also set this.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct PointerCaptured(pub bool);

fn capture(
    window: Single<&Window, With<PrimaryWindow>>,
    cameras: Query<(), With<FirstPerson>>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut captured: ResMut<PointerCaptured>,
    mut clicked: Local<bool>,
) {
    // The capture begins once the click is over, so that the click does nothing in the game.
    let click_ended = *clicked && !buttons.pressed(MouseButton::Left);
    *clicked = buttons.pressed(MouseButton::Left) || buttons.just_pressed(MouseButton::Left);
    if cameras.is_empty() || !window.focused || keys.just_pressed(KeyCode::Escape) {
        captured.set_if_neq(PointerCaptured(false));
    } else if click_ended {
        captured.set_if_neq(PointerCaptured(true));
    }
}

fn apply(
    captured: Res<PointerCaptured>,
    mut cursor: Single<&mut CursorOptions, With<PrimaryWindow>>,
) {
    if captured.is_changed() && !captured.is_added() {
        cursor.visible = !captured.0;
        cursor.grab_mode = match captured.0 {
            true => CursorGrabMode::Locked,
            false => CursorGrabMode::None,
        };
    }
}
