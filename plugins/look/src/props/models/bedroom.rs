//! Beds and what stands round them.

use bevy::prelude::*;

use super::fittings::linen;
use crate::props::workshop::{SIDES, Stock::*, Workshop};

pub fn bed(shop: &mut Workshop) {
    let [width, height, length] = shop.size.to_array();
    let (wood, cloth, accent) = (shop.wood(), shop.cloth(), shop.accent());
    let (post, head) = (width / 2.0 - 0.03, 0.03 - length / 2.0);
    shop.block(wood, [0.0, 0.16, 0.0], [width - 0.08, 0.14, length - 0.04]);
    for side in SIDES {
        shop.block(wood, [side * post, 0.0, head], [0.06, height, 0.06]);
        shop.block(wood, [side * post, 0.0, -head], [0.06, 0.42, 0.06]);
    }
    shop.block(wood, [0.0, 0.2, -head], [width - 0.1, 0.19, 0.035]);
    shop.block(wood, [0.0, height - 0.13, head], [width - 0.1, 0.1, 0.04]);
    match shop.variant % 3 {
        0 => shop.block(wood, [0.0, 0.3, head], [width - 0.1, height - 0.42, 0.02]),
        1 => shop.rounded(
            accent,
            [0.0, 0.3, head + 0.02],
            [width - 0.12, height - 0.42, 0.09],
            0.035,
        ),
        _ => {
            let count = (width / 0.14) as u8;
            for x in (1..count).map(|it| (f32::from(it) / f32::from(count) - 0.5) * post * 2.0) {
                shop.block(wood, [x, 0.3, head], [0.055, height - 0.42, 0.02]);
            }
        }
    }

    shop.rounded(
        linen(),
        [0.0, 0.28, 0.0],
        [width - 0.11, 0.22, length - 0.13],
        0.06,
    );
    let (fold, foot) = (head + 0.62, -head - 0.025);
    shop.rounded(
        cloth,
        [0.0, 0.25, fold.midpoint(foot)],
        [width - 0.03, 0.3, foot - fold],
        0.09,
    );
    shop.rounded(
        linen(),
        [0.0, 0.29, fold + 0.08],
        [width - 0.01, 0.278, 0.3],
        0.085,
    );
    shop.rounded(
        accent,
        [0.0, 0.22, foot - 0.38],
        [width - 0.005, 0.342, 0.46],
        0.09,
    );
    let pillows: &[f32] = if width > 1.2 { &[-0.36, 0.36] } else { &[0.0] };
    for &x in pillows {
        let turn = Quat::from_rotation_y(shop.between(-0.08, 0.08)) * Quat::from_rotation_x(0.35);
        shop.posed([x, 0.51, head + 0.27], turn, |shop| {
            shop.cushion(linen(), [0.0; 3], [0.64, 0.16, 0.42])
        });
    }
}

pub fn nightstand(shop: &mut Workshop) {
    let front = shop.carcass(0.16, 0.54);
    shop.drawers(shop.wood(), [0.0, 0.17, front], [0.41, 0.34], 2);
    let vase = [
        (0.045, 0.0),
        (0.068, 0.04),
        (0.072, 0.08),
        (0.05, 0.13),
        (0.016, 0.17),
        (0.012, 0.26),
    ];
    let glaze = Gloss.of(shop.styled(&[0xd9d2c2, 0x4d7a78, 0xb0623f]));
    shop.turned(glaze, [0.0, 0.54, -0.04], &vase);
    shop.lampshade([0.0, 0.75, -0.04], 0.125, 0.17);
}

pub fn wardrobe(shop: &mut Workshop) {
    let (wood, front) = (shop.wood(), shop.carcass(0.1, 2.0));
    let bottom = shop.styled(&[0.4, 0.12, 0.4]);
    for side in SIDES {
        shop.door(wood, [side * 0.286, bottom, front], [0.565, 1.96 - bottom]);
        shop.handle(
            shop.brass(),
            [side * 0.034, 1.1, front + 0.02],
            Vec2::Y * 0.2,
        );
        if bottom > 0.2 {
            shop.drawers(wood, [side * 0.286, 0.12, front], [0.572, 0.275], 1);
        }
    }
}

pub fn dresser(shop: &mut Workshop) {
    let front = shop.carcass(0.14, 0.86);
    for side in SIDES {
        let count = shop.styled(&[3, 4, 3]);
        shop.drawers(
            shop.wood(),
            [side * 0.26, 0.155, front],
            [0.52, 0.67],
            count,
        );
    }
}
