//! The format of a snapshot's packets.
//!
//! A packet is a [`Header`] and then either one section's bytes or a run of entities by rising
//! slot. Each entity has the gap from the last slot, a [`Manner`] unless it is the same as the
//! last one's, and its changes.

use std::time::Duration;

use super::ledger::Entry;
use crate::{BitReader, BitWriter, Malformed};

/// Packets in one snapshot.
pub(super) const MAX_PARTS: u32 = 64;
pub(super) const PACKET_BITS: usize = 1170 * 8;
/// The most that one entity can take.
pub(super) const ENTITY_BYTES: usize = 1100;
/// How many snapshots back a baseline may be.
pub(super) const MAX_AGE: u32 = 120;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Header {
    /// Counts this connection's snapshots, and wraps.
    pub number: u32,
    /// The low bits of the server's tick.
    pub tick: u32,
    /// Ticks between snapshots.
    pub interval: u32,
    /// The low bits of how many inputs the simulation has taken.
    pub inputs_taken: u16,
    /// How many more have arrived.
    pub inputs_waiting: u32,
    pub round_trip: Duration,
}

impl Header {
    pub(super) fn write(&self, part: u32, is_section: bool, out: &mut BitWriter) {
        out.bits(self.number.into(), 32);
        out.bits(self.tick.into(), 32);
        out.number(self.interval, 2);
        out.bits(self.inputs_taken.into(), 16);
        out.number(self.inputs_waiting, 1);
        out.number(self.round_trip.as_millis() as u32, 6);
        out.number(part, 0);
        out.flag(is_section);
    }

    pub(super) fn read(bits: &mut BitReader) -> Result<(Self, u32, bool), Malformed> {
        let header = Self {
            number: bits.bits(32)? as u32,
            tick: bits.bits(32)? as u32,
            interval: bits.number(2)?.max(1),
            inputs_taken: bits.bits(16)? as u16,
            inputs_waiting: bits.number(1)?,
            round_trip: Duration::from_millis(bits.number(6)?.into()),
        };
        Ok((
            header,
            bits.count(0, MAX_PARTS as usize - 1)? as u32,
            bits.flag()?,
        ))
    }
}

/// Which packets of one snapshot have arrived.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ack {
    pub number: u32,
    pub parts: u64,
}

/// What is said of an entity, as one number so that two are quick to compare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Manner(u32);

impl Manner {
    /// Closes the packet.
    pub const END: Self = Self(0);
    /// The entity is despawned or out of sight.
    pub const GONE: Self = Self(1);

    /// Changes from the snapshot `age` back; an age of 0 is an introduction.
    #[inline]
    pub fn changes(age: u32, is_resting: bool) -> Self {
        Self((age + 1) << 1 | u32::from(is_resting))
    }

    /// The arguments of [`Self::changes`].
    pub fn as_changes(self) -> Option<(u32, bool)> {
        Some(((self.0 >> 1).checked_sub(1)?, self.0 & 1 == 1))
    }

    #[inline]
    pub fn write(self, last: Self, out: &mut BitWriter) {
        out.flag(self != last);
        if self != last {
            out.number(self.0, 4);
        }
    }

    pub fn read(last: Self, bits: &mut BitReader) -> Result<Self, Malformed> {
        if bits.flag()? {
            bits.number(4).map(Self)
        } else {
            Ok(last)
        }
    }
}

/// One entity's changes, written.
#[derive(Default, Clone, Copy)]
pub(super) struct Code {
    /// The bits after the last full word.
    tail: u64,
    /// Where the full words are in [`Codes::words`].
    start: u32,
    pub length: u32,
    /// The round and the baseline that it was written for.
    round: u32,
    base: u32,
    pub version: u32,
    pub is_resting: bool,
    pub is_introduction: bool,
}

/// Clients that have the same baseline get the same bits, so each entity's last are kept.
#[derive(Default)]
pub(super) struct Codes {
    public: Vec<Code>,
    words: Vec<u64>,
    round: u32,
    scratch: BitWriter,
}

impl Codes {
    pub fn start_round(&mut self, slots: usize) {
        self.public.resize(slots, Code::default());
        self.words.clear();
        self.round = self.round.checked_add(1).unwrap_or_else(|| {
            self.public.fill(Code::default());
            1
        });
    }

    #[inline]
    pub fn get(&mut self, entries: &[Entry], slot: usize, owned: bool, base: Option<u32>) -> Code {
        let kept = &self.public[slot];
        let suits = base.map_or(kept.is_introduction, |base| {
            kept.base == base && !kept.is_introduction
        });
        if !owned && kept.round == self.round && suits {
            return *kept;
        }
        let code = self.make(&entries[slot], owned, base);
        if !owned {
            self.public[slot] = code;
        }
        code
    }

    fn make(&mut self, entry: &Entry, owned: bool, base: Option<u32>) -> Code {
        let face = if owned { &entry.private } else { &entry.public };
        let base = base.filter(|&it| face.keeps(it));
        self.scratch.clear();
        face.write(entry.identity, base, &mut self.scratch);
        let (start, (words, tail)) = (self.words.len() as u32, self.scratch.words());
        if !words.is_empty() {
            self.words.extend(words);
        }
        Code {
            tail,
            start,
            length: self.scratch.bit_count() as u32,
            round: self.round,
            base: base.unwrap_or_default(),
            version: face.version,
            is_resting: face.is_resting,
            is_introduction: base.is_none(),
        }
    }

    #[inline]
    pub fn write(&self, code: &Code, out: &mut BitWriter) {
        for word in 0..code.length / 64 {
            out.clean_bits(self.words[(code.start + word) as usize], 64);
        }
        out.clean_bits(code.tail, code.length % 64);
    }
}
