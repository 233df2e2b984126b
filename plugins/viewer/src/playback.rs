//! Plays a recording, with pause, seek and speed.

use std::{ops::RangeInclusive, sync::Arc};

use bevy::prelude::*;

use crate::{Link, Origin, ViewerSystems, model::Update};

/// Recordings hold no times, so they play at the pace that servers default to.
const TURNS_PER_SECOND: f64 = 30.0;
/// How long one game's results show before the next game of the same recording.
const TURNS_BETWEEN_GAMES: u32 = 240;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        bevy::app::Update,
        play.in_set(ViewerSystems::Sources)
            .run_if(resource_exists::<Playback>),
    );
}

/// Updates on a timeline that is measured in turns.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    /// Why it is not whole. Viewers are told as it starts and as it ends.
    pub damage: Option<String>,
    /// How many of its messages could not be used.
    pub skipped: u64,
    pub(crate) updates: Vec<(u32, Update)>,
    round_starts: Vec<u32>,
    last_round: Option<u32>,
    turns: u32,
}

impl Recording {
    /// Adds `update` at the end.
    pub fn push(&mut self, update: Update) {
        let at = self.turns;
        match &update {
            Update::MatchStarted { .. } if self.last_round.take().is_some() => {
                self.turns += TURNS_BETWEEN_GAMES
            }
            Update::Turn(turn) => {
                if self.last_round.replace(turn.round) != Some(turn.round) {
                    self.round_starts.push(at);
                }
                self.turns += 1;
                return self.updates.push((at, update));
            }
            _ => {}
        }
        self.updates.push((self.turns, update));
    }

    /// The position at which it ends.
    pub fn length(&self) -> u32 {
        self.turns
    }

    /// The position of each round's first turn.
    pub fn round_starts(&self) -> &[u32] {
        &self.round_starts
    }
}

/// The controls of the recording that is being watched. It exists only while one is.
#[derive(Resource)]
pub struct Playback {
    /// Whether it stands still.
    pub is_paused: bool,
    speed: f32,
    position: f64,
    has_jumped: bool,
    /// How many updates have been sent.
    sent: usize,
    recording: Arc<Recording>,
    link: Link,
}

impl Playback {
    /// The slowest and the fastest speed.
    pub const SPEEDS: RangeInclusive<f32> = 0.01..=1000.0;

    pub(crate) fn new(recording: Arc<Recording>, link: Link) -> Self {
        recording.damage.iter().for_each(|it| link.complain(it));
        Self {
            is_paused: false,
            speed: 1.0,
            position: 0.0,
            has_jumped: false,
            sent: 0,
            recording,
            link,
        }
    }

    /// What is being played.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Turns from the start.
    pub fn position(&self) -> f64 {
        self.position
    }

    /// Whether it has reached the end.
    pub fn is_over(&self) -> bool {
        self.position >= self.recording.length().into()
    }

    /// Goes to `position`, or as near as the recording allows.
    pub fn seek(&mut self, position: f64) {
        self.position = position
            .floor()
            .min(self.recording.length().into())
            .max(0.0);
        self.has_jumped = true;
    }

    /// 1 is 30 turns a second.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Sets the speed, within [`SPEEDS`](Self::SPEEDS).
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed.max(*Self::SPEEDS.start()).min(*Self::SPEEDS.end());
    }

    /// How far to draw things along their way to the newest turn.
    pub(crate) fn blend(&self) -> f32 {
        match self.position.fract() {
            0.0 => 1.0,
            part => part as f32,
        }
    }

    fn advance(&mut self, seconds: f64) {
        if !self.is_paused {
            let step = seconds * TURNS_PER_SECOND * f64::from(self.speed);
            self.position = (self.position + step).min(self.recording.length().into());
        }
        let updates = &self.recording.updates;
        let due = updates.partition_point(|it| f64::from(it.0) <= self.position.ceil());
        if due < self.sent {
            self.link.with_reducer(|it| it.restart(Origin::Replay));
            self.sent = 0;
        }
        updates[self.sent..due]
            .iter()
            .for_each(|it| self.link.send(it.1.clone()));
        if std::mem::replace(&mut self.sent, due) < due && due == updates.len() {
            self.recording
                .damage
                .iter()
                .for_each(|it| self.link.complain(it));
        }
        let has_jumped = std::mem::take(&mut self.has_jumped);
        self.link.with_reducer(|reducer| {
            reducer.shown.skipped = self.recording.skipped;
            // What was jumped over is no news.
            if has_jumped {
                reducer.shown.feed.clear();
            }
        });
    }
}

fn play(mut playback: ResMut<Playback>, time: Res<Time>) {
    playback.advance(time.delta_secs_f64());
}
