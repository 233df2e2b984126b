//! The voxel plugin through its public interface, with no renderer.

mod blocks;
mod bulk;
mod collision;
mod common;
mod flow;
mod horizon;
mod import;
mod light;
mod meshing;
#[cfg(feature = "render")]
mod models;
#[cfg(feature = "net")]
mod multiplayer;
mod origin;
mod plans;
mod saves;
mod shapes;
mod streaming;
mod terrain;
#[cfg(feature = "render")]
mod tiles;
mod wire;
