//! Several tunings of one scene, each drawn in turn by the game's own camera.

use bevy::prelude::*;
use playfield_core::{
    commands::CommandError,
    prelude::*,
    presets::{Preset, Presets},
    settings::{self, Change, Dice, Holder, SettingsRegistry},
    stations::Stations,
};

use super::Picture;
use crate::Lab;

/// Frames for a tuning to take effect and for temporal effects to settle.
const SETTLING_FRAMES: u32 = 12;
const MAX_CELLS: u32 = 25;

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    app.init_resource::<Comparison>()
        .guard_settings(guard)
        .add_command(
            spec("lab.compare [LEFT] [RIGHT]", "Wipes between two presets").for_owner(),
            wipe,
        )
        .add_command(
            spec(
                "lab.vary PREFIX [COUNT]",
                "Shows a grid of rolls of some settings",
            ),
            vary,
        )
        .add_command(
            spec("lab.variants", "Shows a grid of the station's variants"),
            variants,
        )
        .add_command(
            spec(
                "lab.adopt NUMBER",
                "Takes the settings of one picture of the comparison",
            ),
            adopt,
        )
        .add_command(
            spec("lab.live", "Leaves a comparison, or the recent frames"),
            live,
        );
}

pub(crate) struct Candidate {
    pub title: String,
    changes: Vec<Change>,
    pub picture: Picture,
}

#[derive(Resource, Default)]
pub(crate) struct Comparison {
    /// None while nothing is compared.
    pub candidates: Vec<Candidate>,
    /// Where the wipe stands, from 0 to 1. A grid has none.
    pub wipe: Option<f32>,
    /// How many have their picture.
    pub drawn: usize,
    trial: Option<Trial>,
    has_paused: bool,
    opening: u32,
}

/// A candidate's values are in the game.
struct Trial {
    back: Vec<Change>,
    frames: u32,
    seconds: f32,
}

impl Comparison {
    pub fn is_drawing(&self) -> bool {
        self.drawn < self.candidates.len() || self.trial.is_some()
    }
}

/// A write in the middle of a trial would be lost as the trial is taken back.
fn guard(world: &World, holder: &Holder) -> Result<(), String> {
    let is_on_trial = world
        .get_resource::<Comparison>()
        .is_some_and(|it| it.trial.is_some());
    let is_spared = holder.info().is::<Time<Virtual>>()
        || world
            .resource::<SettingsRegistry>()
            .is_passing(holder.prefix());
    match is_on_trial && !is_spared {
        true => Err("wait until the comparison is drawn".into()),
        false => Ok(()),
    }
}

fn take_back_trial(world: &mut World) {
    let trial = world.resource_mut::<Comparison>().trial.take();
    for change in trial.iter().flat_map(|it| it.back.iter().rev()) {
        change.try_out(world);
    }
}

/// Pauses the game, or undoes that.
fn hold_clock(world: &mut World, is_held: bool) {
    let may = playfield_core::clock::is_ours(world);
    let has_paused = world.resource::<Comparison>().has_paused;
    let Some(mut clock) = world.get_resource_mut::<Time<Virtual>>().filter(|_| may) else {
        return;
    };
    match is_held {
        true if !clock.is_paused() => clock.pause(),
        false if has_paused => clock.unpause(),
        _ => return,
    }
    world.resource_mut::<Comparison>().has_paused = is_held;
}

fn end(world: &mut World) {
    take_back_trial(world);
    hold_clock(world, false);
    *world.resource_mut::<Comparison>() = default();
}

pub(super) fn advance(world: &mut World) {
    let (lab, comparison) = (world.resource::<Lab>(), world.resource::<Comparison>());
    if !comparison.is_drawing() && comparison.candidates.is_empty() {
        return;
    }
    if !lab.is_open() || comparison.opening != world.resource::<Stations>().openings() {
        return end(world);
    }
    let (drawn, seconds) = (comparison.drawn, lab.compare_time);
    let is_loading = !world.resource::<Messages<StillLoading>>().is_empty();
    // No frames at all marks a trial whose picture was taken in the last frame.
    if comparison.trial.as_ref().is_none_or(|it| it.frames == 0) {
        let next = comparison
            .candidates
            .get(drawn)
            .map(|it| it.changes.clone());
        take_back_trial(world);
        hold_clock(world, next.is_some() && seconds == 0.0);
        let back = next.map(|all| all.iter().filter_map(|it| it.try_out(world)).collect());
        world.resource_mut::<Comparison>().trial = back.map(|back| Trial {
            back,
            frames: 1,
            seconds: 0.0,
        });
        return;
    }
    if super::subject(world).is_none() {
        return;
    }
    let clock = *world.resource::<Time<Virtual>>();
    hold_clock(world, seconds == 0.0);
    world.resource_scope(|world, comparison: Mut<Comparison>| {
        let Comparison {
            candidates,
            trial: Some(trial),
            drawn,
            wipe,
            ..
        } = comparison.into_inner()
        else {
            return;
        };
        (trial.frames, trial.seconds) = (
            if is_loading { 1 } else { trial.frames + 1 },
            trial.seconds + clock.delta_secs(),
        );
        let width = if wipe.is_some() {
            u32::MAX
        } else {
            2560 / (candidates.len() as u32).isqrt()
        };
        if trial.frames > SETTLING_FRAMES && (trial.seconds >= seconds || clock.is_paused()) {
            candidates[*drawn].picture.take(world, width);
            (*drawn, trial.frames) = (*drawn + 1, 0);
        }
    });
}

fn begin(
    world: &mut World,
    tunings: Vec<(String, Vec<Change>)>,
    wipe: Option<f32>,
) -> CommandResult {
    let (count, opening) = (tunings.len(), world.resource::<Stations>().openings());
    let candidates = tunings.into_iter().map(|(title, changes)| Candidate {
        title,
        changes,
        picture: default(),
    });
    *world.resource_mut::<Comparison>() = Comparison {
        candidates: candidates.collect(),
        wipe,
        opening,
        ..default()
    };
    world.resource_mut::<Lab>().open();
    Ok(Reply::Done(format!("comparing {count}")))
}

fn wipe(In(call): In<Call<(Option<String>, Option<String>)>>, world: &mut World) -> CommandResult {
    end(world);
    let (left, right) = call.arguments;
    let names = [
        left.unwrap_or(Presets::DEFAULTS.into()),
        right.unwrap_or(Presets::CURRENT.into()),
    ];
    let tunings = names
        .into_iter()
        .map(|name| Preset::named(world, &name).map(|it| (name, it.changes(world))));
    let tunings = tunings.collect::<Result<_, CommandError>>()?;
    begin(world, tunings, Some(0.5))
}

fn vary(In(call): In<Call<(String, Option<u32>)>>, world: &mut World) -> CommandResult {
    end(world);
    let (prefix, count) = (call.arguments.0, call.arguments.1.unwrap_or(9));
    if !(2..=MAX_CELLS).contains(&count) {
        return Err(format!("a grid holds from 2 to {MAX_CELLS} rolls").into());
    }
    let first = world.resource::<Dice>().seed;
    let seeds = (0..count).map(|it| first.wrapping_add(it));
    let tunings = seeds.map(|seed| {
        Ok((
            format!("seed {seed}"),
            settings::roll(world, &prefix, seed)?,
        ))
    });
    let tunings = tunings.collect::<Result<_, CommandError>>()?;
    world.resource_mut::<Dice>().seed = first.wrapping_add(count);
    begin(world, tunings, None)
}

fn variants(_: In<Call<()>>, world: &mut World) -> CommandResult {
    end(world);
    let station = world
        .resource::<Stations>()
        .open()
        .filter(|it| !it.variants.is_empty());
    let station = station.ok_or("no station with variants is open")?;
    let tunings = station
        .variants
        .iter()
        .map(|&it| Ok((it.name.into(), station.changes(world, it)?)));
    let tunings = tunings.collect::<Result<_, CommandError>>()?;
    begin(world, tunings, None)
}

fn adopt(In(call): In<Call<(u32,)>>, world: &mut World) -> CommandResult {
    let candidates = &world.resource::<Comparison>().candidates;
    let chosen = candidates.get((call.arguments.0 as usize).wrapping_sub(1));
    let chosen =
        chosen.ok_or_else(|| format!("the comparison has {} pictures", candidates.len()))?;
    let (title, changes) = (chosen.title.clone(), chosen.changes.clone());
    end(world);
    settings::edit(world, &changes, None)?;
    Ok(Reply::Done(format!("adopted {title}")))
}

fn live(_: In<Call<()>>, world: &mut World) -> CommandResult {
    end(world);
    world.resource_mut::<super::film::Film>().back = 0;
    Ok(Reply::done("live"))
}
