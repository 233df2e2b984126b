//! Each feature of `look`, checked on drawn pixels.

mod filters;
mod foliage;
#[path = "../drawing/harness.rs"]
mod harness;
mod lamps;
mod looks;
mod materials;
mod props;
mod quality;
mod readability;
mod together;
mod yard;

use harness::*;
