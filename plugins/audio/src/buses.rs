//! Buses and reverbs: entities, known by their `Name`s.

use std::sync::Arc;

use bevy::prelude::*;
use kira::{
    Decibels, Mix,
    effect::reverb::{ReverbBuilder, ReverbHandle},
    track::{SendTrackBuilder, SendTrackHandle, SendTrackId, TrackBuilder, TrackHandle},
};
use playfield_core::prelude::*;

use crate::{
    SoundSystems, amplitude,
    dsp::{Channel, ChannelDials},
    output::Mixer,
    playing::MAX_VOICES,
};

/// The peak of another bus at which ducking is at its full depth: −26 dB.
const DUCKING_PEAK: f32 = 0.05;

pub(crate) fn plugin(app: &mut App) {
    app.add_component_settings::<Bus>("audio.bus")
        .add_component_settings::<Ducked>("audio.duck")
        .add_component_settings::<SendsTo>("audio.send")
        .add_component_settings::<Reverb>("audio.reverb")
        .add_observer(|gone: On<Remove, Bus>, mut commands: Commands| {
            _ = commands.entity(gone.entity).try_remove::<Track>()
        })
        .add_systems(
            PostUpdate,
            (tend_reverbs, open_tracks, tend_tracks)
                .chain()
                .in_set(SoundSystems::Mix)
                .before(crate::playing::play),
        );
    let (world, bus) = (app.world_mut(), |name| (Name::new(name), Bus::default()));
    let under_voices = |depth| Ducked {
        by: "voice".into(),
        depth,
    };
    world.spawn((Name::new("room"), Reverb::default()));
    world.spawn((
        bus("effects"),
        SendsTo {
            reverb: "room".into(),
            level: 0.0,
        },
    ));
    world.spawn((bus("ambience"), under_voices(6.0)));
    world.spawn((bus("music"), under_voices(10.0)));
    world.spawn_batch(["interface", "voice"].map(bus));
}

/// Mixes the cues that name it. Spawn one with a `Name` to add your own, up to 128.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Name)]
pub struct Bus {
    /// As on a slider: half is 12 dB down.
    #[reflect(@Limits(0.0, 2.0))]
    pub volume: f32,
    /// Takes away the treble, as a wall or water does; at 1, all above 300 Hz.
    #[reflect(@Limits(0.0, 1.0))]
    pub muffle: f32,
}

impl Default for Bus {
    fn default() -> Self {
        Self {
            volume: 1.0,
            muffle: 0.0,
        }
    }
}

/// Turns its [`Bus`] down while another is heard.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
pub struct Ducked {
    /// The name of the other bus.
    pub by: String,
    /// How far down.
    #[reflect(@Limits(0.0, 60.0), @Unit("dB"))]
    pub depth: f32,
}

/// Also sends its [`Bus`] to a [`Reverb`]. Choosing another reverb cuts off what is playing.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
pub struct SendsTo {
    /// The name of the reverb.
    pub reverb: String,
    /// The share that is sent.
    #[reflect(@Limits(0.0, 1.0))]
    pub level: f32,
}

/// A space that buses are sent to. Spawn one with a `Name` to add your own, up to 16.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Name)]
pub struct Reverb {
    /// How long it rings.
    #[reflect(@Limits(0.0, 0.98))]
    pub size: f32,
    /// How much sooner its treble dies.
    #[reflect(@Limits(0.0, 1.0))]
    pub damping: f32,
}

impl Default for Reverb {
    fn default() -> Self {
        Self {
            size: 0.82,
            damping: 0.4,
        }
    }
}

#[derive(Component)]
pub(crate) struct Track {
    pub handle: TrackHandle,
    pub dials: Arc<ChannelDials>,
    send: Option<SendTrackId>,
    /// The level that kira was last given.
    sent: f32,
}

#[derive(Component)]
struct Return(SendTrackHandle, ReverbHandle);

/// NaN counts as 0.
pub(crate) fn within(value: f32, most: f32) -> f32 {
    if value > 0.0 { value.min(most) } else { 0.0 }
}

fn decibels(level: f32) -> Decibels {
    Decibels(20.0 * ops::log10(level.max(0.001)))
}

fn tend_reverbs(
    mixer: Option<NonSendMut<Mixer>>,
    reverbs: Query<(Entity, &Reverb, Option<&mut Return>), Changed<Reverb>>,
    mut commands: Commands,
) {
    let Some(mut mixer) = mixer else { return };
    for (entity, reverb, open) in reverbs {
        let [size, damping] =
            [within(reverb.size, 0.98), within(reverb.damping, 1.0)].map(f64::from);
        if let Some(mut open) = open {
            open.1.set_feedback(size, default());
            open.1.set_damping(damping, default());
            continue;
        }
        let mut track = SendTrackBuilder::new();
        let effect = track.add_effect(
            ReverbBuilder::new()
                .feedback(size)
                .damping(damping)
                .mix(Mix::WET),
        );
        match mixer.manager.add_send_track(track) {
            Ok(track) => _ = commands.entity(entity).insert(Return(track, effect)),
            Err(_) => warn_once!("there are too many reverbs"),
        }
    }
}

fn open_tracks(
    mixer: Option<NonSendMut<Mixer>>,
    buses: Query<(Entity, Option<&SendsTo>, Option<&Track>), With<Bus>>,
    reverbs: Query<(&Name, &Return)>,
    mut commands: Commands,
) {
    let Some(mut mixer) = mixer else { return };
    for (entity, sends, track) in &buses {
        let reverb =
            sends.and_then(|sends| reverbs.iter().find(|it| it.0.as_str() == sends.reverb));
        let send = reverb.map(|it| it.1.0.id());
        if track.is_some_and(|it| it.send == send) {
            continue;
        }
        let (dials, sent) = (
            Arc::<ChannelDials>::default(),
            sends.map_or(0.0, |it| within(it.level, 1.0)),
        );
        // With room for those that are fading out.
        let mut builder = TrackBuilder::new()
            .sound_capacity(2 * MAX_VOICES)
            .sub_track_capacity(1);
        builder.add_built_effect(Box::new(Channel::new(dials.clone())));
        let builder = send.iter().fold(builder, |builder, &it| {
            builder.with_send(it, decibels(sent))
        });
        match mixer.manager.add_sub_track(builder) {
            Ok(handle) => {
                _ = commands.entity(entity).insert(Track {
                    handle,
                    dials,
                    send,
                    sent,
                })
            }
            Err(_) => warn_once!("there are too many buses"),
        }
    }
}

fn tend_tracks(mut tracks: Query<(&Name, &Bus, &mut Track, Option<&SendsTo>, Option<&Ducked>)>) {
    for (_, bus, track, _, ducked) in &tracks {
        let duck = ducked.map_or(0.0, |Ducked { by, depth }| {
            let peak = tracks
                .iter()
                .find(|it| it.0.as_str() == by)
                .map_or(0.0, |it| it.2.dials.meter.get());
            within(*depth, 60.0) * within(peak / DUCKING_PEAK, 1.0)
        });
        track
            .dials
            .gain
            .set(within(bus.volume, 2.0).powi(2) * amplitude(-duck));
        track.dials.muffle.set(within(bus.muffle, 1.0));
    }
    for (_, _, mut track, sends, _) in &mut tracks {
        let level = sends.map_or(0.0, |it| within(it.level, 1.0));
        if let Some(send) = track.send.filter(|_| track.sent != level) {
            track.sent = level;
            track.handle.set_send(send, decibels(level), default()).ok();
        }
    }
}
