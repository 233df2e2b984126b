//! Where an individual's limbs and clumps of leaves are. All its bands are carved from this.

use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield_core::Rng;

use super::sketch::bearing;
use crate::foliage::between;

/// Steps of this angle never line up.
pub(super) const GOLDEN_ANGLE: f32 = 2.399_963;
const CLUMPS_TO_A_BOUGH: usize = 3;

/// What the individuals of a species have in common. Lengths are in metres.
#[derive(Clone, Copy)]
pub(super) struct Habit {
    pub crown: Crown,
    pub height: f32,
    /// The share of the height that lies below the crown.
    pub bare: f32,
    /// The radii of the crown and of the trunk.
    pub spread: f32,
    pub girth: f32,
    /// The length and width of a leaf, and how much it hangs.
    pub leaf: Vec2,
    pub droop: f32,
    /// Leaves deep in the crown, and on top of it.
    pub greens: [Vec3; 2],
    /// Bark, and the marks on it.
    pub bark: [Vec3; 2],
    pub flexibility: f32,
    pub reach: [f32; 4],
}

#[derive(Clone, Copy)]
pub(super) enum Crown {
    /// Round clumps, each `clump` times the spread in radius.
    Boughs { count: usize, clump: f32 },
    /// Cones, one above another.
    Tiers { pairs: usize },
}

/// A tapering curve of wood.
pub(super) struct Limb {
    /// Its start, the point that it bends towards, and its end.
    pub path: [Vec3; 3],
    pub radii: [f32; 2],
    /// 0 for the trunk, 1 for a bough and 2 for a twig.
    pub rank: usize,
}

/// A mass of leaves: the ellipsoid or cone that fills a box.
#[derive(Clone, Copy)]
pub(super) struct Clump {
    pub centre: Vec3,
    pub radii: Vec3,
    /// How much lighter it is than its neighbours.
    pub tone: f32,
}

impl Clump {
    /// One in the box round all of `clumps`.
    pub fn round<'a>(clumps: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut least, mut greatest) = (Vec3::MAX, Vec3::MIN);
        let (mut tones, mut count) = (0.0, 0.0);
        for clump in clumps {
            least = least.min(clump.centre - clump.radii);
            greatest = greatest.max(clump.centre + clump.radii);
            (tones, count) = (tones + clump.tone, count + 1.0);
        }
        Self {
            centre: least.midpoint(greatest),
            radii: (greatest - least) / 2.0,
            tone: tones / count,
        }
    }

    /// `position` in a space where the box goes from −1 to 1.
    pub fn local(&self, position: Vec3) -> Vec3 {
        (position - self.centre) / self.radii
    }
}

#[derive(Default)]
pub(super) struct Growth {
    pub limbs: Vec<Limb>,
    /// The clumps, in the groups that become one from afar.
    pub boughs: Vec<Vec<Clump>>,
}

/// A point in the cube from −1 to 1.
pub(super) fn scatter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 2.0 - 1.0
}

impl Limb {
    pub fn at(&self, share: f32) -> Vec3 {
        let [start, bend, end] = self.path;
        start.lerp(bend, share).lerp(bend.lerp(end, share), share)
    }
}

impl Growth {
    pub fn new(habit: &Habit, mut rng: Rng) -> Self {
        let habit = Habit {
            height: habit.height * between(&mut rng, 0.9, 1.1),
            spread: habit.spread * between(&mut rng, 0.88, 1.12),
            ..*habit
        };
        match habit.crown {
            Crown::Boughs { count, clump } => Self::branching(&habit, count, clump, &mut rng),
            Crown::Tiers { pairs } => Self::tiered(&habit, pairs, &mut rng),
        }
    }

    fn branching(habit: &Habit, count: usize, clump: f32, rng: &mut Rng) -> Self {
        let half = habit.height * (1.0 - habit.bare) / 2.0;
        let radii = Vec3::new(habit.spread, half, habit.spread);
        let mut wander = |share: f32| scatter(rng).with_y(0.0) * habit.height * share;
        let middle = Vec3::Y * (habit.height - half) + wander(0.04);
        let trunk = Limb {
            // It starts below the ground, which may slope.
            path: [
                Vec3::Y * -habit.girth,
                middle * 0.5 + wander(0.07),
                middle + Vec3::Y * half * 0.5,
            ],
            radii: [habit.girth, habit.girth * 0.3],
            rank: 0,
        };
        let (mut growth, turn) = (Self::default(), rng.unit() * TAU);
        for number in 0..count {
            let down = number as f32 / (count - 1) as f32;
            let rise = 1.0 - 1.65 * down.powf(0.8);
            let angle = turn + number as f32 * GOLDEN_ANGLE + between(rng, -0.3, 0.3);
            let outward = bearing(angle) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise;
            let end = middle + outward * radii * between(rng, 0.52, 0.68);
            let start = trunk.at(0.8.lerp(0.3, down));
            let bough = Limb {
                path: [
                    start,
                    start.lerp(end, 0.6).with_y(start.y.lerp(end.y, 0.35)),
                    end,
                ],
                radii: [habit.girth * 0.3.lerp(0.5, down), habit.girth * 0.12],
                rank: 1,
            };
            let (fork, twist) = (bough.at(0.6), rng.unit() * TAU);
            let clumps = (0..CLUMPS_TO_A_BOUGH).map(|number| {
                let aside = bearing(twist + number as f32 * TAU / CLUMPS_TO_A_BOUGH as f32);
                let centre =
                    end + (aside * 0.24 + scatter(rng) * Vec3::new(0.07, 0.2, 0.07)) * radii;
                growth.limbs.push(Limb {
                    path: [fork, fork.midpoint(centre) + aside * habit.girth, centre],
                    radii: [habit.girth * 0.18, habit.girth * 0.07],
                    rank: 2,
                });
                let squash = (half / habit.spread).sqrt() * 0.85;
                Clump {
                    centre,
                    radii: Vec3::new(1.0, squash, 1.0)
                        * habit.spread
                        * clump
                        * between(rng, 0.75, 1.1),
                    tone: between(rng, -0.1, 0.1),
                }
            });
            growth.boughs.push(clumps.collect());
            growth.limbs.push(bough);
        }
        growth.limbs.push(trunk);
        growth
    }

    fn tiered(habit: &Habit, pairs: usize, rng: &mut Rng) -> Self {
        let top = Vec3::Y * habit.height + scatter(rng).with_y(0.0) * 0.25;
        let trunk = Limb {
            path: [
                Vec3::Y * -habit.girth,
                Vec3::Y * habit.height * 0.4,
                top * 0.85,
            ],
            radii: [habit.girth, habit.girth * 0.15],
            rank: 0,
        };
        let tiers: Vec<_> = (0..pairs * 2)
            .map(|number| {
                let up = number as f32 / (pairs * 2 - 1) as f32;
                let radius = habit.spread * 1.0.lerp(0.17, up) * between(rng, 0.88, 1.1);
                let half = habit.height * 0.11.lerp(0.068, up);
                let base = top * habit.bare.lerp(0.865, up.powf(0.92));
                Clump {
                    centre: base + Vec3::Y * half + scatter(rng) * radius * 0.06,
                    radii: Vec3::new(radius, half, radius),
                    tone: between(rng, -0.06, 0.06),
                }
            })
            .collect();
        Self {
            limbs: vec![trunk],
            boughs: tiers.chunks(2).map(<[_]>::to_vec).collect(),
        }
    }
}
