//! Where blocks are. Block `(x, y, z)` fills the unit cube from that corner upwards.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Blocks along each edge of a section.
pub const SIDE: usize = 16;
/// Blocks in one horizontal layer of a section or column.
pub const AREA: usize = SIDE * SIDE;
/// Blocks in a section.
pub const VOLUME: usize = AREA * SIDE;
/// How far the world reaches from the origin along X and Z, in blocks.
pub const WORLD_RADIUS: i32 = 8_000_000;

/// A stack of sections as high as the world: the unit of generation and streaming.
#[derive(
    Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash,
)]
pub struct ColumnPos {
    /// Block X divided by 16, rounded down.
    pub x: i32,
    /// Block Z divided by 16, rounded down.
    pub z: i32,
}

impl ColumnPos {
    /// The column at these column coordinates.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The column that holds a block.
    pub fn of(block: IVec3) -> Self {
        Self::new(block.x >> 4, block.z >> 4)
    }

    /// The column that holds a point.
    pub fn containing(point: Vec3) -> Self {
        Self::of(point.floor().as_ivec3())
    }

    /// The column's block with the lowest coordinates.
    pub fn origin(self) -> IVec3 {
        IVec3::new(self.x << 4, 0, self.z << 4)
    }

    /// Whether the column lies within [`WORLD_RADIUS`].
    pub fn is_in_world(self) -> bool {
        let columns = -WORLD_RADIUS / SIDE as i32..WORLD_RADIUS / SIDE as i32;
        columns.contains(&self.x) && columns.contains(&self.z)
    }

    /// This column and its eight neighbours, row by row from the lowest Z and X.
    pub fn with_neighbours(self) -> [Self; 9] {
        std::array::from_fn(|at| Self::new(self.x + at as i32 % 3 - 1, self.z + at as i32 / 3 - 1))
    }

    /// The square of columns up to `reach` away on both axes.
    pub fn square(self, reach: i32) -> impl Iterator<Item = Self> {
        (-reach..=reach)
            .flat_map(move |z| (-reach..=reach).map(move |x| Self::new(self.x + x, self.z + z)))
    }
}

/// How many columns must be loaded round one that is drawn. Its meshes need its neighbours' light,
/// and their light needs their neighbours' blocks.
pub(crate) const APRON: i32 = 2;

/// The steps to a cell's four neighbours at its own height.
pub(crate) const SIDEWAYS: [IVec3; 4] = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z];

/// The middle of the nine places of [`ColumnPos::with_neighbours`].
pub(crate) const CENTRE: usize = 4;

/// Which of the nine holds `local`, which is relative to the middle column's origin.
#[inline(always)]
pub(crate) fn neighbour_of(local: IVec3) -> usize {
    (((local.z >> 4) + 1) * 3 + (local.x >> 4) + 1) as usize
}

/// A block's place in its column: X varies fastest, then Z, then Y.
#[inline(always)]
pub(crate) fn place_of(block: IVec3) -> usize {
    (block.y << 8 | (block.z & 15) << 4 | block.x & 15) as usize
}

/// A block's place in its section.
#[inline(always)]
pub(crate) fn cell_of(block: IVec3) -> usize {
    place_of(block) % VOLUME
}

/// The inverse of [`place_of`], and so of [`cell_of`].
pub(crate) fn position_of(cell: usize) -> IVec3 {
    IVec3::new(cell as i32 & 15, cell as i32 >> 8, cell as i32 >> 4 & 15)
}

/// How many blocks high a world is: a multiple of 16, from 16 to 1,024. Y starts at 0.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
#[serde(try_from = "u32", into = "u32")]
pub struct WorldHeight(u8);

/// The number is not a [`WorldHeight`].
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("a world's height is a multiple of 16 from 16 to 1024, which {0} is not")]
pub struct HeightError(u32);

impl WorldHeight {
    /// The height in blocks.
    pub fn blocks(self) -> i32 {
        i32::from(self.0) * SIDE as i32
    }

    /// The height in sections.
    pub fn sections(self) -> usize {
        self.0.into()
    }
}

impl Default for WorldHeight {
    fn default() -> Self {
        Self(16)
    }
}

impl TryFrom<u32> for WorldHeight {
    type Error = HeightError;

    fn try_from(blocks: u32) -> Result<Self, HeightError> {
        // 64 sections at most, so that a set of them is one word.
        let valid = blocks.is_multiple_of(16) && (16..=1024).contains(&blocks);
        (valid.then_some(Self((blocks / 16) as u8))).ok_or(HeightError(blocks))
    }
}

impl From<WorldHeight> for u32 {
    fn from(height: WorldHeight) -> Self {
        height.blocks() as u32
    }
}

/// The positions of the set bits of `word`, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}
