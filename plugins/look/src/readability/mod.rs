//! Cutaways and silhouettes.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::ReadabilityPlugin;
}

/// Cutaways and silhouettes.
pub struct ReadabilityPlugin;

impl Plugin for ReadabilityPlugin {
    fn build(&self, _: &mut App) {}
}
