//! Packs the meshes of a bed's kinds into clusters of triangles. `job.wgsl` reads these layouts.

use bevy::{
    mesh::{MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues},
    prelude::*,
    render::render_resource::Face,
};
use bytemuck::{Pod, Zeroable};

use crate::foliage::{Forest, within};

const MAX_BANDS: usize = 4;
const MAX_MATERIALS: usize = 16;
/// As many as every GPU can bind.
const MAX_VERTICES: usize = 4_000_000;
const CLUSTER_VERTICES: u32 = 128;
const CLUSTER_TRIANGLES: usize = 64;
const TWO_SIDED: u32 = 1;
const SOLID: u32 = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Kind {
    height: f32,
    middle: f32,
    radius: f32,
    flexibility: f32,
    reach: [f32; MAX_BANDS],
    first_cluster: [u32; MAX_BANDS],
    clusters: [u32; MAX_BANDS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cluster {
    first_vertex: u32,
    vertices: u32,
    triangles: u32,
    material: u32,
    flags: u32,
    corners: [[u8; 4]; CLUSTER_TRIANGLES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    position: Vec3,
    normal: [i8; 4],
    uv: Vec2,
    colour: [u8; 4],
    padding: u32,
}

/// Why a mesh cannot be a band.
#[derive(thiserror::Error, Debug, PartialEq)]
enum Unfit {
    #[error("it must be a triangle list with positions and normals, kept in the main world")]
    Unreadable,
    #[error("a forest has at most {MAX_MATERIALS} materials and {MAX_VERTICES} vertices")]
    TooMuch,
}

#[derive(Default)]
pub(super) struct Stock<'m> {
    pub kinds: Vec<Kind>,
    pub clusters: Vec<Cluster>,
    pub vertices: Vec<Vertex>,
    /// They are told apart by their address.
    pub materials: Vec<&'m StandardMaterial>,
}

impl<'m> Stock<'m> {
    /// Adds a kind from its bands, each with its reach.
    pub fn add_kind<'a, P>(&mut self, flexibility: f32, bands: impl IntoIterator<Item = (P, f32)>)
    where
        P: IntoIterator<Item = (&'a Mesh, &'m StandardMaterial)>,
    {
        let mut kind = Kind {
            flexibility: within(flexibility, 0.0, 1.0),
            ..Zeroable::zeroed()
        };
        let (first_vertex, mut bands, mut reach) = (self.vertices.len(), bands.into_iter(), 1e-3);
        for band in 0..MAX_BANDS {
            kind.first_cluster[band] = self.clusters.len() as u32;
            if let Some((parts, given)) = bands.next() {
                reach = within(given, reach, 1e9);
                for (mesh, material) in parts {
                    if let Err(why) = self.add_part(mesh, material) {
                        warn_once!("a mesh is left out of its forest: {why}");
                    }
                }
            }
            kind.reach[band] = reach;
            kind.clusters[band] = self.clusters.len() as u32 - kind.first_cluster[band];
        }
        if bands.next().is_some() {
            warn_once!("a plant has at most {MAX_BANDS} bands; further ones are left out");
        }
        let points = || self.vertices[first_vertex..].iter().map(|it| it.position);
        kind.height = points().map(|it| it.y).fold(0.01, f32::max);
        kind.middle = kind.height / 2.0;
        kind.radius = (points().map(|it| it.distance(Vec3::Y * kind.middle))).fold(0.0, f32::max);
        self.kinds.push(kind);
    }

    /// Fills up what would be too short to bind.
    pub fn pad(&mut self) {
        self.kinds.resize(Forest::MAX_KINDS, Zeroable::zeroed());
        self.clusters.push(Zeroable::zeroed());
        self.vertices.push(Zeroable::zeroed());
    }

    fn add_part(&mut self, mesh: &Mesh, material: &'m StandardMaterial) -> Result<(), Unfit> {
        let vertices = read_vertices(mesh).ok_or(Unfit::Unreadable)?;
        let indices: Vec<_> = match mesh.try_indices() {
            Ok(indices) => indices.iter().collect(),
            Err(_) => (0..vertices.len()).collect(),
        };
        let known = self
            .materials
            .iter()
            .position(|it| std::ptr::eq(*it, material));
        let number = known.unwrap_or(self.materials.len());
        if number >= MAX_MATERIALS || self.vertices.len() + indices.len() > MAX_VERTICES {
            return Err(Unfit::TooMuch);
        }
        self.materials.extend(known.is_none().then_some(material));

        let is_solid =
            material.alpha_mode == AlphaMode::Opaque && material.cull_mode != Some(Face::Front);
        let is_two_sided = material.cull_mode != Some(Face::Back);
        let empty = |first_vertex: usize| Cluster {
            first_vertex: first_vertex as u32,
            material: number as u32,
            flags: (SOLID * u32::from(is_solid)) | (TWO_SIDED * u32::from(is_two_sided)),
            ..Zeroable::zeroed()
        };
        let mut cluster = empty(self.vertices.len());
        // Where each of the mesh's vertices was last copied to.
        let mut copies = vec![None; vertices.len()];
        let triangles = indices.as_chunks::<3>().0.iter();
        for triangle in triangles.filter(|it| it.iter().all(|&index| index < vertices.len())) {
            let is_new = |index: &&usize| copies[**index] < Some(cluster.first_vertex);
            let needed = cluster.vertices + triangle.iter().filter(is_new).count() as u32;
            if cluster.triangles as usize == CLUSTER_TRIANGLES || needed > CLUSTER_VERTICES {
                self.clusters.push(cluster);
                cluster = empty(self.vertices.len());
            }
            for (corner, &index) in triangle.iter().enumerate() {
                let copy = copies[index]
                    .filter(|it| *it >= cluster.first_vertex)
                    .unwrap_or_else(|| {
                        self.vertices.push(vertices[index]);
                        self.vertices.len() as u32 - 1
                    });
                copies[index] = Some(copy);
                cluster.corners[cluster.triangles as usize][corner] =
                    (copy - cluster.first_vertex) as u8;
            }
            cluster.vertices = self.vertices.len() as u32 - cluster.first_vertex;
            cluster.triangles += 1;
        }
        self.clusters
            .extend((cluster.triangles > 0).then_some(cluster));
        Ok(())
    }
}

fn read_vertices(mesh: &Mesh) -> Option<Vec<Vertex>> {
    use VertexAttributeValues::{Float32x2, Float32x4};
    if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
        return None;
    }
    let values = |attribute: MeshVertexAttribute| mesh.try_attribute(attribute).ok();
    let pair = |attribute, at: usize| match values(attribute)? {
        Float32x2(all) => all.get(at).map(|it| Vec2::from(*it)),
        _ => None,
    };
    let positions = values(Mesh::ATTRIBUTE_POSITION)?.as_float3()?;
    let normals = values(Mesh::ATTRIBUTE_NORMAL)?.as_float3()?;
    let colours = match values(Mesh::ATTRIBUTE_COLOR) {
        Some(Float32x4(all)) => &all[..],
        _ => &[],
    };
    let height = positions.iter().map(|it| it[1]).fold(0.01, f32::max);
    let vertices = positions
        .iter()
        .zip(normals)
        .enumerate()
        .map(|(at, (position, normal))| {
            // The rule of `sway.wgsl`.
            let leafiness =
                pair(Mesh::ATTRIBUTE_UV_1, at).map_or(position[1] / height * 0.5, |it| it.x);
            let normal = Vec3::from(*normal)
                .normalize_or(Vec3::Y)
                .extend(within(leafiness, 0.0, 1.0));
            let colour = colours.get(at).unwrap_or(&[1.0; 4]);
            Vertex {
                position: (*position).into(),
                normal: normal.to_array().map(|it| (it * 127.0).round() as i8),
                uv: pair(Mesh::ATTRIBUTE_UV_0, at).unwrap_or_default(),
                colour: colour.map(|it| (it.sqrt() * 255.0).round() as u8),
                padding: 0,
            }
        });
    Some(vertices.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::foliage::Species;

    #[test]
    fn clusters_hold_every_triangle_in_order() {
        let (material, [(tree, _), ..]) = (Species::material(), Species::Shrub.meshes(0));
        let mut stock = Stock::default();
        stock.add_part(&tree, &material).unwrap();

        let packed = stock.clusters.iter().flat_map(|cluster| {
            assert!(cluster.vertices <= CLUSTER_VERTICES);
            let vertices =
                &stock.vertices[cluster.first_vertex as usize..][..cluster.vertices as usize];
            let triangles = cluster.corners[..cluster.triangles as usize].iter();
            triangles.map(|it| [0, 1, 2].map(|corner| vertices[usize::from(it[corner])].position))
        });
        assert!(packed.eq(tree.triangles().unwrap().map(|it| it.vertices)));
    }

    #[test]
    fn an_unfit_mesh_is_refused() {
        let (material, mut stock) = (Species::material(), Stock::default());
        let bare = Mesh::from(Sphere::default()).with_removed_attribute(Mesh::ATTRIBUTE_NORMAL);
        let lines = Mesh::new(PrimitiveTopology::LineList, default());
        for mesh in [bare, lines] {
            assert_eq!(stock.add_part(&mesh, &material), Err(Unfit::Unreadable));
        }
    }
}
