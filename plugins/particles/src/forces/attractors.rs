use bevy::prelude::*;
use playfield_core::AnchorPosition;

use super::Gathered;
use crate::authoring::*;

/// Makes a system feel every [`Attractor`] in the world.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Attractors {
    /// Whether it acts.
    pub enabled: bool,
    /// Scales every attractor, for this system.
    #[reflect(@Limits(-1000.0, 1000.0))]
    pub gain: f32,
    /// The attractors. Leave it at its default.
    #[reflect(ignore)]
    pub rows: Gathered<[f32; 8]>,
}

impl Default for Attractors {
    fn default() -> Self {
        Self {
            enabled: true,
            gain: 1.0,
            rows: default(),
        }
    }
}

/// Pulls particles towards this entity, hardest at its centre. One with a number that is not finite
/// is ignored.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct Attractor {
    /// The pull at the centre. Below zero it pushes.
    pub strength: f32,
    /// Where it has faded to nothing.
    pub radius: f32,
    /// An axis to drive particles round, whose length is the strength of that.
    pub swirl: Vec3,
}

impl Default for Attractor {
    fn default() -> Self {
        Self {
            strength: 30.0,
            radius: 2.0,
            swirl: Vec3::ZERO,
        }
    }
}

pub(super) fn gather(
    mut systems: Query<&mut Attractors>,
    attractors: Query<(&Attractor, AnchorPosition)>,
) {
    let rows = attractors.iter().map(
        |(
            &Attractor {
                strength,
                radius,
                swirl,
            },
            place,
        )| {
            let Vec3 { x, y, z } = place.get();
            [
                x,
                y,
                z,
                strength,
                radius.max(0.0).recip(),
                swirl.x,
                swirl.y,
                swirl.z,
            ]
        },
    );
    let rows: Vec<_> = rows
        .filter(|row| row.iter().all(|it| it.is_finite()))
        .collect();
    for mut system in &mut systems {
        system.bypass_change_detection().rows.0.clone_from(&rows);
    }
}

impl Force for Attractors {
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        let pull = around.sum_rows(
            &self.rows.0,
            #[inline(always)]
            |[x, y, z, strength, falloff, a, b, c]| {
                let towards =
                    Vector::new(x, y, if L::IS_3D { z } else { me.position.z }) - me.position;
                let (direction, fade) = (
                    towards.direction(),
                    (1.0 - towards.length() * falloff).max(0.0),
                );
                (direction * strength + direction.cross(Vector::new(a, b, c))) * fade
            },
        );
        change.accelerate(pull * self.gain);
    }
}
