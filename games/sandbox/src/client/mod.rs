//! A player's end of the game, with no screen.

mod body;
mod commands;
mod hands;

use bevy::prelude::*;
use playfield::prelude::*;

#[cfg(feature = "client")]
pub(crate) use body::InSight;
pub use hands::{Hands, HandsError, Hotbar};

use crate::protocol;

/// Plays the sandbox on whichever server the app joins.
///
/// Once the server has placed the `LocalPlayer`, it has a [`Walker`](crate::Walker), an
/// [`Aim`](crate::Aim) and an [`Intent`]. Other players in sight have a `VoxelBody` and a `Transform`.
pub struct SandboxClientPlugin;

impl Plugin for SandboxClientPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(VoxelPlugin::without_terrain(Blocks::default()))
            .require_plugin(VoxelClientPlugin)
            .require_plugin(WeatherClientPlugin)
            .init_resource::<Hotbar>()
            .add_plugins((protocol::plugin, body::plugin, commands::plugin));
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
    /// Fly.
    pub flying: bool,
}
