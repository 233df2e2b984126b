//! The sandbox's rules, on a flat world, with server and clients stepped by hand.

mod chat;
mod common;
mod conservation;
mod content;
mod movement;
mod saving;
mod survival;
