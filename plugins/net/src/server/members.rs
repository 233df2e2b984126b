//! Whose each name is, who is an operator and who is banned.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use bevy::prelude::*;
use playfield_core::ron_file::{self, RonError, RonFile};
use serde::{Deserialize, Serialize};

use crate::{PlayerName, join::PublicKey};

const VERSION: u32 = 1;
/// About 10 MB on disk.
const MAX_NAMES: usize = 100_000;
/// Seconds between saves of new names.
const SAVE_PERIOD: f32 = 0.5;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Members>()
        .add_systems(Last, save_claims);
}

#[derive(Serialize, Deserialize, Clone, Default)]
#[serde(default, deny_unknown_fields)]
struct Roll {
    version: u32,
    /// Each name in lower case, and the fingerprint of its key.
    names: BTreeMap<String, String>,
    operators: BTreeSet<String>,
    /// Fingerprints.
    banned: BTreeSet<String>,
}

impl Roll {
    fn write(&self, path: &Path) -> Result<(), RonError> {
        let text = ron::ser::to_string_pretty(self, default());
        ron_file::write(path, &text.map_err(|error| RonError::in_file(path, error))?)
    }
}

/// The names, operators and bans of one world. By default they last until the server stops; insert
/// [`Members::open`] to keep them.
#[derive(Resource, Default)]
pub struct Members {
    roll: Roll,
    path: Option<PathBuf>,
    is_unsaved: bool,
    saving: Option<JoinHandle<Result<(), RonError>>>,
}

impl Members {
    /// Keeps them in the RON file at `path`, which is made when the first player joins.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, RonError> {
        #[derive(Deserialize)]
        struct Stamp {
            version: u32,
        }
        let path = path.into();
        let mut roll = Roll::default();
        if path
            .try_exists()
            .map_err(|error| RonError::in_file(&path, error))?
        {
            let file = RonFile::read(&path)?;
            if file.parse::<Stamp>()?.version > VERSION {
                return Err(RonError::in_file(
                    &path,
                    "it was written by a newer version",
                ));
            }
            roll = file.parse()?;
        }
        let plain = |text: String| text.trim().to_lowercase();
        let roll = Roll {
            version: VERSION,
            names: roll
                .names
                .into_iter()
                .map(|(name, key)| (plain(name), plain(key)))
                .collect(),
            operators: roll.operators.into_iter().map(plain).collect(),
            banned: roll.banned.into_iter().map(plain).collect(),
        };
        Ok(Self {
            roll,
            path: Some(path),
            is_unsaved: false,
            saving: None,
        })
    }

    pub(super) fn is_banned(&self, key: PublicKey) -> bool {
        self.roll.banned.contains(&key.hex())
    }

    pub(super) fn is_operator(&self, name: &PlayerName, key: PublicKey) -> bool {
        self.roll.operators.contains(&name.key())
            && self.roll.names.get(&name.key()) == Some(&key.hex())
    }

    pub(super) fn may_use(&self, name: &PlayerName, key: PublicKey) -> Result<(), String> {
        match self.roll.names.get(&name.key()) {
            Some(owner) if *owner != key.hex() => Err(format!(
                "the name {name} already belongs to another player here"
            )),
            None if self.roll.names.len() >= MAX_NAMES => {
                Err(format!("the server has its limit of {MAX_NAMES} names"))
            }
            _ => Ok(()),
        }
    }

    /// Makes a name that is nobody's yet this key's, as joining under it does.
    pub fn claim(&mut self, name: &PlayerName, key: PublicKey) {
        if let std::collections::btree_map::Entry::Vacant(free) = self.roll.names.entry(name.key())
        {
            free.insert(key.hex());
            // Whoever comes first must not inherit a right that was left under a free name.
            self.roll.operators.remove(&name.key());
            self.is_unsaved = true;
        }
    }

    /// Lets a player who has joined before run every command, or stops them.
    pub fn set_operator(&mut self, name: &PlayerName, is_operator: bool) -> Result<(), String> {
        self.edit(name, |roll, _| {
            set(&mut roll.operators, name.key(), is_operator)
        })
    }

    /// Refuses, or admits again, the key that `name` belongs to. It closes no connection.
    pub fn set_banned(&mut self, name: &PlayerName, is_banned: bool) -> Result<(), String> {
        self.edit(name, |roll, key| set(&mut roll.banned, key, is_banned))
    }

    /// Gives up a name, for a player who has lost their key. The next to use it has it.
    pub fn release(&mut self, name: &PlayerName) -> Result<(), String> {
        self.edit(name, |roll, _| {
            roll.names.remove(&name.key());
            roll.operators.remove(&name.key());
        })
    }

    /// The change holds even if it cannot be saved.
    fn edit(
        &mut self,
        name: &PlayerName,
        change: impl FnOnce(&mut Roll, String),
    ) -> Result<(), String> {
        let key = self.roll.names.get(&name.key()).cloned();
        change(
            &mut self.roll,
            key.ok_or_else(|| format!("no player named {name} has joined"))?,
        );
        self.is_unsaved = true;
        self.save()
            .map_err(|error| format!("done, but not saved: {error}"))
    }

    fn finish_saving(&mut self) {
        if let Some(Ok(Err(error))) = self.saving.take().map(JoinHandle::join) {
            error_once!("new names are not saved: {error}");
            self.is_unsaved = true;
        }
    }

    fn save(&mut self) -> Result<(), RonError> {
        self.finish_saving();
        if let Some(path) = self.path.as_ref().filter(|_| self.is_unsaved) {
            self.roll.write(path)?;
        }
        self.is_unsaved = false;
        Ok(())
    }
}

fn set(items: &mut BTreeSet<String>, item: String, is_in: bool) {
    match is_in {
        true => items.insert(item),
        false => items.remove(&item),
    };
}

impl Drop for Members {
    fn drop(&mut self) {
        if let Err(error) = self.save() {
            error!("new names are not saved: {error}");
        }
    }
}

/// On a thread, as a tick cannot wait for the disk.
fn save_claims(mut members: ResMut<Members>, time: Res<Time<Real>>, mut wait: Local<f32>) {
    *wait -= time.delta_secs();
    if members.saving.as_ref().is_some_and(JoinHandle::is_finished) {
        members.finish_saving();
    }
    if members.is_unsaved
        && members.saving.is_none()
        && *wait <= 0.0
        && let Some(path) = members.path.clone()
    {
        let roll = members.roll.clone();
        members.saving = thread::Builder::new().spawn(move || roll.write(&path)).ok();
        (members.is_unsaved, *wait) = (members.saving.is_none(), SAVE_PERIOD);
    }
}
