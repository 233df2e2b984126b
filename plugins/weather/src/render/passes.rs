//! The weather's place in each camera's frame. A pass with nothing to show is not run.

use bevy::{
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d},
    },
    ecs::{
        query::QueryData,
        schedule::{InternedSystemSet, NodeId, graph::Direction},
        system::SystemParam,
    },
    pbr::{
        GpuAtmosphereSettings, ViewTransmissionTexture,
        resources::{
            AtmosphereSampler, AtmosphereTextures, AtmosphereTransform, AtmosphereTransforms,
            AtmosphereTransformsOffset, GpuAtmosphere,
        },
    },
    prelude::*,
    render::{
        RenderApp,
        diagnostic::RecordDiagnostics,
        extract_component::{ComponentUniforms, DynamicUniformIndex},
        render_asset::RenderAssets,
        render_phase::ViewSortedRenderPhases,
        render_resource::*,
        renderer::{CurrentView, RenderContext, ViewQuery},
        storage::GpuShaderBuffer,
        texture::GpuImage,
        view::{
            ExtractedView, ViewDepthTexture, ViewTarget, ViewUniform, ViewUniformOffset,
            ViewUniforms,
        },
    },
};

use super::{
    gpu::{self, Binding, Pipelines, Target},
    lights::SHADE_TEXELS,
    memory::{ALL_SLICES, CLEAR_SKY_SIZE, Memory, NOISE_SIDE, Shared},
    scene::SkyView,
};

pub(super) fn plugin(app: &mut App) {
    let main = (
        draw_maps.before(main_opaque_pass_3d),
        draw_veil.after(main_transparent_pass_3d),
    );
    let after_smoothing = draw_falling
        .after(Core3dSystems::EarlyPostProcess)
        .before(Core3dSystems::PostProcess);
    app.sub_app_mut(RenderApp).add_systems(
        Core3d,
        (main.in_set(Core3dSystems::MainPass), after_smoothing),
    );
}

/// Puts the backdrop between Bevy's sky and the transparent pass. That sky's system is private and in
/// no set, so this follows every system that is ordered before the transparent pass.
pub(super) fn follow_bevys_sky(render_app: &mut SubApp) {
    render_app.edit_schedule(Core3d, |schedule| {
        let graph = schedule.graph();
        let transparent = graph
            .system_sets
            .get_key(main_transparent_pass_3d.into_system_set().intern());
        let earlier = transparent.into_iter().flat_map(|it| {
            graph
                .dependency()
                .graph()
                .neighbors_directed(NodeId::Set(it), Direction::Incoming)
        });
        let earlier: Vec<InternedSystemSet> = earlier
            .filter_map(|it| graph.systems.get(it.as_system()?))
            .flat_map(|it| it.default_system_sets())
            .collect();
        let backdrop = draw_backdrop
            .in_set(Core3dSystems::MainPass)
            .after(main_opaque_pass_3d)
            .before(main_transparent_pass_3d);
        schedule.add_systems(
            earlier
                .into_iter()
                .fold(backdrop, |backdrop, it| backdrop.after(it)),
        );
    });
}

#[derive(QueryData)]
struct Camera {
    sky: &'static SkyView,
    view: &'static ExtractedView,
    target: &'static ViewTarget,
    depth: &'static ViewDepthTexture,
    offset: &'static ViewUniformOffset,
}

#[derive(SystemParam)]
struct Common<'w> {
    views: Res<'w, ViewUniforms>,
    buffers: Res<'w, RenderAssets<GpuShaderBuffer>>,
}

fn part_of<T: ShaderType>(buffer: &Buffer, offset: u32) -> BindingResource<'_> {
    BindingResource::Buffer(BufferBinding {
        buffer,
        offset: offset.into(),
        size: Some(T::min_size()),
    })
}

impl CameraItem<'_, '_> {
    fn bound<'a>(
        &'a self,
        memory: &'a Memory,
        shared: &'a Shared,
        common: &'a Common,
    ) -> Option<Vec<(Binding, BindingResource<'a>)>> {
        use Binding::*;
        self.depth
            .texture
            .usage()
            .contains(TextureUsages::TEXTURE_BINDING)
            .then_some(())?;
        let mut bound = vec![
            (
                View,
                part_of::<ViewUniform>(common.views.uniforms.buffer()?, self.offset.offset),
            ),
            (
                Facts,
                common
                    .buffers
                    .get(&playfield_surface::FACTS)?
                    .buffer
                    .as_entire_binding(),
            ),
            (Scene, memory.scene.binding()?),
            (Depths, self.depth.view().into_binding()),
            (Tiling, shared.tiling.into_binding()),
            (Stars, shared.stars.as_entire_binding()),
            (Segments, memory.segments.as_entire_binding()),
        ];
        let mut both = |names: [Binding; 2], resource: BindingResource<'a>| {
            bound.extend(names.map(|it| (it, resource.clone())))
        };
        both([Survey, SurveyOut], memory.survey.as_entire_binding());
        both([ClearSky, ClearSkyOut], memory.clear_sky.into_binding());
        both([Distances, DistancesOut], memory.distances.into_binding());
        both([CloudMap, CloudMapOut], memory.cloud_map.into_binding());
        both(
            [CloudNoise, CloudNoiseOut],
            shared.cloud_noise.into_binding(),
        );
        if let Some(drops) = &memory.drops {
            both([Seen, SeenOut], drops.seen.as_entire_binding());
            bound.extend([
                (Drops, drops.states.as_entire_binding()),
                (Draw, drops.draw.as_entire_binding()),
            ]);
        }
        Some(bound)
    }

    /// The picture, with its samples or once they are resolved.
    fn target(&self, is_resolved: bool) -> Target {
        let depth_samples = self.depth.texture.sample_count();
        Target {
            format: self.view.target_format,
            samples: if is_resolved { 1 } else { depth_samples },
            depth_samples,
        }
    }

    fn draw(
        &self,
        context: &mut RenderContext,
        name: &'static str,
        is_resolved: bool,
        work: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let attachment = match is_resolved {
            true => self.target.get_unsampled_color_attachment(),
            false => self.target.get_color_attachment(),
        };
        timed(context, name, |encoder| {
            let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
                label: Some(name),
                color_attachments: &[Some(attachment)],
                ..default()
            });
            let [x, y, width, height] = self.view.viewport.as_vec4().to_array();
            pass.set_viewport(x, y, width, height, 0.0, 1.0);
            work(&mut pass);
        });
    }
}

fn timed<T>(
    context: &mut RenderContext,
    name: &'static str,
    work: impl FnOnce(&mut CommandEncoder) -> T,
) -> T {
    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());
    let span = diagnostics.time_span(encoder, name);
    let outcome = work(encoder);
    span.end(encoder);
    outcome
}

/// Bevy's atmosphere, where the camera has one.
#[derive(SystemParam)]
struct Atmosphere<'w, 's> {
    view: Res<'w, CurrentView>,
    views: Query<
        'w,
        's,
        (
            &'static AtmosphereTextures,
            &'static DynamicUniformIndex<GpuAtmosphere>,
            &'static DynamicUniformIndex<GpuAtmosphereSettings>,
            &'static AtmosphereTransformsOffset,
        ),
        With<GpuAtmosphereSettings>,
    >,
    planets: Res<'w, ComponentUniforms<GpuAtmosphere>>,
    settings: Res<'w, ComponentUniforms<GpuAtmosphereSettings>>,
    transforms: Option<Res<'w, AtmosphereTransforms>>,
    sampler: Option<Res<'w, AtmosphereSampler>>,
}

impl Atmosphere<'_, '_> {
    fn bound(&self) -> Option<[(Binding, BindingResource<'_>); 5]> {
        let (textures, planet, settings, transform) = self.views.get(self.view.0).ok()?;
        let transforms = self.transforms.as_ref()?.uniforms().buffer()?;
        Some([
            (
                Binding::Planet,
                part_of::<GpuAtmosphere>(self.planets.buffer()?, planet.index()),
            ),
            (
                Binding::AirSettings,
                part_of::<GpuAtmosphereSettings>(self.settings.buffer()?, settings.index()),
            ),
            (
                Binding::AirTransforms,
                part_of::<AtmosphereTransform>(transforms, transform.index()),
            ),
            (
                Binding::SkyViewTable,
                textures.sky_view_lut.default_view.into_binding(),
            ),
            (
                Binding::TableSampler,
                BindingResource::Sampler(self.sampler.as_ref()?),
            ),
        ])
    }
}

fn draw_maps(
    camera: ViewQuery<(Camera, &mut Memory)>,
    (common, atmosphere, images): (Common, Atmosphere, Res<RenderAssets<GpuImage>>),
    mut shared: ResMut<Shared>,
    mut pipelines: Pipelines,
    mut context: RenderContext,
) {
    let (camera, mut memory) = camera.into_inner();
    let air = atmosphere.bound();
    let clear_sky = if air.is_some() {
        &gpu::CLEAR_SKY
    } else {
        &gpu::PLAIN_SKY
    };
    // All are asked for at once, so that the first strike or drop does not wait for its shader.
    let needed = [
        &gpu::FILL_CLOUD_NOISE,
        clear_sky,
        &gpu::CLOUDS,
        &gpu::SHADE,
        &gpu::SURVEY,
        &gpu::SURROUNDINGS,
        &gpu::DISTANCE,
    ];
    let is_ready = needed
        .map(|it| pipelines.compute(it))
        .iter()
        .all(Option::is_some);
    if camera.sky.is_weather {
        pipelines.compute(&gpu::STEP_DROPS);
        _ = [&gpu::STREAKS, &gpu::BOLT].map(|it| pipelines.render(it, camera.target(true)));
        _ = [
            &gpu::STARS,
            &gpu::REFLECTIONS,
            &gpu::HALOS,
            &gpu::ABSORB,
            &gpu::SCATTER,
        ]
        .map(|it| pipelines.render(it, camera.target(false)));
    }
    let draw = || {
        is_ready.then_some(())?;
        let (cube, shade) = (
            images.get(camera.sky.surroundings)?,
            images.get(camera.sky.shade)?,
        );
        let faces = cube.texture.create_view(&TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2Array),
            ..default()
        });
        let mut bound = camera.bound(&memory, &shared, &common)?;
        bound.extend(air.into_iter().flatten());
        bound.extend([
            (Binding::SurroundingsOut, faces.into_binding()),
            (Binding::ShadeOut, shade.texture_view.into_binding()),
        ]);

        let scene = memory.scene.get();
        if scene.cloud_cover > 0.0 {
            timed(&mut context, "weather_clouds", |encoder| {
                let mut pass = encoder.begin_compute_pass(&default());
                if !shared.has_noise {
                    pipelines.dispatch(
                        &mut pass,
                        &gpu::FILL_CLOUD_NOISE,
                        &bound,
                        UVec3::splat(NOISE_SIDE / 4),
                    );
                }
                let groups = memory.cloud_side
                    / if scene.cloud_slice == ALL_SLICES {
                        8
                    } else {
                        32
                    };
                pipelines.dispatch(
                    &mut pass,
                    &gpu::CLOUDS,
                    &bound,
                    UVec3::new(groups, groups, 1),
                );
            });
        }
        timed(&mut context, "weather_sky", |encoder| {
            let mut pass = encoder.begin_compute_pass(&default());
            let face = cube.texture.width() / 8;
            for (work, groups) in [
                (clear_sky, (CLEAR_SKY_SIZE / 8).extend(1)),
                (&gpu::SHADE, UVec2::splat(SHADE_TEXELS / 8).extend(1)),
                (&gpu::SURVEY, UVec3::ONE),
                (&gpu::SURROUNDINGS, UVec3::new(face, face, 6)),
                (&gpu::DISTANCE, (memory.distances_size / 8).extend(1)),
            ] {
                pipelines.dispatch(&mut pass, work, &bound, groups);
            }
        });
        Some(scene.cloud_cover > 0.0)
    };
    let drew_clouds = draw();
    memory.is_drawn = drew_clouds.is_some();
    shared.has_noise |= drew_clouds == Some(true);
}

fn draw_backdrop(
    camera: ViewQuery<(Camera, &Memory, Option<&ViewTransmissionTexture>)>,
    (common, shared, phases): (
        Common,
        Res<Shared>,
        Res<ViewSortedRenderPhases<Transparent3d>>,
    ),
    mut pipelines: Pipelines,
    mut context: RenderContext,
) {
    let (camera, memory, copy) = camera.into_inner();
    let Some(mut bound) = camera
        .bound(memory, &shared, &common)
        .filter(|_| memory.is_drawn)
    else {
        return;
    };
    camera.draw(&mut context, "weather_backdrop", false, |pass| {
        if pipelines
            .select(pass, &gpu::BACKDROP, &bound, camera.target(false))
            .is_some()
        {
            pass.draw(0..3, 0..1);
        }
        if camera.sky.scene.stars > 0.0
            && pipelines
                .select(pass, &gpu::STARS, &bound, camera.target(false))
                .is_some()
        {
            pass.draw(0..4, 0..shared.star_count);
        }
    });
    let has_blended =
        (phases.get(&camera.view.retained_view_entity)).is_some_and(|it| !it.items.is_empty());
    let is_wanted = camera.sky.needs_backdrop && (has_blended || camera.sky.reflects);
    let picture = camera.target.main_texture();
    if let Some(copy) = copy.filter(|it| is_wanted && it.texture.size() == picture.size()) {
        context.command_encoder().copy_texture_to_texture(
            picture.as_image_copy(),
            copy.texture.as_image_copy(),
            picture.size(),
        );
        if camera.sky.reflects {
            bound.push((Binding::Backdrop, copy.view.into_binding()));
            camera.draw(&mut context, "weather_reflections", false, |pass| {
                if pipelines
                    .select(pass, &gpu::REFLECTIONS, &bound, camera.target(false))
                    .is_some()
                {
                    pass.draw(0..3, 0..1);
                }
            });
        }
    }
}

/// What lies between the camera and everything, blended surfaces included.
fn draw_veil(
    camera: ViewQuery<(Camera, &Memory)>,
    (common, shared): (Common, Res<Shared>),
    mut pipelines: Pipelines,
    mut context: RenderContext,
) {
    let (camera, memory) = camera.into_inner();
    let (name, passes): (_, &[_]) = match &camera.sky.scene {
        scene if scene.water_clarity > 0.0 => {
            ("weather_underwater", &[&gpu::ABSORB, &gpu::SCATTER])
        }
        scene if scene.lamp_count > 0 => ("weather_halos", &[&gpu::HALOS]),
        _ => return,
    };
    if let Some(bound) = camera
        .bound(memory, &shared, &common)
        .filter(|_| memory.is_drawn)
    {
        camera.draw(&mut context, name, false, |pass| {
            for work in passes {
                if pipelines
                    .select(pass, work, &bound, camera.target(false))
                    .is_some()
                {
                    pass.draw(0..3, 0..1);
                }
            }
        });
    }
}

/// Lightning and drops are thin and quick, so they come after temporal anti-aliasing.
fn draw_falling(
    camera: ViewQuery<(Camera, &Memory)>,
    (common, shared): (Common, Res<Shared>),
    mut pipelines: Pipelines,
    mut context: RenderContext,
) {
    let (camera, memory) = camera.into_inner();
    let Some(bound) = camera
        .bound(memory, &shared, &common)
        .filter(|_| memory.is_drawn)
    else {
        return;
    };
    let (scene, target) = (&camera.sky.scene, camera.target(true));
    if scene.flash > 0.0 && scene.water_clarity == 0.0 {
        camera.draw(&mut context, "weather_bolt", true, |pass| {
            if pipelines.select(pass, &gpu::BOLT, &bound, target).is_some() {
                pass.draw(0..4, 0..memory.segment_count);
            }
        });
    }
    let count = scene.raindrops + scene.flakes;
    if let Some(drops) = memory.drops.as_ref().filter(|_| count > 0) {
        timed(&mut context, "weather_drops", |encoder| {
            let groups = UVec3::new(count.div_ceil(256), 1, 1);
            pipelines.dispatch(
                &mut encoder.begin_compute_pass(&default()),
                &gpu::STEP_DROPS,
                &bound,
                groups,
            )
        });
        camera.draw(&mut context, "weather_streaks", true, |pass| {
            if pipelines
                .select(pass, &gpu::STREAKS, &bound, target)
                .is_some()
            {
                pass.draw_indirect(&drops.draw, 0);
            }
        });
    }
}
