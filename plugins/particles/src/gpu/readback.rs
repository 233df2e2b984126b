//! The batches that bring something back from a system on the GPU.

use super::{
    batch::{Batch, Command, Part, Route},
    buffers::{Buffers, HIT_WORDS, TALLY_WORDS, allocate},
    job::Job,
    runtime::{Runtime, Tools},
};
use crate::{
    ParticleFault, Region, Struck,
    plan::Plan,
    store::{NONE, Question},
};

/// Deaths and broken joints that are reported in one frame.
const MAX_REAPED: u64 = 1 << 14;

impl Runtime {
    /// Reads what a step's particles did to bodies and what they struck, and clears both.
    pub(super) fn read_blows(&mut self, batch: &mut Batch, plan: &Plan, epoch: u32) {
        self.steps_unheard += u32::from(!plan.needs.tallies.is_empty());
        let mut take = |first: u32, words: u32, route: Route| {
            let part = Part::words(&self.buffers.words, first, words);
            batch.commands.extend([
                Command::Read {
                    parts: vec![part.clone()],
                    route,
                },
                Command::Clear(part),
            ]);
        };
        let (tallies, struck) = (&plan.needs.tallies, &plan.needs.struck);
        if !tallies.is_empty() {
            take(
                self.capacity() * 2,
                tallies.len() as u32 * TALLY_WORDS,
                Route::Tallies(tallies.clone()),
            );
        }
        if let Some(reports) = plan.hits {
            let bodies = tallies.iter().map(|it| Struck::Body(it.0)).collect();
            let route = Route::Hits([bodies, struck.clone()], epoch);
            take(
                Buffers::hits_at(self.capacity()),
                1 + reports.most * HIT_WORDS,
                route,
            );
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
