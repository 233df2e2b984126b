use std::thread::{self, JoinHandle};

use bevy::{log::LogPlugin, prelude::*};
use crossbeam_channel::{Receiver, Sender, TryRecvError};

use crate::{ConsolePlugin, net::MemoryListener, prelude::*};

/// Ticks that the server runs on after the client, for the client's last edits to be judged.
const LAST_TICKS: u32 = 6;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, stop_with_client);
}

/// Singleplayer: a server on a thread of its own, joined over an in-memory link.
///
/// It stops, and so saves, when the client exits or this resource is removed.
#[derive(Resource)]
pub struct LocalServer {
    /// The server runs for as long as this exists.
    lifeline: Option<Sender<()>>,
    thread: Option<JoinHandle<AppExit>>,
}

impl LocalServer {
    /// Starts a server with [`ServerPlugins`] and what `setup` adds, and has `client` join it.
    pub fn start(
        client: &mut App,
        name: PlayerName,
        setup: impl FnOnce(&mut App) + Send + 'static,
    ) {
        Self::spawn(client.require_plugin(plugin).world_mut(), name, setup);
    }

    /// The same while the client runs, in an app that has `SessionPlugin`.
    pub fn spawn(
        client: &mut World,
        name: PlayerName,
        setup: impl FnOnce(&mut App) + Send + 'static,
    ) {
        let listener = MemoryListener::default();
        let connection = ServerConnection::in_memory(&listener.host_address(), name);
        let (lifeline, client_alive) = crossbeam_channel::bounded(0);
        let thread = thread::spawn(move || {
            let mut server = App::new();
            // The process's log and terminal belong to the client.
            let plugins = ServerPlugins
                .build()
                .disable::<LogPlugin>()
                .disable::<ConsolePlugin>();
            server.add_plugins(plugins).insert_resource(listener);
            server.add_systems(FixedLast, follow_client(client_alive));
            // Nobody else shares this server, so its player may see as far as they like.
            #[cfg(feature = "voxel")]
            server.insert_resource(crate::voxel::net::ServerSettings {
                max_view_distance: 64,
                ..default()
            });
            setup(&mut server);

            server.run()
        });
        client.insert_resource(connection);
        client.insert_resource(Self {
            lifeline: Some(lifeline),
            thread: Some(thread),
        });
    }

    /// Ends the server and waits for it. Returns whether it ended well.
    pub fn stop(mut self) -> bool {
        self.wait_for_end()
    }

    fn wait_for_end(&mut self) -> bool {
        self.lifeline = None;
        let ending = self.thread.take().map(JoinHandle::join);
        ending.is_none_or(|ending| ending.is_ok_and(|exit| exit.is_success()))
    }
}

impl Drop for LocalServer {
    fn drop(&mut self) {
        self.wait_for_end();
    }
}

fn follow_client(client_alive: Receiver<()>) -> impl FnMut(Local<u32>, MessageWriter<AppExit>) {
    move |mut ticks_alone, mut exit| {
        *ticks_alone += u32::from(client_alive.try_recv() == Err(TryRecvError::Disconnected));
        if *ticks_alone == LAST_TICKS {
            exit.write(AppExit::Success);
        }
    }
}

/// Exclusive, so that it waits on the main thread and not on one that the server may need.
fn stop_with_client(world: &mut World) {
    if !world.resource::<Messages<AppExit>>().is_empty()
        && let Some(server) = world.remove_resource::<LocalServer>()
        && !server.stop()
    {
        world.write_message(AppExit::error());
    }
}
