//! A client's record of what snapshots have brought.

use std::{collections::VecDeque, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    Ack, Header, Kind, NetId,
    codec::Between,
    layout::{Identity, Layout, Part, Shape},
    packet::{MAX_AGE, Manner},
};
use crate::{
    BitReader, Malformed,
    bits::{is_after, widen},
};

/// How many snapshots each acknowledgement covers.
const ACK_DEPTH: usize = 6;

#[derive(Debug, Clone, Copy)]
pub(super) struct Stamp {
    number: u32,
    pub tick: u64,
    pub is_resting: bool,
}

/// One entity.
#[derive(Default)]
pub(crate) struct Replica {
    pub identity: Identity,
    pub layout: Arc<Layout>,
    /// Oldest first, and never empty.
    pub(super) stamps: Vec<Stamp>,
    /// A state for each stamp.
    lanes: Vec<i32>,
    /// The newest words of each part that is sent whole.
    wholes: Vec<Vec<i32>>,
    /// How many inputs the server had taken at the newest state.
    pub inputs_taken: u64,
    /// Whether a prediction has yet to be compared with the newest state.
    pub is_unchecked: bool,
    pub(super) copy: super::apply::LocalCopy,
    pub(super) playback: super::interpolation::Playback,
}

impl Replica {
    pub(super) fn state(&self, index: usize) -> &[i32] {
        &self.lanes[index * self.layout.width()..][..self.layout.width()]
    }

    pub(super) fn between(&self, from: usize, to: usize, blend: f64) -> Between<'_> {
        (self.state(from), self.state(to), blend)
    }

    pub fn newest_tick(&self) -> u64 {
        self.stamps.last().map_or(0, |it| it.tick)
    }

    /// The newest state of the part at `place`.
    pub fn words(&self, place: usize) -> &[i32] {
        match &self.layout.parts[place] {
            Part { is_whole: true, .. } => &self.wholes[place],
            Part { lanes, .. } => &self.state(self.stamps.len() - 1)[lanes.clone()],
        }
    }

    /// Puts the states that `old` had in another layout before this one's only state, so that
    /// interpolation runs on when a component comes or goes.
    fn inherit_past(&mut self, old: &Self) {
        let width = self.layout.width();
        self.lanes = self.lanes.repeat(old.stamps.len() + 1);
        self.stamps.splice(..0, old.stamps.iter().copied());
        for part in &self.layout.parts {
            let Some((_, was)) = old
                .layout
                .part(part.kind)
                .filter(|it| it.1.is_exact == part.is_exact)
            else {
                continue;
            };
            for index in 0..old.stamps.len() {
                self.lanes[index * width..][part.lanes.clone()]
                    .copy_from_slice(&old.state(index)[was.lanes.clone()]);
            }
        }
    }

    /// Forgets states that are neither a possible baseline nor still to be shown.
    fn prune(&mut self, number: u32, age: u32, shown: f64) {
        let oldest = if age == 0 { MAX_AGE } else { age } + 1;
        let is_spent = |it: &Stamp| number.wrapping_sub(it.number) > oldest;
        let spent = self.stamps.iter().take_while(|it| is_spent(it)).count();
        // Extrapolation needs two that are past.
        let past = self
            .stamps
            .iter()
            .take_while(|it| it.tick as f64 <= shown)
            .count();
        let excess = self.stamps.len().saturating_sub(2 * MAX_AGE as usize);
        let count = spent.min(past.saturating_sub(2)).max(excess);
        // In batches, as each one moves all the rest.
        if count >= 4 {
            self.stamps.drain(..count);
            self.lanes.drain(..count * self.layout.width());
        }
    }
}

/// A section's packet.
pub(crate) struct SectionPacket {
    pub index: usize,
    pub tick: u64,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Mirror {
    /// By slot.
    pub replicas: HashMap<u32, Replica>,
    /// Slots with news that is not yet in the world.
    pub(super) news: Vec<u32>,
    /// Entities that are gone as of a tick, and not yet out of the world.
    pub(super) departed: Vec<(u64, Replica)>,
    /// Slots of entities that name others or wait for a player.
    pub(super) dependants: bevy::platform::collections::HashSet<u32>,
    pub sections: Vec<SectionPacket>,
    /// Newest first.
    pub acks: VecDeque<Ack>,
    /// Of the newest snapshot.
    pub header: Header,
    pub tick: u64,
    pub inputs_taken: u64,
    /// The tick that interpolation has reached.
    pub shown: f64,
    /// Bits received of each kind, and then of each section.
    pub tally: Vec<u64>,
    layouts: HashMap<Shape, Arc<Layout>>,
}

impl Mirror {
    /// For a connection that begins at `tick`.
    pub fn new(tick: u64) -> Self {
        Self { tick, ..default() }
    }

    /// For a client with no world to put them in.
    pub fn drop_news(&mut self) {
        self.news.clear();
        self.departed.clear();
        self.sections.clear();
        self.shown = self.tick as f64;
    }

    /// Returns whether the packet begins a new snapshot. One that was overtaken is dropped without
    /// being acknowledged, so to the server it is simply lost.
    pub fn read(
        &mut self,
        packet: &[u8],
        kinds: &[Kind],
        sections: usize,
    ) -> Result<bool, Malformed> {
        let mut bits = BitReader::new(packet);
        let (header, part, is_section) = Header::read(&mut bits)?;
        let is_new = self
            .acks
            .front()
            .is_none_or(|it| is_after(header.number, it.number));
        if is_new {
            self.acks.truncate(ACK_DEPTH - 1);
            self.acks.push_front(Ack {
                number: header.number,
                parts: 0,
            });
            self.header = header;
            self.tick = widen(header.tick.into(), 32, self.tick).max(self.tick);
            self.inputs_taken =
                widen(header.inputs_taken.into(), 16, self.inputs_taken).max(self.inputs_taken);
        }
        let ack = &mut self.acks[0];
        if ack.number != header.number || ack.parts >> part & 1 == 1 {
            return Ok(false);
        }
        ack.parts |= 1 << part;
        self.tally.resize(kinds.len() + sections, 0);

        if is_section {
            let index = bits.count(1, sections.checked_sub(1).ok_or(Malformed)?)?;
            let bytes = packet[bits.bit_count().div_ceil(8)..].to_vec();
            self.tally[kinds.len() + index] += bytes.len() as u64 * 8;
            self.sections.push(SectionPacket {
                index,
                tick: self.tick,
                bytes,
            });
            return Ok(is_new);
        }
        let (gap_order, mut next_slot, mut manner) = (bits.number(1)?, 0, Manner::END);
        loop {
            let slot = next_slot + bits.count(gap_order, NetId::MAX_ENTITIES)? as u32;
            manner = Manner::read(manner, &mut bits)?;
            match manner.age() {
                _ if manner == Manner::END => return Ok(is_new),
                _ if slot as usize >= NetId::MAX_ENTITIES => return Err(Malformed),
                Some(age) => self.read_entity(slot, age, manner, kinds, &mut bits)?,
                None => self.depart(slot),
            }
            next_slot = slot + 1;
        }
    }

    fn depart(&mut self, slot: u32) {
        self.departed
            .extend(self.replicas.remove(&slot).map(|it| (self.tick, it)));
    }

    fn read_entity(
        &mut self,
        slot: u32,
        age: u32,
        manner: Manner,
        kinds: &[Kind],
        bits: &mut BitReader,
    ) -> Result<(), Malformed> {
        let number = self.header.number;
        let mut outgrown = None;
        let replica = if age == 0 {
            let (identity, shape) = Layout::read_introduction(slot, kinds.len(), bits)?;
            if self
                .replicas
                .get(&slot)
                .is_some_and(|it| it.identity != identity)
            {
                self.depart(slot);
            }
            let new = |shape: &Shape| Arc::new(Layout::new(shape.clone(), kinds));
            let layout = self.layouts.entry(shape).or_insert_with_key(new);
            let replica = self.replicas.entry(slot).or_default();
            if !Arc::ptr_eq(&replica.layout, layout) {
                let reshaped = Replica {
                    identity,
                    wholes: vec![Vec::new(); layout.parts.len()],
                    layout: layout.clone(),
                    copy: std::mem::take(&mut replica.copy),
                    ..default()
                };
                outgrown = Some(std::mem::replace(replica, reshaped));
            }
            replica
                .lanes
                .resize(replica.lanes.len() + layout.width(), 0);
            replica
        } else {
            let replica = self.replicas.get_mut(&slot).ok_or(Malformed)?;
            let is_base = |it: &Stamp| it.number == number.wrapping_sub(age);
            let base = replica.stamps.iter().rposition(is_base).ok_or(Malformed)?;
            let width = replica.layout.width();
            replica
                .lanes
                .extend_from_within(base * width..(base + 1) * width);
            if manner.keeps_course() {
                let earlier = base.checked_sub(1).ok_or(Malformed)?;
                let (past, guess) = replica.lanes.split_at_mut(replica.stamps.len() * width);
                replica
                    .layout
                    .extend_course(guess, &past[earlier * width..], age);
            }
            replica
        };
        replica.stamps.push(Stamp {
            number,
            tick: self.tick,
            is_resting: manner.is_resting(),
        });
        (replica.inputs_taken, replica.is_unchecked) = (self.inputs_taken, true);
        self.news.push(slot);

        let start = replica.lanes.len() - replica.layout.width();
        (replica.layout).read_changes(
            &mut replica.lanes[start..],
            &mut replica.wholes,
            manner,
            bits,
            &mut self.tally,
        )?;
        outgrown.inspect(|it| replica.inherit_past(it));
        replica.prune(number, age, self.shown);
        Ok(())
    }
}
