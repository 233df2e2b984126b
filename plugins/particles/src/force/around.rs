//! What a force can find out about a particle's surroundings.

use bevy::prelude::*;

use super::Notes;
use crate::{
    ParticleId, Struck,
    math::{Lanes, Mask, Num, Terms, Vector},
};

/// Another particle, as seen from the one that a force is acting on.
#[derive(Clone, Copy)]
pub struct Neighbour<L: Lanes> {
    /// From it to the particle acted on, by the shortest way if the domain wraps.
    pub away: Vector<L>,
    /// The square of that vector's length.
    pub distance_squared: Num<L>,
    /// In units a second.
    pub velocity: Vector<L>,
    /// The radius.
    pub size: Num<L>,
    /// Above zero, even if it is pinned.
    pub mass: Num<L>,
    /// Whether it is held in place.
    pub is_pinned: Mask<L>,
    /// What this force noted on it in the stage before.
    pub notes: Notes<L>,
}

impl<L: Lanes> Neighbour<L> {
    /// How far off its centre is.
    #[inline(always)]
    pub fn distance(&self) -> Num<L> {
        self.distance_squared.positive().sqrt()
    }

    /// One over the distance, which is finite even at the same point.
    #[inline(always)]
    pub fn inverse_distance(&self) -> Num<L> {
        self.distance_squared.positive().inverse_sqrt()
    }

    /// [`Self::away`] with length 1, or zero at the same point.
    #[inline(always)]
    pub fn direction(&self) -> Vector<L> {
        self.away * self.inverse_distance()
    }

    /// The part of a mutual push by which a particle of `mass` gives way to this one.
    #[inline(always)]
    pub fn share(&self, mass: Num<L>) -> Num<L> {
        self.is_pinned.select(1.0, self.mass / (self.mass + mass))
    }
}

/// The numbers of a [`Joint`](crate::Joint).
#[derive(Clone, Copy)]
pub struct Link<L: Lanes> {
    /// The length at rest.
    pub length: Num<L>,
    /// From 0 to 1.
    pub stiffness: Num<L>,
    /// The stretch at which it breaks, as a multiple of the length.
    pub breaks_at: Num<L>,
}

/// A joint, or a lone particle taken as a joint of no length, as seen from the particle that a
/// force is acting on.
#[derive(Clone, Copy)]
pub struct Span<L: Lanes> {
    /// For a lone particle, that particle twice.
    pub ends: [Neighbour<L>; 2],
    /// Whether it is a joint.
    pub is_joint: Mask<L>,
}

/// What a particle does to a body that it touches.
#[derive(Clone, Copy)]
pub struct Reaction<L: Lanes> {
    /// Whether it touches it at all.
    pub touches: Mask<L>,
    /// Where the particle is after the blow.
    pub position: Vector<L>,
    /// The momentum that the body gains.
    pub impulse: Vector<L>,
    /// The angular momentum that the body gains.
    pub angular_impulse: Vector<L>,
}

/// What every stage can ask.
pub trait Surroundings<L: Lanes> {
    /// Sums `visit` over a table of the force's own, such as a list of attractors.
    fn sum_rows<T: Terms<L>, const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        visit: impl Fn([Num<L>; N]) -> T,
    ) -> T;

    /// Like [`Self::sum_rows`], over those rows that the particle touches. Each row's reactions are
    /// added to the [`ParticleImpulse`](crate::ParticleImpulse) of its entity, if it has one.
    fn exchange<T: Terms<L>, const N: usize>(
        &mut self,
        rows: &[(Entity, [f32; N])],
        visit: impl Fn([Num<L>; N]) -> (T, Reaction<L>),
    ) -> T;

    /// Says that the particle took a blow at `position`, which changed its velocity by `kick`. If
    /// that is hard enough for the system's [`HitReports`](crate::HitReports), the game hears of it.
    /// [`Self::exchange`] does this by itself.
    fn report_hit(&mut self, struck: Struck, position: Vector<L>, kick: Vector<L>);

    /// Where the particle was before the move or iteration that [`correct`](super::Force::correct)
    /// follows.
    fn start(&self) -> Vector<L>;

    /// Whether `position` is in a solid cell of `Obstacles`.
    fn is_solid(&self, position: Vector<L>) -> Mask<L>;

    /// The colour of the system's [`Trails`](crate::Trails) at `position`, from 0 to 1 in sRGB.
    fn trail(&self, position: Vector<L>) -> Vector<L>;

    /// The particle's own colour, from 0 to 1 in sRGB.
    fn colour(&self) -> Vector<L>;

    /// A number from 0 to 1 that differs with the particle, the step, the seed and `salt`.
    fn random(&self, salt: u32) -> Num<L>;

    /// Whether the particle is this one.
    fn is(&self, particle: ParticleId) -> Mask<L>;

    /// A vector whose parts are each from −½ to ½. It uses three salts, from `salt` up.
    #[inline(always)]
    fn jitter(&self, salt: u32) -> Vector<L> {
        let (x, y, z) = (
            self.random(salt),
            self.random(salt + 1),
            self.random(salt + 2),
        );
        Vector::new(x - 0.5, y - 0.5, z - 0.5)
    }
}

/// What the stages with neighbours can ask.
pub trait Around<L: Lanes>: Surroundings<L> {
    /// Sums `visit` over every other living particle within `radius`.
    fn sum<T: Terms<L>>(&mut self, radius: f32, visit: impl Fn(&Neighbour<L>) -> T) -> T;

    /// Sums `visit` over every other living particle that is nearer than `scale` times the sum of
    /// the two radii. A few large particles do not widen this search for the rest.
    fn sum_touching<T: Terms<L>>(&mut self, scale: f32, visit: impl Fn(&Neighbour<L>) -> T) -> T;

    /// Sums `visit` over pairs of spans that may be within `gap` of each other, where it also answers
    /// true. The first is this particle or one of its joints, with this particle as its first end.
    /// At least one is a joint that holds, and no end of one is, or is joined to, an end of the other.
    fn sum_spans<T: Terms<L>>(
        &mut self,
        gap: f32,
        visit: impl Fn(&Span<L>, &Span<L>) -> (T, Mask<L>),
    ) -> T;

    /// Sums `visit` over the particles joined to this one. Where it also answers true, the joint
    /// breaks and adds nothing; that answer must be the same from both ends.
    fn sum_joined<T: Terms<L>>(
        &mut self,
        visit: impl Fn(&Neighbour<L>, &Link<L>) -> (T, Mask<L>),
    ) -> T;
}
