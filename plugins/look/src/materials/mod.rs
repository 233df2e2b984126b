//! Procedural surfaces.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::MaterialsPlugin;
}

/// Procedural surfaces.
pub struct MaterialsPlugin;

impl Plugin for MaterialsPlugin {
    fn build(&self, _: &mut App) {}
}
