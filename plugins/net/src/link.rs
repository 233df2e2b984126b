//! What carries a connection's bytes: a UDP socket, or a pair of queues in memory.

use std::time::Duration;

use bevy::prelude::*;
use bevy_renet::renet::{Bytes, ClientId, RenetClient, RenetServer};
use crossbeam_channel::{Receiver, Sender, TryRecvError, unbounded};

use crate::Channel;

/// One end of a renet connection, whoever owns it.
pub(crate) enum Pipe<'a> {
    Own(&'a mut RenetClient),
    OnServer(&'a mut RenetServer, ClientId),
}

impl Pipe<'_> {
    pub fn receive(&mut self, channel: Channel) -> Option<Bytes> {
        match self {
            Self::Own(end) => end.receive_message(channel as u8),
            Self::OnServer(server, id) => server.receive_message(*id, channel as u8),
        }
    }

    /// Overfilling a reliable channel makes renet close the connection.
    pub fn send(&mut self, channel: Channel, bytes: Bytes) {
        match self {
            Self::Own(end) => end.send_message(channel as u8, bytes),
            Self::OnServer(server, id) => server.send_message(*id, channel as u8, bytes),
        }
    }

    /// Bytes sent on `channel` and not yet acknowledged.
    pub fn backlog(&self, channel: Channel) -> usize {
        Channel::CAPACITY
            - match self {
                Self::Own(end) => end.channel_available_memory(channel as u8),
                Self::OnServer(server, id) => server.channel_available_memory(*id, channel as u8),
            }
    }

    pub fn is_open(&self) -> bool {
        match self {
            Self::Own(end) => !end.is_disconnected(),
            Self::OnServer(server, id) => server.is_connected(*id),
        }
    }
}

/// One end of an in-memory link. It exchanges the packets that would cross a socket.
pub(crate) struct MemoryEnd {
    pub connection: RenetClient,
    outgoing: Sender<Vec<u8>>,
    incoming: Receiver<Vec<u8>>,
    peer_gone: bool,
}

impl MemoryEnd {
    fn pair() -> [Self; 2] {
        let ((to_a, at_a), (to_b, at_b)) = (unbounded(), unbounded());
        [(to_b, at_a), (to_a, at_b)].map(|(outgoing, incoming)| {
            let mut connection = RenetClient::new(Channel::connection_config());
            connection.set_connected();
            Self {
                connection,
                outgoing,
                incoming,
                peer_gone: false,
            }
        })
    }

    pub fn receive_packets(&mut self, elapsed: Duration) {
        // A closed connection yields no messages, so the peer's last ones get a frame to be read.
        if self.peer_gone {
            self.connection.disconnect_due_to_transport();
        }
        self.connection.update(elapsed);
        loop {
            match self.incoming.try_recv() {
                Ok(packet) => self.connection.process_packet(&packet),
                Err(error) => break self.peer_gone = error == TryRecvError::Disconnected,
            }
        }
    }

    pub fn send_packets(&mut self) {
        // Like a socket's buffer, the queue stops growing while the peer is not reading.
        const MAX_QUEUED_PACKETS: usize = 1024;
        if self.outgoing.len() < MAX_QUEUED_PACKETS {
            for packet in self.connection.get_packets_to_send() {
                self.outgoing.send(packet).ok();
            }
        }
    }
}

/// Insert this in a server to accept clients from the same process, on any thread.
#[derive(Resource)]
pub struct MemoryListener {
    address: MemoryAddress,
    pub(crate) arrivals: Receiver<MemoryEnd>,
}

impl Default for MemoryListener {
    fn default() -> Self {
        let (sender, arrivals) = unbounded();
        Self {
            address: MemoryAddress(sender),
            arrivals,
        }
    }
}

impl MemoryListener {
    /// What [`ServerConnection::in_memory`](crate::ServerConnection::in_memory) takes.
    pub fn address(&self) -> MemoryAddress {
        self.address.clone()
    }
}

/// Where a [`MemoryListener`] is reached.
#[derive(Clone)]
pub struct MemoryAddress(Sender<MemoryEnd>);

impl MemoryAddress {
    pub(crate) fn dial(&self) -> MemoryEnd {
        let [ours, theirs] = MemoryEnd::pair();
        // If the listener is gone, so is their end, which ours reports as a closed connection.
        self.0.send(theirs).ok();
        ours
    }
}
