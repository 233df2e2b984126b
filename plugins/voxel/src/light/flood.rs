//! Lights a whole column from the blocks of the nine round it.
//!
//! Light carries at most 14 blocks sideways, so those nine decide it and no neighbour's light is
//! needed: columns are lit in any order, on any thread. The cells lit so far are kept as bits, a
//! word for each row across all three columns, and grow by one step for each level from 15 down.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, mask8x32, prelude::*, u8x32};

use super::{Channel, ColumnLight, Levels, MAX_LIGHT};
use crate::{
    Blocks, Column,
    coords::{AREA, CENTRE, SIDE, VOLUME, set_bits},
    storage::CellMask,
};

const WIDTH: usize = 3 * SIDE;

/// One layer of the nine columns: bit X of row Z, between two rows that stay empty.
type Layer = [u64; WIDTH + 2];
const DARK: Layer = [0; WIDTH + 2];

impl ColumnLight {
    /// Computes the light of the middle one of nine columns, given in the order of
    /// [`ColumnPos::with_neighbours`](crate::ColumnPos::with_neighbours).
    pub fn compute(blocks: &Blocks, columns: [&Column; 9]) -> Self {
        dispatch!(Level::new(), simd => compute(simd, blocks, columns))
    }
}

#[inline(always)]
fn compute<S: Simd>(simd: S, blocks: &Blocks, columns: [&Column; 9]) -> ColumnLight {
    let sections = columns[CENTRE].sections().len();
    let filled = columns.map(Column::filled_sections).into_iter().max();
    // Block light rises less than a section above the highest block.
    let active = sections.min(filled.unwrap_or(0) + 1);
    let mut flood = Flood::new(blocks, columns, active);
    let open_sky = [Levels::Uniform(MAX_LIGHT), Levels::Uniform(0)];
    let mut light = ColumnLight(vec![open_sky; sections].into());

    flood.pour_sky(simd);
    for level in (1..MAX_LIGHT).rev() {
        flood.step(simd, Channel::Sky, level);
    }
    flood.write(simd, Channel::Sky, &mut light);

    let lamps = flood.find_lamps(simd);
    if lamps.iter().any(|lamps| !lamps.is_empty()) {
        flood.darken();
        for level in (1..=MAX_LIGHT).rev() {
            flood.step(simd, Channel::Block, level);
            for &(y, row, bits) in &lamps[usize::from(level)] {
                flood.lit[y][row] |= bits;
                flood.grew[y] = true;
            }
            flood.record(level);
        }
        flood.write(simd, Channel::Block, &mut light);
    }
    light
}

struct Flood<'a> {
    blocks: &'a Blocks,
    columns: [&'a Column; 9],
    /// The cells that let light through, for the sections that it has reached.
    open: Vec<Option<Box<[Layer; SIDE]>>>,
    /// The cells at least as bright as the current level.
    lit: Vec<Layer>,
    /// Which layers gained cells at the current level.
    grew: Vec<bool>,
    /// The middle column's levels, as four planes of bits for each layer.
    planes: Vec<[[u16; SIDE]; 4]>,
}

impl<'a> Flood<'a> {
    fn new(blocks: &'a Blocks, columns: [&'a Column; 9], sections: usize) -> Self {
        Self {
            blocks,
            columns,
            open: vec![None; sections],
            lit: vec![DARK; sections * SIDE],
            grew: vec![false; sections * SIDE],
            planes: vec![[[0; SIDE]; 4]; sections * SIDE],
        }
    }

    fn darken(&mut self) {
        self.lit.fill(DARK);
        self.grew.fill(false);
        self.planes.fill([[0; SIDE]; 4]);
    }

    #[inline(always)]
    fn gather_open<S: Simd>(&mut self, simd: S, y: usize) {
        if self.open[y / SIDE].is_some() {
            return;
        }
        let mut layers = Box::new([DARK; SIDE]);
        for (at, column) in self.columns.iter().enumerate() {
            let section = &column.sections()[y / SIDE];
            let open: CellMask = section.mask(simd, |it| !self.blocks.traits(it).is_opaque());
            for (layer, open) in layers.iter_mut().zip(&open) {
                for (row, &bits) in layer[1 + at / 3 * SIDE..].iter_mut().zip(open) {
                    *row |= u64::from(bits) << (at % 3 * SIDE);
                }
            }
        }
        self.open[y / SIDE] = Some(layers);
    }

    /// Lights the cells that see the sky straight above them.
    #[inline(always)]
    fn pour_sky<S: Simd>(&mut self, simd: S) {
        let mut falling = [u64::MAX; WIDTH + 2];
        for y in (0..self.lit.len()).rev() {
            self.gather_open(simd, y);
            let open = layer_of(&self.open, y);
            falling = from_fn(|row| falling[row] & open[row]);
            if falling == DARK {
                break;
            }
            self.lit[y] = falling;
            self.grew[y] = true;
        }
        self.record(MAX_LIGHT);
    }

    /// Grows the lit cells by one step, to those that get `level`.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, channel: Channel, level: u8) {
        let falls = channel == Channel::Sky;
        // The layer above as this one sees it: sky light falls at once, block light a step later.
        let (mut above, mut above_grew) = (DARK, false);
        for y in (0..self.lit.len()).rev() {
            let below_grew = y > 0 && self.grew[y - 1];
            let grew_before = self.grew[y];
            if !(above_grew || grew_before || below_grew) {
                // Nothing new can enter, and so this layer has nothing new to pass down.
                above = DARK;
                continue;
            }
            self.gather_open(simd, y);
            let (open, here) = (layer_of(&self.open, y), self.lit[y]);
            let below = if y > 0 { &self.lit[y - 1] } else { &DARK };
            let (mut next, mut gained) = (DARK, 0);
            for row in 1..=WIDTH {
                let sideways = here[row] << 1 | here[row] >> 1 | here[row - 1] | here[row + 1];
                next[row] = here[row] | (sideways | above[row] | below[row]) & open[row];
                gained |= next[row] ^ here[row];
            }
            self.lit[y] = next;
            self.grew[y] = gained != 0;
            (above, above_grew) = match falls {
                true => (next, gained != 0),
                false => (here, grew_before),
            };
        }
        if falls {
            self.record(level);
        }
    }

    /// Gives `level` to the middle column's cells that are lit and have none yet.
    #[inline(always)]
    fn record(&mut self, level: u8) {
        for y in (0..self.lit.len()).filter(|&y| self.grew[y]) {
            let (lit, planes) = (&self.lit[y], &mut self.planes[y]);
            let fresh: [u16; SIDE] = from_fn(|z| {
                let known = planes[0][z] | planes[1][z] | planes[2][z] | planes[3][z];
                (lit[1 + SIDE + z] >> SIDE) as u16 & !known
            });
            for plane in set_bits(level.into()) {
                planes[plane] = from_fn(|z| planes[plane][z] | fresh[z]);
            }
        }
    }

    /// The glowing blocks by their level, as a layer, a row and its bits.
    #[inline(always)]
    fn find_lamps<S: Simd>(&self, simd: S) -> [Vec<(usize, usize, u64)>; 16] {
        let mut lamps: [Vec<_>; 16] = Default::default();
        let glow = |block| self.blocks.traits(block).light;
        for (at, column) in self.columns.iter().enumerate() {
            for (height, section) in column.sections()[..self.open.len()].iter().enumerate() {
                let levels = (section.palette().iter()).fold(0, |all, &it| all | 1 << glow(it));
                for level in set_bits(levels & !1) {
                    let glowing = section.mask(simd, |it| usize::from(glow(it)) == level);
                    let rows = glowing.as_flattened().iter().enumerate();
                    lamps[level].extend(rows.filter(|it| *it.1 != 0).map(|(row, &bits)| {
                        (
                            height * SIDE + row / SIDE,
                            1 + at / 3 * SIDE + row % SIDE,
                            u64::from(bits) << (at % 3 * SIDE),
                        )
                    }));
                }
            }
        }
        lamps
    }

    /// Turns the planes of bits into levels.
    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, channel: Channel, light: &mut ColumnLight) {
        let mut cells = [0; VOLUME];
        for (section, layers) in light.0.iter_mut().zip(self.planes.chunks_exact(SIDE)) {
            let rows = layers.as_flattened().as_flattened();
            let (any, all) = (rows.iter()).fold((0, u16::MAX), |(a, b), row| (a | row, b & row));
            if any == 0 || all == u16::MAX {
                section[channel as usize] = Levels::Uniform(any as u8 & MAX_LIGHT);
                continue;
            }
            for (planes, cells) in layers.iter().zip(cells.chunks_exact_mut(AREA)) {
                for (pair, cells) in cells.chunks_exact_mut(32).enumerate() {
                    let mut levels = u8x32::splat(simd, 0);
                    for (weight, plane) in planes.iter().enumerate() {
                        let bits =
                            u64::from(plane[pair * 2]) | u64::from(plane[pair * 2 + 1]) << 16;
                        levels =
                            mask8x32::from_bitmask(simd, bits).select(levels | 1 << weight, levels);
                    }
                    levels.store_slice(cells);
                }
            }
            section[channel as usize] = Levels::from_cells(&cells);
        }
    }
}

#[inline(always)]
fn layer_of(open: &[Option<Box<[Layer; SIDE]>>], y: usize) -> &Layer {
    open[y / SIDE].as_ref().map_or(&DARK, |it| &it[y % SIDE])
}
