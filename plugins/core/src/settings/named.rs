//! Finds entities by name without looking at them all.

use std::{
    collections::BTreeSet,
    hash::BuildHasher,
    sync::{Mutex, MutexGuard, PoisonError},
};

use bevy::{ecs::lifecycle::Discard, platform::hash::FixedHasher, prelude::*};

use super::SettingError;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<NameIndex>()
        .add_observer(
            |it: On<Insert, Name>, names: Query<&Name>, index: Res<NameIndex>| {
                index.change(names.get(it.entity).ok(), |all, hash| {
                    all.insert((hash, it.entity))
                });
            },
        )
        .add_observer(
            |it: On<Discard, Name>, names: Query<&Name>, index: Res<NameIndex>| {
                index.change(names.get(it.entity).ok(), |all, hash| {
                    all.remove(&(hash, it.entity))
                });
            },
        );
}

type Entries = BTreeSet<(u64, Entity)>;

/// Each named entity, by the hash of its name. An app that never asks for a name never builds it.
#[derive(Resource, Default)]
struct NameIndex(Mutex<Option<Entries>>);

impl NameIndex {
    fn lock(&self) -> MutexGuard<'_, Option<Entries>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, name: Option<&Name>, change: impl FnOnce(&mut Entries, u64) -> bool) {
        if let Some((all, name)) = self.lock().as_mut().zip(name) {
            change(all, FixedHasher.hash_one(name.as_str()));
        }
    }
}

/// Up to `most` entities that have the name `name`, each with what `pick` makes of it.
pub(super) fn named<T>(
    world: &World,
    name: &str,
    most: usize,
    pick: impl Fn(Entity) -> Option<T>,
) -> Vec<(Entity, T)> {
    let mut index = world.resource::<NameIndex>().lock();
    let entry = |entity| {
        Some((
            FixedHasher.hash_one(world.get::<Name>(entity)?.as_str()),
            entity,
        ))
    };
    let all = index.get_or_insert_with(|| {
        super::holder::named_entities(world, None)
            .filter_map(entry)
            .collect()
    });
    let hash = FixedHasher.hash_one(name);
    // Neither end of the range of entities can be written down, so the search goes out from any one.
    let middle = (hash, Entity::PLACEHOLDER);
    let sides = all
        .range(..middle)
        .rev()
        .take_while(|it| it.0 == hash)
        .chain(all.range(middle..).take_while(|it| it.0 == hash));
    let found = sides
        .map(|it| it.1)
        .filter(|&it| world.get::<Name>(it).is_some_and(|it| it.as_str() == name));
    found
        .filter_map(|it| Some((it, pick(it)?)))
        .take(most)
        .collect()
}

/// No observer hears of a name that is changed in place. This takes note of one such.
pub(super) fn notice(world: &World, entity: Entity) {
    world
        .resource::<NameIndex>()
        .change(world.get(entity), |all, hash| all.insert((hash, entity)));
}

/// What `attempt` gives. If it finds nothing, it is tried with every name read afresh, and then
/// suggests the nearest path.
pub(super) fn thoroughly<T>(
    world: &World,
    attempt: impl Fn() -> Result<T, SettingError>,
) -> Result<T, SettingError> {
    let outcome = match attempt() {
        Err(SettingError::Unknown { .. })
            if world.resource::<NameIndex>().lock().take().is_some() =>
        {
            attempt()
        }
        outcome => outcome,
    };
    outcome.map_err(|error| error.with_suggestion(world))
}
