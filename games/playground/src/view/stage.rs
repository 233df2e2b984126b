//! The camera, the light and the floor.

use bevy::{
    asset::embedded_asset,
    camera::ScalingMode,
    core_pipeline::{
        Core3dSystems,
        fullscreen_material::{FullscreenMaterial, FullscreenMaterialPlugin},
        prepass::DepthPrepass,
        tonemapping::tonemapping,
    },
    ecs::{schedule::ScheduleConfigs, system::BoxedSystem},
    light::CascadeShadowConfigBuilder,
    post_process::bloom::Bloom,
    prelude::*,
    render::{
        extract_component::ExtractComponent,
        render_resource::{Extent3d, ShaderType, TextureDimension, TextureFormat},
        view::ColorGrading,
    },
    shader::ShaderRef,
};
use playfield_particles::prelude::*;

use super::Layout;
use crate::{Aim, Playground, scene::Viewpoint};

const FIELD_OF_VIEW: f32 = 0.6;

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "negative.wgsl");
    app.insert_resource(ClearColor(Color::srgb_u8(7, 8, 12)))
        .add_plugins(FullscreenMaterialPlugin::<Negative>::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, (place_camera, place_floor));
}

/// How the camera sees the plane that the tools work in.
#[derive(Component, Default, Clone, Copy)]
pub(super) struct Lens {
    /// The point in the middle of the free part of the window.
    pub focus: Vec3,
    /// The width of a pixel there.
    pub pixel: f32,
}

impl Lens {
    pub fn aim(self, camera: &Camera, place: &GlobalTransform, pointer: Vec2) -> Option<Aim> {
        let ray = camera.viewport_to_world(place, pointer).ok()?;
        let point = ray.plane_intersection_point(
            self.focus,
            InfinitePlane3d {
                normal: place.back(),
            },
        )?;
        Some(Aim {
            ray,
            point,
            pixel: self.pixel,
        })
    }
}

#[derive(Component)]
struct Floor;

#[derive(Component, ExtractComponent, Clone, Copy, ShaderType, Default)]
struct Negative {
    // A uniform cannot be empty.
    unused: Vec4,
}

impl FullscreenMaterial for Negative {
    fn fragment_shader() -> ShaderRef {
        "embedded://playfield_playground/view/negative.wgsl".into()
    }

    fn schedule_configs(system: ScheduleConfigs<BoxedSystem>) -> ScheduleConfigs<BoxedSystem> {
        system.in_set(Core3dSystems::PostProcess).after(tonemapping)
    }
}

fn spawn(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    let mut grading = ColorGrading::default();
    grading.global.post_saturation = 1.25;
    let sky = EnvironmentMapLight::hemispherical_gradient(
        &mut images,
        Color::srgb(0.75, 0.85, 1.0),
        Color::srgb(0.4, 0.45, 0.55),
        Color::srgb(0.1, 0.1, 0.12),
    );
    commands.spawn((
        Camera3d::default(),
        Msaa::Off,
        DepthPrepass,
        Bloom::NATURAL,
        grading,
        Lens::default(),
        EnvironmentMapLight {
            intensity: 900.0,
            ..sky
        },
    ));
    commands.spawn((
        DirectionalLight {
            illuminance: 3500.0,
            ..default()
        },
        Transform::default().looking_to(Vec3::new(0.5, -0.75, -0.45), Dir3::Y),
    ));
    let slate = StandardMaterial {
        perceptual_roughness: 0.9,
        ..images.add(chequer()).into()
    };
    commands.spawn((
        Floor,
        Mesh3d(meshes.add(Cuboid::from_length(1.0))),
        MeshMaterial3d(materials.add(slate)),
        Visibility::Hidden,
    ));
}

fn chequer() -> Image {
    const SIDE: u32 = 256;
    let shades = [[58, 63, 78, 255], [112, 120, 140, 255]];
    let pixels =
        (0..SIDE * SIDE).flat_map(|at| shades[((at % SIDE / 32 + at / SIDE / 32) % 2) as usize]);
    let size = Extent3d {
        width: SIDE,
        height: SIDE,
        ..default()
    };
    Image::new(
        size,
        TextureDimension::D2,
        pixels.collect(),
        TextureFormat::Rgba8UnormSrgb,
        default(),
    )
}

/// The scene's box, and whether it has three dimensions.
pub(super) fn extent(system: &ParticleSystem, boundary: Option<&Boundary>) -> (Boundary, bool) {
    (
        boundary.cloned().unwrap_or_default(),
        system.dimensions == Dimensions::Three,
    )
}

fn place_camera(
    camera: Single<(
        Entity,
        &Camera,
        &mut Projection,
        &mut Transform,
        &mut Lens,
        Has<Negative>,
    )>,
    systems: Query<(&ParticleSystem, Option<&Boundary>)>,
    (scene, view, layout): (Res<Playground>, Res<Viewpoint>, Res<Layout>),
    mut commands: Commands,
) {
    let (entity, camera, mut projection, mut place, mut lens, is_negative) = camera.into_inner();
    let (Some(window), Ok((system, boundary))) =
        (camera.logical_viewport_rect(), systems.get(scene.system))
    else {
        return;
    };
    let ((boundary, is_3d), free) = (extent(system, boundary), layout.free.unwrap_or(window));
    let (size, room) = (boundary.size, free.size().max(Vec2::ONE));
    let seen = if is_3d {
        Vec2::new(
            size.xz().length() * 1.1,
            size.length()
                * if boundary.mode == BoundaryMode::Bounce {
                    1.06
                } else {
                    0.7
                },
        )
    } else {
        size.xy()
    };
    *lens = Lens {
        focus: boundary.centre + view.pan,
        pixel: (seen / room).max_element() / view.zoom,
    };

    let height = window.height() * lens.pixel;
    let distance = height / 2.0 / ops::tan(FIELD_OF_VIEW / 2.0);
    let far = distance + size.length() * 4.0;
    let rotation = if is_3d {
        Quat::from_euler(EulerRot::YXZ, view.yaw, -view.pitch, 0.0)
    } else {
        Quat::IDENTITY
    };
    if is_3d {
        *projection = PerspectiveProjection {
            fov: FIELD_OF_VIEW,
            near: distance * 0.01,
            far,
            ..default()
        }
        .into();
    } else {
        lens.focus.z = 0.0;
        let scaling_mode = ScalingMode::FixedVertical {
            viewport_height: height,
        };
        *projection = OrthographicProjection {
            scaling_mode,
            far,
            ..OrthographicProjection::default_3d()
        }
        .into();
    }
    let aside = (window.center() - free.center()) * Vec2::new(lens.pixel, -lens.pixel);
    *place = Transform::from_translation(lens.focus + rotation * aside.extend(distance))
        .with_rotation(rotation);
    if view.inverted && !is_negative {
        commands.entity(entity).insert(Negative::default());
    } else if is_negative && !view.inverted {
        commands.entity(entity).remove::<Negative>();
    }
}

/// A box with walls stands on a slab, in three dimensions.
fn place_floor(
    floor: Single<(&mut Transform, &mut Visibility), With<Floor>>,
    light: Single<(Entity, &mut DirectionalLight)>,
    system: Single<
        (&ParticleSystem, Option<&Boundary>),
        Or<(Changed<ParticleSystem>, Changed<Boundary>)>,
    >,
    mut commands: Commands,
) {
    let ((mut place, mut visibility), (sun, mut light)) = (floor.into_inner(), light.into_inner());
    let (
        Boundary {
            centre,
            size,
            mode,
            enabled,
            ..
        },
        is_3d,
    ) = extent(system.0, system.1);
    light.shadow_maps_enabled =
        is_3d && enabled && mode == BoundaryMode::Bounce && system.1.is_some();
    *visibility = if light.shadow_maps_enabled {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    };
    let thickness = size.length() * 0.015;
    *place = Transform::from_translation(centre - Vec3::Y * (size.y / 2.0 + thickness * 0.51))
        .with_scale((size + thickness).with_y(thickness));
    let shadows = CascadeShadowConfigBuilder {
        num_cascades: 1,
        minimum_distance: 0.0,
        maximum_distance: size.length() * 4.0,
        ..default()
    };
    commands.entity(sun).insert(shadows.build());
}
