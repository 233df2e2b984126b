//! The format of a snapshot's packets.
//!
//! A packet is a [`Header`] and then either one section's bytes or a run of entities by rising
//! slot. Each entity has the gap from the last slot, a [`Manner`] unless it is the same as the
//! last one's, and its changes.

use std::time::Duration;

use super::{
    ledger::Entry,
    log::{Log, Version},
};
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
    /// The server has so many clients that each should report two inputs at a time.
    pub is_busy: bool,
}

impl Header {
    pub(super) fn write(&self, part: u32, is_section: bool, out: &mut BitWriter) {
        out.bits(self.number.into(), 32);
        out.bits(self.tick.into(), 32);
        out.number(self.interval, 2);
        out.bits(self.inputs_taken.into(), 16);
        out.number(self.inputs_waiting, 1);
        out.number(self.round_trip.as_millis() as u32, 6);
        out.flag(self.is_busy);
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
            is_busy: bits.flag()?,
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
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Manner(u32);

impl Manner {
    /// Closes the packet.
    pub const END: Self = Self(0);
    /// The entity is despawned or out of sight.
    pub const GONE: Self = Self(1);

    /// Changes from the snapshot `age` back, or from the course between it and the one before. An
    /// age of 0 is an introduction.
    #[inline]
    pub fn changes(age: u32, keeps_course: bool, is_resting: bool) -> Self {
        Self((age + 1) << 2 | u32::from(keeps_course) << 1 | u32::from(is_resting))
    }

    /// `None` unless it is of changes.
    #[inline]
    pub fn age(self) -> Option<u32> {
        (self.0 >> 2).checked_sub(1)
    }

    pub fn keeps_course(self) -> bool {
        self.0 & 2 != 0
    }

    pub fn is_resting(self) -> bool {
        self.0 & 1 != 0
    }

    /// The order of the code for each sort of lane: the further a guess reaches, the more it errs.
    #[inline]
    pub fn orders(self) -> [u32; 3] {
        let rounded = match self.age().unwrap_or(0).min(MAX_AGE) {
            0 => 8,
            age if self.keeps_course() => (age * age).ilog2() * 3 / 4,
            age => 3 + (age + 1).ilog2(),
        };
        [rounded, rounded + 10, 0]
    }

    #[inline]
    pub fn write(self, last: Self, out: &mut BitWriter) {
        out.flag(self != last);
        if self != last {
            out.number(self.0, 5);
        }
    }

    pub fn read(last: Self, bits: &mut BitReader) -> Result<Self, Malformed> {
        if bits.flag()? {
            bits.number(5).map(Self)
        } else {
            Ok(last)
        }
    }
}

/// What a client has of an entity. All zeros is nothing.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) struct Baseline {
    pub version: Version,
    /// The version in the snapshot before, if that arrived too.
    pub earlier: Version,
    pub age: u32,
}

/// One entity's changes, written.
#[derive(Default, Clone, Copy)]
pub(super) struct Code {
    /// The bits after the last full word.
    tail: u64,
    pub version: Version,
    /// Where the full words are in [`Codes::words`].
    start: u32,
    pub length: u32,
    pub manner: Manner,
}

impl Code {
    pub const GONE: Self = Self {
        tail: 0,
        version: 0,
        start: 0,
        length: 0,
        manner: Manner::GONE,
    };
}

/// Clients that have the same baseline get the same bits, so each entity's last are kept.
#[derive(Default)]
pub(super) struct Codes {
    /// By slot, each with the round and the baseline that it was written for.
    public: Vec<(u64, Baseline, Code)>,
    words: Vec<u64>,
    round: u64,
    /// Whether more than one client is served in this round.
    pub is_shared: bool,
    scratch: BitWriter,
    guess: Vec<i32>,
}

impl Codes {
    pub fn start_round(&mut self, slots: usize) {
        self.public.resize(slots, Default::default());
        self.words.clear();
        self.round += 1;
    }

    #[inline]
    pub fn get(
        &mut self,
        entries: &[Entry],
        log: &Log,
        slot: usize,
        owned: bool,
        base: Baseline,
    ) -> Code {
        if owned || !self.is_shared {
            return self.make(&entries[slot], log, owned, base);
        }
        let (round, kept_base, code) = &self.public[slot];
        if *round == self.round && *kept_base == base {
            return *code;
        }
        let code = self.make(&entries[slot], log, owned, base);
        self.public[slot] = (self.round, base, code);
        code
    }

    fn make(&mut self, entry: &Entry, log: &Log, owned: bool, base: Baseline) -> Code {
        let face = entry.face(owned);
        let (layout, out, guess) = (&face.layout, &mut self.scratch, &mut self.guess);
        out.clear();
        guess.clear();
        let manner = match face.recall(base.version, log) {
            Some(lanes) => {
                guess.extend_from_slice(lanes);
                let earlier = face.recall(base.earlier, log);
                earlier.inspect(|earlier| layout.extend_course(guess, earlier, base.age));
                Manner::changes(base.age, earlier.is_some(), face.is_resting)
            }
            None => {
                guess.resize(layout.width(), 0);
                layout.write_introduction(entry.identity, out);
                Manner::changes(0, false, face.is_resting)
            }
        };
        layout.write_changes(guess, &face.lanes, &face.wholes, manner, out);

        let (start, (words, tail)) = (self.words.len() as u32, out.words());
        if !words.is_empty() {
            self.words.extend(words);
        }
        Code {
            tail,
            version: face.version,
            start,
            length: out.bit_count() as u32,
            manner,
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
