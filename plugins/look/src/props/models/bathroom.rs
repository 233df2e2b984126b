//! Sanitary ware.

use super::fittings::chrome;
use crate::props::workshop::{Paint, SIDES, Stock::*, Workshop};

fn china(shop: &Workshop) -> Paint {
    Gloss.of(shop.styled(&[0xe6e6e2, 0xe4dfd0, 0xe6e6e2, 0xb9cdd0, 0xe6e6e2, 0xb7c0a0]))
}

pub fn toilet(shop: &mut Workshop) {
    let china = china(shop);
    let pan = [
        [0.125, 0.19, 0.12, 0.0],
        [0.11, 0.17, 0.11, 0.14],
        [0.135, 0.2, 0.13, 0.24],
        [0.175, 0.235, 0.17, 0.33],
        [0.18, 0.24, 0.18, 0.39],
        [0.135, 0.19, 0.13, 0.39],
        [0.11, 0.15, 0.11, 0.29],
        [0.05, 0.07, 0.05, 0.22],
    ];
    shop.hollowed(china, [0.0, 0.0, 0.1], &pan);
    shop.rounded(china, [0.0, 0.0, -0.17], [0.22, 0.4, 0.3], 0.04);
    shop.rounded(china, [0.0, 0.39, -0.255], [0.39, 0.36, 0.17], 0.035);
    shop.rounded(china, [0.0, 0.745, -0.252], [0.42, 0.04, 0.195], 0.018);
    shop.turned(
        chrome(),
        [0.0, 0.785, -0.25],
        &[(0.024, 0.0), (0.022, 0.01)],
    );
    let seat = [
        [0.185, 0.245, 0.185, 0.0],
        [0.185, 0.245, 0.185, 0.022],
        [0.125, 0.18, 0.125, 0.026],
        [0.12, 0.175, 0.12, -0.01],
        [0.1, 0.14, 0.1, -0.1],
        [0.045, 0.06, 0.045, -0.16],
    ];
    let is_shut = shop.variant % 2 == 1;
    let paint = if is_shut { shop.wood() } else { china };
    shop.hollowed(
        paint,
        [0.0, 0.392, 0.1],
        if is_shut { &seat[..2] } else { &seat },
    );
}

pub fn basin(shop: &mut Workshop) {
    let china = china(shop);
    let pedestal = [
        [0.11, 0.1, 0.08, 0.0],
        [0.08, 0.075, 0.07, 0.15],
        [0.085, 0.08, 0.07, 0.7],
    ];
    shop.hollowed(china, [0.0, 0.0, -0.06], &pedestal);
    let bowl = [
        [0.11, 0.09, 0.09, 0.0],
        [0.22, 0.16, 0.14, 0.05],
        [0.27, 0.195, 0.15, 0.13],
        [0.275, 0.2, 0.15, 0.18],
        [0.24, 0.165, 0.13, 0.18],
        [0.2, 0.135, 0.12, 0.09],
        [0.08, 0.06, 0.06, 0.05],
    ];
    shop.hollowed(china, [0.0, 0.67, 0.03], &bowl);
    shop.rounded(china, [0.0, 0.77, -0.175], [0.5, 0.09, 0.11], 0.02);
    shop.tap([0.0, 0.86, -0.175], 0.13, 0.12);
    shop.block(shop.wood(), [0.0, 1.12, -0.217], [0.5, 0.64, 0.026]);
    shop.block(
        Gloss.of(0x9fb2ba),
        [0.0, 1.155, -0.204],
        [0.43, 0.57, 0.006],
    );
    shop.block(shop.wood(), [0.0, 1.1, -0.18], [0.52, 0.02, 0.1]);
    // The boards that carry the mirror, so that it can stand clear of a wall.
    for side in SIDES {
        shop.block(shop.wood(), [side * 0.225, 0.85, -0.22], [0.04, 0.26, 0.02]);
    }
}

pub fn bath(shop: &mut Workshop) {
    let (china, has_feet) = (china(shop), shop.variant % 2 == 1);
    let corner = if has_feet { 0.36 } else { 0.04 };
    let outside = if has_feet {
        [
            [0.55, 0.2, 0.2, 0.1],
            [0.7, 0.3, 0.29, 0.19],
            [0.8, 0.345, 0.33, 0.53],
        ]
    } else {
        [
            [0.83, 0.36, 0.02, 0.0],
            [0.83, 0.36, 0.02, 0.3],
            [0.83, 0.36, 0.02, 0.53],
        ]
    };
    let inside = [
        [0.85, 0.38, corner, 0.53],
        [0.85, 0.38, corner, 0.57],
        [0.76, 0.295, 0.27, 0.57],
        [0.68, 0.26, 0.24, 0.26],
        [0.62, 0.22, 0.21, 0.18],
        [0.5, 0.14, 0.14, 0.16],
    ];
    shop.hollowed(china, [0.0; 3], &[&outside[..], &inside].concat());
    if has_feet {
        for (x, z) in SIDES.map(|x| SIDES.map(|z| (x, z))).concat() {
            shop.rod(
                shop.brass(),
                [x * 0.55, 0.005, z * 0.24],
                [x * 0.5, 0.135, z * 0.18],
                [0.02, 0.036],
            );
        }
    }
    shop.tap([0.0, 0.57, -0.338], 0.14, 0.13);
    shop.rounded(shop.accent(), [0.3, 0.3, 0.374], [0.34, 0.28, 0.024], 0.012);
    shop.rounded(
        shop.accent(),
        [0.3, 0.562, 0.335],
        [0.34, 0.024, 0.1],
        0.012,
    );
}
