//! MagicaVoxel's `.vox`: models of up to 256 colours, placed by a scene graph, with Z up.

mod outline;
mod scene;

use bevy::prelude::*;

use super::{ImportError, check_limit};
use crate::{Voxel, VoxelModel};
use outline::Outline;

pub(super) fn parse(bytes: &[u8]) -> Result<VoxelModel, ImportError> {
    let outline = Outline::of(bytes)?;
    let file = dot_vox::load_bytes(bytes).map_err(ImportError::damaged)?;
    outline.check_all_read(&file)?;
    let instances = scene::instances(&file, &outline)?;
    let voxels = instances.iter().map(|it| it.model.voxels.len());
    let most = VoxelModel::MAX_CELLS as usize;
    check_limit(
        voxels.fold(0, usize::saturating_add),
        most,
        "voxels in its scene",
    )?;

    let (least, greatest) = (instances.iter().map(scene::Instance::bounds))
        .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
        .ok_or(ImportError::Empty)?;
    let mut whole = VoxelModel::new((greatest - least + 1).as_uvec3())?;
    // By the file's colour index. Only the colours that are used enter the palette.
    let mut numbers = [0; 256];
    for instance in &instances {
        for voxel in &instance.model.voxels {
            let cell = UVec3::new(voxel.x.into(), voxel.y.into(), voxel.z.into());
            if cell.cmpge(instance.size).any() {
                return Err(ImportError::damaged("a voxel lies outside its model"));
            }
            let number = &mut numbers[usize::from(voxel.i)];
            if *number == 0 {
                let colour = file.palette[usize::from(voxel.i)];
                *number = whole.number_of(Voxel::Colour([colour.r, colour.g, colour.b]))?;
            }
            whole.set_number(instance.place(cell) - least, *number)?;
        }
    }
    Ok(whole)
}
