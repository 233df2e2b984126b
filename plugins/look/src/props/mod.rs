//! Furniture and debris.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::PropsPlugin;
}

/// Furniture and debris.
pub struct PropsPlugin;

impl Plugin for PropsPlugin {
    fn build(&self, _: &mut App) {}
}
