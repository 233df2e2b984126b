//! Cuts a section's quads into clusters, which the GPU culls one by one.

use bevy::prelude::*;

use crate::{Blocks, Pass, mesh::Quad};

/// `CLUSTER` in `quads.wgsl`.
pub(super) const CLUSTER_QUADS: usize = 16;
/// The facing of a cluster that can be seen from any side.
const ANY_WAY: u32 = 6;

/// `Cluster` in `quads.wgsl` unpacks this. All zeros is a free place.
#[derive(Debug, Default, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Cluster {
    /// The section's X and Z.
    section: [i32; 2],
    /// The section's Y (8 bits), the way that all its quads face (8), and then 1.
    traits: u32,
    /// Its least and greatest corner within the section, 5 bits an axis.
    bounds: u32,
}

/// What one section draws in one pass.
pub(super) struct Batch {
    pub pass: Pass,
    pub clusters: Vec<Cluster>,
    /// Padded, so that each cluster has as many.
    pub quads: Vec<Quad>,
}

/// The GPU memory that one section's `quads` take when drawn.
pub fn gpu_bytes(blocks: &Blocks, quads: &[Quad]) -> usize {
    let batches = into_batches(blocks, IVec3::ZERO, &mut quads.to_vec());
    batches
        .iter()
        .map(|it| size_of_val(&*it.clusters) + size_of_val(&*it.quads))
        .sum()
}

pub(super) fn into_batches(blocks: &Blocks, section: IVec3, quads: &mut [Quad]) -> Vec<Batch> {
    let group_of = |quad: &Quad| match blocks.traits(quad.block()).pass {
        pass if pass == Pass::Blended || quad.is_patch() => (pass, ANY_WAY),
        pass => (pass, quad.face() as u32),
    };
    // A cave's walls are hidden more often if no open ground shares their cluster.
    quads.sort_by_cached_key(|quad| (group_of(quad), quad.sees_sky()));
    let mut batches = Vec::<Batch>::new();
    for group in quads.chunk_by(|a, b| group_of(a) == group_of(b)) {
        let (pass, facing) = group_of(&group[0]);
        let begun = batches.pop_if(|it| it.pass == pass);
        let mut batch = begun.unwrap_or(Batch {
            pass,
            clusters: Vec::new(),
            quads: Vec::new(),
        });
        batch
            .clusters
            .extend(group.chunks(CLUSTER_QUADS).map(|quads| Cluster {
                section: section.xz().into(),
                traits: section.y as u32 | facing << 8 | 1 << 16,
                bounds: bounds_of(quads),
            }));
        batch.quads.extend_from_slice(group);
        batch
            .quads
            .resize(batch.clusters.len() * CLUSTER_QUADS, Quad::default());
        batches.push(batch);
    }
    batches
}

fn bounds_of(quads: &[Quad]) -> u32 {
    let (mut least, mut greatest) = (IVec3::MAX, IVec3::MIN);
    for quad in quads {
        let (face, size, cell) = (quad.face(), quad.size(), quad.first_cell());
        let [u, v] = face.tangents();
        let (first, extent) = match quad.is_patch() {
            true => (cell, IVec3::ONE),
            false => (
                cell + face.normal().max(IVec3::ZERO),
                u * size.x + v * size.y,
            ),
        };
        (least, greatest) = (least.min(first), greatest.max(first + extent));
    }
    let pack = |corner: IVec3| corner.dot(IVec3::new(1, 1 << 5, 1 << 10)) as u32;
    pack(least) | pack(greatest) << 15
}
