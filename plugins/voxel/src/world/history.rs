//! The last bulk edits, and how one is taken back.

use std::collections::VecDeque;

use super::{EditError, VoxelWorld, bulk::SectionPos};
use crate::{BlockId, Blocks, ColumnPos, Section};

const MAX_EDITS: usize = 64;
const MAX_BYTES: usize = 128 << 20;

/// One section, either side of an edit.
pub(super) struct Replaced {
    pub at: SectionPos,
    pub before: Section,
    pub after: Section,
}

/// What one bulk edit did.
#[derive(Default)]
pub(super) struct BulkEdit {
    /// Column by column.
    pub sections: Vec<Replaced>,
    /// How many blocks changed.
    pub changed: usize,
}

impl BulkEdit {
    pub fn columns(&self) -> impl Iterator<Item = ColumnPos> {
        let stacks = self.sections.chunk_by(|a, b| a.at.column == b.at.column);
        stacks.map(|stack| stack[0].at.column)
    }

    fn bytes(&self) -> usize {
        let sections = self.sections.iter();
        sections
            .map(|it| it.before.bytes() + it.after.bytes())
            .sum()
    }
}

/// Each edit with its bytes, the newest last.
#[derive(Default)]
pub(super) struct History(VecDeque<(BulkEdit, usize)>);

impl History {
    /// Forgets older edits to make room. The newest is kept whatever its size.
    pub fn remember(&mut self, edit: BulkEdit) {
        let bytes = edit.bytes();
        let is_full = |edits: &VecDeque<(_, usize)>| {
            edits.len() == MAX_EDITS
                || edits.iter().map(|it| it.1).sum::<usize>() + bytes > MAX_BYTES
        };
        while is_full(&self.0) && self.0.pop_front().is_some() {}
        self.0.push_back((edit, bytes));
    }
}

/// What [`VoxelWorld::undo`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Undone {
    /// The blocks that were put back.
    pub restored: usize,
    /// The blocks that were left, because they had been replaced again since.
    pub kept: usize,
}

impl VoxelWorld {
    /// The columns that must be loaded for the next [`Self::undo`].
    pub fn columns_to_undo(&self) -> impl Iterator<Item = ColumnPos> {
        (self.history.0.back().into_iter()).flat_map(|(edit, _)| edit.columns())
    }

    /// Takes back the last [`Self::fill`] or [`Self::place`] that is not undone yet, of the last 64.
    /// A block that has been replaced since stays as it is.
    pub fn undo(&mut self) -> Result<Undone, EditError> {
        self.check_loaded(self.columns_to_undo())?;
        let (edit, _) = (self.history.0.pop_back()).ok_or(EditError::NothingToUndo)?;
        let (blocks, mut kept) = (self.blocks.clone(), 0);
        let sections = edit.sections.iter().map(|it| it.at);
        let reversal = self.rewrite(sections, |index, _, cells| {
            let Replaced { before, after, .. } = &edit.sections[index];
            let (before, after) = (before.to_cells(), after.to_cells());
            for ((cell, &before), &after) in cells.iter_mut().zip(&before).zip(&after) {
                if before == after || before == *cell {
                    continue;
                }
                match still_stands(&blocks, after, *cell) {
                    true => *cell = before,
                    false => kept += 1,
                }
            }
        });
        let restored = reversal.changed;
        Ok(Undone { restored, kept })
    }
}

/// Whether `now` is what an edit `put` there, though a door has been opened or water has run in.
fn still_stands(blocks: &Blocks, put: BlockId, now: BlockId) -> bool {
    put == now
        || !blocks.is_paint(put) && blocks.base(put) == blocks.base(now)
        || !blocks[put].collides && blocks[now].is_liquid()
}
