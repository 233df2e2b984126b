use bevy::{
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderSystems,
        render_asset::RenderAssets,
        renderer::RenderQueue,
        storage::{GpuShaderBuffer, ShaderBuffer},
    },
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<BufferWrites>()
        .sub_app_mut(RenderApp)
        .init_resource::<BufferWrites>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, apply.in_set(RenderSystems::PrepareResources));
}

/// Changes part of a [`ShaderBuffer`] on the GPU, in the frame in which it is asked.
///
/// Changing the asset would upload all of it again.
#[derive(Resource, Default)]
pub struct BufferWrites(Vec<(Handle<ShaderBuffer>, u64, Vec<u8>)>);

impl BufferWrites {
    /// Queues `bytes` for `offset`. Both must be multiples of four, and fit in the buffer.
    pub fn write(&mut self, buffer: &Handle<ShaderBuffer>, offset: u64, bytes: Vec<u8>) {
        self.0.push((buffer.clone(), offset, bytes));
    }
}

fn extract(mut main_world: ResMut<MainWorld>, mut writes: ResMut<BufferWrites>) {
    writes
        .0
        .append(&mut main_world.resource_mut::<BufferWrites>().0);
}

fn apply(
    mut writes: ResMut<BufferWrites>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    queue: Res<RenderQueue>,
) {
    writes.0.retain(|(buffer, offset, bytes)| {
        let ready = buffers.get(buffer);
        ready
            .inspect(|it| queue.write_buffer(&it.buffer, *offset, bytes))
            .is_none()
    });
}
