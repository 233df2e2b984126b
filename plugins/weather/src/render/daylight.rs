//! How much light there is.
//!
//! Real nights are a million times darker than noon. Here they are lit to suit Bevy's default
//! exposure, for which games choose their lamps.

use bevy::{
    camera::Exposure,
    light::light_consts::lux,
    pbr::decal::clustered::clustered_decals_are_usable,
    prelude::*,
    render::renderer::{RenderAdapter, RenderDevice},
};
use playfield_core::prelude::*;

use super::{Shown, cameras::MainCamera};

const NIGHT_EXPOSURE: f32 = Exposure::EV100_BLENDER;
/// The exposure under a clear sky, by the sun's elevation.
const EXPOSURES: &[(f32, f32)] = &[
    (-2.5, NIGHT_EXPOSURE),
    (0.0, 10.7),
    (5.0, 12.1),
    (12.0, 13.0),
    (30.0, 13.7),
];
/// Stops by which a sun below the horizon is brightened, so that twilight fades into that night.
const TWILIGHT: &[(f32, f32)] = &[
    (-18.0, 3.0),
    (-9.0, 6.0),
    (-6.0, 4.2),
    (-2.5, 1.0),
    (0.0, 0.0),
];
const FULL_MOON_LUX: f32 = 520.0;
pub(super) const MOONLIGHT: Vec3 = Vec3::new(0.62, 0.78, 1.0);
/// The sun's elevation at which the moon takes over.
const CHANGEOVER: f32 = -5.0;
/// The air's optical depth straight up, for red, green and blue.
const AIR_DEPTH: Vec3 = Vec3::new(0.06, 0.13, 0.28);
/// Half the width of the ground that clouds shade, in metres. Beyond it the pattern repeats.
const SHADE_REACH: f32 = 2048.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Daylight>().add_systems(Update, measure);
}

/// Light is in the units of `exposure`, unless it is in lux.
#[derive(Resource, Default, Clone)]
pub(super) struct Daylight {
    pub exposure: Exposure,
    /// What `weather_look.brightness` multiplies the picture by.
    pub gain: f32,
    /// From 0 by day to 1 once twilight has faded.
    pub night: f32,
    /// From 0 while the sun shows between clouds to 1 under a closed deck.
    pub overcast: f32,
    pub to_sun: Vec3,
    pub sunlight: Vec3,
    pub to_key: Vec3,
    pub key_on_ground: Vec3,
    pub key_on_clouds: Vec3,
    /// What the lights are dimmed by, on a GPU where they cannot carry the clouds' shade.
    pub dimming: f32,

    pub world_from_shade: Transform,
    pub sun_lux: f32,
    pub moon_lux: f32,
}

fn along(points: &[(f32, f32)], at: f32) -> f32 {
    let next = points
        .partition_point(|it| it.0 < at)
        .clamp(1, points.len() - 1);
    let ((start, from), (end, to)) = (points[next - 1], points[next]);
    from.lerp(to, f32::inverse_lerp(start, end, at).clamp(0.0, 1.0))
}

/// Eases from 0 at `start` to 1 at `end`, which may be the lower.
pub(super) fn ramp(start: f32, end: f32, at: f32) -> f32 {
    SmoothStepCurve.sample_clamped(f32::inverse_lerp(start, end, at))
}

/// What the air leaves of light from `elevation` degrees, by Kasten's formula for its mass.
pub(super) fn through_air(elevation: f32) -> Vec3 {
    let above = elevation.max(0.0);
    let mass = (above.to_radians().sin() + 0.15 * (above + 3.885).powf(-1.253)).recip();
    (-AIR_DEPTH * mass).exp() * ramp(-0.8, 0.2, elevation)
}

pub(super) fn measure(
    mut daylight: ResMut<Daylight>,
    (shown, ambience): (Res<Shown>, Res<Ambience>),
    camera: MainCamera,
    (device, adapter): (Res<RenderDevice>, Res<RenderAdapter>),
) {
    let (air, heavens, sun) = (
        &shown.outlook.conditions,
        &shown.outlook.heavens,
        ambience.sun_elevation,
    );
    if !(sun + ambience.sun_azimuth).is_finite() {
        return;
    }
    let overcast = ramp(0.5, 0.85, air.cloud);
    // The eye makes up for most of a grey noon, and for little of a storm or a grey dusk.
    let grey = overcast * (0.5 + ramp(2.0, 25.0, sun) * (0.9 - 0.4 * air.gloom));
    let reference = (along(EXPOSURES, sun) - grey).max(NIGHT_EXPOSURE);
    let night = ramp(-1.0, -8.0, sun);
    // The sky dims as the exposure opens further, so that only lamps look any different.
    let opening = (shown.look.night_exposure - NIGHT_EXPOSURE) * ramp(4.0, -6.0, sun);
    let exposure = Exposure {
        ev100: reference + opening - shown.look.brightness,
    };
    let sun_lux =
        lux::RAW_SUNLIGHT * (along(TWILIGHT, sun) + opening).exp2() * ramp(-18.0, -12.0, sun);
    let moon_lux = FULL_MOON_LUX
        * opening.exp2()
        * heavens.moon_phase.powf(1.3)
        * ramp(CHANGEOVER, -10.0, sun);

    let plain_sun = Vec3::splat(lux::RAW_SUNLIGHT * opening.exp2() * exposure.exposure());
    let (to_key, light) = match sun > CHANGEOVER {
        true => (ambience.to_sun(), plain_sun),
        false => (heavens.moon, MOONLIGHT * moon_lux * exposure.exposure()),
    };
    let elevation = to_key.y.clamp(-1.0, 1.0).asin().to_degrees();
    let eye = camera.position().unwrap_or_default();
    *daylight = Daylight {
        exposure,
        gain: shown.look.brightness.exp2(),
        night,
        overcast,
        to_sun: *ambience.to_sun(),
        sunlight: plain_sun * through_air(sun),
        to_key: *to_key,
        key_on_ground: light * through_air(elevation),
        // Clouds keep the sun after the ground has lost it.
        key_on_clouds: light
            * through_air(elevation.max(elevation * 0.5 + 2.0))
            * ramp(CHANGEOVER, 3.0, elevation)
            * 0.8_f32.lerp(1.0, ramp(0.0, 10.0, elevation)),
        dimming: match clustered_decals_are_usable(&device, &adapter) {
            true => 1.0,
            false => ((1.0 - overcast) * (1.0 - air.fog)).max(0.01),
        },

        // Seen from a low light, the ground is a thin strip.
        world_from_shade: Transform::from_translation(eye)
            .looking_to(-to_key, Dir3::Y)
            .with_scale(Vec3::new(1.0, to_key.y.max(0.2), 1.0) * SHADE_REACH),
        sun_lux,
        moon_lux,
    };
}
