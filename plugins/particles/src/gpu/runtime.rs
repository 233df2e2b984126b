//! One system on the GPU: the batches that edit it and step it.

use std::sync::{Arc, atomic::Ordering};

use bevy::{
    prelude::*,
    render::{
        render_resource::{Buffer, BufferInitDescriptor, BufferUsages},
        renderer::RenderDevice,
    },
};
use crossbeam_channel::Receiver;

use super::{
    batch::{Batch, Command, Part, Reply},
    buffers::{Buffers, allocate, make_room},
    graph::Link,
    job::{Job, TILE},
    program::Kernel,
};
use crate::{
    ParticleFault, Particles,
    force::{Stage, trace::Over},
    grid::Grid,
    plan::{Pass, Phase, Plan},
    store::{Edit, NONE},
};

/// With this many batches waiting, as for a shader, a system's time stands still.
const MAX_BACKLOG: usize = 64;
/// Edits in one dispatch: half of what any GPU can bind.
const MAX_EDITS: usize = 1 << 20;
/// Strips of scratch that a sort takes, that anchors take, and that neighbour lists take.
const SORT_STRIPS: u32 = 3;
const ANCHOR_STRIPS: u32 = 3;
const LIST_STRIPS: u32 = 21;

/// What is needed to write a batch.
pub(super) struct Tools<'a> {
    pub device: &'a RenderDevice,
    pub fixed: Handle<Shader>,
}

impl Tools<'_> {
    pub fn kernel(&self, entry: &'static str) -> Kernel {
        let has_subgroups = self.device.features().contains(wgpu::Features::SUBGROUP);
        Kernel {
            shader: self.fixed.clone(),
            entry,
            flags: has_subgroups.then_some("SUBGROUPS").into_iter().collect(),
        }
    }
}

#[derive(PartialEq, Eq)]
pub(super) enum Life {
    Running,
    /// Its particles are wanted elsewhere.
    Retiring,
    /// They are on their way.
    Leaving,
}

pub(crate) struct Runtime {
    /// That of the `Particles` that it holds.
    pub serial: u64,
    pub buffers: Buffers,
    pub fault: Option<ParticleFault>,
    /// Slots in use. They hold each index below this, in some order.
    pub count: u32,
    /// Steps whose blows on bodies have yet to come back.
    pub steps_unheard: u32,
    pub(super) life: Life,
    pub(super) link: Arc<Link>,
    pub(super) replies: Receiver<Reply>,
    /// Whether a step since the last reaping could have killed or broken something.
    pub(super) may_have_losses: bool,
    spare: Buffer,
    starts: Buffer,
    scratch: Buffer,
    /// Whether the particles are in `spare`, in the middle of a step.
    is_flipped: bool,
    /// `None` until the slots are numbered.
    slots_are_fresh: Option<bool>,
}

impl Runtime {
    pub fn new(device: &RenderDevice, particles: &Particles) -> Result<Self, ParticleFault> {
        let (sender, replies) = crossbeam_channel::unbounded();
        Ok(Self {
            serial: particles.serial,
            buffers: Buffers::new(device, particles.capacity())?,
            fault: None,
            count: 0,
            steps_unheard: 0,
            life: Life::Running,
            link: Arc::new(Link {
                replies: sender,
                is_compiling: true.into(),
            }),
            replies,
            may_have_losses: false,
            spare: allocate(device, 0)?,
            starts: allocate(device, 0)?,
            scratch: allocate(device, 0)?,
            is_flipped: false,
            slots_are_fresh: None,
        })
    }

    pub fn capacity(&self) -> u32 {
        self.buffers.capacity
    }

    /// Has its particles read back, after which it is dropped.
    pub fn retire(&mut self) {
        if self.life == Life::Running {
            self.life = Life::Retiring;
        }
    }

    /// How many batches the render world has yet to run.
    fn backlog(&self) -> usize {
        Arc::strong_count(&self.link) - 1
    }

    /// Whether the render world is keeping up.
    pub fn takes_work(&self) -> bool {
        self.backlog() < MAX_BACKLOG
    }

    pub fn can_step(&self) -> bool {
        self.life == Life::Running && self.takes_work()
    }

    pub(super) fn is_compiling(&self) -> bool {
        self.backlog() > 0 && self.link.is_compiling.load(Ordering::Relaxed)
    }

    /// The strips of scratch that `plan` cannot do without.
    pub(super) fn least_strips(plan: &Plan) -> u32 {
        let sorts = plan.phases.iter().any(|it| it.reach > 0.0);
        let anchors = plan.phases.get(1).is_some_and(|it| it.reach > 0.0);
        (plan.note_count() as u32).max(SORT_STRIPS * u32::from(sorts))
            + ANCHOR_STRIPS * u32::from(anchors)
    }

    /// The buffers for a pass that reads the particles and writes the other copy, or else in place.
    pub(super) fn bound(&self, in_place: bool) -> [&Buffer; 8] {
        let Buffers {
            motion,
            words,
            looks,
            tables,
            trail,
            ..
        } = &self.buffers;
        let (before, after) = if self.is_flipped != in_place {
            (&self.spare, motion)
        } else {
            (motion, &self.spare)
        };
        [
            before,
            after,
            &self.starts,
            words,
            &self.scratch,
            looks,
            tables,
            trail,
        ]
    }

    pub(super) fn refresh_slots(&mut self, tools: &Tools, batch: &mut Batch) {
        let (entry, threads) = match self.slots_are_fresh.replace(true) {
            Some(true) => return,
            Some(false) => ("find_slots", self.count),
            None => ("number_slots", self.capacity()),
        };
        let job = batch.job(&self.buffers.job(self.count), &[]);
        batch.dispatch(tools.kernel(entry), self.bound(true), job, threads);
    }

    pub(super) fn edit(&mut self, tools: &Tools, batch: &mut Batch, edits: &mut Vec<Edit>) {
        // Those past a lowered capacity can only be removals.
        edits.retain(|it| it.index < self.capacity());
        for edits in edits.chunks(MAX_EDITS) {
            self.refresh_slots(tools, batch);
            self.count = edits
                .iter()
                .map(|it| it.index + 1)
                .fold(self.count, u32::max);
            let staged = tools.device.create_buffer_with_data(&BufferInitDescriptor {
                label: Some("particle edits"),
                contents: bytemuck::cast_slice(edits),
                usage: BufferUsages::STORAGE,
            });
            let (job, mut bound) = (
                batch.job(&self.buffers.job(self.count), &[]),
                self.bound(true),
            );
            bound[0] = &staged;
            batch.dispatch(tools.kernel("apply_edits"), bound, job, edits.len() as u32);
        }
    }

    /// Writes one fixed step. `shaders` has one for each pass of the plan, and `seeds` one for each
    /// substep.
    pub(super) fn step(
        &mut self,
        tools: &Tools,
        batch: &mut Batch,
        plan: &Plan,
        shaders: &[Handle<Shader>],
        seeds: &[u32],
    ) -> Result<(), ParticleFault> {
        let (capacity, limit) = (
            u64::from(self.capacity()),
            super::buffer_limit(tools.device) / 4,
        );
        let (least, mut job) = (Self::least_strips(plan), self.buffers.job(self.count));
        let searches_twice = |phase: &Phase| {
            phase
                .order
                .iter()
                .filter(|&&it| searches(&plan.passes[it]))
                .count()
                > 1
        };
        let keeps_lists = plan.phases.iter().any(searches_twice)
            && u64::from(least + LIST_STRIPS) * capacity <= limit;
        make_room(
            &mut self.scratch,
            tools.device,
            u64::from(least + LIST_STRIPS * u32::from(keeps_lists)) * capacity,
        )?;
        if plan.passes.iter().any(reads_others) {
            let cells = Job::padded_cells(Job::max_cells(self.capacity()));
            make_room(&mut self.spare, tools.device, capacity * 8)?;
            make_room(
                &mut self.starts,
                tools.device,
                (cells + cells / TILE * 4).into(),
            )?;
        }
        batch.write(&self.buffers.tables, job.rows_at, &plan.needs.rows);
        job.set_plan(plan);
        job.lists_at = least * self.capacity();

        let grids = plan.phases.iter().map(|phase| {
            let cells = Job::max_cells(self.count);
            (phase.reach > 0.0).then(|| Grid::fit(plan, phase.reach, self.count, cells, cells))
        });
        let grids: Vec<_> = grids.collect();
        for &seed in seeds {
            for (number, (phase, grid)) in plan.phases.iter().zip(&grids).enumerate() {
                (job.seed, job.giant_scale) = (seed, phase.giant_scale);
                job.anchors_at = if number == 1 && grid.is_some() {
                    (least - ANCHOR_STRIPS) * self.capacity()
                } else {
                    NONE
                };
                grid.inspect(|grid| job.set_grid(grid));
                let at = batch.job(&job, &plan.needs.values);
                if grid.is_some() {
                    self.sort(tools, batch, at, job.cell_count);
                }
                if plan.needs.joints || phase.giant_scale > 0.0 {
                    self.refresh_slots(tools, batch);
                }
                self.run_passes(
                    batch,
                    at,
                    plan,
                    phase,
                    shaders,
                    keeps_lists && searches_twice(phase),
                );
            }
        }
        if std::mem::take(&mut self.is_flipped) {
            for first in [0, self.capacity() * 4] {
                let from = Part::words(&self.spare, first, self.count * 4);
                batch.commands.push(Command::Copy {
                    from,
                    to: self.buffers.motion.clone(),
                });
            }
        }
        self.leave_trails(tools, batch, job.seed);

        self.may_have_losses |= plan.needs.kills || plan.needs.joints;
        Ok(())
    }

    fn sort(&mut self, tools: &Tools, batch: &mut Batch, job: u32, cells: u32) {
        for (entry, threads) in [
            ("count", self.count),
            ("add_up_tiles", cells / 16),
            ("find_starts", cells / 16),
            ("scatter", self.count),
        ] {
            batch.dispatch(tools.kernel(entry), self.bound(false), job, threads);
        }
        (self.is_flipped, self.slots_are_fresh) = (!self.is_flipped, Some(false));
    }

    fn run_passes(
        &mut self,
        batch: &mut Batch,
        job: u32,
        plan: &Plan,
        phase: &Phase,
        shaders: &[Handle<Shader>],
        keeps_lists: bool,
    ) {
        let (mut has_moved, mut has_lists) = (false, false);
        for &at in &phase.order {
            let pass = &plan.passes[at];
            let (moves, lists) = (!pass.stage.takes_notes(), keeps_lists && searches(pass));
            let in_place = !reads_others(pass);
            let flags = [
                ("IS_3D", plan.is_3d),
                ("WRAPS", plan.step.domain.is_some_and(|it| it.wraps)),
                ("HAS_GIANTS", phase.giant_scale > 0.0 && searches(pass)),
                ("IN_PLACE", in_place),
                ("COPIES_THE_DEAD", moves && !in_place),
                ("HAS_MOVED", has_moved && searches(pass)),
                ("WRITES_LIST", lists && !has_lists),
                ("READS_LIST", lists && has_lists),
            ];
            let flags = flags
                .into_iter()
                .filter_map(|(name, is_set)| is_set.then_some(name))
                .collect();
            batch.dispatch(
                Kernel {
                    shader: shaders[at].clone(),
                    entry: "run_forces",
                    flags,
                },
                self.bound(in_place),
                job,
                self.count,
            );
            self.is_flipped ^= moves && !in_place;
            (has_moved, has_lists) = (
                has_moved || pass.stage == Stage::Constrain,
                has_lists || lists,
            );
        }
    }

    fn leave_trails(&mut self, tools: &Tools, batch: &mut Batch, seed: u32) {
        let Some((trails, mut at)) = self.buffers.trails else {
            return;
        };
        let ((reach, weights), cells) = (trails.kernel(), trails.len() as u32);
        let job = Job {
            seed,
            ..self.buffers.job(self.count)
        };
        for axis in trails.axes() {
            let head = [
                axis as f32,
                reach as f32,
                if axis == 0 { trails.kept } else { 1.0 },
                0.0,
            ];
            let job = batch.job(
                &Job {
                    trail_at: at,
                    ..job
                },
                &[&head[..], &weights].concat(),
            );
            batch.dispatch(tools.kernel("fade"), self.bound(true), job, cells);
            at = cells - at;
        }
        let job = batch.job(
            &Job {
                trail_at: at,
                ..job
            },
            &trails
                .ink
                .map_or([-1.0; 4], |it| it.map(|part| f32::from(part) / 255.0)),
        );
        batch.dispatch(tools.kernel("mark"), self.bound(true), job, self.count);
        self.buffers.trails = Some((trails, at));
    }
}

fn searches(pass: &Pass) -> bool {
    pass.trace.loops.iter().any(|it| it.over.searches())
}

fn reads_others(pass: &Pass) -> bool {
    pass.trace
        .loops
        .iter()
        .any(|it| !matches!(it.over, Over::Rows { .. }))
}
