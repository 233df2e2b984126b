//! Rates and delays, by which a link is paced.

use std::time::Duration;

/// A token bucket.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Allowance {
    spent: f32,
}

impl Allowance {
    pub fn refill(&mut self, amount: f32) {
        self.spent = (self.spent - amount).max(0.0);
    }

    /// Spends `amount`, and returns whether that stayed within `burst`.
    pub fn spend(&mut self, amount: f32, burst: f32) -> bool {
        self.spent += amount;
        self.spent <= burst
    }

    pub fn spent(self) -> f32 {
        self.spent
    }
}

/// The round trip, and how much of it is spent in queues.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct RoundTrip {
    /// In seconds.
    smooth: Option<f32>,
    /// The least that `smooth` has lately been.
    floor: f32,
}

impl RoundTrip {
    pub fn sample(&mut self, trip: Duration) {
        let trip = trip.as_secs_f32();
        let (smooth, floor) = match self.smooth {
            Some(smooth) => (smooth + (trip - smooth) / 4.0, self.floor),
            None => (trip, trip),
        };
        (self.smooth, self.floor) = (Some(smooth), floor.min(smooth));
    }

    /// For when a delay lasts although little is being sent: it is a longer route, not a queue.
    pub fn raise_floor(&mut self) {
        self.floor += self.queueing() / 20.0;
    }

    pub fn get(self) -> Duration {
        Duration::from_secs_f32(self.smooth.unwrap_or_default())
    }

    /// Seconds above the floor.
    pub fn queueing(self) -> f32 {
        self.smooth.unwrap_or_default() - self.floor
    }
}
