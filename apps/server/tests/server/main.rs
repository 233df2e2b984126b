//! The real server process, driven through its console and over loopback.

mod bots;
mod console;
mod control;
mod dependencies;
mod faults;
#[cfg(target_os = "linux")]
mod lan;
mod lobby;
mod players;
mod process;
