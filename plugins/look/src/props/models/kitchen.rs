//! Kitchen units, and a table with its chairs.

use bevy::prelude::*;

use super::fittings::{black, chrome, screen};
use crate::props::workshop::{Paint, SIDES, Stock::*, Workshop};

/// The Z of the front of a unit's carcass.
const FRONT: f32 = 0.255;

pub fn table(shop: &mut Workshop) {
    let wood = shop.wood();
    shop.legs(wood, [0.66, 0.36], 0.715, 0.07);
    for side in SIDES {
        shop.block(wood, [0.0, 0.635, side * 0.36], [1.3, 0.08, 0.022]);
        shop.block(wood, [side * 0.66, 0.635, 0.0], [0.022, 0.08, 0.7]);
    }
    for z in [-0.3375, -0.1125, 0.1125, 0.3375] {
        shop.block(wood, [0.0, 0.715, z], [1.5, 0.035, 0.225]);
    }
}

pub fn chair(shop: &mut Workshop) {
    let wood = shop.wood();
    shop.legs(wood, [0.185, 0.17], 0.43, 0.036);
    shop.block(wood, [0.0, 0.42, 0.02], [0.44, 0.028, 0.43]);
    for side in SIDES {
        shop.block(wood, [side * 0.185, 0.2, 0.0], [0.016, 0.026, 0.33]);
        shop.block(wood, [0.0, 0.37, side * 0.17], [0.35, 0.05, 0.018]);
    }
    if shop.variant % 3 != 2 {
        shop.cushion(shop.cloth(), [0.0, 0.443, 0.035], [0.39, 0.045, 0.37]);
    }
    shop.posed([0.0, 0.43, -0.17], Quat::from_rotation_x(-0.11), |shop| {
        shop.block(wood, [0.0, 0.39, 0.0], [0.42, 0.08, 0.034]);
        for side in SIDES {
            shop.block(wood, [side * 0.185, 0.0, 0.0], [0.034, 0.4, 0.03]);
        }
        if shop.variant.is_multiple_of(2) {
            for x in [-0.11, -0.037, 0.037, 0.11] {
                shop.rod(wood, [x, 0.0, 0.0], [x, 0.4, 0.0], [0.009; 2]);
            }
        } else {
            for y in [0.14, 0.265] {
                shop.block(wood, [0.0, y, 0.0], [0.35, 0.055, 0.015]);
            }
        }
    });
}

fn unit_paint(shop: &Workshop) -> Paint {
    Matt.of(shop.styled(&[0x7d9484, 0xd9d3c3, 0x41566a, 0xcbbf9f, 0xd6d6d0, 0x5f6f5c]))
}

fn appliance_paint(shop: &Workshop) -> Paint {
    shop.styled(&[Enamel.of(0xe0ddd2), Steel.of(0xc4c6c8), Enamel.of(0xdedfdd)])
}

/// A plinth and a carcass up to `top`.
fn unit(shop: &mut Workshop, paint: Paint, top: f32) {
    let width = shop.size.x;
    shop.block(black(), [0.0, 0.0, -0.05], [width - 0.002, 0.1, 0.5]);
    shop.block(
        paint,
        [0.0, 0.1, (FRONT - 0.31) / 2.0],
        [width, top - 0.1, FRONT + 0.31],
    );
}

pub fn counter(shop: &mut Workshop) {
    let paint = unit_paint(shop);
    unit(shop, paint.shaded(0.8), 0.86);
    shop.block(shop.wood(), [0.0, 0.86, -0.002], [0.6, 0.04, 0.598]);
    shop.drawers(paint, [0.0, 0.69, FRONT], [0.596, 0.165], 1);
    shop.door(paint, [0.0, 0.105, FRONT], [0.588, 0.58]);
    shop.knob(shop.brass(), [0.262, 0.62, FRONT + 0.02]);
}

pub fn sink(shop: &mut Workshop) {
    let (paint, wood) = (unit_paint(shop), shop.wood());
    unit(shop, paint.shaded(0.8), 0.68);
    for side in SIDES {
        shop.door(paint, [side * 0.249, 0.105, FRONT], [0.49, 0.565]);
        shop.knob(shop.brass(), [side * 0.035, 0.61, FRONT + 0.02]);
        shop.block(paint, [side * 0.41, 0.68, -0.018], [0.18, 0.18, 0.584]);
        shop.block(wood, [side * 0.41, 0.86, -0.002], [0.18, 0.04, 0.598]);
    }
    shop.block(wood, [0.0, 0.86, -0.24], [0.64, 0.04, 0.122]);
    let bowl = [
        [0.319, 0.24, 0.03, 0.0],
        [0.319, 0.24, 0.03, 0.215],
        [0.29, 0.212, 0.04, 0.215],
        [0.275, 0.2, 0.05, 0.05],
        [0.24, 0.17, 0.05, 0.03],
    ];
    shop.hollowed(Gloss.of(0xe4e3dd), [0.0, 0.68, 0.06], &bowl);
    shop.turned(chrome(), [0.0, 0.71, 0.04], &[(0.035, 0.0), (0.03, 0.004)]);
    shop.tap([0.0, 0.9, -0.24], 0.28, 0.2);
}

pub fn stove(shop: &mut Workshop) {
    let paint = appliance_paint(shop);
    unit(shop, paint, 0.89);
    shop.block(screen(), [0.0, 0.89, 0.0], [0.57, 0.012, 0.5]);
    shop.block(paint, [0.0, 0.89, -0.283], [0.6, 0.13, 0.05]);
    shop.block(screen(), [0.0, 0.945, -0.257], [0.13, 0.04, 0.006]);
    for (x, z, radius) in [
        (-0.14, 0.12, 0.1),
        (0.14, 0.12, 0.075),
        (-0.14, -0.12, 0.075),
        (0.14, -0.12, 0.1),
    ] {
        shop.turned(
            chrome(),
            [x, 0.9, z],
            &[(radius + 0.012, 0.0), (radius + 0.006, 0.007)],
        );
        shop.turned(
            black(),
            [x, 0.9, z],
            &[
                (radius, 0.0),
                (radius, 0.018),
                (0.025, 0.018),
                (0.02, 0.012),
            ],
        );
    }
    for (level, height) in [(0.105, 0.14), (0.255, 0.5), (0.765, 0.12)] {
        shop.block(paint, [0.0, level, FRONT + 0.01], [0.59, height, 0.024]);
    }
    shop.block(screen(), [0.0, 0.33, FRONT + 0.022], [0.45, 0.3, 0.006]);
    shop.handle(chrome(), [0.0, 0.7, FRONT + 0.022], Vec2::X * 0.5);
    for x in [-0.21, -0.105, 0.0, 0.105, 0.21] {
        shop.rod(
            black(),
            [x, 0.825, FRONT + 0.02],
            [x, 0.825, FRONT + 0.046],
            [0.021, 0.017],
        );
    }
}

pub fn fridge(shop: &mut Workshop) {
    let paint = appliance_paint(shop);
    let (split, radius) = shop.styled(&[(1.24, 0.028), (0.68, 0.012)]);
    shop.block(black(), [0.0, 0.0, -0.04], [0.62, 0.07, 0.56]);
    shop.rounded(paint, [0.0, 0.05, -0.055], [0.66, 1.73, 0.57], radius);
    shop.block(black(), [0.0, 0.08, 0.232], [0.62, 1.67, 0.016]);
    for (from, to, grip) in [
        (0.07, split - 0.006, split - 0.22),
        (split + 0.006, 1.78, split + 0.2),
    ] {
        shop.rounded(paint, [0.0, from, 0.273], [0.66, to - from, 0.07], radius);
        shop.handle(chrome(), [-0.26, grip, 0.308], Vec2::Y * 0.3);
    }
    for (x, y, colour) in [(0.1, 1.42, 0xe6dfc6), (-0.04, 1.0, 0xdcc969)] {
        let tilt = Quat::from_rotation_z(shop.between(-0.2, 0.2));
        shop.posed([x, y, 0.309], tilt, |shop| {
            shop.block(Matt.of(colour), [0.0; 3], [0.1, 0.13, 0.002]);
            shop.rod(
                Matt.of(0xa8382e),
                [0.0, 0.115, 0.0],
                [0.0, 0.115, 0.008],
                [0.012; 2],
            );
        });
    }
}
