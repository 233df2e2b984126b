//! Keeps what players changed: edited sections and a game's own records, in memory until they are
//! safely on disk.

mod codec;
mod error;
mod file;
mod store;

use std::{
    collections::BTreeMap,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{commands::CallId, prelude::*};

pub use error::SaveError;
pub(crate) use store::{Origin, Store};

use crate::{Blocks, Column, ColumnMap, ColumnPos, Section, VoxelWorld, coords::set_bits};

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new("save", "Writes every edit to disk");
    app.add_settings::<SaveSettings>("voxel.save")
        .add_command(spec, save_command)
        .add_systems(Last, autosave);
}

/// The settings `voxel.save`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct SaveSettings {
    /// The time between saves, while there is something to save.
    #[reflect(@Limits(0.1, 10.0), @Unit("s"))]
    pub interval: f32,
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self { interval: 5.0 }
    }
}

/// Shared, as a server sets a record for each player in each tick.
type Records = HashMap<Arc<str>, Arc<[u8]>>;

/// What one transaction writes.
#[derive(Default, Clone)]
struct Batch {
    sections: ColumnMap<BTreeMap<u8, Section>>,
    /// What the ids in `sections` stand for, since paints are added as the game runs.
    blocks: Option<Blocks>,
    records: Records,
}

impl Batch {
    fn is_empty(&self) -> bool {
        self.sections.is_empty() && self.records.is_empty()
    }

    fn overlay(&mut self, newer: Self) {
        for (column, sections) in newer.sections {
            self.sections.entry(column).or_default().extend(sections);
        }
        self.blocks = newer.blocks.or(self.blocks.take());
        self.records.extend(newer.records);
    }
}

struct Writing {
    batch: Arc<Batch>,
    thread: JoinHandle<Result<(), SaveError>>,
}

/// Names one save, for [`WorldSave::outcome`].
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SaveTicket(u64);

/// The edits to a generated world. With [`saved_in`](crate::VoxelPlugin::saved_in) they are written
/// on another thread every few seconds, and when the app exits.
#[derive(Resource)]
pub struct WorldSave {
    store: Option<Arc<Store>>,
    records: Records,
    /// Records set in this frame. They wait for its edits, lest a panic save one without the other.
    staged: Vec<(Arc<str>, Arc<[u8]>)>,
    unsaved: Batch,
    writing: Option<Writing>,
    /// The newest save that was asked for, that began, and that ended, with how it ended.
    requested: SaveTicket,
    begun: SaveTicket,
    ended: (SaveTicket, Result<(), SaveError>),
    /// The save that each waiting command asked for.
    calls: HashMap<CallId, SaveTicket>,
}

impl WorldSave {
    pub(crate) fn new(store: Option<Arc<Store>>) -> Self {
        Self {
            records: store.as_ref().map(|it| it.records()).unwrap_or_default(),
            store,
            staged: default(),
            unsaved: default(),
            writing: None,
            requested: default(),
            begun: default(),
            ended: (default(), Ok(())),
            calls: default(),
        }
    }

    /// Whether the world has a folder on disk.
    pub fn is_on_disk(&self) -> bool {
        self.store.is_some()
    }

    /// What the game stored under `name`.
    pub fn record(&self, name: &str) -> Option<&[u8]> {
        self.records.get(name).map(|it| &**it)
    }

    /// Stores a small record of the game's own, in the same transaction as the frame's edits.
    pub fn set_record(&mut self, name: &str, value: Vec<u8>) {
        let known = self.records.get_key_value(name);
        if known.is_none_or(|it| **it.1 != *value) {
            let record = (
                known.map_or_else(|| name.into(), |it| it.0.clone()),
                Arc::from(value),
            );
            self.staged.push(record.clone());
            self.records.insert(record.0, record.1);
        }
    }

    /// Asks for everything up to the end of this frame to be saved.
    pub fn request(&mut self) -> SaveTicket {
        self.requested = SaveTicket(self.begun.0 + 1);
        self.requested
    }

    /// How a save ended, once it has. After a failure the edits are kept for the next attempt.
    pub fn outcome(&self, ticket: SaveTicket) -> Option<Result<(), SaveError>> {
        if self.store.is_none() {
            return Some(Err(SaveError::NotOnDisk));
        }
        (self.ended.0 >= ticket).then(|| self.ended.1.clone())
    }

    /// For a command's handler: asks for a save on the first call, and gives its outcome on the last.
    pub fn save_for(&mut self, call: CallId) -> Option<Result<(), SaveError>> {
        let ticket = self.calls.remove(&call).unwrap_or_else(|| self.request());
        let outcome = self.outcome(ticket);
        if outcome.is_none() {
            self.calls.insert(call, ticket);
        }
        outcome
    }

    /// Takes a copy of the sections edited since the last call.
    pub(crate) fn absorb(&mut self, world: &mut VoxelWorld) {
        for (position, heights) in world.take_edited() {
            if let Some(column) = world.column(position) {
                let edited = set_bits(heights).map(|y| (y as u8, column.sections()[y].clone()));
                self.unsaved
                    .sections
                    .entry(position)
                    .or_default()
                    .extend(edited);
                self.unsaved.blocks = Some(world.blocks().clone());
            }
        }
    }

    /// Those of `columns` that differ from what the generator draws.
    pub(crate) fn edited_among(&self, columns: impl Iterator<Item = ColumnPos>) -> Vec<ColumnPos> {
        let stored = self.store.as_ref().map(|it| it.edited());
        let batches = self
            .writing
            .iter()
            .map(|it| &*it.batch)
            .chain([&self.unsaved]);
        let is_edited = |position: &ColumnPos| {
            stored.as_ref().is_some_and(|it| it.contains(position))
                || batches.clone().any(|it| it.sections.contains_key(position))
        };
        columns.filter(is_edited).collect()
    }

    /// A function that puts an unloaded column's edits back into its generated terrain.
    pub(crate) fn restorer(
        &self,
        position: ColumnPos,
    ) -> impl FnOnce(Column) -> Result<Column, SaveError> + use<> {
        let store = self.store.clone();
        let batches = self
            .writing
            .iter()
            .map(|it| &*it.batch)
            .chain([&self.unsaved]);
        let recent = batches.filter_map(|batch| batch.sections.get(&position));
        let recent: Vec<_> = recent.flat_map(Clone::clone).collect();
        move |mut column| {
            let stored = store.map(|store| store.sections(position)).transpose()?;
            for (y, section) in stored.into_iter().flatten().chain(recent) {
                column.sections_mut()[usize::from(y)] = section;
            }
            Ok(column)
        }
    }

    fn begin(&mut self) {
        let Some(store) = self.store.clone() else {
            return;
        };
        self.begun.0 += 1;
        let batch = Arc::new(std::mem::take(&mut self.unsaved));
        let theirs = batch.clone();
        let thread = thread::spawn(move || store.commit(&theirs));
        self.writing = Some(Writing { batch, thread });
    }

    /// Waits for the save that is being written, if there is one.
    fn end(&mut self) {
        let Some(Writing { batch, thread }) = self.writing.take() else {
            return;
        };
        let result = thread.join().unwrap_or(Err(SaveError::Interrupted));
        if result.is_err() {
            let newer = std::mem::replace(&mut self.unsaved, Arc::unwrap_or_clone(batch));
            self.unsaved.overlay(newer);
        }
        match (&self.ended.1, &result) {
            (Ok(()), Err(error)) => error!("{error}"),
            (Err(_), Ok(())) => info!("saving works again, and no edit was lost"),
            _ => {}
        }
        self.ended = (self.begun, result);
    }

    /// Saves everything and waits for it. Returns whether all is on disk.
    fn flush(&mut self) -> bool {
        self.end();
        if !self.unsaved.is_empty() {
            self.begin();
            self.end();
        }
        self.store.is_none() || self.unsaved.is_empty()
    }
}

// Covers an exit that `autosave` never saw, such as a panic elsewhere.
impl Drop for WorldSave {
    fn drop(&mut self) {
        self.flush();
        if let Some(store) = &self.store {
            store.close();
        }
    }
}

pub(crate) fn autosave(
    mut save: ResMut<WorldSave>,
    mut world: ResMut<VoxelWorld>,
    settings: Res<SaveSettings>,
    time: Res<Time<Real>>,
    mut exits: ResMut<Messages<AppExit>>,
    mut last_begun: Local<Duration>,
) {
    save.absorb(world.bypass_change_detection());
    let staged = std::mem::take(&mut save.staged);
    save.unsaved.records.extend(staged);
    if !exits.is_empty() {
        if !save.flush() {
            error!("the edits since the last successful save are lost");
            exits.write(AppExit::error());
        }
        return;
    }
    if save
        .writing
        .as_ref()
        .is_some_and(|it| it.thread.is_finished())
    {
        save.end();
    }
    let waited = (time.elapsed() - *last_begun).as_secs_f32();
    let due = waited >= settings.interval && !save.unsaved.is_empty();
    if save.writing.is_none() && (due || save.requested > save.begun) {
        *last_begun = time.elapsed();
        save.begin();
    }
}

fn save_command(In(call): In<Call<()>>, mut save: ResMut<WorldSave>) -> CommandResult {
    let Some(outcome) = save.save_for(call.id) else {
        return Ok(Reply::Later);
    };
    outcome?;
    Ok(Reply::done("saved"))
}
