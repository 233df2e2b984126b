use bevy::{app::PluginGroupBuilder, prelude::*};

use crate::{data_folder, prelude::*, server::tick_rate_plugin};

/// Bevy's `DefaultPlugins` with the broadcast viewer filling the window. It watches the stored Tank
/// Royale server and keeps its files in the user's data folder, unless the app inserts a [`Watch`]
/// or a [`ViewerFolder`] of its own.
pub struct ObserverPlugins;

impl PluginGroup for ObserverPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add_group(DefaultPlugins)
            .add(tick_rate_plugin)
            .add(observe)
    }
}

fn observe(app: &mut App) {
    let world = app.world_mut();
    world.get_resource_or_insert_with(|| Watch::StoredServer);
    world.get_resource_or_insert_with(|| ViewerFolder(data_folder().join("viewer")));
    app.require_plugin(ViewerScreenPlugin)
        .add_systems(Startup, |mut commands: Commands| {
            // egui smooths its own edges.
            commands.spawn((Name::new("Screen"), Camera2d, Msaa::Off, ViewerScreen));
        });
}
