//! Trees. Each column draws every tree that reaches it, so they cross borders whole.

use bevy::prelude::*;
use playfield_core::Rng;

use super::{
    Canvas, Purpose, RecipeTerrain, cells_near, ground::Survey, recipe::TreePlan, shafts::Shaft,
};
use crate::BlockId;

/// How far leaves reach from their trunk.
pub(super) const REACH: i32 = 3;
/// The radius of each layer of leaves, upwards from two below the top log. The last is the cap.
const CROWN: [i32; 5] = [3, 3, 2, 2, 1];

pub(super) fn plant(
    terrain: &RecipeTerrain,
    survey: &Survey,
    shafts: &[Shaft],
    canvas: &mut Canvas,
) {
    let Some(plan) = &terrain.plan.trees else {
        return;
    };
    let corner = canvas.origin().xz();
    for cell in cells_near(corner, REACH, plan.cell) {
        let mut rng = terrain.rng_at(Purpose::Trees, cell);
        // Off the cell's edge, so that no two trunks touch.
        let [x, z] = [(); 2].map(|()| rng.range(1..=plan.cell - 2));
        let spot = cell * plan.cell + IVec2::new(x, z);
        let gap = (spot - spot.clamp(corner, corner + 15)).abs();
        if gap.max_element() > REACH || shafts.iter().any(|shaft| shaft.clears(spot)) {
            continue;
        }
        let ground = survey.at(spot);
        if ground.height > terrain.plan.sea_level
            && ground.biome.surface.id() == plan.soil.id()
            && rng.chance(ground.biome.trees)
        {
            let foot = IVec3::new(spot.x, ground.height + 1, spot.y);
            grow(plan, foot, &mut rng, canvas);
        }
    }
}

fn grow(plan: &TreePlan, foot: IVec3, rng: &mut Rng, canvas: &mut Canvas) {
    let logs = plan.trunk.pick(rng);
    for (radius, rise) in CROWN.into_iter().zip(logs - 3..) {
        for (x, z) in (-radius..=radius).flat_map(|z| (-radius..=radius).map(move |x| (x, z))) {
            // Inside the circle always, on its rim by chance, beyond it never.
            let beyond = x * x + z * z - radius * radius;
            let leafy = beyond < 0 || (beyond <= radius / 2 && rng.chance(0.7));
            let place = foot + IVec3::new(x, rise, z);
            if leafy && canvas.get(place) == BlockId::AIR {
                canvas.set(place, plan.leaves.id());
            }
        }
    }
    canvas.fill_spot(foot.xz(), foot.y..foot.y + logs, plan.log.id());
}
