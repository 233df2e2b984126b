//! Turns the local player's intent into strides, and gives other players bodies.

use bevy::prelude::*;
use playfield::{net::MAX_INPUTS_AHEAD, prelude::*};

use super::{Breaking, Intent, Inventory, commands::Errand};
use crate::{
    Aim, Mode, Walker,
    walker::{BODY, Stride},
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(take_control)
        .add_observer(notice_other)
        .add_observer(forget_other)
        .add_systems(FixedPreUpdate, stride);
}

/// Another player, who is in sight.
#[derive(Component)]
pub(crate) struct InSight;

fn take_control(placed: On<Add, Walker>, walkers: Query<&Walker>, mut commands: Commands) {
    if let Ok(&Walker {
        feet, flying, aim, ..
    }) = walkers.get(placed.entity)
    {
        let intent = Intent {
            flying,
            ..default()
        };
        commands.entity(placed.entity).insert((
            intent,
            aim,
            Breaking::default(),
            Transform::from_translation(feet),
        ));
    }
}

fn notice_other(
    seen: On<Add, Aim>,
    others: Query<(), Without<LocalPlayer>>,
    mut commands: Commands,
) {
    if others.contains(seen.entity) {
        commands.entity(seen.entity).insert((InSight, BODY));
    }
}

fn forget_other(gone: On<Remove, Aim>, mut commands: Commands) {
    commands
        .entity(gone.entity)
        .try_remove::<(InSight, VoxelBody)>();
}

pub(super) fn stride(
    mut local: Query<(
        &Walker,
        &mut Intent,
        &Aim,
        (&Mode, &Inventory),
        Option<&mut Errand>,
    )>,
    connection: If<Res<ServerConnection>>,
    world: Res<VoxelWorld>,
    mut input: ResMut<LocalInput<Stride>>,
) {
    let (given, taken) = connection.input_counts();
    let is_ready =
        |walker: &Walker| walker.can_step(&world) && given - taken < MAX_INPUTS_AHEAD as u64;
    input.0 = match local.single_mut() {
        Ok((walker, mut intent, &aim, (&mode, inventory), errand)) if is_ready(walker) => {
            intent.flying &= mode == Mode::Creative;
            let intent = errand
                .and_then(|mut it| it.next_intent())
                .unwrap_or(*intent);
            Stride {
                direction: aim.turn(intent.movement),
                jump: intent.jump || input.jump,
                sink: intent.sink,
                sprint: intent.sprint,
                stance: Some((aim, intent.flying)),
                slot: inventory.selected().index as u8,
                strikes: None,
            }
        }
        _ => Stride::default(),
    };
}
