//! A numeric setting's row, with its oscillator.

use bevy::prelude::{PartialReflect, World, default};
use bevy_egui::egui::{self, Response, Sense, Stroke, Ui, WidgetInfo, WidgetType, vec2};
use playfield_core::{
    oscillators::{self, Oscillator, Oscillators},
    prelude::Limits,
    settings::Setting,
};

use crate::{
    number::Knob,
    theme::{self, ROW},
    value::{self, Field},
    widgets::{row, segments},
};

const PACES: [(&str, f64); 3] = [("Slow", 0.01), ("Mid", 0.05), ("Fast", 0.2)];

/// Returns whether `value` changed, and how a change to the oscillator went.
pub(crate) fn number(
    ui: &mut Ui,
    world: &mut World,
    field: Field,
    setting: &Setting,
    value: &mut dyn PartialReflect,
) -> (bool, Option<Result<(), String>>) {
    let (running, knob, label) = (
        world.resource::<Oscillators>().get(&setting.path),
        field.knob(setting.is_whole()),
        field.label(),
    );
    let (changed, is_toggled) = row(ui, &label, field.help, |ui, id| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let changed = value::plain(ui, field, value, ui.available_width() - ROW - 2.0, id);
        (
            changed,
            wave_button(ui, running.is_some(), &label).clicked(),
        )
    });
    let wanted = match running {
        None => is_toggled.then(|| first_swing(knob, setting.number().unwrap_or(0.0))),
        // It would undo the change in its next step.
        Some(_) if is_toggled || changed => {
            world.resource_mut::<Oscillators>().stop(&setting.path);
            return (changed, Some(Ok(())));
        }
        Some(running) => Some(ui.push_id(&label, |ui| adjust(ui, knob, running)).inner)
            .filter(|it| *it != running),
    };
    (
        changed,
        wanted.map(|it| oscillators::start(world, &setting.path, it).map_err(|it| it.to_string())),
    )
}

/// Round the present value, and within the limits.
fn first_swing(knob: Knob, value: f64) -> Oscillator {
    let Limits(least, most) = knob.limits.unwrap_or(Limits(f64::MIN, f64::MAX));
    let reach = if value == 0.0 { 1.0 } else { value.abs() / 2.0 };
    Oscillator {
        least: (value - reach).max(least),
        most: (value + reach).min(most),
        ..default()
    }
}

fn adjust(ui: &mut Ui, knob: Knob, mut oscillator: Oscillator) -> Oscillator {
    let Oscillator {
        least, most, hertz, ..
    } = &mut oscillator;
    row(
        ui,
        "   between",
        "The lowest and the highest value",
        |ui, id| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let width = (ui.available_width() - 2.0) / 2.0;
            for bound in [least, most] {
                Knob { unit: "", ..knob }
                    .show(ui, bound, width)
                    .labelled_by(id);
            }
        },
    );
    row(ui, "   pace", "Swings a second", |ui, id| {
        ui.spacing_mut().item_spacing.x = 2.0;
        Knob {
            limits: Some(Limits(0.0, 1000.0)),
            unit: "Hz",
            is_whole: false,
        }
        .show(ui, hertz, 56.0)
        .labelled_by(id);
        if let Some(picked) = segments(
            ui,
            &PACES.map(|it| it.0),
            PACES.iter().position(|it| it.1 == *hertz),
        ) {
            *hertz = PACES[picked].1;
        }
    });
    oscillator
}

fn wave_button(ui: &mut Ui, is_on: bool, label: &str) -> Response {
    let (space, response) = ui.allocate_exact_size(vec2(ROW, ROW), Sense::click());
    response.widget_info(|| {
        WidgetInfo::selected(WidgetType::Button, true, is_on, format!("Swing {label}"))
    });
    let colour = match (is_on, response.hovered()) {
        (true, _) => theme::ACCENT,
        (false, true) => theme::TEXT,
        (false, false) => theme::LABEL.gamma_multiply(0.5),
    };
    let points = (-8..=8).map(|at| {
        space.center()
            + vec2(
                at as f32 * 0.8,
                (at as f32 * std::f32::consts::FRAC_PI_8).sin() * 3.5,
            )
    });
    ui.painter().add(egui::Shape::line(
        points.collect(),
        Stroke::new(1.4, colour),
    ));
    response.on_hover_text("Swing it to and fro")
}
