//! Input actions on leafwing-input-manager, first-person and orbit cameras, and who has the keyboard.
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
mod orbit;
mod ownership;
mod pointer;

use bevy::prelude::*;
use playfield_core::prelude::*;

pub use action::{Action, Actions};
pub use double_tap::DoubleTap;
pub use first_person::{FirstPerson, FreeFlight};
pub use leafwing_input_manager::prelude::InputMap;
pub use orbit::OrbitCamera;
pub use ownership::{InputOwners, InputOwnershipPlugin};
pub use pointer::PointerCaptured;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Action, Actions, ControlsPlugin, ControlsSystems, DoubleTap, FirstPerson, FreeFlight,
        InputOwners, OrbitCamera, PointerCaptured,
    };
}

/// Drives each entity that has a [`FirstPerson`] or an [`OrbitCamera`]. Until there is one, it
/// binds no key and leaves the pointer alone.
pub struct ControlsPlugin;

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .require_plugin(InputOwnershipPlugin)
            .add_plugins((
                action::plugin,
                pointer::plugin,
                first_person::plugin,
                orbit::plugin,
            ));
    }
}

/// Where the work of [`ControlsPlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ControlsSystems {
    /// Drops input messages while [`InputOwners`] has a claim, in `PreUpdate`. Owners read them before.
    Withhold,
    /// Turns and flies the cameras, in `RunFixedMainLoop`.
    Look,
    /// For a game's systems that hand the frame's input to its fixed steps. It follows `Look`.
    Intent,
}
