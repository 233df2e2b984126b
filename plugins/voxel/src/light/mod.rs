//! Sky light and block light, each from 0 to 15.
//!
//! Light loses a level at each step, except that sky light goes down for nothing. Blocks that hide
//! all their neighbours' faces stop it.

mod flood;
mod repair;

use std::sync::Arc;

use bevy::prelude::*;
use fearless_simd::{prelude::*, u8x32};

pub(crate) use repair::{Repair, RepairColumn};

use crate::{
    coords::{SIDE, VOLUME, cell_of},
    storage::Nibbles,
};

/// The brightest level.
pub const MAX_LIGHT: u8 = 15;

/// The light in one cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Light {
    /// From the sky, whatever the time of day.
    pub sky: u8,
    /// From blocks that glow.
    pub block: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    Sky,
    Block,
}

/// One channel's levels in one section.
#[derive(Clone)]
pub(crate) enum Levels {
    Uniform(u8),
    Mixed(Arc<Nibbles>),
}

impl Levels {
    #[inline(always)]
    fn from_cells(levels: &[u8; VOLUME]) -> Self {
        match levels
            .iter()
            .fold(0, |differing, level| differing | level ^ levels[0])
        {
            0 => Self::Uniform(levels[0]),
            _ => Self::Mixed(Arc::new(Nibbles::pack(levels))),
        }
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> u8 {
        match self {
            Self::Uniform(level) => *level,
            Self::Mixed(levels) => levels.get(cell),
        }
    }

    /// The levels of cells `32 * run` onwards.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, run: usize) -> u8x32<S> {
        match self {
            Self::Uniform(level) => u8x32::splat(simd, *level),
            Self::Mixed(levels) => levels.run(simd, run),
        }
    }

    fn set(&mut self, cell: usize, level: u8) {
        match self {
            Self::Uniform(all) => {
                let mut levels = Nibbles::filled(*all);
                levels.set(cell, level);
                *self = Self::Mixed(Arc::new(levels));
            }
            Self::Mixed(levels) => Arc::make_mut(levels).set(cell, level),
        }
    }
}

impl PartialEq for Levels {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Uniform(ours), Self::Uniform(theirs)) => ours == theirs,
            (Self::Mixed(ours), Self::Mixed(theirs)) => ours == theirs,
            (Self::Uniform(all), Self::Mixed(each)) | (Self::Mixed(each), Self::Uniform(all)) => {
                **each == Nibbles::filled(*all)
            }
        }
    }
}

/// The light of one column. Cloning copies no cells.
#[derive(Clone, PartialEq)]
pub struct ColumnLight(Box<[[Levels; 2]]>);

impl ColumnLight {
    /// The light at `position`, whose X and Z count modulo 16. Above and below the world is open
    /// sky.
    #[inline(always)]
    pub fn get(&self, position: IVec3) -> Light {
        let ([sky, block], cell) = (self.section(position.y >> 4), cell_of(position));
        Light {
            sky: sky.get(cell),
            block: block.get(cell),
        }
    }

    /// The memory that the column's light takes.
    pub fn bytes(&self) -> usize {
        let levels = self.0.as_flattened();
        let mixed = levels.iter().filter(|it| matches!(it, Levels::Mixed(_)));
        let each = 2 * size_of::<usize>() + size_of::<Nibbles>();
        size_of::<Self>() + size_of_val(levels) + mixed.count() * each
    }

    /// Both channels of the section at height `y`, in sections.
    #[inline(always)]
    pub(crate) fn section(&self, y: i32) -> &[Levels; 2] {
        static OPEN_SKY: [Levels; 2] = [Levels::Uniform(MAX_LIGHT), Levels::Uniform(0)];
        self.0.get(y as usize).unwrap_or(&OPEN_SKY)
    }

    /// A bit for each section that is lit differently in `other`.
    pub(crate) fn differing_sections(&self, other: &Self) -> u64 {
        let pairs = self.0.iter().zip(&other.0).enumerate();
        pairs.map(|(y, (a, b))| u64::from(a != b) << y).sum()
    }

    #[inline(always)]
    fn levels(&mut self, channel: Channel, y: i32) -> &mut Levels {
        &mut self.0[y as usize / SIDE][channel as usize]
    }
}
