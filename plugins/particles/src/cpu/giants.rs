//! Pairs the few particles that are much larger than the rest with those that they touch from
//! beyond the search's reach. `giants.wgsl` does the same.

use bevy::prelude::*;
use fearless_simd::{Simd, prelude::*};

use super::{
    lanes::{LANES, Wide, bits, set_lanes},
    search::{Near, Search},
};
use crate::{grid::shortest, plan::Plan};

#[derive(Clone, Copy)]
pub(super) struct Giants<'a> {
    pub plan: &'a Plan,
    pub slots: &'a [usize],
    /// Of the two radii.
    pub scale: f32,
}

impl Giants<'_> {
    /// Adds the entries for the block `at` to `found`.
    #[inline(always)]
    pub fn search<S: Simd, const IS_3D: bool>(
        self,
        lanes: Wide<S, IS_3D>,
        search: &Search,
        at: usize,
        found: &mut Vec<Near>,
    ) {
        let (block, grid) = (&search.blocks[at], search.grid);
        let (living, ordinary) = (block.living(lanes), self.plan.extents.ordinary_size);
        for &slot in self.slots {
            self.pair(lanes, search, (at, living), slot, found);
        }
        for lane in set_lanes(living & bits(lanes.load(&block.size).gt(ordinary))) {
            let position = search.cells.anchors[at * LANES + lane];
            let reach = grid.cells_per_unit * ((block.size[lane] + ordinary) * self.scale) + 0.01;
            // The cells along each axis. Where it wraps, rows are counted on past the edge.
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let middle = grid
                    .coordinate(axis, lanes.splat(position[axis]))
                    .value
                    .to_array()[0];
                let cells = grid.cells[axis] as i32;
                let [first, last] =
                    [-reach[axis], reach[axis]].map(|it| (middle + it).floor() as i32);
                let is_inside = first >= 0 && last < cells;
                match grid.period {
                    Some(_) if !is_inside && (axis == 0 || last.saturating_sub(first) >= cells) => {
                        0..cells
                    }
                    Some(_) => first..last + 1,
                    None => first.max(0)..last.min(cells - 1) + 1,
                }
            });
            for (z, y) in zs.flat_map(|z| ys.clone().map(move |y| (z, y))) {
                let [y, z] = IVec2::new(y, z)
                    .rem_euclid(grid.cells.yz().as_ivec2())
                    .as_uvec2()
                    .to_array();
                let run = search.cells.run(
                    grid,
                    (z * grid.cells.y + y) as usize,
                    xs.start as usize,
                    xs.end as usize - 1,
                );
                for slot in search.limited(run, at) {
                    if search.blocks[slot / LANES].size[slot % LANES] <= ordinary {
                        self.pair(lanes, search, (at, 1 << lane), slot, found);
                    }
                }
            }
        }
    }

    /// Lists `slot` for those of the `wanted` lanes that it touches from afar.
    #[inline(always)]
    fn pair<S: Simd, const IS_3D: bool>(
        self,
        lanes: Wide<S, IS_3D>,
        search: &Search,
        (at, wanted): (usize, u8),
        slot: usize,
        found: &mut Vec<Near>,
    ) {
        let (block, anchor) = (&search.blocks[at], search.cells.anchors[slot]);
        let away = shortest(
            lanes.load_vector(&block.position) - anchor,
            self.plan.step.domain,
        );
        let span =
            (lanes.load(&block.size) + search.blocks[slot / LANES].size[slot % LANES]) * self.scale;
        let gap = away.length_squared();
        let paired = wanted & bits(gap.lt(span.squared()) & !gap.lt(search.grid.reach.powi(2)));
        if paired != 0 {
            // Any image but the home one has the shortest way found.
            found.push(Near::new(slot, 0, paired));
        }
    }
}
