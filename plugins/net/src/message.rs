//! Typed messages, and the table that numbers them.

use std::any::TypeId;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Malformed, finite::is_finite};

/// How a message travels. Order holds within a reliable channel, never between channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// Arrives once and in order.
    Reliable,
    /// May be lost, repeated or overtaken. It holds at most [`Self::MAX_UNRELIABLE_BYTES`].
    Unreliable,
    /// Like `Reliable`, but slows down as soon as it would delay anything else.
    Bulk,
}

impl Channel {
    /// The longest unreliable message.
    pub const MAX_UNRELIABLE_BYTES: usize = 1150;
    /// The longest message from a client.
    pub const MAX_CLIENT_BYTES: usize = 64 << 10;
    /// The longest message from a server.
    pub const MAX_SERVER_BYTES: usize = 8 << 20;
    /// The most that may wait to be sent on one channel. Past it, the connection is closed.
    pub const MAX_BACKLOG: usize = 16 << 20;
}

/// A type that travels between server and client.
pub trait NetMessage: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Unique in the app. Change it with the type's fields, so that older peers are refused.
    const NAME: &'static str;
    /// How it travels.
    const CHANNEL: Channel = Channel::Reliable;
    /// Whether the server holds it back until it has taken the inputs that were given before it,
    /// so that `FixedPostUpdate` finds the player where they were when they sent it.
    const AFTER_INPUTS: bool = false;
    /// Whether the server takes it from spectators as well as players.
    const FROM_SPECTATORS: bool = false;
}

/// A message that the server received. No float in it is NaN or infinite.
#[derive(Message, Debug)]
pub struct FromPlayer<T> {
    /// The entity with the sender's [`Player`](crate::Player).
    pub player: Entity,
    /// What they sent.
    pub message: T,
}

/// A message that the client received.
#[derive(Message, Debug, Deref)]
pub struct FromServer<T>(pub T);

/// What a client wrote, if it is all of `bytes` and every float in it is finite.
pub(crate) fn decode_untrusted<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
) -> Result<T, Malformed> {
    match postcard::take_from_bytes(bytes)? {
        (value, []) if is_finite(&value) => Ok(value),
        _ => Err(Malformed),
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard can write this type")
}

/// The id of the [`Roster`](crate::handshake::Roster), which a peer with another table still reads.
pub(crate) const ROSTER_ID: u16 = 0;

type Deliver<Sender> = fn(&mut World, Sender, &[u8]) -> Result<(), Malformed>;

#[derive(Clone, Copy)]
pub(crate) struct MessageKind<Sender> {
    pub name: &'static str,
    pub type_id: TypeId,
    pub after_inputs: bool,
    pub from_spectators: bool,
    pub deliver: Deliver<Sender>,
}

/// One direction's messages, numbered from 1 in the order of their names.
#[derive(Clone)]
pub(crate) struct MessageTable<Sender>(Vec<MessageKind<Sender>>);

impl<Sender> Default for MessageTable<Sender> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Sender: Copy> MessageTable<Sender> {
    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&name, |it| it.name)
    }

    pub fn insert<T: NetMessage>(&mut self, deliver: Deliver<Sender>) {
        let kind = MessageKind {
            name: T::NAME,
            type_id: TypeId::of::<T>(),
            after_inputs: T::AFTER_INPUTS,
            from_spectators: T::FROM_SPECTATORS,
            deliver,
        };
        match self.find(T::NAME) {
            Ok(at) => assert!(
                self.0[at].type_id == kind.type_id,
                "two message types are named `{}`",
                T::NAME
            ),
            Err(at) => self.0.insert(at, kind),
        }
    }

    pub fn id<T: NetMessage>(&self) -> u16 {
        let Ok(at) = self.find(T::NAME) else {
            panic!("the message `{}` is not added for this direction", T::NAME);
        };
        at as u16 + 1
    }

    pub fn get(&self, id: u16) -> Result<MessageKind<Sender>, Malformed> {
        let kind = self.0.get(usize::from(id).wrapping_sub(1));
        kind.copied().ok_or(Malformed)
    }

    pub fn named(&self, name: &str) -> Option<MessageKind<Sender>> {
        Some(self.0[self.find(name).ok()?])
    }
}

/// Whether a message of `length` bytes may be sent. One that may not is logged as an error.
pub(crate) fn fits<T: NetMessage>(length: usize, reliable_limit: usize) -> bool {
    let limit = match T::CHANNEL {
        Channel::Unreliable => Channel::MAX_UNRELIABLE_BYTES,
        Channel::Reliable | Channel::Bulk => reliable_limit,
    };
    if length > limit {
        error!(
            "`{}` was not sent: it has {length} bytes, and the limit is {limit}",
            T::NAME
        );
    }
    length <= limit
}
