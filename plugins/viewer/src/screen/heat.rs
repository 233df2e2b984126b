//! The heat map of movement and hits, summed and coloured in a compute shader.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::schedule::camera_driver,
    image::ImageSampler,
    prelude::*,
    render::{
        RenderApp,
        diagnostic::RecordDiagnostics,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems},
        texture::GpuImage,
    },
    shader::ShaderDefVal,
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures, egui};

use super::{Show, canvas::Canvas};
use crate::{Studio, state::heat::GRID};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// The side of a workgroup in `heat.wgsl`.
const GROUP: u32 = 16;
/// A sum for each cell of both layers, after their two peaks.
const SUMS_BYTES: u64 = (1 + GRID * GRID) as u64 * 8;

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "heat.wgsl");
    let size = Extent3d {
        width: GRID,
        height: GRID,
        ..default()
    };
    let mut image = Image::new_uninit(size, TextureDimension::D2, FORMAT, default());
    image.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
    image.sampler = ImageSampler::linear();
    let image = app.world_mut().add_asset(image);
    let texture = app
        .world_mut()
        .resource_mut::<EguiUserTextures>()
        .add_image(EguiTextureHandle::Strong(image.clone()));
    let (map, studio) = (
        HeatMap { image, texture },
        app.world().resource::<Studio>().clone(),
    );
    if let Some(render) = app.insert_resource(map.clone()).get_sub_app_mut(RenderApp) {
        let pass = accumulate
            .in_set(RenderGraphSystems::Render)
            .before(camera_driver);
        render
            .insert_resource(map)
            .insert_resource(studio)
            .add_systems(RenderGraph, pass);
    }
}

#[derive(Resource, Clone)]
pub(super) struct HeatMap {
    image: Handle<Image>,
    pub texture: egui::TextureId,
}

/// Lays the map over `floor`. Its cells are square, so a long arena uses only part of it.
pub(super) fn draw(canvas: &Canvas, show: &Show, floor: egui::Rect) {
    canvas.picture(show.heat, floor, floor.size() / floor.size().max_elem());
}

fn layout() -> BindGroupLayoutDescriptor {
    let entries = (
        storage_buffer_read_only_sized(false, None),
        storage_buffer_sized(false, None),
        texture_storage_2d(FORMAT, StorageTextureAccess::WriteOnly),
    );
    BindGroupLayoutDescriptor::new(
        "heat map",
        &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries),
    )
}

fn accumulate(
    mut context: RenderContext,
    (map, studio): (Res<HeatMap>, Res<Studio>),
    (cache, device, assets): (Res<PipelineCache>, Res<RenderDevice>, Res<AssetServer>),
    images: Res<RenderAssets<GpuImage>>,
    mut parts: Local<Option<([CachedComputePipelineId; 2], Buffer)>>,
) {
    if device.limits().max_compute_invocations_per_workgroup < GROUP * GROUP {
        return warn_once!("the heat map is not drawn, as this GPU has no compute shaders");
    }
    let (pipelines, sums) = parts.get_or_insert_with(|| {
        let pipeline = |entry: &'static str| {
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some("heat map".into()),
                layout: vec![layout()],
                shader: load_embedded_asset!(&*assets, "heat.wgsl"),
                shader_defs: vec![ShaderDefVal::UInt("GRID".into(), GRID)],
                entry_point: Some(entry.into()),
                ..default()
            })
        };
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let sums = BufferDescriptor {
            label: Some("heat sums"),
            size: SUMS_BYTES,
            usage,
            mapped_at_creation: false,
        };
        (
            ["add_samples", "colour"].map(pipeline),
            device.create_buffer(&sums),
        )
    });
    let ([Some(add_samples), Some(colour)], Some(image)) = (
        pipelines.map(|it| cache.get_compute_pipeline(it)),
        images.get(&map.image),
    ) else {
        return;
    };
    let (is_new, mut samples) = studio.with_reducer(|it| it.heat.take());
    if samples.is_empty() && !is_new {
        return;
    }
    // A buffer cannot be empty, and this sample adds nothing.
    samples.push([0; 3]);
    let contents = bytemuck::cast_slice(&samples);
    let buffer = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("heat samples"),
        contents,
        usage: BufferUsages::STORAGE,
    });
    let entries = BindGroupEntries::sequential((
        buffer.as_entire_binding(),
        sums.as_entire_binding(),
        &image.texture_view,
    ));
    let bindings =
        device.create_bind_group(None, &cache.get_bind_group_layout(&layout()), &entries);

    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());
    let span = diagnostics.time_span(encoder, "heat_map");
    if is_new {
        encoder.clear_buffer(sums, 0, None);
    }
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_bind_group(0, &bindings, &[]);
    pass.set_pipeline(add_samples);
    pass.dispatch_workgroups(samples.len() as u32, 1, 1);
    pass.set_pipeline(colour);
    pass.dispatch_workgroups(GRID / GROUP, GRID / GROUP, 1);
    drop(pass);
    span.end(encoder);
}
