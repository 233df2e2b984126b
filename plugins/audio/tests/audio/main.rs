//! What is heard, rendered offline.

mod library;
mod mixing;

use bevy::prelude::*;
use playfield_audio::{Offline, prelude::*};

/// Steady sounds, at −14 dB, and a beep.
const CUES: &str = r#"{
    "hum": (loops: 1, layers: [(source: Tone(1000, 1000))]),
    "hiss": (loops: 2, voices: 256, layers: [()]),
    "tune": (bus: "music", loops: 1, layers: [(source: Tone(3000, 3000))]),
    "word": (bus: "voice", volume: -12, layers: [(source: Tone(300, 300), attack: 0.2, decay: 1)]),
    "beep": (voices: 3, layers: [(source: Tone(500, 500), decay: 0.2)]),
    "alarm": (priority: 5, volume: -30, layers: [(source: Tone(5000, 5000), decay: 0.5)]),
}"#;

fn studio() -> Offline {
    let mut app = Offline::default();
    app.add_cues(CUES).world_mut().spawn(SoundListener);
    app
}

fn play(app: &mut App, sound: PlaySound) {
    app.world_mut().write_message(sound);
}

#[track_caller]
fn assert_near(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "{found} is not {wanted}");
}
