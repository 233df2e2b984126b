//! One sound that plays. kira's own works out decibels and panning for every sample; this one does
//! so once a block.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::prelude::*;
use kira::{
    Frame,
    info::Info,
    sound::{Sound, SoundData},
};

use super::{Dial, approach, openness, settle};

/// The time constant of changes in level.
const GLIDE: f32 = 0.012;
const SILENT: f32 = 1e-4;
/// Positions in a clip have 32 bits of fraction.
const ONE: f64 = (1_u64 << 32) as f64;

#[derive(Clone)]
pub(crate) struct Clip {
    pub frames: Arc<[Frame]>,
    pub rate: u32,
}

#[derive(Default)]
pub(crate) struct VoiceDials {
    pub gains: [Dial; 2],
    pub pitch: Dial,
    pub muffle: Dial,
    pub is_stopping: AtomicBool,
    pub is_over: AtomicBool,
}

pub(crate) struct Voice {
    clip: Clip,
    dials: Arc<VoiceDials>,
    repeats: bool,
    /// Seconds.
    wait: f64,
    position: u64,
    /// `None` until a sound that plays once begins, which it does at its full level.
    gains: Option<Vec2>,
    filtered: Vec2,
    /// As [`openness`] gives it.
    open: f32,
}

/// Catmull and Rom's curve between the middle two of four frames, as two halves to be added. All
/// that follows is linear, so it can stay in one register until the end.
#[inline(always)]
fn interpolate([a, b, c, d]: &[Frame; 4], position: u64) -> Vec4 {
    const CUBIC: Vec4 = vec4(-0.5, 1.5, -1.5, 0.5);
    const SQUARE: Vec4 = vec4(1.0, -2.5, 2.0, -0.5);
    const LINEAR: Vec4 = vec4(-0.5, 0.0, 0.5, 0.0);
    let t = (position as u32 >> 8) as f32 / (1 << 24) as f32;
    let weights = ((CUBIC * t + SQUARE) * t + LINEAR) * t + Vec4::Y;
    vec4(a.left, a.right, b.left, b.right) * weights.xxyy()
        + vec4(c.left, c.right, d.left, d.right) * weights.zzww()
}

impl Voice {
    pub fn new(clip: Clip, dials: Arc<VoiceDials>, repeats: bool, wait: f32) -> Self {
        let gains = repeats.then_some(Vec2::ZERO);
        Self {
            clip,
            dials,
            repeats,
            wait: wait.into(),
            position: 0,
            gains,
            filtered: Vec2::ZERO,
            open: 1.0,
        }
    }

    #[cold]
    fn frames_at_an_end(&self, index: usize) -> [Frame; 4] {
        let frames = &self.clip.frames;
        [0, 1, 2, 3].map(|offset| match self.repeats {
            true => frames[(index + frames.len() - 1 + offset) % frames.len()],
            false => frames
                .get((index + offset).wrapping_sub(1))
                .copied()
                .unwrap_or(Frame::ZERO),
        })
    }

    fn end(&self) {
        self.dials.is_over.store(true, Ordering::Relaxed);
    }
}

impl Sound for Voice {
    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let (dials, seconds) = (&*self.dials, dt * out.len() as f64);
        let is_stopping = dials.is_stopping.load(Ordering::Relaxed);
        let wanted = match is_stopping {
            true => Vec2::ZERO,
            false => Vec2::from(dials.gains.each_ref().map(Dial::get)),
        };
        if self.clip.frames.is_empty()
            || (is_stopping && self.gains.is_none_or(|it| it.max_element() < SILENT))
        {
            self.end();
        }
        self.wait -= seconds;
        if self.wait > 0.0 || self.finished() {
            return out.fill(Frame::ZERO);
        }

        let gains = self.gains.unwrap_or(wanted);
        let share = self.gains.map_or(1.0, |_| approach(seconds as f32, GLIDE));
        let last = settle(gains.lerp(wanted, share));
        let slope = (last - gains) / out.len() as f32;
        let stride = (f64::from(self.clip.rate) * f64::from(dials.pitch.get()) * dt * ONE) as u64;
        self.open = self
            .open
            .lerp(openness(dials.muffle.get(), dt as f32), share);
        let (open, frames) = (self.open, &*self.clip.frames);
        let (mut position, mut filtered) = (self.position, self.filtered);
        if gains.max(last).max_element() < SILENT {
            position += stride * out.len() as u64;
            out.fill(Frame::ZERO);
        } else {
            let (mut halves, mut gains, slope) =
                (filtered.extend(0.0).extend(0.0), gains.xyxy(), slope.xyxy());
            for frame in out {
                let index = (position >> 32) as usize;
                let near = frames
                    .get(index.wrapping_sub(1)..)
                    .and_then(|it| it.first_chunk());
                let sample = match near {
                    Some(near) => interpolate(near, position),
                    None => interpolate(&self.frames_at_an_end(index), position),
                };
                halves = halves * (1.0 - open) + sample * open;
                gains += slope;
                let whole = (halves + halves.zwxy()) * gains;
                *frame = Frame::new(whole.x, whole.y);
                position += stride;
            }
            filtered = halves.xy() + halves.zw();
        }
        let length = (frames.len() as u64) << 32;
        if position >= length && !self.repeats {
            self.end();
        }
        (self.position, self.gains, self.filtered) =
            (position % length, Some(last), settle(filtered));
    }

    fn finished(&self) -> bool {
        self.dials.is_over.load(Ordering::Relaxed)
    }
}

impl SoundData for Voice {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
