//! How long a player has worked at a block. Their strides are the clock, as a client cannot hurry those.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{HOTBAR_SLOTS, walker::Stride};

/// A deed that was lost and sent again is judged after later strides. Work waits so many seconds for it.
const PATIENCE: f32 = 2.0;
const MAX_RUNS: usize = 8;

/// Strides in a row that struck one block.
struct Run {
    cell: IVec3,
    seconds: f32,
    /// Seconds since the last of them.
    age: f32,
}

#[derive(Component, Default)]
pub(super) struct Toil {
    /// The newest first.
    runs: VecDeque<Run>,
    pub is_striking: bool,
    pub slot: u16,
}

impl Toil {
    pub fn follow(&mut self, stride: &Stride, seconds: f32) {
        self.is_striking = stride.strikes.is_some();
        // What stands in for a stalled client's strides must not end its run.
        if stride.stance.is_none() {
            return;
        }
        self.slot = u16::from(stride.slot) % HOTBAR_SLOTS;
        let goes_on = self
            .runs
            .front()
            .is_some_and(|it| it.age == 0.0 && Some(it.cell) == stride.strikes);
        self.runs.retain_mut(|it| {
            it.age += seconds;
            it.age <= PATIENCE
        });
        match (stride.strikes, self.runs.front_mut()) {
            (None, _) => {}
            (_, Some(run)) if goes_on => (run.seconds, run.age) = (run.seconds + seconds, 0.0),
            (Some(cell), _) => {
                self.runs.truncate(MAX_RUNS - 1);
                self.runs.push_front(Run {
                    cell,
                    seconds,
                    age: 0.0,
                });
            }
        }
    }

    /// Uses up `seconds` of work at `cell`, if there has been so much.
    pub fn spend(&mut self, cell: IVec3, seconds: f32) -> Option<()> {
        if seconds > 0.0 {
            let run = self
                .runs
                .iter_mut()
                .find(|it| it.cell == cell && it.seconds >= seconds - 1e-3)?;
            // Long work at one cell is not saved up for many blocks there.
            run.seconds = (run.seconds - seconds).min(seconds / 2.0);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After so many tenths of a second of each: striking, not striking, or stalled.
    fn after(stretches: &[(u32, Option<bool>)]) -> Toil {
        let mut toil = Toil::default();
        for &(tenths, strikes) in stretches {
            let stride = Stride {
                stance: strikes.map(|_| default()),
                strikes: (strikes == Some(true)).then_some(IVec3::ZERO),
                ..default()
            };
            (0..tenths).for_each(|_| toil.follow(&stride, 0.1));
        }
        toil
    }

    #[test]
    fn work_outlasts_a_stall_but_not_a_release_and_is_not_saved_up() {
        let (work, rest) = (Some(true), Some(false));
        let blocks = |mut toil: Toil| std::iter::from_fn(|| toil.spend(IVec3::ZERO, 1.0)).count();
        assert_eq!(blocks(after(&[(5, work), (40, None), (5, work)])), 1);
        assert_eq!(blocks(after(&[(5, work), (1, rest), (5, work)])), 0);
        assert_eq!(blocks(after(&[(600, work), (10, rest)])), 1);
        assert_eq!(blocks(after(&[(600, work), (30, rest)])), 0);
    }
}
