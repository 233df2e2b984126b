use bevy::prelude::*;
use playfield_core::{prelude::*, settings::Holder};

use crate::{
    LightningStruck, Outlook, SkySettings, Strike, Water, Weather, WeatherKind, WeatherSettings,
    commands, settings::is_within_limits, water,
};

/// Runs the weather and the sky's clock, and fills `Ambience` from them. Added after
/// `DefaultPlugins`, it also draws them for every 3D camera.
///
/// By default it starts at a clear noon and follows a forecast. It keeps [`WeatherSettings`] and
/// [`SkySettings`] that the game has inserted.
#[derive(Debug, Default, Clone)]
pub struct WeatherPlugin {
    kind: Option<WeatherKind>,
    hour: Option<f32>,
}

impl WeatherPlugin {
    /// Starts with `kind`, and keeps it until told otherwise.
    pub fn held_at(kind: WeatherKind) -> Self {
        Self {
            kind: Some(kind),
            hour: None,
        }
    }

    /// Starts the clock at `hour`, from 0 to 24.
    #[must_use]
    pub fn at_hour(self, hour: f32) -> Self {
        Self {
            hour: Some(hour),
            ..self
        }
    }
}

/// Where the work of [`WeatherPlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum WeatherSystems {
    /// Advances the weather, in `FixedPreUpdate`.
    Step,
    /// Brings [`Outlook`], `Ambience` and the waves up to the frame, after its fixed steps.
    Show,
}

impl Plugin for WeatherPlugin {
    fn build(&self, app: &mut App) {
        app.add_settings::<WeatherSettings>("weather")
            .add_settings::<SkySettings>("sky");
        if let Some(kind) = self.kind {
            let mut settings = app.world_mut().resource_mut::<WeatherSettings>();
            (settings.kind, settings.forecast) = (kind, false);
        }
        if let Some(hour) = self.hour {
            app.world_mut().resource_mut::<SkySettings>().hour = hour;
        }
        let show = WeatherSystems::Show.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.insert_resource(Weather::new(default(), default()))
            .init_resource::<Outlook>()
            .init_resource::<Listener>()
            .add_message::<LightningStruck>()
            .add_component_settings::<Water>("water")
            .guard_settings(refuse_ambience)
            .configure_sets(RunFixedMainLoop, show)
            .add_systems(PreStartup, (start, publish::<false>).chain())
            .add_systems(
                FixedPreUpdate,
                (obey_settings, advance, publish::<false>, water::raise_waves)
                    .chain()
                    .in_set(WeatherSystems::Step),
            )
            .add_systems(
                RunFixedMainLoop,
                (obey_settings, publish::<true>, water::raise_waves, announce)
                    .chain()
                    .in_set(WeatherSystems::Show),
            );
        #[cfg(feature = "render")]
        crate::render::add_weather(app);
    }

    fn finish(&self, app: &mut App) {
        // A client passes the commands that it lacks to its server.
        if !app.world().contains_resource::<Borrowed>() {
            commands::add(app);
        }
    }
}

/// On a client, whose weather changes only when its server says so.
#[derive(Resource)]
pub(crate) struct Borrowed;

/// Where thunder is heard.
#[derive(Resource, Default)]
pub(crate) struct Listener(pub Vec3);

/// A write would last only until the next step.
fn refuse_ambience(world: &World, holder: &Holder) -> Result<(), String> {
    match holder.info().is::<Ambience>() && world.resource::<WeatherSettings>().enabled {
  true => Err("the weather fills `ambience`; change `weather` or `sky`, or set `weather.enabled` to false".into()),
  false => Ok(()),
 }
}

fn start(mut weather: ResMut<Weather>, settings: Res<WeatherSettings>, sky: Res<SkySettings>) {
    fn checked<T: Reflect + Clone + Default>(settings: &T) -> T {
        if is_within_limits(settings) {
            settings.clone()
        } else {
            default()
        }
    }
    *weather = Weather::new(checked(&*settings), checked(&*sky));
}

/// Settings that code has put out of range go back to the last good ones.
pub(crate) fn obey_settings(
    mut weather: ResMut<Weather>,
    mut settings: ResMut<WeatherSettings>,
    mut sky: ResMut<SkySettings>,
    borrowed: Option<Res<Borrowed>>,
) {
    if borrowed.is_some() {
        return;
    }
    if *settings != *weather.settings().0 {
        match is_within_limits(&*settings) {
            true => weather.obey(&settings),
            false => *settings = weather.settings().0.clone(),
        }
    }
    if let Some(kind) = weather.report_kind() {
        settings.kind = kind;
    }
    if *sky != *weather.settings().1 {
        match is_within_limits(&*sky) {
            true => weather.obey_sky(&sky),
            false => *sky = weather.settings().1.clone(),
        }
    }
}

fn advance(mut weather: ResMut<Weather>, time: Res<Time>) {
    weather.advance(time.delta_secs_f64());
}

fn publish<const FOR_THE_FRAME: bool>(
    weather: Res<Weather>,
    time: Res<Time<Fixed>>,
    mut outlook: ResMut<Outlook>,
    mut ambience: ResMut<Ambience>,
) {
    let was_enabled = outlook.is_enabled;
    *outlook = weather.outlook(if FOR_THE_FRAME {
        time.overstep().as_secs_f64()
    } else {
        0.0
    });
    if outlook.is_enabled {
        ambience.set_if_neq(outlook.ambience());
    } else if was_enabled {
        *ambience = default();
    }
}

fn announce(
    outlook: Res<Outlook>,
    listener: Res<Listener>,
    obstacles: Res<Obstacles>,
    mut struck: MessageWriter<LightningStruck>,
    mut last: Local<Option<Strike>>,
) {
    if let Some(strike) = outlook.strike.filter(|_| outlook.is_enabled)
        && last.replace(strike) != Some(strike)
    {
        let position = ground_of(&strike, listener.0, &outlook, &obstacles);
        struck.write(LightningStruck {
            strike,
            position,
            distance: position.distance(listener.0),
        });
    }
}

/// Where `strike` lands, for someone at `viewer`.
pub(crate) fn ground_of(
    strike: &Strike,
    viewer: Vec3,
    outlook: &Outlook,
    obstacles: &Obstacles,
) -> Vec3 {
    let place = strike.place_near(viewer).extend(0.0).xzy();
    place.with_y(obstacles.height_at(place).unwrap_or(outlook.ground_level))
}
