use std::{fmt, sync::Arc};

use fearless_simd::{prelude::*, u8x16, u8x32};

use super::Nibbles;
use crate::{
    BlockId,
    coords::{SIDE, VOLUME},
};

/// One bit for each cell of a section: bit X of `[y][z]`.
pub(crate) type CellMask = [[u16; SIDE]; SIDE];

/// 16×16×16 blocks, stored as a palette and the fewest of 0, 4, 8 or 16 bits a cell.
///
/// Clones share their cells until one is changed. Cells are numbered X first, then Z, then Y.
#[derive(Clone)]
pub struct Section(Cells);

#[derive(Clone)]
enum Cells {
    Uniform(BlockId),
    Mixed(Arc<Paletted>),
}

#[derive(Clone)]
struct Paletted {
    palette: Vec<BlockId>,
    indices: Indices,
}

#[derive(Clone)]
enum Indices {
    Four(Box<Nibbles>),
    Eight(Box<[u8; VOLUME]>),
    Sixteen(Box<[u16; VOLUME]>),
}

impl Paletted {
    #[inline(always)]
    fn index(&self, cell: usize) -> usize {
        match &self.indices {
            Indices::Four(indices) => indices.get(cell).into(),
            Indices::Eight(indices) => indices[cell].into(),
            Indices::Sixteen(indices) => indices[cell].into(),
        }
    }

    fn index_bits(&self) -> usize {
        match self.indices {
            Indices::Four(_) => 4,
            Indices::Eight(_) => 8,
            Indices::Sixteen(_) => 16,
        }
    }

    /// `byte_of` for each of up to 16 palette entries, laid out for a vector lookup.
    #[inline(always)]
    fn lookup_table<S: Simd>(&self, simd: S, byte_of: impl Fn(BlockId) -> u8) -> u8x32<S> {
        let mut table = [0; 16];
        for (entry, &block) in table.iter_mut().zip(&self.palette) {
            *entry = byte_of(block);
        }
        u8x32::block_splat(u8x16::load_array(simd, table))
    }
}

impl Section {
    /// A section of one block.
    pub const fn uniform(block: BlockId) -> Self {
        Self(Cells::Uniform(block))
    }

    /// Compresses `cells`.
    pub fn from_cells(cells: &[BlockId; VOLUME]) -> Self {
        let (least, greatest) = (cells.iter()).fold((u16::MAX, 0), |(least, greatest), block| {
            (least.min(block.0), greatest.max(block.0))
        });
        if least == greatest {
            return Self::uniform(cells[0]);
        }
        // First marks the ids in use, then holds the palette index of each.
        let mut index_of = vec![0_u16; usize::from(greatest - least) + 1];
        for block in cells {
            index_of[usize::from(block.0 - least)] = 1;
        }
        let mut palette = Vec::new();
        for (index, id) in index_of.iter_mut().zip(least..=greatest) {
            if *index == 1 {
                *index = palette.len() as u16;
                palette.push(BlockId(id));
            }
        }
        let index = |cell: usize| index_of[usize::from(cells[cell].0 - least)];
        let bytes = || std::array::from_fn(|cell| index(cell) as u8);
        let indices = match palette.len() {
            ..=16 => Indices::Four(Box::new(Nibbles::pack(&bytes()))),
            17..=256 => Indices::Eight(Box::new(bytes())),
            _ => Indices::Sixteen(Box::new(std::array::from_fn(index))),
        };
        Self(Cells::Mixed(Arc::new(Paletted { palette, indices })))
    }

    /// Every cell's block.
    pub fn to_cells(&self) -> [BlockId; VOLUME] {
        let mut ids = [0; VOLUME];
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
            self.map_into(simd, |block| block.0, &mut ids)
        });
        bytemuck::cast(ids)
    }

    /// The block in `cell`.
    #[inline(always)]
    pub fn get(&self, cell: usize) -> BlockId {
        match &self.0 {
            Cells::Uniform(block) => *block,
            Cells::Mixed(cells) => cells.palette[cells.index(cell)],
        }
    }

    /// Puts `block` in `cell`, widening the storage if need be.
    pub fn set(&mut self, cell: usize, block: BlockId) {
        let known = self.palette().iter().position(|&it| it == block);
        match (&mut self.0, known) {
            (Cells::Uniform(_), Some(_)) => {}
            (Cells::Mixed(cells), _)
                if known.is_some() || cells.palette.len() < 1 << cells.index_bits() =>
            {
                let cells = Arc::make_mut(cells);
                let index = known.unwrap_or_else(|| {
                    cells.palette.push(block);
                    cells.palette.len() - 1
                });
                match &mut cells.indices {
                    Indices::Four(indices) => indices.set(cell, index as u8),
                    Indices::Eight(indices) => indices[cell] = index as u8,
                    Indices::Sixteen(indices) => indices[cell] = index as u16,
                }
            }
            _ => {
                // Packing afresh also drops the palette entries that no cell uses any more.
                let mut cells = self.to_cells();
                cells[cell] = block;
                *self = Self::from_cells(&cells);
            }
        }
    }

    /// Every kind of block in the section, and perhaps some that were in it.
    pub fn palette(&self) -> &[BlockId] {
        match &self.0 {
            Cells::Uniform(block) => std::slice::from_ref(block),
            Cells::Mixed(cells) => &cells.palette,
        }
    }

    /// Whether the section is known to hold nothing but air.
    pub fn is_air(&self) -> bool {
        self.palette() == [BlockId::AIR]
    }

    /// Whether one is a clone of the other, and neither has been changed since.
    #[cfg(feature = "rapier")]
    pub(crate) fn shares_cells_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Cells::Uniform(own), Cells::Uniform(other)) => own == other,
            (Cells::Mixed(own), Cells::Mixed(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// The memory that the section takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.0 {
                Cells::Uniform(_) => 0,
                Cells::Mixed(cells) => {
                    let shared = 2 * size_of::<usize>() + size_of::<Paletted>();
                    shared + cells.palette.capacity() * 2 + VOLUME * cells.index_bits() / 8
                }
            }
    }

    /// Writes `value_of` each cell's block to `values`.
    #[inline(always)]
    pub(crate) fn map_into<S: Simd>(
        &self,
        simd: S,
        value_of: impl Fn(BlockId) -> u16,
        values: &mut [u16; VOLUME],
    ) {
        let cells = match &self.0 {
            Cells::Uniform(block) => return values.fill(value_of(*block)),
            Cells::Mixed(cells) => cells,
        };
        let Indices::Four(indices) = &cells.indices else {
            for (cell, value) in values.iter_mut().enumerate() {
                *value = value_of(cells.palette[cells.index(cell)]);
            }
            return;
        };
        let first = cells.lookup_table(simd, |block| value_of(block).to_ne_bytes()[0]);
        let second = cells.lookup_table(simd, |block| value_of(block).to_ne_bytes()[1]);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
        for (run, bytes) in bytes.chunks_exact_mut(64).enumerate() {
            let run = indices.run(simd, run);
            let (front, back) = (first.swizzle_dyn_within_blocks(run))
                .interleave(second.swizzle_dyn_within_blocks(run));
            front.store_slice(&mut bytes[..32]);
            back.store_slice(&mut bytes[32..]);
        }
    }

    /// The cells whose block passes `test`.
    #[inline(always)]
    pub(crate) fn mask<S: Simd>(&self, simd: S, test: impl Fn(BlockId) -> bool) -> CellMask {
        let cells = match &self.0 {
            Cells::Uniform(block) => return [[u16::MAX * u16::from(test(*block)); SIDE]; SIDE],
            Cells::Mixed(cells) => cells,
        };
        let mut mask = CellMask::default();
        let rows = mask.as_flattened_mut();
        if let Indices::Four(indices) = &cells.indices {
            let table = cells.lookup_table(simd, |block| test(block).into());
            for (run, rows) in rows.chunks_exact_mut(2).enumerate() {
                let passed = table.swizzle_dyn_within_blocks(indices.run(simd, run));
                let bits = passed.simd_eq(1).to_bitmask();
                rows.copy_from_slice(&[bits as u16, (bits >> 16) as u16]);
            }
        } else {
            for cell in 0..VOLUME {
                let passed = test(cells.palette[cells.index(cell)]);
                rows[cell / SIDE] |= u16::from(passed) << (cell % SIDE);
            }
        }
        mask
    }
}

impl PartialEq for Section {
    fn eq(&self, other: &Self) -> bool {
        self.to_cells() == other.to_cells()
    }
}

impl fmt::Debug for Section {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Section of {:?}", self.palette())
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use playfield_core::Rng;

    use super::*;

    #[test]
    fn a_section_matches_a_plain_array_at_every_width() {
        let mut rng = Rng::new(1);
        let mut section = Section::uniform(BlockId::AIR);
        let mut plain = [BlockId::AIR; VOLUME];
        let mut sizes = Vec::new();
        for kinds in [1, 16, 200, 3000] {
            let (before, plain_before) = (section.clone(), plain);
            for _ in 0..3000 {
                let cell = rng.range(0..=4095) as usize;
                plain[cell] = BlockId(rng.range(0..=kinds - 1) as u16 * 21);
                section.set(cell, plain[cell]);
            }
            assert_eq!(section.to_cells(), plain);
            assert_eq!(before.to_cells(), plain_before, "a clone must not change");

            let odd = dispatch!(Level::new(), simd => section.mask(simd, |it| it.0 % 2 == 1));
            for (cell, block) in plain.iter().enumerate() {
                assert_eq!(section.get(cell), *block);
                assert_eq!(
                    odd.as_flattened()[cell / 16] >> (cell % 16) & 1,
                    block.0 % 2
                );
            }
            sizes.push(section.bytes() / 2048);
        }
        assert_eq!(sizes[..3], [0, 1, 2]);
    }
}
