//! The messages by which a connection becomes a player. They travel on the reliable channel.

use serde::{Deserialize, Serialize};

use crate::{Player, PlayerId, PlayerName, protocol::Terms};

/// A client's first message.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub name: PlayerName,
    pub terms: Terms,
}

/// What the server says about who is in the game.
#[derive(Serialize, Deserialize)]
pub(crate) enum Roster {
    /// The last message of a connection, with the reason to show.
    Closed(String),
    /// The receiver is in the game, as this player.
    Welcome(Player),
    Joined(Player),
    Left(PlayerId),
}
