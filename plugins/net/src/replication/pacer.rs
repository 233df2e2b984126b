//! How many bytes a client's next snapshot may have.

use std::time::Duration;

use crate::link::RoundTrip;

/// Seconds of queueing past which snapshots shrink.
const QUEUE_LIMIT: f32 = 0.1;
/// The least share of its bandwidth that a client gets.
const MIN_SHARE: f32 = 0.1;
/// Snapshots at that share after which a delay is put down to the route.
const PATIENCE: u32 = 60;
/// A client that has acknowledged nothing for this long gets only [`PROBE`] bytes.
const SILENCE: Duration = Duration::from_secs(2);
const PROBE: usize = 256;

pub(crate) struct Pacer {
    pub round_trip: RoundTrip,
    /// Of the bandwidth, that the link is thought to carry.
    share: f32,
    snapshots_at_least: u32,
    /// Bytes sent over the budget.
    pub(super) debt: usize,
    pub(super) heard_at: Option<Duration>,
}

impl Default for Pacer {
    fn default() -> Self {
        Self {
            round_trip: RoundTrip::default(),
            share: 1.0,
            snapshots_at_least: 0,
            debt: 0,
            heard_at: None,
        }
    }
}

impl Pacer {
    /// This snapshot's share of `bytes`. A link that cannot be congested is not paced.
    pub fn budget(&mut self, bytes: f32, now: Duration, is_paced: bool) -> usize {
        let is_congested = is_paced && self.round_trip.queueing() > QUEUE_LIMIT;
        self.share = (self.share * if is_congested { 0.95 } else { 1.02 }).clamp(MIN_SHARE, 1.0);
        self.snapshots_at_least = if self.share == MIN_SHARE {
            self.snapshots_at_least + 1
        } else {
            0
        };
        if self.snapshots_at_least > PATIENCE {
            self.round_trip.raise_floor();
        }

        let is_silent = now - *self.heard_at.get_or_insert(now) > SILENCE;
        let bytes = ((bytes * self.share) as usize).min(if is_silent { PROBE } else { usize::MAX });
        let repaid = self.debt.min(bytes);
        self.debt -= repaid;
        bytes - repaid
    }
}
