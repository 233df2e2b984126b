//! The particle plugin on both runtimes. The GPU is a software one where there is no other.

mod agreement;
mod bodies;
mod contacts;
mod editing;
mod faults;
mod files;
mod physics;
mod playground;
mod reference;
mod rig;
mod screen;
mod spawning;
