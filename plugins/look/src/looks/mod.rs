//! Looks, as one pass.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::LooksPlugin;
}

/// Looks, as one pass.
pub struct LooksPlugin;

impl Plugin for LooksPlugin {
    fn build(&self, _: &mut App) {}
}
