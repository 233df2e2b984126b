//! One number: drag it to scrub, or click it to type.

use bevy_egui::egui::{
    self, Align, CursorIcon, Id, Key, Rect, Sense, Ui, WidgetInfo,
    text::{CCursor, CCursorRange},
    text_edit::TextEditState,
    vec2,
};
use playfield_core::prelude::Limits;

use crate::{
    parts,
    theme::{self, ROUNDING},
};

/// How much slower a drag is with Shift down.
const FINE: f64 = 0.1;

#[derive(Clone, Copy, Default)]
pub(crate) struct Knob<'a> {
    pub name: &'a str,
    pub limits: Option<Limits>,
    pub unit: &'a str,
    /// What its type can hold, if that is an integer.
    pub whole: Option<Limits>,
}

/// What was done to a knob.
pub(crate) enum Turn {
    To(f64),
    /// A number within the range, with its text, which may be more exact.
    Typed(f64, String),
    Refused(String),
}

impl Turn {
    pub fn value(self) -> Result<f64, String> {
        match self {
            Self::To(value) | Self::Typed(value, _) => Ok(value),
            Self::Refused(cause) => Err(cause),
        }
    }
}

/// The text that is being typed into a knob, and what it started as.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    start: String,
}

impl Knob<'_> {
    fn range(self) -> Limits {
        self.limits.or(self.whole).unwrap_or(Limits::FINITE)
    }

    pub fn show(self, ui: &mut Ui, space: Rect, id: Id, value: f64) -> Option<Turn> {
        if ui.memory(|it| it.has_focus(id)) {
            return self.type_in(ui, space, id, value);
        }
        let response = ui
            .interact(space, id, Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo {
            label: Some(self.name.into()),
            ..WidgetInfo::drag_value(ui.is_enabled(), value)
        });
        if response.clicked() {
            response.request_focus();
        }
        self.paint(ui, space, value, parts::fill(&response));
        if response.dragged() {
            return self.drag(ui, &response, value);
        }
        // Escape takes the focus away before the text box could see it.
        let draft = ui.data_mut(|it| it.remove_temp::<Draft>(id))?;
        (!ui.input(|it| it.key_pressed(Key::Escape))).then(|| self.read(draft))?
    }

    fn paint(self, ui: &Ui, space: Rect, value: f64, fill: egui::Color32) {
        ui.painter().rect_filled(space, ROUNDING, fill);
        if let Some(Limits(least, most)) = self.limits.filter(|it| it.is_scale()) {
            let along = |it: f64| {
                space
                    .lerp_inside(vec2(
                        ((it - least) / (most - least)).clamp(0.0, 1.0) as f32,
                        0.0,
                    ))
                    .x
            };
            let (zero, end) = (along(0.0), along(value));
            let bar = Rect::from_x_y_ranges(zero.min(end)..=zero.max(end), space.y_range());
            if bar.width() > 0.5 {
                ui.painter().rect_filled(bar, ROUNDING, theme::ACCENT_FILL);
            }
        }
        let figure = if self.whole.is_some() {
            format!("{value:.0}")
        } else {
            parts::brief(value)
        };
        let mut inside = space.shrink2(vec2(6.0, 0.0));
        // A narrow one needs every pixel.
        inside.max.x += if space.width() < 64.0 { 5.0 } else { 0.0 };
        if !self.unit.is_empty() && space.width() > 64.0 {
            inside.max.x = parts::small(ui, inside, Align::Max, self.unit, theme::LABEL).left();
        }
        parts::text(ui, inside, Align::Min, figure, theme::TEXT);
    }

    fn drag(self, ui: &Ui, response: &egui::Response, value: f64) -> Option<Turn> {
        // The value is rounded as it goes, so the drag keeps its own.
        let kept = ui
            .data(|it| it.get_temp::<f64>(response.id))
            .filter(|_| !response.drag_started());
        let (Limits(least, most), from) = (self.range(), kept.unwrap_or(value));
        let a_pixel = match self.limits.filter(|it| it.is_scale()) {
            Some(_) => (most - least) / f64::from(response.rect.width().max(120.0)),
            None => (from.abs() * 0.01).max(if self.whole.is_some() { 0.2 } else { 0.002 }),
        } * if ui.input(|it| it.modifiers.shift) {
            FINE
        } else {
            1.0
        };
        let moved = f64::from(response.drag_delta().x);
        let exact = (from + moved * a_pixel).max(least).min(most);
        ui.data_mut(|it| it.insert_temp(response.id, exact));
        let round = match self.whole {
            Some(_) => exact.round(),
            None => egui::emath::smart_aim::best_in_range_f64(
                exact - a_pixel / 2.0,
                exact + a_pixel / 2.0,
            ),
        };
        (moved != 0.0 && exact.is_finite()).then_some(Turn::To(round.max(least).min(most)))
    }

    fn type_in(self, ui: &mut Ui, space: Rect, id: Id, value: f64) -> Option<Turn> {
        let mut draft = ui
            .data_mut(|it| it.remove_temp::<Draft>(id))
            .unwrap_or_else(|| {
                let is_narrow = self.whole.is_none() && f64::from(value as f32) == value;
                let text = if is_narrow {
                    (value as f32).to_string()
                } else {
                    value.to_string()
                };
                let mut state = TextEditState::default();
                state.cursor.set_char_range(Some(CCursorRange::two(
                    CCursor::new(0),
                    CCursor::new(text.len()),
                )));
                state.store(ui.ctx(), id);
                Draft {
                    start: text.clone(),
                    text,
                }
            });
        let edit = egui::TextEdit::singleline(&mut draft.text)
            .id(id)
            .vertical_align(Align::Center);
        if ui.place(space, edit).lost_focus() {
            return self.read(draft);
        }
        ui.data_mut(|it| it.insert_temp(id, draft));
        None
    }

    fn read(self, Draft { text, start }: Draft) -> Option<Turn> {
        let (typed, Limits(least, most)) = (
            text.trim()
                .trim_end_matches(self.unit)
                .trim()
                .replace('−', "-"),
            self.range(),
        );
        let number = typed
            .parse::<f64>()
            .ok()
            .filter(|it| (least..=most).contains(it));
        (text != start).then(|| match (number, self.range()) {
            (Some(number), _) => Turn::Typed(number, typed),
            (None, Limits::FINITE) => Turn::Refused(format!("{} must be a number", self.name)),
            (None, range) => Turn::Refused(format!("{} must be a number from {range}", self.name)),
        })
    }
}
