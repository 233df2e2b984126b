//! Containers as they are saved and sent.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use super::{Container, ContainerId, KindId, Ledger, LedgerError, Stack};

/// A container for a save. It goes by keys, so a later catalog may be in another order.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Record {
    kind: String,
    /// Each with its slot.
    stacks: Vec<(u16, String, NonZeroU16)>,
}

/// A container for a client that has the same catalog.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Contents(KindId, Box<[Option<Stack>]>);

impl Ledger {
    /// `None` if the container is not open.
    pub fn record(&self, id: ContainerId) -> Option<Record> {
        let (container, kind) = self.container(id).ok()?;
        let stacks = (0..).zip(&container.slots).filter_map(|(index, stack)| {
            stack.map(|it| (index, self.catalog[it.item].key.clone(), it.count))
        });
        Some(Record {
            kind: kind.key.clone(),
            stacks: stacks.collect(),
        })
    }

    /// Opens a saved container, which does not count as a change. If the catalog's rules have
    /// tightened, its stacks stay as they were. If it has fewer slots, the stacks past its end move
    /// to empty ones. Nothing is ever left out: an unknown key or too little room is an error.
    pub fn load(&mut self, id: ContainerId, record: &Record) -> Result<(), LedgerError> {
        if self.containers.contains_key(&id) {
            return Err(LedgerError::AlreadyOpen);
        }
        let kind = self.catalog.kind(&record.kind)?;
        let (mut slots, mut homeless) = (vec![None; self.catalog[kind].slots.into()], Vec::new());
        for (index, key, count) in &record.stacks {
            let stack = Some(Stack {
                item: self.catalog.item(key)?,
                count: *count,
            });
            match slots.get_mut(usize::from(*index)) {
                Some(slot @ None) => *slot = stack,
                _ => homeless.push(stack),
            }
        }
        let mut empty = slots.iter_mut().filter(|it| it.is_none());
        for stack in homeless {
            *empty.next().ok_or(LedgerError::NoRoom)? = stack;
        }
        self.containers.insert(
            id,
            Container {
                kind,
                slots: slots.into(),
            },
        );
        Ok(())
    }

    /// Takes a container out of memory, as when its player leaves, without counting that as a change.
    /// Save its record in the same write as the other [changes](Self::take_changed).
    pub fn unload(&mut self, id: ContainerId) -> Option<Record> {
        let record = self.record(id)?;
        self.containers.remove(&id);
        self.changed.remove(&id);
        Some(record)
    }

    /// `None` if the container is not open.
    pub fn contents(&self, id: ContainerId) -> Option<Contents> {
        self.containers
            .get(&id)
            .map(|it| Contents(it.kind, it.slots.clone()))
    }

    pub(super) fn mirror(
        &mut self,
        id: ContainerId,
        contents: Option<Contents>,
    ) -> Result<(), LedgerError> {
        let Some(Contents(kind, slots)) = contents else {
            self.containers.remove(&id);
            return Ok(());
        };
        let is_known = slots
            .iter()
            .flatten()
            .all(|it| self.catalog.has_item(it.item));
        if !is_known || slots.len() != usize::from(self.catalog.try_kind(kind)?.slots) {
            return Err(LedgerError::Refused);
        }
        self.containers.insert(id, Container { kind, slots });
        Ok(())
    }
}
