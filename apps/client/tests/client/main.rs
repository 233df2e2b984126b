//! The real client process, offscreen and in a window.

mod menus;
mod offscreen;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/particles/screen.rs"]
mod screen;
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
    ]);
    command
}
