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
    use Substance::*;
    let material = MeshMaterial3d(materials.add(StandardMaterial::default()));
    let mut block = |substance, from: Vec3, to: Vec3| {
        commands.spawn((
            LightBlocker::Box,
            Mesh3d(meshes.add(Cuboid::from_corners(from, to))),
            (
                material.clone(),
                ProceduralSurface::new(substance).in_world(),
            ),
            Transform::from_translation(from.midpoint(to)),
        ));
    };
    block(Asphalt, vec3(-60.0, -1.0, 2.0), vec3(60.0, -0.1, 60.0));
    block(Concrete, vec3(-60.0, -1.0, -60.0), vec3(60.0, 0.0, 2.0));
    block(Brick, vec3(-7.0, 0.0, -8.3), vec3(7.0, 3.0, -8.0));
    for (x, front) in [(-7.0, -1.3), (-0.15, -3.0), (6.7, -1.3)] {
        block(Brick, vec3(x, 0.0, -8.0), vec3(x + 0.3, 3.0, front));
    }
    for x in [-7.0, -4.6, -2.2, 1.6, 4.0, 6.4] {
        block(Brick, vec3(x, 0.0, -1.3), vec3(x + 0.6, 3.0, -1.0));
    }
    block(Concrete, vec3(-7.2, 3.0, -8.5), vec3(7.2, 3.3, -0.8));
    for (kind, x) in [(RoomKind::Storeroom, -3.4), (RoomKind::Office, 3.4)] {
        let room = RoomPlan::new(kind, vec2(6.4, 5.0), 2);
        commands.spawn((room, LightBlocker::Box, Transform::from_xyz(x, 0.0, -5.5)));
    }

    let body = Capsule3d::new(0.28, 1.2);
    commands.spawn((
        Watchman,
        CapsuleShadow::from(body),
        Mesh3d(meshes.add(body)),
        MeshMaterial3d(materials.add(Color::srgb(0.2, 0.35, 0.6))),
        Transform::from_xyz(5.5, 0.86, 1.0),
        children![(Fixture::Torch, Transform::from_xyz(0.32, 0.4, -0.45))],
    ));
}

fn light(mut commands: Commands) {
    for x in [-8.0, 14.0] {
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
        OrbitCamera::looking(vec3(6.0, 1.9, 10.0), vec3(-1.0, 2.2, -1.0)),
    ));
}

fn sweep(mut watchman: Single<&mut Transform, With<Watchman>>, time: Res<Time>) {
    watchman.rotation = Quat::from_rotation_y(1.1 + 0.4 * (time.elapsed_secs() * 0.5).sin());
}
