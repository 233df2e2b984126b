//! Everyone's energy over the match.

use bevy::color::{ColorToPacked, Oklcha, Srgba};
use bevy_egui::egui::{Color32, Rect, pos2, vec2};

use super::{Show, canvas::Canvas, palette::rgb, recap, typesetter::Face};
use crate::{model::Rgb, state::Game};

const SPARES: [Rgb; 8] = [
    [76, 194, 255],
    [192, 110, 252],
    [245, 192, 68],
    [45, 212, 191],
    [163, 230, 53],
    [244, 114, 182],
    [255, 122, 89],
    [163, 177, 204],
];
/// With more lines than this, no key could tell them apart.
const MAX_NAMED: usize = 12;
const MAX_LINES: usize = 64;
const KEY_ROW: f32 = 23.0;
const KEY_COLUMN: f32 = 125.0;

/// The chart at the top of the feed's lane, unless that would cover the arena.
pub(super) fn draw_beside_arena(canvas: &Canvas, show: &Show) {
    let (lane, arena) = (show.layout.lane, show.layout.arena);
    let left = lane.left().max(arena.right() + 12.0);
    if show.settings.energy_chart && lane.right() - left >= 200.0 {
        let width = lane.right() - left;
        let key_rows = key_shape(show, width - 28.0).1;
        let rect = Rect::from_min_size(
            pos2(left, arena.top()),
            vec2(
                width,
                110.0 + (width * 0.35).min(190.0) + key_rows as f32 * KEY_ROW,
            ),
        );
        let canvas = canvas.faded(show.motion.dock);
        draw(&canvas, show, recap::captioned(&canvas, rect, "ENERGY"));
    }
}

/// A team's colour; else the tank's own, at a legible lightness; else, if that is taken, a spare.
fn line_colours(game: &Game, is_light: bool) -> Vec<Color32> {
    let (darkest, lightest) = if is_light { (0.45, 0.68) } else { (0.68, 0.88) };
    let legible = |it| {
        let colour = Oklcha::from(Srgba::from_u8_array_no_alpha(it));
        let colour = colour
            .with_lightness(colour.lightness.clamp(darkest, lightest))
            .with_chroma(colour.chroma.min(0.18));
        rgb(Srgba::from(colour).to_u8_array_no_alpha())
    };
    let mut taken: Vec<Color32> = Vec::new();
    for (index, (id, &body)) in game.energy.colours.iter().take(MAX_LINES).enumerate() {
        let distance = |a: Color32, b: Color32| {
            (0..3)
                .map(|at| u32::from(a[at].abs_diff(b[at])))
                .sum::<u32>()
        };
        let is_free = |colour: &Color32| taken.iter().all(|&it| distance(it, *colour) > 100);
        let team = game
            .participants
            .get(id)
            .and_then(|it| it.team.as_ref())
            .map(|it| rgb(it.colour));
        let own = [body].into_iter().chain(SPARES).map(legible).find(is_free);
        taken.push(
            team.or(own)
                .unwrap_or(legible(SPARES[index % SPARES.len()])),
        );
    }
    taken
}

/// The columns and rows of the key.
fn key_shape(show: &Show, width: f32) -> (usize, usize) {
    let (columns, named) = (
        ((width / KEY_COLUMN) as usize).max(1),
        show.broadcast.game.energy.lines.len(),
    );
    (
        columns,
        if named > MAX_NAMED {
            0
        } else {
            named.div_ceil(columns)
        },
    )
}

pub(super) fn draw(canvas: &Canvas, show: &Show, room: Rect) {
    let (game, colours) = (&show.broadcast.game, canvas.palette);
    let (chart, room) = (&game.energy, room.shrink2(vec2(14.0, 8.0)));
    let (columns, key_rows) = key_shape(show, room.width());
    let key_top = room.bottom() - key_rows as f32 * KEY_ROW;
    let plot = room
        .with_min_x(room.left() + 30.0)
        .with_max_y(key_top - 24.0);
    let top = chart
        .lines
        .values()
        .flatten()
        .flatten()
        .fold(100.0_f32, |top, &it| top.max(it));
    let x = |sample: usize| {
        plot.left() + plot.width() * sample as f32 / (chart.rounds.len().max(2) - 1) as f32
    };
    let y = |energy: f32| plot.bottom() - plot.height() * energy / top;
    let small = Face::Figures.pen(13.0, colours.faint);

    let step = (top / 150.0).ceil() * 50.0;
    for energy in (0..).map(|it| it as f32 * step).take_while(|&it| it <= top) {
        canvas.line(
            [pos2(plot.left(), y(energy)), pos2(plot.right(), y(energy))],
            1.0,
            colours.line,
        );
        canvas.write(
            &energy.to_string(),
            pos2(plot.left() - 6.0, y(energy)),
            small.to_the_left(),
        );
    }
    let (mut rounds, mut start) = (Vec::new(), 0);
    for round in chart.rounds.chunk_by(|a, b| a == b) {
        let (left, right) = (x(start), x(start + round.len() - 1));
        canvas.line(
            [pos2(left, plot.top()), pos2(left, plot.bottom())],
            1.0,
            colours.line,
        );
        let labels = [format!("Round {}", round[0]), round[0].to_string()];
        if let Some(label) = labels
            .iter()
            .find(|it| canvas.measure(it, small) < right - left)
        {
            canvas.write(
                label,
                pos2(left.midpoint(right), plot.bottom() + 12.0),
                small.centred(),
            );
        }
        rounds.push(start..start + round.len());
        start += round.len();
    }

    for (index, ((id, line), colour)) in chart
        .lines
        .iter()
        .zip(line_colours(game, colours.is_light))
        .enumerate()
    {
        let entrant = game.participants.get(id);
        for round in &rounds {
            // A line ends on the floor where its tank died.
            let alive = round
                .clone()
                .map_while(|at| Some(pos2(x(at), y(line[at]?))));
            let death = round
                .clone()
                .find(|&at| line[at].is_none())
                .map(|at| pos2(x(at), y(0.0)));
            canvas.line(alive.chain(death), 2.2, colour);
        }
        if let Some(entrant) = entrant.filter(|_| key_rows > 0) {
            let width = room.width() / columns as f32;
            let at = pos2(
                room.left() + width * (index % columns) as f32,
                key_top + KEY_ROW * ((index / columns) as f32 + 0.5),
            );
            let is_out = game.turn.as_ref().is_some_and(|it| it.tank(*id).is_none());
            let canvas = canvas.faded(if is_out { 0.55 } else { 1.0 });
            canvas.disc(at + vec2(5.0, 0.0), 5.0, colour);
            canvas.write(
                &entrant.name,
                at + vec2(16.0, 0.0),
                Face::Plain.pen(16.0, colours.text).within(width - 22.0),
            );
        }
    }
}
