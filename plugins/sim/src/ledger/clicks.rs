//! What a player's clicks on an inventory screen do.

use serde::{Deserialize, Serialize};

use super::{ContainerId, LedgerError, SlotId, Transaction};

/// A click, as a client sends it. Any value is safe to apply, but it is the server's to check that
/// the player may reach its [containers](Self::containers).
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlotClick {
    /// Lifts, puts down, merges or swaps a stack. In a grid it puts down one.
    Primary(SlotId),
    /// Lifts half of a stack, or puts down one.
    Secondary(SlotId),
    /// Moves as much of a stack as fits to another container.
    Send(SlotId, ContainerId),
    /// Takes what a grid makes onto the cursor.
    Craft(ContainerId),
    /// Crafts into a container for as long as the grid makes the same thing and it fits.
    CraftAll(ContainerId, ContainerId),
}

impl SlotClick {
    /// Those that it touches, besides the cursor.
    pub fn containers(self) -> [ContainerId; 2] {
        match self {
            Self::Primary(slot) | Self::Secondary(slot) => [slot.container; 2],
            Self::Send(slot, into) => [slot.container, into],
            Self::Craft(grid) => [grid; 2],
            Self::CraftAll(grid, into) => [grid, into],
        }
    }
}

impl Transaction<'_> {
    /// Applies a player's click. `cursor` is the slot that follows their pointer, which is theirs
    /// alone and is saved like any other.
    pub fn click(&mut self, cursor: SlotId, click: SlotClick) -> Result<(), LedgerError> {
        match click {
            SlotClick::Primary(slot) | SlotClick::Secondary(slot) if slot == cursor => Ok(()),
            SlotClick::Primary(slot) => self.handle(cursor, slot, false),
            SlotClick::Secondary(slot) => self.handle(cursor, slot, true),
            SlotClick::Send(_, into) | SlotClick::CraftAll(_, into)
                if self.container(into)?.1.take_only =>
            {
                Err(LedgerError::Refused)
            }
            SlotClick::Send(slot, into) => self.stow(slot, into).map(drop),
            SlotClick::Craft(grid) => self.craft(grid, cursor).map(drop),
            // It could feed itself for ever.
            SlotClick::CraftAll(grid, into) if grid == into => Err(LedgerError::Refused),
            SlotClick::CraftAll(grid, into) => {
                let wanted = self.product(grid);
                let once = |it: &mut Self| {
                    let product = it.use_up(grid)?;
                    it.mint(into, product.item, product.count.get().into())
                };
                self.attempt(once)?;
                while self.product(grid) == wanted && self.attempt(once).is_ok() {}
                Ok(())
            }
        }
    }

    fn handle(
        &mut self,
        cursor: SlotId,
        slot: SlotId,
        is_partial: bool,
    ) -> Result<(), LedgerError> {
        let ((_, held), (kind, there)) = (self.read(cursor)?, self.read(slot)?);
        let (is_take_only, is_grid) = (
            self.catalog[kind].take_only,
            self.catalog[kind].grid.is_some(),
        );
        let (from, to, stack, most) = match (held, there) {
            (None, None) => return Ok(()),
            (None, Some(it)) if is_partial => (slot, cursor, it, it.count.get().div_ceil(2)),
            (None, Some(it)) => (slot, cursor, it, u16::MAX),
            (Some(held), Some(it)) if is_take_only && held.item == it.item => {
                (slot, cursor, it, u16::MAX)
            }
            (Some(_), _) if is_take_only => return Err(LedgerError::Refused),
            (Some(held), Some(it)) if held.item != it.item => return self.swap(cursor, slot),
            (Some(it), _) if is_partial || is_grid => (cursor, slot, it, 1),
            (Some(it), _) => (cursor, slot, it, u16::MAX),
        };
        match self.space(to, stack.item)?.min(most).min(stack.count.get()) {
            0 => Err(LedgerError::NoRoom),
            count => self.shift(from, to, count),
        }
    }
}
