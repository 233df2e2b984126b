//! Sound rendered into memory, for tests and for files.

use std::{
    f64::consts::TAU,
    ops::{Deref, DerefMut, Range},
    path::Path,
    time::Duration,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};

use crate::{
    Output, SAMPLE_RATE, SoundPlugin,
    output::{Mixer, Stream},
};

const FRAME_RATE: u32 = 60;
/// Samples in each stretch that a spectrum is averaged over.
const WINDOW: usize = 1024;

/// An app with `MinimalPlugins`, transforms and [`SoundPlugin`], stepped by hand at 60 frames a second.
pub struct Offline(App);

impl Default for Offline {
    fn default() -> Self {
        Self::with(|_| {})
    }
}

impl Offline {
    /// One to which `first` adds what must come before [`SoundPlugin`], such as `AssetPlugin`.
    pub fn with(first: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        first(app.add_plugins((MinimalPlugins, TransformPlugin)));
        app.add_plugins(SoundPlugin {
            output: Output::Offline,
        })
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / FRAME_RATE,
        ));
        Self(app)
    }

    /// Runs the app for so long, and returns what was heard.
    pub fn record(&mut self, seconds: f32) -> Recording {
        let frames = (0..(seconds * FRAME_RATE as f32).round() as u32).flat_map(|_| {
            self.0.update();
            Recording::take(self.0.world_mut(), (SAMPLE_RATE / FRAME_RATE) as usize).0
        });
        Recording(frames.collect())
    }
}

impl Deref for Offline {
    type Target = App;

    fn deref(&self) -> &App {
        &self.0
    }
}

impl DerefMut for Offline {
    fn deref_mut(&mut self) -> &mut App {
        &mut self.0
    }
}

/// Left and right samples at [`SAMPLE_RATE`]. Levels are root mean squares, in decibels below full
/// scale; silence is −120.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Recording(pub Vec<[f32; 2]>);

fn decibels(power: f64) -> f32 {
    (10.0 * power.max(1e-12).log10()) as f32
}

impl Recording {
    /// Mixes the next `count` samples of an app whose output is [`Output::Offline`]. Any other is silent.
    pub fn take(world: &mut World, count: usize) -> Self {
        let mut samples = vec![[0.0; 2]; count];
        if let Some(mut mixer) = world.get_non_send_mut::<Mixer>()
            && let Stream::Offline(Some(renderer)) = mixer.manager.backend_mut()
        {
            renderer.on_start_processing();
            renderer.process(samples.as_flattened_mut(), 2);
        }
        Self(samples)
    }

    /// The part between two times, in seconds.
    pub fn between(&self, Range { start, end }: Range<f32>) -> Self {
        let [start, end] =
            [start, end.max(start)].map(|it| self.0.len().min((it * SAMPLE_RATE as f32) as usize));
        Self(self.0[start..end].into())
    }

    /// The largest sample. At 1 the sound has clipped.
    pub fn peak(&self) -> f32 {
        self.0
            .as_flattened()
            .iter()
            .fold(0.0, |peak, it| it.abs().max(peak))
    }

    fn power(&self, side: usize) -> f64 {
        self.0
            .iter()
            .map(|it| f64::from(it[side]).powi(2))
            .sum::<f64>()
            / self.0.len().max(1) as f64
    }

    /// Of both sides together.
    pub fn level(&self) -> f32 {
        decibels((self.power(0) + self.power(1)) / 2.0)
    }

    /// Of the left and the right.
    pub fn channel_levels(&self) -> [f32; 2] {
        [0, 1].map(|it| decibels(self.power(it)))
    }

    /// The seconds until a sample first reaches `threshold`.
    pub fn onset(&self, threshold: f32) -> Option<f32> {
        let index = self
            .0
            .as_flattened()
            .iter()
            .position(|it| it.abs() >= threshold)?;
        Some((index / 2) as f32 / SAMPLE_RATE as f32)
    }

    /// The level of the left side between two pitches in hertz, to the nearest 47.
    pub fn band_level(&self, hertz: Range<f32>) -> f32 {
        let bin = |hertz: f32| {
            ((hertz * WINDOW as f32 / SAMPLE_RATE as f32).round() as usize).min(WINDOW / 2)
        };
        let (mut power, mut stretches) = (0.0, 0.0_f64);
        for stretch in self.0.windows(WINDOW).step_by(WINDOW / 2) {
            let hann = |(index, it): (usize, &[f32; 2])| {
                f64::from(it[0]) * (1.0 - (TAU * index as f64 / WINDOW as f64).cos())
            };
            let tapered: Vec<_> = stretch.iter().enumerate().map(hann).collect();
            // Goertzel's recurrence, for each bin.
            for twice_cosine in (bin(hertz.start)..bin(hertz.end))
                .map(|it| 2.0 * (TAU * it as f64 / WINDOW as f64).cos())
            {
                let (a, b) = tapered
                    .iter()
                    .fold((0.0, 0.0), |(a, b), it| (it + twice_cosine * a - b, a));
                power += a * a + b * b - twice_cosine * a * b;
            }
            stretches += 1.0;
        }
        // Half of a sine's power is at its negative pitch, and the taper multiplies power by 1.5.
        decibels(power * 2.0 / 1.5 / (WINDOW * WINDOW) as f64 / stretches.max(1.0))
    }

    /// Writes a 16-bit WAV file.
    pub fn write_wav(&self, path: impl AsRef<Path>) -> Result {
        let format = hound::WavSpec {
            channels: 2,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut file = hound::WavWriter::create(path, format)?;
        for sample in self.0.as_flattened() {
            file.write_sample((sample * f32::from(i16::MAX)).round() as i16)?;
        }
        Ok(file.finalize()?)
    }
}
