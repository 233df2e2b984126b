//! Commands that do what keys and mouse do, for scripts and tests.

use bevy::prelude::*;
use playfield::{core::commands::CallId, prelude::*};

use super::{Intent, Inventory};
use crate::{Aim, Mode, Walker};

const NOT_PLAYING: &str = "you are not in a game";

pub(super) fn plugin(app: &mut App) {
    let spec = |usage, help| CommandSpec::new(usage, help).for_anyone();
    app.add_command(
        spec(
            "walk SECONDS",
            "Goes forwards, hopping up steps; back if negative",
        ),
        walk,
    )
    .add_command(
        spec("rise SECONDS", "Goes up in flight; down if negative"),
        rise,
    )
    .add_command(spec("fly", "Starts or stops flying"), fly)
    .add_command(
        spec(
            "look BEARING PITCH",
            "Turns, in degrees from north and from level",
        ),
        look,
    )
    .add_command(spec("where", "Shows your position"), position)
    .add_systems(Last, wait_for_placement);
}

/// A move that a command began, which overrides the player's [`Intent`] while it lasts.
#[derive(Component)]
pub(super) struct Errand {
    call: CallId,
    intent: Intent,
    ticks_left: u32,
    /// How many strides had been sent when it ended.
    ended_at: Option<u64>,
}

impl Errand {
    pub fn next_intent(&mut self) -> Option<Intent> {
        self.ticks_left = self.ticks_left.checked_sub(1)?;
        Some(self.intent)
    }
}

type Runner<'a> = (Entity, &'a Walker, &'a Intent, Option<&'a mut Errand>);

type Pace<'w> = (Res<'w, Time<Fixed>>, Option<Res<'w, ServerConnection>>);

fn walk(
    In(call): In<Call<(f32,)>>,
    player: Query<Runner>,
    pace: Pace,
    commands: Commands,
) -> CommandResult {
    run_errand(call, player, pace, commands, |intent, sign| {
        (intent.movement, intent.jump) = (Vec2::Y * sign, !intent.flying);
    })
}

fn rise(
    In(call): In<Call<(f32,)>>,
    player: Query<Runner>,
    pace: Pace,
    commands: Commands,
) -> CommandResult {
    run_errand(call, player, pace, commands, |intent, sign| {
        (intent.jump, intent.sink) = (sign > 0.0, sign < 0.0);
    })
}

/// Answers once the player has landed and the server has caught up.
fn run_errand(
    call: Call<(f32,)>,
    mut player: Query<Runner>,
    (time, connection): Pace,
    mut commands: Commands,
    steer: impl FnOnce(&mut Intent, f32),
) -> CommandResult {
    let (entity, walker, &(mut intent), errand) = player.single_mut().or(Err(NOT_PLAYING))?;
    let Some(mut errand) = errand.filter(|it| it.call == call.id) else {
        let (seconds,) = call.arguments;
        steer(&mut intent, seconds.signum());
        commands.entity(entity).insert(Errand {
            call: call.id,
            intent,
            ticks_left: (seconds.abs() / time.timestep().as_secs_f32()).round() as u32,
            ended_at: None,
        });
        return Ok(Reply::Later);
    };
    let (sent, answered) = connection.ok_or(NOT_PLAYING)?.input_counts();
    let has_ended =
        errand.ticks_left == 0 && (walker.on_ground || walker.flying || walker.is_swimming);
    Ok(
        match has_ended && answered >= *errand.ended_at.get_or_insert(sent) {
            true => describe(walker),
            false => Reply::Later,
        },
    )
}

fn describe(walker: &Walker) -> Reply {
    let Vec3 { x, y, z } = walker.feet;
    Reply::Done(format!("at {x:.2} {y:.2} {z:.2}"))
}

fn position(_: In<Call<()>>, player: Query<&Walker>) -> CommandResult {
    Ok(describe(player.single().or(Err(NOT_PLAYING))?))
}

fn fly(_: In<Call<()>>, mut player: Query<(&mut Intent, &Mode)>) -> CommandResult {
    let (mut intent, &mode) = player.single_mut().or(Err(NOT_PLAYING))?;
    if mode != Mode::Creative {
        return Err("flight is for creative mode".into());
    }
    intent.flying ^= true;
    Ok(Reply::done(if intent.flying {
        "flying"
    } else {
        "walking"
    }))
}

fn look(
    In(call): In<Call<(f32, f32)>>,
    mut player: Query<&mut Aim, With<LocalPlayer>>,
) -> CommandResult {
    let (bearing, pitch) = call.arguments;
    let (bearing, pitch) = (bearing.rem_euclid(360.0), pitch.clamp(-88.0, 88.0));
    *player.single_mut().or(Err(NOT_PLAYING))? = Aim {
        yaw: -bearing.to_radians(),
        pitch: pitch.to_radians(),
    };
    Ok(Reply::Done(format!("looking {bearing} {pitch}")))
}

fn wait_for_placement(
    player: Single<Option<(&Walker, &Inventory)>, With<LocalPlayer>>,
    world: Res<VoxelWorld>,
    mut loading: MessageWriter<StillLoading>,
) {
    if !player.is_some_and(|(walker, _)| walker.can_step(&world)) {
        loading.write(StillLoading("player"));
    }
}
