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
    use {RoomKind::*, Substance::*};
    let mut block = |substance, from: Vec3, to: Vec3| {
        let mesh = solid(
            Cuboid::from_corners(from, to).into(),
            Color::WHITE,
            from.midpoint(to),
        );
        commands.spawn((
            mesh,
            LightBlocker::Box,
            ProceduralSurface::new(substance).in_world(),
        ));
    };
    block(Concrete, vec3(-60.0, -1.0, -60.0), vec3(60.0, -0.05, 60.0));
    let houses = [(Storeroom, -16.0), (LivingRoom, -4.0), (Office, 9.0)];
    for (_, west) in houses {
        let east = west + 8.0;
        block(Planks, vec3(west + 0.1, -0.1, -3.0), vec3(east, 0.0, 3.0));
        block(Brick, vec3(west, -0.1, -3.2), vec3(east, 2.8, -3.0));
        block(Brick, vec3(west, -0.1, 3.0), vec3(east, 2.8, 3.2));
        block(Brick, vec3(west, -0.1, -3.0), vec3(west + 0.2, 2.8, 3.0));
        block(Brick, vec3(east - 0.2, -0.1, -3.0), vec3(east, 2.8, 0.9));
        block(
            PaintedMetal,
            vec3(west - 0.4, 2.8, -3.6),
            vec3(east + 0.4, 3.1, 3.6),
        );
    }
    for (kind, west) in houses {
        let room = RoomPlan::new(kind, vec2(7.6, 4.2), 6);
        commands.spawn((
            room,
            LightBlocker::Box,
            Transform::from_xyz(west + 4.0, 0.0, -0.9),
        ));
        commands.spawn((
            Lamp {
                lumens: 500_000.0,
                ..default()
            },
            Transform::from_xyz(west + 4.0, 2.5, 0.0),
        ));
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
        OrbitCamera::looking(vec3(4.0, 9.0, 11.5), Vec3::ZERO),
    ));
}

fn walk(mut walker: Single<&mut Transform, With<Walker>>, time: Res<Time>) {
    walker.translation.x = 3.0 - 4.0 * (time.elapsed_secs() * 0.5).cos();
}
