//! Procedural surfaces with wear, chamfers and baked occlusion, and a check of albedo.

mod albedo;
pub(crate) mod bake;
mod bvh;
pub(crate) mod chamfer;
mod finish;
mod procedural;
pub(crate) mod shell;

use bevy::prelude::*;
use playfield_core::PluginAppExt;
use playfield_surface::SurfacePlugin;

use crate::numbers::within;

pub use albedo::AlbedoCheck;
pub use bake::BakedShade;
pub use chamfer::ChamferedBox;
pub(crate) use finish::KeepsItsMesh;
pub use finish::MeshFinish;
pub use procedural::{ProceduralSurface, Substance, Wear};
pub use shell::MeshFinishError;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{
        AlbedoCheck, ChamferedBox, MaterialsPlugin, MeshFinish, ProceduralSurface, Substance, Wear,
    };
}

/// Draws [`ProceduralSurface`], carries out [`MeshFinish`], and offers [`AlbedoCheck`].
pub struct MaterialsPlugin;

impl Plugin for MaterialsPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SurfacePlugin).add_plugins((
            procedural::plugin,
            finish::plugin,
            albedo::plugin,
        ));
    }
}
