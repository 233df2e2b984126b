//! The station of `voxel`'s physics: a yard in the sky, far from the station `terrain`.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use playfield::{
    prelude::*,
    voxel::{BrokenOff, Voxel, VoxelLoader, VoxelModel, physics::Debris},
};

use crate::Stage;

/// The middle of the yard's first layer of air. The yard fills one column.
const MIDDLE: IVec3 = IVec3::new(-520, 160, -520);

/// Boxes of one block each, by two corners from the middle.
const YARD: &[(&str, [i32; 3], [i32; 3])] = &[
    ("air", [-8, 0, -8], [7, 9, 7]),
    ("stone", [-8, -5, -8], [7, -3, 7]),
    ("dirt", [-8, -2, -8], [7, -2, 7]),
    ("grass", [-8, -1, -8], [7, -1, 7]),
    ("stone_slab", [-7, 0, 2], [-4, 0, 4]),
    ("stone_stairs", [-7, 0, 1], [-4, 0, 1]),
    ("cobblestone", [-7, 0, -2], [-4, 0, 0]),
    ("brick", [0, 0, -5], [0, 3, -4]),
    ("brick", [5, 0, -5], [5, 3, -4]),
    ("planks", [0, 4, -5], [5, 4, -4]),
    ("plank_slab", [0, 5, -5], [5, 5, -4]),
];
/// The corners of the arch, which is lifted out as a grid.
const ARCH: [IVec3; 2] = [IVec3::new(0, 0, -5), IVec3::new(5, 5, -4)];

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("physics", "Voxel physics")
        .about("The arch and the crates are grids. `explode -520 161 -524 3` brings them down. Open the station again to rebuild it.")
        .controls("voxel.physics")
        .variant("Grass", &[])
        .variant("Ice", &[("voxel.physics.friction", "0")])
        .variant("Rubber", &[("voxel.physics.restitution", "1")])
        .metric("Terrain colliders", "", count::<TerrainCollider>)
        .metric("Grids", "", count::<VoxelGrid>)
        .metric("Held bodies", "", count::<AwaitingTerrain>);
    app.require_plugin(VoxelPlugin::default())
        .require_plugin(VoxelRenderPlugin)
        .require_plugin(RapierPhysicsPlugin::<NoUserData>::default())
        .require_plugin(VoxelPhysicsPlugin)
        .add_station(station, build)
        .add_systems(Update, adopt_grids.run_if(in_station("physics")));
}

fn count<C: Component>(world: &mut World) -> Option<f64> {
    Some(world.query::<&C>().iter(world).len() as f64)
}

fn build(mut stage: Stage, mut loader: VoxelLoader) {
    let middle = loader.world.corner_of(MIDDLE);
    stage.look(middle + Vec3::new(-3.0, 7.0, 14.0), middle + Vec3::Y * 1.5);
    let anchor = VoxelAnchor { radius: Some(1) };
    stage.part("Anchor", (anchor, Transform::from_translation(middle)));
    if let Err(error) = lay_out(&mut stage, &mut loader) {
        error!("the yard cannot be built: {error}");
    }
}

fn lay_out(stage: &mut Stage, loader: &mut VoxelLoader) -> Result {
    loader.load_soon(ColumnPos::of(MIDDLE))?;
    let world = &mut loader.world;
    for &(key, first, last) in YARD {
        let block = world.blocks().id(key)?;
        let [first, last] = [first, last].map(|corner| MIDDLE + IVec3::from(corner));
        world.fill(first, last, block)?;
    }
    let arch = world.lift(MIDDLE + ARCH[0], MIDDLE + ARCH[1])?;
    stage.part("Arch", (arch, RigidBody::Dynamic));

    let mut model = VoxelModel::new(UVec3::splat(5))?;
    for cell in (0..125).map(|it| IVec3::new(it % 5, it / 5 % 5, it / 25)) {
        let is_edge = (cell % 4).cmpeq(IVec3::ZERO).bitmask().count_ones() > 1;
        let colour = if is_edge {
            [115, 75, 40]
        } else {
            [205, 155, 85]
        };
        model.set(cell, Some(Voxel::Colour(colour)))?;
    }
    let (wooden, mut rng) = (VoxelGrid::new(model, 0.2, world.blocks())?, Rng::new(3));
    for number in 0..18 {
        let spot = IVec3::new(number % 6 * 2 - 6, 3 + number % 4, number / 6 * 2 - 1);
        let tilt = Quat::from_scaled_axis(Vec3::new(rng.unit(), rng.unit(), rng.unit()));
        let place = Transform::from_translation(world.corner_of(MIDDLE + spot)).with_rotation(tilt);
        stage.part(
            format!("Crate {number}"),
            (wooden.clone(), RigidBody::Dynamic, place),
        );
    }
    Ok(())
}

/// Pieces and debris go when the station closes.
fn adopt_grids(
    new: Query<Entity, (Or<(Added<BrokenOff>, Added<Debris>)>, Without<StationPart>)>,
    mut commands: Commands,
) {
    for entity in &new {
        commands.entity(entity).try_insert(StationPart);
    }
}
