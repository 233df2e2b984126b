//! Joints, as a list for each particle, so that an edit touches only its two ends.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Particles, sizes::Greatest};
use crate::{ParticleError, ParticleId};

/// The end of a list.
pub(crate) const NONE: u32 = u32::MAX;

/// Holds two particles at a distance, under the [`Joints`](crate::forces::Joints) force.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Joint {
    /// The distance. Default 0.1.
    pub length: f32,
    /// From 0 to 1, the default. At 0 it is only a line to draw.
    pub stiffness: f32,
    /// It breaks when stretched to this many times its length. Default: never.
    pub breaks_at: f32,
}

impl Default for Joint {
    fn default() -> Self {
        Self::rigid(0.1)
    }
}

impl Joint {
    /// The most joints that one particle can have.
    pub const MAX_PER_PARTICLE: usize = 256;

    /// A stiff joint that never breaks.
    pub fn rigid(length: f32) -> Self {
        Self {
            length,
            stiffness: 1.0,
            breaks_at: f32::INFINITY,
        }
    }
}

/// A joint as runtimes see it. `joints.wgsl` reads the same eight words.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct JointRecord {
    pub ends: [u32; 2],
    /// The next joint of each end.
    pub next: [u32; 2],
    pub length: f32,
    pub stiffness: f32,
    pub breaks_at: f32,
    /// Counts up whenever the record is reused. Zero if there is no joint.
    pub serial: u32,
}

impl JointRecord {
    /// Which of its ends `particle` is.
    pub fn side(&self, particle: u32) -> usize {
        usize::from(self.ends[1] == particle)
    }

    /// Its length, or zero if it is only a line or is gone.
    fn held_length(&self) -> f32 {
        if self.serial != 0 && self.stiffness > 0.0 {
            self.length
        } else {
            0.0
        }
    }

    fn joint(&self) -> Joint {
        let Self {
            length,
            stiffness,
            breaks_at,
            ..
        } = *self;
        Joint {
            length,
            stiffness,
            breaks_at,
        }
    }
}

#[derive(Default)]
pub(crate) struct JointTable {
    /// Each particle's first joint.
    pub first: Vec<u32>,
    pub records: Vec<JointRecord>,
    free: Vec<u32>,
    last_serial: u32,
    /// The length at rest of the longest that holds.
    pub longest: Greatest,
    /// What changed since a runtime last looked.
    pub changed_first: Vec<u32>,
    pub changed_records: Vec<u32>,
}

impl JointTable {
    /// With this many changes, a runtime takes the joints whole.
    pub const MANY_CHANGES: usize = 512;

    /// Each joint of `particle`, with its place.
    pub fn of(&self, particle: u32) -> impl Iterator<Item = (u32, &JointRecord)> {
        let mut at = self.first.get(particle as usize).copied().unwrap_or(NONE);
        std::iter::from_fn(move || {
            let record = self.records.get(at as usize)?;
            Some((
                std::mem::replace(&mut at, record.next[record.side(particle)]),
                record,
            ))
        })
    }

    pub fn find(&self, a: u32, b: u32) -> Option<u32> {
        let mut joints = self.of(a);
        joints
            .find(|(_, it)| it.ends[1 - it.side(a)] == b)
            .map(|(at, _)| at)
    }

    fn insert(
        &mut self,
        ends: [u32; 2],
        Joint {
            length,
            stiffness,
            breaks_at,
        }: Joint,
    ) {
        let needed = ends[0].max(ends[1]) as usize + 1;
        self.first.resize(self.first.len().max(needed), NONE);
        let at = self.free.pop().unwrap_or_else(|| {
            self.records.push(Zeroable::zeroed());
            self.records.len() as u32 - 1
        });
        let next = ends.map(|end| std::mem::replace(&mut self.first[end as usize], at));
        self.last_serial = self.last_serial % (u32::MAX >> 1) + 1;
        // Infinity times a length of zero would not be a number.
        let (breaks_at, serial) = (breaks_at.min(f32::MAX), self.last_serial);
        self.records[at as usize] = JointRecord {
            ends,
            next,
            length,
            stiffness,
            breaks_at,
            serial,
        };
        self.longest.add(self.records[at as usize].held_length());
        self.changed_first.extend(ends);
        self.changed_records.push(at);
    }

    pub fn remove(&mut self, at: u32) {
        let JointRecord { ends, next, .. } = self.records[at as usize];
        for (end, next) in ends.into_iter().zip(next) {
            let before = self.of(end).take_while(|(it, _)| *it != at).last();
            match before.map(|(before, record)| (before, record.side(end))) {
                Some((before, side)) => {
                    self.records[before as usize].next[side] = next;
                    self.changed_records.push(before);
                }
                None => {
                    self.first[end as usize] = next;
                    self.changed_first.push(end);
                }
            }
        }
        self.longest.remove(self.records[at as usize].held_length());
        self.records[at as usize].serial = 0;
        self.changed_records.push(at);
        self.free.push(at);
    }

    pub fn remeasure(&mut self) {
        if self.longest.is_lost() {
            self.longest = Greatest::default();
            let living = self.records.iter().filter(|it| it.serial != 0);
            living.for_each(|it| self.longest.add(it.held_length()));
        }
    }

    pub fn remove_all_of(&mut self, particle: u32) {
        while let Some(&at) = self.first.get(particle as usize).filter(|&&it| it != NONE) {
            self.remove(at);
        }
    }

    pub fn clear(&mut self) {
        (0..self.first.len() as u32).for_each(|it| self.remove_all_of(it));
    }
}

impl Particles {
    /// Joins two particles, replacing any joint between them.
    pub fn join(
        &mut self,
        a: ParticleId,
        b: ParticleId,
        joint: Joint,
    ) -> Result<(), ParticleError> {
        if !self.contains(a) || !self.contains(b) {
            return Err(ParticleError::Dead);
        }
        let old = self.joints.find(a.index, b.index);
        let has_room =
            |end: ParticleId| self.joints.of(end.index).count() < Joint::MAX_PER_PARTICLE;
        let checks = [
            (a != b, "needs two different particles"),
            (
                (0.0..=1e12).contains(&joint.length),
                "has a length from 0 to 1e12",
            ),
            (
                (0.0..=1.0).contains(&joint.stiffness),
                "has a stiffness from 0 to 1",
            ),
            (
                joint.breaks_at >= 1.0,
                "breaks at 1 or more times its length",
            ),
            (
                old.is_some() || has_room(a) && has_room(b),
                "would be a particle's 257th",
            ),
        ];
        if let Some((_, rule)) = checks.into_iter().find(|(fine, _)| !fine) {
            return Err(ParticleError::BadJoint(rule));
        }
        old.inspect(|&at| self.joints.remove(at));
        self.joints.insert([a.index, b.index], joint);
        Ok(())
    }

    /// Removes the joint between two particles, and returns whether there was one.
    pub fn unjoin(&mut self, a: ParticleId, b: ParticleId) -> bool {
        let at = self
            .joints
            .find(a.index, b.index)
            .filter(|_| self.contains(a) && self.contains(b));
        at.inspect(|&at| self.joints.remove(at)).is_some()
    }

    /// Removes every joint.
    pub fn clear_joints(&mut self) {
        self.joints.clear();
    }

    /// Every joint, with its ends.
    pub fn joints(&self) -> impl Iterator<Item = (ParticleId, ParticleId, Joint)> {
        let living = self.joints.records.iter().filter(|it| it.serial != 0);
        living.map(|it| (self.id_at(it.ends[0]), self.id_at(it.ends[1]), it.joint()))
    }

    /// The particles joined to this one, each with the joint.
    pub fn joints_of(&self, id: ParticleId) -> impl Iterator<Item = (ParticleId, Joint)> {
        let joints = self
            .joints
            .of(if self.contains(id) { id.index } else { NONE });
        joints.map(move |(_, it)| (self.id_at(it.ends[1 - it.side(id.index)]), it.joint()))
    }

    /// Takes a runtime's word that a joint broke, unless it has been replaced since.
    pub(crate) fn note_break(&mut self, at: u32, serial: u32) {
        if let Some(&record) = self
            .joints
            .records
            .get(at as usize)
            .filter(|it| it.serial == serial && serial != 0)
        {
            self.joints.remove(at);
            self.broken.push(record.ends.map(|it| self.id_at(it)));
        }
    }
}
