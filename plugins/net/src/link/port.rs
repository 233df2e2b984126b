//! A UDP port, for one server or for many. Where many share it, each datagram from a client begins
//! with the tag of its server, so routing keeps nothing that a stranger could disturb.

use std::{
    collections::HashMap,
    io::{self, ErrorKind},
    net::{SocketAddr, TcpListener, UdpSocket},
    num::NonZeroU32,
    sync::{Arc, PoisonError, RwLock},
};

use crossbeam_channel::{Receiver, Sender};
use renetcode::{NETCODE_MAX_PACKET_BYTES, generate_random_bytes};

use crate::{
    NetError,
    join::{Address, bind},
};

/// Datagrams read in a frame, so that a flood cannot hold the frame up.
const MAX_READS: usize = 8192;
/// Datagrams that wait for one of a shared port's servers; more are dropped.
const MAX_WAITING: usize = 2048;

pub(super) type Tag = NonZeroU32;
type Datagram = (SocketAddr, Box<[u8]>);

/// Passes `take` each datagram that waits in `socket`, which must not block.
pub(super) fn read_all(socket: &UdpSocket, mut take: impl FnMut(SocketAddr, &mut [u8])) {
    let mut buffer = [0; size_of::<Tag>() + NETCODE_MAX_PACKET_BYTES];
    for _ in 0..MAX_READS {
        match socket.recv_from(&mut buffer) {
            Ok((length, from)) => take(from, &mut buffer[..length]),
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            // Windows reports here what became of an earlier send.
            Err(_) => {}
        }
    }
}

/// One UDP port for any number of servers in a process, on any threads.
#[derive(Clone)]
pub struct SharedPort(Arc<Switch>);

struct Switch {
    socket: UdpSocket,
    routes: RwLock<HashMap<Tag, Sender<Datagram>>>,
}

impl SharedPort {
    /// Opens `address`, as [`listen`](crate::listen) reads it. The listener has the same port
    /// number and does not block; joins that come to it are the caller's to answer.
    pub fn bind(address: &str) -> Result<(Self, TcpListener), NetError> {
        let bound = bind(&Address::parse(address)?);
        let (listener, socket) = bound.map_err(|error| NetError::Listen(address.into(), error))?;
        let routes = RwLock::default();
        Ok((Self(Arc::new(Switch { socket, routes })), listener))
    }
}

pub(crate) enum Port {
    Own(UdpSocket),
    Shared(SharedPort, Tag, Receiver<Datagram>),
}

impl Port {
    pub fn share(port: &SharedPort) -> Self {
        let mut routes = (port.0.routes.write()).unwrap_or_else(PoisonError::into_inner);
        let tag = std::iter::repeat_with(|| u32::from_le_bytes(generate_random_bytes()))
            .find_map(|it| Tag::new(it).filter(|it| !routes.contains_key(it)))
            .expect("the search has no end");
        let (sender, inbox) = crossbeam_channel::unbounded();
        routes.insert(tag, sender);
        Self::Shared(port.clone(), tag, inbox)
    }

    fn socket(&self) -> &UdpSocket {
        match self {
            Self::Own(socket) => socket,
            Self::Shared(port, ..) => &port.0.socket,
        }
    }

    pub(super) fn tag(&self) -> Option<Tag> {
        match self {
            Self::Own(_) => None,
            Self::Shared(_, tag, _) => Some(*tag),
        }
    }

    pub(super) fn address(&self) -> io::Result<SocketAddr> {
        self.socket().local_addr()
    }

    pub(super) fn send(&self, packet: &[u8], to: SocketAddr) {
        self.socket().send_to(packet, to).ok();
    }

    pub(super) fn read_all(&self, mut take: impl FnMut(SocketAddr, &mut [u8])) {
        let Self::Shared(SharedPort(switch), _, inbox) = self else {
            return read_all(self.socket(), take);
        };
        // Whoever ticks sorts for all: a thread of its own would be woken for each datagram.
        read_all(&switch.socket, |from, datagram| {
            let routes = (switch.routes.read()).unwrap_or_else(PoisonError::into_inner);
            if let Some((&tag, packet)) = datagram.split_first_chunk()
                && let Some(route) =
                    Tag::new(u32::from_le_bytes(tag)).and_then(|it| routes.get(&it))
                && route.len() < MAX_WAITING
            {
                route.send((from, packet.into())).ok();
            }
        });
        for (from, mut packet) in inbox.try_iter().take(MAX_WAITING) {
            take(from, &mut packet);
        }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        if let Self::Shared(SharedPort(switch), tag, _) = self {
            let mut routes = (switch.routes.write()).unwrap_or_else(PoisonError::into_inner);
            routes.remove(tag);
        }
    }
}
