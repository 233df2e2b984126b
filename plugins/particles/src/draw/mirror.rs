//! A copy on the GPU of a system that runs on the CPU, for drawing it.

use bevy::{prelude::default, render::renderer::RenderDevice};

use crate::{
    ParticleFault, Particles,
    gpu::{self, Batch, Buffers},
    store::Look,
};

/// Sends everything, with each particle in the slot of its index. Returns the slots in use.
pub(super) fn update(
    mirror: &mut Option<Buffers>,
    device: &RenderDevice,
    batch: &mut Batch,
    particles: &mut Particles,
    draws_trails: bool,
) -> Result<u32, ParticleFault> {
    let count = (particles.records.len() as u32).min(particles.capacity());
    let rooms = |capacity, particles: &Particles| {
        gpu::Rooms::new(
            capacity,
            Some(particles.joints.records.len()),
            &default(),
            0,
        )
    };
    let most = count.next_power_of_two();
    if (u64::from(most) * 8).max(rooms(most, particles).words()) * 4 > gpu::buffer_limit(device) {
        return Err(ParticleFault::OutOfMemory);
    }
    let buffers = match mirror.take().filter(|it| it.capacity >= count) {
        Some(buffers) => mirror.insert(buffers),
        None => {
            let capacity = count.next_power_of_two().max(1024);

            let buffers = mirror.insert(Buffers::new(device, capacity)?);
            batch.write(
                &buffers.words,
                0,
                &(0..capacity).chain(0..capacity).collect::<Vec<_>>(),
            );
            buffers
        }
    };
    buffers.update_tables(
        device,
        batch,
        rooms(buffers.capacity, particles),
        &mut particles.joints,
        &default(),
    )?;
    let Some(cpu) = &particles.cpu else {
        return Ok(0);
    };

    let [mut places, mut motions] = [(); 2].map(|()| vec![[0.0_f32; 4]; count as usize]);
    for (index, motion) in cpu.motions().filter(|(index, _)| *index < count) {
        [places[index as usize], motions[index as usize]] = bytemuck::cast(motion);
    }
    let looks: Vec<Look> = particles.records[..count as usize]
        .iter()
        .map(|it| it.look)
        .collect();
    batch.write(&buffers.motion, 0, &places);
    batch.write(&buffers.motion, buffers.capacity * 4, &motions);
    batch.write(&buffers.looks, 0, &looks);

    let is_shown = draws_trails && !cpu.trail.cells.is_empty();
    buffers.set_trails(device, is_shown.then_some(cpu.trail.plan))?;
    if is_shown {
        batch.write(&buffers.trail, 0, &cpu.trail.cells);
    }
    Ok(count)
}
