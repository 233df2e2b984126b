//! A client's end of the protocol, with no world: joining, keeping in touch and joining again.

use std::{
    thread::{self, JoinHandle},
    time::Duration,
};

use bevy_renet::renet::RenetClient;

use crate::{
    Channel, Join, KeyFolder, LinkConditions, Malformed, MemoryAddress, NetMessage, PlayerKey,
    handshake::{JoinRequest, Roster, SeatToken},
    input::{InputQueue, Report},
    join::{Address, Applicant, DialError, Origin, dial},
    link::{
        ClientSocket, Conditioner, Lane, MemoryEnd, Pipe, Received, Side, Wire, connection_config,
    },
    message::{ROSTER_ID, encode, fits},
    protocol::{Protocol, Terms},
    replication::Mirror,
};

/// Silence after which a client joins again. A server that lives speaks twice a second at least.
const SILENCE: Duration = Duration::from_secs(5);
/// Between attempts to join again.
const RETRY: Duration = Duration::from_secs(1);
/// The longest that a client says nothing.
const HEARTBEAT: Duration = Duration::from_millis(250);

pub(crate) enum Target {
    Network(Address, KeyFolder),
    Memory(MemoryAddress),
}

enum Transport {
    Udp(ClientSocket),
    Memory(MemoryEnd),
}

enum Stage {
    /// Until it is time to dial.
    Waiting(Duration),
    Dialing(JoinHandle<Result<ClientSocket, DialError>>),
    Linked(Transport),
}

pub(crate) enum Arrival {
    Roster(Roster),
    Message(u16, Vec<u8>),
}

pub(crate) struct Session {
    target: Target,
    join: Join,
    key: PlayerKey,
    stage: Stage,
    wire: Wire,
    /// Towards the server, and from it.
    conditioners: [Conditioner; 2],
    seat: Option<SeatToken>,
    /// From the welcome, once there has been one.
    grace: Option<Duration>,
    is_welcome: bool,
    /// Why it is over.
    pub ending: Option<String>,
    now: Duration,
    heard_at: Duration,
    /// When the last connection that got as far as a welcome fell silent.
    lost_at: Duration,
    snapshot_at: Duration,
    reported_at: Duration,
    has_acks: bool,
    pub mirror: Mirror,

    pub inputs: InputQueue,
    /// Whether the last `receive` brought a new snapshot.
    pub has_snapshot: bool,
    /// Datagrams and bytes.
    pub received: (u64, u64),
}

impl Session {
    pub fn new(target: Target, join: Join, key: PlayerKey) -> Self {
        Self {
            target,
            join,
            key,
            stage: Stage::Waiting(Duration::ZERO),
            wire: Wire::new(Side::Client),
            conditioners: Conditioner::pair(),
            seat: None,
            grace: None,
            is_welcome: false,
            ending: None,
            now: Duration::ZERO,
            heard_at: Duration::ZERO,
            lost_at: Duration::ZERO,
            snapshot_at: Duration::ZERO,
            reported_at: Duration::ZERO,
            has_acks: false,
            mirror: Mirror::default(),

            inputs: InputQueue::default(),
            has_snapshot: false,
            received: (0, 0),
        }
    }

    pub fn is_welcome(&self) -> bool {
        self.is_welcome
    }

    pub fn is_playing(&self) -> bool {
        self.is_welcome && self.seat.is_some()
    }

    pub fn has_seat(&self) -> bool {
        self.seat.is_some()
    }

    pub fn is_rejoining(&self) -> bool {
        !self.is_welcome && self.grace.is_some()
    }

    pub fn end(&mut self, reason: impl Into<String>) {
        self.ending.get_or_insert(reason.into());
    }

    fn server(&self) -> String {
        match &self.target {
            Target::Network(address, _) => format!("the server at {address}"),
            Target::Memory(_) => "the server".into(),
        }
    }

    /// Returns whether it was sent.
    pub fn send<T: NetMessage>(&mut self, protocol: &Protocol, message: &T) -> bool {
        let id = protocol.to_server.id::<T>();
        let bytes = match T::AFTER_INPUTS {
            true => encode(&(id, self.inputs.given as u16, message)),
            false => encode(&(id, message)),
        };
        let can_go = self.is_welcome && fits::<T>(bytes.len(), Channel::MAX_CLIENT_BYTES);
        if can_go {
            self.wire.queue(T::CHANNEL, &bytes);
        }
        can_go
    }

    /// `terms` is called when it is time to dial.
    pub fn receive(
        &mut self,
        renet: &mut RenetClient,
        protocol: &Protocol,
        terms: impl FnOnce() -> Terms,
        conditions: &LinkConditions,
        elapsed: Duration,
    ) -> Vec<Arrival> {
        self.now += elapsed;
        self.wire.pass_time(elapsed);
        self.has_snapshot = false;
        self.advance_dialing(renet, terms, conditions);

        let (mut is_broken, mut has_left) = (false, false);
        let mut take = |received| match received {
            Received::Datagram(datagram) => {
                self.conditioners[1].push(datagram, self.now, conditions)
            }
            Received::Goodbye => has_left = true,
            Received::Broken => is_broken = true,
        };
        match &mut self.stage {
            Stage::Linked(Transport::Udp(socket)) => socket.receive(elapsed, take),
            Stage::Linked(Transport::Memory(end)) => end.receive(&mut take),
            _ => return Vec::new(),
        }

        let mut arrivals = Vec::new();
        // A goodbye does not overtake the reason for it.
        let due = if has_left { Duration::MAX } else { self.now };
        if let Err(fault) = self.read(&mut Pipe::Client(renet), protocol, due, &mut arrivals) {
            self.end(format!("{} sent {fault}", self.server()));
        }
        let is_host = matches!(&self.target, Target::Memory(it) if it.origin == Origin::Host);
        if has_left || (is_broken && is_host) {
            self.end(format!("{} stopped", self.server()));
        } else if self.wire.is_overfull() {
            self.end("more was sent than the connection can carry");
        } else if is_broken || (!is_host && self.now - self.heard_at > SILENCE) {
            renet.set_connecting();
            self.retry("took the request to join but sent nothing; its port must be open for UDP as well as TCP");
        }
        arrivals
    }

    fn advance_dialing(
        &mut self,
        renet: &mut RenetClient,
        terms: impl FnOnce() -> Terms,
        conditions: &LinkConditions,
    ) {
        let transport = match std::mem::replace(&mut self.stage, Stage::Waiting(Duration::MAX)) {
            Stage::Waiting(until) if self.now >= until => {
                let request = JoinRequest {
                    terms: terms(),
                    name: self.join.name.clone(),
                    password: self.join.password.clone(),
                    seat: self.seat,
                    spectate: self.join.spectate,
                    token: self.join.pass.as_ref().map(|it| it.token.clone()),
                };
                match &self.target {
                    _ if conditions.loss >= 1.0 => {
                        return self.retry("cannot be reached: `net.link.loss` is 1");
                    }
                    Target::Memory(server) => {
                        let (key, origin) = (self.key.public(), server.origin);
                        match server.dial(Applicant {
                            request,
                            key,
                            origin,
                        }) {
                            Some(end) => Transport::Memory(end),
                            None => return self.retry("stopped"),
                        }
                    }
                    Target::Network(address, folder) => {
                        let (address, folder, key) =
                            (address.clone(), folder.clone(), self.key.clone());
                        let certificate = self.join.pass.as_ref().map(|it| it.certificate.clone());
                        let dialing = thread::Builder::new().spawn(move || {
                            dial(&address, &folder, &key, certificate.as_deref(), request)
                        });
                        return match dialing {
                            Ok(thread) => self.stage = Stage::Dialing(thread),
                            Err(error) => self.retry(&format!("cannot be reached: {error}")),
                        };
                    }
                }
            }
            Stage::Dialing(thread) if thread.is_finished() => match thread.join() {
                Ok(Ok(socket)) => Transport::Udp(socket),
                Ok(Err(DialError::Refused(reason))) => return self.end(reason),
                Ok(Err(DialError::Unreachable(error))) => {
                    return self.retry(&format!("cannot be reached: {error}"));
                }
                Err(_) => return self.end("joining failed"),
            },
            other => return self.stage = other,
        };
        *renet = RenetClient::new(connection_config());
        renet.set_connected();
        self.wire = Wire::new(Side::Client);
        self.wire.open_window();
        (self.conditioners, self.heard_at) = (Conditioner::pair(), self.now);
        self.stage = Stage::Linked(transport);
    }

    /// Dials again soon if the server may still be keeping the seat. If this client has never been
    /// in, it gives up with `fault`.
    fn retry(&mut self, fault: &str) {
        let was_welcome = std::mem::take(&mut self.is_welcome);
        if was_welcome {
            self.lost_at = self.heard_at;
        }
        self.stage = Stage::Waiting(self.now + if was_welcome { Duration::ZERO } else { RETRY });
        match self.grace {
            Some(grace)
                if self.now - self.lost_at < grace.saturating_add(crate::server::SILENCE) => {}
            Some(_) => self.end(format!("the connection to {} was lost", self.server())),
            None => self.end(format!("{} {fault}", self.server())),
        }
    }

    fn read(
        &mut self,
        pipe: &mut Pipe,
        protocol: &Protocol,
        due: Duration,
        arrivals: &mut Vec<Arrival>,
    ) -> Result<(), crate::link::Fault> {
        let before = self.received;
        while let Some(datagram) = self.conditioners[1].pop(due) {
            self.wire.take_datagram(pipe, &datagram)?;
            self.received = (self.received.0 + 1, self.received.1 + datagram.len() as u64);
            self.heard_at = self.now;
        }
        if self.received == before {
            return Ok(());
        }
        for channel in [Channel::Reliable, Channel::Unreliable, Channel::Bulk] {
            let mut messages = Vec::new();
            self.wire
                .collect(pipe, channel, |bytes| messages.push(open(bytes)))?;
            for arrival in messages {
                arrivals.push(self.note(arrival?)?);
            }
            // The other channels wait, so that nothing overtakes the welcome.
            if !self.is_welcome {
                return Ok(());
            }
        }
        while let Some(packet) = pipe.receive(Lane::State) {
            self.has_snapshot |=
                self.mirror
                    .read(&packet, protocol.kinds.sent(), protocol.sections.len())?;
            self.has_acks = true;
        }
        if self.has_snapshot {
            self.snapshot_at = self.now;
            self.inputs
                .hear(self.mirror.inputs_taken, self.mirror.header.inputs_waiting);
        }
        Ok(())
    }

    fn note(&mut self, arrival: Arrival) -> Result<Arrival, Malformed> {
        match &arrival {
            Arrival::Roster(Roster::Closed(reason)) => self.end(reason),
            Arrival::Roster(Roster::Welcome(welcome))
                if !self.is_welcome && welcome.tick < 1 << 52 =>
            {
                self.seat = welcome.seat.as_ref().map(|(_, token)| *token);
                (self.grace, self.is_welcome) = (Some(welcome.grace), true);
                self.mirror = Mirror::new(welcome.tick);
                self.inputs = InputQueue::default();
            }
            Arrival::Roster(Roster::Welcome(_)) => return Err(Malformed),
            _ => {}
        }
        Ok(arrival)
    }

    pub fn flush(&mut self, renet: &mut RenetClient, conditions: &LinkConditions) {
        let Stage::Linked(transport) = &mut self.stage else {
            return;
        };
        // renet would count what it hands over as sent.
        if matches!(transport, Transport::Udp(socket) if !socket.is_connected()) {
            return;
        }
        let pipe = &mut Pipe::Client(renet);
        // On a busy server, all that is not urgent waits for the second input.
        let waits =
            self.mirror.header.is_busy && self.inputs.given > 0 && self.inputs.unreported < 2;
        let has_news = !waits && (self.inputs.unreported > 0 || self.has_acks);
        let is_due = has_news || !self.is_welcome || self.now - self.reported_at >= HEARTBEAT;
        if is_due {
            (self.reported_at, self.inputs.unreported, self.has_acks) = (self.now, 0, false);
            let report = match self.is_welcome {
                true => Report::write(
                    self.mirror.acks.iter().copied(),
                    self.now - self.snapshot_at,
                    &self.inputs,
                ),
                false => Report::write([].into_iter(), Duration::ZERO, &InputQueue::default()),
            };
            pipe.send(Lane::State, report);
        }
        let [outgoing, _] = &mut self.conditioners;
        if is_due || (self.heard_at == self.now && !waits) || self.wire.has_unsent() {
            self.wire.flush(pipe, |datagram| {
                outgoing.push(datagram, self.now, conditions)
            });
        }
        while let Some(datagram) = outgoing.pop(self.now) {
            match transport {
                Transport::Udp(socket) => socket.send(&datagram),
                Transport::Memory(end) => end.send(datagram),
            }
        }
    }
}

fn open(bytes: &[u8]) -> Result<Arrival, Malformed> {
    Ok(match postcard::take_from_bytes(bytes)? {
        (ROSTER_ID, body) => Arrival::Roster(postcard::from_bytes(body)?),
        (id, body) => Arrival::Message(id, body.to_vec()),
    })
}

impl Drop for Session {
    fn drop(&mut self) {
        match &mut self.stage {
            Stage::Linked(Transport::Udp(socket)) => socket.say_goodbye(),
            Stage::Linked(Transport::Memory(end)) => end.say_goodbye(),
            _ => {}
        }
    }
}
