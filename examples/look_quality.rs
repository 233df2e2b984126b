//! A camera whose effects follow the frame time, with frames paced for low latency.
//! Try `--exec 'set quality.adaptive false' --exec 'set quality.tier Low'`.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    // `ClientPlugins` holds `QualityPlugin`.
    playfield::launch("Quality tiers")
        .insert_resource(FramePacer {
            enabled: true,
            ..default()
        })
        .insert_resource(ClearColor(Color::srgb(0.55, 0.7, 0.9)))
        .insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.7, 0.8, 1.0),
            brightness: 700.0,
            ..default()
        })
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, report)
        .run()
}

fn spawn_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    commands.spawn((
        QualityCamera,
        OrbitCamera::looking(Vec3::new(7.0, 7.0, 8.5), Vec3::Y * 0.2),
    ));
    commands.spawn((
        DirectionalLight {
            illuminance: 8000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(-6.0, 5.0, 3.0).looking_at(Vec3::ZERO, Dir3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Circle::new(300.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.72, 0.66, 0.56))),
        Transform::default().looking_to(Dir3::NEG_Y, Dir3::Z),
    ));
    let block = meshes.add(Cuboid::new(0.7, 1.0, 0.25));
    for at in 0..90 {
        let step = at as f32;
        let (radius, height) = (1.2 + step * 0.045, 2.6 - step * 0.024);
        let turn = Quat::from_rotation_y(radius.ln() * 11.0);
        commands.spawn((
            Mesh3d(block.clone()),
            MeshMaterial3d(materials.add(Color::hsl(10.0 + step * 2.2, 0.75, 0.55))),
            Transform::from_translation(turn * Vec3::new(radius, height / 2.0, 0.0))
                .with_rotation(turn)
                .with_scale(Vec3::new(1.0, height, 1.0)),
        ));
    }
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.45))),
        MeshMaterial3d(materials.add(StandardMaterial {
            emissive: LinearRgba::rgb(40.0, 20.0, 6.0),
            ..default()
        })),
        Transform::from_xyz(0.0, 3.0, 0.0),
    ));
    commands.spawn((
        Text::default(),
        TextColor(Color::BLACK),
        Node {
            margin: UiRect::all(px(16)),
            ..default()
        },
    ));
}

fn report(active: Res<ActiveQuality>, mut text: Single<&mut Text>) {
    if active.is_changed() {
        text.0 = format!("{:?}", active.tier);
    }
}
