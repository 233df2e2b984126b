//! What lies round the panels: the two layouts, the keys, the palette and the radial menu.

mod keys;
pub(crate) mod notices;
mod overlay;
mod palette;
mod radial;
mod transport;
mod workbench;

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use bevy_egui::egui;

pub(crate) use keys::KEYS;
pub(crate) use notices::{run, run_quietly};
pub(crate) use radial::open as open_radial;
pub use radial::{RadialMenu, Sector};

use crate::{
    Lab, LabView,
    pictures::note::{self, Notes},
    theme,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<workbench::Dock>().add_plugins((
        notices::plugin,
        palette::plugin,
        radial::plugin,
    ));
}

/// Draws the Lab, if it is open. [`LabPlugin`](crate::LabPlugin) calls this in a game; a test
/// without a renderer calls it with a context of its own.
pub fn draw(context: &egui::Context, world: &mut World) {
    static STYLE: LazyLock<Arc<egui::Style>> = LazyLock::new(|| theme::style().into());
    let view = world.resource::<Lab>().view;
    if view == LabView::Closed
        || world.resource::<Notes>().is_hiding_lab()
        || !theme::has_fonts(context)
    {
        return;
    }
    let games_style = context.global_style();
    context.set_global_style(STYLE.clone());
    keys::obey(context, world);
    let screen = context.viewport_rect();
    // An area, so that egui and Bevy's picking know the pointer to be taken everywhere.
    let ground = egui::Area::new("lab".into())
        .order(egui::Order::Background)
        .fade_in(false);
    ground
        .fixed_pos(screen.min)
        .default_size(screen.size())
        .constrain(false)
        .show(context, |ui| {
            ui.set_min_size(screen.size());
            ui.set_max_size(screen.size());
            match view {
                LabView::Workbench => workbench::show(ui, world),
                _ => overlay::show(ui, world),
            }
        });
    palette::show(context, world);
    radial::show(context, world);
    note::sheet(context, world);
    notices::show(context, world);
    context.set_global_style(games_style);
}
