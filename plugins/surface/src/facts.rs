//! The buffer that every surface binds. `shaders/facts.wgsl` reads it.

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    prelude::*,
    render::storage::ShaderBuffer,
};
use bytemuck::{Pod, Zeroable};
use playfield_core::{ObstacleTile, prelude::*};

use crate::{BufferWrites, SurfaceHooks};

/// Holds `playfield_surface::facts`, for a pass of your own to bind at 100.
pub const FACTS: Handle<ShaderBuffer> = uuid_handle!("5d0a2c1e-83b7-4b62-9a5f-6e1f0c7d44a3");

/// Entries in the hash table of obstacle tiles, each of four words: X, Z, the word at which the
/// tile starts (0 if the entry is free), and the Y of its lowest layer.
const SLOTS: usize = 4096;
/// Words for the table and the tiles: enough for some 2,000 tiles of the built-in terrain.
const OBSTACLE_WORDS: usize = 2 << 20;

pub(crate) const VECTORS: usize = 1 << 14;
pub(crate) const WORDS: usize = 1 << 21;
/// Where each part begins, in bytes.
pub(crate) const VECTORS_AT: usize = size_of::<Header>();
pub(crate) const WORDS_AT: usize = VECTORS_AT + VECTORS * 16;
const OBSTACLES_AT: usize = WORDS_AT + WORDS * 4;

pub(crate) fn plugin(app: &mut App) {
    let size = OBSTACLES_AT + OBSTACLE_WORDS * 4;
    let buffer = ShaderBuffer::with_size(size, RenderAssetUsages::RENDER_WORLD);
    let mut buffers = app.world_mut().resource_mut::<Assets<ShaderBuffer>>();
    buffers
        .insert(&FACTS, buffer)
        .expect("an asset can always be put under a UUID");
    let obstacles = write_obstacles.run_if(resource_changed::<Obstacles>);
    app.add_systems(Last, (write_header, obstacles));
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    to_sun: [f32; 3],
    wetness: f32,
    wind: [f32; 3],
    snow: f32,
    time: f32,
    previous_time: f32,
    rain: f32,
    puddles: f32,
    parameters: [[f32; 16]; SurfaceHooks::MAX],
}

fn write_header(
    ambience: Res<Ambience>,
    hooks: Res<SurfaceHooks>,
    time: Res<Time>,
    mut writes: ResMut<BufferWrites>,
) {
    let mut header = Header {
        to_sun: ambience.to_sun().to_array(),
        wetness: ambience.wetness,
        wind: ambience.wind.to_array(),
        snow: ambience.snow,
        rain: ambience.rain,
        puddles: ambience.puddles,
        time: time.elapsed_secs_wrapped(),
        previous_time: time.elapsed_secs_wrapped() - time.delta_secs(),
        ..Zeroable::zeroed()
    };
    for (slot, hook) in header.parameters.iter_mut().zip(hooks.iter()) {
        *slot = hook.parameters.to_cols_array();
    }
    writes.write(&FACTS, 0, bytemuck::bytes_of(&header).to_vec());
}

fn push_tile(words: &mut Vec<u32>, tile: &ObstacleTile) {
    words.push(tile.layers().len() as u32);
    words.extend(tile.heights().map(f32::to_bits));
    let rows = tile.layers().as_flattened().chunks_exact(2);
    words.extend(rows.map(|rows| u32::from(rows[0]) | u32::from(rows[1]) << 16));
}

fn write_obstacles(obstacles: Res<Obstacles>, mut writes: ResMut<BufferWrites>) {
    let mut words = vec![0_u32; SLOTS * 4];
    for (count, (at, tile)) in obstacles.tiles().enumerate() {
        let (before, start) = (words.len(), words.len() + 2);
        words.extend([start as u32, tile.bottom() as u32]);
        push_tile(&mut words, tile);
        // The two words before a tile say where its true cubes are, and their lowest Y.
        if tile.is_rough() {
            words[before] = 0;
            if let Some(cubes) = obstacles.cubes_of(at) {
                (words[before], words[before + 1]) = (words.len() as u32, cubes.bottom() as u32);
                push_tile(&mut words, &cubes);
            }
        }
        // A table more than half full would make lookups slow.
        if words.len() > OBSTACLE_WORDS || count >= SLOTS / 2 {
            warn_once!("only {count} obstacle tiles fit on the GPU; hooks see the rest as open");
            words.truncate(before);
            break;
        }
        let mut slot = (at.x as u32).wrapping_add((at.y as u32).wrapping_mul(67)) as usize % SLOTS;
        while words[slot * 4 + 2] != 0 {
            slot = (slot + 1) % SLOTS;
        }
        let entry = [at.x, at.y, start as i32, tile.bottom()].map(|word| word as u32);
        words[slot * 4..][..4].copy_from_slice(&entry);
    }
    writes.write(
        &FACTS,
        OBSTACLES_AT as u64,
        bytemuck::cast_slice(&words).to_vec(),
    );
}
