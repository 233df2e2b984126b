//! What the server knows of one client's copy, and what it sends next.

use std::{collections::VecDeque, ops::Range, time::Duration};

use bevy::prelude::*;

use super::{
    Ack, Header, Ledger, Lookout, Viewer,
    ledger::Slots,
    packet::{ENTITY_BYTES, MAX_AGE, MAX_PARTS, Manner, PACKET_BITS},
};
use crate::{BitWriter, bits::is_after, link::RoundTrip};

/// What renet, netcode and an acknowledgement add to a packet, in bytes.
const PACKET_OVERHEAD: usize = 52;
/// Snapshots whose acknowledgement is waited for.
const MAX_FLIGHTS: usize = 64;
/// The square of how far out an entity that is in a bubble may go.
const LEEWAY: f32 = 1.05 * 1.05;
/// How many times as often an entity in the middle of a bubble is due as one at its edge.
const FALLOFF: f32 = 24.0;
/// The most of its bandwidth that a client on a congested link goes without.
const MAX_RESTRAINT: f32 = 0.9;
/// The priority that removals and predicted entities gain in a snapshot.
const URGENT: f32 = 1e4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Nothing has been sent.
    Unseen,
    /// Nothing has been acknowledged.
    Introduced,
    Known,
    Leaving,
    Left,
}

#[derive(Clone, Copy)]
struct Tracked {
    slot: u32,
    /// When known: the newest version that the client has, and the snapshot that brought it.
    base_version: u32,
    base_number: u32,
    priority: f32,
    stage: Stage,
    is_owned: bool,
}

impl Tracked {
    /// Disregards every acknowledgement of a snapshot before `number`.
    fn restart(&mut self, stage: Stage, number: u32) {
        (self.stage, self.base_number) = (stage, number.wrapping_sub(1));
    }
}

#[derive(Clone, Copy)]
struct Sent {
    slot: u32,
    version: u32,
}

enum Cargo {
    Entities(Range<usize>),
    Section(usize),
}

#[derive(Default)]
struct Flight {
    number: u32,
    tick: u64,
    left_at: Duration,
    parts: Vec<Cargo>,
    sent: Vec<Sent>,
    acknowledged: u64,
}

#[derive(Default)]
pub(crate) struct View {
    /// By slot.
    tracked: Vec<Tracked>,
    slots: Slots,
    /// Places in `tracked` of what has news.
    due: Vec<u32>,
    flights: VecDeque<Flight>,
    /// The one being written.
    flight: Flight,
    packets: Vec<Vec<u8>>,
    out: BitWriter,
    /// How many entities fitted last time, if not all did.
    capacity: Option<usize>,
    /// Bytes sent over the budget.
    debt: usize,
    /// The share of the bandwidth that the link is thought not to carry.
    restraint: f32,
    heard_at: Option<Duration>,
    pub round_trip: RoundTrip,
}

impl View {
    pub fn starting_at(number: u32) -> Self {
        let flight = Flight {
            number,
            ..default()
        };
        Self {
            flight,
            ..default()
        }
    }

    pub fn is_new(&self) -> bool {
        self.flights.is_empty()
    }

    /// How many things it remembers.
    #[cfg(test)]
    pub fn records(&self) -> usize {
        self.tracked.len()
            + self
                .flights
                .iter()
                .map(|it| 1 + it.sent.len())
                .sum::<usize>()
    }

    pub fn entity_count(&self) -> usize {
        self.tracked.len()
    }

    /// This snapshot's share of `bytes`: less while packets queue or nothing comes back.
    pub fn budget(&mut self, bytes: f32, now: Duration, is_paced: bool) -> usize {
        let is_silent = now - *self.heard_at.get_or_insert(now) > Duration::from_secs(2);
        self.restraint = match is_paced && self.round_trip.queueing() > 0.15 {
            true => (self.restraint + 0.05).min(MAX_RESTRAINT),
            false => (self.restraint - 0.02).max(0.0),
        };
        if self.restraint == MAX_RESTRAINT {
            self.round_trip.raise_floor();
        }
        let bytes = (bytes * (1.0 - self.restraint)) as usize;
        let bytes = if is_silent { bytes.min(256) } else { bytes };
        let repaid = self.debt.min(bytes);
        self.debt -= repaid;
        bytes - repaid
    }

    /// Adds a section's packet to the snapshot, and returns its cost.
    pub fn add_section(&mut self, header: Header, index: usize, body: &[u8]) -> usize {
        let part = self.flight.parts.len() as u32;
        if body.len() > Viewer::MAX_BYTES || part + 1 >= MAX_PARTS {
            error_once!(
                "a section of {} bytes is too long for a snapshot",
                body.len()
            );
            return 0;
        }
        self.out.clear();
        Header {
            number: self.flight.number,
            ..header
        }
        .write(part, true, &mut self.out);
        self.out.number(index as u32, 1);
        let packet = [&self.out.to_bytes(), body].concat();
        let cost = packet.len() + PACKET_OVERHEAD;
        self.flight.parts.push(Cargo::Section(index));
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
            number: self.flight.number,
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
            self.flight.parts.truncate(sections);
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
        self.debt += used.saturating_sub(budget.max(2 * PACKET_OVERHEAD));
        self.capacity = (count < all).then(|| (count * budget / used).clamp(1, 2 * count + 8));

        for &place in &self.due[..written] {
            let tracked = &mut self.tracked[place as usize];
            tracked.priority = 0.0;
            if tracked.stage == Stage::Unseen {
                tracked.stage = Stage::Introduced;
            }
        }
        self.launch(tick, now);
        self.packets.drain(..)
    }

    fn launch(&mut self, tick: u64, now: Duration) {
        (
            self.flight.tick,
            self.flight.left_at,
            self.flight.acknowledged,
        ) = (tick, now, 0);
        let is_spent = |it: &mut Flight| it.acknowledged.count_ones() as usize == it.parts.len();
        let mut next = match self.flights.len() {
            MAX_FLIGHTS.. => self.flights.pop_front(),
            _ => self.flights.pop_front_if(is_spent),
        }
        .unwrap_or_default();
        next.number = self.flight.number.wrapping_add(1);
        next.parts.clear();
        next.sent.clear();
        self.flights
            .push_back(std::mem::replace(&mut self.flight, next));
    }

    fn admit_newcomers(&mut self, ledger: &mut Ledger, lookout: &Lookout) {
        let mut found: Vec<u32> = Vec::new();
        match lookout.bubble {
            None => found.extend(ledger.live.without(&self.slots)),
            Some((centre, radius)) => {
                if !ledger.grid.is_built {
                    ledger.grid.build(&ledger.glances, radius);
                }
                let mut note = |slot| {
                    if !self.slots.has(slot) {
                        found.push(slot);
                    }
                };
                ledger.grid.search(centre, radius, &mut note);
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
                    base_version: 0,
                    base_number: self.flight.number.wrapping_sub(1),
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
        let number = self.flight.number;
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
                    entry().private.version,
                    entry().private.layout.shape.predicted,
                ),
                false => (glance.version, glance.is_predicted),
            };
            if is_predicted || tracked.stage != Stage::Known || tracked.base_version != version {
                urgent += usize::from(is_predicted && is_visible);
                tracked.priority += match is_predicted || !is_visible {
                    true => URGENT,
                    false if is_owned => glance.priority,
                    false => glance.priority / (1.0 + FALLOFF * remoteness),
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
            flight,
            packets,
            out,
            ..
        } = self;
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
                let base = (tracked.stage == Stage::Known && age <= MAX_AGE)
                    .then_some(tracked.base_version);
                let (manner, code) = match tracked.stage {
                    Stage::Leaving => (Manner::GONE, default()),
                    _ => {
                        let code = ledger.codes.get(
                            &ledger.entries,
                            tracked.slot as usize,
                            tracked.is_owned,
                            base,
                        );
                        (
                            Manner::changes(
                                if code.is_introduction { 0 } else { age },
                                code.is_resting,
                            ),
                            code,
                        )
                    }
                };
                if code.length as usize > ENTITY_BYTES * 8 {
                    report_oversized(ledger.entries[tracked.slot as usize].entity, code.length);
                } else if out.bit_count() + code.length as usize + MARGIN > PACKET_BITS {
                    break;
                } else {
                    out.number(tracked.slot - next_slot, gap_order);
                    manner.write(last, out);
                    ledger.codes.write(&code, out);
                    flight.sent.push(Sent {
                        slot: tracked.slot,
                        version: code.version,
                    });
                    (next_slot, last) = (tracked.slot + 1, manner);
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

    /// Takes what has arrived as baselines, and passes on each section's index and tick.
    pub fn acknowledge(&mut self, ack: Ack, now: Duration, mut section: impl FnMut(usize, u64)) {
        let Some(flight) = self.flight_of(ack.number) else {
            return;
        };
        self.heard_at = Some(now);
        let flight = &mut self.flights[flight];
        for (part, cargo) in flight.parts.iter().enumerate() {
            if (ack.parts & !flight.acknowledged) >> part & 1 == 0 {
                continue;
            }
            flight.acknowledged |= 1 << part;
            match cargo {
                Cargo::Section(index) => section(*index, flight.tick),
                Cargo::Entities(run) => {
                    settle(&mut self.tracked, &flight.sent[run.clone()], ack.number)
                }
            }
        }
    }

    /// Takes a round trip from the first word of snapshot `number`, which the client sat on for
    /// `held`. Returns whether it was the first.
    pub fn time_trip(&mut self, number: u32, held: Duration, now: Duration) -> bool {
        let flight = self.flight_of(number).map(|it| &self.flights[it]);
        let trip = flight
            .filter(|it| it.acknowledged == 0)
            .map(|it| now - it.left_at);
        trip.map(|trip| self.round_trip.sample(trip.saturating_sub(held)))
            .is_some()
    }

    fn flight_of(&self, number: u32) -> Option<usize> {
        let place = number.wrapping_sub(self.flights.front()?.number) as usize;
        (place < self.flights.len()).then_some(place)
    }
}

fn settle(tracked: &mut [Tracked], arrived: &[Sent], number: u32) {
    let first = arrived.first().map_or(0, |it| it.slot);
    let mut place = tracked.partition_point(|it| it.slot < first);
    for sent in arrived {
        while tracked.get(place).is_some_and(|it| it.slot < sent.slot) {
            place += 1;
        }
        if let Some(tracked) = tracked.get_mut(place)
            && tracked.slot == sent.slot
            && is_after(number, tracked.base_number)
        {
            (tracked.base_version, tracked.base_number) = (sent.version, number);
            tracked.stage = match tracked.stage {
                Stage::Leaving | Stage::Left => Stage::Left,
                _ => Stage::Known,
            };
            place += 1;
        }
    }
}

#[cold]
fn report_oversized(entity: Entity, bits: u32) {
    error_once!(
        "{entity} is not replicated: it takes {} bytes, and the limit is {ENTITY_BYTES}",
        bits / 8
    );
}
