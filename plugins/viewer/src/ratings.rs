//! The stored ratings, which several viewers may share.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use playfield_core::files;
use playfield_ratings::{Book, Finisher, Ladder, RatingError, Rules};
use serde::{Deserialize, Serialize};

use crate::state::{Game, Placing};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;
/// How many games are remembered as counted, or kept while they cannot be saved.
const GAMES_KEPT: usize = 4096;

/// Why ratings were not read or saved. What is stored has not changed.
#[derive(thiserror::Error, Debug)]
pub(crate) enum StoreError {
    #[error("Cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: String },
    #[error("Cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("Ratings are not being saved. {0}")]
    Unsaved(Box<Self>),
    #[error("The game was not rated: {0}")]
    Rating(#[from] RatingError),
}

/// A result, and what tells it from any other game's.
pub(crate) struct RatedGame {
    fingerprint: String,
    rows: Arc<Vec<Placing>>,
}

impl RatedGame {
    pub fn of(game: &Game) -> Option<Self> {
        // Two games may end in the same scores, but hardly with every tank in the same place.
        let rows: Vec<_> = game
            .results
            .iter()
            .map(|it| (&it.name, &it.version, it.points.total))
            .collect();
        let ending = game.turn.as_ref().map(|turn| {
            let places: Vec<_> = turn
                .tanks
                .iter()
                .map(|it| (it.position, it.heading))
                .collect();
            (turn.round, turn.number, places)
        });
        let fingerprint = xxhash_rust::xxh3::xxh3_64(format!("{rows:?} {ending:?}").as_bytes());
        (rows.len() >= 2).then(|| Self {
            fingerprint: format!("{fingerprint:016x}"),
            rows: game.results.clone(),
        })
    }
}

/// The contents of `ratings.json`.
#[derive(Serialize, Deserialize, Default, Clone)]
struct Stored {
    format: u32,
    players: Book,
    /// The fingerprints of the latest games.
    counted: Vec<String>,
}

impl Stored {
    fn count(&mut self, game: &RatedGame, rules: &Rules) -> Result<(), RatingError> {
        if !self.counted.contains(&game.fingerprint) {
            let rows = game.rows.iter().map(|it| Finisher {
                name: &it.name,
                version: &it.version,
                place: it.place,
            });
            self.players.record(rules, &rows.collect::<Vec<_>>())?;
            self.counted
                .drain(..self.counted.len().saturating_sub(GAMES_KEPT - 1));
            self.counted.push(game.fingerprint.clone());
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct RatingStore {
    pub rules: Rules,
    file: Option<PathBuf>,
    /// What was last read, with the games since.
    stored: Stored,
    /// Games that are counted in memory, and go into the file as soon as it allows.
    unsaved: Vec<RatedGame>,
}

impl RatingStore {
    pub fn open(&mut self, folder: &Path) -> Result<(), StoreError> {
        self.stored = read_stored(self.file.insert(folder.join("ratings.json")))?;
        Ok(())
    }

    pub fn ladder(&self) -> Ladder {
        Ladder::new(&self.stored.players, &self.rules)
    }

    pub fn record(&mut self, game: RatedGame) -> Result<(), StoreError> {
        self.stored.count(&game, &self.rules)?;
        let Some(file) = self.file.clone() else {
            return Ok(());
        };
        if self.unsaved.len() < GAMES_KEPT {
            self.unsaved.push(game);
        }
        self.save(&file)
            .map_err(|error| StoreError::Unsaved(error.into()))
    }

    /// Adds to the file as it is now, since another viewer may have written it.
    fn save(&mut self, file: &Path) -> Result<(), StoreError> {
        let _lock = lock(file)?;
        self.commit(self.current(file)?)
    }

    fn current(&self, file: &Path) -> Result<Stored, StoreError> {
        let mut stored = read_stored(file)?;
        self.unsaved
            .iter()
            .try_for_each(|it| stored.count(it, &self.rules))?;
        Ok(stored)
    }

    /// Puts `players` in the place of all ratings. Answers where the old file is kept.
    pub fn replace(&mut self, players: Book) -> Result<Option<PathBuf>, StoreError> {
        let _lock = self.file.as_deref().map(lock).transpose()?;
        let old = self.file.as_deref().filter(|it| it.exists());
        let kept = old
            .map(|it| keep_copy(it).map_err(write_error(it)))
            .transpose()?;
        let is_mending = players.iter().len() > 0 && old.is_some_and(|it| read_stored(it).is_err());
        let mut stored = Stored {
            players,
            ..Stored::default()
        };
        // A backup cannot hold the games that were played while the file was unreadable.
        for game in self.unsaved.iter().filter(|_| is_mending) {
            stored.count(game, &self.rules)?;
        }
        self.commit(stored)?;
        Ok(kept)
    }

    pub fn export(&self, path: &Path) -> Result<usize, StoreError> {
        let current = self
            .file
            .as_deref()
            .map(|it| self.current(it))
            .transpose()?;
        let players = &current.as_ref().unwrap_or(&self.stored).players;
        files::replace(path, players.to_json().as_bytes()).map_err(write_error(path))?;
        Ok(players.iter().len())
    }

    fn commit(&mut self, mut stored: Stored) -> Result<(), StoreError> {
        stored.format = FORMAT;
        if let Some(file) = &self.file {
            let json = serde_json::to_vec_pretty(&stored).map_err(io::Error::from);
            json.and_then(|it| files::replace(file, &it))
                .map_err(write_error(file))?;
        }
        self.stored = stored;
        self.unsaved.clear();
        Ok(())
    }
}

/// Reads an export, of this viewer or of the web viewer, or a copy of the stored file.
pub(crate) fn read_export(path: &Path) -> Result<Book, StoreError> {
    let text = read_text(path).map_err(read_error(path))?;
    Book::from_json(&text).or_else(|error| {
        let kept = serde_json::from_str::<Stored>(&text)
            .ok()
            .filter(|it| it.format == FORMAT);
        kept.map(|it| it.players)
            .ok_or_else(|| read_error(path)(error))
    })
}

/// Copies a file that is about to be replaced to `NAME.before-TIME.EXTENSION`.
pub(crate) fn keep_copy(file: &Path) -> io::Result<PathBuf> {
    let time = chrono::Local::now().format("%Y-%m-%d-%H-%M-%S%.3f");
    let extension = file.extension().unwrap_or_default().display();
    let copy = file.with_extension(format!("before-{time}.{extension}"));
    fs::copy(file, &copy).map(|_| copy)
}

fn read_stored(path: &Path) -> Result<Stored, StoreError> {
    let text = match read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stored::default()),
        text => text.map_err(read_error(path))?,
    };
    let stored: Stored =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(read_error(path))?;
    match stored.format {
        FORMAT => Ok(stored),
        other => Err(read_error(path)(format!(
            "its format, {other}, is not this release's"
        ))),
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    match File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_string(&mut text)? as u64
    {
        ..=MAX_BYTES => Ok(text),
        _ => Err(io::Error::other(format!(
            "it is longer than the limit of {} MiB",
            MAX_BYTES >> 20
        ))),
    }
}

/// Keeps other viewers from writing `file` until the answer is dropped.
fn lock(file: &Path) -> Result<File, StoreError> {
    let locked = || {
        file.parent().map(fs::create_dir_all).transpose()?;
        let lock = File::create(file.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    };
    locked().map_err(write_error(file))
}

fn read_error<E: ToString>(path: &Path) -> impl FnOnce(E) -> StoreError {
    |cause| StoreError::Read {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}

fn write_error(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    |cause| StoreError::Write {
        path: path.to_owned(),
        cause,
    }
}
