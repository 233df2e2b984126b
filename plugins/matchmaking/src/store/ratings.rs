//! What a result does to its players' records, in either store.

use playfield_ratings::{Rating, RatingError, Rules, Team};
use serde::{Deserialize, Serialize};

use crate::{
    Standing,
    directory::{Guest, Identity, RoomId},
};

/// A player's record in one mode. Stores keep it in postcard, so a new shape needs a new format.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
pub(crate) struct Record {
    pub player: Identity,
    name: String,
    mu: f64,
    sigma: f64,
    games: u32,
}

impl Record {
    pub fn newcomer(guest: &Guest) -> Self {
        let Rating { mu, sigma } = Rules::default().newcomer();
        Self {
            player: guest.identity,
            name: guest.name.to_string(),
            mu,
            sigma,
            games: 0,
        }
    }

    fn rating(&self) -> Rating {
        Rating {
            mu: self.mu,
            sigma: self.sigma,
        }
    }

    /// What the queue matches by.
    pub fn skill(&self) -> i32 {
        (self.mu * 1000.0) as i32
    }

    /// What a ladder is sorted by, best first. A double holds it exactly.
    pub fn rank(&self) -> i64 {
        (Rules::default().conservative(self.rating()) * -1e6) as i64
    }

    pub fn standing(self) -> Standing {
        Standing {
            player: self.player.to_string(),
            rating: Rules::default().conservative(self.rating()),
            name: self.name,
            mu: self.mu,
            sigma: self.sigma,
            games: self.games,
        }
    }
}

/// How a rated room ended.
#[derive(Serialize, Deserialize, Debug, Clone)]
pub(crate) struct MatchResult {
    pub room: RoomId,
    pub mode: String,
    /// Each team, with its place.
    pub teams: Vec<(Vec<Guest>, u32)>,
}

impl MatchResult {
    fn guests(&self) -> impl Iterator<Item = &Guest> {
        self.teams.iter().flat_map(|it| &it.0)
    }

    pub fn players(&self) -> Vec<Identity> {
        self.guests().map(|it| it.identity).collect()
    }

    /// The new records, given those of [`Self::players`].
    pub fn applied_to(&self, before: &[Option<Record>]) -> Result<Vec<Record>, RatingError> {
        let known = |(guest, record): (&Guest, &Option<Record>)| Record {
            name: guest.name.to_string(),
            ..record.clone().unwrap_or_else(|| Record::newcomer(guest))
        };
        let mut records: Vec<_> = self.guests().zip(before).map(known).collect();
        let mut ratings = records.iter().map(Record::rating);
        let team = |(members, place): &(Vec<Guest>, u32)| Team {
            players: ratings.by_ref().take(members.len()).collect(),
            place: *place,
        };
        let after = Rules::default().rate(&self.teams.iter().map(team).collect::<Vec<_>>())?;
        for (record, rating) in records.iter_mut().zip(after.into_iter().flatten()) {
            (record.mu, record.sigma) = (rating.mu, rating.sigma);
            record.games = record.games.saturating_add(1);
        }
        Ok(records)
    }
}
