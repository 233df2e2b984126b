use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::{
    prelude::*,
    voxel::{RayHit, net::EditRefused},
};

use crate::{Aim, Walker, walker::EYES};

/// How far a player can break and build, in blocks. The server has its own limit.
const REACH: f32 = 8.0;

/// The nine blocks at hand.
#[derive(Resource, Debug, Clone, PartialEq, Eq)]
pub struct Hotbar {
    /// The blocks.
    pub slots: [BlockId; 9],
    /// Which one is placed.
    pub selected: usize,
}

impl FromWorld for Hotbar {
    fn from_world(world: &mut World) -> Self {
        let blocks = world.resource::<Blocks>();
        let keys = [
            "grass",
            "dirt",
            "cobblestone",
            "planks",
            "log",
            "brick",
            "glass",
            "glowstone",
            "leaves",
        ];
        Self {
            slots: keys.map(|key| blocks.id(key).unwrap_or_default()),
            selected: 0,
        }
    }
}

impl Hotbar {
    /// The block that is placed.
    pub fn held(&self) -> BlockId {
        self.slots[self.selected % self.slots.len()]
    }
}

/// Why the hands did nothing.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
pub enum HandsError {
    /// The player aims at nothing near enough.
    #[error("no block is in reach")]
    NothingInReach,
    /// The rules forbid it.
    #[error(transparent)]
    Refused(#[from] EditRefused),
}

/// Breaks and places what the local player aims at.
#[derive(SystemParam)]
pub struct Hands<'w, 's> {
    player: Query<'w, 's, (&'static Walker, &'static Aim), With<LocalPlayer>>,
    hotbar: Res<'w, Hotbar>,
    edits: RemoteEdits<'w, 's>,
}

impl Hands<'_, '_> {
    /// The block that the player aims at, if it is in reach.
    pub fn target(&self) -> Option<RayHit> {
        let (walker, aim) = self.player.single().ok()?;
        let ray = Ray3d::new(walker.feet + EYES, aim.rotation() * Dir3::NEG_Z);
        self.edits.world().raycast(ray, REACH)
    }

    /// What is at `position`, once the server has judged every edit.
    pub(super) fn settled_block(&self, position: IVec3) -> Option<BlockId> {
        let block = self.edits.world().block(position).unwrap_or_default();
        (self.edits.unconfirmed() == 0).then_some(block)
    }

    /// Breaks the target, and returns where it was.
    pub fn break_block(&mut self) -> Result<IVec3, HandsError> {
        let position = self.target().ok_or(HandsError::NothingInReach)?.position;
        self.edits.request(position, BlockId::AIR)?;
        Ok(position)
    }

    /// Puts the held block against the target, and returns where.
    pub fn place_block(&mut self) -> Result<IVec3, HandsError> {
        let target = self.target().ok_or(HandsError::NothingInReach)?;
        let position = target.position + target.normal;
        self.edits.request(position, self.hotbar.held())?;
        Ok(position)
    }
}
