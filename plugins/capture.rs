//! `--capture` and its kin: draws the app's cameras into pictures, with no window.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::{
    camera::{CameraUpdateSystems, RenderTarget, ShadowLodOrigin},
    light::Atmosphere,
    pbr::AtmosphereSettings,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    shader::ShaderCacheError,
    time::TimeUpdateStrategy,
};

use crate::{
    core::{
        screenshot::{opaque, save_png},
        stations::Stations,
    },
    picture_check,
    script::Script,
};

/// Loading that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(300);
/// Frames without a waiting pipeline after which all have been built.
const WARM_FRAMES: u32 = 3;

/// What to take pictures of, and what to do with them.
#[derive(Clone)]
pub(crate) enum Job {
    Picture(PathBuf),
    RecordStations(PathBuf),
    CheckStations(PathBuf),
}

pub(crate) struct CapturePlugin {
    pub job: Job,
    pub size: UVec2,
    pub frames: u32,
}

impl Plugin for CapturePlugin {
    fn build(&self, app: &mut App) {
        let format = TextureFormat::Rgba8UnormSrgb;
        let target = Image::new_target_texture(self.size.x, self.size.y, format, None);
        let target = app.world_mut().add_asset(target);
        let pipelines = Pipelines::default();
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .insert_resource(pipelines.clone())
            .insert_resource(Capture {
                job: self.job.clone(),
                stations_left: Vec::new(),
                has_failed: false,
                target,
                stage: Stage::Loading,
                frames: self.frames,
            })
            .add_systems(Startup, list_stations)
            .add_systems(
                PostUpdate,
                (advance, redirect_cameras, catch_up)
                    .chain()
                    .before(CameraUpdateSystems),
            )
            .sub_app_mut(RenderApp)
            .insert_resource(pipelines)
            .add_systems(Render, watch_pipelines.in_set(RenderSystems::Cleanup));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Nothing is drawn yet: in software, frames would take most of the time.
    Loading,
    Warming {
        quiet_frames: u32,
    },
    Running {
        frames_left: u32,
    },
    Taken,
}

#[derive(Resource)]
struct Capture {
    job: Job,
    /// The open one is the last.
    stations_left: Vec<&'static str>,
    has_failed: bool,
    target: Handle<Image>,
    stage: Stage,
    frames: u32,
}

/// What the render world tells the main world.
#[derive(Resource, Default, Clone)]
struct Pipelines {
    waiting: Arc<AtomicBool>,
    failed: Arc<AtomicBool>,
}

/// A camera that is switched off until the scene has loaded.
#[derive(Component)]
struct Held;

fn watch_pipelines(cache: Res<PipelineCache>, pipelines: Res<Pipelines>) {
    use ShaderCacheError::{CreateShaderModule, ProcessShaderError};
    let failed = cache.pipelines().any(|pipeline| {
        matches!(
            pipeline.state,
            CachedPipelineState::Err(ProcessShaderError(_) | CreateShaderModule(_))
        )
    });
    let waiting = cache.waiting_pipelines().next().is_some();
    // A failed pipeline stops waiting once Bevy has logged the reason.
    pipelines
        .failed
        .store(failed && !waiting, Ordering::Relaxed);
    pipelines.waiting.store(waiting, Ordering::Relaxed);
}

/// With no window to pace them, frames pile up on a slow GPU, and wgpu panics if they outlast the app.
fn catch_up(capture: Res<Capture>, device: Res<RenderDevice>) {
    if capture.stage == Stage::Taken {
        device.poll(PollType::wait_indefinitely()).ok();
    }
}

fn redirect_cameras(
    mut cameras: Query<(Entity, &mut Camera, &mut RenderTarget, Has<Held>)>,
    ui_cameras: Query<(), With<IsDefaultUiCamera>>,
    new_skies: Query<(), Or<(Added<Atmosphere>, Added<AtmosphereSettings>)>>,
    capture: Res<Capture>,
    mut commands: Commands,
) {
    // Bevy panics over a sky's light if no camera has ever drawn that sky.
    let hold = capture.stage == Stage::Loading && new_skies.is_empty();
    let mut has_ui_camera = !ui_cameras.is_empty();
    for (entity, mut camera, mut target, held) in &mut cameras {
        if matches!(*target, RenderTarget::Window(_)) {
            *target = capture.target.clone().into();
            // Bevy would choose a camera for the interface and for shadows only among those on a window.
            if !std::mem::replace(&mut has_ui_camera, true) {
                commands
                    .entity(entity)
                    .insert((IsDefaultUiCamera, ShadowLodOrigin));
            }
        }
        if hold && camera.is_active {
            camera.is_active = false;
            commands.entity(entity).insert(Held);
        } else if !hold && held {
            camera.is_active = true;
            commands.entity(entity).remove::<Held>();
        }
    }
}

fn advance(
    mut capture: ResMut<Capture>,
    script: Res<Script>,
    pipelines: Res<Pipelines>,
    mut time: ResMut<Time<Virtual>>,
    real_time: Res<Time<Real>>,
    mut waited: Local<Duration>,
    mut is_holding: Local<bool>,
    mut exit: MessageWriter<AppExit>,
    mut commands: Commands,
) {
    let compiling = pipelines.waiting.load(Ordering::Relaxed);
    capture.stage = match capture.stage {
        Stage::Loading if !script.is_done() => Stage::Loading,
        Stage::Loading => Stage::Warming { quiet_frames: 0 },
        Stage::Warming { .. } if compiling => Stage::Warming { quiet_frames: 0 },
        Stage::Warming {
            quiet_frames: WARM_FRAMES,
        } => Stage::Running {
            frames_left: capture.frames,
        },
        Stage::Warming { quiet_frames } => Stage::Warming {
            quiet_frames: quiet_frames + 1,
        },
        Stage::Running { frames_left: 0 } => {
            commands
                .spawn(Screenshot::image(capture.target.clone()))
                .observe(save);
            Stage::Taken
        }
        Stage::Running { frames_left } => Stage::Running {
            frames_left: frames_left - 1,
        },
        Stage::Taken => Stage::Taken,
    };

    // The game's clock stands still while loading, so that a picture does not depend on the machine.
    let waiting_for = match capture.stage {
        Stage::Loading => script.loading,
        Stage::Warming { .. } => Some("shaders"),
        Stage::Running { .. } | Stage::Taken => None,
    };
    *waited = waiting_for.map_or(Duration::ZERO, |_| *waited + real_time.delta());
    match (waiting_for.is_some(), *is_holding) {
        (true, _) if !time.is_paused() => {
            time.pause();
            *is_holding = true;
        }
        (false, true) => {
            time.unpause();
            *is_holding = false;
        }
        _ => {}
    }

    let fault = match waiting_for {
        _ if pipelines.failed.load(Ordering::Relaxed) => "a shader did not compile".to_owned(),
        Some(part) if *waited > PATIENCE => format!("gave up waiting for the {part}"),
        _ => return,
    };
    eprintln!("error: {fault}");
    exit.write(AppExit::error());
}

fn list_stations(
    mut capture: ResMut<Capture>,
    stations: Res<Stations>,
    mut script: ResMut<Script>,
    mut exit: MessageWriter<AppExit>,
) {
    if let Job::Picture(_) = capture.job {
        return;
    }
    capture.stations_left = stations.iter().map(|it| it.name).collect();
    capture.stations_left.reverse();
    match capture.stations_left.last() {
        Some(first) => script.push(format!("station {first}")),
        None => {
            eprintln!("error: this app has no stations");
            exit.write(AppExit::error());
        }
    }
}

fn save(
    captured: On<ScreenshotCaptured>,
    mut capture: ResMut<Capture>,
    mut script: ResMut<Script>,
    mut exit: MessageWriter<AppExit>,
) {
    let station = capture.stations_left.pop().unwrap_or_default();
    let outcome = opaque(&captured.image).and_then(|picture| match &capture.job {
        Job::Picture(path) => {
            save_png(&picture, path).map(|()| format!("wrote {}", path.display()))
        }
        Job::RecordStations(folder) => picture_check::record(&picture, folder, station),
        Job::CheckStations(folder) => picture_check::compare(&picture, folder, station),
    });
    capture.has_failed |= outcome.is_err();
    eprintln!(
        "{}",
        outcome.unwrap_or_else(|error| format!("error: {}", error.0))
    );
    match capture.stations_left.last() {
        Some(next) => {
            script.push(format!("station {next}"));
            capture.stage = Stage::Loading;
        }
        None => {
            exit.write(AppExit::from_code(capture.has_failed.into()));
        }
    }
}
