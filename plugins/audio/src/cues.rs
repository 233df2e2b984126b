//! The library of named cues.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use bevy::{asset::AssetPath, prelude::*};
use playfield_core::{
    Rng,
    ron_file::{RonError, RonFile, within},
};
use serde::Deserialize;

use crate::{Layer, SAMPLE_RATE, SoundFile, SoundSystems, dsp::Clip, output::Mixer, synth};

const MAX_LAYERS: usize = 32;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Cues>().add_systems(
        PostUpdate,
        prepare
            .run_if(resource_changed::<Cues>)
            .before(SoundSystems::Mix),
    );
}

/// A sound as a game names it, made of either `files` or `layers`.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Cue {
    /// The name of its bus. Default `effects`.
    pub bus: String,
    /// Asset paths of Ogg Vorbis or WAV files, one for each take.
    pub files: Vec<String>,
    /// What is synthesised; up to 32.
    pub layers: Vec<Layer>,
    /// How many differently seeded takes are synthesised. Default 4. No take plays twice running.
    #[serde(deserialize_with = "within::<_, _, 1, 16>")]
    pub takes: u8,
    /// If it is synthesised as a seamless loop, its length in seconds.
    pub loops: Option<f32>,
    /// In decibels.
    #[serde(deserialize_with = "within::<_, _, -60, 24>")]
    pub volume: f32,
    /// The most by which a play is louder or softer, in decibels.
    #[serde(deserialize_with = "within::<_, _, 0, 24>")]
    pub volume_spread: f32,
    /// The most by which a play is higher or lower, in semitones.
    #[serde(deserialize_with = "within::<_, _, 0, 24>")]
    pub pitch_spread: f32,
    /// How many may sound at once. Default 8.
    #[serde(deserialize_with = "within::<_, _, 1, 256>")]
    pub voices: u16,
    /// When voices run out, the lowest goes first, and of those the faintest.
    pub priority: i8,
    /// Within this many metres it is at its full level. Default 2.
    #[serde(deserialize_with = "within::<_, _, 0, 100_000>")]
    pub near: f32,
    /// Beyond this many it is not heard. Default 48.
    #[serde(deserialize_with = "within::<_, _, 0, 100_000>")]
    pub far: f32,
    /// Whether it is delayed by its distance, at 343 m/s.
    pub travels: bool,
}

impl Default for Cue {
    fn default() -> Self {
        Self {
            bus: "effects".into(),
            files: Vec::new(),
            layers: Vec::new(),
            takes: 4,
            loops: None,
            volume: 0.0,
            volume_spread: 0.0,
            pitch_spread: 0.0,
            voices: 8,
            priority: 0,
            near: 2.0,
            far: 48.0,
            travels: false,
        }
    }
}

impl Cue {
    fn fault(&self) -> Option<&'static str> {
        let is_rate = |it: &f32| (0.0..=1000.0).contains(it);
        let faults = [
            (
                self.files
                    .iter()
                    .any(|it| AssetPath::try_parse(it).is_err()),
                "has a file that is no asset path",
            ),
            (
                self.files.is_empty() == self.layers.is_empty(),
                "needs either `files` or `layers`",
            ),
            (self.layers.len() > MAX_LAYERS, "has more than 32 layers"),
            (
                self.near <= 0.0 || self.far <= self.near,
                "needs a `near` above 0 and a `far` above that",
            ),
            (
                self.loops
                    .is_some_and(|it| !(0.1..=synth::MAX_SECONDS).contains(&it)),
                "must loop in 0.1 to 30 seconds",
            ),
            (
                self.layers
                    .iter()
                    .any(|it| it.start + it.attack + it.decay > synth::MAX_SECONDS),
                "is longer than 30 seconds",
            ),
            (
                self.layers
                    .iter()
                    .any(|it| it.pulses.len() > 4 || !it.pulses.iter().all(is_rate)),
                "needs at most 4 pulses, of 0 to 1000 Hz",
            ),
        ];
        faults.into_iter().find(|it| it.0).map(|it| it.1)
    }
}

pub(crate) struct Entry {
    pub cue: Cue,
    pub rng: Rng,
    made: OnceLock<Vec<Clip>>,
    files: OnceLock<Vec<Handle<SoundFile>>>,
}

impl Entry {
    /// It waits for synthesis, if that has not been done in the background.
    fn made(&self) -> &[Clip] {
        let Cue {
            layers,
            loops,
            takes,
            ..
        } = &self.cue;
        let take = |number: u8| Clip {
            frames: synth::render(layers, *loops, self.rng.fork(number)).into(),
            rate: SAMPLE_RATE,
        };
        let count = if layers.is_empty() {
            0
        } else if loops.is_some() {
            1
        } else {
            *takes
        };
        self.made.get_or_init(|| (0..count).map(take).collect())
    }

    /// Those that are ready: files take a moment to load.
    pub fn takes(&self, files: Option<&Assets<SoundFile>>) -> Vec<Clip> {
        let loaded = self
            .files
            .get()
            .into_iter()
            .flatten()
            .filter_map(|it| files?.get(it));
        let loaded = loaded.map(|it| Clip {
            frames: it.sound.frames.clone(),
            rate: it.sound.sample_rate,
        });
        loaded.chain(self.made().iter().cloned()).collect()
    }
}

/// Every cue, by name. It starts with the built-in ones.
#[derive(Resource)]
pub struct Cues(pub(crate) BTreeMap<String, Arc<Entry>>);

impl Default for Cues {
    fn default() -> Self {
        let mut cues = Self(default());
        let built_in = RonFile::new("cues.ron", include_str!("../content/cues.ron"));
        cues.add(&built_in).expect("the built-in cues are valid");
        cues
    }
}

impl Cues {
    /// Adds a RON map of names to [`Cue`]s, which replace any of the same names. After an error
    /// nothing has changed.
    pub fn add(&mut self, file: &RonFile) -> Result<(), RonError> {
        let cues: BTreeMap<String, Cue> = file.parse()?;
        if let Some((name, fault)) = cues.iter().find_map(|(name, it)| Some((name, it.fault()?))) {
            return Err(file.error_near(&[&format!("\"{name}\"")], format!("`{name:.80}` {fault}")));
        }
        for (name, cue) in cues {
            let entry = Entry {
                cue,
                rng: Rng::new(0).fork_by_name(&name),
                made: default(),
                files: default(),
            };
            self.0.insert(name, entry.into());
        }
        Ok(())
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Cue)> {
        self.0.iter().map(|(name, it)| (name.as_str(), &it.cue))
    }

    /// Whether there is one of this name.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}

/// Adds cues to an app.
pub trait CueAppExt {
    /// As [`Cues::add`], for text that is part of the program.
    ///
    /// # Panics
    /// If the text has a mistake.
    fn add_cues(&mut self, ron: &str) -> &mut Self;
}

impl CueAppExt for App {
    fn add_cues(&mut self, ron: &str) -> &mut Self {
        let added = self
            .world_mut()
            .get_resource_or_init::<Cues>()
            .add(&RonFile::new("the cues", ron));
        added.unwrap_or_else(|error| panic!("{error}"));
        self
    }
}

/// Loads and synthesises ahead of need, so that no frame waits.
fn prepare(
    cues: Res<Cues>,
    assets: Option<Res<AssetServer>>,
    files: Option<Res<Assets<SoundFile>>>,
    mixer: Option<NonSend<Mixer>>,
) {
    let Some(mixer) = mixer else { return };
    for entry in cues.0.values().filter(|it| !it.cue.files.is_empty()) {
        match assets.as_ref().filter(|_| files.is_some()) {
            Some(assets) => {
                _ = entry
                    .files
                    .get_or_init(|| entry.cue.files.iter().map(|it| assets.load(it)).collect())
            }
            None => warn_once!("cues from files need `AssetPlugin`, added before `SoundPlugin`"),
        }
    }
    if mixer.is_live {
        let entries: Vec<_> = cues.0.values().cloned().collect();
        let work = move || entries.iter().for_each(|it| _ = it.made());
        std::thread::Builder::new()
            .name("synthesis".into())
            .spawn(work)
            .ok();
    }
}
