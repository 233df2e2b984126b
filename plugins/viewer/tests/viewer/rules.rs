//! The rules of the broadcast, with updates made by hand.

use std::sync::Arc;

use bevy::math::{Vec2, vec2};
use playfield_viewer::{Link, model::*, prelude::*};

use crate::Viewer;

pub fn start(link: &Link, names: &[&str]) {
    let participants = names.iter().zip(1..).map(|(name, id)| Participant {
        id,
        entrant: Entrant::named(name),
    });
    link.send(Update::MatchStarted {
        arena: vec2(800.0, 600.0),
        participants: participants.collect(),
    });
}

pub fn score(id: u32, name: &str, total: f64, wins: f64) -> Score {
    Score {
        id,
        name: name.into(),
        points: Points {
            total,
            places: [wins, 0.0, 0.0],
            ..Points::default()
        },
        ..Score::default()
    }
}

fn battle() -> (Viewer, Link) {
    let viewer = Viewer::new(None);
    let link = viewer.link(Origin::Live);
    start(&link, &["A", "B", "C"]);
    (viewer, link)
}

/// A turn in which tank 1 has 50 energy, and tank 2 this much.
fn turn(round: u32, energy: f32, incidents: &[Incident]) -> Update {
    let tanks = [(1, 50.0), (2, energy)].map(|(id, energy)| Tank {
        id,
        energy,
        ..Tank::default()
    });
    Update::Turn(Arc::new(Turn {
        round,
        tanks: tanks.into(),
        incidents: incidents.into(),
        ..Turn::default()
    }))
}

fn hit(attacker: u32, damage: f32, energy_left: f32) -> Incident {
    Incident::Hit {
        attacker,
        victim: 2,
        position: Vec2::ZERO,
        damage,
        energy_left,
    }
}

const DEATH: Incident = Incident::Death { victim: 2 };

#[test]
fn an_elimination_needs_a_death_and_goes_to_the_first_lethal_blow() {
    let ram = |is_ram, energy_left| Incident::Collision {
        attacker: 3,
        victim: 2,
        is_ram,
        energy_left,
    };
    let cases: [(f32, &[Incident], &[&str]); 7] = [
        (0.0, &[hit(1, 4.0, 0.0)], &["A hit B · 4 damage"]),
        (2.0, &[hit(1, 4.54, -1.0)], &["A hit B · 4.5 damage"]),
        (
            -5.0,
            &[DEATH, ram(false, -0.1), hit(1, 4.0, -5.0)],
            &["C eliminated B"],
        ),
        (-1.0, &[hit(9, 4.0, -1.0), DEATH], &["B eliminated"]),
        (-1.0, &[DEATH], &["B eliminated"]),
        (9.0, &[ram(true, 9.0), ram(false, 9.0)], &["C rammed B"]),
        (9.0, &[hit(9, 1.0, 9.0)], &[]),
    ];
    for (energy, incidents, cards) in cases {
        let (mut viewer, link) = battle();
        viewer.run("set viewer.feed.hits true");
        viewer.run("set viewer.feed.ramming true");
        link.send(turn(1, energy, incidents));
        assert_eq!(viewer.feed(), cards, "{incidents:?}");
    }
}

#[test]
fn cards_last_five_or_two_seconds_and_go_with_their_switch() {
    let (mut viewer, link) = battle();
    let both =
        || [turn(1, 9.0, &[hit(1, 1.0, 9.0)]), turn(1, -1.0, &[DEATH])].map(|it| link.send(it));
    both();
    viewer.run("set viewer.feed.hits true");
    assert_eq!(viewer.feed(), ["B eliminated"]);
    both();
    assert_eq!(
        [1.9, 0.2, 2.8, 0.2].map(|it| viewer.pass(it).feed.len()),
        [3, 2, 2, 0]
    );

    both();
    viewer.run("set viewer.feed.eliminations false");
    assert_eq!(viewer.feed(), ["A hit B · 1 damage"]);
    viewer.run("set viewer.feed.show false");
    assert_eq!((viewer.feed().len(), viewer.shown().deaths), (0, 3));
}

#[test]
fn rounds_tell_winners_and_new_leaders() {
    let (mut viewer, link) = battle();
    let mut end = |round, [a, b]: [(f64, f64); 2]| {
        viewer.pass(6.0);
        // The two share an id, as a team and a bot may.
        let scores = vec![
            score(1, "A", a.0, a.1),
            Score {
                is_team: true,
                ..score(1, "B", b.0, b.1)
            },
        ];
        link.send(Update::RoundEnded { round, scores });
        viewer.feed()
    };
    assert_eq!(end(1, [(9.0, 1.0), (5.0, 0.0)]), ["A won Round 1"]);
    assert_eq!(
        end(2, [(10.0, 1.0), (10.0, 1.0)]),
        ["B won Round 2", "A, B share the aggregate lead"]
    );
    assert_eq!(end(3, [(12.0, 2.0), (11.0, 2.0)]), ["A, B won Round 3"]);
    assert_eq!(
        end(4, [(12.0, 2.0), (20.0, 3.0)]),
        ["B won Round 4", "B takes the aggregate lead"]
    );
    // As after a late join: either may have won the last round.
    start(&link, &["A", "B"]);
    assert!(end(3, [(12.0, 2.0), (11.0, 1.0)]).is_empty());
}

#[test]
fn results_merge_equal_names_and_share_places() {
    let (mut viewer, link) = battle();
    let rows = [
        (5, "Twin", 30.0, 1.0),
        (4, "Last", 1.0, 0.0),
        (3, "Even", 20.5, 0.0),
        (2, "Twin", 11.0, 0.0),
        (6, "Top", 40.0, 1.0),
    ];
    link.send(Update::MatchEnded(
        rows.map(|it| score(it.0, it.1, it.2, it.3)).into(),
    ));
    let results = viewer.shown().game.results;
    let table: Vec<_> = results
        .iter()
        .map(|it| {
            (
                it.place,
                it.id,
                &*it.name,
                it.points.total,
                it.points.places[0],
            )
        })
        .collect();
    assert_eq!(
        table,
        [
            (1, 6, "Top", 40.0, 1.0),
            (2, 2, "Twin", 20.5, 0.5),
            (2, 3, "Even", 20.5, 0.0),
            (4, 4, "Last", 1.0, 0.0)
        ]
    );
}

#[test]
fn a_departed_teams_colour_goes_to_the_end_of_the_pool() {
    let mut viewer = Viewer::new(None);
    let link = viewer.link(Origin::Live);
    let mut colours = |ids: &mut dyn Iterator<Item = u32>| {
        link.send(Update::Roster(
            ids.map(|id| Entrant {
                team: Some(Team {
                    id,
                    ..Team::default()
                }),
                ..Entrant::default()
            })
            .collect(),
        ));
        viewer
            .shown()
            .roster
            .iter()
            .map(|it| it.team.as_ref().unwrap().colour)
            .collect::<Vec<_>>()
    };
    let [red, blue, green] = [[0xe6, 0x19, 0x4b], [0x43, 0x63, 0xd8], [0x3c, 0xb4, 0x4b]];
    assert_eq!(colours(&mut (1..=2)), [red, blue]);
    assert_eq!(colours(&mut (2..=3)), [blue, green]);
    let many = colours(&mut (2..=22));
    assert_eq!((many[17], many[18]), ([0xff; 3], red));
    assert_ne!(many[19], many[20]);
    link.send(Update::Disconnected);
    assert_eq!(colours(&mut (3..=3)), [red]);
}

#[test]
fn explosions_age_in_turns_across_rounds_and_end_with_the_game() {
    let (mut viewer, link) = battle();
    link.send(turn(1, -1.0, &[hit(1, 1.0, -1.0), DEATH]));
    let blasts = viewer.pass(60.0).game.blasts.clone();
    assert_eq!(
        [0.0, 12.5].map(|age| blasts[0].bursts(age).next().unwrap().radius),
        [4.0, 22.0]
    );
    assert_eq!(
        [14.0, 49.0, 64.0].map(|age| blasts[1].bursts(age).count()),
        [15, 15, 0]
    );
    assert!(
        blasts[1]
            .bursts(20.0)
            .all(|it| it.position.abs().max_element() <= 20.0)
    );

    (0..30).for_each(|_| link.send(turn(2, 9.0, &[])));
    assert_eq!(viewer.shown().game.blasts, blasts[1..]);
    link.send(Update::MatchEnded(Vec::new()));
    let game = viewer.shown().game;
    assert_eq!(
        (
            game.blasts.len(),
            game.highlight
                .unwrap()
                .headline
                .as_ref()
                .unwrap()
                .to_string()
        ),
        (0, "A eliminated B".into())
    );
}

#[test]
fn an_abort_keeps_the_list_and_a_disconnect_drops_it() {
    let mut viewer = Viewer::new(None);
    let link = viewer.link(Origin::Live);
    link.send(Update::Connected {
        arena: Some(vec2(400.0, 400.0)),
    });
    link.send(Update::Roster(vec![Entrant::named("A")]));
    let mut after = |update| {
        link.send(update);
        let shown = viewer.shown();
        (shown.phase, shown.roster.len(), shown.game.results.len())
    };
    assert_eq!(after(turn(2, 9.0, &[])), (Phase::Battle, 1, 0));
    assert_eq!(
        after(Update::MatchEnded(vec![score(1, "A", 1.0, 1.0)])),
        (Phase::Results, 1, 1)
    );
    assert_eq!(after(Update::Aborted), (Phase::Waiting, 1, 0));
    assert_eq!(after(turn(2, 9.0, &[])), (Phase::Waiting, 1, 0));
    assert_eq!(after(Update::Disconnected), (Phase::Connecting, 0, 0));
}

#[test]
fn without_frames_nothing_piles_up_and_no_death_is_lost() {
    let (mut viewer, link) = battle();
    viewer.run("set viewer.feed.hits true");
    link.send(turn(1, -1.0, &[DEATH]));
    (0..100_000).for_each(|it| link.send(turn(1 + it / 1000, 9.0, &[hit(1, 1.0, 9.0)])));
    let shown = viewer.shown();
    assert_eq!(
        (shown.ticks, shown.feed.len(), shown.game.blasts.len()),
        (100_001, 1024, 26)
    );
    assert_eq!(shown.feed[0].headline.to_string(), "B eliminated");
    let chart = &shown.game.energy;
    assert!((256..512).contains(&chart.rounds.len()) && chart.rounds.last() == Some(&100));
    assert_eq!(chart.lines[&2][..2], [Some(0.0), Some(9.0)]);
}

#[test]
fn updates_past_a_limit_are_skipped_and_an_old_link_is_not_heard() {
    let (mut viewer, link) = battle();
    link.send(Update::MatchStarted {
        arena: vec2(1e9, 600.0),
        participants: Vec::new(),
    });
    link.send(Update::Roster(vec![
        Entrant::default();
        MAX_PARTICIPANTS + 1
    ]));
    link.send(turn(1, f32::NAN, &[]));
    let shown = viewer.shown();
    assert_eq!(
        (shown.skipped, shown.ticks, shown.game.arena.x),
        (3, 0, 800.0)
    );
    assert!(viewer.notices().contains("1 to 100000 a side"));

    let _next = viewer.link(Origin::Live);
    start(&link, &["A"]);
    assert_eq!(
        (link.is_heard(), viewer.shown().phase),
        (false, Phase::Connecting)
    );
}
