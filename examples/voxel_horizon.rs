//! Fly over land that reaches 4,096 blocks, a million blocks from the origin. Click to look round;
//! WASD, Space and Shift move; Ctrl hurries.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Voxels to the horizon")
        .insert_resource(HorizonSettings {
            distance: 4096,
            ..default()
        })
        .add_plugins((VoxelPlugin::default(), VoxelRenderPlugin))
        .add_systems(Startup, spawn_camera)
        .run()
}

fn spawn_camera(mut commands: Commands) {
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        FloatingOrigin,
        Transform::from_xyz(1e6, 150.0, 1e6).looking_to(Vec3::new(-1.0, -0.17, -0.7), Dir3::Y),
    ));
}
