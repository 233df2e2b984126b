//! Builds the faces of the far land in compute, afresh for each camera in each frame.

use std::{sync::Arc, time::Duration};

use bevy::{
    asset::{RenderAssetUsages, load_embedded_asset},
    camera::visibility::NoFrustumCulling,
    core_pipeline::{Core3d, Core3dSystems},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderStartup, RenderSystems,
        diagnostic::RecordDiagnostics,
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        storage::{GpuShaderBuffer, ShaderBuffer},
        view::ExtractedView,
    },
};
use playfield_core::StillLoading;

use super::{
    culling::{LIST_START, Sights},
    drawing::Drawing,
    handover::Handover,
    material::TerrainMaterial,
    palette::Palette,
    sight::buffer,
};
use crate::{
    Horizon, HorizonSettings, Pass, VoxelWorld,
    horizon::{TILE_CELLS, Tile, TileId, Top, cell_size},
};

/// The passes of the land and of its water, and how many faces of each a camera can see.
const LAYERS: [(Pass, usize); 2] = [(Pass::Opaque, 1 << 20), (Pass::Blended, 1 << 19)];
/// `Face` in `far_faces.wgsl`.
const FACE_BYTES: usize = 32;
const TILE_BYTES: u64 = (TILE_CELLS * TILE_CELLS) as u64 * size_of::<Top>() as u64;
/// 128 MiB, the largest binding that every GPU takes.
const MAX_SLOTS: u32 = 1 << 14;
/// How long a new tile takes to grow out of the coarser one.
const GROWING: Duration = Duration::from_millis(500);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Last,
        (
            spawn_layers.run_if(not(resource_exists::<Layers>)),
            wait_for_growth,
        ),
    )
    .sub_app_mut(RenderApp)
    .add_systems(RenderStartup, start)
    .add_systems(ExtractSchedule, extract)
    .add_systems(Render, prepare.in_set(RenderSystems::PrepareResources))
    .add_systems(Core3d, build.before(Core3dSystems::Prepass));
}

/// The buffers of faces. They are made when the horizon is first turned on.
#[derive(Resource, Clone)]
struct Layers([Handle<ShaderBuffer>; 2]);

fn spawn_layers(
    (handover, palette): (Res<Handover>, Res<Palette>),
    (mut buffers, mut materials): (
        ResMut<Assets<ShaderBuffer>>,
        ResMut<Assets<TerrainMaterial>>,
    ),
    mut commands: Commands,
) {
    if handover.horizon().is_none() {
        return;
    }
    let layers = std::array::from_fn(|layer| {
        let (pass, faces) = LAYERS[layer];
        let mut faces = ShaderBuffer::with_size(
            LIST_START as usize + faces * FACE_BYTES,
            RenderAssetUsages::RENDER_WORLD,
        );
        faces.buffer_description.usage |= BufferUsages::INDIRECT;
        let faces = buffers.add(faces);
        let mut material = palette.material(&faces, pass);
        material.extension.is_far = true;
        // Far water lies behind whatever else is blended.
        material.base.base.depth_bias = -1e9;
        commands.spawn((
            palette.stand_in(Drawing::Far(layer), materials.add(material), pass),
            NoFrustumCulling,
        ));
        faces
    });
    commands.insert_resource(Layers(layers));
}

fn wait_for_growth(
    horizon: Res<Horizon>,
    time: Res<Time<Real>>,
    mut loading: MessageWriter<StillLoading>,
) {
    if horizon
        .last_arrival
        .is_some_and(|it| time.elapsed() < it + GROWING)
    {
        loading.write(StillLoading("horizon"));
    }
}

struct Slot {
    number: u32,
    tile: Arc<Tile>,
    arrived: Duration,
    is_uploaded: bool,
}

/// The render world's copy of the [`Horizon`].
#[derive(Resource)]
pub(super) struct FarLand {
    settings: HorizonSettings,
    world_height: i32,
    now: Duration,
    epoch: u64,
    slots: HashMap<TileId, Slot>,
    free: Vec<u32>,
    samples: Buffer,
    /// The blocks' tints, and the faces of each layer.
    assets: Option<[Handle<ShaderBuffer>; 3]>,
    buffers: Option<[Buffer; 3]>,
    layout: BindGroupLayoutDescriptor,
    pipeline: CachedComputePipelineId,
}

impl FarLand {
    pub fn faces(&self, layer: usize) -> Option<&Buffer> {
        Some(&self.buffers.as_ref()?[1 + layer])
    }

    /// `Atlas` in `far_land.wgsl`: where each tile round `eye` is, and how far it has grown.
    fn atlas(&self, eye: IVec2) -> Vec<i32> {
        let (levels, detail) = (self.settings.levels(), self.settings.detail as i32);
        let half = 2 * detail / TILE_CELLS + 2;
        let side = 2 * half + 1;
        let mut words = vec![
            levels.into(),
            side,
            detail,
            self.settings.distance as i32,
            self.world_height,
        ];
        let growth = |slot: &Slot| {
            self.now
                .saturating_sub(slot.arrived)
                .div_duration_f32(GROWING)
                .min(1.0)
        };
        for level in 0..levels {
            let middle = TileId::holding(eye, level);
            words.extend((0..side * side).map(|at| {
                let (x, z) = (middle.x - half + at % side, middle.z - half + at / side);
                let up = |steps: u8| {
                    self.slots.get(&TileId {
                        level: level + steps,
                        x: x >> steps,
                        z: z >> steps,
                    })
                };
                // A tile grows no faster than those that it grows out of.
                let grown = (0..levels - level)
                    .try_fold(1.0_f32, |least, steps| Some(least.min(growth(up(steps)?))));
                up(0).zip(grown).map_or(0, |(slot, grown)| {
                    (slot.number << 8) as i32 | (grown * 255.0) as i32
                })
            }));
        }
        words
    }
}

fn start(
    mut commands: Commands,
    device: Res<RenderDevice>,
    cache: Res<PipelineCache>,
    assets: Res<AssetServer>,
) {
    let [read, write] = [
        storage_buffer_read_only_sized(false, None),
        storage_buffer_sized(false, None),
    ];
    let entries = (
        uniform_buffer_sized(false, None),
        read,
        read,
        read,
        read,
        write,
        write,
    );
    let layout = BindGroupLayoutDescriptor::new(
        "voxel horizon",
        &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries),
    );
    let pipeline = cache.queue_compute_pipeline(ComputePipelineDescriptor {
        label: Some("voxel horizon".into()),
        layout: vec![layout.clone()],
        shader: load_embedded_asset!(&*assets, "shaders/far_build.wgsl"),
        ..default()
    });
    commands.insert_resource(FarLand {
        settings: default(),
        world_height: 0,
        now: default(),
        epoch: 0,
        slots: default(),
        free: Vec::new(),
        samples: buffer(&device, "voxel horizon", TILE_BYTES, BufferUsages::STORAGE),
        assets: None,
        buffers: None,
        layout,
        pipeline,
    });
}

fn extract(
    main: Extract<(
        Res<Horizon>,
        Res<Handover>,
        Res<VoxelWorld>,
        Res<Time<Real>>,
    )>,
    assets: Extract<(Option<Res<Layers>>, Res<Palette>)>,
    far: Option<ResMut<FarLand>>,
) {
    let (Some(far), (horizon, handover, world, time)) = (far.map(ResMut::into_inner), &*main)
    else {
        return;
    };
    (far.settings, far.world_height, far.now) =
        (handover.horizon, world.height().blocks(), time.elapsed());
    far.assets = assets
        .0
        .as_ref()
        .map(|it| [&assets.1.tints, &it.0[0], &it.0[1]].map(Handle::clone));
    if std::mem::replace(&mut far.epoch, horizon.epoch) == horizon.epoch {
        return;
    }
    let is_outdated = |id: &TileId, slot: &mut Slot| {
        horizon
            .tiles
            .get(id)
            .is_none_or(|it| !Arc::ptr_eq(&it.tile, &slot.tile))
    };
    far.free
        .extend(far.slots.extract_if(is_outdated).map(|it| it.1.number));
    for (&id, held) in &horizon.tiles {
        let count = far.slots.len() as u32;
        if !far.slots.contains_key(&id) && count < MAX_SLOTS {
            let number = far.free.pop().unwrap_or(count);
            far.slots.insert(
                id,
                Slot {
                    number,
                    tile: held.tile.clone(),
                    arrived: held.arrived,
                    is_uploaded: false,
                },
            );
        }
    }
}

fn prepare(
    far: ResMut<FarLand>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let far = far.into_inner();
    let found = far
        .assets
        .iter()
        .flatten()
        .filter_map(|it| Some(buffers.get(it)?.buffer.clone()));
    far.buffers = found
        .collect::<Vec<_>>()
        .try_into()
        .ok()
        .filter(|_| far.settings.distance > 0);

    let needed = (far.slots.len() + far.free.len()) as u64;
    let has_grown = needed * TILE_BYTES > far.samples.size();
    if has_grown {
        far.samples = buffer(
            &device,
            "voxel horizon",
            needed.max(2048).next_power_of_two() * TILE_BYTES,
            BufferUsages::STORAGE,
        );
    }
    for slot in far
        .slots
        .values_mut()
        .filter(|it| has_grown || !it.is_uploaded)
    {
        queue.write_buffer(
            &far.samples,
            u64::from(slot.number) * TILE_BYTES,
            bytemuck::cast_slice(slot.tile.tops()),
        );
        slot.is_uploaded = true;
    }
}

fn build(
    view: ViewQuery<&ExtractedView, With<Camera3d>>,
    (far, sights): (Res<FarLand>, Res<Sights>),
    (cache, device): (Res<PipelineCache>, Res<RenderDevice>),
    mut context: RenderContext,
) {
    let sight = sights.0.get(&view.into_inner().retained_view_entity);
    let (Some(sight), Some([tints, land, water]), Some(pipeline)) = (
        sight,
        &far.buffers,
        cache.get_compute_pipeline(far.pipeline),
    ) else {
        return;
    };
    let atlas = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("voxel horizon atlas"),
        contents: bytemuck::cast_slice(&far.atlas(sight.eye.unwrap_or_default().0.xz())),
        usage: BufferUsages::STORAGE,
    });
    let bound = [
        &sight.uniform,
        &sight.occluders.tiles,
        &atlas,
        &far.samples,
        tints,
        land,
        water,
    ];
    let entries = BindGroupEntries::sequential(<(_, _, _, _, _, _, _)>::from(
        bound.map(|it| it.as_entire_binding()),
    ));
    let group = device.create_bind_group(None, &cache.get_bind_group_layout(&far.layout), &entries);

    let diagnostics = context.diagnostic_recorder();
    let (diagnostics, encoder) = (diagnostics.as_deref(), context.command_encoder());
    let span = diagnostics.time_span(encoder, "voxel_horizon");
    for faces in [land, water] {
        encoder.clear_buffer(faces, 0, Some(LIST_START));
    }
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &*group, &[]);
    // A cell is in reach if the middle of its parent is.
    let groups = (2 * far.settings.reach(0) / cell_size(0) + 8) as u32 / 8 + 1;
    pass.dispatch_workgroups(groups, groups, far.settings.levels().into());
    drop(pass);
    span.end(encoder);
}
