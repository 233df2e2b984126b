//! Draws each grid as children that have ordinary meshes and `StandardMaterial`s.

mod mesher;

use std::collections::BTreeMap;

use bevy::{
    asset::AssetEventSystems,
    camera::visibility::VisibilitySystems,
    image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
};
use image::{RgbaImage, imageops};

use self::mesher::{GridMesher, Skin};
use super::{TileSet, models::block_material, tiles::append_mips};
use crate::{Blocks, VoxelGrid, grid::PerChunk};

pub(super) fn plugin(app: &mut App) {
    let draw = draw_grids
        .run_if(resource_exists::<Assets<StandardMaterial>>)
        .before(TransformSystems::Propagate)
        .before(VisibilitySystems::CalculateBounds)
        .before(VisibilitySystems::VisibilityPropagate)
        .before(AssetEventSystems);
    app.add_systems(PostUpdate, draw).add_observer(undraw);
}

/// The child that draws each skin of each chunk.
#[derive(Component, Default)]
struct GridMeshes(PerChunk<BTreeMap<Skin, Entity>>);

fn draw_grids(
    mut grids: Query<(Entity, &VoxelGrid, Option<&mut GridMeshes>), Changed<VoxelGrid>>,
    (blocks, tiles): (Res<Blocks>, Option<Res<TileSet>>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
    mut mesher: Local<Option<GridMesher>>,
    mut skins: Local<BTreeMap<Skin, Handle<StandardMaterial>>>,
    mut commands: Commands,
) {
    for (entity, grid, drawn) in &mut grids {
        let mesher = mesher.get_or_insert_with(|| GridMesher::new(&blocks));
        let mut chunks = drawn
            .map(|mut it| std::mem::take(&mut it.0))
            .unwrap_or_default();
        for (corner, children) in chunks.stale(grid) {
            let mut unused = std::mem::take(children);
            for (skin, mesh) in mesher.mesh(grid, corner) {
                let material = skins.entry(skin.clone()).or_insert_with(|| {
                    materials.add(material_of(
                        &skin,
                        grid.blocks(),
                        tiles.as_deref(),
                        &mut images,
                    ))
                });
                let look = (Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone()));
                // A child that is kept keeps its motion vectors.
                let kept = unused
                    .remove(&skin)
                    .filter(|&it| commands.get_spawned_entity(it).is_ok());
                let child = match kept {
                    Some(child) => commands.entity(child).try_insert(look.0).id(),
                    None => commands.spawn((look, ChildOf(entity))).id(),
                };
                children.insert(skin, child);
            }
            despawn_all(&unused, &mut commands);
        }
        commands.entity(entity).try_insert(GridMeshes(chunks));
    }
}

fn undraw(
    removed: On<Remove, VoxelGrid>,
    grids: Query<(&VoxelGrid, &GridMeshes)>,
    mut commands: Commands,
) {
    if let Ok((grid, meshes)) = grids.get(removed.entity) {
        meshes
            .0
            .iter(grid)
            .for_each(|(_, children)| despawn_all(children, &mut commands));
        commands.entity(removed.entity).try_remove::<GridMeshes>();
    }
}

fn despawn_all(children: &BTreeMap<Skin, Entity>, commands: &mut Commands) {
    for &child in children.values() {
        if let Ok(mut child) = commands.get_entity(child) {
            child.try_despawn();
        }
    }
}

fn material_of(
    skin: &Skin,
    blocks: &Blocks,
    tiles: Option<&TileSet>,
    images: &mut Assets<Image>,
) -> StandardMaterial {
    let Skin::Block(block, tile) = skin else {
        return StandardMaterial {
            perceptual_roughness: 0.85,
            reflectance: 0.2,
            ..default()
        };
    };
    let block = &blocks[*block];
    let plain = RgbaImage::from_pixel(1, 1, block.colour.to_u8_array().into());
    let tile = tile.as_ref().and_then(|name| tiles?.get(name));
    block_material(block, images.add(repeating(tile.unwrap_or(&plain))))
}

/// `tile` with its mip levels, and with square texels up close.
fn repeating(tile: &RgbaImage) -> Image {
    let side = tile.width().next_power_of_two();
    let tile = imageops::resize(tile, side, side, imageops::Nearest);
    let (texels, mut bytes) = (
        tile.pixels().map(|it| Srgba::from_u8_array(it.0).into()),
        Vec::new(),
    );
    append_mips(texels.collect(), side as usize, &mut bytes);
    let mut image = Image::from_dynamic(tile.into(), true, default());
    image.data = Some(bytes);
    image.texture_descriptor.mip_level_count = side.ilog2() + 1;
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: ImageAddressMode::Repeat,
        address_mode_v: ImageAddressMode::Repeat,
        mag_filter: ImageFilterMode::Nearest,
        ..ImageSamplerDescriptor::linear()
    });
    image
}
