use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_weather::prelude::*;

use crate::{app, held_at, outlook, run};

#[test]
fn a_seed_decides_everything_whatever_the_time_step() {
    let after_an_hour = |seed, step: f64| {
        let mut weather = Weather::new(
            WeatherSettings {
                seed,
                spell: 60.0,
                ..default()
            },
            default(),
        );
        (0..(3600.0 / step) as u32).for_each(|_| weather.advance(step));
        weather.outlook(0.0)
    };
    assert_eq!(after_an_hour(7, 1.0 / 64.0), after_an_hour(7, 450.0));
    assert_ne!(after_an_hour(7, 450.0).drift, after_an_hour(8, 450.0).drift);
}

#[test]
fn a_forecast_of_a_hundred_hours_has_every_kind_and_still_moves_smoothly() {
    let mut weather = Weather::new(default(), default());
    let mut minutes = [0; 6];
    for _ in 0..6000 {
        weather.advance(60.0);
        minutes[weather.outlook(0.0).kind as usize] += 1;
    }
    assert!(
        minutes.iter().all(|&it| it > 100) && minutes[0] > 2500,
        "{minutes:?}"
    );
    let (now, next) = (weather.outlook(0.0), weather.outlook(1.0 / 240.0));
    assert_eq!((now.day, now.hour.round()), (301, 12.0));
    let turn = now.heavens.sun.distance(*next.heavens.sun).to_degrees();
    assert!((0.001..0.0013).contains(&turn), "{turn}");
    assert!((1e-4..0.1).contains(&now.drift.distance(next.drift)));
}

#[test]
fn nothing_jumps_whenever_a_value_changes() {
    let mut app = app(WeatherPlugin::held_at(WeatherKind::Clear));
    let mut last = outlook(&app);
    let mut wettest = 0.0_f32;
    for change in [
        "weather storm",
        "set weather.wind_bearing 70",
        "set weather.kinds.storm.wind 25",
        "set sky.day_length 600",
        "weather snow",
        "set weather.transition 10",
        "weather fog",
    ] {
        run(&mut app, change).unwrap();
        for _ in 0..400 {
            let now = outlook(&app);
            let (air, before) = (now.conditions, last.conditions);
            let steps = [
                air.cloud - before.cloud,
                air.rain - before.rain,
                air.fog - before.fog,
                now.wetness - last.wetness,
            ];
            assert!(
                steps.iter().all(|it| it.abs() < 0.01),
                "{steps:?} after `{change}`"
            );
            // A gale's own gusts change it by up to 0.4 m/s in a step.
            let (gust, blown) = (now.wind.distance(last.wind), now.drift.distance(last.drift));
            assert!(
                gust < 0.5 && blown <= 25.0 * (now.seconds - last.seconds),
                "{gust} and {blown} after `{change}`"
            );
            assert!((now.hour - last.hour).abs() < 0.002);
            (wettest, last) = (wettest.max(air.rain), now);
            app.update();
        }
    }
    assert!(wettest > 0.9 && last.conditions.fog > 0.65);
}

#[test]
fn wetness_and_snow_build_and_fade() {
    let mut app = app(WeatherPlugin::held_at(WeatherKind::Clear));
    let mut after = |line: &str, seconds| {
        run(&mut app, line).unwrap();
        app.world_mut().resource_mut::<Weather>().advance(seconds);
        app.update();
        app.world().resource::<Ambience>().clone()
    };
    let (early, late) = (after("weather rain", 12.0), after("weather", 200.0));
    assert!(early.wetness > 0.05 && early.wetness < 0.6 && early.puddles < 0.1);
    assert!(late.wetness == 1.0 && late.puddles > 0.7 && late.rain > 0.5);
    let (early, late) = (after("weather snow", 40.0), after("weather", 300.0));
    assert!(early.snow > 0.1 && early.snow < 0.5 && late.snow == 1.0);
    let (thaw, dry) = (after("weather clear", 120.0), after("weather", 600.0));
    assert!(thaw.snow < 0.6 && thaw.wetness > 0.5);
    assert_eq!([dry.snow, dry.wetness, dry.puddles, dry.rain], [0.0; 4]);
}

#[test]
fn the_wind_comes_from_its_bearing_in_gusts() {
    let mut storm = held_at(WeatherKind::Storm);
    let winds: Vec<_> = (0..3000)
        .map(|_| {
            storm.advance(1.0);
            storm.outlook(0.0).wind
        })
        .collect();
    let mean = winds.iter().sum::<Vec3>() / 3000.0;
    // From 250°, it blows to the east and a little north.
    assert!(
        mean.distance(Vec3::new(0.94, 0.0, -0.34) * 13.0) < 2.0,
        "{mean}"
    );
    assert!(winds.iter().any(|it| it.length() > 17.0) && winds.iter().any(|it| it.length() < 9.0));
}

#[test]
fn commands_set_the_clock_and_the_kind_and_name_what_is_wrong() {
    let mut app = app(WeatherPlugin::default());
    assert_eq!(
        run(&mut app, "weather").unwrap(),
        "clear (forecast), day 1 at 12:00"
    );
    for (time, clock) in [
        ("Midnight", "00:00"),
        ("13000", "19:00"),
        ("7:05", "07:05"),
        ("0", "06:00"),
    ] {
        assert_eq!(
            run(&mut app, &format!("timeset {time}")).unwrap(),
            format!("it is {clock}")
        );
    }
    assert_eq!(
        run(&mut app, "weather STORM now").unwrap(),
        "storm (held), day 1 at 06:00"
    );
    let ambience = app.world().resource::<Ambience>();
    assert!(
        ambience.rain == 1.0
            && ambience.sun_elevation.abs() < 2.5
            && (ambience.sun_azimuth - 90.0).abs() < 2.5
    );

    for (line, cause) in [
        ("weather hail", "there is no weather `hail`"),
        ("weather rain soon", "only `now`"),
        ("timeset 25:00", "is not a time"),
        ("timeset 12:60", "is not a time"),
        ("timeset 24001", "is not a time"),
        ("lightning 5", "both X and Z"),
        ("set sky.latitude 91", "-90 to 90"),
        ("set weather.kinds.rain.wind NaN", "0 to 40"),
    ] {
        let error = run(&mut app, line).unwrap_err();
        assert!(error.contains(cause), "`{line}`: {error}");
    }
    assert_eq!(outlook(&app).kind, WeatherKind::Storm);
}

#[test]
fn what_code_puts_out_of_range_is_put_back() {
    let mut app = app(WeatherPlugin::held_at(WeatherKind::Rain).at_hour(f32::NAN));
    app.world_mut()
        .resource_mut::<WeatherSettings>()
        .kinds
        .rain
        .wind = f32::NAN;
    app.world_mut().resource_mut::<SkySettings>().date.month = 13;
    (0..30).for_each(|_| app.update());
    assert_eq!(app.world().resource::<WeatherSettings>().kinds, default());
    assert_eq!(*app.world().resource::<SkySettings>(), default());
    let ambience = app.world().resource::<Ambience>();
    assert!(ambience.wind.length() > 1.0 && ambience.sun_elevation > 45.0);
}

#[test]
fn weather_that_is_off_leaves_ambience_to_the_game() {
    let mut app = app(WeatherPlugin::held_at(WeatherKind::Snow));
    run(&mut app, "set weather.enabled false").unwrap();
    run(&mut app, "set ambience.wetness 0.5").unwrap();
    app.update();
    assert_eq!(
        *app.world().resource::<Ambience>(),
        Ambience {
            wetness: 0.5,
            ..default()
        }
    );
}

#[test]
fn a_bookmark_takes_the_clock_the_kind_and_the_ground_along() {
    let mut played = Weather::new(
        WeatherSettings {
            kind: WeatherKind::Snow,
            ..default()
        },
        default(),
    );
    played.advance(100.0);
    played.set_hour(3.0);
    let (mut settings, mut resumed) = (
        WeatherSettings::default(),
        Weather::new(default(), default()),
    );
    resumed.resume(played.bookmark(), &mut settings);
    let [before, after] = [played, resumed].map(|it| it.outlook(0.0));
    assert_eq!(
        (after.kind, settings.kind, after.snow),
        (WeatherKind::Snow, WeatherKind::Snow, 1.0)
    );
    assert_eq!(
        (after.seconds, after.hour, after.heavens),
        (before.seconds, before.hour, before.heavens)
    );
}

#[test]
fn the_kind_follows_a_forecast_so_that_code_can_end_a_spell() {
    let mut app = app(WeatherPlugin::default());
    while outlook(&app).kind == WeatherKind::Clear {
        app.world_mut().resource_mut::<Weather>().advance(50.0);
        app.update();
    }
    let kind = outlook(&app).kind;
    let mut settings = app.world_mut().resource_mut::<WeatherSettings>();
    assert_eq!(std::mem::take(&mut settings.kind), kind);
    app.update();
    assert_eq!(outlook(&app).kind, WeatherKind::Clear);

    assert!(
        run(&mut app, "set ambience.snow 1")
            .unwrap_err()
            .contains("weather.enabled")
    );
}
