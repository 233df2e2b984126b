use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_core::prelude::*;
use playfield_net::{NetServerSettings, Replaying, ServerClock, prelude::*, testing::LinkedApps};
use serde::{Deserialize, Serialize};

use crate::common::*;

/// The poor link with its latency as a round trip, and as each way.
fn poor_links() -> impl Iterator<Item = LinkConditions> {
    let link = |(latency, seed)| LinkConditions {
        latency,
        seed,
        ..LinkConditions::POOR
    };
    [(150.0, 1), (150.0, 2), (300.0, 3)].into_iter().map(link)
}

#[test]
fn no_press_is_lost_or_repeated_and_a_free_walk_needs_no_correction() {
    for conditions in poor_links() {
        let mut apps = party(&["Ada"], conditions, plain);
        let (mut rng, mut presses) = (Rng::new(4), 0);
        for _ in 0..30 * SECOND {
            let before = place(&mut apps.clients[0], "Ada");
            let mut steer = steer(&mut apps.clients[0]);
            steer.direction = (steer.direction + random_point(&mut rng, 0.5)).normalize();
            steer.fire = rng.chance(0.3).then_some(Vec3::X);
            presses += u32::from(steer.fire.is_some());
            apps.step(1);
            // It answers in the same tick.
            let moved = place(&mut apps.clients[0], "Ada").distance(before);
            assert!((moved - SPEED / SECOND as f32).abs() < 1e-3);
        }
        steer(&mut apps.clients[0]).direction = Vec3::ZERO;
        apps.step(SECOND);
        assert_eq!(all::<Shots>(&mut apps.server), [Shots(presses)]);
        assert_eq!(
            place(&mut apps.server, "Ada"),
            place(&mut apps.clients[0], "Ada")
        );

        let NetStats {
            rollbacks, link, ..
        } = stats(&apps.clients[0]);
        assert_eq!(*rollbacks, 0);
        let above_latency = link.round_trip.as_millis() as f32 - conditions.latency;
        assert!(
            (10.0..110.0).contains(&above_latency) && (0.04..0.16).contains(&link.loss),
            "{link}"
        );
        assert!(link.buffer_depth < 10, "{link}");
    }
}

#[test]
fn presses_and_prediction_hold_on_a_server_so_busy_that_clients_take_turns() {
    let mut apps = party(&["Ada"], LinkConditions::POOR, plain);
    let (maker, door) = (
        playfield_net::Bots::like(apps.server.world()),
        apps.listener().guest_address(),
    );
    let name = |it| format!("b{it}").parse::<PlayerName>().unwrap();
    let mut bots: Vec<_> = (0..260)
        .map(|it| maker.in_memory(&door, name(it)))
        .collect();
    steer(&mut apps.clients[0]).direction = Vec3::X;
    for step in 0..4 * SECOND {
        for bot in &mut bots {
            bot.receive(Time::<Fixed>::default().timestep());
            bot.flush();
        }
        steer(&mut apps.clients[0]).fire = (step < 100).then_some(Vec3::X);
        apps.step(1);
    }
    assert_eq!(
        all::<Shots>(&mut apps.server)
            .iter()
            .map(|it| it.0)
            .sum::<u32>(),
        100
    );
    assert_eq!(
        (
            all::<Shots>(&mut apps.clients[0]).len(),
            stats(&apps.clients[0]).rollbacks
        ),
        (261, 0)
    );
}

#[test]
fn a_press_counts_once_at_any_frame_rate() {
    for (frames, ticks) in [(4, 1), (1, 4)] {
        let mut apps = party(&["Ada"], LinkConditions::POOR, plain);
        let frame = Time::<Fixed>::default().timestep() * ticks / frames;
        apps.clients[0].insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        for round in 0..200 {
            for frame in 0..frames {
                if round < 100 && frame == round % frames && round % 2 == 0 {
                    steer(&mut apps.clients[0]).fire = Some(Vec3::X);
                }
                apps.clients[0].update();
            }
            (0..ticks).for_each(|_| apps.server.update());
        }
        assert_eq!(all::<Shots>(&mut apps.server), [Shots(50)]);
    }
}

#[test]
fn a_correction_is_replayed_and_fades_from_the_picture_only() {
    #[derive(Resource, Default)]
    struct Replayed(u64);
    let mut apps = party(&["Ada"], LinkConditions::POOR, |app| {
        let count = |replaying: Option<Res<Replaying>>, mut count: ResMut<Replayed>| {
            count.0 += u64::from(replaying.is_some())
        };
        app.add_plugins(TransformPlugin)
            .init_resource::<Replayed>()
            .add_systems(Simulation, count);
    });
    steer(&mut apps.clients[0]).direction = Vec3::X;
    apps.step(SECOND);
    let [truth, own] = [&mut apps.server, &mut apps.clients[0]].map(|it| player(it, "Ada"));
    apps.server
        .world_mut()
        .get_mut::<Transform>(truth)
        .unwrap()
        .translation
        .z = 2.0;

    let (start, mut drawn) = (place(&mut apps.clients[0], "Ada").x, 0.0);
    for step in 1..=2 * SECOND {
        apps.step(1);
        let simulated = place(&mut apps.clients[0], "Ada");
        assert!(simulated.z == 0.0 || simulated.z == 2.0);
        assert!((simulated.x - start - SPEED * step as f32 / SECOND as f32).abs() < 1e-3);
        let now = apps.clients[0]
            .world()
            .get::<GlobalTransform>(own)
            .unwrap()
            .translation()
            .z;
        assert!((0.0..0.35).contains(&(now - drawn)), "{drawn} to {now}");
        drawn = now;
    }
    assert!((drawn - 2.0).abs() < 1e-3);
    let stats = stats(&apps.clients[0]);
    assert_eq!((stats.rollbacks, stats.last_correction), (1, 2.0));
    assert_eq!(
        stats.replayed_ticks,
        apps.clients[0].world().resource::<Replayed>().0
    );
}

#[test]
fn a_client_can_claim_neither_a_place_nor_a_nan() {
    let mut apps = party(&["Ada"], default(), plain);
    let own = player(&mut apps.clients[0], "Ada");
    apps.clients[0]
        .world_mut()
        .get_mut::<Transform>(own)
        .unwrap()
        .translation
        .x = 50.0;
    steer(&mut apps.clients[0]).direction = Vec3::NAN;
    apps.step(SECOND);
    assert_eq!(place(&mut apps.server, "Ada"), Vec3::ZERO);
    assert_eq!(place(&mut apps.clients[0], "Ada"), Vec3::ZERO);
}

#[test]
fn an_owned_entity_takes_its_owner_s_inputs_until_it_changes_hands() {
    let mut apps = party(&["Ada", "Bo"], LinkConditions::POOR, plain);
    let [ada, bo] = ["Ada", "Bo"].map(|it| player(&mut apps.server, it));
    let car = spawn(&mut apps, (Transform::default(), Shots(0)));
    let mut drive = |owner: Option<Entity>| {
        let mut held = apps.server.world_mut().entity_mut(car);
        held.remove::<Owner>();
        owner.map(|it| held.insert(Owner(it)));
        apps.step(SECOND);
        let start = apps
            .server
            .world()
            .get::<Transform>(car)
            .unwrap()
            .translation;
        for directions in [[Vec3::X, Vec3::Z], [Vec3::ZERO; 2]] {
            (0..2).for_each(|it| steer(&mut apps.clients[it]).direction = directions[it]);
            apps.step(SECOND);
        }
        let end = apps
            .server
            .world()
            .get::<Transform>(car)
            .unwrap()
            .translation;
        let copies = [0, 1].map(|it| copy(&apps, it, car).unwrap());
        assert!(
            copies
                .iter()
                .all(|it| it.get::<Transform>().unwrap().translation.distance(end) < 0.01)
        );
        (end - start, copies.map(|it| it.contains::<Predicted>()))
    };
    assert_eq!(drive(Some(ada)), (Vec3::X * SPEED, [true, false]));
    assert_eq!(drive(Some(bo)), (Vec3::Z * SPEED, [false, true]));
    assert_eq!(drive(None), (Vec3::ZERO, [false, false]));
}

/// Goes round a circle of 10 m at 8 m/s.
#[derive(Component)]
struct Runner;

fn lap(tick: f64) -> Vec3 {
    Quat::from_rotation_y((tick / f64::from(SECOND) * 0.8) as f32) * Vec3::X * 10.0
}

#[derive(Resource, Default)]
struct Hits {
    rewound: u32,
    present: u32,
}

fn range(app: &mut App) {
    fn run(mut runner: Single<&mut Transform, With<Runner>>, tick: Res<Tick>) {
        runner.translation = lap(tick.0 as f64);
    }
    fn judge(
        shooter: Single<&Inputs<Steer>>,
        rewind: Rewind,
        tick: Res<Tick>,
        mut hits: ResMut<Hits>,
    ) {
        for (seen, towards) in shooter.iter().filter_map(|it| Some((it.seen, it.fire?))) {
            let hit = |time| {
                rewind.raycast(
                    time,
                    Ray3d::new(Vec3::ZERO, Dir3::new(towards).unwrap()),
                    50.0,
                    |_| true,
                )
            };
            hits.rewound += u32::from(hit(seen).is_some_and(|it| (it.distance - 9.8).abs() < 0.2));
            hits.present += u32::from(hit(playfield_net::ViewTime::at_tick(tick.0)).is_some());
        }
    }
    app.add_plugins(server)
        .init_resource::<Hits>()
        .add_systems(FixedPostUpdate, (run, judge));
}

fn shooting_range(conditions: LinkConditions) -> (LinkedApps, Entity) {
    let mut apps = LinkedApps::new(range);
    apps.set_conditions(conditions);
    apps.join("Ada", client);
    let runner = spawn(
        &mut apps,
        (
            Runner,
            Hitbox::Sphere {
                centre: Vec3::ZERO,
                radius: 0.2,
            },
        ),
    );
    apps.step(3 * SECOND);
    (apps, runner)
}

fn seen(apps: &LinkedApps, entity: Entity) -> Vec3 {
    copy(apps, 0, entity)
        .unwrap()
        .get::<Transform>()
        .unwrap()
        .translation
}

fn shoot(apps: &mut LinkedApps, runner: Entity) -> (u32, u32) {
    for _ in 0..200 {
        steer(&mut apps.clients[0]).fire = Some(seen(apps, runner));
        apps.step(7);
    }
    apps.step(SECOND);
    let hits = apps.server.world_mut().remove_resource::<Hits>().unwrap();
    apps.server.init_resource::<Hits>();
    (hits.rewound, hits.present)
}

#[test]
fn a_shot_at_what_the_shooter_saw_hits_within_the_window() {
    for conditions in poor_links() {
        let (mut apps, runner) = shooting_range(conditions);
        assert_eq!(shoot(&mut apps, runner), (200, 0), "{conditions:?}");
        apps.server
            .world_mut()
            .resource_mut::<NetServerSettings>()
            .rewind_limit = 100.0;
        assert_eq!(shoot(&mut apps, runner), (0, 0));
    }
}

#[test]
fn others_move_smoothly_on_a_synchronised_clock_and_coast_only_so_far() {
    let (mut apps, runner) = shooting_range(LinkConditions::POOR);
    let pace = 8.0 / SECOND as f32;
    for step in 0..20 * SECOND {
        // Nor does gaining or losing a component make it jump.
        match (step % 100, apps.server.world_mut().entity_mut(runner)) {
            (0, mut runner) => _ = runner.insert(Shots(1)),
            (50, mut runner) => _ = runner.remove::<Shots>(),
            _ => {}
        }
        let before = seen(&apps, runner);
        apps.step(1);
        let clock = apps.clients[0].world().resource::<ServerClock>();
        assert!((clock.now() - apps.server.world().resource::<Tick>().0 as f64).abs() < 3.0);
        assert!(seen(&apps, runner).distance(lap(clock.shown())) < 0.15);
        assert!((0.7..1.3).contains(&(seen(&apps, runner).distance(before) / pace)));
    }

    apps.set_conditions(LinkConditions {
        loss: 1.0,
        ..default()
    });
    apps.step(SECOND);
    let id = *apps.server.world().get(runner).unwrap();
    let last = apps.clients[0]
        .world()
        .resource::<ServerConnection>()
        .last_news(id)
        .unwrap();
    let stopped = seen(&apps, runner);
    assert!((stopped.distance(lap(last as f64)) - 8.0 * 0.3).abs() < 0.1);
    apps.step(SECOND);
    assert_eq!(seen(&apps, runner), stopped);
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Debug)]
struct Plant(Vec3);

impl NetAction for Plant {
    const NAME: &str = "plant";
}

#[derive(Resource, Default)]
struct Verdicts(Vec<(Plant, bool)>);

#[test]
fn each_attempt_is_judged_once_where_the_player_stood_when_they_made_it() {
    fn judge(mut attempts: Attempts<Plant>, bodies: Query<&Transform>) {
        attempts
            .judge(|player, plant| bodies.get(player).unwrap().translation.distance(plant.0) < 0.3);
    }
    fn note(mut judged: MessageReader<Judged<Plant>>, mut verdicts: ResMut<Verdicts>) {
        verdicts
            .0
            .extend(judged.read().map(|it| (it.action, it.confirmed)));
    }
    // Without loss, as a message that is sent again comes later than its inputs.
    let mut apps = party(
        &["Ada"],
        LinkConditions {
            latency: 150.0,
            jitter: 120.0,
            ..default()
        },
        |app| {
            app.add_action::<Plant>()
                .init_resource::<Verdicts>()
                .add_systems(FixedPostUpdate, judge)
                .add_systems(Update, note);
        },
    );
    let attempt = |apps: &mut LinkedApps, offset: f32| {
        let plant = Plant(place(&mut apps.clients[0], "Ada") + Vec3::Y * offset);
        let system = |In(plant): In<Plant>, mut hands: Optimistic<Plant>| {
            hands.attempt(plant).map(|_| hands.pending().len())
        };
        (
            plant,
            apps.clients[0]
                .world_mut()
                .run_system_cached_with(system, plant)
                .unwrap(),
        )
    };
    steer(&mut apps.clients[0]).direction = Vec3::X;
    let mut expected = Vec::new();
    for count in 0..60 {
        let (plant, pending) = attempt(&mut apps, (count % 2) as f32);
        assert!(pending.unwrap() > usize::from(count > 0));
        expected.push((plant, count % 2 == 0));
        apps.step(5);
    }
    assert_eq!(attempt(&mut apps, f32::NAN).1, None);
    apps.step(SECOND);

    expected.push((attempt(&mut apps, 0.0).0, false));
    apps.clients[0]
        .world_mut()
        .resource_mut::<ServerConnection>()
        .close("bye");
    apps.step(2);
    assert_eq!(apps.clients[0].world().resource::<Verdicts>().0, expected);
}

#[test]
fn an_attempt_made_just_before_leaving_is_still_judged() {
    fn judge(mut attempts: Attempts<Plant>, players: Query<&Player>, mut seen: ResMut<Verdicts>) {
        attempts.judge(|player, &plant| {
            seen.0.push((plant, players.contains(player)));
            true
        });
    }
    let mut apps = party(&["Ada"], default(), |app| {
        app.add_action::<Plant>()
            .init_resource::<Verdicts>()
            .add_systems(FixedPostUpdate, judge);
    });
    let mut client = apps.clients.remove(0);
    (0..8).for_each(|_| client.update());
    let attempt = |mut hands: Optimistic<Plant>| _ = hands.attempt(Plant(Vec3::X));
    client.world_mut().run_system_cached(attempt).unwrap();
    client.update();
    drop(client);
    apps.step(12);
    assert_eq!(
        apps.server.world().resource::<Verdicts>().0,
        [(Plant(Vec3::X), true)]
    );
    assert!(names(&mut apps.server).is_empty());
}
