//! Makes the tiles that anchors need, from the generator and the saved edits, and keeps them true.

use std::sync::Arc;

use bevy::{
    ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*,
    tasks::futures_lite::future::yield_now,
};
use playfield_core::{AnchorPosition, prelude::*};

use super::{
    Horizon, HorizonSettings, OwnHorizon, Tile, TileId, Top, panorama::Panorama, tile::TILE_AREA,
};
use crate::{
    BlockChanged, Column, ColumnLoaded, ColumnMap, ColumnPos, ColumnSet, Generator,
    StreamingSettings, VoxelAnchor, VoxelSystems, VoxelWorld, WorldSave, jobs::Jobs,
    streaming::Loader,
};

/// Tiles on the task pool while columns are loading, which matter more.
const JOBS_WHILE_LOADING: usize = 8;

pub(crate) fn plugin(app: &mut App) {
    // An edited column is still loaded until streaming has run.
    app.init_resource::<Surveyor>().add_systems(
        PreUpdate,
        (follow_edits, follow_anchors, survey)
            .chain()
            .before(VoxelSystems::Stream),
    );
}

#[derive(Resource, Default)]
pub(crate) struct Surveyor {
    panoramas: EntityHashMap<Panorama>,
    /// How many panoramas need each tile.
    holders: HashMap<TileId, u32>,
    /// Tiles that are needed and not begun. The most urgent is last.
    wanted: Vec<TileId>,
    jobs: Jobs<Box<Tile>, TileId>,
    /// Columns that were edited after a tile's job began.
    overtaken: HashMap<TileId, ColumnMap<Column>>,
    /// Whether jobs compress their tiles too, for a server.
    pub packs: bool,
}

impl Surveyor {
    /// The tiles that an anchor needs, the most urgent first.
    #[cfg(feature = "net")]
    pub fn tiles_of(&self, anchor: Entity) -> &[TileId] {
        self.panoramas.get(&anchor).map_or(&[], |it| &it.tiles)
    }

    fn list_wanted(&mut self, horizon: &Horizon) {
        let ranked = self
            .panoramas
            .values()
            .flat_map(|it| it.tiles.iter().copied().enumerate());
        let missing =
            ranked.filter(|(_, id)| !horizon.tiles.contains_key(id) && !self.jobs.has(*id));
        let mut missing: Vec<_> = missing.collect();
        missing.sort_by_key(|it| it.0);
        self.wanted = missing.into_iter().rev().map(|it| it.1).collect();
    }
}

fn follow_edits(
    mut changes: MessageReader<BlockChanged>,
    mut loads: MessageReader<ColumnLoaded>,
    (world, save, time): (Res<VoxelWorld>, Res<WorldSave>, Res<Time<Real>>),
    (mut surveyor, mut horizon): (ResMut<Surveyor>, ResMut<Horizon>),
) {
    if surveyor.holders.is_empty() {
        changes.clear();
        loads.clear();
        return;
    }
    let mut edited: ColumnSet = changes
        .read()
        .map(|it| ColumnPos::of(it.position))
        .collect();
    edited.extend(save.edited_among(loads.read().map(|it| it.0)));
    let mut revised = HashMap::<TileId, (Tile, bool)>::new();
    for (position, column) in edited
        .into_iter()
        .filter_map(|it| Some((it, world.column(it)?)))
    {
        for level in 0..HorizonSettings::MAX_LEVELS {
            let id = TileId::holding(position.origin().xz(), level);
            if let Some(held) = horizon.tiles.get(&id) {
                let (tile, has_changed) = revised
                    .entry(id)
                    .or_insert_with(|| ((*held.tile).clone(), false));
                *has_changed |= tile.resample(id, position, column, world.blocks());
            } else if surveyor.jobs.has(id) {
                surveyor
                    .overtaken
                    .entry(id)
                    .or_default()
                    .insert(position, column.clone());
            }
        }
    }
    for (id, (tile, _)) in revised.into_iter().filter(|it| it.1.1) {
        horizon.insert(id, tile, time.elapsed());
    }
}

fn follow_anchors(
    anchors: Query<(Entity, AnchorPosition, Option<&OwnHorizon>), With<VoxelAnchor>>,
    (world, settings): (Res<VoxelWorld>, Res<HorizonSettings>),
    (surveyor, mut horizon): (ResMut<Surveyor>, ResMut<Horizon>),
) {
    let surveyor = surveyor.into_inner();
    let (mut released, mut has_moved) = (Vec::new(), false);
    for (entity, position, own) in &anchors {
        let panorama = surveyor.panoramas.entry(entity).or_default();
        let spot = world.cell_at(position.get()).xz();
        if let Some(before) = panorama.move_to(spot, own.map_or(*settings, |it| it.0)) {
            has_moved |= before != panorama.tiles;
            released.extend(before);
            for &id in &panorama.tiles {
                *surveyor.holders.entry(id).or_default() += 1;
            }
        }
    }
    for (_, gone) in surveyor
        .panoramas
        .extract_if(|&entity, _| !anchors.contains(entity))
    {
        has_moved |= !gone.tiles.is_empty();
        released.extend(gone.tiles);
    }
    for id in released {
        let holders = surveyor.holders.entry(id).or_insert(1);
        *holders -= 1;
        if *holders == 0 {
            surveyor.holders.remove(&id);
            surveyor.overtaken.remove(&id);
            surveyor.jobs.cancel(id);
            horizon.remove(id);
        }
    }
    if has_moved {
        surveyor.list_wanted(&horizon);
        // A server's feed looks again when this changes.
        horizon.epoch += 1;
    }
}

fn survey(
    (world, save, loader): (Res<VoxelWorld>, Res<WorldSave>, Res<Loader>),
    (settings, time): (Res<StreamingSettings>, Res<Time<Real>>),
    (surveyor, mut horizon): (ResMut<Surveyor>, ResMut<Horizon>),
    mut loading: MessageWriter<StillLoading>,
) {
    let surveyor = surveyor.into_inner();
    for (id, mut tile) in surveyor.jobs.take_finished() {
        for (position, column) in surveyor.overtaken.remove(&id).unwrap_or_default() {
            tile.resample(id, position, &column, world.blocks());
        }
        horizon.insert(id, *tile, time.elapsed());
    }
    let limit = match loader.is_busy() {
        true => settings.job_limit().min(JOBS_WHILE_LOADING),
        false => settings.job_limit(),
    };
    while surveyor.jobs.running() < limit
        && let Some(id) = surveyor.wanted.pop()
    {
        if !horizon.tiles.contains_key(&id) && !surveyor.jobs.has(id) {
            surveyor.jobs.spawn(
                id,
                job(id, loader.generator(), &world, &save, surveyor.packs),
            );
        }
    }
    if surveyor.jobs.running() > 0 {
        loading.write(StillLoading("horizon"));
    }
}

fn job(
    id: TileId,
    generator: Arc<dyn Generator>,
    world: &VoxelWorld,
    save: &WorldSave,
    #[cfg_attr(
        not(feature = "net"),
        expect(unused_variables, reason = "only a server packs")
    )]
    packs: bool,
) -> impl Future<Output = Box<Tile>> + use<> {
    let (blocks, height) = (world.blocks().clone(), world.height());
    let edited = save.edited_among(id.columns()).into_iter();
    let mut restorers: ColumnMap<_> = edited.map(|it| (it, save.restorer(it))).collect();
    async move {
        let mut tops = Box::new([Top::default(); TILE_AREA]);
        let mut to_draw = Vec::new();
        for position in id.columns().filter(|it| it.is_in_world()) {
            let estimate = |cell: usize| {
                let top = generator.top_at(id.spot_of(cell), height);
                top.filter(|it| blocks.get(it.block).and(blocks.get(it.liquid)).is_some())
                    .map(|top| tops[cell] = top)
                    .is_some()
            };
            if restorers.contains_key(&position) || !id.cells_in(position).all(estimate) {
                to_draw.push(position);
            }
        }
        let mut tile = Box::new(Tile::new(*tops));
        for position in to_draw {
            let mut column = generator.column(position, height);
            if let Some(restore) = restorers.remove(&position) {
                // Streaming reports a save that cannot be read, when someone goes there.
                column = restore(column.clone()).unwrap_or(column);
            }
            tile.resample(id, position, &column, &blocks);
            yield_now().await;
        }
        #[cfg(feature = "net")]
        if packs {
            tile.packed();
        }
        tile
    }
}
