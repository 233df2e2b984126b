//! Camera filters, and screens in the world.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::FiltersPlugin;
}

/// Camera filters, and screens in the world.
pub struct FiltersPlugin;

impl Plugin for FiltersPlugin {
    fn build(&self, _: &mut App) {}
}
