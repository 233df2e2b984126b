//! From the world into a grid.

use bevy::prelude::*;

use super::{GridError, VoxelGrid, cells_between};
use crate::{BlockId, ColumnPos, EditError, Voxel, VoxelModel, VoxelWorld};

impl VoxelWorld {
    /// Takes the breakable blocks out of the box with these opposite corners, and returns them as a
    /// grid in the same place, ready to spawn. All of the box must be loaded, or nothing changes.
    pub fn lift(
        &mut self,
        corner: IVec3,
        opposite: IVec3,
    ) -> Result<(VoxelGrid, Transform), GridError> {
        let (first, last) = (corner.min(opposite), corner.max(opposite));
        self.check_bounds(first)?;
        self.check_bounds(last)?;
        let mut model = VoxelModel::new((last - first + 1).as_uvec3())?;
        for cell in cells_between(first, last) {
            let block = self
                .block(cell)
                .ok_or(EditError::NotLoaded(ColumnPos::of(cell)))?;
            if block != BlockId::AIR && self.blocks()[block].breakable {
                model.set(cell - first, Some(Voxel::Block(block)))?;
            }
        }
        let grid = VoxelGrid::new(model, 1.0, self.blocks())?;
        for cell in cells_between(first, last).filter(|&it| grid.get(it - first).is_some()) {
            self.set_block(cell, BlockId::AIR)?;
        }
        let middle = self.corner_of(first) - grid.corner_of(IVec3::ZERO);
        Ok((grid, Transform::from_translation(middle)))
    }
}
