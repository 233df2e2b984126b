//! The kinds of block in a world, defined by one RON spec.

mod family;
mod lock;
mod paint;
mod patch;
mod shape;
mod spec;
mod state;

use std::{
    collections::BTreeMap,
    ops::Index,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::ron_file::{RonError, RonFile};
use serde::{Deserialize, Serialize};

pub(crate) use family::Fill;
pub use family::Support;
pub(crate) use paint::colour_of_key;
pub(crate) use patch::Patch;
pub use shape::{Cuboid, Shape};
pub(crate) use shape::{Pose, STEPS};
pub use spec::{Block, Occlusion, Pass, Tiles};

use self::{paint::Paints, state::State};

/// Their patches then fit one buffer on any GPU.
const MAX_BOXES: usize = 1 << 17;

/// The number of one state of a kind of block in its [`Blocks`].
#[derive(
    Serialize,
    Deserialize,
    Debug,
    Default,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct BlockId(pub u16);

impl BlockId {
    /// Empty space, under the key `air`.
    pub const AIR: Self = Self(0);
}

/// No block has this key.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
#[error("unknown block `{0}`")]
pub struct UnknownBlock(pub String);

/// What the hot loops need of a [`Block`], small enough to stay in the cache.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Traits {
    pub occlusion: Occlusion,
    pub pass: Pass,
    pub light: u8,
    pub collides: bool,
    /// Whether it is anything but a cube.
    pub shaped: bool,
}

impl Traits {
    #[inline(always)]
    pub fn is_opaque(self) -> bool {
        self.occlusion == Occlusion::Full
    }
}

#[derive(Debug)]
struct Table {
    /// The key that each id was given. A migrated key keeps its id, as a copy of its successor.
    keys: Vec<String>,
    blocks: Vec<Block>,
    /// Of the paints too.
    traits: Vec<Traits>,
    /// With one more, which all paints share.
    states: Vec<State>,
    /// Empty for a cube.
    patches: Vec<Vec<Patch>>,
    /// The keys that the spec defines.
    ids: HashMap<String, BlockId>,
    migrations: BTreeMap<String, String>,
    tile_folder: Option<PathBuf>,
}

/// Every kind of block in a world. Index it with a [`BlockId`]. Clones share their data.
///
/// The default is the built-in set. After the blocks of its spec, every set has
/// [paints](Self::paint). The resource is changed when the world gains one.
#[derive(Resource, Debug, Clone)]
pub struct Blocks {
    table: Arc<Table>,
    paints: Arc<Paints>,
}

impl Default for Blocks {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Blocks> = LazyLock::new(|| {
            let lock = include_str!("../../content/blocks.lock.ron");
            Blocks::from_ron_locked(spec::BUILT_IN, lock).expect("the built-in blocks are valid")
        });
        BUILT_IN.clone()
    }
}

impl Blocks {
    /// Reads the spec at `path`, with tiles in the folder `tiles` beside it.
    ///
    /// Ids come from the lock file beside it (`blocks.lock.ron` for `blocks.ron`), which is created,
    /// or extended with new keys, once the spec is found valid.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RonError> {
        let path = path.as_ref();
        let lock_path = path.with_extension("lock.ron");
        let spec = RonFile::read(path)?;
        let locked = match lock_path.exists() {
            true => lock::parse(&RonFile::read(&lock_path)?)?,
            false => Vec::new(),
        };
        let blocks = Self::new(&spec, &locked, Some(path.with_file_name("tiles")))?;
        if blocks.table.keys != locked {
            lock::write(&lock_path, &blocks.table.keys)?;
        }
        Ok(blocks)
    }

    /// Reads a spec held in the program. Ids follow the order of its blocks and their
    /// states, from 1.
    pub fn from_ron(spec: &str) -> Result<Self, RonError> {
        Self::from_ron_locked(spec, "[]")
    }

    /// Reads a spec and its lock, both held in the program.
    pub fn from_ron_locked(spec: &str, lock: &str) -> Result<Self, RonError> {
        let locked = lock::parse(&RonFile::new("block lock", lock))?;
        Self::new(&RonFile::new("block spec", spec), &locked, None)
    }

    fn new(
        spec: &RonFile,
        locked: &[String],
        tile_folder: Option<PathBuf>,
    ) -> Result<Self, RonError> {
        let paints = Paints::default();
        Ok(Self {
            table: Table::new(spec, locked, tile_folder, paints.white())?.into(),
            paints: paints.into(),
        })
    }

    /// The id of the block with `key`, or of the block that a migration turns `key` into. A key
    /// like `#ff8800` finds the paint of that colour, once there is one.
    pub fn id(&self, key: &str) -> Result<BlockId, UnknownBlock> {
        resolve(&self.table.ids, &self.table.migrations, key)
            .or_else(|| self.painted(colour_of_key(key)?))
            .ok_or_else(|| UnknownBlock(key.into()))
    }

    /// The block with `id`, if there is one. A paint that has no colour yet is none.
    #[inline]
    pub fn get(&self, id: BlockId) -> Option<&Block> {
        let (id, defined) = (usize::from(id.0), &self.table.blocks);
        (defined.get(id)).or_else(|| self.paints.blocks.get(id - defined.len()))
    }

    /// Every id with its block, from air upwards, and so always as many. The paints come last, and
    /// are white until they are given out.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        let ids = (0..self.table.traits.len()).map(|id| BlockId(id as u16));
        ids.map(|id| (id, &self[id]))
    }

    /// [`Self::iter`] without the paints. For one entry a kind of block, keep the ids that are their
    /// own [`Self::base`].
    pub fn defined(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        self.iter().take(self.table.blocks.len())
    }

    /// Where [`Self::load`] expects tiles.
    pub fn tile_folder(&self) -> Option<&Path> {
        self.table.tile_folder.as_deref()
    }

    pub(crate) fn patches(&self, id: BlockId) -> &[Patch] {
        (self.table.patches.get(usize::from(id.0))).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub(crate) fn traits(&self, id: BlockId) -> Traits {
        self.table.traits[usize::from(id.0)]
    }
}

impl Index<BlockId> for Blocks {
    type Output = Block;

    #[inline]
    fn index(&self, id: BlockId) -> &Block {
        self.get(id).unwrap_or_else(|| {
            let is_known = usize::from(id.0) < self.table.traits.len();
            assert!(is_known, "{id:?} is not of these blocks");
            self.paints.white()
        })
    }
}

impl Table {
    fn new(
        file: &RonFile,
        locked: &[String],
        tile_folder: Option<PathBuf>,
        paint: &Block,
    ) -> Result<Self, RonError> {
        let spec = spec::Spec::parse(file)?;
        let keys = lock::extend(locked, spec.blocks.iter().map(|block| &block.key));
        if keys.len() > spec::MAX_STATES {
            return Err(spec::too_many(file));
        }

        let defined: HashMap<_, _> = spec.blocks.iter().map(|it| (&it.key, it)).collect();
        let ids: HashMap<_, _> = (keys.iter().cloned().zip((0..=u16::MAX).map(BlockId)))
            .filter(|(key, _)| defined.contains_key(key))
            .collect();
        let blocks = keys.iter().map(|key| {
            let id = resolve(&ids, &spec.migrations, key);
            id.map(|id| defined[&keys[usize::from(id.0)]].clone())
                .ok_or_else(|| {
                    let cause = format!(
                        "`{key}` is in the lock file but not in the spec; put it back, or name the \
                     block that replaces it under `migrations`"
                    );
                    file.error_near(&["blocks:"], cause)
                })
        });
        let blocks: Vec<Block> = blocks.collect::<Result<_, _>>()?;
        let paints = std::iter::repeat_n(paint, Blocks::MAX_PAINTS);
        let traits = blocks.iter().chain(paints).map(|block| Traits {
            occlusion: block.occlusion(),
            pass: block.pass,
            light: block.light,
            collides: block.collides,
            shaped: block.shape != Shape::Cube,
        });
        let boxes: usize = blocks.iter().map(|it| it.shape.cuboids().len()).sum();
        if boxes > MAX_BOXES {
            let cause = "more than the limit of 131,072 boxes in all states";
            return Err(file.error_near(&[], cause));
        }
        let patches = blocks.iter().map(|block| match block.shape {
            Shape::Cube => Vec::new(),
            _ => Patch::all_of(block),
        });
        let mut states = State::of_all(&blocks, &spec.blocks, |key| ids[key]);
        states.push(State::of_paint(paint, BlockId(blocks.len() as u16)));
        Ok(Self {
            patches: patches.collect(),
            traits: traits.collect(),
            states,
            migrations: spec.migrations,
            keys,
            blocks,
            ids,
            tile_folder,
        })
    }
}

/// The id that `key` stands for. A migrated block's states become its successor's of the same name,
/// or else its successor.
fn resolve(
    ids: &HashMap<String, BlockId>,
    migrations: &BTreeMap<String, String>,
    key: &str,
) -> Option<BlockId> {
    let ends = key.rmatch_indices('.').map(|(at, _)| at);
    let mut successors = [key.len()].into_iter().chain(ends).filter_map(|end| {
        let (old, state) = key.split_at(end);
        let new = migrations.get(old)?;
        ids.get(&format!("{new}{state}")).or(ids.get(new))
    });
    ids.get(key).or_else(|| successors.next()).copied()
}
