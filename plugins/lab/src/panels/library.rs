//! What plugins offer to spawn or play, as tiles.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Sense, Ui, WidgetInfo, WidgetType, vec2};
use playfield_core::{Library, LibraryItem, Rng, commands::quoted};

use super::{eye, plot, scrolled};
use crate::{
    parts::{self, icons},
    shell::run,
    theme,
};

/// The icons of the usual shelves.
const SHELVES: [(&str, &str); 6] = [
    ("Props", icons::CUBE),
    ("Lights", icons::LIGHTBULB),
    ("Particles", icons::SPARKLE),
    ("Effects", icons::FIRE),
    ("Sounds", icons::SPEAKER_HIGH),
    ("Actors", icons::PERSON_SIMPLE_WALK),
];

/// Spawns or plays the item `name` on whatever is in the middle of the view.
pub(crate) fn take(world: &mut World, name: &str) {
    let Vec3 { x, y, z } = eye::target(world).unwrap_or_default();
    run(
        world,
        &format!("library {} {x:.2} {y:.2} {z:.2}", quoted(name)),
    );
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let mut items: Vec<_> = world.resource::<Library>().iter().copied().collect();
    if items.is_empty() {
        return parts::hint(
            ui,
            icons::BOOKS,
            "Plugins offer things to spawn or play here, with add_library_item.",
        );
    }
    items.sort_by_key(|it| it.shelf);
    scrolled(ui, |ui| {
        for (item, space) in items.iter().zip(plot::places(ui, items.len(), 96.0, 80.0)) {
            if space.is_some_and(|it| tile(ui, it, item)) {
                take(world, item.name);
            }
        }
    });
}

/// Returns whether it was clicked.
fn tile(ui: &Ui, space: egui::Rect, item: &LibraryItem) -> bool {
    let response = ui.interact(space, ui.id().with(item.name), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, item.name));
    ui.painter().rect_filled(
        space,
        6,
        if response.hovered() || response.has_focus() {
            theme::CONTROL
        } else {
            theme::CARD
        },
    );
    let glyph = SHELVES
        .iter()
        .find(|it| it.0 == item.shelf)
        .map_or(icons::PACKAGE, |it| it.1);
    let tint = egui::ecolor::Hsva::new(Rng::new(3).fork_by_name(item.shelf).unit(), 0.7, 0.9, 1.0);
    let (picture, words) = space.shrink(5.0).split_top_bottom_at_y(space.top() + 44.0);
    parts::icon(ui, picture, glyph, tint.into());
    let (name, shelf) = words
        .shrink2(vec2(0.0, 1.0))
        .split_top_bottom_at_fraction(0.55);
    parts::text(ui, name, Align::Center, item.name, theme::TEXT);
    parts::small(ui, shelf, Align::Center, item.shelf, theme::FAINT);
    response.on_hover_text(item.about).clicked()
}
