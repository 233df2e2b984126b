use bevy::prelude::*;
use playfield::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Aim, Walker, walker::Stride};

/// Strides that a client may be ahead of the server: two seconds' worth.
pub(crate) const MAX_UNANSWERED: usize = 120;

pub(crate) fn plugin(app: &mut App) {
    app.add_client_message::<Stride>()
        .add_server_message::<Snapshot>();
}

impl NetMessage for Stride {
    const NAME: &str = "sandbox.stride/1";
}

/// The receiver's own body, and the players near it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub tick: u64,
    /// How many of the receiver's strides `walker` has taken.
    pub strides: u64,
    pub walker: Walker,
    pub aim: Aim,
    pub others: Vec<Pose>,
}

impl NetMessage for Snapshot {
    const NAME: &str = "sandbox.snapshot/1";
    const CHANNEL: Channel = Channel::Unreliable;
}

/// Where another player was last seen.
#[derive(Component, Serialize, Deserialize, Clone, Copy)]
pub(crate) struct Pose {
    pub player: PlayerId,
    pub feet: Vec3,
    pub aim: Aim,
}
