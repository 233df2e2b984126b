use fearless_simd::{prelude::*, u8x32};

use crate::coords::VOLUME;

const HALF: usize = VOLUME / 2;

/// Four bits for each cell of a section.
///
/// A byte holds a cell of the lower half and the one eight layers above it, so that 32 cells in a
/// row come out of one vector without interleaving.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Nibbles([u8; HALF]);

impl Nibbles {
    /// Runs of 32 cells in a section.
    pub const RUNS: usize = VOLUME / 32;

    pub fn filled(value: u8) -> Self {
        Self([value * 0x11; HALF])
    }

    /// Packs one value below 16 for each cell.
    #[inline(always)]
    pub fn pack(values: &[u8; VOLUME]) -> Self {
        Self(std::array::from_fn(|at| {
            values[at] | values[at + HALF] << 4
        }))
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> u8 {
        self.0[cell % HALF] >> (cell / HALF * 4) & 15
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, value: u8) {
        let (byte, shift) = (&mut self.0[cell % HALF], cell / HALF * 4);
        *byte = *byte & !(15 << shift) | value << shift;
    }

    /// The values of cells `32 * run` onwards.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, run: usize) -> u8x32<S> {
        let bytes = u8x32::from_slice(simd, &self.0[run * 32 % HALF..][..32]);
        if run < Self::RUNS / 2 {
            bytes & 15
        } else {
            bytes >> 4
        }
    }
}
