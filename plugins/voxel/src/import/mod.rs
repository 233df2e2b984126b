//! Reads other people's models: MagicaVoxel's `.vox` and Sponge's `.schem`.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_voxel::{import, prelude::*};
//!
//! fn build_house(mut world: ResMut<VoxelWorld>) -> Result {
//!     let house = import::load("house.vox", world.blocks(), &default())?;
//!     world.place(&house.model, IVec3::new(0, 70, 0))?;
//!     Ok(())
//! }
//! ```

#[cfg(feature = "render")]
mod asset;
mod mapping;
mod schem;
mod vox;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use bevy::prelude::*;

#[cfg(feature = "render")]
pub use asset::{GridFromAsset, VoxelAssetPlugin};
pub use mapping::BlockMapping;

use crate::{Blocks, ModelError, VoxelModel};

/// The longest file, and the most that a compressed one may unpack to.
pub const MAX_BYTES: usize = 128 << 20;

/// How the command `import` and the asset loader read files. It is no setting, so that no operator
/// can change it.
#[derive(Resource, Debug, Default, Clone)]
pub struct ImportOptions {
    /// The one folder that operators elsewhere may import from. Default: `imports` in the world's
    /// folder, if it has one.
    pub folder: Option<PathBuf>,
    /// What the blocks of a schematic become.
    pub mapping: BlockMapping,
}

/// What a file holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    /// All that is visible in it, as one model.
    pub model: VoxelModel,
    /// The names of the blocks that got the mapping's stand-in, each with its count.
    pub unknown: BTreeMap<String, usize>,
}

impl Imported {
    /// [`Self::unknown`] in one line, the commonest first. `None` if all were known.
    pub fn unknown_summary(&self) -> Option<String> {
        const MOST_NAMES: usize = 100;
        let mut kinds: Vec<_> = self.unknown.iter().collect();
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let named = kinds.iter().take(MOST_NAMES).map(|(name, count)| {
            let name = name.escape_debug().to_string();
            format!("{name:.80} ({count})")
        });
        let unnamed = kinds.len().saturating_sub(MOST_NAMES);
        let rest = (unnamed > 0).then(|| format!("and {unnamed} more"));
        let list = named.chain(rest).collect::<Vec<_>>().join(", ");
        (!list.is_empty()).then(|| format!("unknown blocks got a stand-in: {list}"))
    }
}

/// Why a file was refused.
#[derive(thiserror::Error, Debug)]
pub enum ImportError {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is of another format, or of a version that is not read.
    #[error("it is {0}")]
    Unsupported(String),
    /// It ends before its contents do.
    #[error("the file is truncated")]
    Truncated,
    /// It breaks the rules of its format.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// It has more of something than the limit.
    #[error("the file is too large: it has more than {limit} {what}")]
    OverLimit {
        /// The most that is read.
        limit: usize,
        /// What was counted.
        what: &'static str,
    },
    /// Its box is too large for a model.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// Nothing in it is visible.
    #[error("it holds no visible voxels")]
    Empty,
}

impl ImportError {
    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), ImportError> {
    match count <= limit {
        true => Ok(()),
        false => Err(ImportError::OverLimit { limit, what }),
    }
}

/// Reads the file at `path`, as [`parse`] does.
pub fn load(
    path: impl AsRef<Path>,
    blocks: &Blocks,
    mapping: &BlockMapping,
) -> Result<Imported, ImportError> {
    let length = plain_file_length(path.as_ref())?;
    check_limit(length.try_into().unwrap_or(usize::MAX), MAX_BYTES, "bytes")?;
    let mut bytes = Vec::new();
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    parse(&bytes, blocks, mapping)
}

/// Refuses a folder, and a pipe or device, whose opening or reading may never end.
pub(crate) fn plain_file_length(path: &Path) -> io::Result<u64> {
    let about = fs::metadata(path)?;
    (about.is_file().then_some(about.len())).ok_or_else(|| io::Error::other("it is not a file"))
}

/// Reads a `.vox` or a `.schem`, which are told apart by their first bytes. Only a schematic needs
/// `blocks` and `mapping`.
pub fn parse(
    bytes: &[u8],
    blocks: &Blocks,
    mapping: &BlockMapping,
) -> Result<Imported, ImportError> {
    check_limit(bytes.len(), MAX_BYTES, "bytes")?;
    match bytes {
        [b'V', b'O', b'X', b' ', ..] => Ok(Imported {
            model: vox::parse(bytes)?,
            unknown: default(),
        }),
        [0x1f, 0x8b, ..] => schem::parse(&schem::unpack(bytes)?, blocks, mapping),
        // NBT that was saved, or passed on, without its compression.
        [0x0a, 0, ..] => schem::parse(bytes, blocks, mapping),
        _ if bytes.len() < 4 => Err(ImportError::Truncated),
        _ => Err(ImportError::Unsupported(
            "neither a MagicaVoxel .vox nor a Sponge .schem".into(),
        )),
    }
}

/// What is left of a file. Reading past its end is [`ImportError::Truncated`].
struct Unread<'a>(&'a [u8]);

impl<'a> Unread<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], ImportError> {
        self.0.split_off(..length).ok_or(ImportError::Truncated)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], ImportError> {
        (self.take(N)?.try_into()).map_err(|_| ImportError::Truncated)
    }
}
