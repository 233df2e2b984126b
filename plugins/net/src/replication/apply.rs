//! Puts what the [`Mirror`] holds into a client's world.

use std::{cell::RefCell, sync::Arc};

use bevy::prelude::*;

use super::{
    Kind, Mirror, NetId, NetIndex, Owned, Predicted, Replica, Replicated, Written, layout::Layout,
};
use crate::{PlayerId, Smoothed, input::InputKind, prediction::Guesses, protocol::Protocol};

/// What of a replica is in the world.
#[derive(Default)]
pub(super) struct LocalCopy {
    pub entity: Option<Entity>,
    /// As last applied.
    layout: Option<Arc<Layout>>,
    /// The words last written of each part that is neither interpolated nor predicted.
    written: Vec<Vec<i32>>,
    /// The entities that its components name.
    mentions: Vec<NetId>,
    pub is_predicted: bool,
}

impl Replica {
    pub fn entity(&self) -> Option<Entity> {
        self.copy.entity
    }

    pub fn is_predicted(&self) -> bool {
        self.copy.is_predicted
    }
}

/// `player` finds a player's entity, which the roster spawns and despawns.
pub(crate) fn apply_arrivals(
    world: &mut World,
    mirror: &mut Mirror,
    may_predict: bool,
    player: &dyn Fn(PlayerId) -> Option<Entity>,
) {
    if mirror.news.is_empty() && mirror.departed.is_empty() && mirror.dependants.is_empty() {
        return;
    }
    let protocol = world.resource::<Protocol>();
    let (kinds, input) = (protocol.kinds.clone(), protocol.input);
    // Ids that came or went.
    let mut shifted = Vec::new();

    let (replicas, shown) = (&mirror.replicas, mirror.shown);
    mirror.departed.retain(|(tick, replica)| {
        let id = replica.identity.id;
        let is_back = replicas
            .get(&id.slot())
            .is_some_and(|it| it.identity.id == id);
        // What is shown in the past leaves in the past.
        let lingers = replica.is_blended(&kinds)
            && replica.identity.player.is_none()
            && !is_back
            && *tick as f64 > shown;
        if !lingers {
            withdraw(world, replica, &kinds);
            shifted.push(id);
        }
        lingers
    });

    let mut news = std::mem::take(&mut mirror.news);
    for &slot in &mirror.dependants {
        news.extend(
            mirror
                .replicas
                .get(&slot)
                .filter(|it| it.copy.entity.is_none())
                .map(|_| slot),
        );
    }
    for &slot in &news {
        if let Some(replica) = mirror.replicas.get_mut(&slot) {
            shifted.extend(embody(world, replica, player));
        }
    }
    if !shifted.is_empty() {
        let shifted: bevy::platform::collections::HashSet<_> = shifted.into_iter().collect();
        for &slot in &mirror.dependants {
            if let Some(replica) = mirror.replicas.get_mut(&slot)
                && replica.copy.mentions.iter().any(|it| shifted.contains(it))
            {
                // Bevy despawns a child with its parent.
                embody(world, replica, player);
                replica.copy.written.clear();
                news.push(slot);
            }
        }
    }

    let mut arrived = Vec::new();
    let index = world.resource::<NetIndex>().clone();
    for slot in news {
        let Some(replica) = mirror.replicas.get_mut(&slot) else {
            continue;
        };
        arrived.extend(update(world, replica, &kinds, input, may_predict, &index));
        if replica.copy.entity.is_none() || !replica.copy.mentions.is_empty() {
            mirror.dependants.insert(slot);
        }
    }
    drop(index);
    mirror.dependants.retain(|slot| {
        (mirror.replicas.get(slot))
            .is_some_and(|it| it.copy.entity.is_none() || !it.copy.mentions.is_empty())
    });
    for entity in arrived {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(Replicated::default());
        }
    }
}

/// Takes every replica out of the world.
pub(crate) fn forget_replicas(world: &mut World) {
    for (_, entity) in std::mem::take(world.resource_mut::<NetIndex>().edit()) {
        world.try_despawn(entity).ok();
    }
}

/// Gives a replica an entity if it has none, and then returns its id.
fn embody(
    world: &mut World,
    replica: &mut Replica,
    player: &dyn Fn(PlayerId) -> Option<Entity>,
) -> Option<NetId> {
    if replica
        .copy
        .entity
        .is_some_and(|it| world.get_entity(it).is_ok())
    {
        return None;
    }
    replica.copy = default();
    let id = replica.identity.id;
    let mut entity = match replica.identity.player {
        Some(id) => world.get_entity_mut(player(id)?).ok()?,
        None => world.spawn_empty(),
    };
    let entity = entity.insert(id).id();
    replica.copy.entity = Some(entity);
    world.resource_mut::<NetIndex>().edit().insert(id, entity);
    Some(id)
}

fn withdraw(world: &mut World, replica: &Replica, kinds: &[Kind]) {
    let Some(entity) = replica.copy.entity else {
        return;
    };
    world
        .resource_mut::<NetIndex>()
        .edit()
        .remove(&replica.identity.id);
    match world.get_entity_mut(entity) {
        Ok(entity) if replica.identity.player.is_none() => entity.despawn(),
        // A player who is out of sight is still in the game.
        Ok(mut entity) => {
            entity
                .remove::<Replicated>()
                .remove::<(NetId, Predicted, Smoothed, Guesses)>();
            for part in replica.copy.layout.iter().flat_map(|it| &it.parts) {
                (kinds[part.kind].remove)(&mut entity);
            }
        }
        Err(_) => {}
    }
}

/// Returns the entity if this is its first state.
fn update(
    world: &mut World,
    replica: &mut Replica,
    kinds: &[Kind],
    input: Option<InputKind>,
    may_predict: bool,
    index: &NetIndex,
) -> Option<Entity> {
    let id = replica.copy.entity?;
    let layout = replica.layout.clone();
    let before = replica.copy.layout.replace(layout.clone());
    let is_reshaped = before.as_ref().is_none_or(|it| !Arc::ptr_eq(it, &layout));
    if is_reshaped {
        let mut entity = world.get_entity_mut(id).ok()?;
        for part in before.iter().flat_map(|it| &it.parts) {
            // An owner keeps what only others are sent, as the start of its own.
            let kind = &kinds[part.kind];
            let is_kept = layout.shape.owned && kind.audience == super::rule::Audience::Others;
            if layout.part(part.kind).is_none() && !is_kept {
                (kind.remove)(&mut entity);
            }
        }
        replica.copy.is_predicted = layout.shape.predicted && may_predict;
        replica.copy.written.clear();
        match replica.copy.is_predicted {
            true => entity
                .insert_if_new((Predicted, Smoothed::default()))
                .insert(Guesses::default()),
            false => entity.remove::<(Predicted, Smoothed, Guesses)>(),
        };
        match layout.shape.owned {
            true => entity.insert(Owned),
            false => entity.remove::<Owned>(),
        };
        if let Some(input) = input.filter(|_| !layout.shape.owned) {
            (input.take_away)(&mut entity);
        }
    }

    let is_afresh = replica.copy.written.is_empty();
    replica.copy.written.resize(layout.parts.len(), Vec::new());
    let mentions = RefCell::new(std::mem::take(&mut replica.copy.mentions));
    let find = |other: NetId| {
        let mut mentions = mentions.borrow_mut();
        if other != default() && !mentions.contains(&other) {
            mentions.push(other);
        }
        index.entity(other)
    };
    if is_afresh {
        mentions.borrow_mut().clear();
    }
    for (place, part) in layout.parts.iter().enumerate() {
        let kind = &kinds[part.kind];
        let is_predicted = replica.copy.is_predicted && kind.predicted;
        let is_driven = is_predicted || replica.blends(kind);
        let words = replica.words(place);
        let is_due = match is_driven {
            true => {
                is_reshaped
                    && before
                        .as_ref()
                        .is_none_or(|it| it.part(part.kind).is_none())
            }
            false => is_afresh || replica.copy.written[place] != words,
        };
        if !is_due {
            continue;
        }
        let mut entity = world.get_entity_mut(id).ok()?;
        if kind.codec.write(&mut entity, words, part.is_exact, &find) == Written::Unreadable {
            error_once!("the server sent a `{}` that cannot be read", kind.name);
        }
        replica.copy.written[place] = words.to_vec();
    }
    replica.copy.mentions = mentions.into_inner();
    // A component that names one entity after another would grow the list for ever.
    if replica.copy.mentions.len() > 256 {
        replica.copy.written.clear();
    }
    before.is_none().then_some(id)
}
