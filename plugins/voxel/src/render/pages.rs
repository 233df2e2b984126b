//! Where quads live on the GPU: a few large buffers, each for one pass.
//!
//! A page holds its clusters and then their quads. An edit costs two buffer writes and no new asset.

use bevy::{
    asset::RenderAssetUsages,
    camera::{primitives::Aabb, visibility::NoFrustumCulling},
    ecs::system::SystemParam,
    prelude::*,
    render::{Extract, storage::ShaderBuffer},
};
use offset_allocator::{Allocation, Allocator};
use playfield_surface::BufferWrites;

use super::{
    clusters::{Batch, CLUSTER_QUADS, Cluster},
    drawing::Drawing,
    material::TerrainMaterial,
    palette::Palette,
};
use crate::{Pass, VoxelWorld, coords::SIDE, mesh::Quad};

/// A page's clusters, by pass: 17, 8.5 and 4.3 MiB.
const CAPACITY: [u32; 3] = [1 << 16, 1 << 15, 1 << 14];
const CLUSTER_BYTES: usize = CLUSTER_QUADS * size_of::<Quad>();
/// Blended batches stand at the middle of their section, by which Bevy sorts them.
const HALF_SECTION: Vec3 = Vec3::splat(SIDE as f32 / 2.0);

struct Page {
    shown: ShownPage,
    space: Allocator,
    material: Handle<TerrainMaterial>,
}

/// What culling needs to know of a page.
#[derive(Clone)]
pub(super) struct ShownPage {
    pub buffer: Handle<ShaderBuffer>,
    pub pass: Pass,
    pub capacity: u32,
    /// No cluster past this has been used.
    pub used: u32,
}

/// A batch's place in a page.
pub(super) struct Lease {
    page: usize,
    allocation: Allocation,
    clusters: usize,
    /// A blended batch has one of its own.
    entity: Option<Entity>,
}

#[derive(Resource, Default)]
pub(super) struct Pages(Vec<Page>);

/// The render world's copy of [`Pages`].
#[derive(Resource, Default)]
pub(super) struct ShownPages(pub Vec<ShownPage>);

pub(super) fn extract(pages: Extract<Res<Pages>>, mut shown: ResMut<ShownPages>) {
    shown.0 = pages.0.iter().map(|it| it.shown.clone()).collect();
}

#[derive(SystemParam)]
pub(super) struct QuadStore<'w, 's> {
    pages: ResMut<'w, Pages>,
    palette: Res<'w, Palette>,
    writes: ResMut<'w, BufferWrites>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    materials: ResMut<'w, Assets<TerrainMaterial>>,
    commands: Commands<'w, 's>,
}

impl QuadStore<'_, '_> {
    /// Draws a batch until its lease is released.
    pub fn show(&mut self, world: &VoxelWorld, section: IVec3, batch: Batch) -> Option<Lease> {
        let mut lease = self.allocate(batch.pass, batch.clusters.len())?;
        let (page, first) = (&mut self.pages.0[lease.page], lease.allocation.offset);
        let clusters = first..first + lease.clusters as u32;
        page.shown.used = page.shown.used.max(clusters.end);
        let quads_at =
            page.shown.capacity as usize * size_of::<Cluster>() + first as usize * CLUSTER_BYTES;
        (self.writes).write(
            &page.shown.buffer,
            quads_at as u64,
            bytemuck::cast_slice(&batch.quads).to_vec(),
        );
        if batch.pass == Pass::Blended {
            let drawing = Drawing::Run {
                page: lease.page,
                clusters,
            };
            let middle =
                Transform::from_translation(world.corner_of(section * SIDE as i32) + HALF_SECTION);
            let bounds = Aabb::from_min_max(-HALF_SECTION - 0.5, HALF_SECTION + 0.5);
            let stand_in = self
                .palette
                .stand_in(drawing, page.material.clone(), batch.pass);
            lease.entity = Some(self.commands.spawn((stand_in, middle, bounds)).id());
        }
        self.write_clusters(&lease, &batch.clusters);
        Some(lease)
    }

    pub fn release(&mut self, lease: Lease) {
        self.write_clusters(&lease, &vec![Cluster::default(); lease.clusters]);
        self.pages.0[lease.page].space.free(lease.allocation);
        if let Some(entity) = lease.entity {
            self.commands.entity(entity).try_despawn();
        }
    }

    fn write_clusters(&mut self, lease: &Lease, clusters: &[Cluster]) {
        let offset = lease.allocation.offset as usize * size_of::<Cluster>();
        let buffer = &self.pages.0[lease.page].shown.buffer;
        self.writes.write(
            buffer,
            offset as u64,
            bytemuck::cast_slice(clusters).to_vec(),
        );
    }

    fn allocate(&mut self, pass: Pass, clusters: usize) -> Option<Lease> {
        if clusters > CAPACITY[pass as usize] as usize / 2 {
            error_once!(
                "a section of {} quads is too intricate to draw",
                clusters * CLUSTER_QUADS
            );
            return None;
        }
        (0..).find_map(|page| {
            if page == self.pages.0.len() {
                self.add_page(pass);
            }
            let Page { shown, space, .. } = &mut self.pages.0[page];
            let allocation = (shown.pass == pass).then(|| space.allocate(clusters as u32))??;
            Some(Lease {
                page,
                allocation,
                clusters,
                entity: None,
            })
        })
    }

    fn add_page(&mut self, pass: Pass) {
        let capacity = CAPACITY[pass as usize];
        let bytes = capacity as usize * (size_of::<Cluster>() + CLUSTER_BYTES);
        let buffer = self.buffers.add(ShaderBuffer::with_size(
            bytes,
            RenderAssetUsages::RENDER_WORLD,
        ));
        let material = self.materials.add(self.palette.material(&buffer, pass));
        if pass != Pass::Blended {
            let stand_in =
                self.palette
                    .stand_in(Drawing::Page(self.pages.0.len()), material.clone(), pass);
            self.commands.spawn((stand_in, NoFrustumCulling));
        }
        self.pages.0.push(Page {
            shown: ShownPage {
                buffer,
                pass,
                capacity,
                used: 0,
            },
            // Batches and the gaps between them each take a node.
            space: Allocator::with_max_allocs(capacity, capacity + 2),
            material,
        });
    }
}
