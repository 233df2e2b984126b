use bevy::prelude::*;

use super::{BlockChanged, SectionPos, VoxelWorld};
use crate::{
    BlockId, ColumnPos, Voxel, WORLD_RADIUS,
    coords::{SIDE, cell_of},
    mesh::StaleSections,
    storage::CellMask,
};

/// Why an edit was refused. A refused edit changes nothing.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditError {
    /// The position is above or below the world.
    #[error("Y {y} is outside the world, which runs from 0 to {top}")]
    OutsideHeight {
        /// The Y that was given.
        y: i32,
        /// The world's highest Y.
        top: i32,
    },
    /// The position is past [`WORLD_RADIUS`].
    #[error("X and Z must be from {} to {}", -WORLD_RADIUS, WORLD_RADIUS - 1)]
    OutsideRadius,
    /// The position's column is not loaded.
    #[error("the column at {}, {} is not loaded", .0.x, .0.z)]
    NotLoaded(ColumnPos),
    /// The world's blocks have no such id.
    #[error("no block has the id {}", .0.0)]
    UnknownId(BlockId),
    /// No bulk edit is left to take back.
    #[error("nothing to undo")]
    NothingToUndo,
}

/// What has been edited since flow last looked.
#[derive(Default)]
pub(crate) struct Disturbed {
    pub cells: Vec<IVec3>,
    /// The cells that bulk edits changed.
    pub sections: Vec<(SectionPos, CellMask)>,
}

impl VoxelWorld {
    /// Says why `position` cannot hold a block, if it is outside the world.
    pub fn check_bounds(&self, position: IVec3) -> Result<(), EditError> {
        let (y, top) = (position.y, self.height.blocks() - 1);
        if !(0..=top).contains(&y) {
            Err(EditError::OutsideHeight { y, top })
        } else if !ColumnPos::of(position).is_in_world() {
            Err(EditError::OutsideRadius)
        } else {
            Ok(())
        }
    }

    /// Puts `block` at `position` and returns what was there.
    ///
    /// Light is mended before this returns, unless the frame's edits have already cost about a
    /// millisecond of that; the rest are relit on the task pool.
    pub fn set_block(&mut self, position: IVec3, block: BlockId) -> Result<BlockId, EditError> {
        self.check_edit(position, block)?;
        let column = ColumnPos::of(position);
        let slot = (self.columns.get_mut(&column)).ok_or(EditError::NotLoaded(column))?;
        let section = &mut slot.blocks.sections_mut()[position.y as usize / SIDE];
        let before = section.get(cell_of(position));
        if before != block {
            section.set(cell_of(position), block);
            self.changes.push(BlockChanged {
                position,
                before,
                after: block,
            });
            if let Some(disturbed) = &mut self.disturbed {
                disturbed.cells.push(position);
            }
            self.note_edit(position, position);
            self.relight_edit(position, before);
        }
        Ok(before)
    }

    /// The block that is a plain cube of an sRGB colour, as [`Blocks::paint`](crate::Blocks::paint)
    /// gives it. The colour is saved with the world and sent to its players, so call this on the
    /// server.
    pub fn paint(&mut self, colour: [u8; 3]) -> BlockId {
        self.blocks.paint(colour)
    }

    pub(crate) fn block_for(&mut self, voxel: Voxel) -> BlockId {
        match voxel {
            Voxel::Block(block) => block,
            Voxel::Colour(colour) => self.paint(colour),
        }
    }

    #[cfg(feature = "net")]
    pub(crate) fn set_paints(&mut self, colours: &[[u8; 3]]) {
        self.blocks.set_paints(colours);
    }

    pub(crate) fn check_edit(&self, position: IVec3, block: BlockId) -> Result<(), EditError> {
        self.check_bounds(position)?;
        self.check_id(block)?;
        self.check_loaded([ColumnPos::of(position)].into_iter())
    }

    pub(super) fn check_id(&self, block: BlockId) -> Result<(), EditError> {
        (self.blocks.get(block).map(drop)).ok_or(EditError::UnknownId(block))
    }

    pub(super) fn check_box(&self, first: IVec3, last: IVec3) -> Result<(), EditError> {
        self.check_bounds(first)?;
        self.check_bounds(last)?;
        self.check_loaded(columns_between(first, last))
    }

    pub(super) fn check_loaded(
        &self,
        mut columns: impl Iterator<Item = ColumnPos>,
    ) -> Result<(), EditError> {
        let missing = columns.find(|at| !self.columns.contains_key(at));
        missing.map_or(Ok(()), |column| Err(EditError::NotLoaded(column)))
    }

    /// Has a box within one section saved and meshed again.
    pub(super) fn note_edit(&mut self, first: IVec3, last: IVec3) {
        let column = ColumnPos::of(first);
        *self.edited.entry(column).or_default() |= 1 << (first.y as usize / SIDE);
        let mut stale = StaleSections::default();
        stale.touch(first - column.origin(), last - column.origin());
        self.spoil_meshes(column, stale);
    }
}

pub(crate) fn columns_between(first: IVec3, last: IVec3) -> impl Iterator<Item = ColumnPos> {
    let (first, last) = (ColumnPos::of(first), ColumnPos::of(last));
    (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| ColumnPos::new(x, z)))
}
