//! What a game chooses about its weather and its sky.

use bevy::{prelude::*, reflect::ReflectRef};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Kinds, WeatherKind};

/// The settings `weather`.
#[derive(Resource, Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
pub struct WeatherSettings {
    /// When off, the day is fair and `Ambience` is left to the game.
    pub enabled: bool,
    /// The weather to turn to. A forecast goes on from it, and changes it.
    pub kind: WeatherKind,
    /// Whether the weather changes by itself.
    pub forecast: bool,
    /// Decides the forecast, the gusts and the lightning.
    pub seed: u32,
    /// How long a change takes. At 0 the ground, too, is at once as that weather leaves it.
    #[reflect(@Limits(0.0, 400.0), @Unit("s"))]
    pub transition: f32,
    /// How long a forecast keeps one kind, on average.
    #[reflect(@Limits(1.0, 86_400.0), @Unit("s"))]
    pub spell: f32,
    /// The chance that a forecast's wet spell is snow.
    #[reflect(@Limits(0.0, 1.0))]
    pub snow_chance: f32,
    /// Where the wind comes from, clockwise from north (−Z). It veers a little to each side.
    #[reflect(@Limits(0.0, 360.0), @Unit("°"))]
    pub wind_bearing: f32,
    /// The Y on which fog lies, and from which the clouds' height is counted.
    #[reflect(@Limits(-10_000.0, 10_000.0), @Unit("m"))]
    pub ground_level: f32,
    /// What each kind is like.
    pub kinds: Kinds,
}

impl Default for WeatherSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            kind: WeatherKind::Clear,
            forecast: true,
            seed: 1,
            transition: 30.0,
            spell: 300.0,
            snow_chance: 0.1,
            wind_bearing: 250.0,
            ground_level: 0.0,
            kinds: default(),
        }
    }
}

/// A day of the Gregorian calendar. A day past the end of its month counts on into the next.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    /// The year.
    #[reflect(@Limits(1800.0, 2200.0))]
    pub year: i32,
    /// The month; January is 1.
    #[reflect(@Limits(1.0, 12.0))]
    pub month: u32,
    /// The day of the month.
    #[reflect(@Limits(1.0, 31.0))]
    pub day: u32,
}

/// The settings `sky`.
#[derive(Resource, Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
pub struct SkySettings {
    /// The hour at which the clock starts, in mean solar time. Changing it sets the clock.
    #[reflect(@Limits(0.0, 24.0), @Unit("h"))]
    pub hour: f32,
    /// The first day, which decides the season and the moon. Changing it sets the calendar.
    pub date: Date,
    /// How long a day and a night take. At 0 the clock stands still.
    #[reflect(@Limits(0.0, 86_400.0), @Unit("s"))]
    pub day_length: f32,
    /// North of the equator.
    #[reflect(@Limits(-90.0, 90.0), @Unit("°"))]
    pub latitude: f32,
    /// East of Greenwich.
    #[reflect(@Limits(-180.0, 180.0), @Unit("°"))]
    pub longitude: f32,
    /// How much a town's glow lights the night sky and hides its stars.
    #[reflect(@Limits(0.0, 1.0))]
    pub light_pollution: f32,
}

impl Default for SkySettings {
    fn default() -> Self {
        Self {
            hour: 12.0,
            // An equinox, with a moon that is nearly full.
            date: Date {
                year: 2027,
                month: 3,
                day: 20,
            },
            day_length: 1200.0,
            latitude: 40.0,
            longitude: 0.0,
            light_pollution: 0.0,
        }
    }
}

/// Whether every number in `value` is within its field's `Limits`; if not, logs which is not. The
/// registry checks what goes through it, but code may write any float.
pub(crate) fn is_within_limits(value: &dyn PartialReflect) -> bool {
    fits(value, Limits::FINITE)
}

/// A field without limits of its own, such as a vector's, has `inherited`.
fn fits(value: &dyn PartialReflect, inherited: Limits) -> bool {
    if let ReflectRef::Enum(variant) = value.reflect_ref() {
        return variant.iter_fields().all(|it| fits(it.value(), inherited));
    }
    let ReflectRef::Struct(fields) = value.reflect_ref() else {
        return true;
    };
    let Some(info) = fields.get_represented_struct_info() else {
        return true;
    };
    info.iter().enumerate().all(|(index, field)| {
        let Some(value) = fields.field_at(index) else {
            return true;
        };
        let number = (value.try_downcast_ref::<f32>().map(|&it| f64::from(it)))
            .or_else(|| value.try_downcast_ref::<u32>().map(|&it| it.into()))
            .or_else(|| value.try_downcast_ref::<i32>().map(|&it| it.into()));
        let limits = *field.get_attribute().unwrap_or(&inherited);
        match number {
            Some(number) if !(limits.0..=limits.1).contains(&number) => {
                let (owner, name) = (info.type_path_table().short_path(), field.name());
                error!("`{owner}::{name}` is {number}, outside {limits}, and is not used");
                false
            }
            Some(_) => true,
            None => fits(value, limits),
        }
    })
}
