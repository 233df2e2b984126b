//! Copies a camera's finished picture into images, before any interface is drawn over it.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::{
        Core2d, Core2dSystems, Core3d, Core3dSystems, FullscreenShader, upscaling::upscaling,
    },
    ecs::schedule::ScheduleConfigs,
    ecs::system::ScheduleSystem,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        render_asset::RenderAssets,
        render_resource::{
            binding_types::{sampler, texture_2d},
            *,
        },
        renderer::{RenderContext, RenderDevice, ViewQuery},
        texture::GpuImage,
        view::{ExtractedView, ViewTarget},
    },
    ui_render::ui_pass,
};

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

pub(super) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    embedded_asset!(app, "grab.wgsl");
    let pass = || -> ScheduleConfigs<ScheduleSystem> {
        let is_wanted = |wanted: Res<Wanted>| wanted.subject.is_some();
        copy.run_if(is_wanted)
            .before(ui_pass)
            .before(bevy_egui::render::egui_pass)
            .before(upscaling)
    };
    app.sub_app_mut(RenderApp)
        .init_resource::<Wanted>()
        .add_systems(RenderStartup, build_pipeline)
        .add_systems(ExtractSchedule, extract)
        .add_systems(Core3d, pass().after(Core3dSystems::PostProcess))
        .add_systems(Core2d, pass().after(Core2dSystems::PostProcess));
}

/// Marks the camera that the Lab looks through, and lists the images that get this frame's picture.
#[derive(Component, Default, Clone)]
pub(crate) struct Subject(pub(super) Vec<AssetId<Image>>);

/// An image that a picture can be copied into.
pub(super) fn blank(size: UVec2) -> Image {
    let extent = Extent3d {
        width: size.x.max(1),
        height: size.y.max(1),
        depth_or_array_layers: 1,
    };
    let mut image = Image::new_uninit(extent, TextureDimension::D2, FORMAT, default());
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
    image.sampler = bevy::image::ImageSampler::linear();
    image
}

/// In the render world: the camera, if any image waits for its picture.
#[derive(Resource, Default)]
pub(crate) struct Wanted {
    subject: Option<(Entity, Subject)>,
    pub is_lab_open: bool,
}

#[derive(Resource)]
struct Copier {
    layout: BindGroupLayoutDescriptor,
    sampler: Sampler,
    pipeline: CachedRenderPipelineId,
}

fn extract(
    subjects: Extract<Query<(Entity, &Subject)>>,
    lab: Extract<Res<crate::Lab>>,
    mut wanted: ResMut<Wanted>,
) {
    let subject = subjects
        .iter()
        .find(|it| lab.is_open() && !it.1.0.is_empty());
    *wanted = Wanted {
        subject: subject.map(|it| (it.0, it.1.clone())),
        is_lab_open: lab.is_open(),
    };
}

fn build_pipeline(
    device: Res<RenderDevice>,
    cache: Res<PipelineCache>,
    triangle: Res<FullscreenShader>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    let entries = (
        texture_2d(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
    );
    let layout = BindGroupLayoutDescriptor::new(
        "lab_grab",
        &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries),
    );
    let pipeline = cache.queue_render_pipeline(RenderPipelineDescriptor {
        label: Some("lab_grab".into()),
        layout: vec![layout.clone()],
        vertex: triangle.to_vertex_state(),
        fragment: Some(FragmentState {
            shader: load_embedded_asset!(assets.as_ref(), "grab.wgsl"),
            targets: vec![Some(FORMAT.into())],
            ..default()
        }),
        ..default()
    });
    let sampler = device.create_sampler(&SamplerDescriptor {
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        ..default()
    });
    commands.insert_resource(Copier {
        layout,
        sampler,
        pipeline,
    });
}

fn copy(
    view: ViewQuery<(&ExtractedView, &ViewTarget)>,
    wanted: Res<Wanted>,
    copier: Res<Copier>,
    cache: Res<PipelineCache>,
    images: Res<RenderAssets<GpuImage>>,
    mut context: RenderContext,
) {
    let (view, frame) = view.into_inner();
    let subject = wanted
        .subject
        .as_ref()
        .filter(|it| it.0 == view.retained_view_entity.main_entity.id());
    let Some(((_, Subject(targets)), pipeline)) =
        subject.zip(cache.get_render_pipeline(copier.pipeline))
    else {
        return;
    };
    let entries = BindGroupEntries::sequential((frame.main_texture_view(), &copier.sampler));
    let source = context.render_device().create_bind_group(
        None,
        &cache.get_bind_group_layout(&copier.layout),
        &entries,
    );
    for image in targets.iter().filter_map(|&it| images.get(it)) {
        let mut pass = context
            .command_encoder()
            .begin_render_pass(&RenderPassDescriptor {
                label: Some("lab_grab"),
                color_attachments: &[Some(RenderPassColorAttachment {
                    view: &image.texture_view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: default(),
                })],
                ..default()
            });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &source, &[]);
        pass.draw(0..3, 0..1);
    }
}
