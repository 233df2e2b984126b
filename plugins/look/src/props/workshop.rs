//! The shapes that furniture is put together from.

use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

use bevy::prelude::*;
use playfield_core::Rng;

use crate::materials::{
    bake::Occluders,
    chamfer::BAND,
    shell::{Corner, Shell},
};

/// Both sides of something symmetrical.
pub(super) const SIDES: [f32; 2] = [-1.0, 1.0];

/// What a part is made of. A prop has one mesh for each that it uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stock {
    Wood,
    UprightWood,
    Cloth,
    Enamel,
    Steel,
    Matt,
    Gloss,
    Glow,
}

/// A stock in a colour.
#[derive(Debug, Clone, Copy)]
pub(super) struct Paint(pub Stock, pub LinearRgba);

impl Stock {
    /// In an sRGB colour, written as on the web.
    pub fn of(self, colour: u32) -> Paint {
        let [_, red, green, blue] = colour.to_be_bytes();
        Paint(self, Srgba::rgb_u8(red, green, blue).into())
    }
}

impl Paint {
    pub fn shaded(self, brightness: f32) -> Self {
        Self(self.0, (self.1 * brightness).with_alpha(1.0))
    }
}

/// A level outline: half its width and depth, the radius of its corners, and its height.
pub(super) type Ring = [f32; 4];

/// Each shape stands on the place that it is given: that is the middle of its underside.
pub(super) struct Workshop {
    pub rng: Rng,
    pub variant: usize,
    pub size: Vec3,
    pose: Isometry3d,
    parts: BTreeMap<Stock, Shell>,
}

impl Workshop {
    pub fn new(rng: Rng, variant: usize, size: Vec3) -> Self {
        Self {
            rng,
            variant,
            size,
            pose: Isometry3d::IDENTITY,
            parts: BTreeMap::new(),
        }
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least.lerp(most, self.rng.unit())
    }

    /// The one of `choices` that goes with this variant.
    pub fn styled<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.variant % choices.len()]
    }

    /// Has `build` work about `origin`, turned by `turn`.
    pub fn posed(&mut self, origin: [f32; 3], turn: Quat, build: impl FnOnce(&mut Self)) {
        let outer = self.pose;
        self.pose = outer * Isometry3d::new(Vec3::from(origin), turn);
        build(self);
        self.pose = outer;
    }

    pub fn add(&mut self, paint: Paint, place: Vec3, mut shell: Shell) {
        shell.place(self.pose * Isometry3d::from_translation(place), paint.1);
        let part = self.parts.entry(paint.0).or_default();
        part.has_colours = true;
        part.append(&shell);
    }

    /// A chamfered box. Wood is cut with the grain along its length.
    pub fn block(&mut self, mut paint: Paint, place: [f32; 3], size: [f32; 3]) {
        let size = Vec3::from(size);
        if paint.0 == Stock::Wood {
            paint = paint.shaded(self.between(0.88, 1.1));
            let lying = (self.pose.rotation * size).abs();
            if lying.y > lying.x.max(lying.z) || lying.z > lying.x && lying.x > lying.y {
                paint.0 = Stock::UprightWood;
            }
        }
        let plain =
            Mesh::from(Cuboid::from_size(size)).with_removed_attribute(Mesh::ATTRIBUTE_UV_0);
        // A band doubles the triangles, and only a broad panel needs one to keep wear to its edges.
        let breadth = size.element_sum() - size.max_element() - size.min_element();
        let band = if breadth > 0.27 { BAND } else { 0.0 };
        let chamfer = (size.min_element() * 0.15).min(0.006);
        let shell = Shell::read(&plain)
            .unwrap_or_default()
            .chamfered(chamfer, band, 30.0);
        self.add(paint, Vec3::from(place) + Vec3::Y * size.y / 2.0, shell);
    }

    /// A box with every edge rounded by `radius`.
    pub fn rounded(&mut self, paint: Paint, place: [f32; 3], size: [f32; 3], radius: f32) {
        self.loft(paint, place, &rounded_rings(size, radius));
    }

    /// A rounded box whose top and underside swell.
    pub fn cushion(&mut self, paint: Paint, place: [f32; 3], [width, height, depth]: [f32; 3]) {
        let (x, z, corner) = (width / 2.0, depth / 2.0, height * 0.4);
        let ring = |inset: f32, level: f32| {
            let inset = (inset * height).min(x.min(z) * 0.8);
            [x - inset, z - inset, corner, height * level]
        };
        let profile = [(0.9, 0.0), (0.25, 0.08), (0.06, 0.22), (0.0, 0.5)];
        let lower = profile.iter().map(|it| ring(it.0, it.1));
        let upper = profile
            .iter()
            .rev()
            .skip(1)
            .map(|it| ring(it.0, 1.0 - it.1));
        self.loft(paint, place, &lower.chain(upper).collect::<Vec<_>>());
    }

    /// A round shape from radii and heights. The profile goes up the outside and down any inside.
    pub fn turned(&mut self, paint: Paint, place: [f32; 3], profile: &[(f32, f32)]) {
        let rings: Vec<_> = profile.iter().map(|&(r, y)| [r, r, r, y]).collect();
        self.hollowed(paint, place, &rings);
    }

    /// Like [`turned`](Self::turned), for rounded rectangles.
    pub fn hollowed(&mut self, paint: Paint, place: [f32; 3], rings: &[Ring]) {
        self.loft(paint, place, &with_bevels(rings));
    }

    /// A round bar whose radius goes from the first of `radii` to the second.
    pub fn rod(&mut self, mut paint: Paint, from: [f32; 3], to: [f32; 3], radii: [f32; 2]) {
        let span = Vec3::from(to) - Vec3::from(from);
        if paint.0 == Stock::Wood && span.y.abs() > span.xz().length() {
            paint.0 = Stock::UprightWood;
        }
        self.posed(
            from,
            Quat::from_rotation_arc(Vec3::Y, span.normalize()),
            |shop| {
                shop.turned(
                    paint,
                    [0.0; 3],
                    &[(radii[0], 0.0), (radii[1], span.length())],
                );
            },
        );
    }

    /// A bent tube through `points`.
    pub fn pipe(&mut self, paint: Paint, points: &[[f32; 3]], radius: f32) {
        for pair in points.windows(2) {
            let (from, to) = (Vec3::from(pair[0]), Vec3::from(pair[1]));
            let overlap = (to - from).normalize() * radius * 0.4;
            self.rod(
                paint,
                (from - overlap).into(),
                (to + overlap).into(),
                [radius; 2],
            );
        }
    }

    fn loft(&mut self, paint: Paint, place: [f32; 3], rings: &[Ring]) {
        self.add(paint, place.into(), loft(rings));
    }

    /// A mesh for each stock, shaded by all the others and by the floor.
    pub fn finish(self) -> Vec<(Stock, Mesh)> {
        let mut whole = Shell::default();
        self.parts.values().for_each(|it| whole.append(it));
        let occluders = Occluders::new(&whole, 20, 0.3, Some(0.0));
        let bake = |(stock, mut shell): (Stock, Shell)| {
            shell.bake(&occluders);
            (stock, shell.to_mesh())
        };
        self.parts.into_iter().map(bake).collect()
    }
}

fn rounded_rings([width, height, depth]: [f32; 3], radius: f32) -> Vec<Ring> {
    let radius = radius.min(width.min(height).min(depth) * 0.49);
    let ring = |step: u8, is_top: bool| {
        let (out, up) = ops::sin_cos(f32::from(step) / 3.0 * FRAC_PI_2);
        let (inset, rise) = (radius * (1.0 - out), radius * (1.0 - up));
        let level = if is_top { height - rise } else { rise };
        [
            width / 2.0 - inset,
            depth / 2.0 - inset,
            radius * out.max(0.2),
            level,
        ]
    };
    let lower = (0..4).map(|it| ring(it, false));
    lower.chain((0..4).rev().map(|it| ring(it, true))).collect()
}

/// Cuts each sharp corner of a profile, its two ends included.
fn with_bevels(rings: &[Ring]) -> Vec<Ring> {
    let closed = |it: &Ring| [0.0, 0.0, 0.0, it[3]];
    let ends = [rings.first(), rings.last()].map(|it| it.map(closed));
    let all: Vec<_> = ends[0]
        .iter()
        .chain(rings)
        .chain(&ends[1])
        .map(|&it| Vec4::from(it))
        .collect();
    let mut out = Vec::new();
    for three in all.windows(3) {
        let [back, on] = [three[0] - three[1], three[2] - three[1]];
        if back
            .xw()
            .normalize_or_zero()
            .dot(on.xw().normalize_or_zero())
            < -0.8
        {
            out.push(three[1].to_array());
        } else {
            let cut = |step: Vec4| three[1] + step * (0.005 / step.xw().length()).min(0.25);
            out.extend([cut(back).to_array(), cut(on).to_array()]);
        }
    }
    out
}

/// A closed, smooth skin over `rings`.
pub(super) fn loft(rings: &[Ring]) -> Shell {
    let widest = rings.iter().map(|it| it[2]).fold(0.0, f32::max);
    let steps = [0.02, 0.07, 0.15, 0.2]
        .iter()
        .filter(|it| widest > **it)
        .count()
        + 2;
    // Where there are no straight sides, one corner ends at the point where the next begins.
    let is_round = rings.iter().all(|it| it[0] == it[2] && it[1] == it[2]);
    let each = steps + usize::from(!is_round);
    let mut shell = Shell::default();
    let mut add = |position| {
        shell.add(Corner {
            position,
            ..default()
        })
    };
    for &[x, z, radius, y] in rings {
        let radius = radius.min(x).min(z);
        for (quarter, signs) in [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]]
            .iter()
            .enumerate()
        {
            for step in 0..each {
                let (sin, cos) =
                    ops::sin_cos((quarter as f32 + step as f32 / steps as f32) * FRAC_PI_2);
                add(vec3(
                    (x - radius) * signs[0] + radius * sin,
                    y,
                    (z - radius) * signs[1] + radius * cos,
                ));
            }
        }
    }
    let [bottom, top] = [0, rings.len() - 1].map(|it| add(Vec3::Y * rings[it][3]));
    let (count, last) = (each * 4, (rings.len() - 1) * each * 4);
    for (this, next) in (0..count).map(|it| (it, (it + 1) % count)) {
        shell.add_face(&[bottom, next, this]);
        shell.add_face(&[top, last + this, last + next]);
        for low in (0..last).step_by(count) {
            shell.add_face(&[
                low + this,
                low + next,
                low + count + next,
                low + count + this,
            ]);
        }
    }
    shell.smooth_normals();
    shell
}
