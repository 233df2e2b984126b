//! The server's own settings, for its operators, and the connection's figures.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Id, Rect, Ui};
use playfield_core::prelude::Limits;
use playfield_net::{NetStats, ServerConnection, ServerSetting, ServerTuning};

use crate::{
    knobs::{Knob, label_width},
    parts::{self, icons},
    shell::notices,
    theme::{self, ROW},
    widgets::switch_at,
};

pub(super) fn figures(ui: &mut Ui, world: &World) {
    let Some(stats) = world
        .get_resource::<NetStats>()
        .filter(|it| it.bytes_received > 0)
    else {
        return;
    };
    parts::heading(ui, "Network");
    parts::figure(
        ui,
        "Round trip",
        format!("{} ms", stats.link.round_trip.as_millis()),
    );
    parts::figure(ui, "Loss", format!("{:.1} %", stats.link.loss * 100.0));
    parts::figure(
        ui,
        "In",
        format!("{:.1} kB/s", stats.link.received / 1000.0),
    );
    parts::figure(ui, "Out", format!("{:.1} kB/s", stats.link.sent / 1000.0));
    parts::figure(
        ui,
        "Interpolation delay",
        format!("{} ms", stats.interpolation_delay.as_millis()),
    );
    parts::figure(ui, "Rollbacks", stats.rollbacks.to_string());
    parts::figure(ui, "Entities in view", stats.link.entities.to_string());
    for (name, bytes) in &stats.bytes_by_component {
        parts::figure(
            ui,
            &format!("Spent on {name}"),
            format!("{:.1} kB", *bytes as f32 / 1000.0),
        );
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    if !world.contains_resource::<ServerConnection>() {
        return parts::hint(ui, icons::PLUGS, "There is no server.");
    }
    let second = ui.input(|it| it.time) as u64;
    if ui.data_mut(|it| std::mem::replace(it.get_temp_mut_or(ui.id(), u64::MAX), second)) != second
    {
        world.resource_mut::<ServerTuning>().refresh();
    }
    let list = match world.resource::<ServerTuning>().list() {
        Some(Ok(list)) => list,
        Some(Err(reason)) => return parts::hint(ui, icons::LOCK_SIMPLE, reason),
        None => return parts::hint(ui, icons::HARD_DRIVES, "Asking the server…"),
    };
    let (mut last_group, mut is_open, mut edited) = ("", false, None);
    for setting in list {
        let (group, name) = setting.path.rsplit_once('.').unwrap_or_default();
        if std::mem::replace(&mut last_group, group) != group {
            is_open = parts::section(ui, ui.id().with(group), group, true).0;
        }
        if let Some(mut space) = is_open.then(|| parts::line(ui, ROW)).flatten() {
            let (id, name, width) = (
                ui.id().with(&setting.path),
                parts::in_words(name),
                label_width(space.width()),
            );
            let label = parts::take_left(&mut space, width);
            parts::label(
                ui,
                label.with_min_x(label.left() + 10.0),
                id.with("label"),
                &name,
                theme::LABEL,
            )
            .on_hover_text(&setting.doc);
            edited = edited
                .or(control(ui, space, id, &name, setting).map(|it| (setting.path.clone(), it)));
        }
    }
    match edited {
        Some((path, Ok(text))) => world.resource_mut::<ServerTuning>().set(&path, &text),
        Some((_, Err(cause))) => notices::tell(world, Err(cause)),
        None => {}
    }
}

/// This client may not know the setting's type, so all but numbers and switches are edited as RON.
fn control(
    ui: &mut Ui,
    space: Rect,
    id: Id,
    name: &str,
    setting: &ServerSetting,
) -> Option<Result<String, String>> {
    if let (Some(is_whole), Ok(value)) = (setting.is_whole, setting.value.parse()) {
        let limits = setting.limits.map(|(least, most)| Limits(least, most));
        let knob = Knob {
            name,
            limits,
            unit: &setting.unit,
            whole: is_whole.then_some(Limits::FINITE),
        };
        return Some(
            knob.show(ui, space, id, value)?
                .value()
                .map(|it| it.to_string()),
        );
    }
    if let Ok(mut is_on) = setting.value.parse() {
        return switch_at(ui, space, id, &mut is_on, name)
            .changed()
            .then(|| Ok(is_on.to_string()));
    }
    let mut text = ui
        .data_mut(|it| it.remove_temp(id))
        .unwrap_or_else(|| setting.value.clone());
    let response = ui.place(
        space,
        egui::TextEdit::singleline(&mut text)
            .id(id)
            .vertical_align(Align::Center),
    );
    if response.has_focus() {
        ui.data_mut(|it| it.insert_temp(id, text.clone()));
    }
    let is_entered = response.lost_focus() && !ui.input(|it| it.key_pressed(egui::Key::Escape));
    (is_entered && text != setting.value).then_some(Ok(text))
}
