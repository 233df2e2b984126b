use std::{fmt, str::FromStr};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Someone in the game. The server and every client hold one such entity for each player.
#[derive(Component, Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Player {
    /// The same on the server and on every client.
    pub id: PlayerId,
    /// No two players online share a name, whatever its letter case.
    pub name: PlayerName,
}

/// Identifies a player from joining until leaving.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PlayerId(pub(crate) u32);

/// From 1 to 24 letters, digits, spaces, `_` or `-`, without spaces at either end.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
#[serde(try_from = "String")]
pub struct PlayerName(String);

/// The text is not a [`PlayerName`].
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("a name is 1 to 24 letters, digits, spaces, `_` or `-`")]
pub struct NameError;

impl PlayerName {
    /// The name without letter case, by which players are told apart.
    pub fn key(&self) -> String {
        self.0.to_lowercase()
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        match self.0.is_ascii() {
            true => self.0.eq_ignore_ascii_case(key),
            false => self.key() == key,
        }
    }
}

impl FromStr for PlayerName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let name = text.trim();
        let allowed = |letter: char| letter.is_alphanumeric() || " _-".contains(letter);
        let valid = (1..=24).contains(&name.chars().count()) && name.chars().all(allowed);
        valid.then(|| Self(name.to_owned())).ok_or(NameError)
    }
}

impl TryFrom<String> for PlayerName {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl fmt::Display for PlayerName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_trimmed_and_limited() {
        assert_eq!(" Zoë 2 ".parse(), Ok(PlayerName("Zoë 2".into())));
        assert!("é".repeat(24).parse::<PlayerName>().is_ok());
        for refused in ["", "  ", "a\nb", "<b>", &"a".repeat(25)] {
            assert_eq!(refused.parse::<PlayerName>(), Err(NameError));
        }
    }
}
