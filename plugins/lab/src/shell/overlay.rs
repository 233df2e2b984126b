//! One panel that floats over the running game.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Layout, Rect, Sense, Ui, UiBuilder, vec2};

use super::{keys, palette::Palette, transport};
use crate::{
    Lab, LabView, Panel,
    panels::viewport,
    parts::{self, icons},
    theme::{self, Face},
};

const GAP: f32 = 10.0;
const BAR: f32 = 32.0;
const WIDTHS: std::ops::RangeInclusive<f32> = 300.0..=720.0;

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let (screen, id) = (ui.max_rect(), ui.id().with("width"));
    let width = ui.data(|it| it.get_temp(id)).unwrap_or(360.0_f32);
    let frame = screen.shrink(GAP).with_min_x(screen.right() - GAP - width);
    viewport::over_game(ui, world, screen.with_max_x(frame.left()));

    ui.interact(frame, id.with("ground"), Sense::CLICK | Sense::DRAG);
    ui.painter()
        .add(ui.visuals().window_shadow.as_shape(frame, 10));
    ui.painter().rect(
        frame,
        10,
        theme::PANEL,
        (1.0, theme::CONTROL),
        egui::StrokeKind::Inside,
    );
    let edge = ui
        .interact(frame.with_max_x(frame.left() + 5.0), id, Sense::DRAG)
        .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
    if edge.dragged() {
        let width = (width - edge.drag_delta().x).clamp(*WIDTHS.start(), *WIDTHS.end());
        ui.data_mut(|it| it.insert_temp(id, width));
    }

    let inside = frame.shrink2(vec2(8.0, 4.0));
    let (head, rest) = inside.split_top_bottom_at_y(inside.top() + BAR);
    let (tabs, rest) = rest.split_top_bottom_at_y(rest.top() + BAR - 4.0);
    let (body, foot) = rest.split_top_bottom_at_y(rest.bottom() - BAR);
    let front = world.resource::<Lab>().panel.in_overlay();
    title_bar(ui, world, head, front);
    tab_strip(ui, world, tabs, front);
    ui.painter()
        .hline(frame.x_range(), foot.top(), (1.0, theme::CONTROL));
    let mut foot = ui.new_child(
        UiBuilder::new()
            .max_rect(foot)
            .layout(Layout::left_to_right(Align::Center)),
    );
    transport::show(&mut foot, world, inside.width() - 150.0);
    foot.with_layout(Layout::right_to_left(Align::Center), |ui| {
        transport::undo_buttons(ui, world)
    });

    let body = body.shrink2(vec2(0.0, 6.0));
    let mut fill = |panel: Panel, space: Rect| {
        let mut ui = ui.new_child(UiBuilder::new().id_salt(panel).max_rect(space));
        ui.shrink_clip_rect(space.expand2(vec2(4.0, 0.0)));
        panel.show(&mut ui, world);
    };
    if front == Panel::Outliner {
        let (top, bottom) = body.split_top_bottom_at_fraction(0.36);
        fill(Panel::Outliner, top);
        fill(Panel::Details, bottom.with_min_y(bottom.top() + 9.0));
        ui.painter()
            .hline(frame.x_range(), bottom.top() + 4.0, (1.0, theme::CONTROL));
    } else {
        fill(front, body);
    }
}

fn title_bar(ui: &mut Ui, world: &mut World, space: Rect, front: Panel) {
    parts::text_in(
        ui,
        space.shrink2(vec2(4.0, 0.0)),
        Align::Min,
        front.title(),
        Face::Strong.at(14.0),
        theme::TEXT,
    );
    let ui = &mut ui.new_child(
        UiBuilder::new()
            .max_rect(space)
            .layout(Layout::right_to_left(Align::Center)),
    );
    ui.spacing_mut().item_spacing.x = 2.0;
    if parts::icon_button(ui, icons::X, "Return to play", theme::LABEL).clicked() {
        world.resource_mut::<Lab>().view = LabView::Closed;
    }
    if parts::icon_button(ui, icons::CORNERS_OUT, "Workbench", theme::LABEL).clicked() {
        keys::switch_view(world);
    }
    if parts::icon_button(
        ui,
        icons::MAGNIFYING_GLASS,
        "Search everything",
        theme::LABEL,
    )
    .clicked()
    {
        Palette::toggle(world);
    }
}

fn tab_strip(ui: &Ui, world: &mut World, space: Rect, front: Panel) {
    ui.painter().rect_filled(space, 6, theme::SHADE);
    for (panel, cell) in Panel::IN_OVERLAY
        .into_iter()
        .zip(parts::columns(space.shrink(2.0), Panel::IN_OVERLAY.len()))
    {
        if panel == front {
            ui.painter()
                .rect_filled(cell, theme::ROUNDING, theme::ACCENT_FILL);
        }
        let colour = if panel == front {
            egui::Color32::WHITE
        } else {
            theme::LABEL
        };
        if parts::icon_button_at(
            ui,
            cell,
            ui.id().with(("tab", panel)),
            panel.icon(),
            panel.title(),
            colour,
        )
        .clicked()
        {
            world.resource_mut::<Lab>().panel = panel;
        }
    }
}
