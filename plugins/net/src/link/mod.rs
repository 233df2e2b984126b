//! What carries a connection's bytes, below any message: renet's channels, packed into datagrams
//! that cross a socket or a queue in memory.

mod conditions;
mod memory;
mod meter;
mod port;
mod udp;
mod wire;

use std::time::Duration;

use bevy_renet::renet::{
    Bytes, ChannelConfig, ClientId, ConnectionConfig, RenetClient, RenetServer, SendType,
};

pub(crate) use conditions::Conditioner;
pub use conditions::LinkConditions;
pub use memory::{MemoryAddress, MemoryListener};
pub(crate) use memory::{MemoryEnd, Received};
pub(crate) use meter::{Allowance, RoundTrip};
pub(crate) use port::Port;
pub use port::SharedPort;
pub(crate) use udp::{ClientSocket, ServerSocket, SocketEvent, TOKEN_SECONDS};
pub(crate) use wire::{Fault, Side, Wire};

/// renet's channels, in the order in which they are sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    /// Snapshots one way; inputs and acknowledgements the other.
    State,
    Reliable,
    Unreliable,
    Bulk,
}

/// What a lane may hold on the way to a client: enough for all that overtakes a lost packet.
const DOWN_CAPACITY: usize = 32 << 20;
const UP_CAPACITY: usize = 2 << 20;

pub(crate) fn connection_config() -> ConnectionConfig {
    let lanes = |capacity| {
        let config = |lane| ChannelConfig {
            channel_id: lane as u8,
            max_memory_usage_bytes: capacity,
            send_type: match lane {
                Lane::State | Lane::Unreliable => SendType::Unreliable,
                Lane::Reliable | Lane::Bulk => SendType::ReliableOrdered {
                    resend_time: Duration::from_millis(300),
                },
            },
        };
        [Lane::State, Lane::Reliable, Lane::Unreliable, Lane::Bulk].map(config)
    };
    ConnectionConfig {
        server_channels_config: lanes(DOWN_CAPACITY).into(),
        client_channels_config: lanes(UP_CAPACITY).into(),
        // Each lane is paced before it reaches renet, which would drop the excess unseen.
        available_bytes_per_tick: u64::MAX,
    }
}

/// One end of a renet connection, whoever owns it.
pub(crate) enum Pipe<'a> {
    Client(&'a mut RenetClient),
    Server(&'a mut RenetServer, ClientId),
}

impl Pipe<'_> {
    pub fn receive(&mut self, lane: Lane) -> Option<Bytes> {
        match self {
            Self::Client(end) => end.receive_message(lane as u8),
            Self::Server(server, id) => server.receive_message(*id, lane as u8),
        }
    }

    pub fn send(&mut self, lane: Lane, bytes: Vec<u8>) {
        match self {
            Self::Client(end) => end.send_message(lane as u8, bytes),
            Self::Server(server, id) => server.send_message(*id, lane as u8, bytes),
        }
    }

    /// Bytes sent on a reliable `lane` and not yet acknowledged.
    fn in_flight(&self, lane: Lane) -> usize {
        match self {
            Self::Client(end) => UP_CAPACITY - end.channel_available_memory(lane as u8),
            Self::Server(server, id) => {
                DOWN_CAPACITY - server.channel_available_memory(*id, lane as u8)
            }
        }
    }

    fn take_packet(&mut self, packet: &[u8]) {
        match self {
            Self::Client(end) => end.process_packet(packet),
            Self::Server(server, id) => drop(server.process_packet_from(packet, *id)),
        }
    }

    fn packets_to_send(&mut self) -> Vec<Vec<u8>> {
        match self {
            Self::Client(end) => end.get_packets_to_send(),
            Self::Server(server, id) => server.get_packets_to_send(*id).unwrap_or_default(),
        }
    }

    /// Whether renet has found nothing wrong.
    pub fn is_open(&self) -> bool {
        match self {
            Self::Client(end) => !end.is_disconnected(),
            Self::Server(server, id) => server.is_connected(*id),
        }
    }
}
