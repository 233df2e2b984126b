//! What a bus does to its voices, and what is done to the whole.

use std::sync::Arc;

use bevy::prelude::*;
use kira::{Frame, effect::Effect, info::Info};

use super::{Dial, approach, openness, settle};

/// The time constants of a bus's changes, and of its meter's fall.
const GLIDE: f32 = 0.04;
const METER_FALL: f32 = 0.15;
/// No sample is louder.
const CEILING: f32 = 0.97;
const LIMITER_RELEASE: f32 = 0.15;

#[derive(Default)]
pub(crate) struct ChannelDials {
    pub gain: Dial,
    pub muffle: Dial,
    /// Its recent peak, after its gain.
    pub meter: Dial,
}

pub(crate) struct Channel {
    dials: Arc<ChannelDials>,
    /// Its gain and its muffle, once it has begun.
    now: Option<Vec2>,
    poles: [Vec2; 2],
}

impl Channel {
    pub fn new(dials: Arc<ChannelDials>) -> Self {
        Self {
            dials,
            now: None,
            poles: default(),
        }
    }
}

impl Effect for Channel {
    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        let ChannelDials {
            gain,
            muffle,
            meter,
        } = &*self.dials;
        let (wanted, seconds) = (
            vec2(gain.get(), muffle.get()),
            dt as f32 * frames.len() as f32,
        );
        let before = self.now.unwrap_or(wanted);
        let after = settle(before.lerp(wanted, approach(seconds, GLIDE)));
        let (mut gain, slope) = (before.x, (after.x - before.x) / frames.len() as f32);
        let (open, [mut first, mut second], mut peak) =
            (openness(after.y, dt as f32), self.poles, Vec2::ZERO);
        for frame in frames {
            // A damaged file must not reach a reverb, which would never let go of it.
            let input = Some(vec2(frame.left, frame.right))
                .filter(|it| it.abs().cmplt(Vec2::splat(1e4)).all());
            first = first * (1.0 - open) + input.unwrap_or_default() * open;
            second = second * (1.0 - open) + first * open;
            gain += slope;
            let out = second * gain;
            (*frame, peak) = (Frame::new(out.x, out.y), peak.max(out.abs()));
        }
        (self.now, self.poles) = (Some(after), [first, second].map(settle));
        let fallen = meter.get() * (1.0 - approach(seconds, METER_FALL));
        meter.set(settle(peak.max(Vec2::splat(fallen))).max_element());
    }
}

/// The master volume, turned down at once for whatever would clip, and slowly back up.
pub(crate) struct Limiter {
    volume: Arc<Dial>,
    gain: Option<f32>,
    /// How far the loudest recent sample was over the ceiling.
    excess: f32,
}

impl Limiter {
    pub fn new(volume: Arc<Dial>) -> Self {
        Self {
            volume,
            gain: None,
            excess: 0.0,
        }
    }
}

impl Effect for Limiter {
    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        let (wanted, kept) = (
            self.volume.get(),
            1.0 - approach(dt as f32, LIMITER_RELEASE),
        );
        let (mut gain, glide) = (self.gain.unwrap_or(wanted), approach(dt as f32, GLIDE));
        for frame in frames {
            gain += (wanted - gain) * glide;
            let loud = vec2(frame.left, frame.right) * gain;
            self.excess = (self.excess * kept).max(loud.abs().max_element() / CEILING - 1.0);
            let out = loud / (1.0 + self.excess);
            *frame = Frame::new(out.x, out.y);
        }
        let state = settle(vec2(gain, self.excess));
        (self.gain, self.excess) = (Some(state.x), state.y);
    }
}
