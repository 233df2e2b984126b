use std::f32::consts::{FRAC_PI_2, FRAC_PI_6};

use bevy::prelude::*;

use super::across;
use crate::{Trails, authoring::*};

const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// Makes particles steer by the [`Trails`] ahead of them, like a slime mould.
///
/// Each has a probe to either side. In 3D the pair is turned at random about the heading in each
/// step, and so sweeps a cone.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Trails)]
pub struct Sensors {
    /// Whether it acts.
    pub enabled: bool,
    /// How far ahead the probes are.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub distance: f32,
    /// How far to each side.
    #[reflect(@Limits(0.0, std::f64::consts::PI), @Unit("rad"))]
    pub angle: f32,
    /// How wide a patch each probe averages.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub radius: f32,
    /// The least brightness that is noticed.
    #[reflect(@Limits(0.0, 1.0))]
    pub threshold: f32,
    /// The speed at which a particle sets off when it notices something.
    #[reflect(@Limits(0.0, 100_000.0), @Unit("m/s"))]
    pub speed: f32,
    /// How alike two colours must be to count as the same.
    #[reflect(@Limits(0.0, 1.0))]
    pub similarity: f32,
    /// Which trails it turns towards.
    pub follow: Scent,
    /// Which trails it turns from.
    pub flee: Scent,
    /// How far past such a trail it turns.
    #[reflect(@Limits(0.0, std::f64::consts::PI), @Unit("rad"))]
    pub flee_angle: f32,
}

/// A kind of trail.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scent {
    /// The brighter of the two.
    Any,
    /// One of the particle's own colour.
    Same,
    /// One of another colour.
    Different,
    /// None.
    None,
}

impl Default for Sensors {
    fn default() -> Self {
        Self {
            enabled: true,
            distance: 0.3,
            angle: FRAC_PI_6,
            radius: 0.03,
            threshold: 0.1,
            speed: 2.0,
            similarity: 0.4,
            follow: Scent::Any,
            flee: Scent::None,
            flee_angle: FRAC_PI_2,
        }
    }
}

impl Sensors {
    /// 1 if the left probe is picked, −1 if the right is, and otherwise 0.
    #[inline(always)]
    fn pick<L: Lanes>(
        &self,
        scent: Scent,
        own: Vector<L>,
        [left, right]: [Vector<L>; 2],
    ) -> Num<L> {
        // Not `dot`, which would leave out blue in two dimensions.
        let total = inlined!(|colour: Vector<L>| colour.x + colour.y + colour.z);
        let score = inlined!(|colour: Vector<L>| {
            let brightness = total(colour.scaled(LUMINANCE));
            let gap = total((colour - own).map(Num::squared));
            let is_same = gap.lt(3.0 * (1.0 - self.similarity).powi(2));
            brightness.gt(self.threshold).keep(match scent {
                Scent::Any => brightness,
                Scent::Same => is_same.select(1.0, 0.0),
                Scent::Different => is_same.select(0.0, 1.0),
                Scent::None => brightness * 0.0,
            })
        });
        let lead = score(left) - score(right);
        lead.gt(1e-4).select(1.0, lead.lt(-1e-4).select(-1.0, 0.0))
    }
}

impl Force for Sensors {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        let heading = me
            .velocity
            .length_squared()
            .gt(0.0)
            .choose(me.velocity, around.jitter(20))
            .direction();
        let left = across(
            heading,
            #[inline(always)]
            || around.jitter(23),
        );
        let turned = inlined!(
            |angle: f32, side: Num<L>| heading * (side.abs() * angle.cos())
                + left * (side * angle.sin())
        );
        let probe = inlined!(|side: f32| {
            let centre = me.position + turned(self.angle, me.num(side)) * self.distance;
            let (along, sideways) = (heading * (self.radius * 0.7), left * (self.radius * 0.7));
            let patch = around.trail(centre + along) + around.trail(centre - along);
            (patch + around.trail(centre + sideways) + around.trail(centre - sideways)) * 0.25
        });
        let (own, probes) = (around.colour(), [probe(1.0), probe(-1.0)]);
        let way = turned(self.angle, self.pick(self.follow, own, probes))
            + turned(
                self.angle + self.flee_angle,
                self.pick(self.flee, own, probes),
            );
        change.velocity += way
            .length_squared()
            .gt(1e-9)
            .keep(way.direction() * self.speed - me.velocity);
    }
}
