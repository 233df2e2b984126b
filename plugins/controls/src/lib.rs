//! Input actions and a first-person camera, on leafwing-input-manager.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_controls::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, ControlsPlugin))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn((Camera3d::default(), FreeFlight::default()));
//!     })
//!     .run();
//! ```

mod action;
mod double_tap;
mod first_person;
mod pointer;

use bevy::prelude::*;
use playfield_core::prelude::*;

pub use action::{Action, Actions};
pub use double_tap::DoubleTap;
pub use first_person::{FirstPerson, FreeFlight};
pub use leafwing_input_manager::prelude::InputMap;
pub use pointer::PointerCaptured;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Action, Actions, ControlsPlugin, ControlsSystems, DoubleTap, FirstPerson, FreeFlight,
        PointerCaptured,
    };
}

/// Drives each entity that has a [`FirstPerson`]. Until there is one, it binds no key and leaves
/// the pointer alone.
pub struct ControlsPlugin;

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .require_plugin(bevy::input::InputPlugin)
            .add_plugins((action::plugin, pointer::plugin, first_person::plugin));
    }
}

/// Where the work of [`ControlsPlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ControlsSystems {
    /// Turns and flies the cameras, in `RunFixedMainLoop`.
    Look,
    /// For a game's systems that hand the frame's input to its fixed steps. It follows `Look`.
    Intent,
}
