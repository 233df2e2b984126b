use std::{
    fmt, io,
    path::{Path, PathBuf},
};

/// Why a world could not be opened, read or saved. None of these changes what is on disk.
#[derive(thiserror::Error, Clone, PartialEq, Eq)]
pub enum SaveError {
    /// The world's file fails its checksums, or is not a world.
    #[error("the world in {} is damaged ({cause}) and was left as it is", folder.display())]
    Damaged {
        /// The world's folder.
        folder: PathBuf,
        /// What was found.
        cause: String,
    },
    /// The world was saved by a later release.
    #[error(
        "the world in {} has format {found}, which is newer than this program's {}; update the program",
        folder.display(), super::store::FORMAT
    )]
    NewerFormat {
        /// The world's folder.
        folder: PathBuf,
        /// Its format version.
        found: u32,
    },
    /// Another program, or another app in this one, has the world open.
    #[error("the world in {} is already open in another program", .0.display())]
    AlreadyOpen(PathBuf),
    /// The world needs a block or a generator that the game does not have.
    #[error("the world in {} does not fit this game: {cause}", folder.display())]
    Mismatch {
        /// The world's folder.
        folder: PathBuf,
        /// What differs.
        cause: String,
    },
    /// The system refused, as when the disk is full.
    #[error("cannot read or write the world in {}: {cause}", folder.display())]
    Io {
        /// The world's folder.
        folder: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// The thread that was saving panicked.
    #[error("the save was cut short by an internal error")]
    Interrupted,
    /// A save was asked of a world that has no folder.
    #[error("this world is kept in memory only")]
    NotOnDisk,
}

// `?` in `main` prints the `Debug` form, which should read as well as the other.
impl fmt::Debug for SaveError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A [`SaveError`] that does not yet know its folder.
pub(super) enum Fault {
    Damaged(String),
    NewerFormat(u32),
    AlreadyOpen,
    Mismatch(String),
    Io(String),
}

impl Fault {
    pub fn in_folder(self, folder: &Path) -> SaveError {
        let folder = folder.to_owned();
        match self {
            Self::Damaged(cause) => SaveError::Damaged { folder, cause },
            Self::NewerFormat(found) => SaveError::NewerFormat { folder, found },
            Self::AlreadyOpen => SaveError::AlreadyOpen(folder),
            Self::Mismatch(cause) => SaveError::Mismatch { folder, cause },
            Self::Io(cause) => SaveError::Io { folder, cause },
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Io(error.to_string()),
        }
    }
}

impl From<postcard::Error> for Fault {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<redb::Error> for Fault {
    fn from(error: redb::Error) -> Self {
        match error {
            redb::Error::DatabaseAlreadyOpen => Self::AlreadyOpen,
            redb::Error::Io(error) => error.into(),
            redb::Error::PreviousIo | redb::Error::Backend(_) => Self::Io(error.to_string()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

macro_rules! faults_through_redb {
    ($($error:ident)*) => {$(
        impl From<redb::$error> for Fault {
            fn from(error: redb::$error) -> Self {
                redb::Error::from(error).into()
            }
        }
    )*};
}
faults_through_redb!(CommitError DatabaseError StorageError TableError TransactionError);
