//! Camera filters, and screens in the world.

mod camera;
mod glow;
mod lettering;
mod screen;

use bevy::{prelude::*, render::RenderApp};
use playfield_core::prelude::*;

pub use camera::{CameraFilter, FilterKind};
pub use screen::{ScreenKind, WorldScreen};

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{CameraFilter, FilterKind, FiltersPlugin, ScreenKind, WorldScreen};
}

/// Draws each [`CameraFilter`], under any interface, and each [`WorldScreen`].
pub struct FiltersPlugin;

impl Plugin for FiltersPlugin {
    fn build(&self, app: &mut App) {
        app.add_component_settings::<CameraFilter>("filter")
            .add_component_settings::<WorldScreen>("screen");
        if app.get_sub_app(RenderApp).is_some() {
            app.add_plugins((camera::plugin, screen::plugin));
        }
    }
}
