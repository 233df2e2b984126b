//! Days and nights over voxel terrain, each two minutes long.
//! Try `--exec 'timeset 17:45'`, `--exec 'weather fog now'` or `--exec 'set sky.latitude 70'`.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Sky")
        .insert_resource(SkySettings {
            day_length: 120.0,
            hour: 15.0,
            ..default()
        })
        .insert_resource(WeatherSettings {
            ground_level: 65.0,
            ..default()
        })
        .add_plugins((
            WeatherPlugin::default(),
            VoxelPlugin::default(),
            VoxelRenderPlugin,
            LabPlugin,
        ))
        .add_systems(Startup, spawn_camera)
        .run()
}

fn spawn_camera(mut commands: Commands) {
    commands.spawn((
        Name::new("Camera"),
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        Projection::from(PerspectiveProjection {
            fov: 1.05,
            ..default()
        }),
        Transform::from_xyz(34.0, 84.0, 46.0).looking_at(Vec3::new(-70.0, 92.0, 10.0), Dir3::Y),
    ));
}
