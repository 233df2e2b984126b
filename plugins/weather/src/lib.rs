//! Weather, sky and water for any Bevy scene. The state is seeded and runs without a screen; an app
//! with a renderer also draws it, for every 3D camera.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_weather::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, WeatherPlugin::held_at(WeatherKind::Storm).at_hour(23.0)))
//!     .run();
//! ```

pub mod astronomy;
mod calendar;
mod commands;
mod conditions;
mod flash_limiter;
mod lightning;
#[cfg(feature = "net")]
mod net;
mod outlook;
mod plugin;
#[cfg(feature = "render")]
mod render;
mod settings;
mod state;
mod water;

pub use conditions::{Conditions, Kinds, WeatherKind};
pub use flash_limiter::FlashLimiter;
pub use lightning::{ChannelSegment, LightningStruck, Strike};
#[cfg(feature = "net")]
pub use net::{WeatherClientPlugin, WeatherServerPlugin};
pub use outlook::Outlook;
pub use plugin::{WeatherPlugin, WeatherSystems};
#[cfg(feature = "render")]
pub use render::{NoWeather, SkyCamera, SkyLight, SkyPlugin, Submerged, WeatherLook, WorldEdge};
pub use settings::{Date, SkySettings, WeatherSettings};
pub use state::{Bookmark, Weather};
pub use water::{Water, WaterSurfaces};

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        LightningStruck, Outlook, SkySettings, Water, WaterSurfaces, Weather, WeatherKind,
        WeatherPlugin, WeatherSettings, WeatherSystems,
    };
    #[cfg(feature = "render")]
    pub use crate::{NoWeather, SkyCamera, SkyPlugin, WeatherLook};
    #[cfg(feature = "net")]
    pub use crate::{WeatherClientPlugin, WeatherServerPlugin};
}
