//! The console's view of the world.

mod bulk;
mod import;

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{ColumnPos, Voxel, VoxelLoader, VoxelWorld, WorldSeed};

pub(crate) fn plugin(app: &mut App) {
    let set = CommandSpec::new("setblock X Y Z KEY", "Puts a block in the world");
    let get = CommandSpec::new("getblock X Y Z", "Names the block at a position");
    app.add_command(set, set_block)
        .add_command(get, get_block)
        .add_plugins((bulk::plugin, import::plugin, crate::blast::command_plugin));
    if app.world().contains_resource::<WorldSeed>() {
        let spec = CommandSpec::new("seed", "Shows the world's seed").for_anyone();
        app.add_command(spec, seed);
    }
}

fn set_block(
    In(call): In<Call<(i32, i32, i32, String)>>,
    mut loader: VoxelLoader,
) -> CommandResult {
    let (x, y, z, key) = call.arguments;
    let voxel = Voxel::from_key(&key, loader.world.blocks())?;
    at_position(&mut loader, IVec3::new(x, y, z), |world, position| {
        let block = world.block_for(voxel);
        world.set_block(position, block)?;
        let key = &world.blocks()[block].key;
        Ok(Reply::Done(format!("set {x} {y} {z} to {key}")))
    })
}

fn get_block(In(call): In<Call<(i32, i32, i32)>>, mut loader: VoxelLoader) -> CommandResult {
    at_position(&mut loader, call.arguments.into(), |world, position| {
        let block = world.block(position).ok_or("the column did not load")?;
        Ok(Reply::done(&world.blocks()[block].key))
    })
}

fn at_position(
    loader: &mut VoxelLoader,
    position: IVec3,
    answer: impl FnOnce(&mut VoxelWorld, IVec3) -> CommandResult,
) -> CommandResult {
    loader.world.check_bounds(position)?;
    if loader.load_soon(ColumnPos::of(position))? {
        answer(&mut loader.world, position)
    } else {
        Ok(Reply::Later)
    }
}

fn seed(_: In<Call<()>>, seed: Res<WorldSeed>) -> CommandResult {
    Ok(Reply::done(seed.0))
}
