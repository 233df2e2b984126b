//! Draws the sky, the air, precipitation, lightning and water.

mod adoption;
mod air;
mod cameras;
mod daylight;
mod gpu;
mod lights;
mod memory;
mod passes;
mod scene;
mod shelter;
mod water;

use bevy::{
    camera::{Exposure, Hdr},
    core_pipeline::prepass::DepthPrepass,
    prelude::*,
    render::RenderApp,
};
use playfield_core::prelude::*;
use playfield_surface::SurfacePlugin;

pub use lights::SkyLight;

use crate::{Outlook, WeatherSystems, settings::is_within_limits};

/// Gives each [`SkyCamera`] a sun, a sky, clouds and haze that follow `Ambience`. On its own it
/// draws a fair day; [`WeatherPlugin`](crate::WeatherPlugin) adds it and steers it.
///
/// Add it after `DefaultPlugins`. Without a renderer it does nothing.
pub struct SkyPlugin;

impl Plugin for SkyPlugin {
    fn build(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        app.require_plugin(SurfacePlugin)
            .add_settings::<WeatherLook>("weather_look")
            .init_resource::<Outlook>()
            .init_resource::<WorldEdge>()
            .init_resource::<Shown>()
            .add_plugins((
                gpu::plugin,
                cameras::plugin,
                daylight::plugin,
                lights::plugin,
                air::plugin,
                scene::plugin,
                memory::plugin,
                passes::plugin,
            ))
            .add_systems(
                RunFixedMainLoop,
                show.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                    .after(WeatherSystems::Show),
            );
    }

    fn finish(&self, app: &mut App) {
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            passes::follow_bevys_sky(render_app);
        }
    }
}

/// The drawing half of `WeatherPlugin`.
pub(crate) fn add_weather(app: &mut App) {
    if app.get_sub_app(RenderApp).is_some() {
        app.require_plugin(SkyPlugin)
            .add_plugins((adoption::plugin, shelter::plugin, water::plugin))
            .add_systems(Update, cameras::listen);
    }
}

/// A camera that sees the sky. Its `Exposure`, its ambient light and its environment map are set
/// for it. Under a [`WeatherPlugin`](crate::WeatherPlugin), every 3D camera becomes one.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
#[require(Camera3d, Hdr, DepthPrepass, Exposure)]
pub struct SkyCamera;

/// Keeps the weather from taking over this camera or `DirectionalLight`.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
pub struct NoWeather;

/// Tells the weather that this camera is in water of the game's own. Within a
/// [`Water`](crate::Water) it knows already.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct Submerged {
    /// The Y of the surface.
    pub level: f32,
    /// As [`Water::colour`](crate::Water::colour).
    pub colour: Color,
    /// As [`Water::clarity`](crate::Water::clarity).
    pub clarity: f32,
}

/// How many metres from the camera the loaded world ends, if it does. Things fade into the sky there.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq)]
pub struct WorldEdge(pub Option<f32>);

/// The settings `weather_look`, which are each player's own.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct WeatherLook {
    /// Brightens or darkens the picture at every hour.
    #[reflect(@Limits(-5.0, 5.0), @Unit("stops"))]
    pub brightness: f32,
    /// The exposure at night. Lower it for lamps of real-world strength; the moon stays as it looks.
    #[reflect(@Limits(0.0, 14.0), @Unit("EV100"))]
    pub night_exposure: f32,
    /// Drops round each camera in the heaviest rain.
    #[reflect(@Limits(0.0, 2_000_000.0))]
    pub drops: u32,
    /// How far from the camera drops are drawn. Haze stands in for the rest.
    #[reflect(@Limits(5.0, 200.0), @Unit("m"))]
    pub drop_reach: f32,
    /// The clouds' sharpness. Their cost grows with its square.
    #[reflect(@Limits(0.25, 2.0))]
    pub cloud_detail: f32,
    /// Whether puddles and wet ground mirror the scene, as well as the sky.
    pub reflections: bool,
    /// How bright lightning is.
    #[reflect(@Limits(0.0, 1.0))]
    pub flash: f32,
    /// Keeps lightning to three flashes a second, as WCAG 2.3.1 asks.
    pub limit_flashes: bool,
}

impl Default for WeatherLook {
    fn default() -> Self {
        Self {
            brightness: 0.0,
            night_exposure: Exposure::EV100_BLENDER,
            drops: 150_000,
            drop_reach: 28.0,
            cloud_detail: 1.0,
            reflections: true,
            flash: 1.0,
            limit_flashes: true,
        }
    }
}

/// What this frame draws: the weather if it is on, or else a fair day, and the last good look.
#[derive(Resource, Default)]
struct Shown {
    outlook: Outlook,
    look: WeatherLook,
    /// The brightness of lightning.
    flash: f32,
}

fn show(
    mut shown: ResMut<Shown>,
    mut look: ResMut<WeatherLook>,
    outlook: Res<Outlook>,
    (time, real_time): (Res<Time<Virtual>>, Res<Time<Real>>),
    mut limiter: Local<crate::FlashLimiter>,
    fair: Local<Outlook>,
) {
    if look.is_changed() {
        match is_within_limits(&*look) {
            true => shown.look = look.clone(),
            false => *look = shown.look.clone(),
        }
    }
    shown.outlook = match outlook.is_enabled {
        true => outlook.clone(),
        false => Outlook {
            drift: fair.sea_wind.as_dvec2() * time.elapsed_secs_f64(),
            ..fair.clone()
        },
    };
    let wanted = (shown.outlook.strike).map_or(0.0, |it| it.brightness(outlook.seconds));
    let limited = limiter.limit(wanted, real_time.elapsed_secs_f64());
    shown.flash = shown.look.flash
        * if shown.look.limit_flashes {
            limited
        } else {
            wanted
        };
}
