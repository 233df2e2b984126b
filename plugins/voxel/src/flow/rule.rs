//! What a cell should hold, given the cells round it.

use bevy::prelude::*;

use crate::{Block, BlockId, ColumnPos, VoxelWorld, blocks::Fill, coords::SIDEWAYS, mesh::Face};

/// The cells whose [`outcome`] may differ now that `changed` has changed.
pub(super) fn cells_affected(world: &VoxelWorld, changed: IVec3) -> impl Iterator<Item = IVec3> {
    let block = |cell| world.block(cell).map(|it| &world.blocks()[it]);
    let touching = (Face::ALL.map(Face::normal).into_iter()).chain([IVec3::ZERO]);
    let may_be_wet = |step| block(changed + step).is_none_or(|it| it.flows > 0);
    // A liquid spreads only over ground, so the cells beside the one above are affected too.
    let steps = (touching.clone().any(may_be_wet))
        .then(|| touching.chain(SIDEWAYS.map(|step| step + IVec3::Y)));
    (steps.into_iter().flatten().map(move |step| changed + step))
        .filter(move |&cell| block(cell).is_none_or(gives_way))
}

/// What `cell` becomes, if it changes. The error is a column that must load before that is known.
pub(super) fn outcome(world: &VoxelWorld, cell: IVec3) -> Result<Option<BlockId>, ColumnPos> {
    if world.check_bounds(cell).is_err() {
        return Ok(None);
    }
    let blocks = world.blocks();
    let at = |step: IVec3| world.block(cell + step).ok_or(ColumnPos::of(cell + step));
    let own = at(IVec3::ZERO)?;
    if !gives_way(&blocks[own]) {
        return Ok(None);
    }
    // One liquid does not push another aside.
    let is_wet = blocks[own].flows > 0;
    let feeds =
        |it: BlockId| blocks[it].flows > 0 && (!is_wet || blocks.base(it) == blocks.base(own));
    let is_ground = |it: BlockId| blocks[it].flows == 0 && !gives_way(&blocks[it]);

    let (mut feeders, mut sources) = (Vec::new(), Vec::new());
    for step in SIDEWAYS {
        let (beside, under_it) = (at(step)?, at(step - IVec3::Y)?);
        let is_source = blocks[beside].fill == Fill::Source;
        if feeds(beside) && (is_source || is_ground(under_it)) {
            feeders.push(beside);
            sources.extend(is_source.then_some(beside));
        }
    }
    let (above, below) = (at(IVec3::Y)?, at(IVec3::NEG_Y)?);
    let wells_up = |&source: &BlockId| {
        sources.iter().filter(|&&it| it == source).count() >= 2
            && (below == source || is_ground(below))
    };
    let fed = if let Some(source) = sources.iter().copied().find(wells_up) {
        Some(source)
    } else if feeds(above) {
        blocks.filled(above, Fill::Falling)
    } else {
        let strongest = feeders.into_iter().max_by_key(|&it| blocks[it].level());
        strongest.and_then(|it| blocks.filled(it, Fill::Level(blocks[it].level() - 1)))
    };
    Ok((fed.or(is_wet.then_some(BlockId::AIR))).filter(|&it| it != own))
}

/// Whether flow may change a cell that holds `block`: air, a running liquid, a plant or a torch.
pub(super) fn gives_way(block: &Block) -> bool {
    match block.is_liquid() {
        true => block.fill != Fill::Source,
        false => !block.collides && block.breakable && block.used.is_none(),
    }
}
