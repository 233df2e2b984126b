//! A counting sort by cell. Each row of cells starts a new block, and particles of one cell keep
//! their order, so the result does not depend on how the rows are shared out.

use std::ops::Range;

use bevy::math::Vec3;
use fearless_simd::{Simd, i32x8, prelude::*};
use rayon::prelude::*;

use super::{
    CHUNK,
    block::Block,
    lanes::{LANES, Wide, with_lanes},
};
use crate::{
    grid::{Grid, wrap},
    store::NONE,
};

/// Where each cell's particles are.
#[derive(Default)]
pub(super) struct Cells {
    /// For each row, where each of its cells begins and where the last ends, from the row's start.
    bounds: Vec<u32>,
    /// The first slot of each row.
    row_starts: Vec<u32>,
    /// The row of each block.
    pub block_rows: Vec<u32>,
    /// Where the particle in each slot was when it was sorted.
    pub anchors: Vec<Vec3>,
    /// For each slot before the sort, its cell's place in `bounds`, or [`NONE`].
    keys: Vec<[u32; LANES]>,
    /// The least and greatest key of each chunk.
    spans: Vec<(u32, u32)>,
    /// For each band of rows, the old slot of each new one, or [`NONE`].
    orders: Vec<Vec<u32>>,
}

impl Cells {
    /// The slots of the cells from `first` to `last` along a row.
    #[inline(always)]
    pub fn run(&self, grid: &Grid, row: usize, first: usize, last: usize) -> Range<usize> {
        let (start, at) = (self.row_starts[row], row * (grid.cells.x as usize + 1));
        (start + self.bounds[at + first]) as usize..(start + self.bounds[at + last + 1]) as usize
    }

    /// Sorts the living particles of `old` into `new`.
    pub fn sort(&mut self, grid: &Grid, is_3d: bool, old: &mut [Block], new: &mut Vec<Block>) {
        self.keys.resize(old.len(), [NONE; LANES]);
        (old.par_chunks_mut(CHUNK)
            .zip(self.keys.par_chunks_mut(CHUNK)))
        .map(|(blocks, keys)| with_lanes!(is_3d, lanes => find_keys(lanes, grid, blocks, keys)))
        .collect_into_vec(&mut self.spans);

        let stride = grid.cells.x as usize + 1;
        let bands = (rayon::current_num_threads() * 4)
            .min(old.len().div_ceil(CHUNK))
            .max(1);
        let band_rows = grid.rows().div_ceil(bands);
        self.bounds.resize(grid.rows() * stride, 0);
        self.row_starts.resize(grid.rows(), 0);
        self.orders
            .resize(grid.rows().div_ceil(band_rows), Vec::new());
        let (keys, spans) = (&self.keys, &self.spans);
        (self.bounds.par_chunks_mut(band_rows * stride))
            .zip(self.row_starts.par_chunks_mut(band_rows))
            .zip(&mut self.orders)
            .enumerate()
            .for_each(|(band, ((bounds, row_starts), order))| {
                let first_key = (band * band_rows * stride) as u32;
                Band {
                    first_key,
                    keys,
                    spans,
                }
                .order(bounds, row_starts, order);
            });

        let mut start = 0;
        for (row_starts, order) in self.row_starts.chunks_mut(band_rows).zip(&self.orders) {
            row_starts.iter_mut().for_each(|it| *it += start);
            start += order.len() as u32;
        }
        self.block_rows.clear();
        for (row, end) in self.row_starts.iter().skip(1).chain([&start]).enumerate() {
            self.block_rows.resize(*end as usize / LANES, row as u32);
        }

        new.resize(start as usize / LANES, Block::EMPTY);
        self.anchors.resize(start as usize, Vec3::ZERO);
        let (mut blocks, mut anchors) = (new.as_mut_slice(), self.anchors.as_chunks_mut().0);
        let pieces = self
            .orders
            .iter()
            .flat_map(|order| order.as_chunks().0.chunks(CHUNK * 4));
        let pieces = pieces.filter_map(|order| {
            Some((
                order,
                blocks.split_off_mut(..order.len())?,
                anchors.split_off_mut(..order.len())?,
            ))
        });
        (pieces.collect::<Vec<_>>().into_par_iter())
            .for_each(|(order, blocks, anchors)| gather(old, order, blocks, anchors));
    }
}

#[inline(always)]
fn find_keys<S: Simd, const IS_3D: bool>(
    lanes: Wide<S, IS_3D>,
    grid: &Grid,
    blocks: &mut [Block],
    keys: &mut [[u32; LANES]],
) -> (u32, u32) {
    let strides = [1, grid.cells.x + 1, (grid.cells.x + 1) * grid.cells.y];
    let (none, zero) = (i32x8::splat(lanes.0, NONE as i32), i32x8::splat(lanes.0, 0));
    let (mut least, mut greatest) = (i32x8::splat(lanes.0, i32::MAX), zero);
    for (block, keys) in blocks.iter_mut().zip(keys) {
        let mut key = zero;
        for axis in 0..if IS_3D { 3 } else { 2 } {
            let mut along = lanes.load(&block.position[axis]);
            if let Some(period) = grid.period {
                along = wrap(along, grid.corner[axis], period[axis]);
                block.position[axis] = along.value.to_array();
            }
            key += grid.coordinate(axis, along).value.to_int::<i32x8<S>>() * strides[axis] as i32;
        }
        let lives = lanes.mask(block.living(lanes)).value;
        (least, greatest) = (
            lives.select(key.min(least), least),
            lives.select(key.max(greatest), greatest),
        );
        *keys = bytemuck::cast(lives.select(key, none).to_array());
    }
    (least.reduce_min() as u32, greatest.reduce_max() as u32)
}

/// Some rows, which one thread puts in order.
struct Band<'a> {
    first_key: u32,
    keys: &'a [[u32; LANES]],
    spans: &'a [(u32, u32)],
}

impl Band<'_> {
    /// Calls `visit` with each slot whose key is one of the band's `count`, and that key within it.
    #[inline(always)]
    fn each(&self, count: usize, mut visit: impl FnMut(u32, usize)) {
        let chunks = self
            .keys
            .chunks(CHUNK)
            .zip(self.spans)
            .zip((0..).step_by(CHUNK * LANES));
        for ((keys, &(least, greatest)), first_slot) in chunks {
            if greatest >= self.first_key && least < self.first_key + count as u32 {
                for (key, slot) in keys.as_flattened().iter().zip(first_slot..) {
                    let key = key.wrapping_sub(self.first_key) as usize;
                    if key < count {
                        visit(slot, key);
                    }
                }
            }
        }
    }

    fn order(&self, bounds: &mut [u32], row_starts: &mut [u32], order: &mut Vec<u32>) {
        let stride = bounds.len() / row_starts.len();
        bounds.fill(0);
        // Each cell is counted one place on, where its start then grows into its end.
        let cells = &mut bounds[1..];
        self.each(cells.len(), |_, key| cells[key] += 1);
        let mut total = 0_u32;
        for (row, start) in bounds.chunks_exact_mut(stride).zip(&mut *row_starts) {
            *start = total;
            for bound in row {
                total += std::mem::replace(bound, total);
            }
            total = total.next_multiple_of(LANES as u32);
        }
        order.clear();
        order.resize(total as usize, NONE);
        let cells = &mut bounds[1..];
        self.each(cells.len(), |slot, key| {
            order[cells[key] as usize] = slot;
            cells[key] += 1;
        });
        for (row, start) in bounds.chunks_exact_mut(stride).zip(&*row_starts) {
            row.iter_mut().for_each(|bound| *bound -= start);
        }
    }
}

fn gather(old: &[Block], order: &[[u32; LANES]], new: &mut [Block], anchors: &mut [[Vec3; LANES]]) {
    for ((block, anchors), slots) in new.iter_mut().zip(anchors).zip(order) {
        for (lane, &slot) in slots.iter().enumerate() {
            // An empty lane lies where the first does, so that it does not widen the search.
            let is_empty = slot == NONE;
            let slot = if is_empty { slots[0] } else { slot } as usize;
            let from = &old[slot / LANES];
            let motion = from.get(slot % LANES);
            block.set(lane, from.index[slot % LANES], motion);
            anchors[lane] = motion.position();
            if is_empty {
                (block.mass[lane], block.index[lane]) = (0.0, NONE);
            }
        }
    }
}
