//! A street and a workshop at night, lit by fixtures whose shadows are cast in compute.
//! Try `--exec 'set lamp_bounce.Workshop.strength 0'` or `--exec 'set light_shafts.Camera.density 0.08'`.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing, camera::Hdr, post_process::bloom::Bloom, prelude::*,
};
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Lights")
        .add_plugins(LookPlugin)
        .insert_resource(ClearColor(Color::srgb(0.01, 0.014, 0.03)))
        .insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.5, 0.65, 1.0),
            brightness: 30.0,
            ..default()
        })
        .add_systems(Startup, (build, light))
        .add_systems(Update, sweep)
        .run()
}

#[derive(Component)]
struct Watchman;

fn build(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut block = |colour: Color, [from, to]: [Vec3; 2]| {
        commands.spawn((
            LightBlocker::Box,
            Mesh3d(meshes.add(Cuboid::from_corners(from, to))),
            MeshMaterial3d(materials.add(colour)),
            Transform::from_translation(from.midpoint(to)),
        ));
    };
    let (brick, wood) = (Color::srgb(0.6, 0.33, 0.25), Color::srgb(0.6, 0.45, 0.28));
    block(
        Color::srgb(0.3, 0.3, 0.31),
        [vec3(-60.0, -1.0, 2.0), vec3(60.0, -0.1, 60.0)],
    );
    block(
        Color::srgb(0.55, 0.54, 0.52),
        [vec3(-60.0, -1.0, -60.0), vec3(60.0, 0.0, 2.0)],
    );
    block(brick, [vec3(-7.0, 0.0, -8.3), vec3(7.0, 3.0, -8.0)]);
    for x in [-7.0, 6.7] {
        block(brick, [vec3(x, 0.0, -8.0), vec3(x + 0.3, 3.0, -1.3)]);
    }
    block(brick, [vec3(-0.15, 0.0, -8.0), vec3(0.15, 3.0, -3.0)]);
    for x in [-7.0, -4.6, -2.2, 1.6, 4.0, 6.4] {
        block(brick, [vec3(x, 0.0, -1.3), vec3(x + 0.6, 3.0, -1.0)]);
    }
    block(brick, [vec3(-7.0, 3.0, -8.3), vec3(7.0, 3.3, -1.0)]);
    for (x, z, size) in [
        (-5.5, -4.0, 1.0),
        (-2.5, -6.0, 1.3),
        (3.0, -4.5, 0.9),
        (-3.0, 0.2, 0.8),
    ] {
        block(wood, [vec3(x, 0.0, z), vec3(x + size, size, z + size)]);
    }

    let body = Capsule3d::new(0.28, 1.2);
    commands.spawn((
        Watchman,
        CapsuleShadow::from(body),
        Mesh3d(meshes.add(body)),
        MeshMaterial3d(materials.add(Color::srgb(0.2, 0.35, 0.6))),
        Transform::from_xyz(5.0, 0.78, 4.0),
        children![(Fixture::Torch, Transform::from_xyz(0.32, 0.4, -0.45))],
    ));
}

fn light(mut commands: Commands) {
    for x in [-9.0, 9.0] {
        let place = Transform::from_xyz(x, Fixture::POLE_HEIGHT, 3.0);
        commands.spawn((Fixture::StreetLamp, place.looking_to(Dir3::Z, Dir3::Y)));
    }
    commands.spawn((Fixture::CagedBulb, Transform::from_xyz(-3.6, 2.5, -4.2)));
    commands.spawn((Fixture::Tube, Transform::from_xyz(2.0, 2.9, -6.0)));
    commands.spawn((Fixture::FailingTube, Transform::from_xyz(4.8, 2.9, -3.5)));
    commands.spawn((Name::new("Workshop"), LampBounce::default()));
    commands.spawn((
        Name::new("Camera"),
        Camera3d::default(),
        (
            Hdr,
            Bloom::NATURAL,
            Msaa::Off,
            TemporalAntiAliasing::default(),
        ),
        LightShafts::default(),
        OrbitCamera::looking(vec3(2.0, 3.2, 15.5), vec3(0.0, 1.8, 0.0)),
    ));
}

fn sweep(mut watchman: Single<&mut Transform, With<Watchman>>, time: Res<Time>) {
    watchman.rotation = Quat::from_rotation_y(0.9 + 0.6 * (time.elapsed_secs() * 0.5).sin());
}
