//! Keeps the player in view: roofs and walls are cut away, and hidden actors show through.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use playfield_look::prelude::*;
//! fn follow(In(player): In<Entity>, mut commands: Commands) {
//!     commands.entity(player).insert(Silhouette::default());
//!     commands.spawn((Camera3d::default(), Cutaway::round(player)));
//! }
//! ```

mod cutaway;
mod roof;
mod silhouette;

use bevy::{prelude::*, render::RenderApp};
use playfield_core::prelude::*;
use playfield_surface::prelude::*;

pub use cutaway::{Cutaway, NeverCut};
pub use silhouette::Silhouette;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{Cutaway, NeverCut, ReadabilityPlugin, Silhouette};
}

/// Draws [`Cutaway`]s and [`Silhouette`]s.
pub struct ReadabilityPlugin;

impl Plugin for ReadabilityPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SurfacePlugin)
            .add_component_settings::<Cutaway>("cutaway")
            .add_component_settings::<Silhouette>("silhouette");
        if app.get_sub_app(RenderApp).is_some() {
            app.add_plugins((cutaway::plugin, silhouette::plugin));
        }
    }
}
