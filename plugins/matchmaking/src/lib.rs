//! Matchmaking for Bevy games: a lobby, rooms as headless apps, rated queues and fleets.
//!
//! A server says which modes it has, and a client asks for a seat.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_matchmaking::{HostOptions, NodeOptions, prelude::*};
//!
//! # let data = tempfile::tempdir()?;
//! let host = HostOptions::default().with_mode(Mode::casual("tag", 8), |room: &mut App| {
//!     room.add_systems(FixedUpdate, || { /* the rules */ });
//!     Ok(())
//! });
//! let node = NodeOptions {
//!     bind: "127.0.0.1:0".into(),
//!     host: Some(host),
//! #   data: data.path().into(),
//!     ..default()
//! }
//! .start()?;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, MatchmakingPlugin))
//! #   .insert_resource(playfield_net::KeyFolder(data.path().into()))
//!     .insert_resource(Time::<Fixed>::from_hz(60.0));
//! open_lobby(app.world_mut(), &node.url(), "Ada")?;
//! app.world_mut().write_message(LobbyRequest::QuickJoin("tag".into()));
//! while *app.world().resource::<State<LobbyState>>() != LobbyState::InRoom {
//!     app.update();
//! #   assert!(app.world().resource::<Time<Real>>().elapsed_secs() < 60.0);
//! }
//! # Ok::<(), BevyError>(())
//! ```

mod api;
mod client;
mod code;
#[cfg(feature = "server")]
pub mod directory;
#[cfg(feature = "server")]
mod host;
mod http;
mod lan;
#[cfg(feature = "server")]
mod listener;
#[cfg(feature = "server")]
mod lobby;
#[cfg(feature = "server")]
mod metrics;
#[cfg(feature = "server")]
mod node;
mod refusal;
#[cfg(feature = "server")]
mod signals;
#[cfg(feature = "server")]
mod store;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "redis")]
pub use crate::store::RedisOptions;
pub use crate::{
    api::{Leaderboard, Mode, NewRoom, Party, RoomInfo, RoomList, Seat, Standing, Status},
    client::{
        Lobby, LobbyClient, LobbyReply, LobbyRequest, LobbyState, MatchmakingPlugin,
        MatchmakingSystems, Pending, open_lobby,
    },
    code::Code,
    lan::{LanAnnouncement, LanSearch, LanServer},
    refusal::{Cause, Refusal},
};
#[cfg(feature = "server")]
pub use crate::{
    host::{HostOptions, ResultError, Room},
    lobby::{LobbyOptions, Rate, openapi},
    node::{Node, NodeError, NodeOptions},
};

/// The names that most users of this crate need. `Node` is left out, as Bevy's UI has one.
pub mod prelude {
    #[cfg(feature = "server")]
    pub use crate::Room;
    pub use crate::{
        Code, Lobby, LobbyReply, LobbyRequest, LobbyState, MatchmakingPlugin, Mode, NewRoom,
        open_lobby,
    };
}

/// A panic elsewhere, such as in a room, must not spread through a lock.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
