//! The client's end, as a plugin.

mod clock;
mod session;

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use bevy_renet::{RenetClient, RenetClientPlugin};
use playfield_core::prelude::*;

pub use clock::ServerClock;
pub(crate) use session::{Arrival, Session, Target};

use crate::{
    BitReader, Join, KeyFolder, LinkConditions, LinkStats, MemoryAddress, NetClientSettings,
    NetError, NetId, NetMessage, NetStats, NetSystems, Owned, Player, PlayerId, PlayerKey,
    handshake::Roster,
    join::Address,
    link::connection_config,
    protocol::Protocol,
    replication::{apply_arrivals, forget_replicas, interpolate},
    settings::seconds,
};

/// Joins a server once given one, by [`connect`] or [`ServerConnection::in_memory`].
///
/// Every player in the game is an entity with a [`Player`]; this client's also has [`LocalPlayer`].
pub struct NetClientPlugin;

impl Plugin for NetClientPlugin {
    fn build(&self, app: &mut App) {
        let stats_spec = CommandSpec::new("net", "Shows how the connection is doing").for_anyone();
        app.require_plugin(CorePlugin)
            .require_plugin(RenetClientPlugin)
            .require_plugin(crate::common_plugin)
            .add_plugins((
                crate::remote_commands::client_plugin,
                crate::smoothing::plugin,
                crate::tuning::client::plugin,
            ))
            .add_settings::<NetClientSettings>("net.client")
            .add_settings::<LinkConditions>("net.link")
            .init_resource::<NetStats>()
            .init_resource::<ServerClock>()
            .init_resource::<Players>()
            .add_message::<Disconnected>()
            .add_message::<Notice>()
            .add_command(
                stats_spec,
                |_: In<Call<()>>, stats: Res<NetStats>| -> CommandResult {
                    Ok(Reply::done(&*stats))
                },
            )
            .add_systems(PreUpdate, receive.in_set(NetSystems::Receive))
            .add_systems(
                FixedUpdate,
                crate::prediction::step.in_set(NetSystems::Simulate),
            )
            .add_systems(
                RunFixedMainLoop,
                show_others.in_set(NetSystems::Interpolate),
            )
            .add_systems(PostUpdate, send.in_set(NetSystems::Send));
    }
}

/// Marks the [`Player`] whom this client controls. After a broken connection it is a new entity.
#[derive(Component, Debug, Clone, Copy)]
#[require(Owned = Owned)]
pub struct LocalPlayer;

/// The connection was refused or has ended for good, and all that came by it is despawned.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub struct Disconnected {
    /// Why, in words for the player.
    pub reason: String,
}

/// Words from the server for the player, such as the warning to one who is idle.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub struct Notice(pub String);

/// How far a [`ServerConnection`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConnectionState {
    /// Not yet in the game.
    Joining,
    /// In the game.
    Joined,
    /// The connection broke, and the client is trying to take its seat again. The world stands
    /// still, and is then despawned and sent afresh.
    Rejoining,
}

/// The client's end of its connection, present from connecting until [`Disconnected`].
#[derive(Resource)]
pub struct ServerConnection {
    pub(crate) session: Session,
}

impl ServerConnection {
    /// A connection to a server in this process. Insert it to start joining.
    pub fn in_memory(server: &MemoryAddress, join: impl Into<Join>) -> Self {
        let join = join.into();
        let key = (join.key.clone()).unwrap_or_else(|| PlayerKey::from_phrase(&join.name.key()));
        Self {
            session: Session::new(Target::Memory(server.clone()), join, key),
        }
    }

    /// Whether it is in the game.
    pub fn state(&self) -> ConnectionState {
        match &self.session {
            it if it.is_welcome() => ConnectionState::Joined,
            it if it.is_rejoining() => ConnectionState::Rejoining,
            _ => ConnectionState::Joining,
        }
    }

    /// How many inputs this connection has given, and how many of them the server has acted on.
    pub fn input_counts(&self) -> (u64, u64) {
        (self.session.inputs.given, self.session.inputs.taken)
    }

    /// The server's tick at which an entity was last sent, if it is in sight. One that does not
    /// change is not sent.
    pub fn last_news(&self, id: NetId) -> Option<u64> {
        let replica = self.session.mirror.replicas.get(&id.slot());
        Some(replica.filter(|it| it.identity.id == id)?.newest_tick())
    }

    /// Leaves the server and gives up the seat. [`Disconnected`] follows with this `reason`.
    pub fn close(&mut self, reason: impl Into<String>) {
        self.session.end(reason);
    }
}

/// Starts joining the server at `address`, which is `HOST` or `HOST:PORT`, without blocking.
///
/// Either the [`ServerConnection`] comes to be joined, or [`Disconnected`] says why not. The
/// player's key and the server's certificate are kept in the [`KeyFolder`].
pub fn connect(world: &mut World, address: &str, join: impl Into<Join>) -> Result<(), NetError> {
    let session = Session::over_network(world, address, join.into())?;
    world.insert_resource(ServerConnection { session });
    Ok(())
}

impl Session {
    pub(crate) fn over_network(world: &World, address: &str, join: Join) -> Result<Self, NetError> {
        let address = Address::parse(address)?;
        let folder = world
            .get_resource::<KeyFolder>()
            .cloned()
            .unwrap_or_default();
        let key = join
            .key
            .clone()
            .map_or_else(|| PlayerKey::load_or_create(&folder), Ok)?;
        Ok(Self::new(Target::Network(address, folder), join, key))
    }
}

/// Sends messages to the server. They are dropped while this client is not in a game, and one
/// that is longer than its [`Channel`](crate::Channel) allows is logged as an error instead.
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
        self.try_send(message);
    }

    pub(crate) fn try_send<T: NetMessage>(&mut self, message: &T) -> bool {
        (self.connection.as_mut()).is_some_and(|it| it.session.send(&self.protocol, message))
    }
}

#[derive(Resource, Default)]
struct Players(HashMap<PlayerId, Entity>);

fn session(world: &mut World) -> Option<&mut Session> {
    Some(
        &mut world
            .get_resource_mut::<ServerConnection>()?
            .into_inner()
            .session,
    )
}

pub(crate) fn receive(world: &mut World) {
    let Some(arrivals) = read_link(world) else {
        // The game may have removed the connection itself.
        if world.remove_resource::<RenetClient>().is_some() {
            clear_world(world);
        }
        return;
    };
    for arrival in arrivals {
        let outcome = match arrival {
            Arrival::Roster(news) => {
                follow_roster(world, news);
                Ok(())
            }
            Arrival::Message(id, body) => (world.resource::<Protocol>().to_clients.get(id))
                .and_then(|kind| (kind.deliver)(world, (), &body)),
        };
        if let (Err(error), Some(session)) = (outcome, session(world)) {
            session.end(format!(
                "the server sent a message that cannot be read: {error}"
            ));
        }
    }
    apply_snapshots(world);

    let Some(session) = session(world) else {
        return;
    };
    if let Some(reason) = session.ending.take() {
        world.remove_resource::<ServerConnection>();
        world.remove_resource::<RenetClient>();
        clear_world(world);
        world.write_message(Disconnected { reason });
    } else if !session.is_welcome() || session.mirror.acks.is_empty() {
        world.write_message(StillLoading("connection"));
    }
}

fn read_link(world: &mut World) -> Option<Vec<Arrival>> {
    world.try_resource_scope(|world, mut connection: Mut<ServerConnection>| {
        world.get_resource_or_insert_with(|| RenetClient::new(connection_config()));
        let session = &mut connection.session;
        let elapsed = world.resource::<Time<Real>>().delta();
        let (arrivals, info) = world.resource_scope(|world, mut renet: Mut<RenetClient>| {
            let terms = || Protocol::terms(world);
            let arrivals = session.receive(
                &mut renet,
                world.resource(),
                terms,
                world.resource(),
                elapsed,
            );
            (arrivals, renet.network_info())
        });
        if arrivals
            .iter()
            .any(|it| matches!(it, Arrival::Roster(Roster::Welcome(_))))
        {
            world.insert_resource(NetStats::default());
            world.insert_resource(ServerClock::default());
        }

        let (mirror, rate) = (&session.mirror, tick_rate(world));
        let (newest, trip) = (
            session.has_snapshot.then_some(mirror.tick),
            mirror.header.round_trip,
        );
        (world.resource_mut::<ServerClock>()).listen(
            elapsed.as_secs_f64(),
            newest,
            trip.as_secs_f64(),
            rate,
        );
        if session.has_snapshot {
            let protocol = world.resource::<Protocol>();
            let names = protocol.kinds.sent().iter().map(|it| it.name);
            let names = names.chain(protocol.sections.iter().map(|it| it.name));
            let bytes = names
                .zip(mirror.tally.iter().map(|bits| bits / 8))
                .collect();
            let mut stats = world.resource_mut::<NetStats>();
            stats.link = LinkStats::new(
                info,
                trip,
                mirror.header.inputs_waiting,
                mirror.replicas.len(),
            );
            stats.bytes_by_component = bytes;
            (stats.datagrams_received, stats.bytes_received) = session.received;
        }
        arrivals
    })
}

fn tick_rate(world: &World) -> f64 {
    world
        .resource::<Time<Fixed>>()
        .timestep()
        .as_secs_f64()
        .recip()
}

fn apply_snapshots(world: &mut World) -> Option<()> {
    let current = session(world)?;
    let may_predict = current.has_seat();
    // Lent out, so that observers of what is spawned can send messages.
    let mut mirror = std::mem::take(&mut current.mirror);
    let players = std::mem::take(&mut world.resource_mut::<Players>().0);
    apply_arrivals(world, &mut mirror, may_predict, &|id| {
        players.get(&id).copied()
    });
    world.resource_mut::<Players>().0 = players;

    for packet in mirror.sections.drain(..) {
        let section = world.resource::<Protocol>().sections[packet.index];
        if let Err(error) = (section.read)(world, packet.tick, &mut BitReader::new(&packet.bytes)) {
            session(world)?.end(format!(
                "the server's section `{}` cannot be read: {error}",
                section.name
            ));
        }
    }
    session(world)?.mirror = mirror;
    Some(())
}

fn follow_roster(world: &mut World, news: Roster) {
    let named = |player: Player| (Name::new(player.name.to_string()), player);
    let (id, entity) = match news {
        Roster::Closed(_) => return,
        Roster::Notice(text) => {
            world.write_message(Notice(text));
            return;
        }
        Roster::Welcome(welcome) => {
            clear_world(world);
            let Some((player, _)) = welcome.seat else {
                return;
            };
            (
                player.id,
                Some(world.spawn((named(player), LocalPlayer)).id()),
            )
        }
        Roster::Joined(player) => (player.id, Some(world.spawn(named(player)).id())),
        Roster::Left(id) => (id, None),
    };
    let players = &mut world.resource_mut::<Players>().into_inner().0;
    let replaced = match entity {
        Some(entity) => players.insert(id, entity),
        None => players.remove(&id),
    };
    replaced.map(|it| world.try_despawn(it));
}

/// Despawns all that a connection brought.
fn clear_world(world: &mut World) {
    forget_replicas(world);
    for (_, player) in std::mem::take(&mut world.resource_mut::<Players>().0) {
        world.try_despawn(player).ok();
    }
}

fn show_others(world: &mut World) {
    let Some(mut mirror) = session(world).map(|it| std::mem::take(&mut it.mirror)) else {
        return;
    };
    let (settings, rate) = (world.resource::<NetClientSettings>(), tick_rate(world));
    let delay =
        f64::from(settings.interpolation_delay.max(0.0)) * f64::from(mirror.header.interval);
    let reach = f64::from(settings.max_extrapolation.max(0.0)) / 1000.0 * rate;
    let elapsed = world.resource::<Time<Real>>().delta_secs_f64();
    let mut clock = world.resource_mut::<ServerClock>();
    let (behind, shown) = (clock.advance(elapsed, delay, rate), clock.shown());
    world.resource_mut::<NetStats>().interpolation_delay = seconds((behind / rate) as f32);
    interpolate(world, &mut mirror, shown, reach);
    if let Some(session) = session(world) {
        session.mirror = mirror;
    }
}

fn send(
    mut connection: If<ResMut<ServerConnection>>,
    mut renet: If<ResMut<RenetClient>>,
    conditions: Res<LinkConditions>,
) {
    connection.session.flush(&mut renet, &conditions);
}
