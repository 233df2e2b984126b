//! The bar under a recording: play, seek and speed.

use bevy_egui::egui::{Rect, pos2, vec2};
use egui_phosphor::regular as icons;

use super::{canvas::Canvas, typesetter::Face};
use crate::Playback;

const SPEEDS: [f32; 10] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];

/// Pauses or plays. At the end it starts again.
pub(super) fn toggle(playback: &mut Playback) {
    playback.is_paused = !playback.is_paused && !playback.is_over();
    if playback.is_over() {
        playback.seek(0.0);
    }
}

pub(super) fn change_speed(playback: &mut Playback, is_faster: bool) {
    let speed = playback.speed();
    let next = match is_faster {
        true => SPEEDS.iter().find(|&&it| it > speed),
        false => SPEEDS.iter().rfind(|&&it| it < speed),
    };
    playback.set_speed(next.copied().unwrap_or(speed));
}

pub(super) fn draw(canvas: &Canvas, bar: Rect, playback: &mut Playback) {
    let (colours, middle) = (canvas.palette, bar.center().y);
    canvas.panel(bar);
    let (icon, tip) = match (playback.is_over(), playback.is_paused) {
        (true, _) => (icons::ARROW_COUNTER_CLOCKWISE, "Play again (Space)"),
        (false, true) => (icons::PLAY, "Play (Space)"),
        (false, false) => (icons::PAUSE, "Pause (Space)"),
    };
    if canvas.button(pos2(48.0, middle), icon, true, tip) {
        toggle(playback);
    }
    for (x, icon, tip, is_faster) in [
        (170.0, icons::MINUS, "Slower (↓)", false),
        (44.0, icons::PLUS, "Faster (↑)", true),
    ] {
        if canvas.button(pos2(bar.right() - x, middle), icon, false, tip) {
            change_speed(playback, is_faster);
        }
    }
    let speed = format!("{}×", playback.speed());
    canvas.write(
        &speed,
        pos2(bar.right() - 107.0, middle),
        Face::BoldFigures.pen(22.0, colours.text).centred(),
    );

    let length = f64::from(playback.recording().length().max(1));
    let track = Rect::from_x_y_ranges(100.0..=bar.right() - 390.0, middle - 3.0..=middle + 3.0);
    if let Some(pointer) = canvas.drag(track.expand2(vec2(12.0, 24.0))) {
        playback.seek((f64::from((pointer.x - track.left()) / track.width()) * length).round());
    }
    let x = |position: f64| track.left() + track.width() * (position / length) as f32;
    let head = x(playback.position());
    canvas.fill(track, colours.line);
    canvas.fill(track.with_max_x(head), colours.accent);
    let rounds = playback.recording().round_starts();
    for &start in rounds.iter().skip(1).filter(|_| rounds.len() <= 200) {
        canvas.fill(
            Rect::from_center_size(pos2(x(start.into()), middle), vec2(3.0, 18.0)),
            colours.faint,
        );
    }
    canvas.disc(pos2(head, middle), 10.0, colours.text);
    let place = format!(
        "{} / {}",
        playback.position().ceil(),
        playback.recording().length()
    );
    canvas.write(
        &place,
        pos2(bar.right() - 215.0, middle),
        Face::Figures.pen(19.0, colours.dim).to_the_left(),
    );
}
