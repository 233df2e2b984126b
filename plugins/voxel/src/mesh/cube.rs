use bevy::prelude::*;
use fearless_simd::prelude::*;

use super::Face;
use crate::{
    BlockId, Section,
    coords::{AREA, SIDE, VOLUME, cell_of, position_of},
};

/// A section's blocks, uncompressed, with the layer of blocks against each of its sides.
#[derive(Clone)]
pub struct BlockCube(Box<Ids>);

/// The section's cells, then each side in the order of [`Face::ALL`] as rows along U.
#[derive(Clone)]
#[repr(align(64))]
struct Ids([u16; VOLUME + 6 * AREA]);

impl BlockCube {
    /// Asks `block_at` for each cell from 0 to 15, and for those one step outside.
    pub fn from_fn(mut block_at: impl FnMut(IVec3) -> BlockId) -> Self {
        let ids = std::array::from_fn(|at| match at.checked_sub(VOLUME) {
            None => block_at(position_of(at)).0,
            Some(at) => block_at(outside(Face::ALL[at / AREA], at % AREA)).0,
        });
        Self(Box::new(Ids(ids)))
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&mut self, simd: S, section: &Section, beside: [&Section; 6]) {
        let Some((cells, sides)) = self.0.0.split_first_chunk_mut() else {
            unreachable!("a cube is longer than its section");
        };
        section.map_into(simd, |block| block.0, cells);
        for (face, side) in Face::ALL.into_iter().zip(sides.chunks_exact_mut(AREA)) {
            let neighbour = beside[face as usize];
            if let [only] = neighbour.palette() {
                side.fill(only.0);
                continue;
            }
            for (at, id) in side.iter_mut().enumerate() {
                *id = neighbour.get(cell_of(outside(face, at))).0;
            }
        }
    }

    pub(super) fn replace_each(&mut self, with: impl Fn(BlockId) -> BlockId) {
        for id in &mut self.0.0 {
            *id = with(BlockId(*id)).0;
        }
    }

    /// The section's ids, followed by enough others that a step along any axis stays in bounds.
    #[inline(always)]
    pub(super) fn ids(&self) -> &[u16; VOLUME + 6 * AREA] {
        &self.0.0
    }

    #[inline(always)]
    pub(super) fn side(&self, face: Face) -> &[u16] {
        &self.0.0[VOLUME + face as usize * AREA..][..AREA]
    }
}

/// The `at`th cell of the layer against one side.
#[inline(always)]
fn outside(face: Face, at: usize) -> IVec3 {
    let plane = if face.is_positive() { SIDE as i32 } else { -1 };
    face.cell(plane, (at % SIDE) as i32, (at / SIDE) as i32)
}
