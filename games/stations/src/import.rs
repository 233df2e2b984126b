//! The station of `voxel`'s import: a `.vox` scene in the sky, far from the other voxel stations.

use bevy::prelude::*;
use playfield::{
    prelude::*,
    voxel::{VoxelLoader, import},
};

use crate::Stage;

const LIGHTHOUSE: &[u8] = include_bytes!("../content/lighthouse.vox");
/// The scene fills three columns by three from here.
const CORNER: IVec3 = IVec3::new(-1024, 176, 1024);

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("import", "Imported models")
        .about("Five models from one MagicaVoxel file. Try `undo`, then `import FILE -1024 176 1024` with a .vox or .schem of your own.")
        .controls("voxel.look")
        .controls("ambience.sun_elevation")
        .variant("Day", &[])
        .variant("Dusk", &[("ambience.sun_elevation", "5")])
        .metric("Paints", "", |world| Some(world.get_resource::<Blocks>()?.paints().len() as f64));
    app.require_plugin(VoxelPlugin::default())
        .require_plugin(VoxelRenderPlugin)
        .add_station(station, build);
}

fn build(mut stage: Stage, mut loader: VoxelLoader) {
    let middle = CORNER.as_vec3() + Vec3::new(24.0, 18.0, 24.0);
    stage.look(middle + Vec3::new(28.0, 20.0, 58.0), middle);
    let anchor = VoxelAnchor { radius: Some(2) };
    stage.part("Anchor", (anchor, Transform::from_translation(middle)));
    if let Err(error) = raise_lighthouse(&mut loader) {
        error!("the lighthouse cannot be built: {error}");
    }
}

fn raise_lighthouse(loader: &mut VoxelLoader) -> Result {
    for column in ColumnPos::of(CORNER + 16).with_neighbours() {
        loader.load_soon(column)?;
    }
    let scene = import::parse(LIGHTHOUSE, loader.world.blocks(), &default())?;
    loader.world.place(&scene.model, CORNER)?;
    Ok(())
}
