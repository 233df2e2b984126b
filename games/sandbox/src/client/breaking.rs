//! Work at a block, counted in strides as the server counts it.

use bevy::prelude::*;
use playfield::prelude::*;

use super::{
    Hands, HandsError, Intent,
    hands::{self, Begun},
};
use crate::{Aim, Mode, Walker, walker::Stride};

/// Seconds between blocks that break at once, while the button is held.
pub(crate) const REPEAT: f32 = 0.3;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedPreUpdate, strike.after(super::body::stride))
        .add_systems(FixedPostUpdate, finish);
}

/// On the local player: how far they are through a block.
#[derive(Component, Debug, Default, Clone)]
pub struct Breaking {
    /// The block, with the seconds spent on it and the seconds that it takes.
    work: Option<(IVec3, f32, f32)>,
    rest: f32,
    /// A click that may be over before the next tick.
    pub(crate) is_tapped: bool,
    /// A command strikes until there is an outcome.
    pub(super) is_ordered: bool,
    pub(super) outcome: Option<Begun>,
}

impl Breaking {
    /// The block, and the share of the work that is done.
    pub fn progress(&self) -> Option<(IVec3, f32)> {
        self.work
            .map(|(cell, spent, needed)| (cell, (spent / needed).min(1.0)))
    }

    fn end(&mut self, outcome: Begun) {
        self.work = None;
        if std::mem::take(&mut self.is_ordered) {
            self.outcome = Some(outcome);
        }
    }
}

fn strike(
    player: Single<(&Walker, &Aim, &Mode, &Intent, &mut Breaking)>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
    mut stride: ResMut<LocalInput<Stride>>,
) {
    let (walker, &aim, mode, intent, mut breaking) = player.into_inner();
    // Such a stride is a filler, and starts the server's count again.
    if stride.stance.is_none() {
        breaking.work = None;
        return;
    }
    let is_fresh = std::mem::take(&mut breaking.is_tapped) || breaking.is_ordered;
    breaking.rest = if intent.strike && !is_fresh {
        breaking.rest - time.delta_secs()
    } else {
        0.0
    };
    if !(intent.strike || is_fresh) || breaking.rest > 0.0 {
        breaking.work = None;
        return;
    }
    let Some(hit) = hands::target(&world, walker, aim) else {
        return breaking.end(Err(HandsError::NothingInReach));
    };
    let Some(needed) = mode.break_time(world.blocks(), hit.block) else {
        return breaking.end(Err(playfield::voxel::net::EditRefused::Unbreakable.into()));
    };
    let spent = breaking
        .work
        .filter(|it| it.0 == hit.position)
        .map_or(0.0, |it| it.1);
    breaking.work = Some((hit.position, spent + time.delta_secs(), needed));
    stride.strikes = Some(hit.position);
}

/// After the stride has gone, so that the deed follows it.
fn finish(mut breaking: Single<&mut Breaking>, mut hands: Hands) {
    if let Some((cell, _, needed)) = breaking.work.filter(|it| it.1 >= it.2) {
        breaking.rest = (REPEAT - needed).max(0.0);
        breaking.end(hands.break_block(cell));
    }
}
