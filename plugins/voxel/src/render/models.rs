//! Blocks apart from the terrain: meshes for hands and drops, and icons.

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};
use image::{RgbaImage, imageops};

use super::{TileSet, icon::block_icon};
use crate::{Block, BlockId, Blocks, MAX_LIGHT, Pass, blocks::Patch};

/// Kinds of block beyond these get no model or icon.
const MAX_MODELS: usize = 4096;
/// Keeps a face off the next tile in its texture, as a part of a tile.
const INSET: f32 = 0.002;

struct Handles {
    mesh: Handle<Mesh>,
    material: Handle<StandardMaterial>,
    icon: Handle<Image>,
}

/// A model and an icon for each kind of block, from the terrain's own shapes and tiles. Every state
/// has those of its default state. Air has none, nor has any block without a renderer.
#[derive(Resource, Default)]
pub struct BlockModels {
    bases: Vec<BlockId>,
    handles: HashMap<BlockId, Handles>,
}

impl BlockModels {
    /// The whole block, centred on the origin within a unit cube, with its front towards +Z.
    pub fn model(&self, block: BlockId) -> Option<(Handle<Mesh>, Handle<StandardMaterial>)> {
        (self.get(block)).map(|it| (it.mesh.clone(), it.material.clone()))
    }

    /// A 64×64 picture: from the front for plants and thin blocks, and otherwise from a corner.
    pub fn icon(&self, block: BlockId) -> Option<Handle<Image>> {
        self.get(block).map(|it| it.icon.clone())
    }

    fn get(&self, block: BlockId) -> Option<&Handles> {
        self.handles.get(self.bases.get(usize::from(block.0))?)
    }

    pub(super) fn build(world: &mut World) -> Self {
        let blocks = world.resource::<Blocks>().clone();
        let bases: Vec<_> = blocks.iter().map(|(id, _)| blocks.base(id)).collect();
        let kinds = blocks
            .iter()
            .skip(1)
            .filter(|&(id, _)| blocks.base(id) == id);
        let handles = kinds.take(MAX_MODELS).map(|(id, block)| {
            let tiles = world.resource::<TileSet>();
            let (mesh, texture) = block_mesh(&blocks, tiles, id);
            let icon = block_icon(&blocks, tiles, id);
            let material = block_material(block, world.add_asset(texture));
            let handles = Handles {
                mesh: world.add_asset(mesh),
                material: world.add_asset(material),
                icon: world.add_asset(icon),
            };
            (id, handles)
        });
        let handles = handles.collect();
        Self { bases, handles }
    }
}

pub(super) fn block_material(block: &Block, texture: Handle<Image>) -> StandardMaterial {
    let texture = Some(texture);
    StandardMaterial {
        base_color_texture: texture.clone(),
        emissive: LinearRgba::WHITE * f32::from(block.light) / f32::from(MAX_LIGHT),
        emissive_texture: texture,
        perceptual_roughness: 1.0 - block.gloss,
        reflectance: 0.1.lerp(0.5, block.gloss),
        alpha_mode: match block.pass {
            Pass::Opaque => AlphaMode::Opaque,
            Pass::Cutout => AlphaMode::Mask(0.5),
            Pass::Blended => AlphaMode::Blend,
        },
        ..default()
    }
}

/// All the cells of a block, centred on the origin within a unit cube.
pub(super) struct Model {
    /// Each with the number of its tile.
    pub patches: Vec<(Patch, usize)>,
    pub tiles: Vec<RgbaImage>,
    pub size: Vec3,
}

impl Model {
    pub fn new(blocks: &Blocks, tile_set: &TileSet, block: BlockId) -> Self {
        let (mut patches, mut tiles) = (Vec::new(), Vec::new());
        let parts = blocks.state(block).parts.iter().copied();
        for (step, part) in [(IVec3::ZERO, block)].into_iter().chain(parts) {
            let part = &blocks[part];
            for mut patch in Patch::all_of(part) {
                let plain = || RgbaImage::from_pixel(1, 1, part.colour.to_u8_array().into());
                let tile = part.tile(patch.tile).and_then(|name| tile_set.get(name));
                let tile = tile.cloned().unwrap_or_else(plain);
                let number = tiles.iter().position(|it| *it == tile).unwrap_or_else(|| {
                    tiles.push(tile);
                    tiles.len() - 1
                });
                patch.origin += step.as_vec3();
                patches.push((patch, number));
            }
        }

        let corners =
            (patches.iter()).flat_map(|(it, _)| [it.origin, it.origin + it.edges[0] + it.edges[1]]);
        let least = corners.clone().fold(Vec3::MAX, Vec3::min);
        let size = corners.fold(Vec3::MIN, Vec3::max) - least;
        let scale = size.max_element().max(1.0).recip();
        for (patch, _) in &mut patches {
            patch.origin = (patch.origin - least - size / 2.0) * scale;
            patch.edges = patch.edges.map(|edge| edge * scale);
        }
        Self {
            patches,
            tiles,
            size: size * scale,
        }
    }
}

/// The mesh of [`BlockModels::model`] for any state, and the texture that it maps.
pub fn block_mesh(blocks: &Blocks, tiles: &TileSet, block: BlockId) -> (Mesh, Image) {
    let Model { patches, tiles, .. } = Model::new(blocks, tiles, block);
    let columns = tiles.len().next_power_of_two().isqrt() as u32;
    let grid = UVec2::new(columns, (tiles.len() as u32).div_ceil(columns));
    let place = |tile: usize| UVec2::new(tile as u32 % columns, tile as u32 / columns);
    let side = tiles.iter().map(RgbaImage::width).fold(1, u32::max);
    let mut atlas = RgbaImage::new(grid.x * side, grid.y * side);
    for (number, tile) in tiles.iter().enumerate() {
        let tile = imageops::resize(tile, side, side, imageops::Nearest);
        let corner = place(number) * side;
        imageops::replace(&mut atlas, &tile, corner.x.into(), corner.y.into());
    }
    let mut texture = Image::from_dynamic(atlas.into(), true, default());
    texture.sampler = ImageSampler::nearest();

    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for &(patch, tile) in &patches {
        let ([edge_u, edge_v], [tile_u, tile_v]) = (patch.edges, patch.tile_edges);
        for (u, v) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
            positions.push(patch.origin + edge_u * u + edge_v * v);
            normals.push(patch.normal);
            let [u, v] = [u, v].map(|it: f32| it.clamp(INSET, 1.0 - INSET));
            let on_tile = patch.tile_origin + tile_u * u + tile_v * v;
            uvs.push((place(tile).as_vec2() + on_tile) / grid.as_vec2());
        }
    }
    let corners = (0..patches.len() as u32).flat_map(|at| [0, 1, 3, 0, 3, 2].map(|it| at * 4 + it));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(corners.collect()));
    (mesh, texture)
}
