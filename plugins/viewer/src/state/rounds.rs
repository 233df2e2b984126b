use std::collections::{BTreeMap, BTreeSet};

use super::Headline;
use crate::model::Score;

/// Whether it is a team, and its id: the two kinds of id overlap.
type Key = (bool, u32);

fn key(score: &Score) -> Key {
    (score.is_team, score.id)
}

/// Finds round winners and changes of lead in running totals.
#[derive(Default)]
pub(super) struct RoundTracker(Option<LastRound>);

struct LastRound {
    wins: BTreeMap<Key, f64>,
    leaders: BTreeSet<Key>,
}

impl RoundTracker {
    pub fn headlines(&mut self, round: u32, scores: &[Score]) -> Vec<Headline> {
        let wins = |score: &Score| score.points.places[0];
        let all_wins: f64 = scores.iter().map(wins).sum();
        let has_won = |score: &&Score| match &self.0 {
            Some(last) => wins(score) > last.wins.get(&key(score)).copied().unwrap_or_default(),
            // After a late join, this round's winner is known only if nobody else has won any.
            None => wins(score) > 0.0 && (round <= 1 || wins(score) == all_wins),
        };
        let winners: Vec<_> = scores
            .iter()
            .filter(has_won)
            .map(|it| it.name.clone())
            .collect();

        let top = scores.iter().map(|it| it.points.total).reduce(f64::max);
        let leaders = || scores.iter().filter(|it| Some(it.points.total) == top);
        let is_new_lead = (self.0.as_ref())
            .is_some_and(|last| leaders().any(|it| !last.leaders.contains(&key(it))));
        self.0 = Some(LastRound {
            wins: scores.iter().map(|it| (key(it), wins(it))).collect(),
            leaders: leaders().map(key).collect(),
        });

        let won = (!winners.is_empty()).then_some(Headline::RoundWon(winners, round));
        let lead =
            is_new_lead.then(|| Headline::Lead(leaders().map(|it| it.name.clone()).collect()));
        won.into_iter().chain(lead).collect()
    }
}
