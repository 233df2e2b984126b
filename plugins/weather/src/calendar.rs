//! The sky's clock, as a straight line through the weather's own seconds.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{Date, SkySettings};

/// A faster day would strobe.
const SHORTEST_DAY: f32 = 10.0;

/// Days are local, and count from the start of 1 January 2000.
#[derive(Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Calendar {
    days_at_zero: f64,
    days_a_second: f64,
}

impl Calendar {
    pub fn new(sky: &SkySettings, seconds: f64, days: f64) -> Self {
        let days_a_second = match sky.day_length > 0.0 {
            true => f64::from(sky.day_length.max(SHORTEST_DAY)).recip(),
            false => 0.0,
        };
        Self {
            days_at_zero: days - seconds * days_a_second,
            days_a_second,
        }
    }

    pub fn days(&self, seconds: f64) -> f64 {
        self.days_at_zero + seconds * self.days_a_second
    }
}

impl Date {
    /// Days from 1 January 2000 to this one.
    pub fn days(self) -> f64 {
        let first_of = |year, month| NaiveDate::from_ymd_opt(year, month, 1).unwrap_or_default();
        (first_of(self.year, self.month) - first_of(2000, 1)).num_days() as f64
            + f64::from(self.day)
            - 1.0
    }
}
