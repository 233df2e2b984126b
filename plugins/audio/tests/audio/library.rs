use bevy::prelude::*;
use playfield_audio::{Cues, Offline, Recording, SoundStats, prelude::*};
use playfield_core::{Ambience, ObstacleTile, Obstacles, ron_file::RonFile};

use crate::{assert_near, play, studio};

fn once(app: &mut Offline, cue: &str, seconds: f32) -> Recording {
    play(app, PlaySound::new(cue.to_owned()));
    app.record(seconds)
}

fn brightness(heard: &Recording) -> f32 {
    heard.band_level(2000.0..8000.0) - heard.band_level(40.0..600.0)
}

#[test]
fn every_built_in_cue_is_heard_ends_softly_and_has_no_offset() {
    let mut app = Offline::default();
    let cues = app
        .world()
        .resource::<Cues>()
        .iter()
        .filter(|it| !it.0.starts_with("weather"));
    for name in cues.map(|it| it.0.to_owned()).collect::<Vec<_>>() {
        let heard = once(&mut app, &name, 0.9);
        let mean = heard.0.iter().map(|it| it[0]).sum::<f32>() / heard.0.len() as f32;
        assert!(
            (0.02..0.6).contains(&heard.peak()) && mean.abs() < 0.01 * heard.peak(),
            "{name}"
        );
        let last = heard.0.iter().rposition(|it| it[0].abs() > 1e-7).unwrap();
        assert!(
            last < 42_000 && heard.0[last - 9..].iter().all(|it| it[0].abs() < 0.002),
            "{name}"
        );
    }
    let [wood, dirt, sand, glass] = ["step.wood", "step.dirt", "step.sand", "break.glass"]
        .map(|it| brightness(&once(&mut app, it, 0.9)));
    assert!(
        wood.max(dirt) + 8.0 < sand && sand + 15.0 < glass,
        "{wood} {dirt} {sand} {glass}"
    );
}

#[test]
fn variation_follows_the_seed_and_never_repeats_at_once() {
    let walk = |seed, has_company| {
        let mut app = Offline::default();
        app.world_mut().resource_mut::<SoundSettings>().seed = seed;
        if has_company {
            once(&mut app, "step.wood", 0.5);
        }
        [(); 5].map(|()| once(&mut app, "step.stone", 0.3))
    };
    let steps = walk(1, false);
    assert!(steps == walk(1, true) && steps != walk(2, false));
    assert!(steps.windows(2).all(|it| it[0] != it[1]));
}

#[test]
fn thunder_comes_late_and_dull_from_afar() {
    let [near, far] = [343.0, 1715.0].map(|distance| {
        let mut app = studio();
        play(
            &mut app,
            PlaySound::new("weather.thunder").at(Vec3::NEG_Z * distance),
        );
        let heard = app.record(distance / 343.0 + 1.0);
        let onset = heard.onset(1e-3).unwrap();
        assert_near(onset, distance / 343.0, 0.01);
        heard.between(onset..onset + 0.3)
    });
    assert!(near.level() > far.level() + 10.0 && brightness(&near) > brightness(&far) + 1.0);
}

#[test]
fn the_weather_is_heard_as_it_is_and_less_under_a_roof() {
    let mut app = Offline::default();
    let ears = app
        .world_mut()
        .spawn((AmbientSound, Transform::from_xyz(8.0, 1.0, 8.0)))
        .id();
    let hear = |app: &mut Offline, ambience: Ambience| {
        app.insert_resource(ambience);
        app.record(3.0);
        app.record(0.5)
    };
    assert_eq!(hear(&mut app, default()).level(), -120.0);
    let night = hear(
        &mut app,
        Ambience {
            sun_elevation: -20.0,
            ..default()
        },
    );
    assert!(night.band_level(4000.0..5000.0) > night.band_level(1000.0..3000.0) + 15.0);
    let gale = hear(
        &mut app,
        Ambience {
            wind: Vec3::X * 22.0,
            ..default()
        },
    );
    let rain = hear(
        &mut app,
        Ambience {
            rain: 1.0,
            ..default()
        },
    );
    assert!(
        gale.level().min(rain.level()) > night.level() + 8.0
            && brightness(&rain) > brightness(&gale) + 15.0
    );
    let roof = ObstacleTile::new(4, vec![[u16::MAX; 16]]);
    app.world_mut()
        .resource_mut::<Obstacles>()
        .insert(IVec2::ZERO, roof);
    let indoors = hear(
        &mut app,
        Ambience {
            rain: 1.0,
            ..default()
        },
    );
    assert!(indoors.level() < rain.level() - 6.0 && brightness(&indoors) < brightness(&rain) - 5.0);
    app.world_mut().entity_mut(ears).remove::<AmbientSound>();
    assert_eq!(
        hear(
            &mut app,
            Ambience {
                rain: 1.0,
                ..default()
            }
        )
        .level(),
        -120.0
    );
}

#[test]
fn feet_sound_at_each_stride_and_on_landing() {
    let mut app = studio();
    let feet = app.world_mut().spawn(Footsteps::default()).id();
    let mut steps = |surface: Option<&str>, stride: Vec3, frames| {
        app.world_mut().get_mut::<Footsteps>(feet).unwrap().surface = surface.map(String::from);
        let before = app.world().resource::<SoundStats>().started;
        for _ in 0..frames {
            app.world_mut()
                .get_mut::<Transform>(feet)
                .unwrap()
                .translation += stride;
            app.record(1.0 / 60.0);
        }
        app.world().resource::<SoundStats>().started - before
    };
    assert_eq!(
        [
            steps(Some("sand"), Vec3::X * 0.1, 85),
            steps(Some("sand"), Vec3::NEG_X * 9.0, 1)
        ],
        [5, 0]
    );
    assert_eq!(
        [
            steps(None, vec3(0.1, -0.1, 0.0), 30),
            steps(Some("wood"), Vec3::ZERO, 30)
        ],
        [0, 1]
    );
}

#[test]
fn a_cue_plays_from_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let beep = once(&mut studio(), "beep", 0.3);
    beep.write_wav(folder.path().join("beep.wav")).unwrap();
    let file_path = folder.path().to_str().unwrap().into();
    let mut app = Offline::with(|it| {
        _ = it.add_plugins(AssetPlugin {
            file_path,
            ..default()
        })
    });
    app.add_cues(r#"{"recorded": (files: ["missing.wav", "beep.wav"], volume: -6)}"#);
    let mut attempts = (0..3000).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        once(&mut app, "recorded", 0.3)
    });
    assert_near(
        attempts.find(|it| it.peak() > 0.0).unwrap().level(),
        beep.level() - 6.0,
        0.3,
    );
}

#[test]
fn a_bad_file_of_cues_names_its_line_and_changes_nothing() {
    let mut cues = Cues::default();
    for (cue, words) in [
        ("()", "either `files` or `layers`"),
        ("(layers: [(source: Tone(0, 5))])", "outside 1 to 20000"),
        (
            "(layers: [(decay: 20, start: 20)])",
            "longer than 30 seconds",
        ),
        (r##"(files: ["piano/C#"])"##, "no asset path"),
        ("(layers: [()], far: 1)", "`far` above"),
        ("(layers: [()], volumme: 1)", "volumme"),
    ] {
        let text = format!("\u{feff}{{\r\n\"good\": (layers: [()]),\r\n\"bad\": {cue},\r\n}}");
        let error = cues.add(&RonFile::new("mine.ron", &text)).unwrap_err();
        assert!(
            error.line == Some(3) && error.cause.contains(words) && !cues.has("good"),
            "{error}"
        );
    }
}

#[test]
fn a_damaged_file_silences_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut file = hound::WavWriter::create(folder.path().join("bad.wav"), format).unwrap();
    [0.1, f32::NAN, f32::INFINITY, 1e30]
        .into_iter()
        .for_each(|it| file.write_sample(it).unwrap());
    file.finalize().unwrap();
    let file_path = folder.path().to_str().unwrap().into();
    let mut app = Offline::with(|it| {
        _ = it.add_plugins(AssetPlugin {
            file_path,
            ..default()
        })
    });
    app.add_cues(r#"{"bad": (files: ["bad.wav"])}"#);
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        once(&mut app, "bad", 0.1);
        app.world().resource::<SoundStats>().started > 0
    }));
    assert!(once(&mut app, "step.wood", 0.3).level() > -50.0);
}
