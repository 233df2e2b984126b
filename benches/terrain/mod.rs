//! Voxel terrain on the GPU, beside `bevy_voxel_world`.

mod flight;
mod peer;

use std::{
    collections::BTreeMap,
    process::{Command, Stdio},
    time::Instant,
};

use bevy::{prelude::*, render::renderer::RenderDevice};
use playfield::{prelude::*, voxel::Horizon};
use playfield_benches::report::{Against, Report};

use crate::stage::Stage;

/// With this variable set to a side, the benchmark's program measures that side and prints its
/// figures. In a process of its own, neither side is given memory that the other has freed.
const SIDE: &str = "PLAYFIELD_BENCH_SIDE";
const PEER: &str = "bevy_voxel_world";
const RADIUS: u32 = 512;
/// From a hilltop, and from the air, where little is hidden.
const VIEWS: [(&str, Vec3); 2] = [
    ("ground", Vec3::new(34.0, 90.0, 46.0)),
    ("air", Vec3::new(34.0, 170.0, 46.0)),
];
const PARTS: [&str; 3] = ["", "_gpu", "_cpu"];

type Figures = BTreeMap<String, f64>;

fn view_from(eye: Vec3) -> Transform {
    Transform::from_translation(eye).looking_at(Vec3::new(-370.0, 70.0, -250.0), Dir3::Y)
}

/// A plain camera, and a sun that casts shadows.
fn sunlit(setup: impl FnOnce(&mut App)) -> Stage {
    let mut stage = Stage::new((view_from(VIEWS[0].1), Msaa::Off), |app| {
        let sun = DirectionalLight {
            shadow_maps_enabled: true,
            illuminance: 4000.0,
            ..default()
        };
        app.world_mut().spawn((
            sun,
            Transform::default().looking_to(Vec3::new(-0.3, -0.8, 0.5), Dir3::Y),
        ));
        app.insert_resource(GlobalAmbientLight {
            brightness: 500.0,
            ..default()
        });
        setup(app);
    });
    stage.settle();
    stage.draw_if_software(false);
    stage
}

fn ours(app: &mut App) {
    app.insert_resource(StreamingSettings {
        view_distance: RADIUS / 16,
        ..default()
    })
    .add_plugins((VoxelPlugin::default(), VoxelRenderPlugin));
}

/// The process's resident memory, which only Linux tells, and what it holds on the GPU.
fn megabytes(stage: &Stage) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident = status.lines().find_map(|it| {
        it.strip_prefix("RssAnon:")?
            .trim()
            .strip_suffix(" kB")?
            .parse::<f64>()
            .ok()
    });
    let report = stage
        .app
        .world()
        .resource::<RenderDevice>()
        .wgpu_device()
        .generate_allocator_report();
    (resident.unwrap_or(0.0) * 1024.0 + report.map_or(0, |it| it.total_allocated_bytes) as f64)
        / 1e6
}

/// Adds `anchor` to the camera, and draws frames until `is_done`.
fn stream(
    stage: &mut Stage,
    anchor: impl Bundle,
    mut is_done: impl FnMut(&mut Stage) -> bool,
) -> Figures {
    let (before, start) = (megabytes(stage), Instant::now());
    stage.camera().insert(anchor);
    stage.app.update();
    while !is_done(stage) {
        stage.app.update();
    }
    let seconds = start.elapsed().as_secs_f64();
    stage.settle();
    [
        ("stream".into(), seconds),
        ("stream_memory".into(), megabytes(stage) - before),
    ]
    .into()
}

fn time_frames(stage: &mut Stage, case: &str, side: &str, figures: &mut Figures) {
    let frames = if stage.is_software() { 1 } else { 100 };
    stage.draw_if_software(true);
    for (view, eye) in VIEWS {
        stage.camera().insert(view_from(eye));
        stage.settle();
        let times = [
            stage.frame_ms(frames),
            stage.gpu_ms(frames),
            stage.cpu_ms(frames),
        ];
        figures.extend(
            PARTS
                .map(|part| format!("{case}_{view}{part}"))
                .into_iter()
                .zip(times),
        );
        for pass in [
            "voxel_occluders",
            "voxel_culling",
            "voxel_horizon",
            "main_opaque_pass_3d",
            "main_transparent_pass_3d",
        ] {
            figures.extend(
                stage
                    .span_ms(pass)
                    .map(|it| (format!("pass {case}_{view}_{pass}"), it)),
            );
        }
        let light = stage.save_picture(&format!("{case}_{view}_{side}"));
        assert!(light > 0.005, "{side} drew no terrain");
    }
    stage.draw_if_software(false);
}

fn measure_ours() -> Figures {
    let mut stage = sunlit(ours);
    let mut figures = stream(&mut stage, VoxelAnchor::default(), |it| !it.is_loading());
    let edge = VIEWS[0].1.as_ivec3() + IVec3::X * RADIUS as i32;
    assert!(
        stage
            .app
            .world()
            .resource::<VoxelWorld>()
            .light(edge)
            .is_some()
    );
    time_frames(&mut stage, "voxel_frame", "ours", &mut figures);

    let start = Instant::now();
    stage.app.insert_resource(HorizonSettings {
        distance: 4096,
        ..default()
    });
    stage.settle();
    figures.insert("horizon_load".into(), start.elapsed().as_secs_f64());
    assert!(
        stage
            .app
            .world()
            .resource::<Horizon>()
            .top_at(IVec2::X * 4096)
            .is_some()
    );
    time_frames(&mut stage, "horizon_frame", "ours", &mut figures);
    figures
}

/// Returns whether this process was one side of a comparison, and has done its work.
pub fn play_side() -> bool {
    let figures = match std::env::var(SIDE).as_deref() {
        Ok(PEER) => peer::measure(),
        Ok(_) => measure_ours(),
        Err(_) => return false,
    };
    println!("{}", serde_json::json!(figures));
    true
}

pub fn run(report: &Report) {
    if report.wants("fly") {
        flight::run(report);
    }
    if !["stream", "voxel_frame", "horizon_frame"]
        .iter()
        .any(|it| report.wants(it))
    {
        return;
    }
    let [ours, theirs] = ["ours", PEER].map(|side| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command
            .env(SIDE, side)
            .stderr(Stdio::inherit())
            .output()
            .unwrap();
        assert!(output.status.success());
        serde_json::from_slice::<Figures>(&output.stdout).unwrap()
    });
    for (case, &figure) in &ours {
        let near = ours
            .get(&case.replace("horizon_frame", "voxel_frame"))
            .filter(|_| case.starts_with("horizon_frame"));
        let against = match (theirs.get(case), near) {
            (Some(&theirs), _) => Against::Peer(PEER, theirs),
            (_, Some(&near)) => Against::Peer("our 512 blocks", near),
            _ => Against::Nothing,
        };
        let unit = match case.as_str() {
            "stream" | "horizon_load" => "s",
            "stream_memory" => "MB",
            _ => "ms",
        };
        report.add(case.trim_start_matches("pass "), figure, unit, against);
    }
}
