//! Bakes occlusion and curvature into a mesh's second UV set.

use bevy::{mesh::VertexAttributeValues, platform::collections::HashMap, prelude::*};

use super::{
    bvh::Bvh,
    shell::{Corner, Shell, area_normal, weld_key},
};

/// A bend of this radius or tighter, in metres, is fully an edge.
const EDGE_RADIUS: f32 = 0.02;
/// A vertex of a triangle broader than this is less of an edge, or wear would cover the whole face.
const EDGE_BREADTH: f32 = 0.06;
/// An edge is split where its middle is this much darker or lighter than its ends suggest.
const TOLERANCE: f32 = 0.12;
const MAX_SPLITTINGS: usize = 7;

/// What is baked at one vertex.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct BakedShade {
    /// From 0 in the open to 1 where no ambient light arrives.
    pub occlusion: f32,
    /// From -1 in a crease to 1 on an outer edge.
    pub curvature: f32,
}

impl BakedShade {
    /// That of each vertex of `mesh`, if it has been baked.
    pub fn of(mesh: &Mesh) -> Option<Vec<Self>> {
        match mesh.try_attribute(Mesh::ATTRIBUTE_UV_1).ok()? {
            VertexAttributeValues::Float32x2(all) if all.iter().all(|it| it[0] <= -1.0) => {
                Some(all.iter().map(|&it| Self::unpack(it.into())).collect())
            }
            _ => None,
        }
    }

    /// Below -1, where no lightmap's UVs are, so that `baked.wgsl` can tell the two apart.
    fn pack(self) -> Vec2 {
        vec2(-1.0 - self.occlusion, self.curvature)
    }

    fn unpack(stored: Vec2) -> Self {
        Self {
            occlusion: -1.0 - stored.x,
            curvature: stored.y,
        }
    }
}

/// What shuts out ambient light, and how it is looked for.
pub(crate) struct Occluders {
    tree: Bvh,
    /// About +Z, more of them where light counts for more.
    rays: Vec<[f32; 3]>,
    reach: f32,
    ground: Option<f32>,
}

impl Occluders {
    /// `ground` is the height of an endless floor.
    pub fn new(shell: &Shell, rays: u32, reach: f32, ground: Option<f32>) -> Self {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let ray = |index: u32| {
            let share = (index as f32 + 0.5) / rays as f32;
            let outwards = Vec2::from_angle(index as f32 * GOLDEN_ANGLE) * share.sqrt();
            outwards.extend((1.0 - share).sqrt()).into()
        };
        Self {
            tree: Bvh::new(shell.triangles.iter().map(|&it| shell.points(it))),
            rays: (0..rays).map(ray).collect(),
            reach,
            ground,
        }
    }

    fn shade(&self, mut corner: Corner) -> Corner {
        let lift = self.reach * 0.003 + corner.position.abs().max_element() * 1e-6;
        let from = (corner.position + corner.normal * lift).to_array();
        let ((x, y), z) = (corner.normal.any_orthonormal_pair(), corner.normal);
        let ([xx, xy, xz], [yx, yy, yz], [zx, zy, zz]) = (x.to_array(), y.to_array(), z.to_array());
        let mut blocked = 0.0;
        for &[a, b, c] in &self.rays {
            let ray = [
                xx * a + yx * b + zx * c,
                xy * a + yy * b + zy * c,
                xz * a + yz * b + zz * c,
            ];
            let to_ground = match self.ground {
                Some(height) if ray[1] < 0.0 => ((height - from[1]) / ray[1]).max(0.0),
                _ => self.reach,
            };
            let share = self.tree.cast(from, ray, to_ground.min(self.reach)) / self.reach;
            blocked += 1.0 - share * share;
        }
        let shade = BakedShade {
            occlusion: blocked / self.rays.len() as f32,
            ..BakedShade::unpack(corner.second_uv)
        };
        corner.second_uv = shade.pack();
        corner
    }
}

impl Shell {
    /// Gives each place the tightest bend of the edges that meet there, and no occlusion.
    pub(crate) fn bake_curvature(&mut self) {
        let mut bends = vec![0.0f32; self.corners.len()];
        let tighten = |bend: &mut f32, other: f32| {
            if other.abs() > bend.abs() {
                *bend = other;
            }
        };
        let mut breadths = vec![EDGE_BREADTH; self.corners.len()];
        for &[a, b, c] in &self.triangles {
            let points = self.points([a, b, c]);
            let sides = [0, 1, 2].map(|it| points[it].distance(points[(it + 1) % 3]));
            let breadth = area_normal(points).length() / Vec3::from(sides).max_element();
            for (from, to) in [(a, b), (b, c), (c, a)] {
                breadths[from] = breadths[from].max(breadth);
                let (start, end) = (&self.corners[from], &self.corners[to]);
                if start.normal != end.normal {
                    let step = end.position - start.position;
                    let bend = (end.normal - start.normal).dot(step) / step.length_squared();
                    tighten(&mut bends[from], bend);
                    tighten(&mut bends[to], bend);
                }
            }
        }
        let keys: Vec<_> = self
            .corners
            .iter()
            .map(|it| weld_key(it.position))
            .collect();
        let mut welded = HashMap::new();
        for (key, bend) in keys.iter().zip(bends) {
            tighten(welded.entry(key).or_default(), bend);
        }
        for ((corner, key), breadth) in self.corners.iter_mut().zip(&keys).zip(breadths) {
            let shade = BakedShade {
                occlusion: 0.0,
                curvature: (welded[key] * EDGE_RADIUS).clamp(-1.0, 1.0) * EDGE_BREADTH / breadth,
            };
            corner.second_uv = shade.pack();
        }
    }

    /// Bakes both values, and splits edges where the occlusion needs more vertices.
    pub(crate) fn bake(&mut self, occluders: &Occluders) {
        self.bake_curvature();
        for corner in &mut self.corners {
            *corner = occluders.shade(*corner);
        }
        // Each round at most quadruples the triangles, so this bounds the result.
        let most_triangles = self.triangles.len() * 2 + 4000;
        let mut verdicts = HashMap::new();
        for _ in 0..MAX_SPLITTINGS {
            let before = self.triangles.len();
            self.split(occluders, &mut verdicts);
            if self.triangles.len() == before || self.triangles.len() > most_triangles {
                break;
            }
        }
    }

    /// `verdicts` go by position, so that the two sides of a seam split alike and no crack opens.
    fn split(&mut self, occluders: &Occluders, verdicts: &mut HashMap<[[i64; 3]; 2], bool>) {
        let (shortest, longest) = (occluders.reach * 0.4, occluders.reach * 3.0);
        let mut middles = HashMap::new();
        for triangle in std::mem::take(&mut self.triangles) {
            let found = [0, 1, 2].map(|side| {
                let (from, to) = (triangle[side], triangle[(side + 1) % 3]);
                *middles
                    .entry((from.min(to), from.max(to)))
                    .or_insert_with(|| {
                        let (start, end) = (self.corners[from], self.corners[to]);
                        let length = start.position.distance(end.position);
                        if length < shortest {
                            return None;
                        }
                        let [a, b] = [start.position, end.position].map(weld_key);
                        let key = [a.min(b), a.max(b)];
                        if verdicts.get(&key) == Some(&false) {
                            return None;
                        }
                        let guess = start.halfway_to(&end);
                        let middle = occluders.shade(guess);
                        let is_wrong = (middle.second_uv.x - guess.second_uv.x).abs() > TOLERANCE;
                        let splits = *verdicts.entry(key).or_insert(is_wrong || length > longest);
                        splits.then(|| self.add(middle))
                    })
            });
            self.add_split(triangle, found);
        }
    }

    /// Adds `triangle`, cut at the middles of its sides, across the longest first.
    fn add_split(&mut self, triangle: [usize; 3], middles: [Option<usize>; 3]) {
        let length = |side: usize| {
            let points = self.points(triangle);
            points[side].distance_squared(points[(side + 1) % 3])
        };
        let cuts = (0..3).filter_map(|side| Some((side, middles[side]?)));
        let Some((side, middle)) = cuts.max_by(|a, b| length(a.0).total_cmp(&length(b.0))) else {
            return self.triangles.push(triangle);
        };
        let [a, b, c] = [0, 1, 2].map(|it| (side + it) % 3);
        self.add_split([triangle[a], middle, triangle[c]], [None, None, middles[c]]);
        self.add_split([middle, triangle[b], triangle[c]], [None, middles[b], None]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::materials::{ChamferedBox, MeshFinish};

    fn baked(mesh: &Mesh) -> Vec<(Vec3, BakedShade)> {
        let places = Shell::read(mesh)
            .unwrap()
            .corners
            .into_iter()
            .map(|it| it.position);
        places.zip(BakedShade::of(mesh).unwrap()).collect()
    }

    #[test]
    fn the_foot_of_a_wall_is_half_shut_in_and_the_open_floor_is_not() {
        let mut mesh = Mesh::from(Plane3d::new(Vec3::Y, Vec2::splat(3.0)));
        let wall = Mesh::from(Cuboid::new(1.0, 4.0, 8.0)).translated_by(Vec3::NEG_X * 0.51);
        mesh.merge(&wall).unwrap();
        let all = baked(&MeshFinish::default().apply(&mesh).unwrap());
        let floor = |range: std::ops::Range<f32>| -> Vec<_> {
            let on_floor = |it: &Vec3| it.y == 0.0 && it.z.abs() < 2.5 && range.contains(&it.x);
            all.iter()
                .filter(|it| on_floor(&it.0))
                .map(|it| it.1.occlusion)
                .collect()
        };
        let (foot, open) = (floor(0.0..0.01), floor(0.6..3.0));
        assert!(
            !foot.is_empty() && foot.iter().all(|it| (0.4..0.6).contains(it)),
            "{foot:?}"
        );
        assert!(!open.is_empty() && open.iter().all(|&it| it == 0.0));
    }

    #[test]
    fn only_the_rim_of_a_chamfer_is_an_edge() {
        for (place, shade) in baked(&ChamferedBox::new(Vec3::ONE, 0.01).into()) {
            let is_rim = place.abs().min_element() > 0.48;
            assert_eq!(shade.curvature, f32::from(is_rim), "at {place}");
        }
    }

    #[test]
    fn a_vast_mesh_gains_a_bounded_number_of_triangles() {
        let finished = MeshFinish::default().apply(&Cuboid::from_length(5000.0).into());
        assert!(finished.unwrap().indices().unwrap().len() / 3 < 17_000);
    }
}
