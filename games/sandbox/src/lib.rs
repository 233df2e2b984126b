//! A multiplayer voxel sandbox: gather, craft and build, in survival or creative mode.
//!
//! [`SandboxServerPlugin`] holds the rules. [`SandboxClientPlugin`] plays without a screen, by
//! [`Intent`] or by commands, and `SandboxViewPlugin` gives it a camera, a HUD and a keyboard.

mod bots;
mod client;
mod content;
mod deeds;
#[cfg(feature = "client")]
pub mod menus;
mod protocol;
mod server;
mod things;
#[cfg(feature = "client")]
mod view;
mod walker;

pub use bots::{BotOptions, BotReport, Destination};
pub use client::{Begun, Breaking, Hands, HandsError, Intent, Inventory, SandboxClientPlugin};
pub use content::{Content, HOTBAR_SLOTS, ItemTraits, RecipePicture};
pub use deeds::{Mode, Opened, Pockets, Pulse};
#[cfg(feature = "rooms")]
pub use server::sandbox_room;
pub use server::{
    Belongings, BlockEntity, BlockUsed, SandboxServerPlugin, SandboxSettings, Store, WorldOptions,
};
pub use things::{Dropped, Grip, Pig};
#[cfg(feature = "client")]
pub use view::{HudSettings, SandboxViewPlugin};
pub use walker::{Aim, Walker};

/// The sandbox's name at a lobby.
pub const MODE: &str = "sandbox";
