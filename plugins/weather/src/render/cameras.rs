//! What a [`SkyCamera`] needs of Bevy: an atmosphere, and an environment map that we draw.

use bevy::{
    asset::RenderAssetUsages,
    camera::{Exposure, RenderTarget},
    ecs::system::SystemParam,
    light::{Atmosphere, GeneratedEnvironmentMapLight, atmosphere::ScatteringMedium},
    pbr::{
        AtmosphereSettings, ExtractedAtmosphere, GpuAtmosphereSettings,
        resources::{AtmosphereTextures, AtmosphereTransformsOffset},
    },
    prelude::*,
    render::{RenderApp, render_resource::*, renderer::RenderAdapterInfo},
};
use playfield_core::AnchorPosition;

use super::{SkyCamera, daylight::Daylight, scene::SkyView};
use crate::plugin::Listener;

/// The first release of Mesa's software driver that is known to survive Bevy's atmosphere.
const FIRST_SAFE_MESA: u32 = 25;
/// Stands in for the light that the scene itself bounces into shadows.
const AMBIENT_GAIN: f32 = 1.3;
/// Keeps a moonless night playable. It is in the units of the exposure.
const NIGHT_LIGHT: LinearRgba = LinearRgba::rgb(0.02, 0.03, 0.052);

pub(super) fn plugin(app: &mut App) {
    app.add_observer(strip).add_systems(
        Update,
        (equip, give_atmospheres, keep_planet_below, expose)
            .chain()
            .after(super::daylight::measure),
    );
    app.sub_app_mut(RenderApp)
        .add_systems(ExtractSchedule, forget_atmospheres);
}

#[derive(Component)]
struct Planet;

/// The camera whose place counts, where only one can.
#[derive(SystemParam)]
pub(super) struct MainCamera<'w, 's> {
    cameras:
        Query<'w, 's, (&'static Camera, &'static RenderTarget, AnchorPosition), With<SkyCamera>>,
}

impl MainCamera<'_, '_> {
    /// Of those on a window the first to draw. Those that fill textures draw before the ones that show them.
    pub fn position(&self) -> Option<Vec3> {
        let main = self.cameras.iter().min_by_key(|(camera, target, _)| {
            let is_shown = matches!(target, RenderTarget::Window(_));
            (
                !camera.is_active,
                !is_shown,
                if is_shown {
                    camera.order
                } else {
                    !camera.order
                },
            )
        });
        main.map(|it| it.2.get()).filter(|it| it.is_finite())
    }
}

pub(super) fn listen(camera: MainCamera, mut listener: ResMut<Listener>) {
    listener.0 = camera.position().unwrap_or(listener.0);
}

pub(super) fn is_software(adapter: &RenderAdapterInfo) -> bool {
    adapter.device_type == wgpu::DeviceType::Cpu
}

pub(super) fn supports_atmosphere(adapter: &RenderAdapterInfo) -> bool {
    let release = (adapter.driver_info.strip_prefix("Mesa "))
        .and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    !is_software(adapter) || release.is_none_or(|it| it >= FIRST_SAFE_MESA)
}

pub(super) fn equip(
    mut cameras: Query<(Entity, &mut Camera3d), Added<SkyCamera>>,
    adapter: Res<RenderAdapterInfo>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    for (entity, mut camera) in &mut cameras {
        camera.depth_texture_usages.0 |= TextureUsages::TEXTURE_BINDING.bits();
        let side = if is_software(&adapter) { 64 } else { 128 };
        let size = Extent3d {
            width: side,
            height: side,
            depth_or_array_layers: 6,
        };
        let mut cube = Image::new_uninit(
            size,
            TextureDimension::D2,
            TextureFormat::Rgba16Float,
            RenderAssetUsages::all(),
        );
        cube.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
        cube.texture_view_descriptor = Some(TextureViewDescriptor {
            dimension: Some(TextureViewDimension::Cube),
            ..default()
        });
        let light = GeneratedEnvironmentMapLight {
            environment_map: images.add(cube),
            ..default()
        };
        // Bevy filters the new map only for a camera that has none yet.
        (commands.entity(entity).try_remove::<EnvironmentMapLight>()).try_insert((
            light,
            AmbientLight::default(),
            SkyView::default(),
        ));
    }
}

fn strip(removed: On<Remove, SkyCamera>, mut commands: Commands) {
    type Equipment = (
        AtmosphereSettings,
        GeneratedEnvironmentMapLight,
        EnvironmentMapLight,
        AmbientLight,
        SkyView,
    );
    commands.entity(removed.entity).try_remove::<Equipment>();
}

/// Bevy would go on drawing its sky for a camera that has given it up.
fn forget_atmospheres(
    views: Query<Entity, (With<ExtractedAtmosphere>, Without<GpuAtmosphereSettings>)>,
    mut commands: Commands,
) {
    for view in &views {
        commands.entity(view).remove::<(
            ExtractedAtmosphere,
            AtmosphereTextures,
            AtmosphereTransformsOffset,
        )>();
    }
}

/// Bevy tells its materials about the atmosphere only in a frame in which just one camera has it,
/// so the others wait until the first has drawn.
fn give_atmospheres(
    cameras: Query<(Entity, &Camera, Has<AtmosphereSettings>), With<SkyCamera>>,
    planets: Query<(), With<Atmosphere>>,
    adapter: Res<RenderAdapterInfo>,
    mut media: ResMut<Assets<ScatteringMedium>>,
    mut frames_drawn: Local<u8>,
    mut commands: Commands,
) {
    if cameras.is_empty() || !supports_atmosphere(&adapter) {
        return;
    }
    if planets.is_empty() {
        let mut air = ScatteringMedium::default();
        // Bevy's dust hardly scatters, which leaves no glow round a low sun.
        let dust = &mut air.terms[1];
        (dust.scattering, dust.absorption) = (Vec3::splat(7e-6), Vec3::splat(0.8e-6));
        let atmosphere = Atmosphere::earth(media.add(air));
        let centre = Transform::from_xyz(0.0, -atmosphere.inner_radius, 0.0);
        commands.spawn((Planet, Name::new("Atmosphere"), atmosphere, centre));
    }
    let is_drawing = cameras
        .iter()
        .any(|(_, camera, has_one)| camera.is_active && has_one);
    *frames_drawn = frames_drawn.saturating_add(is_drawing.into());
    let mut waiting: Vec<_> = cameras.iter().filter(|it| !it.2).collect();
    if *frames_drawn < 2 {
        waiting.sort_by_key(|(_, camera, _)| (!camera.is_active, camera.order));
        waiting.truncate(usize::from(!is_drawing));
    }
    for (entity, ..) in waiting {
        commands
            .entity(entity)
            .try_insert(AtmosphereSettings::default());
    }
}

/// The world is flat, so far from the origin a fixed planet would tilt the sky.
fn keep_planet_below(
    camera: MainCamera,
    mut planets: Query<&mut Transform, (With<Planet>, Without<SkyCamera>)>,
) {
    for (mut planet, eye) in planets.iter_mut().zip(camera.position()) {
        if planet.translation.xz().distance(eye.xz()) > 1000.0 {
            planet.translation = eye.with_y(planet.translation.y);
        }
    }
}

pub(super) fn expose(
    mut cameras: Query<
        (
            &mut Exposure,
            &mut AmbientLight,
            Option<&mut EnvironmentMapLight>,
        ),
        With<SkyCamera>,
    >,
    daylight: Res<Daylight>,
) {
    for (mut exposure, mut ambient, surroundings) in &mut cameras {
        *exposure = daylight.exposure;
        let lux = exposure.exposure().recip();
        (ambient.color, ambient.brightness) =
            (NIGHT_LIGHT.into(), daylight.night * daylight.gain * lux);
        // The map is in the units of the exposure.
        surroundings
            .into_iter()
            .for_each(|mut it| it.intensity = AMBIENT_GAIN * lux);
    }
}
