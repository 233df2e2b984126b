//! Grass, shrubs, trees and forests, moved by the wind of `Ambience` and trampled by actors.

mod forest;
mod grass;
mod plants;
mod render;
mod sway;
mod trample;

use bevy::{prelude::*, render::RenderApp};
use playfield_core::prelude::*;
use playfield_surface::SurfacePlugin;

use crate::numbers::within;

pub use forest::{Forest, ForestLook, PlantBand, PlantKind, Planting};
pub use grass::{Grass, GrassGround};
pub use plants::Species;
pub use sway::Sways;
pub use trample::Tramples;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{
        FoliagePlugin, FoliageSettings, Forest, ForestLook, Grass, GrassGround, PlantBand,
        PlantKind, Species, Sways, Tramples,
    };
}

/// Draws each [`Forest`] and [`Grass`], and moves them and whatever [`Sways`].
pub struct FoliagePlugin;

impl Plugin for FoliagePlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SurfacePlugin)
            .add_settings::<FoliageSettings>("foliage.drawing")
            .add_component_settings::<ForestLook>("foliage.forest")
            .add_component_settings::<Grass>("foliage.grass")
            .add_component_settings::<Sways>("foliage.sways")
            .add_component_settings::<Tramples>("foliage.tramples");
        if app.get_sub_app(RenderApp).is_some() {
            app.add_plugins((trample::plugin, sway::plugin, render::plugin));
        }
    }

    fn finish(&self, app: &mut App) {
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render::finish(render_app);
        }
    }
}

/// What all forests and grass share.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct FoliageSettings {
    /// Leaves out the triangles that face away, cover no pixel or lie behind other foliage.
    pub skip_hidden: bool,
    /// The most triangles in a frame, in all views together. Each takes 12 bytes.
    #[reflect(@Limits(1000.0, 1e7))]
    pub max_triangles: u32,
}

impl Default for FoliageSettings {
    fn default() -> Self {
        Self {
            skip_hidden: true,
            max_triangles: 6_000_000,
        }
    }
}

/// What culling left of all forests and grass a few frames ago, summed over cameras and shadows.
///
/// Insert it to have it kept up to date.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct FoliageDrawn {
    /// Plants and tufts in view. One that is between two bands counts twice.
    pub plants: u32,
    /// Triangles left to draw.
    pub triangles: u32,
}

/// A number from `least` up to `greatest`.
fn between(rng: &mut Rng, least: f32, greatest: f32) -> f32 {
    least.lerp(greatest, rng.unit())
}
