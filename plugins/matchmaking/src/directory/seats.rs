//! Giving and freeing places. A player has at most one, and a room never more than its mode allows.

use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use super::{
    Directory, Identity, Quota, RoomId, RoomSpec,
    rooms::{Listing, Room},
};
use crate::{Cause, Code, Mode, NewRoom, Refusal};

/// How long a place is held for someone who has not arrived.
pub const SEAT_MILLIS: u64 = 15_000;

#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub(super) struct Place {
    pub player: Identity,
    pub watches: bool,
    /// The command that gave it.
    pub grant: u64,
    /// As the host last reported.
    pub is_present: bool,
    /// Until then it is kept even if they are not present.
    held_until: u64,
}

impl Room {
    /// Whether all of `group` can be here, counting those who already are.
    fn fits(&self, group: &[Identity], watch: bool) -> Result<(), Refusal> {
        let is_new = |&&it: &&Identity| self.place(it).is_none_or(|it| it.watches != watch);
        let (wanted, free, code) = (
            group.iter().filter(is_new).count(),
            self.free(watch),
            self.spec.code,
        );
        let is_rated = self.spec.mode.teams.is_some() && !watch;
        if is_rated && group.iter().any(|&it| self.spec.team_of(it).is_none()) {
            return Err(Cause::NotAllowed.because("only the queue gives seats in a rated room"));
        }
        let complaint = match free {
            _ if wanted == 0 => return Ok(()),
            _ if !self.is_open && !watch && !is_rated => "takes no more players".into(),
            _ if wanted <= free.into() => return Ok(()),
            0 if watch => "has no place for an observer".into(),
            0 => "is full".into(),
            _ => format!("has only {free} of the {wanted} places that the party needs"),
        };
        Err(Cause::Full.because(format!("the room {code} {complaint}")))
    }
}

impl Directory {
    fn room_of(&self, player: Identity) -> Option<&Room> {
        self.rooms.get(self.seated.get(&player)?)
    }

    /// Who moves if `player` asks to go to `wanted`: all of the party for its leader, and anyone
    /// else alone, but only to where the leader is.
    fn movers(
        &self,
        player: Identity,
        wanted: impl Fn(&Room) -> bool,
    ) -> Result<Vec<Identity>, Refusal> {
        match self.party_of(player) {
            Some([leader, ..]) if leader.identity != player => {
                match self.room_of(leader.identity).is_some_and(wanted) {
                    true => Ok(vec![player]),
                    false => Err(Cause::NotAllowed.because(format!(
                        "{} leads your party and chooses its room",
                        leader.name
                    ))),
                }
            }
            Some(party) => Ok(party.iter().map(|it| it.identity).collect()),
            None => Ok(vec![player]),
        }
    }

    fn casual_mode(&self, name: &str, group: &[Identity]) -> Result<Mode, Refusal> {
        match self.mode(name)? {
            Mode { teams: Some(_), .. } => {
                Err(Cause::NotAllowed.because(format!("{name} is rated; join its queue")))
            }
            &Mode { seats, .. } if group.len() > seats.into() => {
                Err(Cause::Full.because(format!("a room of {name} has only {seats} seats")))
            }
            _ => {
                let suits = |it: &Mode| it.teams.is_none() && group.len() <= it.seats.into();
                Ok(self.host_for(name, suits)?.1)
            }
        }
    }

    pub(super) fn quick_join(
        &mut self,
        player: Identity,
        mode: &str,
        rng: &mut Rng,
    ) -> Result<(), Refusal> {
        let is_right = |room: &Room| room.spec.mode.name == mode;
        let group = self.movers(player, is_right)?;
        let leader = self.party_of(player).map_or(player, |it| it[0].identity);
        let current = self.room_of(leader).filter(|it| is_right(it));
        let id = match current {
            Some(room) if leader != player => room.fits(&group, false).map(|()| room.spec.id)?,
            // Asking twice, or again after a crash, gives the same seat.
            Some(room) if !room.spec.private && room.fits(&group, false).is_ok() => room.spec.id,
            _ => match self.fullest(mode, group.len()) {
                Some(id) => id,
                None => self.open_room(RoomSpec::new(self.casual_mode(mode, &group)?, rng), rng)?,
            },
        };
        self.seat_all(&group, id, false);
        Ok(())
    }

    fn fullest(&self, mode: &str, wanted: usize) -> Option<RoomId> {
        let least = Listing {
            is_shut: false,
            free: wanted as u16,
            id: RoomId(0),
        };
        let best = self.listed.get(mode)?.range(least..).next()?;
        (!best.is_shut).then_some(best.id)
    }

    pub(super) fn create(
        &mut self,
        player: Identity,
        room: NewRoom,
        quotas: Vec<Quota>,
        rng: &mut Rng,
    ) -> Result<(), Refusal> {
        let group = self.movers(player, |_| false)?;
        let mode = self.casual_mode(&room.mode, &group)?;
        let is_spent = |it: &&Quota| self.owned.get(&it.owner).copied().unwrap_or(0) >= it.rooms;
        if let Some(Quota { rooms, .. }) = quotas.iter().find(is_spent) {
            return Err(Cause::TooMany.because(format!(
                "you or others at your address have made {rooms} rooms that are still open"
            )));
        }
        let spec = RoomSpec {
            title: room.title,
            private: room.private,
            quotas,
            ..RoomSpec::new(mode, rng)
        };
        let id = self.open_room(spec, rng)?;
        self.seat_all(&group, id, false);
        Ok(())
    }

    pub(super) fn join(&mut self, player: Identity, code: Code) -> Result<(), Refusal> {
        self.enter(player, code, false)
    }

    pub(super) fn watch(&mut self, player: Identity, code: Code) -> Result<(), Refusal> {
        self.enter(player, code, true)
    }

    fn enter(&mut self, player: Identity, code: Code, watch: bool) -> Result<(), Refusal> {
        let room = self.room_by_code(code)?;
        let (id, is_own_match) = (room.spec.id, room.spec.team_of(player).is_some());
        let group = match is_own_match {
            true => vec![player],
            false => self.movers(player, |it| it.spec.id == id)?,
        };
        room.fits(&group, watch)?;
        self.seat_all(&group, id, watch);
        Ok(())
    }

    /// The room must have the places.
    pub(super) fn seat_all(&mut self, group: &[Identity], id: RoomId, watches: bool) {
        for &player in group {
            self.leave_queue(player);
            self.seat(player, id, watches);
        }
    }

    fn seat(&mut self, player: Identity, id: RoomId, watches: bool) {
        if self.seated.get(&player) != Some(&id) {
            self.unseat(player);
            self.seated.insert(player, id);
        }
        let (grant, held_until) = (self.sequence, self.now + SEAT_MILLIS);
        self.edit_room(id, |room| {
            let is_same = |it: &Place| it.is_present && it.watches == watches;
            let is_present = room.place(player).is_some_and(is_same);
            room.places.retain(|it| it.player != player);
            room.places.push(Place {
                player,
                watches,
                grant,
                is_present,
                held_until,
            });
        });
        self.reservations.push_back((held_until, player));
        self.touched.push(player);
    }

    pub(super) fn unseat(&mut self, player: Identity) {
        let Some(id) = self.seated.remove(&player) else {
            return;
        };
        self.touched.push(player);
        self.edit_room(id, |room| room.places.retain(|it| it.player != player));
        if (self.rooms.get(&id)).is_some_and(|it| !it.is_running && it.places.is_empty()) {
            self.remove_room(id);
        }
    }

    /// Holds the place afresh, so that it cannot lapse between the door and the host's report.
    pub(super) fn arrive(&mut self, player: Identity, id: RoomId) -> Result<(), Refusal> {
        let room = (self.rooms.get_mut(&id))
            .ok_or_else(|| Cause::NotFound.because("the room has ended"))?;
        let place = room.places.iter_mut().find(|it| it.player == player);
        let place = place.ok_or_else(|| {
            Cause::NotAllowed.because("no seat is held for you in this room; ask the lobby again")
        })?;
        place.held_until = self.now + SEAT_MILLIS;
        self.reservations.push_back((place.held_until, player));
        Ok(())
    }

    /// Someone who is present but is left without a place here is for the host to remove.
    pub(super) fn take_attendance(&mut self, id: RoomId, present: &[(Identity, bool)]) {
        // After an outage, those who are playing get their places back.
        for &(player, watches) in present {
            if !self.seated.contains_key(&player) && self.rooms[&id].free(watches) > 0 {
                self.seat(player, id, watches);
                // No news to them.
                self.edit_room(id, |room| {
                    room.places
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.grant = 0)
                });
            }
        }
        let (now, mut gone) = (self.now, Vec::new());
        self.edit_room(id, |room| {
            for place in &mut room.places {
                let is_present = present
                    .binary_search(&(place.player, place.watches))
                    .is_ok();
                if is_present && !place.is_present {
                    place.held_until = now;
                }
                place.is_present = is_present;
                if !is_present && place.held_until <= now {
                    gone.push(place.player);
                }
            }
        });
        gone.into_iter().for_each(|it| self.unseat(it));
    }

    pub(super) fn expire_reservations(&mut self) {
        let now = self.now;
        while let Some((_, player)) = self.reservations.pop_front_if(|it| it.0 <= now) {
            let place = self.room_of(player).and_then(|it| it.place(player));
            if place.is_some_and(|it| !it.is_present && it.held_until <= now) {
                self.unseat(player);
            }
        }
    }
}
