//! Saved scenes. `sessions.ron` lists them. Each is a preset, `N.ron`, with its particles as they
//! were in `N.now.ron`. The list is written last, so a session is there whole or not at all.

use std::{fs, path::PathBuf};

use bevy::prelude::*;
use playfield_core::{
    commands::CommandError,
    ron_file::{self, RonError, RonFile},
};
use playfield_particles::ParticlePreset;
use serde::{Deserialize, Serialize};

use crate::scene::Viewpoint;

const FORMAT: u32 = 1;

type Outcome<T = ()> = Result<T, CommandError>;

#[derive(Serialize, Deserialize)]
struct List {
    format: u32,
    #[serde(default)]
    sessions: Vec<Entry>,
}

#[derive(Serialize, Deserialize, Clone)]
struct Entry {
    name: String,
    file: u64,
    has_particles: bool,
    view: Viewpoint,
}

pub(crate) struct Session {
    pub name: String,
    pub preset: ParticlePreset,
    pub now: Option<ParticlePreset>,
    pub view: Viewpoint,
}

/// The folder of saved sessions. They are numbered from 1, in the order of the list.
#[derive(Resource)]
pub struct Sessions {
    folder: PathBuf,
    names: Result<Vec<String>, RonError>,
}

impl Sessions {
    pub(crate) fn in_folder(folder: PathBuf) -> Self {
        let mut sessions = Self {
            folder,
            names: Ok(Vec::new()),
        };
        sessions.names = sessions.read().map(names);
        sessions
    }

    /// Their names, or why the list cannot be read.
    pub fn names(&self) -> Result<&[String], &RonError> {
        self.names.as_deref()
    }

    fn files(&self, entry: &Entry) -> [PathBuf; 2] {
        ["ron", "now.ron"].map(|it| self.folder.join(format!("{}.{it}", entry.file)))
    }

    fn read(&self) -> Result<Vec<Entry>, RonError> {
        let path = self.folder.join("sessions.ron");
        if !path.exists() {
            return Ok(Vec::new());
        }
        match RonFile::read(&path)?.parse()? {
            List {
                format: FORMAT,
                sessions,
            } => Ok(sessions),
            List { format, .. } => Err(RonError::in_file(
                &path,
                format!("it has format {format}, and this program reads format {FORMAT}"),
            )),
        }
    }

    /// Reads the list afresh and under a lock, as another playground may be open.
    fn change<T>(
        &mut self,
        change: impl FnOnce(&Self, &mut Vec<Entry>) -> Outcome<T>,
    ) -> Outcome<T> {
        let lock = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::File::create(self.folder.join("lock")));
        let _lock = lock
            .and_then(|it| it.lock().map(|()| it))
            .map_err(|it| RonError::in_file(&self.folder, it))?;
        let mut list = List {
            format: FORMAT,
            sessions: self.read()?,
        };
        let outcome = change(self, &mut list.sessions)?;
        let text = ron::ser::to_string_pretty(&list, ron::ser::PrettyConfig::new().depth_limit(2))?;
        ron_file::write(&self.folder.join("sessions.ron"), &text)?;
        self.names = Ok(names(list.sessions));
        Ok(outcome)
    }

    /// Returns whether its particles were kept: they may be too many for a file.
    pub(crate) fn save(&mut self, session: Session) -> Outcome<bool> {
        let now = session
            .now
            .map(|it| it.to_ron())
            .transpose()?
            .filter(|it| it.len() as u64 <= ron_file::MAX_BYTES);
        self.change(|sessions, list| {
            let mut entry = Entry {
                name: session.name,
                file: 1,
                has_particles: now.is_some(),
                view: session.view,
            };
            while list.iter().any(|it| it.file == entry.file) || sessions.files(&entry)[0].exists()
            {
                entry.file += 1;
            }
            let [preset_file, now_file] = sessions.files(&entry);
            ron_file::write(&preset_file, &session.preset.to_ron()?)?;
            now.iter()
                .try_for_each(|it| ron_file::write(&now_file, it))?;
            list.push(entry);
            Ok(now.is_some())
        })
    }

    pub(crate) fn load(&self, number: u32, with_particles: bool) -> Outcome<Session> {
        let list = self.read()?;
        let entry = &list[place(&list, number)?];
        let [preset, now] = self.files(entry);
        Ok(Session {
            name: entry.name.clone(),
            preset: ParticlePreset::load(preset)?,
            now: (entry.has_particles && with_particles)
                .then(|| ParticlePreset::load(now))
                .transpose()?,
            view: entry.view,
        })
    }

    /// Like [`Self::change`], for a change that goes by the numbers that the user has seen.
    fn change_seen<T>(&mut self, change: impl FnOnce(&mut Vec<Entry>) -> Outcome<T>) -> Outcome<T> {
        let seen = self.names.clone().unwrap_or_default();
        let changed = self.change(|_, list| {
            (names(list.clone()) == seen)
                .then(|| change(list))
                .transpose()
        })?;
        Ok(changed.ok_or("another playground has changed the sessions; look at the list again")?)
    }

    pub(crate) fn rename(&mut self, number: u32, name: String) -> Outcome {
        self.change_seen(|list| place(list, number).map(|at| list[at].name = name))
    }

    pub(crate) fn reorder(&mut self, number: u32, new_number: u32) -> Outcome {
        self.change_seen(|list| {
            let (from, to) = (place(list, number)?, place(list, new_number)?);
            let entry = list.remove(from);
            list.insert(to, entry);
            Ok(())
        })
    }

    pub(crate) fn delete(&mut self, number: u32) -> Outcome<String> {
        let entry = self.change_seen(|list| place(list, number).map(|at| list.remove(at)))?;
        for file in self.files(&entry) {
            fs::remove_file(file).ok();
        }
        Ok(entry.name)
    }
}

fn names(list: Vec<Entry>) -> Vec<String> {
    list.into_iter().map(|it| it.name).collect()
}

fn place(list: &[Entry], number: u32) -> Outcome<usize> {
    let at = (number as usize)
        .checked_sub(1)
        .filter(|&it| it < list.len());
    Ok(at.ok_or_else(|| format!("there is no session {number}; {} are saved", list.len()))?)
}
