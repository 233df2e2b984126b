//! What the server knows of one client's copy, and what it sends next.

use std::time::Duration;

use bevy::prelude::*;

use super::{
    Ack, Header, Ledger, Lookout, Viewer,
    flight::{Cargo, Flights, Sent},
    ledger::Slots,
    log::Version,
    pacer::Pacer,
    packet::{Baseline, Code, ENTITY_BYTES, MAX_AGE, MAX_PARTS, Manner, PACKET_BITS},
};
use crate::BitWriter;

/// What renet, netcode and an acknowledgement add to a packet, in bytes.
const PACKET_OVERHEAD: usize = 52;
/// The square of how far out an entity that is in a bubble may go.
const LEEWAY: f32 = 1.05 * 1.05;
/// The priority that removals and predicted entities gain in a snapshot.
const URGENT: f32 = 1e4;

/// The priority that an entity gains in a snapshot, by the square of how far out it is. The inner
/// third of a bubble comes several times as often as the rest, which must not grow stale.
#[inline]
fn nearness(remoteness: f32) -> f32 {
    0.15 + 0.85 / (1.0 + 81.0 * remoteness * remoteness)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Nothing has been sent.
    Unseen,
    /// Nothing has been acknowledged.
    Introduced,
    Known,
    Leaving,
    Left,
}

#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub slot: u32,
    /// When known: the newest version that the client has, the snapshot that brought it, and the
    /// version in the snapshot before if that arrived too.
    pub base: Version,
    pub base_number: u32,
    pub earlier: Version,
    pub priority: f32,
    pub stage: Stage,
    is_owned: bool,
}

impl Tracked {
    /// Disregards every acknowledgement of a snapshot before `number`.
    fn restart(&mut self, stage: Stage, number: u32) {
        (self.stage, self.base_number) = (stage, number.wrapping_sub(1));
    }
}

#[derive(Default)]
pub(crate) struct View {
    /// By slot.
    tracked: Vec<Tracked>,
    slots: Slots,
    /// Places in `tracked` of what has news.
    due: Vec<u32>,
    flights: Flights,
    packets: Vec<Vec<u8>>,
    out: BitWriter,
    /// How many entities are likely to fit, if not all did last time.
    capacity: Option<usize>,
    pub pacer: Pacer,
}

impl View {
    pub fn starting_at(number: u32) -> Self {
        let mut view = Self::default();
        view.flights.next.number = number;
        view
    }

    /// How many things it remembers.
    #[cfg(test)]
    pub fn records(&self) -> usize {
        self.tracked.len()
            + self
                .flights
                .away
                .iter()
                .map(|it| 1 + it.sent.len())
                .sum::<usize>()
    }

    pub fn entity_count(&self) -> usize {
        self.tracked.len()
    }

    /// Adds a section's packet to the snapshot, and returns its cost.
    pub fn add_section(&mut self, header: Header, index: usize, body: &[u8]) -> usize {
        let part = self.flights.next.parts.len() as u32;
        if body.len() > Viewer::MAX_BYTES || part + 1 >= MAX_PARTS {
            error_once!(
                "a section of {} bytes is too long for a snapshot",
                body.len()
            );
            return 0;
        }
        self.out.clear();
        Header {
            number: self.flights.next.number,
            ..header
        }
        .write(part, true, &mut self.out);
        self.out.number(index as u32, 1);
        let packet = [&self.out.to_bytes(), body].concat();
        let cost = packet.len() + PACKET_OVERHEAD;
        self.flights.next.parts.push(Cargo::Section(index));
        self.packets.push(packet);
        cost
    }

    /// Adds the entities that fit in `budget` bytes, and returns all of the snapshot's packets.
    pub fn finish(
        &mut self,
        ledger: &mut Ledger,
        lookout: &Lookout,
        header: Header,
        (tick, now): (u64, Duration),
        budget: usize,
    ) -> std::vec::Drain<'_, Vec<u8>> {
        let header = Header {
            number: self.flights.next.number,
            ..header
        };
        self.admit_newcomers(ledger, lookout);
        let urgent = self.survey(ledger, lookout);
        // With any budget, one more than the urgent ones is sent however long, so none can starve.
        let least = if budget == 0 { 0 } else { urgent.min(16) + 1 };

        let sections = self.packets.len();
        let all = self.due.len();
        let mut count = self.capacity.map_or(all, |it| it.max(least).min(all));
        let mut chosen = all;
        let (used, written) = loop {
            if count < chosen {
                let priority = |&place: &u32| self.tracked[place as usize].priority;
                self.due[..chosen]
                    .select_nth_unstable_by(count, |a, b| priority(b).total_cmp(&priority(a)));
                self.due[..count].sort_unstable();
                chosen = count;
            }
            self.packets.truncate(sections);
            self.flights.next.parts.truncate(sections);
            let limit = if count <= least {
                usize::MAX
            } else {
                budget.saturating_mul(2)
            };
            let (used, written) = self.write_entities(ledger, header, count, limit);
            if count <= least || (used <= budget && written == count) {
                break (used, written);
            }
            count = (written * budget.min(used) / used)
                .min(count - 1)
                .max(least);
        };
        self.pacer.debt += used.saturating_sub(budget.max(2 * PACKET_OVERHEAD));
        self.capacity = (count < all).then(|| (count * budget / used).clamp(1, 2 * count + 8));

        let mut cut = if count < all { URGENT } else { 0.0 };
        for &place in &self.due[..written] {
            let tracked = &mut self.tracked[place as usize];
            let priority = std::mem::take(&mut tracked.priority);
            cut = if priority < cut { priority } else { cut };
            if tracked.stage == Stage::Unseen {
                tracked.stage = Stage::Introduced;
            }
        }
        let flight = &mut self.flights.next;
        (flight.tick, flight.left_at, flight.cut) = (tick, now, cut);
        self.flights.launch();
        self.packets.drain(..)
    }

    fn admit_newcomers(&mut self, ledger: &mut Ledger, lookout: &Lookout) {
        let mut found: Vec<u32> = Vec::new();
        match lookout.bubble {
            None => found.extend(ledger.live.without(&self.slots)),
            Some((centre, radius)) => {
                let mut note = |slot| {
                    if !self.slots.has(slot) {
                        found.push(slot);
                    }
                };
                for (grid, has_range) in ledger.grids.iter_mut().zip([false, true]) {
                    if !grid.is_built {
                        grid.build(&ledger.glances, has_range, radius);
                    }
                    grid.search(centre, radius, &mut note);
                }
                lookout.owned().for_each(note);
                found.extend(ledger.unplaced.without(&self.slots));
                found.sort_unstable();
                found.dedup();
            }
        }
        let before = self.tracked.len();
        for slot in found {
            let glance = &ledger.glances[slot as usize];
            let is_owned = glance.owner == Some(lookout.viewer);
            if is_owned || lookout.is_allowed(glance.rules, ledger.entries[slot as usize].entity) {
                self.slots.set(slot, true);
                self.tracked.push(Tracked {
                    slot,
                    base: 0,
                    earlier: 0,
                    base_number: self.flights.next.number.wrapping_sub(1),
                    priority: 0.0,
                    stage: Stage::Unseen,
                    is_owned,
                });
            }
        }
        if self.tracked.len() > before {
            self.tracked.sort_by_key(|it| it.slot);
        }
    }

    /// Lists what is due, and returns how many of those are predicted.
    fn survey(&mut self, ledger: &Ledger, lookout: &Lookout) -> usize {
        let number = self.flights.next.number;
        let (mut kept, mut urgent) = (0, 0);
        self.due.clear();
        for place in 0..self.tracked.len() {
            let tracked = &mut self.tracked[place];
            let glance = &ledger.glances[tracked.slot as usize];
            let slot = tracked.slot as usize;
            let entry = || &ledger.entries[slot];
            let is_owned = glance.owner == Some(lookout.viewer);
            let remoteness = lookout.remoteness(glance);
            let is_visible = glance.is_live
                && (is_owned
                    || remoteness <= LEEWAY
                        && (glance.rules == 0 || lookout.is_allowed(glance.rules, entry().entity)));

            match (tracked.stage, is_visible) {
                (Stage::Known | Stage::Introduced, true) if tracked.is_owned == is_owned => {}
                (Stage::Unseen | Stage::Left, false) => {
                    self.slots.set(tracked.slot, false);
                    continue;
                }
                (Stage::Unseen | Stage::Left, true) => tracked.restart(Stage::Unseen, number),
                (_, true) => tracked.restart(Stage::Introduced, number),
                (Stage::Leaving, false) => {}
                (_, false) => tracked.restart(Stage::Leaving, number),
            }
            tracked.is_owned = is_owned;

            let (version, is_predicted) = match is_owned {
                true => (
                    entry().face(true).version,
                    entry().face(true).layout.shape.predicted,
                ),
                false => (glance.version, glance.is_predicted),
            };
            if is_predicted || tracked.stage != Stage::Known || tracked.base != version {
                urgent += usize::from(is_predicted && is_visible);
                tracked.priority += match is_predicted || !is_visible {
                    true => URGENT,
                    false if is_owned => glance.priority,
                    false => glance.priority * nearness(remoteness),
                };
                self.due.push(kept as u32);
            }
            if kept < place {
                self.tracked[kept] = self.tracked[place];
            }
            kept += 1;
        }
        self.tracked.truncate(kept);
        urgent
    }

    /// Writes the first `count` that are due, giving up past `limit` bytes. Returns the bytes used
    /// and how many were written.
    fn write_entities(
        &mut self,
        ledger: &mut Ledger,
        header: Header,
        count: usize,
        limit: usize,
    ) -> (usize, usize) {
        /// More than a gap, a manner and the end of the packet take.
        const MARGIN: usize = 96;
        let Self {
            tracked,
            due,
            flights: Flights { next: flight, .. },
            packets,
            out,
            ..
        } = self;
        let Ledger {
            codes,
            entries,
            log,
            ..
        } = ledger;
        let slot = |place: Option<&u32>| place.map_or(0, |&it| tracked[it as usize].slot as usize);
        let spread = slot(due[..count].last()) - slot(due[..count].first());
        let gap_order = (spread / count.max(1) * 2 / 3).max(1).ilog2();
        let (mut used, mut written) = (0, 0);
        flight.sent.clear();
        loop {
            out.clear();
            header.write(flight.parts.len() as u32, false, out);
            out.number(gap_order, 1);
            let (first, mut next_slot, mut last) = (flight.sent.len(), 0, Manner::END);
            for &place in &due[written..count] {
                let tracked = &tracked[place as usize];
                let age = header.number.wrapping_sub(tracked.base_number);
                let (slot, version, earlier) =
                    (tracked.slot as usize, tracked.base, tracked.earlier);
                let base = match tracked.stage == Stage::Known && age <= MAX_AGE {
                    true => Baseline {
                        version,
                        earlier,
                        age,
                    },
                    false => Baseline::default(),
                };
                let code = match tracked.stage {
                    Stage::Leaving => Code::GONE,
                    _ => codes.get(entries, log, slot, tracked.is_owned, base),
                };
                if code.length as usize > ENTITY_BYTES * 8 {
                    report_oversized(entries[slot].entity, code.length);
                } else if out.bit_count() + code.length as usize + MARGIN > PACKET_BITS {
                    break;
                } else {
                    out.number(tracked.slot - next_slot, gap_order);
                    code.manner.write(last, out);
                    codes.write(&code, out);
                    flight.sent.push(Sent {
                        slot: tracked.slot,
                        version: code.version,
                    });
                    (next_slot, last) = (tracked.slot + 1, code.manner);
                }
                written += 1;
            }
            out.number(0, gap_order);
            Manner::END.write(last, out);
            flight.parts.push(Cargo::Entities(first..flight.sent.len()));
            packets.push(out.to_bytes());
            used += out.bit_count().div_ceil(8) + PACKET_OVERHEAD;
            if written == count || used > limit || flight.parts.len() == MAX_PARTS as usize {
                return (used, written);
            }
        }
    }

    /// See [`Flights::land`].
    pub fn acknowledge(&mut self, ack: Ack, now: Duration, section: impl FnMut(usize, u64)) {
        if self.flights.land(ack, &mut self.tracked, section).is_some() {
            self.pacer.heard_at = Some(now);
        }
    }

    /// Takes a round trip from the first word of snapshot `number`, which the client sat on for
    /// `held`. Returns whether it was the first.
    pub fn time_trip(&mut self, number: u32, held: Duration, now: Duration) -> bool {
        let trip = self
            .flights
            .departure(number)
            .map(|it| (now - it).saturating_sub(held));
        trip.map(|trip| self.pacer.round_trip.sample(trip))
            .is_some()
    }
}

#[cold]
fn report_oversized(entity: Entity, bits: u32) {
    error_once!(
        "{entity} is not replicated: it takes {} bytes, and the limit is {ENTITY_BYTES}",
        bits / 8
    );
}
