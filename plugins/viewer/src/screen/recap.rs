//! Under the results: the deciding moment in slow motion, the energy chart and the heat map.

use bevy_egui::egui::{Color32, Rect, Vec2, pos2, vec2};

use super::{
    Show,
    arena::{self, Moment},
    canvas::Canvas,
    chart, heat, layout,
    palette::{DARK, hex},
    typesetter::Face,
};
use crate::state::{Blast, Highlight};

const GAP: f32 = 16.0;
const CAPTION_HEIGHT: f32 = 38.0;
/// Two fifths of a server's usual pace.
const TURNS_PER_SECOND: f32 = 12.0;
/// The arena units that a close-up shows round each of its subjects.
const SURROUNDINGS: f32 = 110.0;

pub(super) fn draw(canvas: &Canvas, show: &Show, room: Rect) {
    let game = &show.broadcast.game;
    let map_width =
        ((room.height() - CAPTION_HEIGHT) * game.arena.x / game.arena.y).clamp(230.0, 350.0);
    let (rest, map) = room.split_left_right_at_x(room.right() - map_width);
    let (replay, energy) = rest.split_left_right_at_fraction(0.52);

    if let Some(highlight) = &game.highlight {
        let title = if highlight.places.is_empty() {
            "FINAL TURNS"
        } else {
            "DECIDING MOMENT"
        };
        let replay = replay.with_max_x(replay.right() - GAP);
        slow_motion(canvas, show, highlight, captioned(canvas, replay, title));
        let note = Face::Caption.pen(13.0, canvas.palette.accent).to_the_left();
        canvas.write(
            "SLOW MOTION",
            replay.right_top() + vec2(-14.0, CAPTION_HEIGHT / 2.0),
            note,
        );
    }
    chart::draw(
        canvas,
        show,
        captioned(canvas, energy.with_max_x(energy.right() - GAP), "ENERGY"),
    );

    let well = captioned(canvas, map, "HEAT");
    let mut end = map.right_top() + vec2(-14.0, CAPTION_HEIGHT / 2.0);
    for (word, colour) in [("hits", hex(0xff7a2e)), ("movement", hex(0x2f9df4))] {
        end.x -= canvas.write(
            word,
            end,
            Face::Plain.pen(14.0, canvas.palette.dim).to_the_left(),
        ) + 9.0;
        canvas.disc(end, 4.5, colour);
        end.x -= 15.0;
    }
    let floor = layout::fit(game.arena, well);
    canvas.fill(floor, Color32::BLACK);
    heat::draw(&canvas.in_colours(&DARK), show, floor);
}

/// Draws a panel with a caption, and answers the room below that.
pub(super) fn captioned(canvas: &Canvas, rect: Rect, caption: &str) -> Rect {
    canvas.panel(rect);
    canvas.write(
        caption,
        rect.min + vec2(14.0, CAPTION_HEIGHT / 2.0),
        Face::Caption.pen(15.0, canvas.palette.dim),
    );
    rect.with_min_y(rect.top() + CAPTION_HEIGHT)
}

/// Where the floor must lie for `view` to show `places`, and as little beyond the walls as it can.
fn close_up(places: &[bevy::math::Vec2], size: bevy::math::Vec2, view: Rect) -> Rect {
    let whole = layout::fit(size, view);
    if places.is_empty() {
        return whole;
    }
    let points: Vec<_> = places.iter().map(|it| pos2(it.x, size.y - it.y)).collect();
    let subject = Rect::from_points(&points).expand(SURROUNDINGS);
    let zoom = (view.size() / subject.size())
        .min_elem()
        .max(whole.width() / size.x);
    let extent = vec2(size.x, size.y) * zoom;
    let play = ((extent - view.size()) / 2.0).max(Vec2::ZERO);
    let offset = (extent / 2.0 - subject.center().to_vec2() * zoom).clamp(-play, play);
    Rect::from_center_size(view.center() + offset, extent)
}

fn slow_motion(canvas: &Canvas, show: &Show, highlight: &Highlight, room: Rect) {
    let (turns, size) = (&highlight.turns, show.broadcast.game.arena);
    let mut view = room;
    if let Some(headline) = &highlight.headline {
        view.max.y -= CAPTION_HEIGHT;
        let pen = Face::Bold
            .pen(19.0, canvas.palette.text)
            .within(view.width() - 28.0);
        canvas.write(
            &headline.to_string(),
            view.left_bottom() + vec2(14.0, CAPTION_HEIGHT / 2.0),
            pen,
        );
    }
    let position = (show.motion.age * TURNS_PER_SECOND) % turns.len() as f32;
    let index = (position as usize).min(turns.len() - 1);
    let blasts: Vec<_> = turns[..=index]
        .iter()
        .zip(0..)
        .flat_map(|(turn, clock)| Blast::all_in(turn, clock))
        .collect();
    let moment = Moment {
        turn: &turns[index],
        previous: index.checked_sub(1).map(|it| &*turns[it]),
        blend: position.fract(),
        blasts: &blasts,
        clock: index as u64,
    };
    let floor = close_up(&highlight.places, size, view);
    let canvas = canvas.in_colours(&DARK).clipped(view);
    canvas.fill(view, hex(0x0b0e17));
    arena::draw(&canvas, show, floor, Some(moment));

    let played = view.left() + view.width() * position / turns.len() as f32;
    canvas.fill(
        view.with_max_y(view.top() + 3.0).with_max_x(played),
        DARK.accent,
    );
}
