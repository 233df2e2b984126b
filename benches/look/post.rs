//! What each look and camera filter adds to the default voxel scene's frame, and what the pacer saves.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{Render, RenderApp, RenderSystems, pipelined_rendering::PipelinedRenderingPlugin},
};
use playfield::prelude::*;
use playfield_benches::report::{Against, Report, median};

use crate::stage::Stage;

type Effect = (Look, SpeedBurst, CameraFilter);

fn cases() -> Vec<(String, Effect)> {
    let look = |look| (look, default(), default());
    let filter = |kind| (default(), default(), CameraFilter::new(kind));
    let looks = Look::BUILT_IN.into_iter().filter(|it| it.1 != Look::PLAIN);
    let others = [
        (
            "look_speed_burst",
            (default(), SpeedBurst::new(1.0), default()),
        ),
        ("filter_phone", filter(FilterKind::Phone)),
        ("filter_vhs", filter(FilterKind::Vhs)),
        ("filter_crt", filter(FilterKind::Crt)),
        ("filter_body_cam", filter(FilterKind::BodyCam)),
    ];
    (looks.map(|(name, it)| (format!("look_{name}"), look(it))))
        .chain(others.map(|(name, it)| (name.into(), it)))
        .collect()
}

fn terrain() -> Stage {
    let mut stage = Stage::over_terrain(|app| _ = app.add_plugins((LooksPlugin, FiltersPlugin)));
    // The sky must have been drawn once before its camera may rest.
    stage.cpu_ms(3);
    stage.draw_if_software(false);
    stage.settle();
    stage.draw_if_software(true);
    stage
}

fn show(stage: &mut Stage, effect: &Effect) {
    stage.camera().insert(effect.clone());
    stage.settle();
}

/// Milliseconds from the start of a frame, when input is read, to its submission, at a limited rate.
fn input_latency(has_pacer: bool) -> f64 {
    const RATE: f32 = 30.0;
    const WARM_UP: usize = 20;
    let (sender, submissions) = mpsc::channel();
    let mut due = Instant::now();
    let end_frame = move || {
        sender.send(Instant::now()).ok();
        if !has_pacer {
            due = Instant::now().max(due + Duration::from_secs_f32(RATE.recip()));
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    };
    let mut app = App::new();
    let plugins = ClientPlugins.windowless().disable::<LogPlugin>();
    app.add_plugins(plugins.enable::<PipelinedRenderingPlugin>())
        .insert_resource(FramePacer {
            enabled: has_pacer,
            rate: RATE,
            ..default()
        })
        .sub_app_mut(RenderApp)
        .add_systems(Render, end_frame.in_set(RenderSystems::Cleanup));
    app.finish();
    app.cleanup();
    let starts: Vec<_> = (0..WARM_UP + 60)
        .map(|_| {
            let start = Instant::now();
            app.update();
            start
        })
        .collect();
    let period = median(
        starts
            .windows(2)
            .map(|it| (it[1] - it[0]).as_secs_f64())
            .collect(),
    );
    assert!(period * f64::from(RATE) > 0.97, "a frame took {period} s");
    let delays = starts.into_iter().zip(submissions).skip(WARM_UP);
    median(
        delays
            .map(|(start, end)| (end - start).as_secs_f64() * 1e3)
            .collect(),
    )
}

pub fn run(report: &Report) {
    if report.wants("pacer_latency") {
        let peer = Against::Peer("a sleep on the render thread", input_latency(false));
        report.add("pacer_latency", input_latency(true), "ms", peer);
    }
    let mut cases = cases();
    cases.retain(|it| report.wants(&it.0));
    if cases.is_empty() {
        return;
    }
    let (mut stage, nothing) = (terrain(), Effect::default());
    let (rounds, frames) = if stage.is_software() { (1, 1) } else { (5, 60) };
    show(&mut stage, &nothing);
    let plain = stage.picture("look_plain");
    for (case, effect) in cases {
        // By turns, so that both meet the same load.
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..rounds {
            for (shown, times) in [&nothing, &effect].into_iter().zip(&mut times) {
                show(&mut stage, shown);
                times.push(stage.frame_ms(frames));
            }
        }
        let [without, with] = times.map(median);
        report.add(
            &case,
            with,
            "ms",
            Against::Peer("the frame without it", without),
        );

        let spans = ["look_outlines", "look", "camera_filter"];
        let sum = |part: &str| {
            spans
                .iter()
                .filter_map(|it| stage.span_ms(&format!("{it}{part}")))
                .sum::<f64>()
        };
        let (whole, copy) = (sum(""), sum("/look_copy"));
        report.add(
            &format!("{case}_compute"),
            whole - copy,
            "ms",
            Against::Nothing,
        );
        report.add(&format!("{case}_raster"), copy, "ms", Against::Nothing);
        report.add(
            &format!("{case}_cpu"),
            stage.cpu_ms(frames),
            "ms",
            Against::Nothing,
        );

        let drawn = stage.picture(&case);
        let changed = drawn
            .iter()
            .zip(plain.iter())
            .filter(|(a, b)| a.abs_diff(**b) > 12);
        assert!(changed.count() > plain.len() / 20, "{case} hardly shows");
    }
}
