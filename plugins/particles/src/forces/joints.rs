use bevy::prelude::*;

use crate::{ParticleId, authoring::*};

/// A particle's joints share out this much of a full correction. Past 4/3 a net would shake.
const RELAXATION: f32 = 1.3;

/// Makes the [`Joint`](crate::Joint)s between particles hold. Momentum is conserved.
///
/// A pull travels one joint in each iteration, so a long rope or a wide cloth needs substeps.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Joints {
    /// Whether it acts.
    pub enabled: bool,
    /// How much of a joint's pull on a particle becomes speed. Less is calmer, and sags more.
    #[reflect(@Limits(0.0, 1.0))]
    pub momentum: f32,
}

impl Default for Joints {
    fn default() -> Self {
        Self {
            enabled: true,
            momentum: 1.0,
        }
    }
}

impl Force for Joints {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn survey<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        let load = around.sum_joined(
            #[inline(always)]
            |_, link| (link.stiffness, link.stiffness.lt(0.0)),
        );
        // A pinned particle holds any number of joints without giving way.
        notes[0] = me
            .is_pinned
            .select(1.0, (RELAXATION / load.positive()).min(1.0));
    }

    #[inline(always)]
    fn constrain<L: Lanes>(
        &self,
        me: &Body<L>,
        around: &mut impl Around<L>,
        change: &mut Change<L>,
    ) {
        let shift = around.sum_joined(
            #[inline(always)]
            |other, link| {
                let weight =
                    me.notes[0].min(other.notes[0]) * link.stiffness * other.share(me.mass);
                let breaks = (other.distance() / link.breaks_at).gt(link.length.positive());
                (
                    other.direction() * ((link.length - other.distance()) * weight),
                    breaks,
                )
            },
        );
        change.position += shift;
        change.velocity += shift * (self.momentum / me.step.dt);
    }
}

/// Holds one particle at a point, as a pointer does.
#[derive(Component, Reflect, Debug, Default, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Grab {
    /// The particle, if any.
    #[reflect(ignore)]
    pub particle: Option<ParticleId>,
    /// Where it is held.
    #[reflect(@Limits(-1e9, 1e9))]
    pub position: Vec3,
}

impl Force for Grab {
    const ORDER: i32 = 200;

    #[inline(always)]
    fn correct<L: Lanes>(&self, me: &mut Body<L>, scene: &mut impl Surroundings<L>) {
        // The same code runs with nothing held, so that taking hold compiles nothing.
        let nobody = ParticleId::PLACEHOLDER;
        let is_held = scene.is(self.particle.unwrap_or(nobody));
        me.position = is_held.choose(me.vector(self.position), me.position);
        me.velocity = (!is_held).keep(me.velocity);
    }
}
