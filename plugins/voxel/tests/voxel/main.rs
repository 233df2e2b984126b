//! The voxel plugin through its public interface, with no renderer.

mod blocks;
mod collision;
mod common;
mod light;
mod meshing;
#[cfg(feature = "net")]
mod multiplayer;
mod saves;
mod streaming;
mod terrain;
#[cfg(feature = "render")]
mod tiles;
mod wire;
