//! One world, shared: the server streams columns and judges edits, and clients show their own
//! edits at once.

mod client;
mod feed;
mod horizon;
mod paints;
mod rules;

use bevy::prelude::*;
use playfield_core::PluginAppExt;
use playfield_net::prelude::*;
use serde::{Deserialize, Serialize};

pub use client::{GrantedView, RemoteEdits};
pub use horizon::GrantedHorizon;
pub use rules::{Bodies, EditJudge, EditRefused, ServerSettings};

use crate::{BlockId, Blocks, ColumnPos, WorldHeight};

/// Shares the world of a [`VoxelPlugin`](crate::VoxelPlugin) with players.
///
/// A player gets terrain, and may edit, once the game gives their entity a
/// [`VoxelAnchor`](crate::VoxelAnchor) at their position.
pub struct VoxelServerPlugin;

impl Plugin for VoxelServerPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(NetServerPlugin).add_plugins((
            protocol_plugin,
            feed::plugin,
            horizon::server_plugin,
            paints::plugin,
            rules::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        require_same_blocks(app);
    }
}

/// Fills the world of a [`VoxelPlugin::without_terrain`](crate::VoxelPlugin::without_terrain) from
/// a server, as far as `voxel.streaming.view_distance`. Edit it through [`RemoteEdits`].
pub struct VoxelClientPlugin;

impl Plugin for VoxelClientPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(NetClientPlugin).add_plugins((
            protocol_plugin,
            client::plugin,
            horizon::client_plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        require_same_blocks(app);
    }
}

/// Has players edit the world by the game's own action `A`, and no longer by [`BlockEdit`]. Add it at
/// both ends, after their voxel plugins. A client shows its edits with [`RemoteEdits::guess`], and the
/// server makes them with an [`EditJudge`].
///
/// # Panics
/// Unless `A`'s verdicts travel on [`Channel::Bulk`], behind the edits that they confirm.
pub fn edit_by<A: NetAction>(app: &mut App) {
    assert!(
        matches!(A::VERDICT_CHANNEL, Channel::Bulk),
        "`{}` needs its verdicts on `Channel::Bulk`",
        A::NAME
    );
    app.add_action::<A>().insert_resource(rules::GamesOwnRules);
    if app.is_plugin_added::<VoxelClientPlugin>() {
        client::settle_guesses_of::<A>(app);
    }
}

fn protocol_plugin(app: &mut App) {
    app.add_server_message::<TerrainNews>()
        .add_client_message::<ViewRequest>()
        .add_action::<BlockEdit>()
        .add_plugins(horizon::protocol_plugin);
}

fn require_same_blocks(app: &mut App) {
    let blocks = (app.world().get_resource::<Blocks>())
        .expect("sharing a voxel world needs a `VoxelPlugin`");
    let times: Vec<_> = blocks.defined().map(|(_, it)| it.break_time).collect();
    let shared = format!("{:?} {times:?}", blocks.fingerprint());
    app.require_same("voxel blocks", shared.as_bytes());
}

/// A block's place in its column, as `place_of` gives it, and what is there now.
type Delta = (u32, BlockId);

/// One type on one channel, so that an edit never overtakes its column.
#[derive(Serialize, Deserialize)]
enum TerrainNews {
    Start(WorldHeight),
    /// In the format of [`wire`](crate::wire). It replaces any column that the client has there.
    Column(ColumnPos, Vec<u8>),
    Edits(ColumnPos, Vec<Delta>),
    Forget(ColumnPos),

    /// How far terrain is sent, in columns.
    View(u32),
    /// Whether columns are still to come.
    Streaming(bool),
    /// The colours of all the paints so far.
    Paints(Vec<[u8; 3]>),
}

impl NetMessage for TerrainNews {
    const NAME: &str = "voxel.terrain/2";
    const CHANNEL: Channel = Channel::Bulk;
}

/// How far the client wants to see, in columns. [`VoxelClientPlugin`] sends it; a bot sends its own.
#[derive(Serialize, Deserialize, Debug, Clone, Copy)]
pub struct ViewRequest(pub u32);

impl NetMessage for ViewRequest {
    const NAME: &str = "voxel.view/1";
    const FROM_SPECTATORS: bool = true;
}

/// The action behind [`RemoteEdits::request`]. Read `Judged<BlockEdit>` to learn the outcome.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct BlockEdit {
    /// Where.
    pub position: IVec3,
    /// Air breaks what is there.
    pub block: BlockId,
}

impl NetAction for BlockEdit {
    const NAME: &str = "voxel.edit/2";
    /// So that the edit that stands arrives before the guess is dropped.
    const VERDICT_CHANNEL: Channel = Channel::Bulk;
}
