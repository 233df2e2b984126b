//! Items in containers. Only [`Transaction::mint`], [`Transaction::burn`] and recipes change how many
//! there are.

mod catalog;
mod clicks;
mod crafting;
mod forecast;
mod records;
mod spec;
mod transaction;

use std::{
    collections::{BTreeSet, HashMap},
    num::NonZeroU16,
    sync::Arc,
};

use bevy::{platform::hash::RandomState, prelude::*};
use serde::{Deserialize, Serialize};

pub use self::{
    catalog::{Catalog, ItemId, KindId},
    clicks::SlotClick,
    forecast::Forecast,
    records::{Contents, Record},
    spec::{CatalogSpec, ContainerKind, Item, RecipeSpec},
    transaction::Transaction,
};

/// Names a container. The game chooses the numbers, such as from a player or a block's position.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContainerId(pub u64);

impl ContainerId {
    /// One of its slots, counted from 0.
    pub fn slot(self, index: u16) -> SlotId {
        SlotId {
            container: self,
            index,
        }
    }
}

/// Names a slot.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SlotId {
    /// Whose it is.
    pub container: ContainerId,
    /// Counted from 0, along each row in turn.
    pub index: u16,
}

/// What a slot holds.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stack {
    /// Of what.
    pub item: ItemId,
    /// How many.
    pub count: NonZeroU16,
}

impl Stack {
    /// `None` for a count of 0, which is an empty slot.
    pub fn new(item: ItemId, count: u16) -> Option<Self> {
        NonZeroU16::new(count).map(|count| Self { item, count })
    }
}

/// Why a transaction did nothing.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum LedgerError {
    /// The catalog has no item or kind of container with this key.
    #[error("there is no `{0:.80}`")]
    Unknown(String),
    /// No such container is open, or it has no such slot.
    #[error("there is no such container or slot")]
    NoSuchPlace,
    /// A container already has that id.
    #[error("the container is already open")]
    AlreadyOpen,
    /// Closing it would lose items.
    #[error("the container is not empty")]
    NotEmpty,
    /// A rule of the container forbids it.
    #[error("that does not go there")]
    Refused,
    /// It would not all fit.
    #[error("there is no room")]
    NoRoom,
    /// There is less than was asked for.
    #[error("there is not enough")]
    NotEnough,
    /// No recipe fits.
    #[error("that makes nothing")]
    NoRecipe,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Container {
    kind: KindId,
    slots: Box<[Option<Stack>]>,
}

/// Every container of a game, or on a client those that it is shown.
#[derive(Resource, Clone)]
pub struct Ledger {
    catalog: Arc<Catalog>,
    containers: HashMap<ContainerId, Container, RandomState>,
    changed: BTreeSet<ContainerId>,
    /// Kept between transactions for its memory.
    journal: Vec<transaction::Undo>,
}

impl Ledger {
    /// One without containers.
    pub fn new(catalog: impl Into<Arc<Catalog>>) -> Self {
        Self {
            catalog: catalog.into(),
            containers: default(),
            changed: default(),
            journal: default(),
        }
    }

    /// Its items, kinds of container and recipes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// Does all that `work` does, or nothing if it fails or panics.
    pub fn transact<T, E>(
        &mut self,
        work: impl FnOnce(&mut Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut transaction = Transaction::begin(self);
        work(&mut transaction).inspect(|_| transaction.commit())
    }

    /// What an open container holds.
    pub fn slots(&self, container: ContainerId) -> Option<&[Option<Stack>]> {
        Some(&self.containers.get(&container)?.slots)
    }

    /// The kind of a container, if it is open.
    pub fn kind_of(&self, container: ContainerId) -> Option<KindId> {
        Some(self.containers.get(&container)?.kind)
    }

    /// What a slot holds, if it exists and is not empty.
    pub fn stack(&self, slot: SlotId) -> Option<Stack> {
        *self.slots(slot.container)?.get(usize::from(slot.index))?
    }

    /// How many of `item` a container holds.
    pub fn count(&self, container: ContainerId, item: ItemId) -> u32 {
        let stacks = self.slots(container).unwrap_or_default().iter().flatten();
        stacks
            .filter(|it| it.item == item)
            .map(|it| u32::from(it.count.get()))
            .sum()
    }

    /// How many of `item` there are in all. It looks in every container.
    pub fn total(&self, item: ItemId) -> u64 {
        self.containers
            .keys()
            .map(|&it| u64::from(self.count(it, item)))
            .sum()
    }

    /// The containers that transactions have changed, opened or closed since the last call. Save
    /// their [records](Self::record) in one write, and no crash can split a transaction.
    pub fn take_changed(&mut self) -> BTreeSet<ContainerId> {
        std::mem::take(&mut self.changed)
    }

    fn container(&self, id: ContainerId) -> Result<(&Container, &ContainerKind), LedgerError> {
        let container = self.containers.get(&id).ok_or(LedgerError::NoSuchPlace)?;
        Ok((container, &self.catalog[container.kind]))
    }
}
