//! One client's connection: what it may send, and what becomes of it.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use bevy_renet::renet::ClientId;
use playfield_core::prelude::*;

use crate::{
    Channel, Malformed, NetServerSettings,
    bits::widen,
    handshake::Roster,
    history::note_message,
    input::{JitterBuffer, Report},
    join::Origin,
    link::{Allowance, Fault, Lane, MemoryEnd, Pipe, Received, ServerSocket, Side, Wire},
    message::{MessageKind, ROSTER_ID, encode},
    protocol::Protocol,
    replication::View,
};

/// Bytes a second that a client may send. Each datagram counts as at least [`DATAGRAM_COST`].
const BYTE_RATE: f32 = 512_000.0;
const DATAGRAM_COST: usize = 128;
/// Seconds' worth of either rate that may come at once.
const BURST: f32 = 5.0;
/// Bytes of messages that may wait for their sender's inputs.
const MAX_HELD: usize = 1 << 20;
/// Time for the reason to reach a client that is being closed.
const FAREWELL: Duration = Duration::from_secs(3);
/// The longest that a client hears nothing.
const HEARTBEAT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// By the server, which waits until then for its reason to arrive.
    Closed(Duration),
    /// By the client.
    Left,
    Broken,
}

pub(super) struct Held {
    pub after_inputs: u64,
    pub kind: MessageKind<Entity>,
    pub body: Vec<u8>,
}

pub(super) struct Link {
    /// The player or the spectator; none for a client that is turned away.
    pub holder: Option<Entity>,
    pub is_player: bool,
    pub origin: Origin,
    /// None for UDP.
    pub memory: Option<MemoryEnd>,
    pub wire: Wire,
    pub view: View,
    pub inputs: JitterBuffer,
    pub held: VecDeque<Held>,
    pub held_bytes: usize,
    pub ending: Option<Ending>,
    pub heard_at: Duration,
    /// When the player last did something, and whether they have been warned since.
    pub active_at: Duration,
    pub is_warned: bool,
    pub snapshot_tick: Option<u64>,
    /// A snapshot waits in renet.
    pub has_snapshot: bool,
    has_arrivals: bool,
    flushed_at: Duration,
    last_input: Option<Vec<u8>>,
    report: Report,
    bytes: Allowance,
    messages: Allowance,
}

/// What is the same for every link in a frame.
pub(super) struct Limits {
    now: Duration,
    elapsed: Duration,
    ticks: f32,
    tick: u64,
    message_rate: f32,
}

impl Limits {
    pub fn new(world: &World, now: Duration, elapsed: Duration) -> Self {
        Self {
            now,
            elapsed,
            ticks: elapsed.div_duration_f32(world.resource::<Time<Fixed>>().timestep()),
            tick: world.resource::<Tick>().0,
            message_rate: world.resource::<NetServerSettings>().message_rate,
        }
    }
}

pub(super) fn encode_roster(news: &Roster) -> Vec<u8> {
    encode(&(ROSTER_ID, news))
}

impl Link {
    pub fn new(origin: Origin, memory: Option<MemoryEnd>, tick: u64, now: Duration) -> Self {
        let mut wire = Wire::new(Side::Server);
        if origin == Origin::Host {
            wire.open_window();
        }
        Self {
            holder: None,
            is_player: false,
            origin,
            memory,
            wire,
            view: View::starting_at(tick as u32),
            inputs: default(),
            held: default(),
            held_bytes: 0,
            ending: None,
            heard_at: now,
            active_at: now,
            is_warned: false,
            snapshot_tick: None,
            has_snapshot: false,
            has_arrivals: false,
            flushed_at: now,
            last_input: None,
            report: default(),
            bytes: default(),
            messages: default(),
        }
    }

    pub fn is_host(&self) -> bool {
        self.origin == Origin::Host
    }

    /// Whether the client has left, but what it did last has yet to be acted on.
    pub fn has_last_words(&self, now: Duration) -> bool {
        let can_go = |it: &Held| it.after_inputs <= self.inputs.arrived();
        let is_waiting = self.heard_at == now || self.held.front().is_some_and(can_go);
        self.ending == Some(Ending::Left)
            && self.holder.is_some()
            && is_waiting
            && now - self.heard_at < FAREWELL
    }

    pub fn queue(&mut self, channel: Channel, bytes: &[u8]) {
        if self.ending.is_none() {
            self.wire.queue(channel, bytes);
        }
    }

    pub fn tell(&mut self, news: &Roster) {
        self.queue(Channel::Reliable, &encode_roster(news));
    }

    pub fn close(&mut self, reason: impl Into<String>, now: Duration) {
        self.tell(&Roster::Closed(reason.into()));
        self.wire.start_closing();
        self.ending.get_or_insert(Ending::Closed(now + FAREWELL));
    }

    pub fn take_datagram(&mut self, pipe: &mut Pipe, datagram: &[u8], now: Duration) {
        (self.heard_at, self.has_arrivals) = (now, true);
        let cost = datagram.len().max(DATAGRAM_COST) as f32;
        if !self.bytes.spend(cost, BURST * BYTE_RATE) && !self.is_host() {
            self.close(
                format!(
                    "the client sent more than {} kB a second",
                    BYTE_RATE / 1000.0
                ),
                now,
            );
        } else if self.wire.take_datagram(pipe, datagram).is_err() {
            self.close(format!("the client sent {}", Fault::Malformed), now);
        }
    }

    pub fn receive(&mut self, world: &mut World, pipe: &mut Pipe, limits: &Limits) {
        let (now, seconds) = (limits.now, limits.elapsed.as_secs_f32());
        self.wire.pass_time(limits.elapsed);
        self.inputs.earn(limits.ticks);
        self.bytes.refill(BYTE_RATE * seconds);
        self.messages.refill(limits.message_rate * seconds);
        let mut parting = None;
        if let Some(end) = self.memory.take() {
            end.receive(|received| match received {
                Received::Datagram(bytes) => self.take_datagram(pipe, &bytes, now),
                Received::Goodbye => parting = Some(Ending::Left),
                Received::Broken => drop(parting.get_or_insert(Ending::Broken)),
            });
            self.memory = Some(end);
        }
        // What came with a goodbye still counts.
        if std::mem::take(&mut self.has_arrivals)
            && !matches!(self.ending, Some(Ending::Closed(_)))
            && let Some(holder) = self.holder
            && let Err(fault) = (self
                .read_reports(world, pipe, holder, limits)
                .map_err(|it| Fault::from(it).to_string()))
            .and_then(|()| self.read_messages(world, pipe, holder, limits))
        {
            self.close(format!("the client sent {fault}"), now);
        }
        self.ending = match (self.ending, parting) {
            // Nobody is left to hear the reason.
            (Some(Ending::Closed(_)), Some(_)) => Some(Ending::Closed(now)),
            (ending, parting) => ending.or(parting),
        };
    }

    fn read_reports(
        &mut self,
        world: &mut World,
        pipe: &mut Pipe,
        holder: Entity,
        limits: &Limits,
    ) -> Result<(), Malformed> {
        let now = limits.now;
        while let Some(packet) = pipe.receive(Lane::State) {
            self.report
                .read(&packet, self.inputs.arrived(), limits.tick)?;
            if let Some(newest) = self.report.acks.first()
                && self.view.time_trip(newest.number, self.report.held, now)
                && self.origin != Origin::Host
            {
                self.wire.adapt(&mut self.view.pacer.round_trip);
            }
            for &ack in self.report.acks.iter().rev() {
                self.view.acknowledge(ack, now, |index, tick| {
                    (world.resource::<Protocol>().sections[index].acknowledged)(
                        world, holder, tick,
                    );
                });
            }
            for input in self.report.inputs.drain(..) {
                if self.last_input != input.bytes {
                    self.last_input.clone_from(&input.bytes);
                    self.active_at = now;
                }
                self.inputs.push(input)?;
            }
        }
        Ok(())
    }

    fn read_messages(
        &mut self,
        world: &mut World,
        pipe: &mut Pipe,
        holder: Entity,
        limits: &Limits,
    ) -> Result<(), String> {
        if !std::mem::take(&mut self.wire.has_messages) {
            return Ok(());
        }
        let mut arrived = Vec::new();
        for channel in [Channel::Reliable, Channel::Unreliable, Channel::Bulk] {
            let mut is_within_rate = true;
            let collected = self.wire.collect(pipe, channel, |bytes| {
                is_within_rate &= self.messages.spend(1.0, BURST * limits.message_rate)
                    || self.origin == Origin::Host;
                if is_within_rate {
                    arrived.push((channel, bytes.to_vec()));
                }
            });
            collected.map_err(|fault| fault.to_string())?;
            if !is_within_rate {
                return Err(format!(
                    "more than {} messages a second",
                    limits.message_rate
                ));
            }
        }
        for (channel, bytes) in arrived {
            if channel != Channel::Unreliable {
                self.active_at = limits.now;
            }
            if let Err(error) = self.deliver(world, holder, &bytes) {
                debug!("dropped a message from {holder}: {error}");
            }
        }
        match self.held_bytes {
            ..=MAX_HELD => Ok(()),
            _ => Err("too many messages ahead of its inputs".into()),
        }
    }

    fn deliver(
        &mut self,
        world: &mut World,
        holder: Entity,
        bytes: &[u8],
    ) -> Result<(), Malformed> {
        let (id, body) = postcard::take_from_bytes(bytes)?;
        let kind = world.resource::<Protocol>().to_server.get(id)?;
        if !self.is_player && !kind.from_spectators {
            return Ok(());
        }
        if kind.after_inputs {
            let (count, body) = postcard::take_from_bytes::<u16>(body)?;
            let held = Held {
                after_inputs: widen(count.into(), 16, self.inputs.taken),
                kind,
                body: body.into(),
            };
            self.held_bytes += held.size();
            self.held.push_back(held);
            return Ok(());
        }
        (kind.deliver)(world, holder, body)?;
        note_message(world, holder, kind.name, body);
        Ok(())
    }

    pub fn flush(
        &mut self,
        pipe: &mut Pipe,
        mut socket: Option<&mut ServerSocket>,
        id: ClientId,
        now: Duration,
    ) {
        // Acknowledgements and small bulk messages wait to share the next snapshot's datagram.
        let is_due =
            std::mem::take(&mut self.has_snapshot) || self.is_host() || self.ending.is_some();
        if is_due || self.wire.is_urgent() || now - self.flushed_at >= HEARTBEAT {
            self.flushed_at = now;
            self.wire
                .flush(pipe, |datagram| match (&self.memory, &mut socket) {
                    (Some(end), _) => end.send(datagram),
                    (None, Some(socket)) => socket.send(id, &datagram),
                    (None, None) => {}
                });
        }
    }
}

impl Held {
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.body.len()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(end) = self
            .memory
            .as_ref()
            .filter(|_| self.ending != Some(Ending::Broken))
        {
            end.say_goodbye();
        }
    }
}
