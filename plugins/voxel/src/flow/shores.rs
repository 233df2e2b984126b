//! Finds the few cells of a bulk edit that can set a liquid moving.

use bevy::prelude::*;
use fearless_simd::{Level, dispatch};

use super::rule::gives_way;
use crate::{
    Block, ColumnPos, SIDE, VoxelWorld,
    coords::{position_of, set_bits},
    mesh::Face,
    storage::CellMask,
    world::SectionPos,
};

const NONE: CellMask = [[0; SIDE]; SIDE];
const ALL: CellMask = [[u16::MAX; SIDE]; SIDE];

/// Those of the `changed` cells that touch both a liquid and a cell that gives way to one.
pub(super) fn among(world: &VoxelWorld, section: SectionPos, changed: &CellMask) -> Vec<IVec3> {
    let origin = section.origin();
    let wet = touching(world, origin, |block| block.flows > 0);
    if wet == NONE {
        return Vec::new();
    }
    let open = touching(world, origin, gives_way);
    let rows = (0..SIDE * SIDE).flat_map(|row| {
        let [changed, wet, open] = [changed, &wet, &open].map(|it| it.as_flattened()[row]);
        set_bits((changed & wet & open).into()).map(move |x| origin + position_of(row * SIDE + x))
    });
    rows.collect()
}

/// The cells of the section at `origin` that pass `test`, or share a face with one that does.
fn touching(world: &VoxelWorld, origin: IVec3, test: impl Fn(&Block) -> bool + Copy) -> CellMask {
    let own = passing(world, origin, test);
    let mut touched = own;
    for step in Face::ALL.map(Face::normal) {
        let beyond = passing(world, origin + step * SIDE as i32, test);
        for (row, bits) in touched.as_flattened_mut().iter_mut().enumerate() {
            let next = position_of(row * SIDE) + step.with_x(0);
            let row_of = |mask: &CellMask| mask[next.y as usize % SIDE][next.z as usize % SIDE];
            *bits |= match step.x {
                1 => row_of(&own) >> 1 | row_of(&beyond) << (SIDE - 1),
                -1 => row_of(&own) << 1 | row_of(&beyond) >> (SIDE - 1),
                _ if next >> 4_i32 == IVec3::ZERO => row_of(&own),
                _ => row_of(&beyond),
            };
        }
    }
    touched
}

/// An unloaded column may hold anything.
fn passing(world: &VoxelWorld, origin: IVec3, test: impl Fn(&Block) -> bool) -> CellMask {
    let Some(column) = world.column(ColumnPos::of(origin)) else {
        return ALL;
    };
    let test = |block| test(&world.blocks()[block]);
    match column.sections().get(origin.y as usize / SIDE) {
        Some(section) if section.palette().iter().any(|&it| test(it)) => {
            dispatch!(Level::new(), simd => section.mask(simd, test))
        }
        _ => NONE,
    }
}
