//! Chambers, and the tunnels that wind out of them.

use std::array::from_fn;

use bevy::prelude::*;
use fearless_simd::{Level, dispatch};
use playfield_core::Rng;

use super::{
    Canvas,
    field::{Field, STEP, between},
    recipe::CavePlan,
};
use crate::{
    BlockId,
    coords::{AREA, SIDE},
};

const NODES: usize = SIDE / STEP + 1;
/// Caves are at their narrowest this far above their floor, and higher.
const NARROWING_HEIGHT: f32 = 64.0;

pub(super) struct Caves {
    plan: CavePlan,
    chamber: Field,
    tunnels: [Field; 2],
    detail: Field,
}

/// The chamber field and the two tunnel fields, across one layer of the column.
type Slice = [[f32; AREA]; 3];

impl Caves {
    pub fn new(plan: &CavePlan, mut rng: Rng) -> Self {
        Self {
            chamber: Field::new(plan.chamber_scale, &mut rng),
            tunnels: [(); 2].map(|()| Field::new(plan.tunnel_scale, &mut rng)),
            detail: Field::new(plan.detail_scale, &mut rng),
            plan: plan.clone(),
        }
    }

    pub fn carve(&self, canvas: &mut Canvas, heights: &[i32; AREA]) {
        // Wider vectors give the same bits: each lane does the same sums in the same order.
        dispatch!(Level::new(), _simd => self.carve_layers(canvas, heights));
    }

    #[inline(always)]
    fn carve_layers(&self, canvas: &mut Canvas, heights: &[i32; AREA]) {
        let origin = canvas.origin();
        let ceilings = heights.map(|height| height - self.plan.roof);
        let first = self.plan.floor + 1;
        let last = ceilings.into_iter().fold(0, i32::max);

        let mut below = self.slice(origin.with_y(first));
        let slabs = canvas.layers(first..last + 1).chunks_mut(STEP);
        for (slab, bottom) in slabs.zip((first..).step_by(STEP)) {
            let above = self.slice(origin.with_y(bottom + STEP as i32));
            for (rise, layer) in slab.iter_mut().enumerate() {
                let y = bottom + rise as i32;
                let depth = (1.0 - (y - first) as f32 / NARROWING_HEIGHT).max(0.0);
                let room = self.plan.openness * (1.2 + depth * 1.2);
                let (chamber_edge, tunnel_width) = (1.0 - room * 0.62, room * 0.14);
                for spot in 0..AREA {
                    let field = |at: usize| between(below[at][spot], above[at][spot], rise);
                    let (chamber, a, b) = (field(0), field(1), field(2));
                    // A tunnel follows the line on which both of its fields are near zero.
                    let in_tunnel = a * a + b * b < tunnel_width * tunnel_width;
                    let open = ((chamber > chamber_edge) | in_tunnel) & (y <= ceilings[spot]);
                    layer[spot] = if open { BlockId::AIR } else { layer[spot] };
                }
            }
            below = above;
        }
    }

    #[inline(always)]
    fn slice(&self, corner: IVec3) -> Slice {
        let mut nodes = [[[0.0; NODES]; NODES]; 3];
        for (z, x) in (0..NODES * NODES).map(|node| (node / NODES, node % NODES)) {
            let block = corner + IVec3::new(x as i32, 0, z as i32) * STEP as i32;
            let detail = self.detail.solid(block);
            let fields = [&self.chamber, &self.tunnels[0], &self.tunnels[1]];
            for (nodes, field) in nodes.iter_mut().zip(fields) {
                nodes[z][x] = field.solid(block) + detail * 0.12;
            }
        }
        [spread(&nodes[0]), spread(&nodes[1]), spread(&nodes[2])]
    }
}

/// Fills in a layer from its nodes.
#[inline(always)]
fn spread(nodes: &[[f32; NODES]; NODES]) -> [f32; AREA] {
    let rows: [[f32; SIDE]; NODES] =
        nodes.map(|row| from_fn(|x| between(row[x / STEP], row[x / STEP + 1], x % STEP)));
    let mut layer = [0.0; AREA];
    for (z, values) in layer.chunks_exact_mut(SIDE).enumerate() {
        for (x, value) in values.iter_mut().enumerate() {
            *value = between(rows[z / STEP][x], rows[z / STEP + 1][x], z % STEP);
        }
    }
    layer
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ColumnPos, Recipe, RecipeTerrain};

    #[test]
    fn the_widest_vectors_carve_what_the_narrowest_do() {
        let caves = RecipeTerrain::new(&Recipe::default(), 4).caves.unwrap();
        for position in ColumnPos::new(-70, 9).square(2) {
            let [wide, narrow] = [Caves::carve, Caves::carve_layers].map(|carve| {
                let mut canvas = Canvas::new(position, default());
                canvas.layers(0..80).as_flattened_mut().fill(BlockId(2));
                carve(&caves, &mut canvas, &[79; AREA]);
                canvas.finish()
            });
            assert!(wide == narrow);
        }
    }
}
