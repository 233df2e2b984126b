use bevy::prelude::*;

use super::{HorizonSettings, TileId};
use crate::WORLD_RADIUS;

/// How far an anchor strays before its tiles are chosen again, in blocks.
const SLACK: i32 = 24;
/// Tiles are made this far before they are seen, so that they are there in time.
const LEAD: i32 = SLACK + 64;

/// The tiles that one anchor needs.
#[derive(Default)]
pub(super) struct Panorama {
    chosen_for: Option<(IVec2, HorizonSettings)>,
    /// The coarsest level first, as finer ones need it; and in a level, the nearest first.
    pub tiles: Vec<TileId>,
}

impl Panorama {
    /// Follows the anchor. If its tiles were chosen again, returns those that it had.
    pub fn move_to(&mut self, spot: IVec2, settings: HorizonSettings) -> Option<Vec<TileId>> {
        let spot = spot.clamp(IVec2::splat(-WORLD_RADIUS), IVec2::splat(WORLD_RADIUS));
        let is_near = |centre: IVec2| {
            (centre - spot).as_i64vec2().length_squared() <= i64::from(SLACK * SLACK)
        };
        if self
            .chosen_for
            .is_some_and(|it| is_near(it.0) && it.1 == settings)
        {
            return None;
        }
        self.chosen_for = Some((spot, settings));
        let levels = (0..settings.levels()).rev();
        let tiles = levels.flat_map(|level| within(spot, level, settings.reach(level) + LEAD));
        Some(std::mem::replace(&mut self.tiles, tiles.collect()))
    }
}

fn within(centre: IVec2, level: u8, radius: i32) -> Vec<TileId> {
    let [first, last] = [-radius, radius].map(|it| TileId::holding(centre + it, level));
    let gap = |id: &TileId| {
        let nearest = centre.clamp(id.corner(), id.corner() + TileId::width(level));
        nearest.distance_squared(centre)
    };
    let square =
        (first.z..=last.z).flat_map(|z| (first.x..=last.x).map(move |x| TileId { level, x, z }));
    let mut tiles: Vec<_> = square.filter(|id| gap(id) <= radius * radius).collect();
    tiles.sort_by_cached_key(gap);
    tiles
}
