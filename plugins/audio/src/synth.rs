//! Sounds made from a few numbers: layers of filtered noise, grains and tones, each with an envelope.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use kira::Frame;
use playfield_core::{Rng, ron_file::within};
use serde::Deserialize;

use crate::{SAMPLE_RATE, amplitude};

const STEP: f32 = 1.0 / SAMPLE_RATE as f32;
/// Samples between updates of envelopes and filters.
const CONTROL: usize = 16;
/// Seconds over which the end of a loop is mixed into its start.
const SEAM: f32 = 0.5;
/// The level of a loop, which has no one peak that matters: −14 dB.
const LOOP_LEVEL: f32 = 0.2;
pub(crate) const MAX_SECONDS: f32 = 30.0;

/// What a [`Layer`] starts from.
#[derive(Deserialize, Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// White noise.
    Noise,
    /// So many clicks a second, at random times and levels: gravel, drops, crackle.
    Grains(#[serde(deserialize_with = "within::<_, _, 0, 48000>")] f32),
    /// A sine that glides from one pitch to another, in hertz.
    Tone(
        #[serde(deserialize_with = "within::<_, _, 1, 20000>")] f32,
        #[serde(deserialize_with = "within::<_, _, 1, 20000>")] f32,
    ),
}

/// A two-pole filter, in hertz.
#[derive(Deserialize, Debug, Clone, Copy, PartialEq)]
pub enum Filter {
    /// Keeps what is below.
    Low(#[serde(deserialize_with = "within::<_, _, 10, 20000>")] f32),
    /// Keeps what is near.
    Band(#[serde(deserialize_with = "within::<_, _, 10, 20000>")] f32),
    /// Keeps what is above.
    High(#[serde(deserialize_with = "within::<_, _, 10, 20000>")] f32),
}

/// One part of a synthesised cue. Times are in seconds.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    /// Default `Noise`.
    pub source: Source,
    /// Default none.
    pub filter: Option<Filter>,
    /// The filter's sharpness. Default 0.7; at 30 it rings like a bell.
    #[serde(deserialize_with = "within::<_, _, 0, 500>")]
    pub q: f32,
    /// Octaves by which the filter moves over the layer's length.
    #[serde(deserialize_with = "within::<_, _, -8, 8>")]
    pub sweep: f32,
    /// When it begins.
    #[serde(deserialize_with = "within::<_, _, 0, 30>")]
    pub start: f32,
    /// How long it takes to rise. Default 0.002.
    #[serde(deserialize_with = "within::<_, _, 0, 30>")]
    pub attack: f32,
    /// How long it then takes to die away. Default 0.1. In a loop, a layer is steady instead.
    #[serde(deserialize_with = "within::<_, _, 0, 30>")]
    pub decay: f32,
    /// Its level beside the others, in decibels.
    #[serde(deserialize_with = "within::<_, _, -60, 60>")]
    pub level: f32,
    /// How many times a second its level and its filter wander at random, as in gusts.
    #[serde(deserialize_with = "within::<_, _, 0, 200>")]
    pub wander: f32,
    /// Rates at which it is switched softly on and off, in hertz. A cricket has two.
    pub pulses: Vec<f32>,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            source: Source::Noise,
            filter: None,
            q: 0.7,
            sweep: 0.0,
            start: 0.0,
            attack: 0.002,
            decay: 0.1,
            level: 0.0,
            wander: 0.0,
            pulses: Vec::new(),
        }
    }
}

/// A state-variable filter, which stays stable while it is swept.
#[derive(Default)]
struct Resonator {
    slope: f32,
    damping: f32,
    scale: f32,
    state: [f32; 2],
}

impl Resonator {
    fn tune(&mut self, hertz: f32, q: f32) {
        (self.slope, self.damping) = (
            ops::tan(PI * hertz.clamp(10.0, 20_000.0) * STEP),
            q.max(0.3).recip(),
        );
        self.scale = (1.0 + self.slope * (self.slope + self.damping)).recip();
    }

    fn pass(&mut self, kind: Filter, input: f32) -> f32 {
        let band = self.scale * (self.state[0] + self.slope * (input - self.state[1]));
        let low = self.state[1] + self.slope * band;
        // The offset keeps a long silence out of the slow, smallest floats.
        self.state = [
            2.0 * band - self.state[0] + 1e-18,
            2.0 * low - self.state[1],
        ];
        match kind {
            Filter::Low(_) => low,
            Filter::Band(_) => band,
            Filter::High(_) => input - self.damping * band - low,
        }
    }
}

impl Layer {
    fn length(&self) -> f32 {
        (self.attack + self.decay).max(0.001)
    }

    fn envelope(&self, time: f32) -> f32 {
        let fall = ((time - self.attack) / self.decay.max(0.001)).clamp(0.0, 1.0);
        (time / self.attack.max(STEP)).min(1.0) * ops::exp(-5.0 * fall) * (1.0 - fall * fall)
    }

    /// Adds it to `out`, at a level that does not depend on how much its filter lets through.
    fn add_to(&self, out: &mut [f32], is_steady: bool, rng: &mut Rng) {
        let first = out.len().min((self.start / STEP) as usize);
        let out = if is_steady { out } else { &mut out[first..] };
        let count = if is_steady {
            out.len()
        } else {
            out.len().min((self.length() / STEP) as usize)
        };
        let (path, offset) = (rng.fork(rng.clone().next_u64() as i64), rng.unit());
        let (mut filter, mut phase, mut samples) = (Resonator::default(), 0.0, vec![0.0; count]);
        let (mut before, mut weight) = (0.0, 0.0);
        for (block, chunk) in samples.chunks_mut(CONTROL).enumerate() {
            let time = ((block + 1) * CONTROL) as f32 * STEP;
            let (progress, turn) = (time / (count as f32 * STEP), time * self.wander);
            let [from, to] = [0, 1].map(|it| path.fork(turn as i32 + it).unit() * 2.0 - 1.0);
            let drift = if self.wander > 0.0 {
                from.lerp(to, turn.fract().powi(2) * (3.0 - 2.0 * turn.fract()))
            } else {
                0.0
            };
            let pulse = |rate: &f32| ops::sin(TAU * (rate * time + offset)).max(0.0);
            let envelope = if is_steady { 1.0 } else { self.envelope(time) };
            let level =
                envelope * (1.0 + 0.7 * drift) * self.pulses.iter().map(pulse).product::<f32>();
            if let Some(Filter::Low(hertz) | Filter::Band(hertz) | Filter::High(hertz)) =
                self.filter
            {
                filter.tune(
                    hertz * ops::exp2(self.sweep * progress + 0.5 * drift),
                    self.q,
                );
            }
            for (index, sample) in chunk.iter_mut().enumerate() {
                let raw = match self.source {
                    Source::Noise => rng.unit() * 2.0 - 1.0,
                    Source::Grains(rate) if rng.chance(rate * STEP) => {
                        (rng.unit() * 2.0 - 1.0).powi(3)
                    }
                    Source::Grains(_) => 0.0,
                    Source::Tone(from, to) => {
                        phase = (phase + to.lerp(from, (1.0 - progress).powi(3)) * STEP) % 1.0;
                        ops::sin(TAU * phase)
                    }
                };
                let level = before.lerp(level, (index + 1) as f32 / CONTROL as f32);
                *sample = level * self.filter.map_or(raw, |it| filter.pass(it, raw));
                weight += level * level;
            }
            before = level;
        }
        let energy: f32 = samples.iter().map(|it| it * it).sum();
        let gain = amplitude(self.level) * (weight / energy.max(1e-12)).sqrt();
        out.iter_mut()
            .zip(samples)
            .for_each(|(out, it)| *out += it * gain);
    }
}

/// One take. A loop has two different sides and a steady level; anything else has a peak of 1.
pub(crate) fn render(layers: &[Layer], loop_seconds: Option<f32>, mut rng: Rng) -> Vec<Frame> {
    let natural = layers
        .iter()
        .map(|it| it.start + it.length())
        .fold(0.0, f32::max);
    let length = (loop_seconds.unwrap_or(natural).clamp(0.001, MAX_SECONDS) / STEP) as usize;
    let seam = loop_seconds.map_or(0, |_| length.min((SEAM / STEP) as usize));
    let mut side = || {
        let mut samples = vec![0.0; length + seam];
        layers
            .iter()
            .for_each(|it| it.add_to(&mut samples, loop_seconds.is_some(), &mut rng));
        let tail = samples.split_off(length);
        for (index, (head, tail)) in samples.iter_mut().zip(tail).enumerate() {
            let (rise, fall) = ops::sin_cos(index as f32 / seam as f32 * PI / 2.0);
            *head = *head * rise + tail * fall;
        }
        let size = match loop_seconds {
            Some(_) => {
                (samples.iter().map(|it| it * it).sum::<f32>() / length as f32).sqrt() / LOOP_LEVEL
            }
            None => samples.iter().fold(0.0, |peak, it| it.abs().max(peak)),
        };
        samples.iter_mut().for_each(|it| *it /= size.max(1e-6));
        samples
    };
    let left = side();
    let right = if loop_seconds.is_some() {
        side()
    } else {
        left.clone()
    };
    left.into_iter()
        .zip(right)
        .map(|(left, right)| Frame::new(left, right))
        .collect()
}
