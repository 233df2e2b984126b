//! The one place where settings are written, and the record of what differs from the defaults.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use super::{
    Change, Holder, SettingError, SettingsRegistry, Slot,
    holder::{Address, named_entities},
    is_under, parts,
    value::concrete,
};

/// Names that may be searched in a frame, on average, for an entity that a tuned setting waits for.
const NAMES_A_FRAME: usize = 4000;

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
        let Slot { address, field, .. } = &self.slot;
        let holder = self.slot.holder(world).ok();
        rebind(world, &address.prefix, holder.as_ref());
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
    let is_kept = |it: &Tuned| tuning.outlives_entities && it.address.is_lasting();
    let is_kept = tuning.holders.get(prefix).is_some_and(is_kept);
    let moved = tuning.holders.remove(prefix).filter(|_| is_kept);
    for entry in moved.into_iter().flat_map(|it| it.fields.into_values()) {
        entry.change.write(world);
    }
}

pub(super) fn has_entries(tuning: Res<Tuning>) -> bool {
    !tuning.holders.is_empty()
}

pub(super) fn follow_entities(world: &mut World, mut frames_to_skip: Local<usize>) {
    let may_search = *frames_to_skip == 0;
    *frames_to_skip = frames_to_skip.saturating_sub(1);
    let strays = world
        .resource::<Tuning>()
        .holders
        .values()
        .filter(|tuned| match &tuned.holder {
            Some(holder) => holder.read(world).is_none(),
            None => may_search,
        });
    let strays: Vec<_> = strays.map(|it| it.address.clone()).collect();
    if may_search && !strays.is_empty() {
        *frames_to_skip = strays.len() * named_entities(world, None).count() / NAMES_A_FRAME;
    }
    for address in strays {
        let holder = address.holder(world).ok();
        rebind(world, &address.prefix, holder.as_ref());
    }
}
