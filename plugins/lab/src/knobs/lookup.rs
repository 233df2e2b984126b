//! The editors of ramps and curves. A click adds a point, a drag moves one, a right click removes one.

use bevy::prelude::Srgba;
use bevy_egui::egui::{
    self, Align, Color32, Id, Pos2, Rect, Response, Sense, Shape, Ui, WidgetInfo, WidgetType,
    emath::RectTransform, pos2, vec2,
};
use playfield_core::prelude::*;

use super::colour;
use crate::{parts, theme};

pub(super) const RAMP_HEIGHT: f32 = 32.0;
pub(super) const CURVE_HEIGHT: f32 = 72.0;
const MAX_POINTS: usize = 32;
const SAMPLES: usize = 64;

/// Where the points lie on the screen.
struct Graph<'a> {
    ui: &'a Ui,
    id: Id,
    name: &'a str,
    to_screen: RectTransform,
}

impl Graph<'_> {
    /// In round numbers, so that a preset reads well.
    fn point_at(&self, pointer: Pos2) -> Pos2 {
        let point = self.to_screen.inverse().transform_pos_clamped(pointer);
        pos2((point.x * 200.0).round() / 200.0, point.y)
    }

    /// Where a click on the bare graph asks for a point.
    fn ground(&self, space: Rect, count: usize) -> Option<Pos2> {
        let response = self.ui.interact(space, self.id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, self.name));
        let response = response
            .on_hover_text("Click to add a point. Drag one to move it; right-click to remove it.");
        let place = response
            .interact_pointer_pos()
            .filter(|_| response.clicked() && count < MAX_POINTS)?;
        Some(self.point_at(place))
    }

    /// The handle of the point `index`, and where it was dragged to. It cannot pass its neighbours.
    fn handle<T>(
        &self,
        points: &[(f32, T)],
        index: usize,
        place: Pos2,
    ) -> (Response, Option<Pos2>) {
        let space = Rect::from_center_size(place, vec2(13.0, 13.0));
        let response = self
            .ui
            .interact(space, self.id.with(index), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::labeled(
                WidgetType::Button,
                true,
                format!("{} point {}", self.name, index + 1),
            )
        });
        let moved = response
            .interact_pointer_pos()
            .filter(|_| response.dragged())
            .map(|pointer| {
                let to = self.point_at(pointer);
                let least = index.checked_sub(1).map_or(0.0, |it| points[it].0);
                let most = points.get(index + 1).map_or(1.0, |it| it.0);
                pos2(to.x.clamp(least, most), to.y)
            });
        (response, moved)
    }
}

pub(super) fn ramp(
    ui: &Ui,
    space: Rect,
    id: Id,
    name: &str,
    ramp: &ColourRamp,
) -> Option<ColourRamp> {
    let strip = space
        .shrink2(vec2(5.0, 0.0))
        .with_max_y(space.bottom() - 11.0);
    let mut mesh = egui::Mesh::default();
    for sample in 0..=SAMPLES as u32 {
        let at = sample as f32 / SAMPLES as f32;
        for y in [0.0, 1.0] {
            mesh.colored_vertex(
                strip.lerp_inside(vec2(at, y)),
                colour::to_egui(ramp.sample(at).into()),
            );
        }
        if let Some(first) = sample.checked_sub(1).map(|it| it * 2) {
            mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|it| first + it));
        }
    }
    ui.painter().add(mesh);

    let unit = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
    let graph = Graph {
        ui,
        id,
        name,
        to_screen: RectTransform::from_to(unit, strip),
    };
    let mut stops = ramp.points().to_vec();
    let added = graph.ground(space, stops.len());
    let mut removed = None;
    for (index, &(at, tint)) in ramp.points().iter().enumerate() {
        let place = graph.to_screen * pos2(at, 1.0) + vec2(0.0, 4.0);
        let (handle, moved) = graph.handle(ramp.points(), index, place);
        let rim = if handle.hovered() {
            theme::ACCENT
        } else {
            Color32::WHITE
        };
        ui.painter().circle(
            place,
            5.0,
            colour::to_egui(Srgba { alpha: 1.0, ..tint }),
            (1.5, rim),
        );
        stops[index] = (
            moved.map_or(at, |it| it.x),
            colour::picker(&handle, tint).unwrap_or(tint),
        );
        removed = removed.or(handle.secondary_clicked().then_some(index));
    }
    add_or_remove(
        &mut stops,
        added.map(|it| (it.x, ramp.sample(it.x).into())),
        removed,
    );
    (stops != ramp.points()).then(|| ColourRamp::new(stops))
}

pub(super) fn curve(
    ui: &Ui,
    space: Rect,
    id: Id,
    name: &str,
    curve: &NumberCurve,
    limits: Option<Limits>,
) -> Option<NumberCurve> {
    let (least, most) = heights(ui, id, curve, limits);
    let (inside, painter) = (space.shrink(6.0), ui.painter());
    let to_screen = RectTransform::from_to(
        Rect::from_min_max(pos2(0.0, -most), pos2(1.0, -least)),
        inside,
    );
    let place = |at: f32, height: f32| to_screen * pos2(at, -height);
    painter.rect_filled(space, theme::ROUNDING, theme::SHADE);
    for at in [0.25, 0.5, 0.75] {
        painter.vline(place(at, 0.0).x, space.y_range(), (1.0, theme::CARD));
    }
    for (height, top) in [(most, space.top() + 2.0), (least, space.bottom() - 14.0)] {
        let row = Rect::from_x_y_ranges(inside.x_range(), top..=top + 12.0);
        parts::small(
            ui,
            row,
            Align::Center,
            parts::brief(height.into()),
            theme::FAINT,
        );
    }
    let line = (0..=SAMPLES)
        .map(|it| it as f32 / SAMPLES as f32)
        .map(|at| place(at, curve.sample(at)));
    painter.add(Shape::line(line.collect(), (1.6, theme::ACCENT)));

    let graph = Graph {
        ui,
        id,
        name,
        to_screen,
    };
    let point = |it: Pos2| (it.x, ((-it.y * 1000.0).round() / 1000.0).clamp(least, most));
    let mut points = curve.points().to_vec();
    let added = graph.ground(space, points.len());
    let mut removed = None;
    for (index, &(at, height)) in curve.points().iter().enumerate() {
        let (handle, moved) = graph.handle(curve.points(), index, place(at, height));
        painter.circle(
            place(at, height),
            if handle.hovered() { 4.5 } else { 3.5 },
            Color32::WHITE,
            (1.0, theme::SHADE),
        );
        points[index] = moved.map_or((at, height), point);
        removed = removed.or(handle.secondary_clicked().then_some(index));
        handle.on_hover_text(format!("{at}, {height}"));
    }
    add_or_remove(&mut points, added.map(point), removed);
    (points != curve.points()).then(|| NumberCurve::new(points))
}

/// The range to draw. Without a scale it follows the points, but not while one is dragged.
fn heights(ui: &Ui, id: Id, curve: &NumberCurve, limits: Option<Limits>) -> (f32, f32) {
    let Limits(least, most) = limits.unwrap_or(Limits::FINITE);
    if limits.is_some_and(Limits::is_scale) {
        return (least as f32, most as f32);
    }
    let (low, high) = curve
        .points()
        .iter()
        .fold((0.0_f32, 1.0_f32), |(low, high), it| {
            (low.min(it.1), high.max(it.1))
        });
    let roomy = (
        (low * 1.25).max(least as f32),
        (high * 1.25).min(most as f32),
    );
    let is_dragging = ui.ctx().dragged_id().is_some();
    ui.data_mut(|it| {
        let kept = it.get_temp_mut_or(id, roomy);
        *kept = if is_dragging { *kept } else { roomy };
        (kept.0, kept.1.max(kept.0))
    })
}

fn add_or_remove<T>(points: &mut Vec<T>, added: Option<T>, removed: Option<usize>) {
    if let Some(index) = removed.filter(|_| points.len() > 1) {
        points.remove(index);
    }
    points.extend(added);
}
