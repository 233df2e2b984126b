//! The feed's cards, and notices.

use bevy_egui::egui::{Rect, pos2, vec2};
use egui_phosphor::regular as icons;

use super::{
    Show,
    canvas::{Canvas, Pen},
    ease_out,
    palette::{GOLD, INK, LIVE, hex},
    typesetter::Face,
};
use crate::state::{Card, Headline, NOTICE_TIME, Words};

const BADGE_WIDTH: f32 = 44.0;
const PADDING: f32 = 12.0;
const GAP: f32 = 8.0;
const MAX_LINES: usize = 4;

/// A word or a name, and where it goes from the start of the first line.
type Placed = (String, Pen, f32, usize);

/// Fills lines of `width`, breaking only between words and never inside a name.
fn wrap(
    canvas: &Canvas,
    pieces: impl Iterator<Item = (String, Pen)>,
    width: f32,
) -> (Vec<Placed>, usize) {
    let (mut placed, mut x, mut line) = (Vec::new(), 0.0, 0);
    for (text, pen) in pieces {
        let pen = pen.within(width);
        if x > 0.0 && x + canvas.measure(text.trim_end(), pen) > width && !text.starts_with(',') {
            (x, line) = (0.0, line + 1);
        }
        if line == MAX_LINES {
            return (placed, MAX_LINES);
        }
        if x > 0.0 || !text.trim().is_empty() {
            let advance = canvas.measure(&text, pen);
            placed.push((text, pen, x, line));
            x += advance;
        }
    }
    (placed, line + 1)
}

fn words_of(text: &str, pen: Pen) -> Vec<(String, Pen)> {
    text.split_inclusive(' ')
        .map(|it| (it.into(), pen))
        .collect()
}

/// From 0 to 1 as it arrives, and back as it leaves.
fn presence(age: f32, lifetime: f32) -> f32 {
    ease_out(age / 0.25 + 0.15)
        .min((lifetime - age) / 0.25)
        .max(0.0)
}

/// Stacks the cards up from the arena's bottom, newest lowest.
pub(super) fn draw_feed(canvas: &Canvas, show: &Show) {
    let (lane, colours) = (show.layout.lane, canvas.palette);

    let lay_out = |card: &Card| {
        let size = (lane.width() / 22.0).clamp(21.0, 28.0)
            * if card.headline.is_major() { 1.0 } else { 0.85 };
        let pieces = card.headline.words().into_iter().flat_map(|it| match it {
            Words::Name(name) => vec![(name.to_string(), Face::Bold.pen(size, colours.text))],
            Words::Plain(text) if text.starts_with(" ·") => {
                vec![(text, Face::Plain.pen(size, colours.dim))]
            }
            Words::Plain(text) => words_of(&text, Face::Plain.pen(size, colours.dim)),
        });
        let (placed, lines) = wrap(canvas, pieces, lane.width() - BADGE_WIDTH - PADDING * 2.0);
        (placed, size * 1.3, lines as f32 * size * 1.3 + size)
    };
    // Where they do not all fit, hits and rams give way first, and then the oldest.
    let mut wanted: Vec<_> = show.broadcast.feed.iter().collect();
    wanted.sort_by_key(|it| std::cmp::Reverse((it.headline.is_major(), it.serial)));
    let mut room = lane.height() * 0.55;
    let mut shown: Vec<_> = (wanted.into_iter().map(|it| (it, lay_out(it))))
        .take_while(|(_, (.., height))| {
            room -= height + GAP;
            room + height + GAP > 0.0
        })
        .collect();
    shown.sort_by_key(|it| std::cmp::Reverse(it.0.serial));

    let mut bottom = lane.bottom();
    for (card, (placed, line_height, height)) in shown {
        let age = show.now.saturating_sub(card.since).as_secs_f32();
        let presence = presence(age, card.headline.lifetime().as_secs_f32());
        let rect = Rect::from_x_y_ranges(lane.x_range(), bottom - height..=bottom)
            .translate(vec2(40.0 * (1.0 - presence), 0.0));
        let (icon, fill, ink) = match card.headline {
            Headline::RoundWon(..) => (icons::TROPHY, GOLD, INK),
            Headline::Lead(_) => (icons::CROWN_SIMPLE, hex(0x4cc2ff), INK),
            Headline::Eliminated(..) => (icons::SKULL, LIVE, hex(0xffffff)),
            Headline::Hit(..) => (icons::CROSSHAIR, colours.line, colours.text),
            Headline::Rammed(..) => (icons::LIGHTNING, colours.line, colours.text),
        };
        let canvas = canvas.faded(presence);
        canvas.panel(rect);
        let badge = rect.with_max_x(rect.left() + BADGE_WIDTH);
        canvas.fill(badge, fill);
        canvas.write(icon, badge.center(), Face::Icon.pen(26.0, ink).centred());
        for (text, pen, x, line) in placed {
            let y = rect.top() + pen.size / 2.0 + line_height * (line as f32 + 0.5);
            canvas.write(&text, pos2(badge.right() + PADDING + x, y), pen);
        }
        bottom -= (height + GAP) * ease_out(age / 0.2 + 0.3);
    }
}

pub(super) fn draw_notices(canvas: &Canvas, show: &Show) {
    let (stage, pen) = (
        show.layout.stage,
        Face::Plain.pen(24.0, canvas.palette.text),
    );
    let mut bottom = stage.bottom() - 24.0;
    for notice in show.broadcast.notices.iter().rev() {
        let (placed, lines) = wrap(canvas, words_of(&notice.text, pen).into_iter(), 1100.0);
        let width = placed
            .iter()
            .map(|it| it.2 + canvas.measure(it.0.trim_end(), it.1))
            .fold(0.0, f32::max);
        let size = vec2(width + 100.0, lines as f32 * 32.0 + 32.0);
        let rect = Rect::from_center_size(pos2(stage.center().x, bottom - size.y / 2.0), size);
        let age = show.now.saturating_sub(notice.since).as_secs_f32();
        let canvas = canvas.faded(presence(age + 0.1, NOTICE_TIME.as_secs_f32()));
        canvas.fill(rect, canvas.palette.stripe);
        canvas.frame(rect, 2.0, GOLD);
        canvas.write(
            icons::INFO,
            rect.left_center() + vec2(38.0, 0.0),
            Face::Icon.pen(32.0, canvas.palette.bonus).centred(),
        );
        for (text, pen, x, line) in placed {
            canvas.write(
                &text,
                rect.min + vec2(72.0 + x, 32.0 + 32.0 * line as f32),
                pen,
            );
        }
        bottom -= size.y + 14.0;
    }
}
