//! The page of scenes, sessions and files.

use bevy::prelude::*;
use playfield_lab::{
    egui::{self, Align, Key, RichText, TextEdit, Ui},
    settings_ui,
    theme::ROW,
    widgets::{card, refusal, segments},
};

use super::run;
use crate::{Playground, SCENES, Sessions};

/// What is being typed.
#[derive(Resource, Default)]
pub(super) struct Drafts {
    name: String,
    file: String,
    /// A session's number, and its new name.
    renaming: Option<(usize, String)>,
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let mut line = None;
    card(ui, "Scenes", true, None, |ui| {
        for pair in SCENES.chunks(2) {
            let names: Vec<_> = pair.iter().map(|it| it.0).collect();
            if let Some(picked) = segments(
                ui,
                &names,
                names
                    .iter()
                    .position(|it| *it == world.resource::<Playground>().title),
            ) {
                line = Some(format!("scene {}", names[picked]));
            }
        }
        settings_ui(ui, world, "playground.reel");
    });
    world.resource_scope(|world, mut drafts: Mut<Drafts>| {
        card(ui, "Sessions", true, None, |ui| {
            line = sessions(ui, world, &mut drafts).or(line.take())
        });
        card(ui, "Files", true, None, |ui| {
            ui.add_sized(
                [ui.available_width(), ROW],
                TextEdit::singleline(&mut drafts.file).hint_text("A path, or a link"),
            );
            let file = &drafts.file;
            if let Some(picked) = segments(ui, &["Open", "Export", "Copy a link"], None) {
                line = [
                    format!("open {file}"),
                    format!("export {file}"),
                    "share".into(),
                ]
                .into_iter()
                .nth(picked);
            }
            ui.label(
                RichText::new("You can also drop a file on the window, or paste a link.").weak(),
            );
        });
    });
    if let Some(line) = line {
        run(world, &line);
    }
}

/// Returns a command to run.
fn sessions(ui: &mut Ui, world: &World, drafts: &mut Drafts) -> Option<String> {
    let (title, mut line) = (&world.resource::<Playground>().title, None);
    from_the_right(ui, |ui| {
        let is_clicked = ui.button("Save").clicked();
        let field = ui.add_sized(
            [ui.available_width(), ROW],
            TextEdit::singleline(&mut drafts.name).hint_text(title),
        );
        if is_clicked || field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter)) {
            let name = std::mem::take(&mut drafts.name);
            line = Some(format!(
                "save {}",
                if name.trim().is_empty() { title } else { &name }
            ));
        }
    });
    let names = world
        .resource::<Sessions>()
        .names()
        .inspect_err(|it| refusal(ui, &it.to_string()))
        .unwrap_or_default();
    for (name, number) in names.iter().zip(1..) {
        from_the_right(ui, |ui| {
            ui.menu_button("…", |ui| {
                if ui.button("Rename").clicked() {
                    drafts.renaming = Some((number, name.clone()));
                }
                for (label, is_possible, command) in [
                    ("Duplicate", true, format!("duplicate {number}")),
                    (
                        "Move up",
                        number > 1,
                        format!("reorder {number} {}", number - 1),
                    ),
                    (
                        "Move down",
                        number < names.len(),
                        format!("reorder {number} {}", number + 1),
                    ),
                ] {
                    line = ui
                        .add_enabled(is_possible, egui::Button::new(label))
                        .clicked()
                        .then_some(command)
                        .or(line.take());
                }
                ui.menu_button("Delete", |ui| {
                    line = ui
                        .button("For good")
                        .clicked()
                        .then(|| format!("delete {number}"))
                        .or(line.take());
                });
            });
            let size = [ui.available_width(), ROW];
            match drafts.renaming.as_mut().filter(|it| it.0 == number) {
                Some((_, new_name)) => {
                    let field = ui.add_sized(size, TextEdit::singleline(new_name));
                    if field.lost_focus() {
                        let is_kept = !ui.input(|it| it.key_pressed(Key::Escape));
                        line = drafts
                            .renaming
                            .take()
                            .filter(|_| is_kept)
                            .map(|it| format!("rename {number} {}", it.1));
                    } else if !field.has_focus() {
                        field.request_focus();
                    }
                }
                None => {
                    let button = egui::Button::new((
                        RichText::new(number.to_string()).weak(),
                        name.as_str(),
                        egui::Atom::grow(),
                    ))
                    .truncate();
                    line = ui
                        .add_sized(size, button)
                        .clicked()
                        .then(|| format!("load {number}"))
                        .or(line.take());
                }
            }
        });
    }
    line
}

fn from_the_right(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(Align::Center), contents));
}
