//! Parts that are painted straight into a given place, which costs a fraction of a nested layout.

use bevy_egui::egui::{
    self, Align, Align2, Color32, FontId, Id, Rect, Response, Sense, TextStyle, Ui, WidgetInfo,
    WidgetType, pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};
pub use egui_phosphor::regular as icons;

use crate::theme::{self, Face, ROUNDING, ROW};

/// The height of a section's header and of a row in a list.
pub const TALL_ROW: f32 = 24.0;

/// One line of text, cut short if need be. Returns where it lies.
pub fn text_in(
    ui: &Ui,
    space: Rect,
    align: Align,
    text: impl Into<String>,
    font: FontId,
    colour: Color32,
) -> Rect {
    let mut job = LayoutJob::simple_singleline(text.into(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(space.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let place = Align2([align, Align::Center]).align_size_within_rect(galley.size(), space);
    ui.painter().galley(place.min, galley, colour);
    place
}

pub fn text(ui: &Ui, space: Rect, align: Align, text: impl Into<String>, colour: Color32) -> Rect {
    text_in(
        ui,
        space,
        align,
        text,
        TextStyle::Body.resolve(ui.style()),
        colour,
    )
}

pub fn small(ui: &Ui, space: Rect, align: Align, text: impl Into<String>, colour: Color32) -> Rect {
    text_in(
        ui,
        space,
        align,
        text,
        TextStyle::Small.resolve(ui.style()),
        colour,
    )
}

pub fn icon(ui: &Ui, space: Rect, icon: &str, colour: Color32) {
    let size = (space.height() * 0.66).round().max(12.0);
    ui.painter().text(
        space.center(),
        Align2::CENTER_CENTER,
        icon,
        Face::Icons.at(size),
        colour,
    );
}

/// An icon and a word, as one piece of text.
pub fn titled(icon: &str, title: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (text, gap, font) in [
        (icon, 0.0, Face::Icons.at(14.0)),
        (title, 5.0, Face::Text.at(12.5)),
    ] {
        let format = egui::TextFormat {
            valign: Align::Center,
            ..egui::TextFormat::simple(font, Color32::PLACEHOLDER)
        };
        job.append(text, gap, format);
    }
    job
}

pub fn button(ui: &mut Ui, icon: &str, title: &str) -> Response {
    let response = ui.add(egui::Button::new(titled(icon, title)).min_size(vec2(0.0, TALL_ROW)));
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, ui.is_enabled(), title));
    response
}

/// A button that is only an icon. `name` is its tooltip, and is what screen readers call it.
pub fn icon_button_at(
    ui: &Ui,
    space: Rect,
    id: Id,
    glyph: &str,
    name: &str,
    colour: Color32,
) -> Response {
    let response = ui.interact(space, id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, ui.is_enabled(), name));
    let is_lit = response.hovered() || response.has_focus();
    if is_lit {
        ui.painter().rect_filled(space, ROUNDING, theme::LIT);
    }
    icon(
        ui,
        space,
        glyph,
        if is_lit { Color32::WHITE } else { colour },
    );
    response.on_hover_text(name)
}

pub fn icon_button(ui: &mut Ui, glyph: &str, name: &str, colour: Color32) -> Response {
    let (id, space) = ui.allocate_space(vec2(TALL_ROW, TALL_ROW));
    icon_button_at(ui, space, id, glyph, name, colour)
}

/// The fill of a control, by whether it is pointed at.
pub fn fill(response: &Response) -> Color32 {
    if response.hovered() || response.dragged() || response.has_focus() {
        theme::LIT
    } else {
        theme::CONTROL
    }
}

/// Cuts `width` off the left of `space`.
pub fn take_left(space: &mut Rect, width: f32) -> Rect {
    let cut;
    (cut, *space) = space.split_left_right_at_x(space.left() + width);
    cut
}

pub fn take_right(space: &mut Rect, width: f32) -> Rect {
    let cut;
    (*space, cut) = space.split_left_right_at_x(space.right() - width);
    cut
}

/// `space` in so many equal columns, a little apart.
pub fn columns(space: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let step = (space.width() + 2.0) / count as f32;
    (0..count).map(move |at| {
        Rect::from_min_size(
            pos2(space.left() + step * at as f32, space.top()),
            vec2(step - 2.0, space.height()),
        )
    })
}

/// Takes the full width at this height, and returns it if it can be seen.
pub fn line(ui: &mut Ui, height: f32) -> Option<Rect> {
    let space = ui.allocate_space(vec2(ui.available_width(), height)).1;
    ui.clip_rect().intersects(space).then_some(space)
}

pub fn is_unfolded(ui: &Ui, id: Id, starts_open: bool) -> bool {
    ui.data(|it| it.get_temp(id)).unwrap_or(starts_open)
}

/// Makes `space` fold and unfold what `id` stands for, with an arrow in `arrow`.
pub fn fold_handle(
    ui: &Ui,
    space: Rect,
    arrow: Rect,
    id: Id,
    name: &str,
    is_open: bool,
) -> Response {
    let response = ui.interact(space, id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::CollapsingHeader, true, name));
    caret(ui, arrow, is_open);
    if response.clicked() {
        ui.data_mut(|it| it.insert_temp(id, !is_open));
    }
    response
}

pub fn caret(ui: &Ui, space: Rect, is_open: bool) {
    let glyph = if is_open {
        icons::CARET_DOWN
    } else {
        icons::CARET_RIGHT
    };
    ui.painter().text(
        space.center(),
        Align2::CENTER_CENTER,
        glyph,
        Face::Icons.at(11.0),
        theme::LABEL,
    );
}

/// A bar that folds what follows it. Returns whether it is open, and if it is in view, the room
/// to the right of its title.
pub fn section(ui: &mut Ui, id: Id, title: &str, starts_open: bool) -> (bool, Option<Rect>) {
    let is_open = is_unfolded(ui, id, starts_open);
    let room = line(ui, TALL_ROW).map(|bar| {
        ui.painter().rect_filled(bar, ROUNDING, theme::CARD);
        let mut room = bar;
        fold_handle(ui, bar, take_left(&mut room, ROW), id, title, is_open);
        let title_room = room.with_max_x(room.right() - 2.0 * TALL_ROW);
        room.with_min_x(
            text_in(
                ui,
                title_room,
                Align::Min,
                title,
                Face::Strong.at(12.5),
                theme::TEXT,
            )
            .right()
                + 8.0,
        )
    });
    (is_open, room)
}

/// A small heading in capitals.
pub fn heading(ui: &mut Ui, title: &str) {
    if let Some(space) = line(ui, TALL_ROW) {
        text_in(
            ui,
            space.with_min_y(space.top() + 6.0),
            Align::Min,
            title.to_uppercase(),
            Face::Strong.at(10.0),
            theme::FAINT,
        );
    }
}

/// A name at the left and a figure at the right.
pub fn figure(ui: &mut Ui, name: &str, value: impl Into<String>) {
    if let Some(space) = line(ui, ROW - 2.0) {
        let taken = text(ui, space, Align::Max, value, theme::TEXT);
        label(
            ui,
            space.with_max_x(taken.left() - 6.0),
            ui.id().with(name),
            name,
            theme::LABEL,
        );
    }
}

/// Text at the left of `space` that screen readers can find.
pub fn label(ui: &Ui, space: Rect, id: Id, name: &str, colour: Color32) -> Response {
    let response = ui.interact(space, id, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, name));
    text(ui, space, Align::Min, name, colour);
    response
}

/// What a panel says while it has nothing to show.
pub fn hint(ui: &mut Ui, glyph: &str, text: &str) {
    ui.add_space((ui.available_height() * 0.5 - 50.0).clamp(4.0, 48.0));
    if let Some(space) = line(ui, 40.0) {
        icon(ui, space, glyph, theme::FAINT);
    }
    ui.vertical_centered(|ui| ui.colored_label(theme::FAINT, text));
}

/// A text box with an icon, as wide as it may be.
pub fn text_box(ui: &mut Ui, glyph: &str, prompt: &str, text: &mut String) -> Response {
    let mut space = ui.allocate_space(vec2(ui.available_width(), TALL_ROW)).1;
    ui.painter().rect(
        space,
        ROUNDING,
        theme::SHADE,
        (1.0, theme::CONTROL),
        egui::StrokeKind::Inside,
    );
    icon(
        ui,
        take_left(&mut space, TALL_ROW).shrink(2.0),
        glyph,
        theme::FAINT,
    );
    let edit = egui::TextEdit::singleline(text)
        .id_salt(prompt)
        .frame(egui::Frame::NONE)
        .hint_text(prompt.to_owned());
    let response = ui.place(space, edit.vertical_align(Align::Center));
    ui.ctx()
        .accesskit_node_builder(response.id, |node| node.set_label(prompt));
    response
}

/// The ground of a row in a list. Returns its response.
pub fn list_row(ui: &Ui, space: Rect, id: Id, name: &str, is_chosen: bool) -> Response {
    let response = ui.interact(space, id, Sense::click());
    response
        .widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, is_chosen, name));
    if is_chosen || response.contains_pointer() || response.has_focus() {
        ui.painter().rect_filled(
            space,
            ROUNDING,
            if is_chosen {
                theme::ACCENT_FILL
            } else {
                theme::CONTROL
            },
        );
    }
    response
}

/// A word on a dark pill, over a picture.
pub fn badge(ui: &Ui, at: egui::Pos2, corner: Align2, text: &str) -> Rect {
    let galley = ui
        .painter()
        .layout_no_wrap(text.into(), Face::Text.at(11.5), theme::TEXT);
    let pill = corner.anchor_size(at, galley.size() + vec2(14.0, 7.0));
    ui.painter()
        .rect_filled(pill, 6.0, theme::SHADE.gamma_multiply(0.97));
    ui.painter()
        .galley(pill.min + vec2(7.0, 3.5), galley, theme::TEXT);
    pill
}

/// Four significant digits, or a whole number in full.
pub fn brief(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match value.abs() {
        1e3..1e7 => format!("{value:.0}"),
        0.0 => "0".into(),
        1e-4..1e3 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// `top_speed` and `TopSpeed` both as `Top speed`.
pub fn in_words(name: &str) -> String {
    let (mut words, mut last) = (String::with_capacity(name.len() + 2), ' ');
    for letter in name.chars() {
        match letter {
            '_' | '.' => words.push(' '),
            _ if words.is_empty() => words.extend(letter.to_uppercase()),
            _ if letter.is_uppercase() && last.is_lowercase() => {
                words.extend([' '].into_iter().chain(letter.to_lowercase()))
            }
            _ => words.push(letter),
        }
        last = letter;
    }
    words
}
