use serde::{Deserialize, Serialize};

/// Why a request was not granted.
#[derive(thiserror::Error, Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[error("{message}")]
pub struct Refusal {
    /// For a program.
    pub cause: Cause,
    /// For the player, as plain text.
    pub message: String,
}

/// The kinds of refusal.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The request cannot be read, or a value in it is not allowed.
    BadRequest,
    /// It has no session, or one that has ended; or the lobby's certificate is not believed.
    Untrusted,
    /// This player may not do that now.
    NotAllowed,
    /// No room, party, mode or path has that name.
    NotFound,
    /// The room or the party has too few free places, or takes no more players.
    Full,
    /// The body is past the limit.
    TooLarge,
    /// Too many requests, guesses or rooms.
    TooMany,
    /// The lobby, its store or a room host cannot be reached or has no capacity. Try again.
    Unavailable,
}

impl Cause {
    /// A refusal of this kind.
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal {
            cause: self,
            message: message.into(),
        }
    }
}
