//! The CPU runtime: blocks of eight particles on SIMD lanes, and chunks of blocks on threads.
//!
//! A pass reads one copy of the particles and writes the other, and chunks are a fixed size, so no
//! result depends on the number of threads.

mod around;
mod block;
mod giants;
mod joints;
mod lanes;
mod search;
mod sort;
mod work;

use std::sync::Arc;

use bevy::prelude::*;
use rayon::prelude::*;

pub(crate) use work::{Outcome, Work};

use self::{
    block::Block,
    giants::Giants,
    lanes::{LANES, with_lanes},
    search::{Lists, Search},
    sort::Cells,
    work::{ChangeRows, NoteRows, Shared},
};
use crate::{
    force::Stage,
    grid::Grid,
    plan::{Pass, Phase, Plan},
    solids::Solids,
    store::{Edit, JointTable, Motion, NONE, Record},
    trails::TrailField,
};

/// Blocks that a thread takes at a time.
const CHUNK: usize = 32;

/// The threads on which systems step on the CPU. By default there is one for each core, started when
/// first needed; insert your own to change that.
///
/// They are not Bevy's, whose workers sleep between a step's many short passes.
#[derive(Resource, Clone)]
pub struct ParticleThreads(pub(crate) Arc<rayon::ThreadPool>);

impl ParticleThreads {
    /// So many threads, or with zero, one for each core.
    ///
    /// # Panics
    /// If the system refuses to start them.
    pub fn new(count: usize) -> Self {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .thread_name(|at| format!("particles {at}"));
        Self(Arc::new(pool.build().expect("threads can be started")))
    }
}

/// What a step reads besides the particles.
pub(crate) struct Inputs<'a> {
    pub plan: &'a Plan,
    pub joints: &'a JointTable,
    pub records: &'a [Record],
    pub solids: &'a Solids,
    pub seed: u32,
}

/// What a chunk keeps from pass to pass.
#[derive(Default)]
struct Scratch {
    lists: Lists,
    changes: Vec<ChangeRows>,
    outcome: Outcome,
}

#[derive(Default)]
pub(crate) struct Runtime {
    blocks: Vec<Block>,
    spare: Vec<Block>,
    notes: Vec<NoteRows>,
    scratch: Vec<Scratch>,
    cells: Cells,
    /// The slot of each index, or [`NONE`]. Empty once a sort has moved them.
    slots: Vec<u32>,
    /// Slots from here on are free.
    slots_used: usize,
    pub trail: TrailField,
}

impl Runtime {
    /// Each particle's index and motion, with the dead that have yet to be sorted out.
    pub fn motions(&self) -> impl Iterator<Item = (u32, Motion)> {
        let lanes = self
            .blocks
            .iter()
            .flat_map(|block| (0..LANES).map(|lane| (block.index[lane], block.get(lane))));
        lanes.filter(|(index, _)| *index != NONE)
    }

    pub fn edit(&mut self, edits: &[Edit], indices: usize) {
        if edits.is_empty() {
            return;
        }
        self.find_slots(indices);
        for edit in edits {
            let slot = &mut self.slots[edit.index as usize];
            if *slot == NONE {
                *slot = self.slots_used as u32;
                self.slots_used += 1;
                self.blocks
                    .resize(self.slots_used.div_ceil(LANES), Block::EMPTY);
            }
            let (block, lane) = (
                &mut self.blocks[*slot as usize / LANES],
                *slot as usize % LANES,
            );
            let mut motion = block.get(lane);
            Edit::apply(edit.fields, &edit.motion, &mut motion);
            block.set(lane, edit.index, motion);
        }
    }

    fn find_slots(&mut self, indices: usize) {
        let is_stale = self.slots.is_empty();
        self.slots.resize(indices, NONE);
        if is_stale {
            let held = self.blocks.iter().flat_map(|it| it.index).zip(0..);
            held.filter(|(index, _)| *index != NONE)
                .for_each(|(index, slot)| self.slots[index as usize] = slot);
        }
    }

    /// Takes one substep, and returns what each chunk reports. It must run on [`ParticleThreads`].
    pub fn step(&mut self, inputs: &Inputs) -> impl Iterator<Item = Outcome> {
        for phase in &inputs.plan.phases {
            self.run_phase(inputs, phase);
        }
        self.scratch
            .iter_mut()
            .map(|it| std::mem::take(&mut it.outcome))
    }

    fn run_phase(&mut self, inputs: &Inputs, phase: &Phase) {
        let (plan, count) = (inputs.plan, inputs.records.len() as u32);
        // Rows are padded to whole blocks, so there must not be too many for the particles.
        let grid = (phase.reach > 0.0).then(|| {
            Grid::fit(
                plan,
                phase.reach,
                count,
                (count * 4).max(1024),
                (count / 16).max(16),
            )
        });
        if let Some(grid) = &grid {
            self.cells
                .sort(grid, plan.is_3d, &mut self.blocks, &mut self.spare);
            std::mem::swap(&mut self.blocks, &mut self.spare);
            self.slots_used = self.blocks.len() * LANES;
            self.slots.clear();
        }
        let giants = if phase.giant_scale > 0.0 {
            plan.extents.giants.as_slice()
        } else {
            &[]
        };
        if plan.needs.joints || !giants.is_empty() {
            self.find_slots(count as usize);
        }
        let slots = giants.iter().map(|&it| self.slots[it as usize]);
        let slots: Vec<_> = slots
            .filter(|&it| it != NONE)
            .map(|it| it as usize)
            .collect();
        let giants = (!slots.is_empty()).then_some(Giants {
            plan,
            slots: &slots,
            scale: phase.giant_scale,
        });
        let chunks = self.blocks.len().div_ceil(CHUNK);
        self.scratch
            .resize_with(chunks.max(self.scratch.len()), default);
        self.scratch.iter_mut().for_each(|it| it.lists.forget());
        self.spare.resize(self.blocks.len(), Block::EMPTY);

        let first = &plan.passes[phase.order[0]];
        let noting = if first.stage.takes_notes() {
            first.forces.as_slice()
        } else {
            &[]
        };
        self.notes
            .resize(self.blocks.len() * noting.len(), default());
        for &pass in &phase.order {
            self.run_pass(inputs, grid.as_ref(), giants, noting, &plan.passes[pass]);
        }
    }

    fn run_pass(
        &mut self,
        inputs: &Inputs,
        grid: Option<&Grid>,
        giants: Option<Giants>,
        noting: &[(usize, usize)],
        pass: &Pass,
    ) {
        let Inputs {
            plan,
            joints,
            records,
            solids,
            seed,
        } = *inputs;
        let (read_notes, written_notes): (&[_], &mut [_]) = match pass.stage.takes_notes() {
            true => (&[], &mut self.notes),
            false => (&self.notes, &mut []),
        };
        let shifts = &search::shifts(grid.and_then(|it| it.period).unwrap_or_default());
        let (blocks, slots, trail, cells) = (&self.blocks, &self.slots, &self.trail, &self.cells);
        let noting_forces = noting.len();
        let may_have_crossed = grid.is_some_and(|it| it.period.is_some())
            && matches!(pass.stage, Stage::Survey | Stage::Constrain);
        let shared = &Shared {
            plan,
            blocks,
            notes: read_notes,
            noting_forces,
            home: if may_have_crossed {
                usize::MAX
            } else {
                search::HOME
            },
            slots,
            joints,
            records,
            solids,
            trail,
            seed,
        };
        let crowd_limit = plan.crowd_limit as usize;
        let search = grid.map(|grid| Search {
            grid,
            cells,
            blocks,
            shifts,
            crowd_limit,
            seed,
            giants,
        });

        let run_chunk =
            |chunk: usize, scratch: &mut Scratch, notes: &mut [NoteRows], after: &mut [Block]| {
                let Scratch {
                    lists,
                    changes,
                    outcome,
                } = scratch;
                let own = chunk * CHUNK..blocks.len().min((chunk + 1) * CHUNK);
                if let Some(search) = search.as_ref().filter(|_| !lists.is_searched()) {
                    with_lanes!(plan.is_3d, lanes => lists.search(lanes, search, own.clone()));
                }
                changes.resize(own.len(), default());
                let first_block = own.start;
                let work = Work {
                    shared,
                    first_block,
                    lists,
                    notes_at: 0,
                    first_tally: 0,
                    outcome,
                    notes,
                    changes,
                    after,
                };
                run_forces(work, pass, noting);
                lists.trim();
            };
        let scratch = self.scratch.par_iter_mut().enumerate();
        if pass.stage.takes_notes() {
            (scratch.zip(written_notes.par_chunks_mut(CHUNK * noting_forces)))
                .for_each(|((chunk, scratch), notes)| run_chunk(chunk, scratch, notes, &mut []));
        } else {
            (scratch.zip(self.spare.par_chunks_mut(CHUNK)))
                .for_each(|((chunk, scratch), after)| run_chunk(chunk, scratch, &mut [], after));
            std::mem::swap(&mut self.blocks, &mut self.spare);
        }
    }
}

fn run_forces(mut work: Work, pass: &Pass, noting: &[(usize, usize)]) {
    let plan = work.shared.plan;
    let run = |work: &mut Work, stage: Stage, forces: &[(usize, usize)]| {
        for &(force, first_tally) in forces {
            let notes_at = noting.iter().position(|it| it.0 == force);
            (work.notes_at, work.first_tally) =
                (notes_at.unwrap_or(Shared::NOT_NOTING), first_tally);
            plan.forces[force].run(stage, work);
        }
    };
    run(&mut work, pass.stage, &pass.forces);
    if pass.stage.takes_notes() {
        return;
    }
    let (seconds, is_corrected) = (plan.travel_time(pass.stage), !pass.corrections.is_empty());
    with_lanes!(plan.is_3d, lanes => work.make_changes(lanes, seconds, !is_corrected));
    if is_corrected {
        run(&mut work, Stage::Correct, &pass.corrections);
        with_lanes!(plan.is_3d, lanes => work.settle(lanes));
    }
}
