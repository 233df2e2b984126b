//! Trees. Each column draws every tree that reaches it, so they cross borders whole.

use bevy::prelude::*;
use playfield_core::Rng;

use super::{
    Canvas, Purpose, RecipeTerrain, cells_near,
    ground::{Spot, Survey},
    recipe::TreePlan,
    shafts::Shaft,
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
        let (spot, mut rng) = site(terrain, plan, cell);
        let gap = (spot - spot.clamp(corner, corner + 15)).abs();
        if gap.max_element() > REACH || shafts.iter().any(|shaft| shaft.clears(spot)) {
            continue;
        }
        let ground = survey.at(spot);
        if takes_root(terrain, plan, &ground, &mut rng) {
            let foot = IVec3::new(spot.x, ground.height + 1, spot.y);
            grow(plan, foot, &mut rng, canvas);
        }
    }
}

/// The Y and block of the highest tree over `spot`, were the ground round it all like `ground`.
pub(super) fn crown_over(
    terrain: &RecipeTerrain,
    spot: IVec2,
    ground: &Spot,
) -> Option<(i32, BlockId)> {
    let plan = terrain
        .plan
        .trees
        .as_ref()
        .filter(|_| ground.biome.trees > 0.0)?;
    let [first, last] = [-REACH, REACH].map(|it| (spot + it).div_euclid(IVec2::splat(plan.cell)));
    let cells = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
    let tops = cells.filter_map(|cell| {
        let (trunk, mut rng) = site(terrain, plan, cell);
        let layer = CROWN
            .iter()
            .rposition(|radius| trunk.distance_squared(spot) <= radius * radius + radius / 2)?;
        takes_root(terrain, plan, ground, &mut rng)
            .then(|| ground.height + plan.trunk.pick(&mut rng) - 2 + layer as i32)
    });
    Some((tops.max()?, plan.leaves.id()))
}

/// Where a cell's tree would stand, and its further choices.
fn site(terrain: &RecipeTerrain, plan: &TreePlan, cell: IVec2) -> (IVec2, Rng) {
    let mut rng = terrain.rng_at(Purpose::Trees, cell);
    // Off the cell's edge, so that no two trunks touch.
    let [x, z] = [(); 2].map(|()| rng.range(1..=plan.cell - 2));
    (cell * plan.cell + IVec2::new(x, z), rng)
}

fn takes_root(terrain: &RecipeTerrain, plan: &TreePlan, ground: &Spot, rng: &mut Rng) -> bool {
    ground.height > terrain.plan.sea_level
        && ground.biome.surface.id() == plan.soil.id()
        && rng.chance(ground.biome.trees)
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
