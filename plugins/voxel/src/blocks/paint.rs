//! Paints: plain cubes whose colours are given out while the game runs, under keys like `#ff8800`.
//!
//! Their ids follow the spec's and are there from the start, so that no table by id has to grow.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::ron_file::RonFile;

use super::{Block, BlockId, Blocks};

const WHITE: [u8; 3] = [255; 3];

/// The colours that have been given out, in the order of their ids. The first is white.
#[derive(Debug, Clone)]
pub(super) struct Paints {
    pub blocks: Vec<Block>,
    places: HashMap<[u8; 3], usize>,
}

impl Default for Paints {
    fn default() -> Self {
        let spec = r#"(key: "paint", name: "Paint", break_time: 0.6)"#;
        let mut white: Block = RonFile::new("paint", spec).parse().expect("paint is valid");
        white.key = key_of(WHITE);
        white.family = key_of(WHITE);
        Self {
            blocks: vec![white],
            places: [(WHITE, 0)].into(),
        }
    }
}

impl Paints {
    /// What stands for every paint in all but colour.
    pub fn white(&self) -> &Block {
        &self.blocks[0]
    }

    fn add(&mut self, colour: [u8; 3]) {
        self.places.entry(colour).or_insert(self.blocks.len());
        self.blocks.push(Block {
            key: key_of(colour),
            colour: Srgba::from_u8_array_no_alpha(colour),
            ..self.white().clone()
        });
    }

    fn nearest(&self, colour: [u8; 3]) -> usize {
        let widen = |it: [u8; 3]| IVec3::from_array(it.map(i32::from));
        // The eye is keenest for green.
        let distance = |other| {
            (widen(other) - widen(colour))
                .map(|it| it * it)
                .dot([2, 4, 3].into())
        };
        let rated = self
            .places
            .iter()
            .map(|(&it, &place)| (distance(it), place));
        rated.min().map_or(0, |(_, place)| place)
    }
}

fn key_of([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colour that a key like `#ff8800` or `#f80` stands for.
pub(crate) fn colour_of_key(key: &str) -> Option<[u8; 3]> {
    let digits = key.strip_prefix('#')?;
    let is_opaque =
        matches!(digits.len(), 3 | 6) && digits.bytes().all(|it| it.is_ascii_hexdigit());
    let colour = Srgba::hex(digits).ok().filter(|_| is_opaque)?;
    Some(colour.to_u8_array_no_alpha())
}

impl Blocks {
    /// How many colours of paint a world can hold.
    pub const MAX_PAINTS: usize = 4096;

    /// The paint of an sRGB colour, which gets an id if it has none. Once all ids are given out,
    /// the paint nearest in colour.
    ///
    /// In a running app use [`VoxelWorld::paint`](crate::VoxelWorld::paint), whose colours are
    /// saved and sent.
    pub fn paint(&mut self, colour: [u8; 3]) -> BlockId {
        if self.painted(colour).is_none() && self.paints.blocks.len() < Self::MAX_PAINTS {
            Arc::make_mut(&mut self.paints).add(colour);
        }
        (self.painted(colour)).unwrap_or_else(|| self.paint_id(self.paints.nearest(colour)))
    }

    /// Whether `id` is a paint, and so no block of the spec.
    pub fn is_paint(&self, id: BlockId) -> bool {
        usize::from(id.0) >= self.table.blocks.len()
    }

    /// The colours of the paints that have been given out, in the order of their ids.
    pub fn paints(&self) -> impl ExactSizeIterator<Item = [u8; 3]> {
        (self.paints.blocks.iter()).map(|it| it.colour.to_u8_array_no_alpha())
    }

    /// The paint of exactly this colour, if there is one.
    pub(crate) fn painted(&self, colour: [u8; 3]) -> Option<BlockId> {
        Some(self.paint_id(*self.paints.places.get(&colour)?))
    }

    pub(crate) fn shares_paints_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.paints, &other.paints)
    }

    /// Takes another's [`Self::paints`] in place of its own.
    #[cfg(feature = "net")]
    pub(crate) fn set_paints(&mut self, colours: &[[u8; 3]]) {
        let mut paints = Paints::default();
        let after_white = colours.iter().take(Self::MAX_PAINTS).skip(1);
        after_white.for_each(|&colour| paints.add(colour));
        self.paints = paints.into();
    }

    fn paint_id(&self, place: usize) -> BlockId {
        BlockId((self.table.blocks.len() + place) as u16)
    }
}
