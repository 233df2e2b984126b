//! Commands that pause, step and slow the game's clock.

use bevy::{prelude::*, reflect::Typed, time::TimeSystems};

use crate::{
    commands::{CallId, CommandError},
    prelude::*,
    settings,
};

/// The slowest and the fastest that the clock runs.
pub const SPEEDS: Limits = Limits(0.01, 8.0);
const MAX_STEPS: u32 = 3600;

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    let is_stepping = |steps: Res<Steps>| steps.0 > 0;
    app.init_resource::<Steps>()
        .register_type::<Time<Virtual>>()
        .add_command(spec("time.pause", "Stops the game's clock"), pause)
        .add_command(spec("time.play", "Starts the game's clock"), play)
        .add_command(
            spec(
                "time.step [TICKS]",
                "Pauses, and runs one fixed step or so many",
            ),
            step,
        )
        .add_command(
            spec("time.speed FACTOR", "Slows or hurries the game's clock"),
            speed,
        )
        .add_systems(First, take_step.after(TimeSystems).run_if(is_stepping));
}

/// Fixed steps still to run while paused, one a frame.
#[derive(Resource, Default)]
struct Steps(u32);

fn permit(world: &World) -> Result<(), settings::SettingError> {
    settings::Holder::resource(world, Time::<Virtual>::type_info())
        .map_or(Ok(()), |it| it.ask_guards(world))
}

/// Whether this app may stop or slow its clock. One in a networked game may not.
pub fn is_ours(world: &World) -> bool {
    permit(world).is_ok()
}

fn clock(world: &mut World) -> Result<Mut<'_, Time<Virtual>>, CommandError> {
    permit(world)?;
    Ok(world.get_resource_mut().ok_or("this app has no clock")?)
}

fn pause(_: In<Call<()>>, world: &mut World) -> CommandResult {
    clock(world)?.pause();
    Ok(Reply::done("paused"))
}

fn play(_: In<Call<()>>, world: &mut World) -> CommandResult {
    clock(world)?.unpause();
    Ok(Reply::done("playing"))
}

fn speed(In(call): In<Call<(f32,)>>, world: &mut World) -> CommandResult {
    let (factor,) = call.arguments;
    if !(SPEEDS.0 as f32..=SPEEDS.1 as f32).contains(&factor) {
        return Err(format!("the speed must be from {SPEEDS}").into());
    }
    clock(world)?.set_relative_speed(factor);
    Ok(Reply::Done(format!("speed {factor}")))
}

fn step(
    In(call): In<Call<(Option<u32>,)>>,
    world: &mut World,
    mut begun: Local<Vec<CallId>>,
) -> CommandResult {
    let ticks = call.arguments.0.unwrap_or(1);
    if !begun.contains(&call.id) {
        if ticks > MAX_STEPS {
            return Err(format!("it takes at most {MAX_STEPS} steps").into());
        }
        clock(world)?.pause();
        world.resource_mut::<Steps>().0 += ticks;
        begun.push(call.id);
        return Ok(Reply::Later);
    }
    // The last step is counted off in `First`, and has run only by the next frame.
    let clock = world.resource::<Time<Virtual>>();
    if world.resource::<Steps>().0 > 0 || clock.is_paused() && !clock.delta().is_zero() {
        return Ok(Reply::Later);
    }
    begun.retain(|it| *it != call.id);
    Ok(Reply::Done(format!("stepped {ticks}")))
}

fn take_step(
    mut steps: ResMut<Steps>,
    mut clock: ResMut<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
    mut time: ResMut<Time>,
) {
    steps.0 -= 1;
    clock.advance_by(fixed.timestep());
    *time = clock.as_generic();
}
