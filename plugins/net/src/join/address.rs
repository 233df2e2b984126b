//! Addresses as people type them, and the pair of sockets that a server listens on.

use std::{
    fmt, io,
    net::{IpAddr, SocketAddr, TcpListener, ToSocketAddrs, UdpSocket},
};

use rustls::pki_types::ServerName;
use socket2::{Domain, Socket, Type};

use super::NetError;

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 3210;

/// A server's name or IP address, and its port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    /// As TLS names it.
    pub host: ServerName<'static>,
    /// For TCP and UDP.
    pub port: u16,
}

impl Address {
    /// Reads `HOST`, `HOST:PORT` or `[IPV6]:PORT`.
    pub fn parse(text: &str) -> Result<Self, NetError> {
        let typed = text.trim().to_lowercase();
        let bare = |host: &str| {
            host.trim_matches(['[', ']'])
                .trim_end_matches('.')
                .to_owned()
        };
        let (host, port) = match typed.rsplit_once(':') {
            Some((host, port)) if bare(&typed).parse::<IpAddr>().is_err() => (host, port.parse()),
            _ => (typed.as_str(), Ok(DEFAULT_PORT)),
        };
        match (bare(host).try_into(), port) {
            (Ok(host), Ok(port)) => Ok(Self { host, port }),
            _ => Err(NetError::Address(text.into())),
        }
    }

    /// IPv4 comes first: `localhost` often lists IPv6 first, while servers default to IPv4.
    pub fn resolve(&self) -> io::Result<Vec<SocketAddr>> {
        let mut found: Vec<_> = (&*self.host.to_str(), self.port)
            .to_socket_addrs()?
            .collect();
        found.sort_by_key(SocketAddr::is_ipv6);
        Ok(found)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.host.to_str() {
            host if host.contains(':') => write!(formatter, "[{host}]:{}", self.port),
            host => write!(formatter, "{host}:{}", self.port),
        }
    }
}

/// TCP for joining and UDP for play, on one port number. Neither blocks.
pub(crate) fn bind(address: &Address) -> io::Result<(TcpListener, UdpSocket)> {
    let found = address.resolve()?.first().copied();
    let wanted = found.ok_or_else(|| io::Error::other("the name has no address"))?;
    let open = |kind| {
        let socket = Socket::new(Domain::for_address(wanted), kind, None)?;
        if wanted.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.set_nonblocking(true)?;
        io::Result::Ok(socket)
    };
    let bind_both = || {
        let udp = open(Type::DGRAM)?;
        // Every client's input of a tick waits here. The system may grant less.
        udp.set_recv_buffer_size(4 << 20).ok();
        udp.bind(&wanted.into())?;
        let tcp = open(Type::STREAM)?;
        // So that a restarted server gets its port back. On Windows it would mean sharing it.
        tcp.set_reuse_address(cfg!(unix))?;
        tcp.bind(&udp.local_addr()?)?;
        tcp.listen(1024)?;
        Ok((tcp.into(), udp.into()))
    };
    // A port that the system picks for UDP may be taken for TCP.
    let retries = if wanted.port() == 0 { 16 } else { 0 };
    (0..retries)
        .find_map(|_| bind_both().ok())
        .map_or_else(bind_both, Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_type_them() {
        for (typed, meant) in [
            ("127.0.0.1", "127.0.0.1:3210"),
            (" 127.0.0.1:9 ", "127.0.0.1:9"),
            ("LocalHost", "localhost:3210"),
            ("play.example.:7", "play.example:7"),
            ("::1", "[::1]:3210"),
            ("[::1]", "[::1]:3210"),
            ("[::1]:9", "[::1]:9"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), meant);
        }
        for wrong in [
            "",
            "127.0.0.1:70000",
            "host:",
            "a b",
            "../x",
            "udp://host:1",
        ] {
            assert!(Address::parse(wrong).is_err(), "{wrong}");
        }
    }
}
