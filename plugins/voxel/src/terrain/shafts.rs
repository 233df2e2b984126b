//! Cave mouths: a shaft from the surface that ends in a room.

use bevy::prelude::*;

use super::{Canvas, Purpose, RecipeTerrain, cells_near, trees};
use crate::BlockId;

/// How much wider than its shaft a room is.
const ROOM_MARGIN: i32 = 3;
const ROOM_HALF_HEIGHT: i32 = 3;

pub(super) struct Shaft {
    centre: IVec2,
    radius: i32,
    /// The Y of the room's middle.
    bottom: i32,
    /// The highest ground that the shaft cuts.
    top: i32,
}

/// The shafts that touch the column at `corner`, or the trees that reach into it.
pub(super) fn near(terrain: &RecipeTerrain, corner: IVec2) -> Vec<Shaft> {
    let Some(plan) = &terrain.plan.shafts else {
        return Vec::new();
    };
    let shaft_in = |cell: IVec2| {
        let mut rng = terrain.rng_at(Purpose::Shafts, cell);
        let present = rng.chance(plan.chance);
        let (radius, depth) = (plan.radius.pick(&mut rng), plan.depth.pick(&mut rng));
        // Room and clearing stay inside the cell, so no other cell need know of them.
        let reach = radius + ROOM_MARGIN + 1;
        let [x, z] = [(); 2].map(|()| rng.range(reach..=plan.cell - 1 - reach));
        let centre = cell * plan.cell + IVec2::new(x, z);
        let gap = (centre - centre.clamp(corner, corner + 15)).abs();
        if !present || gap.max_element() > reach + trees::REACH {
            return None;
        }

        let survey = terrain.ground.survey(centre - reach, centre + reach);
        let spots = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| IVec2::new(x, z)));
        let mut top = 0;
        for offset in spots {
            let height = survey.at(centre + offset).height;
            if height <= terrain.plan.sea_level {
                return None;
            }
            top = top.max(height);
        }
        Some(Shaft {
            centre,
            radius,
            bottom: survey.at(centre).height - depth,
            top,
        })
    };
    (cells_near(corner, trees::REACH, plan.cell).filter_map(shaft_in)).collect()
}

impl Shaft {
    /// Whether a tree at `spot` would stand in or over the shaft or its room.
    pub fn clears(&self, spot: IVec2) -> bool {
        (spot - self.centre).abs().max_element() <= self.radius + ROOM_MARGIN
    }

    pub fn carve(&self, canvas: &mut Canvas) {
        let room_radius = self.radius + ROOM_MARGIN;
        for spot in canvas.spots() {
            let away = spot.distance_squared(self.centre);
            if away >= room_radius * room_radius {
                continue;
            }
            let inward = 1.0 - away as f32 / (room_radius * room_radius) as f32;
            let half_height = (inward.sqrt() * ROOM_HALF_HEIGHT as f32) as i32;
            let in_shaft = away <= self.radius * self.radius + 1;
            let top = if in_shaft {
                self.top
            } else {
                self.bottom + half_height
            };
            let floor = (self.bottom - half_height).max(1);
            canvas.fill_spot(spot, floor..top + 1, BlockId::AIR);
        }
    }
}
