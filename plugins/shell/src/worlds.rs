//! The folders of saved worlds. The shell writes one file in each; the rest is the game's.

use std::{
    fs::{self, File, TryLockError},
    hash::{BuildHasher, RandomState},
    io::ErrorKind,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use crate::profile::{VERSION, read_versioned, write};

const ABOUT: &str = "about.ron";
pub(crate) const MAX_NAME: usize = 24;

#[derive(Serialize, Deserialize)]
struct About {
    version: u32,
    name: String,
    seed: Option<u32>,
    created: Option<u64>,
    played: u64,
}

/// A world in the list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SavedWorld {
    /// Where the game keeps it. For a new world it holds only `about.ron`.
    pub folder: PathBuf,
    /// As the player typed it, or else the folder's.
    pub name: String,
    /// The player's, or a random one. `None` for a world that was not made by the menus.
    pub seed: Option<u32>,
    /// When it was made, if that is known, in seconds since 1970.
    pub created: Option<u64>,
    /// When it was last opened.
    pub played: u64,
    /// What is wrong with its description, which is then never written over.
    pub(crate) fault: Option<String>,
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |it| it.as_secs())
}

impl SavedWorld {
    /// The world in `folder`, whether or not it has a description, or even exists yet.
    pub fn at(folder: &Path) -> Self {
        let (about, fault) = match read_versioned::<About>(&folder.join(ABOUT)) {
            Ok(about) => (about, None),
            Err(unreadable) => (None, Some(unreadable.error.to_string())),
        };
        let about = about.unwrap_or_else(|| {
            let files = folder.read_dir().into_iter().flatten().flatten();
            let changes = files.filter_map(|it| it.metadata().ok()?.modified().ok());
            let name = folder.file_name().unwrap_or(folder.as_os_str());
            About {
                version: VERSION,
                name: name.to_string_lossy().into(),
                seed: None,
                created: None,
                played: changes.max().map_or(0, seconds),
            }
        });
        Self {
            folder: folder.into(),
            name: about.name,
            seed: about.seed,
            created: about.created,
            played: about.played,
            fault,
        }
    }

    /// The one that was played last comes first.
    pub(crate) fn list(root: &Path) -> Result<Vec<Self>, String> {
        let entries = match root.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|it| format!("cannot read {}: {it}", root.display()))?,
        };
        let folders = entries
            .flatten()
            .map(|it| it.path())
            .filter(|it| it.is_dir());
        let mut worlds: Vec<_> = folders.map(|it| Self::at(&it)).collect();
        worlds.sort_by(|a, b| b.played.cmp(&a.played).then_with(|| a.name.cmp(&b.name)));
        Ok(worlds)
    }

    pub(crate) fn create(root: &Path, name: &str, seed: Option<u32>) -> Result<Self, String> {
        let failed = |it| format!("cannot make a world in {}: {it}", root.display());
        fs::create_dir_all(root).map_err(failed)?;
        // The prefix keeps clear of names that Windows reserves, such as CON.
        let letters = name.chars().map(|it| match it.is_ascii_alphanumeric() {
            true => it.to_ascii_lowercase(),
            false => '-',
        });
        let stem = format!("world-{}", letters.collect::<String>());
        let stem = stem.trim_end_matches('-');
        let mut folder = root.join(stem);
        for number in 2.. {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                outcome => {
                    outcome.map_err(failed)?;
                    break;
                }
            }
            folder = root.join(format!("{stem}-{number}"));
        }
        let mut world = Self {
            folder,
            name: name.into(),
            seed: seed.or_else(|| Some(RandomState::new().hash_one(()) as u32)),
            created: Some(seconds(SystemTime::now())),
            played: 0,
            fault: None,
        };
        (world.note_played()).inspect_err(|_| _ = fs::remove_dir(&world.folder))?;
        Ok(world)
    }

    pub(crate) fn note_played(&mut self) -> Result<(), String> {
        self.played = seconds(SystemTime::now());
        let about = About {
            version: VERSION,
            name: self.name.clone(),
            seed: self.seed,
            created: self.created,
            played: self.played,
        };
        match self.fault {
            Some(_) => Ok(()),
            None => write(&self.folder.join(ABOUT), &about).map_err(|it| it.to_string()),
        }
    }

    /// A world with a locked `.lock` file is open in some program, and is spared.
    pub(crate) fn delete(&self) -> Result<(), String> {
        let failed = |it| format!("cannot delete {}: {it}", self.folder.display());
        let entries = self.folder.read_dir().map_err(failed)?.flatten();
        let (folders, files): (Vec<_>, Vec<_>) =
            entries.map(|it| it.path()).partition(|it| it.is_dir());
        let is_plain = |it: &PathBuf| {
            it.file_name()
                .is_some_and(|it| !it.to_string_lossy().starts_with('.'))
        };
        if !folders.is_empty() && !files.iter().any(is_plain) {
            return Err(format!(
                "{} holds other folders, and is no world",
                self.name
            ));
        }
        let is_open = (files.iter())
            .filter(|it| it.extension().is_some_and(|it| it == "lock"))
            .filter_map(|it| File::open(it).ok())
            .any(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)));
        match is_open {
            true => Err(format!("{} is open in another program", self.name)),
            false => fs::remove_dir_all(&self.folder).map_err(failed),
        }
    }

    /// For the list.
    pub(crate) fn summary(&self) -> String {
        let ago = seconds(SystemTime::now()).saturating_sub(self.played);
        let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
        let when = match units.into_iter().find(|it| ago >= it.0) {
            Some((length, unit)) if ago / length == 1 => format!("1 {unit} ago"),
            Some((length, unit)) => format!("{} {unit}s ago", ago / length),
            None => "just now".into(),
        };
        let seed = self.seed.map(|it| format!("  ·  Seed {it}"));
        format!("Opened {when}{}", seed.unwrap_or_default())
    }
}
