//! One weather for a server and its clients. A client gets the state when it joins and after each
//! change, and works out the rest from the server's clock.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{ServerClock, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{plugin::Borrowed, prelude::*};

/// Seconds of error past which a client's weather is set, not eased.
const LEAP: f64 = 0.5;
/// The most by which it runs fast or slow to catch up.
const MAX_SLEW: f64 = 0.1;

#[derive(Serialize, Deserialize)]
struct News {
    weather: Weather,
    /// The server's tick at the weather's `seconds`.
    tick: u64,
}

impl NetMessage for News {
    const NAME: &str = "weather.news/1";
}

/// Shares the app's weather, and the settings `weather` and `sky`, with its clients. It adds a
/// default [`WeatherPlugin`] unless one was added before it.
pub struct WeatherServerPlugin;

impl Plugin for WeatherServerPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(WeatherPlugin::default())
            .require_plugin(NetServerPlugin)
            .add_server_message::<News>()
            .share_settings::<WeatherSettings>()
            .share_settings::<SkySettings>()
            .add_systems(PostUpdate, tell.before(NetSystems::Send));
    }
}

fn tell(
    weather: Res<Weather>,
    tick: Res<Tick>,
    newcomers: Query<Entity, Added<Connection>>,
    mut to: ToPlayers,
    mut told: Local<Option<u32>>,
) {
    let news = || News {
        weather: weather.clone(),
        tick: tick.0,
    };
    if told.replace(weather.revision) != Some(weather.revision) {
        to.broadcast(&news());
    } else {
        newcomers.iter().for_each(|it| to.send(it, &news()));
    }
}

/// Takes the weather from the server that the app joins, to which its commands go too.
pub struct WeatherClientPlugin;

impl Plugin for WeatherClientPlugin {
    fn build(&self, app: &mut App) {
        let follow = follow
            .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
            .before(WeatherSystems::Show);
        app.insert_resource(Borrowed)
            .require_plugin(WeatherPlugin::default())
            .require_plugin(NetClientPlugin)
            .add_server_message::<News>()
            .add_systems(RunFixedMainLoop, follow);
    }
}

fn follow(
    mut news: MessageReader<FromServer<News>>,
    mut weather: ResMut<Weather>,
    (clock, connection): (Res<ServerClock>, Option<Res<ServerConnection>>),
    (fixed, time): (Res<Time<Fixed>>, Res<Time<Real>>),
    // The weather's seconds at the server's tick 0.
    mut epoch: Local<Option<f64>>,
) {
    let step = fixed.timestep().as_secs_f64();
    if let Some(FromServer(latest)) = news.read().last() {
        let ahead = weather.seconds() - latest.weather.seconds();
        *weather = latest.weather.clone();
        *epoch = Some(weather.seconds() - latest.tick as f64 * step);
        if ahead.abs() < LEAP {
            weather.advance(ahead);
        }
    }
    // Until a snapshot has come, the server's clock is not known.
    let Some(epoch) = epoch.filter(|_| connection.is_some() && clock.shown() != 0.0) else {
        return;
    };
    let error = epoch + clock.now() * step - weather.seconds() - fixed.overstep().as_secs_f64();
    let most = MAX_SLEW * time.delta_secs_f64();
    weather.advance(if error.abs() > LEAP {
        error
    } else {
        (error * 0.05).clamp(-most, most)
    });
}
