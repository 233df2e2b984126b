//! What clients are shown of the world besides its blocks.

use bevy::prelude::*;
use playfield::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) const DROP_BODY: VoxelBody = VoxelBody {
    width: 0.36,
    height: 0.36,
};
pub(crate) const PIG_BODY: VoxelBody = VoxelBody {
    width: 0.8,
    height: 0.9,
};

/// A stack that lies in the world.
#[derive(Component, Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dropped(pub Stack);

/// A pig.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq)]
#[require(VoxelBody = PIG_BODY)]
pub struct Pig {
    /// Anticlockwise from north (−Z), in radians.
    pub yaw: f32,
}

/// What others see of a player's hand.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Grip {
    /// What it holds.
    pub item: Option<ItemId>,
    /// Whether it is at work on a block.
    pub is_striking: bool,
}
