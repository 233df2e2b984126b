//! Smooth light and ambient occlusion at the corners of faces.

use bevy::prelude::*;
use fearless_simd::prelude::*;

use super::{Face, Neighbourhood};
use crate::{
    BlockId, Blocks, Pass,
    coords::{AREA, CENTRE, SIDE, VOLUME, cell_of, neighbour_of, set_bits},
};

/// Gives faces their corners, and so limits which of them merge.
pub(super) trait Shade {
    /// Shades the `visible` faces of a plane, and returns which of them may join the next along U,
    /// and which the next along V.
    fn shade_plane(&mut self, face: Face, plane: usize, visible: &[u16; SIDE]) -> [[u16; SIDE]; 2];

    /// The packed corners of the face at `v * 16 + u` in the plane shaded last.
    fn corners(&self, at: usize) -> u64;
}

pub(super) struct NoShade;

impl Shade for NoShade {
    #[inline(always)]
    fn shade_plane(&mut self, _: Face, _: usize, _: &[u16; SIDE]) -> [[u16; SIDE]; 2] {
        [[u16::MAX; SIDE]; 2]
    }

    #[inline(always)]
    fn corners(&self, _: usize) -> u64 {
        0
    }
}

// A cell is laid out like a quad's corner, so that adding cells gives the corner.
const LIGHT: u16 = 0x0f0f;
const OPEN: u16 = 0x0040;
const OCCLUDES: u16 = 0x4000;
const OPAQUE_CELL: u16 = OCCLUDES;

const WIDTH: usize = SIDE + 2;

/// The light of a section and of every cell that touches it.
pub(super) struct LightCube {
    cells: Box<[u16; WIDTH * WIDTH * WIDTH]>,
    /// The corners of each face of the current plane, and a row to spare.
    corners: Box<[u64; AREA + SIDE]>,
}

impl Default for LightCube {
    fn default() -> Self {
        Self {
            cells: Box::new([0; _]),
            corners: Box::new([0; _]),
        }
    }
}

/// The bits of a cell that `block` lets through.
#[inline(always)]
fn filter(blocks: &Blocks, block: BlockId) -> u16 {
    match blocks.traits(block) {
        traits if traits.is_opaque() => OPAQUE_CELL,
        traits if traits.pass == Pass::Cutout && !traits.shaped => LIGHT | OPEN | OCCLUDES,
        _ => LIGHT | OPEN,
    }
}

#[inline(always)]
fn pack(sky: u8, block: u8, filter: u16) -> u16 {
    (u16::from(sky) | u16::from(block) << 8 | OPEN | OCCLUDES) & filter
}

#[inline(always)]
fn offset_of(step: IVec3) -> isize {
    ((step.y * WIDTH as i32 + step.z) * WIDTH as i32 + step.x) as isize
}

#[inline(always)]
fn index_of(cell: IVec3) -> usize {
    offset_of(cell + 1) as usize
}

impl LightCube {
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, blocks: &Blocks, around: &Neighbourhood, y: i32) {
        let mut filters = [0; VOLUME];
        (around.section(IVec3::Y * y)).map_into(simd, |it| filter(blocks, it), &mut filters);
        let [sky, block] = around.0[CENTRE].1.section(y);
        for (run, filters) in filters.chunks_exact(32).enumerate() {
            let (sky, block) = (
                sky.run(simd, run).to_array(),
                block.run(simd, run).to_array(),
            );
            let cells: [u16; 32] = std::array::from_fn(|at| pack(sky[at], block[at], filters[at]));
            let start = index_of(IVec3::new(0, run as i32 / 8, run as i32 % 8 * 2));
            self.cells[start..][..SIDE].copy_from_slice(&cells[..SIDE]);
            self.cells[start + WIDTH..][..SIDE].copy_from_slice(&cells[SIDE..]);
        }
        for at in (0..27).filter(|&at| at != 13) {
            let step = IVec3::new(at % 3, at / 9, at / 3 % 3) - 1;
            self.load_border(blocks, around, y, step);
        }
    }

    /// Loads the face, edge or corner that lies in the section one `step` away.
    #[inline(always)]
    fn load_border(&mut self, blocks: &Blocks, around: &Neighbourhood, y: i32, step: IVec3) {
        let section = around.section(step + IVec3::Y * y);
        let [sky, block] = around.0[neighbour_of(step << 4_i32)].1.section(y + step.y);
        let span = |step: i32| match step {
            -1 => -1..0,
            0 => 0..SIDE as i32,
            _ => SIDE as i32..SIDE as i32 + 1,
        };
        for y in span(step.y) {
            for z in span(step.z) {
                for x in span(step.x) {
                    let position = IVec3::new(x, y, z);
                    let cell = cell_of(position);
                    let filter = filter(blocks, section.get(cell));
                    self.cells[index_of(position)] = pack(sky.get(cell), block.get(cell), filter);
                }
            }
        }
    }

    /// Whether light can enter `cell`.
    pub fn is_open(&self, cell: IVec3) -> bool {
        self.cells[index_of(cell)] & OPEN != 0
    }

    /// The packed corners of a face that has the open cell `front` before it.
    pub fn corners_in(&self, front: IVec3, face: Face) -> u64 {
        let [u, v] = face.tangents().map(offset_of);
        self.face_corners(index_of(front), u, v)
    }

    #[inline(always)]
    fn face_corners(&self, front: usize, u: isize, v: isize) -> u64 {
        let cell = |offset: isize| self.cells[front.wrapping_add_signed(offset)];
        let corner = |u: isize, v: isize| {
            let (beside_u, beside_v) = (cell(u), cell(v));
            // Light does not squeeze between two blocks that meet at an edge.
            let sealed = (beside_u | beside_v) & OPEN == 0;
            let across = std::hint::select_unpredictable(sealed, OPAQUE_CELL, cell(u + v));
            u64::from((cell(0) & LIGHT) + beside_u + beside_v + across)
        };
        corner(-u, -v) | corner(u, -v) << 16 | corner(-u, v) << 32 | corner(u, v) << 48
    }
}

impl Shade for LightCube {
    #[inline(always)]
    fn shade_plane(&mut self, face: Face, plane: usize, visible: &[u16; SIDE]) -> [[u16; SIDE]; 2] {
        let [along_u, along_v] = face.tangents().map(offset_of);
        let first_front = index_of(face.cell(plane as i32, 0, 0) + face.normal());
        let mut alike = [[0; SIDE]; 2];
        // Backwards, so that each face's successors are done. Invisible ones hold stale values,
        // which the merge never looks at.
        for (word, rows) in visible.chunks_exact(4).enumerate().rev() {
            let bits = rows
                .iter()
                .rfold(0, |bits, &row| bits << 16 | u64::from(row));
            for at in set_bits(bits.reverse_bits()).map(|bit| word * 64 + 63 - bit) {
                let (u, v) = (at % SIDE, at / SIDE);
                let front = first_front + u * along_u as usize + v * along_v as usize;
                let corners = self.face_corners(front, along_u, along_v);
                self.corners[at] = corners;
                // Stretching a face is exact only in a direction in which its light is constant.
                let even_u = (corners ^ corners >> 16) & 0x0000_ffff_0000_ffff == 0;
                let even_v = (corners ^ corners >> 32) & 0x0000_0000_ffff_ffff == 0;
                alike[0][v] |= u16::from(even_u & (corners == self.corners[at + 1])) << u;
                alike[1][v] |= u16::from(even_v & (corners == self.corners[at + SIDE])) << u;
            }
        }
        alike
    }

    #[inline(always)]
    fn corners(&self, at: usize) -> u64 {
        self.corners[at]
    }
}
