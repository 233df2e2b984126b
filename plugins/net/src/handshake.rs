//! The messages by which a client becomes a player, and hears of the others.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Player, PlayerId, PlayerName, protocol::Terms};

/// Lets a player whose connection broke take their seat again. Only they and the server know it.
pub(crate) type SeatToken = [u8; 16];

/// What a client asks of the join endpoint.
#[derive(Serialize, Deserialize, Clone)]
pub(crate) struct JoinRequest {
    pub terms: Terms,
    pub name: PlayerName,
    pub password: Option<String>,
    pub seat: Option<SeatToken>,
    pub spectate: bool,
    /// The token of a [`Pass`](crate::Pass).
    pub token: Option<String>,
}

/// What the server says about who is in the game, on the reliable channel.
#[derive(Serialize, Deserialize)]
pub(crate) enum Roster {
    /// The last message of a connection, with the reason to show.
    Closed(String),
    /// The first message of an accepted connection.
    Welcome(Welcome),
    Joined(Player),
    Left(PlayerId),
    Notice(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome {
    /// A spectator has none.
    pub seat: Option<(Player, SeatToken)>,
    pub tick: u64,
    /// How long the server keeps the seat of a player who has gone silent.
    pub grace: Duration,
}

pub(crate) const MISMATCH: &str = "the server runs a different game or version";
