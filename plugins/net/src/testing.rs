//! A server and its clients in one thread, for tests and benchmarks.

use std::time::{Duration, Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_core::OneThreadPlugin;

use crate::{
    Join, LinkConditions, MemoryAddress, MemoryListener, NetClientPlugin, NetServerPlugin,
    PlayerName, ServerConnection,
};

/// Apps joined by in-memory links. Each update of an app is exactly one fixed step, so the same
/// seed gives the same run.
pub struct LinkedApps {
    /// The server.
    pub server: App,
    /// The clients, in the order in which they joined. One that is dropped leaves the game.
    pub clients: Vec<App>,
    conditions: LinkConditions,
}

impl LinkedApps {
    /// A server under `MinimalPlugins` and [`NetServerPlugin`], with what `setup` adds.
    pub fn new(setup: impl FnOnce(&mut App)) -> Self {
        let mut server = stepped_app(NetServerPlugin, setup);
        server.init_resource::<MemoryListener>();
        Self {
            server,
            clients: Vec::new(),
            conditions: default(),
        }
    }

    /// Gives these faults to every client's link, now and later. Each gets its own seed, counting
    /// up from the one given. To change one link, write that client's [`LinkConditions`].
    pub fn set_conditions(&mut self, conditions: LinkConditions) {
        self.conditions = conditions;
        for (client, place) in self.clients.iter_mut().zip(0..) {
            let seed = conditions.seed.wrapping_add(place);
            client.insert_resource(LinkConditions { seed, ..conditions });
        }
    }

    /// Adds a client under `MinimalPlugins` and [`NetClientPlugin`], which starts to join as one
    /// from the network would.
    ///
    /// # Panics
    /// If `name` is not a valid player name.
    pub fn join(&mut self, name: &str, setup: impl FnOnce(&mut App)) {
        self.join_as(valid(name).into(), setup);
    }

    /// Like [`Self::join`], with a password, a key or as a spectator.
    pub fn join_as(&mut self, join: Join, setup: impl FnOnce(&mut App)) {
        self.add_client(&self.listener().guest_address(), join, setup);
    }

    /// Like [`Self::join`], as the player who started the server and so is an operator.
    pub fn join_as_host(&mut self, name: &str, setup: impl FnOnce(&mut App)) {
        self.add_client(&self.listener().host_address(), valid(name).into(), setup);
    }

    /// Where more clients, such as [`Bot`](crate::Bot)s, can join.
    pub fn listener(&self) -> &MemoryListener {
        self.server.world().resource()
    }

    fn add_client(&mut self, address: &MemoryAddress, join: Join, setup: impl FnOnce(&mut App)) {
        let seed = self.conditions.seed.wrapping_add(self.clients.len() as u32);
        let conditions = LinkConditions {
            seed,
            ..self.conditions
        };
        let mut client = stepped_app(NetClientPlugin, |app| {
            setup(app.insert_resource(conditions))
        });
        client.insert_resource(ServerConnection::in_memory(address, join));
        self.clients.push(client);
    }

    /// Updates every client and then the server, `steps` times.
    pub fn step(&mut self, steps: u32) {
        for _ in 0..steps {
            self.clients.iter_mut().for_each(App::update);
            self.server.update();
        }
    }

    /// Steps until `done`.
    ///
    /// # Panics
    /// After a minute of real time.
    #[track_caller]
    pub fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed().as_secs() < 60, "gave up waiting");
            self.step(1);
            // Leaves a core to the task pools.
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

fn valid(name: &str) -> PlayerName {
    name.parse().expect("a valid player name")
}

/// An app with `side` and what `setup` adds, in which each update is one fixed step on one thread.
pub fn stepped_app(side: impl Plugin, setup: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, OneThreadPlugin, side))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    setup(&mut app);
    app.finish();
    app.cleanup();
    app
}
