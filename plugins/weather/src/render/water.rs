//! Gives each [`Water`] its mesh and its material.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    light::NotShadowCaster,
    mesh::{Indices, MeshVertexBufferLayoutRef, PrimitiveTopology},
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::{
        render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError},
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};
use playfield_surface::{BufferWrites, SurfaceMaterial, SurfaceMaterialPlugin};

use crate::{
    Water,
    water::{WAVE_COUNT, Waves},
};

const SHADER: &str = "embedded://playfield_weather/render/shaders/waves.wgsl";
const SECTORS: u32 = 384;
/// The rings' spacing round the camera and their reach, in metres.
const FINEST: f32 = 0.25;
const HORIZON: f32 = 80_000.0;
/// The vectors of `Sea` in `waves.wgsl`.
const SEA_VECTORS: usize = 3 + WAVE_COUNT;

type WaterMaterial = ExtendedMaterial<SurfaceMaterial, Sea>;

pub(super) fn plugin(app: &mut App) {
    let undress = |removed: On<Remove, Water>, mut commands: Commands| {
        commands
            .entity(removed.entity)
            .try_remove::<(Sea, Waves, Mesh3d, MeshMaterial3d<WaterMaterial>)>();
    };
    app.add_plugins(SurfaceMaterialPlugin::<WaterMaterial>::default())
        .add_observer(undress)
        .add_systems(Update, (dress, write_waves).chain());
}

#[derive(Component, Asset, AsBindGroup, Reflect, Debug, Clone)]
struct Sea {
    #[storage(101, read_only)]
    buffer: Handle<ShaderBuffer>,
}

impl MaterialExtension for Sea {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // Waves hide each other, and stop rain. The material's bias is only for sorting.
        if let Some(depth) = &mut descriptor.depth_stencil {
            (depth.depth_write_enabled, depth.bias) = (Some(true), default());
        }
        Ok(())
    }
}

/// Rings that draw apart with distance, from the middle out. Each Y is the spacing there.
fn rings() -> Mesh {
    let spacing = |radius: f32| {
        (radius * (TAU / SECTORS as f32) * (radius / 60.0).clamp(1.0, 12.0)).max(FINEST)
    };
    let radii: Vec<f32> =
        std::iter::successors(Some(0.0), |&it| (it < HORIZON).then(|| it + spacing(it))).collect();
    let vertices = radii.iter().flat_map(|&radius| {
        (0..SECTORS).map(move |sector| {
            (Vec2::from_angle(sector as f32 / SECTORS as f32 * TAU) * radius)
                .extend(spacing(radius))
                .xzy()
        })
    });
    let corners = (0..(radii.len() as u32 - 1) * SECTORS).flat_map(|at| {
        let beside = at - at % SECTORS + (at + 1) % SECTORS;
        [
            at,
            beside,
            at + SECTORS,
            beside,
            beside + SECTORS,
            at + SECTORS,
        ]
    });
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::RENDER_WORLD,
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices.collect::<Vec<_>>())
    .with_inserted_indices(Indices::U32(corners.collect()))
}

fn dress(
    waters: Query<Entity, (With<Water>, Without<Sea>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut materials: ResMut<Assets<WaterMaterial>>,
    mut mesh: Local<Option<Handle<Mesh>>>,
    mut commands: Commands,
) {
    for water in &waters {
        let buffer = ShaderBuffer::with_size(
            SEA_VECTORS * size_of::<Vec4>(),
            RenderAssetUsages::RENDER_WORLD,
        );
        let sea = Sea {
            buffer: buffers.add(buffer),
        };
        let base = StandardMaterial {
            alpha_mode: AlphaMode::Blend,
            double_sided: true,
            cull_mode: None,
            // Before every other blended mesh.
            depth_bias: -1e7,
            ..default()
        };
        let material = WaterMaterial {
            base: SurfaceMaterial {
                base,
                extension: default(),
            },
            extension: sea.clone(),
        };
        let mesh = Mesh3d(mesh.get_or_insert_with(|| meshes.add(rings())).clone());
        commands.entity(water).try_insert((
            sea,
            mesh,
            MeshMaterial3d(materials.add(material)),
            NoFrustumCulling,
            NotShadowCaster,
        ));
    }
}

fn write_waves(waters: Query<(&Water, &Waves, &Sea)>, mut writes: ResMut<BufferWrites>) {
    for (water, waves, sea) in &waters {
        let header = [
            Vec4::from((waves.area.min, waves.area.max)),
            water.colour.to_linear().to_vec3().extend(water.clarity),
            Vec4::new(
                waves.level,
                waves.sharpness,
                waves.wind_speed,
                water.exposure,
            ),
        ];
        let each = waves
            .waves
            .map(|it| it.number.extend(it.amplitude).extend(it.phase));
        writes.write(
            &sea.buffer,
            0,
            bytemuck::cast_slice(&[&header[..], &each].concat()).to_vec(),
        );
    }
}
