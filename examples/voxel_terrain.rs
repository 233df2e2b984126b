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
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        Transform::from_xyz(34.0, 90.0, 46.0).looking_at(Vec3::new(-70.0, 80.0, -30.0), Dir3::Y),
    ));
}
