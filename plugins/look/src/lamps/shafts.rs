//! The light of lamps, scattered by the air.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::{Core3d, Core3dSystems, FullscreenShader, core_3d::main_transparent_pass_3d},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        camera::TemporalJitter,
        diagnostic::RecordDiagnostics,
        extract_component::{ExtractComponent, ExtractComponentPlugin},
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, ViewQuery},
        storage::GpuShaderBuffer,
        view::{
            ExtractedView, ViewDepthTexture, ViewTarget, ViewUniform, ViewUniformOffset,
            ViewUniforms,
        },
    },
    shader::ShaderDefVal,
};
use playfield_core::prelude::*;
use playfield_surface::FACTS;

use super::{roster::Roster, within};

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "shaders/shafts.wgsl");
    let extract =
        |roster: Extract<Res<Roster>>, mut shafts: ResMut<Shafts>| shafts.hazy = roster.hazy;
    app.add_plugins(ExtractComponentPlugin::<LightShafts>::default())
        .add_systems(PostUpdate, open_depth)
        .sub_app_mut(RenderApp)
        .init_resource::<Shafts>()
        .add_systems(RenderStartup, |mut shafts: ResMut<Shafts>| {
            shafts.pipelines.clear()
        })
        .add_systems(ExtractSchedule, extract)
        .add_systems(
            Core3d,
            draw.after(main_transparent_pass_3d)
                .in_set(Core3dSystems::MainPass),
        );
}

/// Shows a camera the beams of lamps that have some `haze`, with the shadows in them.
#[derive(Component, ExtractComponent, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
pub struct LightShafts {
    /// The share of light that a metre of air scatters.
    #[reflect(@Limits(0.0, 0.2), @Unit("1/m"))]
    pub density: f32,
    /// Points along each ray for each lamp. Fewer are faster and noisier.
    #[reflect(@Limits(2.0, 64.0))]
    pub samples: u32,
}

impl Default for LightShafts {
    fn default() -> Self {
        Self {
            density: 0.008,
            samples: 10,
        }
    }
}

fn open_depth(mut cameras: Query<&mut Camera3d, With<LightShafts>>) {
    let readable = TextureUsages::TEXTURE_BINDING.bits();
    for mut camera in cameras
        .iter_mut()
        .filter(|it| it.depth_texture_usages.0 & readable == 0)
    {
        camera.depth_texture_usages.0 |= readable;
    }
}

#[derive(Resource, Default)]
struct Shafts {
    hazy: u64,
    /// By format and samples.
    pipelines: HashMap<(TextureFormat, u32), CachedRenderPipelineId>,
}

fn layout(samples: u32) -> BindGroupLayoutDescriptor {
    let entries = (
        (0, uniform_buffer::<ViewUniform>(true)),
        (1, uniform_buffer_sized(false, None)),
        (
            2,
            if samples > 1 {
                texture_depth_2d_multisampled()
            } else {
                texture_depth_2d()
            },
        ),
        (100, storage_buffer_read_only_sized(false, None)),
    );
    BindGroupLayoutDescriptor::new(
        "light_shafts",
        &BindGroupLayoutEntries::with_indices(ShaderStages::FRAGMENT, entries),
    )
}

fn describe(
    format: TextureFormat,
    samples: u32,
    assets: &AssetServer,
    fullscreen: &FullscreenShader,
) -> RenderPipelineDescriptor {
    let mut shader_defs = vec![ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 0)];
    shader_defs.extend((samples > 1).then(|| "MULTISAMPLED".into()));
    let add = BlendComponent {
        src_factor: BlendFactor::One,
        dst_factor: BlendFactor::One,
        operation: BlendOperation::Add,
    };
    RenderPipelineDescriptor {
        label: Some("light_shafts".into()),
        layout: vec![layout(samples)],
        vertex: fullscreen.to_vertex_state(),
        multisample: MultisampleState {
            count: samples,
            ..default()
        },
        fragment: Some(FragmentState {
            shader: load_embedded_asset!(assets, "shaders/shafts.wgsl"),
            shader_defs,
            targets: vec![Some(ColorTargetState {
                format,
                blend: Some(BlendState {
                    color: add,
                    alpha: add,
                }),
                write_mask: ColorWrites::COLOR,
            })],
            ..default()
        }),
        ..default()
    }
}

fn draw(
    camera: ViewQuery<(
        &LightShafts,
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        &ViewUniformOffset,
        Has<TemporalJitter>,
    )>,
    mut shafts: ResMut<Shafts>,
    (cache, assets, fullscreen): (Res<PipelineCache>, Res<AssetServer>, Res<FullscreenShader>),
    (views, buffers): (Res<ViewUniforms>, Res<RenderAssets<GpuShaderBuffer>>),
    mut context: RenderContext,
) {
    let (settings, view, target, depth, offset, is_smoothed) = camera.into_inner();
    let (hazy, density) = (shafts.hazy, within(settings.density, 0.0, 1.0));
    if hazy == 0
        || density == 0.0
        || !depth
            .texture
            .usage()
            .contains(TextureUsages::TEXTURE_BINDING)
    {
        return;
    }
    let (format, samples) = (view.target_format, depth.texture.sample_count());
    let id = shafts
        .pipelines
        .entry((format, samples))
        .or_insert_with(|| {
            cache.queue_render_pipeline(describe(format, samples, &assets, &fullscreen))
        });
    let (Some(pipeline), Some(views), Some(facts)) = (
        cache.get_render_pipeline(*id),
        views.uniforms.binding(),
        buffers.get(&FACTS),
    ) else {
        return;
    };
    let device = context.render_device();
    // `Air` in the shader.
    let air = [
        hazy as u32,
        (hazy >> 32) as u32,
        density.to_bits(),
        settings.samples.clamp(2, 64),
        is_smoothed.into(),
        0,
        0,
        0,
    ];
    let air = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("light_shafts"),
        contents: bytemuck::cast_slice(&air),
        usage: BufferUsages::UNIFORM,
    });
    let entries = (
        (0, views),
        (1, air.as_entire_binding()),
        (2, depth.view()),
        (100, facts.buffer.as_entire_binding()),
    );
    let bind_group = device.create_bind_group(
        "light_shafts",
        &cache.get_bind_group_layout(&layout(samples)),
        &BindGroupEntries::with_indices(entries),
    );

    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("light_shafts"),
        color_attachments: &[Some(target.get_color_attachment())],
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, "light_shafts");
    let [x, y, width, height] = view.viewport.as_vec4().to_array();
    pass.set_viewport(x, y, width, height, 0.0, 1.0);
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &bind_group, &[offset.offset]);
    pass.draw(0..3, 0..1);
    span.end(&mut pass);
}
