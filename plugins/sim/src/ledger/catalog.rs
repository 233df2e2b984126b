//! A checked catalog, in which things are found by number.

use std::{collections::HashMap, ops::Index};

use bevy::platform::hash::RandomState;
use playfield_core::ron_file::{RonError, RonFile};
use serde::{Deserialize, Serialize};

use super::{CatalogSpec, ContainerKind, Item, LedgerError, RecipeSpec, Stack};

const MAX_SLOTS: u16 = 4096;
/// The longest side of a grid or a shape.
const MAX_SIDE: usize = 8;

/// An item's place in its catalog. Send these, but save keys.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(u16);

/// The place of a kind of container in its catalog.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct KindId(u16);

/// Cells without their empty border, along each row in turn.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Shape {
    width: usize,
    cells: Vec<Option<ItemId>>,
}

impl Shape {
    fn of(width: usize, cells: &[Option<ItemId>]) -> Option<Self> {
        let used = || (0..cells.len()).filter(|&it| cells[it].is_some());
        let (left, right) = (
            used().map(|it| it % width).min()?,
            used().map(|it| it % width).max()?,
        );
        let rows = used().next()? / width..=used().next_back()? / width;
        let cells = rows
            .flat_map(|row| &cells[row * width..][left..=right])
            .copied()
            .collect();
        Some(Self {
            width: right + 1 - left,
            cells,
        })
    }

    fn mirrored(&self) -> Self {
        let cells = self
            .cells
            .chunks(self.width)
            .flat_map(|row| row.iter().rev());
        Self {
            width: self.width,
            cells: cells.copied().collect(),
        }
    }

    fn heap(&self) -> Vec<ItemId> {
        let mut items: Vec<_> = self.cells.iter().flatten().copied().collect();
        items.sort_unstable();
        items
    }
}

#[derive(Debug, Clone)]
pub(super) struct Recipe {
    /// In order, one for each cell.
    pub ingredients: Vec<ItemId>,
    pub makes: Stack,
}

/// A game's items, kinds of container and recipes. Index it with an id of its own.
#[derive(Debug, Clone, Default)]
pub struct Catalog {
    items: Vec<Item>,
    item_ids: HashMap<String, ItemId>,
    kinds: Vec<ContainerKind>,
    kind_ids: HashMap<String, KindId>,
    /// For each kind, in order, the items that it takes; empty if it takes any.
    accepted: Vec<Vec<ItemId>>,
    shaped: HashMap<Shape, Stack, RandomState>,
    shapeless: HashMap<Vec<ItemId>, Stack, RandomState>,
    /// By what they make.
    recipes: HashMap<ItemId, Vec<Recipe>, RandomState>,
}

/// What is wrong, and two things to find its line by.
struct Mistake {
    field: &'static str,
    key: String,
    cause: String,
}

fn mistake_in<T>(field: &'static str, key: &str, cause: &str) -> Result<T, Mistake> {
    let (key, cause) = (key.into(), format!("`{key:.80}` {cause}"));
    Err(Mistake { field, key, cause })
}

/// In the definition of an item or a kind of container.
fn mistake<T>(key: &str, cause: &str) -> Result<T, Mistake> {
    mistake_in("key", key, cause)
}

fn number<'a, T>(
    keys: impl Iterator<Item = &'a String>,
    id: fn(u16) -> T,
) -> Result<HashMap<String, T>, Mistake> {
    let mut ids = HashMap::new();
    for (index, key) in keys.enumerate() {
        if key.is_empty() {
            return mistake(key, "is no key for an item or a container");
        } else if index >= u16::MAX.into() {
            return mistake(key, "is past the limit of 65,535");
        } else if ids.insert(key.clone(), id(index as u16)).is_some() {
            return mistake(key, "is defined twice");
        }
    }
    Ok(ids)
}

impl Catalog {
    /// Reads a [`CatalogSpec`] in RON.
    pub fn from_ron(text: &str) -> Result<Self, RonError> {
        Self::from_file(&RonFile::new("the catalog", text))
    }

    /// The same, with the file's name in errors.
    pub fn from_file(file: &RonFile) -> Result<Self, RonError> {
        Self::check(file.parse()?).map_err(|Mistake { field, key, cause }| {
            file.error_near(&[field, &format!("\"{key}\"")], cause)
        })
    }

    /// Checks one that a program has put together. The error names the key at fault.
    pub fn new(spec: CatalogSpec) -> Result<Self, String> {
        Self::check(spec).map_err(|it| it.cause)
    }

    fn check(
        CatalogSpec {
            mut items,
            containers,
            recipes,
        }: CatalogSpec,
    ) -> Result<Self, Mistake> {
        let mut by_tag = HashMap::<String, Vec<ItemId>>::new();
        let item_ids = number(items.iter().map(|it| &it.key), ItemId)?;
        for item in &mut items {
            if item.stack == 0 {
                return mistake(&item.key, "needs a stack of at least 1");
            } else if item.name.is_empty() {
                item.name.clone_from(&item.key);
            }
            for tag in item.tags.iter().chain([&item.key]) {
                by_tag
                    .entry(tag.clone())
                    .or_default()
                    .push(item_ids[&item.key]);
            }
        }
        let mut catalog = Self {
            kind_ids: number(containers.iter().map(|it| &it.key), KindId)?,
            accepted: containers
                .iter()
                .map(|it| accepted_by(it, &by_tag))
                .collect::<Result<_, _>>()?,
            kinds: containers,
            items,
            item_ids,
            ..Self::default()
        };
        // Those without a shape first, so that each shape can be held against them.
        let (heaps, shapes): (Vec<_>, _) = recipes.iter().partition(|it| it.shape.is_empty());
        heaps
            .into_iter()
            .chain(shapes)
            .try_for_each(|it| catalog.add_recipe(it))?;
        Ok(catalog)
    }

    fn add_recipe(&mut self, recipe: &RecipeSpec) -> Result<(), Mistake> {
        let RecipeSpec {
            shape,
            legend,
            shapeless,
            makes: (key, count),
        } = recipe;
        let find = |key: &String| {
            self.item(key)
                .or_else(|_| mistake_in("", key, "is not an item"))
        };
        let item = find(key)?;
        let Some(makes) = Stack::new(item, *count).filter(|_| *count <= self[item].stack) else {
            return mistake_in("makes", key, "must be made in a number from 1 to its stack");
        };
        let width = shape
            .iter()
            .map(|it| it.chars().count())
            .max()
            .unwrap_or(shapeless.len());
        if shape.is_empty() == shapeless.is_empty() || shapeless.len() > MAX_SIDE * MAX_SIDE {
            return mistake_in(
                "makes",
                key,
                "needs either a `shape`, or a `shapeless` list of up to 64",
            );
        } else if !shape.is_empty() && width.max(shape.len()) > MAX_SIDE {
            return mistake_in("makes", key, "has a shape of more than 8 by 8");
        }
        let cell = |letter| match legend.get(&letter) {
            Some(ingredient) => find(ingredient).map(Some),
            None if letter == ' ' => Ok(None),
            None => mistake_in(
                "makes",
                key,
                &format!("has `{letter}` in its shape but not in its legend"),
            ),
        };
        let letters = shape
            .iter()
            .flat_map(|row| row.chars().chain(std::iter::repeat(' ')).take(width));
        let cells = letters
            .map(cell)
            .chain(shapeless.iter().map(|it| find(it).map(Some)));
        let Some(trimmed) = Shape::of(width, &cells.collect::<Result<Vec<_>, _>>()?) else {
            return mistake_in("makes", key, "is made of nothing");
        };
        let ingredients = trimmed.heap();
        let rival = self
            .shapeless
            .get(&ingredients)
            .or(self.shaped.get(&trimmed));
        if let Some(rival) = rival {
            return mistake_in(
                "makes",
                key,
                &format!("is made in the same way as `{}`", self[rival.item].key),
            );
        }
        match shape.is_empty() {
            true => _ = self.shapeless.insert(ingredients.clone(), makes),
            false => self
                .shaped
                .extend([(trimmed.mirrored(), makes), (trimmed, makes)]),
        }
        self.recipes
            .entry(item)
            .or_default()
            .push(Recipe { ingredients, makes });
        Ok(())
    }

    /// The item with this key.
    pub fn item(&self, key: &str) -> Result<ItemId, LedgerError> {
        (self.item_ids.get(key).copied()).ok_or_else(|| LedgerError::Unknown(key.into()))
    }

    /// The kind of container with this key.
    pub fn kind(&self, key: &str) -> Result<KindId, LedgerError> {
        (self.kind_ids.get(key).copied()).ok_or_else(|| LedgerError::Unknown(key.into()))
    }

    /// Every item, in the order of the spec.
    pub fn items(&self) -> impl ExactSizeIterator<Item = (ItemId, &Item)> {
        (0..u16::MAX).map(ItemId).zip(&self.items)
    }

    /// Indexing, for an id that came from outside.
    pub fn try_kind(&self, kind: KindId) -> Result<&ContainerKind, LedgerError> {
        self.kinds
            .get(usize::from(kind.0))
            .ok_or(LedgerError::NoSuchPlace)
    }

    pub(super) fn has_item(&self, item: ItemId) -> bool {
        usize::from(item.0) < self.items.len()
    }

    /// The most of `item` in a slot of `kind`: 0 if it is not accepted, or is of no catalog.
    pub(super) fn limit(&self, kind: KindId, item: ItemId) -> u16 {
        let accepted = &self.accepted[usize::from(kind.0)];
        match self.has_item(item) && (accepted.is_empty() || accepted.binary_search(&item).is_ok())
        {
            true => self[item].stack.min(self[kind].stack.unwrap_or(u16::MAX)),
            false => 0,
        }
    }

    pub(super) fn product(&self, width: u16, grid: &[Option<Stack>]) -> Option<Stack> {
        let mut cells = [None; MAX_SIDE * MAX_SIDE];
        cells
            .iter_mut()
            .zip(grid)
            .for_each(|(cell, stack)| *cell = stack.map(|it| it.item));
        let shape = Shape::of(width.into(), &cells[..grid.len()])?;
        (self
            .shaped
            .get(&shape)
            .or_else(|| self.shapeless.get(&shape.heap())))
        .copied()
    }

    pub(super) fn recipes_for(&self, item: ItemId) -> &[Recipe] {
        self.recipes.get(&item).map_or(&[], |it| it)
    }
}

fn accepted_by(
    kind: &ContainerKind,
    by_tag: &HashMap<String, Vec<ItemId>>,
) -> Result<Vec<ItemId>, Mistake> {
    let is_side = |length: u16| (1..=MAX_SIDE).contains(&length.into());
    if !(1..=MAX_SLOTS).contains(&kind.slots) || kind.stack == Some(0) {
        return mistake(
            &kind.key,
            "needs 1 to 4,096 slots, and a stack of at least 1",
        );
    } else if (kind.grid).is_some_and(|it| {
        !is_side(it) || !kind.slots.is_multiple_of(it) || !is_side(kind.slots / it)
    }) {
        return mistake(&kind.key, "needs whole rows, up to 8 by 8");
    }
    let mut items = Vec::new();
    for tag in &kind.accepts {
        items.extend(
            by_tag
                .get(tag)
                .map_or_else(|| mistake_in("accepts", tag, "is no item's key or tag"), Ok)?,
        );
    }
    items.sort_unstable();
    Ok(items)
}

impl Index<ItemId> for Catalog {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[usize::from(id.0)]
    }
}

impl Index<KindId> for Catalog {
    type Output = ContainerKind;

    fn index(&self, id: KindId) -> &ContainerKind {
        &self.kinds[usize::from(id.0)]
    }
}
