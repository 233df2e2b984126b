//! Finds the visible faces of a cube, a plane of 256 at a time.

use fearless_simd::{mask16x32, prelude::*, u16x32};

use super::{
    BlockCube, Face, Quad,
    bits::{self, Plane, Planes},
    merge::Sheet,
    shade::Shade,
};
use crate::{
    BlockId, Blocks, Occlusion,
    coords::{AREA, SIDE, VOLUME, cell_of, set_bits},
    storage::CellMask,
};

/// The blocks, besides air, that leave their neighbours' faces visible.
///
/// A section holds few of these, so comparing with each is faster than looking up every cell.
#[derive(Default)]
pub(super) struct SeeThrough {
    hiding_none: Vec<u16>,
    hiding_own: Vec<u16>,
}

impl SeeThrough {
    pub fn among(blocks: &Blocks, kinds: impl Iterator<Item = BlockId>) -> Self {
        let mut found = Self::default();
        for kind in kinds.filter(|&kind| kind != BlockId::AIR) {
            match blocks.traits(kind).occlusion {
                Occlusion::None => found.hiding_none.push(kind.0),
                Occlusion::Own => found.hiding_own.push(kind.0),
                Occlusion::Full => {}
            }
        }
        for ids in [&mut found.hiding_none, &mut found.hiding_own] {
            ids.sort_unstable();
            ids.dedup();
        }
        found
    }

    /// Which of 32 cells are air, which hide only their own kind, and which hide everything.
    #[inline(always)]
    fn classify<S: Simd>(&self, simd: S, ids: u16x32<S>) -> [mask16x32<S>; 3] {
        let air = ids.simd_eq(0);
        let (mut clear, mut own) = (air, mask16x32::splat(simd, false));
        for &id in &self.hiding_none {
            clear |= ids.simd_eq(id);
        }
        for &id in &self.hiding_own {
            own |= ids.simd_eq(id);
        }
        [air, own, !(clear | own)]
    }
}

/// What is known of each cell, sliced across one axis.
struct Slices<S: Simd> {
    air: Planes<S>,
    hides_own: Planes<S>,
    opaque: Planes<S>,
    /// For X, Y and Z, whether the next cell that way holds the same block. Meaningless in the last.
    same: [Planes<S>; 3],
}

impl<S: Simd> Slices<S> {
    #[inline(always)]
    fn across_y(simd: S, cube: &BlockCube, see_through: &SeeThrough) -> Self {
        let mut masks = [CellMask::default(); 6];
        for pair in 0..VOLUME / 32 {
            let load =
                |step: usize| u16x32::from_slice(simd, &cube.ids()[pair * 32 + step..][..32]);
            let ids = load(0);
            let [air, own, opaque] = see_through.classify(simd, ids);
            let (x, y, z) = (
                ids.simd_eq(load(1)),
                ids.simd_eq(load(AREA)),
                ids.simd_eq(load(SIDE)),
            );
            for (mask, found) in masks.iter_mut().zip([air, own, opaque, x, y, z]) {
                store_pair(mask.as_flattened_mut(), pair, found);
            }
        }
        Self {
            air: bits::load(simd, &masks[0]),
            hides_own: bits::load(simd, &masks[1]),
            opaque: bits::load(simd, &masks[2]),
            same: [
                bits::load(simd, &masks[3]),
                bits::load(simd, &masks[4]),
                bits::load(simd, &masks[5]),
            ],
        }
    }

    #[inline(always)]
    fn each(&mut self) -> [&mut Planes<S>; 6] {
        let [x, y, z] = &mut self.same;
        [
            &mut self.air,
            &mut self.hides_own,
            &mut self.opaque,
            x,
            y,
            z,
        ]
    }
}

#[inline(always)]
fn store_pair<S: Simd>(rows: &mut [u16], pair: usize, found: mask16x32<S>) {
    let bits = found.to_bitmask();
    rows[pair * 2..][..2].copy_from_slice(&[bits as u16, (bits >> 16) as u16]);
}

#[inline(always)]
pub(super) fn mesh<S: Simd>(
    simd: S,
    cube: &BlockCube,
    see_through: &SeeThrough,
    left_out: Option<&CellMask>,
    shade: &mut impl Shade,
    quads: &mut Vec<Quad>,
) {
    if cube.ids()[..VOLUME].iter().fold(0, |any, id| any | id) == 0 {
        return;
    }
    let mut slices = Slices::across_y(simd, cube, see_through);
    if let Some(cells) = left_out {
        for (air, cells) in slices.air.iter_mut().zip(bits::load(simd, cells)) {
            *air |= cells;
        }
    }
    for axis in [1, 2, 0] {
        for planes in slices.each() {
            match axis {
                2 => bits::swap_lanes(planes),
                0 => bits::swap_bits(planes),
                _ => {}
            }
        }
        for face in [Face::along(axis, true), Face::along(axis, false)] {
            let [u, v] = face.tangents().map(|tangent| tangent.max_position());
            let border = hidden_at_border(simd, cube, see_through, &slices, face);
            for plane in 0..SIDE {
                let ahead = plane.wrapping_add_signed(if face.is_positive() { 1 } else { -1 });
                let hidden = match slices.opaque.get(ahead) {
                    Some(&opaque) => {
                        opaque | slices.hides_own[plane] & slices.same[axis][plane.min(ahead)]
                    }
                    None => border,
                };
                let visible = !(slices.air[plane] | hidden);
                if visible.simd_ne(0).any_true() {
                    let sheet = Sheet {
                        face,
                        plane,
                        visible,
                        same_along_u: slices.same[u][plane],
                        same_along_v: slices.same[v][plane],
                    };
                    sheet.merge(simd, cube, shade, quads);
                }
            }
        }
    }
}

/// The faces on the cube's side `face` that the neighbouring section hides.
#[inline(always)]
fn hidden_at_border<S: Simd>(
    simd: S,
    cube: &BlockCube,
    see_through: &SeeThrough,
    slices: &Slices<S>,
    face: Face,
) -> Plane<S> {
    let (side, mut hidden) = (cube.side(face), [0; SIDE]);
    for (pair, ids) in side.chunks_exact(32).enumerate() {
        let [_, _, opaque] = see_through.classify(simd, u16x32::from_slice(simd, ids));
        store_pair(&mut hidden, pair, opaque);
    }
    let plane = if face.is_positive() { SIDE - 1 } else { 0 };
    if slices.hides_own[plane].simd_ne(0).any_true() {
        for (v, own) in slices.hides_own[plane].to_array().into_iter().enumerate() {
            for u in set_bits(own.into()) {
                let inside = cube.ids()[cell_of(face.cell(plane as i32, u as i32, v as i32))];
                hidden[v] |= u16::from(inside == side[v * SIDE + u]) << u;
            }
        }
    }
    Plane::load_array(simd, hidden)
}
