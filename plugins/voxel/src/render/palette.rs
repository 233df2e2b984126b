//! How each block looks, on the GPU.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoAutoAabb,
    prelude::*,
    render::{batching::NoAutomaticBatching, storage::ShaderBuffer},
};
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, SurfaceMaterial};

use super::{
    TileSet, VoxelMesh,
    drawing::Drawing,
    handover::{Discs, Handover},
    material::{Terrain, TerrainMaterial},
    tiles::mean,
};
use crate::{Block, Blocks, MAX_LIGHT, Pass, Shape, VoxelWorld, mesh::Face};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, (write_header, follow_blocks));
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
    /// Whether terrain that other terrain hides is left undrawn. The picture is the same either way.
    pub skip_hidden: bool,
}

impl Default for LookSettings {
    fn default() -> Self {
        Self {
            lamp_light: Vec3::new(2.0, 1.35, 0.7),
            cave_light: 0.03,
            occlusion: 0.7,
            liquid_clarity: 6.0,
            liquid_shade: 0.35,
            skip_hidden: true,
        }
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

/// What comes before the blocks in `Looks`, in `faces.wgsl`.
#[derive(Default, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Header {
    lamp_light: Vec3,
    cave_light: f32,
    origin: Vec3,
    occlusion: f32,
    liquid_clarity: f32,
    liquid_shade: f32,
    padding: Vec2,
    discs: Discs,
}

/// What the shaders know of the blocks.
struct Tables {
    looks: Vec<u8>,
    pieces: Vec<Piece>,
    /// For each block, the mean colour of its top and of its side.
    tints: Vec<[[u8; 4]; 2]>,
}

impl Tables {
    fn new(blocks: &Blocks, tiles: &TileSet) -> Self {
        let layers = tiles.layers();
        let layer_of = |name: Option<&str>| name.and_then(|it| layers.get(it).copied());
        let mut bytes = Vec::new();
        // A buffer cannot be empty.
        let mut pieces = vec![Piece::default()];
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
        let texels = |name| {
            tiles
                .get(name)
                .into_iter()
                .flat_map(|it| it.pixels())
                .map(|it| Srgba::from_u8_array(it.0).into())
        };
        let means: Vec<_> = layers
            .keys()
            .map(|name| mean(&texels(name).collect::<Vec<_>>()))
            .collect();
        let tint = |block: &Block, face| {
            let colour =
                layer_of(block.tile(face)).map_or(block.colour.into(), |it| means[it as usize - 1]);
            // The shaders square it, which is near enough to sRGB's spread of steps.
            colour
                .to_f32_array()
                .map(|it| (it.sqrt() * 255.0).round() as u8)
        };
        let tints = blocks
            .iter()
            .map(|(_, block)| [Face::Up, Face::East].map(|face| tint(block, face)));
        Self {
            looks: bytes,
            pieces,
            tints: tints.collect(),
        }
    }
}

#[derive(Resource)]
pub(super) struct Palette {
    looks: Handle<ShaderBuffer>,
    patches: Handle<ShaderBuffer>,
    pub tints: Handle<ShaderBuffer>,
    tiles: Handle<Image>,
    block_count: usize,
    /// Never drawn, but Bevy only queues what has a mesh.
    blank: Handle<Mesh>,
}

impl FromWorld for Palette {
    fn from_world(world: &mut World) -> Self {
        let tiles = world.resource::<TileSet>();
        let (tables, texture) = (
            Tables::new(world.resource::<Blocks>(), tiles),
            tiles.array_texture(),
        );
        let mut buffer = |bytes: &[u8]| {
            world.add_asset(ShaderBuffer::new(bytes, RenderAssetUsages::RENDER_WORLD))
        };
        let blank = Triangle3d::new(Vec3::X, Vec3::NEG_X + Vec3::Y, Vec3::NEG_Y)
            .mesh()
            .build();
        Self {
            looks: buffer(&[bytemuck::bytes_of(&Header::default()), &tables.looks].concat()),
            patches: buffer(bytemuck::cast_slice(&tables.pieces)),
            tints: buffer(bytemuck::cast_slice(&tables.tints)),
            tiles: world.add_asset(texture),
            block_count: tables.tints.len(),
            blank: world.add_asset(blank.with_removed_attribute(Mesh::ATTRIBUTE_UV_0)),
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
                is_far: false,
            },
        }
    }

    /// An entity that Bevy queues in every pass and view as it does a mesh, and in whose place
    /// `drawing` is drawn.
    pub fn stand_in(
        &self,
        drawing: Drawing,
        material: Handle<TerrainMaterial>,
        pass: Pass,
    ) -> impl Bundle + use<> {
        (
            (
                VoxelMesh { pass },
                drawing,
                Mesh3d(self.blank.clone()),
                MeshMaterial3d(material),
            ),
            (NoAutomaticBatching, NoAutoAabb),
        )
    }
}

fn write_header(
    (settings, world, handover): (Res<LookSettings>, Res<VoxelWorld>, Res<Handover>),
    palette: Res<Palette>,
    mut writes: ResMut<BufferWrites>,
    mut written: Local<Option<Header>>,
) {
    let header = Header {
        lamp_light: settings.lamp_light,
        cave_light: settings.cave_light,
        origin: world.origin().as_vec3(),
        occlusion: settings.occlusion,
        liquid_clarity: settings.liquid_clarity,
        liquid_shade: settings.liquid_shade,
        padding: Vec2::ZERO,
        discs: handover.discs,
    };
    if written.replace(header) != Some(header) {
        writes.write(&palette.looks, 0, bytemuck::bytes_of(&header).to_vec());
    }
}

/// Blocks may change their colours, though not their number or shapes.
fn follow_blocks(
    blocks: Res<Blocks>,
    tiles: Res<TileSet>,
    palette: Res<Palette>,
    mut writes: ResMut<BufferWrites>,
) {
    if blocks.is_changed() && blocks.iter().len() == palette.block_count {
        let tables = Tables::new(&blocks, &tiles);
        writes.write(&palette.looks, size_of::<Header>() as u64, tables.looks);
        writes.write(
            &palette.tints,
            0,
            bytemuck::cast_slice(&tables.tints).to_vec(),
        );
    }
}
