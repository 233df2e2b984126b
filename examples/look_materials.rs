//! Plain boxes become a street corner: no textures, no UVs. Try
//! `--exec 'set procedural.Wall.wear.grime 1'` or `--exec 'set albedo_check.enabled true'`.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Materials")
        .add_plugins(MaterialsPlugin)
        .insert_resource(Ambience {
            sun_elevation: 28.0,
            sun_azimuth: 118.0,
            ..default()
        })
        .add_systems(Startup, spawn_scene)
        .run()
}

fn spawn_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    use Substance::*;
    let material = MeshMaterial3d(materials.add(StandardMaterial::default()));
    let block = |x, y, z| Mesh::from(Cuboid::new(x, y, z));
    let parts = [
        (
            "Road",
            Asphalt,
            block(200.0, 0.2, 200.0),
            vec3(0.0, -0.1, 0.0),
        ),
        (
            "Pavement",
            Concrete,
            block(48.0, 0.3, 2.6),
            vec3(-16.0, 0.0, -0.7),
        ),
        ("Wall", Brick, block(38.0, 5.0, 0.6), vec3(-19.0, 2.5, -2.0)),
        ("Pier", Concrete, block(0.7, 5.0, 1.0), vec3(0.3, 2.5, -1.9)),
        ("Shop", Tile, block(2.2, 5.0, 0.6), vec3(1.7, 2.5, -2.0)),
        ("Fence", Planks, block(5.0, 2.3, 0.1), vec3(5.3, 1.15, -1.8)),
        (
            "Cabinet",
            PaintedMetal,
            block(1.0, 1.3, 0.5),
            vec3(-1.2, 0.8, -1.3),
        ),
        ("Beam", Wood, block(1.8, 0.3, 0.35), vec3(2.2, 0.3, -0.7)),
        (
            "Drum",
            Metal,
            Cylinder::new(0.3, 0.9).into(),
            vec3(0.5, 0.6, -0.4),
        ),
    ];
    for (name, substance, mesh, place) in parts {
        commands.spawn((
            Name::new(name),
            Mesh3d(meshes.add(mesh)),
            material.clone(),
            Transform::from_translation(place),
            ProceduralSurface::new(substance).worn(0.6),
            // A lone box shades no part of itself, so only its edges are baked.
            MeshFinish {
                reach: 0.0,
                ..default()
            },
        ));
    }
    let view = OrbitCamera::looking(vec3(3.9, 1.5, 2.7), vec3(0.5, 0.8, -1.0));
    commands.spawn((Name::new("Camera"), OutdoorCamera, view));
}
