//! Play, pause, step, speed, and the strip that scrubs through recent frames.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Popup, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};
use playfield_core::settings::History;

use super::{run, run_quietly};
use crate::{
    parts::{self, TALL_ROW, icons},
    pictures::film::{FRAMES, Film},
    theme,
};

const SPEEDS: [f32; 7] = [0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0];

fn clock(world: &World) -> Time<Virtual> {
    world.get_resource().copied().unwrap_or_default()
}

fn is_stopped(world: &World) -> bool {
    clock(world).is_paused() || world.resource::<Film>().back > 0
}

pub(super) fn play_or_pause(world: &mut World) {
    match (is_stopped(world), clock(world).is_paused()) {
        (false, _) => run_quietly(world, "time.pause"),
        (true, true) => run_quietly(world, "time.play"),
        (true, false) => {}
    }
    world.resource_mut::<Film>().back = 0;
}

/// A networked game cannot pause, and runs on behind the picture.
pub(super) fn scrub(world: &mut World, back: usize) {
    if !is_stopped(world) && playfield_core::clock::is_ours(world) {
        run_quietly(world, "time.pause");
    }
    let mut film = world.resource_mut::<Film>();
    film.back = back.min(film.furthest());
}

pub(super) fn show(ui: &mut Ui, world: &mut World, strip_width: f32) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let (glyph, name, colour) = match is_stopped(world) {
        true => (icons::PLAY, "Play", theme::CHANGED),
        false => (icons::PAUSE, "Pause", theme::TEXT),
    };
    if parts::icon_button(ui, glyph, name, colour).clicked() {
        play_or_pause(world);
    }
    if parts::icon_button(ui, icons::SKIP_FORWARD, "Step", theme::TEXT).clicked() {
        world.resource_mut::<Film>().back = 0;
        run_quietly(world, "time.step");
    }
    speed(ui, world);
    strip(ui, world, strip_width);
}

fn speed(ui: &mut Ui, world: &mut World) {
    let (speed, (space, response)) = (
        clock(world).relative_speed(),
        ui.allocate_exact_size(vec2(42.0, TALL_ROW), Sense::click()),
    );
    response.widget_info(|| WidgetInfo::labeled(WidgetType::ComboBox, true, "Speed of time"));
    if response.hovered() {
        ui.painter().rect_filled(space, theme::ROUNDING, theme::LIT);
    }
    parts::text(
        ui,
        space,
        Align::Center,
        format!("{speed}×"),
        if speed == 1.0 {
            theme::LABEL
        } else {
            theme::CHANGED
        },
    );
    Popup::menu(&response).show(|ui| {
        for choice in SPEEDS {
            if ui
                .selectable_label(choice == speed, format!("{choice}×"))
                .clicked()
            {
                run_quietly(world, &format!("time.speed {choice}"));
            }
        }
    });
}

fn strip(ui: &mut Ui, world: &mut World, width: f32) {
    let (space, response) =
        ui.allocate_exact_size(vec2(width, TALL_ROW), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Slider, true, "Recent frames"));
    let track = space.shrink2(vec2(7.0, TALL_ROW / 2.0 - 2.0));
    let a_frame = track.width() / (FRAMES - 1) as f32;
    if let Some(pointer) = response.interact_pointer_pos() {
        scrub(
            world,
            ((track.right() - pointer.x) / a_frame).round() as usize,
        );
    }
    let (film, painter) = (world.resource::<Film>(), ui.painter());
    let along = |back: usize| track.right() - back as f32 * a_frame;
    painter.rect_filled(track, 2.0, theme::CONTROL);
    painter.rect_filled(
        track.with_min_x(along(film.furthest())),
        2.0,
        theme::ACCENT_FILL,
    );
    let colour = if film.back > 0 {
        theme::CHANGED
    } else {
        theme::ACCENT
    };
    painter.circle_filled(
        pos2(along(film.back), track.center().y),
        if response.hovered() { 6.0 } else { 5.0 },
        colour,
    );
    response
        .on_hover_text("Drag back through recent frames")
        .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
}

pub(super) fn undo_buttons(ui: &mut Ui, world: &mut World) {
    let history = world.resource::<History>();
    let buttons = [
        (
            icons::ARROW_U_UP_RIGHT,
            "Redo",
            "settings.redo",
            history.next_redo(),
        ),
        (
            icons::ARROW_U_UP_LEFT,
            "Undo",
            "settings.undo",
            history.next_undo(),
        ),
    ];
    for (glyph, verb, line, what) in buttons {
        let colour = if what.is_some() {
            theme::TEXT
        } else {
            theme::LIT
        };
        let name = what.map_or(verb.into(), |it| format!("{verb} {it}"));
        if parts::icon_button(ui, glyph, &name, colour).clicked() {
            run(world, line);
        }
    }
}
