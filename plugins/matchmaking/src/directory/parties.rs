//! Parties, and the signs of life that keep a player in one or in a queue.

use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use super::{Directory, Guest, Identity, unused_code};
use crate::{Cause, Code, Refusal};

const MAX_MEMBERS: usize = 16;
/// Silence after which a player is taken out of a queue: soon, or others would wait for them in a room.
const QUEUE_MILLIS: u64 = 12_000;
/// And out of a party, which outlasts the restart of a lobby.
const PARTY_MILLIS: u64 = 60_000;

/// Someone who is in a party or a queue.
#[derive(Serialize, Deserialize, Clone, PartialEq, Default)]
pub(super) struct Visitor {
    heard_at: u64,
    pub party: Option<Code>,
    /// The mode and the number of their ticket.
    pub ticket: Option<(String, u64)>,
}

impl Directory {
    /// The leader comes first.
    pub fn party_of(&self, player: Identity) -> Option<&[Guest]> {
        Some(self.parties.get(&self.visitors.get(&player)?.party?)?)
    }

    pub(super) fn hear_from(&mut self, player: Identity) {
        (self.visitors.entry(player)).and_modify(|it| it.heard_at = self.now);
    }

    pub(super) fn is_silent(&self, player: Identity) -> bool {
        (self.visitors.get(&player)).is_some_and(|it| self.now - it.heard_at > QUEUE_MILLIS)
    }

    pub(super) fn edit_visitor(&mut self, player: Identity, change: impl FnOnce(&mut Visitor)) {
        let new = Visitor {
            heard_at: self.now,
            ..Visitor::default()
        };
        let visitor = self.visitors.entry(player).or_insert(new);
        change(visitor);
        if visitor.party.is_none() && visitor.ticket.is_none() {
            self.visitors.remove(&player);
        }
        self.touched.push(player);
    }

    pub(super) fn create_party(&mut self, guest: Guest, rng: &mut Rng) {
        self.add_member(unused_code(&self.parties, rng), guest);
    }

    pub(super) fn join_party(&mut self, guest: Guest, code: Code) -> Result<(), Refusal> {
        let members = (self.parties.get(&code))
            .ok_or_else(|| Cause::NotFound.because(format!("no party has the code {code}")))?;
        if members.iter().any(|it| it.identity == guest.identity) {
            return Ok(());
        }
        if members.len() >= MAX_MEMBERS {
            return Err(Cause::Full.because(format!("a party has at most {MAX_MEMBERS} members")));
        }
        // Its ticket is for a party of another size.
        self.leave_queue(members[0].identity);
        self.add_member(code, guest);
        Ok(())
    }

    fn add_member(&mut self, code: Code, guest: Guest) {
        self.leave_queue(guest.identity);
        self.leave_party(guest.identity);
        self.edit_visitor(guest.identity, |it| it.party = Some(code));
        let members = self.parties.entry(code).or_default();
        members.push(guest);
        self.touched.extend(members.iter().map(|it| it.identity));
    }

    pub(super) fn leave_party(&mut self, player: Identity) {
        let Some(code) = self.visitors.get(&player).and_then(|it| it.party) else {
            return;
        };
        self.leave_queue(player);
        self.edit_visitor(player, |it| it.party = None);
        let mut members = self.parties.remove(&code).unwrap_or_default();
        members.retain(|it| it.identity != player);
        self.touched.extend(members.iter().map(|it| it.identity));
        if !members.is_empty() {
            self.parties.insert(code, members);
        }
    }

    pub(super) fn drop_silent_visitors(&mut self) {
        let silences = (self.visitors.iter()).map(|(&player, it)| (player, self.now - it.heard_at));
        let mut silent: Vec<_> = silences.filter(|it| it.1 > QUEUE_MILLIS).collect();
        silent.sort_unstable();
        for (player, silence) in silent {
            self.leave_queue(player);
            if silence > PARTY_MILLIS {
                self.leave_party(player);
            }
        }
    }
}
