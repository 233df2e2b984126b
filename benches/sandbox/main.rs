//! The item ledger, the mixer beside kira's own voices, and the start of a game.

mod start;

use std::{hint::black_box, sync::Arc, time::Duration};

use bevy::prelude::*;
use kira::{
    AudioManager, AudioManagerSettings, Frame, Tween,
    backend::{Backend, Renderer},
    sound::static_sound::{StaticSoundData, StaticSoundHandle},
    track::TrackBuilder,
};
use playfield::{
    audio::{Offline, Recording, SAMPLE_RATE, SendsTo, SoundStats},
    prelude::*,
};
use playfield_benches::report::{Against, Report, median_ms, race};

const VOICES: usize = 64;
const FRAMES: usize = 60;
const SAMPLES_A_FRAME: usize = SAMPLE_RATE as usize / FRAMES;
const CATALOG: &str = r#"(
    items: [(key: "dirt"), (key: "log"), (key: "planks"), (key: "table")],
    containers: [(key: "cursor"), (key: "pack", slots: 36), (key: "grid", slots: 9, grid: 3)],
    recipes: [
        (shapeless: ["log"], makes: ("planks", 4)),
        (shape: ["PP", "PP"], legend: {'P': "planks"}, makes: ("table", 1)),
    ],
)"#;

/// Players with a cursor, a pack that is two thirds full, and a grid that makes a table.
fn ledger(report: &Report, players: u64, suffix: &str) {
    let mut ledger = Ledger::new(Catalog::from_ron(CATALOG).unwrap());
    let [dirt, planks, table] =
        ["dirt", "planks", "table"].map(|it| ledger.catalog().item(it).unwrap());
    let own = |player: u64| [0, 1, 2].map(|it| ContainerId(3 * player + it));
    for containers @ [hand, pack, grid] in (0..players).map(own) {
        let furnished = ledger.transact(|it| {
            for (id, kind) in containers.into_iter().zip(["cursor", "pack", "grid"]) {
                it.open(id, it.catalog().kind(kind)?)?;
            }
            it.mint(hand, planks, 8)?;
            [0, 1, 3, 4]
                .into_iter()
                .try_for_each(|cell| it.shift(hand.slot(0), grid.slot(cell), 2))?;
            it.mint(pack, dirt, 24 * 64 - 9)
        });
        furnished.unwrap();
    }
    // Each is two transactions, the second of which undoes the first.
    type Pair = fn(&mut Ledger, [ContainerId; 3], [ItemId; 3]) -> Result<(), LedgerError>;
    let cases: [(&str, Pair); 3] = [
        ("click", |ledger, [hand, pack, _], _| {
            (0..2).try_for_each(|_| {
                ledger.transact(|it| it.click(hand.slot(0), SlotClick::Primary(pack.slot(7))))
            })
        }),
        ("pick_up", |ledger, [_, pack, _], [dirt, ..]| {
            ledger.transact(|it| it.mint(pack, dirt, 20))?;
            ledger.transact(|it| it.spend(pack, dirt, 20))
        }),
        ("craft", |ledger, [hand, _, grid], [_, planks, table]| {
            ledger.transact(|it| it.click(hand.slot(0), SlotClick::Craft(grid)))?;
            ledger.transact(|it| {
                it.spend(hand, table, 1)?;
                it.mint(hand, planks, 4)?;
                [0, 1, 3, 4]
                    .into_iter()
                    .try_for_each(|cell| it.shift(hand.slot(0), grid.slot(cell), 1))
            })
        }),
    ];
    for (case, pair) in cases {
        let mut rng = Rng::new(1);
        let thousand = median_ms(|| {
            for _ in 0..500 {
                pair(
                    &mut ledger,
                    own(rng.next_u64() % players),
                    [dirt, planks, table],
                )
                .unwrap();
            }
            black_box(ledger.take_changed());
        });
        assert_eq!(
            [dirt, planks, table].map(|it| ledger.total(it)),
            [(24 * 64 - 9) * players, 8 * players, 0]
        );
        report.add(
            &format!("ledger_{case}{suffix}"),
            thousand,
            "µs",
            Against::Nothing,
        );
    }
}

fn place(voice: usize, frame: usize) -> Vec3 {
    Quat::from_rotation_y(voice as f32 + frame as f32 / 40.0) * Vec3::X * (3.0 + voice as f32 / 4.0)
}

fn pitch(voice: usize) -> f32 {
    0.8 + voice as f32 / 150.0
}

struct Memory(Option<Renderer>);

impl Backend for Memory {
    type Settings = ();
    type Error = ();

    fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// kira's static sounds on one track, placed as bevy_kira_audio places them: by volume and panning.
/// It has no filter for distance, no bus effects and no reverb.
fn peer(
    clip: &Recording,
) -> (
    impl Sized + use<>,
    AudioManager<Memory>,
    Vec<StaticSoundHandle>,
) {
    let mut manager = AudioManager::<Memory>::new(AudioManagerSettings::default()).unwrap();
    let mut track = manager.add_sub_track(TrackBuilder::new()).unwrap();
    let start = |voice| {
        let frames: Arc<[Frame]> = clip.0.iter().map(|it| Frame::new(it[0], it[1])).collect();
        let sound = StaticSoundData {
            sample_rate: SAMPLE_RATE,
            frames,
            settings: default(),
            slice: None,
        };
        track
            .play(sound.loop_region(..).playback_rate(f64::from(pitch(voice))))
            .unwrap()
    };
    let handles = (0..VOICES).map(start).collect();
    (track, manager, handles)
}

/// A second of 64 looping voices, each with its own clip and pitch, and each moving in every frame.
fn mixer(report: &Report) {
    let mut app = Offline::default();
    let cues: String = (0..VOICES)
        .map(|it| format!(r#""{it}": (loops: 1, volume: -12, layers: [()]),"#))
        .collect();
    let world = app.add_cues(&format!("{{{cues}}}")).world_mut();
    world
        .query::<&mut SendsTo>()
        .single_mut(world)
        .unwrap()
        .level = 0.3;
    let emitter = |it: usize| {
        (
            SoundEmitter {
                pitch: pitch(it),
                ..SoundEmitter::new(it.to_string())
            },
            Transform::default(),
        )
    };
    let emitters: Vec<_> = world.spawn_batch((0..VOICES).map(emitter)).collect();
    let (_track, mut manager, mut handles) = peer(&app.record(1.0));

    let (mut heard, mut theirs) = (
        Recording::default(),
        Recording(vec![[0.0; 2]; SAMPLES_A_FRAME]),
    );
    let times = race([
        &mut || {
            for frame in 0..FRAMES {
                for (voice, &entity) in emitters.iter().enumerate() {
                    app.world_mut()
                        .get_mut::<Transform>(entity)
                        .unwrap()
                        .translation = place(voice, frame);
                }
                heard = app.record(1.0 / FRAMES as f32);
            }
        },
        &mut || {
            let tween = Tween {
                duration: Duration::from_millis(10),
                ..default()
            };
            for frame in 0..FRAMES {
                for (voice, handle) in handles.iter_mut().enumerate() {
                    let place = place(voice, frame);
                    handle.set_volume(-20.0 * ops::log10(place.length()), tween);
                    handle.set_panning(place.normalize().x, tween);
                }
                let renderer = manager.backend_mut().0.as_mut().unwrap();
                renderer.on_start_processing();
                renderer.process(theirs.0.as_flattened_mut(), 2);
            }
        },
    ]);
    let mixing =
        median_ms(|| _ = black_box(Recording::take(app.world_mut(), SAMPLE_RATE as usize)));
    assert_eq!(app.world().resource::<SoundStats>().voices, VOICES);
    assert!(heard.level() > -40.0 && theirs.level() > -40.0);
    report.add("voices_64", mixing / 10.0, "% core", Against::Nothing);
    report.add(
        "voices_64_with_app",
        times[0] / 10.0,
        "% core",
        Against::Peer("kira's own voices", times[1] / 10.0),
    );
}

fn main() {
    let report = Report::from_args();
    if report.wants("ledger") {
        ledger(&report, 16, "");
        ledger(&report, 30_000, "_30k");
    }
    if report.wants("voices_64") {
        mixer(&report);
    }
    if report.wants("new_world") {
        start::new_world(&report);
    }
}
