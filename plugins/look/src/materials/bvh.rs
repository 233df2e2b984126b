//! A tree of boxes round triangles, for the short rays of a bake.
//!
//! The inner loops use plain numbers, which keeps a bake quick in an unoptimised build too.

use bevy::prelude::*;

const LEAF: usize = 4;
/// A box is tried for a cut between each two of so many slices.
const BINS: usize = 8;

struct Node {
    least: [f32; 3],
    most: [f32; 3],
    /// The node that follows this one's subtree.
    skip: usize,
    /// The triangles of a leaf. A branch has none.
    first: usize,
    end: usize,
}

pub(super) struct Bvh {
    /// Depth first.
    nodes: Vec<Node>,
    /// A corner of each, and the two sides that leave it.
    triangles: Vec<[[f32; 3]; 3]>,
}

impl Bvh {
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let bounded = triangles.map(|[a, b, c]| {
            let bounds = Bounds {
                least: a.min(b).min(c).into(),
                most: a.max(b).max(c).into(),
                count: 1,
            };
            (bounds, [a, b - a, c - a].map(Into::into))
        });
        let (mut all, mut nodes) = (bounded.collect::<Vec<_>>(), Vec::new());
        divide(&mut all, 0, &mut nodes);
        Self {
            nodes,
            triangles: all.iter().map(|it| it.1).collect(),
        }
    }

    /// How far the ray gets, up to `reach`. Both sides of a triangle stop it.
    pub fn cast(&self, from: [f32; 3], direction: [f32; 3], mut reach: f32) -> f32 {
        let inverse = [1.0 / direction[0], 1.0 / direction[1], 1.0 / direction[2]];
        let (nodes, triangles) = (&self.nodes[..], &self.triangles[..]);
        let (mut at, count) = (0, nodes.len());
        while at < count {
            let node = &nodes[at];
            let (mut enters, mut leaves, mut axis) = (0.0, reach, 0);
            while axis < 3 && enters <= leaves {
                let a = (node.least[axis] - from[axis]) * inverse[axis];
                let b = (node.most[axis] - from[axis]) * inverse[axis];
                let (near, far) = if a < b { (a, b) } else { (b, a) };
                enters = if near > enters { near } else { enters };
                leaves = if far < leaves { far } else { leaves };
                axis += 1;
            }
            if enters > leaves {
                at = node.skip;
                continue;
            }
            let mut index = node.first;
            while index < node.end {
                reach = hit(&triangles[index], from, direction, reach);
                index += 1;
            }
            at += 1;
        }
        reach
    }
}

#[derive(Clone, Copy)]
struct Bounds {
    least: [f32; 3],
    most: [f32; 3],
    count: usize,
}

impl Bounds {
    const EMPTY: Self = Self {
        least: [f32::MAX; 3],
        most: [f32::MIN; 3],
        count: 0,
    };

    fn with(mut self, other: &Self) -> Self {
        let mut axis = 0;
        while axis < 3 {
            self.least[axis] = self.least[axis].min(other.least[axis]);
            self.most[axis] = self.most[axis].max(other.most[axis]);
            axis += 1;
        }
        self.count += other.count;
        self
    }

    fn middle(&self, axis: usize) -> f32 {
        (self.least[axis] + self.most[axis]) / 2.0
    }

    /// The chance that a ray meets it, times what there then is to try.
    fn cost(&self) -> f32 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.most[axis] - self.least[axis]);
        (x * y + y * z + z * x) * self.count as f32
    }
}

type Bounded = (Bounds, [[f32; 3]; 3]);

/// Adds the subtree of `all`, whose first triangle has the number `first`.
fn divide(all: &mut [Bounded], first: usize, nodes: &mut Vec<Node>) {
    let bounds = all.iter().fold(Bounds::EMPTY, |sum, it| sum.with(&it.0));
    let (at, is_leaf) = (nodes.len(), all.len() <= LEAF);
    nodes.push(Node {
        least: bounds.least,
        most: bounds.most,
        skip: at + 1,
        first,
        end: if is_leaf { first + all.len() } else { first },
    });
    if is_leaf {
        return;
    }
    let (axis, count) = cheapest_cut(all, &bounds);
    all.select_nth_unstable_by(count, |a, b| a.0.middle(axis).total_cmp(&b.0.middle(axis)));
    let (low, high) = all.split_at_mut(count);
    divide(low, first, nodes);
    divide(high, first + count, nodes);
    nodes[at].skip = nodes.len();
}

/// An axis, and how many triangles go below the cut. Neither side gets very few, which keeps the
/// tree shallow whatever the mesh.
fn cheapest_cut(all: &[Bounded], bounds: &Bounds) -> (usize, usize) {
    let longest = (Vec3::from(bounds.most) - Vec3::from(bounds.least)).max_position();
    let mut best = (f32::MAX, longest, all.len() / 2);
    for axis in 0..3 {
        let mut bins = [Bounds::EMPTY; BINS];
        let scale = BINS as f32 / (bounds.most[axis] - bounds.least[axis]);
        for (it, _) in all {
            let bin = (((it.middle(axis) - bounds.least[axis]) * scale) as usize).min(BINS - 1);
            bins[bin] = bins[bin].with(it);
        }
        let (mut above, mut below) = (bins, Bounds::EMPTY);
        for bin in (1..BINS).rev() {
            above[bin - 1] = above[bin - 1].with(&above[bin]);
        }
        for (bin, above) in bins.iter().zip(&above[1..]) {
            below = below.with(bin);
            let cost = below.cost() + above.cost();
            if below.count.min(above.count) * 32 > all.len() && cost < best.0 {
                best = (cost, axis, below.count);
            }
        }
    }
    (best.1, best.2)
}

/// The distance at which the ray meets the triangle, if that is less than `reach`, or else `reach`.
fn hit([corner, b, c]: &[[f32; 3]; 3], from: [f32; 3], ray: [f32; 3], reach: f32) -> f32 {
    let start = [
        from[0] - corner[0],
        from[1] - corner[1],
        from[2] - corner[2],
    ];
    let across = cross(&ray, c);
    let scale = 1.0 / dot(b, &across);
    let u = dot(&start, &across) * scale;
    if (u - 0.5).abs() > 0.5 {
        return reach;
    }
    let turned = cross(&start, b);
    let (v, distance) = (dot(&ray, &turned) * scale, dot(c, &turned) * scale);
    let is_hit = v >= 0.0 && u + v <= 1.0 && distance > 0.0 && distance < reach;
    if is_hit { distance } else { reach }
}

fn dot(a: &[f32; 3], b: &[f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: &[f32; 3], b: &[f32; 3]) -> [f32; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    use super::*;

    #[test]
    fn the_tree_finds_what_trying_every_triangle_finds() {
        let mut rng = Rng::new(1);
        let mut point = || vec3(rng.unit(), rng.unit(), rng.unit()) - 0.5;
        let triangles = (0..300).map(|_| [point() * 3.0; 3].map(|it| it + point()));
        let tree = Bvh::new(triangles);
        let mut hits = 0;
        for _ in 0..300 {
            let (from, ray) = (point().into(), point().normalize().into());
            let plain = (tree.triangles.iter()).fold(1.0, |reach, it| hit(it, from, ray, reach));
            assert_eq!(tree.cast(from, ray, 1.0), plain);
            hits += usize::from(plain < 1.0);
        }
        assert!((30..270).contains(&hits), "{hits}");
    }
}
