//! What a game knows of the room that it runs in.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use playfield_net::{Player, PlayerName};

use super::checkpoint::Memory;
use crate::{
    Code, Mode,
    directory::{Guest, Identity, RoomSpec},
};

/// In a room's app, from before the game is added. The game ends the room with `AppExit`.
#[derive(Resource)]
pub struct Room {
    pub(super) spec: RoomSpec,
    pub(super) memory: Memory,
    /// By name, in lower case.
    identities: HashMap<String, Identity>,
    folder: PathBuf,
}

/// A result that cannot count.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultError {
    /// Its mode has no teams.
    #[error("the room is not rated")]
    NotRated,
    /// See [`Room::is_ready`].
    #[error("not every player has arrived")]
    NotReady,
    /// A room has one result.
    #[error("the room already has its result")]
    Finished,
    /// It needs this many places.
    #[error("a result has a place for each of the {0} teams")]
    Teams(usize),
}

impl Room {
    pub(super) fn new(spec: RoomSpec, memory: Memory, folder: PathBuf) -> Self {
        let identities = memory
            .names
            .iter()
            .map(|(&id, name)| (name.key(), id))
            .collect();
        Self {
            spec,
            memory,
            identities,
            folder,
        }
    }

    /// By which friends join.
    pub fn code(&self) -> Code {
        self.spec.code
    }

    /// What is played.
    pub fn mode(&self) -> &Mode {
        &self.spec.mode
    }

    /// What its maker called it, as plain text.
    pub fn title(&self) -> &str {
        &self.spec.title
    }

    /// Random, and the same when the room resumes.
    pub fn seed(&self) -> u64 {
        self.spec.id.0
    }

    /// For the game's own files, such as a world. It outlives a crash, and goes when the room ends.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Lets the lobby send more players, as it does at first, or stops it.
    pub fn set_open(&mut self, is_open: bool) {
        self.memory.is_shut = !is_open;
    }

    /// In a rated room, counted from 0.
    pub fn team_of(&self, player: &Player) -> Option<u16> {
        self.spec.team_of(self.identity_of(&player.name.key())?)
    }

    /// Whether all the players of a rated room have been here together. If that does not happen in
    /// time, the room ends unrated. Other rooms are always ready.
    pub fn is_ready(&self) -> bool {
        self.memory.is_ready || self.spec.teams.is_empty()
    }

    /// The places that [`Self::finish`] was given.
    pub fn result(&self) -> Option<&[u32]> {
        self.memory.places.as_deref()
    }

    /// Gives each team's place: lower is better, and teams may share one. The ratings of all their
    /// players move, once, whether or not they are still here. The room runs on.
    pub fn finish(&mut self, places: &[u32]) -> Result<(), ResultError> {
        match self.spec.teams.len() {
            0 => Err(ResultError::NotRated),
            teams if teams != places.len() => Err(ResultError::Teams(teams)),
            _ if !self.is_ready() => Err(ResultError::NotReady),
            _ if self.result().is_some() => Err(ResultError::Finished),
            _ => {
                self.memory.places = Some(places.into());
                Ok(())
            }
        }
    }

    pub(super) fn identity_of(&self, name_key: &str) -> Option<Identity> {
        self.identities.get(name_key).copied()
    }

    /// What the guest is called here: strangers may well share a name, but players may not.
    pub(super) fn name_for(&mut self, Guest { identity, name }: Guest) -> PlayerName {
        let names: &mut BTreeMap<_, _> = &mut self.memory.names;
        let given = names.entry(identity).or_insert_with(|| {
            let first = (identity.0 % 9000) as u32 + 1000;
            let numbered = (first..).filter_map(|it| format!("{name:.16}-{it}").parse().ok());
            let mut choices = [name.clone()].into_iter().chain(numbered);
            let free = choices.find(|it| !self.identities.contains_key(&it.key()));
            free.expect("a room has fewer names than there are numbers")
        });
        self.identities.insert(given.key(), identity);
        given.clone()
    }
}
