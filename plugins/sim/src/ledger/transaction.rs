//! The steps of a transaction, and the journal that takes them back.

use std::ops::Deref;

use super::{Container, ContainerId, ItemId, KindId, Ledger, LedgerError, SlotId, Stack};

#[derive(Clone)]
pub(super) enum Undo {
    Slot(SlotId, Option<Stack>),
    Open(ContainerId),
    Close(ContainerId, KindId),
}

/// A [`Ledger`] in the middle of [`Ledger::transact`]. A step that fails has done nothing, so its
/// error may be handled and the transaction go on.
pub struct Transaction<'a>(&'a mut Ledger);

impl Deref for Transaction<'_> {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        self.0
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.roll_back(0);
    }
}

fn count_of(stack: Option<Stack>) -> u16 {
    stack.map_or(0, |it| it.count.get())
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(ledger: &'a mut Ledger) -> Self {
        Self(ledger)
    }

    pub(super) fn commit(&mut self) {
        let mut last = None;
        for undo in self.0.journal.drain(..) {
            let (Undo::Slot(SlotId { container, .. }, _)
            | Undo::Open(container)
            | Undo::Close(container, _)) = undo;
            if last.replace(container) != Some(container) {
                self.0.changed.insert(container);
            }
        }
    }

    fn roll_back(&mut self, steps_kept: usize) {
        while self.0.journal.len() > steps_kept {
            match self.0.journal.pop() {
                Some(Undo::Slot(slot, stack)) => _ = self.replace(slot, stack),
                Some(Undo::Open(id)) => _ = self.0.containers.remove(&id),
                Some(Undo::Close(id, kind)) => self.insert_empty(id, kind),
                None => {}
            }
        }
    }

    /// Does all that `work` does or, if it fails, nothing, while the transaction goes on.
    pub fn attempt<T, E>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let before = self.0.journal.len();
        work(self).inspect_err(|_| self.roll_back(before))
    }

    fn replace(&mut self, slot: SlotId, stack: Option<Stack>) -> Option<Stack> {
        let container = self
            .0
            .containers
            .get_mut(&slot.container)
            .expect("the slot was checked");
        std::mem::replace(&mut container.slots[usize::from(slot.index)], stack)
    }

    pub(super) fn write(&mut self, slot: SlotId, stack: Option<Stack>) {
        let before = self.replace(slot, stack);
        self.0.journal.push(Undo::Slot(slot, before));
    }

    fn insert_empty(&mut self, id: ContainerId, kind: KindId) {
        let slots = vec![None; self.catalog[kind].slots.into()].into();
        self.0.containers.insert(id, Container { kind, slots });
    }

    pub(super) fn read(&self, slot: SlotId) -> Result<(KindId, Option<Stack>), LedgerError> {
        let (container, _) = self.container(slot.container)?;
        let stack = container
            .slots
            .get(usize::from(slot.index))
            .ok_or(LedgerError::NoSuchPlace)?;
        Ok((container.kind, *stack))
    }

    /// Makes an empty container.
    pub fn open(&mut self, id: ContainerId, kind: KindId) -> Result<(), LedgerError> {
        self.catalog.try_kind(kind)?;
        if self.containers.contains_key(&id) {
            return Err(LedgerError::AlreadyOpen);
        }
        self.insert_empty(id, kind);
        self.0.journal.push(Undo::Open(id));
        Ok(())
    }

    /// Removes an empty container.
    pub fn close(&mut self, id: ContainerId) -> Result<(), LedgerError> {
        let (Container { kind, slots }, _) = self.container(id)?;
        if slots.iter().any(Option::is_some) {
            return Err(LedgerError::NotEmpty);
        }
        let undo = Undo::Close(id, *kind);
        self.0.journal.push(undo);
        self.0.containers.remove(&id);
        Ok(())
    }

    /// How many more of `item` a slot takes.
    pub(super) fn space(&self, slot: SlotId, item: ItemId) -> Result<u16, LedgerError> {
        let (kind, stack) = self.read(slot)?;
        match (self.catalog.limit(kind, item), stack) {
            (0, _) => Err(LedgerError::Refused),
            (_, Some(other)) if other.item != item => Ok(0),
            (limit, _) => Ok(limit.saturating_sub(count_of(stack))),
        }
    }

    pub(super) fn add(
        &mut self,
        slot: SlotId,
        item: ItemId,
        count: u16,
    ) -> Result<(), LedgerError> {
        if count > self.space(slot, item)? {
            return Err(LedgerError::NoRoom);
        } else if count > 0 {
            self.write(slot, Stack::new(item, count_of(self.stack(slot)) + count));
        }
        Ok(())
    }

    /// Creates as many of `count` as fit, topping up stacks before it takes empty slots. Returns how
    /// many did not fit.
    pub fn mint_up_to(
        &mut self,
        into: ContainerId,
        item: ItemId,
        mut count: u32,
    ) -> Result<u32, LedgerError> {
        let (container, _) = self.container(into)?;
        let limit = self.catalog.limit(container.kind, item);
        if limit == 0 {
            return Err(LedgerError::Refused);
        }
        let Ledger {
            containers,
            journal,
            ..
        } = &mut *self.0;
        let slots = &mut containers.get_mut(&into).expect("it was just found").slots;
        for wanted in [Some(item), None] {
            for (index, slot) in (0..).zip(slots.iter_mut()) {
                if count == 0 {
                    return Ok(0);
                } else if slot.map(|it| it.item) == wanted && count_of(*slot) < limit {
                    let added = count.min((limit - count_of(*slot)).into());
                    journal.push(Undo::Slot(into.slot(index), *slot));
                    *slot = Stack::new(item, count_of(*slot) + added as u16);
                    count -= added;
                }
            }
        }
        Ok(count)
    }

    /// Creates items, all of which must fit.
    pub fn mint(&mut self, into: ContainerId, item: ItemId, count: u32) -> Result<(), LedgerError> {
        self.attempt(|it| match it.mint_up_to(into, item, count)? {
            0 => Ok(()),
            _ => Err(LedgerError::NoRoom),
        })
    }

    /// Destroys so many from a slot, and returns what they were.
    pub fn burn(&mut self, from: SlotId, count: u16) -> Result<ItemId, LedgerError> {
        let stack = self.read(from)?.1.filter(|it| it.count.get() >= count);
        let Stack {
            item,
            count: before,
        } = stack.ok_or(LedgerError::NotEnough)?;
        if count > 0 {
            self.write(from, Stack::new(item, before.get() - count));
        }
        Ok(item)
    }

    /// Destroys so many of `item` from anywhere in a container, last slots first.
    pub fn spend(
        &mut self,
        from: ContainerId,
        item: ItemId,
        mut count: u32,
    ) -> Result<(), LedgerError> {
        let slots = self.container(from)?.1.slots;
        if self.count(from, item) < count {
            return Err(LedgerError::NotEnough);
        }
        for slot in (0..slots).rev().map(|it| from.slot(it)) {
            if count == 0 {
                break;
            } else if let Some(stack) = self.stack(slot).filter(|it| it.item == item) {
                let taken = count.min(stack.count.get().into());
                self.burn(slot, taken as u16)?;
                count -= taken;
            }
        }
        Ok(())
    }

    /// Moves so many from one slot to another.
    pub fn shift(&mut self, from: SlotId, to: SlotId, count: u16) -> Result<(), LedgerError> {
        self.attempt(|it| {
            it.burn(from, count)
                .and_then(|item| it.add(to, item, count))
        })
    }

    /// Exchanges what two slots hold.
    pub fn swap(&mut self, one: SlotId, other: SlotId) -> Result<(), LedgerError> {
        let stacks = [self.read(other)?.1, self.read(one)?.1];
        self.attempt(|it| {
            [one, other]
                .into_iter()
                .for_each(|slot| it.write(slot, None));
            let moves = [one, other]
                .into_iter()
                .zip(stacks)
                .take(1 + usize::from(one != other));
            let mut moves = moves.filter_map(|(slot, stack)| Some((slot, stack?)));
            moves.try_for_each(|(slot, stack)| it.add(slot, stack.item, stack.count.get()))
        })
    }

    /// Moves as much of a slot as fits into another container, and returns how many that was.
    pub fn stow(&mut self, from: SlotId, into: ContainerId) -> Result<u16, LedgerError> {
        let Some(Stack { item, count }) = self.read(from)?.1.filter(|_| from.container != into)
        else {
            return Ok(0);
        };
        let moved = count.get() - self.mint_up_to(into, item, count.get().into())? as u16;
        self.burn(from, moved).map(|_| moved)
    }

    /// Moves as much of a container as is accepted and fits into another. Returns whether all went.
    pub fn pour(&mut self, from: ContainerId, into: ContainerId) -> Result<bool, LedgerError> {
        self.container(into)?;
        for index in 0..self.container(from)?.1.slots {
            self.stow(from.slot(index), into).ok();
        }
        Ok(self.container(from)?.0.slots.iter().all(Option::is_none))
    }
}
