//! What each player carries: restored when they arrive, saved as it changes, and sent to them.

use bevy::prelude::*;
use playfield::{prelude::*, sim::ledger::Record, voxel::net::EditJudge};
use serde::{Deserialize, Serialize};

use super::{
    SandboxSettings,
    drops::Litter,
    records,
    store::{Bookkeeping, Store},
};
use crate::{
    Content, Mode, Opened, Pockets, Walker,
    content::{GRID, PACK, SINGLE},
    deeds::BelongingsNews,
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(start_afresh)
        .add_observer(put_away)
        .add_systems(Update, equip.before(super::arrival::place_newcomers))
        .add_systems(
            PostUpdate,
            (
                close_lost
                    .in_set(Bookkeeping::Follow)
                    .after(super::block_entities::follow_blocks),
                file_and_send.in_set(Bookkeeping::File),
            ),
        );
}

/// On the server: what a player carries and has open.
#[derive(Component)]
pub struct Belongings {
    /// Their containers in the [`Store`].
    pub pockets: Pockets,
    pub(super) opened: Option<Opened>,
    pub(super) openings: u32,
    pub(super) clicks: u64,
    /// The containers that the client has.
    sent: Vec<ContainerId>,
}

impl Belongings {
    /// The containers that their clicks may touch.
    pub(super) fn in_reach(&self) -> impl Iterator<Item = ContainerId> + use<> {
        self.pockets
            .all()
            .into_iter()
            .chain(self.opened.map(|it| it.container))
    }
}

/// A new shape needs a new record name.
#[derive(Serialize, Deserialize)]
struct Remembered {
    mode: Mode,
    /// In the order of [`Pockets::all`].
    pockets: Vec<Record>,
}

fn record_name(player: &Player) -> String {
    format!("sandbox.belongings/1/{}", player.name.key())
}

fn remember(save: &mut WorldSave, store: &Store, player: &Player, mode: Mode, pockets: Pockets) {
    let pockets = pockets
        .all()
        .into_iter()
        .filter_map(|it| store.record(it))
        .collect();
    records::write(save, &record_name(player), &Remembered { mode, pockets });
}

fn equip(
    newcomers: Query<(Entity, &Player, &mut Connection), Without<Belongings>>,
    mut store: ResMut<Store>,
    (save, content, settings): (Res<WorldSave>, Res<Content>, Res<SandboxSettings>),
    mut commands: Commands,
) {
    for (entity, player, mut connection) in newcomers {
        let (mode, pockets) = match records::try_read::<Remembered>(&save, &record_name(player)) {
            Ok(Some(it)) => (
                it.mode,
                restore(&mut store, &it.pockets).map_err(|it| it.to_string()),
            ),
            Ok(None) => {
                // Whoever has a place but no belongings played before there were modes, and may be in the air.
                let is_veteran = super::arrival::has_been_here(&save, player);
                let kit = starter_kit(&mut store, &content).map_err(|it| it.to_string());
                (
                    if is_veteran {
                        Mode::Creative
                    } else {
                        settings.mode
                    },
                    kit,
                )
            }
            Err(error) => (settings.mode, Err(error.to_string())),
        };
        match pockets {
            Ok(pockets) => {
                tidy(&mut store, pockets);
                let belongings = Belongings {
                    pockets,
                    opened: None,
                    openings: 0,
                    clicks: 0,
                    sent: Vec::new(),
                };
                commands.entity(entity).insert((belongings, mode));
            }
            // An empty pack in its place would be saved over it.
            Err(error) => {
                connection.close(format!("this server cannot open your inventory: {error}"))
            }
        }
    }
}

fn restore(store: &mut Store, records: &[Record]) -> Result<Pockets, LedgerError> {
    let opened: Vec<_> = records.iter().map(|it| store.restore(it)).collect();
    if let [Ok(pack), Ok(cursor), Ok(grid)] = opened[..] {
        return Ok(Pockets { pack, cursor, grid });
    }
    opened
        .iter()
        .flatten()
        .for_each(|&it| drop(store.unload(it)));
    Err(opened
        .into_iter()
        .find_map(Result::err)
        .unwrap_or(LedgerError::NoSuchPlace))
}

fn starter_kit(store: &mut Store, content: &Content) -> Result<Pockets, LedgerError> {
    let mut empty = |key| store.create(content.catalog().kind(key)?, |_, _| Ok(()));
    let pockets = Pockets {
        pack: empty(PACK)?,
        cursor: empty(SINGLE)?,
        grid: empty(GRID)?,
    };
    store.transact(|it| {
        content
            .starter
            .iter()
            .try_for_each(|&(slot, Stack { item, count })| {
                it.mint(pockets.cursor, item, count.get().into())?;
                it.swap(pockets.cursor.slot(0), pockets.pack.slot(slot))
            })
    })?;
    Ok(pockets)
}

/// Returns what is on the cursor and in the grid to the pack. What does not fit stays.
fn tidy(store: &mut Store, pockets: Pockets) {
    for from in [pockets.cursor, pockets.grid] {
        store.transact(|it| it.pour(from, pockets.pack)).ok();
    }
}

/// Leaves the inventory screen. What does not fit in the pack falls at the player's feet.
pub(super) fn close(
    belongings: &mut Belongings,
    walker: &Walker,
    world: &VoxelWorld,
    litter: &mut Litter,
) {
    let pockets = belongings.pockets;
    belongings.opened = None;
    tidy(&mut litter.store, pockets);
    if walker.can_step(world) {
        for container in [pockets.cursor, pockets.grid] {
            litter.scatter(container, (walker.feet + Vec3::Y).floor().as_ivec3());
        }
    }
}

/// A client that rejoins knows nothing, and counts its clicks from 0.
fn start_afresh(
    joined: On<Insert, Connection>,
    mut players: Query<&mut Belongings>,
    mut store: ResMut<Store>,
) {
    if let Ok(mut it) = players.get_mut(joined.entity) {
        (it.opened, it.clicks, it.sent) = (None, 0, Vec::new());
        tidy(&mut store, it.pockets);
    }
}

fn put_away(
    gone: On<Remove, Belongings>,
    players: Query<(&Player, &Mode, &Belongings)>,
    mut store: ResMut<Store>,
    mut save: ResMut<WorldSave>,
) {
    if let Ok((player, &mode, &Belongings { pockets, .. })) = players.get(gone.entity) {
        remember(&mut save, &store, player, mode, pockets);
        pockets
            .all()
            .into_iter()
            .for_each(|it| drop(store.unload(it)));
    }
}

/// Closes a block entity for those from whom it has been taken, or who have been taken from it.
fn close_lost(
    players: Query<(Entity, &Walker, &mut Belongings)>,
    judge: EditJudge,
    mut litter: Litter,
) {
    for (player, walker, mut belongings) in players {
        let is_lost = |it: Opened| {
            litter.store.slots(it.container).is_none() || !judge.reaches(player, it.position)
        };
        if belongings.opened.is_some_and(is_lost) {
            close(&mut belongings, walker, &judge.world, &mut litter);
        }
    }
}

fn file_and_send(
    players: Query<(Entity, &Player, Ref<Mode>, &mut Belongings)>,
    store: Res<Store>,
    mut save: ResMut<WorldSave>,
    mut to: ToPlayers,
) {
    let has_changed = |it: &ContainerId| store.changed.contains(it);
    for (entity, player, mode, mut belongings) in players {
        let Belongings {
            pockets,
            opened,
            clicks,
            ..
        } = *belongings;
        if mode.is_changed() || pockets.all().iter().any(has_changed) {
            remember(&mut save, &store, player, *mode, pockets);
        } else if !belongings.is_changed() && !belongings.in_reach().any(|it| has_changed(&it)) {
            continue;
        }
        let now: Vec<_> = belongings.in_reach().collect();
        let before = &mut belongings.bypass_change_detection().sent;
        let lost = before
            .iter()
            .filter(|it| !now.contains(it))
            .map(|&it| (it, None));
        let fresh = now
            .iter()
            .filter(|it| has_changed(it) || !before.contains(it));
        let containers = lost
            .chain(fresh.map(|&it| (it, store.contents(it))))
            .collect();
        *before = now;
        to.send(
            entity,
            &BelongingsNews {
                pockets,
                mode: *mode,
                opened,
                clicks,
                containers,
            },
        );
    }
}
