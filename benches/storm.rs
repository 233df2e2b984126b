//! The weather on the GPU, through the plugin.

use bevy::prelude::*;
use playfield::prelude::*;
use playfield_benches::report::{Against, Report, median, median_ms};

use crate::stage::Stage;

const FRAMES: u32 = 60;
const ROUNDS: usize = 3;
const PASSES: [&str; 8] = [
    "reflections",
    "clouds",
    "sky",
    "drops",
    "backdrop",
    "streaks",
    "halos",
    "bolt",
];

fn tell(stage: &mut Stage, lines: &[&str]) {
    for line in lines {
        stage
            .app
            .world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, *line);
    }
    stage.settle();
}

fn terrain() -> Stage {
    Stage::over_terrain(|app| {
        app.insert_resource(WeatherSettings {
            ground_level: 65.0,
            ..default()
        })
        .insert_resource(SkySettings {
            day_length: 0.0,
            ..default()
        })
        .add_plugins(WeatherPlugin::default());
    })
}

fn storm_frame(report: &Report, stage: &mut Stage) {
    const KINDS: [&str; 2] = ["clear", "storm"];
    let (mut frames, mut light) = ([Vec::new(), Vec::new()], [0.0; 2]);
    let mut gpu = frames.clone();
    for round in 1..=ROUNDS {
        for (at, kind) in KINDS.into_iter().enumerate() {
            tell(stage, &[&format!("weather {kind} now")]);
            frames[at].push(stage.frame_ms(FRAMES));
            gpu[at].push(stage.gpu_ms(FRAMES));
            if round < ROUNDS {
                continue;
            }
            for pass in PASSES {
                if let Some(time) = stage.span_ms(&format!("weather_{pass}")) {
                    report.add(
                        &format!("{kind}_frame_{pass}"),
                        time,
                        "ms",
                        Against::Nothing,
                    );
                }
            }
            for (part, span) in [
                ("opaque", "main_opaque_pass_3d"),
                ("blended", "main_transparent_pass_3d"),
            ] {
                report.add(
                    &format!("{kind}_frame_{part}"),
                    stage.span_ms(span).unwrap_or(0.0),
                    "ms",
                    Against::Nothing,
                );
            }
            report.add(
                &format!("{kind}_frame_cpu"),
                stage.cpu_ms(FRAMES),
                "ms",
                Against::Nothing,
            );
            light[at] = stage.save_picture(&format!("{kind}_frame"));
        }
    }
    assert!(
        light[1] > 0.01 && light[1] < light[0],
        "the storm is no darker: {light:?}"
    );
    for (case, times) in [("storm_frame_gpu", gpu), ("storm_frame", frames)] {
        let [clear, storm] = times.map(median);
        report.add(case, storm, "ms", Against::Peer("clear weather", clear));
    }
}

fn rain_1m(report: &Report, stage: &mut Stage) {
    tell(
        stage,
        &[
            "weather storm now",
            "set weather.kinds.storm.lightning 0",
            "set weather_look.drops 0",
        ],
    );
    let without = stage.save_picture("rain_none");
    tell(stage, &["set weather_look.drops 1000000"]);
    stage.frame_ms(FRAMES);
    for (case, span) in [
        ("rain_1m", "weather_drops"),
        ("rain_1m_raster", "weather_streaks"),
    ] {
        report.add(
            case,
            stage.span_ms(span).expect("the pass ran"),
            "ms",
            Against::Nothing,
        );
    }
    assert!(
        stage.save_picture("rain_1m") > without * 1.02,
        "no rain is seen"
    );
}

/// One tick of a storm, with all that is read from it.
fn weather_step(report: &Report) {
    const STEPS: u32 = 10_000;
    let mut weather = Weather::new(
        WeatherSettings {
            kind: WeatherKind::Storm,
            ..default()
        },
        default(),
    );
    let time = median_ms(|| {
        for _ in 0..STEPS {
            weather.advance(1.0 / 60.0);
            std::hint::black_box(weather.outlook(0.0));
        }
    });
    assert!(weather.outlook(0.0).drift.length() > 100.0);
    report.add(
        "weather_step",
        time * 1e3 / f64::from(STEPS),
        "µs",
        Against::Nothing,
    );
}

pub fn run(report: &Report) {
    if report.wants("weather_step") {
        weather_step(report);
    }
    let mut stage = None;
    if report.wants("storm_frame") {
        storm_frame(report, stage.get_or_insert_with(terrain));
    }
    if report.wants("rain_1m") {
        rain_1m(report, stage.get_or_insert_with(terrain));
    }
}
