//! A copy of the simulation that runs on by itself.

use std::time::Duration;

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::{SimState, StateError};
use crate::{
    NetInput, NetServerPlugin, Player, PlayerId, ViewTime,
    input::{RawInput, TickInputs},
    server::Script,
    testing::stepped_app,
};

/// Marks a server that no client will join.
#[derive(Resource)]
pub(crate) struct Offline;

/// A headless server with no clients, for asking what would happen.
pub struct Rollout {
    app: App,
}

impl SimState {
    /// Starts a server under `MinimalPlugins` and [`NetServerPlugin`] with what `game` adds, and
    /// puts it in this state.
    pub fn fork(&self, game: impl FnOnce(&mut App)) -> Result<Rollout, StateError> {
        let timestep = self
            .timestep
            .clamp(Duration::from_micros(100), Duration::from_secs(1));
        let mut app = stepped_app(NetServerPlugin, |app| {
            game(app.insert_resource(Offline));
            app.insert_resource(Time::<Fixed>::from_duration(timestep));
            app.world_mut()
                .resource_mut::<Time<Virtual>>()
                .set_max_delta(timestep);
        });
        // The first update runs `Startup`, and no tick.
        app.update();
        let mut rollout = Rollout { app };
        rollout.restore(self)?;
        Ok(rollout)
    }
}

impl Rollout {
    /// Starts again from `state`, which is much quicker than another fork.
    pub fn restore(&mut self, state: &SimState) -> Result<(), StateError> {
        state.restore(self.world())
    }

    /// Its world, to read or to change.
    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// The entity of a player.
    pub fn player(&mut self, id: PlayerId) -> Option<Entity> {
        let world = self.world();
        let mut players = world.query::<(Entity, &Player)>();
        Some(players.iter(world).find(|(_, it)| it.id == id)?.0)
    }

    /// Runs one tick with these inputs. Other players are idle.
    pub fn step<I: NetInput>(&mut self, inputs: impl IntoIterator<Item = (PlayerId, I)>) {
        let seen = ViewTime::at_tick(self.world().resource::<Tick>().0);
        let given = inputs.into_iter().filter_map(|(id, input)| {
            Some((
                self.player(id)?,
                TickInputs(vec![RawInput::new(&input, seen)]),
            ))
        });
        let inputs = given.collect();
        self.play(Script {
            inputs,
            ..default()
        });
    }

    /// Runs one tick in which every player is idle.
    pub fn idle(&mut self) {
        self.play(default());
    }

    pub(super) fn play(&mut self, script: Script) {
        self.app.insert_resource(script).update();
    }
}
