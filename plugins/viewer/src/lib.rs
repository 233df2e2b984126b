//! A broadcast of a match, live or recorded.
//!
//! A source turns its protocol into [`Update`](model::Update)s and sends them down a [`Link`]. The
//! viewer reduces them on the source's own thread, and each frame finds the newest state in
//! [`Broadcast`]. [`ViewerPlugin`] needs no window; `ViewerScreenPlugin` draws it.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_viewer::{model::{Entrant, Update}, prelude::*};
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, ViewerPlugin));
//!
//! let link = app.world().resource::<Studio>().open(Origin::Live);
//! link.send(Update::Connected { arena: None });
//! link.send(Update::Roster(vec![Entrant::named("Walls")]));
//!
//! app.update();
//! assert_eq!(app.world().resource::<Broadcast>().phase, Phase::Waiting);
//! ```

mod commands;
pub mod model;
mod playback;
mod ratings;
#[cfg(feature = "render")]
mod screen;
mod settings;
mod smoothing;
pub mod state;
mod stored_settings;
mod studio;
mod summary;
pub mod tank_royale;
mod watch;

use std::path::PathBuf;

use bevy::prelude::*;
use playfield_core::prelude::*;

pub use playback::{Playback, Recording};
#[cfg(feature = "render")]
pub use screen::{ViewerScreen, ViewerScreenPlugin};
pub use settings::{FeedSettings, RatingAlgorithm, RatingSettings, Theme, ViewerSettings};
pub use state::{Broadcast, Origin, Phase};
pub use studio::{Link, Studio};
pub use summary::Summary;
pub use watch::Watch;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Broadcast, Origin, Phase, Playback, Recording, Studio, ViewerFolder, ViewerPlugin,
        ViewerSettings, ViewerSystems, Watch,
    };
    #[cfg(feature = "render")]
    pub use crate::{ViewerScreen, ViewerScreenPlugin};
}

/// Follows whatever [`Watch`] names, or a source of the app's own, and keeps [`Broadcast`] current.
pub struct ViewerPlugin;

impl Plugin for ViewerPlugin {
    fn build(&self, app: &mut App) {
        let stages = (
            ViewerSystems::Sources,
            ViewerSystems::Publish,
            ViewerSystems::Read,
        );
        app.require_plugin(CorePlugin)
            .configure_sets(Update, stages.chain())
            .add_plugins((
                studio::plugin,
                settings::plugin,
                stored_settings::plugin,
                watch::plugin,
                playback::plugin,
                smoothing::plugin,
                commands::plugin,
            ));
    }
}

/// The stages of [`ViewerPlugin`], in this order in `Update`.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ViewerSystems {
    /// Sources that run as systems send their updates.
    Sources,
    /// [`Broadcast`] takes the newest state.
    Publish,
    /// For systems that read [`Broadcast`].
    Read,
}

/// Where settings, ratings, the logo and recordings are kept. It is read at start-up, and without
/// it nothing is stored.
#[derive(Resource, Debug, Clone)]
pub struct ViewerFolder(pub PathBuf);
