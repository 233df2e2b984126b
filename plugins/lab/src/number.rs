//! One number: drag it to scrub, or click it to type.

use bevy_egui::egui::{self, Color32, Response, Ui, vec2};
use playfield_core::prelude::Limits;

use crate::theme::{self, ROUNDING, ROW};

/// A range wider than this is a guard and not a scale, so dragging goes by the number's own size.
const WIDEST_SCALE: f64 = 128.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Knob {
    pub limits: Option<Limits>,
    pub unit: &'static str,
    pub is_whole: bool,
}

impl Knob {
    /// The range that the bar shows, if it has one worth showing.
    pub fn scale(self) -> Option<Limits> {
        self.limits
            .filter(|Limits(least, most)| least < most && most - least <= WIDEST_SCALE)
    }

    pub fn show(self, ui: &mut Ui, value: &mut f64, width: f32) -> Response {
        let Limits(least, most) = self.limits.unwrap_or(Limits(f64::MIN, f64::MAX));
        let speed = match self.scale() {
            Some(_) => (most - least) / f64::from(width.max(1.0)),
            None => (value.abs() * 0.01).max(if self.is_whole {
                0.2
            } else if *value == 0.0 {
                0.01
            } else {
                1e-5
            }),
        };
        let mut drag = egui::DragValue::new(value)
            .speed(speed)
            .range(least..=most)
            .clamp_existing_to_range(false)
            .update_while_editing(false)
            .custom_formatter(move |it, _| {
                if self.is_whole {
                    format!("{it:.0}")
                } else {
                    brief(it)
                }
            })
            .custom_parser(|text| text.trim().parse().ok().filter(|it: &f64| it.is_finite()));
        if !self.unit.is_empty() {
            drag = drag.suffix(format!(" {}", self.unit));
        }

        // The bar lies under the text, but is only known once the widget has its place.
        let [track, bar] = [(); 2].map(|()| ui.painter().add(egui::Shape::Noop));
        let response = ui
            .scope(|ui| {
                let style = ui.style_mut();
                (
                    style.spacing.button_padding.x,
                    style.spacing.interact_size.x,
                ) = (2.0, width);
                let widgets = &mut style.visuals.widgets;
                widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
                (widgets.hovered.weak_bg_fill, widgets.active.weak_bg_fill) =
                    (Color32::from_white_alpha(6), Color32::from_white_alpha(12));
                ui.add_sized(vec2(width, ROW), drag)
            })
            .inner;
        let whole = response.rect;
        ui.painter().set(
            track,
            egui::Shape::rect_filled(whole, ROUNDING, theme::CONTROL),
        );
        if self.scale().is_some() {
            let part = ((*value - least) / (most - least)).clamp(0.0, 1.0) as f32;
            let filled = whole.split_left_right_at_fraction(part).0;
            ui.painter().set(
                bar,
                egui::Shape::rect_filled(filled, ROUNDING, theme::ACCENT_FILL),
            );
        }
        response
    }
}

/// Four significant digits, or a whole number in full.
fn brief(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match value.abs() {
        1e3..1e7 => format!("{value:.0}"),
        0.0 | 1e-4..1e3 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}
