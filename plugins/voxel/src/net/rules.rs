//! What a player may break and build.

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield_core::{AnchorPosition, prelude::*};
use playfield_net::prelude::*;

use super::{BlockEdit, feed::Feed};
use crate::{BlockId, EditError, VoxelAnchor, VoxelBody, VoxelWorld, mesh::Face};

/// Allows for the way that a player moves between aiming and being judged.
const REACH_SLACK: f32 = 1.0;

pub(super) fn plugin(app: &mut App) {
    // After the game's movement, so that a block placed in mid-jump is judged in mid-jump.
    app.add_settings::<ServerSettings>("voxel.server")
        .add_systems(FixedPreUpdate, forget_edits)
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
    /// The furthest that the horizon is sent.
    #[reflect(@Limits(0.0, 4096.0), @Unit("blocks"))]
    pub max_horizon: u32,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            reach: 8.0,
            edit_rate: 60.0,
            max_view_distance: 32,
            max_horizon: crate::HorizonSettings::MAX_DISTANCE,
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

/// The game judges edits, so a plain [`BlockEdit`] must not get round it.
#[derive(Resource)]
pub(super) struct GamesOwnRules;

/// Everyone who cannot be built into.
#[derive(SystemParam)]
pub struct Bodies<'w, 's>(Query<'w, 's, (&'static VoxelBody, AnchorPosition)>);

impl Bodies<'_, '_> {
    /// Refuses edits that would put a block inside one of them.
    pub fn check(&self, world: &VoxelWorld, edits: &[(IVec3, BlockId)]) -> Result<(), EditRefused> {
        let traps = |&(position, block): &(IVec3, BlockId)| {
            (self.0.iter())
                .any(|(&body, feet)| world.would_obstruct(position, block, body, feet.get()))
        };
        match edits.iter().any(traps) {
            true => Err(EditRefused::InsideBody),
            false => Ok(()),
        }
    }
}

/// The rules that the client can apply as well as the server. Air breaks; anything else builds.
pub(super) fn check_placement(
    world: &VoxelWorld,
    bodies: &Bodies,
    position: IVec3,
    block: BlockId,
) -> Result<(), EditRefused> {
    world.check_edit(position, block)?;
    let at = |position| &world.blocks()[world.block(position).unwrap_or_default()];
    let (old, new) = (at(position), &world.blocks()[block]);
    let breaking = block == BlockId::AIR;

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
    } else {
        bodies.check(world, &[(position, block)])
    }
}

/// On the server: makes players' edits, within their reach and their rate.
#[derive(SystemParam)]
pub struct EditJudge<'w, 's> {
    /// The world.
    pub world: ResMut<'w, VoxelWorld>,
    /// Those who are in it.
    pub bodies: Bodies<'w, 's>,
    players: Query<
        'w,
        's,
        (
            &'static mut Feed,
            AnchorPosition,
            Option<&'static VoxelBody>,
        ),
        With<VoxelAnchor>,
    >,
    settings: Res<'w, ServerSettings>,
}

impl EditJudge<'_, '_> {
    /// Whether the block at `position` is within the player's reach.
    pub fn reaches(&self, player: Entity, position: IVec3) -> bool {
        self.players.get(player).is_ok_and(|(_, feet, body)| {
            let eyes = feet.get() + body.map_or(Vec3::ZERO, |body| body.eyes());
            let corner = self.world.corner_of(position);
            let nearest = eyes.clamp(corner, corner + 1.0);
            eyes.distance(nearest) <= self.settings.reach + REACH_SLACK
        })
    }

    /// Makes all of `edits`, or none, and says which. The first must be in reach; together they count
    /// as one against the rate.
    pub fn carry_out(&mut self, player: Entity, edits: &[(IVec3, BlockId)]) -> bool {
        let is_possible = edits.first().is_some_and(|it| self.reaches(player, it.0))
            && edits
                .iter()
                .all(|&(at, block)| self.world.check_edit(at, block).is_ok());
        match self.players.get_mut(player) {
            Ok((mut feed, ..)) if is_possible && feed.recent_edits < self.settings.edit_rate => {
                feed.recent_edits += 1.0;
                edits
                    .iter()
                    .all(|&(at, block)| self.world.set_block(at, block).is_ok())
            }
            _ => false,
        }
    }
}

fn forget_edits(feeds: Query<&mut Feed>, settings: Res<ServerSettings>, time: Res<Time>) {
    for mut feed in feeds {
        feed.recent_edits = (feed.recent_edits - settings.edit_rate * time.delta_secs()).max(0.0);
    }
}

fn judge_edits(
    mut edits: Attempts<BlockEdit>,
    mut judge: EditJudge,
    own: Option<Res<GamesOwnRules>>,
) {
    edits.judge(|player, &BlockEdit { position, block }| {
        own.is_none()
            && judge.reaches(player, position)
            && check_placement(&judge.world, &judge.bodies, position, block).is_ok()
            && judge.carry_out(player, &[(position, block)])
    });
}
