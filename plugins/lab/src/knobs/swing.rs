//! The oscillator of a number.

use bevy::prelude::default;
use bevy_egui::egui::{Response, Ui};
use playfield_core::{
    oscillators::Oscillator,
    prelude::{Limits, Unit},
    settings::{About, Number},
};

use super::{
    editor::{Action, Editor, Label, Row},
    plain::knob,
};
use crate::{
    parts::{self, icons},
    theme::{self, ROW},
    widgets::segments_at,
};

const PACES: [(&str, f64); 3] = [("Slow", 0.01), ("Mid", 0.05), ("Fast", 0.2)];
const HERTZ: About = About {
    doc: "Swings a second.",
    unit: Some(Unit("Hz")),
    limits: Some(Limits(0.0, 1000.0)),
};

impl Editor<'_> {
    pub fn swing_button(&mut self, ui: &Ui, row: &Row, about: About, number: Number) {
        if self.world.is_none() {
            return;
        }
        let colour = if self.oscillator().is_some() {
            theme::ACCENT
        } else {
            theme::FAINT.gamma_multiply(0.6)
        };
        let name = format!("Swing {}", row.name);
        if parts::icon_button_at(
            ui,
            row.tail,
            row.id.with("swing"),
            icons::WAVE_SINE,
            &name,
            colour,
        )
        .clicked()
        {
            self.toggle_swing(about, number);
        }
    }

    /// For a number that has no row of its own.
    pub fn swing_menu(&mut self, knob: &Response, about: About, number: Number) {
        if self.world.is_none() {
            return;
        }
        knob.context_menu(|ui| {
            if parts::button(
                ui,
                icons::WAVE_SINE,
                if self.oscillator().is_some() {
                    "Stop"
                } else {
                    "Swing"
                },
            )
            .clicked()
            {
                self.toggle_swing(about, number);
            }
            self.menu(ui, false);
        });
    }

    /// It starts round the present value, and within the limits.
    fn toggle_swing(&mut self, about: About, Number { value, whole }: Number) {
        let Limits(least, most) = about.limits.or(whole).unwrap_or(Limits::FINITE);
        let reach = if value == 0.0 { 1.0 } else { value.abs() / 2.0 };
        let first = Oscillator {
            least: (value - reach).max(least),
            most: (value + reach).min(most),
            ..default()
        };
        self.wish(Action::Swing(self.oscillator().is_none().then_some(first)));
    }

    /// The bounds and the pace, while it swings.
    pub fn swing_rows(&mut self, ui: &mut Ui, about: About, number: Number) {
        let Some(running) = self.oscillator() else {
            return;
        };
        let mut wanted = running;
        self.indented(|editor| {
            let label = Label {
                name: "between",
                about: About {
                    doc: "The lowest and the highest value.",
                    ..about
                },
            };
            if let Some(row) = editor.row(ui, label, ROW) {
                let bounds = [("Least", &mut wanted.least), ("Most", &mut wanted.most)];
                for ((name, bound), cell) in bounds.into_iter().zip(parts::columns(row.control, 2))
                {
                    *bound = editor
                        .turn(
                            ui,
                            cell,
                            row.id.with(name),
                            knob(name, about, number.whole),
                            *bound,
                        )
                        .unwrap_or(*bound);
                }
                if parts::icon_button_at(
                    ui,
                    row.tail,
                    row.id,
                    icons::X,
                    "Stop swinging",
                    theme::FAINT,
                )
                .clicked()
                {
                    editor.wish(Action::Swing(None));
                }
            }
            if let Some(mut row) = editor.row(
                ui,
                Label {
                    name: "pace",
                    about: HERTZ,
                },
                ROW,
            ) {
                let cell =
                    parts::take_left(&mut row.control, 46.0).with_max_x(row.control.left() - 2.0);
                let turned = editor.turn(ui, cell, row.id, knob("Pace", HERTZ, None), wanted.hertz);
                let lit = PACES.iter().position(|it| it.1 == wanted.hertz);
                let picked = segments_at(ui, row.control, row.id, &PACES.map(|it| it.0), lit);
                wanted.hertz = turned
                    .or(picked.map(|it| PACES[it].1))
                    .unwrap_or(wanted.hertz);
            }
        });
        if wanted != running {
            self.wish(Action::Swing(Some(wanted)));
        }
    }
}
