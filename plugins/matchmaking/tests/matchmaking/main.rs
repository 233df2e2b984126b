//! Lobbies, rooms and fleets, on loopback.

#[cfg(unix)]
mod agones;
mod common;
mod contract;
mod directory;
#[cfg(unix)]
mod faults;
mod http;
mod matcher;
mod plugin;
mod process;
mod rooms;
