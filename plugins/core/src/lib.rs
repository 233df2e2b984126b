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
pub mod clock;
pub mod commands;
#[cfg(feature = "control")]
pub mod control;
pub mod files;
#[cfg(any(feature = "control", feature = "remote"))]
mod json;
mod library;
mod lookup;
mod names;
mod obstacles;
mod one_thread;
pub mod oscillators;
pub mod presets;
mod random;
#[cfg(feature = "remote")]
mod remote;
pub mod ron_file;
#[cfg(feature = "screenshot")]
pub mod screenshot;
pub mod settings;
pub mod stations;

use bevy::{ecs::component::Mutable, prelude::*};

pub use ambience::Ambience;
pub use anchor::AnchorPosition;
pub use library::{Library, LibraryAppExt, LibraryItem};
pub use lookup::{ColourRamp, LOOKUP_ENTRIES, Lookup, NumberCurve};
use names::{most_like, pick, suggest};
pub use obstacles::{ObstacleAnchor, ObstacleTile, Obstacles, ObstaclesChanged};
pub use one_thread::OneThreadPlugin;
pub use random::Rng;

/// The names that most users of this crate need.
pub mod prelude {
    #[cfg(feature = "control")]
    pub use crate::control::ControlPlugin;
    pub use crate::{
        Ambience, ColourRamp, CorePlugin, CoreSystems, LibraryAppExt, LibraryItem, NumberCurve,
        ObstacleAnchor, Obstacles, ObstaclesChanged, PluginAppExt, Rng, StillLoading, Tick,
        commands::{
            Call, Caller, CommandAnswered, CommandAppExt, CommandQueue, CommandResult, CommandSpec,
            Reply,
        },
        presets::{PresetAppExt, PresetPlugin},
        settings::{Limits, SettingsAppExt, Unit},
        stations::{Station, StationAppExt, StationPart, in_station},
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
            .add_plugins((
                oscillators::plugin,
                presets::plugin,
                stations::plugin,
                library::plugin,
                clock::plugin,
            ))
            .add_systems(FixedFirst, |mut tick: ResMut<Tick>| tick.0 += 1)
            .add_systems(
                Last,
                obstacles::announce_changes.run_if(resource_changed::<Obstacles>),
            );
    }

    #[cfg(feature = "remote")]
    fn finish(&self, app: &mut App) {
        remote::add_methods(app.world_mut());
    }
}

/// One of [`CorePlugin`]'s resources, for which the plugin is added if need be.
fn core_resource<R: Resource<Mutability = Mutable>>(app: &mut App) -> Mut<'_, R> {
    if !app.world().contains_resource::<R>() {
        app.require_plugin(CorePlugin);
    }
    app.world_mut().resource_mut()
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
