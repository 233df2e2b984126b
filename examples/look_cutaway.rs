//! A walker goes in and out of a house. The camera cuts away the roof and the walls that would hide
//! it, and shows a prowler behind the house as a silhouette. Try `--exec 'set cutaway.Camera.roof_radius 0'`.

use bevy::{anti_alias::taa::TemporalAntiAliasing, prelude::*};
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Cutaway")
        .add_plugins(LookPlugin)
        .insert_resource(GlobalAmbientLight {
            brightness: 900.0,
            ..default()
        })
        .add_systems(Startup, build)
        .add_systems(Update, walk)
        .run()
}

#[derive(Component)]
struct Walker;

fn build(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut solid = |mesh: Mesh, colour: Color, place: Vec3| {
        let look = (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(colour)),
        );
        (look, Transform::from_translation(place))
    };
    let mut block = |colour: Color, from: Vec3, to: Vec3| {
        commands.spawn(solid(
            Cuboid::from_corners(from, to).into(),
            colour,
            from.midpoint(to),
        ));
    };
    let plaster = Color::srgb(0.8, 0.74, 0.62);
    block(
        Color::srgb(0.3, 0.42, 0.22),
        vec3(-60.0, -1.0, -60.0),
        vec3(60.0, -0.05, 60.0),
    );
    for west in [-16.0, -4.0, 9.0] {
        let east = west + 8.0;
        block(
            Color::srgb(0.55, 0.4, 0.26),
            vec3(west, -0.1, -3.0),
            vec3(east, 0.0, 3.0),
        );
        block(plaster, vec3(west, 0.0, -3.2), vec3(east, 2.8, -3.0));
        block(plaster, vec3(west, 0.0, 3.0), vec3(east, 2.8, 3.2));
        block(plaster, vec3(west, 0.0, -3.0), vec3(west + 0.2, 2.8, 3.0));
        block(plaster, vec3(east - 0.2, 0.0, -3.0), vec3(east, 2.8, 0.9));
        block(
            Color::srgb(0.5, 0.22, 0.16),
            vec3(west - 0.4, 2.8, -3.6),
            vec3(east + 0.4, 3.1, 3.6),
        );
    }

    let body = Capsule3d::new(0.3, 1.1);
    let mut actor = |colour, x, z| {
        (
            solid(body.into(), colour, vec3(x, 0.85, z)),
            CapsuleShadow::from(body),
            NeverCut,
        )
    };
    let walker = commands
        .spawn((Walker, actor(Color::srgb(0.1, 0.4, 0.9), 0.0, 1.9)))
        .id();
    let outline = Silhouette {
        colour: Srgba::new(1.0, 0.25, 0.15, 0.6),
        ..default()
    };
    commands.spawn((outline, actor(Color::srgb(0.8, 0.15, 0.1), -2.0, -4.6)));
    commands.spawn((
        DirectionalLight {
            illuminance: 5000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(5.0, 6.0, 4.0).looking_at(Vec3::ZERO, Dir3::Y),
    ));
    commands.spawn((
        Name::new("Camera"),
        Camera3d::default(),
        (Msaa::Off, TemporalAntiAliasing::default()),
        Cutaway {
            feet_below: 0.85,
            ..Cutaway::round(walker)
        },
        OrbitCamera::looking(vec3(5.0, 11.0, 14.0), Vec3::ZERO),
    ));
}

fn walk(mut walker: Single<&mut Transform, With<Walker>>, time: Res<Time>) {
    walker.translation.x = 3.0 - 4.0 * (time.elapsed_secs() * 0.5).cos();
}
