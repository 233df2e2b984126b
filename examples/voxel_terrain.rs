//! Fly over the built-in terrain. Click to look round; WASD, Space and Shift move; Ctrl hurries.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Voxel terrain")
        .add_plugins((VoxelPlugin::default(), VoxelRenderPlugin))
        .add_systems(Startup, spawn_camera)
        .run()
}

fn spawn_camera(mut commands: Commands) {
    let v: Vec<f32> = std::env::var("CAM")
        .unwrap()
        .split(' ')
        .map(|it| it.parse().unwrap())
        .collect();
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        Transform::from_xyz(v[0], v[1], v[2]).looking_at(Vec3::new(v[3], v[4], v[5]), Dir3::Y),
    ));
}
