//! The game: a ball grows while it is on the wandering hill, and the first to full size wins.

use bevy::prelude::*;
use playfield::prelude::*;
use serde::{Deserialize, Serialize};

pub const CASUAL: &str = "hill";
pub const RATED: &str = "duel";
pub const ARENA: f32 = 8.0;
pub const HILL: f32 = 2.4;
const FULL_SIZE: f32 = 2.2;

#[derive(Serialize, Deserialize, Clone, Default)]
pub struct Steer(pub Vec3);

impl NetInput for Steer {
    const NAME: &str = "steer";
}

/// What clients and rooms both run.
pub fn shared(app: &mut App) {
    let roll = |mut balls: Query<(&mut Transform, &Inputs<Steer>)>, time: Res<Time>| {
        for (mut ball, inputs) in &mut balls {
            for steer in inputs {
                let step = steer.0.with_y(0.0).clamp_length_max(1.0) * 6.0 * time.delta_secs();
                ball.translation = (ball.translation + step).clamp_length_max(ARENA);
            }
        }
    };
    app.add_input::<Steer>()
        .replicate(Replicate::transform(0.002).predicted())
        .add_systems(Simulation, roll);
}

/// What a room adds. All of its state is replicated, so its checkpoints need nothing more.
pub fn room(app: &mut App) -> Result {
    let place = |joined: On<Add, Player>, tick: Res<Tick>, mut commands: Commands| {
        let edge = Quat::from_rotation_y(tick.0 as f32 + joined.entity.index_u32() as f32 * 2.4)
            * Vec3::X
            * ARENA;
        commands
            .entity(joined.entity)
            .insert(Transform::from_translation(edge));
    };
    app.add_plugins(shared)
        .add_observer(place)
        .add_systems(FixedPostUpdate, (jostle, grow).chain());
    app.world_mut()
        .spawn((Replicated::default(), Transform::default()));
    Ok(())
}

fn jostle(mut balls: Query<&mut Transform, With<Player>>) {
    let mut pairs = balls.iter_combinations_mut();
    while let Some([mut one, mut other]) = pairs.fetch_next() {
        let apart = one.translation - other.translation;
        let overlap = ((one.scale.x + other.scale.x) / 2.0 - apart.length()).max(0.0);
        let push = apart.normalize_or(Vec3::X) * overlap / 2.0;
        one.translation += push;
        other.translation -= push;
    }
}

fn grow(
    mut hill: Single<&mut Transform, Without<Player>>,
    mut balls: Query<(&Player, &mut Transform)>,
    (mut room, tick, time): (ResMut<Room>, Res<Tick>, Res<Time>),
    mut exit: MessageWriter<AppExit>,
) {
    let turn = tick.0 as f32 / 150.0 + (room.seed() % 100) as f32;
    hill.translation = Vec3::new(turn.sin(), 0.0, (turn * 0.7).cos()) * (ARENA - HILL) * 0.7;
    for (player, mut ball) in &mut balls {
        if room.is_ready() && ball.translation.distance(hill.translation) < HILL {
            ball.scale += 0.15 * time.delta_secs();
        }
        if ball.scale.x >= FULL_SIZE {
            ball.scale = Vec3::ONE;
            if let Some(team) = room.team_of(player) {
                room.finish(&[0, 1].map(|it| u32::from(it != team))).ok();
                exit.write(AppExit::Success);
            }
        }
    }
}
