//! A match, whatever its source: all that the rest of the viewer knows.

mod limits;
mod turn;

use std::sync::Arc;

use bevy::math::Vec2;

pub use limits::{MAX_ARENA_SIDE, MAX_BULLETS, MAX_PARTICIPANTS, Refusal};
pub use turn::{Bullet, Incident, Paint, Rgb, Tank, Turn};

/// What a source tells the viewer.
#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    /// The source is reached.
    Connected {
        /// The size of the arena, should a match turn out to be under way.
        arena: Option<Vec2>,
    },
    /// The source is lost, and all that it said is forgotten.
    Disconnected,
    /// Everyone who is present, in any order.
    Roster(Vec<Entrant>),
    /// A match begins.
    MatchStarted {
        /// Its width and height.
        arena: Vec2,
        /// Those who play.
        participants: Vec<Participant>,
    },
    /// Someone plays in a match whose start was missed.
    Identified(Box<Participant>),
    /// The whole arena, one step on.
    Turn(Arc<Turn>),
    /// A round is over.
    RoundEnded {
        /// Counted from 1.
        round: u32,
        /// Summed over the rounds so far.
        scores: Vec<Score>,
    },
    /// The match is over, with these scores.
    MatchEnded(Vec<Score>),
    /// The match is given up.
    Aborted,
    /// The match is held, or goes on.
    Paused(bool),
}

/// Someone who can play.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Entrant {
    /// Ratings are kept under it.
    pub name: Arc<str>,
    /// Shown after the name.
    pub version: String,
    /// Those who made it.
    pub authors: Vec<String>,
    /// Their countries, as two-letter codes of ISO 3166.
    pub countries: Vec<String>,
    /// A line about it.
    pub description: String,
    /// What it runs on, such as `JVM`, `.NET` or `Python`.
    pub platform: String,
    /// The team that it belongs to.
    pub team: Option<Team>,
    /// A droid has more energy, and no radar.
    pub is_droid: bool,
}

impl Entrant {
    /// One of whom only the name is known.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

/// Entrants who are scored and rated as one.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Team {
    /// It may equal a participant's id.
    pub id: u32,
    /// Ratings are kept under it.
    pub name: Arc<str>,
    /// Shown after the name.
    pub version: String,
    /// The viewer gives each team its colour, whatever a source puts here.
    pub colour: Rgb,
}

/// An entrant in a match.
#[derive(Debug, Clone, PartialEq)]
pub struct Participant {
    /// What tanks and incidents call it in this match.
    pub id: u32,
    /// Who it is.
    pub entrant: Entrant,
}

/// What a participant or a team has scored.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Score {
    /// The id of the participant, or of the team.
    pub id: u32,
    /// Which of the two it is.
    pub is_team: bool,
    /// Rows of one name are merged in the results.
    pub name: Arc<str>,
    /// A new one resets the deviation of its rating.
    pub version: String,
    /// The figures.
    pub points: Points,
}

/// The figures of a [`Score`]. They are fractions only where rows were merged.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Points {
    /// What decides the places.
    pub total: f64,
    /// For outliving others, and the bonus for outliving all.
    pub survival: [f64; 2],
    /// For damage by bullets, and the bonus for kills with them.
    pub bullets: [f64; 2],
    /// For damage by ramming, and the bonus for kills by it.
    pub ramming: [f64; 2],
    /// Rounds ended first, second and third.
    pub places: [f64; 3],
}

impl Points {
    /// Every figure, each the mean of its like in `rows`.
    pub(crate) fn mean(rows: &[&Score]) -> Self {
        let mean = |figure: &dyn Fn(&Self) -> f64| {
            rows.iter().map(|it| figure(&it.points)).sum::<f64>() / rows.len() as f64
        };
        Self {
            total: mean(&|it| it.total),
            survival: [0, 1].map(|at| mean(&|it| it.survival[at])),
            bullets: [0, 1].map(|at| mean(&|it| it.bullets[at])),
            ramming: [0, 1].map(|at| mean(&|it| it.ramming[at])),
            places: [0, 1, 2].map(|at| mean(&|it| it.places[at])),
        }
    }
}
