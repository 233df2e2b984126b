use std::{fmt, sync::Arc, time::Duration};

use bevy::platform::collections::HashSet;

use super::Broadcast;
use crate::model::{Incident, Turn};

/// One entry of the feed.
#[derive(Debug, Clone, PartialEq)]
pub struct Card {
    /// What it says.
    pub headline: Headline,
    /// When it was made, by `Time<Real>`.
    pub since: Duration,
    /// Each card's is one more than the last's.
    pub serial: u64,
}

/// Something worth telling. Printed, it is the sentence on the card.
#[derive(Debug, Clone, PartialEq)]
pub enum Headline {
    /// These had the top score of this round.
    RoundWon(Vec<Arc<str>>, u32),
    /// These have the top total, and one of them is new there.
    Lead(Vec<Arc<str>>),
    /// The first, if known, destroyed the second.
    Eliminated(Option<Arc<str>>, Arc<str>),
    /// The first's bullet did this damage to the second.
    Hit(Arc<str>, Arc<str>, f32),
    /// The first drove into the second.
    Rammed(Arc<str>, Arc<str>),
}

/// A stretch of a headline's sentence.
#[derive(Debug, Clone, PartialEq)]
pub enum Words {
    /// Someone's name.
    Name(Arc<str>),
    /// What is between names.
    Plain(String),
}

impl Headline {
    /// Whether it changes the course of the match.
    pub fn is_major(&self) -> bool {
        !matches!(self, Self::Hit(..) | Self::Rammed(..))
    }

    /// How long its card shows.
    pub fn lifetime(&self) -> Duration {
        Duration::from_secs(if self.is_major() { 5 } else { 2 })
    }

    /// Its sentence, with the names set apart.
    pub fn words(&self) -> Vec<Words> {
        let name = |it: &Arc<str>| Words::Name(it.clone());
        let plain = |it: &str| Words::Plain(it.into());
        let list = |names: &[Arc<str>], end: &str| {
            let listed = names.iter().flat_map(|it| [plain(", "), name(it)]).skip(1);
            listed.chain([plain(end)]).collect()
        };
        match self {
            Self::RoundWon(names, round) => list(names, &format!(" won Round {round}")),
            Self::Lead(names) if names.len() == 1 => list(names, " takes the aggregate lead"),
            Self::Lead(names) => list(names, " share the aggregate lead"),
            Self::Eliminated(Some(by), victim) => {
                vec![name(by), plain(" eliminated "), name(victim)]
            }
            Self::Eliminated(None, victim) => vec![name(victim), plain(" eliminated")],
            Self::Hit(by, victim, damage) => {
                let damage = format!(" · {} damage", (damage * 10.0).round() / 10.0);
                vec![name(by), plain(" hit "), name(victim), plain(&damage)]
            }
            Self::Rammed(by, victim) => vec![name(by), plain(" rammed "), name(victim)],
        }
    }
}

impl fmt::Display for Headline {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.words().iter().try_for_each(|words| match words {
            Words::Name(name) => formatter.write_str(name),
            Words::Plain(text) => formatter.write_str(text),
        })
    }
}

/// What there is to tell of one turn.
pub(super) fn headlines(turn: &Turn, broadcast: &Broadcast) -> Vec<Headline> {
    let name = |id| broadcast.name_of(id).cloned();
    let dead: HashSet<u32> = turn.deaths().collect();
    // A tank can dip below zero and, by landing a hit of its own, end the same turn alive.
    let is_lethal = |victim, energy_left: f32| {
        energy_left < 0.0
            && (dead.contains(&victim) || turn.tank(victim).is_none_or(|it| it.energy < 0.0))
    };
    let (mut told, mut eliminated) = (Vec::new(), HashSet::new());
    let mut eliminate = |attacker: Option<u32>, victim: u32| {
        let victim = name(victim).filter(|_| eliminated.insert(victim))?;
        Some(Headline::Eliminated(attacker.and_then(name), victim))
    };
    for incident in &turn.incidents {
        if let Some(blow) = incident
            .blow()
            .filter(|it| is_lethal(it.victim, it.energy_left))
        {
            told.extend(eliminate(Some(blow.attacker), blow.victim));
            continue;
        }
        told.extend(match *incident {
            Incident::Hit {
                attacker,
                victim,
                damage,
                ..
            } => name(attacker)
                .zip(name(victim))
                .map(|it| Headline::Hit(it.0, it.1, damage)),
            Incident::Collision {
                attacker,
                victim,
                is_ram: true,
                ..
            } => name(attacker)
                .zip(name(victim))
                .map(|it| Headline::Rammed(it.0, it.1)),
            _ => None,
        });
    }
    told.extend(turn.deaths().filter_map(|victim| eliminate(None, victim)));
    told
}
