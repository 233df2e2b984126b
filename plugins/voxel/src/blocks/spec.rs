use std::collections::{BTreeMap, HashSet};

use bevy::prelude::*;
use playfield_core::ron_file::{RonError, RonFile, within};
use serde::{Deserialize, Deserializer, de::Error};

use super::{
    family::{self, Fill, Part, StateSpec, Support},
    shape::{Pose, Shape},
};
use crate::mesh::Face;

pub(super) const BUILT_IN: &str = include_str!("../../content/blocks.ron");
pub(super) const MAX_STATES: usize = (1 << 16) - super::Blocks::MAX_PAINTS;

/// Which faces of its neighbours a block hides.
#[derive(Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occlusion {
    /// None, like leaves.
    None,
    /// Those of the same block, like water and glass. Written `Self` in a spec.
    #[serde(rename = "Self")]
    Own,
    /// All. Such a block also stops light.
    Full,
}

/// How a block's faces are drawn.
#[derive(Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Ignoring the tile's alpha.
    #[default]
    Opaque,
    /// With holes where the tile's alpha is under a half.
    Cutout,
    /// Mixed with what is behind by the tile's alpha.
    Blended,
}

/// The names of a block's tiles. A face without one takes `all`, or else the block's colour.
#[derive(Deserialize, Debug, Default, Clone, PartialEq, Eq)]
#[serde(default, deny_unknown_fields)]
pub struct Tiles {
    /// For every face without a tile of its own.
    pub all: Option<String>,
    /// For the top face.
    pub top: Option<String>,
    /// For the four upright faces.
    pub side: Option<String>,
    /// For the bottom face.
    pub bottom: Option<String>,
    /// For the upright face that looks at whoever placed the block, in place of `side`.
    pub front: Option<String>,
}

impl Tiles {
    /// The tiles of the top, the sides and the bottom.
    pub fn faces(&self) -> [Option<&str>; 3] {
        [&self.top, &self.side, &self.bottom].map(|own| own.as_deref().or(self.all.as_deref()))
    }
}

/// One state of one kind of block, as a spec defines it. Only `key` is required.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// What commands, recipes and saves call it: lower-case letters, digits, `_`, `.` or `:`.
    #[serde(deserialize_with = "key")]
    pub key: String,
    /// What players see it called. Default: the key.
    #[serde(default)]
    pub name: String,
    /// Whether bodies stop at it.
    #[serde(default = "yes")]
    pub collides: bool,
    /// Whether players may break it.
    #[serde(default = "yes")]
    pub breakable: bool,
    /// Seconds to break it by hand, for games that time breaking. Default 0.
    #[serde(default, deserialize_with = "within::<_, _, 0, 3600>")]
    pub break_time: f32,
    /// What it sounds like, such as `wood`, for games that have sound. Default: nothing is said.
    #[serde(default)]
    pub sound: Option<String>,
    /// How it is drawn. Default `Opaque`.
    #[serde(default)]
    pub pass: Pass,
    #[serde(default, deserialize_with = "given")]
    pub(super) occlusion: Option<Occlusion>,
    /// The light that it gives off, from 0 to 15.
    #[serde(default, deserialize_with = "within::<_, _, 0, 15>")]
    pub light: u8,
    /// The colour of faces without a tile, written `"#rrggbb"` or `"#rrggbbaa"`. Default white.
    #[serde(default, deserialize_with = "colour")]
    pub colour: Srgba,
    /// Its tiles.
    #[serde(default)]
    pub tiles: Tiles,
    /// From 0, matt, to 1, like a mirror.
    #[serde(default, deserialize_with = "within::<_, _, 0, 1>")]
    pub gloss: f32,
    /// From 0 to 1, how much its shade drifts across the land. Above 0 its top tile is also turned
    /// at random, so that no pattern shows.
    #[serde(default, deserialize_with = "within::<_, _, 0, 1>")]
    pub variation: f32,
    /// From 0 to 1, how much its top ripples like water.
    #[serde(default, deserialize_with = "within::<_, _, 0, 1>")]
    pub ripples: f32,
    /// From 0 to 1, how much the top of its shape sways in the wind.
    #[serde(default, deserialize_with = "within::<_, _, 0, 1>")]
    pub sway: f32,
    /// What it fills of its cell before it is turned. Default `Cube`.
    #[serde(default)]
    pub shape: Shape,
    /// Whether it has a state for each way that its placer may look.
    #[serde(default)]
    pub turns: bool,
    /// Whether it is upside down when placed high on a wall, or under a ceiling.
    #[serde(default)]
    pub flips: bool,
    /// The neighbour without which it cannot be placed, and with which it breaks.
    #[serde(default)]
    pub support: Option<Support>,
    /// How many cells it flows sideways as a liquid, up to 14. Default 0: it stays where it is.
    #[serde(default, deserialize_with = "within::<_, _, 0, 14>")]
    pub flows: u8,
    #[serde(default)]
    pub(super) replaceable: Option<bool>,
    #[serde(default)]
    pub(super) parts: Vec<Part>,
    #[serde(default)]
    pub(crate) used: Option<String>,
    #[serde(default)]
    pub(super) stacks_into: Option<String>,
    #[serde(default)]
    pub(super) states: Vec<StateSpec>,
    /// The key of its default state.
    #[serde(skip)]
    pub(super) family: String,
    #[serde(skip)]
    pub(crate) pose: Pose,
    #[serde(skip)]
    pub(crate) fill: Fill,
}

impl Block {
    /// What it hides. Unless the spec says otherwise: `Full` if opaque, `None` if cut out, `Self`
    /// if blended, and `None` for any shape but a cube.
    pub fn occlusion(&self) -> Occlusion {
        self.occlusion.unwrap_or(match self.pass {
            _ if self.shape != Shape::Cube => Occlusion::None,
            Pass::Opaque => Occlusion::Full,
            Pass::Cutout => Occlusion::None,
            Pass::Blended => Occlusion::Own,
        })
    }

    /// Whether placing a block in its cell replaces it. Unless the spec says otherwise, that is so
    /// for a cube that does not collide and has no use.
    pub fn is_replaceable(&self) -> bool {
        (self.replaceable)
            .unwrap_or(!self.collides && self.shape == Shape::Cube && self.used.is_none())
    }

    /// Whether it flows or ripples, and does not collide.
    pub fn is_liquid(&self) -> bool {
        !self.collides && (self.flows > 0 || self.ripples > 0.0)
    }

    /// Whether aim stops at it: it collides, has a use, or has a shape and is no liquid.
    pub fn can_be_aimed_at(&self) -> bool {
        self.collides || self.used.is_some() || self.shape != Shape::Cube && !self.is_liquid()
    }

    /// The tile on the side that is towards `face` once the block is turned.
    pub fn tile(&self, face: Face) -> Option<&str> {
        let [top, side, bottom] = self.tiles.faces();
        match face.normal() {
            way if way == self.pose.step(IVec3::Y) => top,
            way if way == self.pose.step(IVec3::NEG_Y) => bottom,
            way if way == self.pose.step(IVec3::Z) => self.tiles.front.as_deref().or(side),
            _ => side,
        }
    }

    /// As a liquid: one more than the cells that it can still flow sideways.
    pub(crate) fn level(&self) -> u8 {
        match self.fill {
            Fill::Level(level) => level,
            Fill::Source | Fill::Falling => self.flows + 1,
        }
    }

    fn air() -> Self {
        let air = r#"(key: "air", name: "Air", collides: false, occlusion: None)"#;
        RonFile::new("air", air).parse().expect("air is valid")
    }
}

fn yes() -> bool {
    true
}

/// Read as an `Option`, the variant `None` would count as no value at all.
fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Occlusion>, D::Error> {
    Occlusion::deserialize(deserializer).map(Some)
}

pub(super) fn key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let key = String::deserialize(deserializer)?;
    let allowed = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "_.:".contains(it);
    if (1..=64).contains(&key.len()) && key.chars().all(allowed) {
        return Ok(key);
    }
    Err(D::Error::custom(format!(
        "`{key:.80}` is not a key: use 1 to 64 lower-case letters, digits, `_`, `.` or `:`"
    )))
}

fn colour<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Srgba, D::Error> {
    let text = String::deserialize(deserializer)?;
    Srgba::hex(text.trim())
        .map_err(|_| D::Error::custom(format!("`{text:.80}` is not a colour like \"#7fb238\"")))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    /// Whether the built-in blocks come before the file's own.
    #[serde(default)]
    built_in: bool,
    /// Air first, then each state of the file's own.
    pub blocks: Vec<Block>,
    /// Each key that was renamed or removed, with the key of the block that takes its place.
    #[serde(default)]
    pub migrations: BTreeMap<String, String>,
}

impl Spec {
    pub fn parse(file: &RonFile) -> Result<Self, RonError> {
        let mut spec: Self = file.parse()?;
        if spec.built_in {
            let built_in: Self = RonFile::new("built-in blocks", BUILT_IN).parse()?;
            spec.blocks.splice(..0, built_in.blocks);
        }
        spec.blocks.insert(0, Block::air());
        for block in spec.blocks.iter_mut().filter(|it| it.name.is_empty()) {
            block.name.clone_from(&block.key);
        }

        let mut keys = HashSet::new();
        for block in std::mem::take(&mut spec.blocks) {
            let key = block.key.clone();
            let mistake = |cause| error_at_block(file, &key, cause);
            for state in family::unfold(block).map_err(mistake)? {
                if !keys.insert(state.key.clone()) {
                    return Err(mistake(match state.key.as_str() {
                        "air" => "`air` is built in and cannot be defined".into(),
                        key => format!("`{key}` is defined twice"),
                    }));
                }
                spec.blocks.push(state);
            }
            if keys.len() > MAX_STATES {
                return Err(too_many(file));
            }
        }
        for block in &spec.blocks {
            if let Some(stack) = block.stacks_into.as_ref().filter(|&it| !keys.contains(it)) {
                let key = &block.family;
                let cause = format!("`{key}` stacks into the unknown block `{stack:.80}`");
                return Err(error_at_block(file, key, cause));
            }
        }
        for (old, new) in &spec.migrations {
            let cause = if keys.contains(old) {
                format!("`{old}` is migrated but still defined")
            } else if !keys.contains(new) {
                format!("`{old}` migrates to the unknown block `{new}`")
            } else {
                continue;
            };
            return Err(file.error_near(&[&format!("{old:?}"), &format!("{new:?}")], cause));
        }
        Ok(spec)
    }
}

pub(super) fn too_many(file: &RonFile) -> RonError {
    file.error_near(&[], "more than the limit of 61,440 blocks and states")
}

fn error_at_block(file: &RonFile, key: &str, cause: String) -> RonError {
    // The block's states may name it too, on lines of their own.
    let exact = file.error_near(&[&format!("key: {key:?}")], &cause);
    match exact.line {
        Some(_) => exact,
        None => file.error_near(&["key", &format!("{key:?}")], cause),
    }
}
