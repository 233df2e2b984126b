//! The files in a world's folder, opened so that a world that is refused is never written to.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError, RwLock},
};

use redb::{Builder, Database, ReadTransaction, ReadableDatabase, WriteTransaction};

use super::error::Fault;

const DATABASE: &str = "world.redb";
/// A new or repaired database, until it is renamed into place.
const DRAFT: &str = "world.redb.draft";
const LOCK: &str = "world.lock";

pub(super) struct WorldFile {
    pub folder: PathBuf,
    /// `None` after a failure, which leaves a redb handle unusable until it is opened again.
    database: RwLock<Option<Database>>,
    /// Held throughout, as redb's own lock is not while a draft is made or the file is reopened.
    /// `None` once the world is closed.
    lock: Mutex<Option<File>>,
}

impl WorldFile {
    /// Opens the world in `folder` once `inspect` accepts it. A new one is first filled by `create`.
    pub fn open<T>(
        folder: &Path,
        create: impl FnOnce(&WriteTransaction) -> Result<(), Fault>,
        inspect: impl FnOnce(&ReadTransaction) -> Result<T, Fault>,
    ) -> Result<(Self, T), Fault> {
        fs::create_dir_all(folder)?;
        let lock = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(folder.join(LOCK))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Fault::AlreadyOpen,
            TryLockError::Error(error) => error.into(),
        })?;

        let (path, draft) = (folder.join(DATABASE), folder.join(DRAFT));
        let found = match checking().open_read_only(&path) {
            Ok(database) => inspect(&database.begin_read()?)?,
            // The world is new, or was not closed, or is damaged. Telling the last two apart takes
            // a repair, which writes, so it is tried on a copy.
            Err(_) => {
                let found = prepare_draft(&path, &draft, create, inspect).inspect_err(|_| {
                    fs::remove_file(&draft).ok();
                })?;
                fs::rename(&draft, &path)?;
                // Makes the rename durable where folders can be synced; Windows does so by itself.
                #[cfg(unix)]
                File::open(folder)?.sync_all()?;
                found
            }
        };
        let file = Self {
            folder: folder.to_owned(),
            database: RwLock::new(Some(builder().open(&path)?)),
            lock: Mutex::new(Some(lock)),
        };
        Ok((file, found))
    }

    /// Lets others open the world, even if a job that is not yet cancelled still holds this.
    pub fn close(&self) {
        let mut database = self
            .database
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        *database = None;
        *self.lock.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn read<T>(
        &self,
        read: impl FnOnce(&ReadTransaction) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.with_database(|database| read(&database.begin_read()?))
    }

    /// Returns once all that `write` did is durable. After a failure, all or none of it is.
    pub fn write(
        &self,
        write: impl FnOnce(&WriteTransaction) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.with_database(|database| transact(database, write))
    }

    fn with_database<T>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let exclusive = || {
            self.database
                .write()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let result = loop {
            let shared = self.database.read().unwrap_or_else(PoisonError::into_inner);
            if let Some(database) = &*shared {
                break work(database);
            }
            drop(shared);
            let mut slot = exclusive();
            if self.lock.lock().is_ok_and(|it| it.is_none()) {
                return Err(Fault::Io("it has been closed".into()));
            }
            if slot.is_none() {
                *slot = Some(builder().open(self.folder.join(DATABASE))?);
            }
        };
        if let Err(Fault::Io(_)) = result {
            *exclusive() = None;
        }
        result
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(32 << 20);
    builder
}

fn checking() -> Builder {
    let mut builder = builder();
    builder.set_check_integrity_on_open(true);
    builder
}

fn transact(
    database: &Database,
    write: impl FnOnce(&WriteTransaction) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let begin = || {
        let mut transaction = database.begin_write()?;
        // Otherwise damage to the newest save would pass for a crash during it, and be rolled back
        // without a word.
        transaction.set_two_phase_commit(true);
        Ok::<_, Fault>(transaction)
    };
    let transaction = begin()?;
    write(&transaction)?;
    transaction.commit()?;
    // One bit, which no checksum covers, picks between redb's last two commits. Make them alike.
    Ok(begin()?.commit()?)
}

fn prepare_draft<T>(
    path: &Path,
    draft: &Path,
    create: impl FnOnce(&WriteTransaction) -> Result<(), Fault>,
    inspect: impl FnOnce(&ReadTransaction) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let database = if fs::exists(path)? {
        fs::copy(path, draft)?;
        checking().open(draft)?
    } else {
        // Empties any draft that a crash left.
        File::create(draft)?;
        let database = builder().create(draft)?;
        transact(&database, create)?;
        database
    };
    let found = inspect(&database.begin_read()?)?;
    database.close()?;
    File::options().write(true).open(draft)?.sync_all()?;
    Ok(found)
}
