//! The part of `Obstacles` round one system, as a dense grid that both runtimes can read.

use bevy::prelude::*;
use playfield_core::{ObstacleTile, Obstacles};

use crate::Domain;

const SIDE: i32 = ObstacleTile::SIDE;
/// The most cells along an axis.
const MAX_CELLS: f32 = 256.0;
/// The cells along each axis for a system without a domain.
const DEFAULT_CELLS: f32 = 96.0;

#[derive(Default, Debug, Clone, PartialEq)]
pub(crate) struct Solids {
    pub corner: IVec3,
    pub cells: IVec3,
    /// Sixteen cells along X in each; X varies fastest, then Z, then Y.
    pub words: Vec<u32>,
}

impl Solids {
    /// The corner and size, in whole tiles, that cover `domain`, or else the space round `place`.
    pub fn region(domain: Option<Domain>, place: Vec3) -> (IVec3, IVec3) {
        let (centre, size) = domain.map_or((place, Vec3::splat(DEFAULT_CELLS)), |it| {
            (it.centre, it.size + 2.0)
        });
        let (centre, half) = (
            centre.clamp_length_max(1e9),
            size.min(Vec3::splat(MAX_CELLS)) / 2.0,
        );
        let [first, end] = [
            ((centre - half) / SIDE as f32).floor(),
            ((centre + half) / SIDE as f32).ceil(),
        ];
        (first.as_ivec3() * SIDE, (end - first).as_ivec3() * SIDE)
    }

    pub fn copy(obstacles: &Obstacles, (corner, cells): (IVec3, IVec3)) -> Self {
        let tiles = cells.xz() / SIDE;
        let mut words = vec![0; (tiles.x * cells.y * cells.z) as usize];
        for (at, tile) in obstacles.tiles() {
            let at = at - corner.xz() / SIDE;
            if at.cmplt(IVec2::ZERO).any() || at.cmpge(tiles).any() {
                continue;
            }
            let layers = tile.layers().iter().zip(tile.bottom() - corner.y..);
            for (layer, y) in layers.filter(|(_, y)| (0..cells.y).contains(y)) {
                for (&row, z) in layer.iter().zip(at.y * SIDE..) {
                    words[((y * cells.z + z) * tiles.x + at.x) as usize] = row.into();
                }
            }
        }
        Self {
            corner,
            cells,
            words,
        }
    }

    /// `scene.wgsl` does the same.
    #[inline(always)]
    pub fn holds(&self, position: Vec3) -> bool {
        let cell = position.floor().as_ivec3().wrapping_sub(self.corner);
        cell.as_uvec3().cmplt(self.cells.as_uvec3()).all() && {
            let word = ((cell.y * self.cells.z + cell.z) * self.cells.x + cell.x) / SIDE;
            self.words[word as usize] >> (cell.x % SIDE) & 1 == 1
        }
    }
}
