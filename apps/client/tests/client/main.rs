//! The real client process, offscreen and in a window.

#[cfg(target_os = "linux")]
mod evening;
mod menus;
mod offscreen;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/particles/screen.rs"]
mod screen;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/drawing/session.rs"]
#[expect(dead_code, reason = "the drawing tests use the rest")]
mod session;
mod window;

use std::process::Command;

/// A client with a small picture and a short view, as software drawing is slow.
fn client() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playfield"));
    command.args([
        "--size",
        "240x135",
        "--exec",
        "set voxel.streaming.view_distance 2",
        "--exec",
        "set voxel.horizon.distance 0",
    ]);
    command
}
