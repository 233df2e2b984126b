//! Property tests: whatever bytes a decoder is fed, it returns, and its host carries on.

use std::time::Duration;

use bevy::prelude::*;
use bevy_renet::renet::RenetClient;
use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use crate::{
    handshake::JoinRequest,
    input::{InputQueue, RawInput, Report},
    join::{Applicant, Origin},
    link::{Lane, MemoryEnd, Pipe, Received, Side, Wire, connection_config},
    prelude::*,
    protocol::Protocol,
    replication::{Ack, Mirror, apply_arrivals, interpolate},
    server::Links,
    testing::{LinkedApps, stepped_app},
};

#[derive(Serialize, Deserialize, Clone, Default, Component)]
struct Note(String, Vec<f32>);

impl NetInput for Note {
    const NAME: &str = "note";
}

impl NetAction for Note {
    const NAME: &str = "note";
}

fn game(app: &mut App) {
    app.add_input::<Note>()
        .add_action::<Note>()
        .replicate(Replicate::transform(0.01).predicted())
        .replicate(Replicate::<ChildOf>::whole("parent"))
        .replicate(Replicate::<Note>::whole("note"));
}

/// Random bytes seldom get past a header, so most of these are `sample` with a few faults.
fn mangle(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.range(1..=3) {
        let at = rng.range(0..=bytes.len() as i32 - 1) as usize;
        match rng.range(0..=9) {
            0 => {
                bytes = (0..rng.range(0..=200))
                    .map(|_| rng.next_u64() as u8)
                    .collect()
            }
            1 => bytes.truncate(at),
            2 => bytes.insert(at, rng.next_u64() as u8),
            3 => bytes[at..].iter_mut().take(8).for_each(|it| *it = 0xff),
            4 => bytes[at..].iter_mut().take(8).for_each(|it| *it = 0),
            _ => bytes
                .get_mut(at)
                .into_iter()
                .for_each(|it| *it ^= 1 << rng.range(0..=7)),
        }
    }
    bytes
}

/// A client that writes its own bytes.
struct Rogue {
    end: MemoryEnd,
    renet: RenetClient,
    wire: Wire,
}

impl Rogue {
    fn join(apps: &mut LinkedApps, number: u32) -> Self {
        let name = format!("rogue {number}");
        let request = JoinRequest {
            terms: Protocol::terms(apps.server.world()),
            name: name.parse().unwrap(),
            password: None,
            seat: None,
            spectate: false,
            token: None,
        };
        let applicant = Applicant {
            request,
            key: crate::PlayerKey::from_phrase(&name).public(),
            origin: Origin::Guest,
        };
        let end = apps.listener().guest_address().dial(applicant).unwrap();
        Self {
            end,
            renet: RenetClient::new(connection_config()),
            wire: Wire::new(Side::Client),
        }
    }

    fn datagrams(&mut self, report: Vec<u8>) -> Vec<Vec<u8>> {
        let (pipe, mut datagrams) = (&mut Pipe::Client(&mut self.renet), Vec::new());
        pipe.send(Lane::State, report);
        self.wire.pass_time(Duration::from_millis(16));
        self.wire.flush(pipe, |it| datagrams.push(it));
        datagrams
    }

    /// Returns the snapshots' packets.
    fn receive(&mut self) -> Vec<Vec<u8>> {
        let pipe = &mut Pipe::Client(&mut self.renet);
        self.end.receive(|received| {
            if let Received::Datagram(bytes) = received {
                self.wire.take_datagram(pipe, &bytes).unwrap();
            }
        });
        std::iter::from_fn(|| pipe.receive(Lane::State))
            .map(|it| it.to_vec())
            .collect()
    }
}

fn report(acks: &[Ack], queue: &InputQueue) -> Vec<u8> {
    Report::write(acks.iter().copied(), Duration::from_millis(3), queue)
}

fn busy_server() -> LinkedApps {
    let mut apps = LinkedApps::new(|app| {
        let spin =
            |mut all: Query<&mut Transform>| all.iter_mut().for_each(|mut it| it.rotate_y(0.1));
        game(
            app.register_required_components::<Player, Transform>()
                .add_systems(FixedUpdate, spin),
        );
    });
    let world = apps.server.world_mut();
    for _ in 0..3 {
        let parent = world
            .spawn((
                Replicated::default(),
                Transform::default(),
                Note("é".into(), vec![1.0]),
            ))
            .id();
        world.spawn((Replicated::default(), Transform::default(), ChildOf(parent)));
    }
    apps
}

fn players(apps: &mut LinkedApps) -> usize {
    apps.server
        .world_mut()
        .query::<&Player>()
        .iter(apps.server.world())
        .count()
}

#[test]
fn a_server_outlives_any_bytes_and_closes_only_their_sender() {
    let (mut apps, rng) = (busy_server(), &mut Rng::new(1));
    apps.join("Ada", game);
    let mut closed = 0;
    for number in 0..1500 {
        let (mut rogue, mut queue) = (Rogue::join(&mut apps, number), InputQueue::default());
        let note = Note("hello".into(), vec![0.5; 3]);
        for layer in [rng.range(0..=2); 4] {
            queue.push(RawInput::new(&note, default()));
            let tick = apps.server.world().resource::<playfield_core::Tick>().0 as u32;
            let mut bytes = [
                crate::message::encode(&(2_u16, 1_u16, 1_u64, &note)),
                report(
                    &[Ack {
                        number: tick - 1.min(tick),
                        parts: 1,
                    }],
                    &queue,
                ),
            ];
            if let Some(chosen) = bytes.get_mut(layer as usize) {
                *chosen = mangle(chosen, rng);
            }
            let [message, report] = bytes;
            rogue.wire.queue(Channel::Reliable, &message);
            for datagram in rogue.datagrams(report) {
                rogue.end.send(if layer == 2 {
                    mangle(&datagram, rng)
                } else {
                    datagram
                });
            }
            apps.step(1);
        }
        closed += usize::from(players(&mut apps) == 1);
        rogue.end.say_goodbye();
        apps.run_until(|apps| players(apps) == 1);
    }
    apps.step(2);
    assert!((300..1200).contains(&closed), "{closed}");
    assert_eq!(
        (
            players(&mut apps),
            apps.server
                .world()
                .resource::<bevy_renet::RenetServer>()
                .0
                .connected_clients()
        ),
        (1, 1)
    );
}

#[test]
fn a_client_outlives_any_snapshot() {
    let (mut apps, rng) = (busy_server(), &mut Rng::new(2));
    let mut rogue = Rogue::join(&mut apps, 0);
    let kinds = apps.server.world().resource::<Protocol>().kinds.clone();
    let (mut mirror, mut packets) = (Mirror::new(0), Vec::new());
    while packets.len() < 6 {
        apps.step(1);
        for packet in rogue.receive() {
            mirror.read(&packet, &kinds, 1).unwrap();
            packets.push(packet);
        }
        let report = report(mirror.acks.make_contiguous(), &default());
        rogue
            .datagrams(report)
            .into_iter()
            .for_each(|it| rogue.end.send(it));
    }

    let mut client = stepped_app(NetClientPlugin, game);
    let (world, mut refused) = (client.world_mut(), 0);
    for _ in 0..6000 {
        let (mut mirror, victim) = (Mirror::new(0), rng.range(0..=5));
        for (packet, place) in packets.iter().zip(0..) {
            let packet = if place == victim {
                mangle(packet, rng)
            } else {
                packet.clone()
            };
            let outcome = mirror.read(&packet, &kinds, 1);
            apply_arrivals(world, &mut mirror, true, &|_| None);
            interpolate(world, &mut mirror, f64::from(place * 3 - 2), 10.0);
            if outcome.is_err() {
                refused += 1;
                break;
            }
        }
        crate::replication::forget_replicas(world);
    }
    assert!((1000..5500).contains(&refused), "{refused}");
}

#[test]
fn a_message_that_claims_to_be_too_long_closes_its_sender_at_once() {
    let mut apps = busy_server();
    let mut rogue = Rogue::join(&mut apps, 0);
    apps.step(2);
    assert_eq!(players(&mut apps), 1);
    rogue
        .wire
        .queue(Channel::Bulk, &vec![0; Channel::MAX_CLIENT_BYTES + 1]);
    rogue
        .datagrams(report(&[], &default()))
        .into_iter()
        .for_each(|it| rogue.end.send(it));
    apps.step(1);
    assert_eq!(players(&mut apps), 0);
}

#[test]
fn a_client_that_never_acknowledges_costs_no_more_as_time_passes() {
    let mut apps = busy_server();
    let mut rogue = Rogue::join(&mut apps, 0);
    let mut entities = std::collections::VecDeque::new();
    let mut run = |steps| {
        for _ in 0..steps {
            let world = apps.server.world_mut();
            entities.push_back(
                world
                    .spawn((Replicated::default(), Transform::default()))
                    .id(),
            );
            entities
                .pop_front_if(|_| world.entities().count_spawned() > 1000)
                .map(|it| world.despawn(it));
            rogue.end.receive(drop);
            rogue
                .datagrams(report(&[], &default()))
                .into_iter()
                .for_each(|it| rogue.end.send(it));
            apps.step(1);
        }
        assert_eq!(players(&mut apps), 1);
        apps.server.world().resource::<Links>().records()
    };
    let early = run(2000);
    assert!(run(6000) <= early + early / 10);
}
