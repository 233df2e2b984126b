//! A client with no app of its own, so that hundreds fit in one process.

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;
use bevy_renet::renet::RenetClient;

use crate::{
    AttemptId, Join, LinkConditions, MemoryAddress, NetAction, NetError, NetInput, NetMessage,
    PlayerId, ServerConnection, ViewTime,
    actions::{Attempt, Verdict},
    client::{Arrival, Session},
    handshake::Roster,
    input::RawInput,
    link::connection_config,
    protocol::{Protocol, Terms},
    remote_commands::{Answer, Line},
};

/// Makes [`Bot`]s for one game.
#[derive(Clone)]
pub struct Bots(Arc<(Protocol, Terms)>);

impl Bots {
    /// For the game of a client's or a server's finished app.
    pub fn like(world: &World) -> Self {
        Self(Arc::new((
            world.resource::<Protocol>().clone(),
            Protocol::terms(world),
        )))
    }

    /// One that joins as [`connect`](crate::connect) would in `world`.
    pub fn connect(
        &self,
        world: &World,
        address: &str,
        join: impl Into<Join>,
    ) -> Result<Bot, NetError> {
        Ok(self.start(Session::over_network(world, address, join.into())?))
    }

    /// One that joins a server in this process.
    pub fn in_memory(&self, server: &MemoryAddress, join: impl Into<Join>) -> Bot {
        self.start(ServerConnection::in_memory(server, join).session)
    }

    fn start(&self, session: Session) -> Bot {
        Bot {
            game: self.clone(),
            session,
            renet: RenetClient::new(connection_config()),
            conditions: default(),
            player: None,
            joins: 0,
            inbox: Vec::new(),
            attempts: 0,
            own_slot: None,
        }
    }
}

/// Speaks the whole protocol, and decodes every snapshot, but predicts and draws nothing.
///
/// Each tick, call [`Self::receive`], act, and call [`Self::flush`]. Dropping it leaves the game.
pub struct Bot {
    game: Bots,
    session: Session,
    renet: RenetClient,
    /// The faults of its link.
    pub conditions: LinkConditions,
    player: Option<PlayerId>,
    joins: u32,
    inbox: Vec<(u16, Vec<u8>)>,
    attempts: u64,
    own_slot: Option<u32>,
}

impl Bot {
    /// Takes in what arrived in the `elapsed` time.
    pub fn receive(&mut self, elapsed: Duration) {
        self.inbox.clear();
        if self.session.ending.is_some() {
            return;
        }
        let (protocol, terms) = &*self.game.0;
        self.renet.update(elapsed);
        for arrival in self.session.receive(
            &mut self.renet,
            protocol,
            || terms.clone(),
            &self.conditions,
            elapsed,
        ) {
            match arrival {
                Arrival::Message(id, body) => self.inbox.push((id, body)),
                Arrival::Roster(Roster::Welcome(welcome)) => {
                    (self.player, self.own_slot) = (welcome.seat.map(|(it, _)| it.id), None);
                    self.joins += 1;
                }
                Arrival::Roster(_) => {}
            }
        }
        let mirror = &mut self.session.mirror;
        mirror.drop_news();
        if self.own_slot.is_none() && self.player.is_some() && self.session.has_snapshot {
            let own = mirror
                .replicas
                .iter()
                .find(|(_, it)| it.identity.player == self.player);
            self.own_slot = own.map(|(&slot, _)| slot);
        }
    }

    /// Sends what was given since the last call.
    pub fn flush(&mut self) {
        self.session.flush(&mut self.renet, &self.conditions);
    }

    /// Whether it is in the game now.
    pub fn is_joined(&self) -> bool {
        self.session.is_welcome() && self.session.ending.is_none()
    }

    /// How often it has been welcomed; more than once means that a connection broke.
    pub fn joins(&self) -> u32 {
        self.joins
    }

    /// Why it was refused or has left for good.
    pub fn ending(&self) -> Option<&str> {
        self.session.ending.as_deref()
    }

    /// How many entities it sees.
    pub fn entities(&self) -> usize {
        self.session.mirror.replicas.len()
    }

    /// How many of them have a `C`.
    pub fn entities_with<C: Component>(&self) -> usize {
        let kind = self.game.0.0.kinds.index_of::<C>();
        let replicas = self.session.mirror.replicas.values();
        replicas.filter_map(|it| it.layout.part(kind?)).count()
    }

    /// The newest `C` of its own player.
    pub fn own<C: Component>(&self, scratch: &mut World) -> Option<C> {
        let kinds = &self.game.0.0.kinds;
        let replica = self.session.mirror.replicas.get(&self.own_slot?)?;
        let (place, part) = replica.layout.part(kinds.index_of::<C>()?)?;
        let mut entity = scratch.spawn_empty();
        kinds[part.kind]
            .codec
            .write(&mut entity, replica.words(place), part.is_exact, &|_| None);
        let value = entity.take::<C>();
        entity.despawn();
        value
    }

    /// Gives this tick's input, unless the server is too far behind.
    pub fn give<I: NetInput>(&mut self, input: &I) {
        if self.session.is_playing() && self.session.inputs.has_room() {
            let seen = ViewTime::at_tick(self.session.mirror.tick);
            self.session.inputs.push(RawInput::new(input, seen));
        }
    }

    /// Sends a message, as [`ToServer`](crate::ToServer) does.
    pub fn send<T: NetMessage>(&mut self, message: &T) {
        self.session.send(&self.game.0.0, message);
    }

    /// The messages of one type that the last [`Self::receive`] brought.
    pub fn messages<T: NetMessage>(&self) -> impl Iterator<Item = T> {
        let wanted = self.game.0.0.to_clients.id::<T>();
        let bodies = self.inbox.iter().filter(move |(id, _)| *id == wanted);
        bodies.filter_map(|(_, body)| postcard::from_bytes(body).ok())
    }

    /// Attempts an action.
    pub fn attempt<A: NetAction>(&mut self, action: A) {
        self.attempts += 1;
        self.send(&Attempt(AttemptId(self.attempts), action));
    }

    /// How many attempts the last [`Self::receive`] confirmed.
    pub fn confirmed<A: NetAction>(&self) -> usize {
        self.messages::<Verdict<A>>()
            .filter(|it| it.confirmed)
            .count()
    }

    /// Has the server run a command.
    pub fn command(&mut self, line: &str) {
        self.send(&Line(line.into()));
    }

    /// The answer to a command, if the last [`Self::receive`] brought it.
    pub fn answer(&self) -> Option<Result<String, String>> {
        Some(self.messages::<Answer>().last()?.0)
    }
}
