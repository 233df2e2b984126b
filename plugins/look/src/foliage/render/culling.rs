//! Runs the planned jobs, before any view is drawn.

use bevy::{
    asset::load_embedded_asset,
    core_pipeline::schedule::camera_driver,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        diagnostic::RecordDiagnostics,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems},
        storage::GpuShaderBuffer,
        view::{ViewUniform, ViewUniformOffset, ViewUniforms},
    },
    shader::ShaderDefVal,
};
use playfield_surface::FACTS;

use super::{
    beds::Cover,
    job::{Job, Plan, Scene},
};
use crate::foliage::plants::tufts;

/// Where `count` in `order.wgsl` puts the dispatch with a workgroup for each batch, and the one
/// with a thread for each.
const GROUP_EACH: u64 = 0;
const THREAD_EACH: u64 = 12;

pub(super) fn plugin(app: &mut App) {
    let forget = |mut commands: Commands| commands.insert_resource(Culling::default());
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, forget)
        .add_systems(Render, prepare.in_set(RenderSystems::PrepareBindGroups))
        .add_systems(
            RenderGraph,
            cull.in_set(RenderGraphSystems::Render)
                .before(camera_driver),
        );
}

/// Each part is made when it is first needed.
#[derive(Resource, Default)]
pub(super) struct Culling {
    steps: Option<Steps>,
    pub outputs: Option<Outputs>,
}

struct Steps {
    /// That of a job, and that of an output.
    layouts: [BindGroupLayoutDescriptor; 2],
    pipelines: [CachedComputePipelineId; 7],
}

pub(super) struct Outputs {
    dispatches: Buffer,
    depths: Buffer,
    pub indices: Buffer,
}

impl Steps {
    fn new(cache: &PipelineCache, assets: &AssetServer) -> Self {
        let read = storage_buffer_read_only_sized(false, None);
        let write = storage_buffer_sized(false, None);
        let job = (
            (0, uniform_buffer::<ViewUniform>(true)),
            (1, uniform_buffer::<Job>(true)),
            (2, uniform_buffer_sized(false, None)),
            (3, read),
            (4, read),
            (5, read),
            (6, write),
            (7, write),
            (100, read),
        );
        let stage = ShaderStages::COMPUTE;
        let layouts = [
            BindGroupLayoutDescriptor::new(
                "foliage job",
                &BindGroupLayoutEntries::with_indices(stage, job),
            ),
            BindGroupLayoutDescriptor::new(
                "foliage output",
                &BindGroupLayoutEntries::single(stage, write),
            ),
        ];
        let numbers = [
            ("MATERIAL_BIND_GROUP", 0),
            ("PLAIN_TUFTS", tufts::PLAIN_KINDS),
            ("FLOWERING_TUFTS", tufts::KINDS - tufts::PLAIN_KINDS),
        ];
        let place: Handle<Shader> = load_embedded_asset!(assets, "shaders/place.wgsl");
        let order = load_embedded_asset!(assets, "shaders/order.wgsl");
        let triangles = load_embedded_asset!(assets, "shaders/triangles.wgsl");
        let entries = [
            (&place, "place_forest"),
            (&place, "place_grass"),
            (&order, "count"),
            (&triangles, "cover"),
            (&triangles, "sift"),
            (&order, "arrange"),
            (&order, "write_indices"),
        ];
        let pipelines = entries.map(|(shader, entry)| {
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some(format!("foliage: {entry}").into()),
                layout: layouts.to_vec(),
                shader: shader.clone(),
                shader_defs: numbers
                    .map(|it| ShaderDefVal::UInt(it.0.into(), it.1))
                    .into(),
                entry_point: Some(entry.into()),
                zero_initialize_workgroup_memory: true,
                ..default()
            })
        });
        Self { layouts, pipelines }
    }
}

fn prepare(
    (scene, plan): (Res<Scene>, Res<Plan>),
    (device, cache, assets): (Res<RenderDevice>, Res<PipelineCache>, Res<AssetServer>),
    mut culling: ResMut<Culling>,
) {
    if scene.pool.is_none() {
        culling.outputs = None;
    }
    let Some(pixels) = plan.views.iter().map(|it| it.pixels).max() else {
        return;
    };
    culling
        .steps
        .get_or_insert_with(|| Steps::new(&cache, &assets));
    let before = culling.outputs.take();
    let sized = |label, known: fn(&Outputs) -> &Buffer, size, usage| {
        let fitting = before.as_ref().map(known).filter(|it| it.size() == size);
        fitting.cloned().unwrap_or_else(|| {
            device.create_buffer(&BufferDescriptor {
                label: Some(label),
                size,
                usage: BufferUsages::STORAGE | usage,
                mapped_at_creation: false,
            })
        })
    };
    let index_bytes = u64::from(scene.settings.room()) * 12;
    culling.outputs = Some(Outputs {
        dispatches: sized(
            "foliage dispatches",
            |it| &it.dispatches,
            24,
            BufferUsages::INDIRECT,
        ),
        depths: sized(
            "foliage depths",
            |it| &it.depths,
            pixels.max(1) * 4,
            BufferUsages::COPY_DST,
        ),
        indices: sized(
            "foliage indices",
            |it| &it.indices,
            index_bytes,
            BufferUsages::INDEX | BufferUsages::VERTEX,
        ),
    });
}

fn cull(
    (scene, plan, culling): (Res<Scene>, Res<Plan>, Res<Culling>),
    (view_uniforms, view_offsets): (Res<ViewUniforms>, Query<&ViewUniformOffset>),
    (cache, device): (Res<PipelineCache>, Res<RenderDevice>),
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    mut context: RenderContext,
) {
    let buffer = |id: AssetId<_>| buffers.get(id).map(|it| &it.buffer);
    let Some([Some(listed), Some(tally)]) = scene.pool.map(|it| it.map(buffer)) else {
        return;
    };
    context.command_encoder().clear_buffer(tally, 0, None);
    let (Some(steps), Some(outputs)) = (&culling.steps, &culling.outputs) else {
        return;
    };
    let pipelines = steps.pipelines.map(|it| cache.get_compute_pipeline(it));
    let [
        Some(place_forest),
        Some(place_grass),
        Some(count),
        Some(cover),
        Some(sift),
        Some(arrange),
        Some(write_indices),
    ] = pipelines
    else {
        return;
    };
    let [job_layout, output_layout] = steps
        .layouts
        .each_ref()
        .map(|it| cache.get_bind_group_layout(it));
    let [dispatches, depths, indices] = [&outputs.dispatches, &outputs.depths, &outputs.indices]
        .map(|it| {
            device.create_bind_group(
                None,
                &output_layout,
                &BindGroupEntries::single(it.as_entire_binding()),
            )
        });
    let bind_bed = |ids: [AssetId<_>; 4]| {
        let whole = |id| Some(buffer(id)?.as_entire_binding());
        let entries = BindGroupEntries::with_indices((
            (0, view_uniforms.uniforms.binding()?),
            (1, plan.jobs.binding()?),
            (2, whole(ids[0])?),
            (3, whole(ids[1])?),
            (4, whole(ids[2])?),
            (5, whole(ids[3])?),
            (6, listed.as_entire_binding()),
            (7, tally.as_entire_binding()),
            (100, whole(FACTS.id())?),
        ));
        Some(device.create_bind_group(None, &job_layout, &entries))
    };
    let bound: Vec<_> = scene.beds.iter().map(|it| bind_bed(it.buffers)).collect();

    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());
    let span = diagnostics.time_span(encoder, "foliage_culling");
    for view in &plan.views {
        let Ok(view_offset) = view_offsets.get(view.view) else {
            continue;
        };
        encoder.clear_buffer(&outputs.depths, 0, Some(view.pixels * 4));
        let mut pass = encoder.begin_compute_pass(&default());
        for &(number, job_offset) in &view.jobs {
            let (bed, Some(bound)) = (&scene.beds[number], &bound[number]) else {
                continue;
            };
            pass.set_bind_group(0, &**bound, &[view_offset.offset, job_offset]);
            pass.set_bind_group(1, &*dispatches, &[]);
            let (place, groups) = match bed.cover {
                Cover::Forest => (place_forest, UVec2::new(bed.sites.div_ceil(64), 1)),
                Cover::Grass => (place_grass, UVec2::splat(bed.sites.div_ceil(8))),
            };
            pass.set_pipeline(place);
            pass.dispatch_workgroups(groups.x, groups.y, 1);
            pass.set_pipeline(count);
            pass.dispatch_workgroups(1, 1, 1);

            pass.set_bind_group(1, &*depths, &[]);
            if view.pixels > 0 {
                pass.set_pipeline(cover);
                pass.dispatch_workgroups_indirect(&outputs.dispatches, GROUP_EACH);
            }
            pass.set_pipeline(sift);
            pass.dispatch_workgroups_indirect(&outputs.dispatches, GROUP_EACH);

            pass.set_bind_group(1, &*indices, &[]);
            pass.set_pipeline(arrange);
            pass.dispatch_workgroups(1, 1, 1);
            pass.set_pipeline(write_indices);
            pass.dispatch_workgroups_indirect(&outputs.dispatches, THREAD_EACH);
        }
    }
    span.end(encoder);
}
