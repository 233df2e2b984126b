//! Every entity to every client in every snapshot, here and in `bevy_replicon`.
//!
//! A server's whole update is timed. Ours also rounds the fields and makes renet's packets, whose
//! headers count as its bytes; the peer is handed rounded fields and has no transport.

use std::f32::consts::TAU;

use bevy::{prelude::*, state::app::StatesPlugin, time::TimeUpdateStrategy};
use bevy_replicon::{prelude as replicon, test_app::ServerTestAppExt};
use playfield::{
    core::OneThreadPlugin,
    net::{NetIndex, NetServerSettings, testing::LinkedApps},
    prelude::*,
};
use playfield_benches::report::{Against, Report};
use serde::{Deserialize, Serialize};

use crate::walkers::*;

const RATE: f64 = 20.0;
const WARM_UP: usize = 80;
const ROUNDS: usize = 300;

struct Case {
    suffix: &'static str,
    entities: usize,
    clients: usize,
    /// One entity in this many moves.
    one_in: usize,
    /// For our side only: it makes deltas longer, and changes nothing in what the peer sends.
    latency: f32,
}

pub fn run(report: &Report) {
    let case = |suffix, entities, clients, one_in, latency| Case {
        suffix,
        entities,
        clients,
        one_in,
        latency,
    };
    for case in [
        case("", 1000, 20, 1, 0.0),
        case("_1_client", 1000, 1, 1, 0.0),
        case("_5_percent", 1000, 20, 20, 0.0),
        case("_150_ms", 1000, 20, 1, 150.0),
        case("_50_entities", 50, 4, 1, 0.0),
        case("_8000_entities", 8000, 8, 1, 0.0),
    ] {
        let names = ["cpu", "bytes"].map(|it| format!("replicate_{it}{}", case.suffix));
        if !names.iter().any(|it| report.wants(it)) {
            continue;
        }
        let (mut ours, mut theirs) = (Ours::new(&case), Theirs::new(&case));
        // They take turns, so that both meet the same load and an equally cold cache.
        let rounds = (0..WARM_UP + ROUNDS).map(|_| [ours.round(&case), theirs.round(&case)]);
        let rounds: Vec<_> = rounds.collect();
        ours.check(&case);
        theirs.check();
        for (figure, unit) in ["µs", "B"].into_iter().enumerate() {
            let median = |side: usize| {
                percentile(
                    rounds[WARM_UP..]
                        .iter()
                        .map(|it| it[side][figure])
                        .collect(),
                    0.5,
                )
            };
            report.add(
                &names[figure],
                median(0),
                unit,
                Against::Peer("bevy_replicon", median(1)),
            );
        }
    }
}

struct Ours {
    apps: LinkedApps,
    herd: Herd,
    bytes: u64,
}

fn game(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(RATE))
        .replicate(place_rule().without_interpolation())
        .replicate(yaw_rule().without_interpolation());
}

impl Ours {
    fn new(case: &Case) -> Self {
        let mut apps = LinkedApps::new(game);
        apps.server.insert_resource(NetServerSettings {
            bandwidth: 10_000.0,
            ..default()
        });
        apps.set_conditions(LinkConditions {
            latency: case.latency,
            ..default()
        });
        (0..case.clients).for_each(|it| apps.join(&format!("c{it}"), game));
        let herd = Herd::spawn(apps.server.world_mut(), crowd(case.entities, 200.0));
        Self {
            apps,
            herd,
            bytes: 0,
        }
    }

    /// Microseconds, and bytes to each client.
    fn round(&mut self, case: &Case) -> [f64; 2] {
        self.herd
            .walk(self.apps.server.world_mut(), RATE.recip() as f32, |it| {
                it % case.one_in == 0
            });
        let time = timed_update(&mut self.apps.server);
        self.apps.clients.iter_mut().for_each(App::update);
        let total = self
            .apps
            .clients
            .iter()
            .map(|it| it.world().resource::<NetStats>().bytes_received)
            .sum();
        let bytes = total - std::mem::replace(&mut self.bytes, total);
        [time.as_secs_f64() * 1e6, bytes as f64 / case.clients as f64]
    }

    /// With no latency, the last snapshot alone must have brought everything.
    fn check(&mut self, case: &Case) {
        self.apps.step(if case.latency > 0.0 { 3 } else { 0 });
        let (server, rules) = (self.apps.server.world(), (place_rule(), yaw_rule()));
        for client in self.apps.clients.iter().map(App::world) {
            for (entity, _) in &self.herd.0 {
                let copy = client
                    .resource::<NetIndex>()
                    .entity(*server.get(*entity).unwrap())
                    .unwrap();
                assert_eq!(
                    client.get(copy),
                    Some(&rules.0.rounded(server.get(*entity).unwrap()))
                );
                assert_eq!(
                    client.get(copy),
                    Some(&rules.1.rounded(server.get(*entity).unwrap()))
                );
            }
        }
    }
}

/// One component, which costs the peer less than two. postcard writes each field as a varint.
#[derive(Component, Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Rounded([i32; 3], u16);

impl Rounded {
    fn of(walker: &Walker) -> Self {
        let steps = (1 << YAW_BITS) as f32;
        Self(
            (walker.position / STEP).round().as_ivec3().into(),
            ((walker.yaw / TAU * steps).round() % steps) as u16,
        )
    }
}

struct Theirs {
    server: App,
    clients: Vec<App>,
    herd: Vec<(Entity, Walker)>,
}

impl Theirs {
    fn new(case: &Case) -> Self {
        let app = || {
            let mut app = App::new();
            app.add_plugins((
                MinimalPlugins,
                OneThreadPlugin,
                StatesPlugin,
                replicon::RepliconPlugins,
            ))
            .insert_resource(Time::<Fixed>::from_hz(RATE))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
            replicon::AppRuleExt::replicate::<Rounded>(&mut app).finish();
            app.cleanup();
            app
        };
        let mut server = app();
        let mut clients: Vec<_> = (0..case.clients).map(|_| app()).collect();
        clients.iter_mut().for_each(|it| server.connect_client(it));
        let spawn = |it: Walker| {
            (
                server
                    .world_mut()
                    .spawn((replicon::Replicated, Rounded::of(&it)))
                    .id(),
                it,
            )
        };
        let herd = crowd(case.entities, 200.0).into_iter().map(spawn).collect();
        Self {
            server,
            clients,
            herd,
        }
    }

    fn round(&mut self, case: &Case) -> [f64; 2] {
        for (entity, walker) in self.herd.iter_mut().step_by(case.one_in) {
            walker.walk(RATE.recip() as f32);
            *self.server.world_mut().get_mut(*entity).unwrap() = Rounded::of(walker);
        }
        let time = timed_update(&mut self.server);
        let sent = self
            .server
            .world()
            .resource::<replicon::ServerMessages>()
            .iter_sent();
        let bytes: usize = sent.map(|(.., message)| message.len()).sum();
        for client in &mut self.clients {
            self.server.exchange_with_client(client);
            client.update();
            self.server.exchange_with_client(client);
        }
        [time.as_secs_f64() * 1e6, bytes as f64 / case.clients as f64]
    }

    fn check(&mut self) {
        let sorted = |app: &mut App| {
            let mut all: Vec<Rounded> = app
                .world_mut()
                .query::<&Rounded>()
                .iter(app.world())
                .copied()
                .collect();
            all.sort();
            all
        };
        let truth = sorted(&mut self.server);
        assert!(self.clients.iter_mut().all(|it| sorted(it) == truth));
    }
}
