//! What Minecraft's blocks become, by rules written in RON.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    path::Path,
    sync::{Arc, LazyLock},
};

use playfield_core::ron_file::{RonError, RonFile};
use serde::Deserialize;

use crate::{Blocks, Voxel};

const STAND_IN: [u8; 3] = [0xc4, 0x5e, 0xc4];

/// Each placeholder of a target, with what it becomes for a block that has a property and value.
const PLACEHOLDERS: &[(&str, &[(&str, &str, &str)])] = &[
    ("{top}", &[("half", "top", ".top"), ("type", "top", ".top")]),
    ("{upper}", &[("half", "upper", ".upper")]),
    ("{open}", &[("open", "true", ".open")]),
    (
        "{facing}",
        &[
            ("facing", "east", ".east"),
            ("facing", "south", ".south"),
            ("facing", "west", ".west"),
        ],
    ),
    (
        "{back}",
        &[
            ("facing", "west", ".east"),
            ("facing", "north", ".south"),
            ("facing", "east", ".west"),
        ],
    ),
];

/// A block state as Minecraft writes it: `minecraft:oak_stairs[facing=east,half=top]`.
#[derive(Debug, Clone)]
pub(super) struct ForeignBlock {
    /// Without the namespace `minecraft`, which is implied.
    name: String,
    properties: BTreeMap<String, String>,
}

impl ForeignBlock {
    pub fn parse(text: &str) -> Self {
        let text = text.trim().to_lowercase();
        let (name, list) = text.split_once('[').unwrap_or((&text, ""));
        let properties = list
            .trim_end_matches(']')
            .split_terminator(',')
            .map(|pair| {
                let (property, value) = pair.split_once('=').unwrap_or((pair, ""));
                (property.trim().into(), value.trim().into())
            });
        Self {
            name: name.trim_end().trim_start_matches("minecraft:").into(),
            properties: properties.collect(),
        }
    }

    pub fn full_name(&self) -> String {
        match self.name.contains(':') {
            true => self.name.clone(),
            false => format!("minecraft:{}", self.name),
        }
    }

    fn has(&self, property: &str, value: &str) -> bool {
        self.properties.get(property).is_some_and(|it| it == value)
    }

    /// Whether it has the properties of `pattern` and its name, in which `*` stands for any text.
    fn matches(&self, pattern: &Self) -> bool {
        let is_named = match pattern.name.split_once('*') {
            Some((start, end)) => {
                (self.name.strip_prefix(start)).is_some_and(|it| it.ends_with(end))
            }
            None => self.name == pattern.name,
        };
        is_named
            && pattern
                .properties
                .iter()
                .all(|(it, value)| self.has(it, value))
    }

    /// `target` with its placeholders filled in.
    fn key_from(&self, target: &str) -> String {
        (PLACEHOLDERS.iter()).fold(target.into(), |key: String, (placeholder, cases)| {
            let case = cases.iter().find(|it| self.has(it.0, it.1));
            key.replace(placeholder, case.map_or("", |it| it.2))
        })
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Spec {
    built_in: bool,
    stand_in: Option<String>,
    blocks: BTreeMap<String, Option<String>>,
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            built_in: true,
            stand_in: None,
            blocks: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone)]
struct Rule {
    pattern: ForeignBlock,
    /// `None` leaves the world as it is.
    target: Option<String>,
}

/// Says which block or colour each block of a schematic becomes. The default is the built-in
/// mapping, which `docs/import.md` describes.
#[derive(Debug, Clone)]
pub struct BlockMapping {
    /// The first that matches counts.
    rules: Arc<[Rule]>,
    stand_in: Option<String>,
}

impl Default for BlockMapping {
    fn default() -> Self {
        static BUILT_IN: LazyLock<BlockMapping> = LazyLock::new(|| {
            BlockMapping::from_ron(BlockMapping::BUILT_IN, &Blocks::default())
                .expect("the built-in mapping is valid")
        });
        BUILT_IN.clone()
    }
}

impl BlockMapping {
    /// The text of the built-in mapping.
    pub const BUILT_IN: &str = include_str!("../../content/minecraft.ron");

    /// Reads the mapping at `path`, whose targets must be among `blocks`.
    pub fn load(path: impl AsRef<Path>, blocks: &Blocks) -> Result<Self, RonError> {
        let path = path.as_ref();
        super::plain_file_length(path).map_err(|error| RonError::in_file(path, error))?;
        Self::parse(&RonFile::read(path)?, blocks)
    }

    /// Reads a mapping held in the program.
    pub fn from_ron(text: &str, blocks: &Blocks) -> Result<Self, RonError> {
        Self::parse(&RonFile::new("block mapping", text), blocks)
    }

    fn parse(file: &RonFile, blocks: &Blocks) -> Result<Self, RonError> {
        let spec: Spec = file.parse()?;
        let mistake = |text: &str, cause: &str| {
            let cause = format!("`{:.80}` {cause}", text.escape_debug().to_string());
            Err(file.error_near(&[&format!("{text:?}")], cause))
        };
        let plain = ForeignBlock::parse("");
        for target in spec.blocks.values().flatten().chain(&spec.stand_in) {
            if Voxel::from_key(&plain.key_from(target), blocks).is_err() {
                return mistake(target, "is neither a block nor a colour like \"#7fb238\"");
            }
        }

        let mut rules = Vec::new();
        for (patterns, target) in &spec.blocks {
            for pattern in patterns.split('|').map(ForeignBlock::parse) {
                let is_odd = |it: char| !it.is_alphanumeric() && !"_.:/-*".contains(it);
                if pattern.name.is_empty()
                    || pattern.name.contains(is_odd)
                    || pattern.name.matches('*').count() > 1
                    || pattern.properties.values().any(String::is_empty)
                {
                    return mistake(patterns, "is not like `oak_log | *_slab[type=top]`");
                }
                let target = target.clone();
                rules.push(Rule { pattern, target });
            }
        }
        rules.sort_by_key(|Rule { pattern, .. }| {
            let detail = (pattern.name.len(), pattern.properties.len());
            (pattern.name.contains('*'), Reverse(detail))
        });
        if spec.built_in {
            rules.extend_from_slice(&Self::default().rules);
        }
        Ok(Self {
            rules: rules.into(),
            stand_in: spec.stand_in,
        })
    }

    /// What a cell holds for `block`. `None` if no rule matches, or `blocks` lacks its target.
    pub(super) fn voxel_for(&self, block: &ForeignBlock, blocks: &Blocks) -> Option<Option<Voxel>> {
        match &self
            .rules
            .iter()
            .find(|it| block.matches(&it.pattern))?
            .target
        {
            Some(target) => Voxel::from_key(&block.key_from(target), blocks)
                .ok()
                .map(Some),
            None => Some(None),
        }
    }

    pub(super) fn stand_in(&self, blocks: &Blocks) -> Voxel {
        let own = (self.stand_in.as_ref()).and_then(|key| Voxel::from_key(key, blocks).ok());
        own.unwrap_or(Voxel::Colour(STAND_IN))
    }
}
