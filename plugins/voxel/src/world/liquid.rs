//! Where liquids are, and which way they run.

use bevy::prelude::*;

use super::VoxelWorld;
use crate::{BlockId, blocks::Fill, coords::SIDEWAYS};

impl VoxelWorld {
    /// The liquid that `point` is under the surface of, as its default state.
    pub fn liquid_at(&self, point: Vec3) -> Option<BlockId> {
        let cell = point.is_finite().then(|| self.cell_at(point))?;
        let block = (self.block_within(cell)).filter(|&it| self.blocks[it].is_liquid())?;
        let liquid = self.blocks.base(block);
        let is_under = |top: f32| point.y - (cell.y as f32) < top;
        let is_in = self.blocks.boxes(block).iter().any(|it| is_under(it.max.y))
            || self.level_of(liquid, cell + IVec3::Y).is_some();
        is_in.then_some(liquid)
    }

    /// The direction in which the liquid at `point` runs; zero where it is still, or there is none.
    pub fn current_at(&self, point: Vec3) -> Vec3 {
        let cell = self.cell_at(point);
        let Some((liquid, block)) = self.liquid_at(point).zip(self.block(cell)) else {
            return Vec3::ZERO;
        };
        match self.blocks[block].fill {
            Fill::Source => Vec3::ZERO,
            Fill::Falling => Vec3::NEG_Y,
            Fill::Level(own) => {
                let slopes = SIDEWAYS.into_iter().filter_map(|step| {
                    let beside = self.level_of(liquid, cell + step)?;
                    Some(step * (i32::from(own) - i32::from(beside)))
                });
                slopes.sum::<IVec3>().as_vec3().normalize_or_zero()
            }
        }
    }

    fn level_of(&self, liquid: BlockId, cell: IVec3) -> Option<u8> {
        let block = self.block(cell)?;
        (self.blocks.base(block) == liquid).then(|| self.blocks[block].level())
    }
}
