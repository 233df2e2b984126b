//! Turns particles into a 3D texture of how full each cell is. `volume.wgsl` has the passes.

use bevy::{prelude::*, render::render_resource::Buffer};

use super::{
    Buffers, Workshop,
    batch::{Batch, Command, Part},
    buffers::make_room,
    job::Job,
};
use crate::{ParticleFault, trails::TrailPlan};

/// Each cell's weight for its two neighbours together, in each round of softening.
const SOFTNESS: f32 = 0.5;

pub(crate) struct Volume<'a> {
    /// Only the place and number of its cells matter.
    pub cells: TrailPlan,
    pub rounds: u32,
    /// How far back in time to put the particles, in seconds.
    pub lead: f32,
    pub texture: AssetId<Image>,
    pub scratch: &'a mut Buffer,
    /// Any other buffer, for a binding that is not used.
    pub unused: &'a Buffer,
}

impl Workshop<'_> {
    pub fn fill_volume(
        &mut self,
        batch: &mut Batch,
        buffers: &Buffers,
        count: u32,
        volume: Volume,
    ) -> Result<(), ParticleFault> {
        let Volume {
            cells,
            rounds,
            lead,
            texture,
            scratch,
            unused,
        } = volume;
        let (size, length) = (cells.cells, cells.len() as u32);
        let pitch = size.x.next_multiple_of(64);
        make_room(
            scratch,
            &self.device,
            (length * 2 + pitch * size.y * size.z).into(),
        )?;
        let Buffers { motion, looks, .. } = buffers;
        let (tools, bound) = (
            self.tools(),
            [unused, motion, looks, looks, looks, looks, looks, scratch],
        );
        let mut job = Job::new(count, buffers.capacity);
        job.set_trails(&cells);

        batch
            .commands
            .push(Command::Clear(Part::words(scratch, 0, length)));
        let mut run = |entry, job: &Job, values: &[f32], threads| {
            let job = batch.job(job, values);
            batch.dispatch(tools.kernel(entry), bound, job, threads);
        };
        run("splat", &job, &[lead], count);
        for axis in (0..rounds).flat_map(|_| [0.0, 1.0, 2.0]) {
            run("soften", &job, &[axis, SOFTNESS], length);
            job.trail_at = length - job.trail_at;
        }
        run("pack_volume", &job, &[], length);
        let from = Part::words(scratch, length * 2, pitch * size.y * size.z);
        batch.commands.push(Command::CopyToTexture {
            from,
            pitch,
            to: texture,
        });
        Ok(())
    }
}
