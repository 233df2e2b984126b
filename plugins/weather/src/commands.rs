//! The commands `weather`, `timeset` and `lightning`.

use bevy::prelude::*;
use playfield_core::{commands::CommandError, prelude::*, settings};

use crate::{
    Weather, WeatherKind, WeatherSettings,
    plugin::{Listener, obey_settings},
};

const NAMED_HOURS: [(&str, f32); 6] = [
    ("sunrise", 6.0),
    ("day", 7.0),
    ("noon", 12.0),
    ("sunset", 18.0),
    ("night", 19.0),
    ("midnight", 0.0),
];
const TICKS_AN_HOUR: f32 = 1000.0;
/// The hour of tick 0.
const FIRST_HOUR: f32 = 6.0;

pub(crate) fn add(app: &mut App) {
    let spec = CommandSpec::new;
    app.add_command(
            spec("weather [KIND] [now]", "Shows the weather, or turns it to clear, drizzle, rain, storm, fog, snow or the forecast"),
            weather,
        )
        .add_command(spec("timeset TIME", "Sets the sky's clock to 18:30, a name such as noon, or a tick"), timeset)
        .add_command(spec("lightning [X] [Z]", "Has lightning strike"), lightning);
}

fn clock(hour: f32) -> String {
    let minutes = (hour * 60.0 + 0.01) as u32 % (24 * 60);
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

fn weather(
    In(call): In<Call<(Option<String>, Option<String>)>>,
    world: &mut World,
) -> CommandResult {
    let (name, pace) = call.arguments;
    if let Some(pace) = pace.as_ref().filter(|it| !it.eq_ignore_ascii_case("now")) {
        return Err(format!("only `now` may follow the kind, not `{pace}`").into());
    }
    if let Some(name) = name {
        turn_to(world, &name.to_lowercase())?;
    }
    world.run_system_cached(obey_settings).ok();
    let is_forecast = world.resource::<WeatherSettings>().forecast;
    let mut weather = world.resource_mut::<Weather>();
    if pace.is_some() {
        weather.settle();
    }
    let now = weather.outlook(0.0);
    let source = if is_forecast { "forecast" } else { "held" };
    Ok(Reply::Done(format!(
        "{} ({source}), day {} at {}",
        now.kind,
        now.day,
        clock(now.hour)
    )))
}

fn turn_to(world: &mut World, name: &str) -> Result<(), CommandError> {
    let kind = WeatherKind::ALL
        .into_iter()
        .find(|it| it.to_string() == name);
    if let Some(kind) = kind {
        settings::set_value(world, "weather.kind", &kind)?;
    } else if name != "forecast" {
        let kinds = WeatherKind::ALL.map(|it| it.to_string()).join(", ");
        return Err(format!("there is no weather `{name}`; try {kinds} or forecast").into());
    }
    Ok(settings::set_value(
        world,
        "weather.forecast",
        &kind.is_none(),
    )?)
}

fn parse_hour(text: &str) -> Option<f32> {
    if let Some((hours, minutes)) = text.split_once(':') {
        let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
        let hour = f32::from(hours) + f32::from(minutes) / 60.0;
        return (minutes < 60 && hour <= 24.0).then_some(hour);
    }
    let named = NAMED_HOURS
        .iter()
        .find(|it| it.0.eq_ignore_ascii_case(text));
    let tick = text.parse::<u16>().ok().filter(|&it| it <= 24_000);
    (named.map(|it| it.1)).or(tick.map(|it| FIRST_HOUR + f32::from(it) / TICKS_AN_HOUR))
}

fn timeset(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    let (text,) = call.arguments;
    let hour = parse_hour(&text).ok_or_else(|| {
        let names = NAMED_HOURS.map(|it| it.0).join(", ");
        format!("`{text}` is not a time; try 18:30, a tick from 0 to 24000, or one of {names}")
    })?;
    world.run_system_cached(obey_settings).ok();
    world.resource_mut::<Weather>().set_hour(hour);
    Ok(Reply::Done(format!("it is {}", clock(hour))))
}

fn lightning(
    In(call): In<Call<(Option<f32>, Option<f32>)>>,
    listener: Res<Listener>,
    mut weather: ResMut<Weather>,
) -> CommandResult {
    let place = match call.arguments {
        (Some(x), Some(z)) => Vec2::new(x, z),
        (None, _) => listener.0.xz() - Vec2::Y * 900.0,
        (Some(_), None) => return Err("give both X and Z, or neither".into()),
    };
    weather.strike_at(place);
    Ok(Reply::Done(format!("struck {:.0} {:.0}", place.x, place.y)))
}
