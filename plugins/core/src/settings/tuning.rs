//! The one place where settings are written, and the record of what differs from the defaults.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use super::{
    Change, Holder, SettingError, SettingsRegistry, Slot, holder::Address, is_under, parts,
    value::concrete,
};

/// A setting was written by `set`, a preset, an oscillator or the Lab.
#[derive(Message, Debug, Clone)]
pub struct SettingWritten(pub Slot);

/// Every setting that differs from its default: the value that it had when it was first written.
#[derive(Resource, Default)]
pub struct Tuning {
    holders: BTreeMap<String, Tuned>,
    /// Whether a named entity that is spawned again gets its tuned values back. Presets turn it on.
    pub outlives_entities: bool,
}

struct Tuned {
    address: Address,
    /// `None` while it waits for its entity.
    holder: Option<Holder>,
    fields: BTreeMap<String, Entry>,
}

struct Entry {
    change: Change,
    default: Option<Arc<dyn Reflect>>,
}

impl Tuning {
    /// Each tuned setting under `prefix`, with its tuned value.
    pub fn changes(&self, prefix: &str) -> impl Iterator<Item = &Change> {
        let entries = self.holders.values().flat_map(|it| it.fields.values());
        entries
            .map(|it| &it.change)
            .filter(move |it| is_under(&it.slot.path(), prefix))
    }

    /// The changes that give every setting under `prefix` its default.
    pub fn resets(&self, prefix: &str) -> Vec<Change> {
        self.changes(prefix)
            .map(|it| Change {
                slot: it.slot.clone(),
                value: None,
            })
            .collect()
    }

    /// How many settings of the holder `prefix` are tuned.
    pub fn count(&self, prefix: &str) -> usize {
        self.holders.get(prefix).map_or(0, |it| it.fields.len())
    }

    /// The default of `field` in the holder `prefix`, if it is tuned and its holder exists.
    pub fn default_of(&self, prefix: &str, field: &str) -> Option<&dyn PartialReflect> {
        Some(
            self.holders
                .get(prefix)?
                .fields
                .get(field)?
                .default
                .as_deref()?
                .as_partial_reflect(),
        )
    }

    /// Keeps one record for a value that has several paths, such as a material that two entities
    /// share. It goes by the latest path that a preset can hold. Returns that, if `holder` has another.
    fn join_paths(&mut self, holder: &Holder) -> Option<Address> {
        let is_same = |it: &&Tuned| it.holder.as_ref().is_some_and(|it| it.is(holder));
        if self.holders.contains_key(holder.prefix()) {
            return None;
        }
        let other = self.holders.values().find(is_same)?.address.clone();
        if !holder.address.is_lasting() {
            return Some(other);
        }
        let mut tuned = self.holders.remove(&other.prefix)?;
        (tuned.address, tuned.holder) = (holder.address.clone(), Some(holder.clone()));
        tuned
            .fields
            .values_mut()
            .for_each(|it| it.change.slot.address = holder.address.clone());
        self.holders.insert(holder.prefix().into(), tuned);
        None
    }

    /// Each tuned setting that waits for its entity.
    pub fn waiting(&self) -> impl Iterator<Item = &Slot> {
        let entries = self
            .holders
            .values()
            .filter(|it| it.holder.is_none())
            .flat_map(|it| it.fields.values());
        entries.map(|it| &it.change.slot)
    }

    fn entry(&self, slot: &Slot) -> Option<&Entry> {
        self.holders
            .get(&slot.address.prefix)?
            .fields
            .get(&slot.field.name)
    }
}

impl Change {
    /// Whether a preset can hold it: its path goes by names, not by ids.
    pub fn is_lasting(&self) -> bool {
        self.slot.address.is_lasting()
    }

    /// Its setting's default, if it is tuned and its holder exists.
    pub fn default<'w>(&self, world: &'w World) -> Option<&'w dyn PartialReflect> {
        world
            .resource::<Tuning>()
            .default_of(&self.slot.address.prefix, &self.slot.field.name)
    }

    /// Says why this app may not make it, if it may not.
    pub(super) fn permit(&self, world: &World) -> Result<(), SettingError> {
        self.slot
            .holder(world)
            .map_or(Ok(()), |it| it.permit(world))
    }

    /// Writes the value and nothing more. Returns the one that it replaced.
    fn swap(&self, world: &mut World, holder: &Holder) -> Option<Arc<dyn Reflect>> {
        let (field, types) = (
            &self.slot.field,
            world.resource::<AppTypeRegistry>().clone(),
        );
        let copy = |it| concrete(it, field.info.type_id(), &types.read());
        let new = copy(self.value().or_else(|| self.default(world))?)?;
        let old = concrete(
            field.read(holder.read(world)?)?,
            field.info.type_id(),
            &types.read(),
        )?;
        parts::replace_part(
            holder.write(world)?.as_partial_reflect_mut(),
            &field.route,
            new,
        )?;
        Some(old.into())
    }

    /// Writes it without a record or a notice, and returns the change that takes it back.
    pub fn try_out(&self, world: &mut World) -> Option<Self> {
        let holder = self
            .slot
            .holder(world)
            .ok()
            .filter(|it| it.is_writable(world))?;
        Some(Self {
            slot: self.slot.clone(),
            value: Some(self.swap(world, &holder)?),
        })
    }

    /// Makes it its setting's default for a while, and returns the old default to give back. A
    /// tuned setting keeps its value.
    pub(crate) fn lend(&self, world: &mut World) -> Option<Self> {
        let holder = self.slot.holder(world).ok()?;
        rebind(world, holder.prefix(), Some(&holder));
        let tuned = world
            .resource_mut::<Tuning>()
            .into_inner()
            .holders
            .get_mut(holder.prefix());
        match tuned.and_then(|it| it.fields.get_mut(&self.slot.field.name)) {
            Some(entry) => {
                let value = std::mem::replace(&mut entry.default, self.value.clone());
                Some(Self {
                    slot: self.slot.clone(),
                    value,
                })
            }
            None => self.try_out(world),
        }
    }

    /// Writes and records it, and returns the change that takes it back.
    pub(super) fn write(&self, world: &mut World) -> Self {
        // What was tuned under a name can be reached by it, even once the name is gone.
        let known = || {
            world
                .resource::<Tuning>()
                .holders
                .get(&self.slot.address.prefix)?
                .holder
                .clone()
        };
        let holder = self
            .slot
            .holder(world)
            .ok()
            .or_else(|| known().filter(|it| it.read(world).is_some()));
        rebind(world, &self.slot.address.prefix, holder.as_ref());
        match holder
            .as_ref()
            .and_then(|it| world.resource_mut::<Tuning>().join_paths(it))
        {
            Some(address) => Self {
                slot: Slot::at(address, self.slot.field.clone()),
                value: self.value.clone(),
            }
            .record(world, holder),
            None => self.record(world, holder),
        }
    }

    fn record(&self, world: &mut World, holder: Option<Holder>) -> Self {
        let Slot { address, field, .. } = &self.slot;
        let old = holder.as_ref().and_then(|it| self.swap(world, it));
        if old.is_some() {
            world.write_message(SettingWritten(self.slot.clone()));
        }
        if world
            .resource::<SettingsRegistry>()
            .is_passing(&address.prefix)
        {
            return Self {
                slot: self.slot.clone(),
                value: old,
            };
        }

        let mut tuning = world.resource_mut::<Tuning>();
        let (back, default) = match tuning.entry(&self.slot) {
            Some(entry) => (
                old.or_else(|| entry.change.value.clone()),
                entry.default.clone(),
            ),
            None => (None, old),
        };
        let is_default = self.value().is_none_or(|value| {
            default
                .as_deref()
                .is_some_and(|it| it.reflect_partial_eq(value) == Some(true))
        });
        let tuned = tuning
            .holders
            .entry(address.prefix.clone())
            .or_insert_with(|| Tuned {
                address: address.clone(),
                holder,
                fields: BTreeMap::new(),
            });
        match is_default {
            true => tuned.fields.remove(&field.name),
            false => tuned.fields.insert(
                field.name.clone(),
                Entry {
                    change: self.clone(),
                    default,
                },
            ),
        };
        if tuned.fields.is_empty() {
            tuning.holders.remove(&address.prefix);
        }
        Self {
            slot: self.slot.clone(),
            value: back,
        }
    }
}

/// Moves the record for `prefix` to `holder`, if another held it, and writes its values there.
fn rebind(world: &mut World, prefix: &str, holder: Option<&Holder>) {
    let mut tuning = world.resource_mut::<Tuning>();
    let place = holder.map(|it| it.place);
    if tuning
        .holders
        .get(prefix)
        .is_none_or(|it| it.holder.as_ref().map(|it| it.place) == place)
    {
        return;
    }
    let outlives_entities = tuning.outlives_entities;
    let Some(Tuned {
        address,
        holder: old,
        fields,
    }) = tuning.holders.remove(prefix)
    else {
        return;
    };
    for Entry { change, default } in fields.into_values() {
        // An asset may outlive its part in the entity.
        if let Some(old) = &old {
            Change {
                slot: change.slot.clone(),
                value: default,
            }
            .swap(world, old);
        }
        if outlives_entities && address.is_lasting() {
            change.write(world);
        }
    }
}

pub(super) fn has_entries(tuning: Res<Tuning>) -> bool {
    !tuning.holders.is_empty()
}

pub(super) fn follow_entities(world: &mut World) {
    let strays = world
        .resource::<Tuning>()
        .holders
        .values()
        .filter_map(|tuned| {
            let bound = tuned.holder.as_ref().filter(|it| it.read(world).is_some());
            // An entity may take another asset while the old one lives on.
            if bound.is_some_and(|it| it.entity().is_some() || !it.address.is_lasting()) {
                return None;
            }
            let found = tuned.address.holder(world).ok().or_else(|| bound.cloned());
            let place = |it: &Option<Holder>| it.as_ref().map(|it| it.place);
            (place(&found) != place(&tuned.holder)).then(|| (tuned.address.prefix.clone(), found))
        });
    for (prefix, holder) in strays.collect::<Vec<_>>() {
        rebind(world, &prefix, holder.as_ref());
    }
}

/// Writes each tuned value again where the game has replaced it, and takes the game's as the default.
pub(crate) fn reassert(world: &mut World) {
    follow_entities(world);
    let changes: Vec<_> = world.resource::<Tuning>().changes("").cloned().collect();
    for change in changes {
        let present = change.slot.read(world).ok().zip(change.value());
        if present.is_some_and(|(present, tuned)| present.reflect_partial_eq(tuned) == Some(false))
        {
            let mut tuning = world.resource_mut::<Tuning>();
            tuning
                .holders
                .get_mut(&change.slot.address.prefix)
                .and_then(|it| it.fields.remove(&change.slot.field.name));
            change.write(world);
        }
    }
}
