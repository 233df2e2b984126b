//! Plans a frame's culling: one job for each bed in each view.

use bevy::{
    camera::{MainPassResolutionOverride, primitives::Frustum, visibility::RenderLayers},
    diagnostic::FrameCount,
    pbr::{LightEntity, Shadow},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        camera::TemporalJitter,
        render_phase::ViewBinnedRenderPhases,
        render_resource::{DynamicUniformBuffer, ShaderType},
        renderer::{RenderDevice, RenderQueue},
        storage::ShaderBuffer,
        sync_world::MainEntity,
        view::{ExtractedView, RenderShadowLodOrigin, RetainedViewEntity},
    },
};
use playfield_surface::SurfaceHooks;

use super::{
    beds::{Bed, Beds, Cover},
    pool::MAX_DRAWS,
};
use crate::foliage::{FoliageSettings, ForestLook, Grass, GrassGround, plants::tufts, within};
use crate::quality::ActiveQuality;

/// The most cells along each side of the grid on which grass is placed.
const MAX_CELLS: f32 = 2048.0;
/// The most pixels for which depths are kept.
const MAX_PIXELS: u64 = 1 << 25;

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Scene>()
        .init_resource::<Plan>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, plan.in_set(RenderSystems::PrepareResources));
}

/// This and the next three are described in `job.wgsl`.
#[derive(ShaderType, Default, Clone, Copy)]
struct Sight {
    receivers: [Vec4; 4],
    eye: Vec3,
    planes: u32,
    slack: f32,
    occludes: u32,
    dither: f32,
    margin: f32,
}

#[derive(ShaderType, Default, Clone, Copy)]
struct Spread {
    rotation: Vec4,
    origin: Vec3,
    scale: f32,
    detail: f32,
    fade: f32,
    variety: f32,
    translucency: f32,
}

#[derive(ShaderType, Default, Clone, Copy)]
struct Field {
    half_size: Vec2,
    heights: Vec2,
    samples: UVec2,
    is_on_obstacles: u32,
    spacing: f32,
    height: f32,
    distance: f32,
    flowers: f32,
}

#[derive(ShaderType, Default, Clone, Copy)]
pub(super) struct Job {
    sight: Sight,
    spread: Spread,
    field: Field,
    sites: u32,
    first_draw: u32,
    draws: u32,
}

impl Job {
    fn for_forest(bed: &Bed, place: &GlobalTransform, look: &ForestLook) -> Self {
        let (scale, rotation, origin) = place.to_scale_rotation_translation();
        Self {
            spread: Spread {
                rotation: rotation.into(),
                origin,
                scale: scale.y,
                detail: within(look.detail, 0.05, 8.0),
                fade: within(look.fade, 0.0, 0.5),
                variety: within(look.variety, 0.0, 1.0),
                translucency: within(look.translucency, 0.0, 1.0),
            },
            sites: bed.extent.x,
            ..default()
        }
    }

    fn for_grass(bed: &Bed, place: &GlobalTransform, grass: &Grass, ground: &GrassGround) -> Self {
        let grass = grass.clamped();
        let spacing = (tufts::BLADES as f32 / grass.density).sqrt();
        let distance = grass.distance.min(spacing * MAX_CELLS / 2.0);
        let heights = match *ground {
            GrassGround::Obstacles { lowest, highest } => Some(Vec2::new(lowest, highest)),
            _ => None,
        };
        Self {
            spread: Spread {
                origin: place.translation(),
                detail: grass.dense_within,
                variety: grass.variety,
                translucency: grass.translucency,
                ..default()
            },
            field: Field {
                half_size: grass.size / 2.0,
                heights: heights.unwrap_or_default().map(|it| within(it, -1e9, 1e9)),
                samples: bed.extent,
                is_on_obstacles: heights.is_some().into(),
                spacing,
                height: grass.height,
                distance,
                flowers: grass.flowers,
            },
            sites: (grass.size.max_element().min(distance * 2.0) / spacing) as u32 + 2,
            ..default()
        }
    }
}

pub(super) struct ShownBed {
    pub cover: Cover,
    /// Its kinds, clusters, vertices and sites.
    pub buffers: [AssetId<ShaderBuffer>; 4],
    pub sites: u32,
    stand_ins: Vec<Entity>,
    layers: RenderLayers,
    /// None if it casts none.
    shadow_detail: Option<f32>,
    job: Job,
}

/// What the main world shows.
#[derive(Resource, Default)]
pub(super) struct Scene {
    pub beds: Vec<ShownBed>,
    /// What is listed, and the tally.
    pub pool: Option<[AssetId<ShaderBuffer>; 2]>,
    pub settings: FoliageSettings,
    /// Whether surface hooks move vertices, and whether they cut holes.
    is_moved: bool,
    has_holes: bool,
}

pub(super) struct ViewPlan {
    pub view: Entity,
    /// Those for which depths are kept, if any.
    pub pixels: u64,
    /// Each job's bed, and its offset in the uniforms.
    pub jobs: Vec<(usize, u32)>,
}

#[derive(Resource, Default)]
pub(super) struct Plan {
    pub views: Vec<ViewPlan>,
    pub jobs: DynamicUniformBuffer<Job>,
    /// The draw for each stand-in in each view.
    pub draws: HashMap<(RetainedViewEntity, MainEntity), u32>,
}

fn extract(
    main: Extract<(Res<Beds>, Res<FoliageSettings>, Res<SurfaceHooks>)>,
    quality: Extract<Option<Res<ActiveQuality>>>,
    owners: Extract<
        Query<(
            &GlobalTransform,
            &InheritedVisibility,
            Option<&ForestLook>,
            Option<(&Grass, &GrassGround)>,
        )>,
    >,
    mut scene: ResMut<Scene>,
) {
    let (beds, settings, hooks) = &*main;
    let shown = beds.all.iter().filter_map(|(&(cover, owner), bed)| {
        let (place, visibility, look, grass) = owners.get(owner).ok()?;
        let (mut job, shadow_detail) = match cover {
            Cover::Forest => (
                Job::for_forest(bed, place, look?),
                within(look?.shadow_detail, 0.05, 1.0),
            ),
            Cover::Grass => (Job::for_grass(bed, place, grass?.0, grass?.1), 1.0),
        };
        // What is drawn grows with the square of its reach.
        job.spread.detail *= quality.as_ref().map_or(1.0, |it| it.features.detail.sqrt());
        let is_shown =
            visibility.get() && place.affine().is_finite() && job.spread.rotation.is_finite();
        let [kinds, clusters, vertices] = &bed.stock;
        (is_shown && !bed.stand_ins.is_empty()).then(|| ShownBed {
            cover,
            buffers: [kinds, clusters, vertices, &bed.sites].map(Handle::id),
            sites: job.sites,
            stand_ins: bed.stand_ins.clone(),
            layers: bed.layers.clone(),
            shadow_detail: bed.casts_shadows.then_some(shadow_detail),
            job,
        })
    });
    *scene = Scene {
        beds: shown.collect(),
        pool: beds.pool.as_ref().map(|it| [it.listed.id(), it.tally.id()]),
        settings: FoliageSettings::clone(settings),
        is_moved: hooks.any_moves_vertices(),
        has_holes: hooks.any_discards(),
    };
}

fn plan(
    cameras: Query<
        (
            Entity,
            &ExtractedView,
            Option<&RenderLayers>,
            &Frustum,
            Option<&Msaa>,
            Option<&MainPassResolutionOverride>,
            Has<TemporalJitter>,
        ),
        With<Camera3d>,
    >,
    lights: Query<(Entity, &ExtractedView, Option<&RenderLayers>, &LightEntity)>,
    shadows: Res<ViewBinnedRenderPhases<Shadow>>,
    lamps_origin: Option<Res<RenderShadowLodOrigin>>,
    (scene, frame): (Res<Scene>, Res<FrameCount>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut plan: ResMut<Plan>,
) {
    plan.views.clear();
    plan.jobs.clear();
    plan.draws.clear();
    if scene.beds.is_empty() {
        return;
    }
    // Culling runs without hooks, so it cannot tell what they leave of a triangle.
    let sifts = scene.settings.skip_hidden && !scene.is_moved;
    let any_sight = Sight {
        // A little more than rounding may move an edge.
        slack: if sifts { 0.02 } else { -1.0 },
        margin: f32::from(scene.is_moved),
        ..default()
    };
    for (entity, view, layers, _, msaa, resolution, is_jittered) in &cameras {
        let size = resolution.map_or(view.viewport.zw(), |it| it.0);
        let pixels = size.as_u64vec2().element_product();
        let occludes = sifts && !scene.has_holes && !view.invert_culling && pixels <= MAX_PIXELS;
        let sight = Sight {
            eye: view.world_from_view.translation(),
            planes: 5,
            slack: match msaa {
                _ if view.invert_culling => -1.0,
                // A sample may show what the middle of its own pixel does not, but a neighbour's does.
                Some(msaa) if sifts && msaa.samples() > 1 => 1.0,
                _ => any_sight.slack,
            },
            occludes: occludes.into(),
            // TAA averages a dither that changes.
            dither: if is_jittered {
                (frame.0 % 8 * 5 % 8) as f32 / 8.0
            } else {
                0.0
            },
            ..any_sight
        };
        let beds = scene.beds.iter().map(|_| Some(1.0));
        plan.add_view(
            &scene,
            (entity, view, layers),
            sight,
            pixels * u64::from(occludes),
            beds,
        );
    }
    for (entity, view, layers, light) in &lights {
        let mut sight = Sight {
            eye: lamps_origin.as_ref().map_or(Vec3::ZERO, |it| it.0),
            planes: 6,
            ..any_sight
        };
        if let LightEntity::Directional { .. } = light {
            let own = view.retained_view_entity.auxiliary_entity;
            let Some(camera) = cameras
                .iter()
                .find(|it| it.1.retained_view_entity.main_entity == own)
            else {
                continue;
            };
            sight.eye = camera.1.world_from_view.translation();
            sight.receivers = std::array::from_fn(|side| camera.3.half_spaces[side].normal_d());
        }
        if shadows.contains_key(&view.retained_view_entity) {
            let beds = scene.beds.iter().map(|it| it.shadow_detail);
            plan.add_view(&scene, (entity, view, layers), sight, 0, beds);
        }
    }
    plan.jobs.write_buffer(&device, &queue);
}

impl Plan {
    /// `details` has the share of its detail at which each bed is drawn, if it is.
    fn add_view(
        &mut self,
        scene: &Scene,
        (entity, view, layers): (Entity, &ExtractedView, Option<&RenderLayers>),
        sight: Sight,
        pixels: u64,
        details: impl Iterator<Item = Option<f32>>,
    ) {
        let mut jobs = Vec::new();
        for ((number, bed), detail) in scene.beds.iter().enumerate().zip(details) {
            let Some(detail) = detail.filter(|_| bed.layers.intersects(layers.unwrap_or_default()))
            else {
                continue;
            };
            let (first_draw, draws) = (self.draws.len() as u32, bed.stand_ins.len() as u32);
            if first_draw + draws > MAX_DRAWS {
                warn_once!(
                    "there are too many forests and fields for all views; some are left out"
                );
                break;
            }
            let keys = bed
                .stand_ins
                .iter()
                .map(|&it| (view.retained_view_entity, it.into()));
            self.draws.extend(keys.zip(first_draw..));
            let mut job = Job {
                sight,
                first_draw,
                draws,
                ..bed.job
            };
            job.spread.detail *= detail;
            jobs.push((number, self.jobs.push(&job)));
        }
        if !jobs.is_empty() {
            self.views.push(ViewPlan {
                view: entity,
                pixels,
                jobs,
            });
        }
    }
}
