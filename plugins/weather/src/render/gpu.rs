//! The weather's shaders as a table of passes, and the one way in which any of them is run.

use bevy::{
    asset::{embedded_asset, embedded_path},
    core_pipeline::FullscreenShader,
    ecs::system::SystemParam,
    platform::collections::HashMap,
    prelude::*,
    render::{RenderApp, RenderStartup, render_resource::*, renderer::RenderDevice},
    shader::{ShaderDefVal, load_shader_library},
};

use Binding::*;

pub(super) fn plugin(app: &mut App) {
    macro_rules! add {
        ($how:ident: $($file:literal)*) => {$( $how!(app, $file); )*};
    }
    add!(load_shader_library: "shaders/noise.wgsl" "shaders/fog.wgsl" "shaders/scene.wgsl" "shaders/dome.wgsl"
        "shaders/drop.wgsl" "shaders/wet.wgsl" "shaders/water.wgsl" "shaders/water_light.wgsl"
        "shaders/soaking.wgsl" "shaders/tracing.wgsl");
    add!(embedded_asset: "shaders/sky_maps.wgsl" "shaders/cloud_noise.wgsl" "shaders/clouds.wgsl"
        "shaders/backdrop.wgsl" "shaders/stars.wgsl" "shaders/halos.wgsl" "shaders/underwater.wgsl"
        "shaders/drops.wgsl" "shaders/streaks.wgsl" "shaders/bolt.wgsl" "shaders/waves.wgsl"
        "shaders/reflections.wgsl" "shaders/distance.wgsl");
    let forget = |mut commands: Commands| commands.insert_resource(Queued::default());
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, forget);
}

/// The numbers of the shaders' bindings. Those under 20 are Bevy's atmosphere's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Planet = 0,
    AirSettings = 1,
    AirTransforms = 2,
    View = 3,
    SkyViewTable = 10,
    TableSampler = 12,
    Scene = 20,
    Survey = 21,
    Tiling = 22,
    ClearSky = 23,
    CloudMap = 24,
    CloudNoise = 25,
    Depths = 26,
    Backdrop = 27,
    Distances = 28,
    ClearSkyOut = 30,
    SurveyOut = 31,
    SurroundingsOut = 32,
    CloudNoiseOut = 33,
    CloudMapOut = 34,
    ShadeOut = 35,
    DistancesOut = 36,
    Stars = 40,
    Drops = 41,
    SeenOut = 42,
    Draw = 43,
    Seen = 44,
    Segments = 45,
    Facts = 100,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Compute,
    /// Adds its colour to the picture times its alpha.
    Screen,
    /// Multiplies the picture by its colour.
    Filter,
    /// Quads that blend as `Screen` does.
    Quads,
}

/// An entry point. Its layout comes from the shader, so `bindings` are exactly those that it uses.
pub(super) struct Pass {
    file: &'static str,
    entry: &'static str,
    flag: Option<&'static str>,
    work: Work,
    bindings: &'static [Binding],
}

const fn pass(
    file: &'static str,
    entry: &'static str,
    work: Work,
    bindings: &'static [Binding],
) -> Pass {
    Pass {
        file,
        entry,
        flag: None,
        work,
        bindings,
    }
}

pub(super) const FILL_CLOUD_NOISE: Pass = pass(
    "cloud_noise",
    "fill_cloud_noise",
    Work::Compute,
    &[CloudNoiseOut],
);
pub(super) const PLAIN_SKY: Pass = pass(
    "sky_maps",
    "draw_clear_sky",
    Work::Compute,
    &[Scene, ClearSkyOut],
);
pub(super) const CLEAR_SKY: Pass = Pass {
    flag: Some("ATMOSPHERIC"),
    bindings: &[
        Planet,
        AirSettings,
        AirTransforms,
        View,
        SkyViewTable,
        TableSampler,
        Scene,
        ClearSkyOut,
    ],
    ..PLAIN_SKY
};
pub(super) const CLOUDS: Pass = pass(
    "clouds",
    "draw_cloud_map",
    Work::Compute,
    &[View, Scene, Tiling, CloudNoise, CloudMapOut],
);
pub(super) const SHADE: Pass = pass(
    "clouds",
    "draw_shade",
    Work::Compute,
    &[Scene, Tiling, CloudNoise, ShadeOut],
);
pub(super) const SURVEY: Pass = pass(
    "sky_maps",
    "take_survey",
    Work::Compute,
    &[View, Scene, Tiling, ClearSky, CloudMap, SurveyOut],
);
pub(super) const SURROUNDINGS: Pass = pass(
    "sky_maps",
    "draw_surroundings",
    Work::Compute,
    &[
        View,
        Scene,
        Survey,
        Tiling,
        ClearSky,
        CloudMap,
        SurroundingsOut,
    ],
);
pub(super) const DISTANCE: Pass = pass(
    "distance",
    "draw_distance",
    Work::Compute,
    &[
        View,
        Scene,
        Survey,
        Tiling,
        ClearSky,
        CloudMap,
        DistancesOut,
    ],
);
pub(super) const BACKDROP: Pass = pass(
    "backdrop",
    "fragment",
    Work::Screen,
    &[View, Scene, Tiling, Distances, Depths, Facts],
);
pub(super) const STARS: Pass = pass(
    "stars",
    "fragment",
    Work::Quads,
    &[
        View, Scene, Survey, Tiling, ClearSky, CloudMap, Depths, Stars,
    ],
);
pub(super) const REFLECTIONS: Pass = pass(
    "reflections",
    "fragment",
    Work::Screen,
    &[View, Scene, Depths, Backdrop, Facts],
);
pub(super) const HALOS: Pass = pass("halos", "fragment", Work::Screen, &[View, Scene, Depths]);
pub(super) const ABSORB: Pass = pass(
    "underwater",
    "absorb",
    Work::Filter,
    &[View, Scene, Survey, Depths],
);
pub(super) const SCATTER: Pass = pass(
    "underwater",
    "scatter",
    Work::Screen,
    &[View, Scene, Survey, Depths],
);
pub(super) const STEP_DROPS: Pass = pass(
    "drops",
    "step_drops",
    Work::Compute,
    &[View, Scene, Survey, Drops, SeenOut, Draw, Facts],
);
pub(super) const STREAKS: Pass = pass(
    "streaks",
    "fragment",
    Work::Quads,
    &[View, Scene, Depths, Seen],
);
pub(super) const BOLT: Pass = pass(
    "bolt",
    "fragment",
    Work::Quads,
    &[View, Scene, Depths, Segments],
);

/// What a pass draws into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub format: TextureFormat,
    pub samples: u32,
    pub depth_samples: u32,
}

type Key = (&'static str, &'static str, Option<&'static str>);

#[derive(Resource, Default)]
struct Queued {
    compute: HashMap<Key, CachedComputePipelineId>,
    render: HashMap<(Key, Target), CachedRenderPipelineId>,
}

/// What the shaders of one camera may bind.
pub(super) type Bound<'a> = [(Binding, BindingResource<'a>)];

/// Builds pipelines when they are first asked for. Until one is ready, its pass is left out.
#[derive(SystemParam)]
pub(super) struct Pipelines<'w> {
    queued: ResMut<'w, Queued>,
    cache: Res<'w, PipelineCache>,
    device: Res<'w, RenderDevice>,
    assets: Res<'w, AssetServer>,
    fullscreen: Res<'w, FullscreenShader>,
}

impl Pass {
    fn shader(&self, assets: &AssetServer) -> Handle<Shader> {
        let path = embedded_path!("shaders")
            .join(self.file)
            .with_extension("wgsl");
        assets.load(bevy::asset::AssetPath::from_path_buf(path).with_source("embedded"))
    }

    fn defs(&self, is_multisampled: bool) -> Vec<ShaderDefVal> {
        let flags = self
            .flag
            .into_iter()
            .chain(is_multisampled.then_some("MULTISAMPLED"));
        let facts = ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 0);
        flags.map(Into::into).chain([facts]).collect()
    }
}

impl Pipelines<'_> {
    pub fn compute(&mut self, pass: &Pass) -> Option<ComputePipeline> {
        let id = self
            .queued
            .compute
            .entry((pass.file, pass.entry, pass.flag))
            .or_insert_with(|| {
                self.cache
                    .queue_compute_pipeline(ComputePipelineDescriptor {
                        label: Some(pass.entry.into()),
                        shader: pass.shader(&self.assets),
                        shader_defs: pass.defs(false),
                        entry_point: Some(pass.entry.into()),
                        zero_initialize_workgroup_memory: true,
                        ..default()
                    })
            });
        self.cache.get_compute_pipeline(*id).cloned()
    }

    pub fn render(&mut self, pass: &Pass, target: Target) -> Option<RenderPipeline> {
        let id = self
            .queued
            .render
            .entry(((pass.file, pass.entry, pass.flag), target))
            .or_insert_with(|| {
                let (shader, shader_defs) = (
                    pass.shader(&self.assets),
                    pass.defs(target.depth_samples > 1),
                );
                let (src_factor, dst_factor) = match pass.work {
                    Work::Filter => (BlendFactor::Zero, BlendFactor::Src),
                    _ => (BlendFactor::One, BlendFactor::SrcAlpha),
                };
                let color = BlendComponent {
                    src_factor,
                    dst_factor,
                    operation: BlendOperation::Add,
                };
                self.cache.queue_render_pipeline(RenderPipelineDescriptor {
                    label: Some(pass.file.into()),
                    vertex: match pass.work {
                        Work::Quads => VertexState {
                            shader: shader.clone(),
                            shader_defs: shader_defs.clone(),
                            ..default()
                        },
                        _ => self.fullscreen.to_vertex_state(),
                    },
                    primitive: PrimitiveState {
                        topology: PrimitiveTopology::TriangleStrip,
                        ..default()
                    },
                    multisample: MultisampleState {
                        count: target.samples,
                        ..default()
                    },
                    fragment: Some(FragmentState {
                        shader,
                        shader_defs,
                        entry_point: Some(pass.entry.into()),
                        targets: vec![Some(ColorTargetState {
                            format: target.format,
                            blend: Some(BlendState {
                                color,
                                alpha: BlendComponent::REPLACE,
                            }),
                            write_mask: ColorWrites::COLOR,
                        })],
                    }),
                    ..default()
                })
            });
        self.cache.get_render_pipeline(*id).cloned()
    }

    fn bind(&self, pass: &Pass, layout: wgpu::BindGroupLayout, bound: &Bound) -> Option<BindGroup> {
        let entries = pass.bindings.iter().map(|wanted| {
            let (_, resource) = bound.iter().find(|it| it.0 == *wanted)?;
            Some(BindGroupEntry {
                binding: *wanted as u32,
                resource: resource.clone(),
            })
        });
        let entries: Vec<_> = entries.collect::<Option<_>>()?;
        Some(
            self.device
                .create_bind_group(pass.file, &layout.into(), &entries),
        )
    }

    /// Runs so many workgroups of `pass`, if it is ready.
    pub fn dispatch(
        &mut self,
        encoder: &mut wgpu::ComputePass,
        pass: &Pass,
        bound: &Bound,
        groups: UVec3,
    ) -> Option<()> {
        let pipeline = self.compute(pass)?;
        encoder.set_bind_group(
            0,
            &self.bind(pass, pipeline.get_bind_group_layout(0), bound)?,
            &[],
        );
        encoder.set_pipeline(&pipeline);
        encoder.dispatch_workgroups(groups.x, groups.y, groups.z);
        Some(())
    }

    /// Has `encoder` draw with `pass` next, if it is ready.
    pub fn select(
        &mut self,
        encoder: &mut wgpu::RenderPass,
        pass: &Pass,
        bound: &Bound,
        target: Target,
    ) -> Option<()> {
        let pipeline = self.render(pass, target)?;
        encoder.set_bind_group(
            0,
            &self.bind(pass, pipeline.get_bind_group_layout(0), bound)?,
            &[],
        );
        encoder.set_pipeline(&pipeline);
        Some(())
    }
}
