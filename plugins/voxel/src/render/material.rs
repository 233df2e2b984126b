use bevy::{
    asset::RenderAssetUsages,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
        MeshPipelineKey,
    },
    prelude::*,
    render::{
        render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError},
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, SurfaceMaterial, build_vertices_in_shader};

use super::TileSet;
use crate::{Blocks, MAX_LIGHT, Pass, Shape, mesh::Face};

const SHADER: &str = "embedded://playfield_voxel/render/terrain.wgsl";

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Last,
        write_settings.run_if(resource_changed::<LookSettings>),
    );
}

/// The settings `voxel.look`. Changing them remeshes nothing.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct LookSettings {
    /// The linear colour and strength of block light at level 15.
    #[reflect(@Limits(0.0, 100.0))]
    pub lamp_light: Vec3,
    /// How much light there is where neither sky nor lamp reaches.
    #[reflect(@Limits(0.0, 1.0))]
    pub cave_light: f32,
    /// How dark corners are.
    #[reflect(@Limits(0.0, 1.0))]
    pub occlusion: f32,
    /// Under the weather, the depth at which things fade into a liquid.
    #[reflect(@Limits(0.01, 100.0), @Unit("m"))]
    pub liquid_clarity: f32,
    /// How much of its block's colour a liquid has there.
    #[reflect(@Limits(0.0, 1.0))]
    pub liquid_shade: f32,
}

impl Default for LookSettings {
    fn default() -> Self {
        Self {
            lamp_light: Vec3::new(2.0, 1.35, 0.7),
            cave_light: 0.03,
            occlusion: 0.7,
            liquid_clarity: 6.0,
            liquid_shade: 0.35,
        }
    }
}

pub(super) type TerrainMaterial = ExtendedMaterial<SurfaceMaterial, Terrain>;

#[derive(Asset, AsBindGroup, Reflect, Debug, Clone)]
pub(super) struct Terrain {
    #[storage(101, read_only)]
    quads: Handle<ShaderBuffer>,
    #[storage(102, read_only)]
    looks: Handle<ShaderBuffer>,
    #[texture(103, dimension = "2d_array")]
    #[sampler(104)]
    tiles: Handle<Image>,
    #[storage(105, read_only, visibility(vertex))]
    patches: Handle<ShaderBuffer>,
}

impl MaterialExtension for Terrain {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let blended =
            key.mesh_key & MeshPipelineKey::BLEND_RESERVED_BITS == MeshPipelineKey::BLEND_ALPHA;
        build_vertices_in_shader(descriptor, blended.then_some("TERRAIN_BLENDED").as_slice());
        Ok(())
    }
}

/// `BlockLook` in `faces.wgsl`.
#[derive(Default, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct BlockLook {
    colour: [f32; 4],
    layers: [u32; 6],
    first_patch: u32,
    glow: f32,
    gloss: f32,
    variation: f32,
    ripples: f32,
    padding: f32,
}

/// `Piece` in `patches.wgsl`, where `patch` is a reserved word.
#[derive(Default, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Piece {
    origin: Vec3,
    layer: u32,
    edge_u: Vec3,
    sway: f32,
    edge_v: Vec3,
    scatter: f32,
    normal: [f32; 4],
    tile_origin: Vec2,
    tile_edges: [Vec2; 2],
    padding: Vec2,
}

/// The settings come before the blocks' looks in their buffer.
type SettingsWords = [f32; 8];

/// How each block looks, on the GPU.
#[derive(Resource)]
pub(super) struct Palette {
    looks: Handle<ShaderBuffer>,
    patches: Handle<ShaderBuffer>,
    tiles: Handle<Image>,
}

impl FromWorld for Palette {
    fn from_world(world: &mut World) -> Self {
        let tiles = world.resource::<TileSet>();
        let layers = tiles.layers();
        let layer_of = |name: Option<&str>| name.and_then(|it| layers.get(it).copied());
        let mut bytes = vec![0; size_of::<SettingsWords>()];
        // A buffer cannot be empty.
        let mut pieces = vec![Piece::default()];
        let blocks = world.resource::<Blocks>();
        for (id, block) in blocks.iter() {
            let layers = Face::ALL.map(|face| layer_of(block.tile(face)).unwrap_or(0));
            bytes.extend(bytemuck::bytes_of(&BlockLook {
                layers,
                first_patch: pieces.len() as u32,
                glow: f32::from(block.light) / f32::from(MAX_LIGHT),
                colour: LinearRgba::from(block.colour).to_f32_array(),
                gloss: block.gloss,
                variation: block.variation,
                ripples: block.ripples,
                ..default()
            }));
            pieces.extend(blocks.patches(id).iter().map(|patch| Piece {
                origin: patch.origin,
                layer: layers[patch.tile as usize],
                edge_u: patch.edges[0],
                sway: block.sway,
                edge_v: patch.edges[1],
                scatter: f32::from(block.shape == Shape::Cross),
                normal: patch.normal.extend(0.0).into(),
                tile_origin: patch.tile_origin,
                tile_edges: patch.tile_edges,
                ..default()
            }));
        }
        let texture = tiles.array_texture();
        let buffer = |bytes| ShaderBuffer::new(bytes, RenderAssetUsages::RENDER_WORLD);
        Self {
            looks: world.add_asset(buffer(&bytes)),
            patches: world.add_asset(buffer(bytemuck::cast_slice(&pieces))),
            tiles: world.add_asset(texture),
        }
    }
}

impl Palette {
    /// The material for one pass over one buffer of quads.
    pub fn material(&self, quads: &Handle<ShaderBuffer>, pass: Pass) -> TerrainMaterial {
        let base = match pass {
            Pass::Opaque => default(),
            Pass::Cutout => StandardMaterial {
                alpha_mode: AlphaMode::Mask(0.5),
                ..default()
            },
            // Water is also seen from below.
            Pass::Blended => StandardMaterial {
                alpha_mode: AlphaMode::Blend,
                double_sided: true,
                cull_mode: None,
                ..default()
            },
        };
        let extension = default();
        TerrainMaterial {
            base: SurfaceMaterial { base, extension },
            extension: Terrain {
                quads: quads.clone(),
                looks: self.looks.clone(),
                patches: self.patches.clone(),
                tiles: self.tiles.clone(),
            },
        }
    }
}

fn write_settings(
    settings: Res<LookSettings>,
    palette: Res<Palette>,
    mut writes: ResMut<BufferWrites>,
) {
    let [red, green, blue] = settings.lamp_light.to_array();
    let words: SettingsWords = [
        red,
        green,
        blue,
        settings.cave_light,
        settings.occlusion,
        settings.liquid_clarity,
        settings.liquid_shade,
        0.0,
    ];
    writes.write(&palette.looks, 0, bytemuck::bytes_of(&words).to_vec());
}
