use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_renet::{
    RenetClient, RenetClientPlugin,
    netcode::{NetcodeClientPlugin, NetcodeClientTransport, NetcodeDisconnectReason},
    renet::Bytes,
};
use playfield_core::prelude::*;

use crate::{
    Channel, MemoryAddress, NetMessage, NetSystems, Player, PlayerName,
    handshake::{Hello, Roster},
    link::{MemoryEnd, Pipe},
    protocol::{Opened, Protocol, encode_handshake},
};

/// Joins a server once given one: [`connect_udp`](crate::connect_udp) or
/// [`ServerConnection::in_memory`].
///
/// Every player in the game is an entity with a [`Player`]; this client's also has [`LocalPlayer`].
pub struct NetClientPlugin;

impl Plugin for NetClientPlugin {
    fn build(&self, app: &mut App) {
        let connected = resource_exists::<ServerConnection>;
        app.require_plugin(CorePlugin)
            .require_plugin(RenetClientPlugin)
            .require_plugin(NetcodeClientPlugin)
            .require_plugin(crate::common_plugin)
            .add_plugins(crate::remote_commands::client_plugin)
            .add_message::<Disconnected>()
            .add_systems(
                PreUpdate,
                receive.run_if(connected).in_set(NetSystems::Receive),
            )
            .add_systems(PostUpdate, send.run_if(connected).in_set(NetSystems::Send));
    }
}

/// Marks the [`Player`] whom this client controls.
#[derive(Component, Debug, Clone, Copy)]
pub struct LocalPlayer;

/// The connection was refused or has ended, and every [`Player`] is despawned.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub struct Disconnected {
    /// Why, in words for the player.
    pub reason: String,
}

enum Transport {
    /// The socket is in bevy_renet's resources.
    Udp {
        address: String,
    },
    Memory(Box<MemoryEnd>),
}

impl Transport {
    fn pipe<'a>(&'a mut self, udp: Option<&'a mut RenetClient>) -> Option<Pipe<'a>> {
        match self {
            Self::Udp { .. } => Some(Pipe::Own(udp?)),
            Self::Memory(end) => Some(Pipe::Own(&mut end.connection)),
        }
    }
}

/// The client's end of its connection, present from connecting until [`Disconnected`].
#[derive(Resource)]
pub struct ServerConnection {
    transport: Transport,
    /// Taken when the hello is sent.
    name: Option<PlayerName>,
    joined: bool,
    closing: Option<String>,
    outbox: Vec<(Channel, Bytes)>,
}

impl ServerConnection {
    /// A connection to a server in this process. Insert it to start joining.
    pub fn in_memory(server: &MemoryAddress, name: PlayerName) -> Self {
        Self::new(Transport::Memory(Box::new(server.dial())), name)
    }

    pub(crate) fn over_udp(address: &str, name: PlayerName) -> Self {
        let address = address.to_owned();
        Self::new(Transport::Udp { address }, name)
    }

    fn new(transport: Transport, name: PlayerName) -> Self {
        Self {
            transport,
            name: Some(name),
            joined: false,
            closing: None,
            outbox: Vec::new(),
        }
    }

    /// Leaves the server. [`Disconnected`] follows with this `reason`.
    pub fn close(&mut self, reason: impl Into<String>) {
        self.closing.get_or_insert(reason.into());
    }
}

/// Sends messages to the server. They are dropped while this client is not in a game.
///
/// # Panics
/// Sending a type that was not added with `add_client_message` panics.
#[derive(SystemParam)]
pub struct ToServer<'w> {
    protocol: Res<'w, Protocol>,
    connection: Option<ResMut<'w, ServerConnection>>,
}

impl ToServer<'_> {
    /// Sends `message`.
    pub fn send<T: NetMessage>(&mut self, message: &T) {
        if let Some(connection) = self.connection.as_mut().filter(|it| it.joined) {
            let bytes = self.protocol.to_server.encode(message);
            connection.outbox.push((T::CHANNEL, bytes));
        }
    }
}

fn receive(world: &mut World) {
    let Ok(arrived) = world.run_system_cached(collect_arrivals) else {
        return;
    };
    for bytes in arrived {
        let opened = world.resource::<Protocol>().to_clients.open(&bytes);
        let outcome = opened.and_then(|opened| match opened {
            Opened::Handshake(body) => {
                postcard::from_bytes(body).map(|it| follow_roster(world, it))
            }
            Opened::Typed(deliver, body) => deliver(world, (), body),
        });
        if let Err(error) = outcome {
            let reason = format!("the server sent a message that cannot be read: {error}");
            world.resource_mut::<ServerConnection>().close(reason);
        }
    }
    let mut connection = world.resource_mut::<ServerConnection>();
    if let Some(reason) = connection.closing.take() {
        leave(world, reason);
    } else if !connection.joined {
        world.write_message(StillLoading("connection"));
    }
}

fn collect_arrivals(
    connection: ResMut<ServerConnection>,
    mut udp: Option<ResMut<RenetClient>>,
    socket: Option<Res<NetcodeClientTransport>>,
    time: Res<Time<Real>>,
) -> Vec<Bytes> {
    let connection = connection.into_inner();
    if let Transport::Memory(end) = &mut connection.transport {
        end.receive_packets(time.delta());
    }
    let pipe = connection.transport.pipe(udp.as_deref_mut());
    let Some(mut pipe) = pipe.filter(Pipe::is_open) else {
        let cause = socket.and_then(|socket| socket.disconnect_reason());
        connection.close(explain(&connection.transport, cause));
        return Vec::new();
    };
    // The other channels wait, so that nothing overtakes the welcome.
    let channels = match connection.joined {
        true => Channel::ALL.as_slice(),
        false => &[Channel::Reliable],
    };
    let mut arrived = Vec::new();
    for &channel in channels {
        arrived.extend(std::iter::from_fn(|| pipe.receive(channel)));
    }
    arrived
}

fn explain(transport: &Transport, cause: Option<NetcodeDisconnectReason>) -> String {
    use NetcodeDisconnectReason::*;
    let Transport::Udp { address } = transport else {
        return "the server stopped".into();
    };
    match cause {
        Some(ConnectionDenied) => format!("the server at {address} is full"),
        Some(DisconnectedByServer) => format!("the server at {address} closed the connection"),
        Some(ConnectionRequestTimedOut | ConnectionResponseTimedOut | ConnectTokenExpired) => {
            format!("no server answered at {address}")
        }
        _ => format!("the connection to {address} was lost"),
    }
}

fn follow_roster(world: &mut World, news: Roster) {
    let named = |player: Player| (Name::new(player.name.to_string()), player);
    match news {
        Roster::Closed(reason) => world.resource_mut::<ServerConnection>().close(reason),
        Roster::Welcome(player) => {
            world.resource_mut::<ServerConnection>().joined = true;
            world.spawn((named(player), LocalPlayer));
        }
        Roster::Joined(player) => {
            world.spawn(named(player));
        }
        Roster::Left(id) => despawn_players(world, |player| player.id == id),
    }
}

fn despawn_players(world: &mut World, matches: impl Fn(&Player) -> bool) {
    let mut players = world.query::<(Entity, &Player)>();
    let matching = players.iter(world).filter(|(_, player)| matches(player));
    for entity in matching.map(|(entity, _)| entity).collect::<Vec<_>>() {
        world.despawn(entity);
    }
}

fn leave(world: &mut World, reason: String) {
    if let Some(mut socket) = world.remove_resource::<NetcodeClientTransport>() {
        socket.disconnect();
    }
    world.remove_resource::<RenetClient>();
    world.remove_resource::<ServerConnection>();
    despawn_players(world, |_| true);
    world.write_message(Disconnected { reason });
}

fn send(
    connection: ResMut<ServerConnection>,
    mut udp: Option<ResMut<RenetClient>>,
    protocol: Res<Protocol>,
) {
    let connection = connection.into_inner();
    if let Some(name) = connection.name.take() {
        let terms = protocol.terms.clone();
        let hello = encode_handshake(&Hello { name, terms });
        connection.outbox.push((Channel::Reliable, hello));
    }
    match connection.transport.pipe(udp.as_deref_mut()) {
        // renet counts a packet as sent even when netcode, still connecting, cannot send it.
        Some(Pipe::Own(end)) if end.is_connecting() => {}
        Some(mut pipe) => {
            for (channel, bytes) in connection.outbox.drain(..) {
                pipe.send(channel, bytes);
            }
        }
        None => {}
    }
    if let Transport::Memory(end) = &mut connection.transport {
        end.send_packets();
    }
}
