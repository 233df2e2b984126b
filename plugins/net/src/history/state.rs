//! All that a server's simulation holds at one tick.

use std::{path::Path, time::Duration};

use bevy::{
    ecs::{entity::EntityHashMap, world::WorldId},
    prelude::*,
};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::file::Format;
use crate::{
    Connection, Hitbox, NetError, NetId, Owner, Player, PlayerId, Predicted, Replicated,
    protocol::Protocol,
    replication::{Kind, Written, bytes_of},
    rewind::Trail,
    server::{LastPlayerId, spawn_absent_player},
};

const FORMAT: Format = Format {
    mark: *b"PFSTATE\n",
    noun: "saved state",
};

/// A state or a recording does not suit this game.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum StateError {
    /// It has a component, a resource or a message that the game does not declare.
    #[error("it holds `{0:.80}`, which this game does not have")]
    Unknown(String),
    /// The game declares that name with other fields.
    #[error("its `{0:.80}` is not the one that this game has")]
    Different(String),
}

#[derive(Serialize, Deserialize, Clone, Debug)]
struct Saved {
    /// Which entity it was in the world that it was taken from.
    #[serde(skip)]
    original: Option<Entity>,
    player: Option<Player>,
    /// Entities are named by their place in the list, counted from 1.
    owner: Option<u32>,
    replicated: Replicated,
    is_predicted: bool,
    hitbox: Option<(Hitbox, Trail)>,
    /// Each with the place of its name.
    components: Vec<(u16, Vec<i32>)>,
}

/// The tick, every [`Replicated`] entity with its registered components unrounded, what
/// [`Rewind`](crate::Rewind) remembers, and the resources given to
/// [`keep_resource`](crate::NetAppExt::keep_resource).
///
/// Anything else that an entity needs, such as a collider, should come from a required component
/// or an observer.
#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct SimState {
    #[serde(skip)]
    world: Option<WorldId>,
    pub(super) tick: u64,
    pub(super) timestep: Duration,
    names: Vec<String>,
    entities: Vec<Saved>,
    resources: Vec<(String, Vec<u8>)>,
}

fn replicated_entities(world: &mut World) -> Vec<Entity> {
    let mut query = world.query_filtered::<Entity, With<Replicated>>();
    query.iter(world).collect()
}

impl SimState {
    /// Copies it from a server's world.
    pub fn save(world: &mut World) -> Self {
        let entities = replicated_entities(world);
        let places: EntityHashMap<u32> = entities.iter().copied().zip(1..).collect();
        let ids = |entity: Entity| places.get(&entity).map(|&it| NetId(it));
        let protocol = world.resource::<Protocol>();
        let saved = entities.iter().map(|&entity| {
            let entity = world.entity(entity);
            let kinds = (0..).zip(protocol.kinds.iter());
            Saved {
                original: Some(entity.id()),
                player: entity.get().cloned(),
                owner: entity
                    .get::<Owner>()
                    .and_then(|it| places.get(&it.0).copied()),
                replicated: entity.get().copied().unwrap_or_default(),
                is_predicted: entity.contains::<Predicted>(),
                hitbox: entity.get().copied().zip(entity.get().cloned()),
                components: kinds
                    .filter_map(|(at, kind)| Some((at, kind.pack(entity, true, &ids)?)))
                    .collect(),
            }
        });
        let resources = protocol.resources.iter();
        Self {
            world: Some(world.id()),
            tick: world.resource::<Tick>().0,
            timestep: world.resource::<Time<Fixed>>().timestep(),
            names: protocol.kinds.iter().map(|it| it.name.into()).collect(),
            entities: saved.collect(),
            resources: resources
                .filter_map(|(&name, it)| Some((name.into(), (it.save)(world)?)))
                .collect(),
        }
    }

    /// The tick at which it was saved.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Writes it to a file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), NetError> {
        FORMAT.write(path.as_ref(), self)
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, NetError> {
        FORMAT.read(path.as_ref())
    }

    /// Puts a server's world back in this state, and clients follow.
    ///
    /// Entities that it was saved from are kept, and later ones despawned. Players who are
    /// connected stay; those who are not are [`Away`](crate::Away). While anyone is connected the
    /// `Tick` runs on, as their clocks follow it.
    pub fn restore(&self, world: &mut World) -> Result<(), StateError> {
        let protocol = world.resource::<Protocol>().clone();
        let kinds = self.kinds_in(&protocol)?;
        let targets = self.embody(world);

        let find = |id: NetId| targets.get((id.0 as usize).checked_sub(1)?).copied();
        let mut outcome = Ok(());
        for (saved, &target) in self.entities.iter().zip(&targets) {
            let Ok(mut entity) = world.get_entity_mut(target) else {
                continue;
            };
            let held = || {
                saved
                    .components
                    .iter()
                    .filter_map(|(at, words)| Some((kinds.get(usize::from(*at)).copied()??, words)))
            };
            for kind in protocol
                .kinds
                .iter()
                .filter(|kind| held().all(|(it, _)| it.name != kind.name))
            {
                (kind.remove)(&mut entity);
            }
            for (kind, words) in held() {
                if kind.codec.write(&mut entity, words, true, &find) == Written::Unreadable {
                    outcome = Err(StateError::Different(kind.name.into()));
                }
            }
            let owner = saved
                .owner
                .and_then(|it| find(NetId(it)))
                .filter(|&it| it != target);
            put(&mut entity, owner.map(Owner));
            put(&mut entity, saved.is_predicted.then_some(Predicted));
            put(&mut entity, saved.hitbox.clone());
            entity.insert(saved.replicated);
        }
        for (&name, kept) in &protocol.resources {
            let saved = self.resources.iter().find(|it| it.0 == name);
            if (kept.restore)(world, saved.map(|it| &it.1[..])).is_err() {
                outcome = Err(StateError::Different(name.into()));
            }
        }
        if world.query::<&Connection>().iter(world).next().is_none() {
            world.resource_mut::<Tick>().0 = self.tick.min(1 << 50);
        }
        world.flush();
        outcome
    }

    /// The game's kind for each name that is in use.
    fn kinds_in<'a>(&self, protocol: &'a Protocol) -> Result<Vec<Option<&'a Kind>>, StateError> {
        let find = |name: &String| protocol.kinds.iter().find(|it| it.name == name);
        let kinds: Vec<_> = self.names.iter().map(find).collect();
        for (at, words) in self.entities.iter().flat_map(|it| &it.components) {
            let name = || {
                self.names
                    .get(usize::from(*at))
                    .cloned()
                    .unwrap_or_default()
            };
            let kind = kinds
                .get(usize::from(*at))
                .copied()
                .flatten()
                .ok_or_else(|| StateError::Unknown(name()))?;
            if kind
                .sorts
                .as_ref()
                .is_some_and(|[it, _]| it.len() != words.len())
            {
                return Err(StateError::Different(name()));
            }
        }
        match self
            .resources
            .iter()
            .find(|it| !protocol.resources.contains_key(it.0.as_str()))
        {
            Some((name, _)) => Err(StateError::Unknown(name.clone())),
            None => Ok(kinds),
        }
    }

    /// Finds or spawns an entity for each one that is saved, and despawns the rest.
    fn embody(&self, world: &mut World) -> Vec<Entity> {
        let mut players = world.query::<(Entity, &Player)>();
        let mut targets = Vec::new();
        // Players first: whatever the game spawns for one who joins is not wanted twice.
        for saved in &self.entities {
            targets.push(saved.player.clone().map(|mut player| {
                let present = players
                    .iter(world)
                    .find(|(_, it)| it.name.key() == player.name.key());
                present.map(|it| it.0).unwrap_or_else(|| {
                    if players.iter(world).any(|(_, it)| it.id == player.id) {
                        player.id = PlayerId(world.resource::<LastPlayerId>().0.wrapping_add(1));
                    }
                    spawn_absent_player(world, player)
                })
            }));
        }
        world.flush();

        let is_home = self.world == Some(world.id());
        let targets = self.entities.iter().zip(targets).map(|(saved, player)| {
            player.or(saved
                .original
                .filter(|&it| is_home && world.get_entity(it).is_ok()))
        });
        let targets: Vec<_> = targets.collect();
        let kept: bevy::ecs::entity::EntityHashSet = targets.iter().flatten().copied().collect();
        let is_present = |world: &World, entity| world.get::<Connection>(entity).is_some();
        for entity in replicated_entities(world)
            .into_iter()
            .filter(|it| !kept.contains(it))
        {
            // Someone who joined since keeps their body.
            let owner = world
                .get::<Owner>(entity)
                .map(|it| it.0)
                .filter(|it| !kept.contains(it));
            if !is_present(world, owner.unwrap_or(entity)) {
                world.try_despawn(entity).ok();
            }
        }
        let mut alive_or_new = |target: Option<Entity>| {
            target
                .filter(|&it| world.get_entity(it).is_ok())
                .unwrap_or_else(|| world.spawn_empty().id())
        };
        targets.into_iter().map(&mut alive_or_new).collect()
    }

    /// A hash of each registered component over all entities, and of each kept resource, by name.
    /// It does not depend on the order of entities, or on which entity a field names.
    pub fn hashes(world: &mut World) -> Vec<(&'static str, u64)> {
        let entities = replicated_entities(world);
        let protocol = world.resource::<Protocol>();
        let player = |entity| world.get::<Player>(entity).map_or(0, |it| it.id.0);
        let ids = |entity| world.get::<Replicated>(entity).map(|_| NetId(1));
        let components = protocol.kinds.iter().map(|kind| {
            let hashes = entities.iter().filter_map(|&entity| {
                let words = kind.pack(world.entity(entity), true, &ids)?;
                let owner = world.get::<Owner>(entity).map_or(entity, |it| it.0);
                Some(xxh3_64_with_seed(&bytes_of(&words), player(owner).into()))
            });
            (kind.name, hashes.fold(0, u64::wrapping_add))
        });
        let resources = protocol.resources.iter().map(|(&name, kept)| {
            (
                name,
                (kept.save)(world).map_or(0, |it| xxh3_64_with_seed(&it, 0)),
            )
        });
        components.chain(resources).collect()
    }
}

fn put<B: Bundle>(entity: &mut EntityWorldMut, value: Option<B>) {
    match value {
        Some(value) => entity.insert(value),
        None => entity.remove::<B>(),
    };
}
