//! A source of your own: a tiny tank game tells the viewer what happens, and gets a broadcast with
//! a feed, results and ratings. Try `--exec 'set viewer.feed.hits true'`.

use std::sync::Arc;

use bevy::prelude::*;
use playfield::{
    prelude::*,
    viewer::{
        Link,
        model::{Update, *},
    },
};

const ARENA: Vec2 = vec2(800.0, 600.0);
const BOTS: [(&str, &str, Rgb); 6] = [
    ("Badger", "GB", [220, 60, 50]),
    ("雷神", "JP", [245, 190, 40]),
    ("Κένταυρος", "GR", [50, 130, 240]),
    ("صقر", "JO", [50, 180, 100]),
    ("वज्र", "IN", [240, 120, 30]),
    ("Jaguatirica 🐆", "BR", [170, 90, 230]),
];
/// The turns at which the line-up gives way to the match, and how long the results stay.
const KICK_OFF: u32 = 60;
const RESULTS: u32 = 300;

fn main() -> AppExit {
    let mut settings = ViewerSettings::default();
    (
        settings.ratings.ranked_games,
        settings.ratings.provisional_games,
    ) = (1, 1);
    playfield::launch("Viewer")
        .insert_resource(settings)
        .insert_resource(Time::<Fixed>::from_hz(30.0))
        .add_plugins(ViewerScreenPlugin)
        .add_systems(Startup, connect)
        .add_systems(FixedUpdate, play)
        .run()
}

fn entrants() -> impl Iterator<Item = Entrant> {
    BOTS.into_iter().map(|(name, country, _)| Entrant {
        countries: vec![country.into()],
        description: "Circles the arena and fires at whoever is nearest.".into(),
        platform: "Rust".into(),
        ..Entrant::named(name)
    })
}

fn connect(studio: Res<Studio>, mut commands: Commands) {
    let link = studio.open(Origin::Live);
    link.send(Update::Connected { arena: None });
    link.send(Update::Roster(entrants().collect()));
    commands.insert_resource(link);
    commands.spawn((Camera2d, ViewerScreen));
}

#[derive(Default)]
struct Game {
    clock: u32,
    next_start: u32,
    turn: Turn,
    /// Each bullet's owner and velocity, beside `turn.bullets`.
    shots: Vec<(u32, Vec2)>,
    scores: Vec<Score>,
}

fn play(link: Res<Link>, mut game: Local<Game>) {
    game.clock += 1;
    if game.clock == game.next_start.max(KICK_OFF) {
        let participants = entrants()
            .zip(0..)
            .map(|(entrant, id)| Participant { id, entrant });
        link.send(Update::MatchStarted {
            arena: ARENA,
            participants: participants.collect(),
        });
        game.start();
    } else if game.turn.tanks.len() > 1 {
        game.step();
        link.send(Update::Turn(Arc::new(game.turn.clone())));
        game.turn.tanks.retain(|it| it.energy >= 0.0);
    } else if !game.scores.is_empty() {
        link.send(Update::MatchEnded(std::mem::take(&mut game.scores)));
        game.next_start = game.clock + RESULTS;
    }
}

impl Game {
    fn start(&mut self) {
        let mut dice = Rng::new(self.clock.into());
        let tanks = BOTS.iter().zip(0..).map(|(&(.., colour), id)| Tank {
            id,
            position: (vec2(dice.unit(), dice.unit()) * 0.7 + 0.15) * ARENA,
            heading: dice.unit() * 360.0,
            energy: 100.0,
            paint: Paint {
                body: colour,
                turret: colour.map(|it| it / 4 * 3),
                scan: colour,
                ..default()
            },
            ..default()
        });
        self.turn = Turn {
            round: 1,
            tanks: tanks.collect(),
            ..default()
        };
        self.shots.clear();
        self.scores = entrants()
            .zip(0..)
            .map(|(it, id)| Score {
                id,
                name: it.name,
                ..default()
            })
            .collect();
    }

    fn step(&mut self) {
        let (before, turn) = (self.turn.tanks.clone(), &mut self.turn);
        turn.number += 1;
        turn.incidents.clear();
        for tank in &mut turn.tanks {
            let ahead = Vec2::from_angle(tank.heading.to_radians());
            let to_middle = ARENA / 2.0 - tank.position;
            let is_near_wall = (to_middle - ahead * 120.0).abs().cmpgt(ARENA / 2.0).any();
            let weave = (turn.number as f32 / 25.0 + tank.id as f32).sin() * 3.0;
            tank.heading += if is_near_wall {
                6.0_f32.copysign(ahead.perp_dot(to_middle))
            } else {
                weave
            };
            tank.position += ahead * 3.0;
            (tank.radar, tank.sweep) = (tank.radar + 14.0, 14.0);

            let others = before
                .iter()
                .filter(|it| it.id != tank.id)
                .map(|it| it.position - tank.position);
            let aim = others
                .min_by_key(|it| it.length() as u32)
                .unwrap_or(ahead)
                .normalize_or(ahead);
            tank.gun = aim.to_angle().to_degrees();
            if (turn.number + tank.id * 3).is_multiple_of(16) {
                turn.bullets.push(Bullet {
                    id: turn.number * 8 + tank.id,
                    position: tank.position + aim * 24.0,
                    power: 3.0,
                    colour: tank.paint.scan,
                });
                self.shots.push((tank.id, aim * 16.0));
            }
        }
        for at in (0..self.shots.len()).rev() {
            let (attacker, velocity) = self.shots[at];
            turn.bullets[at].position += velocity;
            let position = turn.bullets[at].position;
            let is_struck = |it: &&mut Tank| {
                it.id != attacker && it.energy >= 0.0 && it.position.distance(position) < 22.0
            };
            if let Some(tank) = turn.tanks.iter_mut().find(is_struck) {
                tank.energy -= 16.0;
                let (victim, energy_left) = (tank.id, tank.energy);
                turn.incidents.push(Incident::Hit {
                    attacker,
                    victim,
                    position,
                    damage: 16.0,
                    energy_left,
                });
                turn.incidents
                    .extend((energy_left < 0.0).then_some(Incident::Death { victim }));
                let (points, bonus) = (
                    &mut self.scores[attacker as usize].points,
                    if energy_left < 0.0 { 20.0 } else { 0.0 },
                );
                points.bullets = [points.bullets[0] + 16.0, points.bullets[1] + bonus];
                points.total += 16.0 + bonus;
            } else if position.clamp(Vec2::ZERO, ARENA) != position {
                turn.incidents.push(Incident::Burst { position });
            } else {
                continue;
            }
            turn.bullets.remove(at);
            self.shots.remove(at);
        }
    }
}
