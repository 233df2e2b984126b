//! The demo reel, and tilting gravity.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_particles::prelude::*;

use super::keys::turn_scene;
use crate::scene::{self, Viewpoint};

/// The furthest that gravity tilts, in radians.
const MAX_TILT: f32 = 0.9;

pub(super) fn plugin(app: &mut App) {
    app.add_settings::<Reel>("playground.reel")
        .add_systems(Update, (play, tilt).chain());
}

/// The settings `playground.reel`.
#[derive(Resource, Reflect)]
pub(super) struct Reel {
    /// Plays each scene in turn, while gravity sways.
    pub playing: bool,
    /// How long each plays.
    #[reflect(@Limits(1.0, 120.0), @Unit("s"))]
    seconds: f32,
    /// From −1 to 1, how the keys tilt gravity.
    #[reflect(ignore)]
    pub lean: f32,
    #[reflect(ignore)]
    elapsed: f32,
}

impl Default for Reel {
    fn default() -> Self {
        Self {
            playing: false,
            seconds: 14.0,
            lean: 0.0,
            elapsed: 0.0,
        }
    }
}

fn play(world: &mut World) {
    let seconds = world.resource::<Time>().delta_secs();
    let mut reel = world.resource_mut::<Reel>();
    reel.elapsed = if reel.playing {
        reel.elapsed + seconds
    } else {
        0.0
    };
    if reel.elapsed > reel.seconds {
        reel.elapsed = 0.0;
        turn_scene(world, 1);
    } else if reel.playing {
        world.resource_mut::<Viewpoint>().yaw += seconds * 0.15;
    }
}

/// Turns gravity by the change in the tilt, so that it comes back to what the scene has set.
fn tilt(
    reel: Res<Reel>,
    scene: Res<scene::Playground>,
    pads: Query<&Gamepad>,
    mut environments: Query<&mut Environment>,
    time: Res<Time>,
    mut tilted: Local<Option<(Entity, f32)>>,
) {
    let stick: f32 = pads.iter().map(|it| it.left_stick().x).sum();
    let wanted =
        (reel.lean + stick + 0.5 * ops::sin(reel.elapsed * 0.9)).clamp(-1.0, 1.0) * MAX_TILT;
    let before = tilted
        .filter(|it| it.0 == scene.system)
        .map_or(0.0, |it| it.1);
    let turn = (wanted - before).clamp(-3.0 * time.delta_secs(), 3.0 * time.delta_secs());
    if let Ok(mut environment) = environments.get_mut(scene.system)
        && turn != 0.0
    {
        environment.direction = Quat::from_rotation_z(turn) * environment.direction;
        *tilted = Some((scene.system, before + turn));
    }
}
