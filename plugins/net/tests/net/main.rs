//! The netcode as a game calls it, in memory and over loopback.

mod common;
mod feel;
mod history;
mod joining;
mod messages;
mod replication;
mod seats;
mod tuning;
