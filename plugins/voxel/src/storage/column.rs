use bevy::prelude::*;

use super::Section;
use crate::{
    BlockId, WorldHeight,
    coords::{SIDE, cell_of},
};

/// The blocks of one column, as sections from the bottom up. Cloning copies no cells.
#[derive(Debug, Clone, PartialEq)]
pub struct Column(Box<[Section]>);

impl Column {
    /// A column of air.
    pub fn empty(height: WorldHeight) -> Self {
        Self(vec![Section::uniform(BlockId::AIR); height.sections()].into())
    }

    /// The sections, from the bottom up.
    pub fn sections(&self) -> &[Section] {
        &self.0
    }

    /// The sections, to replace or change.
    pub fn sections_mut(&mut self) -> &mut [Section] {
        &mut self.0
    }

    /// The block at `position`, whose X and Z count modulo 16. Above and below the column is air.
    #[inline(always)]
    pub fn get(&self, position: IVec3) -> BlockId {
        let section = self.0.get(position.y as usize / SIDE);
        section.map_or(BlockId::AIR, |section| section.get(cell_of(position)))
    }

    /// How many sections there are below the air that fills the top of the column.
    pub fn filled_sections(&self) -> usize {
        let top = self.0.iter().rposition(|section| !section.is_air());
        top.map_or(0, |top| top + 1)
    }

    /// Every kind of block in the sections' palettes, by id.
    pub fn palette(&self) -> Vec<BlockId> {
        let mut kinds: Vec<_> = self.0.iter().flat_map(Section::palette).copied().collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    /// The memory that the column's blocks take.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.0.iter().map(Section::bytes).sum::<usize>()
    }
}
