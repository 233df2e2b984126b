//! Gathers, for each camera, all that the weather's passes need to know.

use std::f32::consts::PI;

use bevy::{
    light::GeneratedEnvironmentMapLight,
    math::DVec3,
    prelude::*,
    render::{
        extract_component::{ExtractComponent, ExtractComponentPlugin},
        render_resource::ShaderType,
        renderer::RenderAdapterInfo,
    },
};
use playfield_core::prelude::*;

use super::{
    Shown, Submerged, WorldEdge,
    air::{Fog, NeedsBackdrop},
    cameras::is_software,
    daylight::{Daylight, ramp},
    lights::Shades,
};
use crate::{Strike, Water, WaterSurfaces, plugin::ground_of};

const MAX_LAMPS: usize = 16;
/// Every noise of the clouds repeats within this many metres.
const CLOUD_PERIOD: f64 = 48_000.0;
/// Clouds ride a stronger wind than the ground has.
const WIND_ALOFT: f64 = 3.0;
/// How fast clouds change their shapes, in metres a second.
const CHURN: f64 = 2.0;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(ExtractComponentPlugin::<SkyView>::default())
        .add_systems(Last, gather);
}

/// `Lamp` in `scene.wgsl`.
#[derive(ShaderType, Default, Clone, Copy)]
struct Lamp {
    offset: Vec3,
    range: f32,
    light: Vec3,
    outer_cosine: f32,
    aim: Vec3,
    inner_cosine: f32,
}

/// `Scene` in `scene.wgsl`. The render world fills in what depends on its last frame.
#[derive(ShaderType, Default, Clone)]
pub(super) struct Scene {
    pub clip_from_view: Mat4,
    world_from_shade: Mat4,
    world_from_stars: Mat3,
    fog: Fog,

    to_sun: Vec3,
    night: f32,
    sunlight: Vec3,
    sky_gain: f32,
    to_moon: Vec3,
    moon_phase: f32,
    pub to_key: Vec3,
    pollution: f32,
    key_on_ground: Vec3,
    pub stars: f32,
    key_on_clouds: Vec3,
    overcast: f32,

    pub cloud_drift: Vec3,
    pub cloud_cover: f32,
    pub cloud_base: f32,
    cloud_depth: f32,
    pub gloom: f32,
    pub cloud_slice: u32,

    bolt_foot: Vec3,
    pub flash: f32,

    wind: Vec3,
    seconds: f32,
    pub camera_step: Vec3,
    time_step: f32,
    rain: f32,
    pub raindrops: u32,
    pub flakes: u32,
    pub drop_reach: f32,
    pub scatter: u32,
    pub indoors: f32,

    /// 0 above water.
    pub water_clarity: f32,
    water_level: f32,
    water_colour: Vec3,
    pub lamp_count: u32,
    lamps: [Lamp; MAX_LAMPS],
}

#[derive(Component, ExtractComponent, Default, Clone)]
pub(super) struct SkyView {
    pub scene: Scene,
    pub surroundings: AssetId<Image>,
    pub shade: AssetId<Image>,
    pub strike: Option<Strike>,
    pub drop_capacity: u32,
    /// Texels of the cloud map for each row of the picture.
    pub cloud_detail: f32,
    pub is_weather: bool,
    pub needs_backdrop: bool,
    /// Whether wet ground mirrors the scene.
    pub reflects: bool,
}

type Lamps<'w, 's> = Query<
    'w,
    's,
    (
        AnyOf<(&'static PointLight, &'static SpotLight)>,
        &'static GlobalTransform,
        &'static InheritedVisibility,
    ),
>;

/// The lamps that look brightest from `eye`.
fn brightest(lamps: &Lamps, eye: Vec3, exposure: f32) -> Vec<Lamp> {
    let shining = lamps.iter().filter(|it| it.2.get());
    let described = shining.filter_map(|(kind, place, _)| {
        let (colour, lumens, range, cone) = match kind {
            (Some(it), _) => (it.color, it.intensity, it.range, [-3.0, -2.0]),
            (_, Some(it)) => (
                it.color,
                it.intensity,
                it.range,
                [it.outer_angle.cos(), it.inner_angle.cos()],
            ),
            _ => return None,
        };
        Some(Lamp {
            offset: place.translation() - eye,
            range,
            // Bevy spreads a spot light's lumens over the whole sphere too.
            light: colour.to_linear().to_vec3() * lumens / (4.0 * PI) * exposure,
            outer_cosine: cone[0],
            aim: place.forward().into(),
            inner_cosine: cone[1].max(cone[0] + 1e-3),
        })
    });
    let weight = |it: &Lamp| it.light.element_sum() / (25.0 + it.offset.length_squared());
    let mut found: Vec<_> = described
        .filter(|it| weight(it).is_normal() && it.range > 0.0)
        .collect();
    if found.len() > MAX_LAMPS {
        found.select_nth_unstable_by(MAX_LAMPS, |one, other| {
            weight(other).total_cmp(&weight(one))
        });
        // The faintest fade out, so that no halo appears at once.
        let first_left_out = weight(&found[MAX_LAMPS]);
        found.truncate(MAX_LAMPS);
        for lamp in &mut found {
            lamp.light *= ramp(first_left_out, first_left_out * 1.5, weight(lamp)).max(0.001);
        }
    }
    found
}

/// From 0 in the open or under a tree to 1 well inside a building or a cave.
fn enclosure(obstacles: &Obstacles, eye: Vec3) -> f32 {
    let spots = (0..25_u8)
        .map(|at| eye + Vec3::new(f32::from(at % 5) - 2.0, 0.0, f32::from(at / 5) - 2.0) * 1.5);
    let covered = spots.filter(|&it| obstacles.height_at(it).is_some_and(|top| top > eye.y));
    ramp(18.0, 25.0, covered.count() as f32)
}

fn gather(
    mut cameras: Query<(
        &mut SkyView,
        &GlobalTransform,
        &GeneratedEnvironmentMapLight,
        Option<&Submerged>,
    )>,
    (shown, daylight, edge, backdrop): (
        Res<Shown>,
        Res<Daylight>,
        Res<WorldEdge>,
        Res<NeedsBackdrop>,
    ),
    (lamps, obstacles, shades): (Lamps, Res<Obstacles>, Res<Shades>),
    (surfaces, waters): (WaterSurfaces, Query<&Water>),
    (time, real_time, adapter): (Res<Time<Virtual>>, Res<Time<Real>>, Res<RenderAdapterInfo>),
) {
    let Shown {
        outlook,
        look,
        flash,
    } = &*shown;
    let air = &outlook.conditions;
    let aloft = -outlook.drift * WIND_ALOFT;
    let cloud_drift =
        (DVec3::new(aloft.x, -outlook.seconds * CHURN, aloft.y) % CLOUD_PERIOD).as_vec3();
    let moonshine = outlook.heavens.moon_phase * ramp(0.0, 0.2, outlook.heavens.moon.y);

    for (mut view, place, surroundings, told) in &mut cameras {
        let eye = place.translation();
        let surface = surfaces.surface_at(eye).filter(|it| it.1 > eye.y);
        let within = surface.and_then(|(entity, level)| {
            let &Water {
                colour, clarity, ..
            } = waters.get(entity).ok()?;
            Some(Submerged {
                level,
                colour,
                clarity,
            })
        });
        let submerged = within.or(told.copied());
        let falling = if submerged.is_some() {
            0.0
        } else {
            look.drops as f32
        };
        let raindrops = (falling * air.rain) as u32;

        let is_misty = submerged.is_none() && air.fog + air.rain + air.snowfall > 0.0;
        let lamps = if is_misty {
            brightest(&lamps, eye, daylight.exposure.exposure())
        } else {
            Vec::new()
        };
        // Water covers what is in it, so look for a roof from its surface.
        let enclosure = enclosure(
            &obstacles,
            submerged.map_or(eye, |it| eye.with_y(it.level + 1.0)),
        );
        let most = real_time.delta_secs() * 1.5;
        let indoors = view.scene.indoors + (enclosure - view.scene.indoors).clamp(-most, most);

        let scene = Scene {
            world_from_shade: daylight.world_from_shade.to_matrix(),
            world_from_stars: outlook.heavens.world_from_stars,
            fog: Fog::new(outlook, *edge),
            to_sun: daylight.to_sun,
            night: daylight.night * daylight.gain,
            sunlight: daylight.sunlight,
            sky_gain: daylight.dimming.recip(),
            to_moon: *outlook.heavens.moon,
            moon_phase: outlook.heavens.moon_phase,
            to_key: daylight.to_key,
            pollution: outlook.light_pollution,
            key_on_ground: daylight.key_on_ground,
            stars: ramp(-0.05, -0.22, daylight.to_sun.y)
                * (1.0 - 0.45 * moonshine)
                * (1.0 - 0.85 * outlook.light_pollution)
                * (1.0 - daylight.overcast),
            key_on_clouds: daylight.key_on_clouds,
            overcast: daylight.overcast,
            cloud_drift,
            cloud_cover: air.cloud,
            cloud_base: outlook.ground_level + 1300.0_f32.lerp(900.0, daylight.overcast)
                - 350.0 * air.gloom,
            cloud_depth: 1100.0,
            gloom: air.gloom,
            bolt_foot: (outlook.strike)
                .map_or(Vec3::ZERO, |it| ground_of(&it, eye, outlook, &obstacles)),
            flash: *flash,
            wind: outlook.wind,
            seconds: time.elapsed_secs_wrapped(),
            time_step: time.delta_secs(),
            rain: air.rain,
            raindrops,
            flakes: ((falling * air.snowfall) as u32).min(look.drops - raindrops),
            drop_reach: look.drop_reach,
            indoors,
            water_clarity: submerged.map_or(0.0, |it| it.clarity),
            water_level: submerged.map_or(0.0, |it| it.level),
            water_colour: submerged.map_or(Vec3::ZERO, |it| it.colour.to_linear().to_vec3()),
            lamp_count: lamps.len() as u32,
            lamps: std::array::from_fn(|at| lamps.get(at).copied().unwrap_or_default()),
            ..default()
        };
        *view = SkyView {
            scene,
            surroundings: surroundings.environment_map.id(),
            shade: shades.clouds.id(),
            strike: outlook.strike,
            drop_capacity: look.drops,
            cloud_detail: look.cloud_detail * if is_software(&adapter) { 1.0 } else { 1.5 },
            is_weather: outlook.is_enabled,
            needs_backdrop: backdrop.0,
            reflects: look.reflections
                && outlook.wetness + outlook.puddles > 0.0
                && submerged.is_none(),
        };
    }
}
