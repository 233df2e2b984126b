//! A host's files: what each room resumes from, and results that have yet to count.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use playfield_core::files::replace;
use playfield_net::{PlayerName, SimState};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    directory::{Identity, RoomId, RoomSpec},
    store::MatchResult,
};

const FORMAT: u32 = 1;

/// What a room has come to know, beside its game's state.
#[derive(Serialize, Deserialize, Clone, Default)]
pub(super) struct Memory {
    /// Of all who have come.
    pub names: BTreeMap<Identity, PlayerName>,
    /// In order, each with whether they only watch.
    pub present: Vec<(Identity, bool)>,
    pub is_shut: bool,
    pub is_ready: bool,
    pub places: Option<Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
struct Stamped<T> {
    format: u32,
    content: T,
}

fn write(path: &Path, content: impl Serialize) -> io::Result<()> {
    replace(
        path,
        &serde_json::to_vec(&Stamped {
            format: FORMAT,
            content,
        })?,
    )
}

fn read<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    let bytes = fs::read(path)?;
    match serde_json::from_slice::<Stamped<serde::de::IgnoredAny>>(&bytes)?.format {
        FORMAT => Ok(serde_json::from_slice::<Stamped<T>>(&bytes)?.content),
        _ => Err(io::Error::other("it was written by a newer version")),
    }
}

/// The host's folder: a folder for each room, and a file for each result.
#[derive(Clone)]
pub(super) struct Files(pub PathBuf);

impl Files {
    fn room(&self, id: RoomId) -> PathBuf {
        self.0.join(id.to_string())
    }

    /// Makes it, if need be.
    pub fn game_folder(&self, id: RoomId) -> io::Result<PathBuf> {
        let folder = self.room(id).join("game");
        fs::create_dir_all(&folder).map(|()| folder)
    }

    pub fn save(&self, spec: &RoomSpec, memory: &Memory, state: &SimState) -> Result {
        write(&self.room(spec.id).join("room.json"), (spec, memory))?;
        Ok(state.write(self.room(spec.id).join("state"))?)
    }

    pub fn state(&self, id: RoomId) -> Result<Option<SimState>> {
        let path = self.room(id).join("state");
        Ok(fs::exists(&path)?
            .then(|| SimState::read(path))
            .transpose()?)
    }

    pub fn remove(&self, id: RoomId) {
        // Without this first, a crash during the rest would leave half a room to resume.
        fs::remove_file(self.room(id).join("room.json")).ok();
        match fs::remove_dir_all(self.room(id)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                warn!("the room's folder stays: {error}")
            }
            _ => {}
        }
    }

    fn named(&self, suffix: &str) -> Vec<(RoomId, PathBuf)> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let with_id = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let id: RoomId = name.strip_suffix(suffix)?.parse().ok()?;
            (name == format!("{id}{suffix}")).then(|| (id, entry.path()))
        };
        entries.filter_map(with_id).collect()
    }

    /// The rooms to resume. One that cannot be read is logged and left as it is.
    pub fn rooms(&self) -> Vec<(RoomSpec, Memory)> {
        let resume = |(id, folder): (RoomId, PathBuf)| {
            let read = read(&folder.join("room.json"));
            read.inspect_err(|error| match error.kind() {
                io::ErrorKind::NotFound => self.remove(id),
                _ => error!(folder = %folder.display(), "a room cannot resume: {error}"),
            })
            .ok()
        };
        self.named("").into_iter().filter_map(resume).collect()
    }

    fn result(&self, id: RoomId) -> PathBuf {
        self.0.join(format!("{id}.result"))
    }

    pub fn keep_result(&self, result: &MatchResult) -> io::Result<()> {
        write(&self.result(result.room), result)
    }

    pub fn forget_result(&self, id: RoomId) {
        // If it stays, it is offered again and does not count twice.
        fs::remove_file(self.result(id)).ok();
    }

    pub fn results(&self) -> Vec<MatchResult> {
        let open = |(_, path): (RoomId, PathBuf)| {
            let complain =
                |error: &_| error!(path = %path.display(), "a result cannot be read: {error}");
            read(&path).inspect_err(complain).ok()
        };
        self.named(".result").into_iter().filter_map(open).collect()
    }
}
