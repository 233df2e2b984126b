//! Blocks that are not cubes: one quad for each patch that can be seen.

use bevy::prelude::*;

use super::{Face, Neighbourhood, Quad, shade::LightCube};
use crate::{
    BlockId, Blocks, Occlusion,
    blocks::{Fill, STEPS},
    coords::{SIDE, position_of, set_bits},
    storage::CellMask,
};

/// What the cubes round `block` take it for. Flowing water hides the sides of its source, as its
/// surface rises to meet them.
#[inline(always)]
pub(super) fn as_neighbour(blocks: &Blocks, block: BlockId) -> BlockId {
    let is_running = blocks.traits(block).shaped && blocks[block].fill != Fill::Source;
    let source = is_running.then(|| blocks.base(block));
    (source.filter(|&it| blocks.traits(it).occlusion == Occlusion::Own)).unwrap_or(block)
}

/// Adds the `cells` of the middle column's section at height `y`, whose light is loaded.
pub(super) fn mesh(
    blocks: &Blocks,
    around: &Neighbourhood,
    y: i32,
    cells: &CellMask,
    light: &LightCube,
    quads: &mut Vec<Quad>,
) {
    let block_at = |cell: IVec3| around.block(cell + IVec3::Y * y * SIDE as i32);
    let rows = cells.as_flattened().iter().enumerate();
    let cells = rows.flat_map(|(row, &bits)| set_bits(bits.into()).map(move |x| row * SIDE + x));
    for cell in cells.map(position_of) {
        let block = block_at(cell);
        let level_at = |step: IVec3| {
            let other = block_at(cell + step);
            (blocks.base(other) == blocks.base(block)).then(|| blocks[other].level())
        };
        let is_running = blocks[block].fill != Fill::Source;
        let sinking = match is_running {
            true => surface(level_at, blocks[block].flows + 1),
            false => 0,
        };
        for (index, patch) in blocks.patches(block).iter().enumerate() {
            let step = patch.face.normal();
            let is_on_side = patch.is_on_side && (patch.face != Face::Up || sinking == 0);
            let front = if is_on_side { cell + step } else { cell };
            if light.is_open(front) && !(is_running && level_at(step).is_some()) {
                let corners = light.corners_in(front, patch.face);
                quads.push(Quad::of_patch(
                    patch.face, cell, block, index, sinking, corners,
                ));
            }
        }
    }
}

/// How far a liquid's surface is below the top of its cell at each corner, as a quad holds it.
/// The four cells at a corner all find the same, so the surface has no gaps.
fn surface(level_at: impl Fn(IVec3) -> Option<u8>, full: u8) -> u16 {
    let corners = [0, 1, 2, 3].map(|at| IVec3::new(at % 2, 0, at / 2));
    let sinking = corners.map(|corner| {
        let cells = corners.map(|it| corner - it).into_iter();
        let (mut sum, mut count) = (0, 0);
        for (cell, level) in cells.filter_map(|cell| Some((cell, level_at(cell)?))) {
            if level == full || level_at(cell + IVec3::Y).is_some() {
                return 0;
            }
            (sum, count) = (sum + i32::from(level), count + 1);
        }
        (STEPS - STEPS * sum / (count * i32::from(full))) as u16
    });
    sinking.iter().rfold(0, |bits, corner| bits << 4 | corner)
}
