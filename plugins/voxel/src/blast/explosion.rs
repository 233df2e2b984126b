//! An explosion's size and strength, and the crater that it leaves.

use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield_core::Rng;

use crate::{
    BlockId, ColumnPos, EditError, Voxel, VoxelGrid, VoxelWorld, WORLD_RADIUS, grid::cells_between,
};

/// How much of its radius a crater's wall may fall short.
const ROUGHNESS: f32 = 0.25;

/// Why an [`Explosion`] cannot be.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq)]
pub enum ExplosionError {
    /// Its centre is not a number, or is far outside the world.
    #[error("{0} is not a place in the world")]
    Centre(Vec3),
    /// Its radius is out of range.
    #[error("the radius must be above 0 and at most {max}, which {0} is not", max = Explosion::MAX_RADIUS)]
    Radius(f32),
    /// Its push is out of range.
    #[error("the push must be from 0 to {max} m/s, which {0} is not", max = Explosion::MAX_PUSH)]
    Push(f32),
}

/// Write this message to carve a crater in the terrain and in grids, and to push bodies.
/// [`Exploded`](crate::Exploded) answers it.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub struct Explosion {
    pub(super) centre: Vec3,
    radius: f32,
    push: f32,
    seed: u64,
    pub(super) debris: u8,
}

impl Explosion {
    /// The largest radius.
    pub const MAX_RADIUS: f32 = 24.0;
    /// The hardest push, in metres a second.
    pub const MAX_PUSH: f32 = 200.0;

    /// An explosion that pushes at 12 m/s, throws no debris, and takes its seed from `centre`.
    pub fn new(centre: Vec3, radius: f32) -> Result<Self, ExplosionError> {
        if !centre
            .abs()
            .cmple(Vec3::splat(2.0 * WORLD_RADIUS as f32))
            .all()
        {
            return Err(ExplosionError::Centre(centre));
        }
        if !(radius > 0.0 && radius <= Self::MAX_RADIUS) {
            return Err(ExplosionError::Radius(radius));
        }
        let mut rng =
            (centre.to_array().iter()).fold(Rng::new(0), |rng, it| rng.fork(it.to_bits()));
        Ok(Self {
            centre,
            radius,
            push: 12.0,
            seed: rng.next_u64(),
            debris: 0,
        })
    }

    /// Sets the speed that it gives a small body at its centre, in metres a second.
    pub fn with_push(self, push: f32) -> Result<Self, ExplosionError> {
        let is_valid = (0.0..=Self::MAX_PUSH).contains(&push);
        is_valid
            .then_some(Self { push, ..self })
            .ok_or(ExplosionError::Push(push))
    }

    /// Sets the seed of the crater's shape and of the debris.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Throws up to this many of the carved voxels.
    #[must_use]
    pub fn with_debris(self, debris: u8) -> Self {
        Self { debris, ..self }
    }

    /// Where it is, as a `Transform` would say.
    pub fn centre(self) -> Vec3 {
        self.centre
    }

    /// How far it carves at most. It carves three quarters of that at least.
    pub fn radius(self) -> f32 {
        self.radius
    }

    /// See [`Self::with_push`].
    pub fn push(self) -> f32 {
        self.push
    }

    /// See [`Self::with_seed`].
    pub fn seed(self) -> u64 {
        self.seed
    }

    /// The columns that must be loaded to carve it: one block more than it reaches, for a torch on
    /// a wall that goes.
    pub(super) fn columns(self, world: &VoxelWorld) -> impl Iterator<Item = ColumnPos> + use<> {
        let [first, last] = [-1.0, 1.0].map(|side| {
            world
                .cell_at(self.centre + side * (self.radius + 1.0))
                .with_y(0)
                >> 4_i32
        });
        let columns = cells_between(first, last).map(|it| ColumnPos::new(it.x, it.z));
        columns.filter(|it| it.is_in_world())
    }

    /// Says whether a step from the centre ends within the crater.
    fn crater(self) -> impl Fn(Vec3) -> bool {
        let mut rng = Rng::new(self.seed);
        let waves = [3.0, 4.0, 6.0, 9.0].map(|frequency| {
            let way = Vec3::from_array([(); 3].map(|()| rng.unit() - 0.5));
            (way.normalize_or(Vec3::X) * frequency, rng.unit() * TAU)
        });
        move |step| {
            let (way, distance) = (step.normalize_or_zero(), step.length() / self.radius);
            let dent = || {
                let sum: f32 = (waves.iter())
                    .map(|&(wave, phase)| libm::sinf(wave.dot(way) + phase))
                    .sum();
                (0.5 + sum / 5.0).clamp(0.0, 1.0)
            };
            distance <= 1.0 - ROUGHNESS || distance <= 1.0 && distance <= 1.0 - ROUGHNESS * dent()
        }
    }
}

impl VoxelWorld {
    /// Breaks the breakable blocks in the crater of `explosion`, and those that rested on them, and
    /// returns what they were. If a column within its reach is not loaded, nothing changes.
    pub fn carve(&mut self, explosion: Explosion) -> Result<Vec<(IVec3, BlockId)>, EditError> {
        if let Some(missing) = explosion
            .columns(self)
            .find(|&it| self.column(it).is_none())
        {
            return Err(EditError::NotLoaded(missing));
        }
        let (centre, holds) = (explosion.centre, explosion.crater());
        let [first, last] = [-1.0, 1.0].map(|side| self.cell_at(centre + side * explosion.radius));
        let gives_way = |world: &Self, cell| {
            (world.block_within(cell))
                .is_some_and(|it| it != BlockId::AIR && world.blocks()[it].breakable)
        };
        let mut carved = Vec::new();
        for cell in cells_between(first, last) {
            if !holds(self.corner_of(cell) - centre + 0.5) || !gives_way(self, cell) {
                continue;
            }
            for (cell, air) in self.plan_breaking(cell) {
                if gives_way(self, cell) {
                    carved.push((cell, self.set_block(cell, air)?));
                }
            }
        }
        Ok(carved)
    }
}

impl VoxelGrid {
    /// Empties the cells in the crater of `explosion`, when the grid is at `place`, and returns
    /// what they held. Unbreakable blocks stay. To let loose parts go, call [`Self::split_off`].
    pub fn carve(&mut self, place: &GlobalTransform, explosion: Explosion) -> Vec<(IVec3, Voxel)> {
        let to_local = place.affine().inverse();
        let centre = to_local.transform_point3(explosion.centre);
        let rows = to_local.matrix3.transpose();
        let reach = Vec3::from_array([0, 1, 2].map(|it| rows.col(it).length())) * explosion.radius;
        let first = self.cell_at(centre - reach).max(IVec3::ZERO);
        let last = self.cell_at(centre + reach).min(self.size() - 1);
        let holds = explosion.crater();
        let carved: Vec<_> = cells_between(first, last)
            .filter_map(|cell| Some((cell, self.get(cell)?)))
            .filter(|&(_, it)| !matches!(it, Voxel::Block(id) if !self.blocks()[id].breakable))
            .filter(|&(cell, _)| {
                holds(place.transform_point(self.middle_of(cell)) - explosion.centre)
            })
            .collect();
        for &(cell, _) in &carved {
            _ = self.set(cell, None);
        }
        carved
    }
}
