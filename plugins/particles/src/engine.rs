//! Drives each system: plans its step, picks its runtime, and moves particles between the two.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield_core::prelude::*;
use rayon::prelude::*;

#[cfg(feature = "render")]
use crate::gpu;
use crate::{
    Dimensions, HitReports, JointBroke, ParticleFault, ParticleHit, ParticleImpulse,
    ParticleStatus, ParticleSystem, ParticleSystems, ParticleThreads, Particles, Runtime, Trails,
    cpu,
    force::registry::{ForceKinds, checked},
    plan::{Plan, read_tally},
    scramble,
    solids::Solids,
    store::JointTable,
    trails::TrailPlan,
};

pub(crate) fn plugin(app: &mut App) {
    let around = |is_step: bool| {
        let prepare = (
            remeasure,
            make_plans.pipe(adopt_plans).run_if(
                move |planned: Res<Planned>, new: Query<(), Added<Engine>>| {
                    is_step || !planned.0 || !new.is_empty()
                },
            ),
            place,
        )
            .chain();
        (prepare.before(RuntimeSystems), report.after(RuntimeSystems))
    };
    app.add_message::<JointBroke>()
        .add_message::<ParticleHit>()
        .init_resource::<Planned>()
        .add_systems(First, |mut planned: ResMut<Planned>| planned.0 = false)
        .configure_sets(FixedUpdate, RuntimeSystems.in_set(ParticleSystems::Step))
        .configure_sets(PostUpdate, RuntimeSystems.in_set(ParticleSystems::Flush))
        .add_systems(
            FixedUpdate,
            (
                around(true).in_set(ParticleSystems::Step),
                step_on_cpu.in_set(RuntimeSystems),
            ),
        )
        .add_systems(
            PostUpdate,
            (
                around(false).in_set(ParticleSystems::Flush),
                flush_on_cpu.in_set(RuntimeSystems),
            ),
        )
        .add_systems(Last, bound_joint_changes);
}

/// Whether the systems have been planned in this frame. Its end need not do so again.
#[derive(Resource, Default)]
struct Planned(bool);

/// Where the runtimes work, once each system has a plan and a place.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RuntimeSystems;

/// The plugin's own state for one system.
#[derive(Component, Default)]
pub(crate) struct Engine {
    /// The next step, unless there is a fault.
    pub plan: Option<(Plan, Option<TrailPlan>)>,
    /// Whether the runtime that holds the particles takes them as three-dimensional.
    pub is_3d: bool,
    pub solids: Arc<Solids>,
    /// Counts substeps, for random numbers.
    pub substeps_taken: u32,
    pub impulses: Vec<(Entity, ParticleImpulse)>,
    pub fault: Option<ParticleFault>,
    #[cfg(feature = "render")]
    pub gpu: Option<gpu::Runtime>,
    /// The capacity for which the GPU had no memory.
    #[cfg(feature = "render")]
    refused_capacity: Option<u32>,
}

impl Engine {
    /// Whether its next step will not be taken.
    pub fn is_stalled(&self) -> bool {
        #[cfg(feature = "render")]
        if self
            .gpu
            .as_ref()
            .is_some_and(|it| it.fault.is_some() || !it.can_step())
        {
            return true;
        }
        self.fault.is_some()
    }

    /// Lets go of a GPU runtime that no longer fits `particles`, which a game may change at any time.
    #[cfg(feature = "render")]
    pub fn keep_up_with(&mut self, particles: &Particles) {
        self.gpu.take_if(|it| it.serial != particles.serial);
        if let Some(gpu) = self
            .gpu
            .as_mut()
            .filter(|it| it.capacity() != particles.capacity())
        {
            gpu.retire();
        }
    }
    /// How many steps late its blows on bodies are.
    #[cfg(feature = "rapier")]
    pub fn lateness(&self) -> u32 {
        #[cfg(feature = "render")]
        return self.gpu.as_ref().map_or(0, |it| it.steps_unheard);
        #[cfg(not(feature = "render"))]
        0
    }

    fn is_on_gpu(&self) -> bool {
        #[cfg(feature = "render")]
        return self.gpu.is_some();
        #[cfg(not(feature = "render"))]
        false
    }
}

/// The seed of the next substep.
pub(crate) fn next_seed(system: &ParticleSystem, substeps_taken: &mut u32) -> u32 {
    *substeps_taken = substeps_taken.wrapping_add(1);
    scramble(scramble(system.seed) ^ *substeps_taken)
}

/// Counts a fixed step as taken.
pub(crate) fn count_step(plan: &Plan, particles: &mut Particles, status: &mut ParticleStatus) {
    (status.steps, status.substeps) = (status.steps + 1, plan.substeps);
    status.reach = plan.phases.iter().map(|it| it.reach).fold(0.0, f32::max);
    particles.age(plan.step.dt * plan.substeps as f32);
}

fn remeasure(mut systems: Query<&mut Particles>) {
    for mut particles in &mut systems {
        particles.bypass_change_detection().remeasure();
    }
}

type Planning = Result<(Plan, Option<TrailPlan>), ParticleFault>;

fn make_plans(
    systems: Query<(EntityRef, &ParticleSystem, &Particles, Option<&Trails>)>,
    kinds: Res<ForceKinds>,
    time: Res<Time<Fixed>>,
) -> Vec<(Entity, Planning)> {
    let seconds = time.timestep().as_secs_f32();
    let plans = systems.iter().map(|(entity, system, particles, trails)| {
        let plan = || {
            let hits = entity.get::<HitReports>().filter(|it| it.enabled);
            let plan = Plan::new(
                checked(system)?,
                kinds.on(entity)?,
                seconds,
                particles.extents(),
                hits.map(checked).transpose()?.copied(),
            )?;
            let trails = trails.filter(|it| it.enabled).map(|trails| {
                let domain = plan.step.domain.ok_or(ParticleFault::NoDomain)?;
                Ok(TrailPlan::new(
                    checked(trails)?,
                    domain,
                    plan.is_3d,
                    seconds,
                ))
            });
            Ok((plan, trails.transpose()?))
        };
        (entity.id(), plan())
    });
    plans.collect()
}

fn adopt_plans(
    In(plans): In<Vec<(Entity, Planning)>>,
    mut systems: Query<(&mut Engine, &GlobalTransform)>,
    obstacles: Res<Obstacles>,
    mut planned: ResMut<Planned>,
) {
    planned.0 = true;
    for (entity, planning) in plans {
        let Ok((mut engine, place)) = systems.get_mut(entity) else {
            continue;
        };
        engine.fault = planning.as_ref().err().cloned();
        engine.plan = planning.ok();
        let Some((plan, _)) = engine.plan.as_ref().filter(|(it, _)| it.needs.solids) else {
            engine.solids = default();
            continue;
        };
        let region = Solids::region(plan.step.domain, place.translation());
        if obstacles.is_changed() || region != (engine.solids.corner, engine.solids.cells) {
            let solids = Solids::copy(&obstacles, region);
            if *engine.solids != solids {
                engine.solids = Arc::new(solids);
            }
        }
    }
}

/// `fit` is whether the GPU is a real one, or why it cannot take the system.
fn choose(
    asked: Runtime,
    fit: Result<bool, ParticleFault>,
    needs_gpu: bool,
) -> Result<Runtime, ParticleFault> {
    match (asked, fit, needs_gpu) {
        (Runtime::Cpu, _, true) => Err(ParticleFault::GpuOnly),
        (Runtime::Cpu, ..) | (Runtime::Auto, Ok(false) | Err(_), false) => Ok(Runtime::Cpu),
        (_, fit, _) => fit.map(|_| Runtime::Gpu),
    }
}

/// Gives each system the runtime that it should have.
fn place(
    mut systems: Query<(
        &ParticleSystem,
        &mut Particles,
        &mut Engine,
        &mut ParticleStatus,
    )>,
    #[cfg(feature = "render")] gpu: gpu::Adapter,
) {
    for (system, mut particles, engine, mut status) in &mut systems {
        let (engine, is_3d) = (engine.into_inner(), system.dimensions == Dimensions::Three);
        #[cfg(feature = "render")]
        engine.keep_up_with(&particles);
        let wanted = engine.plan.as_ref().and_then(|(plan, _trails)| {
            #[cfg(feature = "render")]
            let fit = match engine.refused_capacity == Some(particles.capacity()) {
                true => Err(ParticleFault::OutOfMemory),
                false => gpu.fit(&particles, plan, _trails.as_ref(), &engine.solids),
            };
            #[cfg(not(feature = "render"))]
            let fit = Err(ParticleFault::NoGpu);
            choose(system.runtime, fit, plan.needs.gpu)
                .map_err(|it| engine.fault = Some(it))
                .ok()
        });
        if wanted.is_none() {
            engine.plan = None;
        }
        // At a standstill they stay where they are, or wait on the CPU, and can still be read.
        let Some(wanted) =
            wanted.or((particles.cpu.is_none() && !engine.is_on_gpu()).then_some(Runtime::Cpu))
        else {
            continue;
        };

        let is_reshaped = engine.is_3d != is_3d;
        #[cfg(feature = "render")]
        if let Some(runtime) = &mut engine.gpu {
            if wanted == Runtime::Cpu || is_reshaped {
                runtime.retire();
            }
            continue;
        }
        #[cfg(feature = "render")]
        if wanted == Runtime::Gpu {
            engine.gpu = gpu.start(&particles).ok();
            if engine.gpu.is_none() {
                engine.refused_capacity = Some(particles.capacity());
                continue;
            }
        }
        if let Some(cpu) = particles
            .cpu
            .take_if(|_| wanted == Runtime::Gpu || is_reshaped)
        {
            let epoch = particles.epoch;
            particles.restore(epoch, cpu.motions());
        }
        engine.is_3d = is_3d;
        if wanted == Runtime::Cpu {
            particles.cpu.get_or_insert_default();
        }
        status
            .reborrow()
            .map_unchanged(|it| &mut it.runtime)
            .set_if_neq(Some(wanted));
    }
}

#[derive(SystemParam)]
struct Threads<'w, 's> {
    pool: Option<Res<'w, ParticleThreads>>,
    commands: Commands<'w, 's>,
}

impl Threads<'_, '_> {
    fn get(&mut self) -> ParticleThreads {
        self.pool.as_deref().cloned().unwrap_or_else(|| {
            let pool = ParticleThreads::new(0);
            self.commands.insert_resource(pool.clone());
            pool
        })
    }
}

fn step_on_cpu(
    mut systems: Query<(
        &ParticleSystem,
        &mut Particles,
        &mut Engine,
        &mut ParticleStatus,
    )>,
    mut threads: Threads,
) {
    let running = systems.iter_mut().filter(|(system, particles, engine, _)| {
        !system.paused && particles.cpu.is_some() && engine.plan.is_some()
    });
    let running: Vec<_> = running.collect();
    if !running.is_empty() {
        threads.get().0.install(|| {
            running
                .into_par_iter()
                .for_each(|(system, mut particles, mut engine, mut status)| {
                    step_one(system, &mut particles, &mut engine, &mut status);
                });
        });
    }
}

fn step_one(
    system: &ParticleSystem,
    particles: &mut Particles,
    engine: &mut Engine,
    status: &mut ParticleStatus,
) {
    apply_edits(particles, engine.is_3d);
    let (Some((plan, trails)), Some(mut cpu)) = (&engine.plan, particles.cpu.take()) else {
        return;
    };
    let (mut seed, mut all_blows) = (0, Vec::new());
    let most_blows = plan.hits.map_or(0, |it| it.most as usize);
    for _ in 0..plan.substeps {
        seed = next_seed(system, &mut engine.substeps_taken);
        let (joints, records) = (&particles.joints, &particles.records);
        let outcomes: Vec<_> = cpu
            .step(&cpu::Inputs {
                plan,
                joints,
                records,
                solids: &engine.solids,
                seed,
            })
            .collect();
        for cpu::Outcome {
            died,
            broken,
            tallies,
            blows,
        } in outcomes
        {
            all_blows.extend(blows.into_iter().take(most_blows - all_blows.len()));
            for at in broken {
                particles.note_break(at, particles.joints.records[at as usize].serial);
            }
            died.into_iter()
                .for_each(|index| particles.note_death(index, particles.epoch));
            engine.impulses.extend(
                tallies
                    .into_iter()
                    .map(|(at, it)| read_tally(plan.needs.tallies[at], it)),
            );
        }
    }
    particles.note_blows(all_blows, particles.epoch);
    let mut field = std::mem::take(&mut cpu.trail);
    if let Some(trails) = *trails {
        field.fade(trails, seed);
        field.mark(cpu.motions(), &particles.records);
        cpu.trail = field;
    }
    particles.cpu = Some(cpu);
    count_step(plan, particles, status);
}

fn apply_edits(particles: &mut Particles, is_3d: bool) {
    let (edits, indices) = (particles.take_edits(is_3d), particles.records.len());
    if let Some(cpu) = &mut particles.cpu {
        cpu.edit(&edits, indices);
    }
    particles.reuse(edits);
}

fn flush_on_cpu(mut systems: Query<(&mut Particles, &Engine)>) {
    for (mut particles, engine) in systems.iter_mut().filter(|(it, _)| it.cpu.is_some()) {
        apply_edits(&mut particles, engine.is_3d);
        let (cpu, epoch) = (particles.cpu.take(), particles.epoch);
        for question in std::mem::take(&mut particles.questions) {
            particles.answer(question, epoch, cpu.iter().flat_map(|it| it.motions()));
        }
        particles.cpu = cpu;
    }
}

/// Only the GPU takes these lists, and nothing may be there to.
fn bound_joint_changes(mut systems: Query<&mut Particles>) {
    for mut particles in &mut systems {
        let joints = &mut particles.bypass_change_detection().joints;
        joints.changed_first.truncate(JointTable::MANY_CHANGES);
        joints.changed_records.truncate(JointTable::MANY_CHANGES);
    }
}

fn report(
    mut systems: Query<(
        NameOrEntity,
        &mut Particles,
        &mut Engine,
        &mut ParticleStatus,
    )>,
    mut bodies: Query<&mut ParticleImpulse>,
    mut breaks: MessageWriter<JointBroke>,
    mut hits: MessageWriter<ParticleHit>,
) {
    for (name, mut particles, mut engine, mut status) in &mut systems {
        #[cfg(feature = "render")]
        let fault = engine
            .fault
            .clone()
            .or_else(|| engine.gpu.as_ref()?.fault.clone());
        #[cfg(not(feature = "render"))]
        let fault = engine.fault.clone();
        if status.fault != fault {
            status.fault =
                fault.inspect(|fault| error!("the particle system {name} has stopped: {fault}"));
        }
        let broken = particles.bypass_change_detection().broken.drain(..);
        breaks.write_batch(broken.map(|ends| JointBroke {
            system: name.entity,
            ends,
        }));
        let blows = particles.bypass_change_detection().hits.drain(..);
        hits.write_batch(blows.map(|(particle, blow)| ParticleHit {
            system: name.entity,
            particle,
            struck: blow.struck,
            position: blow.position,
            kick: blow.kick,
        }));
        for (entity, impulse) in engine.impulses.drain(..) {
            if let Ok(mut total) = bodies.get_mut(entity) {
                *total += impulse;
            }
        }
    }
}
