//! The six kinds of weather as data, and which follows which.

use std::fmt;

use bevy::prelude::*;
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

/// A kind of weather. [`Kinds`] holds what each is like.
#[derive(Reflect, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum WeatherKind {
    /// Sun, and scattered clouds.
    #[default]
    Clear,
    /// Fine rain from a pale sky.
    Drizzle,
    /// Steady rain.
    Rain,
    /// A downpour with gales and lightning.
    Storm,
    /// Still air and drifting banks of fog.
    Fog,
    /// Falling and settling snow.
    Snow,
}

impl WeatherKind {
    /// Every kind.
    pub const ALL: [Self; 6] = [
        Self::Clear,
        Self::Drizzle,
        Self::Rain,
        Self::Storm,
        Self::Fog,
        Self::Snow,
    ];

    /// The kind that a forecast has after this one. Storms build up and die down through rain.
    pub(crate) fn successor(self, snow_chance: f32, rng: &mut Rng) -> Self {
        use WeatherKind::*;
        let next = rng.pick(match self {
            Clear => &[Clear, Clear, Clear, Clear, Drizzle, Rain, Fog][..],
            Drizzle => &[Clear, Clear, Rain, Rain, Fog],
            Rain => &[Clear, Clear, Drizzle, Storm, Storm],
            Storm => &[Clear, Rain, Rain],
            Fog | Snow => &[Clear, Clear, Clear, Drizzle],
        });
        match next {
            Drizzle | Rain | Storm if rng.chance(snow_chance) => Snow,
            _ => next,
        }
    }
}

impl fmt::Display for WeatherKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What the air is doing. The weather blends from one set of these to another.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
pub struct Conditions {
    /// How much of the sky is cloud.
    #[reflect(@Limits(0.0, 1.0))]
    pub cloud: f32,
    /// How low and dark the clouds are.
    #[reflect(@Limits(0.0, 1.0))]
    pub gloom: f32,
    /// How hard it rains; 1 is a downpour.
    #[reflect(@Limits(0.0, 1.0))]
    pub rain: f32,
    /// How hard it snows; 1 is a blizzard.
    #[reflect(@Limits(0.0, 1.0))]
    pub snowfall: f32,
    /// How thick the fog is; at 1, things vanish 50 m away.
    #[reflect(@Limits(0.0, 1.0))]
    pub fog: f32,
    /// The mean speed of the wind.
    #[reflect(@Limits(0.0, 40.0), @Unit("m/s"))]
    pub wind: f32,
    /// How far gusts and lulls take the wind from its mean, as a part of it.
    #[reflect(@Limits(0.0, 1.0))]
    pub gusts: f32,
    /// How often lightning strikes.
    #[reflect(@Limits(0.0, 30.0), @Unit("/min"))]
    pub lightning: f32,
}

impl Conditions {
    const fn of([cloud, gloom, rain, snowfall, fog, wind, gusts, lightning]: [f32; 8]) -> Self {
        Self {
            cloud,
            gloom,
            rain,
            snowfall,
            fog,
            wind,
            gusts,
            lightning,
        }
    }

    fn numbers(self) -> [f32; 8] {
        let Self {
            cloud,
            gloom,
            rain,
            snowfall,
            fog,
            wind,
            gusts,
            lightning,
        } = self;
        [cloud, gloom, rain, snowfall, fog, wind, gusts, lightning]
    }

    pub(crate) fn lerp(self, other: Self, part: f32) -> Self {
        let (from, to) = (self.numbers(), other.numbers());
        Self::of(std::array::from_fn(|at| approach(from[at], to[at], part)))
    }
}

/// `part` of the way from `from` to `to`. It arrives, so that what fades out is really off.
pub(crate) fn approach(from: f32, to: f32, part: f32) -> f32 {
    match (to - from).abs() < 1e-5 {
        true => to,
        false => from + (to - from) * part,
    }
}

/// What each [`WeatherKind`] is like.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each field is the kind of the same name")]
pub struct Kinds {
    pub clear: Conditions,
    pub drizzle: Conditions,
    pub rain: Conditions,
    pub storm: Conditions,
    pub fog: Conditions,
    pub snow: Conditions,
}

impl Default for Kinds {
    #[rustfmt::skip]
    fn default() -> Self {
        Self {
            //                      cloud gloom rain  snow  fog   wind  gusts lightning
            clear:   Conditions::of([0.3,  0.0,  0.0,  0.0,  0.0,  4.0,  0.3,  0.0]),
            drizzle: Conditions::of([0.85, 0.25, 0.15, 0.0,  0.15, 3.0,  0.2,  0.0]),
            rain:    Conditions::of([0.95, 0.6,  0.55, 0.0,  0.15, 6.0,  0.4,  0.0]),
            storm:   Conditions::of([1.0,  1.0,  1.0,  0.0,  0.15, 13.0, 0.6,  8.0]),
            fog:     Conditions::of([0.55, 0.1,  0.0,  0.0,  0.8,  1.2,  0.2,  0.0]),
            snow:    Conditions::of([0.95, 0.2,  0.0,  0.7,  0.25, 2.5,  0.5,  0.0]),
        }
    }
}

impl std::ops::Index<WeatherKind> for Kinds {
    type Output = Conditions;

    fn index(&self, kind: WeatherKind) -> &Conditions {
        [
            &self.clear,
            &self.drizzle,
            &self.rain,
            &self.storm,
            &self.fog,
            &self.snow,
        ][kind as usize]
    }
}
