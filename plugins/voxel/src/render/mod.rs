//! Draws a [`VoxelWorld`] with Bevy's PBR, so that its lights, shadows, fog, TAA and atmosphere
//! apply, as do the hooks of `playfield_surface`.

mod clusters;
mod culling;
mod drawing;
mod far;
mod grids;
mod handover;
mod icon;
mod material;
mod meshing;
mod models;
mod pages;
mod palette;
mod sight;
mod tiles;

use bevy::{asset::embedded_asset, prelude::*, render::RenderApp, shader::load_shader_library};
use playfield_core::prelude::*;
use playfield_surface::{SurfaceMaterialPlugin, SurfacePlugin};

pub use clusters::gpu_bytes;
pub use handover::Handover;
pub use icon::block_icon;
pub use models::{BlockModels, block_mesh};
pub use palette::LookSettings;
pub use tiles::{TileError, TileSet};

use crate::{Blocks, Pass, VoxelWorld};

/// Marks an entity that draws terrain. Observe it to add, say, `RenderLayers`.
#[derive(Component, Debug, Clone, Copy)]
pub struct VoxelMesh {
    /// The pass that it draws.
    pub pass: Pass,
}

/// Draws the world of a [`VoxelPlugin`](crate::VoxelPlugin). Add it after `DefaultPlugins`; without
/// a renderer it does nothing.
///
/// It loads the blocks' tiles itself, and for a bad one logs why and draws a plain colour. To
/// handle that error yourself, or to embed tiles, insert a [`TileSet`].
pub struct VoxelRenderPlugin;

impl Plugin for VoxelRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<BlockModels>()
            .add_plugins(grids::plugin);
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "shaders/faces.wgsl");
        load_shader_library!(app, "shaders/far_faces.wgsl");
        load_shader_library!(app, "shaders/far_land.wgsl");
        load_shader_library!(app, "shaders/handover.wgsl");
        load_shader_library!(app, "shaders/patches.wgsl");
        load_shader_library!(app, "shaders/placing.wgsl");
        load_shader_library!(app, "shaders/quads.wgsl");
        load_shader_library!(app, "shaders/sight.wgsl");
        load_shader_library!(app, "shaders/visibility.wgsl");
        embedded_asset!(app, "shaders/cull.wgsl");
        embedded_asset!(app, "shaders/depth_tiles.wgsl");
        embedded_asset!(app, "shaders/far_build.wgsl");
        embedded_asset!(app, "shaders/occluders.wgsl");
        embedded_asset!(app, "shaders/terrain.wgsl");
        app.require_plugin(SurfacePlugin)
            .add_settings::<LookSettings>("voxel.look")
            .add_plugins(SurfaceMaterialPlugin::<material::TerrainMaterial>::default())
            .init_resource::<pages::Pages>()
            .add_plugins((palette::plugin, meshing::plugin, handover::plugin))
            .add_plugins((culling::plugin, far::plugin, drawing::plugin));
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
        world.init_resource::<palette::Palette>();
        app.sub_app_mut(RenderApp)
            .init_resource::<drawing::Substitutes>();
    }
}
