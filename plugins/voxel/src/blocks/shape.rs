//! What a block fills of its cell, and the ways that it can be turned there.

use bevy::{math::bounding::Aabb3d, prelude::*};
use serde::Deserialize;

use crate::mesh::Face;

/// Shapes are measured in this many steps to a block, like the texels of a tile.
pub(crate) const STEPS: i32 = 16;
const MAX_BOXES: usize = 32;
/// What can be aimed at of a [`Shape::Cross`].
const PLANT: Cuboid = Cuboid::between([2, 0, 2], [14, 13, 14]);

/// What a block fills of its cell, as seen by someone who looks north, towards −Z.
#[derive(Deserialize, Debug, Default, Clone, PartialEq, Eq)]
pub enum Shape {
    /// All of it.
    #[default]
    Cube,
    /// Two upright sheets across its diagonals, like a plant.
    Cross,
    /// From 1 to 32 boxes.
    Boxes(Vec<Cuboid>),
}

/// One box of a [`Shape`], in sixteenths of a block. Each face shows the part of its tile that it
/// covers before `shift` and `lean`.
#[derive(Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Cuboid {
    /// Its least corner.
    pub from: [i8; 3],
    /// Its greatest corner.
    pub to: [i8; 3],
    /// How far it is moved, tiles and all.
    #[serde(default)]
    pub shift: [i8; 3],
    /// How much further towards +Z its top is than its bottom.
    #[serde(default)]
    pub lean: i8,
}

impl Cuboid {
    pub(crate) const CELL: Self = Self::between([0; 3], [STEPS as i8; 3]);

    pub(crate) const fn between(from: [i8; 3], to: [i8; 3]) -> Self {
        Self {
            from,
            to,
            shift: [0; 3],
            lean: 0,
        }
    }

    /// Its least and greatest corner, before `shift` and `lean`.
    pub(crate) fn corners(self) -> [IVec3; 2] {
        [self.from, self.to].map(widen)
    }

    /// Where `shift` and `lean` take one of its points, in blocks.
    pub(crate) fn displace(self, point: IVec3) -> Vec3 {
        let [from, to] = self.corners();
        let lean = f32::from(self.lean) * (point.y - from.y) as f32 / (to.y - from.y) as f32;
        ((point + widen(self.shift)).as_vec3() + Vec3::Z * lean) / STEPS as f32
    }

    fn bounds(self) -> [IVec3; 2] {
        let ([from, to], lean) = (self.corners(), IVec3::Z * i32::from(self.lean));
        [from.min(from + lean), to.max(to + lean)].map(|it| it + widen(self.shift))
    }

    fn is_valid(self) -> bool {
        let [from, to] = self.corners();
        let mut corners = [from, to].into_iter().chain(self.bounds());
        from.cmplt(to).all() && corners.all(|it| it.min_element() >= 0 && it.max_element() <= STEPS)
    }
}

fn widen(steps: [i8; 3]) -> IVec3 {
    IVec3::from_array(steps.map(i32::from))
}

impl Shape {
    /// What is wrong with it, if anything.
    pub(super) fn mistake(&self) -> Option<&'static str> {
        match self {
            Self::Boxes(boxes) if !(1..=MAX_BOXES).contains(&boxes.len()) => {
                Some("must have 1 to 32 boxes")
            }
            Self::Boxes(boxes) if !boxes.iter().all(|it| it.is_valid()) => {
                Some("has a box that does not rise from `from` to `to` within 0 to 16")
            }
            _ => None,
        }
    }

    pub(crate) fn cuboids(&self) -> &[Cuboid] {
        match self {
            Self::Cube => &[Cuboid::CELL],
            Self::Cross => &[PLANT],
            Self::Boxes(boxes) => boxes,
        }
    }

    /// The upright boxes that bodies and rays meet.
    pub(super) fn boxes(&self, pose: Pose) -> Vec<Aabb3d> {
        let boxes = self.cuboids().iter().map(|cuboid| {
            let [a, b] = (cuboid.bounds()).map(|it| pose.point(it.as_vec3() / STEPS as f32));
            Aabb3d::from_min_max(a.min(b), a.max(b))
        });
        boxes.collect()
    }
}

/// Whether `boxes` fill the whole of one side of their cell.
pub(super) fn cover(boxes: &[Aabb3d], side: Face) -> bool {
    let [u, v] = side.tangents().map(|it| it.as_vec3a());
    let corner = side.normal().max(IVec3::ZERO).as_vec3a();
    (0..STEPS * STEPS).all(|at| {
        let across = (IVec2::new(at % STEPS, at / STEPS).as_vec2() + 0.5) / STEPS as f32;
        let point = corner + u * across.x + v * across.y;
        (boxes.iter()).any(|it| it.closest_point(point) == point)
    })
}

/// How a state is turned from the way that its spec describes it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pose {
    /// Quarter turns from north, by way of east.
    pub turns: u8,
    /// Whether it is upside down.
    pub flipped: bool,
}

impl Pose {
    /// The quarter turns that take north nearest to `way`.
    pub fn turns_towards(way: Vec3) -> u8 {
        match way.x.abs() > way.z.abs() {
            true if way.x > 0.0 => 1,
            true => 3,
            false if way.z > 0.0 => 2,
            false => 0,
        }
    }

    pub fn direction(self, way: Vec3) -> Vec3 {
        let upright = way.with_y(if self.flipped { -way.y } else { way.y });
        (0..self.turns).fold(upright, |it, _| Vec3::new(-it.z, it.y, it.x))
    }

    pub fn step(self, step: IVec3) -> IVec3 {
        self.direction(step.as_vec3()).as_ivec3()
    }

    /// A point of the unit cell.
    pub fn point(self, point: Vec3) -> Vec3 {
        self.direction(point - 0.5) + 0.5
    }

    /// What it adds to a state's key.
    pub fn suffix(self) -> String {
        let flip = if self.flipped { ".top" } else { "" };
        flip.to_owned() + ["", ".east", ".south", ".west"][usize::from(self.turns)]
    }
}
