//! Endless voxel worlds for Bevy: terrain, light, meshes, collision, saves and multiplayer.
//!
//! [`VoxelPlugin`] simulates the world and needs only `MinimalPlugins`. Add `VoxelRenderPlugin` to
//! draw it, and `VoxelServerPlugin` or `VoxelClientPlugin` to share it.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_voxel::prelude::*;
//!
//! let blocks = Blocks::from_ron(r##"(blocks: [(key: "clay", colour: "#b86")])"##)?;
//! let clay = blocks.id("clay")?;
//! let plain = move |canvas: &mut Canvas| canvas.layers(0..8).as_flattened_mut().fill(clay);
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, VoxelPlugin::new(blocks, plain)));
//! app.world_mut().spawn(VoxelAnchor::default());
//! while app.world().resource::<VoxelWorld>().block(IVec3::ZERO).is_none() {
//!     app.update();
//! }
//!
//! let mut world = app.world_mut().resource_mut::<VoxelWorld>();
//! let down = Ray3d::new(Vec3::new(0.5, 20.0, 0.5), Dir3::NEG_Y);
//! let hit = world.raycast(down, 50.0).expect("the plain is below");
//! world.set_block(hit.position + hit.normal, clay)?;
//! assert_eq!(world.block(IVec3::new(0, 8, 0)), Some(clay));
//! # Ok::<(), BevyError>(())
//! ```

mod blast;
mod blocks;
mod commands;
mod coords;
mod flow;
mod grid;
mod horizon;
pub mod import;
mod jobs;
mod light;
pub mod mesh;
mod model;
#[cfg(feature = "net")]
pub mod net;
mod obstacles;
mod origin;
#[cfg(feature = "rapier")]
pub mod physics;
mod plugin;
#[cfg(feature = "render")]
pub mod render;
mod save;
mod storage;
mod streaming;
mod terrain;
pub mod wire;
mod world;

pub use blast::{Exploded, Explosion, ExplosionError};
pub use blocks::{
    Block, BlockId, Blocks, Cuboid, Occlusion, Pass, Shape, Support, Tiles, UnknownBlock,
};
pub use coords::{AREA, ColumnPos, HeightError, SIDE, VOLUME, WORLD_RADIUS, WorldHeight};
pub use flow::{FlowSettings, VoxelFlowPlugin, WashedAway};
pub use grid::{BrokenOff, GridError, GridHit, VoxelGrid, VoxelGrids};
pub use horizon::{Horizon, HorizonSettings, Top};
pub use light::{ColumnLight, Light, MAX_LIGHT};
pub use model::{ModelError, Voxel, VoxelModel};
pub use origin::{FloatingOrigin, OriginShifted, StaysPut};
pub use plugin::{VoxelPlugin, VoxelSystems, WorldSeed};
pub use save::{SaveError, SaveSettings, SaveTicket, WorldSave};
pub use storage::{Column, Section};
pub use streaming::{LoadError, StreamingSettings, VoxelAnchor, VoxelLoader};
pub use terrain::{Canvas, Generator, Recipe, RecipeTerrain};
pub use world::{
    BlockChanged, ColumnLoaded, ColumnUnloaded, EditError, Moved, Placed, Placing, Plan, RayHit,
    Undone, VoxelBody, VoxelWorld,
};

/// The names that most users of this crate need.
pub mod prelude {
    #[cfg(feature = "render")]
    pub use crate::import::{GridFromAsset, VoxelAssetPlugin};
    #[cfg(feature = "net")]
    pub use crate::net::{RemoteEdits, VoxelClientPlugin, VoxelServerPlugin};
    #[cfg(feature = "rapier")]
    pub use crate::physics::{AwaitingTerrain, TerrainCollider, TerrainReach, VoxelPhysicsPlugin};
    #[cfg(feature = "render")]
    pub use crate::render::{BlockModels, LookSettings, TileSet, VoxelRenderPlugin};
    pub use crate::{
        BlockChanged, BlockId, Blocks, Canvas, ColumnLoaded, ColumnPos, ColumnUnloaded,
        FloatingOrigin, Generator, HorizonSettings, Placing, Recipe, StreamingSettings,
        VoxelAnchor, VoxelBody, VoxelFlowPlugin, VoxelModel, VoxelPlugin, VoxelSystems, VoxelWorld,
        WashedAway, WorldHeight, WorldSave,
    };
    pub use crate::{Exploded, Explosion, VoxelGrid, VoxelGrids};
}

// The standard hasher would cost more than the lookup.
type ColumnMap<T> = std::collections::HashMap<ColumnPos, T, bevy::platform::hash::FixedHasher>;
type ColumnSet = std::collections::HashSet<ColumnPos, bevy::platform::hash::FixedHasher>;
