use std::{collections::VecDeque, sync::Arc};

use bevy::math::Vec2;

use super::Headline;
use crate::model::Turn;

const TURNS_BEFORE: usize = 45;
const TURNS_AFTER: usize = 30;

/// The turns round the last kill of the last round with a death; failing that, round the last
/// death; failing that, the last turns.
#[derive(Debug, Clone, PartialEq)]
pub struct Highlight {
    /// In order, from one round. Never empty.
    pub turns: Vec<Arc<Turn>>,
    /// Where the death happened and, if it is still there, where the attacker stood.
    pub places: Vec<Vec2>,
    /// What the feed said of it.
    pub headline: Option<Headline>,
}

#[derive(Default)]
pub(super) struct HighlightFinder {
    recent: VecDeque<Arc<Turn>>,
    best: Option<Highlight>,
    turns_wanted: usize,
    /// Whether this round has had a kill, which beats a tank that merely ran down.
    has_kill: bool,
}

impl HighlightFinder {
    pub fn watch(&mut self, turn: &Arc<Turn>, headlines: &[Headline]) {
        if self.recent.back().is_some_and(|it| it.round != turn.round) {
            self.recent.clear();
            (self.turns_wanted, self.has_kill) = (0, false);
        }
        if self.recent.len() > TURNS_BEFORE {
            self.recent.pop_front();
        }
        self.recent.push_back(turn.clone());

        let attacker_of = |victim| {
            let mut blows = turn.incidents.iter().filter_map(|it| it.blow());
            blows
                .find(|it| it.victim == victim && it.energy_left < 0.0)
                .map(|it| it.attacker)
        };
        let death = turn.deaths().last().map(|it| (it, attacker_of(it)));
        if let Some((victim, attacker)) = death.filter(|it| it.1.is_some() || !self.has_kill) {
            self.has_kill = attacker.is_some();
            self.turns_wanted = TURNS_AFTER;
            self.best = Some(Highlight {
                turns: self.recent.iter().cloned().collect(),
                places: [Some(victim), attacker]
                    .into_iter()
                    .filter_map(|it| Some(turn.tank(it?)?.position))
                    .collect(),
                headline: headlines
                    .iter()
                    .rfind(|it| matches!(it, Headline::Eliminated(..)))
                    .cloned(),
            });
        } else if let Some(best) = self.best.as_mut().filter(|_| self.turns_wanted > 0) {
            self.turns_wanted -= 1;
            best.turns.push(turn.clone());
        }
    }

    pub fn finish(&self) -> Option<Highlight> {
        let ending = || Highlight {
            turns: self.recent.iter().cloned().collect(),
            places: Vec::new(),
            headline: None,
        };
        self.best
            .clone()
            .or_else(|| (!self.recent.is_empty()).then(ending))
    }
}
