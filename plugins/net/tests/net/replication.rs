use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{
    BitReader, BitWriter, Malformed, NetServerSettings, Section, Viewer, prelude::*,
    testing::LinkedApps,
};
use serde::{Deserialize, Serialize};

use crate::common::*;

#[derive(Component, Clone, Default, PartialEq, Debug)]
struct Turret {
    bearing: f32,
    shells: u64,
    heat: i16,
    is_armed: bool,
    target: Option<Entity>,
}

#[derive(Component, Serialize, Deserialize, Clone, PartialEq, Debug)]
struct Label(String);

#[derive(Component, Serialize, Deserialize, Clone, PartialEq, Debug)]
struct Purse(u32);

#[derive(Component, Clone, Copy, PartialEq)]
struct Team(u8);

fn turret_rule() -> Replicate<Turret> {
    Replicate::fields("turret", |it: &mut Turret, fields| {
        fields.angle(&mut it.bearing, 10);
        fields.integer(&mut it.shells);
        fields.integer(&mut it.heat);
        fields.flag(&mut it.is_armed);
        fields.entity(&mut it.target);
    })
}

fn kit(app: &mut App) {
    app.replicate(turret_rule())
        .replicate(Replicate::<Label>::whole("label"))
        .replicate(Replicate::<ChildOf>::whole("parent"))
        .replicate(Replicate::<Purse>::whole("purse").owner_only())
        .add_sight_rule::<Team>(|world, viewer, seen| world.get::<Team>(viewer) == world.get(seen));
}

fn limit(apps: &mut LinkedApps, bandwidth: f32) {
    apps.server
        .world_mut()
        .resource_mut::<NetServerSettings>()
        .bandwidth = bandwidth;
}

/// Spawns, despawns, moves, changes and strips entities at random.
fn churn(apps: &mut LinkedApps, entities: &mut Vec<Entity>, rng: &mut Rng) {
    while entities.len() < 150 {
        entities.push(spawn(
            apps,
            Transform::from_translation(random_point(rng, 100.0)),
        ));
    }
    for _ in 0..40 {
        let (entity, other) = (rng.pick(entities), rng.pick(entities));
        let mut held = apps.server.world_mut().entity_mut(entity);
        match rng.range(0..=60) {
            0 => {
                held.despawn();
                entities.retain(|&it| it != entity);
            }
            1 => _ = held.remove::<Turret>(),
            2 => _ = held.remove::<Label>(),
            3 => _ = held.insert(Label("é".repeat(rng.range(0..=20) as usize))),
            4..=8 => {
                let (bearing, shells, heat) = (
                    rng.unit() * 20.0 - 10.0,
                    rng.next_u64(),
                    rng.next_u64() as i16,
                );
                held.insert(Turret {
                    bearing,
                    shells,
                    heat,
                    is_armed: rng.chance(0.5),
                    target: Some(other),
                });
            }
            _ => {
                let mut transform = held.get_mut::<Transform>().unwrap();
                transform.translation += random_point(rng, 6.0);
                transform.rotate(Quat::from_scaled_axis(random_point(rng, 2.0)));
            }
        }
    }
}

#[track_caller]
fn assert_converged(apps: &mut LinkedApps, client: usize, entities: &[Entity]) {
    let server = apps.server.world();
    for &entity in entities {
        let (truth, seen) = (server.entity(entity), copy(apps, client, entity).unwrap());
        assert_eq!(
            seen.get(),
            Some(&place_rule().rounded(truth.get().unwrap()))
        );
        assert_eq!(seen.get::<Label>(), truth.get());
        let turret = truth.get::<Turret>().map(|it| Turret {
            target: it.target.and_then(|it| Some(copy(apps, client, it)?.id())),
            ..turret_rule().rounded(it)
        });
        assert_eq!(seen.get(), turret.as_ref());
    }
    let players = names(&mut apps.server).len();
    assert_eq!(
        all::<Replicated>(&mut apps.clients[client]).len(),
        entities.len() + players
    );
}

#[test]
fn clients_converge_on_the_exact_rounded_state_over_a_poor_link() {
    for (seed, bandwidth) in [(0, 64.0), (1, 6.0), (2, 20.0)] {
        let mut apps = party(
            &["Ada", "Bo"],
            LinkConditions {
                seed,
                ..LinkConditions::POOR
            },
            kit,
        );
        limit(&mut apps, bandwidth);
        let (mut entities, mut rng) = (Vec::new(), Rng::new(seed.into()));
        for _ in 0..6 * SECOND {
            churn(&mut apps, &mut entities, &mut rng);
            apps.step(1);
        }
        apps.step(4 * SECOND);
        (0..2).for_each(|client| assert_converged(&mut apps, client, &entities));

        // Once all is acknowledged, only headers and the player's own body are sent.
        let before = stats(&apps.clients[0]).bytes_received;
        apps.step(SECOND);
        assert!(stats(&apps.clients[0]).bytes_received - before < 22 * 60);
    }
}

#[test]
fn a_moving_bubble_ends_with_exactly_what_is_inside() {
    let mut apps = party(&["Ada"], LinkConditions::POOR, kit);
    let ada = player(&mut apps.server, "Ada");
    apps.server
        .world_mut()
        .entity_mut(ada)
        .insert(Bubble::new(40.0));
    let (mut entities, mut rng) = (Vec::new(), Rng::new(5));
    for step in 0..8 * SECOND {
        if step % 20 == 0 {
            apps.server
                .world_mut()
                .get_mut::<Transform>(ada)
                .unwrap()
                .translation = random_point(&mut rng, 80.0);
        }
        churn(&mut apps, &mut entities, &mut rng);
        apps.step(1);
    }
    let everywhere = Replicated {
        everywhere: true,
        ..default()
    };
    entities.push(
        apps.server
            .world_mut()
            .spawn((everywhere, Transform::from_xyz(1e4, 0.0, 0.0)))
            .id(),
    );
    apps.step(3 * SECOND);

    let centre = place(&mut apps.server, "Ada");
    let (everywhere, total) = (entities[entities.len() - 1], entities.len());
    entities.retain(|&it| {
        match apps
            .server
            .world()
            .get::<Transform>(it)
            .unwrap()
            .translation
            .distance(centre)
        {
            ..=40.0 => true,
            ..=42.0 => copy(&apps, 0, it).is_some(),
            _ => it == everywhere,
        }
    });
    assert!((5..total / 2).contains(&entities.len()));
    assert_converged(&mut apps, 0, &entities);
}

#[test]
fn an_entity_with_a_range_comes_and_goes_inside_the_bubble() {
    let mut apps = party(&["Ada"], default(), kit);
    let ada = player(&mut apps.server, "Ada");
    let world = apps.server.world_mut();
    world.entity_mut(ada).insert(Bubble::new(100.0));
    let short = Replicated {
        range: 10.0,
        ..default()
    };
    let [small, large] = [short, default()].map(|it| world.spawn((it, Transform::default())).id());
    for (away, is_sent) in [(30.0, false), (9.0, true), (10.3, true), (11.0, false)] {
        let mut place = apps.server.world_mut().get_mut::<Transform>(ada).unwrap();
        place.translation = Vec3::X * away;
        apps.step(SECOND);
        assert_eq!(copy(&apps, 0, small).is_some(), is_sent, "from {away}");
        assert!(copy(&apps, 0, large).is_some());
    }
}

#[test]
fn ticks_and_sequences_wrap() {
    let mut apps = LinkedApps::new(|app| kit(app.add_plugins(server)));
    // The tick and the snapshot number wrap within seconds, and the count of inputs later.
    apps.server.insert_resource(Tick(u64::from(u32::MAX) - 200));
    apps.server
        .world_mut()
        .resource_mut::<NetServerSettings>()
        .idle_limit = 0.0;
    apps.set_conditions(LinkConditions::POOR);
    apps.join("Ada", |app| kit(app.add_plugins(client)));
    let (mut entities, mut rng) = (Vec::new(), Rng::new(1));
    for _ in 0..12 * SECOND {
        churn(&mut apps, &mut entities, &mut rng);
        apps.step(1);
    }
    apps.step(2 * SECOND);
    assert_converged(&mut apps, 0, &entities);

    for entity in entities {
        apps.server.world_mut().despawn(entity);
    }
    for _ in 0..660 {
        *steer(&mut apps.clients[0]) = Steer {
            direction: random_point(&mut rng, 2.0),
            fire: Some(Vec3::X),
        };
        apps.step(100);
    }
    let given = apps.clients[0]
        .world()
        .resource::<ServerConnection>()
        .input_counts()
        .0;
    assert!(given > 1 << 16);
    assert_eq!(all::<Shots>(&mut apps.server), [Shots(660)]);
    assert_eq!(stats(&apps.clients[0]).rollbacks, 0);
}

#[test]
fn what_a_client_may_not_see_is_never_sent() {
    let mut apps = party(&["Ada", "Bo"], LinkConditions::POOR, kit);
    let [ada, bo] = ["Ada", "Bo"].map(|it| player(&mut apps.server, it));
    apps.server
        .world_mut()
        .entity_mut(ada)
        .insert((Team(1), Purse(7)));
    let plan = spawn(&mut apps, (Team(1), Label("attack at dawn".into())));
    let chest = spawn(&mut apps, (Owner(ada), Purse(9)));
    apps.step(2 * SECOND);

    let bytes_of = |apps: &LinkedApps, client: usize, name| {
        stats(&apps.clients[client])
            .bytes_by_component
            .iter()
            .find(|it| it.0 == name)
            .unwrap()
            .1
    };
    assert!(bytes_of(&apps, 0, "label") > 14 && bytes_of(&apps, 0, "purse") > 0);
    assert_eq!(
        (bytes_of(&apps, 1, "label"), bytes_of(&apps, 1, "purse")),
        (0, 0)
    );
    assert_eq!(copy(&apps, 0, chest).unwrap().get(), Some(&Purse(9)));
    assert!(copy(&apps, 1, chest).is_some() && copy(&apps, 1, plan).is_none());
    // A hidden player is still on the roster, without a place.
    let hidden = player(&mut apps.clients[1], "Ada");
    assert!(apps.clients[1].world().get::<Transform>(hidden).is_none());

    apps.server.world_mut().entity_mut(bo).insert(Team(1));
    apps.server.world_mut().entity_mut(ada).insert(Team(2));
    apps.server.world_mut().entity_mut(chest).insert(Owner(bo));
    apps.step(2 * SECOND);
    assert!(copy(&apps, 0, plan).is_none() && copy(&apps, 1, plan).is_some());
    assert_eq!(all::<Purse>(&mut apps.clients[0]), [Purse(7)]);
    assert_eq!(all::<Purse>(&mut apps.clients[1]), [Purse(9)]);
}

#[test]
fn references_follow_their_targets_out_of_sight_and_back() {
    let mut apps = party(&["Ada"], LinkConditions::POOR, kit);
    let cart = spawn(&mut apps, Transform::default());
    let wheel = spawn(&mut apps, (ChildOf(cart), Transform::default()));
    let turret = spawn(
        &mut apps,
        Turret {
            target: Some(cart),
            ..default()
        },
    );
    for is_hidden in [false, true, false] {
        match is_hidden {
            true => apps.server.world_mut().entity_mut(cart).insert(Team(1)),
            false => apps.server.world_mut().entity_mut(cart).remove::<Team>(),
        };
        apps.step(2 * SECOND);
        let cart = copy(&apps, 0, cart).map(|it| it.id());
        assert_eq!(cart.is_none(), is_hidden);
        assert_eq!(
            copy(&apps, 0, wheel).unwrap().get(),
            cart.map(ChildOf).as_ref()
        );
        assert_eq!(
            copy(&apps, 0, turret)
                .unwrap()
                .get::<Turret>()
                .unwrap()
                .target,
            cart
        );
    }
}

#[test]
fn under_a_tight_budget_nothing_starves_and_the_near_come_oftener() {
    let mut apps = party(&["Ada"], default(), kit);
    limit(&mut apps, 4.0);
    let ada = player(&mut apps.server, "Ada");
    apps.server
        .world_mut()
        .entity_mut(ada)
        .insert(Bubble::new(110.0));
    let mut entities: Vec<_> = (0..100)
        .map(|it| spawn(&mut apps, Transform::from_xyz(it as f32, 0.0, 0.0)))
        .collect();
    // Longer than a whole snapshot's budget.
    entities.push(spawn(
        &mut apps,
        (Transform::from_xyz(100.0, 0.0, 0.0), Label("x".repeat(900))),
    ));

    let mut news = vec![Vec::new(); entities.len()];
    let before = stats(&apps.clients[0]).bytes_received;
    for step in 0..20 * SECOND {
        for (&entity, news) in entities.iter().zip(&mut news) {
            apps.server
                .world_mut()
                .get_mut::<Transform>(entity)
                .unwrap()
                .translation
                .y = (step as f32 / 9.0).sin();
            let id = *apps.server.world().get(entity).unwrap();
            news.extend(
                apps.clients[0]
                    .world()
                    .resource::<ServerConnection>()
                    .last_news(id),
            );
            news.dedup();
        }
        apps.step(1);
    }
    assert!(stats(&apps.clients[0]).bytes_received - before <= 20 * 4000);
    let counts: Vec<_> = news.iter().map(Vec::len).collect();
    assert!(
        counts.iter().all(|&it| it >= 8) && counts[1] > 5 * counts[99],
        "{counts:?}"
    );
}

#[test]
fn snapshots_shrink_to_fit_a_narrow_link() {
    let narrow = LinkConditions {
        latency: 50.0,
        bandwidth: 16.0,
        ..default()
    };
    let mut apps = party(&["Ada"], narrow, kit);
    let entities: Vec<_> = (0..1000)
        .map(|_| spawn(&mut apps, Transform::default()))
        .collect();
    let (mut rng, mut trips) = (Rng::new(1), Vec::new());
    for _ in 0..30 * SECOND {
        for &entity in &entities {
            apps.server
                .world_mut()
                .get_mut::<Transform>(entity)
                .unwrap()
                .translation += random_point(&mut rng, 0.2);
        }
        apps.step(1);
        trips.push(stats(&apps.clients[0]).link.round_trip.as_millis());
    }
    // Unpaced, it would stay at the second that the link's queue holds.
    let worst = trips[10 * SECOND as usize..].iter().max().unwrap();
    let link = stats(&apps.clients[0]).link;
    assert!(
        *worst < 500 && link.received > 11_000.0,
        "{worst} ms; {link}"
    );
}

#[test]
fn an_entity_too_long_for_a_packet_holds_up_no_other() {
    let mut apps = party(&["Ada"], default(), kit);
    let long = spawn(&mut apps, Label("x".repeat(5000)));
    let short = spawn(&mut apps, Label("x".into()));
    apps.step(SECOND);
    assert!(copy(&apps, 0, long).is_none() && copy(&apps, 0, short).is_some());
    apps.server
        .world_mut()
        .entity_mut(long)
        .insert(Label("x".repeat(1000)));
    apps.step(SECOND);
    assert_eq!(all::<Label>(&mut apps.clients[0]).len(), 2);
}

/// The server's numbers, of which each snapshot has those that changed since the last one read.
#[derive(Resource, Default)]
struct Swarm {
    /// With the tick of its last change.
    values: Vec<(u32, u64)>,
    baseline: u64,
}

impl Section for Swarm {
    const NAME: &str = "swarm";

    fn write(&mut self, _: &Viewer, out: &mut BitWriter) {
        for &(value, changed) in &self.values {
            out.flag(changed > self.baseline);
            if changed > self.baseline {
                out.number(value, 8);
            }
        }
    }

    fn acknowledged(&mut self, _: Entity, tick: u64) {
        self.baseline = self.baseline.max(tick);
    }

    fn read(&mut self, tick: u64, bits: &mut BitReader) -> Result<(), Malformed> {
        self.values.resize(500, (0, 0));
        for value in &mut self.values {
            if bits.flag()? {
                *value = (bits.number(8)?, tick);
            }
        }
        Ok(())
    }
}

#[test]
fn a_section_sends_deltas_against_what_was_acknowledged() {
    let mut apps = party(&["Ada"], LinkConditions::POOR, |app| {
        _ = app.add_section::<Swarm>()
    });
    let mut rng = Rng::new(2);
    for _ in 0..4 * SECOND {
        let tick = apps.server.world().resource::<Tick>().0 + 1;
        let values = &mut apps
            .server
            .world_mut()
            .resource_mut::<Swarm>()
            .into_inner()
            .values;
        values.resize(500, (0, 0));
        values[rng.range(0..=499) as usize] = (rng.next_u64() as u32, tick);
        apps.step(1);
    }
    apps.step(SECOND);
    let values = |app: &App| {
        app.world()
            .resource::<Swarm>()
            .values
            .iter()
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(values(&apps.clients[0]), values(&apps.server));
    let bytes = stats(&apps.clients[0]).bytes_by_component.last().unwrap().1;
    assert!((5000..20_000).contains(&bytes), "{bytes}");
}
