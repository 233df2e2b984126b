//! The stations of `weather`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::{Stage, colonnade};

pub(crate) fn plugin(app: &mut App) {
    let station = |name, title| Station::new(name, title).setup("set weather.enabled true");
    let weather = station("weather", "Weather")
        .about("Give the transition some seconds and change the kind, or run `lightning`. The roof keeps the globe dry.")
        .setup("set weather.kind Rain")
        .setup("set sky.hour 16")
        .controls("weather.kind")
        .controls("weather.transition")
        .controls("weather.wind_bearing")
        .controls("sky.hour")
        .controls("weather_look")
        .variant("Rain", &[])
        .variant("Storm at night", &[("weather.kind", "Storm"), ("sky.hour", "23")])
        .variant("Fog", &[("weather.kind", "Fog")])
        .variant("Snow", &[("weather.kind", "Snow"), ("sky.hour", "12")])
        .metric("Wind", "m/s", |world| Some(world.resource::<Ambience>().wind.length().into()))
        .metric("Wetness", "", |world| Some(world.resource::<Ambience>().wetness.into()));
    let sky = station("sky", "Sun, moon and stars")
        .about("Drag the hour, the date and the latitude, or give the day a length.")
        .setup("set sky.hour 17.7")
        .controls("sky")
        .controls("weather.kinds.clear.cloud")
        .variant("Sunset", &[])
        .variant("Noon", &[("sky.hour", "12")])
        .variant("Moonset", &[("sky.hour", "3.5")])
        .variant("No moon", &[("sky.hour", "23"), ("sky.date.day", "8")])
        .variant("Town", &[("sky.hour", "23"), ("sky.light_pollution", "1")])
        .metric("Sun", "°", |world| {
            Some(world.resource::<Ambience>().sun_elevation.into())
        });
    let water = station("water", "Water")
        .about("The wind raises the waves. Orbit down to look under them.")
        .setup("set sky.hour 15")
        .controls("water.Sea")
        .controls("weather.kinds.clear.wind")
        .controls("weather.kind")
        .variant("Breeze", &[])
        .variant("Calm", &[("water.Sea.exposure", "0.2")])
        .variant("Storm", &[("weather.kind", "Storm")]);

    // The other stations set `ambience` themselves.
    let settings = WeatherSettings {
        enabled: false,
        forecast: false,
        transition: 0.0,
        ..default()
    };
    app.insert_resource(settings)
        .insert_resource(SkySettings {
            day_length: 0.0,
            ..default()
        })
        .add_plugins(WeatherPlugin::default())
        .add_station(weather, pavilion)
        .add_station(sky, |mut stage: Stage| {
            colonnade::build(&mut stage, Vec3::ZERO);
            stage.look(Vec3::new(19.0, 1.2, 5.0), Vec3::Y * 5.0);
        })
        .add_station(water, |mut stage: Stage| {
            colonnade::build(&mut stage, Vec3::new(15.0, 4.5, 10.0));
            stage.part(
                "Sea",
                (
                    Water {
                        clarity: 3.0,
                        exposure: 0.7,
                        ..Water::ocean()
                    },
                    Transform::from_xyz(0.0, 0.9, 0.0),
                ),
            );
        });
}

fn pavilion(mut stage: Stage) {
    colonnade::build(&mut stage, Vec3::ZERO);
    stage.look(Vec3::new(9.0, 2.6, 13.0), Vec3::Y * 2.6);
    stage.solid(
        "Roof",
        Cone::new(5.0, 1.8).mesh().resolution(48),
        SLATE_600,
        Vec3::Y * 5.1,
    );
    stage.solid(
        "Post",
        Cylinder::new(0.05, 3.0),
        SLATE_800,
        Vec3::new(7.5, 1.5, 2.0),
    );
    let lamp = PointLight {
        color: AMBER_200.into(),
        intensity: 250_000.0,
        ..default()
    };
    stage.solid(
        "Globe of the lamp",
        Sphere::new(0.2),
        AMBER_100,
        Vec3::new(7.5, 3.15, 2.0),
    );
    stage.part("Lamp", (lamp, Transform::from_xyz(7.5, 3.15, 2.0)));
}
