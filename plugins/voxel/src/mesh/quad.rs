use bevy::prelude::*;

use crate::BlockId;

/// A side of a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Face {
    /// Towards +X.
    East,
    /// Towards −X.
    West,
    /// Towards +Y.
    Up,
    /// Towards −Y.
    Down,
    /// Towards +Z.
    South,
    /// Towards −Z.
    North,
}

impl Face {
    /// All six, in the order of their numbers.
    pub const ALL: [Self; 6] = [
        Self::East,
        Self::West,
        Self::Up,
        Self::Down,
        Self::South,
        Self::North,
    ];

    /// The face towards the positive or negative end of `axis`, which is 0, 1 or 2.
    pub const fn along(axis: usize, positive: bool) -> Self {
        Self::ALL[axis * 2 + !positive as usize]
    }

    /// The face whose [`Self::normal`] is `step`, if there is one.
    pub fn towards(step: IVec3) -> Option<Self> {
        Self::ALL.into_iter().find(|face| face.normal() == step)
    }

    /// The step to the neighbour on this side.
    #[inline(always)]
    pub const fn normal(self) -> IVec3 {
        match self {
            Self::East => IVec3::X,
            Self::West => IVec3::NEG_X,
            Self::Up => IVec3::Y,
            Self::Down => IVec3::NEG_Y,
            Self::South => IVec3::Z,
            Self::North => IVec3::NEG_Z,
        }
    }

    /// The directions of a quad's width and height, called U and V.
    #[inline(always)]
    pub const fn tangents(self) -> [IVec3; 2] {
        match self {
            Self::East | Self::West => [IVec3::Z, IVec3::Y],
            Self::Up | Self::Down => [IVec3::X, IVec3::Z],
            Self::South | Self::North => [IVec3::X, IVec3::Y],
        }
    }

    #[inline(always)]
    pub(super) const fn is_positive(self) -> bool {
        (self as u8).is_multiple_of(2)
    }

    /// The cell at `u` and `v` in the `plane`th slice across this face's axis.
    #[inline(always)]
    pub(super) fn cell(self, plane: i32, u: i32, v: i32) -> IVec3 {
        let [along_u, along_v] = self.tangents();
        self.normal().abs() * plane + along_u * u + along_v * v
    }
}

/// The light at one corner of a face, from the four cells that meet in front of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Corner {
    /// The mean sky light of those that light can enter, from 0 to 15.
    pub sky: f32,
    /// Their mean block light, from 0 to 15.
    pub block: f32,
    /// How many of the three beside the face's own cell shade it, from 0 to 3.
    pub occluders: u8,
}

const PATCH_BIT: u32 = 1 << 15;

/// A rectangle of like faces within a section, or one patch of a shaped block, packed as the GPU
/// reads it. All zeros draws nothing.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Quad {
    /// From bit 0: U, V and plane of the first cell (4 bits each), face (3), whether it is a patch
    /// (1), and then width and height (8 each) or the patch's number in its block (16).
    shape: u32,
    /// The block (16 bits), and how many sixteenths the top of a patch sinks at the corners of its
    /// cell where X and Z are (0, 0), (1, 0), (0, 1) and (1, 1) (4 each).
    block: u32,
    /// 16 bits a corner. Low byte: the sum of sky light (6 bits), and one less than the number of
    /// cells summed (2). High byte: the sum of block light (6), and the occluders (2).
    corners: u64,
}

impl Quad {
    /// `first` is U, V and plane as the three lowest hex digits.
    #[inline(always)]
    pub(super) fn new(face: Face, first: u32, size: [u32; 2], block: u16, corners: u64) -> Self {
        Self {
            shape: first | (face as u32) << 12 | size[0] << 16 | size[1] << 24,
            block: block.into(),
            corners,
        }
    }

    pub(super) fn of_patch(
        face: Face,
        cell: IVec3,
        block: BlockId,
        patch: usize,
        sinking: u16,
        corners: u64,
    ) -> Self {
        let [u, v] = face.tangents();
        let first = cell.dot(u) | cell.dot(v) << 4 | cell.dot(face.normal().abs()) << 8;
        Self {
            shape: first as u32 | (face as u32) << 12 | PATCH_BIT | (patch as u32) << 16,
            block: u32::from(block.0) | u32::from(sinking) << 16,
            corners,
        }
    }

    /// Whether it is part of a block that is not a cube, and so lies anywhere in its first cell.
    pub fn is_patch(self) -> bool {
        self.shape & PATCH_BIT != 0
    }

    /// Which of its block's patches it is, if it is one.
    pub fn patch(self) -> Option<usize> {
        self.is_patch().then_some((self.shape >> 16) as usize)
    }

    /// How high its block is drawn at X and Z of (0, 0), (1, 0), (0, 1) and (1, 1). It is less than
    /// 1 only for a running liquid.
    pub fn heights(self) -> [f32; 4] {
        [16, 20, 24, 28].map(|shift| 1.0 - (self.block >> shift & 15) as f32 / 16.0)
    }

    /// The way that it faces.
    pub fn face(self) -> Face {
        Face::ALL[(self.shape >> 12 & 7) as usize]
    }

    /// The block, within the section, whose face is the quad's first.
    pub fn first_cell(self) -> IVec3 {
        let [u, v, plane] = [0, 4, 8].map(|shift| (self.shape >> shift & 15) as i32);
        self.face().cell(plane, u, v)
    }

    /// How many faces it covers along each of [`Face::tangents`].
    pub fn size(self) -> IVec2 {
        match self.is_patch() {
            true => IVec2::ONE,
            false => UVec2::new(self.shape >> 16 & 255, self.shape >> 24).as_ivec2(),
        }
    }

    /// The block whose faces these are.
    pub fn block(self) -> BlockId {
        BlockId(self.block as u16)
    }

    /// Whether any sky light reaches it.
    pub fn sees_sky(self) -> bool {
        self.corners & 0x003f_003f_003f_003f != 0
    }

    /// The corners at U and V of (0, 0), (1, 0), (0, 1) and (1, 1). Light is bilinear between them.
    pub fn corners(self) -> [Corner; 4] {
        [0, 16, 32, 48].map(|shift| {
            let [low, high] = ((self.corners >> shift) as u16).to_le_bytes();
            let cells = f32::from((low >> 6) + 1);
            Corner {
                sky: f32::from(low & 63) / cells,
                block: f32::from(high & 63) / cells,
                occluders: high >> 6,
            }
        })
    }
}
