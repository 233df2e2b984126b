//! A link within one process. It carries the datagrams that a socket would, unencrypted.

use bevy::prelude::*;
use crossbeam_channel::{Receiver, Sender, TryRecvError, unbounded};

use crate::join::{Applicant, Origin};

/// Like a socket's buffer, the queue stops growing while the peer is not reading.
const MAX_QUEUED: usize = 4096;

pub(crate) enum Received {
    Datagram(Vec<u8>),
    /// The peer has left on purpose.
    Goodbye,
    /// The peer's end was dropped without a word.
    Broken,
}

pub(crate) struct MemoryEnd {
    outgoing: Sender<Option<Vec<u8>>>,
    incoming: Receiver<Option<Vec<u8>>>,
}

impl MemoryEnd {
    pub fn send(&self, datagram: Vec<u8>) {
        if self.outgoing.len() < MAX_QUEUED {
            self.outgoing.send(Some(datagram)).ok();
        }
    }

    pub fn say_goodbye(&self) {
        self.outgoing.send(None).ok();
    }

    pub fn receive(&self, mut take: impl FnMut(Received)) {
        loop {
            match self.incoming.try_recv() {
                Ok(datagram) => take(datagram.map_or(Received::Goodbye, Received::Datagram)),
                Err(TryRecvError::Disconnected) => return take(Received::Broken),
                Err(TryRecvError::Empty) => return,
            }
        }
    }
}

/// Insert this in a server to accept clients from the same process, on any thread.
#[derive(Resource)]
pub struct MemoryListener {
    door: Sender<(Applicant, MemoryEnd)>,
    pub(crate) arrivals: Receiver<(Applicant, MemoryEnd)>,
}

impl Default for MemoryListener {
    fn default() -> Self {
        let (door, arrivals) = unbounded();
        Self { door, arrivals }
    }
}

impl MemoryListener {
    /// Whoever joins here started the server: they are an operator, need no password, and are
    /// never removed for being silent, idle or busy.
    pub fn host_address(&self) -> MemoryAddress {
        self.address(Origin::Host)
    }

    /// Whoever joins here is treated like a client from the network.
    pub fn guest_address(&self) -> MemoryAddress {
        self.address(Origin::Guest)
    }

    fn address(&self, origin: Origin) -> MemoryAddress {
        let door = self.door.clone();
        MemoryAddress { door, origin }
    }
}

/// Where a [`MemoryListener`] is reached, by
/// [`ServerConnection::in_memory`](crate::ServerConnection::in_memory).
#[derive(Clone)]
pub struct MemoryAddress {
    door: Sender<(Applicant, MemoryEnd)>,
    pub(crate) origin: Origin,
}

impl MemoryAddress {
    /// `None` if the listener is gone.
    pub(crate) fn dial(&self, applicant: Applicant) -> Option<MemoryEnd> {
        let ((to_a, at_a), (to_b, at_b)) = (unbounded(), unbounded());
        let [ours, theirs] = [(to_b, at_a), (to_a, at_b)]
            .map(|(outgoing, incoming)| MemoryEnd { outgoing, incoming });
        self.door.send((applicant, theirs)).ok()?;
        Some(ours)
    }
}
