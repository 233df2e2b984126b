//! The particle playground, which `cargo run --example particles` opens.
//!
//! [`PlaygroundPlugin`] is the scene, the tools and the commands, and needs no screen.
//! [`PlaygroundViewPlugin`] adds the camera, the panels and the keys.

mod commands;
mod files;
mod history;
mod modules;
mod scene;
mod sessions;
mod tools;
mod view;

use std::path::PathBuf;

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_particles::prelude::*;

pub use files::open;
pub use scene::{Playground, SCENES};
pub use sessions::Sessions;
pub use tools::{Aim, Grip, Hand, Tool, Toolbox};
pub use view::PlaygroundViewPlugin;

/// One particle system, with tools that edit it and commands that load and save it.
pub struct PlaygroundPlugin {
    /// The folder of saved sessions. It is made when the first is saved.
    pub sessions: PathBuf,
}

impl Plugin for PlaygroundPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(ParticlesPlugin)
            .insert_resource(Sessions::in_folder(self.sessions.clone()))
            .add_plugins((tools::plugin, scene::plugin, commands::plugin));
    }
}
