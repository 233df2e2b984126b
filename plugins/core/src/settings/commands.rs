//! The commands that read and write settings.

use bevy::prelude::*;

use super::{Change, Dice, Offer, Setting, Tuning, edit};
use crate::{commands::Rest, prelude::*};

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    app.add_command(spec("get PATH", "Reads a setting"), get)
        .add_command(spec("set PATH VALUE", "Changes a setting"), set)
        .add_command(
            spec("settings [PREFIX]", "Lists settings with their ranges"),
            list,
        )
        .add_command(
            spec("settings.reset [PREFIX]", "Gives settings their defaults"),
            reset,
        )
        .add_command(spec("settings.undo", "Takes back the last change"), undo)
        .add_command(spec("settings.redo", "Makes an undone change again"), redo)
        .add_command(
            spec(
                "settings.roll PREFIX [SEED]",
                "Gives settings random values",
            ),
            roll,
        )
        .add_command(
            spec(
                "settings.lock PATH",
                "Keeps a setting out of rolls, or lets it in",
            ),
            lock,
        );
}

fn get(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    Ok(Reply::Done(super::get(world, &call.arguments.0)?.value))
}

fn set(In(call): In<Call<(String, Rest)>>, world: &mut World) -> CommandResult {
    let (path, Rest(text)) = call.arguments;
    let change = Change::new(world, &path, Offer::Text(&text))?;
    edit(world, &[change], None)?;
    let written = super::get(world, &path).map_or(text, |it| it.value);
    Ok(Reply::Done(format!("{path} = {written}")))
}

fn list(In(call): In<Call<(Option<String>,)>>, world: &mut World) -> CommandResult {
    let settings = super::list_under(world, &call.arguments.0.unwrap_or_default())?;
    let lines: Vec<_> = settings.iter().map(Setting::to_string).collect();
    Ok(Reply::Done(lines.join("\n")))
}

fn reset(In(call): In<Call<(Option<String>,)>>, world: &mut World) -> CommandResult {
    let prefix = call.arguments.0.unwrap_or_default();
    let resets = world.resource::<Tuning>().resets(&prefix);
    if resets.is_empty() {
        super::list_under(world, &prefix)?;
    }
    edit(world, &resets, None)?;
    Ok(Reply::Done(format!("reset {}", resets.len())))
}

fn undo(_: In<Call<()>>, world: &mut World) -> CommandResult {
    Ok(Reply::Done(format!("undid {}", super::undo(world)?)))
}

fn redo(_: In<Call<()>>, world: &mut World) -> CommandResult {
    Ok(Reply::Done(format!("redid {}", super::redo(world)?)))
}

fn roll(In(call): In<Call<(String, Option<u32>)>>, world: &mut World) -> CommandResult {
    let (prefix, seed) = call.arguments;
    let seed = seed.unwrap_or(world.resource::<Dice>().seed);
    let changes = super::roll(world, &prefix, seed)?;
    edit(world, &changes, None)?;
    world.resource_mut::<Dice>().seed = seed.wrapping_add(1);
    Ok(Reply::Done(format!(
        "rolled {} with seed {seed}",
        changes.len()
    )))
}

fn lock(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    let (path,) = call.arguments;
    if world.resource_mut::<Dice>().locks.remove(&path) {
        return Ok(Reply::Done(format!("unlocked {path}")));
    }
    super::list_under(world, &path)?;
    let answer = format!("locked {path}");
    world.resource_mut::<Dice>().locks.insert(path);
    Ok(Reply::Done(answer))
}
