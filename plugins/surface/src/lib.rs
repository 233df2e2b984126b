//! One extension of Bevy's PBR material, with ordered WGSL hooks that shade every surface alike:
//! voxel terrain, and any mesh with a `StandardMaterial`.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_surface::prelude::*;
//!
//! const DAMP: &str = "
//!     #import bevy_pbr::pbr_types::PbrInput
//!     #import playfield_surface::facts::{facts, is_sheltered}
//!
//!     fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
//!         var wet = surface;
//!         if !is_sheltered(surface.world_position.xyz + surface.world_normal * 0.1) {
//!             wet.material.perceptual_roughness *= 1.0 - 0.7 * facts.wetness;
//!         }
//!         return wet;
//!     }";
//!
//! App::new()
//!     .add_plugins(DefaultPlugins)
//!     .add_surface_hook(SurfaceHook::new("damp", DAMP, &[HookStage::Material]))
//!     .run();
//! ```

mod adopt;
mod choices;
mod facts;
mod hooks;
mod material;
mod memory;
mod mesh_obstacles;
mod rasterise;
mod writes;

use bevy::{
    asset::{AssetEventSystems, embedded_asset},
    prelude::*,
    render::RenderApp,
    shader::load_shader_library,
};
use playfield_core::prelude::*;

pub use adopt::NoSurfaceHooks;
pub use choices::HookChoice;
pub use facts::FACTS;
pub use hooks::{HookStage, SurfaceAppExt, SurfaceHook, SurfaceHooks};
pub use material::{
    HasSurface, Surface, SurfaceMaterial, SurfaceMaterialPlugin, build_vertices_in_shader,
};
pub use memory::HookMemory;
pub use mesh_obstacles::{MeshObstaclesPlugin, NotAnObstacle, triangles_of};
pub use writes::BufferWrites;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        HookChoice, HookStage, MeshObstaclesPlugin, NoSurfaceHooks, NotAnObstacle, SurfaceAppExt,
        SurfaceHook, SurfaceHooks, SurfacePlugin,
    };
}

/// Where the work of [`SurfacePlugin`] runs, in `PostUpdate` and in this order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SurfaceSystems {
    /// Hands each [`HookChoice`] down to its meshes.
    Choose,
    /// Compiles the hooks that are on, and gives meshes their hooked materials.
    Apply,
}

/// Runs the hooks in [`SurfaceHooks`], and keeps `Ambience` and `Obstacles` on the GPU for them.
///
/// Add it after `DefaultPlugins`. Without a renderer it does nothing, and while no hook is on it
/// leaves standard materials alone.
pub struct SurfacePlugin;

impl Plugin for SurfacePlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .init_resource::<SurfaceHooks>()
            .configure_sets(
                PostUpdate,
                (SurfaceSystems::Choose, SurfaceSystems::Apply)
                    .chain()
                    .before(AssetEventSystems),
            );
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "shaders/chosen.wgsl");
        load_shader_library!(app, "shaders/facts.wgsl");
        load_shader_library!(app, "shaders/glow.wgsl");
        load_shader_library!(app, "shaders/liquid.wgsl");
        load_shader_library!(app, "shaders/shading.wgsl");
        embedded_asset!(app, "shaders/standard.wgsl");
        embedded_asset!(app, "shaders/standard_prepass.wgsl");
        app.add_plugins((writes::plugin, facts::plugin, hooks::plugin, adopt::plugin))
            .add_plugins(SurfaceMaterialPlugin::<SurfaceMaterial>::default());
    }
}
