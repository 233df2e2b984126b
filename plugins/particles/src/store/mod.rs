//! The game's side of a system: which particles exist, and what it has asked of them.

mod edit;
mod joints;
mod reading;
mod sizes;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::prelude::*;

pub(crate) use edit::{Edit, Look, Motion};
pub use joints::Joint;
pub(crate) use joints::{JointTable, NONE};
pub(crate) use reading::Question;
pub use reading::{CpuParticles, Found, Region, Ticket};

pub(crate) use sizes::Extents;
#[cfg(feature = "render")]
pub(crate) use sizes::MAX_GIANTS;

use self::sizes::Sizes;
use crate::{Particle, ParticleError, ParticleId, cpu, hits::Blow};

/// A size of zero marks a slot whose death is known.
const LEAST_SIZE: f32 = 1e-12;
/// Lifetimes end on a multiple of this, in seconds.
const EXPIRY_STEP: f64 = 1.0 / 256.0;

#[derive(Default, Clone, Copy)]
pub(crate) struct Record {
    pub look: Look,
    size: f32,
    generation: u32,
    is_alive: bool,
    /// The first epoch in which a runtime has this particle.
    since: u32,
    /// Its place among the edits, plus one.
    edit: u32,
}

/// The particles of a [`ParticleSystem`](crate::ParticleSystem). Changes reach them before the next
/// step, or by the end of the frame.
#[derive(Component)]
pub struct Particles {
    /// Tells it from one that it replaced.
    #[cfg_attr(
        not(feature = "render"),
        expect(dead_code, reason = "the CPU runtime goes with it")
    )]
    pub(crate) serial: u64,
    capacity: u32,
    pub(crate) records: Vec<Record>,
    free: Vec<u32>,
    edits: Vec<Edit>,
    /// Counts the times that edits were handed over, which dates what a runtime reports.
    pub(crate) epoch: u32,
    /// Seconds simulated.
    pub(crate) clock: f64,
    expiries: BTreeMap<u64, Vec<ParticleId>>,
    sizes: Sizes,
    pub(crate) joints: JointTable,
    pub(crate) broken: Vec<[ParticleId; 2]>,
    pub(crate) hits: Vec<(ParticleId, Blow)>,
    pub(crate) questions: Vec<Question>,
    answers: VecDeque<(Ticket, Found)>,
    tickets: u64,
    pub(crate) cpu: Option<cpu::Runtime>,
}

impl Default for Particles {
    fn default() -> Self {
        Self::with_capacity(100_000)
    }
}

impl Particles {
    /// The greatest capacity.
    pub const MAX_CAPACITY: u32 = 1 << 27;

    /// No particles, and room for `capacity`. The default is 100,000. A GPU sets that room aside.
    pub fn with_capacity(capacity: u32) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            serial: MADE.fetch_add(1, Ordering::Relaxed),
            capacity: capacity.clamp(1, Self::MAX_CAPACITY),
            records: Vec::new(),
            free: Vec::new(),
            edits: Vec::new(),
            epoch: 0,
            clock: 0.0,
            expiries: default(),
            sizes: Sizes::new(f32::INFINITY),
            joints: default(),
            broken: Vec::new(),
            hits: Vec::new(),
            questions: Vec::new(),
            answers: default(),
            tickets: 0,
            cpu: None,
        }
    }

    /// How many there can be.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// Changes the capacity, and removes the particles whose index is past it.
    pub fn set_capacity(&mut self, capacity: u32) {
        self.capacity = capacity.clamp(1, Self::MAX_CAPACITY);
        for index in self.capacity..self.records.len() as u32 {
            self.remove(self.id_at(index));
        }
        // Free indices are taken from the end.
        let unused = (0..self.records.len() as u32)
            .rev()
            .filter(|&it| !self.records[it as usize].is_alive);
        self.free = unused.collect();
    }

    /// How many are alive. Those that a force kills on the GPU count for a few frames more.
    pub fn len(&self) -> u32 {
        (self.records.len() - self.free.len()) as u32
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether that particle is alive.
    pub fn contains(&self, id: ParticleId) -> bool {
        (self.records.get(id.index as usize))
            .is_some_and(|it| it.is_alive && it.generation == id.generation)
    }

    /// The living particles, by rising index.
    pub fn ids(&self) -> impl Iterator<Item = ParticleId> {
        (0..self.records.len() as u32)
            .map(|it| self.id_at(it))
            .filter(|&it| self.contains(it))
    }

    /// Adds a particle, in a dead one's place if there is one.
    pub fn add(&mut self, particle: Particle) -> Result<ParticleId, ParticleError> {
        particle.check()?;
        let capacity = self.capacity;
        // After the capacity was lowered, the indices past it lie first among the free ones.
        let index = match self.free.pop_if(|it| *it < capacity) {
            Some(index) => index,
            None if self.records.len() as u32 >= capacity => {
                return Err(ParticleError::Full(capacity));
            }
            None => {
                self.records.push(default());
                self.records.len() as u32 - 1
            }
        };
        let look = Look {
            colour: particle.colour.to_u8_array(),
            born: self.millis(),
            lifetime: particle.lifetime,
            padding: 0,
        };
        let (size, record) = (
            particle.size.max(LEAST_SIZE),
            &mut self.records[index as usize],
        );
        *record = Record {
            look,
            size,
            is_alive: true,
            since: self.epoch + 1,
            ..*record
        };
        self.sizes.add(index, size);
        self.write(index, Edit::WHOLE, motion_of(&particle));

        let id = self.id_at(index);
        if particle.lifetime.is_finite() {
            let end = (self.clock + f64::from(particle.lifetime)) / EXPIRY_STEP;
            self.expiries.entry(end.ceil() as u64).or_default().push(id);
        }
        Ok(id)
    }

    /// Adds each of `particles`, stopping at the first that is refused.
    pub fn add_all(
        &mut self,
        particles: impl IntoIterator<Item = Particle>,
    ) -> Result<Vec<ParticleId>, ParticleError> {
        particles.into_iter().map(|it| self.add(it)).collect()
    }

    /// Removes a particle with its joints, and returns whether it was alive.
    pub fn remove(&mut self, id: ParticleId) -> bool {
        let was_alive = self.contains(id);
        if was_alive {
            self.write(id.index, Edit::WHOLE, default());
            self.release(id.index);
        }
        was_alive
    }

    /// Removes every particle.
    pub fn clear(&mut self) {
        for index in 0..self.records.len() as u32 {
            self.remove(self.id_at(index));
        }
        self.expiries.clear();
        self.set_capacity(self.capacity);
    }

    /// Sets everything about a particle but its lifetime.
    pub fn set(&mut self, id: ParticleId, particle: Particle) -> Result<(), ParticleError> {
        let fields = Edit::POSITION | Edit::VELOCITY | Edit::SIZE | Edit::MASS | Edit::PIN;
        self.change(id, fields, particle)?;
        self.set_colour(id, particle.colour)
    }

    /// Moves a particle.
    pub fn set_position(&mut self, id: ParticleId, position: Vec3) -> Result<(), ParticleError> {
        self.change(id, Edit::POSITION, Particle::at(position))
    }

    /// Sets a particle's velocity.
    pub fn set_velocity(&mut self, id: ParticleId, velocity: Vec3) -> Result<(), ParticleError> {
        self.change(
            id,
            Edit::VELOCITY,
            Particle {
                velocity,
                ..default()
            },
        )
    }

    /// Sets a particle's mass.
    pub fn set_mass(&mut self, id: ParticleId, mass: f32) -> Result<(), ParticleError> {
        self.change(id, Edit::MASS, Particle { mass, ..default() })
    }

    /// Pins or frees a particle, which keeps its mass.
    pub fn set_pinned(&mut self, id: ParticleId, pinned: bool) -> Result<(), ParticleError> {
        self.change(
            id,
            Edit::PIN,
            Particle {
                pinned,
                ..default()
            },
        )
    }

    /// Sets a particle's colour.
    pub fn set_colour(&mut self, id: ParticleId, colour: Srgba) -> Result<(), ParticleError> {
        self.change(id, 0, default())?;
        self.records[id.index as usize].look.colour = colour.to_u8_array();
        Ok(())
    }

    fn change(
        &mut self,
        id: ParticleId,
        fields: u32,
        particle: Particle,
    ) -> Result<(), ParticleError> {
        particle.check()?;
        if !self.contains(id) {
            return Err(ParticleError::Dead);
        }
        let motion = motion_of(&particle);
        if fields & Edit::SIZE != 0 {
            let old = std::mem::replace(&mut self.records[id.index as usize].size, motion.size);
            self.sizes.remove(id.index, old);
            self.sizes.add(id.index, motion.size);
        }
        self.write(id.index, fields, motion);
        Ok(())
    }

    /// Merges into the particle's one edit, as a GPU would make two in either order.
    fn write(&mut self, index: u32, fields: u32, motion: Motion) {
        let record = &mut self.records[index as usize];
        match record.edit.checked_sub(1) {
            Some(at) => {
                let edit = &mut self.edits[at as usize];
                Edit::apply(fields, &motion, &mut edit.motion);
                edit.fields |= fields;
            }
            None => {
                self.edits.push(Edit {
                    motion,
                    index,
                    fields,
                    ..default()
                });
                record.edit = self.edits.len() as u32;
            }
        }
    }

    /// Hands the edits over, for a system that is flat unless `is_3d`.
    pub(crate) fn take_edits(&mut self, is_3d: bool) -> Vec<Edit> {
        self.epoch += u32::from(!self.edits.is_empty());
        let mut edits = std::mem::take(&mut self.edits);
        for edit in &mut edits {
            let record = &mut self.records[edit.index as usize];
            (edit.look, record.edit) = (record.look, 0);
            if !is_3d {
                (edit.motion.position[2], edit.motion.velocity[2]) = (0.0, 0.0);
            }
        }
        edits
    }

    /// Takes back the memory of [`Self::take_edits`], unless it is from a batch too large to keep.
    pub(crate) fn reuse(&mut self, mut edits: Vec<Edit>) {
        if self.edits.is_empty() && edits.capacity() <= 1 << 17 {
            edits.clear();
            self.edits = edits;
        }
    }

    /// Puts what a runtime held in `epoch` under the waiting edits, for a new runtime to start from.
    pub(crate) fn restore(&mut self, epoch: u32, held: impl Iterator<Item = (u32, Motion)>) {
        for (index, mut motion) in held {
            let Some(record) = self.record_as_of(index, epoch) else {
                continue;
            };
            if let Some(edit) = record
                .edit
                .checked_sub(1)
                .map(|at| &self.edits[at as usize])
            {
                Edit::apply(edit.fields, &edit.motion, &mut motion);
            }
            self.write(index, Edit::WHOLE, motion);
            if motion.mass == 0.0 {
                self.release(index);
            }
        }
    }

    /// Takes a runtime's word that a force killed the particle that it had at `index` in `epoch`.
    pub(crate) fn note_death(&mut self, index: u32, epoch: u32) {
        if self.record_as_of(index, epoch).is_some() {
            self.release(index);
        }
    }

    pub(crate) fn record_as_of(&self, index: u32, epoch: u32) -> Option<&Record> {
        (self.records.get(index as usize)).filter(|it| it.is_alive && it.since <= epoch)
    }

    fn release(&mut self, index: u32) {
        self.joints.remove_all_of(index);
        let record = &mut self.records[index as usize];
        self.sizes.remove(index, record.size);
        (record.is_alive, record.generation) = (false, record.generation.wrapping_add(1));
        self.free.push(index);
    }

    /// Moves the clock on, and removes the particles whose time is up.
    pub(crate) fn age(&mut self, seconds: f32) {
        self.expire_within(seconds);
        self.clock += f64::from(seconds);
    }

    /// Removes the particles that have no more than this to live.
    pub(crate) fn expire_within(&mut self, seconds: f32) {
        let now = ((self.clock + f64::from(seconds)) / EXPIRY_STEP) as u64;
        while let Some(due) = self.expiries.first_entry().filter(|it| *it.key() <= now) {
            for id in due.remove() {
                self.remove(id);
            }
        }
    }

    pub(crate) fn millis(&self) -> u32 {
        (self.clock * 1e3) as u64 as u32
    }

    pub(crate) fn id_at(&self, index: u32) -> ParticleId {
        let generation = self.records[index as usize].generation;
        ParticleId { index, generation }
    }

    /// As of the last [`Self::remeasure`].
    pub(crate) fn extents(&self) -> Extents {
        self.sizes.extents(self.joints.longest.value)
    }

    pub(crate) fn remeasure(&mut self) {
        let living = (0..).zip(&self.records).filter(|(_, it)| it.is_alive);
        self.sizes
            .remeasure(living.map(|(index, it)| (index, it.size)));
        self.joints.remeasure();
    }
}

fn motion_of(particle: &Particle) -> Motion {
    Motion {
        position: particle.position.into(),
        mass: if particle.pinned {
            -particle.mass
        } else {
            particle.mass
        },
        velocity: particle.velocity.into(),
        size: particle.size.max(LEAST_SIZE),
    }
}
