//! Bevy's sun, atmosphere and camera effects, set up for a scene out of doors.

use bevy::{
    anti_alias::{
        contrast_adaptive_sharpening::ContrastAdaptiveSharpening, taa::TemporalAntiAliasing,
    },
    camera::Exposure,
    core_pipeline::tonemapping::Tonemapping,
    ecs::system::SystemParam,
    light::{
        Atmosphere, AtmosphereEnvironmentMapLight, CascadeShadowConfigBuilder,
        ShadowFilteringMethod, atmosphere::ScatteringMedium, light_consts::lux,
    },
    pbr::AtmosphereSettings,
    post_process::bloom::Bloom,
    prelude::*,
    render::{renderer::RenderAdapterInfo, view::ColorGrading},
};

use crate::{horizon, prelude::*};

/// The first release of Mesa's software driver that is known to survive Bevy's atmosphere.
const FIRST_SAFE_MESA: u32 = 25;
/// The colour of the horizon by day and at sunset, as the camera's exposure shows it.
const HAZE: LinearRgba = LinearRgba::rgb(0.62, 0.98, 1.55);
const DUSK_HAZE: LinearRgba = LinearRgba::rgb(0.5, 0.33, 0.3);
/// The sky overhead where the atmosphere cannot be drawn.
const PLAIN_SKY: LinearRgba = LinearRgba::rgb(0.16, 0.36, 0.9);
/// Where haze is complete when no voxel world sets the distance.
const HAZE_DISTANCE: f32 = 2000.0;

/// Gives a scene with an [`OutdoorCamera`] a sun and a sky that follow `Ambience`.
pub struct DaylightPlugin;

impl Plugin for DaylightPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin).add_systems(
            Update,
            (
                equip_cameras,
                horizon::spawn,
                aim_sun,
                tint_haze,
                horizon::follow_camera,
            )
                .chain()
                .run_if(resource_exists::<RenderAdapterInfo>),
        );
    }
}

/// A camera with sun shadows, a sky, haze, bloom and temporal anti-aliasing.
///
/// In a voxel world the haze closes at the view distance. On software drivers that crash on Bevy's
/// atmosphere, the sky is a plain gradient.
#[derive(Component, Debug, Default, Clone, Copy)]
#[require(
    Camera3d,
    Msaa::Off,
    TemporalAntiAliasing,
    ShadowFilteringMethod::Temporal,
    Exposure { ev100: 13.3 },
    Tonemapping::TonyMcMapface,
    ColorGrading = grading(),
    ContrastAdaptiveSharpening,
    Bloom::NATURAL,
    DistanceFog,
)]
pub struct OutdoorCamera;

#[derive(Component)]
struct Sun;

/// The tone mapper alone leaves a sunny day rather grey.
fn grading() -> ColorGrading {
    let mut grading = ColorGrading::default();
    grading.global.post_saturation = 1.12;
    grading
}

fn supports_atmosphere(adapter: &wgpu::AdapterInfo) -> bool {
    let release = (adapter.driver_info.strip_prefix("Mesa "))
        .and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    adapter.device_type != wgpu::DeviceType::Cpu || release.is_none_or(|it| it >= FIRST_SAFE_MESA)
}

fn equip_cameras(
    cameras: Query<Entity, Added<OutdoorCamera>>,
    suns: Query<(), With<Sun>>,
    adapter: Res<RenderAdapterInfo>,
    mut media: ResMut<Assets<ScatteringMedium>>,
    mut commands: Commands,
) {
    if cameras.is_empty() {
        return;
    }
    let atmospheric = supports_atmosphere(&adapter);
    for camera in &cameras {
        let mut camera = commands.entity(camera);
        let sky_light = AtmosphereEnvironmentMapLight {
            intensity: 1.6,
            size: UVec2::splat(64),
            ..default()
        };
        match atmospheric {
            true => camera.insert((AtmosphereSettings::default(), sky_light)),
            false => camera.insert(AmbientLight::default()),
        };
    }
    if suns.is_empty() {
        let light = DirectionalLight {
            shadow_maps_enabled: true,
            ..default()
        };
        let cascades = CascadeShadowConfigBuilder {
            num_cascades: 3,
            first_cascade_far_bound: 24.0,
            maximum_distance: 220.0,
            ..default()
        };
        commands.spawn((Sun, Name::new("Sun"), light, cascades.build()));
        if atmospheric {
            commands.spawn((
                Name::new("Atmosphere"),
                Atmosphere::earth(media.add(ScatteringMedium::default())),
            ));
        }
    }
}

/// From 0 at night to 1 by day.
fn daylight(ambience: &Ambience) -> f32 {
    ((ambience.sun_elevation + 4.0) / 24.0).clamp(0.0, 1.0)
}

fn aim_sun(
    sun: Single<(&mut Transform, &mut DirectionalLight), With<Sun>>,
    ambience: Res<Ambience>,
    adapter: Res<RenderAdapterInfo>,
) {
    let (mut transform, mut light) = sun.into_inner();
    transform.set_if_neq(Transform::default().looking_to(-ambience.to_sun(), Dir3::Y));
    // The atmosphere dims and reddens the sun by itself.
    let dimming = if supports_atmosphere(&adapter) {
        1.0
    } else {
        0.7 * daylight(&ambience)
    };
    light.illuminance = lux::RAW_SUNLIGHT * dimming;
}

/// Finds where the loaded voxel world ends.
#[cfg(feature = "voxel")]
#[derive(SystemParam)]
struct WorldEdge<'w, 's> {
    anchors: Query<'w, 's, &'static VoxelAnchor>,
    granted: Option<Res<'w, crate::voxel::net::GrantedView>>,
    streaming: Option<Res<'w, StreamingSettings>>,
}

#[cfg(feature = "voxel")]
impl WorldEdge<'_, '_> {
    fn distance_from(&self, camera: Entity) -> Option<f32> {
        let columns = (self.granted.as_ref().map(|it| it.0))
            .or_else(|| self.anchors.get(camera).ok()?.radius)
            .or_else(|| Some(self.streaming.as_ref()?.view_distance))?;
        Some(columns.clamp(1, 64) as f32 * 16.0)
    }
}

#[cfg(not(feature = "voxel"))]
#[derive(SystemParam)]
struct WorldEdge;

#[cfg(not(feature = "voxel"))]
impl WorldEdge {
    fn distance_from(&self, _: Entity) -> Option<f32> {
        None
    }
}

fn tint_haze(
    mut cameras: Query<
        (
            Entity,
            &mut Camera,
            &mut DistanceFog,
            Option<&mut AmbientLight>,
        ),
        With<OutdoorCamera>,
    >,
    ambience: Res<Ambience>,
    edge: WorldEdge,
) {
    let day = daylight(&ambience);
    let twilight = (day * 3.0).min(1.0);
    let haze = (DUSK_HAZE.mix(&HAZE, day * day) * twilight).with_alpha(1.0);
    for (entity, mut camera, mut fog, ambient) in &mut cameras {
        let end = edge.distance_from(entity).unwrap_or(HAZE_DISTANCE);
        fog.color = haze.into();
        fog.falloff = FogFalloff::Linear {
            start: end * 0.62,
            end,
        };
        if let Some(mut ambient) = ambient {
            camera.clear_color = Color::from((PLAIN_SKY * day).with_alpha(1.0)).into();
            (ambient.color, ambient.brightness) = (HAZE.into(), 4500.0 * day);
        }
    }
}
