//! The panels, which both layouts share.

mod console;
mod details;
mod entity_list;
pub(crate) mod eye;
mod group;
pub(crate) mod library;
mod outliner;
pub(crate) mod performance;
mod plot;
pub(crate) mod presets;
#[cfg(feature = "net")]
mod server;
mod settings;
pub(crate) mod station;
pub(crate) mod viewport;
pub(crate) mod watch;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use crate::parts::icons;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<console::Prompt>()
        .init_resource::<details::Inspected>()
        .init_resource::<outliner::Outliner>()
        .init_resource::<presets::Shelf>()
        .init_resource::<settings::Groups>()
        .init_resource::<viewport::LivePicture>()
        .add_plugins((
            eye::plugin,
            group::plugin,
            performance::plugin,
            station::plugin,
            watch::plugin,
        ));
}

/// One of the Lab's panels.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Panel {
    /// Settings groups, states, resources, assets and entities.
    Outliner,
    /// The scene.
    Viewport,
    /// The knobs of what is selected.
    Details,
    /// The knobs of every registered group.
    Settings,
    /// What is changed, and the saved presets.
    Presets,
    /// The open station, the others, and the notes.
    Station,
    /// What plugins offer to spawn or play.
    Library,
    /// Plots of pinned settings.
    Watch,
    /// Frame times, GPU passes and the network.
    Performance,
    /// Commands and their answers.
    Console,
}

impl Panel {
    pub(crate) const ALL: [Self; 10] = [
        Self::Outliner,
        Self::Viewport,
        Self::Details,
        Self::Settings,
        Self::Presets,
        Self::Station,
        Self::Library,
        Self::Watch,
        Self::Performance,
        Self::Console,
    ];
    pub(crate) const IN_OVERLAY: [Self; 8] = [
        Self::Outliner,
        Self::Settings,
        Self::Presets,
        Self::Station,
        Self::Library,
        Self::Watch,
        Self::Performance,
        Self::Console,
    ];

    /// The overlay shows Details under the Outliner, and the game itself is its viewport.
    pub(crate) fn in_overlay(self) -> Self {
        if Self::IN_OVERLAY.contains(&self) {
            self
        } else {
            Self::Outliner
        }
    }

    fn parts(self) -> (&'static str, &'static str, fn(&mut Ui, &mut World)) {
        match self {
            Self::Outliner => ("Outliner", icons::TREE_VIEW, outliner::show),
            Self::Viewport => ("Viewport", icons::MONITOR, viewport::show),
            Self::Details => ("Details", icons::LIST_BULLETS, details::show),
            Self::Settings => ("Settings", icons::SLIDERS_HORIZONTAL, settings::show),
            Self::Presets => ("Presets", icons::FLOPPY_DISK, presets::show),
            Self::Station => ("Station", icons::FLASK, station::show),
            Self::Library => ("Library", icons::BOOKS, library::show),
            Self::Watch => ("Watch", icons::EYE, watch::show),
            Self::Performance => ("Performance", icons::GAUGE, performance::show),
            Self::Console => ("Console", icons::TERMINAL_WINDOW, console::show),
        }
    }

    pub(crate) fn title(self) -> &'static str {
        self.parts().0
    }

    pub(crate) fn icon(self) -> &'static str {
        self.parts().1
    }

    pub(crate) fn show(self, ui: &mut Ui, world: &mut World) {
        ui.spacing_mut().item_spacing.y = 3.0;
        self.parts().2(ui, world);
    }
}

fn scrolled<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, contents)
        .inner
}

/// Says when a list that is slow to make is due again: twice a second, and whenever its key changes.
#[derive(Default)]
struct Refresh<Key>(Option<(f64, Key)>);

impl<Key: PartialEq> Refresh<Key> {
    fn is_due(&mut self, ui: &Ui, key: Key) -> bool {
        let now = ui.input(|it| it.time);
        let is_due = self
            .0
            .as_ref()
            .is_none_or(|(then, last)| *last != key || !(0.0..0.5).contains(&(now - then)));
        if is_due {
            self.0 = Some((now, key));
        }
        is_due
    }
}
