//! What the server tells players about itself.

use std::time::Duration;

use bevy::prelude::*;
use playfield::{
    net::ChatLine,
    prelude::*,
    voxel::{SaveTicket, VoxelLoader, WorldSeed},
};

use super::SandboxSettings;
use crate::{Pulse, Walker};

/// In ticks.
const PULSE_PERIOD: u32 = 60;
const SAVE_PERIOD: Duration = Duration::from_secs(10);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, pulse)
        .add_systems(Update, report_saves.run_if(any_with_component::<Walker>));
}

fn pulse(
    players: Query<(Entity, Ref<Walker>)>,
    loader: VoxelLoader,
    seed: Option<Res<WorldSeed>>,
    (real, fixed): (Res<Time<Real>>, Res<Time<Fixed>>),
    mut to: ToPlayers,
    mut counted: Local<(Duration, u32, Option<f32>)>,
    mut turn: Local<u32>,
) {
    let (since, ticks, measured) = &mut *counted;
    *ticks += 1;
    let seconds = (real.elapsed() - *since).as_secs_f32();
    if seconds >= 1.0 {
        (*since, *ticks, *measured) = (real.elapsed(), 0, Some(*ticks as f32 / seconds));
    }
    let tick_rate = measured.unwrap_or(fixed.delta_secs().recip());
    // Players take turns, as finding all their biomes at once would make one long tick.
    *turn = (*turn + 1) % PULSE_PERIOD;
    let is_due = |it: Entity| it.index_u32() % PULSE_PERIOD == *turn;
    for (player, walker) in players.iter().filter(|it| is_due(it.0) || it.1.is_added()) {
        let biome = loader
            .biome_at(walker.feet.xz().floor().as_ivec2())
            .map(String::from);
        to.send(
            player,
            &Pulse {
                tick_rate,
                seed: seed.as_ref().map(|it| it.0),
                biome,
            },
        );
    }
}

#[derive(Default)]
struct Saving {
    asked: Duration,
    ticket: Option<SaveTicket>,
    has_failed: bool,
}

fn report_saves(
    mut save: ResMut<WorldSave>,
    settings: Res<SandboxSettings>,
    time: Res<Time<Real>>,
    mut to: ToPlayers,
    mut saving: Local<Saving>,
) {
    if let Some(outcome) = saving.ticket.and_then(|it| save.outcome(it)) {
        saving.ticket = None;
        let had_failed = std::mem::replace(&mut saving.has_failed, outcome.is_err());
        // The cause names files, which are for the server's log.
        if outcome.is_err() && !had_failed {
            to.broadcast(&ChatLine::notice(
                "The world could not be saved. The server keeps trying.",
            ));
        } else if outcome.is_ok() && (had_failed || settings.announce_saves) {
            to.broadcast(&ChatLine::notice("The world was saved."));
        }
    }
    if saving.ticket.is_none() && save.is_on_disk() && time.elapsed() - saving.asked >= SAVE_PERIOD
    {
        (saving.asked, saving.ticket) = (time.elapsed(), Some(save.request()));
    }
}
