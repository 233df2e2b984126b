//! Everything that both ends declare, and so must agree on.

use std::collections::BTreeMap;

use bevy::{prelude::*, reflect::Typed};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    FromPlayer, FromServer, NetAction, NetInput, NetMessage, Replicate, Section,
    history::KeptResource,
    input::InputKind,
    message::{MessageTable, decode_untrusted},
    replication::{Kinds, SectionKind, SightRule},
};

/// Raised with every change to what this crate itself puts on the wire.
const WIRE_VERSION: u64 = 2;

/// Declares what travels. Server and client must declare the same things, in any order, before
/// their first update.
pub trait NetAppExt {
    /// Clients send `T` with [`ToServer`](crate::ToServer); the server reads [`FromPlayer<T>`].
    fn add_client_message<T: NetMessage>(&mut self) -> &mut Self;

    /// The server sends `T` with [`ToPlayers`](crate::ToPlayers); clients read [`FromServer<T>`].
    fn add_server_message<T: NetMessage>(&mut self) -> &mut Self;

    /// Copies a component of every [`Replicated`](crate::Replicated) entity to clients.
    ///
    /// # Panics
    /// If its type or its name is already replicated.
    fn replicate<C: Component + Clone>(&mut self, rule: Replicate<C>) -> &mut Self;

    /// Makes `I` what a player gives each tick: clients write [`LocalInput<I>`](crate::LocalInput),
    /// and the [`Simulation`](crate::Simulation) reads [`Inputs<I>`](crate::Inputs).
    ///
    /// # Panics
    /// If the app already has an input type.
    fn add_input<I: NetInput>(&mut self) -> &mut Self;

    /// Clients try `A` with [`Optimistic`](crate::Optimistic); the server judges it with
    /// [`Attempts`](crate::Attempts).
    fn add_action<A: NetAction>(&mut self) -> &mut Self;

    /// Gives the resource `S` a packet of its own in each snapshot.
    fn add_section<S: Section>(&mut self) -> &mut Self;

    /// Sends an entity that has a `C` only to those for whom `may_see(world, viewer, entity)`. The
    /// viewer is a player or a spectator; an owner always sees. Only the server needs this.
    ///
    /// # Panics
    /// Past 32 rules.
    fn add_sight_rule<C: Component>(
        &mut self,
        may_see: impl Fn(&World, Entity, Entity) -> bool + Send + Sync + 'static,
    ) -> &mut Self;

    /// Makes the resource `R` part of a [`SimState`](crate::SimState) and of a replay's hashes. It
    /// is not sent, and only the server needs this.
    fn keep_resource<R: Resource + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;

    /// Makes the server the owner of the resource `R`, which `add_settings` has registered. Clients
    /// get its values, an operator's changes go to the server, and anyone else's are refused. Only
    /// the server needs this.
    fn share_settings<R: Resource + Typed>(&mut self) -> &mut Self;

    /// Refuses clients whose `content` under this `name` differs from the server's.
    fn require_same(&mut self, name: &str, content: &[u8]) -> &mut Self;
}

impl NetAppExt for App {
    fn share_settings<R: Resource + Typed>(&mut self) -> &mut Self {
        crate::tuning::server::share::<R>(self)
    }

    fn add_client_message<T: NetMessage>(&mut self) -> &mut Self {
        Protocol::of(self)
            .to_server
            .insert::<T>(|world, player, bytes| {
                let message = decode_untrusted::<T>(bytes)?;
                world.write_message(FromPlayer { player, message });
                Ok(())
            });
        let manner = [T::CHANNEL as u8, T::AFTER_INPUTS.into()];
        self.add_message::<FromPlayer<T>>()
            .require_same(&format!("client message {}", T::NAME), &manner)
    }

    fn add_server_message<T: NetMessage>(&mut self) -> &mut Self {
        Protocol::of(self)
            .to_clients
            .insert::<T>(|world, (), bytes| {
                world.write_message(FromServer(postcard::from_bytes::<T>(bytes)?));
                Ok(())
            });
        self.add_message::<FromServer<T>>()
            .require_same(&format!("server message {}", T::NAME), &[T::CHANNEL as u8])
    }

    fn replicate<C: Component + Clone>(&mut self, rule: Replicate<C>) -> &mut Self {
        rule.register(self);
        self
    }

    fn add_input<I: NetInput>(&mut self) -> &mut Self {
        let earlier = Protocol::of(self).input.replace(InputKind::of::<I>());
        assert!(earlier.is_none(), "an app has one input type");
        self.init_resource::<crate::LocalInput<I>>()
            .require_same(&format!("input {}", I::NAME), &[])
    }

    fn add_action<A: NetAction>(&mut self) -> &mut Self {
        crate::actions::register::<A>(self);
        self
    }

    fn add_section<S: Section>(&mut self) -> &mut Self {
        let sections = &mut Protocol::of(self).into_inner().sections;
        if let Err(at) = sections.binary_search_by_key(&S::NAME, |it| it.name) {
            sections.insert(at, SectionKind::of::<S>());
        }
        self.init_resource::<S>()
            .require_same(&format!("section {}", S::NAME), &[])
    }

    fn add_sight_rule<C: Component>(
        &mut self,
        may_see: impl Fn(&World, Entity, Entity) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        SightRule::register::<C>(self, may_see);
        self
    }

    fn keep_resource<R: Resource + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        Protocol::of(self)
            .resources
            .insert(name, KeptResource::of::<R>());
        self
    }

    fn require_same(&mut self, name: &str, content: &[u8]) -> &mut Self {
        let hash = xxhash_rust::xxh3::xxh3_64(content);
        Protocol::of(self).terms.insert(name.to_owned(), hash);
        self
    }
}

/// What both ends must agree on, as a hash under each name.
pub(crate) type Terms = BTreeMap<String, u64>;

#[derive(Resource, Default, Clone)]
pub(crate) struct Protocol {
    terms: Terms,
    pub to_server: MessageTable<Entity>,
    pub to_clients: MessageTable<()>,
    pub kinds: Kinds,
    pub input: Option<InputKind>,
    pub sections: Vec<SectionKind>,
    pub sight_rules: Vec<SightRule>,
    pub resources: BTreeMap<&'static str, KeptResource>,
}

impl Protocol {
    pub fn of(app: &mut App) -> Mut<'_, Self> {
        app.world_mut().get_resource_or_init()
    }

    /// The declared terms, and those that the app has without declaring them.
    pub fn terms(world: &World) -> Terms {
        let tick = world.resource::<Time<Fixed>>().timestep();
        let mut terms = world.resource::<Self>().terms.clone();
        terms.insert("tick rate".into(), tick.as_micros() as u64);
        terms.insert("netcode version".into(), WIRE_VERSION);
        terms
    }
}
