//! Arrangements of new particles.

use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use crate::{Dimensions, Particle};

/// Describes a batch of particles. Pass [`Self::particles`] to [`add_all`](crate::Particles::add_all).
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[reflect(Default)]
#[serde(default, deny_unknown_fields)]
pub struct Spawner {
    /// How many. Default 1,000.
    pub count: u32,
    /// How they are arranged.
    pub shape: Shape,
    /// Where the shape's middle is.
    pub centre: Vec3,
    /// How the shape and the headings are turned.
    pub rotation: Quat,
    /// Which way they set off.
    pub heading: Heading,
    /// How fast. Default 0.
    pub speed: f32,
    /// Their radius. Default 0.05.
    pub size: f32,
    /// Default 1.
    pub mass: f32,
    /// Each takes one of these at random, or else white.
    pub colours: Vec<Srgba>,
    /// Seconds that they live, or zero, the default, for ever.
    pub lifetime: f32,
    /// From 0 to 1, the most by which speed, size and lifetime fall short at random.
    pub variation: f32,
}

/// An arrangement round the origin. In two dimensions it is cut by the plane Z = 0, so that a ball is
/// a disc and a shell a ring.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Shape {
    /// A lattice, filled along X, then Y, then Z, of so many `columns` and `rows`.
    Grid {
        columns: u32,
        rows: u32,
        spacing: f32,
    },
    /// At random inside a box.
    Box { size: Vec3 },
    /// At random on the outside of a box, whose corners have this radius.
    Frame { size: Vec3, rounding: f32 },
    /// At random between two distances from the middle. With `inner` at zero it is a ball.
    Shell { inner: f32, outer: f32 },
    /// Evenly round a circle in the XY plane.
    Circle { radius: f32 },
    /// At random within `thickness` of such a circle.
    Torus { radius: f32, thickness: f32 },
    /// These points in turn, with their own colours. Repeats are moved by up to `jitter`.
    Points {
        points: Vec<(Vec3, Srgba)>,
        jitter: f32,
    },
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
            rotation: Quat::IDENTITY,
            heading: Heading::Random,
            speed: 0.0,
            size,
            mass,
            colours: Vec::new(),
            lifetime: 0.0,
            variation: 0.0,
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
        (0..self.count).map_while(move |number| self.particle(number, &mut dice))
    }

    fn particle(&self, number: u32, dice: &mut Dice) -> Option<Particle> {
        let (offset, own_colour) = self.shape.point(number, self.count, dice)?;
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
        Some(Particle {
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
        })
    }
}

impl Shape {
    /// The pixels of a picture that are at least half opaque, in the XY plane, with its longer side
    /// `size` long. `pixel` gives the colour at a column and a row from the top.
    pub fn picture(pixels: UVec2, size: f32, mut pixel: impl FnMut(UVec2) -> Srgba) -> Self {
        let pitch = size / pixels.max_element().max(1) as f32;
        let all = (0..pixels.y).flat_map(|y| (0..pixels.x).map(move |x| UVec2::new(x, y)));
        let place = |at: UVec2| {
            ((at.as_vec2() + 0.5 - pixels.as_vec2() / 2.0) * Vec2::new(pitch, -pitch)).extend(0.0)
        };
        let points = all
            .map(|at| (place(at), pixel(at)))
            .filter(|(_, colour)| colour.alpha >= 0.5);
        Self::Points {
            points: points.collect(),
            jitter: pitch / 2.0,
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
                // With too few particles for all the points, they are spread over them.
                let (length, number) = (points.len() as u64, u64::from(number));
                let &(point, colour) = points.get(
                    (number * length.max(count.into()) / u64::from(count) % length.max(1)) as usize,
                )?;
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

struct Dice {
    rng: Rng,
    is_3d: bool,
}

impl Dice {
    fn in_cube(&mut self) -> Vec3 {
        let [x, y, z] = [(); 3].map(|()| self.rng.unit() - 0.5);
        Vec3::new(x, y, if self.is_3d { z } else { 0.0 })
    }

    fn direction(&mut self) -> Vec3 {
        self.near(Vec3::X, TAU / 2.0)
    }

    /// A direction within `spread` of `axis`, evenly by area.
    fn near(&mut self, axis: Vec3, spread: f32) -> Vec3 {
        let (part, spread) = (self.rng.unit(), spread.clamp(0.0, TAU / 2.0));
        if !self.is_3d {
            return Vec2::from_angle((part * 2.0 - 1.0) * spread)
                .rotate(axis.xy())
                .extend(0.0);
        }
        let (along, turn) = (
            1.0 - part * (1.0 - ops::cos(spread)),
            Vec2::from_angle(self.rng.unit() * TAU),
        );
        let (first, second) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        axis * along + (first * turn.x + second * turn.y) * (1.0 - along * along).max(0.0).sqrt()
    }

    /// A distance that spreads points evenly between two spheres, or circles.
    fn distance(&mut self, inner: f32, outer: f32) -> f32 {
        let power = if self.is_3d { 3.0 } else { 2.0 };
        ops::powf(
            ops::powf(inner.abs(), power).lerp(ops::powf(outer.abs(), power), self.rng.unit()),
            power.recip(),
        )
    }

    fn on_box(&mut self, size: Vec3, rounding: f32) -> Vec3 {
        let areas = if self.is_3d {
            size.yzx() * size.zxy()
        } else {
            Vec3::new(size.y, size.x, 0.0)
        };
        let pick = self.rng.unit() * areas.element_sum();
        let axis = usize::from(pick >= areas.x) + usize::from(pick > areas.x + areas.y);
        let mut point = self.in_cube() * size;
        point[axis] = (size[axis] / 2.0).copysign(point[axis]);
        let core = (size / 2.0 - rounding.max(0.0)).max(Vec3::ZERO);
        let nearest = point.max(-core).min(core);
        nearest + (point - nearest).clamp_length_max(rounding.max(0.0))
    }
}
