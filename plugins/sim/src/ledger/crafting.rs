//! Recipes at work.

use super::{ContainerId, ItemId, Ledger, LedgerError, SlotId, Stack, Transaction};

impl Ledger {
    /// What the items in a crafting grid would make.
    pub fn product(&self, grid: ContainerId) -> Option<Stack> {
        let (container, kind) = self.container(grid).ok()?;
        self.catalog.product(kind.grid?, &container.slots)
    }
}

impl Transaction<'_> {
    pub(super) fn use_up(&mut self, grid: ContainerId) -> Result<Stack, LedgerError> {
        let slots = self.container(grid)?.1.slots;
        let product = self.product(grid).ok_or(LedgerError::NoRecipe)?;
        for index in 0..slots {
            // An empty cell has none to give.
            self.burn(grid.slot(index), 1).ok();
        }
        Ok(product)
    }

    /// Spends one from each cell of a grid, and puts what they make in a slot.
    pub fn craft(&mut self, grid: ContainerId, to: SlotId) -> Result<Stack, LedgerError> {
        self.attempt(|it| {
            let product = it.use_up(grid)?;
            it.add(to, product.item, product.count.get())
                .map(|()| product)
        })
    }

    /// Makes `item` with no grid, as a recipe book does: by the first recipe whose ingredients the
    /// container holds, and into that container.
    pub fn make(&mut self, item: ItemId, within: ContainerId) -> Result<Stack, LedgerError> {
        let (catalog, mut outcome) = (self.catalog.clone(), Err(LedgerError::NoRecipe));
        for recipe in catalog.recipes_for(item) {
            outcome = self.attempt(|it| {
                for like in recipe.ingredients.chunk_by(|a, b| a == b) {
                    it.spend(within, like[0], like.len() as u32)?;
                }
                it.mint(within, item, recipe.makes.count.get().into())
                    .map(|()| recipe.makes)
            });
            if outcome != Err(LedgerError::NotEnough) {
                break;
            }
        }
        outcome
    }
}
