//! The voxel plugin through its public interface, with no renderer.

mod blocks;
mod bulk;
mod collision;
mod common;
#[cfg(feature = "rapier")]
mod explosions;
mod flow;
#[cfg(all(feature = "rapier", feature = "render"))]
mod grid_meshes;
#[cfg(feature = "rapier")]
mod grids;
#[cfg(feature = "rapier")]
mod holding;
mod horizon;
mod import;
mod light;
mod meshing;
#[cfg(feature = "render")]
mod models;
#[cfg(feature = "net")]
mod multiplayer;
mod origin;
#[cfg(feature = "rapier")]
mod physics;
#[cfg(feature = "rapier")]
mod physics_seams;
#[cfg(feature = "rapier")]
mod physics_timing;
mod plans;
#[cfg(feature = "rapier")]
mod rapier;
mod saves;
mod shapes;
mod streaming;
mod terrain;
#[cfg(feature = "render")]
mod tiles;
mod wire;
