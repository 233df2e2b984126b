//! Liquids flow, in waves, from wherever an edit has disturbed them.

mod rule;
mod shores;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{
    BlockId, ColumnPos, VoxelSystems, VoxelWorld, WorldSave, save::autosave, world::Disturbed,
};

/// The save's list of the cells that are still to be looked at.
const RECORD: &str = "voxel.flow/1";

/// Lets the blocks that have `flows` flow. Add it where the world is decided: to a server, or to a
/// game without a network. Its edits are saved and sent like any others.
pub struct VoxelFlowPlugin;

impl Plugin for VoxelFlowPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin)
            .add_settings::<FlowSettings>("voxel.flow")
            .add_message::<WashedAway>()
            .init_resource::<Pending>()
            .add_systems(PreStartup, resume)
            .add_systems(FixedUpdate, flow.in_set(VoxelSystems::Flow))
            .add_systems(Last, remember.before(autosave));
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<VoxelWorld>(),
            "`VoxelFlowPlugin` needs a `VoxelPlugin`"
        );
    }
}

/// The settings `voxel.flow`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct FlowSettings {
    /// The time that a liquid takes to advance one cell.
    #[reflect(@Limits(0.0, 10.0), @Unit("s"))]
    pub interval: f32,
    /// The most cells that are looked at in one tick. A greater flood moves more slowly.
    #[reflect(@Limits(1.0, 65_536.0), @Unit("cells"))]
    pub cells_per_tick: u32,
}

impl Default for FlowSettings {
    fn default() -> Self {
        Self {
            interval: 0.25,
            cells_per_tick: 256,
        }
    }
}

/// A liquid has run into a block that does not collide, such as a plant or a torch. A block of
/// several cells is reported once.
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub struct WashedAway {
    /// Where it was.
    pub position: IVec3,
    /// The state that it was in.
    pub block: BlockId,
}

/// Ordered, so that a flood takes the same course on every run.
type Cells = BTreeSet<[i32; 3]>;

/// The cells that may have to change.
#[derive(Resource, Default)]
struct Pending {
    this_wave: Cells,
    next_wave: Cells,
    /// By the unloaded column that they are in or beside.
    waiting: BTreeMap<ColumnPos, Cells>,
    since_wave: Duration,
    is_saved: bool,
}

impl Pending {
    fn note_edits(&mut self, world: &mut VoxelWorld) {
        let Disturbed { cells, sections } = world.take_disturbed();
        let shores = (sections.iter()).flat_map(|(at, changed)| shores::among(world, *at, changed));
        for changed in cells.into_iter().chain(shores) {
            for cell in rule::cells_affected(world, changed) {
                self.next_wave.insert(cell.into());
                self.is_saved = false;
            }
        }
    }

    fn start_wave(&mut self, world: &VoxelWorld) {
        self.since_wave = Duration::ZERO;
        self.this_wave = std::mem::take(&mut self.next_wave);
        let loaded = (self.waiting).extract_if(.., |&column, _| world.column(column).is_some());
        self.this_wave.extend(loaded.flat_map(|(_, cells)| cells));
    }

    /// Decides up to `limit` cells, all from the world as it is now.
    fn decide(&mut self, world: &VoxelWorld, limit: u32) -> Vec<(IVec3, BlockId)> {
        let mut changes = Vec::new();
        for cell in std::iter::from_fn(|| self.this_wave.pop_first()).take(limit as usize) {
            self.is_saved = false;
            match rule::outcome(world, cell.into()) {
                Ok(block) => changes.extend(block.map(|block| (IVec3::from(cell), block))),
                Err(column) => _ = self.waiting.entry(column).or_default().insert(cell),
            }
        }
        changes
    }
}

fn resume(
    mut pending: ResMut<Pending>,
    mut world: ResMut<VoxelWorld>,
    save: Option<Res<WorldSave>>,
) {
    world.watch_disturbances();
    pending.is_saved = true;
    match (save.as_ref().and_then(|it| it.record(RECORD))).map(postcard::from_bytes) {
        Some(Ok(cells)) => pending.next_wave = cells,
        Some(Err(error)) => warn!("liquids stay as they were saved: `{RECORD}` is bad: {error}"),
        None => {}
    }
}

fn flow(
    mut pending: ResMut<Pending>,
    mut world: ResMut<VoxelWorld>,
    mut washed: MessageWriter<WashedAway>,
    settings: Res<FlowSettings>,
    time: Res<Time>,
) {
    pending.note_edits(world.bypass_change_detection());
    pending.since_wave += time.delta();
    if pending.this_wave.is_empty() && pending.since_wave.as_secs_f32() >= settings.interval {
        pending.start_wave(&world);
    }
    for (cell, block) in pending.decide(&world, settings.cells_per_tick.max(1)) {
        let is_washed = |it| it != BlockId::AIR && !world.blocks()[it].is_liquid();
        let mut plan = match world.block(cell).is_some_and(is_washed) {
            true => world.plan_breaking(cell),
            false => Vec::new(),
        };
        let lost = plan.iter().filter_map(|&(position, _)| {
            let block = (world.block(position)).filter(|&it| world.blocks().is_whole(it))?;
            Some(WashedAway { position, block })
        });
        let lost: Vec<_> = lost.collect();
        plan.push((cell, block));
        if world.apply_plan(&plan).is_ok() {
            washed.write_batch(lost);
        }
    }
}

/// The list is saved in one transaction with the edits, so a flood goes on after a crash.
fn remember(
    mut pending: ResMut<Pending>,
    mut world: ResMut<VoxelWorld>,
    save: Option<ResMut<WorldSave>>,
    exits: Res<Messages<AppExit>>,
    mut rest: Local<usize>,
) {
    pending.note_edits(world.bypass_change_detection());
    *rest = if exits.is_empty() {
        rest.saturating_sub(1)
    } else {
        0
    };
    if let Some(mut save) = save.filter(|it| it.is_on_disk() && !pending.is_saved && *rest == 0) {
        let lists = [&pending.this_wave, &pending.next_wave].into_iter();
        let cells: Vec<_> = lists.chain(pending.waiting.values()).flatten().collect();
        // A great flood is written less often, so that its list costs each frame the same.
        *rest = cells.len() / 1024;
        if let Ok(bytes) = postcard::to_stdvec(&cells) {
            save.set_record(RECORD, bytes);
        }
        pending.is_saved = true;
    }
}
