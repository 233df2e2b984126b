//! egui widgets that tune any registered setting while a game runs.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_lab::prelude::*;
//!
//! fn tune(world: &mut World) {
//!     let Some(context) = primary_context(world) else { return };
//!     egui::Window::new("Light").show(&context, |ui| settings_ui(ui, world, "ambience"));
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, LabPlugin))
//!     .add_systems(EguiPrimaryContextPass, tune)
//!     .run();
//! ```

mod number;
mod settings;
mod swing;
pub mod theme;
mod value;
pub mod widgets;

use bevy::prelude::*;
pub use bevy_egui::{self, egui};
use bevy_egui::{EguiContext, EguiPlugin, EguiPreUpdateSet, PrimaryEguiContext};
use playfield_core::prelude::*;

pub use settings::{settings_ui, some_settings_ui};
pub use value::{fields_ui, value_ui};

/// The names that most users of this crate need.
pub mod prelude {
    pub use bevy_egui::{EguiPrimaryContextPass, egui};

    pub use crate::{LabPlugin, primary_context, settings_ui};
}

/// Adds egui in the Lab's theme. A game that already has `EguiPlugin` keeps its own look.
pub struct LabPlugin;

impl Plugin for LabPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin);
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default())
                .add_systems(PreUpdate, dress.after(EguiPreUpdateSet::InitContexts));
        }
    }
}

fn dress(mut contexts: Query<&mut EguiContext, Added<EguiContext>>) {
    for mut context in &mut contexts {
        theme::apply(context.get_mut());
    }
}

/// The main camera's context, for a system in `EguiPrimaryContextPass` that takes the whole world.
pub fn primary_context(world: &mut World) -> Option<egui::Context> {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    Some(contexts.single_mut(world).ok()?.get_mut().clone())
}
