//! Small scenes drawn on the GPU, or in software, and checked pixel by pixel.

mod harness;
mod hooks;
mod horizon;
mod lab;
#[cfg(target_os = "linux")]
mod lab_window;
mod particles;
#[cfg(target_os = "linux")]
#[path = "../particles/screen.rs"]
mod screen;
#[cfg(target_os = "linux")]
mod session;
mod stations;
mod terrain;
mod viewer;
mod weather;

use harness::*;
