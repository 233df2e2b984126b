//! A catalog as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Items, kinds of container and recipes, before they are checked.
#[derive(Deserialize, Debug, Clone, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct CatalogSpec {
    /// At most 65,535.
    pub items: Vec<Item>,
    /// At most 65,535.
    pub containers: Vec<ContainerKind>,
    /// No two may fit the same grid.
    pub recipes: Vec<RecipeSpec>,
}

/// A kind of item. Only `key` is required.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Item {
    /// What recipes, commands and saves call it.
    pub key: String,
    /// What players see it called. Default: the key.
    pub name: String,
    /// The most in one slot. Default 64.
    pub stack: u16,
    /// By which containers accept it.
    pub tags: Vec<String>,
}

impl Default for Item {
    fn default() -> Self {
        Self {
            key: String::new(),
            name: String::new(),
            stack: 64,
            tags: Vec::new(),
        }
    }
}

/// A kind of container, with its rules. Only `key` is required.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct ContainerKind {
    /// What the game and saves call it.
    pub key: String,
    /// From 1, the default, to 4,096.
    pub slots: u16,
    /// Slots in a row, if it is a crafting grid. A click in a grid puts down one item.
    pub grid: Option<u16>,
    /// The keys or tags of the only items that it takes. Default: it takes any.
    pub accepts: Vec<String>,
    /// The most in one slot, if that is less than the item's own limit.
    pub stack: Option<u16>,
    /// Players' clicks only take from it, as from a furnace's output.
    pub take_only: bool,
}

impl Default for ContainerKind {
    fn default() -> Self {
        Self {
            key: String::new(),
            slots: 1,
            grid: None,
            accepts: Vec::new(),
            stack: None,
            take_only: false,
        }
    }
}

/// A way to make something. It has either `shape` and `legend`, or `shapeless`.
#[derive(Deserialize, Debug, Clone, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct RecipeSpec {
    /// Rows of letters, with spaces for gaps. It fits anywhere in a grid, and mirrored.
    pub shape: Vec<String>,
    /// The item for each letter.
    pub legend: BTreeMap<char, String>,
    /// An item for each cell, in any order.
    pub shapeless: Vec<String>,
    /// The item, and how many.
    pub makes: (String, u16),
}
