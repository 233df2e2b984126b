//! A tank from above. Its parts are measured in 500ths of its width, and it faces −x.

use bevy::color::{ColorToPacked, Hsla, Srgba};
use bevy_egui::egui::{Color32, Pos2, Stroke, Vec2, vec2};

use super::{
    arena::bearing,
    canvas::Canvas,
    palette::{hex, rgb},
};
use crate::model::{Rgb, Tank};

const UNIT: f32 = Tank::RADIUS * 2.0 / 500.0;
const OUTLINE: f32 = 10.0 * UNIT;

/// A part that turns as one.
struct Part<'a, 'b, 'c> {
    canvas: &'a Canvas<'b, 'c>,
    centre: Pos2,
    backwards: Vec2,
}

impl Part<'_, '_, '_> {
    fn point(&self, x: f32, y: f32) -> Pos2 {
        self.centre + (self.backwards * x + vec2(-self.backwards.y, self.backwards.x) * y) * UNIT
    }

    fn corners(&self, [x, y, width, height]: [f32; 4]) -> [Pos2; 4] {
        [
            (x, y),
            (x + width, y),
            (x + width, y + height),
            (x, y + height),
        ]
        .map(|(x, y)| self.point(x, y))
    }

    fn fill(&self, rect: [f32; 4], colour: Color32) {
        self.canvas
            .polygon(self.corners(rect), colour, Stroke::NONE);
    }

    /// An outlined rectangle in `colour`, with `inset` in another.
    fn block(&self, rect: [f32; 4], colour: Rgb, inset: ([f32; 4], Color32)) {
        self.fill(rect, rgb(colour));
        self.fill(inset.0, inset.1);
        self.canvas
            .polygon(self.corners(rect), Color32::TRANSPARENT, outline(colour));
    }
}

fn lightness(colour: Rgb) -> f32 {
    Hsla::from(Srgba::from_u8_array_no_alpha(colour)).lightness
}

fn with_lightness(colour: Rgb, lightness: f32) -> Rgb {
    let colour = Hsla::from(Srgba::from_u8_array_no_alpha(colour));
    Srgba::from(colour.with_lightness(lightness.clamp(0.0, 1.0))).to_u8_array_no_alpha()
}

fn shaded(colour: Rgb, share: f32) -> Color32 {
    rgb(colour).lerp_to_gamma(Color32::BLACK, share)
}

/// Black, unless the part is so dark that it would be lost on the floor.
fn outline(colour: Rgb) -> Stroke {
    Stroke::new(
        OUTLINE,
        if lightness(colour) < 0.15 {
            hex(0x404040)
        } else {
            Color32::BLACK
        },
    )
}

pub(super) fn draw(canvas: &Canvas, tank: &Tank, centre: Pos2, is_droid: bool) {
    let (part, paint) = (
        |degrees: f32| Part {
            canvas,
            centre,
            backwards: -bearing(degrees),
        },
        tank.paint,
    );

    let body = part(tank.heading);
    let track = with_lightness(paint.tracks, lightness(paint.tracks) * 0.6);
    for y in [-230.0, 135.0] {
        canvas.polygon(
            body.corners([-225.0, y, 450.0, 95.0]),
            rgb(track),
            outline(track),
        );
        for link in 0..6 {
            body.fill(
                [-207.0 + 75.0 * link as f32, y + 6.0, 39.0, 83.0],
                rgb(paint.tracks),
            );
        }
    }
    body.block(
        [-210.0, -160.0, 420.0, 320.0],
        paint.body,
        ([120.0, -160.0, 90.0, 320.0], shaded(paint.body, 0.25)),
    );

    let turret = part(tank.gun);
    let [lit, unlit] = [0.15, -0.15].map(|it| with_lightness(paint.gun, lightness(paint.gun) + it));
    for [x, y, width, height] in [[-160.0, -40.0, 80.0, 80.0], [-330.0, -25.0, 170.0, 50.0]] {
        turret.block(
            [x, y, width, height],
            lit,
            ([x, 0.0, width, height / 2.0], rgb(unlit)),
        );
    }
    turret.block(
        [-80.0, -100.0, 200.0, 200.0],
        paint.turret,
        ([70.0, -100.0, 50.0, 200.0], shaded(paint.turret, 0.37)),
    );

    if !is_droid {
        let radar = part(tank.radar);
        let hub = (0..12).map(|it| Vec2::angled(it as f32 * std::f32::consts::TAU / 12.0) * 30.0);
        canvas.polygon(
            hub.map(|it| radar.point(it.x, it.y)),
            rgb(paint.radar),
            outline(paint.radar),
        );
        // A parabola from (20, −110) to (20, 110), drawn towards (120, 0).
        let dish = (0..=8)
            .map(|it| it as f32 / 8.0)
            .map(|t| radar.point(20.0 + 200.0 * t * (1.0 - t), 220.0 * t - 110.0));
        canvas.polygon(dish, rgb(paint.radar), outline(paint.radar));
    }
}
