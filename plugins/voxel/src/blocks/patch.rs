//! A shape as flat patches: the one source of its terrain quads, its model and its icon.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;

use super::{
    Block, Cuboid, Fill, Shape,
    shape::{Pose, STEPS},
};
use crate::mesh::Face;

/// A parallelogram in the unit cell, seen from the side to which its edges turn anticlockwise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Patch {
    pub origin: Vec3,
    pub edges: [Vec3; 2],
    /// Where the origin and the edges lie on the tile, from its top left corner.
    #[cfg_attr(
        not(feature = "render"),
        expect(dead_code, reason = "only drawing uses tiles")
    )]
    pub tile_origin: Vec2,
    pub tile_edges: [Vec2; 2],
    /// The side of the block whose tile it shows.
    pub tile: Face,
    /// The side whose light it takes.
    pub face: Face,
    /// The normal by which it is shaded.
    pub normal: Vec3,
    /// Whether it lies in the cell's side `face`, where a neighbour may hide it.
    pub is_on_side: bool,
}

impl Patch {
    /// The patches of one state. A liquid has those of a whole cell, which the mesher lowers.
    pub fn all_of(block: &Block) -> Vec<Self> {
        let cuboids = match block.fill {
            Fill::Source => block.shape.cuboids(),
            Fill::Falling | Fill::Level(_) => &[Cuboid::CELL],
        };
        let sides = (cuboids.iter())
            .flat_map(|&cuboid| Face::ALL.map(|face| (cuboid, face)))
            .filter(|&(cuboid, face)| !cuboids.iter().any(|&it| buries(it, cuboid, face)));
        let patches: Vec<_> = match block.shape {
            Shape::Cross => sheets().collect(),
            _ => sides.map(|(cuboid, face)| side(cuboid, face)).collect(),
        };
        patches.into_iter().map(|it| it.posed(block.pose)).collect()
    }

    /// Seen from the other side.
    fn reversed(mut self) -> Self {
        self.edges.reverse();
        self.tile_edges.reverse();
        self
    }

    fn posed(self, pose: Pose) -> Self {
        let turn = |face: Face| Face::towards(pose.step(face.normal())).unwrap_or(face);
        let posed = Self {
            origin: pose.point(self.origin),
            edges: self.edges.map(|it| pose.direction(it)),
            tile: turn(self.tile),
            face: turn(self.face),
            normal: pose.direction(self.normal),
            ..self
        };
        match pose.flipped {
            true => posed.reversed(),
            false => posed,
        }
    }
}

/// The least and greatest corner of one side of `cuboid`.
fn rectangle(cuboid: Cuboid, face: Face) -> [IVec3; 2] {
    let [from, to] = cuboid.corners();
    let across = face.normal().cmpne(IVec3::ZERO);
    let plane = if face.normal().max_element() > 0 {
        to
    } else {
        from
    };
    [from, to].map(|corner| IVec3::select(across, plane, corner))
}

/// Whether `other` covers all of one side of `cuboid`.
fn buries(other: Cuboid, cuboid: Cuboid, face: Face) -> bool {
    let ([least, greatest], [from, to]) = (rectangle(cuboid, face), other.corners());
    let in_front = [least, greatest].map(|corner| corner + face.normal());
    [other, cuboid]
        .iter()
        .all(|it| it.shift == [0; 3] && it.lean == 0)
        && ([least, greatest].iter().chain(&in_front)).all(|&it| it.clamp(from, to) == it)
}

fn side(cuboid: Cuboid, face: Face) -> Patch {
    let [least, greatest] = rectangle(cuboid, face);
    let ends = face.tangents().map(|it| least + (greatest - least) * it);
    // A tile goes straight through the box, so that a door's handle is one handle from both sides.
    let on_tile = |point: IVec3| {
        let texel = match face {
            Face::East | Face::West => STEPS - point.zy(),
            Face::Up | Face::Down => point.xz(),
            Face::South | Face::North => IVec2::new(point.x, STEPS - point.y),
        };
        texel.as_vec2() / STEPS as f32
    };
    let (origin, outwards) = (cuboid.displace(least), face.normal().as_vec3());
    let edges = ends.map(|end| cuboid.displace(end) - origin);
    let normal = edges[0].cross(edges[1]).normalize();
    let is_reversed = normal.dot(outwards) < 0.0;
    let patch = Patch {
        origin,
        edges,
        tile_origin: on_tile(least),
        tile_edges: ends.map(|end| on_tile(end) - on_tile(least)),
        tile: face,
        face,
        normal: if is_reversed { -normal } else { normal },
        is_on_side: [least, greatest]
            .iter()
            .all(|&it| (cuboid.displace(it) - 0.5).dot(outwards) == 0.5),
    };
    if is_reversed { patch.reversed() } else { patch }
}

/// Both sides of a plant's two sheets.
fn sheets() -> impl Iterator<Item = Patch> {
    let diagonals = [1.0, -1.0].map(|z| Vec3::new(1.0, 0.0, z) * FRAC_1_SQRT_2);
    diagonals.into_iter().flat_map(|across| {
        // Shaded nearly as the ground is, or half of a meadow would be dark.
        let shaded_from = |side: f32| Patch {
            origin: Vec3::new(0.5, 0.0, 0.5) - across / 2.0,
            edges: [across, Vec3::Y],
            tile_origin: Vec2::Y,
            tile_edges: [Vec2::X, Vec2::NEG_Y],
            tile: Face::South,
            face: Face::Up,
            normal: (Vec3::Y + across.cross(Vec3::Y) * side * 0.35).normalize(),
            is_on_side: false,
        };
        [shaded_from(1.0), shaded_from(-1.0).reversed()]
    })
}
