//! The shell in a laid-out window that nothing draws, worked by keys, mouse and gamepad.

mod chat;
mod games;
#[cfg(feature = "matchmaking")]
mod lobby;
mod rig;
mod servers;
mod settings;
mod worlds;
