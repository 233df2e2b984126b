use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::across;
use crate::{Neighbour, authoring::*};

/// Makes particles steer by the neighbours that they can see, like birds or fish.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Flock {
    /// Whether it acts.
    pub enabled: bool,
    /// The speed that steering aims for.
    #[reflect(@Limits(0.0, 100_000.0), @Unit("m/s"))]
    pub speed: f32,
    /// How far they see.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub view_radius: f32,
    /// The full angle of the cone that they see.
    #[reflect(@Limits(0.0, std::f64::consts::TAU), @Unit("rad"))]
    pub view_angle: f32,
    /// How quickly they head the way that others do.
    #[reflect(@Limits(0.0, 50.0), @Unit("/s"))]
    pub alignment: f32,
    /// How quickly they head for the middle of the others.
    #[reflect(@Limits(0.0, 50.0), @Unit("/s"))]
    pub cohesion: f32,
    /// How quickly they head away from those that are too near.
    #[reflect(@Limits(0.0, 50.0), @Unit("/s"))]
    pub repulsion: f32,
    /// How near is too near.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub separation: f32,
    /// How much they swerve at random.
    #[reflect(@Limits(0.0, 1000.0))]
    pub wander: f32,
    /// How quickly they head for lighter particles.
    #[reflect(@Limits(0.0, 50.0), @Unit("/s"))]
    pub chase: f32,
    /// How quickly they head away from heavier ones within half their view.
    #[reflect(@Limits(0.0, 50.0), @Unit("/s"))]
    pub avoid: f32,
}

impl Default for Flock {
    fn default() -> Self {
        Self {
            enabled: true,
            speed: 4.0,
            view_radius: 1.0,
            view_angle: 1.5 * PI,
            alignment: 1.5,
            cohesion: 1.5,
            repulsion: 2.0,
            separation: 0.3,
            wander: 20.0,
            chase: 0.0,
            avoid: 0.0,
        }
    }
}

impl Force for Flock {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    fn longest_step(&self) -> f32 {
        (self.alignment + self.cohesion + self.repulsion + self.chase + self.avoid).recip()
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        let heading = me.velocity.direction();
        // At rest the heading is zero, and they see all round.
        let is_moving = me.velocity.length_squared().gt(0.0);
        let cone = is_moving.select(-(self.view_angle.min(TAU) / 2.0).cos() + 1e-6, 2.0);
        // Squares with their signs spare each neighbour a square root.
        let cone = cone * cone.abs();
        let sees = inlined!(|other: &Neighbour<L>| {
            let behind = other.away.dot(heading);
            (behind * behind.abs()).lt(cone * other.distance_squared)
        });
        let steer = inlined!(|towards: Vector<L>, rate: f32| {
            towards
                .length_squared()
                .gt(0.0)
                .keep((towards.direction() * self.speed - me.velocity) * rate)
        });

        let (flow, middle, crowding) = around.sum(
            self.view_radius,
            #[inline(always)]
            |other| {
                let is_near = other.distance_squared.lt(self.separation * self.separation);
                sees(other).keep((
                    other.velocity,
                    other.away,
                    is_near.then(
                        #[inline(always)]
                        || other.direction(),
                    ),
                ))
            },
        );
        change.accelerate(
            steer(flow, self.alignment)
                + steer(-middle, self.cohesion)
                + steer(crowding, self.repulsion),
        );

        if self.chase > 0.0 || self.avoid > 0.0 {
            let (prey, danger) = around.sum(
                self.view_radius,
                #[inline(always)]
                |other| {
                    let (direction, lighter_by) = (other.direction(), me.mass - other.mass);
                    let is_close = other
                        .distance_squared
                        .lt(self.view_radius * self.view_radius / 4.0);
                    let threat = is_close
                        .keep((-lighter_by / other.mass).max(0.0) * other.inverse_distance());
                    sees(other).keep((direction * -lighter_by.max(0.0), direction * threat))
                },
            );
            change.accelerate(steer(prey, self.chase) + steer(danger, self.avoid));
        }

        // A random walk, so its steps grow with the root of their length.
        let swerve = self.wander * self.speed * 0.2 * (me.step.dt / 60.0).sqrt();
        let side = across(
            heading,
            #[inline(always)]
            || around.jitter(11),
        );
        change.velocity += side * ((around.random(10) - 0.5) * swerve);
    }
}
