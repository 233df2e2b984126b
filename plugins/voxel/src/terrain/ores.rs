//! Veins of ore, each inside one column.

use bevy::prelude::*;

use super::{Canvas, Purpose, RecipeTerrain};

/// The first places of a vein: a tight lump, which a random walk then extends.
const LUMP: [IVec3; 8] = [
    IVec3::new(0, 0, 0),
    IVec3::new(1, 0, 0),
    IVec3::new(0, 0, 1),
    IVec3::new(1, 0, 1),
    IVec3::new(0, 1, 0),
    IVec3::new(1, 1, 0),
    IVec3::new(0, 1, 1),
    IVec3::new(1, 1, 1),
];
const STEPS: [IVec3; 6] = [
    IVec3::X,
    IVec3::NEG_X,
    IVec3::Y,
    IVec3::NEG_Y,
    IVec3::Z,
    IVec3::NEG_Z,
];

pub(super) fn scatter(terrain: &RecipeTerrain, canvas: &mut Canvas) {
    let (origin, stone) = (canvas.origin(), terrain.plan.stone.id());
    let mut rng = terrain.rng_at(Purpose::Ores, origin.xz());
    let mut vein = Vec::new();
    for ore in &terrain.plan.ores {
        for _ in 0..ore.tries {
            let (x, z) = (rng.range(0..=14), rng.range(0..=14));
            let start = origin + IVec3::new(x, ore.y.pick(&mut rng), z);
            let size = ore.size.pick(&mut rng) as usize;
            if canvas.get(start) != stone {
                continue;
            }
            let mirror = IVec3::new(rng.range(0..=1), 0, rng.range(0..=1));
            vein.clear();
            vein.extend(
                LUMP.iter()
                    .take(size)
                    .map(|&place| start + (place ^ mirror)),
            );
            while vein.len() < size {
                let next = rng.pick(&vein) + rng.pick(&STEPS);
                if !vein.contains(&next) {
                    vein.push(next);
                }
            }
            for &place in &vein {
                if ore.y.contains(place.y) && canvas.get(place) == stone {
                    canvas.set(place, ore.block.id());
                }
            }
        }
    }
}
