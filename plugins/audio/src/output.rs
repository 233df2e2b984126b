//! The one output stream.

use std::sync::Arc;

use bevy::prelude::*;
use kira::{
    AudioManager, AudioManagerSettings,
    backend::{Backend, Renderer, cpal::CpalBackend},
    track::MainTrackBuilder,
};

use crate::{
    SAMPLE_RATE,
    dsp::{Dial, Limiter},
};

/// Where [`SoundPlugin`](crate::SoundPlugin) sends its sound.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// The system's default device, if it has one.
    #[default]
    Device,
    /// Nowhere, and nothing is mixed.
    Silent,
    /// Memory, as [`Recording::take`](crate::Recording::take) asks for it.
    Offline,
}

pub(crate) enum Stream {
    Device(Box<CpalBackend>),
    Offline(Option<Box<Renderer>>),
}

impl Backend for Stream {
    type Settings = Output;
    type Error = kira::backend::cpal::Error;

    fn setup(output: Output, buffer: usize) -> Result<(Self, u32), Self::Error> {
        match output {
            Output::Device => CpalBackend::setup(default(), buffer)
                .map(|(it, rate)| (Self::Device(it.into()), rate)),
            _ => Ok((Self::Offline(None), SAMPLE_RATE)),
        }
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Self::Error> {
        match self {
            Self::Device(device) => return device.start(renderer),
            Self::Offline(slot) => *slot = Some(renderer.into()),
        }
        Ok(())
    }
}

/// Absent when the app is silent.
pub(crate) struct Mixer {
    pub manager: AudioManager<Stream>,
    pub volume: Arc<Dial>,
    /// Whether someone would hear a frame that waits.
    pub is_live: bool,
}

impl Mixer {
    pub fn open(output: Output) -> Option<Self> {
        let volume = Arc::new(Dial::default());
        let settings = AudioManagerSettings {
            capacities: default(),
            main_track_builder: MainTrackBuilder::new()
                .with_built_effect(Box::new(Limiter::new(volume.clone()))),
            internal_buffer_size: crate::dsp::BLOCK,
            backend_settings: Some(output).filter(|&it| it != Output::Silent)?,
        };
        let manager =
            AudioManager::new(settings).inspect_err(|error| info!("there is no sound: {error}"));
        Some(Self {
            manager: manager.ok()?,
            volume,
            is_live: output == Output::Device,
        })
    }
}
