//! A tree of boxes round triangles, for the short rays of a bake.
//!
//! The inner loops use plain numbers, which keeps a bake quick in an unoptimised build too.

use bevy::prelude::*;

const LEAF: usize = 4;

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
        let bounded = triangles.map(|[a, b, c]| Bounded {
            least: a.min(b).min(c).into(),
            most: a.max(b).max(c).into(),
            triangle: [a, b - a, c - a].map(Into::into),
        });
        let (mut all, mut nodes) = (bounded.collect::<Vec<_>>(), Vec::new());
        divide(&mut all, 0, &mut nodes);
        Self {
            nodes,
            triangles: all.iter().map(|it| it.triangle).collect(),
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

struct Bounded {
    least: [f32; 3],
    most: [f32; 3],
    triangle: [[f32; 3]; 3],
}

impl Bounded {
    fn middle(&self, axis: usize) -> f32 {
        self.least[axis] + self.most[axis]
    }
}

/// Adds the subtree of `all`, whose first triangle has the number `first`.
fn divide(all: &mut [Bounded], first: usize, nodes: &mut Vec<Node>) {
    let span = |low: fn(&Bounded, usize) -> f32, high: fn(&Bounded, usize) -> f32| {
        let least = [0, 1, 2].map(|axis| {
            all.iter()
                .fold(f32::MAX, |so_far, it| so_far.min(low(it, axis)))
        });
        let most = [0, 1, 2].map(|axis| {
            all.iter()
                .fold(f32::MIN, |so_far, it| so_far.max(high(it, axis)))
        });
        (least, most)
    };
    let (least, most) = span(|it, axis| it.least[axis], |it, axis| it.most[axis]);
    let (at, is_leaf) = (nodes.len(), all.len() <= LEAF);
    nodes.push(Node {
        least,
        most,
        skip: at + 1,
        first,
        end: if is_leaf { first + all.len() } else { first },
    });
    if is_leaf {
        return;
    }
    let middles = span(Bounded::middle, Bounded::middle);
    let axis = (Vec3::from(middles.1) - Vec3::from(middles.0)).max_position();
    let half = all.len() / 2;
    all.select_nth_unstable_by(half, |a, b| a.middle(axis).total_cmp(&b.middle(axis)));
    let (low, high) = all.split_at_mut(half);
    divide(low, first, nodes);
    divide(high, first + half, nodes);
    nodes[at].skip = nodes.len();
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
    if u < 0.0 || u > 1.0 + f32::EPSILON {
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
