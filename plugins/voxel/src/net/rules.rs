//! What a player may break and build.

use bevy::prelude::*;
use playfield_core::{AnchorPosition, prelude::*};
use playfield_net::prelude::*;

use super::{BlockEdit, feed::Feed};
use crate::{BlockId, EditError, VoxelAnchor, VoxelBody, VoxelWorld, mesh::Face};

/// Allows for the way that a player moves between aiming and being judged.
const REACH_SLACK: f32 = 1.0;

pub(super) fn plugin(app: &mut App) {
    // After the game's movement, so that a block placed in mid-jump is judged in mid-jump.
    app.add_settings::<ServerSettings>("voxel.server")
        .add_systems(FixedPostUpdate, judge_edits);
}

/// The settings `voxel.server`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct ServerSettings {
    /// How far from their eyes a player can break and build.
    #[reflect(@Limits(0.0, 1024.0), @Unit("blocks"))]
    pub reach: f32,
    /// How many edits a player may make in a second; 0 makes the world read-only.
    #[reflect(@Limits(0.0, 10_000.0), @Unit("/s"))]
    pub edit_rate: f32,
    /// The furthest that terrain is sent, whatever a client asks for.
    #[reflect(@Limits(1.0, 64.0), @Unit("columns"))]
    pub max_view_distance: u32,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            reach: 8.0,
            edit_rate: 60.0,
            max_view_distance: 32,
        }
    }
}

/// Why a player may not make an edit.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditRefused {
    /// Nobody could make it.
    #[error(transparent)]
    Impossible(#[from] EditError),
    /// The block is not `breakable`, so players neither break nor place it.
    #[error("that block cannot be broken or placed")]
    Unbreakable,
    /// A block that collides is in the way.
    #[error("a block is already there")]
    Occupied,
    /// No block that collides touches the position.
    #[error("there is nothing to build on")]
    Unsupported,
    /// A [`VoxelBody`] is in the way.
    #[error("someone is standing there")]
    InsideBody,
    /// The client is not in a game, or has too many edits waiting.
    #[error("the server is not answering")]
    Unanswered,
}

/// The rules that the client can apply as well as the server. Air breaks; anything else builds.
pub(super) fn check_placement(
    world: &VoxelWorld,
    bodies: &Query<(&VoxelBody, AnchorPosition)>,
    position: IVec3,
    block: BlockId,
) -> Result<(), EditRefused> {
    world.check_edit(position, block)?;
    let at = |position| &world.blocks()[world.block(position).unwrap_or_default()];
    let (old, new) = (at(position), &world.blocks()[block]);
    let breaking = block == BlockId::AIR;
    let inside_body = || (bodies.iter()).any(|(body, feet)| body.overlaps(feet.get(), position));

    if !(if breaking { old } else { new }).breakable {
        Err(EditRefused::Unbreakable)
    } else if breaking {
        Ok(())
    } else if old.collides {
        Err(EditRefused::Occupied)
    } else if !Face::ALL
        .iter()
        .any(|it| at(position + it.normal()).collides)
    {
        Err(EditRefused::Unsupported)
    } else if new.collides && inside_body() {
        Err(EditRefused::InsideBody)
    } else {
        Ok(())
    }
}

fn judge_edits(
    mut edits: Attempts<BlockEdit>,
    mut players: Query<(&mut Feed, AnchorPosition, Option<&VoxelBody>), With<VoxelAnchor>>,
    bodies: Query<(&VoxelBody, AnchorPosition)>,
    mut world: ResMut<VoxelWorld>,
    settings: Res<ServerSettings>,
    time: Res<Time>,
) {
    for (mut feed, ..) in &mut players {
        feed.recent_edits = (feed.recent_edits - settings.edit_rate * time.delta_secs()).max(0.0);
    }
    edits.judge(|player, &BlockEdit { position, block }| {
        let Ok((mut feed, feet, body)) = players.get_mut(player) else {
            return false;
        };

        let eyes = feet.get() + body.map_or(Vec3::ZERO, |body| body.eyes());
        let nearest = eyes.clamp(position.as_vec3(), position.as_vec3() + 1.0);
        let is_done = eyes.distance(nearest) <= settings.reach + REACH_SLACK
            && feed.recent_edits < settings.edit_rate
            && check_placement(&world, &bodies, position, block).is_ok()
            && world.set_block(position, block).is_ok();
        feed.recent_edits += f32::from(is_done);
        is_done
    });
}
