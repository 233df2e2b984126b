use bevy::{
    app::PluginGroupBuilder,
    prelude::*,
    render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin},
    window::ExitCondition,
    winit::WinitPlugin,
};

use crate::{
    DaylightPlugin,
    prelude::*,
    server::{paced_runner, tick_rate_plugin},
};

/// Bevy's `DefaultPlugins` at 60 ticks a second, with controls, sound, surface hooks, daylight and the
/// client's end of the network. It spawns no camera and opens no socket.
pub struct ClientPlugins;

impl ClientPlugins {
    /// The same with a renderer but no window or sound, for captures, tests and benchmarks. Each update
    /// submits its own frame, and waits for the shaders that it needs.
    pub fn windowless(self) -> PluginGroupBuilder {
        without_window(self.build())
    }
}

/// `plugins`, which hold `DefaultPlugins`, changed as [`ClientPlugins::windowless`] describes.
pub(crate) fn without_window(mut plugins: PluginGroupBuilder) -> PluginGroupBuilder {
    if plugins.contains::<SoundPlugin>() {
        let output = crate::audio::Output::Silent;
        plugins = plugins.set(SoundPlugin { output });
    }
    plugins
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .add(paced_runner())
}

impl PluginGroup for ClientPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add_group(DefaultPlugins)
            .add(tick_rate_plugin)
            .add(CorePlugin)
            .add(SurfacePlugin)
            .add(ControlsPlugin)
            .add(SoundPlugin::default())
            .add(crate::thunder::plugin)
            .add(crate::shell_effects::plugin)
            .add(NetClientPlugin)
            .add(DaylightPlugin)
    }
}
