//! Recent values as lines.

use std::collections::VecDeque;

use bevy_egui::egui::{self, Align, Color32, Rect, Shape, Ui, pos2, vec2};

use crate::{parts, theme};

/// The values that a plot keeps.
pub(super) const SAMPLES: usize = 300;

/// The newest last.
#[derive(Default, Clone)]
pub(super) struct Trace(pub VecDeque<f32>);

impl Trace {
    pub fn push(&mut self, value: f32) {
        self.0.extend(value.is_finite().then_some(value));
        self.0.drain(..self.0.len().saturating_sub(SAMPLES));
    }

    pub fn ago(&self, frames: usize) -> Option<f32> {
        self.0.iter().rev().nth(frames).copied()
    }
}

/// A card with a title, a figure, and the traces under them. `back` marks a frame that is scrubbed to.
pub(super) fn card(
    ui: &Ui,
    space: Rect,
    title: &str,
    figure: String,
    traces: &[Trace],
    back: usize,
) {
    ui.painter().rect_filled(space, 6, theme::CARD);
    let (head, area) = space
        .shrink2(vec2(8.0, 3.0))
        .split_top_bottom_at_y(space.top() + 24.0);
    let figure = parts::text(
        ui,
        head.with_min_x(head.left() + head.width() * 0.35),
        Align::Max,
        figure,
        theme::TEXT,
    );
    parts::label(
        ui,
        head.with_max_x(figure.left() - 6.0),
        ui.id().with(("plot", title)),
        title,
        theme::LABEL,
    );
    let values = traces.iter().flat_map(|it| &it.0);
    let (least, most) = values.fold((f32::MAX, f32::MIN), |(least, most), &it| {
        (least.min(it), most.max(it))
    });
    let area = area.shrink2(vec2(0.0, 3.0));
    if least > most || area.height() < 4.0 {
        return;
    }
    let x = |ago: usize| area.right() - ago as f32 * area.width() / (SAMPLES - 1) as f32;
    let y = |value: f32| {
        area.bottom()
            - area.height()
                * if most > least {
                    (value - least) / (most - least)
                } else {
                    0.5
                }
    };
    let colours: &[Color32] = if traces.len() == 1 {
        &[theme::ACCENT]
    } else {
        &theme::AXES
    };
    for (trace, &colour) in traces.iter().zip(colours) {
        let points = trace
            .0
            .iter()
            .rev()
            .enumerate()
            .map(|(ago, &value)| pos2(x(ago), y(value)));
        ui.painter()
            .add(Shape::line(points.collect(), (1.3, colour)));
    }
    if back > 0 {
        ui.painter()
            .vline(x(back), area.y_range(), (1.0, theme::CHANGED));
    }
    if most > least && area.height() > 30.0 {
        for (value, top) in [(most, area.top()), (least, area.bottom() - 11.0)] {
            parts::small(
                ui,
                Rect::from_x_y_ranges(area.x_range(), top..=top + 11.0),
                Align::Min,
                parts::brief(value.into()),
                theme::FAINT,
            );
        }
    }
}

/// Places for `count` cards of `height`, in as many columns as fit. One out of view has none.
pub(super) fn places(
    ui: &mut Ui,
    count: usize,
    least_width: f32,
    height: f32,
) -> Vec<Option<Rect>> {
    let across = ((ui.available_width() / least_width) as usize).max(1);
    let rows = (0..count.div_ceil(across)).flat_map(|_| {
        let cells: Vec<_> = parts::line(ui, height)
            .into_iter()
            .flat_map(|it| parts::columns(it.expand2(egui::vec2(0.0, 0.5)), across))
            .collect();
        (0..across).map(move |at| cells.get(at).copied())
    });
    rows.take(count).collect()
}
