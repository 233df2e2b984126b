use bevy::prelude::*;

use crate::authoring::*;

/// Particles this near to touching are counted as contacts.
pub(super) const NEARLY: f32 = 1.02;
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

/// Two things that overlap, as seen from the first.
pub(super) struct Contact<L: Lanes> {
    pub normal: Vector<L>,
    pub overlap: Num<L>,
    /// The sum of the two radii.
    pub span: Num<L>,
    /// The first's velocity less the second's.
    pub relative: Vector<L>,
    /// The least [`Self::weight`] among them. Being the same from both sides, it conserves momentum.
    pub weight: Num<L>,
}

impl<L: Lanes> Contact<L> {
    /// The part of a full correction that each of a particle's `contacts` gets.
    #[inline(always)]
    pub fn weight(contacts: Num<L>) -> Num<L> {
        // Two contacts can lie in line. Further ones push other ways, and so add less.
        let load = contacts.clamp(1.0, 2.0)
            + (contacts - 2.0).max(0.0) * if L::IS_3D { 0.3 } else { 0.45 };
        (RELAXATION / load).min(1.0)
    }

    /// The change of position and of velocity that it calls for, before the two share it out.
    #[inline(always)]
    pub fn resolve(&self, dt: f32, restitution: f32, friction: f32) -> (Vector<L>, Vector<L>) {
        let parting = self.relative.dot(self.normal);
        let bounce = -parting * (1.0 + restitution);
        let support = (self.overlap * dt.recip())
            .max(-parting)
            .min(self.span * MAX_PARTING - parting);
        let blow = self.weight.lt(1.0).select(support, bounce).max(0.0);
        let mut kick = self.normal * blow;
        if friction > 0.0 {
            kick -= (self.relative - self.normal * parting).clamp_length(blow * friction) * 0.5;
        }
        (self.normal * self.overlap, kick)
    }
}

impl Force for Collisions {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn survey<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        let (one, point) = (me.num(1.0), me.num(0.0).positive());
        let (contacts, twins) = around.sum_touching(
            NEARLY,
            #[inline(always)]
            |other| (one, other.distance_squared.lt(point).keep(one)),
        );
        (notes[0], notes[1]) = (Contact::weight(contacts), twins);
    }

    #[inline(always)]
    fn constrain<L: Lanes>(
        &self,
        me: &Body<L>,
        around: &mut impl Around<L>,
        change: &mut Change<L>,
    ) {
        let (shift, kick) = around.sum_touching(
            1.0,
            #[inline(always)]
            |other| {
                let span = me.size + other.size;
                let contact = Contact {
                    normal: other.direction(),
                    overlap: span - other.distance(),
                    span,
                    relative: me.velocity - other.velocity,
                    weight: me.notes[0].min(other.notes[0]),
                };
                let (shift, kick) = contact.resolve(me.step.dt, self.restitution, self.friction);
                let part = contact.weight * other.share(me.mass);
                (shift * part, kick * part)
            },
        );
        // Particles at one point have no direction in which to part.
        let escape = me.notes[1].gt(0.0).then(
            #[inline(always)]
            || around.jitter(0) * (me.size / me.step.iterations as f32),
        );
        around.report_hit(Struck::Particle, me.position + shift, kick);
        change.position += shift + escape;
        change.velocity += kick;
    }
}
