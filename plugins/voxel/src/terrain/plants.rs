//! Grass and flowers, in patches on open soil.

use bevy::prelude::*;

use super::{Canvas, Purpose, RecipeTerrain};
use crate::{BlockId, coords::AREA};

/// How sharply a patch thins out at its edge.
const EDGE: f32 = 3.0;

pub(super) fn sow(terrain: &RecipeTerrain, heights: &[i32; AREA], canvas: &mut Canvas) {
    let mut rng = terrain.rng_at(Purpose::Plants, canvas.origin().xz());
    for (spot, &height) in canvas.spots().zip(heights) {
        let ground = IVec3::new(spot.x, height, spot.y);
        if canvas.get(ground + IVec3::Y) != BlockId::AIR {
            continue;
        }
        let soil = canvas.get(ground);
        let mut plants = terrain.plan.plants.iter().zip(&terrain.plant_patches);
        let grown = plants.find(|(plant, patches)| {
            plant.soil.id() == soil
                && rng.chance(plant.chance)
                && rng.unit() < (patches.flat(spot) + plant.cover * 2.0 - 1.0) * EDGE
        });
        if let Some((plant, _)) = grown {
            canvas.set(ground + IVec3::Y, plant.block.id());
        }
    }
}
