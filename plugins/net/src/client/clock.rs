//! The server's time, as a client reckons it from when snapshots arrive.

use bevy::prelude::*;

use crate::ViewTime;

/// How much of each surprise is believed.
const GAIN: f64 = 0.05;
/// The most by which the shown time runs fast or slow to catch up.
const MAX_SLEW: f64 = 0.1;
/// Seconds of error past which the clock is set, not eased.
const LEAP: f64 = 0.5;
/// The most that jitter adds to the delay, in seconds.
const MAX_MARGIN: f64 = 0.2;

/// On a client: the server's time, in its ticks.
#[derive(Resource, Debug, Default, Clone)]
pub struct ServerClock {
    /// The tick that a snapshot arriving now would have. None has arrived if it is `None`.
    arriving: Option<f64>,
    /// The mean distance of arrivals from that.
    jitter: f64,
    one_way: f64,
    shown: f64,
}

impl ServerClock {
    /// The tick that the server is in now.
    pub fn now(&self) -> f64 {
        self.arriving.unwrap_or_default() + self.one_way
    }

    /// The moment at which interpolated entities are shown.
    pub fn shown(&self) -> f64 {
        self.shown
    }

    pub(crate) fn view_time(&self) -> ViewTime {
        ViewTime((self.shown * ViewTime::PER_TICK as f64).round() as u64)
    }

    /// `rate` is ticks a second.
    pub(crate) fn listen(&mut self, elapsed: f64, newest: Option<u64>, round_trip: f64, rate: f64) {
        self.arriving = self.arriving.map(|it| it + elapsed * rate);
        self.one_way = round_trip * rate / 2.0;
        let Some(tick) = newest.map(|it| it as f64) else {
            return;
        };
        match self
            .arriving
            .map(|it| tick - it)
            .filter(|error| error.abs() < LEAP * rate)
        {
            Some(error) => {
                self.arriving = Some(tick - error * (1.0 - GAIN));
                self.jitter += (error.abs() - self.jitter) * GAIN;
            }
            None => self.arriving = Some(tick),
        }
    }

    /// Moves the shown time on, towards `delay` ticks behind the arrivals; returns how far it is.
    pub(crate) fn advance(&mut self, elapsed: f64, delay: f64, rate: f64) -> f64 {
        let Some(arriving) = self.arriving else {
            return 0.0;
        };
        let step = elapsed * rate;
        let target = arriving - delay - (2.0 * self.jitter).min(MAX_MARGIN * rate);
        let error = target - (self.shown + step);
        self.shown = match error.abs() < LEAP * rate && self.shown != 0.0 {
            true => {
                self.shown
                    + step
                    + (error * (2.0 * elapsed).min(1.0)).clamp(-MAX_SLEW * step, MAX_SLEW * step)
            }
            false => target,
        };
        arriving - self.shown
    }
}
