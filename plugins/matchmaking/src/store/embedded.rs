//! The store of one machine: the directory in memory, and ratings in a redb file.

use std::{
    error::Error,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use bevy::log::error;
use redb::{Builder, Database, ReadableDatabase, ReadableTable, TableDefinition};

use super::{MatchResult, Record, replica::Replica};
use crate::{
    Cause, NodeError, Refusal,
    directory::{Command, Identity},
    locked,
    node::claim_folder,
};

const FORMAT: u32 = 1;
const META: TableDefinition<&str, u32> = TableDefinition::new("meta");
/// By mode and player.
const RECORDS: TableDefinition<(&str, u128), &[u8]> = TableDefinition::new("records");
/// By mode, rank and player.
const LADDER: TableDefinition<(&str, i64, u128), ()> = TableDefinition::new("ladder");
/// The rooms whose results have counted.
const RATED: TableDefinition<u64, ()> = TableDefinition::new("rated");

type Fault = Box<dyn Error + Send + Sync>;

pub(super) struct Embedded {
    replica: Arc<Replica>,
    start: Instant,
    /// Milliseconds that the directory has been told of.
    told: AtomicU64,
    file: Arc<RatingsFile>,
}

struct RatingsFile {
    path: PathBuf,
    /// `None` after a failure, which leaves a redb handle unusable until it is opened again.
    database: Mutex<Option<Database>>,
    _claim: File,
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(32 << 20);
    builder
}

fn open_or_create(path: &Path) -> Result<Database, Fault> {
    if !fs::exists(path)? {
        let draft = path.with_added_extension("draft");
        File::create(&draft)?;
        let database = builder().create(&draft)?;
        let transaction = database.begin_write()?;
        transaction.open_table(META)?.insert("format", FORMAT)?;
        transaction.open_table(RECORDS)?;
        transaction.open_table(LADDER)?;
        transaction.open_table(RATED)?;
        transaction.commit()?;
        database.close()?;
        fs::rename(draft, path)?;
    }
    let database = builder().set_check_integrity_on_open(true).open(path)?;
    match database.begin_read()?.open_table(META)?.get("format")? {
        Some(format) if format.value() == FORMAT => Ok(database),
        _ => Err("it was written by a newer version".into()),
    }
}

fn read(
    table: &impl ReadableTable<(&'static str, u128), &'static [u8]>,
    mode: &str,
    players: &[Identity],
) -> Result<Vec<Option<Record>>, Fault> {
    let record = |player: &Identity| {
        let bytes = table.get((mode, player.0))?;
        Ok(bytes
            .map(|it| postcard::from_bytes(it.value()))
            .transpose()?)
    };
    players.iter().map(record).collect()
}

impl Embedded {
    pub fn open(folder: &Path, replica: Arc<Replica>) -> Result<Self, NodeError> {
        let (claim, path) = (claim_folder(folder)?, folder.join("ratings.redb"));
        let database = open_or_create(&path).map_err(|error| NodeError::file(&path, error))?;
        let file = RatingsFile {
            path,
            database: Mutex::new(Some(database)),
            _claim: claim,
        };
        Ok(Self {
            replica,
            start: Instant::now(),
            told: AtomicU64::new(0),
            file: Arc::new(file),
        })
    }

    pub async fn submit(&self, seed: u64, command: Command) -> Result<(), Refusal> {
        let now = self.start.elapsed().as_millis() as u64;
        let millis = now.saturating_sub(self.told.fetch_max(now, Ordering::Relaxed));
        self.replica.apply(millis, seed, command)
    }

    async fn with_database<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Refusal> {
        let file = self.file.clone();
        let done = tokio::task::spawn_blocking(move || {
            let mut slot = locked(&file.database);
            let database = slot.take().map_or_else(|| builder().open(&file.path), Ok)?;
            work(&database).inspect(|_| *slot = Some(database))
        });
        (done.await.unwrap_or_else(|it| Err(it.into()))).map_err(|error| {
            error!(path = %self.file.path.display(), "the ratings cannot be used: {error}");
            Cause::Unavailable.because("the lobby cannot use its ratings now")
        })
    }

    pub async fn records(
        &self,
        mode: &str,
        players: &[Identity],
    ) -> Result<Vec<Option<Record>>, Refusal> {
        let (mode, players) = (mode.to_owned(), players.to_vec());
        let work =
            move |it: &Database| read(&it.begin_read()?.open_table(RECORDS)?, &mode, &players);
        self.with_database(work).await
    }

    pub async fn ladder(
        &self,
        mode: &str,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Record>, Refusal> {
        let mode = mode.to_owned();
        self.with_database(move |database| {
            let (transaction, mode) = (database.begin_read()?, &*mode);
            let ladder = transaction.open_table(LADDER)?;
            let all = ladder.range((mode, i64::MIN, 0)..=(mode, i64::MAX, u128::MAX))?;
            let page = all
                .skip(offset)
                .take(limit)
                .map(|it| Ok(Identity(it?.0.value().2)));
            let page = page.collect::<Result<Vec<_>, Fault>>()?;
            let records = read(&transaction.open_table(RECORDS)?, mode, &page)?;
            Ok(records.into_iter().flatten().collect())
        })
        .await
    }

    pub async fn rate(&self, result: &MatchResult) -> Result<bool, Refusal> {
        let result = result.clone();
        self.with_database(move |database| {
            let (mut transaction, mode) = (database.begin_write()?, &*result.mode);
            // Otherwise damage to the newest commit would pass for a crash, and be rolled back.
            transaction.set_two_phase_commit(true);
            if (transaction.open_table(RATED)?.insert(result.room.0, ())?).is_some() {
                return Ok(false);
            }
            let mut records = transaction.open_table(RECORDS)?;
            let mut ladder = transaction.open_table(LADDER)?;
            let before = read(&records, mode, &result.players())?;
            for old in before.iter().flatten() {
                ladder.remove((mode, old.rank(), old.player.0))?;
            }
            for new in result.applied_to(&before)? {
                ladder.insert((mode, new.rank(), new.player.0), ())?;
                records.insert((mode, new.player.0), &*postcard::to_stdvec(&new)?)?;
            }
            drop((records, ladder));
            transaction.commit()?;
            Ok(true)
        })
        .await
    }
}
