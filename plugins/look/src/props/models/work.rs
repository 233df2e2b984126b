//! What offices and storerooms hold.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use bevy::prelude::*;

use super::fittings::{black, chrome, screen};
use crate::props::workshop::{Paint, SIDES, Stock::*, Workshop};

fn steel_paint(shop: &Workshop) -> Paint {
    Enamel.of(shop.styled(&[0x66798a, 0x62735f, 0xa9a596, 0x3e6670, 0x8c4238, 0x7e8184]))
}

fn label() -> Paint {
    Matt.of(0xdcd8ca)
}

pub fn desk(shop: &mut Workshop) {
    let (wood, side) = (shop.wood(), shop.styled(&SIDES));
    shop.block(wood, [0.0, 0.715, 0.0], [1.4, 0.035, 0.7]);
    shop.block(
        wood.shaded(0.8),
        [side * 0.48, 0.0, -0.02],
        [0.4, 0.715, 0.62],
    );
    shop.drawers(wood, [side * 0.48, 0.06, 0.29], [0.39, 0.645], 3);
    shop.block(wood, [-side * 0.665, 0.0, -0.01], [0.03, 0.715, 0.64]);
    shop.block(wood, [-side * 0.185, 0.35, -0.28], [0.93, 0.365, 0.018]);

    shop.block(black(), [0.0, 0.75, -0.17], [0.22, 0.012, 0.16]);
    shop.block(black(), [0.0, 0.76, -0.2], [0.05, 0.2, 0.02]);
    shop.block(black(), [0.0, 0.85, -0.175], [0.56, 0.33, 0.026]);
    shop.block(screen(), [0.0, 0.868, -0.162], [0.535, 0.3, 0.004]);
    shop.block(Matt.of(0x3c3d41), [0.0, 0.75, 0.13], [0.42, 0.012, 0.135]);
    for z in [0.085, 0.115, 0.145, 0.175] {
        shop.block(Matt.of(0x6c6e73), [0.0, 0.76, z], [0.4, 0.008, 0.022]);
    }
    shop.rounded(black(), [0.31, 0.75, 0.14], [0.06, 0.03, 0.1], 0.015);
    shop.book_pile([-0.5, 0.75, -0.05], 3);
    let mug = [(0.036, 0.0), (0.04, 0.095), (0.034, 0.095), (0.032, 0.05)];
    shop.turned(Gloss.of(0xb5503a), [0.5, 0.75, -0.04], &mug);
}

pub fn office_chair(shop: &mut Workshop) {
    let cloth = shop.cloth().shaded(0.7);
    for spoke in (0..5u8).map(|it| Quat::from_rotation_y(f32::from(it) * TAU / 5.0)) {
        shop.posed([0.0; 3], spoke, |shop| {
            shop.rod(
                chrome(),
                [0.0, 0.12, 0.0],
                [0.0, 0.07, 0.275],
                [0.022, 0.014],
            );
            shop.rod(
                black(),
                [-0.02, 0.028, 0.268],
                [0.02, 0.028, 0.268],
                [0.028; 2],
            );
        });
    }
    shop.turned(
        black(),
        [0.0, 0.09, 0.0],
        &[(0.035, 0.0), (0.03, 0.18), (0.018, 0.18), (0.018, 0.33)],
    );
    shop.rounded(black(), [0.0, 0.4, 0.02], [0.42, 0.035, 0.42], 0.015);
    shop.cushion(cloth, [0.0, 0.42, 0.03], [0.48, 0.09, 0.47]);
    shop.pipe(
        black(),
        &[[0.0, 0.41, -0.1], [0.0, 0.42, -0.25], [0.0, 0.78, -0.28]],
        0.018,
    );
    shop.posed(
        [0.0, 0.76, -0.26],
        Quat::from_rotation_x(FRAC_PI_2 - 0.1),
        |shop| {
            shop.cushion(cloth, [0.0; 3], [0.44, 0.08, 0.43]);
        },
    );
    for side in SIDES {
        shop.pipe(
            black(),
            &[
                [side * 0.2, 0.41, 0.0],
                [side * 0.265, 0.44, 0.0],
                [side * 0.27, 0.65, 0.0],
            ],
            0.012,
        );
        shop.rounded(
            black(),
            [side * 0.27, 0.65, 0.02],
            [0.055, 0.028, 0.26],
            0.013,
        );
    }
}

pub fn filing_cabinet(shop: &mut Workshop) {
    let paint = steel_paint(shop);
    shop.block(paint.shaded(0.85), [0.0, 0.0, -0.025], [0.46, 1.32, 0.57]);
    for level in [0.06, 0.37, 0.68, 0.99] {
        shop.block(paint, [0.0, level, 0.268], [0.42, 0.298, 0.022]);
        shop.handle(chrome(), [0.0, level + 0.15, 0.279], Vec2::X * 0.14);
        shop.block(label(), [0.0, level + 0.205, 0.28], [0.085, 0.04, 0.004]);
    }
}

pub fn locker(shop: &mut Workshop) {
    let paint = steel_paint(shop);
    shop.block(black(), [0.0, 0.0, -0.03], [0.77, 0.09, 0.42]);
    shop.block(paint.shaded(0.8), [0.0, 0.09, -0.022], [0.8, 1.75, 0.456]);
    for x in [-0.195, 0.195] {
        shop.block(paint, [x, 0.12, 0.21], [0.365, 1.69, 0.018]);
        for level in [0.24, 0.28, 0.32, 1.58, 1.62, 1.66, 1.7] {
            shop.block(black(), [x, level, 0.219], [0.2, 0.013, 0.004]);
        }
        shop.block(label(), [x, 1.44, 0.22], [0.08, 0.045, 0.004]);
        shop.handle(chrome(), [x + 0.13, 1.0, 0.219], Vec2::Y * 0.14);
    }
}

pub fn rack(shop: &mut Workshop) {
    let paint = steel_paint(shop);
    for (x, z) in SIDES.map(|x| SIDES.map(|z| (x * 0.73, z * 0.23))).concat() {
        shop.block(paint, [x, 0.0, z], [0.04, 1.96, 0.04]);
    }
    for level in [0.14, 0.62, 1.1, 1.58] {
        shop.block(paint, [0.0, level - 0.04, 0.0], [1.48, 0.04, 0.48]);
        let mut x = -0.68;
        while x < 0.38 {
            let [width, height, depth] =
                [(0.22, 0.42), (0.16, 0.36), (0.28, 0.4)].map(|it| shop.between(it.0, it.1));
            let width = width.min(0.68 - x);
            let card = Matt.of(0xa9835a).shaded(shop.between(0.7, 1.15));
            let (place, turn) = ([x + width / 2.0, level, 0.0], shop.between(-0.08, 0.08));
            match shop.rng.range(0..=5) {
                0 => {}
                1 => {
                    let tin = shop.book_cover();
                    shop.turned(
                        Paint(Enamel, tin.1),
                        place,
                        &[(0.1, 0.0), (0.1, 0.22), (0.09, 0.22), (0.09, 0.21)],
                    );
                }
                _ => shop.posed(place, Quat::from_rotation_y(turn), |shop| {
                    shop.block(card, [0.0; 3], [width, height, depth]);
                    shop.block(
                        card.shaded(1.4),
                        [0.0, height - 0.07, 0.0],
                        [0.05, 0.072, depth + 0.004],
                    );
                    shop.block(
                        label(),
                        [width * 0.22, 0.03, depth / 2.0],
                        [0.08, 0.05, 0.003],
                    );
                }),
            }
            x += width + shop.between(0.035, 0.08);
        }
    }
}

pub fn packing_crate(shop: &mut Workshop) {
    let wood = Wood.of(shop.styled(&[0xb8976a, 0x9a7b55, 0x8d8064]));
    shop.block(wood.shaded(0.25), [0.0; 3], [0.72, 0.76, 0.72]);
    let walls = [0.0, FRAC_PI_2, PI, -FRAC_PI_2].map(Quat::from_rotation_y);
    for turn in walls.into_iter().chain([Quat::from_rotation_x(-FRAC_PI_2)]) {
        shop.posed([0.0, 0.4, 0.0], turn, |shop| {
            for level in [-0.365, -0.218, -0.071, 0.076, 0.223] {
                shop.block(wood.shaded(0.8), [0.0, level, 0.368], [0.74, 0.141, 0.016]);
            }
            for side in SIDES {
                shop.block(wood, [side * 0.344, -0.399, 0.388], [0.09, 0.789, 0.024]);
                shop.block(
                    wood,
                    [0.0, side * 0.345 - 0.045, 0.388],
                    [0.598, 0.09, 0.024],
                );
            }
            let slant = Quat::from_rotation_z(shop.rng.pick(&SIDES) * (FRAC_PI_4 - 0.01));
            shop.posed([0.0; 3], slant, |shop| {
                shop.block(wood, [0.0, -0.043, 0.385], [0.86, 0.086, 0.02])
            });
        });
    }
}

pub fn barrel(shop: &mut Workshop) {
    if shop.variant % 3 == 2 {
        return cask(shop);
    }
    let paint = Enamel.of(shop.styled(&[0x2f5f8f, 0x9c3529, 0, 0xc2952b, 0x48603f]));
    let mut profile = vec![(0.297, 0.0), (0.297, 0.02), (0.285, 0.024)];
    for rib in [0.3, 0.58] {
        profile.extend([(0.285, rib - 0.02), (0.3, rib), (0.285, rib + 0.02)]);
    }
    profile.extend([
        (0.285, 0.856),
        (0.297, 0.86),
        (0.297, 0.88),
        (0.28, 0.88),
        (0.278, 0.855),
    ]);
    shop.turned(paint, [0.0; 3], &profile);
    for (x, radius) in [(0.19, 0.034), (-0.2, 0.018)] {
        shop.turned(
            chrome(),
            [x, 0.855, 0.03],
            &[(radius, 0.0), (radius, 0.014)],
        );
    }
}

fn cask(shop: &mut Workshop) {
    let radius = |level: f32| 0.292 - (level / 0.44 - 1.0).powi(2) * 0.055;
    let wood = Paint(UprightWood, shop.wood().1).shaded(0.6);
    let mut staves: Vec<_> = (0..=8u8)
        .map(|it| f32::from(it) * 0.11)
        .map(|it| (radius(it), it))
        .collect();
    staves.extend([(0.215, 0.88), (0.215, 0.845)]);
    shop.turned(wood, [0.0; 3], &staves);
    for level in [0.04, 0.24, 0.595, 0.795] {
        let hoop = [level, level + 0.045].map(|it| (radius(it) + 0.006, it));
        shop.turned(Enamel.of(0x3b3a3a), [0.0; 3], &hoop);
    }
}
