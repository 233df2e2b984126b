//! The rules. Clients send only what they ask for; the server moves their bodies.

mod arrival;
mod options;

use std::collections::VecDeque;

use bevy::prelude::*;
use playfield::{net::Connection, prelude::*};

pub use options::WorldOptions;

use crate::{
    Aim, Walker,
    protocol::{self, MAX_UNANSWERED, Pose, Snapshot},
    walker::{BORDER, Stride},
};

const TICKS_PER_SNAPSHOT: u64 = 3;
/// How far off other players are seen, in blocks.
const SIGHT: f32 = 192.0;
/// As many as fit in one packet.
const MAX_SEEN: usize = 40;

/// Hosts the sandbox in the world of a `VoxelPlugin`, such as [`WorldOptions::open`] gives.
pub struct SandboxServerPlugin;

impl Plugin for SandboxServerPlugin {
    fn build(&self, app: &mut App) {
        let spec = CommandSpec::new("teleport X Y Z [NAME]", "Moves a player, or yourself");
        app.require_plugin(VoxelServerPlugin)
            .add_plugins((protocol::plugin, arrival::plugin))
            .add_command(spec, teleport)
            .add_systems(
                FixedUpdate,
                (queue_strides, take_strides, send_snapshots).chain(),
            );
    }
}

#[derive(Component, Default)]
struct Strides {
    waiting: VecDeque<Stride>,
    taken: u64,
    /// One is earned each tick, so a client can catch up after a stall but never outrun the clock.
    allowance: usize,
}

fn queue_strides(
    mut strides: MessageReader<FromPlayer<Stride>>,
    mut players: Query<(&mut Strides, &mut Connection)>,
) {
    for &FromPlayer { player, message } in strides.read() {
        let Ok((mut strides, mut connection)) = players.get_mut(player) else {
            continue;
        };
        let Stride { direction, aim, .. } = message;
        let finite = direction.extend(aim.yaw).extend(aim.pitch).is_finite();
        if finite && strides.waiting.len() < MAX_UNANSWERED {
            strides.waiting.push_back(message);
        } else {
            connection.close("the client sent impossible movement");
        }
    }
}

fn take_strides(
    mut players: Query<(&mut Strides, &mut Walker, &mut Aim, &mut Transform)>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
) {
    for (mut strides, mut walker, mut aim, mut transform) in &mut players {
        strides.allowance = (strides.allowance + 1).min(MAX_UNANSWERED);
        let mut moved = *walker;
        while strides.allowance > 0
            && moved.can_step(&world)
            && let Some(stride) = strides.waiting.pop_front()
        {
            moved.step(stride, &world, time.delta_secs());
            aim.set_if_neq(stride.aim);
            strides.allowance -= 1;
            strides.taken += 1;
        }
        walker.set_if_neq(moved);
        transform.translation = moved.feet;
    }
}

fn send_snapshots(
    players: Query<(Entity, &Player, &Strides, &Walker, &Aim)>,
    tick: Res<Tick>,
    mut to: ToPlayers,
) {
    if !tick.0.is_multiple_of(TICKS_PER_SNAPSHOT) {
        return;
    }
    let poses = players.iter().map(|(_, player, _, walker, aim)| Pose {
        player: player.id,
        feet: walker.feet,
        aim: *aim,
    });
    let poses: Vec<_> = poses.collect();
    for (entity, player, strides, &walker, &aim) in &players {
        let distance = |pose: &Pose| pose.feet.distance(walker.feet);
        let seen = poses
            .iter()
            .filter(|it| it.player != player.id && distance(it) < SIGHT);
        let mut others: Vec<_> = seen.copied().collect();
        if others.len() > MAX_SEEN {
            others.select_nth_unstable_by(MAX_SEEN, |a, b| distance(a).total_cmp(&distance(b)));
            others.truncate(MAX_SEEN);
        }
        let snapshot = Snapshot {
            tick: tick.0,
            strides: strides.taken,
            walker,
            aim,
            others,
        };
        to.send(entity, &snapshot);
    }
}

fn teleport(
    In(call): In<Call<(f32, f32, f32, Option<String>)>>,
    mut players: Query<(Entity, &Player, &mut Walker)>,
    world: Res<VoxelWorld>,
) -> CommandResult {
    let (x, y, z, name) = call.arguments;
    let feet = Vec3::new(x, y, z);
    if feet.abs().max_element() > BORDER {
        return Err(format!("players stay within {BORDER} blocks of the origin").into());
    }
    world.check_bounds(feet.floor().as_ivec3())?;
    let name = name.map(|name| name.parse::<PlayerName>()).transpose()?;
    let meant = |entity: Entity, player: &Player| match (&name, call.caller) {
        (Some(name), _) => name.key() == player.name.key(),
        (None, caller) => matches!(caller, Caller::Player(own, _) if own == entity),
    };
    let found = players
        .iter_mut()
        .find(|(entity, player, _)| meant(*entity, player));
    let (_, player, mut walker) = found.ok_or("name a player who is online")?;
    (walker.feet, walker.rise, walker.on_ground) = (feet, 0.0, false);
    Ok(Reply::Done(format!("moved {} to {x} {y} {z}", player.name)))
}
