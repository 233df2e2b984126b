//! Lists, for each block, the particles that are near any of its eight. All forces share the list.

use std::ops::Range;

use bevy::prelude::*;
use fearless_simd::{Simd, prelude::*};

use super::{
    block::Block,
    giants::Giants,
    lanes::{LANES, Wide, bits},
    sort::Cells,
};
use crate::{grid::Grid, math::Vector, scramble};

/// The image of the domain that is the domain itself.
pub(super) const HOME: usize = 13;

/// A particle that is near a block, in one word, so that it is written at once.
#[derive(Default, Clone, Copy)]
pub(super) struct Near(u64);

impl Near {
    #[inline(always)]
    pub fn new(slot: usize, image: usize, lanes: u8) -> Self {
        Self((slot as u64) << 32 | (image as u64) << 8 | u64::from(lanes))
    }

    /// A bit for each particle of the block that it is near.
    #[inline(always)]
    pub fn lanes(self) -> u8 {
        self.0 as u8
    }

    /// Its place in [`shifts`].
    #[inline(always)]
    pub fn image(self) -> usize {
        (self.0 >> 8) as usize % 32
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> 32) as usize
    }
}

/// How far off each copy of a wrapping domain lies.
pub(super) fn shifts(period: Vec3) -> [Vec3; 32] {
    std::array::from_fn(|at| {
        (UVec3::splat(at as u32) / UVec3::new(1, 3, 9) % 3).as_vec3() * period - period
    })
}

/// The lists of one chunk's blocks.
#[derive(Default)]
pub(super) struct Lists {
    /// Longer than what is in use, so that it can be written without a check.
    near: Vec<Near>,
    /// Where each block's list ends. Empty until the chunk is searched.
    ends: Vec<usize>,
}

pub(super) struct Search<'a> {
    pub grid: &'a Grid,
    pub cells: &'a Cells,
    pub blocks: &'a [Block],
    pub shifts: &'a [Vec3; 32],
    pub crowd_limit: usize,
    pub seed: u32,
    pub giants: Option<Giants<'a>>,
}

impl Lists {
    /// Longer lists are searched for again in each pass, as a great crowd's would fill the memory.
    const KEPT: usize = 1 << 15;

    #[inline(always)]
    pub fn of(&self, block: usize) -> &[Near] {
        let Some(&end) = self.ends.get(block) else {
            return &[];
        };
        &self.near[block.checked_sub(1).map_or(0, |it| self.ends[it])..end]
    }

    pub fn is_searched(&self) -> bool {
        !self.ends.is_empty()
    }

    pub fn forget(&mut self) {
        self.ends.clear();
    }

    pub fn trim(&mut self) {
        if self.near.len() > Self::KEPT {
            *self = default();
        }
    }

    #[inline(always)]
    pub fn search<S: Simd, const IS_3D: bool>(
        &mut self,
        lanes: Wide<S, IS_3D>,
        search: &Search,
        blocks: Range<usize>,
    ) {
        let grid = search.grid;
        let cells = grid.cells.as_ivec3();
        let (wraps, reach) = (
            grid.period.is_some(),
            grid.reach * grid.cells_per_unit.x + 0.01,
        );
        // The row at `offset` from `own`, and which copy of the domain it is in.
        let beside = |own: i32, offset: i32, count: i32| match own + offset {
            -1 => wraps.then_some((count - 1, 0)),
            row if row == count => wraps.then_some((0, 2)),
            row => Some((row, 1)),
        };

        let mut length = 0;
        for at in blocks {
            let block = &search.blocks[at];
            let (position, living) = (lanes.load_vector(&block.position), block.living(lanes));
            // The dead are infinitely far from everything.
            let searchers = Vector {
                x: position.x + lanes.zero_in(living),
                ..position
            };
            let along = grid.coordinate(0, position.x).value;
            // Truncation rounds down only above zero.
            let cell = |x: f32| (x + cells.x as f32) as i32 - cells.x;
            let (first, last) = (
                cell(along.reduce_min() - reach),
                cell(along.reduce_max() + reach),
            );
            let images = if wraps {
                i32::from(first >= 0)..2 + i32::from(last >= cells.x)
            } else {
                1..2
            };
            let row = search.cells.block_rows[at] as i32;
            let (own_y, own_z) = if IS_3D {
                (row % cells.y, row / cells.y)
            } else {
                (row, 0)
            };

            for offset_z in if IS_3D { -1..2 } else { 0..1 } {
                let Some((z, image_z)) = beside(own_z, offset_z, cells.z) else {
                    continue;
                };
                for offset_y in -1..2 {
                    let Some((y, image_y)) = beside(own_y, offset_y, cells.y) else {
                        continue;
                    };
                    for image_x in images.clone() {
                        let within = |cell: i32| {
                            (cell - (image_x - 1) * cells.x).clamp(0, cells.x - 1) as usize
                        };
                        let run = search.cells.run(
                            grid,
                            (z * cells.y + y) as usize,
                            within(first),
                            within(last),
                        );
                        let image = (image_x + image_y * 3 + image_z * 9) as usize;
                        let run = search.limited(run, at);
                        if self.near.len() < length + run.len() {
                            self.near.resize(length + run.len() + 64, default());
                        }
                        let found = &mut self.near[length..];
                        let count = scan(search, searchers, image, run, found);
                        let is_own_row = (offset_y, offset_z, image) == (0, 0, HOME);
                        length += if is_own_row {
                            drop_selves(&mut found[..count], at * LANES)
                        } else {
                            count
                        };
                    }
                }
            }
            if let Some(giants) = search.giants {
                self.near.truncate(length);
                giants.search(lanes, search, at, &mut self.near);
                length = self.near.len();
            }
            self.ends.push(length);
        }
    }
}

impl Search<'_> {
    /// A random part of a run that is too long.
    #[inline(always)]
    pub fn limited(&self, run: Range<usize>, block: usize) -> Range<usize> {
        if run.len() <= self.crowd_limit {
            return run;
        }
        let spare = run.len() - self.crowd_limit + 1;
        let start = run.start + scramble(block as u32 ^ self.seed) as usize % spare;
        start..start + self.crowd_limit
    }
}

/// Writes those of `run` that are near `position` to `found`, and returns how many.
#[inline(always)]
fn scan<S: Simd, const IS_3D: bool>(
    search: &Search,
    position: Vector<Wide<S, IS_3D>>,
    image: usize,
    run: Range<usize>,
    found: &mut [Near],
) -> usize {
    let (position, reach_squared) = (
        position - search.shifts[image % 32],
        search.grid.reach.powi(2),
    );
    let (mut entry, mut count) = (Near::new(run.start, image, 0).0, 0);
    for &other in &search.cells.anchors[run] {
        let near = bits((position - other).length_squared().lt(reach_squared));
        // Written either way, as a branch here could not be predicted.
        found[count] = Near(entry | u64::from(near));
        count += usize::from(near != 0);
        entry += 1 << 32;
    }
    count
}

/// Takes each particle of the block at `first_slot` off its own list, and returns what is left.
#[inline(always)]
fn drop_selves(found: &mut [Near], first_slot: usize) -> usize {
    let mut count = 0;
    for at in 0..found.len() {
        let itself = 1 << found[at].slot().wrapping_sub(first_slot).min(LANES) & 0xff;
        let near = Near(found[at].0 & !itself);
        found[count] = near;
        count += usize::from(near.lanes() != 0);
    }
    count
}
