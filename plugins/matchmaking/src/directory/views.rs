//! Reading a directory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use playfield_net::PublicKey;

use super::{Directory, HostId, Identity, RoomId, RoomReport, RoomSpec, rooms::Room};
use crate::{Code, Mode, Party, RoomInfo, RoomList, Seat, Status};

impl Room {
    fn info(&self) -> RoomInfo {
        RoomInfo {
            code: self.spec.code,
            mode: self.spec.mode.name.clone(),
            title: self.spec.title.clone(),
            players: self.count(false),
            seats: self.spec.mode.seats,
            watchers: self.count(true),
            private: self.spec.private,
            open: self.is_open,
        }
    }
}

impl Directory {
    /// What the live hosts offer, by name.
    pub fn modes(&self) -> Vec<Mode> {
        let mut modes: Vec<_> = self.hosts.values().flat_map(|it| &it.info.modes).collect();
        modes.sort_by_key(|it| &it.name);
        modes.dedup_by_key(|it| &it.name);
        modes.into_iter().cloned().collect()
    }

    /// A page of the public rooms, of one mode or of all.
    pub fn list(&self, mode: Option<&str>, offset: usize, limit: usize) -> RoomList {
        let lists = (self.listed.iter()).filter(|(name, _)| mode.is_none_or(|it| it == *name));
        let page = lists.clone().flat_map(|it| it.1).skip(offset).take(limit);
        RoomList {
            rooms: page.map(|it| self.rooms[&it.id].info()).collect(),
            total: lists.map(|it| it.1.len() as u32).sum(),
        }
    }

    /// The player's place, reserved or taken.
    pub fn seat_of(&self, player: Identity) -> Option<Seat> {
        let room = self.rooms.get(self.seated.get(&player)?)?;
        let (place, host) = (room.place(player)?, &self.hosts.get(&room.host)?.info);
        Some(Seat {
            room: room.info(),
            address: host.address.clone(),
            certificate: host.certificate.clone(),
            token: room.spec.id.to_string(),
            watch: place.watches,
            team: room.spec.team_of(player),
            grant: place.grant,
        })
    }

    /// All that is held for the player.
    pub fn status(&self, player: Identity) -> Status {
        let visitor = self.visitors.get(&player);
        let party = visitor.and_then(|it| it.party).zip(self.party_of(player));
        let party = party.map(|(code, members)| Party {
            code,
            members: members.iter().map(|it| it.name.to_string()).collect(),
            leading: members[0].identity == player,
        });
        let queue = visitor.and_then(|it| Some(it.ticket.as_ref()?.0.clone()));
        let seat = self.seat_of(player);
        let news = (
            seat.as_ref().map(|it| (it.grant, &it.token)),
            &party,
            &queue,
        );
        let version = BuildHasherDefault::<DefaultHasher>::new().hash_one(news) as u32;
        Status {
            version,
            seat,
            party,
            queue,
        }
    }

    /// Whether a room or a party has it.
    pub(crate) fn has_code(&self, code: Code) -> bool {
        self.codes.contains_key(&code) || self.parties.contains_key(&code)
    }

    /// Whether the player has a seat, a party or a ticket.
    pub(crate) fn has_player(&self, player: Identity) -> bool {
        self.seated.contains_key(&player) || self.is_visiting(player)
    }

    /// Whether the player's presence has to be renewed.
    pub(crate) fn is_visiting(&self, player: Identity) -> bool {
        self.visitors.contains_key(&player)
    }

    /// How many hosts, rooms, places given and players waiting in queues it has.
    pub fn counts(&self) -> [usize; 4] {
        let waiting = self.queues.values().flat_map(|it| it.values());
        let waiting = waiting.map(|it| it.members.len()).sum();
        [
            self.hosts.len(),
            self.rooms.len(),
            self.seated.len(),
            waiting,
        ]
    }

    /// Milliseconds since a lobby vouched for `key`, if one has.
    pub(crate) fn vouched_ago(&self, key: PublicKey) -> Option<u64> {
        Some(self.now - self.host_keys.get(&key)?)
    }

    /// A host's rooms, each with whether it has been reported as running; `None` for an unknown host.
    pub fn rooms_of(&self, host: HostId) -> Option<impl Iterator<Item = (&RoomSpec, bool)>> {
        let rooms = self
            .hosts
            .get(&host)?
            .rooms
            .iter()
            .map(|it| &self.rooms[it]);
        Some(rooms.map(|it| (&it.spec, it.is_running)))
    }

    pub(crate) fn spec(&self, host: HostId, room: RoomId) -> Option<&RoomSpec> {
        Some(&self.rooms.get(&room).filter(|it| it.host == host)?.spec)
    }

    /// Whether the player only watches, if they have a place in this room.
    pub fn role(&self, player: Identity, room: RoomId) -> Option<bool> {
        Some(self.rooms.get(&room)?.place(player)?.watches)
    }

    /// Whether someone who is in `room` in this role has a place elsewhere, or can get none there.
    pub(crate) fn is_stray(&self, player: Identity, watches: bool, room: RoomId) -> bool {
        match self.seated.contains_key(&player) {
            true => self.role(player, room) != Some(watches),
            false => self
                .rooms
                .get(&room)
                .is_some_and(|it| it.free(watches) == 0),
        }
    }

    /// Whether `report` would tell it nothing.
    pub(crate) fn knows(&self, report: &RoomReport) -> bool {
        self.rooms.get(&report.spec.id).is_some_and(|room| {
            let present = room.places.iter().filter(|it| it.is_present);
            let mut present: Vec<_> = present.map(|it| (it.player, it.watches)).collect();
            present.sort_unstable();
            room.is_running && room.is_open == report.is_open && present == report.present
        })
    }
}
