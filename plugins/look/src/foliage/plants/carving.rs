//! Turns a growth into the mesh of one band.
//!
//! A clump is a solid core under a coat of leaves. Further bands have fewer and larger leaves, and
//! the last has cores alone. Nothing is cut out by alpha.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use playfield_core::Rng;

use super::{
    growth::{Clump, Crown, GOLDEN_ANGLE, Growth, Habit, Limb, scatter},
    sketch::{Point, Sketch, bearing},
};
use crate::foliage::between;

struct Detail {
    /// How many times its true size a leaf is, and how much of a clump the leaves would cover.
    leaf_size: f32,
    cover: f32,
    /// The size and brightness of a core, next to those of its coat.
    core_size: f32,
    core_shade: f32,
    /// How unevenly a core is shaped and shaded.
    roughness: f32,
    /// The sides of a core and of the trunk, and the trunk's segments.
    core_sides: u32,
    sides: u32,
    segments: u32,
    /// Limbs of this rank and above are left out.
    ranks: usize,
}

#[rustfmt::skip]
const DETAILS: [Detail; 4] = [
    Detail { leaf_size: 1.0, cover: 0.85, core_size: 0.8, core_shade: 0.55, roughness: 0.06, core_sides: 6, sides: 8, segments: 22, ranks: 3 },
    Detail { leaf_size: 1.8, cover: 0.75, core_size: 0.84, core_shade: 0.6, roughness: 0.08, core_sides: 5, sides: 6, segments: 8, ranks: 2 },
    Detail { leaf_size: 3.2, cover: 0.45, core_size: 0.95, core_shade: 0.72, roughness: 0.12, core_sides: 4, sides: 4, segments: 2, ranks: 1 },
    Detail { leaf_size: 1.0, cover: 0.0, core_size: 1.0, core_shade: 0.85, roughness: 0.19, core_sides: 5, sides: 3, segments: 1, ranks: 1 },
];

struct Carver<'a> {
    habit: &'a Habit,
    detail: &'a Detail,
    clumps: &'a [Clump],
    crown: Clump,
    rng: Rng,
    sketch: Sketch,
}

pub(super) fn carve(habit: &Habit, growth: &Growth, band: usize, rng: Rng) -> Mesh {
    let detail = &DETAILS[band];
    let clumps = if detail.cover > 0.0 {
        growth.boughs.concat()
    } else {
        growth.boughs.iter().map(Clump::round).collect()
    };
    let mut carver = Carver {
        habit,
        detail,
        clumps: &clumps,
        crown: Clump::round(&clumps),
        rng,
        sketch: default(),
    };
    // Outer parts come first, so that less is shaded and then covered.
    clumps.iter().for_each(|it| carver.coat(it));
    clumps.iter().for_each(|it| carver.core(it));
    let limbs = growth.limbs.iter().filter(|it| it.rank < detail.ranks);
    limbs.for_each(|it| carver.limb(it));
    carver.sketch.finish()
}

/// The triangles between `count` rings of `sides` points, from the point `first` upwards.
fn tube(first: u32, count: u32, sides: u32) -> impl Iterator<Item = [u32; 3]> {
    (0..(count - 1) * sides).flat_map(move |at| {
        let (here, next) = (first + at, first + at - at % sides + (at + 1) % sides);
        [
            [here, next, here + sides],
            [next, next + sides, here + sides],
        ]
    })
}

impl Carver<'_> {
    fn is_conifer(&self) -> bool {
        matches!(self.habit.crown, Crown::Tiers { .. })
    }

    /// A point of foliage. Its normal is that of a dome over its clump and the crown, so that the
    /// crown is lit as one soft mass.
    fn foliage(&self, clump: &Clump, position: Vec3, tone: f32) -> Point {
        let (in_clump, in_crown) = (clump.local(position), self.crown.local(position));
        let (normal, light) = if self.is_conifer() {
            let outward = in_clump.with_y(0.0);
            (
                outward + Vec3::Y * 0.65,
                0.02 + 0.62 * outward.length() + 0.18 * in_crown.y,
            )
        } else {
            let dome = in_clump.normalize_or_zero() * 0.5 + in_crown.normalize_or_zero() * 0.6;
            (
                dome + Vec3::Y * 0.3,
                0.2 + 0.25 * in_crown.length() + 0.24 * in_crown.y + 0.22 * in_clump.y,
            )
        };
        let [deep, bright] = self.habit.greens;
        Point {
            position,
            normal: normal.normalize_or(Vec3::Y),
            colour: deep.lerp(bright, (light + clump.tone + tone).clamp(0.0, 1.1)),
            leafiness: 0.4,
        }
    }

    fn core(&mut self, clump: &Clump) {
        // The radius and height of each ring, and the heights of the two poles.
        let (rings, poles, sides): (&[_], _, _) = if self.is_conifer() {
            (&[(1.0, -1.0)], [-0.7, 1.1], self.detail.core_sides + 2)
        } else {
            (
                &[(0.92, -0.42), (0.92, 0.45)],
                [-0.9, 0.95],
                self.detail.core_sides,
            )
        };
        let turn = self.rng.unit() * TAU;
        let round = rings.iter().zip(0..).flat_map(|(&(radius, height), ring)| {
            (0..sides).map(move |side| {
                let angle = turn + (side as f32 + ring as f32 / 2.0) * TAU / sides as f32;
                bearing(angle) * radius + Vec3::Y * height
            })
        });
        let points: Vec<_> = (poles.map(|it| Vec3::Y * it).into_iter().chain(round))
            .map(|local| {
                let local =
                    local * self.detail.core_size + scatter(&mut self.rng) * self.detail.roughness;
                let tone = between(&mut self.rng, -1.0, 1.0) * self.detail.roughness;
                let mut point = self.foliage(clump, clump.centre + local * clump.radii, tone);
                // Far cores are beyond the shadows, and so are darkened low in the crown.
                let open = (0.8 + 0.6 * self.crown.local(point.position).y).clamp(0.35, 1.0);
                point.colour *= self.detail.core_shade * open;
                point.normal += scatter(&mut self.rng) * self.detail.roughness * 2.0;
                point
            })
            .collect();
        let last = 2 + (rings.len() as u32 - 1) * sides;
        let caps = (0..sides).flat_map(|side| {
            let next = (side + 1) % sides;
            [[0, 2 + next, 2 + side], [1, last + side, last + next]]
        });
        self.sketch
            .add(points, caps.chain(tube(2, rings.len() as u32, sides)));
    }

    fn coat(&mut self, clump: &Clump) {
        let size = self.habit.leaf * self.detail.leaf_size;
        let Vec3 {
            x: radius, y: half, ..
        } = clump.radii;
        let area = if self.is_conifer() {
            PI * radius * radius.hypot(half * 2.0)
        } else {
            PI * (radius + half).powi(2)
        };
        let count = (self.detail.cover * area * 2.0 / size.element_product()) as u32;
        for number in 0..count {
            let share = (number as f32 + 0.5) / count as f32;
            let outward = bearing(number as f32 * GOLDEN_ANGLE + between(&mut self.rng, -0.2, 0.2));
            let size = size * between(&mut self.rng, 0.8, 1.2);
            if self.is_conifer() {
                self.spray(clump, outward, share, size);
            } else {
                let rise = 1.0 - 2.0 * share;
                self.broad_leaf(
                    clump,
                    outward * (1.0 - rise * rise).sqrt() + Vec3::Y * rise,
                    size,
                );
            }
        }
    }

    /// Needles, which lie along the slope of their tier and lift from it.
    fn spray(&mut self, clump: &Clump, outward: Vec3, share: f32, size: Vec2) {
        let down = share.powf(0.4);
        let slope = (outward - Vec3::Y * 2.0) * clump.radii;
        let middle = clump.centre + Vec3::Y * clump.radii.y + slope * down * 0.95;
        let along = slope.normalize() + outward * 0.7 + scatter(&mut self.rng) * 0.3;
        let facing = Vec3::Y + outward * 0.6 + scatter(&mut self.rng) * 0.4;
        let size = size * (clump.radii.x / size.x).min(1.0);
        self.leaf(clump, middle, along, facing, size);
        // The rim is also seen from below.
        if down > 0.88 {
            self.leaf(clump, middle - Vec3::Y * 0.05, along, -facing, size);
        }
    }

    fn broad_leaf(&mut self, clump: &Clump, outward: Vec3, size: Vec2) {
        let depth = between(&mut self.rng, 0.82, 1.0) + 0.2 * self.rng.unit().powi(6);
        let middle = clump.centre + outward * clump.radii * depth;
        let facing = (outward + scatter(&mut self.rng) * 0.75).normalize_or(outward);
        let along = outward * 0.9 + scatter(&mut self.rng) - Vec3::Y * self.habit.droop;
        let along = along.reject_from_normalized(facing);
        let is_buried = |it: &Clump| it.local(middle).length() < 0.72;
        if middle.y > 0.0 && !self.clumps.iter().any(is_buried) {
            self.leaf(clump, middle, along, facing, size);
        }
    }

    fn leaf(&mut self, clump: &Clump, middle: Vec3, along: Vec3, facing: Vec3, size: Vec2) {
        let along = along.normalize_or(Vec3::X);
        let across = along.cross(facing).normalize_or(Vec3::Z);
        let tone = between(&mut self.rng, -0.13, 0.13) / self.detail.leaf_size.sqrt();
        // Along it, across it, its tone and its leafiness.
        let outline = [
            (-0.5, 0.0, -0.1, 0.4),
            (-0.13, 0.5, 0.0, 0.8),
            (0.5, 0.0, 0.1, 1.0),
            (-0.13, -0.5, 0.0, 0.8),
        ];
        let points = outline.map(|(x, y, lighter, leafiness)| {
            let position = middle + along * size.x * x + across * size.y * y;
            let point = self.foliage(clump, position, tone + lighter);
            Point {
                normal: point.normal + across.cross(along) * 0.22,
                leafiness,
                ..point
            }
        });
        self.sketch.add(points, [[0, 1, 2], [0, 2, 3]]);
    }

    fn limb(&mut self, limb: &Limb) {
        let sides = (self.detail.sides - 2 * limb.rank as u32).max(3);
        let segments = (self.detail.segments / (1 + 4 * limb.rank as u32)).max(1);
        let mut points = Vec::new();
        for ring in 0..=segments {
            // Rings are closest at the foot, where they are seen.
            let share = (ring as f32 / segments as f32).powf(1.3);
            let heading = (limb.at(share + 0.01) - limb.at(share)).normalize_or(Vec3::Y);
            let turn = Quat::from_rotation_arc(Vec3::Y, heading);
            let has_flare = limb.rank == 0 && segments > 2;
            let flare = if has_flare {
                0.9 * (-share * 16.0).exp()
            } else {
                0.0
            };
            for side in 0..sides {
                let normal = turn * bearing(side as f32 * TAU / sides as f32);
                let buttress = flare * (0.7 + 0.6 * (side % 2) as f32);
                let radius = limb.radii[0].lerp(limb.radii[1], share) * (1.0 + buttress);
                let mark = if segments > 2 {
                    self.rng.unit().powi(4)
                } else {
                    0.2
                };
                let [bark, marks] = self.habit.bark;
                points.push(Point {
                    position: limb.at(share) + normal * radius,
                    normal,
                    colour: bark.lerp(marks, (mark * 1.3 + flare).min(1.0)),
                    leafiness: 0.0,
                });
            }
        }
        self.sketch.add(points, tube(0, segments + 1, sides));
    }
}
