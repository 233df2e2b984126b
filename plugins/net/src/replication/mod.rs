//! Copying entities from the server to its clients.
//!
//! The server packs each component into whole numbers, called lanes, and keeps an entity's recent
//! versions in the [`Ledger`]. A [`View`] knows which version its client has acknowledged, and
//! sends the difference. The client's [`Mirror`] keeps what arrived, to be applied, interpolated
//! or rolled back to.

mod apply;
mod capture;
mod codec;
mod fields;
mod flight;
mod interest;
mod interpolation;
mod layout;
mod ledger;
mod log;
mod mirror;
mod pacer;
mod packet;
mod rule;
mod section;
mod view;

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};

pub(crate) use apply::{apply_arrivals, forget_replicas};
pub(crate) use capture::{capture, server_plugin};
pub(crate) use codec::{Written, bytes_of};
pub use fields::Fields;
pub use interest::Bubble;
pub(crate) use interest::{Lookout, SightRule};
pub(crate) use interpolation::interpolate;
pub(crate) use ledger::Ledger;
pub(crate) use mirror::{Mirror, Replica};
pub(crate) use packet::{Ack, Header};
pub use rule::Replicate;
pub(crate) use rule::{Kind, Kinds};
pub(crate) use section::SectionKind;
pub use section::{Section, Viewer};
pub(crate) use view::View;

/// Marks an entity whose registered components the server copies to clients. Every
/// [`Player`](crate::Player) has it.
///
/// A client's copy gets this last, so `On<Add, Replicated>` finds it whole.
#[derive(Component, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[require(NetId)]
pub struct Replicated {
    /// Its share of a tight bandwidth, against 1 for others at the same distance.
    pub priority: f32,
    /// Whether it is sent outside a [`Bubble`] too, as one with no `Transform` always is.
    pub everywhere: bool,
    /// From how far away it is sent, if that is less than a [`Bubble`]'s radius: for things that are
    /// many and small. Infinite by default.
    pub range: f32,
}

impl Default for Replicated {
    fn default() -> Self {
        Self {
            priority: 1.0,
            everywhere: false,
            range: f32::INFINITY,
        }
    }
}

/// Names a [`Replicated`] entity in messages; it is the same on the server and on every client.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NetId(pub(crate) u32);

impl NetId {
    const SLOT_BITS: u32 = 20;
    const GENERATION_BITS: u32 = 12;
    /// The most entities that can be replicated at once.
    pub const MAX_ENTITIES: usize = 1 << Self::SLOT_BITS;

    /// Generations start at 1, so that the default id names nothing.
    fn new(slot: u32, generation: u32) -> Self {
        Self(slot | generation << Self::SLOT_BITS)
    }

    pub(crate) fn slot(self) -> u32 {
        self.0 % (1 << Self::SLOT_BITS)
    }

    fn generation(self) -> u32 {
        self.0 >> Self::SLOT_BITS
    }

    /// The id of the next entity in this slot.
    fn successor(self) -> Self {
        Self::new(
            self.slot(),
            self.generation() % ((1 << Self::GENERATION_BITS) - 2) + 1,
        )
    }
}

/// Finds this app's entity for a [`NetId`].
#[derive(Resource, Default, Clone)]
pub struct NetIndex(Arc<HashMap<NetId, Entity>>);

impl NetIndex {
    /// `None` if it is gone, or if this client does not see it.
    pub fn entity(&self, id: NetId) -> Option<Entity> {
        self.0.get(&id).copied()
    }

    /// A clone is held only while components are written, so this copies nothing.
    fn edit(&mut self) -> &mut HashMap<NetId, Entity> {
        Arc::make_mut(&mut self.0)
    }
}

/// On the server: the player whose [`Inputs`](crate::Inputs) this entity gets, and who predicts it.
/// A player's own entity needs none.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[relationship(relationship_target = Owns)]
pub struct Owner(pub Entity);

/// On the server: the entities that have this player as their [`Owner`].
#[derive(Component, Debug)]
#[relationship_target(relationship = Owner)]
pub struct Owns(Vec<Entity>);

/// On a client: an entity that the local player owns, or is.
#[derive(Component, Debug, Clone, Copy)]
pub struct Owned;

/// On a client: an entity that the [`Simulation`](crate::Simulation) moves ahead of the server.
///
/// On the server, put it on an entity that every client should predict, such as a ball.
#[derive(Component, Debug, Default, Clone, Copy)]
pub struct Predicted;
