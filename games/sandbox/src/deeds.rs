//! What a player does besides moving, and what the server tells them of their belongings.

use bevy::prelude::*;
use playfield::{
    prelude::*,
    sim::ledger::{Contents, KindId},
    voxel::Placing,
};
use serde::{Deserialize, Serialize};

/// The rules that a player is under.
#[derive(
    Component, Reflect, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq,
)]
pub enum Mode {
    /// Breaking takes time and leaves an item, and building spends one.
    #[default]
    Survival,
    /// Flight; any block breaks at once and leaves nothing, and building is free.
    Creative,
}

impl Mode {
    /// How many seconds it takes to break `block`, if it can be broken.
    pub(crate) fn break_time(self, blocks: &Blocks, block: BlockId) -> Option<f32> {
        let it = blocks.get(block).filter(|_| block != BlockId::AIR)?;
        match self {
            Self::Survival => it.breakable.then_some(it.break_time),
            // Bedrock, but not water.
            Self::Creative => (it.breakable || it.collides).then_some(0.0),
        }
    }
}

/// One type for all, so that the server meets them in the order in which they were done.
#[derive(Serialize, Deserialize, Clone, Copy)]
pub(crate) enum Deed {
    /// The strides before it must have struck there for long enough.
    Break(IVec3),
    /// From a slot of the hotbar.
    Place(u16, Placing),
    Use(IVec3),
    Click(SlotClick),
    Throw {
        from: SlotId,
        all: bool,
    },
    /// Leaves the inventory screen.
    Close,
}

impl NetAction for Deed {
    const NAME: &str = "sandbox.deed/1";
    const VERDICT_CHANNEL: Channel = Channel::Bulk;
}

/// A player's own containers.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pockets {
    /// The hotbar's slots, then the rest.
    pub pack: ContainerId,
    /// The stack on the pointer.
    pub cursor: ContainerId,
    /// Two by two, for crafting.
    pub grid: ContainerId,
}

impl Pockets {
    pub(crate) fn all(self) -> [ContainerId; 3] {
        [self.pack, self.cursor, self.grid]
    }
}

/// The block entity that a player has open.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Opened {
    /// Where it is.
    pub position: IVec3,
    /// Its slots.
    pub container: ContainerId,
    /// Their rules.
    pub kind: KindId,
    /// Counts the player's openings, so that late news cannot reopen what they have closed.
    pub(crate) serial: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BelongingsNews {
    pub pockets: Pockets,
    pub mode: Mode,
    pub opened: Option<Opened>,
    /// How many have been judged on this connection.
    pub clicks: u64,
    pub containers: Vec<(ContainerId, Option<Contents>)>,
}

impl NetMessage for BelongingsNews {
    const NAME: &str = "sandbox.belongings/1";
}

/// What only the server knows for a player's HUD. It comes once a second.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone, PartialEq)]
pub struct Pulse {
    /// The server's ticks in a second.
    pub tick_rate: f32,
    /// The world's seed.
    pub seed: Option<u32>,
    /// The biome that the player is in.
    pub biome: Option<String>,
}

impl NetMessage for Pulse {
    const NAME: &str = "sandbox.pulse/1";
}
