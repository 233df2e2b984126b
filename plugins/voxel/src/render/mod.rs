//! Draws a [`VoxelWorld`] with Bevy's PBR, so that its lights, shadows, fog, TAA and atmosphere
//! apply, as do the hooks of `playfield_surface`.

mod icon;
mod material;
mod meshing;
mod models;
mod pages;
mod tiles;

use bevy::{asset::embedded_asset, prelude::*, render::RenderApp, shader::load_shader_library};
use playfield_core::prelude::*;
use playfield_surface::{SurfaceMaterialPlugin, SurfacePlugin};

pub use icon::block_icon;
pub use material::LookSettings;
pub use meshing::{VoxelMesh, gpu_bytes};
pub use models::{BlockModels, block_mesh};
pub use tiles::{TileError, TileSet};

use crate::{Blocks, VoxelWorld};

/// Draws the world of a [`VoxelPlugin`](crate::VoxelPlugin). Add it after `DefaultPlugins`; without
/// a renderer it does nothing.
///
/// It loads the blocks' tiles itself, and for a bad one logs why and draws a plain colour. To
/// handle that error yourself, or to embed tiles, insert a [`TileSet`].
pub struct VoxelRenderPlugin;

impl Plugin for VoxelRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<BlockModels>();
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "quads.wgsl");
        load_shader_library!(app, "faces.wgsl");
        load_shader_library!(app, "patches.wgsl");
        embedded_asset!(app, "terrain.wgsl");
        app.require_plugin(SurfacePlugin)
            .add_settings::<LookSettings>("voxel.look")
            .add_plugins(SurfaceMaterialPlugin::<material::TerrainMaterial>::default())
            .add_plugins((material::plugin, meshing::plugin));
    }

    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        let world = app.world_mut();
        assert!(
            world.contains_resource::<VoxelWorld>(),
            "`VoxelRenderPlugin` needs a `VoxelPlugin`"
        );
        if !world.contains_resource::<TileSet>() {
            let blocks = world.resource::<Blocks>();
            let (tiles, errors) = TileSet::load_the_good(blocks, &[]);
            for error in errors {
                error!("{error}; drawing the block's colour instead");
            }
            world.insert_resource(tiles);
        }
        let models = BlockModels::build(world);
        world.insert_resource(models);
        world.init_resource::<material::Palette>();
        world.init_resource::<pages::Pages>();
    }
}
