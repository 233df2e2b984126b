//! A box of voxels that belongs to no world: what a file holds, and what a grid is made of.

use bevy::prelude::*;

use crate::{BlockId, Blocks, UnknownBlock, blocks::colour_of_key};

/// What fills one cell of a [`VoxelModel`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Voxel {
    /// A block of the app's [`Blocks`]. Air is empty, but unlike a cell that holds
    /// nothing it clears the place where the model is put.
    Block(BlockId),
    /// An opaque cube of this sRGB colour.
    Colour([u8; 3]),
}

impl Voxel {
    /// The block with `key` in any letter case, or the colour of a key like `#ff8800`.
    pub fn from_key(key: &str, blocks: &Blocks) -> Result<Self, UnknownBlock> {
        let key = key.trim().to_lowercase();
        match colour_of_key(&key) {
            Some(colour) => Ok(Self::Colour(colour)),
            None => blocks.id(&key).map(Self::Block),
        }
    }
}

/// Why a [`VoxelModel`] cannot be made or changed.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelError {
    /// It has more than [`VoxelModel::MAX_CELLS`], or a side over [`VoxelModel::MAX_SIDE`].
    #[error(
        "a model of {}×{}×{} is too large: the limits are {} a side and {} cells",
        .0.x, .0.y, .0.z, VoxelModel::MAX_SIDE, VoxelModel::MAX_CELLS
    )]
    TooLarge(UVec3),
    /// The cell is outside its box.
    #[error("{0} is outside the model")]
    Outside(IVec3),
    /// It already holds 65,535 kinds of voxel.
    #[error("a model holds at most 65,535 kinds of voxel")]
    TooVaried,
}

/// A box of cells, from zero up to its size, with Y up.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "render", derive(Asset, TypePath))]
pub struct VoxelModel {
    size: UVec3,
    palette: Vec<Voxel>,
    /// 0 for nothing, or else one more than a place in `palette`. X varies fastest, then Z.
    cells: Vec<u16>,
}

impl VoxelModel {
    /// The most cells in a model's box, empty ones too.
    pub const MAX_CELLS: u64 = 1 << 26;
    /// The longest side.
    pub const MAX_SIDE: u32 = 2048;

    /// A box that holds nothing.
    pub fn new(size: UVec3) -> Result<Self, ModelError> {
        if size.max_element() > Self::MAX_SIDE
            || size.as_u64vec3().element_product() > Self::MAX_CELLS
        {
            return Err(ModelError::TooLarge(size));
        }
        Ok(Self {
            size,
            palette: Vec::new(),
            cells: vec![0; size.element_product() as usize],
        })
    }

    /// Its cells along each axis.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// Every kind of voxel in it, and perhaps some that were.
    pub fn palette(&self) -> &[Voxel] {
        &self.palette
    }

    /// What is in `cell`. Outside the box is nothing.
    pub fn get(&self, cell: IVec3) -> Option<Voxel> {
        let kind = self.cells[self.index(cell)?].checked_sub(1)?;
        Some(self.palette[usize::from(kind)])
    }

    /// Fills or empties `cell`.
    pub fn set(&mut self, cell: IVec3, voxel: Option<Voxel>) -> Result<(), ModelError> {
        let number = voxel.map_or(Ok(0), |it| self.number_of(it))?;
        self.set_number(cell, number)
    }

    /// Where its last cell is when its first is at `corner`.
    pub(crate) fn last_cell_from(&self, corner: IVec3) -> IVec3 {
        corner.saturating_add(self.size.as_ivec3().max(IVec3::ONE) - 1)
    }

    /// For each number that a cell may hold, its voxel and how many cells hold it, if any do.
    pub(crate) fn census(&self) -> Vec<Option<(Voxel, usize)>> {
        let mut counts = vec![0; self.palette.len() + 1];
        for run in self.cells.chunk_by(|a, b| a == b) {
            counts[usize::from(run[0])] += run.len();
        }
        let kinds = (self.palette.iter().zip(&counts[1..]))
            .map(|(&voxel, &count)| (count > 0).then_some((voxel, count)));
        [None].into_iter().chain(kinds).collect()
    }

    /// The numbers in `cell` and all later cells.
    pub(crate) fn numbers_from(&self, cell: IVec3) -> &[u16] {
        self.index(cell).map_or(&[], |index| &self.cells[index..])
    }

    /// The number in every cell, to be set to 0 or to what [`Self::number_of`] gave.
    pub(crate) fn numbers_mut(&mut self) -> &mut [u16] {
        &mut self.cells
    }

    pub(crate) fn set_number(&mut self, cell: IVec3, number: u16) -> Result<(), ModelError> {
        let index = self.index(cell).ok_or(ModelError::Outside(cell))?;
        self.cells[index] = number;
        Ok(())
    }

    /// What cells hold for `voxel`. It searches the palette, so keep the answer for many cells.
    pub(crate) fn number_of(&mut self, voxel: Voxel) -> Result<u16, ModelError> {
        let known = self.palette.iter().position(|&it| it == voxel);
        let number = known.unwrap_or(self.palette.len()) + 1;
        let number = u16::try_from(number).map_err(|_| ModelError::TooVaried)?;
        self.palette.extend(known.is_none().then_some(voxel));
        Ok(number)
    }

    fn index(&self, cell: IVec3) -> Option<usize> {
        let (cell, size) = (cell.as_uvec3(), self.size);
        (cell.cmplt(size).all()).then(|| ((cell.y * size.z + cell.z) * size.x + cell.x) as usize)
    }
}
