//! Merges one plane's faces into quads, all sixteen rows at once.
//!
//! Like faces join into runs along U, and a run joins the one in the row before it when the two
//! cover the same cells. Both are found with bit arithmetic, so the only loop is over the quads.

use fearless_simd::prelude::*;

use super::{BlockCube, Face, Quad, bits::Plane, shade::Shade};
use crate::coords::{VOLUME, cell_of, set_bits};

/// The visible faces of one plane.
pub(super) struct Sheet<S: Simd> {
    pub face: Face,
    pub plane: usize,
    pub visible: Plane<S>,
    /// Whether the next cell along U holds the same block.
    pub same_along_u: Plane<S>,
    /// Whether the next cell along V holds the same block.
    pub same_along_v: Plane<S>,
}

impl<S: Simd> Sheet<S> {
    #[inline(always)]
    pub fn merge(&self, simd: S, cube: &BlockCube, shade: &mut impl Shade, quads: &mut Vec<Quad>) {
        let Self { face, visible, .. } = *self;
        let [alike_u, alike_v] = shade.shade_plane(face, self.plane, visible.as_array());
        let joins_next =
            visible & visible >> 1 & self.same_along_u & Plane::load_array(simd, alike_u);
        let joins_row_before =
            visible & row_before(visible & self.same_along_v & Plane::load_array(simd, alike_v));
        let (starts, ends) = (visible & !(joins_next << 1), visible & !joins_next);

        // Adding a run's start bit sends a carry to its end only if every cell on the way agrees.
        let agrees = joins_row_before
            & !(joins_next ^ row_before(joins_next))
            & !(starts ^ row_before(starts));
        let continuing_ends = ((agrees & !ends) + starts) & ends & agrees;

        let first_ends = (ends & !continuing_ends).to_array();
        let starts = starts.to_array();
        let [u_stride, v_stride] = face.tangents().map(cell_of);
        let plane_start = cell_of(face.normal().abs()) * self.plane;
        for (word, rows) in first_ends.chunks_exact(4).enumerate() {
            let bits = rows
                .iter()
                .rfold(0, |bits, &row| bits << 16 | u64::from(row));
            for at in set_bits(bits).map(|bit| word * 64 + bit) {
                let (last_u, v) = (at % 16, at / 16 % 16);
                let width = (starts[v] << (15 - last_u)).leading_zeros() + 1;
                let rows_continuing = (continuing_ends & 1 << last_u).simd_ne(0).to_bitmask();
                let height = (rows_continuing >> (v + 1)).trailing_ones() + 1;
                let first = (self.plane << 8 | at) as u32 + 1 - width;
                let block = cube.ids()[(plane_start + last_u * u_stride + v * v_stride) % VOLUME];
                quads.push(Quad::new(
                    face,
                    first,
                    [width, height],
                    block,
                    shade.corners(at),
                ));
            }
        }
    }
}

#[inline(always)]
fn row_before<S: Simd>(plane: Plane<S>) -> Plane<S> {
    plane.shift_elements_right::<1>(0)
}
