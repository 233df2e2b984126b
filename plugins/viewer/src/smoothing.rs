//! Works out [`Broadcast::blend`], by which motion glides between turns.

use bevy::prelude::*;

use crate::{Broadcast, Playback, ViewerSettings, ViewerSystems, studio::publish};

/// A longer wait for a turn is a pause, not a pace.
const LONGEST_TURN: f32 = 1.25;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, blend.in_set(ViewerSystems::Publish).after(publish));
}

/// The pace of a live source, as frames see it. Times are in seconds.
#[derive(Default)]
struct Pace {
    ticks: u64,
    since_turn: f32,
    /// The latest intervals between turns. Their median is not upset by one late turn.
    intervals: [f32; 3],
}

impl Pace {
    fn blend(&mut self, ticks: u64, frame: f32) -> f32 {
        let new_turns = ticks.abs_diff(std::mem::replace(&mut self.ticks, ticks));
        if new_turns > 0 {
            self.intervals.rotate_left(1);
            self.intervals[2] =
                (std::mem::take(&mut self.since_turn) / new_turns as f32).min(LONGEST_TURN);
        }
        self.since_turn += frame;
        let [a, b, c] = self.intervals;
        let interval = c.clamp(a.min(b), a.max(b));
        if self.since_turn < interval {
            self.since_turn / interval
        } else {
            1.0
        }
    }
}

fn blend(
    mut broadcast: ResMut<Broadcast>,
    settings: Res<ViewerSettings>,
    playback: Option<Res<Playback>>,
    time: Res<Time<Real>>,
    mut pace: Local<Pace>,
) {
    let live = pace.blend(broadcast.ticks, time.delta_secs());
    broadcast.blend = match playback {
        _ if !settings.smooth_motion => 1.0,
        Some(playback) => playback.blend(),
        None => live,
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_turns_glide_evenly_and_fast_ones_show_at_once() {
        let mut pace = Pace::default();
        let slow: Vec<_> = (0..24)
            .map(|frame| pace.blend(frame / 4, 1.0 / 64.0))
            .collect();
        assert_eq!(slow[16..], [0.25, 0.5, 0.75, 1.0, 0.25, 0.5, 0.75, 1.0]);
        let fast: Vec<_> = (1..6)
            .map(|frame| pace.blend(frame * 100, 1.0 / 64.0))
            .collect();
        assert_eq!(fast[2..], [1.0; 3]);
    }
}
