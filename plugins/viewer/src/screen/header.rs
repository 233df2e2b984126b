//! The backdrop, the status bar, the buttons at the top right, and the face without a source.

use bevy_egui::egui::{Color32, Rect, Vec2, pos2, vec2};
use egui_phosphor::regular as icons;

use super::{
    Show,
    canvas::{Canvas, SLANT},
    controls::Controls,
    layout::MARGIN,
    palette::{GOLD, INK, LIVE},
    typesetter::Face,
};
use crate::{Origin, Phase, Theme};

const MIDDLE: f32 = 42.0;
const HEIGHT: f32 = 46.0;

pub(super) fn backdrop(canvas: &Canvas, show: &Show) {
    let (window, [top, bottom]) = (show.layout.window, canvas.palette.backdrop);
    canvas.gradient(window, [top, top, bottom, bottom]);
    // Beams that lean as the status bar does.
    let lean = window.height() * SLANT;
    let lit = top.lerp_to_gamma(
        if canvas.palette.is_light {
            Color32::WHITE
        } else {
            canvas.palette.band[0]
        },
        0.1,
    );
    for (start, width) in [
        (0.09, 150.0),
        (0.09, -14.0),
        (0.2, 40.0),
        (0.86, 260.0),
        (0.82, 24.0),
    ] {
        let left = window.width() * start + if width < 0.0 { -30.0 } else { 0.0 };
        let corners = [
            pos2(left + lean, 0.0),
            pos2(left + lean + width, 0.0),
            pos2(left + width, window.bottom()),
            pos2(left, window.bottom()),
        ];
        canvas.fan(corners.into_iter().zip([lit, lit, bottom, bottom]));
    }
}

fn pulse(show: &Show) -> f32 {
    0.7 + 0.3 * (show.motion.age * std::f32::consts::PI).cos()
}

pub(super) fn connecting(canvas: &Canvas, show: &Show) {
    let (centre, colours) = (
        show.layout.window.center() - vec2(0.0, 90.0),
        canvas.palette,
    );
    let ring = |radius: f32| {
        (0..=96)
            .map(move |it| centre + Vec2::angled(it as f32 * std::f32::consts::TAU / 96.0) * radius)
    };
    for radius in [45.0, 90.0, 135.0] {
        canvas.line(ring(radius), 2.0, colours.line);
    }
    let angle = show.motion.age * 2.0 - 0.9;
    for step in 0..40 {
        let edge = |step: i32| {
            (
                centre + Vec2::angled(angle - step as f32 * 0.035) * 134.0,
                colours.accent,
            )
        };
        canvas
            .faded(0.5 - step as f32 / 80.0)
            .fan([(centre, colours.accent), edge(step), edge(step + 1)].into_iter());
    }
    canvas.line(
        [centre, centre + Vec2::angled(angle) * 135.0],
        3.0,
        colours.accent,
    );
    canvas.disc(centre, 7.0, colours.accent);

    canvas.faded(pulse(show)).write(
        "Connecting...",
        centre + vec2(0.0, 220.0),
        Face::Bold.pen(56.0, colours.text).centred(),
    );
    let pen = Face::Plain
        .pen(24.0, colours.dim)
        .centred()
        .within(show.layout.stage.width());
    canvas.write(&show.broadcast.status, centre + vec2(0.0, 285.0), pen);
}

pub(super) fn draw(canvas: &Canvas, show: &Show, controls: &mut Controls) {
    let right = show.layout.window.right() - MARGIN - 20.0;
    let place = |slot: f32| pos2(right - slot * 54.0, MIDDLE);
    if canvas.button(
        place(0.0),
        icons::GEAR_SIX,
        controls.gear.is_open,
        "Settings (S)",
    ) {
        controls.gear.toggle();
    }
    let (icon, tip) = match show.settings.theme {
        Theme::Dark => (icons::SUN, "Light theme (T)"),
        Theme::Light => (icons::MOON, "Dark theme (T)"),
    };
    if canvas.button(place(1.0), icon, false, tip) {
        controls.switch_theme();
    }
    if canvas.button(place(2.0), icons::CORNERS_OUT, false, "Full screen (F)") {
        controls.run("viewer.fullscreen");
    }
    if show.broadcast.phase != Phase::Connecting {
        status_bar(
            canvas,
            show,
            controls.playback.as_ref().is_some_and(|it| it.is_paused),
        );
    }
}

fn status_bar(canvas: &Canvas, show: &Show, is_held: bool) {
    let (broadcast, colours) = (show.broadcast, canvas.palette);
    let mut left = MARGIN + 6.0;
    let mut segment = |width: f32, colour| {
        let rect = Rect::from_min_size(pos2(left, MIDDLE - HEIGHT / 2.0), vec2(width, HEIGHT));
        canvas.slanted(rect, colour);
        left += width + 5.0;
        rect
    };
    let caption = |colour| Face::Caption.pen(23.0, colour);

    let (word, colour) = match broadcast.origin {
        Origin::Live => ("LIVE", LIVE),
        Origin::Replay => ("REPLAY", colours.band[0]),
    };
    let rect = segment(canvas.measure(word, caption(INK)) + 68.0, colour);
    canvas.disc(
        rect.left_center() + vec2(27.0, 0.0),
        7.0,
        colour.lerp_to_gamma(Color32::WHITE, pulse(show)),
    );
    canvas.write(
        word,
        rect.left_center() + vec2(46.0, 0.0),
        caption(Color32::WHITE),
    );

    if let Some(turn) = broadcast
        .game
        .turn
        .as_ref()
        .filter(|_| broadcast.phase == Phase::Battle)
    {
        for (word, number, least_digits) in [("ROUND", turn.round, 1), ("TURN", turn.number, 4)] {
            let (small, large) = (
                Face::Caption.pen(18.0, colours.dim),
                Face::BoldFigures.pen(29.0, colours.text),
            );
            let (number, word_width) = (number.to_string(), canvas.measure(word, small));
            let digits = canvas.measure("0", large) * number.len().max(least_digits) as f32;
            let rect = segment(
                word_width + digits + 56.0,
                if colours.is_light {
                    colours.panel
                } else {
                    colours.line
                },
            );
            canvas.write(word, rect.left_center() + vec2(22.0, 0.0), small);
            canvas.write(
                &number,
                rect.left_center() + vec2(word_width + 34.0, 0.0),
                large,
            );
        }
    }

    for (is_shown, word, fill, ink) in [
        (broadcast.is_paused || is_held, "PAUSED", GOLD, INK),
        (broadcast.is_recording, "REC", colours.panel, colours.fall),
    ] {
        if is_shown {
            let rect = segment(canvas.measure(word, caption(ink)) + 44.0, fill);
            canvas.write(word, rect.center(), caption(ink).centred());
        }
    }
}
