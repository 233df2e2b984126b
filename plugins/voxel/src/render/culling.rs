//! Lists, for each view, the clusters that are in it, face it and are not hidden.
//!
//! What a view saw in the last frame is drawn again, as depth alone and from where the view is now.
//! Whatever lies behind that is hidden for certain, so nothing comes a frame late.

use std::sync::atomic::Ordering;

use bevy::{
    asset::load_embedded_asset,
    core_pipeline::schedule::camera_driver,
    pbr::LightEntity,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderStartup, RenderSystems,
        camera::TemporalJitter,
        diagnostic::RecordDiagnostics,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderQueue},
        storage::GpuShaderBuffer,
        view::{ExtractedView, RetainedViewEntity},
    },
};
use playfield_surface::SurfaceHooks;

use super::{
    LookSettings,
    clusters::CLUSTER_QUADS,
    handover::{Discs, Handover},
    material::list_layout,
    pages::{self, ShownPage, ShownPages},
    sight::{Occluders, Sight, SightUniform},
};
use crate::{Pass, VoxelWorld};

pub(super) const CLUSTER_INDICES: u32 = CLUSTER_QUADS as u32 * 6;
/// The bytes of `Draw` in `sight.wgsl`, with which a list begins.
pub(super) const LIST_START: u64 = 32;
/// A shadow's occluders have this many times fewer texels along each edge than its map.
const SHADOW_COARSENESS: u32 = 4;

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<ShownPages>()
        .init_resource::<Scene>()
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, (pages::extract, extract))
        .add_systems(Render, prepare.in_set(RenderSystems::PrepareResources))
        .add_systems(
            RenderGraph,
            cull.in_set(bevy::render::renderer::RenderGraphSystems::Render)
                .before(camera_driver),
        );
}

#[derive(Resource, Default)]
struct Scene {
    origin: IVec3,
    discs: Discs,
    occludes: bool,
}

#[derive(Resource, Default)]
pub(super) struct Sights(pub HashMap<RetainedViewEntity, Sight>);

#[derive(Resource)]
pub(super) struct Culling {
    /// Those of one cluster.
    pub indices: Buffer,
    layouts: [BindGroupLayoutDescriptor; 3],
    occlude: CachedRenderPipelineId,
    /// Reducing depth to tiles, listing clusters, and marking blended ones.
    steps: [CachedComputePipelineId; 3],
}

fn start(
    mut commands: Commands,
    device: Res<RenderDevice>,
    cache: Res<PipelineCache>,
    assets: Res<AssetServer>,
) {
    let sight = || uniform_buffer_sized(false, None);
    let [read, write] = [
        storage_buffer_read_only_sized(false, None),
        storage_buffer_sized(false, None),
    ];
    let (vertex, compute) = (ShaderStages::VERTEX, ShaderStages::COMPUTE);
    let layouts = [
        BindGroupLayoutDescriptor::new(
            "voxel occluders",
            &BindGroupLayoutEntries::sequential(vertex, (sight(), read)),
        ),
        BindGroupLayoutDescriptor::new(
            "voxel depth tiles",
            &BindGroupLayoutEntries::sequential(compute, (texture_depth_2d(), write)),
        ),
        BindGroupLayoutDescriptor::new(
            "voxel culling",
            &BindGroupLayoutEntries::sequential(compute, (sight(), read, read, write)),
        ),
    ];
    let occlude = cache.queue_render_pipeline(RenderPipelineDescriptor {
        label: Some("voxel occluders".into()),
        layout: vec![layouts[0].clone()],
        vertex: VertexState {
            shader: load_embedded_asset!(&*assets, "shaders/occluders.wgsl"),
            buffers: vec![list_layout(0)],
            ..default()
        },
        depth_stencil: Some(DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::Greater),
            stencil: default(),
            bias: default(),
        }),
        ..default()
    });
    let tiles: Handle<Shader> = load_embedded_asset!(&*assets, "shaders/depth_tiles.wgsl");
    let clusters: Handle<Shader> = load_embedded_asset!(&*assets, "shaders/cull.wgsl");
    let steps = [
        (1, tiles, "reduce"),
        (2, clusters.clone(), "list"),
        (2, clusters, "mark"),
    ]
    .map(|(layout, shader, entry)| {
        cache.queue_compute_pipeline(ComputePipelineDescriptor {
            label: Some(format!("voxel culling: {entry}").into()),
            layout: vec![layouts[layout].clone()],
            shader,
            entry_point: Some(entry.into()),
            zero_initialize_workgroup_memory: true,
            ..default()
        })
    });
    let corners =
        (0..CLUSTER_QUADS as u16).flat_map(|quad| [0, 1, 3, 0, 3, 2].map(|it| quad * 4 + it));
    let indices = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("voxel cluster"),
        contents: bytemuck::cast_slice(&corners.collect::<Vec<_>>()),
        usage: BufferUsages::INDEX,
    });
    commands.insert_resource(Culling {
        indices,
        layouts,
        occlude,
        steps,
    });
    commands.insert_resource(Sights::default());
}

fn extract(
    main: Extract<(
        Res<VoxelWorld>,
        Res<Handover>,
        Res<SurfaceHooks>,
        Res<LookSettings>,
    )>,
    mut scene: ResMut<Scene>,
) {
    let (world, handover, hooks, settings) = &*main;
    *scene = Scene {
        origin: world.origin(),
        discs: handover.discs,
        // Occluders are drawn without hooks.
        occludes: settings.skip_hidden && !hooks.any_reshapes(),
    };
}

fn prepare(
    views: Query<
        (
            &ExtractedView,
            Option<&TemporalJitter>,
            Option<&LightEntity>,
        ),
        Or<(With<Camera3d>, With<LightEntity>)>,
    >,
    (scene, pages): (Res<Scene>, Res<ShownPages>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut sights: ResMut<Sights>,
) {
    let mut earlier = std::mem::take(&mut sights.0);
    for (view, jitter, light) in &views {
        let known = earlier.remove(&view.retained_view_entity);
        let mut sight = known.unwrap_or_else(|| Sight::new(&device, light.is_some()));
        sight.add_lists(&device, &pages.0);

        let size = match light {
            None => Some(view.viewport.zw()),
            Some(LightEntity::Directional { .. }) => Some(view.viewport.zw() / SHADOW_COARSENESS),
            // A lamp reaches too little to repay a pass.
            Some(_) => None,
        };
        let was_drawn_in = sight.is_drawn_in.swap(false, Ordering::Relaxed);
        let size = size.filter(|it| scene.occludes && was_drawn_in && it.min_element() > 0);
        sight.is_occluded = size.is_some();
        if let Some(size) = size.filter(|&it| it != sight.occluders.size) {
            sight.occluders = Occluders::new(&device, size);
        }

        let mut clip_from_view = view.clip_from_view;
        if let Some(jitter) = jitter {
            jitter.jitter_projection(&mut clip_from_view, view.viewport.zw().as_vec2());
        }
        let position = view.world_from_view.translation();
        let (cell, fraction) = (
            position.floor().as_ivec3().wrapping_add(scene.origin),
            position - position.floor(),
        );
        let before = sight
            .eye
            .replace((cell, fraction))
            .unwrap_or((cell, fraction));
        let turn = Mat3::from(view.world_from_view.affine().matrix3);
        let is_parallel = clip_from_view.w_axis.w == 1.0;
        let size = size.unwrap_or_default();
        let uniform = SightUniform {
            cell: cell.extend(0).into(),
            fraction: fraction.extend(0.0).into(),
            motion: (cell.wrapping_sub(before.0).as_vec3() + (fraction - before.1))
                .extend(0.0)
                .into(),
            clip_from_offset: (clip_from_view * Mat4::from_mat3(turn.inverse())).to_cols_array(),
            viewer: if is_parallel {
                turn.z_axis.extend(0.0)
            } else {
                Vec4::W
            }
            .into(),
            position,
            texel: 2.0 / (clip_from_view.y_axis.y * size.y.max(1) as f32).abs(),
            size,
            coarse_tiles: Occluders::coarse_tiles(size),
            discs: scene.discs,
        };
        queue.write_buffer(&sight.uniform, 0, bytemuck::bytes_of(&uniform));
        sights.0.insert(view.retained_view_entity, sight);
    }
}

fn cull(
    (culling, sights, pages): (Res<Culling>, Res<Sights>, Res<ShownPages>),
    (cache, buffers, device): (
        Res<PipelineCache>,
        Res<RenderAssets<GpuShaderBuffer>>,
        Res<RenderDevice>,
    ),
    mut context: RenderContext,
) {
    let steps = culling.steps.map(|it| cache.get_compute_pipeline(it));
    let (Some(occlude), [Some(reduce), Some(list), Some(mark)]) =
        (cache.get_render_pipeline(culling.occlude), steps)
    else {
        return;
    };
    let layouts = culling
        .layouts
        .each_ref()
        .map(|it| cache.get_bind_group_layout(it));
    let lists_of = |sight| listed_pages(sight, &pages.0, &buffers);
    let occluded = || sights.0.values().filter(|it| it.is_occluded);
    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());

    let span = diagnostics.time_span(encoder, "voxel_occluders");
    for sight in occluded() {
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            label: Some("voxel occluders"),
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &sight.occluders.depth,
                depth_ops: Some(Operations {
                    load: LoadOp::Clear(0.0),
                    store: StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..default()
        });
        pass.set_pipeline(occlude);
        pass.set_index_buffer(*culling.indices.slice(..), IndexFormat::Uint16);
        for (_, quads, list) in lists_of(sight).filter(|it| it.0.pass == Pass::Opaque) {
            let entries = BindGroupEntries::sequential((
                sight.uniform.as_entire_binding(),
                quads.as_entire_binding(),
            ));
            pass.set_bind_group(
                0,
                &*device.create_bind_group(None, &layouts[0], &entries),
                &[],
            );
            pass.set_vertex_buffer(0, *list.slice(LIST_START..));
            pass.draw_indexed_indirect(list, 0);
        }
    }
    span.end(encoder);

    let span = diagnostics.time_span(encoder, "voxel_culling");
    for (.., list) in sights.0.values().flat_map(lists_of) {
        encoder.clear_buffer(list, 0, Some(LIST_START));
    }
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(reduce);
    for Sight { occluders, .. } in occluded() {
        let entries =
            BindGroupEntries::sequential((&occluders.depth, occluders.tiles.as_entire_binding()));
        pass.set_bind_group(
            0,
            &*device.create_bind_group(None, &layouts[1], &entries),
            &[],
        );
        let tiles = Occluders::coarse_tiles(occluders.size);
        pass.dispatch_workgroups(tiles.x, tiles.y, 1);
    }
    for sight in sights.0.values() {
        for (page, quads, entries) in lists_of(sight) {
            let bound = [&sight.uniform, &sight.occluders.tiles, quads, entries]
                .map(|it| it.as_entire_binding());
            let entries = BindGroupEntries::sequential(<(_, _, _, _)>::from(bound));
            pass.set_pipeline(if page.pass == Pass::Blended {
                mark
            } else {
                list
            });
            pass.set_bind_group(
                0,
                &*device.create_bind_group(None, &layouts[2], &entries),
                &[],
            );
            pass.dispatch_workgroups(page.used.div_ceil(64), 1, 1);
        }
    }
    drop(pass);
    span.end(encoder);
}

/// Each page that a view draws, with its quads and the view's list for it.
fn listed_pages<'a>(
    sight: &'a Sight,
    pages: &'a [ShownPage],
    buffers: &'a RenderAssets<GpuShaderBuffer>,
) -> impl Iterator<Item = (&'a ShownPage, &'a Buffer, &'a Buffer)> {
    let lists = pages.iter().zip(&sight.lists);
    lists
        .filter_map(|(page, list)| Some((page, &buffers.get(&page.buffer)?.buffer, list.as_ref()?)))
}
