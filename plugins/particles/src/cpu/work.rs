//! One force's share of a pass, over one chunk of blocks.

use bevy::prelude::default;
use fearless_simd::{Simd, prelude::*};

use super::{
    around::View,
    block::Block,
    lanes::{LANES, Row, Wide, set_lanes, with_lanes},
    search::Lists,
};
use crate::{
    Change, Force,
    force::{NOTES, Stage, settle},
    hits::Blow,
    plan::{Plan, Tally},
    solids::Solids,
    store::{JointTable, Record},
    trails::TrailField,
};

pub(super) type NoteRows = [Row; NOTES];
/// A block's change of velocity, and of position.
pub(super) type ChangeRows = [[Row; 3]; 2];

const NO_NOTES: NoteRows = [[0.0; LANES]; NOTES];

/// What every thread reads in a pass.
pub(super) struct Shared<'a> {
    pub plan: &'a Plan,
    pub blocks: &'a [Block],
    /// For each block, the notes of each force that takes any.
    pub notes: &'a [NoteRows],
    pub noting_forces: usize,
    /// The image in which neighbours need no wrapping. Once particles may have crossed a seam, none.
    pub home: usize,
    pub slots: &'a [u32],
    pub joints: &'a JointTable,
    pub records: &'a [Record],
    pub solids: &'a Solids,
    pub trail: &'a TrailField,
    pub seed: u32,
}

impl Shared<'_> {
    /// The place among a block's notes of a force that takes none.
    pub const NOT_NOTING: usize = usize::MAX / 2;

    #[inline(always)]
    pub fn notes_of(&self, block: usize, force: usize) -> &NoteRows {
        self.notes
            .get(block * self.noting_forces + force)
            .unwrap_or(&NO_NOTES)
    }
}

/// What a chunk reports after a step.
#[derive(Default)]
pub(crate) struct Outcome {
    /// By particle index.
    pub died: Vec<u32>,
    /// By joint record.
    pub broken: Vec<u32>,
    /// Each with its tally's number.
    pub tallies: Vec<(usize, Tally)>,
    pub blows: Vec<Blow>,
}

pub(crate) struct Work<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) first_block: usize,
    pub(super) lists: &'a Lists,
    pub(super) notes_at: usize,
    pub(super) first_tally: usize,
    pub(super) outcome: &'a mut Outcome,
    /// What the stage writes: the notes of all forces, or the changes and then the blocks.
    pub(super) notes: &'a mut [NoteRows],
    pub(super) changes: &'a mut [ChangeRows],
    pub(super) after: &'a mut [Block],
}

impl Work<'_> {
    pub fn run(&mut self, force: &impl Force, stage: Stage) {
        let is_3d = self.shared.plan.is_3d;
        // One function a stage, as each is a hot loop that wants all the registers.
        match stage {
            Stage::Measure => with_lanes!(is_3d, lanes => self.note::<_, _, true>(lanes, force)),
            Stage::Survey => with_lanes!(is_3d, lanes => self.note::<_, _, false>(lanes, force)),
            Stage::Push => with_lanes!(is_3d, lanes => self.act::<_, _, true>(lanes, force)),
            Stage::Constrain => with_lanes!(is_3d, lanes => self.act::<_, _, false>(lanes, force)),
            Stage::Correct => with_lanes!(is_3d, lanes => self.correct(lanes, force)),
        }
    }

    #[inline(always)]
    fn view<S: Simd, const IS_3D: bool>(
        &mut self,
        lanes: Wide<S, IS_3D>,
        at: usize,
    ) -> View<'_, S, IS_3D> {
        View {
            lanes,
            shared: self.shared,
            block: &self.shared.blocks[self.first_block + at],
            block_at: self.first_block + at,
            near: self.lists.of(at),
            notes_at: self.notes_at,
            next_tally: self.first_tally,
            outcome: self.outcome,
        }
    }

    #[inline(always)]
    fn note<S: Simd, const IS_3D: bool, const BEFORE_MOVE: bool>(
        &mut self,
        lanes: Wide<S, IS_3D>,
        force: &impl Force,
    ) {
        let (step, stride) = (self.shared.plan.step, self.shared.noting_forces);
        for at in 0..self.notes.len() / stride {
            let mut view = self.view(lanes, at);
            let me = view.block.body(lanes, &NO_NOTES, step);
            let mut notes = me.notes;
            match BEFORE_MOVE {
                true => force.measure(&me, &mut view, &mut notes),
                false => force.survey(&me, &mut view, &mut notes),
            }
            for (row, note) in self.notes[at * stride + self.notes_at]
                .iter_mut()
                .zip(notes)
            {
                *row = note.value.to_array();
            }
        }
    }

    #[inline(always)]
    fn act<S: Simd, const IS_3D: bool, const BEFORE_MOVE: bool>(
        &mut self,
        lanes: Wide<S, IS_3D>,
        force: &impl Force,
    ) {
        let step = self.shared.plan.step;
        for at in 0..self.changes.len() {
            let notes = self.shared.notes_of(self.first_block + at, self.notes_at);
            let mut view = self.view(lanes, at);
            let (me, mut change) = (
                view.block.body(lanes, notes, step),
                Change::none(lanes, step.dt),
            );
            match BEFORE_MOVE {
                true => force.push(&me, &mut view, &mut change),
                false => force.constrain(&me, &mut view, &mut change),
            }
            let [velocity, position] = &mut self.changes[at];
            lanes.store_vector(lanes.load_vector(velocity) + change.velocity, velocity);
            lanes.store_vector(lanes.load_vector(position) + change.position, position);
        }
    }

    #[inline(always)]
    fn correct<S: Simd, const IS_3D: bool>(&mut self, lanes: Wide<S, IS_3D>, force: &impl Force) {
        for at in 0..self.after.len() {
            let mut me = self.after[at].body(lanes, &NO_NOTES, self.shared.plan.step);
            let mut view = self.view(lanes, at);
            me.is_pinned = lanes.load(&view.block.mass).lt(0.0);
            force.correct(&mut me, &mut view);
            self.after[at].store(&me);
        }
    }

    /// Writes the blocks with their changes made. If corrections follow, they settle later.
    #[inline(always)]
    pub(super) fn make_changes<S: Simd, const IS_3D: bool>(
        &mut self,
        lanes: Wide<S, IS_3D>,
        seconds: f32,
        settles: bool,
    ) {
        let (step, blocks) = (
            self.shared.plan.step,
            &self.shared.blocks[self.first_block..],
        );
        for ((block, after), rows) in blocks.iter().zip(&mut *self.after).zip(&mut *self.changes) {
            let before = block.body(lanes, &NO_NOTES, step);
            let (mut me, mut change) = (before, Change::none(lanes, step.dt));
            (change.velocity, change.position) =
                (lanes.load_vector(&rows[0]), lanes.load_vector(&rows[1]));
            change.apply(&mut me, seconds);
            if settles {
                settle(&before, &mut me);
            }
            after.store(&me);
            (after.size, after.index, *rows) = (block.size, block.index, default());
        }
    }

    /// Follows the corrections, and notes who died of them.
    #[inline(always)]
    pub(super) fn settle<S: Simd, const IS_3D: bool>(&mut self, lanes: Wide<S, IS_3D>) {
        let (step, blocks) = (
            self.shared.plan.step,
            &self.shared.blocks[self.first_block..],
        );
        for (block, after) in blocks.iter().zip(&mut *self.after) {
            let mut me = after.body(lanes, &NO_NOTES, step);
            me.mass = lanes.load(&after.mass);
            settle(&block.body(lanes, &NO_NOTES, step), &mut me);
            // Seeing one place read and written, the compiler would use masked stores, which are slow.
            std::hint::black_box(&mut *after).store(&me);
            let died = block.living(lanes) & !after.living(lanes);
            if died != 0 {
                self.outcome
                    .died
                    .extend(set_lanes(died).map(|lane| block.index[lane]));
            }
        }
    }
}
