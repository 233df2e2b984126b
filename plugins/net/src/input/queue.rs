//! A client's inputs, from being given until no correction can need them.

use std::collections::VecDeque;

use super::{MAX_INPUTS_AHEAD, RawInput};

#[derive(Default)]
pub(crate) struct InputQueue {
    recent: VecDeque<RawInput>,
    /// How many have been given, how many of those the server has, and how many it has taken.
    pub given: u64,
    pub arrived: u64,
    pub taken: u64,
    /// How many were given since the last report.
    pub unreported: u32,
}

impl InputQueue {
    pub fn has_room(&self) -> bool {
        self.given - self.taken < MAX_INPUTS_AHEAD as u64
    }

    pub fn push(&mut self, input: RawInput) {
        if self.recent.len() == 2 * MAX_INPUTS_AHEAD {
            self.recent.pop_front();
        }
        self.recent.push_back(input);
        self.given += 1;
        self.unreported = self.unreported.saturating_add(1);
    }

    pub fn hear(&mut self, taken: u64, waiting: u32) {
        self.taken = taken.clamp(self.taken, self.given);
        self.arrived = (self.taken + u64::from(waiting)).clamp(self.arrived, self.given);
    }

    /// Those after the first `count`.
    pub fn after(&self, count: u64) -> impl ExactSizeIterator<Item = &RawInput> + Clone {
        let wanted = self.given.saturating_sub(count) as usize;
        self.recent
            .range(self.recent.len().saturating_sub(wanted)..)
    }
}
