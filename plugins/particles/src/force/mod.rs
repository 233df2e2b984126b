//! What a force is. `docs/particle-forces.md` walks through writing one.

mod around;
pub(crate) mod registry;
pub(crate) mod trace;

use bevy::{ecs::component::Mutable, prelude::*, reflect::GetTypeRegistration};

pub use around::{Around, Link, Neighbour, Reaction, Span, Surroundings};
pub use registry::ForceAppExt;

use crate::math::{Lanes, Mask, Num, Operand, Terms, Vector, VectorOperand};

/// A component on a [`ParticleSystem`](crate::ParticleSystem) that moves its particles.
///
/// Each substep runs the first four stages in the order in which they are listed here, and a force
/// fills in those that it needs. Within one of them, every force sees the particles as they were
/// when the stage began, so neither the order of forces nor that of particles matters.
///
/// Mark each stage, and each closure that it passes, `#[inline(always)]`: only then does the CPU run it with
/// its widest instructions.
#[expect(unused_variables, reason = "the stages do nothing by default")]
pub trait Force: Component<Mutability = Mutable> + Clone + Reflect + GetTypeRegistration {
    /// Lower goes first in [`Self::correct`]. Ties go by name.
    const ORDER: i32 = 0;

    /// Finds something about each particle, such as its density, for [`Self::push`] to read in it
    /// and in its neighbours.
    #[inline(always)]
    fn measure<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {}

    /// Accelerates a particle, which then moves.
    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {}

    /// Like [`Self::measure`], after the move and for [`Self::constrain`].
    #[inline(always)]
    fn survey<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {}

    /// Nudges a particle towards where it is allowed. It runs once for each iteration.
    #[inline(always)]
    fn constrain<L: Lanes>(
        &self,
        me: &Body<L>,
        around: &mut impl Around<L>,
        change: &mut Change<L>,
    ) {
    }

    /// Has the last word on a particle's position and velocity, after the move and after each
    /// iteration. A mass of zero kills it.
    #[inline(always)]
    fn correct<L: Lanes>(&self, me: &mut Body<L>, scene: &mut impl Surroundings<L>) {}

    /// Whether it acts. One that does not costs nothing.
    fn is_enabled(&self) -> bool {
        true
    }

    /// The longest step at which it is stable, in seconds. The system takes enough substeps.
    fn longest_step(&self) -> f32 {
        f32::INFINITY
    }

    /// Whether [`Self::survey`] must run before every iteration, and not only the first.
    fn surveys_each_iteration(&self) -> bool {
        false
    }

    /// The box that it keeps particles in or near, which the neighbour search then fits.
    fn domain(&self) -> Option<Domain> {
        None
    }
}

/// The box in which a system's particles are expected.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Domain {
    /// Its middle.
    pub centre: Vec3,
    /// Its extent along each axis.
    pub size: Vec3,
    /// Whether each face joins the opposite one, so that neighbours are seen across it.
    pub wraps: bool,
    /// Whether its faces are walls that hold particles in.
    pub has_walls: bool,
}

impl Domain {
    /// The corner with the lowest coordinates.
    pub fn corner(&self) -> Vec3 {
        self.centre - self.size / 2.0
    }
}

/// What is the same for every particle in a step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// Its length in seconds: the host's fixed step over the number of substeps.
    pub dt: f32,
    /// How many times [`Force::constrain`] runs in it.
    pub iterations: u32,
    /// The radius of the largest particle.
    pub largest_size: f32,
    /// The system's domain, if a force gives it one.
    pub domain: Option<Domain>,
}

/// Numbers that one force keeps on a particle from one stage to the next. They start at zero.
pub type Notes<L> = [Num<L>; NOTES];

/// How many [`Notes`] a force has.
pub const NOTES: usize = 3;

/// The particle that a force is acting on.
#[derive(Clone, Copy)]
pub struct Body<L: Lanes> {
    /// In world space.
    pub position: Vector<L>,
    /// In units a second.
    pub velocity: Vector<L>,
    /// The radius.
    pub size: Num<L>,
    /// Above zero, even if it is pinned.
    pub mass: Num<L>,
    /// A pinned particle is felt by others, but no force moves it.
    pub is_pinned: Mask<L>,
    /// What this force noted in the stage before.
    pub notes: Notes<L>,
    /// The step.
    pub step: Step,
}

impl<L: Lanes> Body<L> {
    /// `value` as a [`Num`].
    #[inline(always)]
    pub fn num(&self, value: f32) -> Num<L> {
        value.num(self.size.lanes)
    }

    /// `value` as a [`Vector`].
    #[inline(always)]
    pub fn vector(&self, value: Vec3) -> Vector<L> {
        value.vector(self.size.lanes)
    }
}

/// What the forces of one stage do to a particle, summed.
#[derive(Clone, Copy)]
pub struct Change<L: Lanes> {
    /// Added to the velocity.
    pub velocity: Vector<L>,
    /// Added to the position.
    pub position: Vector<L>,
    dt: f32,
}

impl<L: Lanes> Change<L> {
    /// No change, in a step of `dt` seconds.
    #[inline(always)]
    pub fn none(lanes: L, dt: f32) -> Self {
        let (velocity, position) = Terms::zero(lanes);
        Self {
            velocity,
            position,
            dt,
        }
    }

    /// Changes the velocity by `acceleration` over the whole step.
    #[inline(always)]
    pub fn accelerate(&mut self, acceleration: impl VectorOperand<L>) {
        self.velocity += acceleration.vector(self.velocity.x.lanes) * self.dt;
    }

    /// Makes the change, and then moves the particle for `seconds`.
    #[inline(always)]
    pub(crate) fn apply(self, body: &mut Body<L>, seconds: f32) {
        body.velocity += self.velocity;
        body.position += self.position + body.velocity * seconds;
    }
}

/// A stage of [`Force`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Measure,
    Push,
    Survey,
    Constrain,
    Correct,
}

impl Stage {
    pub fn takes_notes(self) -> bool {
        matches!(self, Self::Measure | Self::Survey)
    }
}

/// Keeps pinned particles still, and stops any whose motion is no longer a usable number.
#[inline(always)]
pub(crate) fn settle<L: Lanes>(before: &Body<L>, after: &mut Body<L>) {
    // False for NaN. The squares of what passes still fit in an `f32`.
    let limit = Num::literal(before.size.lanes, 1e30);
    let is_sane = (after.position.length_squared() + after.velocity.length_squared()).lt(limit);
    let moves = is_sane & !before.is_pinned;
    if !L::IS_3D {
        (after.position.z, after.velocity.z) = Terms::zero(before.size.lanes);
    }
    after.position = moves.choose(after.position, before.position);
    after.velocity = moves.keep(after.velocity);
    let lives = before.is_pinned | after.mass.gt(Num::literal(before.size.lanes, 0.0));
    after.mass = lives.keep(before.is_pinned.select(-before.mass, before.mass));
}
