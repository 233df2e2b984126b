//! What a client reports each tick: the snapshots that arrived, and every input that the server is
//! not known to have. A lost report therefore loses nothing.

use std::time::Duration;

use super::{InputQueue, MAX_INPUT_BYTES, MAX_INPUTS_AHEAD, RawInput};
use crate::{BitReader, BitWriter, Malformed, ViewTime, bits::widen, replication::Ack};

const MAX_ACKS: usize = 8;
/// After this many bits, further inputs wait for a later report.
const FULL: usize = 800 * 8;

#[derive(Default)]
pub(crate) struct Report {
    /// Newest first.
    pub acks: Vec<Ack>,
    /// How long ago the newest arrived.
    pub held: Duration,
    /// Those that are new to the server.
    pub inputs: Vec<RawInput>,
}

impl Report {
    pub fn write(
        acks: impl ExactSizeIterator<Item = Ack>,
        held: Duration,
        queue: &InputQueue,
    ) -> Vec<u8> {
        let mut out = BitWriter::default();
        out.number(acks.len() as u32, 2);
        let mut last = None;
        for Ack { number, parts } in acks {
            match last.replace(number) {
                None => out.bits(number.into(), 32),
                Some(last) => out.number(last.wrapping_sub(number).wrapping_sub(1), 0),
            }
            let width = 64 - parts.leading_zeros();
            out.number(width, 1);
            out.bits(parts, width);
        }
        out.number(held.as_millis() as u32, 4);

        out.bits(queue.arrived, 16);
        let mut last: Option<&RawInput> = None;
        for input in queue.after(queue.arrived) {
            if out.bit_count() > FULL {
                break;
            }
            out.flag(true);
            write_input(input, last.replace(input), &mut out);
        }
        out.flag(false);
        out.to_bytes()
    }

    /// `arrived` is how many inputs the server has, and `tick` its tick.
    pub fn read(&mut self, packet: &[u8], arrived: u64, tick: u64) -> Result<(), Malformed> {
        let mut bits = BitReader::new(packet);
        self.acks.clear();
        self.inputs.clear();
        for _ in 0..bits.count(2, MAX_ACKS)? {
            let number = match self.acks.last() {
                None => bits.bits(32)? as u32,
                Some(last) => last.number.wrapping_sub(bits.number(0)?).wrapping_sub(1),
            };
            let width = bits.count(1, 64)? as u32;
            self.acks.push(Ack {
                number,
                parts: bits.bits(width)?,
            });
        }
        self.held = Duration::from_millis(bits.number(4)?.into());

        let first = widen(bits.bits(16)?, 16, arrived);
        let known = arrived.checked_sub(first).ok_or(Malformed)?;
        let mut input = RawInput::default();
        for index in 0..=MAX_INPUTS_AHEAD as u64 {
            if !bits.flag()? {
                return Ok(());
            }
            input.seen.0 = match index {
                0 => widen(bits.bits(32)?, 32, ViewTime::at_tick(tick).0),
                _ => (input.seen.0 + ViewTime::PER_TICK)
                    .saturating_add_signed(bits.change(2)?.into()),
            };
            read_bytes(&mut input.bytes, &mut bits)?;
            if index >= known {
                self.inputs.push(input.clone());
            }
        }
        Err(Malformed)
    }
}

/// One tick's input is much like the last, so only the bytes that differ are written.
fn write_input(input: &RawInput, last: Option<&RawInput>, out: &mut BitWriter) {
    match last {
        None => out.bits(input.seen.0, 32),
        Some(last) => out.change(
            input.seen.0.wrapping_sub(last.seen.0 + ViewTime::PER_TICK) as i32,
            2,
        ),
    }
    let before = last.and_then(|it| it.bytes.as_ref());
    out.flag(input.bytes.as_ref() != before);
    if input.bytes.as_ref() != before {
        out.number(input.bytes.as_ref().map_or(0, |it| it.len() as u32 + 1), 3);
        for (at, &byte) in input.bytes.iter().flatten().enumerate() {
            let differs = byte != before.and_then(|it| it.get(at).copied()).unwrap_or(0);
            out.flag(differs);
            if differs {
                out.bits(byte.into(), 8);
            }
        }
    }
}

fn read_bytes(bytes: &mut Option<Vec<u8>>, bits: &mut BitReader) -> Result<(), Malformed> {
    if !bits.flag()? {
        return Ok(());
    }
    let Some(length) = bits.count(3, MAX_INPUT_BYTES + 1)?.checked_sub(1) else {
        *bytes = None;
        return Ok(());
    };
    let bytes = bytes.get_or_insert_default();
    bytes.resize(length, 0);
    for byte in bytes {
        if bits.flag()? {
            *byte = bits.bits(8)? as u8;
        }
    }
    Ok(())
}
