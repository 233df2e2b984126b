//! The weather's sky and Bevy's camera effects, set up for a scene out of doors.

use bevy::{
    anti_alias::{
        contrast_adaptive_sharpening::ContrastAdaptiveSharpening, taa::TemporalAntiAliasing,
    },
    core_pipeline::tonemapping::Tonemapping,
    light::ShadowFilteringMethod,
    post_process::bloom::Bloom,
    prelude::*,
    render::view::ColorGrading,
};

use crate::prelude::*;

/// Gives a scene with an [`OutdoorCamera`] a sun and a sky that follow `Ambience`, and tells that
/// sky where a voxel world ends and when a camera is in its water.
pub struct DaylightPlugin;

impl Plugin for DaylightPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin).require_plugin(SkyPlugin);
        #[cfg(feature = "voxel")]
        app.add_plugins(crate::voxel_sky::plugin);
    }
}

/// A [`SkyCamera`] with soft shadows, bloom and temporal anti-aliasing.
#[derive(Component, Debug, Default, Clone, Copy)]
#[require(
    SkyCamera,
    Msaa::Off,
    TemporalAntiAliasing,
    ShadowFilteringMethod::Temporal,
    Tonemapping::TonyMcMapface,
    ColorGrading = grading(),
    ContrastAdaptiveSharpening,
    Bloom::NATURAL,
)]
pub struct OutdoorCamera;

/// The tone mapper alone leaves a sunny day rather grey.
fn grading() -> ColorGrading {
    let mut grading = ColorGrading::default();
    grading.global.post_saturation = 1.12;
    grading
}
