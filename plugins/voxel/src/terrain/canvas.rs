use std::ops::Range;

use bevy::prelude::*;

use crate::{
    BlockId, Column, ColumnPos, Section, WorldHeight,
    coords::{AREA, SIDE, VOLUME, place_of},
};

/// One column's blocks, uncompressed while a [`Generator`](super::Generator) draws them.
///
/// Positions are world positions. Writes outside the column are ignored, so a tree that crosses a
/// border is simply drawn whole from each side.
pub struct Canvas {
    position: ColumnPos,
    height: WorldHeight,
    /// Grows by whole sections as higher blocks are written.
    cells: Vec<BlockId>,
}

impl Canvas {
    pub(crate) fn new(position: ColumnPos, height: WorldHeight) -> Self {
        Self {
            position,
            height,
            cells: Vec::new(),
        }
    }

    /// The column's block with the lowest coordinates.
    pub fn origin(&self) -> IVec3 {
        self.position.origin()
    }

    /// The height of the world in blocks.
    pub fn height(&self) -> i32 {
        self.height.blocks()
    }

    /// The X and Z of each of the column's 256 spots, X varying fastest.
    pub fn spots(&self) -> impl Iterator<Item = IVec2> + use<> {
        let corner = self.origin().xz();
        (0..AREA as i32).map(move |spot| corner + IVec2::new(spot & 15, spot >> 4))
    }

    /// The block at `position`; air outside the column.
    #[inline]
    pub fn get(&self, position: IVec3) -> BlockId {
        let block = self.index(position).and_then(|at| self.cells.get(at));
        block.copied().unwrap_or(BlockId::AIR)
    }

    /// Puts `block` at `position`.
    #[inline]
    pub fn set(&mut self, position: IVec3, block: BlockId) {
        if let Some(at) = self.index(position) {
            self.reach(position.y + 1);
            self.cells[at] = block;
        }
    }

    /// Puts `block` at each height in `ys` of one spot.
    pub fn fill_spot(&mut self, spot: IVec2, ys: Range<i32>, block: BlockId) {
        if let Some(at) = self.index(IVec3::new(spot.x, 0, spot.y)) {
            for layer in self.layers(ys) {
                layer[at] = block;
            }
        }
    }

    /// The layers at heights `ys`, cut to the world, each in the order of [`Self::spots`]. This is
    /// the fastest way to write.
    pub fn layers(&mut self, ys: Range<i32>) -> &mut [[BlockId; AREA]] {
        let end = ys.end.clamp(0, self.height());
        let start = ys.start.clamp(0, end);
        self.reach(end);
        &mut self.cells.as_chunks_mut().0[start as usize..end as usize]
    }

    #[inline]
    fn index(&self, position: IVec3) -> Option<usize> {
        let inside =
            ColumnPos::of(position) == self.position && (0..self.height()).contains(&position.y);
        inside.then(|| place_of(position))
    }

    #[inline]
    fn reach(&mut self, layers: i32) {
        let cells = (layers as usize).div_ceil(SIDE) * VOLUME;
        if cells > self.cells.len() {
            self.cells.resize(cells, BlockId::AIR);
        }
    }

    pub(crate) fn finish(self) -> Column {
        let mut column = Column::empty(self.height);
        for (section, cells) in column
            .sections_mut()
            .iter_mut()
            .zip(self.cells.as_chunks().0)
        {
            *section = Section::from_cells(cells);
        }
        column
    }
}
