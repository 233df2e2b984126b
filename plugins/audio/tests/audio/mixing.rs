use bevy::prelude::*;
use playfield_audio::{Offline, Output, Recording, SendsTo, SoundStats, prelude::*};
use playfield_core::settings;

use crate::{assert_near, play, studio};

fn set(app: &mut App, path: &str, value: &str) {
    settings::set(app.world_mut(), path, value).unwrap();
}

fn steady(app: &mut Offline) -> Recording {
    app.record(0.9).between(0.6..0.9)
}

fn voices(app: &App) -> usize {
    app.world().resource::<SoundStats>().voices
}

/// The most that the wave bends from one sample to the next, which a click would exceed.
fn sharpest(heard: &Recording) -> f32 {
    heard
        .0
        .windows(3)
        .map(|it| (it[0][0] - 2.0 * it[1][0] + it[2][0]).abs())
        .fold(0.0, f32::max)
}

#[test]
fn volumes_multiply_and_pitch_shifts_cleanly() {
    let mut app = studio();
    let hum = app.world_mut().spawn(SoundEmitter::new("hum")).id();
    let heard = steady(&mut app);
    assert_near(heard.level(), -14.0, 2.0);
    assert_near(heard.band_level(800.0..1200.0), heard.level(), 0.1);
    set(&mut app, "audio.bus.effects.volume", "0.5");
    set(&mut app, "audio.master.volume", "0.5");
    app.record(0.1);
    assert_near(steady(&mut app).level(), heard.level() - 24.1, 0.2);

    app.world_mut().get_mut::<SoundEmitter>(hum).unwrap().pitch = 1.37;
    let higher = steady(&mut app);
    assert!(higher.band_level(1200.0..1550.0) > higher.band_level(2000.0..20_000.0) + 65.0);
}

#[test]
fn an_emitter_has_a_side_a_distance_and_no_clicks() {
    let mut app = studio();
    let hum = app
        .world_mut()
        .spawn((SoundEmitter::new("hum"), Transform::from_xyz(2.0, 0.0, 0.0)))
        .id();
    let mut all = app.record(0.9);
    let [left, right] = all.between(0.6..0.9).channel_levels();
    assert_near(right - left, 10.9, 0.2);
    let mut hear_at = |app: &mut Offline, place: Vec3| {
        app.world_mut()
            .get_mut::<Transform>(hum)
            .unwrap()
            .translation = place;
        let heard = app.record(1.0);
        all.0.extend(&heard.0);
        heard.between(0.7..1.0)
    };
    let [near, far] = [4.0, 8.0].map(|it| hear_at(&mut app, Vec3::NEG_Z * it).level());
    assert_near(near - far, 6.2, 0.4);
    let world = app.world_mut();
    world
        .query_filtered::<&mut Transform, With<SoundListener>>()
        .single_mut(world)
        .unwrap()
        .look_to(Dir3::X, Dir3::Y);
    let [left, right] = hear_at(&mut app, Vec3::NEG_Z * 4.0).channel_levels();
    assert!(left > right + 10.0);
    assert_eq!(
        (hear_at(&mut app, Vec3::X * 49.0).level(), voices(&app)),
        (-120.0, 0)
    );
    assert!(hear_at(&mut app, Vec3::X * 2.0).level() > -20.0);
    app.world_mut().despawn(hum);
    all.0.extend(app.record(0.3).0);
    // A sine of 1 kHz bends by 0.017 of its height.
    assert!(
        sharpest(&all) < 0.02 * all.peak(),
        "{}",
        sharpest(&all) / all.peak()
    );
    assert_eq!(app.record(0.1).level(), -120.0);
}

#[test]
fn muffling_takes_treble_and_leaves_bass() {
    let mut app = studio();
    app.world_mut().spawn(SoundEmitter::new("hiss"));
    let open = app.record(1.0).between(0.4..1.0);
    set(&mut app, "audio.bus.effects.muffle", "1");
    app.record(1.0);
    let shut = app.record(1.0).between(0.4..1.0);
    let loss = |band: std::ops::Range<f32>| open.band_level(band.clone()) - shut.band_level(band);
    assert!(
        loss(40.0..150.0) < 2.5 && loss(4000.0..8000.0) > 40.0,
        "{} {}",
        loss(40.0..150.0),
        loss(4000.0..8000.0)
    );
}

#[test]
fn music_ducks_under_a_voice_and_comes_back() {
    let mut app = studio();
    app.world_mut().spawn(SoundEmitter::new("tune"));
    let tune = |heard: Recording| heard.band_level(2800.0..3200.0);
    let alone = tune(app.record(1.0).between(0.55..0.65));
    play(
        &mut app,
        PlaySound {
            delay: 0.2,
            ..PlaySound::new("word")
        },
    );
    let heard = app.record(3.0);
    assert_near(tune(heard.between(0.55..0.65)), alone - 10.0, 0.5);
    assert_near(tune(heard.between(2.55..2.65)), alone, 0.2);
}

#[test]
fn a_send_rings_on_after_its_sound() {
    let tail = |level| {
        let mut app = studio();
        let world = app.world_mut();
        world
            .query::<&mut SendsTo>()
            .single_mut(world)
            .unwrap()
            .level = level;
        play(&mut app, PlaySound::new("beep"));
        app.record(0.6).between(0.3..0.6).level()
    };
    assert!(tail(0.0) == -120.0 && tail(0.5) > -60.0);
}

#[test]
fn voices_are_limited_and_the_important_get_through() {
    let mut app = studio();
    (0..20).for_each(|_| play(&mut app, PlaySound::new("beep")));
    app.record(0.05);
    assert_eq!(voices(&app), 3);
    let place = |it: u16| Transform::from_xyz(0.0, 0.0, -2.0 - f32::from(it) / 10.0);
    app.world_mut().spawn_batch(
        (0..300)
            .rev()
            .map(|it| (SoundEmitter::new("hiss"), place(it))),
    );
    app.record(0.5);
    let started = app.world().resource::<SoundStats>().started;
    app.record(0.2);
    assert_eq!(
        (voices(&app), app.world().resource::<SoundStats>().started),
        (64, started)
    );
    play(&mut app, PlaySound::new("alarm"));
    app.record(0.05);
    assert_eq!(
        (voices(&app), app.world().resource::<SoundStats>().started),
        (64, started + 1)
    );
}

#[test]
fn nothing_clips_whatever_is_asked_for() {
    let mut app = studio();
    app.world_mut().spawn_batch((0..60).map(|_| SoundEmitter {
        volume: 1e9,
        ..SoundEmitter::new("hiss")
    }));
    for bad in [f32::NAN, f32::INFINITY, -1.0] {
        play(
            &mut app,
            PlaySound {
                pitch: bad,
                delay: bad,
                ..PlaySound::new("word")
            },
        );
        play(
            &mut app,
            PlaySound {
                volume: bad,
                ..PlaySound::new("word").at(Vec3::splat(bad))
            },
        );
    }
    play(&mut app, PlaySound::new("no such cue"));
    let heard = app.record(1.0);
    assert!((0.9..0.98).contains(&heard.peak()) && heard.level() > -15.0);
}

#[test]
fn a_silent_app_runs_and_starts_nothing() {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        SoundPlugin {
            output: Output::Silent,
        },
    ));
    app.world_mut().spawn((
        SoundListener,
        AmbientSound,
        SoundEmitter::new("weather.rain"),
    ));
    play(&mut app, PlaySound::new("ui.click"));
    (0..3).for_each(|_| app.update());
    assert_eq!(*app.world().resource::<SoundStats>(), default());
}

#[test]
fn an_emitter_goes_on_when_its_bus_is_rerouted() {
    let mut app = studio();
    app.world_mut().spawn(SoundEmitter::new("hum"));
    let before = steady(&mut app).level();
    let world = app.world_mut();
    world
        .query::<&mut SendsTo>()
        .single_mut(world)
        .unwrap()
        .reverb = "none".into();
    assert_near(steady(&mut app).level(), before, 0.2);
}
