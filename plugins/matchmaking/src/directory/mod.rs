//! Who is where: hosts, rooms, seats, parties and queues, as a deterministic state machine.
//!
//! Each lobby and host keeps a whole copy and applies the same [`Command`]s in the same order, so
//! every command is atomic, whichever store puts them in order. Nothing here may depend on a clock
//! or on the order of a hash map.

mod command;
mod hosts;
mod matcher;
mod parties;
mod queue;
mod rooms;
mod seats;
mod views;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use playfield_core::Rng;
use playfield_net::PublicKey;
use serde::{Deserialize, Serialize};

pub(crate) use command::short_hash;
pub use command::{
    Command, Guest, HostId, HostInfo, Identity, Quota, Report, RoomId, RoomReport, RoomSpec,
};
pub use matcher::{SkillWindow, Ticket, form_matches};
pub use seats::SEAT_MILLIS;

use crate::{Code, Refusal};

// The standard hasher would cost more than the lookup.
type HashMap<K, V> = std::collections::HashMap<K, V, bevy::platform::hash::RandomState>;

/// Between sweeps for the silent, and rounds of matching.
const ROUND_MILLIS: u64 = 250;
/// The most that time moves in one step. A longer gap is an outage of the store, during which
/// nobody could have been heard from.
const MAX_STEP_MILLIS: u64 = 1000;

/// The state that a fleet shares.
#[derive(Serialize, Deserialize, Clone, Default, PartialEq)]
pub struct Directory {
    /// In milliseconds since it was founded, outages aside.
    now: u64,
    /// How many commands it has applied.
    sequence: u64,
    next_round: u64,
    pub(crate) session_key: [u8; 32],
    /// The keys that hosts may register with, and when a lobby last vouched for each.
    host_keys: HashMap<PublicKey, u64>,
    hosts: BTreeMap<HostId, hosts::Host>,
    rooms: HashMap<RoomId, rooms::Room>,
    codes: HashMap<Code, RoomId>,
    /// The public rooms of each mode.
    listed: BTreeMap<String, BTreeSet<rooms::Listing>>,
    /// How many rooms count against each [`Quota`].
    owned: HashMap<u64, u16>,
    seated: HashMap<Identity, RoomId>,
    /// When to look at each reservation, soonest first.
    reservations: VecDeque<(u64, Identity)>,
    visitors: HashMap<Identity, parties::Visitor>,
    parties: HashMap<Code, Vec<Guest>>,
    /// By mode, and then by age.
    queues: BTreeMap<String, BTreeMap<u64, queue::Waiting>>,
    #[serde(skip)]
    touched: Vec<Identity>,
}

impl Directory {
    /// An empty one, whose lobbies sign sessions with `session_key`.
    pub fn new(session_key: [u8; 32]) -> Self {
        Self {
            session_key,
            ..Self::default()
        }
    }

    /// Lets `millis` pass and then obeys `command`, wholly or not at all. Codes come from `seed`.
    pub fn apply(&mut self, millis: u64, seed: u64, command: Command) -> Result<(), Refusal> {
        let rng = &mut Rng::new(seed);
        self.touched.clear();
        self.sequence += 1;
        self.now += millis.min(MAX_STEP_MILLIS);
        self.expire_reservations();
        if self.now >= self.next_round {
            self.next_round = self.now + ROUND_MILLIS;
            self.drop_silent_hosts();
            self.drop_silent_visitors();
            self.start_matches(rng);
        }
        match command {
            Command::Tick => {}
            Command::Vouch(key) => _ = self.host_keys.insert(key, self.now),
            Command::Register(host, key, signature) => self.register(host, key, &signature)?,
            Command::Deregister(host) => self.deregister(host),
            Command::Report(report) => self.take_report(report, rng)?,
            Command::QuickJoin(player, mode) => self.quick_join(player, &mode, rng)?,
            Command::Create(player, room, quotas) => self.create(player, room, quotas, rng)?,
            Command::Join(player, code) => self.join(player, code)?,
            Command::Watch(player, code) => self.watch(player, code)?,
            Command::Arrive(player, room) => self.arrive(player, room)?,
            Command::GiveUpSeat(player) => self.unseat(player),
            Command::CreateParty(guest) => self.create_party(guest, rng),
            Command::JoinParty(guest, code) => self.join_party(guest, code)?,
            Command::LeaveParty(player) => self.leave_party(player),
            Command::Queue(guest, mode, skills, window) => {
                self.enqueue(guest, mode, &skills, window)?
            }
            Command::LeaveQueue(player) => self.leave_queue(player),
            Command::StillHere(player) => self.hear_from(player),
        }
        Ok(())
    }

    /// The players whose status the last command may have changed.
    pub(crate) fn touched(&self) -> &[Identity] {
        &self.touched
    }

    /// How many commands it has applied.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }
}

fn unused_code<T>(used: &HashMap<Code, T>, rng: &mut Rng) -> Code {
    std::iter::repeat_with(|| Code::random(rng))
        .find(|it| !used.contains_key(it))
        .expect("the search has no end")
}
