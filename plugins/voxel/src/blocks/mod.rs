//! The kinds of block in a world, defined by one RON spec.

mod family;
mod lock;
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
pub(crate) use patch::Patch;
pub use shape::{Cuboid, Shape};
pub(crate) use shape::{Pose, STEPS};
pub use spec::{Block, Occlusion, Pass, Tiles};

use self::state::State;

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
    traits: Vec<Traits>,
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
/// The default is the built-in set.
#[derive(Resource, Debug, Clone)]
pub struct Blocks(Arc<Table>);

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
        let table = Table::new(&spec, &locked, Some(path.with_file_name("tiles")))?;
        if table.keys != locked {
            lock::write(&lock_path, &table.keys)?;
        }
        Ok(Self(Arc::new(table)))
    }

    /// Reads a spec held in the program. Ids follow the order of its blocks and their
    /// states, from 1.
    pub fn from_ron(spec: &str) -> Result<Self, RonError> {
        Self::from_ron_locked(spec, "[]")
    }

    /// Reads a spec and its lock, both held in the program.
    pub fn from_ron_locked(spec: &str, lock: &str) -> Result<Self, RonError> {
        let locked = lock::parse(&RonFile::new("block lock", lock))?;
        let table = Table::new(&RonFile::new("block spec", spec), &locked, None)?;
        Ok(Self(Arc::new(table)))
    }

    /// The id of the block with `key`, or of the block that a migration turns `key` into.
    pub fn id(&self, key: &str) -> Result<BlockId, UnknownBlock> {
        resolve(&self.0.ids, &self.0.migrations, key).ok_or_else(|| UnknownBlock(key.into()))
    }

    /// The block with `id`, if there is one.
    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.0.blocks.get(usize::from(id.0))
    }

    /// Every id with its block, from air upwards. For one entry a kind of block, keep the ids that
    /// are their own [`Self::base`].
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        let blocks = self.0.blocks.iter().enumerate();
        blocks.map(|(id, block)| (BlockId(id as u16), block))
    }

    /// Where [`Self::load`] expects tiles.
    pub fn tile_folder(&self) -> Option<&Path> {
        self.0.tile_folder.as_deref()
    }

    pub(crate) fn patches(&self, id: BlockId) -> &[Patch] {
        &self.0.patches[usize::from(id.0)]
    }

    #[inline(always)]
    pub(crate) fn traits(&self, id: BlockId) -> Traits {
        self.0.traits[usize::from(id.0)]
    }
}

impl Index<BlockId> for Blocks {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.0.blocks[usize::from(id.0)]
    }
}

impl Table {
    fn new(
        file: &RonFile,
        locked: &[String],
        tile_folder: Option<PathBuf>,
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
        let traits = blocks.iter().map(|block| Traits {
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
        Ok(Self {
            patches: patches.collect(),
            traits: traits.collect(),
            states: State::of_all(&blocks, &spec.blocks, |key| ids[key]),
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
