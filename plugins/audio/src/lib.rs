//! Sound for Bevy games: buses, spatial emitters, and a library of cues from files or synthesis, on
//! one output stream.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_audio::{Offline, prelude::*};
//!
//! // A game adds `SoundPlugin::default()`. This one renders into memory instead.
//! let mut app = Offline::default();
//! app.world_mut().spawn(SoundListener);
//! app.world_mut().write_message(PlaySound::new("break.glass").at(Vec3::X * 3.0));
//!
//! let heard = app.record(1.0);
//! let [left, right] = heard.channel_levels();
//! assert!(right > left + 6.0 && heard.peak() < 1.0);
//! ```

mod buses;
mod cues;
mod dsp;
mod offline;
mod output;
mod playing;
mod scenery;
mod synth;

use bevy::prelude::*;
use bevy_kira_audio::prelude::{OggLoader, WavLoader};
use playfield_core::prelude::*;

pub use bevy_kira_audio::AudioSource as SoundFile;

pub use crate::{
    buses::{Bus, Ducked, Reverb, SendsTo},
    cues::{Cue, CueAppExt, Cues},
    offline::{Offline, Recording},
    output::Output,
    playing::{PlaySound, SoundEmitter, SoundListener, SoundSettings, SoundStats},
    scenery::{AmbientSound, Footsteps},
    synth::{Filter, Layer, Source},
};

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        AmbientSound, Bus, CueAppExt, Footsteps, PlaySound, SoundEmitter, SoundListener,
        SoundPlugin, SoundSettings, SoundSystems,
    };
}

/// Samples a second of synthesised sound, and of [`Offline`] recordings.
pub const SAMPLE_RATE: u32 = 48_000;

/// Plays [`PlaySound`]s and [`SoundEmitter`]s through the buses `effects`, `ambience`, `interface`,
/// `music` and `voice`. Without a sound device it is silent. To load files, add it after `AssetPlugin`.
#[derive(Default)]
pub struct SoundPlugin {
    /// Where the sound goes.
    pub output: Output,
}

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        let has_assets = app.world().contains_resource::<AssetServer>();
        if has_assets && !app.world().contains_resource::<Assets<SoundFile>>() {
            app.init_asset::<SoundFile>()
                .init_asset_loader::<OggLoader>()
                .init_asset_loader::<WavLoader>();
        }
        let sets = (SoundSystems::Choose, SoundSystems::Mix).chain();
        app.require_plugin(CorePlugin)
            .configure_sets(PostUpdate, sets.after(TransformSystems::Propagate))
            .add_plugins((
                cues::plugin,
                buses::plugin,
                playing::plugin,
                scenery::plugin,
            ));
        if let Some(mixer) = output::Mixer::open(self.output) {
            app.insert_non_send(mixer);
        }
    }
}

/// Where the work of [`SoundPlugin`] runs, in `PostUpdate` after transforms are propagated.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SoundSystems {
    /// Turns walking and weather into sounds.
    Choose,
    /// Starts voices, and passes on every change.
    Mix,
}

fn amplitude(decibels: f32) -> f32 {
    ops::powf(10.0, decibels / 20.0)
}
