//! Controls for any reflected value, drawn from its type.

mod colour;
mod custom;
mod editor;
mod lookup;
mod nested;
mod number;
mod plain;
mod swing;

use std::sync::Arc;

use bevy::{prelude::*, reflect::TypeRegistry};
use bevy_egui::egui::{Id, Ui};
use playfield_core::{
    oscillators::{self, Oscillators},
    settings::{self, Change, Dice, Field, Holder, Offer, Tuning, is_under},
};

pub use custom::LabAppExt;
#[cfg(feature = "net")]
pub(crate) use editor::label_width;
use editor::{Action, Editor, Label, Wish};
#[cfg(feature = "net")]
pub(crate) use number::Knob;

use crate::{panels::watch::Pins, theme};

/// A row for each setting of `group`, which is a path without the field, such as `ambience`,
/// `particles.fluid.Water` or `Player/Transform`.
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
    if let Ok(holder) = Holder::find(world, group)
        && theme::has_fonts(ui.ctx())
    {
        holder_ui(ui, world, &holder, is_shown);
    }
}

/// The settings of a holder's type, which are worked out once.
pub(crate) fn fields_of(ui: &Ui, world: &World, holder: &Holder) -> Arc<[Field]> {
    let all = || {
        Arc::from(Field::all(
            holder.info(),
            &world.resource::<AppTypeRegistry>().read(),
        ))
    };
    ui.data_mut(|it| {
        it.get_temp_mut_or_insert_with::<Arc<[Field]>>(Id::new(holder.info().type_id()), all)
            .clone()
    })
}

pub(crate) fn holder_ui(
    ui: &mut Ui,
    world: &mut World,
    holder: &Holder,
    is_shown: impl Fn(&str) -> bool,
) {
    let (fields, types) = (
        fields_of(ui, world, holder),
        world.resource::<AppTypeRegistry>().clone(),
    );
    let Some(whole) = holder.read(world) else {
        return;
    };
    let (types, tuning) = (types.read(), world.resource::<Tuning>());
    let mut editor = Editor::new(ui, &types, Some(world), holder.prefix());
    let (mut last_parent, mut is_open) = ("", true);
    for field in fields.iter().filter(|it| is_shown(&it.name)) {
        let (parent, mut name) = field.name.rsplit_once('.').unwrap_or(("", &field.name));
        editor.depth = 0;
        if std::mem::replace(&mut last_parent, parent) != parent {
            editor.path = settings::join(holder.prefix(), parent);
            is_open = parent.is_empty()
                || editor
                    .fold(
                        ui,
                        Label {
                            name: parent,
                            about: default(),
                        },
                        "",
                        true,
                    )
                    .0;
        }
        if let Some(value) = field.read(whole).filter(|_| is_open) {
            editor.path.clear();
            editor.path.extend([
                holder.prefix(),
                if name.is_empty() { "" } else { "." },
                &field.name,
            ]);
            (editor.depth, editor.default) = (
                usize::from(!parent.is_empty()),
                tuning.default_of(holder.prefix(), &field.name),
            );
            if fields.len() == 1 && matches!(name, "" | "0") {
                name = "value";
            }
            editor.value(
                ui,
                Label {
                    name,
                    about: field.about,
                },
                value,
            );
            editor.show_refusal(ui);
        }
    }
    let (id, wishes) = (editor.id, editor.wishes);
    for Wish { path, action, .. } in wishes {
        let setting = fields
            .iter()
            .map(|it| settings::join(holder.prefix(), &it.name))
            .find(|it| is_under(&path, it));
        let outcome = grant(
            ui,
            world,
            &path,
            setting.as_deref().unwrap_or(&path),
            action,
        );
        Editor::report(ui, id, path, outcome);
    }
}

/// `path` is that of `setting`, or of a part of it.
fn grant(
    ui: &Ui,
    world: &mut World,
    path: &str,
    setting: &str,
    action: Action,
) -> Result<(), String> {
    match action {
        Action::Set(value) => {
            let change = Change::new(world, path, Offer::Value(value.as_partial_reflect()));
            change
                .and_then(|it| settings::edit(world, &[it], gesture(ui, setting)))
                .map_err(|it| it.to_string())?;
        }
        Action::Refuse(cause) => return Err(cause),
        Action::Reset => {
            let resets = world.resource::<Tuning>().resets(setting);
            settings::edit(world, &resets, None).map_err(|it| it.to_string())?;
        }
        Action::Swing(Some(oscillator)) => {
            oscillators::start(world, path, oscillator).map_err(|it| it.to_string())?
        }
        Action::Swing(None) => {
            world.resource_mut::<Oscillators>().stop(path);
        }
        Action::Lock => {
            let locks = &mut world.resource_mut::<Dice>().into_inner().locks;
            if !locks.remove(path) {
                locks.insert(path.into());
            }
        }
        Action::Watch => Pins::ask(world, path),
    }
    Ok(())
}

/// The same for every frame of one drag, and for every letter typed into one box.
fn gesture(ui: &Ui, setting: &str) -> Option<u64> {
    let press = ui
        .input(|it| it.pointer.press_start_time())
        .map(|it| Id::new(it.to_bits()));
    Some(
        press
            .or_else(|| ui.memory(|it| it.focused()))?
            .with(setting)
            .value(),
    )
}

/// Rows that edit `value`, which need not be a setting. Returns whether it changed.
///
/// When an enum is switched to a variant with fields, they take their types' defaults, unless the
/// variant names a value to start from: `#[reflect(@Shape::Ball { radius: 1.0 })]`.
pub fn value_ui(
    ui: &mut Ui,
    name: &str,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
) -> bool {
    edit_in_place(ui, name, value, types, |editor, ui, value| {
        editor.value(
            ui,
            Label {
                name,
                about: default(),
            },
            value,
        )
    })
}

/// Rows for those fields of a struct whose names `is_shown` accepts. Returns whether one changed.
pub fn fields_ui(
    ui: &mut Ui,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
    is_shown: impl Fn(&str) -> bool,
) -> bool {
    let kind = value.reflect_type_path().to_owned();
    edit_in_place(ui, &kind, value, types, |editor, ui, value| {
        for part in settings::parts(value) {
            if let Some(name) = part.name.filter(|it| is_shown(it)) {
                editor.inside(part.index, part.name, |editor| {
                    editor.value(
                        ui,
                        Label {
                            name,
                            about: part.about,
                        },
                        part.value,
                    );
                    editor.show_refusal(ui);
                });
            }
        }
    })
}

fn edit_in_place(
    ui: &mut Ui,
    salt: &str,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
    draw: impl FnOnce(&mut Editor, &mut Ui, &dyn PartialReflect),
) -> bool {
    if !theme::has_fonts(ui.ctx()) {
        return false;
    }
    let mut editor = Editor::new(ui, types, None, salt);
    draw(&mut editor, ui, value);
    editor.show_refusal(ui);
    let mut is_changed = false;
    for Wish {
        path,
        route,
        action,
    } in editor.wishes
    {
        let outcome = match action {
            Action::Set(new) => {
                is_changed |= settings::replace_part(value, &route, new).is_some();
                Ok(())
            }
            Action::Refuse(cause) => Err(cause),
            _ => continue,
        };
        Editor::report(ui, editor.id, path, outcome);
    }
    is_changed
}
