//! What the viewer makes of a source's updates.

mod blasts;
mod energy;
mod feed;
pub(crate) mod heat;
mod highlight;
mod reducer;
mod results;
mod rounds;
mod team_colours;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bevy::prelude::*;
use playfield_ratings::Ladder;

pub use blasts::{Blast, Burst};
pub use energy::EnergyChart;
pub use feed::{Card, Headline, Words};
pub use highlight::Highlight;
pub(crate) use reducer::Reducer;
pub use results::Placing;

use crate::model::{Entrant, Turn};

/// How long a [`Notice`] shows.
pub const NOTICE_TIME: Duration = Duration::from_secs(5);

/// Which of its four faces the viewer shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// No source is reached.
    #[default]
    Connecting,
    /// No match is on.
    Waiting,
    /// A match is on.
    Battle,
    /// A match has ended, and the next has not begun.
    Results,
}

/// Whether a source's matches are happening now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Origin {
    /// They are, and their results are rated.
    #[default]
    Live,
    /// They are not, and ratings stay as they are.
    Replay,
}

/// A short message for whoever is watching.
#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    /// What it says.
    pub text: String,
    /// When it was given, by `Time<Real>`.
    pub since: Duration,
}

/// The newest state of what is being watched. Each frame replaces it.
#[derive(Resource, Debug, Clone, Default)]
pub struct Broadcast {
    /// Which face to show.
    pub phase: Phase,
    /// Live or replayed.
    pub origin: Origin,
    /// Whether the source has said that the match is held.
    pub is_paused: bool,
    /// Everyone present. For a source that sends no roster, the participants.
    pub roster: Arc<Vec<Entrant>>,
    /// The match that is on, or has just ended.
    pub game: Game,
    /// The cards that show now, oldest first.
    pub feed: Vec<Card>,
    /// Where everyone stands in the stored ratings.
    pub ladder: Arc<Ladder>,
    /// The messages that show now, oldest first.
    pub notices: Vec<Notice>,
    /// What the source is trying, or why it failed.
    pub status: Arc<str>,
    /// Turns received from this source.
    pub ticks: u64,
    /// Deaths in them.
    pub deaths: u64,
    /// Its messages that were malformed or past a limit.
    pub skipped: u64,
    /// Whether the game is being written to a file.
    pub is_recording: bool,
    /// How far to draw things along their way from [`Game::previous`] to [`Game::turn`], from 0 to 1.
    pub blend: f32,
}

/// One match, so far.
#[derive(Debug, Clone, Default)]
pub struct Game {
    /// Its width and height, or zero if that is not known.
    pub arena: Vec2,
    /// Those who play, by id.
    pub participants: Arc<BTreeMap<u32, Entrant>>,
    /// The newest turn.
    pub turn: Option<Arc<Turn>>,
    /// The turn before it, in the same round.
    pub previous: Option<Arc<Turn>>,
    /// How many turns were seen, over all rounds. Explosions age by it.
    pub clock: u64,
    /// The explosions that still show.
    pub blasts: Vec<Blast>,
    /// Everyone's energy over the match.
    pub energy: Arc<EnergyChart>,
    /// The final table, best first. Empty until the match has ended.
    pub results: Arc<Vec<Placing>>,
    /// The deciding moment, once the match has ended.
    pub highlight: Option<Arc<Highlight>>,
}

impl Broadcast {
    /// The name of the participant with this id.
    pub fn name_of(&self, id: u32) -> Option<&Arc<str>> {
        self.game.participants.get(&id).map(|it| &it.name)
    }
}
