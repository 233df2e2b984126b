//! A server and its clients in one thread, for tests and benchmarks.

use std::time::{Duration, Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};

use crate::{MemoryListener, NetClientPlugin, NetServerPlugin, ServerConnection};

/// Apps joined by in-memory links. Each update of an app is exactly one fixed step.
pub struct LinkedApps {
    /// The server.
    pub server: App,
    /// The clients, in the order in which they joined. Dropping one disconnects it.
    pub clients: Vec<App>,
}

impl LinkedApps {
    /// A server under `MinimalPlugins` and [`NetServerPlugin`], with what `setup` adds.
    pub fn new(setup: impl FnOnce(&mut App)) -> Self {
        let mut server = stepped_app(NetServerPlugin, setup);
        server.init_resource::<MemoryListener>();
        Self {
            server,
            clients: Vec::new(),
        }
    }

    /// Adds a client under `MinimalPlugins` and [`NetClientPlugin`], which starts to join.
    ///
    /// # Panics
    /// If `name` is not a valid player name.
    pub fn join(&mut self, name: &str, setup: impl FnOnce(&mut App)) {
        let address = self.server.world().resource::<MemoryListener>().address();
        let name = name.parse().expect("a valid player name");
        let mut client = stepped_app(NetClientPlugin, setup);
        client.insert_resource(ServerConnection::in_memory(&address, name));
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
    /// After a minute.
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

fn stepped_app(side: impl Plugin, setup: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, side))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    setup(&mut app);
    app.finish();
    app.cleanup();
    app
}
