//! The land past the view distance, as tiles of heights that coarsen with distance.

#[cfg(feature = "net")]
mod packing;
mod panorama;
mod survey;
mod tile;

use std::{sync::Arc, time::Duration};

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::prelude::*;

pub(crate) use survey::{Surveyor, plugin as survey_plugin};
pub use tile::Top;
pub(crate) use tile::{TILE_CELLS, Tile, TileId, cell_size};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Horizon>()
        .add_settings::<HorizonSettings>("voxel.horizon");
}

/// The settings `voxel.horizon`.
#[derive(Resource, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub struct HorizonSettings {
    /// How far the land is drawn past the view distance, with less detail. 0 draws none.
    #[reflect(@Limits(0.0, 4096.0), @Unit("blocks"))]
    pub distance: u32,
    /// How many of its own widths away a cell of far land is when a finer one takes over.
    #[reflect(@Limits(32.0, 128.0), @Unit("cells"))]
    pub detail: u32,
}

impl Default for HorizonSettings {
    fn default() -> Self {
        Self {
            distance: 0,
            detail: 96,
        }
    }
}

impl HorizonSettings {
    /// The furthest [`Self::distance`].
    pub const MAX_DISTANCE: u32 = 4096;
    /// What the furthest distance takes at the least detail.
    pub(crate) const MAX_LEVELS: u8 = 6;

    /// The same, within its limits.
    pub(crate) fn clamped(self) -> Self {
        Self {
            distance: self.distance.min(Self::MAX_DISTANCE),
            detail: self.detail.clamp(32, 128),
        }
    }

    /// How far the cells of `level` are drawn, in blocks.
    pub(crate) fn reach(self, level: u8) -> i32 {
        let Self { distance, detail } = self.clamped();
        (2 * detail as i32 * cell_size(level)).min(distance as i32)
    }

    pub(crate) fn levels(self) -> u8 {
        let distance = self.clamped().distance as i32;
        let last = (0..Self::MAX_LEVELS).find(|&level| self.reach(level) == distance);
        last.filter(|_| distance > 0).map_or(0, |last| last + 1)
    }
}

/// On a [`VoxelAnchor`](crate::VoxelAnchor): its horizon, in place of the settings.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct OwnHorizon(pub HorizonSettings);

pub(crate) struct Held {
    pub tile: Arc<Tile>,
    /// The [`Horizon::epoch`] in which it last changed.
    pub version: u64,
    /// When its first version came.
    pub arrived: Duration,
}

/// What is known of the land round each anchor, out to `voxel.horizon.distance`.
#[derive(Resource, Default)]
pub struct Horizon {
    pub(crate) tiles: HashMap<TileId, Held>,
    /// Counts every change.
    pub(crate) epoch: u64,
    pub(crate) last_arrival: Option<Duration>,
}

impl Horizon {
    /// The finest sample for a block's X and Z, with the width in blocks of the cell that it stands
    /// for.
    pub fn top_at(&self, spot: IVec2) -> Option<(Top, u32)> {
        (0..HorizonSettings::MAX_LEVELS).find_map(|level| {
            let id = TileId::holding(spot, level);
            let top = self.tiles.get(&id)?.tile.tops()[id.index_of(spot)];
            Some((top, cell_size(level) as u32))
        })
    }

    /// The memory that its samples take.
    pub fn bytes(&self) -> usize {
        self.tiles.len() * size_of::<Tile>()
    }

    pub(crate) fn insert(&mut self, id: TileId, tile: Tile, now: Duration) {
        self.epoch += 1;
        let arrived = self.tiles.get(&id).map_or(now, |it| it.arrived);
        self.last_arrival = self.last_arrival.max(Some(arrived));
        self.tiles.insert(
            id,
            Held {
                tile: Arc::new(tile),
                version: self.epoch,
                arrived,
            },
        );
    }

    pub(crate) fn remove(&mut self, id: TileId) {
        self.epoch += 1;
        self.tiles.remove(&id);
    }

    #[cfg(feature = "net")]
    pub(crate) fn clear(&mut self) {
        self.epoch += 1;
        self.tiles.clear();
    }
}
