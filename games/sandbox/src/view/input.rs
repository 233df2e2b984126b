//! From keys and mouse to intent, aim and hands.

use std::time::Duration;

use bevy::prelude::*;
use playfield::{controls::Device, prelude::*};

use super::Eyes;
use crate::{Aim, Hands, Hotbar, Intent, walker::Stride};

/// The time between edits while a button is held.
const REPEAT: Duration = Duration::from_millis(300);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        RunFixedMainLoop,
        (steer, take_aim).in_set(ControlsSystems::Intent),
    )
    .add_systems(Update, (choose_slot, use_hands).chain());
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
    mut hotbar: ResMut<Hotbar>,
    mut scrolled: Local<f32>,
) {
    let count = hotbar.slots.len();
    if let Some(slot) = (0..count).find(|&slot| actions.just_pressed(&Action::Slot(slot as u8))) {
        hotbar.selected = slot;
    }
    // A trackpad reports fractions of a turn, or dozens at once.
    *scrolled += actions.value(&Action::Scroll).clamp(-1.0, 1.0);
    for (action, turn) in [(Action::NextSlot, -1.0), (Action::PreviousSlot, 1.0)] {
        if actions.just_pressed(&action) {
            *scrolled = turn;
        }
    }
    if scrolled.abs() >= 1.0 {
        hotbar.selected = (hotbar.selected + if *scrolled < 0.0 { 1 } else { count - 1 }) % count;
        *scrolled = 0.0;
    }
}

fn use_hands(
    actions: Single<&Actions, With<Eyes>>,
    (captured, device): (Res<PointerCaptured>, Res<Device>),
    time: Res<Time<Real>>,
    mut hands: Hands,
    mut next_repeat: Local<Duration>,
) {
    let now = time.elapsed();
    for action in [Action::Primary, Action::Secondary] {
        let repeats = actions.pressed(&action) && now >= *next_repeat;
        if (captured.0 || *device == Device::Gamepad) && (actions.just_pressed(&action) || repeats)
        {
            *next_repeat = now + REPEAT;
            // A refused edit simply does not happen, as the player can see.
            match action {
                Action::Primary => hands.break_block().ok(),
                _ => hands.place_block().ok(),
            };
        }
    }
}
