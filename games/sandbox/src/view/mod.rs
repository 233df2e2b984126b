//! The sandbox on a screen.

mod arm;
mod chat;
mod debug;
mod figure;
mod hud;
mod input;
mod inventory;
mod items;
mod lighting;
mod name_tags;
mod slots;
mod sound;
mod target;

use bevy::prelude::*;
use playfield::prelude::*;

pub use self::hud::HudSettings;
use crate::{Aim, SandboxClientPlugin, Walker, client::InSight, walker::EYES};

const FIELD_OF_VIEW: f32 = 70.0;
/// From a player's eyes to a spectator's, in blocks.
const CHASE: f32 = 5.0;

/// Adds a first-person camera, keys, sound and a HUD to [`SandboxClientPlugin`]. It needs `ClientPlugins`.
pub struct SandboxViewPlugin;

impl Plugin for SandboxViewPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SandboxClientPlugin)
            .require_plugin(VoxelRenderPlugin)
            .init_resource::<playfield::shell::Theme>()
            .add_plugins((input::plugin, sound::plugin, chat::plugin))
            .add_plugins((
                items::plugin,
                figure::plugin,
                arm::plugin,
                target::plugin,
                lighting::plugin,
            ))
            .add_plugins((
                hud::plugin,
                debug::plugin,
                slots::plugin,
                inventory::plugin,
                name_tags::plugin,
            ))
            .configure_sets(Update, (ViewSystems::Pose, ViewSystems::Dress).chain())
            .add_systems(Startup, spawn_camera)
            .add_systems(
                Update,
                (chase_player, follow_player)
                    .chain()
                    .before(ViewSystems::Pose),
            );
    }
}

#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum ViewSystems {
    /// Says what is shown, and where.
    Pose,
    /// Finds the meshes and icons for it.
    Dress,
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
    player: Single<(&Smoothed, &Aim, &Walker)>,
    mut camera: Single<&mut Transform, With<Eyes>>,
    time: Res<Time>,
) {
    let (body, aim, walker) = *player;
    let mut eyes = body.transform().translation + EYES;
    // A stair lifts the body at once, and the head in a moment.
    let lift = eyes.y - camera.translation.y;
    if walker.on_ground && (0.0..1.0).contains(&lift) {
        eyes.y -= lift * ops::exp(-18.0 * time.delta_secs());
    }
    (camera.translation, camera.rotation) = (eyes, aim.rotation());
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
            .raycast_with(back, CHASE, |it| world.blocks()[it].collides)
            .map_or(CHASE, |it| it.distance * 0.9);
        camera.translation = back.get_point(clear);
    }
}
