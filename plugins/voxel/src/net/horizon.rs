//! The horizon's tiles, from the server to each player who asks for them.

use std::time::Duration;

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use playfield_core::StillLoading;
use playfield_net::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ServerSettings, TerrainNews, feed::Feed};
use crate::{
    Horizon, HorizonSettings, VoxelAnchor, VoxelSystems, VoxelWorld,
    horizon::{OwnHorizon, Surveyor, Tile, TileId},
};

/// No tile is sent to a player with this many bytes unacknowledged. It is half of the columns'
/// window, so they go first.
const WINDOW: usize = 32 << 10;
/// Changed tiles are sent, and changed requests are met, at most this often.
const PAUSE: Duration = Duration::from_millis(250);
/// Twice what the highest settings take.
const MAX_TILES: usize = 3000;

#[derive(Serialize, Deserialize)]
enum HorizonNews {
    /// What the server gives, which may be less than was asked for.
    Granted {
        distance: u32,
    },
    Tile(TileId, Vec<u8>),
    Forget(Vec<TileId>),
    /// Whether tiles are still to come.
    Streaming(bool),
}

impl NetMessage for HorizonNews {
    const NAME: &str = "voxel.horizon/1";
    const CHANNEL: Channel = Channel::Bulk;
}

#[derive(Serialize, Deserialize)]
struct HorizonRequest {
    distance: u32,
    detail: u32,
}

impl NetMessage for HorizonRequest {
    const NAME: &str = "voxel.horizon_request/1";
    const FROM_SPECTATORS: bool = true;
}

pub(super) fn protocol_plugin(app: &mut App) {
    app.add_server_message::<HorizonNews>()
        .add_client_message::<HorizonRequest>();
}

pub(super) fn server_plugin(app: &mut App) {
    let send = send.run_if(resource_exists::<Surveyor>);
    app.add_observer(start_afresh)
        .add_systems(PreUpdate, grant.after(NetSystems::Receive))
        .add_systems(
            PostUpdate,
            send.after(super::feed::send_columns)
                .before(NetSystems::Send),
        );
}

pub(super) fn client_plugin(app: &mut App) {
    let systems = (request, receive).chain().in_set(VoxelSystems::Stream);
    app.add_systems(PreUpdate, systems.after(super::client::receive));
}

/// How far the server sends the horizon, in blocks: `voxel.horizon.distance`, or its own lower limit.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub struct GrantedHorizon(pub u32);

/// What one player has of the horizon.
#[derive(Component, Default)]
struct Outlook {
    asked: HorizonSettings,
    /// The version of each tile that was sent.
    sent: HashMap<TileId, u64>,
    /// When the player last had everything, and in which epoch.
    caught_up: Option<(Duration, u64)>,
    is_told_of_more: bool,
    next_resend: Duration,
    next_grant: Duration,
}

fn start_afresh(started: On<Insert, Feed>, mut commands: Commands) {
    commands
        .entity(started.entity)
        .insert((Outlook::default(), OwnHorizon(default())));
}

fn grant(
    mut requests: MessageReader<FromPlayer<HorizonRequest>>,
    mut players: Query<(Entity, &mut Outlook, &mut OwnHorizon)>,
    (settings, time): (Res<ServerSettings>, Res<Time<Real>>),
    mut to: ToPlayers,
) {
    for request in requests.read() {
        let HorizonRequest { distance, detail } = request.message;
        if let Ok((_, mut outlook, _)) = players.get_mut(request.player) {
            outlook.asked = HorizonSettings { distance, detail }.clamped();
        }
    }
    for (player, mut outlook, mut own) in &mut players {
        let distance = outlook.asked.distance.min(settings.max_horizon);
        if time.elapsed() >= outlook.next_grant
            && own.set_if_neq(OwnHorizon(HorizonSettings {
                distance,
                ..outlook.asked
            }))
        {
            (outlook.caught_up, outlook.next_grant) = (None, time.elapsed() + PAUSE);
            to.send(player, &HorizonNews::Granted { distance });
        }
    }
}

fn send(
    players: Query<(Entity, &mut Outlook, &OwnHorizon), With<VoxelAnchor>>,
    (horizon, mut surveyor, time): (Res<Horizon>, ResMut<Surveyor>, Res<Time<Real>>),
    mut to: ToPlayers,
) {
    surveyor.packs = true;
    for (player, mut outlook, own) in players {
        let is_due = |(when, epoch)| epoch != horizon.epoch && time.elapsed() >= when + PAUSE;
        if !outlook.caught_up.is_none_or(is_due) || to.bulk_backlog(player) >= WINDOW {
            continue;
        }
        let needed = surveyor.tiles_of(player);
        let mut is_behind = needed.is_empty() && own.0.distance > 0;
        let (mut had, mut epoch) = (0, horizon.epoch);
        let may_resend = time.elapsed() >= outlook.next_resend;
        if may_resend {
            outlook.next_resend = time.elapsed() + PAUSE;
        }
        for id in needed {
            let sent = outlook.sent.get(id).copied();
            had += usize::from(sent.is_some());
            match horizon.tiles.get(id) {
                Some(held) if sent == Some(held.version) => {}
                // As of no epoch, so that it is looked at again.
                Some(_) if sent.is_some() && !may_resend => epoch = u64::MAX,
                Some(held) if to.bulk_backlog(player) < WINDOW => {
                    to.send(player, &HorizonNews::Tile(*id, held.tile.packed().to_vec()));
                    had += usize::from(outlook.sent.insert(*id, held.version).is_none());
                }
                _ => is_behind = true,
            }
        }
        if had < outlook.sent.len() {
            let needed: HashSet<_> = needed.iter().collect();
            let left = outlook.sent.extract_if(|id, _| !needed.contains(id));
            to.send(player, &HorizonNews::Forget(left.map(|it| it.0).collect()));
        }
        outlook.caught_up = (!is_behind).then_some((time.elapsed(), epoch));
        if std::mem::replace(&mut outlook.is_told_of_more, is_behind) != is_behind {
            to.send(player, &HorizonNews::Streaming(is_behind));
        }
    }
}

fn request(
    settings: Res<HorizonSettings>,
    mut news: MessageReader<FromServer<TerrainNews>>,
    mut endings: MessageReader<Disconnected>,
    mut horizon: ResMut<Horizon>,
    mut server: ToServer,
    mut commands: Commands,
) {
    let has_started = news
        .read()
        .filter(|it| matches!(it.0, TerrainNews::Start(_)))
        .count()
        > 0;
    if endings.read().count() > 0 || has_started {
        horizon.clear();
        commands.insert_resource(GrantedHorizon(0));
    }
    if has_started || settings.is_changed() {
        let HorizonSettings { distance, detail } = *settings;
        server.send(&HorizonRequest { distance, detail });
    }
}

fn receive(
    mut news: MessageReader<FromServer<HorizonNews>>,
    (world, time): (Res<VoxelWorld>, Res<Time<Real>>),
    mut horizon: ResMut<Horizon>,
    mut connection: Option<ResMut<ServerConnection>>,
    mut loading: MessageWriter<StillLoading>,
    mut commands: Commands,
    mut endings: MessageReader<Disconnected>,
    mut is_streaming: Local<bool>,
) {
    if endings.read().count() > 0 {
        *is_streaming = false;
        news.clear();
    }
    for FromServer(news) in news.read() {
        match news {
            &HorizonNews::Granted { distance } => {
                commands.insert_resource(GrantedHorizon(distance))
            }
            HorizonNews::Tile(id, bytes) => {
                let tile = Tile::unpack(bytes, world.blocks(), world.height());
                match (
                    tile.filter(|_| horizon.tiles.len() < MAX_TILES),
                    &mut connection,
                ) {
                    (Some(tile), _) => horizon.insert(*id, tile, time.elapsed()),
                    (None, Some(connection)) => {
                        connection.close("the server sent a malformed horizon".to_owned())
                    }
                    (None, None) => {}
                }
            }
            HorizonNews::Forget(ids) => ids.iter().for_each(|&id| horizon.remove(id)),
            &HorizonNews::Streaming(has_more) => *is_streaming = has_more,
        }
    }
    if *is_streaming {
        loading.write(StillLoading("horizon"));
    }
}
