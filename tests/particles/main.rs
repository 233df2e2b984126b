//! The particle plugin on both runtimes. The GPU is a software one where there is no other.

mod agreement;
mod editing;
mod faults;
mod files;
mod physics;
mod reference;
mod rig;
