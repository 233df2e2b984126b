//! The weather without a screen.

mod heavens;
mod lightning;
#[cfg(feature = "net")]
mod shared;
mod state;
mod water;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_core::prelude::*;
use playfield_weather::prelude::*;

/// Each update is one step of 1/64 s.
fn app(weather: WeatherPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, weather))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.update();
    app
}

fn run(app: &mut App, line: &str) -> Result<String, String> {
    app.world_mut()
        .resource_mut::<CommandQueue>()
        .push(Caller::Console, line);
    app.update();
    let mut answers = app.world_mut().resource_mut::<Messages<CommandAnswered>>();
    answers.drain().last().unwrap().result.map_err(|it| it.0)
}

fn outlook(app: &App) -> Outlook {
    app.world().resource::<Outlook>().clone()
}

fn held_at(kind: WeatherKind) -> Weather {
    Weather::new(
        WeatherSettings {
            kind,
            forecast: false,
            ..default()
        },
        default(),
    )
}
