//! The server's record of every replicated entity's recent versions, shared by all clients.

use std::{collections::VecDeque, num::NonZero, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use smallvec::{SmallVec, smallvec};

use super::{
    NetId,
    interest::Grid,
    layout::{Identity, Layout, Shape},
    log::{Log, Version},
};

/// What the public or the owner sees of one entity.
#[derive(Default)]
pub(super) struct Face {
    pub layout: Arc<Layout>,
    /// As last gathered, which after a commit is the newest version.
    pub lanes: SmallVec<[i32; 10]>,
    /// For each part, if any is sent whole.
    pub wholes: Box<[Vec<i32>]>,
    pub version: Version,
    /// Its first version in this layout, once there is one.
    since: Option<NonZero<Version>>,
    has_changed: bool,
    /// The newest version only says that the entity has stopped changing.
    pub is_resting: bool,
}

impl Face {
    /// Disowns every version, so that no client's baseline is used again.
    pub fn reshape(&mut self, layout: Arc<Layout>) {
        let has_wholes = layout.parts.iter().any(|it| it.is_whole);
        *self = Self {
            wholes: vec![Vec::new(); if has_wholes { layout.parts.len() } else { 0 }].into(),
            lanes: smallvec![0; layout.width()],
            layout,
            has_changed: true,
            ..default()
        };
    }

    /// Has `pack` write the lanes of `kind`, unrounded if told so, into `scratch`, and keeps them.
    #[inline]
    pub fn gather(
        &mut self,
        kind: usize,
        scratch: &mut [i32],
        pack: impl FnOnce(bool, &mut [i32]),
    ) {
        if let Some((_, part)) = self.layout.part(kind) {
            pack(part.is_exact, scratch);
            for (lane, &packed) in self.lanes[part.lanes.clone()].iter_mut().zip(&*scratch) {
                self.has_changed |= std::mem::replace(lane, packed) != packed;
            }
        }
    }

    pub fn gather_whole(&mut self, kind: usize, words: Vec<i32>) {
        if let Some((place, part)) = self.layout.part(kind) {
            let count = &mut self.lanes[part.lanes.start];
            if *count == 0 || self.wholes[place] != words {
                // Zero is what an introduction starts from.
                *count = count.wrapping_add(1).max(1);
                (self.wholes[place], self.has_changed) = (words, true);
            }
        }
    }

    /// Makes a version of what was gathered if it differs, and one more when it has ceased to.
    #[inline]
    fn commit(&mut self, log: &mut Log) {
        if self.has_changed || !self.is_resting {
            self.is_resting = !std::mem::take(&mut self.has_changed);
            self.version = log.push(&self.lanes);
            self.since = self.since.or(NonZero::new(self.version));
        }
    }

    /// The lanes of one of its versions in this layout, if they are still known.
    #[inline]
    pub fn recall<'a>(&'a self, version: Version, log: &'a Log) -> Option<&'a [i32]> {
        match version {
            _ if version < self.since?.get() => None,
            _ if version == self.version => Some(&self.lanes),
            _ => log.get(version, self.lanes.len()),
        }
    }
}

pub(super) struct Entry {
    pub entity: Entity,
    pub identity: Identity,
    pub public: Face,
    /// If it has an owner.
    pub private: Option<Box<Face>>,
    /// Whether it is in [`Ledger::stirred`].
    is_stirred: bool,
}

impl Entry {
    #[inline]
    pub fn face(&self, owned: bool) -> &Face {
        self.private
            .as_deref()
            .filter(|_| owned)
            .unwrap_or(&self.public)
    }
}

/// What every view reads of every entity near it, kept small.
#[derive(Clone, Copy)]
pub(super) struct Glance {
    pub position: Vec3,
    pub priority: f32,
    pub range: f32,
    /// Of the public face.
    pub version: Version,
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
        range: 0.0,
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
    pub(super) log: Log,
    pub(super) live: Slots,
    /// Those that no bubble leaves out.
    pub(super) unplaced: Slots,
    /// Built when a bubble first needs it after a capture.
    /// The second holds what has a range of its own, so that a wide bubble need not walk past it.
    pub(super) grids: [Grid; 2],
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
            entry.public.reshape(empty);
            entry.private = None;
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

    pub(super) fn commit(&mut self, clients: usize) {
        self.log.start_capture();
        self.stirred.retain(|&slot| {
            let (entry, glance) = (
                &mut self.entries[slot as usize],
                &mut self.glances[slot as usize],
            );
            entry.public.commit(&mut self.log);
            glance.version = entry.public.version;
            entry.is_stirred = !entry.public.is_resting;
            if let Some(private) = &mut entry.private {
                private.commit(&mut self.log);
                entry.is_stirred |= !private.is_resting;
            }
            entry.is_stirred
        });
        self.grids.iter_mut().for_each(|it| it.is_built = false);
        self.codes.start_round(self.entries.len());
        self.codes.is_shared = clients > 1;
    }
}
