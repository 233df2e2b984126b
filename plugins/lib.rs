//! Bevy plugins for multiplayer 3D games.
//!
//! Each plugin is a crate of its own, re-exported here behind a feature of the same name. This
//! crate adds what joins them: the plugin groups from which apps are built, and the launch helper
//! behind `--capture` and `--exec`.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield::prelude::*;
//!
//! App::new()
//!     .add_plugins((ClientPlugins, VoxelPlugin::default(), VoxelRenderPlugin))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         let above_ground = Transform::from_xyz(0.0, 110.0, 0.0);
//!         commands.spawn((OutdoorCamera, FreeFlight::default(), VoxelAnchor::default(), above_ground));
//!     })
//!     .run();
//! ```

#[cfg(feature = "client")]
mod capture;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "server")]
mod console;
#[cfg(feature = "client")]
mod daylight;
#[cfg(feature = "client")]
mod launch;
#[cfg(feature = "server")]
mod load;
#[cfg(feature = "server")]
mod local_server;
#[cfg(feature = "client")]
mod multiplayer;
#[cfg(feature = "observer")]
mod observer;
#[cfg(feature = "client")]
mod picture_check;
#[cfg(feature = "client")]
mod script;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "client")]
mod sessions;
#[cfg(feature = "client")]
mod shell_effects;
#[cfg(feature = "client")]
mod thunder;
#[cfg(all(feature = "client", feature = "voxel"))]
mod voxel_sky;

#[cfg(feature = "audio")]
pub use playfield_audio as audio;
#[cfg(feature = "controls")]
pub use playfield_controls as controls;
pub use playfield_core as core;
#[cfg(feature = "lab")]
pub use playfield_lab as lab;
#[cfg(feature = "look")]
pub use playfield_look as look;
#[cfg(feature = "matchmaking")]
pub use playfield_matchmaking as matchmaking;
#[cfg(feature = "net")]
pub use playfield_net as net;
#[cfg(feature = "particles")]
pub use playfield_particles as particles;
#[cfg(feature = "ratings")]
pub use playfield_ratings as ratings;
#[cfg(feature = "shell")]
pub use playfield_shell as shell;
#[cfg(feature = "sim")]
pub use playfield_sim as sim;
#[cfg(feature = "surface")]
pub use playfield_surface as surface;
#[cfg(feature = "viewer")]
pub use playfield_viewer as viewer;
#[cfg(feature = "voxel")]
pub use playfield_voxel as voxel;
#[cfg(feature = "weather")]
pub use playfield_weather as weather;

#[cfg(feature = "observer")]
pub use crate::observer::ObserverPlugins;
#[cfg(feature = "client")]
pub use crate::{
    client::ClientPlugins,
    daylight::{DaylightPlugin, OutdoorCamera},
    launch::{Launch, LaunchError, launch},
    multiplayer::{exit_when_disconnected, launch_multiplayer},
    sessions::SessionPlugin,
};
#[cfg(feature = "server")]
pub use crate::{
    console::ConsolePlugin,
    local_server::LocalServer,
    net::data_folder,
    server::{RoomPlugins, ServerPlugins, TICK_RATE, offer_control},
};

/// The names that most users need, from every enabled plugin.
pub mod prelude {
    #[cfg(feature = "observer")]
    pub use crate::ObserverPlugins;
    #[cfg(feature = "audio")]
    pub use crate::audio::prelude::*;
    #[cfg(feature = "controls")]
    pub use crate::controls::prelude::*;
    pub use crate::core::prelude::*;
    #[cfg(feature = "lab")]
    pub use crate::lab::prelude::*;
    #[cfg(feature = "look")]
    pub use crate::look::prelude::*;
    #[cfg(feature = "matchmaking")]
    pub use crate::matchmaking::prelude::*;
    #[cfg(feature = "net")]
    pub use crate::net::prelude::*;
    #[cfg(feature = "particles")]
    pub use crate::particles::prelude::*;
    #[cfg(feature = "shell")]
    pub use crate::shell::prelude::*;
    #[cfg(feature = "sim")]
    pub use crate::sim::prelude::*;
    #[cfg(feature = "surface")]
    pub use crate::surface::prelude::*;
    #[cfg(feature = "viewer")]
    pub use crate::viewer::prelude::*;
    #[cfg(feature = "voxel")]
    pub use crate::voxel::prelude::*;
    #[cfg(feature = "weather")]
    pub use crate::weather::prelude::*;
    #[cfg(feature = "client")]
    pub use crate::{ClientPlugins, OutdoorCamera};
    #[cfg(feature = "server")]
    pub use crate::{LocalServer, ServerPlugins};
}

/// Has `cargo test` compile the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/audio.md")]
#[doc = include_str!("../docs/blocks.md")]
#[doc = include_str!("../docs/commands.md")]
#[doc = include_str!("../docs/controls.md")]
#[doc = include_str!("../docs/cutaway.md")]
#[doc = include_str!("../docs/filters.md")]
#[doc = include_str!("../docs/foliage.md")]
#[doc = include_str!("../docs/horizon.md")]
#[doc = include_str!("../docs/import.md")]
#[doc = include_str!("../docs/lab.md")]
#[doc = include_str!("../docs/ledger.md")]
#[doc = include_str!("../docs/lights.md")]
#[doc = include_str!("../docs/looks.md")]
#[doc = include_str!("../docs/matchmaking.md")]
#[doc = include_str!("../docs/materials.md")]
#[doc = include_str!("../docs/net-testing.md")]
#[doc = include_str!("../docs/net.md")]
#[doc = include_str!("../docs/particle-forces.md")]
#[doc = include_str!("../docs/particles.md")]
#[doc = include_str!("../docs/presets.md")]
#[doc = include_str!("../docs/props.md")]
#[doc = include_str!("../docs/quality.md")]
#[doc = include_str!("../docs/ratings.md")]
#[doc = include_str!("../docs/saves.md")]
#[doc = include_str!("../docs/shell.md")]
#[doc = include_str!("../docs/sky.md")]
#[doc = include_str!("../docs/stations.md")]
#[doc = include_str!("../docs/surface.md")]
#[doc = include_str!("../docs/viewer.md")]
#[doc = include_str!("../docs/voxel.md")]
#[doc = include_str!("../docs/voxel_physics.md")]
#[doc = include_str!("../docs/water.md")]
#[doc = include_str!("../docs/weather.md")]
struct Manual;
