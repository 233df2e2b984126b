//! Mends the light round one changed block, visiting only the cells that it affects.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Channel, ColumnLight, MAX_LIGHT};
use crate::{
    Blocks, Column,
    blocks::Traits,
    coords::{cell_of, neighbour_of},
    mesh::{Face, StaleSections},
};

/// One of the nine columns round the change, whose light was right before it.
pub(crate) struct RepairColumn<'a> {
    pub blocks: &'a Column,
    pub light: &'a mut ColumnLight,
}

/// Positions are relative to the middle column. A change in it alters light at most 14 blocks
/// away, and the search looks two further, so it never leaves the nine.
pub(crate) struct Repair<'a> {
    blocks: &'a Blocks,
    columns: [RepairColumn<'a>; 9],
    height: i32,
    /// The meshes that show a cell whose light was written.
    pub stale: StaleSections,
    /// How many cells were written, as a measure of the work done.
    pub writes: usize,
}

impl<'a> Repair<'a> {
    pub fn new(blocks: &'a Blocks, columns: [RepairColumn<'a>; 9], height: i32) -> Self {
        Self {
            blocks,
            columns,
            height,
            stale: StaleSections::default(),
            writes: 0,
        }
    }

    /// Mends the light after the block at `changed`, which had the traits `before`, was replaced.
    pub fn mend(&mut self, changed: IVec3, before: Traits) {
        let after = self.traits(changed);
        if before.is_opaque() != after.is_opaque() {
            self.mend_channel(Channel::Sky, changed);
        }
        if before.is_opaque() != after.is_opaque() || before.light != after.light {
            self.mend_channel(Channel::Block, changed);
        }
    }

    fn mend_channel(&mut self, channel: Channel, changed: IVec3) {
        // Darkens all that may have been lit through the change, and notes the light round that.
        let mut darkened = vec![(changed, self.level(channel, changed))];
        let mut shining = VecDeque::new();
        self.set_level(channel, changed, 0);
        let mut next = 0;
        while let Some(&(cell, level)) = darkened.get(next) {
            next += 1;
            for (neighbour, passed) in self.steps(channel, cell, level) {
                match self.level(channel, neighbour) {
                    0 => {}
                    found if found == passed => {
                        self.set_level(channel, neighbour, 0);
                        darkened.push((neighbour, found));
                    }
                    _ => shining.push_back(neighbour),
                }
            }
        }

        for (cell, _) in darkened {
            let own = self.source(channel, cell);
            if own > 0 {
                self.set_level(channel, cell, own);
                shining.push_back(cell);
            }
        }
        while let Some(cell) = shining.pop_front() {
            let level = self.level(channel, cell);
            for (neighbour, passed) in self.steps(channel, cell, level) {
                if self.level(channel, neighbour) < passed && !self.traits(neighbour).is_opaque() {
                    self.set_level(channel, neighbour, passed);
                    shining.push_back(neighbour);
                }
            }
        }
    }

    /// The neighbours of `cell`, each with what it would get of `level`.
    fn steps(
        &self,
        channel: Channel,
        cell: IVec3,
        level: u8,
    ) -> impl Iterator<Item = (IVec3, u8)> + use<> {
        let height = self.height;
        Face::ALL.into_iter().filter_map(move |face| {
            let neighbour = cell + face.normal();
            let free = channel == Channel::Sky && face == Face::Down;
            let passed = level.saturating_sub(u8::from(!free));
            (0..height)
                .contains(&neighbour.y)
                .then_some((neighbour, passed))
        })
    }

    /// The light that `cell` has without any neighbour.
    fn source(&self, channel: Channel, cell: IVec3) -> u8 {
        match channel {
            Channel::Block => self.traits(cell).light,
            Channel::Sky if cell.y == self.height - 1 && !self.traits(cell).is_opaque() => {
                MAX_LIGHT
            }
            Channel::Sky => 0,
        }
    }

    fn traits(&self, cell: IVec3) -> Traits {
        (self.blocks).traits(self.columns[neighbour_of(cell)].blocks.get(cell))
    }

    fn level(&self, channel: Channel, cell: IVec3) -> u8 {
        let light = &self.columns[neighbour_of(cell)].light;
        light.section(cell.y >> 4)[channel as usize].get(cell_of(cell))
    }

    fn set_level(&mut self, channel: Channel, cell: IVec3, level: u8) {
        let light = &mut self.columns[neighbour_of(cell)].light;
        let levels = light.levels(channel, cell.y);
        if levels.get(cell_of(cell)) != level {
            levels.set(cell_of(cell), level);
            self.stale.touch(cell, cell);
            self.writes += 1;
        }
    }
}
