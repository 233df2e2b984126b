//! The station of `voxel`.

use bevy::prelude::*;
use playfield::prelude::*;

use crate::Stage;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("terrain", "Voxel terrain")
        .about("The world streams round the entity Anchor. Select it and move it, or change how far it reaches.")
        .setup("set voxel.streaming.view_distance 12")
        .controls("voxel.streaming")
        .controls("voxel.look")
        .controls("ambience.sun_elevation")
        .variant("Day", &[])
        .variant("Dusk", &[("ambience.sun_elevation", "5")])
        .variant("Flat corners", &[("voxel.look.occlusion", "0")])
        .metric("Columns", "", |world| Some(world.get_resource::<VoxelWorld>()?.columns().len() as f64))
        .metric("Blocks in memory", "MB", |world| {
            let columns = world.get_resource::<VoxelWorld>()?.columns();
            Some(columns.map(|it| it.1.bytes() as f64).sum::<f64>() / 1e6)
        });
    app.require_plugin(VoxelPlugin::default())
        .require_plugin(VoxelRenderPlugin)
        .add_station(station, build);
}

fn build(mut stage: Stage) {
    let eye = Vec3::new(34.0, 92.0, 46.0);
    stage.look(eye, Vec3::new(-2.0, 82.0, 20.0));
    stage.part(
        "Anchor",
        (VoxelAnchor::default(), Transform::from_translation(eye)),
    );
}
