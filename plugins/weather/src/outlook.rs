use bevy::{math::DVec2, prelude::*};
use playfield_core::prelude::*;

use crate::{
    Conditions, Strike, Weather, WeatherKind,
    astronomy::{Heavens, elevation_and_bearing},
};

/// What the weather is like: in a fixed step, at that step; elsewhere, in the frame that is drawn.
#[derive(Resource, Debug, Clone, PartialEq)]
pub struct Outlook {
    /// Whether a [`WeatherPlugin`](crate::WeatherPlugin) is in charge of `Ambience` and the sky.
    pub is_enabled: bool,
    /// The weather's own clock, which is the same for a server and its clients.
    pub seconds: f64,
    /// The kind that it is, or is turning to.
    pub kind: WeatherKind,
    /// The blend that it has reached.
    pub conditions: Conditions,
    /// The velocity of the air, gusts included.
    pub wind: Vec3,
    /// The X and Z of the wind that the waves have caught up with.
    pub sea_wind: Vec2,
    /// How far along X and Z the air has blown since the start.
    pub drift: DVec2,
    /// From 0 to 1, how wet exposed surfaces are.
    pub wetness: f32,
    /// From 0 to 1, how full puddles are.
    pub puddles: f32,
    /// From 0 to 1, how much snow lies.
    pub snow: f32,
    /// The day; that of `sky.date` is 1.
    pub day: i32,
    /// From 0 up to 24.
    pub hour: f32,
    /// The sun, the moon and the stars.
    pub heavens: Heavens,
    /// The lightning that is in the sky, if any.
    pub strike: Option<Strike>,
    pub(crate) ground_level: f32,
    pub(crate) light_pollution: f32,
}

impl Default for Outlook {
    /// A fair day.
    fn default() -> Self {
        Self {
            is_enabled: false,
            ..Weather::new(default(), default()).outlook(0.0)
        }
    }
}

impl Outlook {
    pub(crate) fn ambience(&self) -> Ambience {
        let (sun_elevation, sun_azimuth) = elevation_and_bearing(self.heavens.sun);
        Ambience {
            sun_elevation,
            sun_azimuth,
            wind: self.wind,
            rain: self.conditions.rain,
            wetness: self.wetness,
            puddles: self.puddles,
            snow: self.snow,
        }
    }
}
