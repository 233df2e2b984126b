//! Draws [`ParticleStyle::Point`](super::ParticleStyle::Point) in a compute shader. A rasteriser
//! spends far longer on a triangle two pixels wide than it takes to add up those pixels.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    camera::visibility::RenderLayers,
    core_pipeline::{Core3d, Core3dSystems, FullscreenShader, core_3d::main_transparent_pass_3d},
    platform::collections::HashMap,
    prelude::*,
    render::{
        RenderApp,
        diagnostic::RecordDiagnostics,
        extract_resource::{ExtractResource, ExtractResourcePlugin},
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, ViewQuery},
        view::{
            ExtractedView, ViewDepthTexture, ViewTarget, ViewUniform, ViewUniformOffset,
            ViewUniforms,
        },
    },
    shader::ShaderDefVal,
};

use super::material::Figures;
use crate::gpu;

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "points.wgsl");
    app.init_resource::<Clouds>()
        .add_plugins(ExtractResourcePlugin::<Clouds>::default())
        .add_systems(First, |mut clouds: ResMut<Clouds>| clouds.0.clear())
        .add_systems(
            Last,
            open_depth.run_if(|clouds: Res<Clouds>| !clouds.0.is_empty()),
        )
        .sub_app_mut(RenderApp)
        .add_systems(
            Core3d,
            draw.in_set(Core3dSystems::MainPass)
                .after(main_transparent_pass_3d),
        );
}

/// The systems to draw in this frame.
#[derive(Resource, ExtractResource, Default, Clone)]
pub(super) struct Clouds(pub Vec<Cloud>);

#[derive(Clone)]
pub(super) struct Cloud {
    pub figures: Figures,
    pub count: u32,
    pub layers: RenderLayers,
}

/// Lets a shader read each camera's depth.
fn open_depth(mut cameras: Query<&mut Camera3d>) {
    for camera in &mut cameras {
        let mut usages = camera.map_unchanged(|it| &mut it.depth_texture_usages.0);
        usages.set_if_neq(*usages | TextureUsages::TEXTURE_BINDING.bits());
    }
}

/// For splatting: the view, and a cloud. Then for showing.
fn layouts(is_multisampled: bool) -> [BindGroupLayoutDescriptor; 3] {
    let (view, read) = (
        uniform_buffer::<ViewUniform>(true),
        storage_buffer_read_only_sized(false, None),
    );
    let depth = if is_multisampled {
        texture_depth_2d_multisampled()
    } else {
        texture_depth_2d()
    };
    let splat = BindGroupLayoutEntries::sequential(
        ShaderStages::COMPUTE,
        (view, storage_buffer_sized(false, None), depth),
    );
    let cloud = BindGroupLayoutEntries::with_indices(
        ShaderStages::COMPUTE,
        ((101, read), (102, read), (103, read), (104, read)),
    );
    let show = BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, (view, read));
    [&*splat, &*cloud, &*show].map(|it| BindGroupLayoutDescriptor::new("particle points", it))
}

fn queue_pipelines(
    cache: &PipelineCache,
    shader: Handle<Shader>,
    vertex: VertexState,
    (format, samples): (TextureFormat, u32),
) -> (CachedComputePipelineId, CachedRenderPipelineId) {
    let ([splat, cloud, show], group) = (
        layouts(samples > 1),
        ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 1),
    );
    let flags = [group.clone(), "SPLAT".into()]
        .into_iter()
        .chain((samples > 1).then(|| "MULTISAMPLED".into()));
    let add = BlendComponent {
        dst_factor: BlendFactor::One,
        ..BlendComponent::REPLACE
    };
    let target = ColorTargetState {
        format,
        blend: Some(BlendState {
            color: add,
            alpha: add,
        }),
        write_mask: ColorWrites::ALL,
    };
    let splat = ComputePipelineDescriptor {
        layout: vec![splat, cloud],
        shader: shader.clone(),
        shader_defs: flags.collect(),
        ..default()
    };
    let show = RenderPipelineDescriptor {
        layout: vec![show],
        vertex,
        fragment: Some(FragmentState {
            shader,
            shader_defs: vec![group],
            targets: vec![Some(target)],
            ..default()
        }),
        multisample: MultisampleState {
            count: samples,
            ..default()
        },
        ..default()
    };
    (
        cache.queue_compute_pipeline(splat),
        cache.queue_render_pipeline(show),
    )
}

fn draw(
    view: ViewQuery<(
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        &ViewUniformOffset,
        Option<&RenderLayers>,
    )>,
    mut context: RenderContext,
    clouds: Res<Clouds>,
    (cache, device, uniforms): (Res<PipelineCache>, Res<RenderDevice>, Res<ViewUniforms>),
    (assets, fullscreen): (Res<AssetServer>, Res<FullscreenShader>),
    mut pipelines: Local<
        HashMap<(TextureFormat, u32), (CachedComputePipelineId, CachedRenderPipelineId)>,
    >,
    mut light: Local<Option<Buffer>>,
) {
    let (view, target, depth, offset, layers) = view.into_inner();
    let mut seen = (clouds.0.iter())
        .filter(|it| it.count > 0 && it.layers.intersects(layers.unwrap_or_default()))
        .peekable();
    if seen.peek().is_none()
        || !depth
            .texture
            .usage()
            .contains(TextureUsages::TEXTURE_BINDING)
    {
        return;
    }
    let key = (view.target_format, depth.texture.sample_count());
    let (splat, show) = *pipelines.entry(key).or_insert_with(|| {
        queue_pipelines(
            &cache,
            load_embedded_asset!(&*assets, "points.wgsl"),
            fullscreen.to_vertex_state(),
            key,
        )
    });
    let words = u64::from(view.viewport.z * view.viewport.w) * 3;
    if light.as_ref().is_none_or(|it| it.size() < words * 4) {
        *light = (words * 4 <= gpu::buffer_limit(&device))
            .then(|| gpu::allocate(&device, words).ok())
            .flatten();
    }
    let Some(light) = &*light else {
        return warn_once!("particle points are not drawn, as the view has too many pixels");
    };
    let (Some(splat), Some(show), Some(uniform)) = (
        cache.get_compute_pipeline(splat),
        cache.get_render_pipeline(show),
        uniforms.uniforms.binding(),
    ) else {
        return;
    };
    let [splat_layout, cloud_layout, show_layout] =
        layouts(key.1 > 1).map(|it| cache.get_bind_group_layout(&it));
    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());
    let span = diagnostics.time_span(encoder, "particle_points");
    encoder.clear_buffer(light, 0, Some(words * 4));

    let mut pass = encoder.begin_compute_pass(&default());
    let entries =
        BindGroupEntries::sequential((uniform.clone(), light.as_entire_binding(), depth.view()));
    pass.set_pipeline(splat);
    pass.set_bind_group(
        0,
        &device.create_bind_group(None, &splat_layout, &entries),
        &[offset.offset],
    );
    for Cloud { figures, count, .. } in seen {
        let [style, motion, words, looks] = [
            &figures.style,
            &figures.motion,
            &figures.words,
            &figures.looks,
        ]
        .map(|it| it.as_entire_binding());
        let entries = BindGroupEntries::with_indices((
            (101, style),
            (102, motion),
            (103, words),
            (104, looks),
        ));
        pass.set_bind_group(
            1,
            &device.create_bind_group(None, &cloud_layout, &entries),
            &[],
        );
        gpu::dispatch(&mut pass, *count);
    }
    drop(pass);

    let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
        color_attachments: &[Some(target.get_color_attachment())],
        ..default()
    });
    let entries = BindGroupEntries::sequential((uniform, light.as_entire_binding()));
    pass.set_scissor_rect(
        view.viewport.x,
        view.viewport.y,
        view.viewport.z,
        view.viewport.w,
    );
    pass.set_pipeline(show);
    pass.set_bind_group(
        0,
        &device.create_bind_group(None, &show_layout, &entries),
        &[offset.offset],
    );
    pass.draw(0..3, 0..1);
    drop(pass);
    span.end(encoder);
}
