//! The values that fit on one row.

use std::{any::TypeId, fmt::Write, time::Duration};

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Id, Rect, Ui, vec2};
use playfield_core::{
    prelude::*,
    settings::{self, About, Number, as_colour, colour_like},
};

use super::{
    colour,
    editor::{Action, Editor, Label, Row},
    lookup,
    number::{Knob, Turn},
};
use crate::{
    parts,
    theme::{self, ROW},
    widgets::switch_at,
};

const DEGREES: About = About {
    doc: "",
    unit: None,
    limits: Some(Limits(-180.0, 180.0)),
};

fn is_vector(kind: TypeId) -> bool {
    macro_rules! any_of {
        ($($vector:ty),*) => { [$(TypeId::of::<$vector>()),*].contains(&kind) };
    }
    any_of!(
        Vec2, Vec3, Vec3A, Vec4, UVec2, UVec3, UVec4, IVec2, IVec3, IVec4
    )
}

impl Editor<'_> {
    /// Draws `value` if it is of a kind that needs just one row, and returns whether it is.
    pub fn plain(
        &mut self,
        ui: &mut Ui,
        label: Label,
        value: &dyn PartialReflect,
        kind: TypeId,
    ) -> bool {
        macro_rules! row {
            ($height:expr) => {
                match self.row(ui, label, $height) {
                    Some(row) => row,
                    None => return true,
                }
            };
        }
        if let Some(number) = Number::of(value) {
            if let Some(row) = self.row(ui, label, ROW) {
                self.number(ui, row.control, row.id, &row.name, label.about, value);
                self.swing_button(ui, &row, label.about, number);
            }
            self.swing_rows(ui, label.about, number);
        } else if let Some(&(mut is_on)) = value.try_downcast_ref::<bool>() {
            let row = row!(ROW);
            self.set(
                switch_at(ui, row.control, row.id, &mut is_on, &row.name)
                    .changed()
                    .then_some(is_on),
            );
        } else if is_vector(kind) {
            self.vector(ui, label, value);
        } else if let Some(colour) = as_colour(value) {
            let row = row!(ROW);
            self.colour(ui, &row, colour, kind);
        } else if let Some(text) = value.try_downcast_ref::<String>() {
            let row = row!(ROW);
            self.set(text_box(ui, &row, text));
        } else if let Some(name) = value.try_downcast_ref::<Name>() {
            let row = row!(ROW);
            self.set(text_box(ui, &row, name).map(Name::new));
        } else if let Some(&rotation) = value.try_downcast_ref::<Quat>() {
            let row = row!(ROW);
            self.rotation(ui, &row, rotation);
        } else if let Some(ramp) = value.try_downcast_ref::<ColourRamp>() {
            let row = row!(lookup::RAMP_HEIGHT);
            self.set(lookup::ramp(ui, row.control, row.id, &row.name, ramp));
        } else if let Some(curve) = value.try_downcast_ref::<NumberCurve>() {
            let row = row!(lookup::CURVE_HEIGHT);
            self.set(lookup::curve(
                ui,
                row.control,
                row.id,
                &row.name,
                curve,
                label.about.limits,
            ));
        } else if let Some(span) = value.try_downcast_ref::<Duration>() {
            let row = row!(ROW);
            let about = About {
                unit: Some(Unit("s")),
                limits: Some(Limits(0.0, 1e9)),
                doc: "",
            };
            let seconds = self.turn(
                ui,
                row.control,
                row.id,
                knob(&row.name, about, None),
                span.as_secs_f64(),
            );
            self.set(seconds.map(Duration::from_secs_f64));
        } else {
            return false;
        }
        true
    }

    /// The new value of a knob, unless it is refused.
    pub fn turn(
        &mut self,
        ui: &mut Ui,
        space: Rect,
        id: Id,
        knob: Knob,
        value: f64,
    ) -> Option<f64> {
        knob.show(ui, space, id, value)?
            .value()
            .map_err(|cause| self.wish(Action::Refuse(cause)))
            .ok()
    }

    fn number(
        &mut self,
        ui: &mut Ui,
        space: Rect,
        id: Id,
        name: &str,
        about: About,
        value: &dyn PartialReflect,
    ) {
        let Some(number) = Number::of(value) else {
            return;
        };
        match knob(name, about, number.whole).show(ui, space, id, number.value) {
            // A seed has more digits than an `f64`.
            Some(Turn::Typed(_, text))
                if value.represents::<u64>() && text.parse::<u64>().is_ok() =>
            {
                self.set(text.parse::<u64>().ok())
            }
            Some(Turn::Typed(to, _) | Turn::To(to)) => Number::like(value, to)
                .into_iter()
                .for_each(|it| self.wish(Action::Set(it))),
            Some(Turn::Refused(cause)) => self.wish(Action::Refuse(cause)),
            None => {}
        }
    }

    fn vector(&mut self, ui: &mut Ui, label: Label, value: &dyn PartialReflect) {
        let about = label.about;
        if let Some(row) = self.row(ui, label, ROW) {
            let cells = parts::columns(row.control, settings::parts(value).count());
            for (part, cell) in settings::parts(value).zip(cells) {
                let (id, name) = (
                    row.id.with(part.index),
                    format!("{} {}", row.name, part.name.unwrap_or_default()),
                );
                self.inside(part.index, part.name, |editor| {
                    editor.number(
                        ui,
                        cell,
                        id,
                        &name,
                        About {
                            unit: None,
                            ..about
                        },
                        part.value,
                    );
                    if let Some((response, number)) =
                        ui.ctx().read_response(id).zip(Number::of(part.value))
                    {
                        editor.swing_menu(&response, about, number);
                    }
                });
                axis_mark(ui, cell, part.index);
            }
            let unit = about.unit.map_or("", |it| it.0);
            parts::small(
                ui,
                row.tail.expand2(vec2(1.0, 0.0)),
                Align::Center,
                unit,
                theme::FAINT,
            );
        }
        for part in settings::parts(value) {
            if let Some(number) = Number::of(part.value) {
                self.inside(part.index, part.name, |editor| {
                    editor.swing_rows(ui, about, number)
                });
            }
        }
    }

    fn rotation(&mut self, ui: &mut Ui, row: &Row, rotation: Quat) {
        let turned = |degrees: Vec3| {
            let Vec3 { x, y, z } = degrees.map(f32::to_radians);
            Quat::from_euler(EulerRot::YXZ, y, x, z)
        };
        // Many angles give one rotation. Those that were set are kept, so that a drag never flips.
        let kept = ui
            .data(|it| it.get_temp::<Vec3>(row.id))
            .filter(|it| turned(*it).abs_diff_eq(rotation, 1e-5));
        let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
        let mut degrees = kept
            .unwrap_or(Vec3::new(x, y, z).map(|it| (it.to_degrees() * 1000.0).round() / 1000.0));
        for (axis, cell) in parts::columns(row.control, 3).enumerate() {
            let name = format!("{} {}", row.name, ["x", "y", "z"][axis]);
            if let Some(angle) = self.turn(
                ui,
                cell,
                row.id.with(axis),
                knob(&name, DEGREES, None),
                degrees[axis].into(),
            ) {
                degrees[axis] = angle as f32;
                ui.data_mut(|it| it.insert_temp(row.id, degrees));
                self.set(Some(turned(degrees)));
            }
            axis_mark(ui, cell, axis);
        }
        parts::small(ui, row.tail, Align::Center, "°", theme::FAINT);
    }

    /// A colour that is brighter than white is shown as a tint and a strength.
    fn colour(&mut self, ui: &mut Ui, row: &Row, colour: Color, kind: TypeId) {
        let linear = colour.to_linear();
        let scaled = |it: LinearRgba, by: f32| (it * by).with_alpha(it.alpha);
        let strength = linear.to_vec3().max_element().max(1.0);
        let (tint, mut space) = (scaled(linear, strength.recip()), row.control);
        let mut new = None;
        if strength > 1.001 || kind == TypeId::of::<LinearRgba>() {
            let (cell, name) = (
                parts::take_right(&mut space, 52.0),
                format!("{} strength", row.name),
            );
            let about = About {
                limits: Some(Limits(1.0, 1e6)),
                ..default()
            };
            let turned = self.turn(
                ui,
                cell.with_min_x(cell.left() + 2.0),
                row.id.with(0),
                knob(&name, about, None),
                strength.into(),
            );
            let brightest = tint.to_vec3().max_element().max(1e-3);
            new = turned.map(|it| scaled(tint, it as f32 / brightest).into());
        }
        let picked = colour::swatch(ui, space, row.id, &row.name, tint.into());
        let picked = picked.map(|it| {
            if strength > 1.001 {
                Color::from(scaled(it.into(), strength))
            } else {
                it.into()
            }
        });
        if let Some(colour) = picked.or(new).and_then(|it| colour_like(kind, it)) {
            self.wish(Action::Set(colour));
        }
    }

    /// A value that cannot be edited, as far as its `Debug` form fits.
    pub fn opaque(&mut self, ui: &mut Ui, label: Label, value: &dyn std::fmt::Debug) {
        struct Short(String);
        impl Write for Short {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                self.0.extend(text.chars().take(200));
                if self.0.len() < 200 {
                    Ok(())
                } else {
                    Err(std::fmt::Error)
                }
            }
        }
        if let Some(row) = self.row(ui, label, ROW) {
            let mut text = Short(String::new());
            write!(text, "{value:?}").ok();
            parts::label(
                ui,
                row.control.union(row.tail),
                row.id,
                &text.0,
                theme::FAINT,
            )
            .on_hover_text(&text.0);
        }
    }
}

pub(super) fn knob(name: &str, about: About, whole: Option<Limits>) -> Knob<'_> {
    Knob {
        name,
        limits: about.limits,
        unit: about.unit.map_or("", |it| it.0),
        whole,
    }
}

fn axis_mark(ui: &Ui, cell: Rect, axis: usize) {
    let edge = cell.with_max_x(cell.left() + 2.0).shrink2(vec2(0.0, 3.0));
    ui.painter().rect_filled(edge, 0.0, theme::AXES[axis]);
}

fn text_box(ui: &mut Ui, row: &Row, text: &str) -> Option<String> {
    let mut text = text.to_owned();
    let edit = egui::TextEdit::singleline(&mut text)
        .id(row.id)
        .vertical_align(Align::Center);
    ui.place(row.control, edit)
        .labelled_by(row.label.id)
        .changed()
        .then_some(text)
}
