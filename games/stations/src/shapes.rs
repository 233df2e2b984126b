//! The station of `voxel`'s shapes and flow: an island in the sky, far from the station `terrain`.

use bevy::prelude::*;
use playfield::{prelude::*, voxel::VoxelLoader};

use crate::Stage;

/// The middle of the island's first layer of air. The island fills one column.
const MIDDLE: IVec3 = IVec3::new(1032, 160, 1032);

/// Boxes of one block each, by two corners from the middle.
const ISLAND: &[(&str, [i32; 3], [i32; 3])] = &[
    ("air", [-8, 0, -8], [7, 6, 7]),
    ("dirt", [-8, -2, -8], [7, -2, 7]),
    ("grass", [-8, -1, -8], [7, -1, 7]),
    ("brick", [0, 0, -4], [6, 2, -4]),
    ("door", [2, 0, -4], [2, 0, -4]),
    ("door.upper", [2, 1, -4], [2, 1, -4]),
    ("door.open", [4, 0, -4], [4, 0, -4]),
    ("door.open.upper", [4, 1, -4], [4, 1, -4]),
    ("torch.wall", [3, 1, -3], [3, 1, -3]),
    ("plank_slab", [0, 3, -4], [6, 3, -4]),
    ("chest", [6, 0, -3], [6, 0, -3]),
    ("plank_stairs", [2, 0, 0], [2, 0, 0]),
    ("stone_stairs.east", [4, 0, 0], [4, 0, 0]),
    ("stone_slab", [6, 0, 0], [6, 0, 0]),
    ("torch", [6, 0, 3], [6, 0, 3]),
    ("tall_grass", [-5, 0, 1], [3, 0, 2]),
    ("red_flower", [-3, 0, 3], [1, 0, 3]),
    ("yellow_flower", [2, 0, 3], [4, 0, 3]),
    ("cobblestone", [-7, 0, -7], [-3, 2, -4]),
    ("water", [-5, 2, -5], [-5, 2, -4]),
];

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("shapes", "Shapes and flow")
        .about("Water runs from the rock and washes the grass away. `setblock 1032 160 1032 water` adds a spring.")
        .controls("voxel.flow")
        .controls("ambience.wind")
        .controls("ambience.sun_elevation")
        .variant("Day", &[])
        .variant("Wind", &[("ambience.wind", "(12, 0, 4)")])
        .variant("Night", &[("ambience.sun_elevation", "-20")]);
    app.require_plugin(VoxelPlugin::default())
        .require_plugin(VoxelRenderPlugin)
        .require_plugin(VoxelFlowPlugin)
        .add_station(station, build);
}

fn build(mut stage: Stage, mut loader: VoxelLoader) {
    let middle = MIDDLE.as_vec3();
    stage.look(middle + Vec3::new(2.0, 5.5, 10.0), middle - Vec3::Z);
    let anchor = VoxelAnchor { radius: Some(1) };
    stage.part("Anchor", (anchor, Transform::from_translation(middle)));
    if let Err(error) = raise_island(&mut loader) {
        error!("the island cannot be built: {error}");
    }
}

fn raise_island(loader: &mut VoxelLoader) -> Result {
    loader.load_soon(ColumnPos::of(MIDDLE))?;
    for &(key, first, last) in ISLAND {
        let block = loader.world.blocks().id(key)?;
        let [first, last] = [first, last].map(|corner| MIDDLE + IVec3::from(corner));
        loader.world.fill(first, last, block)?;
    }
    Ok(())
}
