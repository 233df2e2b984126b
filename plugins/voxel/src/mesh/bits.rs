//! A section as 4,096 bits in sixteen vectors, and the turns that bring each axis to the front.

use fearless_simd::{prelude::*, u16x16};

use crate::{coords::SIDE, storage::CellMask};

/// One slice of a section: bit U of lane V.
pub(super) type Plane<S> = u16x16<S>;

/// A section's slices across one axis.
pub(super) type Planes<S> = [Plane<S>; SIDE];

/// The slices across Y, whose lanes are Z and bits X.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, mask: &CellMask) -> Planes<S> {
    let mut planes = [Plane::splat(simd, 0); SIDE];
    for (plane, rows) in planes.iter_mut().zip(mask) {
        *plane = Plane::load_array_ref(simd, rows);
    }
    planes
}

/// Swaps the axis of the slices with that of the lanes.
#[inline(always)]
pub(super) fn swap_lanes<S: Simd>(planes: &mut Planes<S>) {
    for _ in 0..4 {
        let before = *planes;
        for at in 0..SIDE / 2 {
            (planes[at * 2], planes[at * 2 + 1]) = before[at].interleave(before[at + SIDE / 2]);
        }
    }
}

/// Swaps the axis of the slices with that of the bits.
#[inline(always)]
pub(super) fn swap_bits<S: Simd>(planes: &mut Planes<S>) {
    swap_blocks::<S, 8>(planes, 0x00ff);
    swap_blocks::<S, 4>(planes, 0x0f0f);
    swap_blocks::<S, 2>(planes, 0x3333);
    swap_blocks::<S, 1>(planes, 0x5555);
}

/// Exchanges the two off-diagonal blocks of each square that is twice `WIDTH` across.
#[inline(always)]
fn swap_blocks<S: Simd, const WIDTH: usize>(planes: &mut Planes<S>, low_bits: u16) {
    for pair in 0..SIDE / 2 {
        let at = pair / WIDTH * WIDTH * 2 + pair % WIDTH;
        let differing = (planes[at] >> WIDTH as u32 ^ planes[at + WIDTH]) & low_bits;
        planes[at] ^= differing << WIDTH as u32;
        planes[at + WIDTH] ^= differing;
    }
}
