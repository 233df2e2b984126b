use bevy::prelude::*;

use super::{StreamingSettings, VoxelAnchor};
use crate::{ColumnPos, ColumnSet, coords::APRON};

/// The columns that an anchor needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Area {
    centre: ColumnPos,
    radius: i32,
    margin: i32,
}

impl Area {
    pub fn round(position: IVec3, anchor: VoxelAnchor, settings: &StreamingSettings) -> Self {
        Self {
            centre: ColumnPos::of(position),
            radius: anchor.radius.unwrap_or(settings.view_distance).clamp(1, 64) as i32,
            margin: settings.unload_margin.min(16) as i32,
        }
    }

    /// Whether `column` is needed to draw all within `radius` of any point of the centre column.
    fn reaches(self, column: ColumnPos, radius: i32) -> bool {
        let gap = |a: i32, b: i32| i64::from(a.abs_diff(b).saturating_sub(APRON as u32 + 1));
        let (x, z) = (gap(column.x, self.centre.x), gap(column.z, self.centre.z));
        x * x + z * z < i64::from(radius * radius)
    }
}

/// The columns that one anchor, or one player, has and still wants.
#[derive(Default)]
pub(crate) struct Interest {
    area: Option<Area>,
    held: ColumnSet,
    /// The nearest is last.
    wanted: Vec<ColumnPos>,
}

impl Interest {
    /// Follows the anchor, and returns the held columns that it has left behind.
    pub fn move_to(&mut self, area: Area) -> Vec<ColumnPos> {
        if self.area.replace(area) == Some(area) {
            return Vec::new();
        }
        let needed = (area.centre.square(area.radius + APRON))
            .filter(|&column| area.reaches(column, area.radius) && column.is_in_world());
        self.wanted = needed.filter(|it| !self.held.contains(it)).collect();
        self.wanted.sort_by_key(|column| {
            let offset = IVec2::new(column.x - area.centre.x, column.z - area.centre.z);
            -offset.length_squared()
        });
        let left = |column: &ColumnPos| !area.reaches(*column, area.radius + area.margin);
        self.held.extract_if(left).collect()
    }

    pub fn take_nearest(&mut self) -> Option<ColumnPos> {
        let nearest = self.wanted.pop()?;
        self.held.insert(nearest);
        Some(nearest)
    }

    pub fn is_met(&self) -> bool {
        self.wanted.is_empty()
    }

    pub fn held(&self) -> usize {
        self.held.len()
    }

    pub fn into_held(self) -> ColumnSet {
        self.held
    }
}

#[cfg(feature = "net")]
impl Interest {
    /// Offers the nearest `count` wanted columns to `take`, and holds those that it accepts.
    pub fn offer_nearest(&mut self, count: usize, mut take: impl FnMut(ColumnPos) -> bool) {
        for at in (0..self.wanted.len()).rev().take(count) {
            if take(self.wanted[at]) {
                self.held.insert(self.wanted.remove(at));
            }
        }
    }

    pub fn holds(&self, column: ColumnPos) -> bool {
        self.held.contains(&column)
    }
}
