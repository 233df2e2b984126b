//! A multiplayer voxel sandbox: walk, fly, break and build.
//!
//! [`SandboxServerPlugin`] holds the rules. [`SandboxClientPlugin`] plays without a screen, by
//! [`Intent`] or by commands, and `SandboxViewPlugin` gives it a camera, a HUD and a keyboard.

mod bots;
mod client;
#[cfg(feature = "client")]
pub mod menus;
mod protocol;
mod server;
#[cfg(feature = "client")]
mod view;
mod walker;

pub use bots::{BotOptions, BotReport, Destination};
pub use client::{Hands, HandsError, Hotbar, Intent, SandboxClientPlugin};
#[cfg(feature = "rooms")]
pub use server::sandbox_room;
pub use server::{SandboxServerPlugin, SandboxSettings, WorldOptions};
#[cfg(feature = "client")]
pub use view::SandboxViewPlugin;
pub use walker::{Aim, Walker};

/// The sandbox's name at a lobby.
pub const MODE: &str = "sandbox";
