//! A model of voxels as an entity, which moves and turns with its `Transform`.

#[cfg(any(feature = "rapier", feature = "render"))]
mod chunks;
mod lift;
mod pieces;
mod raycast;

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::{ecs::query::QueryData, prelude::*};

#[cfg(any(feature = "rapier", feature = "render"))]
pub(crate) use chunks::PerChunk;
pub use pieces::BrokenOff;
pub use raycast::{GridHit, VoxelGrids};

use crate::{BlockId, Blocks, EditError, ModelError, Voxel, VoxelModel};

/// Why a [`VoxelGrid`] cannot be made or changed.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq)]
pub enum GridError {
    /// The size of a voxel is out of range.
    #[error("a voxel's size must be from 0.01 to 16, which {0} is not")]
    VoxelSize(f32),
    /// Its model refused.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A block is unknown, or a box cannot be lifted from the world.
    #[error(transparent)]
    Edit(#[from] EditError),
}

/// A [`VoxelModel`] with the middle of its box at this entity's `Transform`.
///
/// `VoxelRenderPlugin` draws it, and `VoxelPhysicsPlugin` gives it a `Collider`: add a `RigidBody`
/// to have it fall. Both follow its edits.
#[derive(Component, Debug, Clone)]
#[require(Transform)]
#[cfg_attr(feature = "render", require(Visibility))]
pub struct VoxelGrid {
    model: VoxelModel,
    blocks: Blocks,
    voxel_size: f32,
    is_anchored: bool,
    filled: usize,
    /// For each chunk of 16³ cells, the last edit in it or against it. X varies fastest, then Z.
    stamps: Vec<u64>,
}

/// No two grids share a stamp, so that one put in the place of another is seen to differ.
fn new_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Every cell of a box, both corners included. X varies fastest, then Z.
pub(crate) fn cells_between(first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> {
    (first.y..=last.y).flat_map(move |y| {
        (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| IVec3::new(x, y, z)))
    })
}

impl VoxelGrid {
    /// A grid whose cells are `voxel_size` wide. `blocks` must be those of the app's world.
    pub fn new(model: VoxelModel, voxel_size: f32, blocks: &Blocks) -> Result<Self, GridError> {
        if !(0.01..=16.0).contains(&voxel_size) {
            return Err(GridError::VoxelSize(voxel_size));
        }
        let mut grid = Self {
            model,
            blocks: blocks.clone(),
            voxel_size,
            is_anchored: false,
            filled: 0,
            stamps: Vec::new(),
        };
        (grid.model.palette().iter()).try_for_each(|&it| grid.check(it))?;
        grid.stamps = vec![new_stamp(); grid.chunks().element_product() as usize];
        let cells = cells_between(IVec3::ZERO, grid.size() - 1);
        grid.filled = cells.filter(|&it| grid.get(it).is_some()).count();
        Ok(grid)
    }

    /// When it is cut apart, what is joined to its lowest layer stays, as suits a building.
    /// Otherwise the largest part stays.
    #[must_use]
    pub fn anchored(self) -> Self {
        Self {
            is_anchored: true,
            ..self
        }
    }

    /// Its cells.
    pub fn model(&self) -> &VoxelModel {
        &self.model
    }

    /// The kinds of block that it may hold.
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// The width of a cell.
    pub fn voxel_size(&self) -> f32 {
        self.voxel_size
    }

    /// How many cells hold something.
    pub fn filled(&self) -> usize {
        self.filled
    }

    /// What is in `cell`. Air is nothing.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Option<Voxel> {
        (self.model.get(cell)).filter(|&it| it != Voxel::Block(BlockId::AIR))
    }

    /// Fills or empties `cell`, which must be within the model's box, and returns what was there.
    pub fn set(&mut self, cell: IVec3, voxel: Option<Voxel>) -> Result<Option<Voxel>, GridError> {
        voxel.map_or(Ok(()), |it| self.check(it))?;
        let before = self.get(cell);
        self.model.set(cell, voxel)?;
        let after = self.get(cell);
        if after != before {
            self.filled =
                self.filled + usize::from(after.is_some()) - usize::from(before.is_some());
            let (chunks, stamp) = (self.chunks(), new_stamp());
            let [first, last] =
                [cell - 1, cell + 1].map(|it| (it >> 4_i32).clamp(IVec3::ZERO, chunks - 1));
            for chunk in cells_between(first, last) {
                self.stamps[((chunk.y * chunks.z + chunk.z) * chunks.x + chunk.x) as usize] = stamp;
            }
        }
        Ok(before)
    }

    /// The lowest corner of `cell`, in the entity's own space.
    pub fn corner_of(&self, cell: IVec3) -> Vec3 {
        (cell.as_vec3() - self.size().as_vec3() / 2.0) * self.voxel_size
    }

    /// The middle of `cell`, in the entity's own space.
    pub fn middle_of(&self, cell: IVec3) -> Vec3 {
        self.corner_of(cell) + self.voxel_size / 2.0
    }

    /// The cell that holds a point of the entity's own space.
    pub fn cell_at(&self, point: Vec3) -> IVec3 {
        self.in_cells(point).floor().as_ivec3()
    }

    fn in_cells(&self, point: Vec3) -> Vec3 {
        point / self.voxel_size + self.size().as_vec3() / 2.0
    }

    pub(crate) fn size(&self) -> IVec3 {
        self.model.size().as_ivec3()
    }

    /// How many chunks it has along each axis.
    fn chunks(&self) -> IVec3 {
        ((self.size() + 15) >> 4_i32).max(IVec3::ONE)
    }

    fn check(&self, voxel: Voxel) -> Result<(), EditError> {
        match voxel {
            Voxel::Block(id) if self.blocks.get(id).is_none() => Err(EditError::UnknownId(id)),
            _ => Ok(()),
        }
    }
}

/// Query data for where a grid is. Like `AnchorPosition`, it trusts a root's `Transform`, which is
/// never a frame behind.
#[derive(QueryData)]
pub(crate) struct Placement {
    local: &'static Transform,
    global: &'static GlobalTransform,
    has_parent: Has<ChildOf>,
}

impl PlacementItem<'_, '_> {
    pub fn get(&self) -> GlobalTransform {
        match self.has_parent {
            true => *self.global,
            false => (*self.local).into(),
        }
    }
}
