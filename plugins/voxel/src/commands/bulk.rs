//! `fill` and `undo`, and the loading that every bulk command needs.

use bevy::prelude::*;
use playfield_core::{commands::CommandError, prelude::*};

use crate::{ColumnPos, SIDE, Undone, Voxel, VoxelLoader, VoxelModel, world::columns_between};

/// The most columns in a command's box: a square of 1,024 blocks, wherever it lies.
const MAX_COLUMNS: u64 = 65 * 65;

pub(super) fn plugin(app: &mut App) {
    let fill_spec = CommandSpec::new("fill X1 Y1 Z1 X2 Y2 Z2 KEY", "Fills a box with one block");
    let undo_spec = CommandSpec::new("undo", "Takes back the last fill or import");
    app.add_command(fill_spec, fill)
        .add_command(undo_spec, undo);
}

fn fill(
    In(call): In<Call<(i32, i32, i32, i32, i32, i32, String)>>,
    mut loader: VoxelLoader,
) -> CommandResult {
    let (x1, y1, z1, x2, y2, z2, key) = call.arguments;
    let (corner, opposite) = (IVec3::new(x1, y1, z1), IVec3::new(x2, y2, z2));
    let voxel = Voxel::from_key(&key, loader.world.blocks())?;
    if !load_box(&mut loader, corner.min(opposite), corner.max(opposite))? {
        return Ok(Reply::Later);
    }
    let block = loader.world.block_for(voxel);
    let changed = loader.world.fill(corner, opposite, block)?;
    let blocks = loader.world.blocks();
    let nearest = match voxel {
        Voxel::Colour(colour) if blocks.painted(colour).is_none() => {
            format!("; the nearest paint was {}", blocks[block].key)
        }
        _ => String::new(),
    };
    Ok(Reply::Done(format!("filled {changed} blocks{nearest}")))
}

fn undo(_: In<Call<()>>, mut loader: VoxelLoader) -> CommandResult {
    let columns: Vec<_> = loader.world.columns_to_undo().collect();
    if !load_all(
        &mut loader,
        columns.into_iter().flat_map(ColumnPos::with_neighbours),
    )? {
        return Ok(Reply::Later);
    }
    Ok(Reply::Done(match loader.world.undo()? {
        Undone { restored, kept: 0 } => format!("restored {restored} blocks"),
        Undone { restored, kept } => {
            format!("restored {restored} blocks; kept {kept} that were changed since")
        }
    }))
}

/// Refuses a box that is outside the world or too large. Otherwise loads some more of it, and says
/// whether all is there.
pub(super) fn load_box(
    loader: &mut VoxelLoader,
    first: IVec3,
    last: IVec3,
) -> Result<bool, CommandError> {
    loader.world.check_bounds(first)?;
    loader.world.check_bounds(last)?;
    let blocks = (last - first + 1).as_u64vec3().element_product();
    let columns = ((last >> 4_i32) - (first >> 4_i32) + 1).xz();
    let columns = columns.as_u64vec2().element_product();
    for (count, limit, unit) in [
        (blocks, VoxelModel::MAX_CELLS, "blocks"),
        (columns, MAX_COLUMNS, "columns"),
    ] {
        if count > limit {
            return Err(
                format!("the box is too large: {count} {unit}, and the limit is {limit}").into(),
            );
        }
    }
    // Light and liquids depend on the columns round it.
    let margin = SIDE as i32;
    load_all(loader, columns_between(first - margin, last + margin))
}

/// Asking again for those that are there keeps them until the last has come.
fn load_all(
    loader: &mut VoxelLoader,
    columns: impl Iterator<Item = ColumnPos>,
) -> Result<bool, CommandError> {
    for column in columns.filter(|it| it.is_in_world()) {
        if !loader.load_soon(column)? {
            return Ok(false);
        }
    }
    Ok(true)
}
