//! What a lobby and its clients say to each other, as JSON.

use playfield_net::{Join, Pass, PlayerName};
use serde::{Deserialize, Serialize};

use crate::{Cause, Code, Refusal};

/// A way to play, which room hosts offer.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Mode {
    /// From 1 to 32 of `a` to `z`, digits, `-`, `_` and `.`.
    pub name: String,
    /// Players in a room.
    pub seats: u16,
    /// Observers in a room.
    pub watchers: u16,
    /// If it is rated: how many teams the seats are divided into.
    pub teams: Option<u16>,
}

impl Mode {
    pub(crate) fn is_name(text: &str) -> bool {
        let is_plain = |it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.');
        (1..=32).contains(&text.len()) && text.bytes().all(is_plain)
    }

    /// Other text is neither sent nor stored.
    pub(crate) fn check_name(text: &str) -> Result<&str, Refusal> {
        let unknown = || Cause::NotFound.because(format!("there is no mode `{text:.40}`"));
        Self::is_name(text).then_some(text).ok_or_else(unknown)
    }

    /// One whose rooms players join and leave as they like, with 16 observers.
    pub fn casual(name: &str, seats: u16) -> Self {
        Self {
            name: name.into(),
            seats,
            watchers: 16,
            teams: None,
        }
    }

    /// One whose rooms the queue fills. It has no observers, as one could help a player.
    pub fn rated(name: &str, teams: u16, team_size: u16) -> Self {
        Self {
            name: name.into(),
            seats: teams.saturating_mul(team_size),
            watchers: 0,
            teams: Some(teams),
        }
    }
}

/// A room, as a list shows it.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct RoomInfo {
    /// By which others join or watch.
    pub code: Code,
    /// The name of its mode.
    pub mode: String,
    /// What its maker called it, as plain text. It may be empty.
    pub title: String,
    /// Seats that are taken or reserved.
    pub players: u16,
    /// All of its seats.
    pub seats: u16,
    /// Observers that it has or expects.
    pub watchers: u16,
    /// Whether it is left out of lists and quick joins.
    pub private: bool,
    /// Whether it takes more players.
    pub open: bool,
}

/// One page of the public rooms. In each mode the open ones come first, and of those the fullest.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct RoomList {
    /// This page.
    pub rooms: Vec<RoomInfo>,
    /// On all pages.
    pub total: u32,
}

/// A place in a room. It is held for 15 seconds, and only for the key and name that it was given to.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Seat {
    /// Where it is.
    pub room: RoomInfo,
    /// The room's host, as `HOST:PORT`. If null, it is the lobby's own host and port.
    pub address: Option<String>,
    /// The SHA-256 of that host's certificate.
    pub certificate: String,
    /// Shown to the host on joining, which answers with the connect token for its UDP port.
    pub token: String,
    /// Whether it is an observer's.
    pub watch: bool,
    /// In a rated room, counted from 0.
    pub team: Option<u16>,
    /// Differs each time that a seat is given. It is 0 for one that was given back after an outage.
    pub grant: u64,
}

impl Seat {
    /// What takes this seat, for the player who signed in as `name`.
    pub fn join(&self, name: PlayerName) -> Join {
        let pass = Pass {
            certificate: self.certificate.clone(),
            token: self.token.clone(),
        };
        Join {
            spectate: self.watch,
            pass: Some(pass),
            ..name.into()
        }
    }
}

/// Players who move from room to room together.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Party {
    /// By which friends join it.
    pub code: Code,
    /// Their names, the leader's first.
    pub members: Vec<String>,
    /// Whether the player who asks is the leader.
    pub leading: bool,
}

/// All that the lobby holds for one player.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Status {
    /// Changes with the party, the queue and each seat that is given or freed.
    pub version: u32,
    /// Theirs, reserved or taken.
    pub seat: Option<Seat>,
    /// The one that they are in.
    pub party: Option<Party>,
    /// The rated mode that they wait for.
    pub queue: Option<String>,
}

/// A player's record in a rated mode.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Standing {
    /// Tells players of one name apart.
    pub player: String,
    /// As they last played.
    pub name: String,
    /// What they are ranked by: `mu` less three times `sigma`.
    pub rating: f64,
    /// The estimate of their skill.
    pub mu: f64,
    /// Its deviation.
    pub sigma: f64,
    /// Rated games played.
    pub games: u32,
}

/// One page of a mode's players, best first.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Leaderboard {
    /// The name of the mode.
    pub mode: String,
    /// How many rank above this page.
    pub offset: u32,
    /// This page.
    pub players: Vec<Standing>,
}

/// What a room is made with.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewRoom {
    /// The name of a mode that is not rated.
    pub mode: String,
    /// Up to 40 characters.
    #[serde(default)]
    pub title: String,
    /// Leaves it out of lists and quick joins.
    #[serde(default)]
    pub private: bool,
}

/// A choice of mode.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ByMode {
    pub mode: String,
}

/// A choice of room.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ByRoomCode {
    pub code: Code,
    /// As an observer.
    #[serde(default)]
    pub watch: bool,
}

/// A choice of party.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ByPartyCode {
    pub code: Code,
}

/// Something to sign within a minute.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Challenge {
    pub challenge: String,
}

/// The proof that a player holds their key.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SignIn {
    /// Once normalised, from 1 to 24 letters, digits, spaces, `_` or `-`.
    pub name: String,
    /// The public Ed25519 key, in URL-safe Base64 without padding.
    pub key: String,
    pub challenge: String,
    /// In the same Base64. It is of four lines, with no line feed after the last: `playfield lobby
    /// sign-in, version 1`; the SHA-256 of the lobby's certificate in lower-case hexadecimal, or
    /// nothing over plain HTTP; the challenge; and the name as it is sent.
    pub signature: String,
}

impl SignIn {
    /// Naming the certificate keeps one lobby from passing the proof on to another.
    pub fn signed_text(certificate: &str, challenge: &str, name: &str) -> String {
        format!("playfield lobby sign-in, version 1\n{certificate}\n{challenge}\n{name}")
    }
}

/// A player who has signed in.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Session {
    /// For the header `Authorization: Bearer`. It lasts twelve hours, at any lobby of the fleet.
    pub token: String,
    /// Normalised.
    pub name: String,
}
