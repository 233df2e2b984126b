//! A player's end of the game, with no screen.

mod body;
mod breaking;
mod commands;
mod hands;
mod handwork;
mod inventory;

use bevy::prelude::*;
use playfield::prelude::*;

#[cfg(feature = "client")]
pub(crate) use self::{
    body::InSight,
    breaking::REPEAT,
    hands::{Swung, target},
};
pub use self::{
    breaking::Breaking,
    hands::{Begun, Hands, HandsError},
    inventory::Inventory,
};

use crate::protocol;

/// Plays the sandbox on whichever server the app joins.
///
/// Once the server has placed the `LocalPlayer`, it has a [`Walker`](crate::Walker), an
/// [`Aim`](crate::Aim), an [`Intent`] and an [`Inventory`].
/// Other players in sight have a `VoxelBody` and a `Transform`.
pub struct SandboxClientPlugin;

impl Plugin for SandboxClientPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(VoxelPlugin::without_terrain(Blocks::default()))
            .require_plugin(VoxelClientPlugin)
            .require_plugin(WeatherClientPlugin)
            .add_plugins((
                protocol::plugin,
                body::plugin,
                inventory::plugin,
                hands::plugin,
            ))
            .add_plugins((breaking::plugin, commands::plugin, handwork::plugin));
    }
}

/// What the local player wants their body to do, until it is changed.
#[derive(Component, Debug, Default, Clone, Copy, PartialEq)]
pub struct Intent {
    /// X is to the right and Y forwards.
    pub movement: Vec2,
    /// Jump, or rise in flight.
    pub jump: bool,
    /// Sink in flight.
    pub sink: bool,
    /// Move faster.
    pub sprint: bool,
    /// Fly, in creative mode.
    pub flying: bool,
    /// Work at breaking the block aimed at.
    pub strike: bool,
}
