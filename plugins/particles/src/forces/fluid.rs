use std::f32::consts::PI;

use bevy::prelude::*;

use crate::{Neighbour, authoring::*};

/// Makes particles a liquid or a gas. Momentum is conserved unless `max_acceleration` is set.
///
/// The default is water, for particles of mass 1 that are 0.1 apart in three dimensions. For two,
/// or any other scale, start from [`Fluid::water`].
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Fluid {
    /// Whether it acts.
    pub enabled: bool,
    /// How pressure is found.
    pub method: FluidMethod,
    /// How far a particle is felt. About twice their spacing is right.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub radius: f32,
    /// The density at which there is no pressure.
    #[reflect(@Limits(0.0, 1e12), @Unit("kg/m³"))]
    pub rest_density: f32,
    /// Pressure for each unit of density past that: the square of the speed of sound. `Sph` only.
    #[reflect(@Limits(0.0, 1e12), @Unit("m²/s²"))]
    pub stiffness: f32,
    /// How much of the pull of thin fluid is kept. With none, it sprays; with some, it clings.
    #[reflect(@Limits(0.0, 1.0))]
    pub tension: f32,
    /// The rate at which neighbours take on each other's velocity.
    #[reflect(@Limits(0.0, 1e6), @Unit("/s"))]
    pub viscosity: f32,
    /// Within `near_radius`, pressure is this times a sharper density, and only pushes. `Sph` only.
    #[reflect(@Limits(0.0, 1e12), @Unit("m²/s²"))]
    pub near_stiffness: f32,
    /// Where near pressure takes over. Zero turns it off.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub near_radius: f32,
    /// Above zero, caps the push, which stands in for the substeps that a stiff fluid needs.
    #[reflect(@Limits(0.0, 1e12), @Unit("m/s²"))]
    pub max_acceleration: f32,
    /// How much a wall of the boundary counts as more fluid. With none, particles crowd against it.
    #[reflect(@Limits(0.0, 1.0))]
    pub wall_support: f32,
    /// How much of its own velocity a particle keeps over 1/60 s. `PicFlip` only.
    #[reflect(@Limits(0.0, 1.0))]
    pub flip_ratio: f32,
}

/// How a fluid finds its pressure.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum FluidMethod {
    /// From how far it is squeezed. It is lively and slightly springy, and takes substeps.
    Sph,
    /// By moving particles until it is not squeezed, in the system's iterations, and then blending
    /// velocities. It is calmer, and stable at any step.
    PicFlip,
}

impl Default for Fluid {
    fn default() -> Self {
        Self::water(crate::Dimensions::Three, 0.1, 1.0)
    }
}

impl Fluid {
    /// Water under Earth's gravity, whose particles have this `mass` and rest this far apart.
    pub fn water(dimensions: crate::Dimensions, spacing: f32, mass: f32) -> Self {
        // What the kernel sums to on a square lattice, as a multiple of its true density.
        let (axes, lattice) = match dimensions {
            crate::Dimensions::Two => (2, 1.119),
            crate::Dimensions::Three => (3, 1.096),
        };
        Self {
            enabled: true,
            method: FluidMethod::Sph,
            radius: 2.0 * spacing,
            rest_density: lattice * mass / spacing.powi(axes),
            stiffness: 2400.0 * spacing,
            tension: 0.0,
            viscosity: 1.3 / spacing.sqrt(),
            near_stiffness: 0.0,
            near_radius: 0.0,
            max_acceleration: 0.0,
            wall_support: 1.0,
            flip_ratio: 0.9,
        }
    }

    /// What the square and the fourth power of [`Self::closeness`] are scaled by, to sum to one.
    #[inline(always)]
    fn scales<L: Lanes>(&self) -> [f32; 2] {
        let h = self.radius.max(1e-9);
        match L::IS_3D {
            true => [7.5 / (PI * h * h * h), 26.25 / (PI * h * h * h)],
            false => [6.0 / (PI * h * h), 15.0 / (PI * h * h)],
        }
    }

    /// From 1 at the same point to 0 at the radius.
    #[inline(always)]
    fn closeness<L: Lanes>(&self, other: &Neighbour<L>) -> Num<L> {
        1.0 - other.distance() * self.radius.max(1e-9).recip()
    }

    /// The density that fluid beyond the walls would add, and how that falls off over the radius.
    #[inline(always)]
    fn walls<L: Lanes>(&self, me: &Body<L>) -> (Num<L>, Vector<L>) {
        let Some(domain) = me
            .step
            .domain
            .filter(|it| it.has_walls && self.wall_support > 0.0)
        else {
            return Terms::zero(me.size.lanes);
        };
        // The kernel's share in the half space beyond each wall.
        let (offset, scale) = (
            me.position - domain.centre,
            0.5 * self.wall_support * self.rest_density,
        );
        let gaps = (offset.map(Num::abs) - domain.size / 2.0) * self.radius.recip();
        let closeness = gaps.map(
            #[inline(always)]
            |it| (it + 1.0).clamp(0.0, 1.0),
        );
        let shares = closeness.map(
            #[inline(always)]
            |it| it.squared().squared() * (2.5 - 1.5 * it),
        );
        let slopes = closeness.zip(
            offset,
            #[inline(always)]
            |it, side| it.squared() * it * (10.0 - 7.5 * it) * side.gt(0.0).select(-1.0, 1.0),
        );
        (shares.dot(Vec3::splat(scale)), slopes * scale)
    }

    /// The density, and the sharper one.
    #[inline(always)]
    fn densities<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>) -> [Num<L>; 2] {
        let (broad, sharp) = around.sum(
            self.radius,
            #[inline(always)]
            |other| {
                let weight = self.closeness(other).squared();
                (other.mass * weight, other.mass * weight * weight)
            },
        );
        let [broad_scale, sharp_scale] = self.scales::<L>();
        [
            (broad + me.mass) * broad_scale + self.walls(me).0,
            sharp * sharp_scale,
        ]
    }

    #[inline(always)]
    fn has_near_pressure(&self) -> bool {
        self.near_radius > 0.0
    }
}

impl Force for Fluid {
    fn is_enabled(&self) -> bool {
        self.enabled && self.radius > 0.0
    }

    fn longest_step(&self) -> f32 {
        match self.method {
            FluidMethod::Sph if self.max_acceleration == 0.0 => {
                let stiffness = self.stiffness.max(if self.has_near_pressure() {
                    self.near_stiffness
                } else {
                    0.0
                });
                (0.42 * self.radius / stiffness.sqrt()).min(self.viscosity.recip())
            }
            _ => f32::INFINITY,
        }
    }

    fn surveys_each_iteration(&self) -> bool {
        self.method == FluidMethod::PicFlip
    }

    #[inline(always)]
    fn measure<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        if self.method == FluidMethod::Sph {
            let [density, sharp] = self.densities(me, around);
            notes[0] = 1.0 / density;
            if self.has_near_pressure() {
                notes[1] = sharp * (self.near_stiffness * 2.0 / self.radius) * notes[0].squared();
            }
        }
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        if self.method != FluidMethod::Sph {
            return;
        }
        // Pressure over the square of the density, from the one note that a neighbour must load.
        let pressure = inlined!(|volume: Num<L>| {
            let squeeze = (1.0 - volume * self.rest_density) * volume;
            squeeze.max(squeeze * self.tension)
        });
        let (own, scale) = (pressure(me.notes[0]), self.scales::<L>()[0]);
        let (firmness, drag) = (self.stiffness * 2.0 / self.radius, self.viscosity / 2.0);
        let acceleration = around.sum(
            self.radius,
            #[inline(always)]
            |other| {
                let mut push = (own + pressure(other.notes[0])) * firmness;
                if self.has_near_pressure() {
                    let is_near = other
                        .distance_squared
                        .lt(self.near_radius * self.near_radius);
                    push = is_near.select(me.notes[1] + other.notes[1], push);
                }
                let closeness = self.closeness(other);
                let blend = (me.notes[0] + other.notes[0]) * closeness * drag;
                (other.away * (push * other.inverse_distance())
                    + (other.velocity - me.velocity) * blend)
                    * (other.mass * closeness)
            },
        ) * scale
            + self.walls(me).1 * (own * firmness * 0.5);
        change.accelerate(match self.max_acceleration > 0.0 {
            true => acceleration.clamp_length(self.max_acceleration),
            false => acceleration,
        });
    }

    #[inline(always)]
    fn survey<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        if self.method != FluidMethod::PicFlip {
            return;
        }
        let (weight, slope, steepness) = around.sum(
            self.radius,
            #[inline(always)]
            |other| {
                let closeness = self.closeness(other);
                let slope = other.mass * closeness;
                (
                    slope * closeness,
                    other.direction() * slope,
                    slope * closeness * me.mass,
                )
            },
        );
        // How far to move, for each unit of slope, to bring the density to rest.
        let scale = self.scales::<L>()[0];
        let (walls, wall_slope) = self.walls(me);
        let slope = slope + wall_slope * (0.5 / scale);
        let excess = weight + me.mass + (walls - self.rest_density) * scale.recip();
        let resistance = slope.length_squared() + steepness + me.mass.squared() * 0.5;
        notes[0] = excess.max(excess * self.tension) / resistance * (self.radius * 0.25);
        notes[1] = 1.0 / (weight + me.mass);
    }

    #[inline(always)]
    fn constrain<L: Lanes>(
        &self,
        me: &Body<L>,
        around: &mut impl Around<L>,
        change: &mut Change<L>,
    ) {
        if self.method != FluidMethod::PicFlip {
            return;
        }
        let seconds = me.step.dt / me.step.iterations as f32;
        let blend = 1.0 - self.flip_ratio.powf(seconds * 60.0) * (-self.viscosity * seconds).exp();
        let (shift, pull) = around.sum(
            self.radius,
            #[inline(always)]
            |other| {
                let closeness = self.closeness(other);
                let slope = other.mass * closeness;
                let shift = other.direction() * ((me.notes[0] + other.notes[0]) * slope);
                (
                    shift,
                    (other.velocity - me.velocity)
                        * (me.notes[1].min(other.notes[1]) * slope * closeness),
                )
            },
        );
        let shift = shift + self.walls(me).1 * (me.notes[0] * (0.5 / self.scales::<L>()[0]));
        change.position += shift;
        change.velocity += shift * me.step.dt.recip() + pull * blend;
    }
}
