//! From keys and mouse to intent, aim and hands.

use std::time::Duration;

use bevy::prelude::*;
use playfield::{controls::Device, prelude::*};

use super::Eyes;
use crate::{
    Aim, Breaking, HOTBAR_SLOTS, Hands, Intent, Inventory, client::REPEAT, walker::Stride,
};

pub(super) const THROW: &str = "walk.throw";
/// Held for this long, the button throws the whole stack.
const THROW_ALL: Duration = Duration::from_millis(400);

pub(super) fn plugin(app: &mut App) {
    let buttons = [
        Binding::Key(KeyCode::KeyQ),
        Binding::Pad(GamepadButton::DPadDown),
    ];
    app.add_control(Control::new(THROW, "Throw", buttons))
        .add_systems(
            RunFixedMainLoop,
            (steer, strike, take_aim).in_set(ControlsSystems::Intent),
        )
        .add_systems(Update, (choose_slot, use_hands, throw).chain());
}

fn steer(
    actions: Single<&Actions, With<Eyes>>,
    mut intent: Single<&mut Intent>,
    time: Res<Time<Real>>,
    mut stride: ResMut<LocalInput<Stride>>,
    mut taps: Local<[DoubleTap; 2]>,
    mut running: Local<bool>,
) {
    let [forward_tap, jump_tap] = &mut *taps;
    intent.movement = actions.axis_pair(&Action::Move);
    intent.jump = actions.pressed(&Action::Jump);
    // A tap that is over before the next tick still counts.
    stride.jump |= actions.just_pressed(&Action::Jump);
    intent.sink = actions.pressed(&Action::Sink);
    let toggles_flight = jump_tap.update(intent.jump, time.elapsed());
    intent.flying ^= toggles_flight || actions.just_pressed(&Action::Fly);

    let forwards = intent.movement.y > 0.0;
    *running = forward_tap.update(forwards, time.elapsed()) || (*running && forwards);
    intent.sprint = *running || actions.pressed(&Action::Sprint);
}

fn take_aim(camera: Single<&Transform, With<Eyes>>, mut aim: Single<&mut Aim, With<LocalPlayer>>) {
    // The server or a command has just turned the player, and the camera has yet to follow.
    if !aim.is_changed() && camera.rotation != aim.rotation() {
        (aim.yaw, aim.pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
    }
}

fn choose_slot(
    actions: Single<&Actions, With<Eyes>>,
    mut inventory: Single<&mut Inventory>,
    mut scrolled: Local<f32>,
) {
    if let Some(slot) =
        (0..HOTBAR_SLOTS).find(|&slot| actions.just_pressed(&Action::Slot(slot as u8)))
    {
        inventory.select(slot.into());
    }
    // A trackpad reports fractions of a turn, or dozens at once.
    *scrolled += actions.value(&Action::Scroll).clamp(-1.0, 1.0);
    for (action, turn) in [(Action::NextSlot, -1.0), (Action::PreviousSlot, 1.0)] {
        if actions.just_pressed(&action) {
            *scrolled = turn;
        }
    }
    if scrolled.abs() >= 1.0 {
        let next = i32::from(inventory.selected().index) - scrolled.signum() as i32;
        inventory.select(next);
        *scrolled = 0.0;
    }
}

/// The click that captures the mouse is not for the hands.
fn has_hands(captured: &PointerCaptured, device: Device) -> bool {
    captured.0 || device == Device::Gamepad
}

fn strike(
    actions: Single<&Actions, With<Eyes>>,
    player: Single<(&mut Intent, &mut Breaking)>,
    (captured, device): (Res<PointerCaptured>, Res<Device>),
) {
    let (mut intent, mut breaking) = player.into_inner();
    let is_pressed = has_hands(&captured, *device) && actions.just_pressed(&Action::Primary);
    intent.strike = is_pressed || (intent.strike && actions.pressed(&Action::Primary));
    breaking.is_tapped |= is_pressed;
}

fn use_hands(
    actions: Single<&Actions, With<Eyes>>,
    (captured, device): (Res<PointerCaptured>, Res<Device>),
    time: Res<Time<Real>>,
    mut hands: Hands,
    mut next_repeat: Local<Option<Duration>>,
) {
    let is_pressed = has_hands(&captured, *device) && actions.just_pressed(&Action::Secondary);
    next_repeat.take_if(|_| !actions.pressed(&Action::Secondary));
    // Sinking builds against what would otherwise open.
    if is_pressed && !actions.pressed(&Action::Sink) && hands.use_block().is_ok() {
        return;
    }
    if is_pressed || next_repeat.is_some_and(|it| time.elapsed() >= it) {
        *next_repeat = Some(time.elapsed() + Duration::from_secs_f32(REPEAT));
        // A refused edit simply does not happen, as the player can see.
        hands.place_block().ok();
    }
}

fn throw(
    input: ControlInput,
    time: Res<Time<Real>>,
    mut hands: Hands,
    mut held_since: Local<Option<Duration>>,
) {
    if input.just_pressed(THROW) {
        *held_since = Some(time.elapsed());
    }
    // In a long frame the button may have been let go early, so only one that is still down counts.
    let all = input.pressed(THROW) && held_since.is_some_and(|it| time.elapsed() - it >= THROW_ALL);
    if held_since
        .take_if(|_| all || !input.pressed(THROW))
        .is_some()
        && let Ok(from) = hands.inventory().map(Inventory::selected)
    {
        hands.throw(from, all).ok();
    }
}
