//! Reading particles back: at once from the CPU, and by asking from either runtime.

use bevy::prelude::*;

use super::{Motion, Particles};
use crate::{Particle, ParticleId, cpu};

/// Which particles to read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Region {
    /// All.
    Everywhere,
    /// Just this one.
    One(ParticleId),
    /// Those that touch this ball, or disc.
    Ball {
        /// Its middle.
        centre: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// Those that come within `radius` of a ray, as from the pointer.
    Ray {
        /// The ray.
        ray: Ray3d,
        /// The leeway.
        radius: f32,
    },
}

impl Region {
    /// Its start, direction and radius. A ball is a ray that goes nowhere.
    pub(crate) fn beam(self) -> (Vec3, Vec3, f32) {
        match self {
            Self::Everywhere | Self::One(_) => (Vec3::ZERO, Vec3::ZERO, f32::MAX),
            Self::Ball { centre, radius } => (centre, Vec3::ZERO, radius),
            Self::Ray { ray, radius } => (ray.origin, *ray.direction, radius),
        }
    }

    /// `find.wgsl` does the same.
    fn holds(self, index: u32, motion: &Motion) -> bool {
        let (start, direction, radius) = self.beam();
        let offset = motion.position() - start;
        let gap = offset - direction * offset.dot(direction).max(0.0);
        !matches!(self, Self::One(id) if id.index != index) && gap.length() <= radius + motion.size
    }
}

/// Names one question, for [`Particles::take_answer`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ticket(pub(crate) u64);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Question {
    pub ticket: Ticket,
    pub region: Region,
    pub most: u32,
}

/// The answer to [`Particles::ask`].
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Found {
    /// By rising index.
    pub particles: Vec<(ParticleId, Particle)>,
    /// Whether there were more than were asked for.
    pub truncated: bool,
}

/// The particles of a system that runs on the CPU, as of the last step or frame.
#[derive(Clone, Copy)]
pub struct CpuParticles<'a>(&'a Particles, &'a cpu::Runtime);

impl<'a> CpuParticles<'a> {
    /// Every living particle, in no particular order.
    pub fn iter(self) -> impl Iterator<Item = (ParticleId, Particle)> + 'a {
        (self.1.motions())
            .filter_map(|(index, motion)| self.0.describe(index, &motion, self.0.epoch))
    }
}

impl Particles {
    /// Answers that nobody takes are dropped, oldest first, past this many.
    pub const MAX_ANSWERS: usize = 256;

    /// Direct access, unless the particles are on the GPU or have yet to be stepped.
    pub fn on_cpu(&self) -> Option<CpuParticles<'_>> {
        Some(CpuParticles(self, self.cpu.as_ref()?))
    }

    /// Asks for up to `most` particles of a region, as they are at the end of this frame.
    ///
    /// The CPU answers then, and the GPU a few frames later. A small `most` keeps its copy small.
    pub fn ask(&mut self, region: Region, most: u32) -> Ticket {
        let ticket = self.new_ticket();
        self.questions.push(Question {
            ticket,
            region,
            most,
        });
        ticket
    }

    /// The answer, once it has come.
    pub fn take_answer(&mut self, ticket: Ticket) -> Option<Found> {
        let at = self.answers.iter().position(|(it, _)| *it == ticket)?;
        self.answers.remove(at).map(|(_, found)| found)
    }

    pub(crate) fn new_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }

    /// Answers from what a runtime held in `epoch`. It may give more than were asked for.
    pub(crate) fn answer(
        &mut self,
        question: Question,
        epoch: u32,
        seen: impl Iterator<Item = (u32, Motion)>,
    ) {
        let Question {
            ticket,
            region,
            most,
        } = question;
        let inside = seen.filter(|(index, motion)| region.holds(*index, motion));
        let mut living = (inside
            .filter_map(|(index, motion)| self.describe(index, &motion, epoch)))
        .filter(|(id, _)| !matches!(region, Region::One(wanted) if wanted != *id));
        let mut particles: Vec<_> = living.by_ref().take(most as usize).collect();
        let truncated = living.next().is_some();
        particles.sort_unstable_by_key(|(id, _)| *id);
        if self.answers.len() == Self::MAX_ANSWERS {
            self.answers.pop_front();
        }
        self.answers.push_back((
            ticket,
            Found {
                particles,
                truncated,
            },
        ));
    }

    fn describe(&self, index: u32, motion: &Motion, epoch: u32) -> Option<(ParticleId, Particle)> {
        let record = self
            .record_as_of(index, epoch)
            .filter(|_| motion.mass != 0.0)?;
        let age = self.millis().wrapping_sub(record.look.born) as f32 / 1e3;
        let particle = Particle {
            position: motion.position(),
            velocity: motion.velocity.into(),
            size: motion.size,
            mass: motion.mass.abs(),
            colour: Srgba::from_u8_array(record.look.colour),
            pinned: motion.mass < 0.0,
            lifetime: (record.look.lifetime - age).max(f32::MIN_POSITIVE),
        };
        Some((self.id_at(index), particle))
    }
}
