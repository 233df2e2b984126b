//! Rooms, and the indexes that find them.

use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use super::{Directory, Guest, HostId, Identity, RoomId, RoomSpec, seats::Place, unused_code};
use crate::{Cause, Code, Mode, Refusal};

#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub(super) struct Room {
    pub spec: RoomSpec,
    pub host: HostId,
    pub places: Vec<Place>,
    /// A host starts a room when its first player arrives.
    pub is_running: bool,
    pub is_open: bool,
}

/// Sorts the fullest open room first.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Listing {
    pub is_shut: bool,
    pub free: u16,
    pub id: RoomId,
}

impl Room {
    pub fn count(&self, watchers: bool) -> u16 {
        self.places
            .iter()
            .filter(|it| it.watches == watchers)
            .count() as u16
    }

    pub fn free(&self, watchers: bool) -> u16 {
        let Mode {
            seats,
            watchers: gallery,
            ..
        } = self.spec.mode;
        (if watchers { gallery } else { seats }).saturating_sub(self.count(watchers))
    }

    pub fn place(&self, player: Identity) -> Option<&Place> {
        self.places.iter().find(|it| it.player == player)
    }

    fn listing(&self) -> Option<Listing> {
        (!self.spec.private).then(|| Listing {
            is_shut: !self.is_open,
            free: self.free(false),
            id: self.spec.id,
        })
    }
}

impl RoomSpec {
    /// Of a public room without a title.
    pub fn new(mode: Mode, rng: &mut Rng) -> Self {
        Self {
            id: RoomId(rng.next_u64()),
            code: Code::random(rng),
            mode,
            title: String::new(),
            private: false,
            teams: Vec::new(),
            quotas: Vec::new(),
        }
    }

    pub(crate) fn team_of(&self, player: Identity) -> Option<u16> {
        let is_in = |team: &Vec<Guest>| team.iter().any(|it| it.identity == player);
        self.teams.iter().position(is_in).map(|it| it as u16)
    }
}

impl Directory {
    pub(super) fn room_by_code(&self, code: Code) -> Result<&Room, Refusal> {
        (self.codes.get(&code).map(|it| &self.rooms[it]))
            .ok_or_else(|| Cause::NotFound.because(format!("no room has the code {code}")))
    }

    /// Puts a new room on the best host.
    pub(super) fn open_room(&mut self, spec: RoomSpec, rng: &mut Rng) -> Result<RoomId, Refusal> {
        let (id, (host, _)) = (
            spec.id,
            self.host_for(&spec.mode.name, |it| *it == spec.mode)?,
        );
        if self.rooms.contains_key(&id) {
            return Err(Cause::Unavailable.because("the room could not be named; try again"));
        }
        self.add_room(spec, host, rng);
        Ok(id)
    }

    pub(super) fn add_room(&mut self, mut spec: RoomSpec, host: HostId, rng: &mut Rng) {
        if self.codes.contains_key(&spec.code) {
            spec.code = unused_code(&self.codes, rng);
        }
        self.codes.insert(spec.code, spec.id);
        for quota in &spec.quotas {
            *self.owned.entry(quota.owner).or_default() += 1;
        }
        (self.hosts.entry(host)).and_modify(|it| _ = it.rooms.insert(spec.id));
        let room = Room {
            spec,
            host,
            places: Vec::new(),
            is_running: false,
            is_open: true,
        };
        if let Some(listing) = room.listing() {
            let list = self.listed.entry(room.spec.mode.name.clone());
            list.or_default().insert(listing);
        }
        self.rooms.insert(room.spec.id, room);
    }

    /// Keeps the list in step with a change.
    pub(super) fn edit_room(&mut self, id: RoomId, change: impl FnOnce(&mut Room)) {
        let Some(room) = self.rooms.get_mut(&id) else {
            return;
        };
        let before = room.listing();
        change(room);
        if let Some((before, after)) = before.zip(room.listing()).filter(|(a, b)| a != b)
            && let Some(list) = self.listed.get_mut(&room.spec.mode.name)
        {
            list.remove(&before);
            list.insert(after);
        }
    }

    pub(super) fn remove_room(&mut self, id: RoomId) {
        let Some(room) = self.rooms.remove(&id) else {
            return;
        };
        self.codes.remove(&room.spec.code);
        (self.hosts.entry(room.host)).and_modify(|it| _ = it.rooms.remove(&id));
        if let Some((listing, list)) = room
            .listing()
            .zip(self.listed.get_mut(&room.spec.mode.name))
        {
            list.remove(&listing);
        }
        for quota in &room.spec.quotas {
            if let Some(count @ 2..) = self.owned.remove(&quota.owner) {
                self.owned.insert(quota.owner, count - 1);
            }
        }
        for place in room.places {
            self.seated.remove(&place.player);
            self.touched.push(place.player);
        }
    }
}
