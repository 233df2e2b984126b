//! Tells each player the colours of the world's paints.

use bevy::prelude::*;
use playfield_net::prelude::*;

use super::TerrainNews;
use crate::{VoxelSystems, VoxelWorld, world};

pub(super) fn plugin(app: &mut App) {
    let start = |joined: On<Insert, Connection>, mut commands: Commands| {
        commands.entity(joined.entity).insert(PaintsKnown(0));
    };
    // Ahead of the columns and edits that hold them.
    let send = send.in_set(VoxelSystems::Publish).after(world::publish);
    app.add_observer(start).add_systems(PostUpdate, send);
}

/// How many paints a player has been told of. They are only ever added to.
#[derive(Component, PartialEq)]
struct PaintsKnown(usize);

fn send(
    mut players: Query<(Entity, &mut PaintsKnown), With<Connection>>,
    world: Res<VoxelWorld>,
    mut to: ToPlayers,
) {
    let blocks = world.blocks();
    for (player, mut known) in &mut players {
        if known.set_if_neq(PaintsKnown(blocks.paints().len())) {
            to.send(player, &TerrainNews::Paints(blocks.paints().collect()));
        }
    }
}
