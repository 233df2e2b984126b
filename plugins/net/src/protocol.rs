use std::{any::TypeId, collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use bevy_renet::renet::{Bytes, ChannelConfig, ConnectionConfig, SendType};
use serde::{Serialize, de::DeserializeOwned};

/// How a message travels. Order holds within a reliable channel, never between channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// Arrives once and in order.
    Reliable,
    /// May be lost or overtaken. Keep such a message under 1,200 bytes.
    Unreliable,
    /// Like `Reliable`, but uses only the bandwidth that the other two leave.
    Bulk,
}

impl Channel {
    /// In the order in which a frame's bandwidth is spent.
    pub(crate) const ALL: [Self; 3] = [Self::Reliable, Self::Unreliable, Self::Bulk];

    /// The most that may wait, unacknowledged, in one channel of one connection.
    pub const CAPACITY: usize = 4 << 20;

    /// Both directions are alike, so that either end of an in-memory link is the same type.
    pub(crate) fn connection_config() -> ConnectionConfig {
        let channels = Self::ALL.map(|channel| ChannelConfig {
            channel_id: channel as u8,
            max_memory_usage_bytes: Self::CAPACITY,
            send_type: match channel {
                Self::Unreliable => SendType::Unreliable,
                Self::Reliable | Self::Bulk => SendType::ReliableOrdered {
                    resend_time: Duration::from_millis(300),
                },
            },
        });
        ConnectionConfig {
            server_channels_config: channels.to_vec(),
            client_channels_config: channels.to_vec(),
            ..default()
        }
    }
}

/// A type that travels between server and client.
pub trait NetMessage: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Unique in the app. Change it with the type's fields, so that older peers are refused.
    const NAME: &'static str;
    /// How it travels.
    const CHANNEL: Channel = Channel::Reliable;
}

/// A message that the server received.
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

/// Declares what travels. Server and client must declare the same things, in any order.
pub trait NetAppExt {
    /// Clients send `T` with [`ToServer`](crate::ToServer); the server reads [`FromPlayer<T>`].
    fn add_client_message<T: NetMessage>(&mut self) -> &mut Self;

    /// The server sends `T` with [`ToPlayers`](crate::ToPlayers); clients read [`FromServer<T>`].
    fn add_server_message<T: NetMessage>(&mut self) -> &mut Self;

    /// Refuses clients whose `content` under this `name` differs from the server's.
    fn require_same(&mut self, name: &str, content: &[u8]) -> &mut Self;
}

impl NetAppExt for App {
    fn add_client_message<T: NetMessage>(&mut self) -> &mut Self {
        let mut protocol = self.world_mut().get_resource_or_init::<Protocol>();
        protocol.to_server.insert::<T>(|world, player, bytes| {
            let message = postcard::from_bytes::<T>(bytes)?;
            world.write_message(FromPlayer { player, message });
            Ok(())
        });
        self.add_message::<FromPlayer<T>>()
            .require_same(&format!("client message {}", T::NAME), &[T::CHANNEL as u8])
    }

    fn add_server_message<T: NetMessage>(&mut self) -> &mut Self {
        let mut protocol = self.world_mut().get_resource_or_init::<Protocol>();
        protocol.to_clients.insert::<T>(|world, (), bytes| {
            world.write_message(FromServer(postcard::from_bytes::<T>(bytes)?));
            Ok(())
        });
        self.add_message::<FromServer<T>>()
            .require_same(&format!("server message {}", T::NAME), &[T::CHANNEL as u8])
    }

    fn require_same(&mut self, name: &str, content: &[u8]) -> &mut Self {
        let mut protocol = self.world_mut().get_resource_or_init::<Protocol>();
        let hash = xxhash_rust::xxh3::xxh3_64(content);
        protocol.terms.insert(name.to_owned(), hash);
        self
    }
}

/// What both ends must agree on, as a hash under each name.
pub(crate) type Terms = BTreeMap<String, u64>;

#[derive(Resource, Default)]
pub(crate) struct Protocol {
    pub terms: Terms,
    pub to_server: MessageTable<Entity>,
    pub to_clients: MessageTable<()>,
}

/// The id of the handshake's messages, which peers with different tables must still understand.
const HANDSHAKE_ID: u16 = 0;

type Deliver<Sender> = fn(&mut World, Sender, &[u8]) -> postcard::Result<()>;

/// One direction's messages, numbered from 1 in the order of their names.
pub(crate) struct MessageTable<Sender>(Vec<(&'static str, TypeId, Deliver<Sender>)>);

impl<Sender> Default for MessageTable<Sender> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A received message with its id read.
pub(crate) enum Opened<'a, Sender> {
    Handshake(&'a [u8]),
    Typed(Deliver<Sender>, &'a [u8]),
}

impl<Sender> MessageTable<Sender> {
    fn find<T: NetMessage>(&self) -> Result<usize, usize> {
        self.0.binary_search_by_key(&T::NAME, |(name, ..)| name)
    }

    fn insert<T: NetMessage>(&mut self, deliver: Deliver<Sender>) {
        match self.find::<T>() {
            Ok(at) => assert!(
                self.0[at].1 == TypeId::of::<T>(),
                "two message types are named `{}`",
                T::NAME
            ),
            Err(at) => self.0.insert(at, (T::NAME, TypeId::of::<T>(), deliver)),
        }
    }

    pub fn encode<T: NetMessage>(&self, message: &T) -> Bytes {
        let Ok(at) = self.find::<T>() else {
            panic!("the message `{}` is not added for this direction", T::NAME);
        };
        encode(at as u16 + 1, message)
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> postcard::Result<Opened<'a, Sender>> {
        match postcard::take_from_bytes::<u16>(bytes)? {
            (HANDSHAKE_ID, body) => Ok(Opened::Handshake(body)),
            (id, body) => (self.0.get(usize::from(id) - 1))
                .map(|(.., deliver)| Opened::Typed(*deliver, body))
                .ok_or(postcard::Error::DeserializeBadEnum),
        }
    }
}

pub(crate) fn encode_handshake(message: &impl Serialize) -> Bytes {
    encode(HANDSHAKE_ID, message)
}

fn encode(id: u16, message: &impl Serialize) -> Bytes {
    let bytes = postcard::to_stdvec(&(id, message));
    bytes.expect("postcard can write this message type").into()
}
