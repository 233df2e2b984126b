//! Datagrams over UDP, encrypted by netcode with the keys of a connect token.
//!
//! These stand in for bevy_renet's netcode transport, which keeps its socket to itself: a client
//! must be able to delay packets, and a server to choose whom it writes to in a frame.

use std::{
    collections::HashSet,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    time::Duration,
};

use bevy_renet::renet::ClientId;
use renetcode::{
    ClientAuthentication, ConnectToken, DisconnectReason, NetcodeClient, NetcodeServer,
    ServerAuthentication, ServerConfig, ServerResult, generate_random_bytes,
};

use super::{
    Received,
    port::{Port, Tag, read_all},
};

/// The same for every game: peers that differ are told why when they ask for a token. A
/// server on a shared port mixes its tag in, which is how its clients learn it.
const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"playfld1");
/// netcode's own limit.
const MAX_CLIENTS: usize = 1024;
/// How long a token can be used for.
pub(crate) const TOKEN_SECONDS: u64 = 20;
/// Longer than either end waits by itself.
const NETCODE_TIMEOUT_SECONDS: i32 = 60;
/// A goodbye is not acknowledged, so it is repeated.
const GOODBYES: usize = 3;

/// Whether a packet has room for the sequence number that its first byte announces, and for a
/// tag. renetcode slices by that length before it authenticates anything, and would panic.
fn is_whole(packet: &[u8]) -> bool {
    const TAG: usize = 16;
    let sequence = packet.first().map_or(0, |prefix| usize::from(prefix >> 4));
    sequence < 8 && packet.len() > sequence + TAG
}

/// Whether a packet has the type and the length of netcode's request or response.
fn is_handshake(packet: &[u8]) -> bool {
    matches!((packet[0] & 0xf, packet.len()), (0, 1078) | (3, 325..=333))
}

pub(crate) enum SocketEvent<'a> {
    Connected,
    Datagram(&'a [u8]),
    Goodbye,
}

pub(crate) struct ServerSocket {
    port: Port,
    protocol_id: u64,
    netcode: Box<NetcodeServer>,
    key: [u8; 32],
    connected: HashSet<SocketAddr>,
}

impl ServerSocket {
    /// Each of its `places`, up to netcode's limit, takes a few kilobytes even while it is free.
    pub fn new(port: Port, places: usize) -> io::Result<Self> {
        let protocol_id = PROTOCOL_ID ^ u64::from(port.tag().map_or(0, Tag::get));
        let key = generate_random_bytes();
        let netcode = Box::new(NetcodeServer::new(ServerConfig {
            // Tokens carry this clock's time, so no wall clock can be wrong.
            current_time: Duration::ZERO,
            max_clients: places.min(MAX_CLIENTS),
            protocol_id,
            public_addresses: vec![port.address()?],
            authentication: ServerAuthentication::Secure { private_key: key },
        }));
        Ok(Self {
            port,
            protocol_id,
            netcode,
            key,
            connected: HashSet::new(),
        })
    }

    /// A token for this server. The address in it only has to match the server's own idea of
    /// itself: the client writes to wherever it reached the join endpoint.
    pub fn issue_token(&self, id: ClientId) -> Vec<u8> {
        let token = ConnectToken::generate(
            self.netcode.current_time(),
            self.protocol_id,
            TOKEN_SECONDS,
            id,
            NETCODE_TIMEOUT_SECONDS,
            self.netcode.addresses(),
            None,
            &self.key,
        );
        let mut bytes = Vec::new();
        (token.expect("the server has one address").write(&mut bytes)).expect("a Vec takes bytes");
        bytes
    }

    pub fn receive(&mut self, elapsed: Duration, mut take: impl FnMut(ClientId, SocketEvent)) {
        let Self {
            port,
            netcode,
            connected,
            ..
        } = self;
        netcode.update(elapsed);
        port.read_all(|from, packet| {
            // renetcode would search all of its clients for the sender, and log an error.
            if !is_whole(packet) || !(is_handshake(packet) || connected.contains(&from)) {
                return;
            }
            match netcode.process_packet(from, packet) {
                ServerResult::None => {}
                ServerResult::Payload { client_id, payload } => {
                    take(client_id, SocketEvent::Datagram(payload))
                }
                ServerResult::PacketToSend { addr, payload } => port.send(payload, addr),
                ServerResult::ClientConnected {
                    client_id,
                    addr,
                    payload,
                    ..
                } => {
                    port.send(payload, addr);
                    connected.insert(addr);
                    take(client_id, SocketEvent::Connected);
                }
                ServerResult::ClientDisconnected {
                    client_id, addr, ..
                } => {
                    connected.remove(&addr);
                    take(client_id, SocketEvent::Goodbye);
                }
            }
        });
    }

    /// Repeats the end of netcode's handshake, without which the client ignores all else. netcode
    /// does so only after 250 ms in which nothing was sent.
    pub fn greet(&mut self, id: ClientId) {
        if let ServerResult::PacketToSend { addr, payload } = self.netcode.update_client(id) {
            self.port.send(payload, addr);
        }
    }

    pub fn send(&mut self, id: ClientId, datagram: &[u8]) {
        if let Ok((address, packet)) = self.netcode.generate_payload_packet(id, datagram) {
            self.port.send(packet, address);
        }
    }

    /// Frees the client's place. Without a goodbye, the client takes it for a broken connection.
    pub fn drop_client(&mut self, id: ClientId, say_goodbye: bool) {
        if let ServerResult::ClientDisconnected {
            addr,
            payload: Some(packet),
            ..
        } = self.netcode.disconnect(id)
        {
            self.connected.remove(&addr);
            if say_goodbye {
                (0..GOODBYES).for_each(|_| self.port.send(packet, addr));
            }
        }
    }
}

impl Drop for ServerSocket {
    fn drop(&mut self) {
        // The clients of a shared port ask it again, and their server may have been started anew.
        let is_for_good = self.port.tag().is_none();
        for id in self.netcode.clients_id() {
            self.drop_client(id, is_for_good);
        }
    }
}

/// The way to one server.
struct Uplink {
    socket: UdpSocket,
    server: SocketAddr,
    tag: Option<Tag>,
}

impl Uplink {
    fn send(&self, packet: &[u8]) {
        let tagged = self
            .tag
            .map(|it| [&it.get().to_le_bytes(), packet].concat());
        let datagram = tagged.as_deref().unwrap_or(packet);
        self.socket.send_to(datagram, self.server).ok();
    }
}

pub(crate) struct ClientSocket {
    uplink: Uplink,
    netcode: Box<NetcodeClient>,
}

impl ClientSocket {
    pub fn open(server: SocketAddr, mut token: &[u8]) -> io::Result<Self> {
        let mut connect_token = ConnectToken::read(&mut token).map_err(io::Error::other)?;
        // netcode would panic over a token with no address, or one that ends before it begins.
        connect_token.server_addresses[0] = Some(server);
        connect_token.create_timestamp =
            connect_token.expire_timestamp.saturating_sub(TOKEN_SECONDS);
        let tag = Tag::new((connect_token.protocol_id ^ PROTOCOL_ID) as u32);
        let netcode = NetcodeClient::new(
            Duration::ZERO,
            ClientAuthentication::Secure { connect_token },
        );
        let local = match server.ip() {
            ip @ IpAddr::V6(_) if ip.is_loopback() => ip,
            ip if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        // Not connected: a server with several addresses may answer from another one.
        let socket = UdpSocket::bind((local, 0))?;
        socket.set_nonblocking(true)?;
        // A slow frame must not lose the bulk data that came during it.
        socket2::SockRef::from(&socket)
            .set_recv_buffer_size(1 << 20)
            .ok();
        let netcode = Box::new(netcode.map_err(io::Error::other)?);
        let uplink = Uplink {
            socket,
            server,
            tag,
        };
        Ok(Self { uplink, netcode })
    }

    pub fn is_connected(&self) -> bool {
        self.netcode.is_connected()
    }

    pub fn receive(&mut self, elapsed: Duration, mut take: impl FnMut(Received)) {
        let Self { uplink, netcode } = self;
        read_all(&uplink.socket, |_, packet| {
            if is_whole(packet)
                && let Some(payload) = netcode.process_packet(packet)
            {
                take(Received::Datagram(payload.to_vec()));
            }
        });
        if let Some((packet, _)) = netcode.update(elapsed) {
            uplink.send(packet);
        }
        match netcode.disconnect_reason() {
            Some(DisconnectReason::DisconnectedByServer) => take(Received::Goodbye),
            Some(_) => take(Received::Broken),
            None => {}
        }
    }

    pub fn send(&mut self, datagram: &[u8]) {
        if let Ok((_, packet)) = self.netcode.generate_payload_packet(datagram) {
            self.uplink.send(packet);
        }
    }

    pub fn say_goodbye(&mut self) {
        if let Ok((_, packet)) = self.netcode.disconnect() {
            (0..GOODBYES).for_each(|_| self.uplink.send(packet));
        }
    }
}
