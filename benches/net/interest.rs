//! More entities than a client can be sent.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use playfield::{
    TICK_RATE,
    net::{Bots, NetIndex, NetServerSettings, ServerClock, testing::LinkedApps},
    prelude::*,
};
use playfield_benches::report::{Against, Report};

use crate::walkers::*;

const TICK: f32 = TICK_RATE.recip() as f32;
/// netcode's prefix, sequence and tag, at most.
const NETCODE_BYTES: u64 = 25;

fn game(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(TICK_RATE))
        .replicate(place_rule())
        .replicate(yaw_rule());
}

fn players(server: &mut App) -> Vec<Entity> {
    let world = server.world_mut();
    world
        .query_filtered::<Entity, With<Player>>()
        .iter(world)
        .collect()
}

pub fn bubble(report: &Report) {
    for (suffix, conditions) in [("", default()), ("_poor_link", LinkConditions::POOR)] {
        if report.wants("bubble") {
            let [bytes, error, staleness] = watch_bubble(conditions);
            // The conditioner doubles and bunches datagrams, so only a clean link shows their size.
            if suffix.is_empty() {
                report.add("bubble_bytes", bytes, "B", Against::Nothing);
            }
            report.add(
                &format!("bubble_p95_error{suffix}"),
                error * 100.0,
                "cm",
                Against::Nothing,
            );
            report.add(
                &format!("bubble_stalest{suffix}"),
                staleness,
                "s",
                Against::Nothing,
            );
        }
    }
}

/// The longest snapshot, the 95th percentile of the error in what is shown within 20 m, and the
/// age of the oldest news within 60 m.
fn watch_bubble(conditions: LinkConditions) -> [f64; 3] {
    const WARM_UP: u32 = 300;
    let mut apps = LinkedApps::new(game);
    apps.server.insert_resource(NetServerSettings {
        bandwidth: 12.0,
        ..default()
    });
    apps.set_conditions(conditions);
    apps.join("Ada", game);
    apps.step(2);
    let player = players(&mut apps.server)[0];
    apps.server
        .world_mut()
        .entity_mut(player)
        .insert((Bubble::new(60.0), Transform::default()));
    let mut herd = Herd::spawn(apps.server.world_mut(), crowd(2000, 200.0));
    // The player walks too, where the whole bubble is full.
    let mut viewer = crowd(1, 70.0).remove(0);

    let mut past = VecDeque::<Vec<Vec3>>::new();
    let mut entered = vec![0; herd.0.len()];
    let (mut longest, mut errors, mut stalest, mut received) = (0, Vec::new(), 0, (0, 0));
    for step in 0..WARM_UP + 3600 {
        viewer.walk(TICK);
        apps.server
            .world_mut()
            .get_mut::<Transform>(player)
            .unwrap()
            .translation = viewer.position;
        herd.walk(apps.server.world_mut(), TICK, |_| true);
        past.truncate(100);
        past.push_front(herd.0.iter().map(|(_, it)| it.position).collect());
        apps.server.update();
        apps.clients[0].update();

        let (server, client) = (apps.server.world(), apps.clients[0].world());
        let (tick, stats) = (server.resource::<Tick>().0, client.resource::<NetStats>());
        let (bytes, datagrams) = std::mem::replace(
            &mut received,
            (stats.bytes_received, stats.datagrams_received),
        );
        for (place, (entity, walker)) in herd.0.iter().enumerate() {
            let (id, distance) = (
                *server.get::<NetId>(*entity).unwrap(),
                walker.position.distance(viewer.position),
            );
            if distance > 60.0 {
                entered[place] = tick;
            }
            if step < WARM_UP || distance > 60.0 {
                continue;
            }
            let heard = client
                .resource::<ServerConnection>()
                .last_news(id)
                .unwrap_or(0);
            stalest = stalest.max(tick - heard.max(entered[place]));
            if distance <= 20.0 {
                let back = tick as f64 - client.resource::<ServerClock>().shown();
                let truth = past[back as usize][place]
                    .lerp(past[back as usize + 1][place], back.fract() as f32);
                let copy = client.resource::<NetIndex>().entity(id).unwrap();
                errors.push(
                    client
                        .get::<Transform>(copy)
                        .unwrap()
                        .translation
                        .distance(truth)
                        .into(),
                );
            }
        }
        if step >= WARM_UP {
            longest = longest.max(received.0 - bytes + NETCODE_BYTES * (received.1 - datagrams));
        }
    }
    [
        longest as f64,
        percentile(errors, 0.95),
        stalest as f64 / TICK_RATE,
    ]
}

/// The same crowd seen through bubbles of three sizes, and a larger one seen through the same.
pub fn crowded(report: &Report) {
    for (name, entities, radius) in [
        ("crowded_sees_25", 10_000, 14.0),
        ("crowded", 10_000, 28.0),
        ("crowded_sees_400", 10_000, 59.0),
        ("crowded_40000_entities", 40_000, 28.0),
    ] {
        if report.wants(name) {
            let (milliseconds, seen) = serve_crowd(entities, radius);
            report.add(name, milliseconds, "ms", Against::Nothing);
            report.add(&format!("{name}_seen"), seen, "each", Against::Nothing);
        }
    }
}

/// The server's CPU time for one snapshot to each of 256 clients, and how many entities each sees.
fn serve_crowd(entities: usize, radius: f32) -> (f64, f64) {
    const CLIENTS: usize = 256;
    // 25 m² each.
    let side = (entities as f32).sqrt() * 5.0;
    let mut apps = LinkedApps::new(game);
    let (maker, address) = (
        Bots::like(apps.server.world()),
        apps.listener().guest_address(),
    );
    let name = |number| format!("c{number}").parse::<PlayerName>().unwrap();
    let mut bots: Vec<_> = (0..CLIENTS)
        .map(|it| maker.in_memory(&address, name(it)))
        .collect();
    let mut step = |server: &mut App| {
        for bot in &mut bots {
            bot.receive(Duration::from_secs_f32(TICK));
            bot.flush();
        }
        (
            timed_update(server),
            bots.iter().map(|it| it.entities()).sum::<usize>(),
        )
    };
    step(&mut apps.server);

    let mut herd = Herd::spawn(apps.server.world_mut(), crowd(entities, side));
    // Each looks through the eyes of a walker.
    for (player, (focus, _)) in players(&mut apps.server).into_iter().zip(&herd.0) {
        let far_off = Transform::from_xyz(0.0, 1e4, 0.0);
        apps.server.world_mut().entity_mut(player).insert((
            far_off,
            Bubble {
                radius,
                focus: Some(*focus),
            },
        ));
    }
    let mut seen = 0;
    let mut snapshot = |_| {
        let ticks = (0..3).map(|_| {
            herd.walk(apps.server.world_mut(), TICK, |_| true);
            let time;
            (time, seen) = step(&mut apps.server);
            time.as_secs_f64() * 1e3
        });
        ticks.sum::<f64>()
    };
    let times: Vec<_> = (0..140).map(&mut snapshot).collect();

    let (seen, expected) = (
        seen as f64 / CLIENTS as f64,
        f64::from(radius).powi(2) * std::f64::consts::PI / 25.0,
    );
    assert!(
        (0.8..1.25).contains(&(seen / expected)),
        "each sees {seen}, not about {expected}"
    );
    (percentile(times[40..].into(), 0.5), seen)
}
