use bevy::{app::PluginGroupBuilder, prelude::*};

use crate::{DaylightPlugin, prelude::*, server::tick_rate_plugin};

/// Bevy's `DefaultPlugins` at 60 ticks a second, with controls, surface hooks, daylight and the
/// client's end of the network. It spawns no camera and opens no socket.
pub struct ClientPlugins;

impl PluginGroup for ClientPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add_group(DefaultPlugins)
            .add(tick_rate_plugin)
            .add(CorePlugin)
            .add(SurfacePlugin)
            .add(ControlsPlugin)
            .add(NetClientPlugin)
            .add(DaylightPlugin)
    }
}
