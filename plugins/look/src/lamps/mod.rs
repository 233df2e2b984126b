//! Shadowed local lights.

use bevy::prelude::*;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::LampsPlugin;
}

/// Shadowed local lights.
pub struct LampsPlugin;

impl Plugin for LampsPlugin {
    fn build(&self, _: &mut App) {}
}
