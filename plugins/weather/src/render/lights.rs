//! The two lights that bring the daylight.

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    light::{CascadeShadowConfigBuilder, DirectionalLightTexture, SunDisk},
    prelude::*,
    render::{render_resource::*, renderer::RenderAdapterInfo},
};

use super::{
    NoWeather, Shown, SkyCamera, cameras,
    daylight::{Daylight, MOONLIGHT, measure, through_air},
};

pub(super) const SHADE_TEXELS: u32 = 256;

pub(super) fn plugin(app: &mut App) {
    let mut texture = |side: u32, red: [u8; 2]| {
        let size = Extent3d {
            width: side,
            height: side,
            ..default()
        };
        let texel = [red, [0; 2], [0; 2], [0; 2]].concat();
        let usage = RenderAssetUsages::RENDER_WORLD;
        let mut image = Image::new_fill(
            size,
            TextureDimension::D2,
            &texel,
            TextureFormat::Rgba16Float,
            usage,
        );
        image.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
        image.sampler = ImageSampler::linear();
        app.world_mut().add_asset(image)
    };
    const HALF_FLOAT_ONE: [u8; 2] = [0x00, 0x3c];
    let shades = Shades {
        clouds: texture(SHADE_TEXELS, HALF_FLOAT_ONE),
        earth: texture(1, [0; 2]),
    };
    app.insert_resource(shades).add_systems(
        Update,
        (give_back, find_lights, steer_lights)
            .chain()
            .after(measure),
    );
}

/// The lights' textures.
#[derive(Resource)]
pub(super) struct Shades {
    pub clouds: Handle<Image>,
    /// Black. A sun that has set still lights the sky, and only a camera with an atmosphere would
    /// keep it off the scene.
    earth: Handle<Image>,
}

/// A `DirectionalLight` that the sky steers. Under a [`WeatherPlugin`](crate::WeatherPlugin), the
/// game's own brightest one becomes the sun.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkyLight {
    /// The sun.
    Sun,
    /// The moon.
    Moon,
}

/// What the game's own light was like.
#[derive(Component)]
struct Borrowed(DirectionalLight, Transform, Visibility);

fn give_back(
    lights: Query<(Entity, &Borrowed, Has<NoWeather>)>,
    shown: Res<Shown>,
    mut commands: Commands,
) {
    for (entity, own, _) in lights.iter().filter(|it| it.2 || !shown.outlook.is_enabled) {
        (commands.entity(entity))
            .try_remove::<(Borrowed, SkyLight, DirectionalLightTexture, SunDisk)>()
            .try_insert((own.0, own.1, own.2));
    }
}

fn find_lights(
    cameras: Query<(), With<SkyCamera>>,
    steered: Query<(Entity, &SkyLight, Has<Borrowed>)>,
    others: Query<
        (Entity, &DirectionalLight, &Transform, &Visibility),
        (Without<SkyLight>, Without<NoWeather>),
    >,
    shown: Res<Shown>,
    mut commands: Commands,
) {
    if cameras.is_empty() {
        return;
    }
    for body in [SkyLight::Sun, SkyLight::Moon] {
        // The sky draws its own discs, behind the clouds.
        let disc = SunDisk {
            intensity: 0.0,
            ..SunDisk::EARTH
        };
        let shade = DirectionalLightTexture {
            image: default(),
            tiled: true,
        };
        let present = steered.iter().find(|it| *it.1 == body);
        let own = (others.iter())
            .max_by(|one, other| one.1.illuminance.total_cmp(&other.1.illuminance))
            .filter(|_| body == SkyLight::Sun && shown.outlook.is_enabled);
        match (present, own) {
            (None | Some((_, _, false)), Some((own, light, place, visibility))) => {
                present.inspect(|it| commands.entity(it.0).despawn());
                commands.entity(own).try_insert((
                    body,
                    disc,
                    shade,
                    Borrowed(*light, *place, *visibility),
                ));
            }
            (None, None) => {
                let cascades = CascadeShadowConfigBuilder {
                    num_cascades: 3,
                    first_cascade_far_bound: 24.0,
                    maximum_distance: 220.0,
                    ..default()
                };
                let name = Name::new(format!("{body:?}"));
                commands.spawn((
                    body,
                    disc,
                    shade,
                    name,
                    DirectionalLight::default(),
                    cascades.build(),
                ));
            }
            _ => {}
        }
    }
}

fn steer_lights(
    mut lights: Query<(
        &SkyLight,
        (&mut DirectionalLight, &mut DirectionalLightTexture),
        (&mut Transform, &mut Visibility, Option<&ChildOf>),
    )>,
    parents: Query<&GlobalTransform>,
    (shown, daylight, shades): (Res<Shown>, Res<Daylight>, Res<Shades>),
    adapter: Res<RenderAdapterInfo>,
) {
    for (body, (mut light, mut texture), (mut transform, mut visibility, parent)) in &mut lights {
        let (towards, mut colour, lux) = match body {
            SkyLight::Sun => (daylight.to_sun, Vec3::ONE, daylight.sun_lux),
            SkyLight::Moon => (*shown.outlook.heavens.moon, MOONLIGHT, daylight.moon_lux),
        };
        // The atmosphere dims and reddens a light by itself.
        if !cameras::supports_atmosphere(&adapter) {
            colour *= through_air(towards.y.clamp(-1.0, 1.0).asin().to_degrees());
        }
        let place = GlobalTransform::from(daylight.world_from_shade.looking_to(-towards, Dir3::Y));
        let parent = parent.and_then(|it| parents.get(it.parent()).ok());
        *transform = place.reparented_to(parent.unwrap_or(&GlobalTransform::IDENTITY));

        let is_up = towards.y > -0.02;
        texture.image = if is_up { &shades.clouds } else { &shades.earth }.clone();
        light.color = LinearRgba::from_vec3(colour).into();
        light.illuminance = lux * daylight.dimming;
        light.shadow_maps_enabled = lux > 0.0 && is_up && daylight.overcast < 1.0;
        visibility.set_if_neq(if lux > 0.0 {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
    }
}
