//! Swings any numeric setting to and fro.

use std::{
    collections::BTreeMap,
    f64::consts::{PI, TAU},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    prelude::*,
    settings::{self, Offer, SettingError, Slot},
};

pub(crate) fn plugin(app: &mut App) {
    let start = CommandSpec::new(
        "oscillate PATH LEAST MOST HERTZ",
        "Swings a setting to and fro",
    );
    let stop = CommandSpec::new("still [PREFIX]", "Stops swinging settings");
    app.init_resource::<Oscillators>()
        .add_message::<Oscillated>()
        .add_settings::<OscillatorClock>("oscillators")
        .keep_out_of_presets("oscillators")
        .add_command(start, start_command)
        .add_command(stop, stop_command)
        .add_systems(
            FixedPreUpdate,
            swing.run_if(|all: Res<Oscillators>| !all.0.is_empty()),
        );
}

/// The settings `oscillators`: the time that all share.
#[derive(Resource, Reflect, Debug, Default, Clone, PartialEq)]
pub struct OscillatorClock {
    /// It runs while there is an oscillator.
    #[reflect(@Unit("s"))]
    pub time: f64,
    /// Whether it stands still.
    pub paused: bool,
}

/// One swing.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Oscillator {
    /// The lowest value.
    pub least: f64,
    /// The highest value.
    pub most: f64,
    /// Swings a second.
    pub hertz: f64,
    /// The power to which the sine is raised. Above 1 it lingers in the middle. Default 2.
    pub exponent: f64,
    /// Whether its speed is off by up to a fifth, by its path, so that several drift apart.
    pub jitter: bool,
    /// Whether it sets off upwards.
    pub rising: bool,
}

impl Default for Oscillator {
    fn default() -> Self {
        Self {
            least: 0.0,
            most: 1.0,
            hertz: 0.05,
            exponent: 2.0,
            jitter: false,
            rising: true,
        }
    }
}

/// Why a setting cannot swing.
#[derive(thiserror::Error, Debug, Clone, PartialEq)]
pub enum OscillatorError {
    /// There is no such setting, or it cannot take one of the bounds.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// It is not a single number.
    #[error("{0} is not a number")]
    NotANumber(String),
    /// The oscillator's own numbers make no sense.
    #[error(
        "an oscillator needs least below most, up to 1,000 Hz, and an exponent from 0.01 to 100"
    )]
    Invalid,
}

/// An oscillator wrote its setting.
#[derive(Message, Debug, Clone, PartialEq)]
pub struct Oscillated {
    /// The setting.
    pub path: String,
    /// Its new value.
    pub value: f64,
}

struct Running {
    oscillator: Oscillator,
    /// In radians a second, with any jitter.
    speed: f64,
    /// The angle at time zero.
    phase: f64,
    is_whole: bool,
}

/// The running oscillators, by path. Start one with [`start`]. One whose setting goes away stops.
#[derive(Resource, Default)]
pub struct Oscillators(BTreeMap<String, Running>);

impl Oscillators {
    /// Each, with `rising` as it is now.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Oscillator)> {
        self.0
            .iter()
            .map(|(path, it)| (path.as_str(), it.oscillator))
    }

    /// The one on `path`.
    pub fn get(&self, path: &str) -> Option<Oscillator> {
        Some(self.0.get(path)?.oscillator)
    }

    /// Stops the one on `path` and those under it, and returns how many. `""` stops all.
    pub fn stop(&mut self, path: &str) -> usize {
        self.0
            .extract_if(.., |own, _| settings::is_under(own, path))
            .count()
    }
}

impl Oscillator {
    /// Says why it cannot swing `setting`, if it cannot.
    pub fn check(&self, setting: &settings::Setting) -> Result<(), OscillatorError> {
        setting
            .number()
            .ok_or_else(|| OscillatorError::NotANumber(setting.path.clone()))?;
        let is_sound = self.least < self.most && (self.most - self.least).is_finite();
        if !(is_sound
            && (0.0..=1000.0).contains(&self.hertz)
            && (0.01..=100.0).contains(&self.exponent))
        {
            return Err(OscillatorError::Invalid);
        }
        // As an `f32`, a bound that was copied from the limit may lie a hair past it.
        match setting
            .limits
            .filter(|it| (self.least as f32) < it.0 as f32 || self.most as f32 > it.1 as f32)
        {
            Some(limits) => Err(SettingError::OutOfRange {
                path: setting.path.clone(),
                limits: Some(limits),
            }
            .into()),
            None => Ok(()),
        }
    }
}

/// Swings the setting at `path` on from its present value, replacing any oscillator that it has.
pub fn start(world: &mut World, path: &str, oscillator: Oscillator) -> Result<(), OscillatorError> {
    let setting = settings::get(world, path)?;
    oscillator.check(&setting)?;
    Slot::find(world, path)?.holder(world)?.permit(world)?;
    let Oscillator {
        least,
        most,
        hertz,
        exponent,
        jitter,
        rising,
    } = oscillator;
    let height =
        ((setting.number().unwrap_or(least) - least) / (most - least) * 2.0 - 1.0).clamp(-1.0, 1.0);
    let angle = height.abs().powf(exponent.recip()).copysign(height).asin();
    let mut by_path = Rng::new(0).fork_by_name(path);
    let speed = TAU
        * hertz
        * if jitter {
            0.8 + 0.4 * f64::from(by_path.unit())
        } else {
            1.0
        };
    let phase =
        if rising { angle } else { PI - angle } - speed * world.resource::<OscillatorClock>().time;
    let running = Running {
        oscillator,
        speed,
        phase,
        is_whole: setting.is_whole(),
    };
    world
        .resource_mut::<Oscillators>()
        .0
        .insert(path.into(), running);
    Ok(())
}

fn swing(world: &mut World) {
    let seconds = world.resource::<Time<Fixed>>().timestep().as_secs_f64();
    let mut clock = world.resource_mut::<OscillatorClock>();
    clock.time += if clock.paused { 0.0 } else { seconds };
    let time = clock.time;
    world.resource_scope(|world, mut all: Mut<Oscillators>| {
        all.0.retain(
            |path,
             Running {
                 oscillator,
                 speed,
                 phase,
                 is_whole,
             }| {
                let (sine, cosine) = (*speed * time + *phase).sin_cos();
                let height = sine.abs().powf(oscillator.exponent).copysign(sine);
                let value =
                    oscillator.least + (oscillator.most - oscillator.least) * (height + 1.0) / 2.0;
                let value = if *is_whole { value.round() } else { value };
                oscillator.rising = cosine >= 0.0;
                let change =
                    Slot::find(world, path).and_then(|it| it.check(world, Offer::Number(value)));
                let written = change.and_then(|it| it.make(world));
                if written.is_ok() {
                    world.write_message(Oscillated {
                        path: path.clone(),
                        value,
                    });
                }
                !matches!(written, Err(SettingError::Unknown { .. }))
            },
        );
    });
}

fn start_command(In(call): In<Call<(String, f32, f32, f32)>>, world: &mut World) -> CommandResult {
    let (path, least, most, hertz) = call.arguments;
    let before = world
        .resource::<Oscillators>()
        .get(&path)
        .unwrap_or_default();
    start(
        world,
        &path,
        Oscillator {
            least: least.into(),
            most: most.into(),
            hertz: hertz.into(),
            ..before
        },
    )?;
    Ok(Reply::Done(format!("{path} swings from {least} to {most}")))
}

fn stop_command(
    In(call): In<Call<(Option<String>,)>>,
    mut all: ResMut<Oscillators>,
) -> CommandResult {
    Ok(Reply::Done(format!(
        "stopped {}",
        all.stop(&call.arguments.0.unwrap_or_default())
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The snow after each of so many steps of 1/64 s.
    fn snow(app: &mut App, steps: usize) -> Vec<f32> {
        let step = |_| {
            app.world_mut().run_schedule(FixedPreUpdate);
            app.world().resource::<Ambience>().snow
        };
        (0..steps).map(step).collect()
    }

    #[test]
    fn it_sets_off_from_the_value_spans_its_bounds_and_never_jumps() {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, CorePlugin))
            .world_mut()
            .resource_mut::<Ambience>()
            .snow = 0.7;
        let falling = Oscillator {
            least: 0.2,
            most: 0.8,
            hertz: 0.25,
            rising: false,
            ..default()
        };
        start(app.world_mut(), "ambience.snow", falling).unwrap();
        let mut values = snow(&mut app, 300);
        assert!((0.68..0.7).contains(&values[0]));
        assert!(values.iter().any(|&it| it < 0.201) && values.iter().any(|&it| it > 0.799));

        let now = app
            .world()
            .resource::<Oscillators>()
            .get("ambience.snow")
            .unwrap();
        start(
            app.world_mut(),
            "ambience.snow",
            Oscillator {
                least: 0.0,
                most: 1.0,
                hertz: 0.1,
                jitter: true,
                ..now
            },
        )
        .unwrap();
        values.extend(snow(&mut app, 300));
        assert!(values.windows(2).all(|it| (it[0] - it[1]).abs() < 0.01));

        app.world_mut().resource_mut::<OscillatorClock>().paused = true;
        assert_eq!(snow(&mut app, 2), [values[599]; 2]);
        assert_eq!(
            ["amb", "ambience"].map(|it| app.world_mut().resource_mut::<Oscillators>().stop(it)),
            [0, 1]
        );
    }

    #[test]
    fn what_cannot_swing_is_refused_with_its_cause() {
        let mut app = App::new();
        let world = app.add_plugins((MinimalPlugins, CorePlugin)).world_mut();
        let mut refusal = |path, most| {
            start(world, path, Oscillator { most, ..default() })
                .unwrap_err()
                .to_string()
        };
        assert_eq!(
            refusal("ambience.wind", 1.0),
            "ambience.wind is not a number"
        );
        assert_eq!(
            refusal("ambience.snow", 2.0),
            "ambience.snow must be from 0 to 1"
        );
        assert!(refusal("ambience.snow", f64::NAN).contains("least below most"));
    }
}
