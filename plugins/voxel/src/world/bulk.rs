//! Edits of many blocks at once, made a section at a time.

use bevy::prelude::*;

use super::{
    ColumnLoaded, EditError, VoxelWorld,
    edit::columns_between,
    history::{BulkEdit, Replaced},
};
use crate::{
    BlockId, ColumnPos, Section, Voxel, VoxelModel,
    coords::{SIDE, VOLUME, cell_of},
    storage::CellMask,
};

/// Where a section is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct SectionPos {
    pub column: ColumnPos,
    /// In sections.
    pub height: usize,
}

impl SectionPos {
    /// Its block with the lowest coordinates.
    pub fn origin(self) -> IVec3 {
        self.column.origin().with_y((self.height * SIDE) as i32)
    }
}

/// What [`VoxelWorld::place`] did.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Placed {
    /// The model's voxels other than air.
    pub blocks: usize,
    /// Its colours that became the nearest paint, because the world has no room for more.
    pub approximated_colours: usize,
}

/// These write no [`BlockChanged`](super::BlockChanged), but a [`ColumnLoaded`] for each column
/// that they change. Light follows from the task pool. [`Self::undo`] takes them back.
impl VoxelWorld {
    /// Puts `block` everywhere in the box with these opposite corners, both included, and returns
    /// how many blocks changed. All of the box must be loaded.
    pub fn fill(
        &mut self,
        corner: IVec3,
        opposite: IVec3,
        block: BlockId,
    ) -> Result<usize, EditError> {
        let (first, last) = (corner.min(opposite), corner.max(opposite));
        self.check_box(first, last)?;
        self.check_id(block)?;
        Ok(self.draw_rows(first, last, |_, row| row.fill(block)))
    }

    /// Puts `model` in the world with its lowest corner at `corner`. All of its box must be loaded.
    /// Its colours become [paints](Self::paint), and its empty cells leave the world as it is.
    pub fn place(&mut self, model: &VoxelModel, corner: IVec3) -> Result<Placed, EditError> {
        let last = model.last_cell_from(corner);
        self.check_box(corner, last)?;
        let census = model.census();
        for (voxel, _) in census.iter().flatten() {
            if let Voxel::Block(block) = *voxel {
                self.check_id(block)?;
            }
        }

        let mut placed = Placed::default();
        let blocks = census.into_iter().map(|kind| {
            let (voxel, count) = kind?;
            let block = self.block_for(voxel);
            if matches!(voxel, Voxel::Colour(colour) if self.blocks.painted(colour).is_none()) {
                placed.approximated_colours += 1;
            }
            placed.blocks += if block == BlockId::AIR { 0 } else { count };
            Some(block)
        });
        let blocks: Vec<_> = blocks.collect();
        self.draw_rows(corner, last, |start, row| {
            for (cell, &number) in row.iter_mut().zip(model.numbers_from(start - corner)) {
                *cell = blocks[usize::from(number)].unwrap_or(*cell);
            }
        });
        Ok(placed)
    }

    /// Has `draw` change each run of a box along X, given with the position of its first cell.
    /// Returns how many blocks changed.
    fn draw_rows(
        &mut self,
        first: IVec3,
        last: IVec3,
        draw: impl Fn(IVec3, &mut [BlockId]),
    ) -> usize {
        let heights = first.y as usize / SIDE..=last.y as usize / SIDE;
        let sections = columns_between(first, last)
            .flat_map(|column| (heights.clone()).map(move |height| SectionPos { column, height }));
        let edit = self.rewrite(sections, |_, section, cells| {
            let from = first.max(section.origin());
            let to = last.min(section.origin() + (SIDE as i32 - 1));
            for y in from.y..=to.y {
                for start in (from.z..=to.z).map(|z| IVec3::new(from.x, y, z)) {
                    draw(
                        start,
                        &mut cells[cell_of(start)..=cell_of(start.with_x(to.x))],
                    );
                }
            }
        });
        let changed = edit.changed;
        self.history.remember(edit);
        changed
    }

    /// Has `draw` change the cells of each of `sections`, which come column by column. It is also
    /// told the section's place in that list.
    pub(super) fn rewrite(
        &mut self,
        sections: impl Iterator<Item = SectionPos>,
        mut draw: impl FnMut(usize, SectionPos, &mut [BlockId; VOLUME]),
    ) -> BulkEdit {
        let mut edit = BulkEdit::default();
        for (index, at) in sections.enumerate() {
            let Some(slot) = self.columns.get_mut(&at.column) else {
                continue;
            };
            let section = &mut slot.blocks.sections_mut()[at.height];
            let old = section.to_cells();
            let mut new = old;
            draw(index, at, &mut new);
            let changed = differences(&old, &new);
            let Some((first, last)) = bounds_of(&changed) else {
                continue;
            };
            let after = Section::from_cells(&new);
            let before = std::mem::replace(section, after.clone());
            let rows = changed.as_flattened().iter();
            edit.changed += rows.map(|it| it.count_ones() as usize).sum::<usize>();
            edit.sections.push(Replaced { at, before, after });
            self.note_edit(at.origin() + first, at.origin() + last);
            if let Some(disturbed) = &mut self.disturbed {
                disturbed.sections.push((at, changed));
            }
        }
        for column in edit.columns() {
            self.spoil_light_round(column);
            self.loaded.push(ColumnLoaded(column));
        }
        edit
    }
}

fn differences(old: &[BlockId; VOLUME], new: &[BlockId; VOLUME]) -> CellMask {
    let mut mask = CellMask::default();
    let rows = old
        .as_chunks::<SIDE>()
        .0
        .iter()
        .zip(new.as_chunks::<SIDE>().0);
    for (bits, (old, new)) in mask.as_flattened_mut().iter_mut().zip(rows) {
        *bits = (0..SIDE).fold(0, |bits, x| bits | u16::from(old[x] != new[x]) << x);
    }
    mask
}

/// The least and greatest corner of the cells of `mask`, if it has any.
fn bounds_of(mask: &CellMask) -> Option<(IVec3, IVec3)> {
    let rows = mask.as_flattened().iter().zip(0..).filter(|it| *it.0 != 0);
    let spans = rows.map(|(bits, row)| {
        let at = |x: u32| IVec3::new(x as i32, row / SIDE as i32, row % SIDE as i32);
        (at(bits.trailing_zeros()), at(bits.ilog2()))
    });
    spans.reduce(|all, span| (all.0.min(span.0), all.1.max(span.1)))
}
