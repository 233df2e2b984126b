//! The server's stream of columns and edits to each player.

use bevy::prelude::*;
use playfield_core::AnchorPosition;
use playfield_net::prelude::*;

use super::{Delta, ServerSettings, TerrainNews, ViewRequest};
use crate::{
    BlockChanged, ColumnLoaded, ColumnMap, ColumnPos, ColumnSet, ColumnUnloaded, StreamingSettings,
    VoxelAnchor, VoxelSystems, VoxelWorld,
    coords::place_of,
    jobs::Jobs,
    streaming::{Area, Interest},
    wire,
};

/// No column is sent to a player with this many bytes unacknowledged. Edits queue behind at most
/// this much terrain.
const COLUMN_WINDOW: usize = 64 << 10;
/// Past this backlog, edits are held back too, and their columns sent whole later.
const EDIT_WINDOW: usize = 1 << 20;
/// More edits than this cost more to send than their column does.
const MAX_DELTAS: usize = 512;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Packed>()
        .add_observer(start_feed)
        .add_systems(PreUpdate, follow_view_requests.after(NetSystems::Receive))
        .add_systems(
            PostUpdate,
            (send_edits, send_columns)
                .chain()
                .after(VoxelSystems::Publish)
                .before(NetSystems::Send),
        );
}

/// What one player has of the world.
#[derive(Component, Default)]
pub(super) struct Feed {
    view_distance: Option<u32>,
    interest: Interest,
    /// Columns that the player has, but must be sent again.
    outdated: ColumnSet,
    /// Whether the player was last told that nothing more is coming.
    caught_up: bool,

    /// Rises with each edit and drains at the allowed rate.
    pub recent_edits: f32,
}

/// Columns compressed once for all players.
#[derive(Resource, Default)]
pub(super) struct Packed {
    jobs: Jobs<Vec<u8>>,
    columns: ColumnMap<PackedColumn>,
}

#[derive(Default)]
struct PackedColumn {
    bytes: Option<Vec<u8>>,
    /// The edits since the copy that was compressed. Starting again on each would starve a column
    /// that changes every frame.
    since: Vec<Delta>,
}

impl Packed {
    fn discard(&mut self, position: ColumnPos) {
        self.columns.remove(&position);
        self.jobs.cancel(position);
    }

    /// The column's bytes and later edits, if they are ready. If not, they are on their way.
    fn get(&mut self, position: ColumnPos, world: &VoxelWorld) -> Option<(&[u8], &[Delta])> {
        let column = world.column(position)?;
        let packed = self.columns.entry(position).or_insert_with(|| {
            let column = column.clone();
            self.jobs.start(position, move || wire::encode(&column));
            default()
        });
        Some((packed.bytes.as_ref()?, &packed.since))
    }
}

fn start_feed(
    joined: On<Insert, Connection>,
    world: Res<VoxelWorld>,
    mut to: ToPlayers,
    mut commands: Commands,
) {
    to.send(joined.entity, &TerrainNews::Start(world.height()));
    commands.entity(joined.entity).insert(Feed::default());
}

fn follow_view_requests(
    mut requests: MessageReader<FromPlayer<ViewRequest>>,
    mut players: Query<(Entity, &mut Feed, Option<&mut VoxelAnchor>)>,
    settings: Res<ServerSettings>,
    mut to: ToPlayers,
) {
    for request in requests.read() {
        if let Ok((_, mut feed, _)) = players.get_mut(request.player) {
            feed.view_distance = Some(request.message.0);
        }
    }
    for (player, feed, anchor) in &mut players {
        let radius = feed
            .view_distance
            .unwrap_or(1)
            .min(settings.max_view_distance);
        if anchor.is_some_and(|mut it| {
            it.set_if_neq(VoxelAnchor {
                radius: Some(radius),
            })
        }) {
            to.send(player, &TerrainNews::View(radius));
        }
    }
}

fn send_edits(
    mut changes: MessageReader<BlockChanged>,
    mut loads: MessageReader<ColumnLoaded>,
    mut unloads: MessageReader<ColumnUnloaded>,
    mut feeds: Query<(Entity, &mut Feed)>,
    mut packed: ResMut<Packed>,
    mut to: ToPlayers,
) {
    // `None` stands for a column that was replaced whole.
    let mut edits: ColumnMap<Option<Vec<Delta>>> = loads.read().map(|it| (it.0, None)).collect();
    for BlockChanged {
        position, after, ..
    } in changes.read()
    {
        let deltas = edits
            .entry(ColumnPos::of(*position))
            .or_insert(Some(Vec::new()));
        deltas.take_if(|deltas| {
            deltas.push((place_of(*position) as u32, *after));
            deltas.len() > MAX_DELTAS
        });
    }
    unloads.read().for_each(|it| packed.discard(it.0));

    for (position, deltas) in edits {
        match (packed.columns.get_mut(&position), &deltas) {
            (Some(column), Some(deltas)) if column.since.len() + deltas.len() <= MAX_DELTAS => {
                column.since.extend(deltas);
            }
            _ => packed.discard(position),
        }
        let mut nearby = Vec::new();
        for (player, mut feed) in feeds
            .iter_mut()
            .filter(|(_, it)| it.interest.holds(position))
        {
            if deltas.is_some() && to.bulk_backlog(player) < EDIT_WINDOW {
                nearby.push(player);
            } else {
                feed.outdated.insert(position);
            }
        }
        if let Some(deltas) = deltas {
            to.send_each(nearby, &TerrainNews::Edits(position, deltas));
        }
    }
}

pub(super) fn send_columns(
    mut feeds: Query<(Entity, &mut Feed, &VoxelAnchor, AnchorPosition)>,
    mut packed: ResMut<Packed>,
    world: Res<VoxelWorld>,
    settings: Res<StreamingSettings>,
    mut to: ToPlayers,
) {
    for (position, bytes) in packed.jobs.take_finished() {
        packed
            .columns
            .entry(position)
            .and_modify(|it| it.bytes = Some(bytes));
    }
    for (player, feed, anchor, position) in &mut feeds {
        let feed = feed.into_inner();
        if feed.view_distance.is_none() {
            continue;
        }
        for left in feed.interest.move_to(Area::round(
            world.cell_at(position.get()),
            *anchor,
            &settings,
        )) {
            feed.outdated.remove(&left);
            to.send(player, &TerrainNews::Forget(left));
        }

        let mut send = |position| {
            let room = to.bulk_backlog(player) < COLUMN_WINDOW;
            let Some((bytes, since)) = packed.get(position, &world).filter(|_| room) else {
                return false;
            };
            to.send(player, &TerrainNews::Column(position, bytes.to_vec()));
            if !since.is_empty() {
                to.send(player, &TerrainNews::Edits(position, since.to_vec()));
            }
            true
        };
        feed.outdated.retain(|&position| !send(position));
        feed.interest.offer_nearest(settings.job_limit(), send);

        let caught_up = feed.interest.is_met() && feed.outdated.is_empty();
        if std::mem::replace(&mut feed.caught_up, caught_up) != caught_up {
            to.send(player, &TerrainNews::Streaming(!caught_up));
        }
    }
}
