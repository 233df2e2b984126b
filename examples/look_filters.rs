//! A dark room lit by two screens, one of which shows what a second camera sees. Space changes
//! the filter. Try `--exec 'set filter.Camera.kind BodyCam'`.

use bevy::{
    asset::RenderAssetUsages,
    camera::RenderTarget,
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use playfield::prelude::*;

/// Where the second camera films, far from the room.
const STUDIO: Vec3 = Vec3::new(0.0, -100.0, 0.0);

fn main() -> AppExit {
    playfield::launch("Filters and screens")
        .add_plugins(FiltersPlugin)
        .insert_resource(GlobalAmbientLight {
            brightness: 12.0,
            ..default()
        })
        .add_systems(Startup, (spawn_screens, spawn_furniture))
        .add_systems(Update, (next_filter, spin))
        .run()
}

fn spawn_screens(mut images: ResMut<Assets<Image>>, mut commands: Commands) {
    commands.spawn((
        Name::new("Camera"),
        Camera3d::default(),
        Bloom::NATURAL,
        CameraFilter::new(FilterKind::Vhs),
        OrbitCamera::looking(Vec3::new(0.5, 1.35, 2.3), Vec3::new(0.0, 0.85, 0.0)),
    ));

    let feed = images.add(Image::new_target_texture(
        640,
        360,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    commands.spawn((
        Camera3d::default(),
        Camera {
            order: -1,
            clear_color: Color::srgb(0.1, 0.45, 0.95).into(),
            ..default()
        },
        RenderTarget::from(feed.clone()),
        Transform::from_translation(STUDIO + Vec3::Z * 3.0),
    ));
    commands.spawn((
        Name::new("Monitor"),
        WorldScreen {
            shadows: true,
            ..WorldScreen::lcd(feed, Vec2::new(0.96, 0.54))
        },
        Transform::from_xyz(0.62, 1.02, 0.025),
    ));
    commands.spawn((
        Name::new("Television"),
        WorldScreen {
            lines: 120,
            shadows: true,
            ..WorldScreen::crt(images.add(sunset()), Vec2::new(0.72, 0.54))
        },
        Transform::from_xyz(-0.62, 0.98, 0.105),
    ));
}

/// An image that is kept only on the GPU.
fn sunset() -> Image {
    let size = Extent3d {
        width: 128,
        height: 96,
        ..default()
    };
    let texels = (0..128 * 96).flat_map(|at| {
        let place = Vec2::new((at % 128) as f32 - 64.0, (at / 128) as f32);
        let hills = 68.0 + 7.0 * (place.x * 0.06).cos() + 3.0 * (place.x * 0.19).sin();
        match place.distance(Vec2::Y * 54.0) {
            _ if place.y > hills => [50, 10, 60, 255],
            ..24.0 => [255, 230, 110, 255],
            _ => [
                170 + place.y as u8,
                20 + (place.y * 1.8) as u8,
                110 - place.y as u8,
                255,
            ],
        }
    });
    let (format, usage) = (
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    Image::new(size, TextureDimension::D2, texels.collect(), format, usage)
}

#[derive(Component)]
struct Spinning;

fn spawn_furniture(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let [pale, dark, gold] = [
        Color::srgb(0.8, 0.78, 0.75),
        Color::srgb(0.3, 0.28, 0.27),
        Color::srgb(1.0, 0.75, 0.1),
    ]
    .map(|it| materials.add(it));
    let boxes = [
        (vec3(6.0, 0.1, 8.0), vec3(0.0, -0.05, 2.0), &pale),
        (vec3(6.0, 4.0, 0.1), vec3(0.0, 2.0, -0.6), &pale),
        (vec3(0.1, 4.0, 4.0), vec3(-1.5, 2.0, 1.0), &pale),
        (vec3(0.1, 4.0, 4.0), vec3(1.6, 2.0, 1.0), &pale),
        (vec3(2.6, 0.6, 1.4), vec3(0.0, 0.3, 0.2), &pale),
        (vec3(0.86, 0.72, 0.6), vec3(-0.62, 0.96, -0.2), &dark),
        (vec3(1.0, 0.58, 0.04), vec3(0.62, 1.02, 0.0), &dark),
        (vec3(0.12, 0.3, 0.04), vec3(0.62, 0.7, -0.04), &dark),
        (Vec3::splat(0.12), vec3(-0.05, 0.66, 0.55), &pale),
    ];
    for (size, place, material) in boxes {
        let mesh = Mesh3d(meshes.add(Cuboid::from_size(size)));
        commands.spawn((
            mesh,
            MeshMaterial3d(material.clone()),
            Transform::from_translation(place),
        ));
    }
    let ring = Mesh3d(meshes.add(Torus::new(0.45, 0.95)));
    commands.spawn((
        Spinning,
        ring,
        MeshMaterial3d(gold),
        Transform::from_translation(STUDIO),
    ));
    commands.spawn((
        PointLight::default(),
        Transform::from_translation(STUDIO + vec3(2.0, 3.0, 4.0)),
    ));
}

fn spin(time: Res<Time>, mut ring: Single<&mut Transform, With<Spinning>>) {
    ring.rotation = Quat::from_euler(EulerRot::YXZ, 0.5 + time.elapsed_secs(), 1.1, 0.0);
}

fn next_filter(keys: Res<ButtonInput<KeyCode>>, mut filter: Single<&mut CameraFilter>) {
    if keys.just_pressed(KeyCode::Space) {
        filter.kind = match filter.kind {
            FilterKind::Off => FilterKind::Phone,
            FilterKind::Phone => FilterKind::Vhs,
            FilterKind::Vhs => FilterKind::Crt,
            FilterKind::Crt => FilterKind::BodyCam,
            FilterKind::BodyCam => FilterKind::Off,
        };
    }
}
