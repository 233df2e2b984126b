//! `bevy_voxel_world`, given our generator. It draws no plants, and its water and leaves are opaque.

use std::{
    array::from_fn,
    sync::{Arc, Mutex, OnceLock},
};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_voxel_world::prelude::{
    Chunk, ChunkDespawnStrategy, ChunkSpawnStrategy, ChunkWillSpawn, TextureIndexMapperFn,
    VoxelLookupDelegate, VoxelWorldCamera, VoxelWorldConfig, VoxelWorldPlugin, WorldVoxel,
};
use playfield::{
    prelude::*,
    voxel::{Column, RecipeTerrain, Shape},
};

use super::{Figures, PEER, RADIUS, stream, sunlit, time_frames};
use crate::stage::Stage;

const CHUNK: i32 = 32;

/// Each column is generated once, as on our side, and these copies are not counted as its memory.
#[derive(Resource, Clone, Default)]
struct Land(Arc<Mutex<HashMap<ColumnPos, Arc<OnceLock<Column>>>>>);

impl Land {
    fn column(&self, position: ColumnPos, terrain: &RecipeTerrain) -> Column {
        let slot = self.0.lock().unwrap().entry(position).or_default().clone();
        slot.get_or_init(|| terrain.column(position, default()))
            .clone()
    }
}

impl VoxelWorldConfig for Land {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn spawning_distance(&self) -> u32 {
        RADIUS / CHUNK as u32
    }

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        ChunkSpawnStrategy::Close
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        ChunkDespawnStrategy::FarAway
    }

    fn max_spawn_per_frame(&self) -> usize {
        usize::MAX
    }

    fn texture_index_mapper(&self) -> TextureIndexMapperFn<u8> {
        Arc::new(|block| [u32::from(block % 4); 3])
    }

    fn voxel_lookup_delegate(&self) -> VoxelLookupDelegate<u8> {
        static TERRAIN: OnceLock<RecipeTerrain> = OnceLock::new();
        let terrain = TERRAIN.get_or_init(|| RecipeTerrain::new(&Recipe::default(), 1));
        let blocks = Blocks::default();
        let cubes = blocks.iter().map(|(id, block)| {
            match id != BlockId::AIR && block.shape == Shape::Cube {
                true => WorldVoxel::Solid(id.0 as u8),
                false => WorldVoxel::Air,
            }
        });
        let (land, cubes) = (self.clone(), cubes.collect::<Arc<[_]>>());
        Box::new(move |chunk, _, _| {
            if !(0..WorldHeight::default().blocks() / CHUNK).contains(&chunk.y) {
                return Box::new(|_, _| WorldVoxel::Air);
            }
            // A chunk is two columns wide, and looks one block into those round it.
            let (first, land, cubes) = (chunk.xz() * 2 - 1, land.clone(), cubes.clone());
            let mut columns: Option<[Column; 16]> = None;
            Box::new(move |position, _| {
                let column = |at: usize| {
                    land.column(
                        ColumnPos::new(first.x + at as i32 % 4, first.y + at as i32 / 4),
                        terrain,
                    )
                };
                let place = (position.xz() >> 4_i32) - first;
                let block = columns.get_or_insert_with(|| from_fn(column))
                    [(place.y * 4 + place.x) as usize]
                    .get(position);
                cubes[usize::from(block.0)]
            })
        })
    }
}

pub fn measure() -> Figures {
    let land = Land::default();
    let mut stage = sunlit(|app| _ = app.add_plugins(VoxelWorldPlugin::with_config(land.clone())));
    let mut finished = 0;
    let is_done = |stage: &mut Stage| {
        let world = stage.app.world_mut();
        finished += world
            .resource_mut::<Messages<ChunkWillSpawn<Land>>>()
            .drain()
            .count();
        // A ball of 16 chunks holds some 17,000.
        finished >= world.query::<&Chunk<Land>>().iter(world).len().max(17_000)
    };
    let mut figures = stream(&mut stage, VoxelWorldCamera::<Land>::default(), is_done);
    let copies: usize = land
        .0
        .lock()
        .unwrap()
        .values()
        .filter_map(|it| it.get())
        .map(Column::bytes)
        .sum();
    figures
        .entry("stream_memory".into())
        .and_modify(|it| *it -= copies as f64 / 1e6);
    time_frames(&mut stage, "voxel_frame", PEER, &mut figures);
    figures
}
