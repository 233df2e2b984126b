//! What can be asked of a directory.

use std::{fmt, str::FromStr};

use aws_lc_rs::digest::{SHA256, digest};
use playfield_net::{PlayerKey, PlayerName, PublicKey};
use serde::{Deserialize, Serialize};

use super::SkillWindow;
use crate::{Code, Mode, NewRoom};

/// A player: a key together with a name, in any letter case.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity(pub u128);

impl Identity {
    /// The same at every lobby and in every release, as ratings are stored under it.
    pub fn of(key: PublicKey, name: &PlayerName) -> Self {
        let hash = digest(&SHA256, &[&key.0, name.key().as_bytes()].concat());
        let first = hash.as_ref().first_chunk();
        Self(u128::from_be_bytes(*first.expect("a hash has 32 bytes")))
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{:032x}", self.0))
    }
}

/// A player, with the name to show.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Guest {
    /// Who they are.
    pub identity: Identity,
    /// What they signed in as.
    pub name: PlayerName,
}

/// Names a room for good, while its code may be used again.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RoomId(pub u64);

impl fmt::Display for RoomId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl FromStr for RoomId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// Names a host by its certificate and its address, and so across its restarts.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostId(pub u64);

/// What a host offers.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct HostInfo {
    /// Which it is.
    pub id: HostId,
    /// Where players reach it; `None` for where they reached the lobby.
    pub address: Option<String>,
    /// The fingerprint of its certificate.
    pub certificate: String,
    /// The most rooms that it runs.
    pub capacity: u32,
    /// Whether to fill it before using another, so that an autoscaler can remove the idle.
    pub packs: bool,
    /// What it can run.
    pub modes: Vec<Mode>,
}

impl HostInfo {
    pub(super) fn signed_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&("playfield host registration, version 1", self))
            .expect("plain data can be encoded")
    }

    /// The command that registers it, with a key that a lobby must have vouched for.
    pub fn signed_by(self, key: &PlayerKey) -> Command {
        let signature = key.sign(&self.signed_bytes());
        Command::Register(self, key.public(), signature)
    }
}

/// A limit on the rooms that one key or one address has made.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quota {
    /// A hash of the key or the address.
    pub owner: u64,
    /// How many it may have at once.
    pub rooms: u16,
}

/// What does not change in a room. Its host keeps this, and can bring the room back from it.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct RoomSpec {
    /// Which it is.
    pub id: RoomId,
    /// What players type.
    pub code: Code,
    /// What is played.
    pub mode: Mode,
    /// What its maker called it.
    pub title: String,
    /// Whether it is left out of lists and quick joins.
    pub private: bool,
    /// In a rated room, the only ones who may play.
    pub teams: Vec<Vec<Guest>>,
    /// What it counts against.
    pub quotas: Vec<Quota>,
}

/// A running room, as its host sees it.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct RoomReport {
    /// Which room.
    pub spec: RoomSpec,
    /// Who is in it, in order, each with whether they only watch.
    pub present: Vec<(Identity, bool)>,
    /// Whether it takes more players.
    pub is_open: bool,
}

/// A host's sign of life, with what the directory has wrong about its rooms.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// From whom.
    pub host: HostId,
    /// Whether it wants no new rooms.
    pub is_draining: bool,
    /// Rooms that have changed, or that the directory has lost.
    pub rooms: Vec<RoomReport>,
    /// Rooms that have ended.
    pub ended: Vec<RoomId>,
    /// Rooms to end, unless someone has just been given a seat in them.
    pub idle: Vec<RoomId>,
}

/// A change to a [`Directory`](super::Directory). A leader's request for a seat is for the party.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
pub enum Command {
    /// Only lets time pass.
    Tick,
    /// From a lobby: hosts that hold this key may register.
    Vouch(PublicKey),
    /// From [`HostInfo::signed_by`].
    Register(HostInfo, PublicKey, Vec<u8>),
    /// From a host that stops.
    Deregister(HostId),
    /// From a host, at least once a second.
    Report(Report),
    /// A seat in the fullest public room of a mode that has enough, or in a new one.
    QuickJoin(Identity, String),
    /// A seat in a new room.
    Create(Identity, NewRoom, Vec<Quota>),
    /// A seat in the room with this code.
    Join(Identity, Code),
    /// An observer's place in it.
    Watch(Identity, Code),
    /// From a host: the player is at the door. It fails unless they have a place in that room.
    Arrive(Identity, RoomId),
    /// Frees the player's place.
    GiveUpSeat(Identity),
    /// A party of one.
    CreateParty(Guest),
    /// A place in the party with this code.
    JoinParty(Guest, Code),
    /// The next member leads, if this was the leader.
    LeaveParty(Identity),
    /// A ticket for a rated mode, given each member's skill in thousandths of `mu`.
    Queue(Guest, String, Vec<(Identity, i32)>, SkillWindow),
    /// Withdraws the ticket that the player is on.
    LeaveQueue(Identity),
    /// Keeps the player in their party and queue.
    StillHere(Identity),
}

pub(crate) fn short_hash(bytes: &[u8]) -> u64 {
    let hash = digest(&SHA256, bytes);
    u64::from_le_bytes(*hash.as_ref().first_chunk().expect("a hash has 32 bytes"))
}
