//! Bevels a mesh's hard edges.
//!
//! Hard edges cut the triangles round a vertex into fans. Each fan draws back from its hard edges,
//! and strips and caps fill the gaps. They keep the normals of the faces that they join, so one
//! flat strip shades like a rounded edge. A band inside each face confines edge wear.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    shell::{Corner, Shell, area_normal, weld_key},
    within,
};

/// How far wear can reach in from an edge, in metres.
pub(crate) const BAND: f32 = 0.035;
/// How often a chamfer that does not fit is narrowed before it is given up.
const NARROWINGS: usize = 24;

/// A box whose edges catch the light, and wear under a [`ProceduralSurface`](super::ProceduralSurface).
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct ChamferedBox {
    /// Its whole size.
    pub size: Vec3,
    /// How much each edge takes from a face. It is narrowed to fit.
    pub chamfer: f32,
}

impl ChamferedBox {
    /// One of `size`, about the origin.
    pub fn new(size: Vec3, chamfer: f32) -> Self {
        Self { size, chamfer }
    }

    fn shell(self) -> Shell {
        let size = self.size.map(|it| within(it.abs(), 1e-4, 1e6));
        let plain = Shell::read(&Cuboid::from_size(size).into()).unwrap_or_default();
        plain.chamfered(self.chamfer, BAND, 30.0)
    }
}

impl From<ChamferedBox> for Mesh {
    fn from(shape: ChamferedBox) -> Self {
        let mut shell = shape.shell();
        shell.bake_curvature();
        shell.to_mesh()
    }
}

/// A side is numbered `3 * triangle + corner`, and runs from that corner to the next.
fn next(side: usize) -> usize {
    side - side % 3 + (side + 1) % 3
}

fn previous(side: usize) -> usize {
    next(next(side))
}

struct Topology<'a> {
    shell: &'a Shell,
    normals: Vec<Vec3>,
    /// The side that runs the other way, where exactly two triangles meet.
    twins: Vec<Option<usize>>,
    is_hard: Vec<bool>,
}

/// The triangles round one vertex from one hard edge to the next.
struct Fan {
    /// The sides that leave the vertex, in order. The first is hard.
    sides: Vec<usize>,
    /// The step that takes the vertex one unit from both edges.
    inwards: Vec3,
    /// How far the face proper has drawn back.
    depth: f32,
}

impl<'a> Topology<'a> {
    fn new(shell: &'a Shell, degrees: f32) -> Self {
        let corners = shell.triangles.as_flattened();
        let keys: Vec<_> = shell
            .corners
            .iter()
            .map(|it| weld_key(it.position))
            .collect();
        let ends = |side: usize| (keys[corners[side]], keys[corners[next(side)]]);
        let normals: Vec<_> = (shell.triangles.iter())
            .map(|&it| area_normal(shell.points(it)).normalize_or_zero())
            .collect();
        let mut sides = HashMap::new();
        for side in (0..corners.len()).filter(|it| normals[it / 3] != Vec3::ZERO) {
            let entry = sides.entry(ends(side));
            entry.and_modify(|it| *it = None).or_insert(Some(side));
        }
        let twin = |side| {
            let (from, to) = ends(side);
            let is_alone = sides.get(&(from, to)) == Some(&Some(side));
            (*sides.get(&(to, from))?).filter(|_| is_alone && from != to)
        };
        let twins: Vec<_> = (0..corners.len()).map(twin).collect();
        let limit = ops::cos(degrees.to_radians());
        let is_hard = (twins.iter().enumerate())
            .map(|(side, twin)| {
                twin.is_some_and(|it| normals[side / 3].dot(normals[it / 3]) < limit)
            })
            .collect();
        Self {
            shell,
            normals,
            twins,
            is_hard,
        }
    }

    fn corner(&self, side: usize) -> usize {
        self.shell.triangles[side / 3][side % 3]
    }

    fn along(&self, side: usize) -> Vec3 {
        let point = |side| self.shell.corners[self.corner(side)].position;
        (point(next(side)) - point(side)).normalize_or_zero()
    }

    /// The fan that begins at the hard side `first`. One that ends at an open edge slides along it.
    fn fan(&self, first: usize) -> Fan {
        let mut sides = vec![first];
        let mut arriving = previous(first);
        while let Some(side) = self.twins[arriving].filter(|_| !self.is_hard[arriving]) {
            sides.push(side);
            arriving = previous(side);
        }
        let inwards = if self.twins[arriving] == Some(first) {
            // A crease that fades out here.
            Vec3::ZERO
        } else if self.is_hard[arriving] {
            let [a, b] = [first, arriving].map(|side| self.away_from(side));
            (a + b) / (1.0 + a.dot(b)).max(0.15)
        } else {
            self.sliding(-self.along(arriving), first)
        };
        Fan {
            sides,
            inwards,
            depth: 0.0,
        }
    }

    /// The fan that runs from an open edge at `first` to a hard one, if it comes to one.
    fn fan_from_open_edge(&self, first: usize) -> Option<Fan> {
        let mut fan = self.fan(first);
        let arriving = previous(*fan.sides.last()?);
        fan.inwards = self.sliding(self.along(first), arriving);
        self.is_hard[arriving].then_some(fan)
    }

    fn away_from(&self, side: usize) -> Vec3 {
        self.normals[side / 3].cross(self.along(side))
    }

    fn sliding(&self, direction: Vec3, hard: usize) -> Vec3 {
        direction / direction.dot(self.away_from(hard)).max(0.5)
    }

    /// The corner at the start of `side`, moved by `step` with its textures left in place.
    fn moved(&self, side: usize, step: Vec3) -> Corner {
        let [mut a, b, c] =
            [side, next(side), previous(side)].map(|it| self.shell.corners[self.corner(it)]);
        let (to_b, to_c) = (b.position - a.position, c.position - a.position);
        let area = to_b.cross(to_c);
        let shares =
            vec2(step.cross(to_c).dot(area), to_b.cross(step).dot(area)) / area.length_squared();
        if shares.is_finite() {
            a.uv += (b.uv - a.uv) * shares.x + (c.uv - a.uv) * shares.y;
        }
        a.position += step;
        a
    }
}

/// Draws each fan back by `depth`, or by less where a triangle would turn over.
fn fit(topology: &Topology, fans: &mut [Fan], fan_of: &[Option<usize>], depth: f32) {
    fans.iter_mut().for_each(|it| it.depth = depth);
    let shell = topology.shell;
    for round in 0..=NARROWINGS {
        let mut is_tight = vec![false; fans.len()];
        for (&triangle, own) in shell.triangles.iter().zip(fan_of.as_chunks::<3>().0) {
            if own.iter().all(Option::is_none) {
                continue;
            }
            let old = shell.points(triangle);
            let step =
                |it: usize| own[it].map_or(Vec3::ZERO, |it| fans[it].inwards * fans[it].depth);
            let new = [0, 1, 2].map(|it| old[it] + step(it));
            let shrinks = |old: Vec3, new: Vec3, least: f32| new.dot(old) < old.dot(old) * least;
            if shrinks(area_normal(old), area_normal(new), 0.0)
                || [(0, 1), (1, 2), (2, 0)]
                    .iter()
                    .any(|&(a, b)| shrinks(old[a] - old[b], new[a] - new[b], 0.1))
            {
                own.iter().flatten().for_each(|&it| is_tight[it] = true);
            }
        }
        if !is_tight.contains(&true) {
            return;
        }
        for (fan, _) in fans.iter_mut().zip(is_tight).filter(|it| it.1) {
            fan.depth *= if round == NARROWINGS { 0.0 } else { 0.7 };
        }
    }
}

impl Shell {
    /// The same with a bevel of `width` wherever two faces meet at more than `degrees`, and a
    /// band of triangles `band` wide beside it.
    pub(crate) fn chamfered(&self, width: f32, band: f32, degrees: f32) -> Self {
        let (lowest, highest) = (self.corners.iter()).fold((Vec3::MAX, Vec3::MIN), |all, it| {
            (all.0.min(it.position), all.1.max(it.position))
        });
        let width = within(width, 0.0, (highest - lowest).max_element());
        if width <= 0.0 {
            return self.clone();
        }
        let topology = Topology::new(self, degrees);
        let sides = 0..topology.twins.len();
        let mut fans: Vec<_> = (sides.clone())
            .filter_map(|side| match topology.twins[side] {
                Some(_) => topology.is_hard[side].then(|| topology.fan(side)),
                None => topology.fan_from_open_edge(side),
            })
            .collect();
        let mut fan_of = vec![None; sides.len()];
        for (index, fan) in fans.iter().enumerate() {
            fan.sides.iter().for_each(|&it| fan_of[it] = Some(index));
        }
        fit(&topology, &mut fans, &fan_of, width + band);

        let mut out = Self {
            corners: Vec::new(),
            triangles: Vec::new(),
            ..*self
        };
        // For the start of each side: its corner on the face proper, and on the rim of the bevel.
        let mut made = HashMap::new();
        let mut make = |side: usize| match fan_of[side].map(|it| &fans[it]) {
            Some(fan) if band == 0.0 => [out.add(topology.moved(side, fan.inwards * fan.depth)); 2],
            Some(fan) => [fan.depth, width.min(fan.depth * 0.8)]
                .map(|depth| out.add(topology.moved(side, fan.inwards * depth))),
            None => [out.add(self.corners[topology.corner(side)]); 2],
        };
        let (inner, rim): (Vec<_>, Vec<_>) = (sides.clone())
            .map(|side| {
                let entry = made.entry((topology.corner(side), fan_of[side]));
                <(_, _)>::from(*entry.or_insert_with(|| make(side)))
            })
            .unzip();
        out.triangles.extend(inner.as_chunks::<3>().0);

        let mut is_capped = vec![false; sides.len()];
        for side in sides.filter(|&it| topology.is_hard[it]) {
            let (end, twin) = (next(side), topology.twins[side].unwrap_or(side));
            if band > 0.0 {
                out.add_face(&[rim[side], rim[end], inner[end], inner[side]]);
            }
            if side < twin {
                let [start, finish] =
                    [(rim[next(twin)], side), (rim[twin], end)].map(|(far, near)| {
                        out.textured_like(far, &self.corners[topology.corner(near)])
                    });
                out.add_face(&[rim[end], rim[side], start, finish]);
            }

            let mut cap = Vec::new();
            let mut at = Some(side);
            while let Some(first) = at.filter(|&it| !is_capped[it]) {
                is_capped[first] = true;
                cap.push(rim[first]);
                let last = fan_of[first].and_then(|it| fans[it].sides.last());
                at = last.and_then(|&it| topology.twins[previous(it)]);
            }
            if at == Some(side) && cap.len() > 2 {
                let near = out.corners[rim[side]];
                let cap: Vec<_> = cap.iter().map(|&it| out.textured_like(it, &near)).collect();
                out.add_face(&cap);
            }
        }
        out
    }

    /// `corner`, or a copy with the UVs of `near`, so that no strip runs across a texture's seam.
    fn textured_like(&mut self, corner: usize, near: &Corner) -> usize {
        let far = self.corners[corner];
        if far.uv == near.uv {
            return corner;
        }
        self.add(Corner { uv: near.uv, ..far })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn volume(shell: &Shell) -> f32 {
        let points = shell.triangles.iter().map(|&it| shell.points(it));
        points.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    /// How many sides have none running the other way.
    fn open_sides(shell: &Shell) -> i32 {
        let mut balance = HashMap::<_, i32>::new();
        for &triangle in &shell.triangles {
            let [a, b, c] = shell.points(triangle).map(weld_key);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
            }
        }
        balance.values().map(|it| it.abs()).sum()
    }

    #[test]
    fn a_box_loses_just_its_edges() {
        let (shell, width) = (ChamferedBox::new(Vec3::ONE, 0.1).shell(), 0.1f32);
        let expected = 1.0 - 6.0 * width.powi(2) + 16.0 / 3.0 * width.powi(3);
        assert!(
            (volume(&shell) - expected).abs() < 1e-4,
            "{}",
            volume(&shell)
        );
        assert_eq!(open_sides(&shell), 0);
    }

    #[test]
    fn solids_stay_closed_and_do_not_swell_at_any_width() {
        let solids: [Mesh; 5] = [
            Cuboid::new(3.0, 0.02, 1.0).into(),
            Cylinder::new(0.5, 1.0).into(),
            Cone::default().into(),
            Tetrahedron::default().into(),
            Extrusion::new(RegularPolygon::new(1.0, 5), 1.0).into(),
        ];
        for (index, solid) in solids.iter().enumerate() {
            let plain = Shell::read(solid).unwrap();
            for width in [0.005, 0.05, 1e9] {
                let bevelled = plain.chamfered(width, BAND, 30.0);
                assert_eq!(open_sides(&bevelled), 0, "solid {index} at {width}");
                let kept = volume(&bevelled) / volume(&plain);
                assert!(
                    (0.1..1.001).contains(&kept)
                        && bevelled.triangles.len() > plain.triangles.len(),
                    "solid {index} at {width}: {kept}"
                );
            }
        }
    }

    #[test]
    fn a_smooth_mesh_is_left_alone() {
        let ball = Shell::read(&Sphere::new(1.0).into()).unwrap();
        assert_eq!(
            ball.chamfered(0.1, BAND, 30.0).triangles.len(),
            ball.triangles.len()
        );
    }

    #[test]
    fn a_box_of_nonsense_is_still_a_finite_mesh() {
        for value in [f32::NAN, f32::INFINITY, -1.0, 0.0] {
            let mesh = ChamferedBox::new(vec3(value, 1.0, 1.0), value).into();
            assert!(Shell::read(&mesh).is_ok_and(|it| it.triangles.len() >= 12));
        }
    }
}
