//! One system's memory on the GPU. `common.wgsl` says what each buffer holds.

use std::sync::Arc;

use bevy::{
    prelude::*,
    render::{
        render_resource::{Buffer, BufferDescriptor, BufferUsages},
        renderer::RenderDevice,
    },
    tasks::block_on,
};

use super::{batch::Batch, job::Job};
use crate::{
    HitReports, ParticleFault,
    plan::{MAX_TALLIES, Tally},
    solids::Solids,
    store::{JointTable, NONE},
    trails::TrailPlan,
};

pub(super) const JOINT_WORDS: u32 = 8;
pub(super) const TALLY_WORDS: u32 = size_of::<Tally>() as u32 / 4;
/// An index, what was struck, a position and a kick.
pub(super) const HIT_WORDS: u32 = 8;

/// A zeroed buffer.
pub(crate) fn allocate(device: &RenderDevice, words: u64) -> Result<Buffer, ParticleFault> {
    // Left to itself, Bevy would end the app.
    let scope = device
        .wgpu_device()
        .push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let buffer = device.create_buffer(&BufferDescriptor {
        label: Some("particles"),
        size: words.max(4) * 4,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    block_on(scope.pop()).map_or(Ok(buffer), |_| Err(ParticleFault::OutOfMemory))
}

/// Replaces `buffer` with a zeroed one if it is too small.
pub(super) fn make_room(
    buffer: &mut Buffer,
    device: &RenderDevice,
    words: u64,
) -> Result<(), ParticleFault> {
    if buffer.size() < words * 4 {
        *buffer = allocate(device, words)?;
    }
    Ok(())
}

/// The room that each part of `tables` has, in words.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rooms {
    joints: u64,
    solids: u64,
    rows: u64,
}

impl Rooms {
    /// `joints` counts the records, if the GPU needs their lists at all.
    pub fn new(capacity: u32, joints: Option<usize>, solids: &Solids, rows: usize) -> Self {
        let room = |count: usize| count.next_power_of_two() as u64;
        Self {
            joints: joints.map_or(0, |it| {
                u64::from(capacity) + room(it) * u64::from(JOINT_WORDS)
            }),
            solids: solids.words.len() as u64,
            rows: room(rows),
        }
    }

    pub fn words(self) -> u64 {
        self.joints + self.solids + self.rows
    }
}

/// What drawing reads too.
pub(crate) struct Buffers {
    pub capacity: u32,
    pub motion: Buffer,
    pub words: Buffer,
    pub looks: Buffer,
    pub tables: Buffer,
    pub trail: Buffer,
    /// The cells that `trail` holds, and the word at which they begin.
    pub trails: Option<(TrailPlan, u32)>,
    /// The joint records in `tables`.
    pub joints_sent: u32,
    rooms: Rooms,
    solids: Arc<Solids>,
}

impl Buffers {
    pub fn new(device: &RenderDevice, capacity: u32) -> Result<Self, ParticleFault> {
        Ok(Self {
            capacity,
            motion: allocate(device, u64::from(capacity) * 8)?,
            words: allocate(device, Self::words_needed(capacity))?,
            looks: allocate(device, u64::from(capacity) * 4)?,
            tables: allocate(device, 0)?,
            trail: allocate(device, 0)?,
            trails: None,
            joints_sent: 0,
            rooms: default(),
            solids: default(),
        })
    }

    pub fn hits_at(capacity: u32) -> u32 {
        capacity * 2 + MAX_TALLIES as u32 * TALLY_WORDS
    }

    pub fn counts_at(capacity: u32) -> u32 {
        (Self::hits_at(capacity) + 1 + HitReports::MAX * HIT_WORDS).next_multiple_of(4)
    }

    pub fn words_needed(capacity: u32) -> u64 {
        (Self::counts_at(capacity) + Job::padded_cells(Job::max_cells(capacity))).into()
    }

    /// A job for `count` slots that knows where everything is.
    pub(super) fn job(&self, count: u32) -> Job {
        let mut job = Job::new(count, self.capacity);
        job.counts_at = Self::counts_at(self.capacity);
        (job.solids_at, job.rows_at) = (
            self.rooms.joints as u32,
            (self.rooms.joints + self.rooms.solids) as u32,
        );
        job.set_solids(&self.solids);
        if let Some((trails, at)) = &self.trails {
            job.set_trails(trails);
            job.trail_at = *at;
        }
        job
    }

    /// Starts with blank cells if their number has changed.
    pub fn set_trails(
        &mut self,
        device: &RenderDevice,
        trails: Option<TrailPlan>,
    ) -> Result<(), ParticleFault> {
        let mut at = self.trails.map_or(0, |it| it.1);
        if self.trails.map(|it| it.0.cells) != trails.map(|it| it.cells) {
            (self.trail, at) = (
                allocate(device, trails.map_or(0, |it| it.len() as u64 * 2))?,
                0,
            );
        }
        self.trails = trails.map(|it| (it, at));
        Ok(())
    }

    /// Sends what has changed of the joints and solid cells.
    pub fn update_tables(
        &mut self,
        device: &RenderDevice,
        batch: &mut Batch,
        rooms: Rooms,
        joints: &mut JointTable,
        solids: &Arc<Solids>,
    ) -> Result<(), ParticleFault> {
        let is_new = rooms != self.rooms;
        if is_new {
            (self.tables, self.rooms) = (allocate(device, rooms.words())?, rooms);
        }
        if is_new || !Arc::ptr_eq(solids, &self.solids) {
            batch.write(&self.tables, rooms.joints as u32, &solids.words);
            self.solids = solids.clone();
        }

        let (first, records) = (
            std::mem::take(&mut joints.changed_first),
            std::mem::take(&mut joints.changed_records),
        );
        self.joints_sent = joints.records.len() as u32;
        if rooms.joints == 0 {
            return Ok(());
        }
        if is_new || first.len() + records.len() >= JointTable::MANY_CHANGES {
            let mut first = joints.first.clone();
            first.resize(self.capacity as usize, NONE);
            batch.write(&self.tables, 0, &first);
            batch.write(&self.tables, self.capacity, &joints.records);
            return Ok(());
        }
        for index in first.into_iter().filter(|&it| it < self.capacity) {
            batch.write(&self.tables, index, &[joints.first[index as usize]]);
        }
        for at in records {
            batch.write(
                &self.tables,
                self.capacity + at * JOINT_WORDS,
                &[joints.records[at as usize]],
            );
        }
        Ok(())
    }
}
