//! A component to whole numbers and back, behind one interface for every type.

use std::{cell::Cell, marker::PhantomData, sync::Arc};

use bevy::{
    ecs::{component::Mutable, entity::EntityMapper, system::BoxedSystem},
    prelude::*,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Fields, NetId,
    fields::{Mode, ToEntity, ToId},
};
use crate::message::encode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Written {
    Done,
    /// It names an entity that is not here, and was removed.
    Waiting,
    Unreadable,
}

/// Two states' lanes, and how far to go from the first to the second.
pub(crate) type Between<'a> = (&'a [i32], &'a [i32], f64);

pub(crate) trait Codec: Send + Sync {
    /// Overwrites `words`, which for fields is already of the right length.
    fn pack(&self, entity: EntityRef, exact: bool, ids: ToId, words: &mut Vec<i32>) -> Option<()>;

    fn write(
        &self,
        entity: &mut EntityWorldMut,
        words: &[i32],
        exact: bool,
        entities: ToEntity,
    ) -> Written;

    /// A server's system that copies changes into the ledger.
    fn watcher(self: Arc<Self>, kind: usize, width: usize) -> BoxedSystem;

    /// A client's system that blends the component, if it can be blended.
    fn blender(self: Arc<Self>, _kind: usize) -> Option<BoxedSystem> {
        None
    }

    /// Writes the lanes of a state between two others.
    fn blend(&self, _between: Between, _lanes: &mut [i32]) {}
}

pub(super) struct FieldCodec<C, F> {
    pub describe: F,
    pub of: PhantomData<fn(C)>,
}

impl<C: Clone, F: Fn(&mut C, &mut Fields)> FieldCodec<C, F> {
    #[inline(always)]
    pub fn pack_value(&self, value: &C, exact: bool, ids: ToId, lanes: &mut [i32]) {
        (self.describe)(
            &mut value.clone(),
            &mut Fields::new(Mode::Pack(lanes, ids), exact),
        );
    }

    #[inline]
    pub fn unpack(
        &self,
        value: &mut C,
        (from, to, blend): Between,
        exact: bool,
        entities: ToEntity,
    ) {
        let mode = Mode::Unpack {
            from,
            to,
            blend,
            entities,
        };
        (self.describe)(value, &mut Fields::new(mode, exact));
    }
}

impl<C, F> Codec for FieldCodec<C, F>
where
    C: Component<Mutability = Mutable> + Clone + Default,
    F: Fn(&mut C, &mut Fields) + Send + Sync + 'static,
{
    fn pack(&self, entity: EntityRef, exact: bool, ids: ToId, words: &mut Vec<i32>) -> Option<()> {
        self.pack_value(entity.get()?, exact, ids, words);
        Some(())
    }

    fn write(
        &self,
        entity: &mut EntityWorldMut,
        words: &[i32],
        exact: bool,
        entities: ToEntity,
    ) -> Written {
        let mut value = entity.get::<C>().cloned().unwrap_or_default();
        self.unpack(&mut value, (words, words, 1.0), exact, entities);
        match entity.get_mut::<C>() {
            Some(mut held) => *held = value,
            None => drop(entity.insert(value)),
        }
        Written::Done
    }

    fn watcher(self: Arc<Self>, kind: usize, width: usize) -> BoxedSystem {
        super::capture::field_watcher(kind, width, move |value: &C, exact, ids, lanes| {
            self.pack_value(value, exact, ids, lanes);
        })
    }

    fn blender(self: Arc<Self>, kind: usize) -> Option<BoxedSystem> {
        Some(super::interpolation::blender(
            kind,
            move |value: &mut C, between, exact, entities| {
                self.unpack(value, between, exact, entities);
            },
        ))
    }

    fn blend(&self, between: Between, lanes: &mut [i32]) {
        let mut value = C::default();
        self.unpack(&mut value, between, false, &stand_in);
        self.pack_value(&value, false, &stood_for, lanes);
    }
}

/// An entity that is only a way to carry `id` through a component's own serialization.
fn stand_in(id: NetId) -> Option<Entity> {
    Entity::from_raw_u32(id.0)
}

fn stood_for(entity: Entity) -> Option<NetId> {
    Some(NetId(entity.index_u32()))
}

pub(super) struct WholeCodec<C>(pub PhantomData<fn(C)>);

struct MapWith<F>(F);

impl<F: Fn(Entity) -> Option<Entity>> EntityMapper for MapWith<F> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0(source).unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

impl<C: Component + Clone + Serialize + DeserializeOwned> Codec for WholeCodec<C> {
    fn pack(&self, entity: EntityRef, _: bool, ids: ToId, words: &mut Vec<i32>) -> Option<()> {
        let mut value = entity.get::<C>()?.clone();
        C::map_entities(
            &mut value,
            &mut MapWith(|it| stand_in(ids(it).unwrap_or_default())),
        );
        *words = words_of(&encode(&value));
        Some(())
    }

    fn write(
        &self,
        entity: &mut EntityWorldMut,
        words: &[i32],
        _: bool,
        entities: ToEntity,
    ) -> Written {
        let Ok(mut value) = postcard::from_bytes::<C>(&bytes_of(words)) else {
            return Written::Unreadable;
        };
        let is_waiting = Cell::new(false);
        let find = |it| {
            let found = stood_for(it).and_then(entities);
            is_waiting.set(is_waiting.get() || found.is_none());
            found
        };
        C::map_entities(&mut value, &mut MapWith(find));
        if is_waiting.get() {
            entity.remove::<C>();
            return Written::Waiting;
        }
        entity.insert(value);
        Written::Done
    }

    fn watcher(self: Arc<Self>, _: usize, _: usize) -> BoxedSystem {
        super::capture::whole_watcher::<C>()
    }
}

/// Bytes as words, padded with zeros, which postcard leaves unread.
pub(crate) fn words_of(bytes: &[u8]) -> Vec<i32> {
    let word = |four: &[u8]| {
        four.iter()
            .rfold(0, |word, &byte| word << 8 | i32::from(byte))
    };
    bytes.chunks(4).map(word).collect()
}

pub(crate) fn bytes_of(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|it| it.to_le_bytes()).collect()
}
