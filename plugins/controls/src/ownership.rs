//! Who has the keyboard and the mouse: the game, or something that lies over it.

use bevy::{
    input::{
        InputSystems,
        keyboard::{Key, KeyboardFocusLost, KeyboardInput, keyboard_input_system},
        mouse::{
            AccumulatedMouseMotion, AccumulatedMouseScroll, MouseButtonInput, MouseMotion,
            MouseWheel, accumulate_mouse_motion_system, accumulate_mouse_scroll_system,
            mouse_button_input_system,
        },
    },
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};
use playfield_core::PluginAppExt;

use crate::ControlsSystems;

/// Keeps the keyboard and the mouse from the game while [`InputOwners`] has a claim on them.
pub struct InputOwnershipPlugin;

impl Plugin for InputOwnershipPlugin {
    fn build(&self, app: &mut App) {
        // Inside Bevy's own set, so that nothing which follows that set sees a button.
        let buttons = hide_buttons
            .in_set(InputSystems)
            .after(keyboard_input_system)
            .after(mouse_button_input_system)
            .after(accumulate_mouse_motion_system)
            .after(accumulate_mouse_scroll_system);
        let rest = (drop_messages, lend_cursor)
            .in_set(ControlsSystems::Withhold)
            .after(InputSystems);
        let is_due = |owners: Res<InputOwners>| owners.is_claimed() || owners.is_changed();
        app.require_plugin(bevy::input::InputPlugin)
            .init_resource::<InputOwners>()
            .add_systems(PreUpdate, (buttons, rest).run_if(is_due));
    }
}

/// The claims on the keyboard and the mouse, such as an open menu's or a chat box's.
///
/// While there is one, the game's `ButtonInput`s, mouse motion and wheel are empty, their messages
/// are gone after [`ControlsSystems::Withhold`], and the cursor is free.
#[derive(Resource, Debug, Default, Clone, PartialEq, Eq)]
pub struct InputOwners(Vec<&'static str>);

impl InputOwners {
    /// Makes or gives up the claim of `owner`.
    pub fn set(&mut self, owner: &'static str, is_claiming: bool) {
        match is_claiming {
            true if !self.0.contains(&owner) => self.0.push(owner),
            true => {}
            false => self.0.retain(|&it| it != owner),
        }
    }

    /// The one who may act on input: the latest to claim it. The others wait their turn.
    pub fn owner(&self) -> Option<&'static str> {
        self.0.last().copied()
    }

    /// Every claim, oldest first.
    pub fn claims(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().copied()
    }

    /// Whether anything has taken them from the game.
    pub fn is_claimed(&self) -> bool {
        !self.0.is_empty()
    }
}

fn hide_buttons(
    owners: Res<InputOwners>,
    mut codes: ResMut<ButtonInput<KeyCode>>,
    mut keys: ResMut<ButtonInput<Key>>,
    mut buttons: ResMut<ButtonInput<MouseButton>>,
    (mut motion, mut scroll): (
        ResMut<AccumulatedMouseMotion>,
        ResMut<AccumulatedMouseScroll>,
    ),
    mut was_claimed: Local<bool>,
) {
    fn hide<T: Clone + Eq + std::hash::Hash + Send + Sync>(
        input: &mut ButtonInput<T>,
        is_first: bool,
    ) {
        match is_first {
            // The game sees what was held being let go.
            true => {
                input.clear();
                input.release_all();
            }
            false => input.reset_all(),
        }
    }
    let is_first = !std::mem::replace(&mut *was_claimed, owners.is_claimed());
    if owners.is_claimed() {
        hide(&mut codes, is_first);
        hide(&mut keys, is_first);
        hide(&mut buttons, is_first);
        (motion.delta, scroll.delta) = default();
    }
}

fn drop_messages(
    owners: Res<InputOwners>,
    mut keys: ResMut<Messages<KeyboardInput>>,
    mut buttons: ResMut<Messages<MouseButtonInput>>,
    (mut motion, mut wheel): (ResMut<Messages<MouseMotion>>, ResMut<Messages<MouseWheel>>),
    mut lost: MessageWriter<KeyboardFocusLost>,
    mut was_claimed: Local<bool>,
) {
    if !std::mem::replace(&mut *was_claimed, owners.is_claimed()) && owners.is_claimed() {
        // Whatever follows keys by their messages will hear no release.
        lost.write(KeyboardFocusLost);
    }
    if owners.is_claimed() {
        keys.clear();
        buttons.clear();
        motion.clear();
        wheel.clear();
    }
}

fn lend_cursor(
    owners: Res<InputOwners>,
    mut cursor: Single<&mut CursorOptions, With<PrimaryWindow>>,
    mut games_own: Local<Option<(bool, CursorGrabMode)>>,
) {
    const FREE: (bool, CursorGrabMode) = (true, CursorGrabMode::None);
    let present = (cursor.visible, cursor.grab_mode);
    if owners.is_claimed() && present != FREE {
        *games_own = Some(present);
        (cursor.visible, cursor.grab_mode) = FREE;
    } else if let Some(own) = games_own.take_if(|_| !owners.is_claimed()) {
        (cursor.visible, cursor.grab_mode) = own;
    }
}
