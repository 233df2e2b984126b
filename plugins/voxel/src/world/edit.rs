use bevy::prelude::*;

use super::{BlockChanged, VoxelWorld};
use crate::{
    BlockId, ColumnPos, WORLD_RADIUS,
    coords::{SIDE, cell_of},
    mesh::StaleSections,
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
        let before = self.block(position).unwrap_or_default();
        if self.write_box(ColumnPos::of(position), position, position, block) {
            self.relight_edit(position, before);
        }
        Ok(before)
    }

    /// Puts `block` everywhere in the box with these opposite corners, both included, and returns
    /// how many blocks changed. All of the box must be loaded. Light follows from the task pool.
    pub fn fill(
        &mut self,
        corner: IVec3,
        opposite: IVec3,
        block: BlockId,
    ) -> Result<usize, EditError> {
        let (first, last) = (corner.min(opposite), corner.max(opposite));
        self.check_box(first, last, block)?;
        let earlier = self.changes.len();
        for column in columns_between(first, last) {
            let far_corner = (column.origin() + (SIDE as i32 - 1)).with_y(last.y);
            if self.write_box(
                column,
                first.max(column.origin()),
                last.min(far_corner),
                block,
            ) {
                self.spoil_light_round(column);
            }
        }
        Ok(self.changes.len() - earlier)
    }

    pub(crate) fn check_edit(&self, position: IVec3, block: BlockId) -> Result<(), EditError> {
        self.check_box(position, position, block)
    }

    fn check_box(&self, first: IVec3, last: IVec3, block: BlockId) -> Result<(), EditError> {
        self.check_bounds(first)?;
        self.check_bounds(last)?;
        self.blocks.get(block).ok_or(EditError::UnknownId(block))?;
        let missing = columns_between(first, last).find(|at| !self.columns.contains_key(at));
        missing.map_or(Ok(()), |column| Err(EditError::NotLoaded(column)))
    }

    /// Writes a box that lies within one column, and says whether anything changed.
    fn write_box(&mut self, column: ColumnPos, first: IVec3, last: IVec3, after: BlockId) -> bool {
        let Some(slot) = self.columns.get_mut(&column) else {
            return false;
        };
        let mut edited = 0;
        for y in first.y..=last.y {
            let height = y as usize / SIDE;
            let section = &mut slot.blocks.sections_mut()[height];
            for z in first.z..=last.z {
                for position in (first.x..=last.x).map(|x| IVec3::new(x, y, z)) {
                    let before = section.get(cell_of(position));
                    if before != after {
                        section.set(cell_of(position), after);
                        edited |= 1 << height;
                        if let Some(disturbed) = &mut self.disturbed {
                            disturbed.push(position);
                        }
                        self.changes.push(BlockChanged {
                            position,
                            before,
                            after,
                        });
                    }
                }
            }
        }
        if edited != 0 {
            *self.edited.entry(column).or_default() |= edited;
            let mut stale = StaleSections::default();
            stale.touch(first - column.origin(), last - column.origin());
            self.spoil_meshes(column, stale);
        }
        edited != 0
    }
}

fn columns_between(first: IVec3, last: IVec3) -> impl Iterator<Item = ColumnPos> {
    let (first, last) = (ColumnPos::of(first), ColumnPos::of(last));
    (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| ColumnPos::new(x, z)))
}
