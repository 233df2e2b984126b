//! The buffers that all beds and views share. They exist while there is a bed.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::{
        gpu_readback::{Readback, ReadbackComplete},
        render_resource::{BufferUsages, DrawIndexedIndirectArgs},
        storage::ShaderBuffer,
    },
};

use crate::foliage::{FoliageDrawn, FoliageSettings};

/// As in `plants.wgsl`.
const MAX_PLANTS: u32 = 1 << 18;
const MAX_BATCHES: u32 = 1 << 19;
const POOL_BYTES: u32 = MAX_PLANTS * 80 + MAX_BATCHES * 32;

pub(super) const MAX_DRAWS: u32 = 1 << 14;

/// Where `draws[draw]` lies in the `Tally` of `job.wgsl`.
pub(super) fn draw_offset(draw: u32) -> u64 {
    (5 + 2 * 1024) * 4 + u64::from(draw) * size_of::<DrawIndexedIndirectArgs>() as u64
}

pub(super) struct Pool {
    pub listed: Handle<ShaderBuffer>,
    pub tally: Handle<ShaderBuffer>,
    pub reader: Entity,
}

impl Pool {
    pub fn new(buffers: &mut Assets<ShaderBuffer>, commands: &mut Commands) -> Self {
        let [listed, mut tally] = [POOL_BYTES as usize, draw_offset(MAX_DRAWS) as usize]
            .map(|size| ShaderBuffer::with_size(size, RenderAssetUsages::RENDER_WORLD));
        tally.buffer_description.usage |= BufferUsages::INDIRECT;

        Self {
            listed: buffers.add(listed),
            tally: buffers.add(tally),
            reader: commands.spawn_empty().observe(read_tally).id(),
        }
    }

    /// Whether the tally comes back from the GPU in this frame.
    pub fn read_back(&self, is_wanted: bool, commands: &mut Commands) {
        let mut reader = commands.entity(self.reader);
        if is_wanted {
            reader.try_insert(Readback::buffer_range(self.tally.clone(), 0, 12));
        } else {
            reader.try_remove::<Readback>();
        }
    }
}

impl FoliageSettings {
    pub(super) fn room(&self) -> u32 {
        self.max_triangles.clamp(1000, 10_000_000)
    }
}

fn read_tally(
    read: On<ReadbackComplete>,
    settings: Res<FoliageSettings>,
    drawn: Option<ResMut<FoliageDrawn>>,
) {
    let [plants, batches, triangles] = bytemuck::pod_read_unaligned::<[u32; 3]>(&read.data);
    if plants > MAX_PLANTS || batches > MAX_BATCHES {
        warn_once!(
            "too many plants are in view, and some are left out; lower their detail or reach"
        );
    }
    if triangles > settings.room() {
        warn_once!(
            "foliage has {triangles} triangles in view, and some are left out; raise `foliage.drawing.max_triangles`"
        );
    }
    if let Some(mut drawn) = drawn {
        drawn.set_if_neq(FoliageDrawn { plants, triangles });
    }
}
