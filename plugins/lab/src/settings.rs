//! Controls for a group of the settings registry.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use playfield_core::settings;

use crate::{
    swing,
    value::{self, Field},
    widgets::refusal,
};

/// A row for each setting of `group`, which is a path without the field, such as `ambience` or
/// `particles.fluid.Water`. Any number can be set swinging.
pub fn settings_ui(ui: &mut Ui, world: &mut World, group: &str) {
    some_settings_ui(ui, world, group, |_| true);
}

/// Like [`settings_ui`], for the fields whose names `is_shown` accepts.
pub fn some_settings_ui(
    ui: &mut Ui,
    world: &mut World,
    group: &str,
    is_shown: impl Fn(&str) -> bool,
) {
    let types = world.resource::<AppTypeRegistry>().clone();
    for (setting, mut value) in settings::values(world, group) {
        let field = Field {
            name: &setting.path[group.len() + 1..],
            help: setting.doc,
            limits: setting.limits,
            unit: setting.unit,
        };
        if !is_shown(field.name) {
            continue;
        }
        let value = value.as_partial_reflect_mut();
        let (changed, swung) = match setting.number() {
            Some(_) => swing::number(ui, world, field, &setting, value),
            None => (value::edit(ui, field, value, &types.read()), None),
        };
        let written = changed
            .then(|| settings::set_value(world, &setting.path, value).map_err(|it| it.to_string()));

        // A refusal stays until the next try.
        let id = ui.id().with(&setting.path);
        if let Some(outcome) = written.or(swung) {
            ui.data_mut(|it| it.insert_temp(id, outcome.err()));
        }
        if let Some(cause) = ui.data(|it| it.get_temp::<Option<String>>(id)).flatten() {
            refusal(ui, &cause);
        }
    }
}
