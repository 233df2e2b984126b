//! The final table, with the recap under it.

use bevy_egui::egui::{Color32, Pos2, Rect, pos2, vec2};
use egui_phosphor::regular as icons;

use super::{
    Show, badges,
    canvas::Canvas,
    ease_out,
    palette::{GOLD, rgb},
    recap,
    typesetter::Face,
};
use crate::state::Placing;

pub(super) const WIDTH: f32 = 1280.0;
const TITLE_HEIGHT: f32 = 80.0;
const CAPTION_HEIGHT: f32 = 40.0;
const ROW_HEIGHT: f32 = 56.0;
const GAP: f32 = 16.0;
const RECAP_HEIGHTS: (f32, f32) = (260.0, 420.0);

/// Where figures end, from the table's right edge.
const PLACES: [f32; 3] = [136.0, 80.0, 24.0];
/// A bonus follows its figure.
const SCORES: [f32; 3] = [522.0, 378.0, 258.0];
const TOTAL: f32 = 630.0;
const CHANGE: f32 = 810.0;
const PERCENTILE: f32 = 822.0;
const TIER: f32 = 924.0;
const NAME_START: f32 = 84.0;

pub(super) fn draw(canvas: &Canvas, show: &Show) {
    let (stage, rows) = (show.layout.stage, &show.broadcast.game.results);
    let height = TITLE_HEIGHT + CAPTION_HEIGHT + ROW_HEIGHT * rows.len() as f32;
    let recap_height = match show.broadcast.game.highlight {
        Some(_) => (stage.height() - height).clamp(RECAP_HEIGHTS.0, RECAP_HEIGHTS.1),
        None => 0.0,
    };
    let scale = ((stage.height() - recap_height) / height).min(1.0);
    let whole = Rect::from_center_size(stage.center(), vec2(WIDTH, height * scale + recap_height));

    let entrance = |delay: f32| ease_out((show.motion.age - delay) / 0.4);
    if recap_height > 0.0 {
        recap::draw(
            &canvas.faded(entrance(0.3)),
            show,
            whole.with_min_y(whole.bottom() - recap_height + GAP),
        );
    }
    let canvas = canvas.faded(entrance(0.0)).moved(whole.min, scale);
    let table = Rect::from_min_size(Pos2::ZERO, vec2(WIDTH / scale, height));
    canvas.panel(table);
    title(&canvas, table.with_max_y(TITLE_HEIGHT), rows);
    captions(&canvas, table.right(), show.settings.ratings.show);
    for (index, row) in rows.iter().enumerate() {
        let top = TITLE_HEIGHT + CAPTION_HEIGHT + ROW_HEIGHT * index as f32;
        let rect = Rect::from_x_y_ranges(table.x_range(), top..=top + ROW_HEIGHT);
        let colours = canvas.palette;
        let fill = if index % 2 == 0 {
            colours.stripe
        } else {
            colours.panel
        };
        let start = if row.place == 1 {
            fill.lerp_to_gamma(GOLD, 0.28)
        } else {
            fill
        };
        canvas.gradient(rect, [start, fill, fill, start]);
        let arrived = entrance(0.4 * index as f32 / rows.len() as f32);
        draw_row(
            &canvas
                .faded(arrived)
                .moved(pos2(20.0 * (arrived - 1.0), 0.0), 1.0),
            show,
            row,
            rect,
        );
    }
}

fn title(canvas: &Canvas, band: Rect, rows: &[Placing]) {
    badges::title_band(canvas, band, "BATTLE RESULTS", 32.0);
    let winners: Vec<_> = rows
        .iter()
        .filter(|it| it.place == 1)
        .map(|it| &*it.name)
        .collect();
    if !winners.is_empty() {
        let end = band.right_center() - vec2(24.0, 1.0);
        let pen = Face::Bold
            .pen(34.0, Color32::WHITE)
            .to_the_left()
            .within(band.width() - 480.0);
        let width = canvas.write(&winners.join(", "), end, pen);
        canvas.write(
            icons::TROPHY,
            end - vec2(width + 14.0, 0.0),
            Face::Icon.pen(40.0, GOLD).to_the_left(),
        );
    }
}

fn captions(canvas: &Canvas, right: f32, shows_ratings: bool) {
    let (pen, middle) = (
        Face::Caption.pen(14.0, canvas.palette.faint),
        TITLE_HEIGHT + CAPTION_HEIGHT / 2.0,
    );
    let write = |text, from_right: f32| {
        canvas.write(text, pos2(right - from_right, middle), pen.to_the_left())
    };
    canvas.write("#", pos2(42.0, middle), pen.centred());
    canvas.write("NAME", pos2(NAME_START, middle), pen);
    if shows_ratings {
        write("TIER", TIER - 20.0);
        write("PCTL", PERCENTILE);
        canvas.write("CHANGE", pos2(right - CHANGE, middle), pen);
    }
    write("TOTAL", TOTAL);
    for (text, end) in ["SURVIVAL", "BULLET", "RAM"].into_iter().zip(SCORES) {
        write(text, end - 8.0);
        canvas.write(
            "+BONUS",
            pos2(right - end + 11.0, middle),
            Face::Bold.pen(11.0, canvas.palette.bonus),
        );
    }
    ["1ST", "2ND", "3RD"]
        .into_iter()
        .zip(PLACES)
        .for_each(|(text, end)| _ = write(text, end));
}

/// Whole, unless it is a mean that is not.
fn figure(value: f64) -> String {
    format!("{}", (value * 10.0).round() / 10.0)
}

fn draw_row(canvas: &Canvas, show: &Show, row: &Placing, rect: Rect) {
    let colours = canvas.palette;
    let at = |from_right: f32| pos2(rect.right() - from_right, rect.center().y);
    if let Some(team) = &row.team {
        canvas.fill(rect.with_max_x(9.0), rgb(team.colour));
    }
    badges::place(canvas, row.place, pos2(42.0, rect.center().y));
    let shows_ratings = show.settings.ratings.show;
    let room = rect.width()
        - NAME_START
        - if shows_ratings {
            TIER + 26.0
        } else {
            TOTAL + 110.0
        };
    canvas.write_name(
        &row.name,
        &row.version,
        pos2(NAME_START, rect.center().y),
        Face::Bold.pen(25.0, colours.text).within(room),
    );
    if shows_ratings {
        badges::standing(
            canvas,
            show.broadcast.ladder.standing(&row.name),
            at(TIER),
            at(PERCENTILE),
        );
        if let Some(change) = row.change.filter(|it| it.abs() > 0.05) {
            let (arrow, colour) = if change > 0.0 {
                ('▲', colours.rise)
            } else {
                ('▼', colours.fall)
            };
            canvas.write(
                &format!("{arrow}{:.1}", change.abs()),
                at(CHANGE),
                Face::BoldFigures.pen(18.0, colour),
            );
        }
    }
    let points = row.points;
    canvas.write(
        &figure(points.total),
        at(TOTAL),
        Face::BoldFigures.pen(28.0, colours.accent).to_the_left(),
    );
    let plain = |value: f64| {
        Face::Figures
            .pen(
                22.0,
                if value == 0.0 {
                    colours.faint
                } else {
                    colours.text
                },
            )
            .to_the_left()
    };
    for ([score, bonus], end) in [points.survival, points.bullets, points.ramming]
        .into_iter()
        .zip(SCORES)
    {
        canvas.write(&figure(score), at(end - 6.0), plain(score));
        if bonus != 0.0 {
            canvas.write(
                &format!("+{}", figure(bonus)),
                at(end - 11.0),
                Face::Figures.pen(17.0, colours.bonus),
            );
        }
    }
    for (count, end) in points.places.into_iter().zip(PLACES) {
        canvas.write(&figure(count), at(end), plain(count));
    }
}
