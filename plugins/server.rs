use std::time::Duration;

use bevy::{
    app::{PluginGroupBuilder, ScheduleRunnerPlugin},
    log::{DEFAULT_FILTER, LogPlugin},
    prelude::*,
};

use crate::{
    ConsolePlugin,
    core::{
        OneThreadPlugin,
        control::{Control, control_folder},
    },
    prelude::*,
};

/// Fixed steps a second, in clients and servers alike.
pub const TICK_RATE: f64 = 60.0;

/// renetcode logs each repeated or forged packet as an error.
pub(crate) const QUIET_NETCODE: &str = "renetcode=off";

/// `MinimalPlugins` at 60 ticks a second, with logging, the server's end of the network, a console
/// on standard input, and the commands `status`, `load` and `stop`. It opens no socket by itself.
///
/// Its systems run on one thread; a game with heavy ones can disable [`OneThreadPlugin`].
pub struct ServerPlugins;

impl PluginGroup for ServerPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add_group(MinimalPlugins.set(paced_runner()))
            .add(LogPlugin {
                filter: format!("{DEFAULT_FILTER},{QUIET_NETCODE}"),
                ..default()
            })
            .add(tick_rate_plugin)
            .add(CorePlugin)
            .add(NetServerPlugin)
            .add(OneThreadPlugin)
            .add(commands_plugin)
            .add(crate::load::plugin)
            .add(ConsolePlugin)
    }
}

/// The commands `status`, `load` and `stop`, for an app that has the rest from a room host.
pub struct RoomPlugins;

impl PluginGroup for RoomPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(commands_plugin)
            .add(crate::load::plugin)
    }
}

/// Runs at most one frame a tick.
pub(crate) fn paced_runner() -> ScheduleRunnerPlugin {
    ScheduleRunnerPlugin::run_loop(Duration::from_secs_f64(TICK_RATE.recip()))
}

/// What `--control` does: adds `ControlPlugin`, and fails if it cannot listen.
pub fn offer_control(app: &mut App) -> std::io::Result<()> {
    app.insert_resource(Control::open(&control_folder())?)
        .add_plugins(ControlPlugin);
    Ok(())
}

pub(crate) fn tick_rate_plugin(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(TICK_RATE));
}

fn commands_plugin(app: &mut App) {
    let status_spec = CommandSpec::new("status", "Shows the players and the server's load");
    app.add_command(status_spec.for_anyone(), status)
        .add_command(CommandSpec::new("stop", "Saves and shuts down"), stop);
}

fn status(
    _: In<Call<()>>,
    players: Query<&Player>,
    tick: Res<Tick>,
    time: Res<Time<Real>>,
    #[cfg(feature = "voxel")] world: Option<Res<VoxelWorld>>,
) -> CommandResult {
    let mut names: Vec<_> = players.iter().map(|it| it.name.to_string()).collect();
    names.sort();
    let lines = [
        Some(format!("players {}: {}", names.len(), names.join(", "))),
        Some(format!(
            "uptime {:.0} s, {} ticks",
            time.elapsed_secs(),
            tick.0
        )),
        #[cfg(feature = "voxel")]
        world.map(|world| {
            let bytes: usize = world.columns().map(|(_, column)| column.bytes()).sum();
            format!("columns {} in {} kB", world.columns().len(), bytes / 1000)
        }),
    ];
    let lines: Vec<_> = lines
        .iter()
        .flatten()
        .map(|it| it.trim_end_matches([':', ' ']))
        .collect();
    Ok(Reply::Done(lines.join("\n")))
}

fn stop(
    #[cfg(feature = "voxel")] call: In<Call<()>>,
    #[cfg(not(feature = "voxel"))] _: In<Call<()>>,
    mut exit: MessageWriter<AppExit>,
    #[cfg(feature = "voxel")] save: Option<ResMut<WorldSave>>,
) -> CommandResult {
    // With a full disk, running on is the only way to keep the edits.
    #[cfg(feature = "voxel")]
    if let Some(mut save) = save.filter(|save| save.is_on_disk()) {
        let Some(outcome) = save.save_for(call.id) else {
            return Ok(Reply::Later);
        };

        outcome.map_err(|error| format!("{error}; still running, so that no edit is lost"))?;
    }
    exit.write(AppExit::Success);
    Ok(Reply::done("stopping"))
}
