//! From messages and emitters to voices: which sound, how loud in each ear, and which must give way.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use playfield_core::prelude::*;

use crate::{
    Cue, Cues, SoundFile, SoundSystems, amplitude,
    buses::{Track, within},
    cues::Entry,
    dsp::{ChannelDials, Voice, VoiceDials},
    output::Mixer,
};

pub(crate) const MAX_VOICES: usize = 256;
const SPEED_OF_SOUND: f32 = 343.0;
/// How much louder than a playing loop another must be to take its voice, so that two do not
/// take turns.
const INCUMBENCY: f32 = 1.5;
const INAUDIBLE: f32 = 1e-4;

pub(crate) fn plugin(app: &mut App) {
    app.add_settings::<SoundSettings>("audio.master")
        .init_resource::<SoundStats>()
        .add_message::<PlaySound>()
        .add_command(
            CommandSpec::new("sound [CUE]", "Plays a cue, or lists them"),
            sound_command,
        )
        .add_systems(PostUpdate, play.in_set(SoundSystems::Mix));
}

/// The settings `audio.master`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct SoundSettings {
    /// Of everything, as on a slider: half is 12 dB down.
    #[reflect(@Limits(0.0, 1.0))]
    pub volume: f32,
    /// How many sounds may play at once.
    #[reflect(@Limits(1.0, 256.0))]
    pub voices: u32,
    /// Decides which take, level and pitch each play has.
    pub seed: u32,
}

impl Default for SoundSettings {
    fn default() -> Self {
        Self {
            volume: 1.0,
            voices: 64,
            seed: 0,
        }
    }
}

/// What the mixer is doing.
#[derive(Resource, Debug, Default, Clone, PartialEq)]
pub struct SoundStats {
    /// Sounds that are playing or on their way.
    pub voices: usize,
    /// Sounds that have been started.
    pub started: u64,
}

/// The ears, usually the camera's. Without one, they are at the origin and face −Z.
#[derive(Component, Debug, Default, Clone, Copy)]
#[require(Transform)]
pub struct SoundListener;

/// Plays a cue once.
#[derive(Message, Debug, Clone, PartialEq)]
pub struct PlaySound {
    /// Its name.
    pub cue: Cow<'static, str>,
    /// Where in the world; `None` for in both ears.
    pub position: Option<Vec3>,
    /// Multiplies its amplitude, by up to 16.
    pub volume: f32,
    /// Multiplies its speed, by 1/16 to 16.
    pub pitch: f32,
    /// Seconds before it begins, up to 60.
    pub delay: f32,
}

impl PlaySound {
    /// In both ears, now, as the cue has it.
    pub fn new(cue: impl Into<Cow<'static, str>>) -> Self {
        Self {
            cue: cue.into(),
            position: None,
            volume: 1.0,
            pitch: 1.0,
            delay: 0.0,
        }
    }

    /// From a place in the world.
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self {
            position: Some(position),
            ..self
        }
    }
}

/// Repeats a cue for as long as it is there, from its entity's `Transform` if it has one. One that
/// cannot be heard takes no voice.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
pub struct SoundEmitter {
    /// Its name.
    pub cue: String,
    /// Multiplies its amplitude.
    #[reflect(@Limits(0.0, 16.0))]
    pub volume: f32,
    /// Multiplies its speed.
    #[reflect(@Limits(0.0625, 16.0))]
    pub pitch: f32,
    /// Takes away its treble, as a wall does.
    #[reflect(@Limits(0.0, 1.0))]
    pub muffle: f32,
}

impl SoundEmitter {
    /// As the cue has it.
    pub fn new(cue: impl Into<String>) -> Self {
        Self {
            cue: cue.into(),
            volume: 1.0,
            pitch: 1.0,
            muffle: 0.0,
        }
    }
}

fn sound_command(
    In(call): In<Call<(Option<String>,)>>,
    cues: Res<Cues>,
    mut sounds: MessageWriter<PlaySound>,
) -> CommandResult {
    match call.arguments.0 {
        None => Ok(Reply::Done(
            cues.iter().map(|it| it.0).collect::<Vec<_>>().join(", "),
        )),
        Some(name) if cues.has(&name) => {
            sounds.write(PlaySound::new(name));
            Ok(Reply::done("playing"))
        }
        Some(name) => Err(format!("there is no cue `{name:.80}`; `sound` lists them").into()),
    }
}

/// How a sound is asked for, before its distance and its variation.
#[derive(Clone, Copy)]
struct Manner {
    position: Option<Vec3>,
    volume: f32,
    pitch: f32,
    muffle: f32,
}

impl Manner {
    fn of(emitter: &SoundEmitter, place: Option<&GlobalTransform>) -> Self {
        let SoundEmitter {
            volume,
            pitch,
            muffle,
            ..
        } = *emitter;
        Self {
            position: place.map(GlobalTransform::translation),
            volume,
            pitch,
            muffle,
        }
    }

    /// The gain of each ear, and how dull it is.
    fn heard(&self, cue: &Cue, ears: &Transform) -> (Vec2, f32) {
        let (gain, muffle) = (
            within(self.volume, 16.0) * amplitude(cue.volume),
            within(self.muffle, 1.0),
        );
        let Some(position) = self.position else {
            return (Vec2::splat(gain), muffle);
        };
        let offset = ears.rotation.inverse() * (position - ears.translation);
        let distance = offset.length();
        if !distance.is_finite() {
            return (Vec2::ZERO, 0.0);
        }
        let way = ((distance - cue.near) / (cue.far - cue.near)).clamp(0.0, 1.0);
        let gain = gain * cue.near / distance.max(cue.near) * (1.0 - way * way);
        // What is very near is on no side, and the far ear always hears something.
        let direction = offset / distance.max(0.5);
        let side = direction.x * 0.85;
        // Air halves the highest pitch that carries over 100 m, and leaves a tenth over 900.
        let air = ops::ln(1.0 + distance / 100.0) / 4.2;
        let dullness = air.max(0.5 * way.sqrt()) + 0.2 * direction.z.max(0.0);
        (
            vec2((1.0 - side).sqrt(), (1.0 + side).sqrt()) * gain,
            (muffle + dullness).min(1.0),
        )
    }
}

struct Playing {
    entry: Arc<Entry>,
    dials: Arc<VoiceDials>,
    manner: Manner,
    emitter: Option<Entity>,
    /// Of the track that it plays on. kira stops one that is replaced, but does not say so.
    channel: Arc<ChannelDials>,
    /// Factors of its gain and its pitch.
    variation: Vec2,
    loudness: f32,
}

impl Playing {
    fn update(&mut self, ears: &Transform) {
        let (gains, muffle) = self.manner.heard(&self.entry.cue, ears);
        self.loudness = gains.max_element();
        (self.dials.gains.iter().zip(gains.to_array()))
            .for_each(|(dial, it)| dial.set(it * self.variation.x));
        self.dials
            .pitch
            .set(within(self.manner.pitch * self.variation.y, 16.0).max(0.0625));
        self.dials.muffle.set(muffle);
    }

    /// Its claim to a voice. Of two equal sounds that play once, the newer has the better.
    fn claim(&self, is_playing: bool) -> (i8, f32) {
        let factor = match (is_playing, self.emitter) {
            (false, _) => 1.0,
            (true, Some(_)) => INCUMBENCY,
            (true, None) => 0.5,
        };
        (self.entry.cue.priority, self.loudness * factor)
    }
}

impl Drop for Playing {
    fn drop(&mut self) {
        self.dials.is_stopping.store(true, Relaxed);
    }
}

#[derive(Default)]
pub(crate) struct Voices {
    /// Oldest first.
    playing: Vec<Playing>,
    /// For each cue: how often it has played, and its last take.
    history: HashMap<String, (u32, usize)>,
}

impl Voices {
    /// Stops another if need be, and returns whether `new` may play.
    fn make_way(&mut self, new: &Playing, limit: usize) -> bool {
        let is_alike = |it: &Playing| Arc::ptr_eq(&it.entry, &new.entry);
        let is_cue_full =
            self.playing.iter().filter(|it| is_alike(it)).count() >= new.entry.cue.voices.into();
        if !is_cue_full && self.playing.len() < limit {
            return true;
        }
        let rivals = self
            .playing
            .iter()
            .enumerate()
            .filter(|it| !is_cue_full || is_alike(it.1));
        let weakest = rivals
            .map(|(index, it)| (index, it.claim(true)))
            .reduce(|a, b| if b.1 < a.1 { b } else { a });
        let loser = weakest.filter(|it| it.1 < new.claim(false));
        loser.map(|it| self.playing.remove(it.0)).is_some()
    }

    /// The take, and the factors of gain and pitch. Each cue has a sequence of its own.
    fn vary(&mut self, name: &str, entry: &Entry, takes: usize, seed: u32) -> (usize, Vec2) {
        let (plays, take) = self.history.entry(name.into()).or_default();
        *plays = plays.wrapping_add(1);
        let mut rng = entry.rng.fork(seed).fork(*plays);
        *take = (*take + rng.range(1..=(takes as i32 - 1).max(1)) as usize) % takes;
        let [level, pitch] = [entry.cue.volume_spread, entry.cue.pitch_spread]
            .map(|it| it * (rng.unit() * 2.0 - 1.0));
        (*take, vec2(amplitude(level), ops::exp2(pitch / 12.0)))
    }
}

pub(crate) fn play(
    mixer: Option<NonSend<Mixer>>,
    mut requests: MessageReader<PlaySound>,
    emitters: Query<(Entity, &SoundEmitter, Option<&GlobalTransform>)>,
    listeners: Query<&GlobalTransform, With<SoundListener>>,
    mut tracks: Query<(&Name, &mut Track)>,
    (cues, files, settings): (
        Res<Cues>,
        Option<Res<Assets<SoundFile>>>,
        Res<SoundSettings>,
    ),
    mut stats: ResMut<SoundStats>,
    mut voices: Local<Voices>,
) {
    let Some(mixer) = mixer else { return };
    mixer.volume.set(within(settings.volume, 1.0).powi(2));
    let ears = listeners
        .iter()
        .next()
        .map_or(default(), GlobalTransform::compute_transform);
    voices.playing.retain_mut(|it| {
        if !tracks
            .iter()
            .any(|(_, track)| Arc::ptr_eq(&track.dials, &it.channel))
        {
            return false;
        }
        if let Some(entity) = it.emitter {
            let is_same = |emitter: &SoundEmitter| {
                cues.0
                    .get(&emitter.cue)
                    .is_some_and(|entry| Arc::ptr_eq(entry, &it.entry))
            };
            match emitters.get(entity) {
                Ok((_, emitter, place)) if is_same(emitter) => {
                    it.manner = Manner::of(emitter, place)
                }
                _ => return false,
            }
        }
        it.update(&ears);
        !it.dials.is_over.load(Relaxed) && (it.emitter.is_none() || it.loudness > INAUDIBLE)
    });

    let sounding: EntityHashSet = voices.playing.iter().filter_map(|it| it.emitter).collect();
    let loops = emitters.iter().filter(|it| !sounding.contains(&it.0));
    let loops =
        loops.map(|(entity, it, place)| (&*it.cue, Manner::of(it, place), Some(entity), 0.0));
    let shots = requests.read().map(
        |&PlaySound {
             ref cue,
             position,
             volume,
             pitch,
             delay,
         }| {
            (
                &**cue,
                Manner {
                    position,
                    volume,
                    pitch,
                    muffle: 0.0,
                },
                None,
                delay,
            )
        },
    );
    // More than the limit in one frame could only push each other out.
    let mut budget = MAX_VOICES;
    for (name, manner, emitter, delay) in shots.chain(loops) {
        let Some(entry) = cues.0.get(name) else {
            warn_once!("there is no cue `{name:.80}`");
            continue;
        };
        let loudness = manner.heard(&entry.cue, &ears).0.max_element();
        if loudness <= INAUDIBLE * INCUMBENCY || budget == 0 {
            continue;
        }
        let Some((_, mut track)) = tracks.iter_mut().find(|it| it.0.as_str() == entry.cue.bus)
        else {
            warn_once!(
                "the cue `{name:.80}` needs a bus named `{:.80}`",
                entry.cue.bus
            );
            continue;
        };
        let mut new = Playing {
            entry: entry.clone(),
            dials: default(),
            channel: track.dials.clone(),
            manner,
            emitter,
            variation: Vec2::ONE,
            loudness,
        };
        let mut takes = entry.takes(files.as_deref());
        if takes.is_empty() || !voices.make_way(&new, MAX_VOICES.min(settings.voices as usize)) {
            continue;
        }
        let take;
        (take, new.variation) = voices.vary(name, entry, takes.len(), settings.seed);
        new.update(&ears);
        let journey = manner
            .position
            .filter(|_| entry.cue.travels)
            .map_or(0.0, |it| it.distance(ears.translation));
        let wait = within(delay, 60.0) + journey / SPEED_OF_SOUND;
        let voice = Voice::new(
            takes.swap_remove(take),
            new.dials.clone(),
            emitter.is_some(),
            wait,
        );
        if track.handle.play(voice).is_ok() {
            voices.playing.push(new);
            (stats.started, budget) = (stats.started + 1, budget - 1);
        }
    }
    stats.voices = voices.playing.len();
}
