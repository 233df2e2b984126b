//! A triangle mesh in the form that chamfering and baking work on.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues},
    prelude::*,
};

/// Why a mesh cannot be finished.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum MeshFinishError {
    /// It is kept only in the render world.
    #[error("its data has left the main world")]
    Unreadable,
    /// It is made of points, lines or strips.
    #[error("it is not a list of triangles")]
    NotTriangles,
    /// It is skinned or morphed, or has an attribute of its own or in an unusual format.
    #[error("it has {0}, which finishing would lose")]
    Unsupported(&'static str),
    /// It has no positions, one that is not finite, or an index past the last.
    #[error("its positions or indices are broken")]
    Broken,
}

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub second_uv: Vec2,
    pub colour: Vec4,
    pub tangent: Vec4,
}

impl Corner {
    pub fn halfway_to(&self, other: &Self) -> Self {
        Self {
            position: self.position.midpoint(other.position),
            normal: (self.normal + other.normal).normalize_or(self.normal),
            uv: self.uv.midpoint(other.uv),
            second_uv: self.second_uv.midpoint(other.second_uv),
            colour: self.colour.midpoint(other.colour),
            tangent: self.tangent.midpoint(other.tangent).with_w(self.tangent.w),
        }
    }
}

#[derive(Debug, Default, Clone)]
pub(crate) struct Shell {
    pub corners: Vec<Corner>,
    pub triangles: Vec<[usize; 3]>,
    pub has_colours: bool,
    pub has_tangents: bool,
}

const KEPT: [MeshVertexAttribute; 6] = [
    Mesh::ATTRIBUTE_POSITION,
    Mesh::ATTRIBUTE_NORMAL,
    Mesh::ATTRIBUTE_UV_0,
    Mesh::ATTRIBUTE_UV_1,
    Mesh::ATTRIBUTE_COLOR,
    Mesh::ATTRIBUTE_TANGENT,
];

impl Shell {
    pub fn read(mesh: &Mesh) -> Result<Self, MeshFinishError> {
        use {MeshFinishError::*, VertexAttributeValues::*};
        for (attribute, _) in mesh.try_attributes().map_err(|_| Unreadable)? {
            if !KEPT.contains(attribute) {
                return Err(Unsupported(attribute.name));
            }
        }
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err(NotTriangles);
        }
        if mesh.try_has_morph_targets().unwrap_or(false) {
            return Err(Unsupported("morph targets"));
        }
        let [positions, normals, uvs, second_uvs, colours, tangents] =
            KEPT.map(|it| match mesh.attribute(it) {
                Some(Float32x2(all)) => all.iter().map(|&[x, y]| vec4(x, y, 0.0, 0.0)).collect(),
                Some(Float32x3(all)) => all.iter().map(|&[x, y, z]| vec4(x, y, z, 0.0)).collect(),
                Some(Float32x4(all)) => all.iter().copied().map(Vec4::from).collect(),
                _ => Vec::new(),
            });
        let at = |all: &[Vec4], index: usize| all.get(index).copied().unwrap_or_default();
        let corners = (0..positions.len()).map(|index| Corner {
            position: positions[index].xyz(),
            normal: at(&normals, index).xyz().normalize_or(Vec3::Y),
            uv: at(&uvs, index).xy(),
            second_uv: at(&second_uvs, index).xy(),
            colour: at(&colours, index),
            tangent: at(&tangents, index),
        });
        let indices: Vec<_> = match mesh.indices() {
            Some(indices) => indices.iter().collect(),
            None => (0..positions.len()).collect(),
        };
        if positions.is_empty()
            || positions.iter().any(|it| !it.length_squared().is_finite())
            || indices.iter().any(|&it| it >= positions.len())
        {
            return Err(Broken);
        }
        let mut shell = Self {
            corners: corners.collect(),
            triangles: indices.as_chunks().0.to_vec(),
            has_colours: !colours.is_empty(),
            has_tangents: !tangents.is_empty(),
        };
        if normals.is_empty() {
            shell.smooth_normals();
        }
        Ok(shell)
    }

    pub fn to_mesh(&self) -> Mesh {
        fn column<T>(shell: &Shell, part: impl Fn(&Corner) -> T) -> Vec<T> {
            shell.corners.iter().map(part).collect()
        }
        let indices = self.triangles.as_flattened().iter().map(|&it| it as u32);
        let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
            .with_inserted_indices(Indices::U32(indices.collect()))
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, column(self, |it| it.position))
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, column(self, |it| it.normal))
            // Bevy's shaders take a second set of UVs only beside a first.
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, column(self, |it| it.uv))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, column(self, |it| it.second_uv));
        if self.has_colours {
            mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, column(self, |it| it.colour));
        }
        if self.has_tangents {
            mesh.insert_attribute(Mesh::ATTRIBUTE_TANGENT, column(self, |it| it.tangent));
        }
        mesh
    }

    pub fn add(&mut self, corner: Corner) -> usize {
        self.corners.push(corner);
        self.corners.len() - 1
    }

    /// Adds a convex face whose corners go anticlockwise.
    pub fn add_face(&mut self, corners: &[usize]) {
        let fan = corners.windows(2).skip(1);
        self.triangles
            .extend(fan.map(|pair| [corners[0], pair[0], pair[1]]));
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.corners.len();
        self.corners.extend(&other.corners);
        self.triangles
            .extend(other.triangles.iter().map(|it| it.map(|it| it + first)));
    }

    /// Moves and turns it, and gives it one colour.
    pub fn place(&mut self, pose: Isometry3d, colour: LinearRgba) {
        self.has_colours = true;
        for corner in &mut self.corners {
            corner.position = pose * corner.position;
            corner.normal = pose.rotation * corner.normal;
            corner.colour = colour.to_vec4();
        }
    }

    pub fn points(&self, triangle: [usize; 3]) -> [Vec3; 3] {
        triangle.map(|it| self.corners[it].position)
    }

    /// Large faces count for most, so they stay flat and their rims look round.
    pub fn smooth_normals(&mut self) {
        let mut sums = vec![Vec3::ZERO; self.corners.len()];
        for &triangle in &self.triangles {
            let area = area_normal(self.points(triangle));
            triangle.iter().for_each(|&it| sums[it] += area);
        }
        for (corner, sum) in self.corners.iter_mut().zip(sums) {
            corner.normal = sum.normalize_or(Vec3::Y);
        }
    }
}

/// A triangle's normal, as long as twice its area.
pub(crate) fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// What corners at one place have in common, to a fiftieth of a millimetre.
pub(crate) fn weld_key(position: Vec3) -> [i64; 3] {
    let snap = |it: f32| (f64::from(it) * 50_000.0 + 0.37).floor() as i64;
    [snap(position.x), snap(position.y), snap(position.z)]
}
