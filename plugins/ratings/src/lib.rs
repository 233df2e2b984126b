//! Skill ratings, tiers and percentiles, in plain Rust.
//!
//! [`Rules::rate`] is the arithmetic, a [`Book`] keeps each player's record, and a [`Ladder`] says
//! where everyone stands.
//!
//! ```
//! use playfield_ratings::{Book, Finisher, Ladder, Rules, Tier};
//!
//! let rules = Rules { ranked_games: 1, provisional_games: 1, ..Rules::default() };
//! let mut book = Book::default();
//! book.record(&rules, &[
//!     Finisher { name: "Walls", version: "1.0", place: 1 },
//!     Finisher { name: "Crazy", version: "1.0", place: 2 },
//! ])?;
//!
//! let walls = Ladder::new(&book, &rules).standing("Walls");
//! assert_eq!((walls.tier, walls.percentile), (Some(Tier::Veteran), Some(100.0)));
//! # Ok::<(), playfield_ratings::RatingError>(())
//! ```

mod book;
mod ladder;
mod plackett_luce;
mod rules;
mod trueskill;

pub use book::{Book, Finisher, Record};
pub use ladder::{Ladder, Standing, Tier};
pub use rules::{Algorithm, Rating, Rules, Team};

/// Why a game was not rated, or a file not read. Nothing has changed.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum RatingError {
    /// The game has fewer than two sides, or a side without players.
    #[error("a rated game needs two or more sides, each with a player")]
    TooFewSides,
    /// The game lists this name twice.
    #[error("`{0}` finished the same game twice")]
    ListedTwice(String),
    /// A parameter or a rating is not finite, or a deviation is not above zero.
    #[error("μ, σ, β and τ must be finite, and σ and β above zero")]
    BadNumber,
    /// The text is not a ratings file, for this reason.
    #[error("{0}")]
    BadFile(String),
}
