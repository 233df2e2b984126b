//! Space fades to the next look, and holding Shift adds a speed burst.
//! Try `--exec 'look painterly'`, or `--exec 'set look.Camera.halation.strength 2'`.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Looks")
        .add_plugins((VoxelPlugin::default(), VoxelRenderPlugin, LooksPlugin))
        .add_systems(Startup, spawn_camera)
        .add_systems(Update, (next_look, burst))
        .run()
}

fn spawn_camera(mut commands: Commands) {
    commands.spawn((
        Name::new("Camera"),
        OutdoorCamera,
        Look::GOLDEN_HOUR,
        SpeedBurst::default(),
        VoxelAnchor::default(),
        Transform::from_xyz(34.0, 90.0, 46.0).looking_at(Vec3::new(-70.0, 80.0, -30.0), Dir3::Y),
    ));
}

fn next_look(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<Entity, With<Look>>,
    mut presses: Local<usize>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::Space) {
        let (name, look) = Look::BUILT_IN[*presses % Look::BUILT_IN.len()];
        info!("{name}");
        commands.entity(*camera).insert(LookFade::new(look, 0.6));
        *presses += 1;
    }
}

fn burst(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut burst: Single<&mut SpeedBurst>) {
    let change = if keys.pressed(KeyCode::ShiftLeft) {
        4.0
    } else {
        -2.0
    };
    burst.strength = (burst.strength + change * time.delta_secs()).clamp(0.0, 1.0);
}
