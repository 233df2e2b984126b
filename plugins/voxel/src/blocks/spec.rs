use std::collections::{BTreeMap, HashSet};

use bevy::color::Srgba;
use playfield_core::ron_file::{RonError, RonFile, within};
use serde::{Deserialize, Deserializer, de::Error};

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
}

impl Tiles {
    /// The tiles of the top, the sides and the bottom.
    pub fn faces(&self) -> [Option<&str>; 3] {
        [&self.top, &self.side, &self.bottom].map(|own| own.as_deref().or(self.all.as_deref()))
    }
}

/// One kind of block, as a spec defines it. Only `key` is required.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// What commands, recipes and saves call it: lower-case letters, digits, `_`, `.` or `:`.
    #[serde(deserialize_with = "key")]
    pub key: String,
    /// What players see it called. Default: the key.
    #[serde(default)]
    pub name: String,
    /// Whether bodies and aim stop at it. A block that does not collide can be built over.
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
    occlusion: Option<Occlusion>,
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
}

impl Block {
    /// What it hides. Unless the spec says otherwise: `Full` if opaque, `None` if cut out, `Self`
    /// if blended.
    pub fn occlusion(&self) -> Occlusion {
        self.occlusion.unwrap_or(match self.pass {
            Pass::Opaque => Occlusion::Full,
            Pass::Cutout => Occlusion::None,
            Pass::Blended => Occlusion::Own,
        })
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

fn key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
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
    /// Air first, then the file's own.
    pub blocks: Vec<Block>,
    /// Each key that was renamed or removed, with the key of the block that takes its place.
    #[serde(default)]
    pub migrations: BTreeMap<String, String>,
}

impl Spec {
    pub fn parse(file: &RonFile) -> Result<Self, RonError> {
        let mut spec: Self = file.parse()?;
        spec.blocks.insert(0, Block::air());
        for block in spec.blocks.iter_mut().filter(|it| it.name.is_empty()) {
            block.name.clone_from(&block.key);
        }

        let mut keys = HashSet::new();
        for block in &spec.blocks {
            let key = &block.key;
            let cause = if !keys.insert(key) {
                match key.as_str() {
                    "air" => "is built in and cannot be defined",
                    _ => "is defined twice",
                }
            } else if block.occlusion() == Occlusion::Full && block.pass != Pass::Opaque {
                "can be seen through, so its occlusion cannot be `Full`"
            } else {
                continue;
            };
            return Err(file.error_near(&["key", &format!("{key:?}")], format!("`{key}` {cause}")));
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
