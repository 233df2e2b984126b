//! The station of `voxel`'s far land.

use bevy::prelude::*;
use playfield::{prelude::*, voxel::Horizon};

use crate::Stage;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("horizon", "Voxel horizon")
        .about("Past the view distance the land goes on in cells that widen. Fly, and watch for the seams.")
        .setup("set voxel.streaming.view_distance 8")
        .setup("set voxel.horizon.distance 4096")
        .controls("voxel.horizon")
        .controls("voxel.streaming.view_distance")
        .controls("voxel.look.skip_hidden")
        .variant("Horizon", &[])
        .variant("Coarse", &[("voxel.horizon.detail", "32")])
        .variant("Blocks alone", &[("voxel.horizon.distance", "0")])
        .metric("Far land in memory", "MB", |world| Some(world.get_resource::<Horizon>()?.bytes() as f64 / 1e6));
    app.require_plugin(VoxelPlugin::default())
        .require_plugin(VoxelRenderPlugin)
        .add_station(station, build);
}

fn build(mut stage: Stage) {
    let eye = Vec3::new(34.0, 135.0, 46.0);
    stage.look(eye, Vec3::new(-2.0, 128.0, 20.0));
    stage.part(
        "Anchor",
        (VoxelAnchor::default(), Transform::from_translation(eye)),
    );
}
