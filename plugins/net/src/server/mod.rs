//! The server's end, as a plugin.

mod door;
mod link;
mod members;
mod moderation;
mod seats;
mod snapshots;
mod tick;

use std::{net::SocketAddr, time::Duration};

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use bevy_renet::{RenetServer, RenetServerPlugin, renet::ClientId};
use playfield_core::{commands::Permission, prelude::*};

pub use door::{Password, hear};
use link::{Ending, Link};
pub use members::Members;
pub use seats::{Away, Spectator};
pub(crate) use seats::{LastPlayerId, spawn_absent_player};
pub(crate) use tick::Script;

use crate::{
    Certificate, Channel, KeyFolder, LinkStats, NetError, NetMessage, NetServerSettings,
    NetSystems, Player, Replicated,
    handshake::Roster,
    join::{Address, Endpoint, Origin, PublicKey, bind},
    link::{Pipe, Port, ServerSocket, SharedPort, SocketEvent, connection_config},
    message::{encode, fits},
    protocol::Protocol,
};

/// Silence after which a connection counts as broken.
pub(crate) const SILENCE: Duration = Duration::from_secs(10);

/// Accepts players. Give it somewhere to listen: [`listen`], a
/// [`MemoryListener`](crate::MemoryListener), or both.
///
/// A player is an entity from joining until leaving, so observe `On<Add, Player>` and
/// `On<Remove, Player>`. It has a [`Connection`] except while it is [`Away`].
pub struct NetServerPlugin;

impl Plugin for NetServerPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .require_plugin(RenetServerPlugin)
            .require_plugin(crate::common_plugin)
            .insert_resource(RenetServer::new(connection_config()))
            .init_resource::<Links>()
            .register_required_components::<Player, Replicated>()
            .add_settings::<NetServerSettings>("net.server")
            .add_plugins((
                door::plugin,
                members::plugin,
                moderation::plugin,
                seats::plugin,
                tick::plugin,
                crate::history::plugin,
                crate::remote_commands::server_plugin,
                crate::replication::server_plugin,
                crate::rewind::plugin,
                crate::tuning::server::plugin,
            ))
            .add_systems(PreUpdate, receive.in_set(NetSystems::Receive))
            .add_systems(PostUpdate, send.in_set(NetSystems::Send));
    }
}

/// Makes a server accept clients on `address`, and returns the address that was bound.
///
/// `address` is `HOST` or `HOST:PORT`; port 0 picks a free one, and `[::]` is every IPv4 and IPv6
/// address of the machine. The port is used for both TCP and UDP. Unless the world has a
/// [`Certificate`], the one in the [`KeyFolder`] is used, or made.
pub fn listen(world: &mut World, address: &str) -> Result<SocketAddr, NetError> {
    let failed = |error| NetError::Listen(address.into(), error);
    let (tcp, udp) = bind(&Address::parse(address)?).map_err(failed)?;
    let bound = udp.local_addr().map_err(failed)?;
    if !world.contains_resource::<Certificate>() {
        let certificate = Certificate::load_or_create(&world.get_resource_or_init::<KeyFolder>())?;
        world.insert_resource(certificate);
    }
    let endpoint = Endpoint::new(tcp, world.resource());
    world.get_resource_or_init::<Links>().socket =
        Some(ServerSocket::new(Port::Own(udp), usize::MAX).map_err(failed)?);
    world.get_resource_or_init::<door::Door>().endpoint = Some(endpoint);
    Ok(bound)
}

/// Makes a server play over a port that it shares. Clients get in by [`hear`]. Set its
/// numbers of players and spectators first.
pub fn listen_on(world: &mut World, port: &SharedPort) -> std::io::Result<()> {
    let settings = world.get_resource_or_init::<NetServerSettings>();
    // With as many again, and more, who are on their way in or out.
    let places = 2 * (settings.max_players as usize + settings.max_spectators as usize) + 32;
    let socket = ServerSocket::new(Port::share(port), places)?;
    world.get_resource_or_init::<Links>().socket = Some(socket);
    Ok(())
}

/// The server's end of a player's or a spectator's connection. A player who rejoins gets a new
/// one and has lost what was on its way, so send what a client starts from `On<Insert, Connection>`.
#[derive(Component)]
pub struct Connection {
    id: ClientId,
    origin: Origin,
    key: PublicKey,
    closing: Option<String>,
    stats: LinkStats,
}

impl Connection {
    /// Tells the client why, and despawns its entity in the next frame.
    pub fn close(&mut self, reason: impl Into<String>) {
        self.closing.get_or_insert(reason.into());
    }

    /// Whether the client came by [`MemoryListener::host_address`](crate::MemoryListener::host_address).
    pub fn is_host(&self) -> bool {
        self.origin == Origin::Host
    }

    /// As of the last second.
    pub fn stats(&self) -> LinkStats {
        self.stats
    }

    pub(crate) fn permission(&self, player: &Player, members: &Members) -> Permission {
        match self.is_host() || members.is_operator(&player.name, self.key) {
            true => Permission::Operator,
            false => Permission::Anyone,
        }
    }
}

/// Every connection, those that are being turned away included.
#[derive(Resource, Default)]
pub(crate) struct Links {
    by_id: HashMap<ClientId, Link>,
    socket: Option<ServerSocket>,
    /// Real time.
    now: Duration,
}

impl Links {
    #[cfg(test)]
    pub(crate) fn records(&self) -> usize {
        self.by_id.values().map(|it| it.view.records()).sum()
    }
    fn announce(&mut self, news: &Roster) {
        let bytes = link::encode_roster(news);
        self.by_id
            .values_mut()
            .for_each(|link| link.queue(Channel::Reliable, &bytes));
    }
}

/// Sends messages to players and spectators. Those who have left or are away are passed over, and
/// a message that is longer than its [`Channel`] allows is logged as an error instead.
///
/// A client with more than [`Channel::MAX_BACKLOG`] waiting is disconnected, so pace a stream by
/// [`Self::bulk_backlog`].
///
/// # Panics
/// Sending a type that was not added with `add_server_message` panics.
#[derive(SystemParam)]
pub struct ToPlayers<'w, 's> {
    protocol: Res<'w, Protocol>,
    links: ResMut<'w, Links>,
    connections: Query<'w, 's, &'static LinkId>,
}

/// Apart from [`Connection`], so that a system can close connections and send in one go.
#[derive(Component)]
struct LinkId(ClientId);

impl ToPlayers<'_, '_> {
    fn encode<T: NetMessage>(&self, message: &T) -> Option<Vec<u8>> {
        let bytes = encode(&(self.protocol.to_clients.id::<T>(), message));
        fits::<T>(bytes.len(), Channel::MAX_SERVER_BYTES).then_some(bytes)
    }

    fn link(&mut self, player: Entity) -> Option<&mut Link> {
        self.links
            .by_id
            .get_mut(&self.connections.get(player).ok()?.0)
    }

    /// Sends `message` to one.
    pub fn send<T: NetMessage>(&mut self, player: Entity, message: &T) {
        self.send_each([player], message);
    }

    /// Sends `message`, encoded once, to each of `players`.
    pub fn send_each<T: NetMessage>(
        &mut self,
        players: impl IntoIterator<Item = Entity>,
        message: &T,
    ) {
        let Some(bytes) = self.encode(message) else {
            return;
        };
        for player in players {
            if let Some(link) = self.link(player) {
                link.queue(T::CHANNEL, &bytes);
            }
        }
    }

    /// Sends `message` to all.
    pub fn broadcast<T: NetMessage>(&mut self, message: &T) {
        if let Some(bytes) = self.encode(message) {
            self.links
                .by_id
                .values_mut()
                .for_each(|link| link.queue(T::CHANNEL, &bytes));
        }
    }

    /// Gives one a [`Notice`](crate::Notice).
    pub fn notify(&mut self, player: Entity, text: impl Into<String>) {
        if let Some(link) = self.link(player) {
            link.tell(&Roster::Notice(text.into()));
        }
    }

    /// Bytes of [`Channel::Bulk`] that `player` has yet to acknowledge; `usize::MAX` if they are away.
    pub fn bulk_backlog(&self, player: Entity) -> usize {
        let link = self
            .connections
            .get(player)
            .ok()
            .and_then(|it| self.links.by_id.get(&it.0));
        link.map_or(usize::MAX, |it| it.wire.bulk_backlog())
    }
}

fn receive(world: &mut World) {
    let elapsed = world.resource::<Time<Real>>().delta();
    world.resource_mut::<Links>().now += elapsed;
    let mut strangers = Vec::new();
    world.resource_scope(|world, links: Mut<Links>| {
        world.resource_scope(|world, mut renet: Mut<RenetServer>| {
            let Links { by_id, socket, now } = links.into_inner();
            let renet = &mut renet.0;
            let limits = link::Limits::new(world, *now, elapsed);
            if let Some(socket) = socket {
                socket.receive(elapsed, |id, event| match (by_id.get_mut(&id), event) {
                    (Some(link), SocketEvent::Datagram(bytes)) => {
                        link.take_datagram(&mut Pipe::Server(renet, id), bytes, *now);
                    }
                    (Some(link), SocketEvent::Goodbye) => link.ending = Some(Ending::Left),
                    (Some(_), SocketEvent::Connected) | (None, SocketEvent::Goodbye) => {}
                    (None, event) => {
                        strangers.push((id, matches!(event, SocketEvent::Datagram(_))))
                    }
                });
            }
            for (&id, link) in by_id {
                link.receive(world, &mut Pipe::Server(renet, id), &limits);
            }
        });
    });
    seats::tend(world);
    door::attend(world, strangers);
}

pub(crate) fn send(world: &mut World) {
    snapshots::capture_if_due(world);
    world.resource_scope(|world, links: Mut<Links>| {
        world.resource_scope(|world, mut renet: Mut<RenetServer>| {
            let Links { by_id, socket, now } = links.into_inner();
            let renet = &mut renet.0;
            snapshots::write(world, by_id, renet, *now);
            for (&id, link) in by_id {
                link.flush(&mut Pipe::Server(renet, id), socket.as_mut(), id, *now);
            }
        });
    });
}
