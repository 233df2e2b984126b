//! The sandbox's items, and how they relate to its blocks.

use std::{collections::BTreeMap, fmt, sync::Arc};

use bevy::prelude::*;
use playfield::{
    core::ron_file::{RonError, RonFile},
    prelude::*,
    sim::ledger::{CatalogSpec, ContainerKind, Item, KindId, RecipeSpec},
};
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};

/// Slots at hand, which are the first of a pack.
pub const HOTBAR_SLOTS: u16 = 9;
pub(crate) const PACK_SLOTS: u16 = 36;

/// The kinds of container that every sandbox has.
pub(crate) const PACK: &str = "pack";
pub(crate) const GRID: &str = "grid";
/// For a cursor, and for what lies on the ground.
pub(crate) const SINGLE: &str = "single";

#[derive(Deserialize, Debug, Default)]
#[serde(default, deny_unknown_fields)]
struct Spec {
    items: Vec<ItemSpec>,
    #[serde(deserialize_with = "each_once")]
    drops: BTreeMap<String, Option<String>>,
    #[serde(deserialize_with = "each_once")]
    block_entities: BTreeMap<String, ContainerKind>,
    starter: Vec<(u16, String, u16)>,
    recipes: Vec<RecipeSpec>,
}

/// A plain map would let a repeated key replace the first.
fn each_once<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    struct Entries<T>(BTreeMap<String, T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
        type Value = BTreeMap<String, T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a map from keys of blocks")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
            while let Some((key, value)) = map.next_entry::<String, T>()? {
                if self.0.insert(key.clone(), value).is_some() {
                    return Err(A::Error::custom(format!("`{key:.80}` is listed twice")));
                }
            }
            Ok(self.0)
        }
    }
    deserializer.deserialize_map(Entries(BTreeMap::new()))
}

#[derive(Deserialize, Debug, Default, Clone)]
#[serde(default, deny_unknown_fields)]
struct ItemSpec {
    key: String,
    name: Option<String>,
    colour: Option<String>,
    stack: Option<u16>,
    places: Option<String>,
    looks_like: Option<String>,
}

/// What an item is in the world of blocks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ItemTraits {
    /// The block that it builds.
    pub places: Option<BlockId>,
    /// The block that it is drawn as. Without one it is a rod.
    pub looks_like: Option<BlockId>,
    /// The colour of that rod.
    pub colour: Srgba,
}

/// A recipe as a player would lay it out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RecipePicture {
    /// From the top, all of one length.
    pub rows: Vec<Vec<Option<ItemId>>>,
    /// How many it makes.
    pub count: u16,
}

impl RecipePicture {
    fn of(spec: &RecipeSpec, catalog: &Catalog) -> Self {
        let item = |key: &String| catalog.item(key).ok();
        let shaped = spec
            .shape
            .iter()
            .map(|row| row.chars().map(|it| item(spec.legend.get(&it)?)).collect());
        let width = if spec.shapeless.len() > 4 { 3 } else { 2 };
        let heaped = spec
            .shapeless
            .chunks(width)
            .map(|row| row.iter().map(item).collect());
        let mut rows: Vec<Vec<_>> = shaped.chain(heaped).collect();
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.resize(width, None));
        Self {
            rows,
            count: spec.makes.1,
        }
    }
}

/// Items, drops, recipes and block entities. Insert your own before adding the sandbox's plugins, the
/// same at both ends.
#[derive(Resource, Debug, Clone)]
pub struct Content {
    catalog: Arc<Catalog>,
    traits: BTreeMap<ItemId, ItemTraits>,
    pictures: BTreeMap<ItemId, RecipePicture>,
    /// These two by [`BlockId`].
    drops: Vec<Option<ItemId>>,
    containers: Vec<Option<KindId>>,
    pub(crate) starter: Vec<(u16, Stack)>,
    /// Equal for two specs that mean the same.
    pub(crate) summary: String,
}

impl FromWorld for Content {
    fn from_world(world: &mut World) -> Self {
        let file = RonFile::new("the sandbox's items", Self::BUILT_IN);
        Self::from_file(&file, world.resource::<Blocks>())
            .expect("with other blocks than the built-in ones, insert a `Content` that suits them")
    }
}

impl Content {
    /// The text of the default spec.
    pub const BUILT_IN: &str = include_str!("../content/items.ron");

    /// Reads a spec for these blocks.
    pub fn from_file(file: &RonFile, blocks: &Blocks) -> Result<Self, RonError> {
        let spec: Spec = file.parse()?;
        let mistake = |key: &str, cause: &str| {
            file.error_near(&[&format!("{key:?}")], format!("`{key:.80}` {cause}"))
        };
        let block = |key: &str| blocks.id(key).map_err(|_| mistake(key, "is no block"));

        let items = spec.all_items(blocks);
        let catalog = Catalog::new(spec.catalog(&items, blocks)).map_err(|cause| {
            let key = cause.split('`').nth(1).unwrap_or_default();
            file.error_near(&[&format!("{key:?}")], &cause)
        })?;
        let item = |key: &str| catalog.item(key).map_err(|_| mistake(key, "is no item"));

        let mut traits = BTreeMap::new();
        for spec in &items {
            let places = spec.places.as_deref().map(block).transpose()?;
            let looks_like = spec
                .looks_like
                .as_deref()
                .map(block)
                .transpose()?
                .or(places);
            let colour = spec.colour.as_deref().unwrap_or("#fff");
            let colour = Srgba::hex(colour.trim()).map_err(|_| mistake(colour, "is no colour"))?;
            traits.insert(
                item(&spec.key)?,
                ItemTraits {
                    places,
                    looks_like,
                    colour,
                },
            );
        }

        let (mut drops, mut containers) = (BTreeMap::new(), BTreeMap::new());
        for (key, dropped) in &spec.drops {
            drops.insert(block(key)?, dropped.as_deref().map(item).transpose()?);
        }
        for (key, kind) in &spec.block_entities {
            containers.extend(
                catalog
                    .kind(&kind.key)
                    .ok()
                    .map(|kind| Ok::<_, RonError>((block(key)?, kind)))
                    .transpose()?,
            );
        }
        // A block of several cells has its item and its slots in one of them.
        let families = || {
            blocks
                .iter()
                .map(|(id, _)| Some(blocks.base(id)).filter(|_| blocks.is_whole(id)))
        };
        let dropped_by = |base| {
            drops
                .get(&base)
                .copied()
                .unwrap_or_else(|| catalog.item(&blocks[base].key).ok())
        };

        let mut starter: Vec<(u16, Stack)> = Vec::new();
        for (slot, key, count) in &spec.starter {
            let id = item(key)?;
            let stack = Stack::new(id, *count).filter(|_| *count <= catalog[id].stack);
            let stack =
                stack.ok_or_else(|| mistake(key, "starts with none, or with more than a stack"))?;
            if *slot >= PACK_SLOTS || starter.iter().any(|it| it.0 == *slot) {
                return Err(mistake(
                    key,
                    &format!("starts in slot {slot}, which is taken or past the last"),
                ));
            }
            starter.push((*slot, stack));
        }
        let picture = |it: &RecipeSpec| Ok((item(&it.makes.0)?, RecipePicture::of(it, &catalog)));
        Ok(Self {
            traits,
            pictures: spec
                .recipes
                .iter()
                .rev()
                .map(picture)
                .collect::<Result<_, RonError>>()?,
            drops: families().map(|base| dropped_by(base?)).collect(),
            containers: families()
                .map(|base| containers.get(&base?).copied())
                .collect(),
            starter,
            summary: format!("{spec:?}"),
            catalog: catalog.into(),
        })
    }

    /// The items, containers and recipes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// What an item of the catalog builds and looks like.
    pub fn traits(&self, item: ItemId) -> Option<ItemTraits> {
        self.traits.get(&item).copied()
    }

    /// The first recipe that makes an item.
    pub fn recipe_for(&self, item: ItemId) -> Option<&RecipePicture> {
        self.pictures.get(&item)
    }

    /// What breaking a block leaves.
    pub fn drop_of(&self, block: BlockId) -> Option<ItemId> {
        *self.drops.get(usize::from(block.0))?
    }

    /// The kind of container that a block has, if it is a block entity.
    pub fn container_of(&self, block: BlockId) -> Option<KindId> {
        *self.containers.get(usize::from(block.0))?
    }
}

impl Spec {
    /// An item for each block that can be broken and has none listed, then those listed.
    fn all_items(&self, blocks: &Blocks) -> Vec<ItemSpec> {
        let is_listed = |key: &str| self.items.iter().any(|it| it.key == key);
        let implied = blocks
            .defined()
            .filter(|&(id, it)| {
                id != BlockId::AIR && blocks.base(id) == id && it.breakable && !is_listed(&it.key)
            })
            .map(|(_, it)| ItemSpec {
                key: it.key.clone(),
                ..default()
            });
        let with_block = |mut item: ItemSpec| {
            if blocks.id(&item.key).is_ok() {
                item.places.get_or_insert_with(|| item.key.clone());
            }
            item
        };
        implied
            .chain(self.items.iter().cloned())
            .map(with_block)
            .collect()
    }

    fn catalog(&self, items: &[ItemSpec], blocks: &Blocks) -> CatalogSpec {
        let item = |spec: &ItemSpec| {
            let of_block = || Some(blocks[blocks.id(&spec.key).ok()?].name.clone());
            let plain = Item::default();
            Item {
                key: spec.key.clone(),
                name: spec.name.clone().or_else(of_block).unwrap_or_default(),
                stack: spec.stack.unwrap_or(plain.stack),
                ..plain
            }
        };
        let own = [
            (PACK, PACK_SLOTS, None),
            (GRID, 4, Some(2)),
            (SINGLE, 1, None),
        ];
        let own = own.map(|(key, slots, grid)| ContainerKind {
            key: key.into(),
            slots,
            grid,
            ..default()
        });
        CatalogSpec {
            items: items.iter().map(item).collect(),
            containers: own
                .into_iter()
                .chain(self.block_entities.values().cloned())
                .collect(),
            recipes: self.recipes.clone(),
        }
    }
}
