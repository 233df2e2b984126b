//! Tunes any Bevy game while it runs. Backquote opens the Lab, and closes it again.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_lab::prelude::*;
//!
//! App::new().add_plugins((DefaultPlugins, LabPlugin)).run();
//! ```

mod gate;
mod host;
mod knobs;
mod panels;
mod parts;
mod pictures;
mod rescue;
mod selection;
mod shell;
pub mod theme;
pub mod widgets;

use bevy::prelude::*;
pub use bevy_egui::{self, egui};
use playfield_core::{prelude::*, settings::Tuning};

pub use host::{LabThemePlugin, primary_context};
pub use knobs::{LabAppExt, fields_ui, settings_ui, some_settings_ui, value_ui};
pub use panels::Panel;
pub use pictures::NoteFolder;
pub use shell::{RadialMenu, Sector, draw};

/// The names that most users of this crate need.
pub mod prelude {
    pub use bevy_egui::{EguiPrimaryContextPass, egui};

    pub use crate::{
        Lab, LabAppExt, LabPlugin, LabSystems, LabThemePlugin, LabView, primary_context,
        settings_ui,
    };
}

/// The overlay and the workbench. It spawns no camera and, while closed, takes no input but its key.
///
/// It shares the game's `EguiPlugin`, or adds one if there is none.
pub struct LabPlugin;

impl Plugin for LabPlugin {
    fn build(&self, app: &mut App) {
        app.add_settings::<Lab>("lab")
            .keep_out_of_presets("lab")
            .add_plugins((
                host::plugin,
                selection::plugin,
                shell::plugin,
                panels::plugin,
                pictures::plugin,
            ));
        app.world_mut().resource_mut::<Tuning>().outlives_entities = true;
    }

    // Only now is it known what the game has added itself.
    fn finish(&self, app: &mut App) {
        host::bring_egui(app);
        rescue::stand_by(app);
        panels::performance::time_passes(app);
    }
}

/// Where the work of [`LabPlugin`] runs. Neither set runs while the Lab is closed.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LabSystems {
    /// Samples pins and figures, and moves comparisons on, in `PreUpdate`.
    Observe,
    /// Draws the Lab, in `EguiPrimaryContextPass`.
    Draw,
}

/// The settings `lab`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct Lab {
    /// How it is shown.
    pub view: LabView,
    /// The panel in front.
    pub panel: Panel,
    /// The key that opens and closes it. With none, only this resource does.
    pub key: Option<KeyCode>,
    /// How long the game runs for each picture of a comparison. At 0 it is paused.
    #[reflect(@Limits(0.0, 10.0), @Unit("s"))]
    pub compare_time: f32,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            view: LabView::Closed,
            panel: Panel::Outliner,
            key: Some(KeyCode::Backquote),
            compare_time: 0.0,
        }
    }
}

impl Lab {
    /// Whether it is shown, and so has the keyboard and the mouse.
    pub fn is_open(&self) -> bool {
        self.view != LabView::Closed
    }

    fn open(&mut self) {
        if !self.is_open() {
            self.view = LabView::Overlay;
        }
    }

    /// Opens it, if need be, with `panel` in front.
    fn reveal(&mut self, panel: Panel) {
        self.panel = panel;
        self.open();
    }
}

/// How the Lab is shown.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum LabView {
    /// Not at all.
    Closed,
    /// As one panel over the game.
    Overlay,
    /// As docked panels round a viewport.
    Workbench,
}
