use bevy::prelude::*;

use super::collisions::{Contact, NEARLY};
use crate::{Neighbour, Span, authoring::*};

/// The ends of two spans move, all told, at most this many times as far as the spans overlap.
const MAX_LEVERAGE: f32 = 2.0;

/// Makes joints solid capsules. Momentum is conserved.
///
/// Nothing meets a joint that it is itself joined to, so a rope or a cloth can fold on itself. The
/// search reaches as far as the longest joint. Something that moves further than its own width in a
/// substep may pass through.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct JointCollisions {
    /// Whether it acts.
    pub enabled: bool,
    /// Whether particles bounce off joints.
    pub particles: bool,
    /// Whether joints bounce off each other.
    pub joints: bool,
    /// A joint's radius, as a part of that of its ends.
    #[reflect(@Limits(0.01, 1.0))]
    pub thickness: f32,
    /// The part of their closing speed with which two things part.
    #[reflect(@Limits(0.0, 1.0))]
    pub restitution: f32,
    /// How much they resist sliding.
    #[reflect(@Limits(0.0, 2.0))]
    pub friction: f32,
}

impl Default for JointCollisions {
    fn default() -> Self {
        Self {
            enabled: true,
            particles: true,
            joints: true,
            thickness: 0.5,
            restitution: 0.3,
            friction: 0.1,
        }
    }
}

/// The point of a span that is nearest to another.
struct Point<L: Lanes> {
    away: Vector<L>,
    velocity: Vector<L>,
    radius: Num<L>,
    /// How far it moves for a push of one unit.
    give: Num<L>,
    /// How far each end does.
    end_gives: [Num<L>; 2],
}

impl JointCollisions {
    /// The greatest sum of two radii, one of which is a joint's.
    #[inline(always)]
    fn widest<L: Lanes>(&self, me: &Body<L>) -> f32 {
        me.step.largest_size * (self.thickness + if self.particles { 1.0 } else { self.thickness })
    }

    #[inline(always)]
    fn point<L: Lanes>(
        &self,
        Span {
            ends: [first, second],
            is_joint,
        }: &Span<L>,
        along: Num<L>,
    ) -> Point<L> {
        let (along, lightness) = (
            is_joint.keep(along),
            inlined!(|end: &Neighbour<L>| (!end.is_pinned).keep(1.0 / end.mass)),
        );
        let end_gives = [(1.0 - along) * lightness(first), along * lightness(second)];
        Point {
            away: first.away + (second.away - first.away) * along,
            velocity: first.velocity + (second.velocity - first.velocity) * along,
            radius: (first.size + (second.size - first.size) * along)
                * is_joint.select(self.thickness, 1.0),
            give: end_gives[0] * (1.0 - along) + end_gives[1] * along,
            end_gives,
        }
    }

    /// The contact, the part of it by which this particle gives way, and whether it is of a kind
    /// that counts.
    #[inline(always)]
    fn meet<L: Lanes>(&self, mine: &Span<L>, theirs: &Span<L>) -> (Contact<L>, Num<L>, Mask<L>) {
        let (first, second) = (
            -mine.ends[1].away,
            theirs.ends[0].away - theirs.ends[1].away,
        );
        let (offset, lengths) = (
            theirs.ends[0].away,
            first.length_squared() + second.length_squared(),
        );
        // A slight pull to the middles makes parallel spans meet at the same points from all four ends.
        let pull = (lengths * 1e-4).positive();
        let (a, b, e) = (
            first.length_squared() + pull,
            first.dot(second),
            second.length_squared() + pull,
        );
        let (c, f) = (
            first.dot(offset) - pull * 0.5,
            second.dot(offset) + pull * 0.5,
        );
        let along_mine = ((b * f - c * e) / (a * e - b * b).positive()).clamp(0.0, 1.0);
        let along_theirs = ((b * along_mine + f) / e).clamp(0.0, 1.0);
        let own = self.point(mine, ((b * along_theirs - c) / a).clamp(0.0, 1.0));
        let other = self.point(theirs, along_theirs);

        let (gap, span) = (other.away - own.away, own.radius + other.radius);
        let are_joints = mine.is_joint & theirs.is_joint;
        // Joints that cross have no side, so their middles part.
        let cross = are_joints
            & gap
                .length_squared()
                .lt((lengths * 1e-6).max(span.squared() * 0.01));
        let weight = inlined!(|span: &Span<L>| span.ends[0].notes[0].min(span.ends[1].notes[0]));
        let contact = Contact {
            normal: cross
                .choose(offset + (first - second) * 0.5, gap)
                .direction(),
            overlap: span - gap.length(),
            span,
            relative: own.velocity - other.velocity,
            weight: weight(mine).min(weight(theirs)),
        };
        // A push close to a pinned end would otherwise lever the free one out of sight.
        let ends = own.end_gives[0] + own.end_gives[1] + other.end_gives[0] + other.end_gives[1];
        let give = (own.give + other.give)
            .max(ends * MAX_LEVERAGE.recip())
            .positive();
        let counts = are_joints.select(f32::from(self.joints), f32::from(self.particles));
        (contact, own.end_gives[0] / give, counts.gt(0.0))
    }
}

impl Force for JointCollisions {
    fn is_enabled(&self) -> bool {
        self.enabled && (self.particles || self.joints)
    }

    #[inline(always)]
    fn survey<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        let contacts = around.sum_spans(
            self.widest(me) * NEARLY,
            #[inline(always)]
            |mine, theirs| {
                let (contact, _, counts) = self.meet(mine, theirs);
                (
                    me.num(1.0),
                    counts & contact.overlap.gt(contact.span * (1.0 - NEARLY)),
                )
            },
        );
        // A pinned particle bears any number of contacts without giving way.
        notes[0] = me.is_pinned.select(1.0, Contact::weight(contacts));
    }

    #[inline(always)]
    fn constrain<L: Lanes>(
        &self,
        me: &Body<L>,
        around: &mut impl Around<L>,
        change: &mut Change<L>,
    ) {
        let (shift, kick) = around.sum_spans(
            self.widest(me),
            #[inline(always)]
            |mine, theirs| {
                let (contact, share, counts) = self.meet(mine, theirs);
                let (shift, kick) = contact.resolve(me.step.dt, self.restitution, self.friction);
                let part = contact.weight * share;
                (
                    (shift * part, kick * part),
                    counts & contact.overlap.gt(0.0),
                )
            },
        );
        around.report_hit(Struck::Joint, me.position + shift, kick);
        change.position += shift;
        change.velocity += kick;
    }
}
