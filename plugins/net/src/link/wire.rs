//! Messages of any length as paced streams of chunks, and renet's packets as datagrams.
//!
//! renet never slices a message here. That keeps one long message from filling a channel, and lets
//! slices be refused unread: renet trusts the index that a slice claims.

use std::{collections::VecDeque, time::Duration};

use octets::Octets;

use super::{Allowance, Lane, Pipe, RoundTrip};
use crate::{Channel, Malformed};

/// The most that goes into one renet message, which with its headers fills a packet.
const CHUNK: usize = 1180;
/// Packets are joined up to this size, which IPv6 carries whole on any path.
const DATAGRAM: usize = 1206;
const MIN_WINDOW: f32 = 2.0 * CHUNK as f32;
const MAX_WINDOW: f32 = (256 << 10) as f32;
/// Seconds of queueing at which bulk data stops speeding up.
const QUEUE_TARGET: f32 = 0.025;

// The first byte of each kind of renet packet.
const RELIABLE: u8 = 0;
const UNRELIABLE: u8 = 1;
const ACKS: u8 = 4;

/// Which end a [`Wire`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Client,
    Server,
}

impl Side {
    /// Bytes a second that each stream may send. A client stays below what a server accepts.
    fn rate(self) -> f32 {
        match self {
            Self::Client => 64_000.0,
            Self::Server => 4_000_000.0,
        }
    }

    fn longest_arrival(self) -> usize {
        match self {
            Self::Client => Channel::MAX_SERVER_BYTES,
            Self::Server => Channel::MAX_CLIENT_BYTES,
        }
    }

    /// How many chunks may overtake a lost one. renet keeps them, counting only their contents.
    fn reorder_limit(self) -> u64 {
        match self {
            Self::Client => 1 << 17,
            Self::Server => 1 << 13,
        }
    }
}

/// Why a peer's bytes were refused.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    #[error("a packet that cannot be read")]
    Malformed,
    #[error("a message longer than {0} bytes")]
    TooLong(usize),
}

impl From<Malformed> for Fault {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

#[derive(Default)]
struct Stream {
    outgoing: VecDeque<u8>,
    in_flight: usize,
    pace: Allowance,
    incoming: Vec<u8>,
    chunks_read: u64,
}

pub(crate) struct Wire {
    side: Side,
    reliable: Stream,
    bulk: Stream,
    unreliable: Vec<Vec<u8>>,
    /// How many bulk bytes may be unacknowledged.
    window: f32,
    /// Whether a packet with messages has come since this was last cleared.
    pub has_messages: bool,
    is_closing: bool,
}

impl Wire {
    pub fn new(side: Side) -> Self {
        Self {
            side,
            reliable: Stream::default(),
            bulk: Stream::default(),
            unreliable: Vec::new(),
            window: 4.0 * MIN_WINDOW,
            has_messages: false,
            is_closing: false,
        }
    }

    fn stream(&mut self, channel: Channel) -> Option<(&mut Stream, Lane)> {
        match channel {
            Channel::Reliable => Some((&mut self.reliable, Lane::Reliable)),
            Channel::Bulk => Some((&mut self.bulk, Lane::Bulk)),
            Channel::Unreliable => None,
        }
    }

    pub fn queue(&mut self, channel: Channel, message: &[u8]) {
        match self.stream(channel) {
            // The connection is about to be closed.
            Some((stream, _)) if stream.outgoing.len() > Channel::MAX_BACKLOG => {}
            Some((stream, _)) => {
                let mut prefix = [0; 5];
                let prefix = postcard::to_slice(&(message.len() as u32), &mut prefix);
                stream
                    .outgoing
                    .extend(&*prefix.expect("a u32 takes five bytes at most"));
                stream.outgoing.extend(message);
            }
            None => self.unreliable.push(message.to_vec()),
        }
    }

    /// Frees the bulk data, and from now on takes only acknowledgements, as nothing will be read.
    pub fn start_closing(&mut self) {
        self.is_closing = true;
        self.bulk.outgoing = VecDeque::new();
    }

    pub fn bulk_backlog(&self) -> usize {
        self.bulk.outgoing.len() + self.bulk.in_flight
    }

    pub fn is_overfull(&self) -> bool {
        self.reliable.outgoing.len().max(self.bulk.outgoing.len()) > Channel::MAX_BACKLOG
    }

    /// Whether the peer has acknowledged every reliable message.
    pub fn is_delivered(&self) -> bool {
        self.reliable.outgoing.is_empty() && self.reliable.in_flight == 0
    }

    pub fn has_unsent(&self) -> bool {
        self.is_urgent() || !self.bulk.outgoing.is_empty()
    }

    /// Whether something is worth a datagram of its own.
    pub fn is_urgent(&self) -> bool {
        let has_room = (self.bulk.in_flight as f32) < self.window;
        !self.unreliable.is_empty()
            || !self.reliable.outgoing.is_empty()
            || (has_room && self.bulk.outgoing.len() >= CHUNK)
    }

    /// Sizes the bulk window by how long packets wait in queues, after LEDBAT (RFC 6817).
    pub fn adapt(&mut self, trip: &mut RoundTrip) {
        if self.window == MIN_WINDOW && self.bulk.outgoing.len() >= CHUNK {
            trip.raise_floor();
        }
        let off_target = (1.0 - trip.queueing() / QUEUE_TARGET).max(-2.0);
        // A window that is not in use has not been shown to be safe.
        if off_target < 0.0 || self.bulk.outgoing.len() >= CHUNK {
            // Feedback takes a round trip, so a longer one calls for smaller steps.
            let gain = (0.008 / trip.get().as_secs_f32()).clamp(0.05, 0.3);
            self.window = (self.window * (1.0 + gain * off_target)).clamp(MIN_WINDOW, MAX_WINDOW);
        }
    }

    /// For a link that has no queue to measure or no way to measure it.
    pub fn open_window(&mut self) {
        self.window = MAX_WINDOW;
    }

    pub fn pass_time(&mut self, elapsed: Duration) {
        let earned = self.side.rate() * elapsed.as_secs_f32();
        self.reliable.pace.refill(earned);
        self.bulk.pace.refill(earned);
    }

    /// Hands renet what the pace allows, and `send` each datagram that results.
    pub fn flush(&mut self, pipe: &mut Pipe, mut send: impl FnMut(Vec<u8>)) {
        let burst = self.side.rate() / 60.0;
        for (stream, lane, window) in [
            (&mut self.reliable, Lane::Reliable, MAX_WINDOW),
            (&mut self.bulk, Lane::Bulk, self.window),
        ] {
            while !stream.outgoing.is_empty()
                && (stream.in_flight as f32) < window
                && stream.pace.spent() < burst
            {
                let length = stream.outgoing.len().min(CHUNK);
                pipe.send(lane, stream.outgoing.drain(..length).collect());
                stream.in_flight += length;
                stream.pace.spend(length as f32, burst);
            }
            if stream.outgoing.is_empty() {
                stream.outgoing.shrink_to(4 * CHUNK);
            }
        }
        for message in self.unreliable.drain(..) {
            pipe.send(Lane::Unreliable, message);
        }

        let mut datagram = Vec::new();
        for packet in pipe.packets_to_send() {
            if !datagram.is_empty() && datagram.len() + 2 + packet.len() > DATAGRAM {
                send(std::mem::take(&mut datagram));
            }
            datagram.reserve(packet.len() + 32);
            datagram.extend((packet.len() as u16).to_le_bytes());
            datagram.extend(packet);
        }
        if !datagram.is_empty() {
            send(datagram);
        }
    }

    /// Gives renet the packets in `datagram`.
    pub fn take_datagram(&mut self, pipe: &mut Pipe, mut datagram: &[u8]) -> Result<(), Malformed> {
        while let Some((&length, rest)) = datagram.split_first_chunk() {
            let split = rest.split_at_checked(u16::from_le_bytes(length).into());
            let (packet, rest) = split.ok_or(Malformed)?;
            self.screen(packet).ok_or(Malformed)?;
            if !self.is_closing || packet[0] == ACKS {
                pipe.take_packet(packet);
            }
            datagram = rest;
        }
        for (stream, lane) in [
            (&mut self.reliable, Lane::Reliable),
            (&mut self.bulk, Lane::Bulk),
        ] {
            if stream.in_flight > 0 {
                stream.in_flight = pipe.in_flight(lane);
            }
        }
        pipe.is_open().then_some(()).ok_or(Malformed)
    }

    /// Passes the kinds of renet packet that [`Self::flush`] makes.
    fn screen(&mut self, packet: &[u8]) -> Option<()> {
        let mut reader = Octets::with_slice(packet);
        let kind = reader.get_u8().ok()?;
        if kind == ACKS {
            return Some(());
        }
        let (_sequence, lane) = (reader.get_varint().ok()?, reader.get_u8().ok()?);
        self.has_messages |= lane != Lane::State as u8;
        if kind != RELIABLE {
            return (kind == UNRELIABLE).then_some(());
        }
        let stream = match lane == Lane::Bulk as u8 {
            true => &self.bulk,
            false => &self.reliable,
        };
        for _ in 0..reader.get_u16().ok()? {
            let ahead = reader.get_varint().ok()?.saturating_sub(stream.chunks_read);
            reader.get_bytes_with_varint_length().ok()?;
            (ahead < self.side.reorder_limit()).then_some(())?;
        }
        Some(())
    }

    /// Passes `found` each whole message that has arrived on `channel`.
    pub fn collect(
        &mut self,
        pipe: &mut Pipe,
        channel: Channel,
        mut found: impl FnMut(&[u8]),
    ) -> Result<(), Fault> {
        let longest = self.side.longest_arrival();
        let Some((stream, lane)) = self.stream(channel) else {
            std::iter::from_fn(|| pipe.receive(Lane::Unreliable)).for_each(|it| found(&it));
            return Ok(());
        };
        while let Some(chunk) = pipe.receive(lane) {
            stream.incoming.extend_from_slice(&chunk);
            stream.chunks_read += 1;
        }
        let mut unread = stream.incoming.as_slice();
        loop {
            let (length, rest) = match postcard::take_from_bytes::<u32>(unread) {
                Ok((length, _)) if length as usize > longest => {
                    return Err(Fault::TooLong(longest));
                }
                Ok(prefixed) => prefixed,
                Err(postcard::Error::DeserializeUnexpectedEnd) => break,
                Err(_) => return Err(Fault::Malformed),
            };
            let Some((message, rest)) = rest.split_at_checked(length as usize) else {
                break;
            };
            found(message);
            unread = rest;
        }
        let read = stream.incoming.len() - unread.len();
        stream.incoming.drain(..read);
        if stream.incoming.is_empty() {
            stream.incoming.shrink_to(4 * CHUNK);
        }
        Ok(())
    }
}
