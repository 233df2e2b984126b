use std::sync::OnceLock;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{BlockId, Blocks, Column, ColumnPos, Pass, coords::SIDE};

/// Cells along each edge of a tile.
pub(crate) const TILE_CELLS: i32 = 32;
pub(super) const TILE_AREA: usize = (TILE_CELLS * TILE_CELLS) as usize;

/// The width in blocks of a cell of `level`.
pub(crate) const fn cell_size(level: u8) -> i32 {
    2 << level
}

/// One spot of the land, as seen from above.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Top {
    /// The Y of the upper face of the highest block that collides; 0 if there is none.
    pub height: u16,
    /// That block.
    pub block: BlockId,
    /// The Y of the surface of the liquid over it; 0 if there is none.
    pub level: u16,
    /// That liquid.
    pub liquid: BlockId,
}

impl Top {
    /// The top of `column` at a block's X and Z. Plants, torches and the like are passed over.
    pub fn of(column: &Column, blocks: &Blocks, spot: IVec2) -> Self {
        let mut top = Self::default();
        for y in (0..(column.filled_sections() * SIDE) as u16).rev() {
            let block = column.get(IVec3::new(spot.x, y.into(), spot.y));
            let traits = blocks.traits(block);
            if block == BlockId::AIR {
            } else if !traits.collides && traits.pass == Pass::Blended {
                if top.level == 0 {
                    (top.level, top.liquid) = (y + 1, block);
                }
            } else if traits.collides || !traits.shaped {
                (top.height, top.block) = (y + 1, block);
                break;
            }
        }
        top
    }
}

#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TileId {
    pub level: u8,
    /// In tiles of its level.
    pub x: i32,
    pub z: i32,
}

impl TileId {
    /// In blocks.
    pub fn width(level: u8) -> i32 {
        TILE_CELLS * cell_size(level)
    }

    pub fn holding(spot: IVec2, level: u8) -> Self {
        let IVec2 { x, y: z } = spot.div_euclid(IVec2::splat(Self::width(level)));
        Self { level, x, z }
    }

    /// Its spot with the lowest coordinates.
    pub fn corner(self) -> IVec2 {
        IVec2::new(self.x, self.z) * Self::width(self.level)
    }

    /// The number of the cell that holds `spot`. X varies fastest.
    pub fn index_of(self, spot: IVec2) -> usize {
        let cell = (spot - self.corner()) / cell_size(self.level);
        (cell.y * TILE_CELLS + cell.x) as usize
    }

    /// The spot that is sampled for a cell: its middle.
    pub fn spot_of(self, index: usize) -> IVec2 {
        let (index, size) = (index as i32, cell_size(self.level));
        self.corner() + IVec2::new(index % TILE_CELLS, index / TILE_CELLS) * size + size / 2
    }

    /// The columns that hold its samples.
    pub fn columns(self) -> impl Iterator<Item = ColumnPos> + Send + use<> {
        let stride = (SIDE / cell_size(self.level) as usize).max(1);
        let steps = move || (0..TILE_CELLS as usize).step_by(stride);
        let cells = steps().flat_map(move |z| steps().map(move |x| z * TILE_CELLS as usize + x));
        cells.map(move |cell| ColumnPos::of(self.spot_of(cell).extend(0).xzy()))
    }

    /// The cells whose samples lie in `column`, which is within the tile.
    pub fn cells_in(self, column: ColumnPos) -> impl Iterator<Item = usize> {
        let first = self.index_of(column.origin().xz());
        let count = (SIDE / cell_size(self.level) as usize).max(1);
        let cells =
            (0..count * count).map(move |at| first + at / count * TILE_CELLS as usize + at % count);
        cells.filter(move |&cell| ColumnPos::of(self.spot_of(cell).extend(0).xzy()) == column)
    }
}

#[derive(Clone)]
pub(crate) struct Tile {
    tops: [Top; TILE_AREA],
    /// Compressed once for all players.
    pub(super) packed: OnceLock<Vec<u8>>,
}

impl Tile {
    pub fn new(tops: [Top; TILE_AREA]) -> Self {
        Self {
            tops,
            packed: OnceLock::new(),
        }
    }

    pub fn tops(&self) -> &[Top; TILE_AREA] {
        &self.tops
    }

    /// Takes the samples of one column of tile `id` from its blocks, and says whether any changed.
    pub fn resample(
        &mut self,
        id: TileId,
        position: ColumnPos,
        column: &Column,
        blocks: &Blocks,
    ) -> bool {
        let mut has_changed = false;
        for cell in id.cells_in(position) {
            let top = Top::of(column, blocks, id.spot_of(cell));
            has_changed |= std::mem::replace(&mut self.tops[cell], top) != top;
        }
        if has_changed {
            self.packed.take();
        }
        has_changed
    }
}
