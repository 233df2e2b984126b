use bevy::math::Vec2;

use super::{Incident, Score, Turn, Update};

/// The longest side of an arena.
pub const MAX_ARENA_SIDE: f32 = 100_000.0;
/// The most entrants in a roster, participants in a match and rows in a result.
pub const MAX_PARTICIPANTS: usize = 1024;
/// The most bullets in a turn, and the most incidents.
pub const MAX_BULLETS: usize = 16_384;
/// Far beyond any position, angle or energy, and far short of what overflows when drawn.
const MAX_NUMBER: f32 = 1e7;

/// Why an [`Update`] is skipped.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    /// The arena has this size.
    #[error("an arena of {} × {} is outside the limits of 1 to {MAX_ARENA_SIDE} a side", .0.x, .0.y)]
    Arena(Vec2),
    /// There are this many participants.
    #[error("{0} participants are more than the limit of {MAX_PARTICIPANTS}")]
    Crowd(usize),
    /// There are this many bullets, or incidents.
    #[error("{0} bullets or events in a turn are more than the limit of {MAX_BULLETS}")]
    Barrage(usize),
    /// A number is not finite, or absurdly large.
    #[error("a position, angle, energy or score is out of range")]
    Number,
}

impl Update {
    /// Whether it keeps to the limits.
    pub fn check(&self) -> Result<(), Refusal> {
        match self {
            Self::Connected { arena } => arena.map_or(Ok(()), check_arena),
            Self::Roster(entrants) => check_crowd(entrants.len()),
            Self::MatchStarted {
                arena,
                participants,
            } => check_arena(*arena).and(check_crowd(participants.len())),
            Self::Turn(turn) => check_turn(turn),
            Self::RoundEnded { scores, .. } | Self::MatchEnded(scores) => check_scores(scores),
            Self::Disconnected | Self::Identified(_) | Self::Aborted | Self::Paused(_) => Ok(()),
        }
    }
}

fn require(is_met: bool, refusal: Refusal) -> Result<(), Refusal> {
    is_met.then_some(()).ok_or(refusal)
}

fn check_arena(size: Vec2) -> Result<(), Refusal> {
    let is_fit = |side| (1.0..=MAX_ARENA_SIDE).contains(&side);
    require(is_fit(size.x) && is_fit(size.y), Refusal::Arena(size))
}

fn check_crowd(count: usize) -> Result<(), Refusal> {
    require(count <= MAX_PARTICIPANTS, Refusal::Crowd(count))
}

fn check_scores(scores: &[Score]) -> Result<(), Refusal> {
    check_crowd(scores.len())?;
    require(
        scores.iter().all(|it| it.points.total.abs() < 1e15),
        Refusal::Number,
    )
}

fn check_turn(turn: &Turn) -> Result<(), Refusal> {
    check_crowd(turn.tanks.len())?;
    let most = turn.bullets.len().max(turn.incidents.len());
    require(most <= MAX_BULLETS, Refusal::Barrage(most))?;

    let are_fit = |at: Vec2, others: &[f32]| {
        [at.x, at.y]
            .iter()
            .chain(others)
            .all(|it| it.abs() < MAX_NUMBER)
    };
    let is_fit = turn.tanks.iter().all(|it| {
        are_fit(
            it.position,
            &[it.heading, it.gun, it.radar, it.sweep, it.energy],
        )
    }) && turn
        .bullets
        .iter()
        .all(|it| are_fit(it.position, &[it.power]))
        && turn.incidents.iter().all(|it| match *it {
            Incident::Hit {
                position, damage, ..
            } => are_fit(position, &[damage]),
            Incident::Burst { position } => are_fit(position, &[]),
            Incident::Collision { .. } | Incident::Death { .. } => true,
        });
    require(is_fit, Refusal::Number)
}
