//! Players joining and leaving a server, and typed messages both ways, over UDP or in memory.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_net::{prelude::*, testing::LinkedApps};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Wave;
//!
//! impl NetMessage for Wave {
//!     const NAME: &str = "wave";
//! }
//!
//! let mut apps = LinkedApps::new(|server| {
//!     server.add_client_message::<Wave>();
//! });
//! apps.join("Ada", |client| {
//!     client.add_client_message::<Wave>().add_systems(Update, |mut server: ToServer| {
//!         server.send(&Wave);
//!     });
//! });
//! apps.run_until(|apps| !apps.server.world().resource::<Messages<FromPlayer<Wave>>>().is_empty());
//! ```

mod client;
mod handshake;
mod link;
mod player;
mod protocol;
mod remote_commands;
mod server;
pub mod testing;
mod udp;

use bevy::prelude::*;

pub use client::{Disconnected, LocalPlayer, NetClientPlugin, ServerConnection, ToServer};
pub use link::{MemoryAddress, MemoryListener};
pub use player::{NameError, Player, PlayerId, PlayerName};
pub use protocol::{Channel, FromPlayer, FromServer, NetAppExt, NetMessage};
pub use server::{Connection, NetServerPlugin, ToPlayers};
pub use udp::{DEFAULT_PORT, MAX_PLAYERS, NetError, connect_udp, listen_udp};

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Channel, Disconnected, FromPlayer, FromServer, LocalPlayer, NetAppExt, NetClientPlugin,
        NetMessage, NetServerPlugin, NetSystems, Player, PlayerId, PlayerName, ServerConnection,
        ToPlayers, ToServer, connect_udp, listen_udp,
    };
}

/// Where the work of [`NetServerPlugin`] and [`NetClientPlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NetSystems {
    /// Turns what arrived into Bevy messages and player entities, in `PreUpdate`.
    Receive,
    /// Hands the frame's messages to the transport, in `PostUpdate`.
    Send,
}

fn common_plugin(app: &mut App) {
    app.init_resource::<protocol::Protocol>()
        .configure_sets(
            PreUpdate,
            NetSystems::Receive.after(bevy_renet::RenetReceive),
        )
        .configure_sets(PostUpdate, NetSystems::Send.before(bevy_renet::RenetSend));
}
