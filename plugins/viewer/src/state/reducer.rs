use std::{sync::Arc, time::Duration};

use bevy::math::Vec2;

use super::{
    Broadcast, Card, Game, Headline, NOTICE_TIME, Notice, Origin, Phase, blasts, feed,
    heat::HeatSamples, highlight::HighlightFinder, results, rounds::RoundTracker,
    team_colours::TeamColours,
};
use crate::{
    FeedSettings,
    model::{Entrant, MAX_PARTICIPANTS, Participant, Turn, Update},
};

const MAX_NOTICES: usize = 4;
/// Far more than a screen holds, so that only a stalled window ever reaches it.
const MAX_CARDS: usize = 1024;

/// Turns updates into a [`Broadcast`], in bounded memory.
#[derive(Default)]
pub(crate) struct Reducer {
    pub shown: Broadcast,
    pub heat: HeatSamples,
    filter: FeedSettings,
    now: Duration,
    /// For a match whose start was missed.
    spare_arena: Option<Vec2>,
    has_roster: bool,
    colours: TeamColours,
    rounds: RoundTracker,
    highlights: HighlightFinder,
    cards_made: u64,
}

impl Reducer {
    /// Forgets the last source.
    pub fn restart(&mut self, origin: Origin) {
        self.apply(Update::Disconnected);
        let shown = &mut self.shown;
        (shown.origin, shown.status) = (origin, Arc::default());
        (shown.ticks, shown.deaths, shown.skipped, shown.is_recording) = (0, 0, 0, false);
    }

    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Connected { arena } => {
                self.apply(Update::Disconnected);
                (self.shown.phase, self.spare_arena) = (Phase::Waiting, arena);
            }
            Update::Disconnected => {
                self.clear_game(Phase::Connecting);
                (self.shown.roster, self.has_roster) = Default::default();
                self.colours = TeamColours::default();
            }
            Update::Roster(entrants) => {
                self.has_roster = true;
                self.list(entrants);
            }
            Update::MatchStarted {
                arena,
                participants,
            } => {
                self.clear_game(Phase::Battle);
                self.shown.game.arena = arena;
                if !self.has_roster {
                    self.list(Vec::new());
                }
                participants.into_iter().for_each(|it| self.admit(it));
            }
            Update::Identified(participant) => self.admit(*participant),
            Update::Turn(turn) => self.advance(turn),
            Update::RoundEnded { round, scores } => {
                for headline in self.rounds.headlines(round, &scores) {
                    self.post(headline);
                }
            }
            Update::MatchEnded(scores) => {
                self.enter(Phase::Results);
                let game = &mut self.shown.game;
                game.results = Arc::new(results::table(&scores, &game.participants));
                game.highlight = self.highlights.finish().map(Arc::new);
            }
            Update::Aborted => self.clear_game(Phase::Waiting),
            Update::Paused(is_paused) => self.shown.is_paused = is_paused,
        }
    }

    /// Moves the wall clock on, by which cards and notices expire.
    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
        self.shown
            .feed
            .retain(|it| now < it.since + it.headline.lifetime());
        self.shown.notices.retain(|it| now < it.since + NOTICE_TIME);
    }

    pub fn set_filter(&mut self, filter: FeedSettings) {
        self.filter = filter;
        self.shown.feed.retain(|it| filter.shows(&it.headline));
    }

    pub fn announce(&mut self, text: String) {
        let notices = &mut self.shown.notices;
        notices.retain(|it| it.text != text);
        notices.drain(..notices.len().saturating_sub(MAX_NOTICES - 1));
        notices.push(Notice {
            text,
            since: self.now,
        });
    }

    fn enter(&mut self, phase: Phase) {
        (self.shown.phase, self.shown.is_paused, self.spare_arena) = (phase, false, None);
        self.shown.feed.clear();
        self.shown.game.blasts.clear();
    }

    fn clear_game(&mut self, phase: Phase) {
        self.enter(phase);
        self.shown.game = Game::default();
        (self.rounds, self.highlights) = Default::default();
        self.heat.clear();
    }

    fn list(&mut self, mut entrants: Vec<Entrant>) {
        self.colours.keep_only(&entrants);
        entrants.iter_mut().for_each(|it| self.colours.dress(it));
        self.shown.roster = Arc::new(entrants);
    }

    fn admit(&mut self, Participant { id, mut entrant }: Participant) {
        if self.shown.game.participants.len() >= MAX_PARTICIPANTS {
            return;
        }
        self.colours.dress(&mut entrant);
        if !self.has_roster && self.shown.roster.len() < MAX_PARTICIPANTS {
            Arc::make_mut(&mut self.shown.roster).push(entrant.clone());
        }
        Arc::make_mut(&mut self.shown.game.participants).insert(id, entrant);
    }

    fn advance(&mut self, turn: Arc<Turn>) {
        self.shown.ticks += 1;
        self.shown.deaths += turn.deaths().count() as u64;
        if let Some(arena) = self.spare_arena.take() {
            (self.shown.phase, self.shown.game.arena) = (Phase::Battle, arena);
        }
        if self.shown.phase == Phase::Battle {
            let headlines = feed::headlines(&turn, &self.shown);
            self.highlights.watch(&turn, &headlines);
            headlines.into_iter().for_each(|it| self.post(it));

            let game = &mut self.shown.game;
            game.clock += 1;
            blasts::advance(&mut game.blasts, &turn, game.clock);
            if game.energy.is_due(game.clock) {
                Arc::make_mut(&mut game.energy).sample(&turn);
            }
            self.heat.sample(&turn, game.arena);
        }
        let game = &mut self.shown.game;
        game.previous = game.turn.take().filter(|it| it.round == turn.round);
        game.turn = Some(turn);
    }

    fn post(&mut self, headline: Headline) {
        if !self.filter.shows(&headline) {
            return;
        }
        let feed = &mut self.shown.feed;
        if feed.len() >= MAX_CARDS {
            feed.remove(
                feed.iter()
                    .position(|it| !it.headline.is_major())
                    .unwrap_or(0),
            );
        }
        self.cards_made += 1;
        feed.push(Card {
            headline,
            since: self.now,
            serial: self.cards_made,
        });
    }
}
