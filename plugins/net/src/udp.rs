use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket},
    time::Duration,
};

use bevy::prelude::*;
use bevy_renet::{
    RenetClient, RenetServer,
    netcode::{
        ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication,
        ServerConfig,
    },
};

use crate::{Channel, PlayerName, ServerConnection};

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 3210;
/// UDP clients that one server holds at once.
pub const MAX_PLAYERS: usize = 256;

/// The same for every game: peers that differ are told why in the handshake, whereas netcode
/// would let them time out.
const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"playfld1");

/// Both ends count netcode's time from their own start. With wall clocks, a client whose clock is
/// five minutes slow could never join.
const SERVER_EPOCH: Duration = Duration::ZERO;
const CLIENT_EPOCH: Duration = Duration::from_secs(1 << 32);

/// A socket could not be opened.
#[derive(thiserror::Error, Debug)]
pub enum NetError {
    /// The server's address is unusable or taken.
    #[error("cannot listen on {0}: {1}")]
    Listen(String, io::Error),
    /// The server's name is unknown, or the client has no socket to reach it with.
    #[error("cannot connect to {0}: {1}")]
    Connect(String, io::Error),
}

/// Makes a server accept clients on `address`, and returns the address that was bound.
///
/// `address` is `HOST` or `HOST:PORT`; port 0 picks a free one. Anyone who can reach it may join
/// under any free name, and the traffic is not private.
pub fn listen_udp(world: &mut World, address: &str) -> Result<SocketAddr, NetError> {
    let open = || {
        let socket = UdpSocket::bind(resolve(address)?)?;
        let bound = socket.local_addr()?;
        let config = ServerConfig {
            current_time: SERVER_EPOCH,
            max_clients: MAX_PLAYERS,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![bound],
            authentication: ServerAuthentication::Unsecure,
        };
        Ok((NetcodeServerTransport::new(config, socket)?, bound))
    };
    let (transport, bound) = open().map_err(|error| NetError::Listen(address.into(), error))?;
    world.insert_resource(transport);
    world.insert_resource(RenetServer::new(Channel::connection_config()));
    Ok(bound)
}

/// Starts joining the server at `address`, which is `HOST` or `HOST:PORT`.
///
/// Either a [`LocalPlayer`](crate::LocalPlayer) appears or [`Disconnected`](crate::Disconnected)
/// is written, at the latest after 15 seconds of silence.
pub fn connect_udp(world: &mut World, address: &str, name: PlayerName) -> Result<(), NetError> {
    let open = || {
        let server_addr = resolve(address)?;
        let local = match server_addr.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            // Fresh each time: the server ignores an id that it still holds.
            client_id: getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?,
            server_addr,
            user_data: None,
        };
        NetcodeClientTransport::new(CLIENT_EPOCH, authentication, UdpSocket::bind((local, 0))?)
            .map_err(io::Error::other)
    };
    let transport = open().map_err(|error| NetError::Connect(address.into(), error))?;
    world.insert_resource(transport);
    world.insert_resource(RenetClient::new(Channel::connection_config()));
    world.insert_resource(ServerConnection::over_udp(address, name));
    Ok(())
}

fn resolve(address: &str) -> io::Result<SocketAddr> {
    let address = address.trim();
    let found = match address.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => return Ok((ip, DEFAULT_PORT).into()),
        Err(_) if address.contains(':') => address.to_socket_addrs()?,
        Err(_) => (address, DEFAULT_PORT).to_socket_addrs()?,
    };
    // `localhost` often lists IPv6 first, while servers listen on IPv4 by default.
    let preferred = found.min_by_key(SocketAddr::is_ipv6);
    preferred.ok_or_else(|| io::Error::other("the name has no address"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_type_them() {
        for (typed, meant) in [
            ("127.0.0.1", "127.0.0.1:3210"),
            (" 127.0.0.1:9 ", "127.0.0.1:9"),
            ("localhost", "127.0.0.1:3210"),
            ("::1", "[::1]:3210"),
            ("[::1]:9", "[::1]:9"),
        ] {
            assert_eq!(resolve(typed).unwrap().to_string(), meant);
        }
        assert!(resolve("127.0.0.1:70000").is_err());
    }
}
