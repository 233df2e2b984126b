//! Grass, shrubs, trees and forests.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::FoliagePlugin;
}

/// Grass, shrubs, trees and forests.
pub struct FoliagePlugin;

impl Plugin for FoliagePlugin {
    fn build(&self, _: &mut App) {}
}
