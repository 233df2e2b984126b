//! The sandbox on a screen.

mod avatars;
mod hud;
mod icons;
mod input;
mod sound;

use bevy::prelude::*;
use playfield::prelude::*;

use crate::{Aim, Hands, SandboxClientPlugin, Walker, client::InSight, walker::EYES};

const FIELD_OF_VIEW: f32 = 70.0;
/// From a player's eyes to a spectator's, in blocks.
const CHASE: f32 = 5.0;

/// Adds a first-person camera, keys, sound and a HUD to [`SandboxClientPlugin`]. It needs `ClientPlugins`.
pub struct SandboxViewPlugin;

impl Plugin for SandboxViewPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SandboxClientPlugin)
            .require_plugin(VoxelRenderPlugin)
            .add_plugins((input::plugin, hud::plugin, avatars::plugin, sound::plugin))
            .add_systems(Startup, spawn_camera)
            .add_systems(
                Update,
                (
                    follow_player,
                    chase_player.before(follow_player),
                    outline_target,
                ),
            );
    }
}

/// The camera in the local player's head.
#[derive(Component)]
pub(crate) struct Eyes;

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
        StrideBob {
            is_walking: false,
            ..default()
        },
        (SoundListener, AmbientSound),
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

/// A spectator looks at the player whom the server carries them with, from any side they like.
fn chase_player(
    others: Query<(&Player, &Transform), (With<InSight>, Without<Eyes>)>,
    own: Query<(), With<LocalPlayer>>,
    world: Res<VoxelWorld>,
    mut camera: Single<&mut Transform, With<Eyes>>,
) {
    let star = others
        .iter()
        .filter(|_| own.is_empty())
        .min_by_key(|it| it.0.name.key());
    if let Some((_, body)) = star {
        let back = Ray3d::new(body.translation + EYES + Vec3::Y * 0.6, camera.back());
        let clear = world
            .raycast(back, CHASE)
            .map_or(CHASE, |it| it.distance * 0.9);
        camera.translation = back.get_point(clear);
    }
}

fn outline_target(hands: Hands, mut gizmos: Gizmos) {
    if let Some(target) = hands.target() {
        let cube = Transform::from_translation(target.position.as_vec3() + 0.5);
        gizmos.cube(cube.with_scale(Vec3::splat(1.006)), Color::WHITE);
    }
}
