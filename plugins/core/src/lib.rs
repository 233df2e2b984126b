//! What Playfield's plugins share: the [settings] and [commands] registries, seeded randomness,
//! and the two facts through which plugins meet, [`Ambience`] and [`Obstacles`].
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_core::prelude::*;
//!
//! #[derive(Resource, Reflect, Default)]
//! struct Jump {
//!     /// Speed on leaving the ground.
//!     #[reflect(@Limits(0.0, 20.0), @Unit("m/s"))]
//!     speed: f32,
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(MinimalPlugins).add_settings::<Jump>("jump");
//!
//! app.world_mut().resource_mut::<CommandQueue>().push(Caller::Console, "set jump.speed 7.5");
//! app.update();
//! assert_eq!(app.world().resource::<Jump>().speed, 7.5);
//! ```

mod ambience;
mod anchor;
pub mod commands;
mod obstacles;
mod one_thread;
pub mod oscillators;
mod random;
pub mod ron_file;
pub mod settings;

use bevy::prelude::*;

pub use ambience::Ambience;
pub use anchor::AnchorPosition;
pub use obstacles::{ObstacleAnchor, ObstacleTile, Obstacles, ObstaclesChanged};
pub use one_thread::OneThreadPlugin;
pub use random::Rng;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Ambience, CorePlugin, CoreSystems, ObstacleAnchor, Obstacles, ObstaclesChanged,
        PluginAppExt, Rng, StillLoading, Tick,
        commands::{
            Call, Caller, CommandAnswered, CommandAppExt, CommandQueue, CommandResult, CommandSpec,
            Reply,
        },
        settings::{Limits, SettingsAppExt, Unit},
    };
}

use settings::SettingsAppExt;

/// Adds the registries and neutral shared facts. Every other Playfield plugin adds it when absent.
pub struct CorePlugin;

impl Plugin for CorePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Tick>()
            .init_resource::<Obstacles>()
            .init_resource::<commands::CommandRegistry>()
            .init_resource::<settings::SettingsRegistry>()
            .add_message::<ObstaclesChanged>()
            .add_message::<StillLoading>()
            .add_plugins((commands::plugin, settings::plugin))
            .add_settings::<Ambience>("ambience")
            .add_plugins(oscillators::plugin)
            .add_systems(FixedFirst, |mut tick: ResMut<Tick>| tick.0 += 1)
            .add_systems(Last, obstacles::announce_changes);
    }
}

/// Where the work of [`CorePlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CoreSystems {
    /// Runs queued commands, in `PreUpdate`.
    Commands,
}

/// The number of the current fixed step; the first is 1.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tick(pub u64);

/// Written on every frame in which the named part of the scene is not ready to be seen.
#[derive(Message, Debug, Clone, Copy)]
pub struct StillLoading(pub &'static str);

/// Lets a plugin bring what it depends on, whatever the order in which a game adds them.
pub trait PluginAppExt {
    /// Adds `plugin` unless the app already has one of its type.
    fn require_plugin<P: Plugin>(&mut self, plugin: P) -> &mut Self;
}

impl PluginAppExt for App {
    fn require_plugin<P: Plugin>(&mut self, plugin: P) -> &mut Self {
        if !self.is_plugin_added::<P>() {
            self.add_plugins(plugin);
        }
        self
    }
}
