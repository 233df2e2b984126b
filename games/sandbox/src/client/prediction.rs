//! Moves the local player at once, and starts again from the server's result when the two differ.

use std::collections::VecDeque;

use bevy::prelude::*;
use playfield::prelude::*;

use super::{Intent, commands::Errand};
use crate::{
    Aim, Walker,
    protocol::{MAX_UNANSWERED, Pose, Snapshot},
    walker::{BODY, Stride},
};

/// How quickly other players close the gap to where they were last seen, a second.
const EASING: f32 = 16.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, follow_snapshots.after(VoxelSystems::Stream))
        .add_systems(FixedUpdate, stride)
        .add_systems(Update, ease_others);
}

#[derive(Component)]
pub(crate) struct Prediction {
    /// The strides that the server has yet to take, each with where it led.
    unanswered: VecDeque<(Stride, Walker)>,
    answered: u64,
    /// Where the answered strides led.
    settled: Walker,
    newest_snapshot: u64,
    /// Where the feet were a tick ago, for drawing between ticks.
    pub feet_before: Vec3,
}

impl Prediction {
    /// How many strides have been sent, and how many of them the server has taken.
    pub fn progress(&self) -> (u64, u64) {
        (self.answered + self.unanswered.len() as u64, self.answered)
    }

    fn reconcile(
        &mut self,
        snapshot: &Snapshot,
        walker: &mut Walker,
        world: &VoxelWorld,
        seconds: f32,
    ) {
        while self.answered < snapshot.strides
            && let Some((_, result)) = self.unanswered.pop_front()
        {
            self.answered += 1;
            self.settled = result;
        }
        if self.settled != snapshot.walker {
            (self.settled, *walker) = (snapshot.walker, snapshot.walker);
            for (stride, result) in &mut self.unanswered {
                walker.step(*stride, world, seconds);
                *result = *walker;
            }
            self.feet_before = walker.feet;
        }
    }
}

fn follow_snapshots(
    mut snapshots: MessageReader<FromServer<Snapshot>>,
    local: Single<(Entity, Option<(&mut Prediction, &mut Walker)>), With<LocalPlayer>>,
    others: Query<(Entity, &Player, Has<Pose>), Without<LocalPlayer>>,
    world: Res<VoxelWorld>,
    time: Res<Time<Fixed>>,
    mut commands: Commands,
) {
    let Some(FromServer(snapshot)) = snapshots.read().max_by_key(|it| it.tick) else {
        return;
    };
    match local.into_inner() {
        (_, Some((prediction, _))) if prediction.newest_snapshot > snapshot.tick => return,
        (_, Some((mut prediction, mut walker))) => {
            prediction.newest_snapshot = snapshot.tick;
            prediction.reconcile(snapshot, &mut walker, &world, time.timestep().as_secs_f32());
        }
        (entity, None) => {
            let Snapshot { walker, aim, .. } = *snapshot;
            let prediction = Prediction {
                unanswered: VecDeque::new(),
                answered: snapshot.strides,
                settled: walker,
                newest_snapshot: snapshot.tick,
                feet_before: walker.feet,
            };
            let intent = Intent {
                flying: walker.flying,
                ..default()
            };
            commands
                .entity(entity)
                .insert((prediction, walker, aim, intent));
        }
    }

    for (entity, player, was_seen) in &others {
        let mut other = commands.entity(entity);
        match snapshot.others.iter().find(|pose| pose.player == player.id) {
            Some(&pose) if was_seen => other.insert(pose),
            Some(&pose) => {
                other.insert((pose, pose.aim, BODY, Transform::from_translation(pose.feet)))
            }
            None => other.remove::<(Pose, VoxelBody)>(),
        };
    }
}

fn stride(
    local: Single<(
        &mut Prediction,
        &mut Walker,
        &mut Transform,
        &Intent,
        &Aim,
        Option<&mut Errand>,
    )>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
    mut server: ToServer,
) {
    let (mut prediction, mut walker, mut transform, intent, &aim, errand) = local.into_inner();
    prediction.feet_before = walker.feet;
    if walker.can_step(&world) && prediction.unanswered.len() < MAX_UNANSWERED {
        let intent = errand
            .and_then(|mut it| it.next_intent())
            .unwrap_or(*intent);
        let stride = Stride {
            direction: Rot2::radians(-aim.yaw) * Vec2::new(intent.movement.x, -intent.movement.y),
            jump: intent.jump,
            sink: intent.sink,
            sprint: intent.sprint,
            flying: intent.flying,
            aim,
        };
        walker.step(stride, &world, time.delta_secs());
        prediction.unanswered.push_back((stride, *walker));
        server.send(&stride);
    }
    transform.translation = walker.feet;
}

fn ease_others(mut others: Query<(&Pose, &mut Transform, &mut Aim)>, time: Res<Time>) {
    for (pose, mut transform, mut aim) in &mut others {
        (transform.translation).smooth_nudge(&pose.feet, EASING, time.delta_secs());
        let mut rotation = aim.rotation();
        rotation.smooth_nudge(&pose.aim.rotation(), EASING, time.delta_secs());
        (aim.yaw, aim.pitch, _) = rotation.to_euler(EulerRot::YXZ);
    }
}
