//! Filters that make a camera's picture look recorded or broadcast.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    prelude::*,
    render::{Extract, RenderApp, sync_world::RenderEntity},
    shader::load_shader_library,
};
use chrono::{DateTime, NaiveDateTime, TimeDelta};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::lettering::set_line;
use crate::looks::pass::{Job, Jobs, Kernel, PassPlugin, Stage};
use crate::numbers::within_limits;

/// The shader's clock starts again after so many seconds, before an `f32` grows coarse.
const WRAP: f64 = 3600.0;

/// What the picture has been through.
#[derive(Reflect, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum FilterKind {
    /// Nothing. No pass runs.
    #[default]
    Off,
    /// A phone, held upright while it records.
    Phone,
    /// A worn video tape.
    Vhs,
    /// A television's tube.
    Crt,
    /// A wide lens worn on the chest.
    BodyCam,
}

/// Makes a 3D camera's picture look recorded or broadcast. It comes after the camera's look.
#[derive(Component, Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
#[require(RunningTime)]
pub struct CameraFilter {
    /// The device.
    pub kind: FilterKind,
    /// How bad its noise and faults are.
    #[reflect(@Limits(0.0, 3.0))]
    pub wear: f32,
    /// How far its lens or tube bends the picture. At 0 things stay where the pointer finds them.
    #[reflect(@Limits(0.0, 2.0))]
    pub distortion: f32,
    /// Whether the picture is cut to the device's shape: upright for a phone, 4:3 for a tape or a tube.
    pub crops: bool,
    /// Whether it shows its own lettering and marks.
    pub overlay: bool,
    /// Replaces the device's caption, such as `PLAY` or a serial number. Up to 32 letters and digits.
    pub caption: String,
    /// The date and time that its clock showed when it was put on the camera, as `1996-10-31 21:41:00`.
    /// Anything else leaves a date that suits the device.
    pub started: String,
}

impl Default for CameraFilter {
    fn default() -> Self {
        Self::new(FilterKind::Off)
    }
}

impl CameraFilter {
    /// The device as it usually looks.
    pub fn new(kind: FilterKind) -> Self {
        Self {
            kind,
            wear: 1.0,
            distortion: 1.0,
            crops: true,
            overlay: true,
            caption: String::new(),
            started: String::new(),
        }
    }

    /// The overlay's lines, so many seconds after the start. The first is the caption.
    fn lines(&self, seconds: f64) -> [String; 3] {
        let running = TimeDelta::try_seconds(seconds as i64).unwrap_or_default();
        let (caption, usual_start, formats) = match self.kind {
            FilterKind::Off | FilterKind::Crt => ("CH 03", 0, ["", ""]),
            FilterKind::Phone => ("1X", 0, ["%H:%M:%S", ""]),
            FilterKind::Vhs => ("PLAY >", 846_798_060, ["%p %l:%M", "%b. %d %Y"]),
            FilterKind::BodyCam => (
                "UNIT 12  X81047B",
                1_726_357_627,
                ["%Y-%m-%d T%H:%M:%SZ", ""],
            ),
        };
        let start = NaiveDateTime::parse_from_str(&self.started, "%Y-%m-%d %H:%M:%S")
            .ok()
            // A phone shows how long it has been recording.
            .filter(|_| self.kind != FilterKind::Phone)
            .unwrap_or_else(|| {
                DateTime::from_timestamp(usual_start, 0)
                    .unwrap_or_default()
                    .naive_utc()
            });
        let now = start.checked_add_signed(running).unwrap_or(start);
        let [first, second] = formats.map(|it| now.format(it).to_string());
        let caption = if self.caption.is_empty() {
            caption
        } else {
            &self.caption
        };
        [caption.into(), first, second]
    }
}

/// The seconds of game time for which a filter has been on its camera.
#[derive(Component, Default)]
struct RunningTime(f64);

#[derive(Resource)]
struct FilterShader(Handle<Shader>);

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "overlay.wgsl");
    embedded_asset!(app, "filter.wgsl");
    let shader = FilterShader(load_embedded_asset!(app, "filter.wgsl"));
    app.require_plugin(PassPlugin)
        .add_systems(PostUpdate, keep_time)
        .sub_app_mut(RenderApp)
        .insert_resource(shader)
        .add_systems(ExtractSchedule, extract);
}

fn keep_time(
    mut clocks: Query<(Entity, &mut RunningTime, Has<CameraFilter>)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (camera, mut clock, has_filter) in &mut clocks {
        clock.0 += time.delta_secs_f64();
        if !has_filter {
            commands.entity(camera).try_remove::<RunningTime>();
        }
    }
}

fn extract(
    cameras: Extract<Query<(RenderEntity, &CameraFilter, &RunningTime), With<Camera3d>>>,
    shader: Res<FilterShader>,
    mut jobs: ResMut<Jobs>,
) {
    for (view, filter, clock) in &cameras {
        let flag = match filter.kind {
            FilterKind::Off => continue,
            FilterKind::Phone => "PHONE",
            FilterKind::Vhs => "VHS",
            FilterKind::Crt => "CRT",
            FilterKind::BodyCam => "BODY_CAM",
        };
        let filter = within_limits(filter.clone());
        let knobs = [
            filter.wear,
            filter.distortion,
            filter.crops.into(),
            filter.overlay.into(),
        ];
        let lines = filter.lines(clock.0).map(|it| set_line(&it));
        let job = Job {
            kernel: Kernel {
                shader: shader.0.clone(),
                flags: vec![flag],
                surveys: filter.kind != FilterKind::Vhs,
                reads_depth: false,
            },
            numbers: [bytemuck::bytes_of(&knobs), bytemuck::bytes_of(&lines)].concat(),
            seconds: (clock.0 % WRAP) as f32,
        };
        jobs.0.insert((view, Stage::Filter), job);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_run_on_from_their_start() {
        let lines = |kind, started: &str| {
            let started = started.into();
            let filter = CameraFilter {
                started,
                ..CameraFilter::new(kind)
            };
            filter.lines(75.9)
        };
        let eve = "1999-12-31 23:59:00";
        assert_eq!(
            lines(FilterKind::Vhs, eve),
            ["PLAY >", "AM 12:00", "Jan. 01 2000"]
        );
        assert_eq!(lines(FilterKind::BodyCam, eve)[1], "2000-01-01 T00:00:15Z");
        assert_eq!(lines(FilterKind::Phone, eve)[1], "00:01:15");
        assert_eq!(lines(FilterKind::Vhs, "soon")[2], "Oct. 31 1996");
    }
}
