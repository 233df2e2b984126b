//! What the sky needs to know of a voxel world.

use bevy::prelude::*;

use crate::{
    core::AnchorPosition,
    prelude::*,
    voxel::{net::GrantedView, render::Handover},
    weather::{Submerged, WorldEdge},
};

pub(crate) fn plugin(app: &mut App) {
    let is_wanted = resource_exists::<VoxelWorld>.and_then(resource_exists::<WorldEdge>);
    app.add_systems(
        Update,
        (find_edge, submerge.run_if(resource_exists::<LookSettings>)).run_if(is_wanted),
    );
}

fn find_edge(
    cameras: Query<Option<&VoxelAnchor>, With<SkyCamera>>,
    (world, granted, streaming): (
        Res<VoxelWorld>,
        Option<Res<GrantedView>>,
        Option<Res<StreamingSettings>>,
    ),
    handover: Option<Res<Handover>>,
    mut edge: ResMut<WorldEdge>,
) {
    let columns = (granted.map(|it| it.0))
        .or_else(|| cameras.iter().filter_map(|it| it?.radius).min())
        .or_else(|| Some(streaming?.view_distance));
    let columns = columns.filter(|_| world.columns().len() > 0);
    let (near, far) = (
        columns.map(|it| it.clamp(1, 64) as f32 * 16.0),
        handover.and_then(|it| it.horizon()),
    );
    edge.set_if_neq(WorldEdge(near.into_iter().chain(far).reduce(f32::max)));
}

fn submerge(
    cameras: Query<(Entity, AnchorPosition, Has<Submerged>), With<SkyCamera>>,
    (world, look): (Res<VoxelWorld>, Res<LookSettings>),
    mut commands: Commands,
) {
    for (camera, position, was_submerged) in &cameras {
        let cell = world.cell_at(position.get());
        match world.liquid_at(position.get()) {
            Some(liquid) => {
                let depth = (1..).take_while(|&up| {
                    world
                        .block(cell + IVec3::Y * up)
                        .map(|it| world.blocks().base(it))
                        == Some(liquid)
                });
                let colour = LinearRgba::from(world.blocks()[liquid].colour) * look.liquid_shade;
                let level = (cell.y + depth.count() as i32 + 1) as f32;
                commands.entity(camera).try_insert(Submerged {
                    level,
                    colour: colour.into(),
                    clarity: look.liquid_clarity,
                });
            }
            None if was_submerged => _ = commands.entity(camera).try_remove::<Submerged>(),
            None => {}
        }
    }
}
