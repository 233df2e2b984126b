mod roster;

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_renet::{
    RenetServer, RenetServerEvent, RenetServerPlugin,
    netcode::NetcodeServerPlugin,
    renet::{Bytes, ClientId, ServerEvent},
};
use playfield_core::prelude::*;

use crate::{
    Channel, MemoryListener, NetMessage, NetSystems, Player,
    handshake::Roster,
    link::{MemoryEnd, Pipe},
    protocol::{Opened, Protocol, encode_handshake},
};

/// Time for a new connection to say who it is.
const HELLO_TIMEOUT: Duration = Duration::from_secs(30);
/// Time for a closed connection's reason to arrive.
const CLOSING_TIME: Duration = Duration::from_secs(5);
/// Messages read from one channel of one client in a frame; the rest wait.
const MESSAGES_PER_FRAME: usize = 128;

/// Accepts players. Give it somewhere to listen: [`listen_udp`](crate::listen_udp), a
/// [`MemoryListener`], or both.
///
/// Each client is an entity with a [`Connection`]. It gains a [`Player`] on joining and is
/// despawned on leaving, so observe `On<Add, Player>` and `On<Remove, Player>`.
pub struct NetServerPlugin;

impl Plugin for NetServerPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .require_plugin(RenetServerPlugin)
            .require_plugin(NetcodeServerPlugin)
            .require_plugin(crate::common_plugin)
            .add_plugins((roster::plugin, crate::remote_commands::server_plugin))
            .add_observer(accept_udp)
            .add_systems(
                PreUpdate,
                (accept_memory, drop_finished, receive)
                    .chain()
                    .in_set(NetSystems::Receive),
            )
            .add_systems(PostUpdate, send.in_set(NetSystems::Send));
    }
}

enum Transport {
    Udp(ClientId),
    Memory(Box<MemoryEnd>),
}

impl Transport {
    fn pipe<'a>(&'a mut self, udp: Option<&'a mut RenetServer>) -> Option<Pipe<'a>> {
        match self {
            Self::Udp(id) => Some(Pipe::OnServer(udp?, *id)),
            Self::Memory(end) => Some(Pipe::Own(&mut end.connection)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Greeting { left: Duration },
    Playing,
    Closing { left: Duration },
}

/// The server's end of one client's connection.
#[derive(Component)]
pub struct Connection {
    transport: Transport,
    stage: Stage,
    outbox: Vec<(Channel, Bytes)>,
    bulk_backlog: usize,
}

impl Connection {
    fn new(transport: Transport) -> Self {
        Self {
            transport,
            stage: Stage::Greeting {
                left: HELLO_TIMEOUT,
            },
            outbox: Vec::new(),
            bulk_backlog: 0,
        }
    }

    /// Tells the client why, ignores it from now on, and despawns it within a few seconds.
    pub fn close(&mut self, reason: impl Into<String>) {
        self.tell(&Roster::Closed(reason.into()));
        self.stage = Stage::Closing { left: CLOSING_TIME };
    }

    /// Whether the client is in the server's own process.
    pub fn is_in_memory(&self) -> bool {
        matches!(self.transport, Transport::Memory(_))
    }

    fn tell(&mut self, news: &Roster) {
        self.queue(Channel::Reliable, encode_handshake(news));
    }

    fn queue(&mut self, channel: Channel, bytes: Bytes) {
        if channel == Channel::Bulk {
            self.bulk_backlog += bytes.len();
        }
        self.outbox.push((channel, bytes));
    }
}

/// Sends messages to players. Those who have left are passed over.
///
/// A player with more than [`Channel::CAPACITY`] unacknowledged is disconnected, so pace a stream
/// by [`Self::bulk_backlog`].
///
/// # Panics
/// Sending a type that was not added with `add_server_message` panics.
#[derive(SystemParam)]
pub struct ToPlayers<'w, 's> {
    protocol: Res<'w, Protocol>,
    connections: Query<'w, 's, &'static mut Connection, With<Player>>,
}

impl ToPlayers<'_, '_> {
    /// Sends `message` to one player.
    pub fn send<T: NetMessage>(&mut self, player: Entity, message: &T) {
        self.send_each([player], message);
    }

    /// Sends `message`, encoded once, to each of `players`.
    pub fn send_each<T: NetMessage>(
        &mut self,
        players: impl IntoIterator<Item = Entity>,
        message: &T,
    ) {
        let bytes = self.protocol.to_clients.encode(message);
        for player in players {
            if let Ok(mut connection) = self.connections.get_mut(player) {
                connection.queue(T::CHANNEL, bytes.clone());
            }
        }
    }

    /// Sends `message` to every player.
    pub fn broadcast<T: NetMessage>(&mut self, message: &T) {
        let bytes = self.protocol.to_clients.encode(message);
        for mut connection in &mut self.connections {
            connection.queue(T::CHANNEL, bytes.clone());
        }
    }

    /// Bytes of [`Channel::Bulk`] that `player` has yet to acknowledge.
    pub fn bulk_backlog(&self, player: Entity) -> usize {
        (self.connections.get(player)).map_or(Channel::CAPACITY, |it| it.bulk_backlog)
    }
}

fn accept_udp(event: On<RenetServerEvent>, mut commands: Commands) {
    if let ServerEvent::ClientConnected { client_id } = event.0 {
        commands.spawn(Connection::new(Transport::Udp(client_id)));
    }
}

fn accept_memory(listener: If<Res<MemoryListener>>, mut commands: Commands) {
    for end in listener.arrivals.try_iter() {
        commands.spawn(Connection::new(Transport::Memory(Box::new(end))));
    }
}

fn drop_finished(
    mut connections: Query<(Entity, &mut Connection)>,
    mut udp: Option<ResMut<RenetServer>>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    for (entity, mut connection) in &mut connections {
        let expired = match &mut connection.stage {
            Stage::Playing => false,
            Stage::Greeting { left } | Stage::Closing { left } => {
                *left = left.saturating_sub(time.delta());
                left.is_zero()
            }
        };
        match (&mut connection.transport, &mut udp) {
            (Transport::Memory(end), _) => end.receive_packets(time.delta()),
            (Transport::Udp(id), Some(udp)) if expired => udp.disconnect(*id),
            _ => {}
        }
        let pipe = connection.transport.pipe(udp.as_deref_mut());
        if expired || !pipe.is_some_and(|pipe| pipe.is_open()) {
            commands.entity(entity).despawn();
        }
    }
}

fn receive(world: &mut World) {
    let Ok(arrived) = world.run_system_cached(collect_arrivals) else {
        return;
    };
    for (sender, bytes) in arrived {
        let stage = world.get::<Connection>(sender).map(|it| it.stage);
        let outcome = match (world.resource::<Protocol>().to_server.open(&bytes), stage) {
            (Ok(Opened::Handshake(hello)), Some(Stage::Greeting { .. })) => {
                roster::admit(world, sender, hello);
                Ok(())
            }
            (Ok(Opened::Typed(deliver, body)), Some(Stage::Playing)) => {
                deliver(world, sender, body)
            }
            (opened, _) => opened.map(drop),
        };
        if let Err(error) = outcome {
            debug!("dropped an unreadable message from {sender}: {error}");
        }
    }
}

fn collect_arrivals(
    mut connections: Query<(Entity, &mut Connection)>,
    mut udp: Option<ResMut<RenetServer>>,
) -> Vec<(Entity, Bytes)> {
    let mut arrived = Vec::new();
    for (sender, connection) in &mut connections {
        let connection = connection.into_inner();
        let Some(mut pipe) = connection.transport.pipe(udp.as_deref_mut()) else {
            continue;
        };
        connection.bulk_backlog = pipe.backlog(Channel::Bulk);
        for channel in Channel::ALL {
            let messages = std::iter::from_fn(|| pipe.receive(channel));
            arrived.extend(messages.take(MESSAGES_PER_FRAME).map(|it| (sender, it)));
        }
    }
    arrived
}

fn send(mut connections: Query<&mut Connection>, mut udp: Option<ResMut<RenetServer>>) {
    for connection in &mut connections {
        let connection = connection.into_inner();
        if let Some(mut pipe) = connection.transport.pipe(udp.as_deref_mut()) {
            for (channel, bytes) in connection.outbox.drain(..) {
                pipe.send(channel, bytes);
            }
        }
        if let Transport::Memory(end) = &mut connection.transport {
            end.send_packets();
        }
    }
}
