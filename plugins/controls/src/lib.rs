//! Rebindable actions on leafwing-input-manager, prompts, cameras and their feel, and who has the
//! keyboard.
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
mod bindings;
mod devices;
mod double_tap;
mod feel;
mod first_person;
mod follow;
mod hit_stop;
mod orbit;
mod ownership;
mod pointer;
#[cfg(feature = "ui")]
mod prompt;
mod rebindable;
mod settings;

use bevy::prelude::*;
use playfield_core::prelude::*;

pub use action::{Action, Actions};
pub use bindings::{Binding, BindingChanges, Bindings, Control, Device};
pub use devices::{ControlInput, KeyCaps};
pub use double_tap::DoubleTap;
pub use feel::{BodyCam, Jolt, Shake, StrideBob};
pub use first_person::{FirstPerson, FreeFlight};
pub use follow::{ChaseCamera, Follows, SideCamera, TopDownCamera};
pub use hit_stop::HitStop;
pub use leafwing_input_manager::prelude::InputMap;
pub use orbit::OrbitCamera;
pub use ownership::{InputOwners, InputOwnershipPlugin};
pub use pointer::PointerCaptured;
#[cfg(feature = "ui")]
pub use prompt::{Prompt, Prompted};
pub use rebindable::{Bound, ControlsAppExt, Rebindable};
pub use settings::ControlSettings;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Action, Actions, Binding, Bindings, BodyCam, Bound, ChaseCamera, Control, ControlInput,
        ControlSettings, ControlsAppExt, ControlsPlugin, ControlsSystems, DoubleTap, FirstPerson,
        Follows, FreeFlight, HitStop, InputOwners, Jolt, OrbitCamera, PointerCaptured, Shake,
        SideCamera, StrideBob, TopDownCamera,
    };
    #[cfg(feature = "ui")]
    pub use crate::{Prompt, Prompted};
}

/// Drives this crate's cameras, actions and prompts. Until an entity has one, it binds no key and
/// leaves the pointer alone.
pub struct ControlsPlugin;

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .require_plugin(InputOwnershipPlugin)
            .add_settings::<ControlSettings>("controls.player")
            .configure_sets(
                PostUpdate,
                ControlsSystems::Follow.before(TransformSystems::Propagate),
            )
            .add_plugins((
                devices::plugin,
                follow::plugin,
                feel::plugin,
                hit_stop::plugin,
                #[cfg(feature = "ui")]
                prompt::plugin,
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
    /// Moves the cameras that have [`Follows`], in `PostUpdate`.
    Follow,
}
