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
    mut counted: Local<(Duration, u32)>,
) {
    let (since, ticks) = &mut *counted;
    *ticks += 1;
    let seconds = (real.elapsed() - *since).as_secs_f32();
    let is_due = seconds >= 1.0;
    let tick_rate = if is_due {
        *ticks as f32 / seconds
    } else {
        fixed.delta_secs().recip()
    };
    for (player, walker) in players.iter().filter(|it| is_due || it.1.is_added()) {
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
    if is_due {
        *counted = (real.elapsed(), 0);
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
