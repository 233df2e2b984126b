//! Arrangements of new particles.

mod dice;
mod picture;
#[cfg(feature = "text")]
mod text;

use std::{borrow::Cow, f32::consts::TAU};

use bevy::prelude::*;
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

#[cfg(feature = "text")]
pub use text::{Lettering, Typeface};

#[cfg(feature = "picture")]
pub use picture::PictureError;

use self::dice::Dice;
use crate::{Dimensions, Joint, Particle, ParticleError, ParticleId, Particles};

/// Describes a batch of particles. Pass it to [`Particles::spawn`].
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[reflect(Default)]
#[serde(default, deny_unknown_fields)]
pub struct Spawner {
    /// How many. Default 1,000.
    #[reflect(@Limits(0.0, 16777216.0))]
    pub count: u32,
    /// How they are arranged.
    pub shape: Shape,
    /// Where the shape's middle is.
    pub centre: Vec3,
    /// For points, pictures and text, the spot that goes there instead: from −½ to ½ of their extent.
    #[reflect(@Limits(-0.5, 0.5))]
    pub anchor: Vec3,
    /// How the shape and the headings are turned.
    pub rotation: Quat,
    /// Which way they set off.
    pub heading: Heading,
    /// How fast. Default 0.
    pub speed: f32,
    /// Their radius. Default 0.05.
    #[reflect(@Limits(0.0, 1e12))]
    pub size: f32,
    /// Default 1.
    #[reflect(@Limits(1e-12, 1e12))]
    pub mass: f32,
    /// Each takes one of these at random, or else white.
    pub colours: Vec<Srgba>,
    /// Seconds that they live, or zero, the default, for ever.
    #[reflect(@Limits(0.0, 1e12))]
    pub lifetime: f32,
    /// From 0 to 1, the most by which speed, size and lifetime fall short at random.
    #[reflect(@Limits(0.0, 1.0))]
    pub variation: f32,
    /// Which of them are pinned.
    pub pinned: Pinning,
    /// Whether neighbours in a grid or on a circle are joined, as a cloth or a ring.
    pub joined: bool,
}

/// Which of a batch are pinned.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pinning {
    /// None.
    None,
    /// All.
    All,
    /// The last row of a grid, which is its top.
    Top,
    /// The first and last column of a grid.
    Sides,
}

/// An arrangement round the origin. In two dimensions it is cut by the plane Z = 0, so that a ball is
/// a disc and a shell a ring.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
#[non_exhaustive]
pub enum Shape {
    /// A lattice, filled along X, then Y, then Z, of so many `columns` and `rows`.
    #[reflect(@Shape::Grid { columns: 32, rows: 32, spacing: 0.1 })]
    Grid {
        columns: u32,
        rows: u32,
        spacing: f32,
    },
    /// At random inside a box.
    #[reflect(@Shape::Box { size: Vec3::splat(4.0) })]
    Box { size: Vec3 },
    /// At random on the outside of a box, whose corners have this radius.
    #[reflect(@Shape::Frame { size: Vec3::splat(4.0), rounding: 0.5 })]
    Frame { size: Vec3, rounding: f32 },
    /// At random between two distances from the middle. With `inner` at zero it is a ball.
    #[reflect(@Shape::Shell { inner: 0.0, outer: 2.0 })]
    Shell { inner: f32, outer: f32 },
    /// Evenly round a circle in the XY plane.
    #[reflect(@Shape::Circle { radius: 2.0 })]
    Circle { radius: f32 },
    /// At random within `thickness` of such a circle.
    #[reflect(@Shape::Torus { radius: 2.0, thickness: 0.5 })]
    Torus { radius: f32, thickness: f32 },
    /// These points in turn, with their own colours. Repeats are moved by up to `jitter`.
    Points {
        points: Vec<(Vec3, Srgba)>,
        jitter: f32,
    },
    /// Over the ink of some text in the XY plane.
    #[cfg(feature = "text")]
    Text(Lettering),
}

/// Which way new particles move.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Heading {
    /// Any way.
    Random,
    /// Towards the middle.
    In,
    /// Away from it.
    Out,
    /// Round the Z axis, as seen from +Z.
    Clockwise,
    /// The other way round.
    Anticlockwise,
    /// Within `spread` radians of `direction`.
    #[reflect(@Heading::Along { direction: Vec3::Y, spread: 0.25 })]
    Along { direction: Vec3, spread: f32 },
}

impl Default for Spawner {
    fn default() -> Self {
        let Particle { size, mass, .. } = default();
        Self {
            count: 1000,
            shape: Shape::Shell {
                inner: 0.0,
                outer: 1.0,
            },
            centre: Vec3::ZERO,
            anchor: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            heading: Heading::Random,
            speed: 0.0,
            size,
            mass,
            colours: Vec::new(),
            lifetime: 0.0,
            variation: 0.0,
            pinned: Pinning::None,
            joined: false,
        }
    }
}

impl Spawner {
    /// A lattice of touching particles that fills a box. For two dimensions, give it no depth.
    pub fn block(centre: Vec3, size: Vec3, spacing: f32) -> Self {
        let [columns, rows, layers] = (size / spacing)
            .round()
            .as_uvec3()
            .max(UVec3::ONE)
            .to_array();
        Self {
            count: columns.saturating_mul(rows).saturating_mul(layers),
            shape: Shape::Grid {
                columns,
                rows,
                spacing,
            },
            centre,
            size: spacing / 2.0,
            ..default()
        }
    }

    /// The particles. The same seed gives the same ones.
    pub fn particles(&self, dimensions: Dimensions, seed: u64) -> impl Iterator<Item = Particle> {
        let mut dice = Dice {
            rng: Rng::new(seed),
            is_3d: dimensions == Dimensions::Three,
        };
        let shape = self.shape.laid_out_for(self.count);
        let shift = match &*shape {
            Shape::Points { points, .. } if self.anchor != Vec3::ZERO => {
                let corner = |pick: fn(Vec3, Vec3) -> Vec3| {
                    points
                        .iter()
                        .map(|it| it.0)
                        .reduce(pick)
                        .unwrap_or_default()
                };
                (corner(Vec3::min) - corner(Vec3::max)) * self.anchor
            }
            _ => Vec3::ZERO,
        };
        (0..self.count).map_while(move |number| {
            let (offset, colour) = shape.point(number, self.count, &mut dice)?;
            Some(Particle {
                pinned: self.pins(number),
                ..self.particle(offset + shift, colour, &mut dice)
            })
        })
    }

    /// If they are `joined`, each joint, with the numbers of its ends among [`Self::particles`].
    pub fn joints(&self) -> impl Iterator<Item = (u32, u32, Joint)> {
        (0..if self.joined { self.count } else { 0 }).flat_map(move |at| {
            let (next, length) = match self.shape {
                Shape::Grid {
                    columns,
                    rows,
                    spacing,
                } => {
                    let (columns, rows) = (columns.max(1), rows.max(1));
                    let steps = [
                        (at % columns + 1 < columns, 1),
                        (at / columns % rows + 1 < rows, columns),
                        (true, columns.saturating_mul(rows)),
                    ];
                    (
                        steps.map(|(is_inside, step)| at.checked_add(step).filter(|_| is_inside)),
                        spacing,
                    )
                }
                Shape::Circle { radius } if self.count > 2 => (
                    [Some((at + 1) % self.count), None, None],
                    2.0 * radius * ops::sin(TAU / 2.0 / self.count as f32),
                ),
                _ => ([None; 3], 0.0),
            };
            let next = next.into_iter().flatten().filter(|&it| it < self.count);
            next.map(move |other| (at, other, Joint::rigid(length.abs())))
        })
    }

    fn pins(&self, number: u32) -> bool {
        match (self.pinned, &self.shape) {
            (Pinning::All, _) => true,
            (Pinning::Top, &Shape::Grid { columns, rows, .. }) => {
                let (columns, rows) = (columns.max(1), rows.max(1));
                number / columns % rows + 1 == rows.min(self.count.div_ceil(columns))
            }
            (Pinning::Sides, &Shape::Grid { columns, .. }) => {
                [0, columns.max(1) - 1].contains(&(number % columns.max(1)))
            }
            _ => false,
        }
    }

    fn particle(&self, offset: Vec3, own_colour: Option<Srgba>, dice: &mut Dice) -> Particle {
        let heading = match self.heading {
            Heading::Random => dice.direction(),
            Heading::In => -offset,
            Heading::Out => offset,
            Heading::Clockwise => offset.cross(Vec3::Z),
            Heading::Anticlockwise => Vec3::Z.cross(offset),
            Heading::Along { direction, spread } => {
                dice.near(direction.normalize_or_zero(), spread)
            }
        };
        let picked = (!self.colours.is_empty()).then(|| dice.rng.pick(&self.colours));
        let mut vary =
            |value: f32| value * (1.0 - self.variation.clamp(0.0, 1.0) * dice.rng.unit());
        Particle {
            position: self.centre + self.rotation * offset,
            velocity: self.rotation * heading.normalize_or_zero() * vary(self.speed),
            size: vary(self.size),
            mass: self.mass,
            colour: picked.or(own_colour).unwrap_or(Srgba::WHITE),
            pinned: false,
            lifetime: if self.lifetime == 0.0 {
                f32::INFINITY
            } else {
                vary(self.lifetime)
            },
        }
    }
}

impl Particles {
    /// Adds a spawner's particles and joints, stopping at the first that is refused.
    pub fn spawn(
        &mut self,
        spawner: &Spawner,
        dimensions: Dimensions,
        seed: u64,
    ) -> Result<Vec<ParticleId>, ParticleError> {
        let ids = self.add_all(spawner.particles(dimensions, seed))?;
        for (a, b, joint) in spawner.joints() {
            self.join(ids[a as usize], ids[b as usize], joint)?;
        }
        Ok(ids)
    }
}

impl Shape {
    /// The same shape, with any text turned into points.
    pub fn laid_out(&self) -> Cow<'_, Self> {
        self.laid_out_for(u32::MAX)
    }

    /// A few particles do not need finely spaced points.
    #[cfg_attr(
        not(feature = "text"),
        expect(unused_variables, reason = "only text is laid out")
    )]
    fn laid_out_for(&self, count: u32) -> Cow<'_, Self> {
        match self {
            #[cfg(feature = "text")]
            Self::Text(lettering) => Cow::Owned(lettering.points(count)),
            _ => Cow::Borrowed(self),
        }
    }

    fn point(&self, number: u32, count: u32, dice: &mut Dice) -> Option<(Vec3, Option<Srgba>)> {
        let round = |turns: f32| Vec2::from_angle(turns * TAU).extend(0.0);
        let point = match *self {
            Self::Grid {
                columns,
                rows,
                spacing,
            } => {
                let (columns, rows) = (columns.max(1), rows.max(1));
                let size = UVec3::new(
                    columns,
                    rows.min(count.div_ceil(columns)),
                    count.div_ceil(columns).div_ceil(rows),
                );
                let cell = UVec3::new(
                    number % columns,
                    number / columns % rows,
                    number / columns / rows,
                );
                (cell.as_vec3() - (size - 1).as_vec3() / 2.0) * spacing
            }
            #[cfg(feature = "text")]
            Self::Text(_) => return None,
            Self::Box { size } => dice.in_cube() * size,
            Self::Frame { size, rounding } => dice.on_box(size.abs(), rounding),
            Self::Shell { inner, outer } => dice.direction() * dice.distance(inner, outer),
            Self::Circle { radius } => round(number as f32 / count as f32) * radius,
            Self::Torus { radius, thickness } => {
                let (outwards, angle) = (round(dice.rng.unit()), dice.rng.unit());
                let tube = match dice.is_3d {
                    true => round(angle) * dice.rng.unit().sqrt(),
                    false => Vec3::X * (angle * 2.0 - 1.0),
                } * thickness;
                outwards * (radius + tube.x) + Vec3::Z * tube.y
            }
            Self::Points { ref points, jitter } => {
                // With too few particles for all the points, each takes one from its share of them.
                let (length, number) = (points.len() as u64, u64::from(number));
                let share = length.max(count.into());
                let [first, next] = [number, number + 1].map(|it| it * share / u64::from(count));
                let at = first + dice.rng.next_u64() % (next - first);
                let &(point, colour) = points.get((at % length.max(1)) as usize)?;
                let is_repeat = number >= length;
                return Some((
                    point + dice.in_cube() * if is_repeat { jitter * 2.0 } else { 0.0 },
                    Some(colour),
                ));
            }
        };
        Some((point, None))
    }
}
