//! Colours and small parts that many props share. Props of one variant match each other.

use bevy::prelude::*;

use crate::props::workshop::{Paint, SIDES, Stock::*, Workshop};

const BOOKS: [u32; 9] = [
    0x7d2f2a, 0x2f4a63, 0x3d5a45, 0xc9b68c, 0x3a3538, 0xb5772f, 0xd8d2c4, 0x5b3d55, 0x8a5a3a,
];

pub fn chrome() -> Paint {
    Steel.of(0xd6d8da)
}

pub fn black() -> Paint {
    Matt.of(0x2a2a2d)
}

pub fn linen() -> Paint {
    Cloth.of(0xe2ddd2)
}

pub fn screen() -> Paint {
    Gloss.of(0x22262c)
}

impl Workshop {
    pub fn wood(&self) -> Paint {
        Wood.of(self.styled(&[0xa87c50, 0x6b452c, 0xc4a074, 0x8a5334, 0x54402f, 0x9a7b5a]))
    }

    pub fn cloth(&self) -> Paint {
        Cloth.of(self.styled(&[0x46687a, 0x56694a, 0xa8573c, 0xb9a98c, 0x80383c, 0x66686e]))
    }

    pub fn accent(&self) -> Paint {
        Cloth.of(self.styled(&[0xcf9c3f, 0xd0bd98, 0x3c5560, 0x4f6b66, 0xc2a36b, 0xb86a45]))
    }

    pub fn brass(&self) -> Paint {
        Steel.of(self.styled(&[0xd9b877, 0xd9b877, 0xc8cacc]))
    }

    /// Four legs of `height` at plus and minus `x` and `z`: square, or round and tapering.
    pub fn legs(&mut self, paint: Paint, [x, z]: [f32; 2], height: f32, width: f32) {
        for (x, z) in SIDES.map(|a| SIDES.map(|b| (a * x, b * z))).concat() {
            if self.variant.is_multiple_of(2) {
                self.rod(
                    paint,
                    [x, 0.0, z],
                    [x, height, z],
                    [width * 0.32, width * 0.55],
                );
            } else {
                self.block(paint, [x, 0.0, z], [width, height, width]);
            }
        }
    }

    pub fn knob(&mut self, paint: Paint, [x, y, z]: [f32; 3]) {
        self.rod(paint, [x, y, z], [x, y, z + 0.024], [0.008, 0.016]);
    }

    /// A bar handle about `middle`, which stands 3 cm out from a front.
    pub fn handle(&mut self, paint: Paint, middle: [f32; 3], span: Vec2) {
        let at =
            |share: f32, out: f32| (Vec3::from(middle) + (span * share).extend(out)).to_array();
        self.rod(paint, at(-0.5, 0.023), at(0.5, 0.023), [0.007; 2]);
        for side in SIDES {
            self.rod(
                paint,
                at(side * 0.38, 0.0),
                at(side * 0.38, 0.022),
                [0.005; 2],
            );
        }
    }

    /// A door 2 cm thick whose back is at `z`: a sunken panel in a frame.
    pub fn door(&mut self, paint: Paint, [x, y, z]: [f32; 3], [width, height]: [f32; 2]) {
        let rail = 0.06;
        self.block(
            paint.shaded(0.92),
            [x, y + 0.01, z + 0.004],
            [width - 0.02, height - 0.02, 0.008],
        );
        for (side, level) in [(-1.0, y), (1.0, y + height - rail)] {
            self.block(
                paint,
                [x + side * (width - rail) / 2.0, y, z + 0.01],
                [rail, height, 0.02],
            );
            self.block(
                paint,
                [x, level, z + 0.01],
                [width - rail * 2.0, rail, 0.02],
            );
        }
    }

    /// A stack of `count` drawer fronts with handles, whose backs are at `z`.
    pub fn drawers(
        &mut self,
        paint: Paint,
        [x, y, z]: [f32; 3],
        [width, height]: [f32; 2],
        count: u8,
    ) {
        let each = height / f32::from(count);
        for level in (0..count).map(|it| y + f32::from(it) * each) {
            self.block(
                paint,
                [x, level + 0.004, z + 0.009],
                [width - 0.008, each - 0.008, 0.018],
            );
            let middle = [x, level + each * 0.55, z + 0.018];
            if self.variant.is_multiple_of(2) {
                self.handle(self.brass(), middle, Vec2::X * 0.14);
            } else {
                self.knob(self.brass(), middle);
            }
        }
    }

    /// A wooden cabinet on legs under an overhanging top at `height`. Returns the Z of its front.
    pub fn carcass(&mut self, legs: f32, height: f32) -> f32 {
        let (wood, [width, _, depth]) = (self.wood(), self.size.to_array());
        self.legs(wood, [width / 2.0 - 0.05, depth / 2.0 - 0.08], legs, 0.045);
        self.block(
            wood.shaded(0.8),
            [0.0, legs, -0.025],
            [width - 0.03, height - legs - 0.025, depth - 0.05],
        );
        self.block(
            wood,
            [0.0, height - 0.025, -0.01],
            [width, 0.025, depth - 0.02],
        );
        depth / 2.0 - 0.05
    }

    pub fn book_cover(&mut self) -> Paint {
        Matt.of(self.rng.pick(&BOOKS))
            .shaded(self.between(0.8, 1.1))
    }

    /// Books lying on each other, each 2.5 cm thick.
    pub fn book_pile(&mut self, [x, y, z]: [f32; 3], count: u8) {
        for index in (0..count).map(f32::from) {
            let (cover, turn) = (self.book_cover(), self.between(-0.2, 0.2));
            let [width, depth] = [0.22 - index * 0.012, 0.16 - index * 0.008];
            self.posed(
                [x, y + index * 0.025, z],
                Quat::from_rotation_y(turn),
                |shop| {
                    shop.block(
                        Matt.of(0xdcd5c0),
                        [0.0, 0.003, 0.0],
                        [width - 0.008, 0.019, depth - 0.008],
                    );
                    for level in [0.0, 0.022] {
                        shop.block(cover, [0.0, level, 0.0], [width, 0.003, depth]);
                    }
                },
            );
        }
    }

    /// A glowing shade that is open at both ends.
    pub fn lampshade(&mut self, place: [f32; 3], radius: f32, height: f32) {
        let top = radius * self.styled(&[0.68, 0.95, 0.6]);
        let profile = [
            (radius - 0.01, 0.04),
            (radius - 0.006, 0.0),
            (radius, 0.0),
            (top, height),
        ];
        let inside = [(top - 0.006, height), (top - 0.008, height * 0.7)];
        self.turned(Glow.of(0xe8d9b8), place, &[&profile[..], &inside].concat());
    }

    /// A tap that rises by `height` and arches forward by `reach`.
    pub fn tap(&mut self, [x, y, z]: [f32; 3], height: f32, reach: f32) {
        let arch = [
            (0.0, 0.0),
            (0.0, 0.72),
            (0.15, 0.9),
            (0.5, 0.96),
            (0.85, 0.9),
            (1.0, 0.7),
        ];
        self.pipe(
            chrome(),
            &arch.map(|(out, up)| [x, y + up * height, z + out * reach]),
            0.011,
        );
        for side in SIDES {
            self.turned(
                chrome(),
                [x + side * 0.08, y, z],
                &[(0.013, 0.0), (0.013, 0.025), (0.023, 0.03), (0.02, 0.05)],
            );
        }
    }
}
