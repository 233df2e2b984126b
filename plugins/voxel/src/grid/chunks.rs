//! What is worked out from a grid, kept by chunk so that an edit redoes only its own part.

use bevy::prelude::*;

use super::VoxelGrid;

/// A value for each chunk of a grid, with the stamp of the edit that it shows.
#[derive(Default)]
pub(crate) struct PerChunk<T>(Vec<(u64, T)>);

impl<T: Default> PerChunk<T> {
    /// The values that the caller must now remake, each with its chunk's lowest cell. Those left
    /// from a larger grid come as chunks above this one, where there is nothing.
    pub fn stale(&mut self, grid: &VoxelGrid) -> impl Iterator<Item = (IVec3, &mut T)> {
        self.0
            .resize_with(self.0.len().max(grid.stamps.len()), default);
        self.0
            .iter_mut()
            .enumerate()
            .filter_map(|(index, (seen, value))| {
                let stamp = grid.stamps.get(index).copied().unwrap_or(0);
                (std::mem::replace(seen, stamp) != stamp).then(|| (lowest_cell(grid, index), value))
            })
    }

    /// Every value, with its chunk's lowest cell.
    pub fn iter(&self, grid: &VoxelGrid) -> impl Iterator<Item = (IVec3, &T)> {
        let values = self.0.iter().enumerate();
        values.map(|(index, (_, value))| (lowest_cell(grid, index), value))
    }
}

fn lowest_cell(grid: &VoxelGrid, index: usize) -> IVec3 {
    let (chunks, index) = (grid.chunks(), index as i32);
    IVec3::new(
        index % chunks.x,
        index / chunks.x / chunks.z,
        index / chunks.x % chunks.z,
    ) << 4_i32
}
