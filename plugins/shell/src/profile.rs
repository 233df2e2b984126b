//! What is remembered of the player between runs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use bevy::{prelude::*, window::ExitSystems};
use playfield_controls::{BindingChanges, Bindings};
use playfield_core::ron_file::{self, RonError, RonFile};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Shell, ShellPlugin};

/// Of the profile, and of each world's description.
pub(crate) const VERSION: u32 = 1;
/// Seconds from a change to its write, so that a slider does not wait for the disk at each step.
const SAVE_DELAY: f32 = 0.5;

pub(crate) fn plugin(app: &mut App) {
    let path = app.world().resource::<ShellPlugin>().profile.clone();
    let profile = Profile::open(path);
    app.world_mut().resource_mut::<Bindings>().changes = profile.stored.bindings.clone();
    app.insert_resource(profile)
        .add_systems(Last, (save, report).chain().after(ExitSystems));
}

/// A server in the player's list.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct SavedServer {
    /// Up to 32 characters.
    pub name: String,
    /// Up to 128 characters. One that has `://` is a lobby's.
    pub address: String,
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Stored {
    version: u32,
    name: String,
    pub servers: Vec<SavedServer>,
    /// By path, in the form that `set` takes.
    pub settings: BTreeMap<String, String>,
    bindings: BindingChanges,
}

impl Default for Stored {
    fn default() -> Self {
        Self {
            version: VERSION,
            name: "Player".into(),
            servers: Vec::new(),
            settings: default(),
            bindings: default(),
        }
    }
}

impl Stored {
    /// Makes the changes that led from `old` to `new`.
    fn follow(&mut self, old: &Self, new: &Self) {
        if old.name != new.name {
            self.name.clone_from(&new.name);
        }
        if old.bindings != new.bindings {
            self.bindings = new.bindings.clone();
        }
        self.servers
            .retain(|it| new.servers.contains(it) || !old.servers.contains(it));
        for added in new.servers.iter().filter(|it| !old.servers.contains(it)) {
            if !self.servers.contains(added) {
                self.servers.push(added.clone());
            }
        }
        self.settings
            .retain(|path, _| new.settings.contains_key(path) || !old.settings.contains_key(path));
        let changed = new
            .settings
            .iter()
            .filter(|&(path, value)| old.settings.get(path) != Some(value));
        self.settings
            .extend(changed.map(|(path, value)| (path.clone(), value.clone())));
    }
}

/// The player's name, servers, settings and bindings.
#[derive(Resource)]
pub struct Profile {
    /// Used instead of the stored name until the player changes that, as for a `--name` flag.
    pub name_for_now: Option<String>,
    pub(crate) stored: Stored,
    /// As the last write had it, and as the last that succeeded had it.
    written: Stored,
    saved: Stored,
    path: Option<PathBuf>,
    /// What the player has yet to be told.
    pub(crate) faults: Vec<String>,
}

impl Profile {
    pub(crate) const MAX_NAME: usize = 24;

    fn open(mut path: Option<PathBuf>) -> Self {
        let read = path.as_deref().map_or(Ok(None), read_versioned::<Stored>);
        let mut faults = Vec::new();
        let stored = read.unwrap_or_else(|fault| {
            let aside = (path.as_deref().filter(|_| !fault.is_newer)).and_then(set_aside);
            faults.push(match aside {
                Some(aside) => format!("{}; it is kept as {}", fault.error, aside.display()),
                None => {
                    path = None;
                    format!(
                        "{}; it is left alone, and changes are not stored",
                        fault.error
                    )
                }
            });
            None
        });
        let stored = stored.unwrap_or_default();
        Self {
            name_for_now: None,
            written: stored.clone(),
            saved: stored.clone(),
            stored,
            path,
            faults,
        }
    }

    /// Another window may have written the file meanwhile, so only this one's changes go into it.
    fn merge_into(&mut self, path: &Path) -> Result<(), RonError> {
        let found = read_versioned::<Stored>(path).map_err(|it| it.error)?;
        let mut merged = found.unwrap_or_else(|| self.saved.clone());
        merged.follow(&self.saved, &self.stored);
        write(path, &merged)?;
        self.saved = self.stored.clone();
        Ok(())
    }

    /// The name to play under.
    pub fn name(&self) -> &str {
        self.name_for_now.as_ref().unwrap_or(&self.stored.name)
    }

    pub(crate) fn rename(&mut self, name: &str) -> Result<(), String> {
        let is_allowed = |it: char| it.is_alphanumeric() || " _-".contains(it);
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err("a name is 1 to 24 letters, digits, spaces, _ or -".into());
        }
        (self.stored.name, self.name_for_now) = (name.into(), None);
        Ok(())
    }
}

pub(crate) struct Unreadable {
    pub error: RonError,
    is_newer: bool,
}

/// `None` if there is no such file.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Unreadable> {
    #[derive(Deserialize)]
    struct Stamp {
        version: u32,
    }
    let fault = |error, is_newer| Unreadable { error, is_newer };
    if path.try_exists().is_ok_and(|it| !it) {
        return Ok(None);
    }
    let file = RonFile::read(path).map_err(|it| fault(it, false))?;
    if file.parse::<Stamp>().is_ok_and(|it| it.version > VERSION) {
        let error = RonError::in_file(path, "it was written by a newer version");
        return Err(fault(error, true));
    }
    file.parse().map(Some).map_err(|it| fault(it, false))
}

pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<(), RonError> {
    let text = ron::ser::to_string_pretty(value, default());
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(|it| RonError::in_file(folder, it))?;
    ron_file::write(path, &text.map_err(|it| RonError::in_file(path, it))?)
}

/// Moves a damaged file to a name that is free.
fn set_aside(path: &Path) -> Option<PathBuf> {
    let mut names = (1..1000).map(|it| path.with_added_extension(format!("damaged-{it}")));
    let aside = names.find(|it| !it.exists()).filter(|_| path.is_file())?;
    std::fs::rename(path, &aside).ok().map(|()| aside)
}

fn save(
    mut profile: ResMut<Profile>,
    bindings: Res<Bindings>,
    time: Res<Time<Real>>,
    exits: Res<Messages<AppExit>>,
    mut waited: Local<f32>,
    mut has_failed: Local<bool>,
) {
    if profile.stored.bindings != bindings.changes {
        profile.stored.bindings = bindings.changes.clone();
    }
    let is_unsaved = profile.stored != profile.written;
    *waited = f32::from(is_unsaved) * (*waited + time.delta_secs());
    let is_last_chance = !exits.is_empty() && (is_unsaved || *has_failed);
    if let Some(path) = (profile.path.clone()).filter(|_| *waited > SAVE_DELAY || is_last_chance) {
        profile.written = profile.stored.clone();
        let fault = profile.merge_into(&path).err();
        *has_failed = fault.is_some();
        (profile.faults).extend(fault.map(|it| format!("settings are not stored: {it}")));
    }
}

/// Each fault is logged at once, and shown on the next screen that stays.
fn report(mut profile: ResMut<Profile>, mut shell: ResMut<Shell>, mut logged: Local<usize>) {
    (profile.faults.iter().skip(*logged)).for_each(|fault| warn!("{fault}"));
    if !profile.faults.is_empty() && shell.screen().is_some_and(|it| it != "loading") {
        shell.complain(&std::mem::take(&mut profile.faults).join(". "));
    }
    *logged = profile.faults.len();
}
