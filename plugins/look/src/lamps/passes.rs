//! The compute passes of lamps and sight. Each runs only in a frame that asks for it, and is
//! compiled when the first does.

use std::collections::BTreeMap;

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::schedule::camera_driver,
    prelude::*,
    render::{
        MainWorld, RenderApp, RenderStartup,
        diagnostic::RecordDiagnostics,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderGraph},
        storage::GpuShaderBuffer,
    },
    shader::ShaderDefVal,
};
use playfield_surface::FACTS;

use super::{
    Lamp, bounce,
    casting::{Cast, RAYS},
};

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "shaders/bounce.wgsl");
    embedded_asset!(app, "shaders/cast.wgsl");
    embedded_asset!(app, "shaders/explore.wgsl");
    app.init_resource::<Work>()
        .sub_app_mut(RenderApp)
        .init_resource::<Work>()
        .add_systems(RenderStartup, |mut commands: Commands| {
            commands.insert_resource(Pipelines::default())
        })
        .add_systems(ExtractSchedule, extract)
        .add_systems(RenderGraph, compute.before(camera_driver));
}

/// What is to be done. In the render world it waits until its pipelines are ready.
#[derive(Resource, Default)]
pub(super) struct Work {
    pub casts: BTreeMap<usize, Cast>,
    /// The cells across the square round each lookout that it can explore, if any looks.
    pub explores: Option<u32>,
    pub bounces: bool,
}

impl Work {
    pub fn casts_for_lamps(&self) -> bool {
        self.casts.range(..Lamp::MAX).next().is_some()
    }
}

fn extract(mut main_world: ResMut<MainWorld>, mut work: ResMut<Work>) {
    let mut asked = std::mem::take(&mut *main_world.resource_mut::<Work>());
    work.casts.append(&mut asked.casts);
    work.explores = asked.explores;
    work.bounces |= asked.bounces;
}

/// By entry point.
#[derive(Resource, Default)]
struct Pipelines(BTreeMap<&'static str, CachedComputePipelineId>);

fn layout() -> BindGroupLayoutDescriptor {
    let entries = (
        (0, storage_buffer_read_only_sized(false, None)),
        (100, storage_buffer_sized(false, None)),
    );
    BindGroupLayoutDescriptor::new(
        "lamps",
        &BindGroupLayoutEntries::with_indices(ShaderStages::COMPUTE, entries),
    )
}

/// Three vectors for each cast, and then the faces of all.
fn pack(casts: &BTreeMap<usize, Cast>) -> Vec<Vec4> {
    let mut vectors = vec![Vec4::ZERO; (casts.len() * 3).max(1)];
    for (index, (&slot, cast)) in casts.iter().enumerate() {
        let list = vec4(
            slot as f32,
            vectors.len() as f32,
            cast.faces.len() as f32,
            0.0,
        );
        let header = [
            cast.source.place.extend(cast.source.range),
            list,
            cast.lids.xyxy(),
        ];
        vectors[index * 3..][..3].copy_from_slice(&header);
        vectors.extend(cast.faces.as_flattened());
    }
    vectors
}

fn compute(
    mut work: ResMut<Work>,
    mut pipelines: ResMut<Pipelines>,
    (cache, assets): (Res<PipelineCache>, Res<AssetServer>),
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    mut context: RenderContext,
) {
    let mut steps = Vec::new();
    if !work.casts.is_empty() {
        let groups = uvec3(RAYS as u32 / 64, work.casts.len() as u32, 1);
        steps.push((
            "lamps_cast",
            load_embedded_asset!(&*assets, "shaders/cast.wgsl"),
            groups,
        ));
    }
    if let Some(cells) = work.explores {
        let groups = uvec3(
            cells.div_ceil(32) + 1,
            cells.div_ceil(8),
            super::Lookout::MAX as u32,
        );
        steps.push((
            "lamps_explore",
            load_embedded_asset!(&*assets, "shaders/explore.wgsl"),
            groups,
        ));
    }
    if work.bounces {
        let (shader, groups) = (
            load_embedded_asset!(&*assets, "shaders/bounce.wgsl"),
            UVec2::splat(bounce::SIDE as u32 / 8).extend(1),
        );
        steps.extend(["lamps_land", "lamps_gather"].map(|it| (it, Handle::clone(&shader), groups)));
    }
    let steps = steps.into_iter().map(|(name, shader, groups)| {
        let id = pipelines.0.entry(name).or_insert_with(|| {
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some(name.into()),
                layout: vec![layout()],
                shader,
                shader_defs: vec![
                    ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 0),
                    "FACTS_WRITABLE".into(),
                ],
                entry_point: Some(name.into()),
                ..default()
            })
        });
        Some((name, cache.get_compute_pipeline(*id)?, groups))
    });
    // All are asked for before any is missed.
    let steps: Vec<_> = steps.collect();
    let steps = Option::<Vec<_>>::from_iter(steps).filter(|it| !it.is_empty());
    let (Some(steps), Some(facts)) = (steps, buffers.get(&FACTS)) else {
        return;
    };
    let device = context.render_device();
    let casts = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("lamp casts"),
        contents: bytemuck::cast_slice(&pack(&work.casts)),
        usage: BufferUsages::STORAGE,
    });
    let entries = BindGroupEntries::with_indices((
        (0, casts.as_entire_binding()),
        (100, facts.buffer.as_entire_binding()),
    ));
    let bind_group =
        device.create_bind_group("lamps", &cache.get_bind_group_layout(&layout()), &entries);
    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());
    for (name, pipeline, groups) in steps {
        let span = diagnostics.time_span(encoder, name);
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(groups.x, groups.y, groups.z);
        drop(pass);
        span.end(encoder);
    }
    *work = default();
}
