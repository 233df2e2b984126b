//! The knobs of one holder, under a bar that resets, rolls, varies and copies them.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Id, Ui};
use playfield_core::{
    commands::quoted,
    prelude::*,
    settings::{Holder, Tuning},
    stations::Stations,
};

use crate::{
    knobs,
    parts::{self, TALL_ROW, icons},
    selection::Selection,
    shell::{run, run_quietly},
    theme,
};

pub(super) fn plugin(app: &mut App) {
    app.add_command(
        CommandSpec::new(
            "lab.roll",
            "Rolls the selected group, or the station's first",
        ),
        roll,
    );
}

fn roll(_: In<Call<()>>, world: &mut World) -> CommandResult {
    let controls = world
        .resource::<Stations>()
        .open()
        .and_then(|it| it.controls.first());
    let prefix = match world.resource::<Selection>() {
        Selection::Holder(holder) => holder.prefix(),
        _ => controls.ok_or("select a group of settings to roll")?,
    };
    let line = format!("settings.roll {}", quoted(prefix));
    run(world, &line);
    Ok(Reply::done("rolling"))
}

/// `is_shown` is asked of each field's name.
pub(super) fn show(
    ui: &mut Ui,
    world: &mut World,
    holder: &Holder,
    title: &str,
    starts_open: bool,
    is_shown: impl Fn(&str) -> bool,
) {
    // An entity's section stays as it was left when another entity is selected.
    let id = ui.id().with(title);
    let (is_open, room) = parts::section(ui, id, title, starts_open);
    if let Some(room) = room {
        buttons(ui, world, holder, room, id);
    }
    if !is_open {
        return;
    }
    // Rows that are out of view keep the height that they had, and cost nothing.
    let (top, height) = (ui.cursor().top(), ui.data(|it| it.get_temp::<f32>(id)));
    if let Some(height) =
        height.filter(|it| top > ui.clip_rect().bottom() || top + it < ui.clip_rect().top())
    {
        return ui.add_space(height);
    }
    if let Some(summary) = holder.read(world).and_then(summary) {
        ui.weak(summary);
    } else {
        if let Err(reason) = holder.permit(world) {
            ui.add(
                egui::Label::new(egui::RichText::new(reason.to_string()).small().weak()).truncate(),
            );
        }
        knobs::holder_ui(ui, world, holder, is_shown);
    }
    ui.add_space(3.0);
    let height = ui.cursor().top() - top;
    ui.data_mut(|it| it.insert_temp(id, height));
}

fn buttons(ui: &Ui, world: &mut World, holder: &Holder, mut room: egui::Rect, id: Id) {
    let (prefix, changed) = (
        holder.prefix(),
        world.resource::<Tuning>().count(holder.prefix()),
    );
    let is_pointed = ui.rect_contains_pointer(room.with_min_x(ui.max_rect().left()));
    let mut button = |glyph, verb: &str, colour| {
        let place = parts::take_right(&mut room, TALL_ROW).shrink(2.0);
        place.left() >= room.left() - 8.0
            && parts::icon_button_at(
                ui,
                place,
                id.with(verb),
                glyph,
                &format!("{verb} {prefix}"),
                colour,
            )
            .clicked()
    };
    if changed > 0 && button(icons::ARROW_COUNTER_CLOCKWISE, "Reset", theme::CHANGED) {
        run_quietly(world, &format!("settings.reset {}", quoted(prefix)));
    }
    if is_pointed {
        if button(icons::DICE_FIVE, "Roll", theme::LABEL) {
            run(world, &format!("settings.roll {}", quoted(prefix)));
        }
        if button(icons::SQUARES_FOUR, "Vary", theme::LABEL) {
            run_quietly(world, &format!("lab.vary {}", quoted(prefix)));
        }
        if changed > 0 && button(icons::COPY, "Copy", theme::LABEL) {
            super::presets::copy(ui.ctx(), world, prefix);
        }
    } else if changed > 0 {
        parts::small(ui, room, Align::Max, changed.to_string(), theme::CHANGED);
    }
}

/// The renderer cannot survive a careless change to these, so they are only described.
fn summary(value: &dyn Reflect) -> Option<String> {
    if let Some(image) = value.downcast_ref::<Image>() {
        return Some(format!(
            "{} × {}, {:?}",
            image.width(),
            image.height(),
            image.texture_descriptor.format
        ));
    }
    let positions = value
        .downcast_ref::<Mesh>()?
        .try_attribute(Mesh::ATTRIBUTE_POSITION);
    Some(positions.map_or("Only the GPU has it".into(), |it| {
        format!("{} vertices", it.len())
    }))
}
