//! The furniture of a living room.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use bevy::prelude::*;

use super::fittings::{black, linen, screen};
use crate::{
    materials::shell::{Corner, Shell},
    props::workshop::{SIDES, Stock::*, Workshop},
};

pub fn sofa(shop: &mut Workshop) {
    let [width, height, depth] = shop.size.to_array();
    let (cloth, accent) = (shop.cloth(), shop.accent());
    let (arm, radius) = shop.styled(&[(0.14, 0.04), (0.19, 0.09), (0.12, 0.055)]);
    let (inner, back) = (width - arm * 2.0, -depth / 2.0);
    shop.legs(
        shop.wood(),
        [width / 2.0 - 0.08, depth / 2.0 - 0.09],
        0.15,
        0.055,
    );
    shop.rounded(
        cloth.shaded(0.85),
        [0.0, 0.13, -0.01],
        [width - 0.04, 0.18, depth - 0.05],
        0.03,
    );
    shop.rounded(
        cloth.shaded(0.9),
        [0.0, 0.14, back + 0.08],
        [width - 0.06, height - 0.22, 0.16],
        0.05,
    );
    for side in SIDES {
        shop.rounded(
            cloth,
            [side * (width - arm) / 2.0, 0.13, -0.005],
            [arm, 0.49, depth - 0.03],
            radius,
        );
    }
    let seats = if width > 1.5 {
        shop.styled(&[3u8, 2])
    } else {
        1
    };
    let each = inner / f32::from(seats);
    for x in (0..seats).map(|it| (f32::from(it) + 0.5) * each - inner / 2.0) {
        let cloth = cloth.shaded(shop.between(1.0, 1.12));
        shop.cushion(cloth, [x, 0.29, 0.09], [each, 0.18, depth - 0.18]);
        shop.posed(
            [x, 0.63, back + 0.12],
            Quat::from_rotation_x(FRAC_PI_2 - 0.22),
            |shop| {
                shop.cushion(cloth, [0.0; 3], [each - 0.005, 0.19, 0.43]);
            },
        );
    }
    for side in SIDES.into_iter().filter(|_| seats > 1) {
        let turn =
            Quat::from_rotation_y(-side * shop.between(0.4, 0.7)) * Quat::from_rotation_x(1.15);
        shop.posed([side * (inner / 2.0 - 0.15), 0.6, -0.08], turn, |shop| {
            shop.cushion(accent, [0.0; 3], [0.37, 0.12, 0.37]);
        });
    }
}

pub fn coffee_table(shop: &mut Workshop) {
    let wood = shop.wood();
    let corner = shop.styled(&[0.2, 0.015]);
    shop.legs(wood, [0.44, 0.21], 0.37, 0.05);
    shop.hollowed(
        wood,
        [0.0, 0.365, 0.0],
        &[[0.54, 0.29, corner, 0.0], [0.55, 0.3, corner, 0.035]],
    );
    shop.block(wood, [0.0, 0.13, 0.0], [0.88, 0.02, 0.42]);
    shop.book_pile([-0.22, 0.4, 0.02], 2);
    let bowl = [
        (0.04, 0.0),
        (0.085, 0.025),
        (0.11, 0.07),
        (0.102, 0.07),
        (0.078, 0.03),
        (0.03, 0.012),
    ];
    shop.turned(
        Gloss.of(shop.styled(&[0xd8d2c4, 0x3f6f73, 0x9c4f35])),
        [0.24, 0.4, -0.03],
        &bowl,
    );
}

pub fn tv_stand(shop: &mut Workshop) {
    let wood = shop.wood();
    shop.legs(wood, [0.62, 0.14], 0.14, 0.045);
    for level in [0.14, 0.455] {
        shop.block(wood, [0.0, level, -0.015], [1.4, 0.025, 0.39]);
    }
    shop.block(wood.shaded(0.6), [0.0, 0.165, -0.2], [0.56, 0.29, 0.012]);
    shop.block(wood, [0.0, 0.3, -0.03], [0.54, 0.018, 0.34]);
    shop.block(black(), [0.0, 0.317, 0.0], [0.36, 0.055, 0.24]);
    shop.book_pile([0.03, 0.165, 0.04], 3);
    for side in SIDES {
        shop.block(
            wood.shaded(0.8),
            [side * 0.48, 0.165, -0.025],
            [0.43, 0.29, 0.36],
        );
        shop.drawers(
            wood,
            [side * 0.48, 0.165, 0.155],
            [0.43, 0.29],
            shop.styled(&[1, 2]),
        );
    }
    shop.block(black(), [0.0, 0.48, -0.03], [0.42, 0.015, 0.2]);
    shop.block(black(), [0.0, 0.49, -0.06], [0.09, 0.12, 0.03]);
    shop.block(black(), [0.0, 0.56, -0.04], [1.14, 0.66, 0.035]);
    shop.block(screen(), [0.0, 0.58, -0.023], [1.11, 0.625, 0.006]);
}

pub fn bookshelf(shop: &mut Workshop) {
    let wood = shop.wood();
    shop.block(wood.shaded(0.75), [0.0, 0.02, -0.152], [0.86, 1.86, 0.012]);
    shop.block(wood, [0.0, 0.0, 0.13], [0.85, 0.07, 0.02]);
    shop.block(wood, [0.0, 1.872, 0.0], [0.9, 0.028, 0.32]);
    for side in SIDES {
        shop.block(wood, [side * 0.435, 0.0, -0.003], [0.026, 1.872, 0.31]);
    }
    for level in (0..5u8).map(|it| 0.095 + f32::from(it) * 0.36) {
        shop.block(wood, [0.0, level - 0.025, 0.0], [0.846, 0.025, 0.295]);
        let side = shop.rng.pick(&SIDES);
        let (mut x, end) = (-0.42, shop.between(-0.05, 0.36));
        let (mut cover, mut height) = (shop.book_cover(), 0.25);
        while x < end {
            // Now and then the next volume is of the same set.
            if shop.rng.chance(0.7) {
                (cover, height) = (shop.book_cover(), shop.between(0.19, 0.3));
            }
            let (thickness, z) = (shop.between(0.026, 0.055), shop.between(0.01, 0.04));
            shop.block(
                cover,
                [side * (x + thickness / 2.0), level, z],
                [thickness, height, 0.19],
            );
            x += thickness;
        }
        if x < 0.12 {
            let count = shop.rng.range(2..=3) as u8;
            shop.book_pile([side * 0.28, level, 0.03], count);
        } else if x < 0.28 {
            let cover = shop.book_cover();
            shop.posed(
                [side * (x + 0.085), level + 0.005, 0.03],
                Quat::from_rotation_z(side * 0.33),
                |shop| {
                    shop.block(cover, [0.0; 3], [0.03, 0.22, 0.17]);
                },
            );
        }
    }
}

pub fn floor_lamp(shop: &mut Workshop) {
    if shop.variant.is_multiple_of(2) {
        for foot in [0.0, 2.094, 4.189].map(|it| Vec2::from_angle(it) * 0.2) {
            shop.rod(
                shop.wood(),
                [foot.x, 0.0, foot.y],
                [foot.x * 0.08, 1.32, foot.y * 0.08],
                [0.011, 0.016],
            );
        }
    } else {
        let stem = [
            (0.15, 0.0),
            (0.15, 0.018),
            (0.03, 0.04),
            (0.012, 0.08),
            (0.012, 1.35),
        ];
        shop.turned(shop.brass(), [0.0; 3], &stem);
    }
    shop.lampshade([0.0, 1.29, 0.0], 0.22, 0.31);
}

pub fn rug(shop: &mut Workshop) {
    let (field, accent, pale) = (
        shop.accent().shaded(0.75),
        shop.cloth(),
        linen().shaded(0.7),
    );
    // Each layer lies a little above the last.
    let mut height = 0.008;
    let mut layer =
        |shop: &mut Workshop, paint, x: f32, [width, depth]: [f32; 2], turn: f32, rise: f32| {
            height += rise;
            shop.posed([x, 0.0, 0.0], Quat::from_rotation_y(turn), |shop| {
                shop.block(paint, [0.0; 3], [width, height, depth]);
            });
        };
    for (paint, inset) in [(accent, 0.0), (pale, 0.2), (field, 0.28)] {
        layer(shop, paint, 0.0, [2.2 - inset, 1.6 - inset], 0.0, 0.0015);
    }
    if shop.variant.is_multiple_of(2) {
        for (paint, side) in [(pale, 0.42), (accent, 0.34), (field, 0.14)] {
            for (x, rise) in [(-0.6, 0.0015), (0.0, 0.0), (0.6, 0.0)] {
                layer(shop, paint, x, [side; 2], FRAC_PI_4, rise);
            }
        }
    } else {
        layer(shop, pale, 0.0, [0.3, 1.32], 0.0, 0.002);
        for side in SIDES {
            layer(shop, accent, side * 0.3, [0.14, 1.32], 0.0, 0.0);
            layer(shop, pale, side * 0.62, [0.05, 1.32], 0.0, 0.0);
        }
    }
}

pub fn potted_plant(shop: &mut Workshop) {
    let pot = [
        (0.11, 0.0),
        (0.155, 0.26),
        (0.17, 0.26),
        (0.172, 0.31),
        (0.15, 0.31),
        (0.148, 0.25),
    ];
    shop.turned(
        shop.styled(&[Matt.of(0xa85d3c), Gloss.of(0xd9d5cb), Gloss.of(0x35565e)]),
        [0.0; 3],
        &pot,
    );
    shop.turned(
        Cloth.of(0x3a2c22),
        [0.0, 0.24, 0.0],
        &[(0.148, 0.0), (0.148, 0.035)],
    );
    let (count, slimness) = shop.styled(&[(26u8, 0.27), (38, 0.13)]);
    shop.rod(
        Matt.of(0x5a4a30),
        [0.0, 0.26, 0.0],
        [0.0, 0.86, 0.0],
        [0.014, 0.006],
    );
    for index in (0..count).map(f32::from) {
        let share = index / f32::from(count - 1);
        let (length, green) = (shop.between(0.26, 0.31), Gloss.of(0x3f6b2c));
        let green = green.shaded(shop.between(0.55, 1.0) + share * 0.5);
        let lift = 0.3 + share * share * 0.85 + shop.between(-0.15, 0.15);
        let turn = Quat::from_rotation_y(index * 2.4) * Quat::from_rotation_x(-lift);
        shop.posed([0.0, 0.42 + share * 0.42, 0.0], turn, |shop| {
            shop.add(green, Vec3::ZERO, leaf(length, length * slimness));
        });
    }
}

/// Both faces of a leaf that runs along +Z, folded at its rib and drooping at its tip.
fn leaf(length: f32, half_width: f32) -> Shell {
    let outline = [
        (0.0, 0.04),
        (0.2, 0.07),
        (0.36, 0.75),
        (0.58, 1.0),
        (0.82, 0.68),
        (1.0, 0.03),
    ];
    let mut shell = Shell::default();
    for face in SIDES {
        let first = shell.corners.len();
        for (along, width) in outline {
            for across in [-face, 0.0, face] {
                let x = across * width * half_width;
                let y = x.abs() * 0.3 - along * along * length * 0.3 + face * 0.001;
                shell.add(Corner {
                    position: vec3(x, y, along * length),
                    ..default()
                });
            }
        }
        for corner in (0..outline.len() - 1).flat_map(|it| [0, 1].map(|side| first + it * 3 + side))
        {
            shell.add_face(&[corner, corner + 3, corner + 4, corner + 1]);
        }
    }
    shell.smooth_normals();
    shell
}
