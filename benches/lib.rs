//! What the benchmarks share.
#![expect(missing_docs, reason = "only the benchmarks beside it use it")]

pub mod particle_scenes;
pub mod report;
