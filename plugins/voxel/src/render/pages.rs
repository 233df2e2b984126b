//! Where quads live on the GPU: a few large buffers, drawn through a few shared meshes.
//!
//! Bevy draws meshes, so a batch of quads is drawn as a blank mesh with as many, rounded up, and
//! its `MeshTag` says where they start. An edit then costs one buffer write and no new asset.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    mesh::{Indices, MeshTag, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
    render::storage::ShaderBuffer,
};
use offset_allocator::{Allocation, Allocator};
use playfield_surface::BufferWrites;

use super::material::{Palette, TerrainMaterial};
use crate::{Pass, mesh::Quad};

/// The most quads that one entity draws.
pub(super) const MAX_BATCH: usize = 2048;
const MIN_BATCH: usize = 8;
/// 16 MiB.
const PAGE_QUADS: usize = 1 << 20;

/// The size of the blank mesh for `quads`: four sizes to each doubling.
pub(super) fn padded(quads: usize) -> usize {
    quads.next_multiple_of((quads.next_power_of_two() / 8).max(MIN_BATCH))
}

struct Page {
    buffer: Handle<ShaderBuffer>,
    space: Allocator,
    /// By pass.
    materials: [Handle<TerrainMaterial>; 3],
}

/// A batch's place in a page.
pub(super) struct Lease {
    page: usize,
    allocation: Allocation,
}

#[derive(Resource)]
pub(super) struct Pages {
    pages: Vec<Page>,
    blanks: HashMap<usize, Handle<Mesh>>,
}

impl FromWorld for Pages {
    fn from_world(world: &mut World) -> Self {
        let sizes = (1..=MAX_BATCH).filter(|&quads| padded(quads) == quads);
        Self {
            pages: Vec::new(),
            blanks: sizes
                .map(|quads| (quads, world.add_asset(blank(quads))))
                .collect(),
        }
    }
}

fn blank(quads: usize) -> Mesh {
    let corners = (0..quads as u16).flat_map(|quad| [0, 1, 3, 0, 3, 2].map(|it| quad * 4 + it));
    // Never read, but Bevy's pipelines expect a mesh to have both.
    let zeros = vec![[0.0_f32; 3]; quads * 4];
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::RENDER_WORLD,
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, zeros.clone())
    .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, zeros)
    .with_inserted_indices(Indices::U16(corners.collect()))
}

#[derive(SystemParam)]
pub(super) struct QuadStore<'w> {
    pages: ResMut<'w, Pages>,
    palette: Res<'w, Palette>,
    writes: ResMut<'w, BufferWrites>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    materials: ResMut<'w, Assets<TerrainMaterial>>,
}

impl QuadStore<'_> {
    /// Uploads up to [`MAX_BATCH`] quads, and returns the components that draw them.
    pub fn upload(&mut self, quads: &[Quad], pass: Pass) -> (Lease, impl Bundle + use<>) {
        let size = padded(quads.len());
        let lease = self.allocate(size);
        let (page, first) = (&self.pages.pages[lease.page], lease.allocation.offset);
        let mut bytes = bytemuck::cast_slice(quads).to_vec();
        bytes.resize(size * size_of::<Quad>(), 0);
        (self.writes).write(
            &page.buffer,
            u64::from(first) * size_of::<Quad>() as u64,
            bytes,
        );
        let mesh = Mesh3d(self.pages.blanks[&size].clone());
        let material = MeshMaterial3d(page.materials[pass as usize].clone());
        (lease, (mesh, material, MeshTag(first)))
    }

    pub fn release(&mut self, lease: Lease) {
        self.pages.pages[lease.page].space.free(lease.allocation);
    }

    fn allocate(&mut self, quads: usize) -> Lease {
        for page in 0.. {
            if page == self.pages.pages.len() {
                self.add_page();
            }
            if let Some(allocation) = self.pages.pages[page].space.allocate(quads as u32) {
                return Lease { page, allocation };
            }
        }
        unreachable!("a new page has room for any batch")
    }

    fn add_page(&mut self) {
        let bytes = PAGE_QUADS * size_of::<Quad>();
        let buffer = (self.buffers).add(ShaderBuffer::with_size(
            bytes,
            RenderAssetUsages::RENDER_WORLD,
        ));
        let materials = [Pass::Opaque, Pass::Cutout, Pass::Blended]
            .map(|pass| self.materials.add(self.palette.material(&buffer, pass)));
        // Batches and the gaps between them each take a node, and none is below the least size.
        let nodes = PAGE_QUADS / MIN_BATCH + 2;
        self.pages.pages.push(Page {
            buffer,
            space: Allocator::with_max_allocs(PAGE_QUADS as u32, nodes as u32),
            materials,
        });
    }
}
