//! The render world's part: runs each batch in order, once its pipelines are built.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bevy::{
    core_pipeline::schedule::camera_driver,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        MainWorld, RenderApp,
        diagnostic::RecordDiagnostics,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems},
        texture::GpuImage,
    },
    shader::ShaderCacheError,
};
use crossbeam_channel::Sender;

use super::{
    batch::{Batch, Command, Reply, Route},
    job::JOB_BYTES,
    program::Kernel,
};

const GROUP_SIZE: u32 = 128;
const GROUPS_IN_ROW: u32 = 32768;

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Queue>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(
            RenderGraph,
            run_batches
                .in_set(RenderGraphSystems::Render)
                .before(camera_driver),
        );
}

/// Batches in the order in which they were made. Both worlds have one.
#[derive(Resource, Default)]
pub(crate) struct Queue(pub(crate) Vec<Batch>);

/// How the render world tells a system what became of its batches.
pub(crate) struct Link {
    pub(super) replies: Sender<Reply>,
    pub(super) is_compiling: AtomicBool,
}

pub(super) fn buffer_layout() -> BindGroupLayoutDescriptor {
    let written = || storage_buffer_sized(false, None);
    let entries = (
        storage_buffer_read_only_sized(false, None),
        written(),
        written(),
        written(),
        written(),
        written(),
        written(),
        written(),
    );
    BindGroupLayoutDescriptor::new(
        "particles",
        &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries),
    )
}

fn job_layout() -> BindGroupLayoutDescriptor {
    let job = uniform_buffer_sized(true, BufferSize::new(JOB_BYTES as u64));
    BindGroupLayoutDescriptor::new(
        "particle job",
        &BindGroupLayoutEntries::single(ShaderStages::COMPUTE, job),
    )
}

fn extract(mut main_world: ResMut<MainWorld>, mut queue: ResMut<Queue>) {
    queue.0.append(&mut main_world.resource_mut::<Queue>().0);
}

type Pipelines = HashMap<Kernel, CachedComputePipelineId>;

fn run_batches(
    mut context: RenderContext,
    mut queue: ResMut<Queue>,
    cache: Res<PipelineCache>,
    device: Res<RenderDevice>,
    images: Res<RenderAssets<GpuImage>>,
    mut pipelines: Local<Pipelines>,
) {
    if queue.0.is_empty() {
        return;
    }
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let span = diagnostics.time_span(context.command_encoder(), "particles");
    let mut waiting = HashSet::new();
    queue.0.retain(|batch| {
        let link = Arc::as_ptr(&batch.link);
        match build_pipelines(batch, &cache, &mut pipelines) {
            Ok(true) if !waiting.contains(&link) => encode(
                batch,
                context.command_encoder(),
                &cache,
                &device,
                &images,
                &pipelines,
            ),
            Ok(_) => drop(waiting.insert(link)),
            Err(failure) => drop(batch.link.replies.send(failure)),
        }
        batch
            .link
            .is_compiling
            .store(waiting.contains(&link), Ordering::Relaxed);
        waiting.contains(&link)
    });
    span.end(context.command_encoder());
}

/// Whether all are ready.
fn build_pipelines(
    batch: &Batch,
    cache: &PipelineCache,
    pipelines: &mut Pipelines,
) -> Result<bool, Reply> {
    let mut is_ready = true;
    for kernel in &batch.kernels {
        let id = pipelines.get(kernel).copied().unwrap_or_else(|| {
            let id = cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some(kernel.entry.into()),
                layout: vec![buffer_layout(), job_layout()],
                shader: kernel.shader.clone(),
                shader_defs: kernel.defs(),
                entry_point: Some(kernel.entry.into()),
                ..default()
            });
            *pipelines.entry(kernel.clone()).or_insert(id)
        });
        match cache.get_compute_pipeline_state(id) {
            CachedPipelineState::Ok(_) => {}
            CachedPipelineState::Err(
                error @ (ShaderCacheError::ProcessShaderError(_)
                | ShaderCacheError::CreateShaderModule(_)),
            ) => {
                return Err(Reply::Failed(kernel.shader.id(), error.to_string().into()));
            }
            _ => is_ready = false,
        }
    }
    Ok(is_ready)
}

fn encode(
    batch: &Batch,
    encoder: &mut CommandEncoder,
    cache: &PipelineCache,
    device: &RenderDevice,
    images: &RenderAssets<GpuImage>,
    pipelines: &Pipelines,
) {
    let mut bytes = batch.bytes.clone();
    // A job is bound at its full size, however few values it has.
    bytes.resize(bytes.len() + JOB_BYTES, 0);
    let staged = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("particle batch"),
        contents: &bytes,
        usage: BufferUsages::UNIFORM | BufferUsages::COPY_SRC,
    });
    let job = BufferBinding {
        buffer: &staged,
        offset: 0,
        size: BufferSize::new(JOB_BYTES as u64),
    };
    let jobs = device.create_bind_group(
        "particle job",
        &cache.get_bind_group_layout(&job_layout()),
        &BindGroupEntries::single(job),
    );
    let layout = cache.get_bind_group_layout(&buffer_layout());
    let groups = batch.groups.iter().map(|buffers| {
        let entries = buffers
            .iter()
            .zip(0..)
            .map(|(buffer, binding)| BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            });
        device.create_bind_group("particles", &layout, &entries.collect::<Vec<_>>())
    });
    let groups: Vec<_> = groups.collect();
    let kernels: Vec<_> = batch
        .kernels
        .iter()
        .filter_map(|it| cache.get_compute_pipeline(pipelines[it]))
        .collect();

    let is_dispatch = |command: &Command| matches!(command, Command::Dispatch { .. });
    for run in batch
        .commands
        .chunk_by(|a, b| is_dispatch(a) && is_dispatch(b))
    {
        match &run[0] {
            Command::Dispatch { .. } => {
                let mut pass = encoder.begin_compute_pass(&ComputePassDescriptor {
                    label: Some("particles"),
                    ..default()
                });
                for command in run {
                    if let Command::Dispatch {
                        kernel,
                        group,
                        job,
                        threads,
                    } = *command
                    {
                        pass.set_pipeline(kernels[kernel]);
                        pass.set_bind_group(0, &groups[group], &[]);
                        pass.set_bind_group(1, &jobs, &[job]);
                        dispatch(&mut pass, threads);
                    }
                }
            }
            Command::Write { from, to } => {
                encoder.copy_buffer_to_buffer(&staged, *from, &to.buffer, to.offset, to.size)
            }
            Command::Copy { from, to } => {
                encoder.copy_buffer_to_buffer(&from.buffer, from.offset, to, from.offset, from.size)
            }
            Command::CopyToTexture { from, pitch, to } => {
                if let Some(GpuImage { texture, .. }) = images.get(*to) {
                    let layout = TexelCopyBufferLayout {
                        offset: from.offset,
                        bytes_per_row: Some(pitch * 4),
                        rows_per_image: Some(texture.height()),
                    };
                    encoder.copy_buffer_to_texture(
                        TexelCopyBufferInfo {
                            buffer: &from.buffer,
                            layout,
                        },
                        texture.as_image_copy(),
                        texture.size(),
                    );
                }
            }
            Command::Clear(part) => {
                encoder.clear_buffer(&part.buffer, part.offset, Some(part.size))
            }
            Command::Read { parts, route } => read(
                encoder,
                device,
                parts,
                route.clone(),
                batch.link.replies.clone(),
            ),
        }
    }
}

/// Workgroups go in rows, as one row could not hold them all.
pub(crate) fn dispatch(pass: &mut ComputePass, threads: u32) {
    let count = threads.div_ceil(GROUP_SIZE);
    pass.dispatch_workgroups(count.min(GROUPS_IN_ROW), count.div_ceil(GROUPS_IN_ROW), 1);
}

fn read(
    encoder: &mut CommandEncoder,
    device: &RenderDevice,
    parts: &[super::batch::Part],
    route: Route,
    replies: Sender<Reply>,
) {
    let landing = device.create_buffer(&BufferDescriptor {
        label: Some("particle readback"),
        size: parts.iter().map(|it| it.size).sum(),
        usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut offset = 0;
    for part in parts {
        encoder.copy_buffer_to_buffer(&part.buffer, part.offset, &landing, offset, part.size);
        offset += part.size;
    }
    encoder.map_buffer_on_submit(&landing.clone(), MapMode::Read, .., move |mapped| {
        if mapped.is_ok() {
            let words = bytemuck::pod_collect_to_vec(&landing.get_mapped_range(..));
            // The system may have been despawned since.
            replies.send(Reply::Read(route, words)).ok();
        }
    });
}
