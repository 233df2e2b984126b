//! What differs from the defaults or from a preset, and the saved presets.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Key, Ui};
use playfield_core::{
    commands::{CommandError, quoted},
    presets::{Difference, Preset, Presets},
    ron_file::RonFile,
    settings::{self, Tuning},
};

use super::{Refresh, scrolled};
use crate::{
    parts::{self, TALL_ROW, icons},
    shell::{
        notices::{self, Notices},
        run, run_quietly,
    },
    theme,
    widgets::refusal,
};

/// The name of a first preset.
const FIRST_NAME: &str = "tuned";

#[derive(Resource, Default)]
pub(super) struct Shelf {
    refresh: Refresh<u32>,
    names: Vec<String>,
    typed: String,
    /// The preset that the changes are listed against, if it is not the defaults.
    base: Option<String>,
    changes: Option<Result<Vec<Difference>, CommandError>>,
}

pub(crate) fn copy(context: &egui::Context, world: &mut World, prefix: &str) {
    let preset = Preset::current(world, prefix);
    context.copy_text(preset.to_ron(world));
    notices::tell(world, Ok(format!("copied {}", preset.len())));
}

/// Lays the values of a copied preset over the present ones.
pub(crate) fn paste(world: &mut World, text: &str) {
    let mut paste = || -> Result<_, CommandError> {
        let preset = Preset::parse(world, &RonFile::new("the clipboard", text))?;
        settings::edit(world, &preset.values(), None)?;
        Ok(format!("pasted {}", preset.len()))
    };
    let outcome = paste().map_err(|it| it.0);
    notices::tell(world, outcome);
}

/// Saves over the preset in use, or makes a first one.
pub(crate) fn save(world: &mut World) {
    let presets = world.resource::<Presets>();
    let unused = || {
        let taken = presets.names();
        let mut names = (1..).map(|it| {
            if it == 1 {
                FIRST_NAME.into()
            } else {
                format!("{FIRST_NAME}-{it}")
            }
        });
        names.find(|it| !taken.contains(it)).unwrap_or_default()
    };
    let name = presets
        .followed()
        .map_or_else(unused, |it| it.display().to_string());
    run(world, &format!("preset.save {}", quoted(&name)));
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut shelf: Mut<Shelf>| {
        if shelf.refresh.is_due(ui, world.resource::<Notices>().count)
            || world.is_resource_changed::<Tuning>()
        {
            shelf.names = world.resource::<Presets>().names();
            let base = Preset::named(world, shelf.base.as_deref().unwrap_or(Presets::DEFAULTS));
            shelf.changes = Some(base.map(|it| it.diff(&Preset::current(world, ""), world)));
        }
        let typed = parts::text_box(ui, icons::FLOPPY_DISK, "Save as…", &mut shelf.typed);
        let is_entered = typed.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
        ui.horizontal(|ui| {
            if parts::button(ui, icons::FLOPPY_DISK, "Save").clicked() || is_entered {
                match std::mem::take(&mut shelf.typed).trim() {
                    "" => save(world),
                    name => run(world, &format!("preset.save {}", quoted(name))),
                }
            }
            if parts::button(ui, icons::COPY, "Copy").clicked() {
                copy(ui.ctx(), world, "");
            }
            if parts::button(ui, icons::CLIPBOARD_TEXT, "Paste").clicked() {
                let text = world
                    .get_resource_mut::<bevy_egui::EguiClipboard>()
                    .and_then(|mut it| it.get_text());
                paste(world, &text.unwrap_or_default());
            }
        });
        scrolled(ui, |ui| {
            shelf.list(ui, world);
            shelf.differences(ui, world);
        });
    });
}

impl Shelf {
    fn list(&mut self, ui: &mut Ui, world: &mut World) {
        parts::heading(ui, "Presets");
        for name in [Presets::DEFAULTS]
            .into_iter()
            .chain(self.names.iter().map(String::as_str))
        {
            let Some(mut space) = parts::line(ui, TALL_ROW) else {
                continue;
            };
            let (presets, id, word) = (
                world.resource::<Presets>(),
                ui.id().with(name),
                quoted(name),
            );
            let is_in_use = presets.followed().is_some()
                && presets.followed() == presets.path(name).ok().as_deref();
            if parts::list_row(ui, space, id, name, is_in_use)
                .on_hover_text("Load it")
                .clicked()
            {
                run(world, &format!("preset.load {word}"));
            }
            let mut button = |glyph, verb: &str, is_lit| {
                let (place, colour) = (
                    parts::take_right(&mut space, TALL_ROW).shrink(2.0),
                    if is_lit { theme::ACCENT } else { theme::LABEL },
                );
                parts::icon_button_at(
                    ui,
                    place,
                    id.with(verb),
                    glyph,
                    &format!("{verb} {name}"),
                    colour,
                )
                .clicked()
            };
            if button(icons::SQUARE_SPLIT_HORIZONTAL, "Wipe against", false) {
                let other = self
                    .base
                    .as_deref()
                    .filter(|it| *it != name)
                    .unwrap_or(Presets::CURRENT);
                run_quietly(world, &format!("lab.compare {word} {}", quoted(other)));
            }
            if button(
                icons::GIT_DIFF,
                "List changes from",
                self.base.as_deref() == Some(name),
            ) {
                self.base = Some(name.to_owned())
                    .filter(|it| it != Presets::DEFAULTS && self.base.as_ref() != Some(it));
                self.refresh = default();
            }
            parts::text(
                ui,
                space.with_min_x(space.left() + 8.0),
                Align::Min,
                name,
                theme::TEXT,
            );
        }
    }

    fn differences(&self, ui: &mut Ui, world: &mut World) {
        parts::heading(
            ui,
            &format!(
                "Changed from {}",
                self.base.as_deref().unwrap_or("the defaults")
            ),
        );
        let changes = match &self.changes {
            Some(Ok(changes)) => changes,
            Some(Err(error)) => return refusal(ui, &error.0),
            None => return,
        };
        if changes.is_empty() {
            ui.weak("Nothing");
        }
        for Difference {
            path,
            values: [from, to],
        } in changes
        {
            let Some(space) = parts::line(ui, 36.0) else {
                continue;
            };
            if parts::list_row(ui, space, ui.id().with(path), path, false).clicked() {
                run_quietly(world, &format!("lab.select {path}"));
            }
            let default = || settings::default_text(world, path).unwrap_or("default".into());
            let (top, bottom) = space
                .shrink2(egui::vec2(8.0, 2.0))
                .split_top_bottom_at_fraction(0.52);
            parts::text(ui, top, Align::Min, path, theme::TEXT);
            let old = parts::small(
                ui,
                bottom.split_left_right_at_fraction(0.5).0,
                Align::Min,
                from.clone().unwrap_or_else(default),
                theme::FAINT,
            );
            parts::small(
                ui,
                bottom.with_min_x(old.right() + 5.0),
                Align::Min,
                format!("→ {}", to.clone().unwrap_or_else(default)),
                theme::CHANGED,
            );
        }
        let unsaved = world
            .resource::<Tuning>()
            .changes("")
            .filter(|it| !it.is_lasting())
            .count();
        if unsaved > 0 {
            ui.weak(format!(
                "No preset can hold {unsaved} more, as their entities have no name of their own."
            ));
        }
    }
}
