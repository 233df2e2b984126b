//! Runs a compute kernel over a camera's picture. Looks and filters are such kernels.
//!
//! A camera's own textures cannot be written by compute, so the kernel fills another, which is then
//! copied back into the camera's viewport. Cameras that share a target leave each other alone.

use bevy::{
    anti_alias::contrast_adaptive_sharpening::cas,
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::{Core3d, Core3dSystems, FullscreenShader, tonemapping::tonemapping},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        diagnostic::RecordDiagnostics,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        texture::TextureCache,
        view::{ExtractedView, ViewDepthTexture, ViewTarget},
    },
    shader::load_shader_library,
};
use bytemuck::{Pod, Zeroable};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
const WORKGROUP: u32 = 8;
/// The height of the small picture that a kernel may ask for, whatever the camera's.
const SURVEY_ROWS: u32 = 135;

/// Add it only where there is a renderer.
pub(crate) struct PassPlugin;

impl Plugin for PassPlugin {
    fn build(&self, app: &mut App) {
        load_shader_library!(app, "pass.wgsl");
        embedded_asset!(app, "copy_back.wgsl");
        let has_jobs = |jobs: Res<Jobs>| !jobs.0.is_empty();
        let at = |stage| run(stage).run_if(has_jobs);
        let early = (at(Stage::BeforeTaa).after(Core3dSystems::MainPass))
            .before(Core3dSystems::EarlyPostProcess);
        // Interfaces are drawn after this set, and so keep their colours.
        let late = (at(Stage::Look), at(Stage::Filter))
            .chain()
            .after(tonemapping)
            .after(cas)
            .in_set(Core3dSystems::PostProcess);
        app.sub_app_mut(RenderApp)
            .init_resource::<Jobs>()
            .add_systems(RenderStartup, start)
            .add_systems(Core3d, (early, late))
            .add_systems(
                Render,
                (
                    prepare
                        .run_if(has_jobs)
                        .in_set(RenderSystems::PrepareBindGroups),
                    forget.in_set(RenderSystems::Cleanup),
                ),
            );
    }
}

/// When in a camera's frame a kernel runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    BeforeTaa,
    Look,
    Filter,
}

impl Stage {
    fn span(self) -> &'static str {
        match self {
            Self::BeforeTaa => "look_outlines",
            Self::Look => "look",
            Self::Filter => "camera_filter",
        }
    }
}

/// A shader, specialised. Its entry point is `draw`. `pass.wgsl` has its bindings.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub shader: Handle<Shader>,
    pub flags: Vec<&'static str>,
    /// Whether its entry point `survey` first fills a small picture.
    pub surveys: bool,
    pub reads_depth: bool,
}

/// One frame's work for a view.
pub(crate) struct Job {
    pub kernel: Kernel,
    /// The uniform at binding 1.
    pub numbers: Vec<u8>,
    pub seconds: f32,
}

/// This frame's jobs, by the entity of their view. Extraction fills it.
#[derive(Resource, Default)]
pub(crate) struct Jobs(pub HashMap<(Entity, Stage), Job>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    view_from_clip: Mat4,
    viewport: Vec4,
    seconds: Vec4,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    Unread,
    Single,
    Multisampled,
}

#[derive(Clone, Copy)]
struct Kernels {
    draw: CachedComputePipelineId,
    survey: Option<CachedComputePipelineId>,
}

struct Canvas {
    view: TextureView,
    size: UVec2,
}

struct Prepared {
    kernels: Kernels,
    copy_back: CachedRenderPipelineId,
    depth: Depth,
    canvas: Canvas,
    survey: Canvas,
    uniforms: [Buffer; 2],
}

#[derive(Resource)]
struct Gpu {
    sampler: Sampler,
    copy_shader: Handle<Shader>,
    kernels: HashMap<(Kernel, Depth), Kernels>,
    copies: HashMap<TextureFormat, CachedRenderPipelineId>,
    prepared: HashMap<(Entity, Stage), Prepared>,
}

fn start(device: Res<RenderDevice>, assets: Res<AssetServer>, mut commands: Commands) {
    commands.insert_resource(Gpu {
        sampler: device.create_sampler(&SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..default()
        }),
        copy_shader: load_embedded_asset!(&*assets, "copy_back.wgsl"),
        kernels: default(),
        copies: default(),
        prepared: default(),
    });
}

fn forget(mut jobs: ResMut<Jobs>, mut gpu: ResMut<Gpu>) {
    gpu.prepared.retain(|key, _| jobs.0.contains_key(key));
    jobs.0.clear();
}

fn kernel_layout(depth: Depth) -> BindGroupLayoutDescriptor {
    let picture = texture_2d(TextureSampleType::Float { filterable: true });
    let entries = BindGroupLayoutEntries::sequential(
        ShaderStages::COMPUTE,
        (
            uniform_buffer_sized(false, None),
            uniform_buffer_sized(false, None),
            picture,
            sampler(SamplerBindingType::Filtering),
            texture_storage_2d(FORMAT, StorageTextureAccess::WriteOnly),
            picture,
            match depth {
                Depth::Unread => picture,
                Depth::Single => texture_depth_2d(),
                Depth::Multisampled => texture_depth_2d_multisampled(),
            },
        ),
    );
    BindGroupLayoutDescriptor::new("look kernel", &entries)
}

fn copy_layout() -> BindGroupLayoutDescriptor {
    let picture = texture_2d(TextureSampleType::Float { filterable: false });
    let entries = BindGroupLayoutEntries::single(ShaderStages::FRAGMENT, picture);
    BindGroupLayoutDescriptor::new("look copy", &entries)
}

fn queue_kernels(kernel: &Kernel, depth: Depth, stage: Stage, cache: &PipelineCache) -> Kernels {
    let multisampled = (depth == Depth::Multisampled).then_some(&"MULTISAMPLED");
    let queue = |entry: &'static str| {
        cache.queue_compute_pipeline(ComputePipelineDescriptor {
            label: Some(format!("{} {entry}", stage.span()).into()),
            layout: vec![kernel_layout(depth)],
            shader: kernel.shader.clone(),
            shader_defs: (kernel
                .flags
                .iter()
                .chain(multisampled)
                .map(|it| (*it).into()))
            .collect(),
            entry_point: Some(entry.into()),
            ..default()
        })
    };
    Kernels {
        draw: queue("draw"),
        survey: kernel.surveys.then(|| queue("survey")),
    }
}

fn prepare(
    jobs: Res<Jobs>,
    views: Query<(&ExtractedView, &ViewDepthTexture)>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    (cache, fullscreen): (Res<PipelineCache>, Res<FullscreenShader>),
    mut textures: ResMut<TextureCache>,
    gpu: ResMut<Gpu>,
) {
    let gpu = gpu.into_inner();
    let mut last_frames = std::mem::take(&mut gpu.prepared);
    // Jobs run one after another, so those of a size can share their textures.
    let mut shared = HashMap::new();
    let mut canvas = |label: &'static str, size: UVec2| {
        let descriptor = TextureDescriptor {
            label: Some(label),
            size: Extent3d {
                width: size.x,
                height: size.y,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let view = (shared.entry((label, size)))
            .or_insert_with(|| textures.get(&device, descriptor).default_view)
            .clone();
        Canvas { view, size }
    };
    for (&key @ (entity, stage), job) in &jobs.0 {
        let Ok((view, depth)) = views.get(entity) else {
            continue;
        };
        let size = view.viewport.zw();
        let is_readable = depth
            .texture
            .usage()
            .contains(TextureUsages::TEXTURE_BINDING);
        if size.min_element() == 0 || job.kernel.reads_depth && !is_readable {
            continue;
        }
        let depth = match (job.kernel.reads_depth, depth.texture.sample_count()) {
            (false, _) => Depth::Unread,
            (true, 1) => Depth::Single,
            (true, _) => Depth::Multisampled,
        };
        let kernels = *(gpu.kernels.entry((job.kernel.clone(), depth)))
            .or_insert_with(|| queue_kernels(&job.kernel, depth, stage, &cache));
        let copy_back = *gpu.copies.entry(view.target_format).or_insert_with(|| {
            cache.queue_render_pipeline(RenderPipelineDescriptor {
                label: Some("look copy".into()),
                layout: vec![copy_layout()],
                vertex: fullscreen.to_vertex_state(),
                fragment: Some(FragmentState {
                    shader: gpu.copy_shader.clone(),
                    targets: vec![Some(view.target_format.into())],
                    ..default()
                }),
                ..default()
            })
        });

        let frame = Frame {
            view_from_clip: view.clip_from_view.inverse(),
            viewport: view.viewport.as_vec4(),
            seconds: Vec4::splat(job.seconds),
        };
        let contents = [bytemuck::bytes_of(&frame), &job.numbers];
        let buffer = |contents: &[u8]| {
            device.create_buffer(&BufferDescriptor {
                label: Some(stage.span()),
                size: contents.len() as u64,
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let uniforms =
            (last_frames.remove(&key)).map_or_else(|| contents.map(buffer), |it| it.uniforms);
        for (buffer, contents) in uniforms.iter().zip(contents) {
            queue.write_buffer(buffer, 0, contents);
        }
        let small = (size * SURVEY_ROWS.min(size.y) / size.y).max(UVec2::ONE);
        let prepared = Prepared {
            kernels,
            copy_back,
            depth,
            canvas: canvas("look canvas", size),
            survey: canvas("look survey", small),
            uniforms,
        };
        gpu.prepared.insert(key, prepared);
    }
}

type View<'w, 's> = ViewQuery<
    'w,
    's,
    (
        &'static ViewTarget,
        &'static ExtractedView,
        &'static ViewDepthTexture,
    ),
>;

fn run(stage: Stage) -> impl Fn(View, Res<Gpu>, Res<PipelineCache>, RenderContext) {
    move |view, gpu, cache, mut context| {
        if let Some(job) = gpu.prepared.get(&(view.entity(), stage)) {
            encode(stage, job, view, &gpu.sampler, &cache, &mut context);
        }
    }
}

/// Does nothing while a pipeline is being built.
fn encode(
    stage: Stage,
    job: &Prepared,
    view: View,
    sampler: &Sampler,
    cache: &PipelineCache,
    context: &mut RenderContext,
) -> Option<()> {
    let (target, view, depth) = view.into_inner();
    let picture = target.main_texture_view();
    let device = context.render_device().clone();
    let depth = if job.depth == Depth::Unread {
        picture
    } else {
        depth.view()
    };
    let layout = cache.get_bind_group_layout(&kernel_layout(job.depth));
    let step = |kernel, out: &Canvas, survey: &TextureView| {
        let [frame, numbers] = job.uniforms.each_ref().map(|it| it.as_entire_binding());
        let entries = BindGroupEntries::sequential((
            frame, numbers, picture, sampler, &out.view, survey, depth,
        ));
        let bindings = device.create_bind_group(None, &layout, &entries);
        Some((cache.get_compute_pipeline(kernel)?, bindings, out.size))
    };
    let survey = match job.kernels.survey {
        Some(kernel) => Some(step(kernel, &job.survey, picture)?),
        None => None,
    };
    let draw = step(job.kernels.draw, &job.canvas, &job.survey.view)?;
    let copy_back = cache.get_render_pipeline(job.copy_back)?;
    let result = device.create_bind_group(
        None,
        &cache.get_bind_group_layout(&copy_layout()),
        &BindGroupEntries::single(&job.canvas.view),
    );

    let recorder = context.diagnostic_recorder();
    let (recorder, encoder) = (recorder.as_deref(), context.command_encoder());
    let span = recorder.time_span(encoder, stage.span());
    let mut pass = encoder.begin_compute_pass(&default());
    for (pipeline, bindings, size) in survey.into_iter().chain([draw]) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.dispatch_workgroups(size.x.div_ceil(WORKGROUP), size.y.div_ceil(WORKGROUP), 1);
    }
    drop(pass);

    let copying = recorder.time_span(encoder, "look_copy");
    let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
        label: Some(stage.span()),
        color_attachments: &[Some(RenderPassColorAttachment {
            view: picture,
            depth_slice: None,
            resolve_target: None,
            ops: Operations {
                load: LoadOp::Load,
                store: StoreOp::Store,
            },
        })],
        ..default()
    });
    let [x, y, width, height] = view.viewport.as_vec4().to_array();
    pass.set_viewport(x, y, width, height, 0.0, 1.0);
    pass.set_pipeline(copy_back);
    pass.set_bind_group(0, &*result, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    copying.end(encoder);
    span.end(encoder);
    Some(())
}
