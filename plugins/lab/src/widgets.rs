//! Widgets in the Lab's look, for a game's own panels.

use bevy_egui::egui::{
    self, Align, Color32, Layout, Rect, Response, RichText, Sense, Ui, WidgetInfo, WidgetType,
    collapsing_header::CollapsingState, pos2, vec2,
};

use crate::{
    parts,
    theme::{self, ROW},
};

/// The part of a row that its label takes.
const LABEL_PART: f32 = 0.38;

/// A label, with `help` as its tooltip, and then `control` in the rest of the width. `control` is
/// given the label's id, to name itself by.
pub fn row<R>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    control: impl FnOnce(&mut Ui, egui::Id) -> R,
) -> R {
    let size = vec2(ui.available_width() * LABEL_PART, ROW);
    let contents = |ui: &mut Ui| {
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(egui::Label::new(label).truncate())
        });
        let id = label.inner.id;
        if !help.is_empty() {
            label.inner.on_hover_text(help);
        }
        control(ui, id)
    };
    ui.push_id(label, |ui| ui.horizontal_top(contents).inner)
        .inner
}

/// A switch, which screen readers call `name`.
pub fn switch(ui: &mut Ui, is_on: &mut bool, name: &str) -> Response {
    let (id, space) = ui.allocate_space(vec2(30.0, ROW));
    switch_at(ui, space, id, is_on, name)
}

pub(crate) fn switch_at(
    ui: &Ui,
    mut space: Rect,
    id: egui::Id,
    is_on: &mut bool,
    name: &str,
) -> Response {
    space.set_width(30.0);
    let mut response = ui.interact(space, id, Sense::click());
    if response.clicked() {
        *is_on = !*is_on;
        response.mark_changed();
    }
    response
        .widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, ui.is_enabled(), *is_on, name));
    let (track, along) = (
        space.shrink2(vec2(0.0, 2.0)),
        ui.ctx().animate_bool_responsive(response.id, *is_on),
    );
    let (radius, rest) = (track.height() / 2.0, ui.style().interact(&response).bg_fill);
    ui.painter()
        .rect_filled(track, radius, rest.lerp_to_gamma(theme::ACCENT, along));
    let knob = pos2(
        egui::lerp(track.left() + radius..=track.right() - radius, along),
        track.center().y,
    );
    ui.painter().circle_filled(
        knob,
        radius - 2.0,
        theme::LABEL.lerp_to_gamma(Color32::WHITE, along),
    );
    response
}

/// Buttons of equal width in a row, of which one may be lit. Returns the one that was clicked.
pub fn segments(ui: &mut Ui, names: &[&str], lit: Option<usize>) -> Option<usize> {
    let (id, space) = ui.allocate_space(vec2(ui.available_width(), ROW));
    segments_at(ui, space, id, names, lit)
}

pub(crate) fn segments_at(
    ui: &Ui,
    space: Rect,
    id: egui::Id,
    names: &[&str],
    lit: Option<usize>,
) -> Option<usize> {
    let mut clicked = None;
    for (at, (name, cell)) in names
        .iter()
        .zip(parts::columns(space, names.len()))
        .enumerate()
    {
        let (response, is_lit) = (
            ui.interact(cell, id.with(at), Sense::click()),
            lit == Some(at),
        );
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_lit, name));
        let fill = if is_lit {
            theme::ACCENT_FILL
        } else {
            parts::fill(&response)
        };
        ui.painter().rect_filled(cell, theme::ROUNDING, fill);
        parts::text(
            ui,
            cell.shrink2(vec2(2.0, 0.0)),
            Align::Center,
            *name,
            theme::TEXT,
        );
        clicked = clicked.or(response.clicked().then_some(at));
    }
    clicked
}

/// A titled group that folds. With `is_on` it has a switch, and opens as that is turned on.
pub fn card(
    ui: &mut Ui,
    title: &str,
    starts_open: bool,
    is_on: Option<&mut bool>,
    body: impl FnOnce(&mut Ui),
) {
    let frame = egui::Frame::new()
        .fill(theme::CARD)
        .corner_radius(6)
        .inner_margin(vec2(8.0, 4.0));
    frame.show(ui, |ui| {
        let mut state = CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.make_persistent_id(title),
            starts_open,
        );
        ui.horizontal(|ui| {
            let size = vec2(
                ui.available_width() - if is_on.is_some() { 36.0 } else { 0.0 },
                ROW,
            );
            let (bar, header) = ui.allocate_exact_size(size, Sense::click());
            header.widget_info(|| WidgetInfo::labeled(WidgetType::CollapsingHeader, true, title));
            let arrow = Rect::from_center_size(bar.left_center() + vec2(4.0, 0.0), vec2(9.0, 9.0));
            egui::collapsing_header::paint_default_icon(
                ui,
                state.openness(ui.ctx()),
                &header.clone().with_new_rect(arrow),
            );
            let colour = if is_on.as_deref() == Some(&false) {
                theme::LABEL
            } else {
                Color32::WHITE
            };
            let font = egui::FontId::proportional(13.5);
            ui.painter().text(
                bar.left_center() + vec2(15.0, 0.0),
                egui::Align2::LEFT_CENTER,
                title,
                font,
                colour,
            );
            if header.clicked() {
                state.toggle(ui);
            }
            if let Some(is_on) = is_on
                && switch(ui, is_on, &format!("{title} on")).changed()
            {
                state.set_open(*is_on);
            }
        });
        state.show_body_unindented(ui, |ui| {
            ui.push_id(title, body);
            ui.add_space(2.0);
        });
    });
}

/// Says why something was refused.
pub fn refusal(ui: &mut Ui, cause: &str) {
    ui.add(egui::Label::new(RichText::new(cause).color(theme::ERROR)).wrap());
}
