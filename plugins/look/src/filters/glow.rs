//! The light of a screen. The GPU averages each quarter of its image, and a spot light takes that colour.

use std::f32::consts::PI;

use bevy::{
    asset::{RenderAssetUsages, embedded_asset, load_embedded_asset},
    camera::Exposure,
    core_pipeline::schedule::camera_driver,
    prelude::*,
    render::{
        Extract, RenderApp, RenderStartup,
        diagnostic::RecordDiagnostics,
        gpu_readback::{Readback, ReadbackComplete},
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderGraph, RenderGraphSystems},
        storage::{GpuShaderBuffer, ShaderBuffer},
        texture::GpuImage,
    },
};
use playfield_core::prelude::*;

use super::screen::Built;

/// The middle of each quarter of the image.
const QUARTERS: [Vec2; 4] = [
    vec2(0.25, 0.25),
    vec2(0.75, 0.25),
    vec2(0.25, 0.75),
    vec2(0.75, 0.75),
];
/// How far each light turns from the others, so that the room's sides differ as the image's do.
const SPLAY: f32 = 1.1;
/// A light ends where it adds less than this share of white.
const FAINTEST: f32 = 0.002;

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "glow.wgsl");
    let measure = (measure.run_if(|meter: Res<Meter>| !meter.wanted.is_empty()))
        .after(camera_driver)
        .in_set(RenderGraphSystems::Render);
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, |mut commands: Commands| {
            commands.insert_resource(Meter::default())
        })
        .add_systems(ExtractSchedule, extract)
        .add_systems(RenderGraph, measure);
}

/// On a screen that gives light.
#[derive(Component)]
pub(super) struct Glow {
    /// The child that reads the buffer back, and holds the lights.
    holder: Entity,
    pub lights: [Entity; 4],
    buffer: Handle<ShaderBuffer>,
    colours: Option<[Vec3; 4]>,
}

pub(super) fn fit_lights(
    screens: Query<(Entity, AnyOf<(&Built, &Glow)>)>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut commands: Commands,
) {
    for (screen, (built, glow)) in &screens {
        let glows = built.is_some_and(|it| it.is_showing && it.screen.glow > 0.0);
        match (glows, glow) {
            (false, Some(glow)) => {
                commands.entity(glow.holder).try_despawn();
                commands.entity(screen).try_remove::<Glow>();
            }
            (true, None) => {
                let size = size_of::<[Vec4; 4]>();
                let buffer = buffers.add(ShaderBuffer::with_size(size, RenderAssetUsages::all()));
                let place = (ChildOf(screen), Transform::IDENTITY, Visibility::Inherited);
                let mut holder = commands.spawn((place, Readback::buffer(buffer.clone())));
                let holder = holder.observe(receive).id();
                let dark = SpotLight {
                    intensity: 0.0,
                    ..default()
                };
                let lights = QUARTERS.map(|_| commands.spawn((ChildOf(holder), dark)).id());
                commands.entity(screen).try_insert(Glow {
                    holder,
                    lights,
                    buffer,
                    colours: None,
                });
            }
            _ => {}
        }
    }
}

fn receive(read: On<ReadbackComplete>, parents: Query<&ChildOf>, mut glows: Query<&mut Glow>) {
    let Ok(quarters) = bytemuck::try_pod_read_unaligned::<[Vec4; 4]>(&read.data) else {
        return;
    };
    let colours = quarters.map(|it| {
        it.truncate()
            .map(|it| if it.is_finite() { it.max(0.0) } else { 0.0 })
    });
    if let Ok(mut glow) = parents
        .get(read.entity)
        .and_then(|it| glows.get_mut(it.parent()))
        && quarters[0].w == 1.0
        && glow.colours != Some(colours)
    {
        glow.colours = Some(colours);
    }
}

pub(super) fn shine(
    screens: Query<(Ref<Built>, Ref<Glow>)>,
    mut lights: Query<(&mut SpotLight, &mut Transform)>,
    mut loading: MessageWriter<StillLoading>,
) {
    for (built, glow) in &screens {
        let Some(colours) = glow.colours else {
            loading.write(StillLoading("light of a screen"));
            continue;
        };
        if !built.is_changed() && !glow.is_changed() {
            continue;
        }
        let screen = &built.screen;
        // What a white quarter sheds on something a metre before it, as a share of white.
        let strength = screen.brightness * screen.glow * screen.size.element_product() / 4.0;
        for ((entity, uv), colour) in glow.lights.into_iter().zip(QUARTERS).zip(colours) {
            let Ok((mut light, mut place)) = lights.get_mut(entity) else {
                continue;
            };
            let outwards = ((uv - 0.5) * vec2(SPLAY, -SPLAY * 0.5)).extend(1.0);
            *place = Transform::from_translation(screen.point_at(uv)).looking_to(outwards, Dir3::Y);
            *light = SpotLight {
                color: LinearRgba::from_vec3(colour).into(),
                // Bevy spreads a spot light's lumens over the whole sphere.
                intensity: 4.0 * PI * strength / Exposure::default().exposure(),
                range: (strength / FAINTEST).sqrt().max(1.0),
                radius: screen.size.min_element() / 4.0,
                inner_angle: 0.5,
                outer_angle: 1.5,
                shadow_maps_enabled: screen.shadows,
                ..default()
            };
        }
    }
}

#[derive(Resource, Default)]
struct Meter {
    pipeline: Option<CachedComputePipelineId>,
    wanted: Vec<(AssetId<Image>, AssetId<ShaderBuffer>)>,
}

fn layout() -> BindGroupLayoutDescriptor {
    let image = texture_2d(TextureSampleType::Float { filterable: false });
    let entries = (image, storage_buffer_sized(false, None));
    BindGroupLayoutDescriptor::new(
        "screen_glow",
        &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries),
    )
}

fn extract(
    screens: Extract<Query<(&Built, &Glow)>>,
    (assets, cache): (Res<AssetServer>, Res<PipelineCache>),
    mut meter: If<ResMut<Meter>>,
) {
    meter.wanted = (screens
        .iter()
        .map(|(built, glow)| (built.screen.image.id(), glow.buffer.id())))
    .collect();
    if meter.pipeline.is_none() && !meter.wanted.is_empty() {
        meter.pipeline = Some(cache.queue_compute_pipeline(ComputePipelineDescriptor {
            label: Some("screen_glow".into()),
            layout: vec![layout()],
            shader: load_embedded_asset!(&*assets, "glow.wgsl"),
            ..default()
        }));
    }
}

fn measure(
    meter: Res<Meter>,
    (images, buffers): (
        Res<RenderAssets<GpuImage>>,
        Res<RenderAssets<GpuShaderBuffer>>,
    ),
    cache: Res<PipelineCache>,
    mut context: RenderContext,
) {
    let Some(pipeline) = meter.pipeline.and_then(|it| cache.get_compute_pipeline(it)) else {
        return;
    };
    let (device, layout) = (
        context.render_device().clone(),
        cache.get_bind_group_layout(&layout()),
    );
    let recorder = context.diagnostic_recorder();
    let (recorder, encoder) = (recorder.as_deref(), context.command_encoder());
    let span = recorder.time_span(encoder, "screen_glow");
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(pipeline);
    for &(image, buffer) in &meter.wanted {
        if let Some((image, buffer)) = images.get(image).zip(buffers.get(buffer)) {
            let entries = BindGroupEntries::sequential((
                &image.texture_view,
                buffer.buffer.as_entire_binding(),
            ));
            pass.set_bind_group(0, &*device.create_bind_group(None, &layout, &entries), &[]);
            pass.dispatch_workgroups(2, 2, 1);
        }
    }
    drop(pass);
    span.end(encoder);
}
