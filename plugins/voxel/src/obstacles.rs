//! Fills `Obstacles` from the blocks that collide.

use bevy::prelude::*;
use fearless_simd::{Level, dispatch};
use playfield_core::{AnchorPosition, ObstacleTile, prelude::*};

use crate::{
    BlockChanged, Blocks, Column, ColumnLoaded, ColumnPos, ColumnSet, VoxelSystems, VoxelWorld,
};

const SOURCE: &str = "voxels";
const TILES_PER_FRAME: usize = 32;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, fill.after(VoxelSystems::Publish));
}

fn fill(
    world: Res<VoxelWorld>,
    anchors: Query<(&ObstacleAnchor, AnchorPosition)>,
    mut changes: MessageReader<BlockChanged>,
    mut loads: MessageReader<ColumnLoaded>,
    mut obstacles: ResMut<Obstacles>,
    mut filled: Local<ColumnSet>,
    mut stale: Local<ColumnSet>,
    mut origin: Local<ColumnPos>,
) {
    let tile = |at: ColumnPos, origin: ColumnPos| IVec2::new(at.x - origin.x, at.z - origin.z);
    let before = std::mem::replace(&mut *origin, ColumnPos::of(world.origin()));
    if before != *origin {
        filled
            .drain()
            .for_each(|it| obstacles.remove_from(SOURCE, tile(it, before)));
    }
    let wanted: ColumnSet = (anchors.iter())
        .flat_map(|(anchor, position)| anchor.tiles(position.get()))
        .map(|tile| ColumnPos::new(tile.x + origin.x, tile.y + origin.z))
        .filter(|&column| world.column(column).is_some())
        .collect();
    for gone in filled.difference(&wanted) {
        obstacles.remove_from(SOURCE, tile(*gone, *origin));
    }
    let changed = changes.read().map(|it| ColumnPos::of(it.position));
    stale.extend(changed.chain(loads.read().map(|it| it.0)));
    stale.extend(wanted.difference(&filled));
    stale.retain(|column| wanted.contains(column));
    *filled = wanted;

    for at in stale.extract_if(|_| true).take(TILES_PER_FRAME) {
        if let Some(column) = world.column(at) {
            obstacles.insert_from(SOURCE, tile(at, *origin), tile_of(world.blocks(), column));
        }
    }
}

fn tile_of(blocks: &Blocks, column: &Column) -> ObstacleTile {
    let sections = &column.sections()[..column.filled_sections()];
    let layers = sections.iter().flat_map(|section| {
        dispatch!(Level::new(), simd => section.mask(simd, |it| blocks.traits(it).collides))
    });
    let tile = ObstacleTile::new(0, layers.collect());
    let solid = *tile.heights();
    // Rain lands on water, though nothing collides with it.
    tile.with_heights(|spot| {
        let ground = solid[(spot.y * ObstacleTile::SIDE + spot.x) as usize].max(0.0) as i32;
        let is_liquid = |&y: &i32| blocks[column.get(IVec3::new(spot.x, y, spot.y))].ripples > 0.0;
        let depth = (ground..).take_while(is_liquid).count() as i32;
        (depth > 0).then_some((ground + depth) as f32)
    })
}
