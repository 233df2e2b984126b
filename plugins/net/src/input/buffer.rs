//! The server's queue of one player's inputs.
//!
//! It never guesses a late input: the player's body waits, and the queue is one deeper from then
//! on. Depth that has not been needed for a while is played off. So the delay follows the jitter,
//! and the server steps through exactly what the client did.

use std::collections::VecDeque;

use super::{MAX_INPUTS_AHEAD, RawInput, TickInputs};
use crate::{Malformed, ViewTime};

/// Seconds over which the least depth is noted.
const WINDOW: f32 = 2.0;
/// Seconds for which one spare input is kept after the queue has run dry.
const CAUTION: f32 = 10.0;
/// Seconds of silence after which idle inputs stand in.
const PATIENCE: f32 = 0.5;
/// Seconds of depth past which the queue is played off at once.
const TOO_DEEP: f32 = 0.2;
const MAX_PER_TICK: usize = 4;
/// Lets a client's clock be this much faster than the server's.
const CLOCK_TOLERANCE: f32 = 1.01;

#[derive(Default)]
pub(crate) struct JitterBuffer {
    waiting: VecDeque<RawInput>,
    pub taken: u64,
    /// Inputs that real time has earned, so that a client can catch up but not outrun the clock.
    credit: f32,
    /// Seconds.
    dry_for: f32,
    caution: f32,
    window: f32,
    least_depth: usize,
    surplus: usize,
}

impl JitterBuffer {
    pub fn depth(&self) -> usize {
        self.waiting.len()
    }

    pub fn arrived(&self) -> u64 {
        self.taken + self.waiting.len() as u64
    }

    pub fn push(&mut self, input: RawInput) -> Result<(), Malformed> {
        self.waiting.push_back(input);
        (self.waiting.len() <= MAX_INPUTS_AHEAD)
            .then_some(())
            .ok_or(Malformed)
    }

    pub fn earn(&mut self, ticks: f32) {
        self.credit = (self.credit + ticks * CLOCK_TOLERANCE).min(MAX_INPUTS_AHEAD as f32);
    }

    /// Replaces `out` with the inputs for `tick`, which lasts `seconds`.
    pub fn take(&mut self, tick: u64, seconds: f32, out: &mut TickInputs) {
        out.0.clear();
        self.caution -= seconds;
        if self.waiting.is_empty() {
            if self.taken > 0 {
                self.caution = CAUTION;
            }
            self.dry_for += seconds;
            (self.least_depth, self.surplus) = (0, 0);
            if self.dry_for > PATIENCE {
                out.0.push(RawInput {
                    bytes: None,
                    seen: ViewTime::at_tick(tick),
                });
            }
            return;
        }
        self.dry_for = 0.0;

        let excess = self
            .waiting
            .len()
            .saturating_sub(1 + (TOO_DEEP / seconds) as usize);
        let trims = self.surplus > 0 && tick.is_multiple_of(4);
        self.surplus -= usize::from(trims);
        let wanted = (1 + excess + usize::from(trims)).min(MAX_PER_TICK);
        // The frame that runs this tick may have earned a little less than a whole one.
        let count = wanted
            .min((self.credit + 2.0) as usize)
            .min(self.waiting.len());
        out.0.extend(self.waiting.drain(..count));
        self.credit -= count as f32;
        self.taken += count as u64;

        self.least_depth = self.least_depth.min(self.waiting.len());
        self.window += seconds;
        if self.window >= WINDOW {
            self.surplus = self
                .least_depth
                .saturating_sub(usize::from(self.caution > 0.0));
            (self.window, self.least_depth) = (0.0, usize::MAX);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs `ticks` in which inputs arrive `clump` at a time; returns the ticks that had none.
    fn run(buffer: &mut JitterBuffer, ticks: u64, clump: u64) -> usize {
        let mut out = TickInputs::default();
        let dry = (1..=ticks).filter(|&tick| {
            for _ in 0..if tick % clump == 0 { clump } else { 0 } {
                buffer.push(RawInput::default()).unwrap();
            }
            buffer.earn(1.0);
            buffer.take(tick, 1.0 / 60.0, &mut out);
            out.0.is_empty()
        });
        dry.count()
    }

    #[test]
    fn the_queue_deepens_under_jitter_and_drains_after_it() {
        let mut buffer = JitterBuffer::default();
        assert_eq!((run(&mut buffer, 600, 1), buffer.depth()), (0, 0));
        assert_eq!(run(&mut buffer, 600, 6), 5);
        assert_eq!(buffer.depth(), 5);
        assert_eq!((run(&mut buffer, 600, 1), buffer.depth()), (0, 0));
        assert_eq!(buffer.taken, 1800);
    }
}
