//! The kinds of force in an app, and one interface to them all.

use std::{cell::RefCell, sync::Arc};

use bevy::prelude::*;
use playfield_core::{prelude::*, settings};

use super::{
    Body, Change, Domain, Force, Stage, Step,
    trace::{Recorder, Tracer, ids_of},
};
use crate::{ParticleFault, ParticlesPlugin, cpu, math::Terms};

/// Registers forces.
pub trait ForceAppExt {
    /// Makes `F` act on every particle system that has it, and registers its settings under `name`.
    /// Adds [`ParticlesPlugin`] if it is absent.
    fn add_force<F: Force>(&mut self, name: &'static str) -> &mut Self;
}

impl ForceAppExt for App {
    fn add_force<F: Force>(&mut self, name: &'static str) -> &mut Self {
        if !self.world().contains_resource::<ForceKinds>() {
            self.require_plugin(ParticlesPlugin);
        }
        self.add_component_settings::<F>(name);
        self.world_mut()
            .resource_mut::<ForceKinds>()
            .add(ForceKind {
                rank: (F::ORDER, name),
                find: |system| {
                    let force = system.get::<F>().map(checked).transpose()?;
                    Ok(force
                        .filter(|it| it.is_enabled())
                        .map(|it| Arc::new(it.clone()) as _))
                },
            });
        self
    }
}

/// `component`, if each of its numbers is finite and within its limits.
pub(crate) fn checked<T: Reflect>(component: &T) -> Result<&T, ParticleFault> {
    settings::check(component).map_err(|error| ParticleFault::BadSetting(error.to_string()))?;
    Ok(component)
}

pub(crate) struct ForceKind {
    pub rank: (i32, &'static str),
    pub find: fn(EntityRef) -> Result<Option<Arc<dyn AnyForce>>, ParticleFault>,
}

#[derive(Resource, Default)]
pub(crate) struct ForceKinds(Vec<ForceKind>);

impl ForceKinds {
    pub fn add(&mut self, kind: ForceKind) {
        self.0.push(kind);
        self.0.sort_by_key(|it| it.rank);
    }

    /// The forces that act on `system`, in order.
    pub fn on(&self, system: EntityRef) -> Result<Vec<Arc<dyn AnyForce>>, ParticleFault> {
        self.0
            .iter()
            .filter_map(|kind| (kind.find)(system).transpose())
            .collect()
    }
}

/// What a force asks of the system as a whole.
#[derive(Clone, Copy)]
pub(crate) struct Demands {
    pub longest_step: f32,
    pub surveys_each_iteration: bool,
    pub domain: Option<Domain>,
}

pub(crate) trait AnyForce: Send + Sync {
    fn demands(&self) -> Demands;

    /// Records one stage, and returns whether the force does anything in it.
    fn trace(&self, stage: Stage, is_3d: bool, recorder: &RefCell<Recorder>, step: Step) -> bool;

    fn run(&self, stage: Stage, work: &mut cpu::Work);
}

impl<F: Force> AnyForce for F {
    fn demands(&self) -> Demands {
        Demands {
            longest_step: self.longest_step(),
            surveys_each_iteration: self.surveys_each_iteration(),
            domain: self.domain(),
        }
    }

    fn trace(&self, stage: Stage, is_3d: bool, recorder: &RefCell<Recorder>, step: Step) -> bool {
        match is_3d {
            true => trace(self, stage, Tracer::<true>(recorder), step),
            false => trace(self, stage, Tracer::<false>(recorder), step),
        }
    }

    fn run(&self, stage: Stage, work: &mut cpu::Work) {
        work.run(self, stage);
    }
}

fn trace<const IS_3D: bool>(
    force: &impl Force,
    stage: Stage,
    mut tracer: Tracer<IS_3D>,
    step: Step,
) -> bool {
    let (recorder, mut me) = (tracer.0, tracer.body(step));
    let counts = || {
        let trace = &recorder.borrow().trace;
        (trace.loops.len(), trace.hits.len())
    };
    let counts_before = counts();
    let has_effect = match stage {
        Stage::Measure | Stage::Survey => {
            let (blank, mut notes) = (me.notes, me.notes);
            match stage {
                Stage::Measure => force.measure(&me, &mut tracer, &mut notes),
                _ => force.survey(&me, &mut tracer, &mut notes),
            }
            let Recorder {
                trace, notes: kept, ..
            } = &mut *recorder.borrow_mut();
            *kept = std::array::from_fn(|at| {
                (notes[at].value != blank[at].value).then(|| {
                    trace.results.push(notes[at].value);
                    trace.results.len() as u32 - 1
                })
            });
            kept.iter().any(Option::is_some)
        }
        Stage::Push | Stage::Constrain => {
            let mut change = Change::none(tracer, step.dt);
            let blank = ids_of((change.velocity, change.position));
            match stage {
                Stage::Push => force.push(&me, &mut tracer, &mut change),
                _ => force.constrain(&me, &mut tracer, &mut change),
            }
            let own = (change.velocity, change.position);
            let has_effect = ids_of(own) != blank;
            if has_effect {
                tracer.set_results(own.plus(tracer.results()));
            }
            has_effect
        }
        Stage::Correct => {
            let state = |me: &Body<_>| (me.position, me.velocity, me.mass);
            (me.position, me.velocity, me.mass) = tracer.results();
            let before = ids_of(state(&me));
            force.correct(&mut me, &mut tracer);
            tracer.set_results(state(&me));
            ids_of(state(&me)) != before
        }
    };
    has_effect || counts() != counts_before
}
