//! The batches that bring something back from a system on the GPU.

use bevy::prelude::*;

use super::{
    batch::{Batch, Command, Part, Route},
    buffers::{Buffers, allocate},
    job::Job,
    runtime::{Runtime, Tools},
};
use crate::{
    ParticleFault, Region,
    store::{NONE, Question},
};

/// Deaths and broken joints that are reported in one frame.
const MAX_REAPED: u64 = 1 << 14;

impl Runtime {
    pub(super) fn read_tallies(&self, batch: &mut Batch, entities: &[Entity]) {
        if !entities.is_empty() {
            let part = Part::words(
                &self.buffers.words,
                self.capacity() * 2,
                entities.len() as u32 * 6,
            );
            batch.commands.push(Command::Read {
                parts: vec![part.clone()],
                route: Route::Tallies(entities.to_vec()),
            });
            batch.commands.push(Command::Clear(part));
        }
    }

    /// Runs a kernel that fills a report of `words`, and reads that back.
    fn report(
        &self,
        tools: &Tools,
        batch: &mut Batch,
        (entry, job, threads): (&'static str, u32, u32),
        words: u64,
        route: Route,
    ) -> Result<(), ParticleFault> {
        let (report, mut bound) = (allocate(tools.device, words + 1)?, self.bound(true));
        bound[7] = &report;
        batch.dispatch(tools.kernel(entry), bound, job, threads);
        let parts = vec![Part {
            size: report.size(),
            buffer: report,
            offset: 0,
        }];
        batch.commands.push(Command::Read { parts, route });
        Ok(())
    }

    pub(super) fn reap(
        &self,
        tools: &Tools,
        batch: &mut Batch,
        joints: u32,
        epoch: u32,
    ) -> Result<(), ParticleFault> {
        let job = batch.job(
            &self.buffers.job(self.count),
            &[(joints & 0xffff) as f32, (joints >> 16) as f32],
        );
        let threads = self.count.max(joints);
        self.report(
            tools,
            batch,
            ("reap", job, threads),
            MAX_REAPED.min(u64::from(self.count + joints)) * 2,
            Route::Reaped(epoch),
        )
    }

    pub(super) fn ask(
        &self,
        tools: &Tools,
        batch: &mut Batch,
        question: Question,
        epoch: u32,
    ) -> Result<(), ParticleFault> {
        let (seed, most) = match question.region {
            Region::One(id) => (id.index, 1),
            _ => (NONE, question.most),
        };
        if most >= self.count / 2 {
            self.read_everything(batch, Route::Everything(Some(question), epoch));
            return Ok(());
        }
        let (start, direction, radius) = question.region.beam();
        let values = [
            start.extend(radius).to_array(),
            direction.extend(0.0).to_array(),
        ];
        let job = batch.job(
            &Job {
                seed,
                ..self.buffers.job(self.count)
            },
            values.as_flattened(),
        );
        // One more than was asked for shows that there were more.
        self.report(
            tools,
            batch,
            ("find", job, self.count),
            (u64::from(most) + 1) * 9,
            Route::Found(question, epoch),
        )
    }

    pub(super) fn read_everything(&self, batch: &mut Batch, route: Route) {
        // A readback cannot be empty, and a slot that was never used is dead.
        let (
            Buffers {
                motion,
                words,
                capacity,
                ..
            },
            count,
        ) = (&self.buffers, self.count.max(1));
        let parts = vec![
            Part::words(words, 0, count),
            Part::words(motion, 0, count * 4),
            Part::words(motion, capacity * 4, count * 4),
        ];
        batch.commands.push(Command::Read { parts, route });
    }
}
