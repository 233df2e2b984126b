//! Quality tiers and the frame pacer.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::QualityPlugin;
}

/// Quality tiers and the frame pacer.
pub struct QualityPlugin;

impl Plugin for QualityPlugin {
    fn build(&self, _: &mut App) {}
}
