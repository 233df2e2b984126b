use std::path::PathBuf;

use bevy::{
    log::{DEFAULT_FILTER, LogPlugin},
    prelude::*,
    render::settings::WgpuSettings,
    tasks::block_on,
};
use clap::Parser;

use crate::{
    ClientPlugins,
    capture::{CapturePlugin, Job},
    client::without_window,
    core::{PluginAppExt, screenshot::ScreenshotCommandPlugin},
    script::ScriptPlugin,
    server::QUIET_NETCODE,
};

/// Every GPU that Bevy supports can draw a picture this large.
const MAX_SIDE: u32 = 8192;

/// The flags of every windowed app and example.
#[derive(Parser, Debug, Clone)]
#[command(about = None, long_about = None)]
pub struct Launch {
    /// Opens no window: waits until the scene has loaded, writes this picture and exits
    #[arg(long, value_name = "FILE.png", group = "offscreen")]
    pub capture: Option<PathBuf>,
    /// Frames of 1/60 s to run once loaded, before the picture is taken
    #[arg(long, value_name = "N", default_value_t = 8, requires = "offscreen")]
    pub frames: u32,
    /// The size of the window or the picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: UVec2,
    /// Runs a command once the scene has loaded; may be repeated. Try `--exec help`
    #[arg(long, value_name = "COMMAND")]
    pub exec: Vec<String>,
    /// Takes commands from `playfield-ctl`, run by this user on this machine
    #[arg(long)]
    pub control: bool,
    /// Opens no window: draws every station, and fails if one differs from its picture in DIR
    #[arg(long, value_name = "DIR", group = "offscreen")]
    pub check_stations: Option<PathBuf>,
    /// Opens no window: draws every station into DIR, for --check-stations to compare with
    #[arg(long, value_name = "DIR", group = "offscreen")]
    pub record_stations: Option<PathBuf>,
}

impl Default for Launch {
    /// As with no flags.
    fn default() -> Self {
        Self::parse_from([""])
    }
}

/// Why an app cannot start on this machine.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum LaunchError {
    /// No graphics adapter was found.
    #[error(
        "no GPU was found; install a Vulkan, Metal or DirectX 12 driver (on Debian and Ubuntu, \
         `mesa-vulkan-drivers` also draws without a GPU)"
    )]
    NoGpu,
    /// There is nowhere to open a window.
    #[error("there is no display to open a window on; `--capture FILE.png` draws without one")]
    NoDisplay,
    /// The picture could not be written where it was asked for.
    #[error("cannot capture to {}: {cause}", path.display())]
    BadCapture {
        /// What was given.
        path: PathBuf,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The control endpoint could not be opened, for this reason.
    #[error("{0}")]
    NoControl(String),
}

/// An app with [`ClientPlugins`] that obeys the flags of [`Launch`] on the command line.
///
/// If the flags are wrong or the machine cannot draw, this says why and ends the process.
pub fn launch(title: &str) -> App {
    or_exit(Launch::parse().app(title))
}

pub(crate) fn or_exit<T>(outcome: Result<T, impl std::fmt::Display>) -> T {
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(1)
    })
}

impl Launch {
    /// An app with [`ClientPlugins`] that obeys these flags.
    pub fn app(self, title: &str) -> Result<App, LaunchError> {
        self.app_with(title, ClientPlugins)
    }

    /// The same with another group that holds Bevy's `DefaultPlugins`, such as `ObserverPlugins`.
    pub fn app_with(self, title: &str, plugins: impl PluginGroup) -> Result<App, LaunchError> {
        self.check()?;
        let plugins = plugins.build();
        let quiet = "bevy_render::renderer=warn,bevy_render::batching=warn,bevy_pbr=warn,\
                     bevy_diagnostic=warn,bevy_egui=warn,bevy_winit=warn,winit=warn";
        let log = LogPlugin {
            filter: format!("{DEFAULT_FILTER},{QUIET_NETCODE},{quiet}"),
            ..default()
        };
        let mut app = App::new();
        match self.job() {
            Some(job) => app.add_plugins((
                without_window(plugins).set(log),
                CapturePlugin {
                    job,
                    size: self.size,
                    frames: self.frames,
                },
            )),
            None => app.add_plugins(plugins.set(log).set(WindowPlugin {
                primary_window: Some(Window {
                    title: title.into(),
                    resolution: self.size.into(),
                    ..default()
                }),
                ..default()
            })),
        };
        if self.control {
            crate::offer_control(&mut app).map_err(|it| LaunchError::NoControl(it.to_string()))?;
        }
        app.require_plugin(ScreenshotCommandPlugin)
            .add_plugins(ScriptPlugin(self.exec));
        Ok(app)
    }

    fn job(&self) -> Option<Job> {
        (self.capture.clone().map(Job::Picture))
            .or(self.check_stations.clone().map(Job::CheckStations))
            .or(self.record_stations.clone().map(Job::RecordStations))
    }

    /// Finds first what Bevy would panic over, or what would fail only after a long wait.
    fn check(&self) -> Result<(), LaunchError> {
        if let Some(path) = &self.capture {
            let is_png = path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("png"));
            let has_folder = path.with_file_name(".").is_dir();
            let faults = [
                (is_png, "its name must end in .png"),
                (has_folder, "no such folder"),
            ];
            if let Some((_, cause)) = faults.into_iter().find(|(fine, _)| !fine) {
                let path = path.clone();
                return Err(LaunchError::BadCapture { path, cause });
            }
        } else if self.job().is_none() && cfg!(target_os = "linux") {
            let is_set = |name| std::env::var_os(name).is_some_and(|it| !it.is_empty());
            if !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
                .into_iter()
                .any(is_set)
            {
                return Err(LaunchError::NoDisplay);
            }
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: WgpuSettings::default().backends.unwrap_or_default(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        block_on(instance.request_adapter(&default())).map_err(|_| LaunchError::NoGpu)?;
        Ok(())
    }
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |it: &str| {
        it.trim()
            .parse()
            .ok()
            .filter(|it| (16..=MAX_SIDE).contains(it))
    };
    (text.split_once(['x', 'X', '×']))
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("write it like 1280x720, with sides from 16 to {MAX_SIDE}"))
}
