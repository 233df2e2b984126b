use bevy::prelude::*;

use crate::{Neighbour, authoring::*};

/// Particles this near to touching are counted as contacts.
const NEARLY: f32 = 1.02;
/// A particle's contacts share out this much of a full correction. Past 4/3 a pile would shake.
const RELAXATION: f32 = 1.3;
/// Overlap is not turned into more speed than this many times the two radii a second.
const MAX_PARTING: f32 = 20.0;

/// Makes particles hard balls. Momentum is conserved.
///
/// Two that meet alone bounce. In a crowd they hold each other up instead, and a deep pile needs
/// substeps to stay firm.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Collisions {
    /// Whether it acts.
    pub enabled: bool,
    /// The part of their closing speed with which two particles part.
    #[reflect(@Limits(0.0, 1.0))]
    pub restitution: f32,
    /// How much touching particles resist sliding. With some, they heap up like sand.
    #[reflect(@Limits(0.0, 2.0))]
    pub friction: f32,
}

impl Default for Collisions {
    fn default() -> Self {
        Self {
            enabled: true,
            restitution: 0.8,
            friction: 0.0,
        }
    }
}

impl Collisions {
    /// The change of position and of velocity that one overlap calls for.
    #[inline(always)]
    fn contact<L: Lanes>(&self, me: &Body<L>, other: &Neighbour<L>) -> (Vector<L>, Vector<L>) {
        let (normal, span) = (other.direction(), me.size + other.size);
        let overlap = span - other.distance();
        // The same from both sides, which is what conserves momentum.
        let weight = me.notes[0].min(other.notes[0]);
        let relative = me.velocity - other.velocity;
        let parting = relative.dot(normal);

        let bounce = -parting * (1.0 + self.restitution);
        let support = (overlap * me.step.dt.recip())
            .max(-parting)
            .min(span * MAX_PARTING - parting);
        let blow = weight.lt(1.0).select(support, bounce).max(0.0);
        let mut kick = normal * blow;
        if self.friction > 0.0 {
            kick -= (relative - normal * parting).clamp_length(blow * self.friction) * 0.5;
        }
        let part = weight * other.share(me.mass);
        (normal * (overlap * part), kick * part)
    }
}

impl Force for Collisions {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn survey<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        let (contacts, twins) = around.sum(
            2.0 * me.step.largest_size * NEARLY,
            #[inline(always)]
            |other| {
                let count_within = inlined!(|distance: Num<L>| other
                    .distance_squared
                    .lt(distance.squared().positive())
                    .select(1.0, 0.0));
                (
                    count_within((me.size + other.size) * NEARLY),
                    count_within(me.num(0.0)),
                )
            },
        );
        notes[1] = twins;
        // Two contacts can lie in line. Further ones push other ways, and so add less.
        let load = contacts.clamp(1.0, 2.0)
            + (contacts - 2.0).max(0.0) * if L::IS_3D { 0.3 } else { 0.45 };
        notes[0] = (RELAXATION / load).min(1.0);
    }

    #[inline(always)]
    fn constrain<L: Lanes>(
        &self,
        me: &Body<L>,
        around: &mut impl Around<L>,
        change: &mut Change<L>,
    ) {
        let (shift, kick) = around.sum(
            2.0 * me.step.largest_size,
            #[inline(always)]
            |other| {
                let touches = other.distance_squared.lt((me.size + other.size).squared());
                touches.then(
                    #[inline(always)]
                    || self.contact(me, other),
                )
            },
        );
        // Particles at one point have no direction in which to part.
        let escape = me.notes[1].gt(0.0).then(
            #[inline(always)]
            || around.jitter(0) * (me.size / me.step.iterations as f32),
        );
        change.position += shift + escape;
        change.velocity += kick;
    }
}
