//! What surrounds a game, in Bevy's UI: a title screen, lists of worlds and servers, a lobby,
//! loading, pause, stored settings and a chat box. It works by mouse, keyboard and gamepad.
//!
//! The shell asks with a [`ShellRequest`], and the game tells the [`Shell`] how far it is.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_shell::prelude::*;
//!
//! fn obey(mut requests: MessageReader<ShellRequest>, mut shell: ResMut<Shell>) {
//!     for request in requests.read() {
//!         match request {
//!             ShellRequest::Play(_) => shell.play(),
//!             ShellRequest::Join { .. } => shell.fail("this game has no servers"),
//!             ShellRequest::Leave => shell.end(),
//!         }
//!     }
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, ShellPlugin::new("My game")))
//!     .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera3d::default()))
//!     .add_systems(Update, obey)
//!     .run();
//! ```

mod chat;
mod line;
mod menu;
mod preferences;
mod presses;
mod profile;
mod screens;
mod shell;
mod theme;
mod worlds;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use playfield_core::prelude::*;

pub use chat::{ChatBox, ChatBoxPlugin, ChatTone, ChatTyped, ShowChat};
pub use menu::MenuSound;
pub use preferences::{PlayerCamera, Preference, Quality, ShellSettings};
pub use profile::{Profile, SavedServer};
pub use screens::PauseEntry;
pub use shell::{Phase, Shell, ShellRequest};
pub use theme::Theme;
pub use worlds::SavedWorld;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        ChatBox, ChatBoxPlugin, ChatTone, ChatTyped, PauseEntry, PlayerCamera, Preference, Shell,
        ShellAppExt, ShellPlugin, ShellRequest, ShowChat, Theme,
    };
}

/// The menus. Add it after `DefaultPlugins`; it draws on the game's own camera.
#[derive(Resource, Debug, Clone)]
pub struct ShellPlugin {
    /// The game's name.
    pub title: String,
    /// A line under it.
    pub tagline: String,
    /// The file that keeps the [`Profile`]. Without one, it lasts until the app exits.
    pub profile: Option<PathBuf>,
    /// The folder that has a folder for each world. Without one, there is no list of worlds.
    pub worlds: Option<PathBuf>,
    /// Servers that are always listed.
    pub servers: Vec<SavedServer>,
    /// With the feature `matchmaking`: lists the servers of this game on the local network.
    pub lan_game: Option<String>,
}

impl ShellPlugin {
    /// Menus that store nothing and open no socket.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            tagline: String::new(),
            profile: None,
            worlds: None,
            servers: vec![SavedServer {
                name: "This computer".into(),
                address: "127.0.0.1:3210".into(),
            }],
            lan_game: None,
        }
    }

    /// Keeps the profile in `shell.ron` and the worlds under `worlds`, both in `folder`.
    #[must_use]
    pub fn stored_in(self, folder: &Path) -> Self {
        Self {
            profile: Some(folder.join("shell.ron")),
            worlds: Some(folder.join("worlds")),
            ..self
        }
    }
}

impl Plugin for ShellPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(presses::plugin)
            .insert_resource(self.clone())
            .init_resource::<Theme>()
            .add_plugins((
                shell::plugin,
                profile::plugin,
                preferences::plugin,
                menu::plugin,
                screens::plugin,
            ));
    }
}

/// Adds a game's own rows to the menus.
pub trait ShellAppExt {
    /// Lists a registered setting on the settings screen, and stores it. One of the same path is replaced.
    fn add_preference(&mut self, preference: Preference) -> &mut Self;

    /// Adds a button to the pause menu.
    fn add_pause_entry(&mut self, entry: PauseEntry) -> &mut Self;
}

impl ShellAppExt for App {
    fn add_preference(&mut self, preference: Preference) -> &mut Self {
        let mut list = (self.world_mut()).get_resource_or_init::<preferences::Preferences>();
        match list.0.iter_mut().find(|it| it.path == preference.path) {
            Some(old) => *old = preference,
            None => list.0.push(preference),
        }
        self
    }

    fn add_pause_entry(&mut self, entry: PauseEntry) -> &mut Self {
        let mut entries = (self.world_mut()).get_resource_or_init::<screens::PauseEntries>();
        entries.0.push(entry);
        self
    }
}
