//! Snapshots that are on their way, and what their arrival or loss tells the server.

use std::{collections::VecDeque, ops::Range, time::Duration};

use super::{
    Ack,
    log::Version,
    view::{Stage, Tracked},
};
use crate::bits::is_after;

/// Snapshots whose acknowledgement is waited for.
const MAX_FLIGHTS: usize = 64;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Sent {
    pub slot: u32,
    pub version: Version,
}

/// What one packet held.
pub(super) enum Cargo {
    Entities(Range<usize>),
    Section(usize),
}

#[derive(Default)]
pub(super) struct Flight {
    pub number: u32,
    pub tick: u64,
    pub left_at: Duration,
    pub parts: Vec<Cargo>,
    pub sent: Vec<Sent>,
    /// The priority that it took to be in it; 0 if there was room for all.
    pub cut: f32,
    acknowledged: u64,
}

#[derive(Default)]
pub(super) struct Flights {
    /// The one being written.
    pub next: Flight,
    /// Oldest first, by consecutive numbers.
    pub away: VecDeque<Flight>,
    /// For its memory.
    spare: Flight,
}

impl Flights {
    pub fn launch(&mut self) {
        if self.away.len() == MAX_FLIGHTS {
            self.spare = self.away.pop_front().unwrap_or_default();
        }
        let mut next = std::mem::take(&mut self.spare);
        (next.number, next.acknowledged) = (self.next.number.wrapping_add(1), 0);
        next.parts.clear();
        self.away.push_back(std::mem::replace(&mut self.next, next));
    }

    fn place_of(&self, number: u32) -> Option<usize> {
        let place = number.wrapping_sub(self.away.front()?.number) as usize;
        (place < self.away.len()).then_some(place)
    }

    /// When a snapshot left, if nothing has yet been heard of it.
    pub fn departure(&self, number: u32) -> Option<Duration> {
        let flight = &self.away[self.place_of(number)?];
        (flight.acknowledged == 0).then_some(flight.left_at)
    }

    /// Takes what has arrived as baselines, and passes on each section's index and tick. Give it a
    /// report's oldest first: a client drops a packet that was overtaken, so all before is lost.
    pub fn land(
        &mut self,
        ack: Ack,
        tracked: &mut [Tracked],
        mut section: impl FnMut(usize, u64),
    ) -> Option<()> {
        for _ in 0..self.place_of(ack.number)? {
            let lost = self.away.pop_front()?;
            for (part, cargo) in lost.parts.iter().enumerate() {
                if let Cargo::Entities(run) = cargo
                    && lost.cut > 0.0
                    && lost.acknowledged >> part & 1 == 0
                {
                    // They need not wait for their turn again.
                    visit(tracked, &lost.sent[run.clone()], lost.number, |it, _| {
                        it.priority += lost.cut
                    });
                }
            }
            self.spare = lost;
        }
        let flight = self.away.front_mut()?;
        let fresh = ack.parts & !flight.acknowledged;
        flight.acknowledged |= ack.parts;
        for (_, cargo) in flight
            .parts
            .iter()
            .enumerate()
            .filter(|(part, _)| fresh >> part & 1 == 1)
        {
            match cargo {
                Cargo::Section(index) => section(*index, flight.tick),
                Cargo::Entities(run) => visit(
                    tracked,
                    &flight.sent[run.clone()],
                    ack.number,
                    |it, version| {
                        let follows = it.stage == Stage::Known
                            && it.base_number.wrapping_add(1) == ack.number;
                        it.earlier = if follows { it.base } else { 0 };
                        (it.base, it.base_number) = (version, ack.number);
                        it.stage = match it.stage {
                            Stage::Leaving | Stage::Left => Stage::Left,
                            _ => Stage::Known,
                        };
                    },
                ),
            }
        }
        Some(())
    }
}

/// Calls `found` for each of `sent` that is tracked and for which snapshot `number` is still news.
#[inline]
fn visit(
    tracked: &mut [Tracked],
    sent: &[Sent],
    number: u32,
    mut found: impl FnMut(&mut Tracked, Version),
) {
    let first = sent.first().map_or(0, |it| it.slot);
    let mut place = tracked.partition_point(|it| it.slot < first);
    for &Sent { slot, version } in sent {
        while tracked.get(place).is_some_and(|it| it.slot < slot) {
            place += 1;
        }
        if let Some(tracked) = tracked.get_mut(place).filter(|it| it.slot == slot) {
            if is_after(number, tracked.base_number) {
                found(tracked, version);
            }
            place += 1;
        }
    }
}
