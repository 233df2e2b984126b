//! The server's record of every replicated entity's recent versions, shared by all clients.

use std::{collections::VecDeque, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    NetId,
    interest::Grid,
    layout::{Identity, Layout, Shape},
};
use crate::BitWriter;

/// Versions kept of each entity. A client whose baseline is older is sent the entity afresh.
const DEPTH: u32 = 64;

/// What the public or the owner sees of one entity.
#[derive(Default)]
pub(super) struct Face {
    pub layout: Arc<Layout>,
    /// The lanes being gathered, and then a ring of versions.
    lanes: Vec<i32>,
    /// For each part, if any is sent whole.
    pub wholes: Vec<Vec<i32>>,
    /// Wraps, and runs on through every entity that takes this slot.
    pub version: u32,
    /// How many versions the ring holds, and where the newest is.
    kept: u32,
    newest: u32,
    /// The newest version only says that the entity has stopped changing.
    pub is_resting: bool,
}

impl Face {
    /// Forgets every version, so that no client's baseline is used again.
    pub fn reshape(&mut self, layout: Arc<Layout>) {
        let has_wholes = layout.parts.iter().any(|it| it.is_whole);
        self.wholes = vec![Vec::new(); if has_wholes { layout.parts.len() } else { 0 }];
        self.lanes = vec![0; layout.width()];
        (self.layout, self.kept, self.newest) = (layout, 0, DEPTH - 1);
    }

    /// Where `kind` is gathered, and whether unrounded.
    #[inline]
    pub fn gathering(&mut self, kind: usize) -> Option<(&mut [i32], bool)> {
        let (_, part) = self.layout.part(kind)?;
        Some((&mut self.lanes[part.lanes.clone()], part.is_exact))
    }

    pub fn gather_whole(&mut self, kind: usize, words: Vec<i32>) {
        if let Some((place, part)) = self.layout.part(kind) {
            let count = &mut self.lanes[part.lanes.start];
            if *count == 0 || self.wholes[place] != words {
                // Zero is what an introduction starts from.
                *count = count.wrapping_add(1).max(1);
                self.wholes[place] = words;
            }
        }
    }

    #[inline]
    fn ring(&self, age: u32) -> &[i32] {
        let width = self.layout.width();
        let start = (1 + self.newest.wrapping_sub(age) % DEPTH) as usize * width;
        &self.lanes[start..start + width]
    }

    /// Makes a version of what was gathered if it differs, and one more when it has ceased to.
    #[inline]
    fn commit(&mut self) {
        let width = self.layout.width();
        let is_same = self.kept > 0 && self.ring(0).iter().zip(&self.lanes).all(|(a, b)| a == b);
        if is_same && self.is_resting {
            return;
        }
        self.is_resting = is_same;
        self.version = self.version.wrapping_add(1);
        self.newest = (self.newest + 1) % DEPTH;
        if self.kept < DEPTH {
            self.kept += 1;
            self.lanes.extend_from_within(..width);
        } else {
            self.lanes
                .copy_within(..width, (1 + self.newest as usize) * width);
        }
    }

    #[inline]
    pub fn keeps(&self, version: u32) -> bool {
        self.version.wrapping_sub(version) < self.kept
    }

    /// Writes the newest version against `base`, which it keeps, or else introduces the entity.
    #[inline]
    pub fn write(&self, identity: Identity, base: Option<u32>, out: &mut BitWriter) {
        let (layout, newest) = (&self.layout, self.ring(0));
        match base {
            Some(base) => {
                let base = self.ring(self.version.wrapping_sub(base));
                layout.write_changes(base, newest, &self.wholes, out);
            }
            None => {
                layout.write_introduction(identity, out);
                layout.write_changes(&vec![0; newest.len()], newest, &self.wholes, out);
            }
        }
    }
}

pub(super) struct Entry {
    pub entity: Entity,
    pub identity: Identity,
    pub public: Face,
    /// Empty without an owner.
    pub private: Face,
    /// Whether it is in [`Ledger::stirred`].
    is_stirred: bool,
}

/// What every view reads of every entity near it, kept small.
#[derive(Clone, Copy)]
pub(super) struct Glance {
    pub position: Vec3,
    pub priority: f32,
    /// Of the public face.
    pub version: u32,
    /// A bit for each sight rule that applies.
    pub rules: u32,
    pub owner: Option<Entity>,
    pub is_live: bool,
    pub is_placed: bool,
    pub is_predicted: bool,
}

impl Glance {
    const VACANT: Self = Self {
        position: Vec3::ZERO,
        priority: 0.0,
        version: 0,
        rules: 0,
        owner: None,
        is_live: false,
        is_placed: false,
        is_predicted: false,
    };
}

/// A set of slots.
#[derive(Default)]
pub(super) struct Slots(pub Vec<u64>);

impl Slots {
    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.0
            .get(slot as usize / 64)
            .is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    pub fn set(&mut self, slot: u32, is_in: bool) {
        let word = slot as usize / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] = self.0[word] & !(1 << (slot % 64)) | u64::from(is_in) << (slot % 64);
    }

    /// Those that are not in `other`.
    pub fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        self.0.iter().enumerate().flat_map(|(at, word)| {
            let mut left = word & !other.0.get(at).unwrap_or(&0);
            std::iter::from_fn(move || {
                let bit = (left != 0).then(|| left.trailing_zeros())?;
                left &= left - 1;
                Some(at as u32 * 64 + bit)
            })
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct Ledger {
    pub(super) entries: Vec<Entry>,
    pub(super) glances: Vec<Glance>,
    pub(super) live: Slots,
    /// Those that no bubble leaves out.
    pub(super) unplaced: Slots,
    /// Built when a bubble first needs it after a capture.
    pub(super) grid: Grid,
    pub(super) codes: super::packet::Codes,
    /// Entities whose set of components may have changed.
    pub(super) misshapen: Vec<Entity>,
    /// Slots that were written to, or have yet to come to rest.
    stirred: Vec<u32>,
    vacant: VecDeque<u32>,
    layouts: HashMap<Shape, Arc<Layout>>,
}

impl Ledger {
    /// `None` when every slot is taken.
    pub(super) fn admit(&mut self, entity: Entity) -> Option<NetId> {
        let slot = self.vacant.pop_front().or_else(|| {
            let slot =
                (self.entries.len() < NetId::MAX_ENTITIES).then_some(self.entries.len())? as u32;
            self.glances.push(Glance::VACANT);
            self.entries.push(Entry {
                entity,
                identity: Identity {
                    id: NetId::new(slot, 0),
                    player: None,
                },
                public: default(),
                private: default(),
                is_stirred: false,
            });
            Some(slot)
        })?;
        let entry = &mut self.entries[slot as usize];
        (entry.entity, entry.identity.id) = (entity, entry.identity.id.successor());
        Some(entry.identity.id)
    }

    pub(super) fn dismiss(&mut self, id: NetId) {
        let slot = id.slot();
        let empty = self.layout(Shape::default(), &[]);
        if let Some(entry) = self.entry(id) {
            entry.public.reshape(empty.clone());
            entry.private.reshape(empty);
            self.glances[slot as usize] = Glance::VACANT;
            self.live.set(slot, false);
            self.unplaced.set(slot, false);
            self.vacant.push_back(slot);
        }
    }

    /// The entry of `id`, which will be looked at in the next commit.
    #[inline]
    pub(super) fn entry(&mut self, id: NetId) -> Option<&mut Entry> {
        let entry = (self.entries.get_mut(id.slot() as usize)).filter(|it| it.identity.id == id)?;
        if !std::mem::replace(&mut entry.is_stirred, true) {
            self.stirred.push(id.slot());
        }
        Some(entry)
    }

    pub(super) fn layout(&mut self, shape: Shape, kinds: &[super::Kind]) -> Arc<Layout> {
        let new = |shape: &Shape| Arc::new(Layout::new(shape.clone(), kinds));
        self.layouts.entry(shape).or_insert_with_key(new).clone()
    }

    pub fn is_backed_up(&self) -> bool {
        self.misshapen.len() > 1 << 16
    }

    pub(super) fn commit(&mut self) {
        self.stirred.retain(|&slot| {
            let (entry, glance) = (
                &mut self.entries[slot as usize],
                &mut self.glances[slot as usize],
            );
            entry.public.commit();
            glance.version = entry.public.version;
            entry.is_stirred = !entry.public.is_resting;
            if glance.owner.is_some() {
                entry.private.commit();
                entry.is_stirred |= !entry.private.is_resting;
            }
            entry.is_stirred
        });
        self.grid.is_built = false;
        self.codes.start_round(self.entries.len());
    }
}
