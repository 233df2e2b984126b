//! Parts that an edit has cut off become grids of their own.

use std::cmp::Reverse;

use bevy::prelude::*;

use super::VoxelGrid;
use crate::{Blocks, Voxel, VoxelModel, mesh::Face};

/// Each becomes a body, so the smallest of any more than this crumble away.
const MAX_PIECES: usize = 64;

/// On a grid that was part of another. `VoxelPhysicsPlugin` makes it a dynamic body.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub struct BrokenOff {
    /// The grid that it came from, which is despawned if nothing is left of it.
    pub from: Entity,
}

impl VoxelGrid {
    /// Removes the parts that came loose when the cells `cut` were emptied, and returns the largest
    /// 64, each with its middle in this entity's space. Cells hold together by their faces.
    ///
    /// Parts that do not touch the cut are left alone, joined or not. An explosion calls this.
    pub fn split_off(&mut self, cut: &[IVec3]) -> Vec<(Self, Vec3)> {
        let mut parts = self.parts_beside(cut);
        parts.sort_by_key(|it| Reverse(it.len()));
        match self.is_anchored {
            true => parts.retain(|cells| cells.iter().all(|it| it.y > 0)),
            false => _ = parts.drain(..parts.len().min(1)),
        }
        let pieces = parts.iter().filter_map(|cells| self.copy_of(cells));
        let pieces = pieces.take(MAX_PIECES).collect();
        for &cell in parts.iter().flatten() {
            _ = self.set(cell, None);
        }
        pieces
    }

    /// The cells of each joined part that has a cell next to one of `cut`.
    fn parts_beside(&self, cut: &[IVec3]) -> Vec<Vec<IVec3>> {
        let size = self.size();
        let mut is_seen = vec![false; size.element_product() as usize];
        let mut is_new = |cell: &IVec3| {
            let index = || ((cell.y * size.z + cell.z) * size.x + cell.x) as usize;
            self.get(*cell).is_some() && !std::mem::replace(&mut is_seen[index()], true)
        };
        let round = |cell: IVec3| Face::ALL.map(|face| cell.saturating_add(face.normal()));
        let mut parts = Vec::new();
        for start in cut.iter().copied().flat_map(round) {
            if !is_new(&start) {
                continue;
            }
            let (mut cells, mut next) = (vec![start], 0);
            while let Some(&cell) = cells.get(next) {
                cells.extend(round(cell).into_iter().filter(&mut is_new));
                next += 1;
            }
            parts.push(cells);
        }
        parts
    }

    /// A grid of just `cells`, unless nothing among them collides: a torch alone has no weight.
    fn copy_of(&self, cells: &[IVec3]) -> Option<(Self, Vec3)> {
        cells
            .iter()
            .find(|&&it| self.get(it).is_some_and(|it| it.collides(&self.blocks)))?;
        let first = cells.iter().copied().reduce(IVec3::min)?;
        let last = cells.iter().copied().reduce(IVec3::max)?;
        let mut model = VoxelModel::new((last - first + 1).as_uvec3()).ok()?;
        for &cell in cells {
            model.set(cell - first, self.get(cell)).ok()?;
        }
        let piece = Self::new(model, self.voxel_size, &self.blocks).ok()?;
        Some((
            piece,
            self.corner_of(first).midpoint(self.corner_of(last + 1)),
        ))
    }
}

impl Voxel {
    pub(crate) fn collides(self, blocks: &Blocks) -> bool {
        match self {
            Self::Block(block) => blocks.get(block).is_some_and(|it| it.collides),
            Self::Colour(_) => true,
        }
    }
}
