//! Tufts of grass, 1 m tall and as wide as at their usual height. `place.wgsl` picks among them.

use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield_core::Rng;

use super::{
    growth::GOLDEN_ANGLE,
    sketch::{Point, Sketch, bearing},
};
use crate::foliage::between;

pub(crate) const BLADES: u32 = 12;
/// The first kinds are plain, and one follows for each colour of flower.
pub(crate) const PLAIN_KINDS: u32 = 3;
const PETALS: [Vec3; 3] = [
    Vec3::new(0.85, 0.85, 0.8),
    Vec3::new(0.9, 0.6, 0.03),
    Vec3::new(0.3, 0.2, 0.8),
];
pub(crate) const KINDS: u32 = PLAIN_KINDS + PETALS.len() as u32;
/// The segments of a blade in each band, and the band's reach in units of `Grass::dense_within`.
const BANDS: [(u32, f32); 3] = [(3, 0.8), (2, 1.8), (1, 1e6)];

/// The bands of the tuft `kind`, with their reach.
pub(crate) fn meshes(kind: u32, colours: [Srgba; 2]) -> [(Mesh, f32); 3] {
    let colours = colours.map(|it| LinearRgba::from(it).to_vec3());
    BANDS.map(|(segments, reach)| {
        let (mut sketch, mut rng) = (Sketch::default(), Rng::new(kind.into()));
        for number in 0..BLADES {
            blade(&mut sketch, number, segments, colours, &mut rng);
        }
        if let Some(flower) = kind.checked_sub(PLAIN_KINDS) {
            bloom(
                &mut sketch,
                PETALS[flower as usize],
                colours[0].midpoint(colours[1]),
                segments > 1,
            );
        }
        (sketch.finish(), reach)
    })
}

fn blade(sketch: &mut Sketch, number: u32, segments: u32, [root, tip]: [Vec3; 2], rng: &mut Rng) {
    let angle = number as f32 * GOLDEN_ANGLE;
    let foot = bearing(angle) * 0.17 * ((number as f32 + 0.5) / BLADES as f32).sqrt();
    let heading = bearing(angle + between(rng, -1.3, 1.3));
    let (height, arch) = (between(rng, 0.55, 1.25), between(rng, 0.04, 0.24));
    let (width, tone) = (between(rng, 0.011, 0.018), between(rng, 0.5, 1.25));
    let point = |share: f32, side: f32| Point {
        position: foot
            + heading * arch * share * share
            + Vec3::Y * height * share * (1.0 - arch * share)
            + heading.cross(Vec3::Y) * side * width * (1.0 - 0.55 * share * share),
        // Nearly the ground's own, so that a field is lit as one surface.
        normal: Vec3::Y + heading * 0.6 * share,
        colour: root.lerp(tip * tone, (share * height.min(1.0)).powf(1.6)),
        leafiness: share,
    };
    let edges = (0..segments).flat_map(|at| {
        let share = (at as f32 / segments as f32).powf(0.8);
        [point(share, -1.0), point(share, 1.0)]
    });
    let strip = (0..segments * 2 - 1).map(|at| [at, at + 1 + at % 2, at + 2 - at % 2]);
    sketch.add(edges.chain([point(1.0, 0.0)]), strip);
}

fn bloom(sketch: &mut Sketch, petals: Vec3, stalk: Vec3, is_near: bool) {
    let head = Vec3::new(0.04, 1.15, 0.0);
    // Without leafiness it keeps its own colour in any patch of grass.
    let point = |position, colour| Point {
        position,
        normal: Vec3::Y,
        colour,
        leafiness: 0.0,
    };
    // A cup, tilted so that it shows from the side.
    let rim = |turns: f32, radius: f32| {
        let out = bearing(turns * TAU) * radius;
        point(head + out + Vec3::Y * (radius * 0.6 + out.x * 1.2), petals)
    };
    if !is_near {
        return sketch.add([0.0, 0.33, 0.67].map(|it| rim(it, 0.03)), [[0, 1, 2]]);
    }
    let stem = [Vec3::Z * 0.008, Vec3::Z * -0.008, head];
    sketch.add(stem.map(|it| point(it, stalk)), [[0, 1, 2]]);
    for petal in (0..5).map(|it| it as f32 / 5.0) {
        let heart = point(head, Vec3::new(0.9, 0.55, 0.03));
        let outline = [
            heart,
            rim(petal - 0.08, 0.032),
            rim(petal, 0.045),
            rim(petal + 0.08, 0.032),
        ];
        sketch.add(outline, [[0, 1, 2], [0, 2, 3]]);
    }
}
