//! What each look and camera filter adds to the default voxel scene's frame.

use bevy::{image::ImageType, prelude::*};
use playfield::prelude::*;
use playfield_benches::report::{Against, Report};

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

/// The default terrain, from where the example `voxel_terrain` sees it.
fn terrain() -> Stage {
    let view =
        Transform::from_xyz(34.0, 90.0, 46.0).looking_at(Vec3::new(-70.0, 80.0, -30.0), Dir3::Y);
    let mut stage = Stage::new((OutdoorCamera, VoxelAnchor::default(), view), |app| {
        app.add_plugins((
            VoxelPlugin::default(),
            VoxelRenderPlugin,
            LooksPlugin,
            FiltersPlugin,
        ));
    });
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

fn picture(stage: &mut Stage, name: &str) -> Vec<u8> {
    stage.save_picture(name);
    image::open(format!("target/{name}.png"))
        .unwrap()
        .into_rgb8()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn run(report: &Report) {
    let mut cases = cases();
    cases.retain(|it| report.wants(&it.0));
    if cases.is_empty() {
        return;
    }
    let (mut stage, nothing) = (terrain(), Effect::default());
    let (rounds, frames) = if stage.is_software() { (1, 1) } else { (5, 60) };
    show(&mut stage, &nothing);
    let plain = picture(&mut stage, "look_plain");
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

        let drawn = picture(&mut stage, &case);
        let changed = drawn
            .iter()
            .zip(&plain)
            .filter(|(a, b)| a.abs_diff(**b) > 12);
        assert!(changed.count() > plain.len() / 20, "{case} hardly shows");
    }
}
