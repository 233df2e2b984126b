//! The world's days and weather, which are saved with it.

use bevy::prelude::*;
use playfield::{prelude::*, voxel::WorldSeed};

const RECORD: &str = "sandbox.weather/1";
/// The surface of the built-in terrain's sea.
const SEA_LEVEL: f32 = 65.0;

pub(super) fn plugin(app: &mut App) {
    app.require_plugin(WeatherServerPlugin)
        .add_systems(Startup, resume)
        .add_systems(FixedPostUpdate, remember);
}

fn resume(
    mut save: ResMut<WorldSave>,
    seed: Option<Res<WorldSeed>>,
    mut settings: ResMut<WeatherSettings>,
    sky: Res<SkySettings>,
    mut weather: ResMut<Weather>,
) {
    settings.ground_level = SEA_LEVEL;
    settings.seed = seed.map_or(settings.seed, |it| it.0);
    *weather = Weather::new(settings.clone(), sky.clone());
    if let Some(bookmark) = super::records::read(&mut save, RECORD) {
        weather.resume(bookmark, &mut settings);
    }
}

fn remember(weather: Res<Weather>, mut save: ResMut<WorldSave>) {
    super::records::write(&mut save, RECORD, &weather.bookmark());
}
