//! Netcode for Bevy games: safe joining, replication, prediction, interpolation, rewind and
//! replays, over UDP or in memory.
//!
//! Both ends add the same game: what travels, and the systems that act on inputs.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_net::{prelude::*, testing::LinkedApps};
//!
//! #[derive(serde::Serialize, serde::Deserialize, Clone, Default)]
//! struct Steer(Vec3);
//!
//! impl NetInput for Steer {
//!     const NAME: &str = "steer";
//! }
//!
//! fn walk(mut bodies: Query<(&mut Transform, &Inputs<Steer>)>, time: Res<Time>) {
//!     for (mut body, inputs) in &mut bodies {
//!         for steer in inputs {
//!             body.translation += steer.0.clamp_length_max(1.0) * time.delta_secs();
//!         }
//!     }
//! }
//!
//! fn game(app: &mut App) {
//!     app.add_input::<Steer>()
//!         .replicate(Replicate::transform(0.01).predicted())
//!         .register_required_components::<Player, Transform>()
//!         .add_systems(Simulation, walk);
//! }
//!
//! let mut apps = LinkedApps::new(game);
//! apps.set_conditions(LinkConditions::POOR);
//! apps.join("Ada", game);
//! apps.clients[0].insert_resource(LocalInput(Steer(Vec3::X)));
//! apps.step(200);
//! let server = apps.server.world_mut();
//! assert!(server.query::<&Transform>().single(server).unwrap().translation.x > 2.0);
//! ```

mod actions;
#[cfg(test)]
mod arbitrary;
mod bits;
mod bot;
mod chat;
mod client;
mod finite;
mod handshake;
mod history;
pub mod hosting;
mod input;
mod join;
mod link;
mod message;
mod player;
mod prediction;
mod protocol;
mod remote_commands;
mod replication;
mod rewind;
mod server;
mod settings;
mod smoothing;
mod stats;
pub mod testing;
mod tuning;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_renet::{RenetClientPlugin, RenetServerPlugin};

pub use actions::{AttemptId, Attempts, Judged, NetAction, Optimistic};
pub use bits::{BitReader, BitWriter, Malformed};
pub use bot::{Bot, Bots};
pub use chat::{ChatLine, ChatPlugin, MAX_CHAT_LINE, Say};
pub use client::{
    ConnectionState, Disconnected, LocalPlayer, NetClientPlugin, Notice, ServerClock,
    ServerConnection, ToServer, connect,
};
pub use history::{Divergence, Recorder, Recording, Rollout, SimState, StateError};
pub use input::{
    Given, Inputs, LocalInput, MAX_INPUT_BYTES, MAX_INPUTS_AHEAD, NetInput, Simulation,
};
pub use join::{
    Certificate, DEFAULT_PORT, Join, KeyFolder, NetError, Pass, PlayerKey, PublicKey, data_folder,
};
pub use link::{LinkConditions, MemoryAddress, MemoryListener};
pub use message::{Channel, FromPlayer, FromServer, NetMessage};
pub use player::{NameError, Player, PlayerId, PlayerName};
pub use prediction::{Replaying, is_replaying};
pub use protocol::NetAppExt;
pub use replication::{
    Bubble, Fields, NetId, NetIndex, Owned, Owner, Owns, Predicted, Replicate, Replicated, Section,
    Viewer,
};
pub use rewind::{Hitbox, Rewind, RewindHit, ViewTime};
pub use server::{
    Away, Connection, Members, NetServerPlugin, Password, Spectator, ToPlayers, listen,
};
pub use settings::{NetClientSettings, NetServerSettings};
pub use smoothing::Smoothed;
pub use stats::{LinkStats, NetStats};
pub use tuning::{
    ServerSetting,
    client::{ServerTuning, TuningRefused},
};

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        Attempts, Bubble, Channel, Connection, Disconnected, FromPlayer, FromServer, Hitbox,
        Inputs, Join, Judged, LinkConditions, LocalInput, LocalPlayer, NetAction, NetAppExt,
        NetClientPlugin, NetId, NetInput, NetMessage, NetServerPlugin, NetStats, NetSystems,
        Optimistic, Owned, Owner, Player, PlayerId, PlayerName, Predicted, Replicate, Replicated,
        Rewind, ServerConnection, Simulation, Smoothed, ToPlayers, ToServer, connect, listen,
    };
}

/// Where the work of [`NetServerPlugin`] and [`NetClientPlugin`] runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NetSystems {
    /// Turns what arrived into messages, players and entities, in `PreUpdate`.
    Receive,
    /// Hands out inputs and runs the [`Simulation`], in `FixedUpdate`.
    Simulate,
    /// Notes the tick's outcome for [`Rewind`] and the [`Recorder`], in `FixedLast`.
    Record,
    /// Moves remote entities and updates [`Smoothed`], after the fixed ticks of a frame.
    Interpolate,
    /// Sends the frame's snapshots and messages, in `PostUpdate`.
    Send,
}

fn common_plugin(app: &mut App) {
    let receive = NetSystems::Receive
        .after(RenetServerPlugin::update_system)
        .after(RenetClientPlugin::update_system);
    app.init_resource::<protocol::Protocol>()
        .init_resource::<NetIndex>()
        .configure_sets(PreUpdate, receive)
        .configure_sets(
            RunFixedMainLoop,
            NetSystems::Interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        // Systems that are not ordered must still run in the same order at both ends.
        .edit_schedule(Simulation, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
}
