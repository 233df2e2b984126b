//! Commands that do what keys and mouse do, for scripts and tests.

use bevy::{platform::collections::HashMap, prelude::*};
use playfield::{core::commands::CallId, prelude::*};

use super::{Hands, Hotbar, Intent};
use crate::{Aim, Walker};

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
    .add_command(spec("select KEY", "Takes a block in hand"), select)
    .add_command(spec("break", "Breaks the block aimed at"), break_block)
    .add_command(
        spec("place", "Places the held block against the one aimed at"),
        place_block,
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
    let has_ended = errand.ticks_left == 0 && (walker.on_ground || walker.flying);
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

fn fly(_: In<Call<()>>, mut player: Query<&mut Intent>) -> CommandResult {
    let mut intent = player.single_mut().or(Err(NOT_PLAYING))?;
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

fn select(
    In(call): In<Call<(String,)>>,
    blocks: Res<Blocks>,
    mut hotbar: ResMut<Hotbar>,
) -> CommandResult {
    let block = blocks.id(&call.arguments.0.to_lowercase())?;
    let slot = hotbar
        .slots
        .iter()
        .position(|&it| it == block)
        .unwrap_or(hotbar.selected);
    (hotbar.slots[slot], hotbar.selected) = (block, slot);
    Ok(Reply::Done(format!("holding {}", blocks[block].key)))
}

/// Where each waiting command made its edit.
type Edits = HashMap<CallId, IVec3>;

fn break_block(In(call): In<Call<()>>, mut hands: Hands, mut edits: Local<Edits>) -> CommandResult {
    if !edits.contains_key(&call.id) {
        edits.insert(call.id, hands.break_block()?);
    }
    verdict(call.id, &mut edits, &hands, "broke", BlockId::AIR)
}

fn place_block(
    In(call): In<Call<()>>,
    mut hands: Hands,
    hotbar: Res<Hotbar>,
    mut edits: Local<Edits>,
) -> CommandResult {
    if !edits.contains_key(&call.id) {
        edits.insert(call.id, hands.place_block()?);
    }
    verdict(call.id, &mut edits, &hands, "placed", hotbar.held())
}

fn verdict(
    call: CallId,
    edits: &mut Edits,
    hands: &Hands,
    deed: &str,
    wanted: BlockId,
) -> CommandResult {
    let position @ IVec3 { x, y, z } = edits[&call];
    let Some(block) = hands.settled_block(position) else {
        return Ok(Reply::Later);
    };
    edits.remove(&call);
    match block == wanted {
        true => Ok(Reply::Done(format!("{deed} {x} {y} {z}"))),
        false => Err("the server refused the edit".into()),
    }
}

fn wait_for_placement(
    player: Single<Option<&Walker>, With<LocalPlayer>>,
    world: Res<VoxelWorld>,
    mut loading: MessageWriter<StillLoading>,
) {
    if !player.is_some_and(|walker| walker.can_step(&world)) {
        loading.write(StillLoading("player"));
    }
}
