//! The GPU runtime. Particles stay on the GPU; the main world writes down what to do to them, and
//! the render graph does it.

mod batch;
mod buffers;
mod graph;
mod job;
mod program;
mod raw;
mod readback;
mod runtime;
mod volume;

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    render::{
        RenderApp,
        renderer::{RenderAdapterInfo, RenderDevice},
    },
};
use playfield_core::prelude::*;

pub use raw::RawWgsl;
pub(crate) use {
    batch::Batch,
    buffers::{Buffers, Rooms, allocate},
    graph::{Queue, dispatch},
    runtime::Runtime,
    volume::Volume,
};

use self::{
    batch::{Reply, Route},
    program::Programs,
    runtime::{Life, Tools},
};
use crate::{
    ParticleFault, ParticleStatus, ParticleSystem, Particles,
    engine::{Engine, RuntimeSystems, count_step, next_seed},
    force::registry::ForceKinds,
    hits::Blow,
    plan::{MAX_TALLIES, Plan, read_tally},
    solids::Solids,
    store::Motion,
    trails::TrailPlan,
};

pub(crate) fn plugin(app: &mut App) {
    app.world_mut()
        .resource_mut::<ForceKinds>()
        .add(RawWgsl::KIND);
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    let has_device = resource_exists::<RenderDevice>;
    app.init_resource::<Queue>()
        .init_resource::<Programs>()
        .add_plugins(graph::plugin)
        .add_systems(PreUpdate, receive)
        .add_systems(FixedUpdate, step.in_set(RuntimeSystems).run_if(has_device))
        .add_systems(PostUpdate, flush.in_set(RuntimeSystems).run_if(has_device));
}

/// The largest buffer that a shader can be given, in bytes. Shaders count its words in a `u32`.
pub(crate) fn buffer_limit(device: &RenderDevice) -> u64 {
    let limits = device.limits();
    limits
        .max_storage_buffer_binding_size
        .min(limits.max_buffer_size)
        .min(1 << 32)
}

/// The GPU, if the app has one.
#[derive(SystemParam)]
pub(crate) struct Adapter<'w> {
    device: Option<Res<'w, RenderDevice>>,
    info: Option<Res<'w, RenderAdapterInfo>>,
    queue: Option<Res<'w, Queue>>,
}

impl Adapter<'_> {
    /// If the GPU can hold the system, whether it is a real one.
    pub fn fit(
        &self,
        particles: &Particles,
        plan: &Plan,
        trails: Option<&TrailPlan>,
        solids: &Solids,
    ) -> Result<bool, ParticleFault> {
        let (Some(device), Some(info), Some(_)) = (&self.device, &self.info, &self.queue) else {
            return Err(ParticleFault::NoGpu);
        };
        let limits = device.limits();
        if limits.max_storage_buffers_per_shader_stage < 8
            || limits.max_compute_workgroup_size_x < 128
        {
            return Err(ParticleFault::NoGpu);
        }
        let capacity = u64::from(particles.capacity());
        let words = [
            capacity * u64::from(Runtime::least_strips(plan).max(8)),
            Buffers::words_needed(particles.capacity()),
            rooms(particles, Some(plan), solids).words(),
            trails.map_or(0, |it| it.len() as u64 * 2),
        ];
        // Reading every particle back takes nine words of each, but is not bound to a shader.
        let sizes = words
            .map(|it| (it * 4, buffer_limit(device)))
            .into_iter()
            .chain([(capacity * 36, limits.max_buffer_size)]);
        match sizes.into_iter().find(|(needed, allowed)| needed > allowed) {
            Some((needed, allowed)) => Err(ParticleFault::TooLarge {
                adapter: info.name.clone(),
                needed,
                allowed,
            }),
            None => Ok(info.device_type != wgpu::DeviceType::Cpu),
        }
    }

    pub fn start(&self, particles: &Particles) -> Result<Runtime, ParticleFault> {
        Runtime::new(self.device.as_ref().ok_or(ParticleFault::NoGpu)?, particles)
    }
}

fn rooms(particles: &Particles, plan: Option<&Plan>, solids: &Solids) -> Rooms {
    let joints = particles.joints.records.len();
    let has_joints = joints > 0 || plan.is_some_and(|it| it.needs.joints);
    Rooms::new(
        particles.capacity(),
        has_joints.then_some(joints),
        solids,
        plan.map_or(0, |it| it.needs.rows.len()),
    )
}

#[derive(SystemParam)]
pub(crate) struct Workshop<'w> {
    pub device: Res<'w, RenderDevice>,
    programs: ResMut<'w, Programs>,
    shaders: ResMut<'w, Assets<Shader>>,
    pub queue: ResMut<'w, Queue>,
}

impl Workshop<'_> {
    fn tools(&mut self) -> Tools<'_> {
        Tools {
            device: &self.device,
            fixed: self.programs.fixed(&mut self.shaders),
        }
    }
    /// Queues what `write` adds to a batch.
    fn submit(
        &mut self,
        gpu: &mut Runtime,
        write: impl FnOnce(&mut Runtime, &Tools, &mut Batch) -> Result<(), ParticleFault>,
    ) -> Result<(), ParticleFault> {
        let mut batch = Batch::new(&gpu.link);
        let outcome = write(gpu, &self.tools(), &mut batch);
        if !batch.is_empty() {
            self.queue.0.push(batch);
        }
        outcome
    }

    /// Sends the game's edits, and all that a step would read.
    fn catch_up(
        &mut self,
        gpu: &mut Runtime,
        particles: &mut Particles,
        engine: &Engine,
    ) -> Result<(), ParticleFault> {
        self.submit(gpu, |gpu, tools, batch| {
            let mut edits = particles.take_edits(engine.is_3d);
            gpu.edit(tools, batch, &mut edits);
            particles.reuse(edits);
            let Some((plan, trails)) = &engine.plan else {
                return Ok(());
            };
            let rooms = rooms(particles, Some(plan), &engine.solids);
            gpu.buffers.set_trails(tools.device, *trails)?;
            gpu.buffers.update_tables(
                tools.device,
                batch,
                rooms,
                &mut particles.joints,
                &engine.solids,
            )
        })
    }

    fn shaders_of(&mut self, plan: &Plan) -> Result<Vec<Handle<Shader>>, ParticleFault> {
        let shaders = plan.passes.iter().map(|pass| {
            let shader =
                self.programs
                    .forces(&pass.trace, pass.stage.takes_notes(), &mut self.shaders);
            let failure = self.programs.failures.get(&shader.id());
            failure.map_or(Ok(shader), |it| {
                Err(ParticleFault::BadShader(it.to_string()))
            })
        });
        shaders.collect()
    }
}

fn step(
    mut systems: Query<(
        &ParticleSystem,
        &mut Particles,
        &mut Engine,
        &mut ParticleStatus,
    )>,
    mut workshop: Workshop,
) {
    for (system, mut particles, engine, mut status) in &mut systems {
        let engine = engine.into_inner();
        engine.keep_up_with(&particles);
        let can_step = !system.paused && engine.plan.is_some();
        let Some(mut gpu) = engine.gpu.take_if(|it| can_step && it.can_step()) else {
            continue;
        };
        let outcome = workshop
            .catch_up(&mut gpu, &mut particles, engine)
            .and_then(|()| {
                let Some((plan, _)) = &engine.plan else {
                    return Ok(());
                };
                let shaders = workshop.shaders_of(plan)?;
                let seeds: Vec<_> = (0..plan.substeps)
                    .map(|_| next_seed(system, &mut engine.substeps_taken))
                    .collect();
                if gpu.count > 0 {
                    workshop.submit(&mut gpu, |gpu, tools, batch| {
                        gpu.step(tools, batch, plan, &shaders, &seeds)?;
                        gpu.read_blows(batch, plan, particles.epoch);
                        Ok(())
                    })?;
                }
                count_step(plan, &mut particles, &mut status);
                Ok(())
            });
        gpu.fault = outcome.err();
        engine.gpu = Some(gpu);
    }
}

fn flush(
    mut systems: Query<(&mut Particles, &mut Engine)>,
    mut workshop: Workshop,
    mut loading: MessageWriter<StillLoading>,
) {
    for (mut particles, mut engine) in &mut systems {
        engine.keep_up_with(&particles);
        let Some(mut gpu) = engine.gpu.take() else {
            continue;
        };
        let outcome = match gpu.life {
            Life::Running => workshop
                .catch_up(&mut gpu, &mut particles, &engine)
                .and_then(|()| {
                    workshop.submit(&mut gpu, |gpu, tools, batch| {
                        read_back(gpu, tools, batch, &mut particles)
                    })
                }),
            Life::Retiring => workshop.submit(&mut gpu, |gpu, _, batch| {
                gpu.read_everything(batch, Route::Everything(None, particles.epoch));
                gpu.life = Life::Leaving;
                Ok(())
            }),
            Life::Leaving => Ok(()),
        };
        gpu.fault = outcome.err().or(gpu.fault);
        if gpu.is_compiling() || gpu.life != Life::Running {
            loading.write(StillLoading("particles"));
        }
        engine.gpu = Some(gpu);
    }
}

fn read_back(
    gpu: &mut Runtime,
    tools: &Tools,
    batch: &mut Batch,
    particles: &mut Particles,
) -> Result<(), ParticleFault> {
    let joints = gpu.buffers.joints_sent;
    if joints > 0 {
        // For drawing them.
        gpu.refresh_slots(tools, batch);
    }
    if std::mem::take(&mut gpu.may_have_losses) {
        gpu.reap(tools, batch, joints, particles.epoch)?;
    }
    (particles.questions.drain(..))
        .try_for_each(|question| gpu.ask(tools, batch, question, particles.epoch))
}

fn receive(mut systems: Query<(&mut Particles, &mut Engine)>, mut programs: ResMut<Programs>) {
    for (mut particles, mut engine) in &mut systems {
        engine.keep_up_with(&particles);
        let replies: Vec<_> = engine
            .gpu
            .iter()
            .flat_map(|it| it.replies.try_iter())
            .collect();
        for reply in replies {
            match reply {
                Reply::Failed(shader, cause) => drop(programs.failures.insert(shader, cause)),
                Reply::Read(route, words) => follow(route, &words, &mut particles, &mut engine),
            }
        }
    }
}

fn follow(route: Route, words: &[u32], particles: &mut Particles, engine: &mut Engine) {
    // A report is a count, and then as many entries as fitted.
    let entries = |size: usize| words[1..].chunks_exact(size).take(words[0] as usize);
    match route {
        Route::Reaped(epoch) => {
            for entry in entries(2) {
                match *entry {
                    [index, 0] => particles.note_death(index, epoch),
                    _ => particles.note_break(entry[0], entry[1]),
                }
            }
            if let Some(gpu) = &mut engine.gpu {
                gpu.may_have_losses |= words[0] as usize > words.len() / 2;
            }
        }
        Route::Tallies(owners) => {
            if let Some(gpu) = &mut engine.gpu {
                gpu.steps_unheard -= 1;
            }
            let tallies = owners.into_iter().zip(bytemuck::cast_slice(words));
            engine
                .impulses
                .extend(tallies.map(|(owner, &tally)| read_tally(owner, tally)));
        }
        Route::Hits(struck, epoch) => {
            let blows = entries(buffers::HIT_WORDS as usize).map(|entry| {
                let (number, vectors) = (entry[1] as usize, bytemuck::cast_slice(&entry[2..]));
                Blow {
                    index: entry[0],
                    struck: struck[number / MAX_TALLIES][number % MAX_TALLIES],
                    position: Vec3::from_slice(vectors),
                    kick: Vec3::from_slice(&vectors[3..]),
                }
            });
            particles.note_blows(blows.collect(), epoch);
        }
        Route::Found(question, epoch) => {
            let found = entries(9).map(|entry| (entry[0], bytemuck::cast_slice(&entry[1..])[0]));
            particles.answer(question, epoch, found);
        }
        Route::Everything(question, epoch) => {
            let (indices, halves) = words.split_at(words.len() / 9);
            let (places, motions) = halves.as_chunks::<4>().0.split_at(indices.len());
            let all =
                (indices.iter().zip(places).zip(motions)).map(|((&index, &place), &motion)| {
                    (index, bytemuck::cast::<_, Motion>([place, motion]))
                });
            match question {
                Some(question) => particles.answer(question, epoch, all),
                None => {
                    particles.restore(epoch, all);
                    engine.gpu = None;
                }
            }
        }
    }
}
