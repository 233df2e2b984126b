//! The sandbox on a screen.

mod avatars;
mod hud;
mod icons;
mod input;

use bevy::prelude::*;
use playfield::prelude::*;

use crate::{Aim, Hands, SandboxClientPlugin, Walker, walker::EYES};

const FIELD_OF_VIEW: f32 = 70.0;

/// Adds a first-person camera, keys and a HUD to [`SandboxClientPlugin`]. It needs `ClientPlugins`.
///
/// When the connection to another process ends, it says why and exits the app with an error.
pub struct SandboxViewPlugin;

impl Plugin for SandboxViewPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SandboxClientPlugin)
            .require_plugin(VoxelRenderPlugin)
            .add_plugins((input::plugin, hud::plugin, avatars::plugin))
            .add_systems(Startup, spawn_camera)
            .add_systems(
                Update,
                (
                    follow_player,
                    outline_target,
                    playfield::exit_when_disconnected,
                ),
            );
    }
}

/// The camera in the local player's head.
#[derive(Component)]
struct Eyes;

fn spawn_camera(mut commands: Commands) {
    let lens = Projection::Perspective(PerspectiveProjection {
        fov: FIELD_OF_VIEW.to_radians(),
        // Nearer than any wall that the body can touch.
        near: 0.05,
        ..default()
    });
    commands.spawn((
        Eyes,
        Name::new("Player"),
        OutdoorCamera,
        FirstPerson::default(),
        lens,
    ));
}

fn follow_player(
    player: Single<(&Smoothed, &Aim), With<Walker>>,
    mut camera: Single<&mut Transform, With<Eyes>>,
) {
    let (body, aim) = *player;
    camera.translation = body.transform().translation + EYES;
    camera.rotation = aim.rotation();
}

fn outline_target(hands: Hands, mut gizmos: Gizmos) {
    if let Some(target) = hands.target() {
        let cube = Transform::from_translation(target.position.as_vec3() + 0.5);
        gizmos.cube(cube.with_scale(Vec3::splat(1.006)), Color::WHITE);
    }
}
