//! The real server process, driven through its console and over loopback.

mod bots;
mod console;
mod control;
mod dependencies;
mod faults;
mod players;
mod process;
