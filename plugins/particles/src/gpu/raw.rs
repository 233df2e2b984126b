use std::{cell::RefCell, sync::Arc};

use bevy::prelude::*;

use crate::{
    Around, Change, ParticleFault, Step, cpu,
    force::{
        Stage,
        registry::{AnyForce, Demands, ForceKind, checked},
        trace::{Recorder, Tracer, ids_of},
    },
    math::Terms,
};

/// A force written in WGSL, for what the portable ones cannot say. It runs only on the GPU.
///
/// The source defines `fn accelerate(position: vec3<f32>, velocity: vec3<f32>) -> vec3<f32>`. With a
/// `radius` it also defines `fn attract(other: Other) -> vec3<f32>`, which is summed over the
/// neighbours and added to that. `docs/particle-forces.md` lists what both can call.
#[derive(Component, Reflect, Debug, Default, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct RawWgsl {
    /// The functions. Each different text is compiled once, and kept.
    pub source: String,
    /// How far off a neighbour is, or zero for none.
    pub radius: f32,
    /// Numbers for the source to read with `parameter(0u)` and so on.
    pub parameters: Vec<f32>,
}

impl RawWgsl {
    pub(super) const KIND: ForceKind = ForceKind {
        rank: (0, "particles.wgsl"),
        find: |system| match system.get::<Self>().map(checked).transpose()? {
            // Bevy would wait for ever for a module that does not exist.
            Some(raw) if raw.source.contains("#import") => {
                Err(ParticleFault::BadShader("it cannot `#import`".into()))
            }
            raw => Ok(raw.map(|it| Arc::new(Raw(it.clone())) as _)),
        },
    };
}

struct Raw(RawWgsl);

impl Raw {
    fn push<const IS_3D: bool>(&self, mut tracer: Tracer<IS_3D>, step: Step) {
        let RawWgsl {
            source,
            radius,
            parameters,
        } = &self.0;
        let first = tracer.0.borrow().needs.values.len();
        tracer.0.borrow_mut().needs.values.extend(parameters);
        tracer.0.borrow_mut().needs.gpu = true;
        tracer.0.borrow_mut().trace.raw.push(format!(
            "{source}\nfn parameter(at: u32) -> f32 {{ return job.values[(at + {first}u) / 4u][(at + {first}u) % 4u]; }}"
        ));

        let (mut change, lanes) = (Change::none(tracer, step.dt), tracer);
        change.accelerate(tracer.call("accelerate(me.place.xyz, me.motion.xyz)[#]", &[]));
        // The unused operand is what puts the call inside the loop.
        change.accelerate(tracer.sum(*radius, |other| {
            lanes.call("attract(other)[#] /* $ */", &ids_of(other.distance_squared))
        }));
        tracer.set_results((change.velocity, change.position).plus(tracer.results()));
    }
}

impl AnyForce for Raw {
    fn demands(&self) -> Demands {
        Demands {
            longest_step: f32::INFINITY,
            surveys_each_iteration: false,
            domain: None,
        }
    }

    fn trace(&self, stage: Stage, is_3d: bool, recorder: &RefCell<Recorder>, step: Step) -> bool {
        match (stage, is_3d) {
            (Stage::Push, true) => self.push(Tracer::<true>(recorder), step),
            (Stage::Push, false) => self.push(Tracer::<false>(recorder), step),
            _ => return false,
        }
        true
    }

    fn run(&self, _: Stage, _: &mut cpu::Work) {
        unreachable!("a plan that needs the GPU is not given to the CPU");
    }
}
