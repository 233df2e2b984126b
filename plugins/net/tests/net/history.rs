use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{
    Divergence, Recorder, Recording, SimState, StateError, prelude::*, testing::LinkedApps,
};
use serde::{Deserialize, Serialize};

use crate::common::*;

/// Drifts towards whoever fired it, for a time that the seed decides.
#[derive(Component, Clone, Default)]
struct Spark {
    maker: Option<Entity>,
}

#[derive(Component, Serialize, Deserialize, Clone)]
struct Fuse(i32);

#[derive(Resource, Serialize, Deserialize, Default, PartialEq, Debug)]
struct Score(u32);

#[derive(Serialize, Deserialize, Clone)]
struct Bribe(u32);

impl NetMessage for Bribe {
    const NAME: &str = "bribe";
}

#[derive(Serialize, Deserialize, Clone)]
struct Double;

impl NetAction for Double {
    const NAME: &str = "double";
}

fn shared(app: &mut App) {
    let spark = Replicate::fields("spark", |it: &mut Spark, fields| {
        fields.entity(&mut it.maker)
    });
    app.replicate(spark)
        .add_client_message::<Bribe>()
        .add_action::<Double>();
}

fn rules(app: &mut App, seed: u64) {
    let fire = move |players: Query<(Entity, &Player, &Inputs<Steer>)>,
                     tick: Res<Tick>,
                     mut commands: Commands| {
        for (maker, _, inputs) in &players {
            for place in inputs.iter().filter_map(|it| it.fire) {
                let fuse = Fuse(Rng::new(seed).fork(tick.0 as i64).range(10..=200));
                commands.spawn((
                    Replicated::default(),
                    Spark { maker: Some(maker) },
                    fuse,
                    Transform::from_translation(place),
                ));
            }
        }
    };
    fn burn(
        mut sparks: Query<(Entity, &Spark, &mut Fuse, &mut Transform)>,
        players: Query<&Transform, Without<Spark>>,
        mut score: ResMut<Score>,
        mut commands: Commands,
    ) {
        for (entity, spark, mut fuse, mut place) in &mut sparks {
            let home = spark
                .maker
                .and_then(|it| players.get(it).ok())
                .map_or(Vec3::ZERO, |it| it.translation);
            (place.translation, fuse.0) = (place.translation.lerp(home, 0.03), fuse.0 - 1);
            if fuse.0 == 0 {
                score.0 += 1;
                commands.entity(entity).despawn();
            }
        }
    }
    fn cheat(
        mut bribes: MessageReader<FromPlayer<Bribe>>,
        mut doubles: Attempts<Double>,
        mut score: ResMut<Score>,
    ) {
        score.0 += bribes.read().map(|it| it.message.0).sum::<u32>();
        doubles.judge(|_, _| {
            score.0 = score.0 * 2 % 1000;
            true
        });
    }
    app.add_plugins((server, shared))
        .replicate(Replicate::<Fuse>::whole("fuse").server_only())
        .init_resource::<Score>()
        .keep_resource::<Score>("score")
        .add_systems(FixedPostUpdate, (fire, burn, cheat).chain());
}

fn play(apps: &mut LinkedApps, steps: u32, rng: &mut Rng) {
    let meddle = |In(amount): In<u32>, mut doubles: Optimistic<Double>, mut commands: Commands| {
        doubles.attempt(Double);
        commands.run_system_cached_with(
            |In(it): In<u32>, mut server: ToServer| server.send(&Bribe(it)),
            amount,
        );
    };
    for _ in 0..steps {
        for client in &mut apps.clients {
            *steer(client) = Steer {
                direction: random_point(rng, 2.0),
                fire: rng.chance(0.1).then(|| random_point(rng, 9.0)),
            };
            if rng.chance(0.03) {
                client
                    .world_mut()
                    .run_system_cached_with(meddle, rng.range(1..=9) as u32)
                    .unwrap();
            }
        }
        apps.step(1);
    }
}

fn start(rng: &mut Rng) -> LinkedApps {
    let mut apps = LinkedApps::new(|app| rules(app, 7));
    apps.set_conditions(LinkConditions::POOR);
    apps.join("Ada", |app| shared(app.add_plugins(client)));
    play(&mut apps, 3 * SECOND, rng);
    apps
}

fn record() -> (LinkedApps, Recording, u64) {
    let rng = &mut Rng::new(1);
    let mut apps = start(rng);
    let first = apps.server.world().resource::<Tick>().0;
    Recorder::start(apps.server.world_mut(), 7);
    apps.join("Bo", |app| shared(app.add_plugins(client)));
    play(&mut apps, 4 * SECOND, rng);
    drop(apps.clients.remove(0));
    play(&mut apps, 2 * SECOND, rng);
    let recording = Recorder::stop(apps.server.world_mut()).unwrap();
    (apps, recording, first)
}

#[test]
fn a_recording_from_a_file_replays_to_the_same_end() {
    let (mut apps, recording, _) = record();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match é.replay");
    recording.write(&path).unwrap();
    let recording = Recording::read(&path).unwrap();
    assert_eq!(
        (recording.seed(), recording.ticks()),
        (7, 6 * SECOND as usize)
    );

    let mut end = recording.replay(rules).unwrap();
    assert_eq!(
        SimState::hashes(end.world()),
        SimState::hashes(apps.server.world_mut())
    );
    assert!(end.world().resource::<Score>().0 > 0 && all::<Spark>(&mut apps.server).len() > 3);

    let bytes = std::fs::read(&path).unwrap();
    let newer = [&bytes[..8], &[9], &bytes[9..]].concat();
    for (bytes, cause) in [
        (&bytes[..bytes.len() - 1], "damaged"),
        (b"", "not a replay"),
        (&newer, "newer version"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        assert!(
            Recording::read(&path)
                .err()
                .unwrap()
                .to_string()
                .contains(cause)
        );
    }
}

#[test]
fn a_replay_names_the_first_tick_and_component_that_diverge() {
    let (_, recording, first) = record();
    let nudge = move |tick: Res<Tick>, mut fuses: Query<&mut Fuse>| {
        if tick.0 == first + 100 {
            fuses.iter_mut().for_each(|mut it| it.0 += 1);
        }
    };
    let fault = recording
        .replay(|app, seed| rules(app.add_systems(FixedPreUpdate, nudge), seed))
        .err()
        .unwrap();
    assert_eq!(
        fault.to_string(),
        format!("the replay diverges at tick {}, in `fuse`", first + 100)
    );

    assert!(matches!(
        recording.replay(|app, _| rules(app, 8)),
        Err(Divergence::At { .. })
    ));
    let unknown = recording
        .replay(|app, _| shared(app.add_plugins(server)))
        .err();
    assert_eq!(unknown, Some(StateError::Unknown("fuse".into()).into()));
}

#[test]
fn forks_run_apart_from_their_source_and_alike_from_the_same_inputs() {
    let mut apps = start(&mut Rng::new(2));
    let (state, hashes) = (
        SimState::save(apps.server.world_mut()),
        SimState::hashes(apps.server.world_mut()),
    );
    let (ada, here) = (
        all::<Player>(&mut apps.server)[0].id,
        place(&mut apps.server, "Ada"),
    );
    let mut rollout = state.fork(|app| rules(app, 7)).unwrap();
    let mut try_going = |direction| {
        rollout.restore(&state).unwrap();
        assert_eq!(SimState::hashes(rollout.world()), hashes);
        (0..SECOND).for_each(|_| {
            rollout.step([(
                ada,
                Steer {
                    direction,
                    fire: Some(Vec3::Y),
                },
            )])
        });
        let body = rollout.player(ada).unwrap();
        assert!(
            rollout
                .world()
                .get::<Transform>(body)
                .unwrap()
                .translation
                .distance(here + direction * SPEED)
                < 1e-3
        );
        SimState::hashes(rollout.world())
    };
    let east = try_going(Vec3::X);
    assert_ne!(try_going(Vec3::Z), east);
    assert_eq!(try_going(Vec3::X), east);
    assert_eq!(SimState::hashes(apps.server.world_mut()), hashes);
}

#[test]
fn a_restored_server_takes_its_clients_back_with_it() {
    let rng = &mut Rng::new(3);
    let mut apps = start(rng);
    let rest = |apps: &mut LinkedApps| {
        *steer(&mut apps.clients[0]) = default();
        apps.step(SECOND);
    };
    rest(&mut apps);
    let (state, hashes) = (
        SimState::save(apps.server.world_mut()),
        SimState::hashes(apps.server.world_mut()),
    );
    let here = place(&mut apps.server, "Ada");
    play(&mut apps, 3 * SECOND, rng);
    rest(&mut apps);
    state.restore(apps.server.world_mut()).unwrap();
    assert_eq!(SimState::hashes(apps.server.world_mut()), hashes);
    rest(&mut apps);
    assert_eq!(place(&mut apps.clients[0], "Ada"), here);

    // Another server resumes from the file, and keeps her seat.
    let folder = tempfile::tempdir().unwrap();
    state.write(folder.path().join("state")).unwrap();
    let mut apps = LinkedApps::new(|app| rules(app, 7));
    SimState::read(folder.path().join("state"))
        .unwrap()
        .restore(apps.server.world_mut())
        .unwrap();
    apps.join("Ada", |app| shared(app.add_plugins(client)));
    apps.step(SECOND);
    assert_eq!(
        (
            names(&mut apps.server).len(),
            place(&mut apps.clients[0], "Ada")
        ),
        (1, here)
    );
}
