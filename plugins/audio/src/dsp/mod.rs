//! What runs on the sound thread. It neither locks nor allocates; the app reaches it through dials.

mod channel;
mod voice;

use std::sync::atomic::{AtomicU32, Ordering};

use bevy::prelude::*;

pub(crate) use self::{
    channel::{Channel, ChannelDials, Limiter},
    voice::{Clip, Voice, VoiceDials},
};

/// Frames mixed at a time. Changes are spread over one block, or over more.
pub(crate) const BLOCK: usize = 128;

/// A number that one thread sets and another reads.
#[derive(Default)]
pub(crate) struct Dial(AtomicU32);

impl Dial {
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }

    /// A number that is not finite would never leave a filter, so it counts as 0.
    pub fn set(&self, value: f32) {
        let value = if value.is_finite() { value } else { 0.0 };
        self.0.store(value.to_bits(), Ordering::Relaxed);
    }
}

/// The share of the way that something with this time constant goes in `seconds`.
fn approach(seconds: f32, time_constant: f32) -> f32 {
    1.0 - ops::exp(-seconds / time_constant)
}

/// For a one-pole low-pass, from open at a `muffle` of 0 down to 300 Hz at 1.
fn openness(muffle: f32, step: f32) -> f32 {
    let hertz = 20_000.0 * ops::powf(0.015, muffle);
    approach(step * std::f32::consts::TAU * hertz, 1.0).max(1.0 - 20.0 * muffle)
}

/// Arithmetic on numbers near the smallest float is very slow.
fn settle(state: Vec2) -> Vec2 {
    Vec2::select(state.abs().cmpgt(Vec2::splat(1e-12)), state, Vec2::ZERO)
}
