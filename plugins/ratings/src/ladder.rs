use std::fmt;

use crate::{Book, Rating, Record, Rules};

/// A band of the ladder, lowest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Below the 20th percentile, once four players are fully ranked.
    Scrap,
    /// Anyone in no other tier.
    Rookie,
    /// From the 60th, with two.
    Veteran,
    /// From the 80th, with three.
    Elite,
    /// From the 95th, with five.
    Legend,
}

/// Each tier above Rookie, its least percentile, and the fully ranked players that it needs.
const UPPER_TIERS: [(Tier, f64, usize); 3] = [
    (Tier::Legend, 95.0, 5),
    (Tier::Elite, 80.0, 3),
    (Tier::Veteran, 60.0, 2),
];
const SCRAP: (Tier, f64, usize) = (Tier::Scrap, 20.0, 4);

/// Where one player stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Standing {
    /// A newcomer's, if they have not played.
    pub rating: Rating,
    /// How many more games until they have a tier.
    pub games_needed: u32,
    /// `None` while they are unranked.
    pub tier: Option<Tier>,
    /// Whether they have too few games to be fully ranked.
    pub is_provisional: bool,
    /// Their conservative rating, on a scale on which the fully ranked run from 0 to 100. `None`
    /// while they are unranked, or fewer than two are fully ranked.
    pub percentile: Option<f64>,
}

/// A [`Book`] with its scale worked out. Printed, it shows how each tier came about.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Ladder {
    book: Book,
    rules: Rules,
    fully_ranked: usize,
    lowest: f64,
    highest: f64,
}

impl Ladder {
    /// Ranks everyone in `book`.
    pub fn new(book: &Book, rules: &Rules) -> Self {
        let full = book.iter().filter(|it| is_fully_ranked(it.1, rules));
        let skills: Vec<_> = full.map(|it| rules.conservative(it.1.rating())).collect();
        Self {
            book: book.clone(),
            rules: *rules,
            fully_ranked: skills.len(),
            lowest: skills.iter().copied().reduce(f64::min).unwrap_or_default(),
            highest: skills.iter().copied().reduce(f64::max).unwrap_or_default(),
        }
    }

    /// The records that it ranks.
    pub fn book(&self) -> &Book {
        &self.book
    }

    /// Where the player with this name stands, known or not.
    pub fn standing(&self, name: &str) -> Standing {
        let record = self.book.get(name);
        let games = record.map_or(0, |it| it.games);
        let rating = record.map_or(self.rules.newcomer(), Record::rating);
        let games_needed = self.rules.ranked_games.max(1).saturating_sub(games);
        let percentile = (games_needed == 0 && self.fully_ranked >= 2).then(|| {
            match self.highest - self.lowest {
                0.0 => 50.0,
                range => 100.0 * ((self.rules.conservative(rating) - self.lowest) / range),
            }
        });
        Standing {
            rating,
            games_needed,
            tier: (games_needed == 0).then(|| percentile.map_or(Tier::Rookie, |it| self.tier(it))),
            is_provisional: !record.is_some_and(|it| is_fully_ranked(it, &self.rules)),
            percentile,
        }
    }

    fn tier(&self, percentile: f64) -> Tier {
        let reached = UPPER_TIERS
            .iter()
            .find(|it| percentile >= it.1 && self.fully_ranked >= it.2);
        match reached {
            Some(&(tier, ..)) => tier,
            None if percentile < SCRAP.1 && self.fully_ranked >= SCRAP.2 => Tier::Scrap,
            None => Tier::Rookie,
        }
    }
}

fn is_fully_ranked(record: &Record, rules: &Rules) -> bool {
    record.games >= rules.provisional_games.max(rules.ranked_games).max(1)
}

impl fmt::Display for Ladder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} fully ranked", self.fully_ranked)?;
        for (tier, percentile, needed) in UPPER_TIERS.into_iter().chain([SCRAP]) {
            if self.fully_ranked >= needed {
                let side = if tier == Tier::Scrap { "below" } else { "from" };
                let skill = self.lowest + (self.highest - self.lowest) * percentile / 100.0;
                write!(formatter, "; {tier:?} {side} {skill:.2}")?;
            }
        }
        for (
            name,
            record @ Record {
                mu, sigma, games, ..
            },
        ) in self.book.iter()
        {
            let (standing, skill) = (
                self.standing(name),
                self.rules.conservative(record.rating()),
            );
            write!(
                formatter,
                "\n{name}: {skill:.2} (μ {mu:.2}, σ {sigma:.2}, {games} games), "
            )?;
            match (standing.tier, standing.is_provisional) {
                (None, _) => write!(formatter, "unranked")?,
                (Some(tier), true) => write!(formatter, "provisional {tier:?}")?,
                (Some(tier), false) => write!(formatter, "fully ranked {tier:?}")?,
            }
        }
        Ok(())
    }
}
