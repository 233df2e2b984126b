//! What one fixed step of a system consists of, on either runtime.

use std::{cell::RefCell, sync::Arc};

use bevy::prelude::*;

use crate::{
    Dimensions, HitReports, ParticleFault, ParticleImpulse, ParticleSystem, Step,
    force::{
        Change, NOTES, Stage,
        registry::AnyForce,
        settle,
        trace::{Needs, Reach, Recorder, Trace, Tracer},
    },
    store::Extents,
};

/// Constraints look this much further than they reach, for what comes near as they iterate.
const MARGIN: f32 = 1.1;
/// Numbers that the forces of one system may bring, apart from tables.
pub(crate) const MAX_VALUES: usize = 960;
/// Bodies that they may push, counted once for each kind of pass in which they do.
pub(crate) const MAX_TALLIES: usize = 8192;

/// An impulse, an angular impulse, and the mass that touched, as runtimes add them up.
pub(crate) type Tally = [f32; 7];

/// What a tally means, given its entry in [`Needs::tallies`].
pub(crate) fn read_tally(
    (entity, seconds): (Entity, f32),
    tally: Tally,
) -> (Entity, ParticleImpulse) {
    let impulse = ParticleImpulse {
        linear: Vec3::from_slice(&tally),
        angular: Vec3::from_slice(&tally[3..]),
        contact: tally[6] * seconds,
    };
    (entity, impulse)
}

/// One sweep over all particles.
pub(crate) struct Pass {
    pub stage: Stage,
    /// The forces that act in it, by their place in [`Plan::forces`], each with its first tally.
    pub forces: Vec<(usize, usize)>,
    /// If it moves particles, the forces that then correct them.
    pub corrections: Vec<(usize, usize)>,
    pub trace: Trace,
}

/// The passes before the move, or after it. They share one search for neighbours.
pub(crate) struct Phase {
    /// The radius of that search, or zero.
    pub reach: f32,
    /// It also pairs giants with those within this many times the two radii, unless this is zero.
    pub giant_scale: f32,
    /// Each by its place in [`Plan::passes`].
    pub order: Vec<usize>,
}

pub(crate) struct Plan {
    pub forces: Vec<Arc<dyn AnyForce>>,
    pub passes: Vec<Pass>,
    pub phases: Vec<Phase>,
    pub needs: Needs,
    pub step: Step,
    pub substeps: u32,
    pub is_3d: bool,
    pub crowd_limit: u32,
    pub extents: Extents,
    pub hits: Option<HitReports>,
}

impl Plan {
    pub fn new(
        system: &ParticleSystem,
        forces: Vec<Arc<dyn AnyForce>>,
        seconds: f32,
        extents: Extents,
        hits: Option<HitReports>,
    ) -> Result<Self, ParticleFault> {
        let demands: Vec<_> = forces.iter().map(|it| it.demands()).collect();
        let needed = demands
            .iter()
            .map(|it| (seconds / it.longest_step).ceil() as u32);
        let substeps = needed.fold(system.substeps, u32::max);
        if substeps > ParticleSystem::MAX_SUBSTEPS {
            return Err(ParticleFault::TooStiff(substeps));
        }
        let mut plan = Self {
            forces,
            passes: Vec::new(),
            phases: Vec::new(),
            needs: Needs::default(),
            step: Step {
                dt: seconds / substeps as f32,
                iterations: system.iterations,
                largest_size: extents.largest_size,
                domain: demands.iter().find_map(|it| it.domain),
            },
            substeps,
            is_3d: system.dimensions == Dimensions::Three,
            crowd_limit: system.crowd_limit,
            extents,
            hits,
        };
        let surveys_again = demands.iter().any(|it| it.surveys_each_iteration);
        match plan.is_3d {
            true => plan.trace::<true>(surveys_again),
            false => plan.trace::<false>(surveys_again),
        }
        match (plan.needs.values.len(), plan.needs.tallies.len()) {
            (..=MAX_VALUES, ..=MAX_TALLIES) => Ok(plan),
            (..=MAX_VALUES, _) => Err(ParticleFault::TooManyBodies),
            (count, _) => Err(ParticleFault::TooManyValues(count)),
        }
    }

    /// How long the particles move for in `stage`.
    pub fn travel_time(&self, stage: Stage) -> f32 {
        if stage == Stage::Push {
            self.step.dt
        } else {
            0.0
        }
    }

    /// The most notes that any pass writes.
    #[cfg(feature = "render")]
    pub fn note_count(&self) -> usize {
        let noting = self.passes.iter().filter(|it| it.stage.takes_notes());
        noting.map(|it| it.trace.results.len()).max().unwrap_or(0)
    }

    fn trace<const IS_3D: bool>(&mut self, surveys_again: bool) {
        let recorder = RefCell::new(Recorder {
            extents: self.extents.clone(),
            reports_hits: self.hits.is_some(),
            ..default()
        });
        let tracer = Tracer::<IS_3D>(&recorder);
        let (measure, push, reach) = self.trace_phase(&recorder, Stage::Measure, Stage::Push);
        let (measure, push) = (self.keep(measure), self.finish(tracer, push));
        self.add_phase(reach, 1.0, measure.into_iter().chain([push]).collect());

        let (survey, constrain, reach) =
            self.trace_phase(&recorder, Stage::Survey, Stage::Constrain);
        if !constrain.forces.is_empty() {
            let (survey, constrain) = (self.keep(survey), self.finish(tracer, constrain));
            let order = (0..self.step.iterations).flat_map(|round| {
                survey
                    .filter(|_| round == 0 || surveys_again)
                    .into_iter()
                    .chain([constrain])
            });
            self.add_phase(reach, MARGIN, order.collect());
        }
        self.needs = recorder.into_inner().needs;
    }

    fn add_phase(&mut self, reach: Reach, margin: f32, order: Vec<usize>) {
        // Further than half way round, a particle would be seen twice.
        let axes = if self.is_3d { 3 } else { 2 };
        let halves = (self.step.domain.iter().filter(|it| it.wraps))
            .flat_map(|it| (it.size / 2.0).to_array());
        self.phases.push(Phase {
            reach: halves.take(axes).fold(reach.radius * margin, f32::min),
            giant_scale: reach.touching * margin * f32::from(!self.extents.giants.is_empty()),
            order,
        });
    }

    fn keep(&mut self, pass: Pass) -> Option<usize> {
        (!pass.forces.is_empty()).then(|| {
            self.passes.push(pass);
            self.passes.len() - 1
        })
    }

    /// A stage that takes notes, the one that reads them, and how far they search.
    fn trace_phase(
        &self,
        recorder: &RefCell<Recorder>,
        noting: Stage,
        acting: Stage,
    ) -> (Pass, Pass, Reach) {
        let mut notes = vec![[None; NOTES]; self.forces.len()];
        let [noting, acting] = [noting, acting].map(|stage| Pass {
            stage,
            forces: self.trace_stage(recorder, stage, &mut notes),
            corrections: Vec::new(),
            trace: std::mem::take(&mut recorder.borrow_mut().trace),
        });
        (
            noting,
            acting,
            std::mem::take(&mut recorder.borrow_mut().reach),
        )
    }

    fn trace_stage(
        &self,
        recorder: &RefCell<Recorder>,
        stage: Stage,
        notes: &mut [[Option<u32>; NOTES]],
    ) -> Vec<(usize, usize)> {
        let mut acting = Vec::new();
        for (at, (force, notes)) in self.forces.iter().zip(notes).enumerate() {
            recorder.borrow_mut().notes = *notes;
            let first_tally = recorder.borrow().needs.tallies.len();
            if force.trace(stage, self.is_3d, recorder, self.step) {
                acting.push((at, first_tally));
            }
            *notes = std::mem::take(&mut recorder.borrow_mut().notes);
        }
        acting
    }

    /// Has `pass` make its changes and corrections, adds it, and returns its place.
    fn finish<const IS_3D: bool>(&mut self, tracer: Tracer<IS_3D>, mut pass: Pass) -> usize {
        tracer.0.borrow_mut().trace = pass.trace;
        let before = tracer.body(self.step);
        let (mut me, mut change) = (before, Change::none(tracer, self.step.dt));
        (change.velocity, change.position) = tracer.results();
        change.apply(&mut me, self.travel_time(pass.stage));
        tracer.set_results((me.position, me.velocity, me.mass));

        let mut no_notes = vec![[None; NOTES]; self.forces.len()];
        pass.corrections = self.trace_stage(tracer.0, Stage::Correct, &mut no_notes);
        let mass = me.mass.value;
        (me.position, me.velocity, me.mass) = tracer.results();
        tracer.0.borrow_mut().needs.kills |= me.mass.value != mass;
        settle(&before, &mut me);
        tracer.set_results((me.position, me.velocity, me.mass));

        let rounds = if pass.stage == Stage::Push {
            1
        } else {
            self.step.iterations
        };
        let Recorder { trace, needs, .. } = &mut *tracer.0.borrow_mut();
        for (_, seconds) in needs.tallies.iter_mut().filter(|it| it.1 == 0.0) {
            *seconds = self.step.dt / rounds as f32;
        }
        pass.trace = std::mem::take(trace);
        self.passes.push(pass);
        self.passes.len() - 1
    }
}
