//! Made-up visitors, and a made-up host, round a real directory.

use bevy::prelude::*;
use playfield::{
    matchmaking::{
        Seat,
        directory::{Command, *},
    },
    net::PlayerKey,
    prelude::*,
};

pub const TABLES: usize = 12;
pub const SEATS: u16 = 6;
pub const STEP_MILLIS: u64 = 100;
pub const SKILLS: std::ops::RangeInclusive<i32> = 0..=50_000;
const HOST: HostId = HostId(1);

/// The settings `lobby`.
#[derive(Resource, Reflect, Clone)]
pub struct Traffic {
    /// How often a player or a party comes.
    #[reflect(@Limits(0.0, 5.0), @Unit("/s"))]
    arrivals: f32,
    /// How long they play, on average.
    #[reflect(@Limits(2.0, 120.0), @Unit("s"))]
    stay: f32,
    /// The share of them that are parties of two or three.
    #[reflect(@Limits(0.0, 1.0))]
    parties: f32,
    /// The share of them that queue for a rated match.
    #[reflect(@Limits(0.0, 1.0))]
    rated: f32,
    /// How fast a ticket's window widens.
    #[reflect(@Limits(0.0, 5.0), @Unit("mu/s"))]
    widening: f32,
}

impl Default for Traffic {
    fn default() -> Self {
        Self {
            arrivals: 1.5,
            stay: 20.0,
            parties: 0.3,
            rated: 0.4,
            widening: 0.3,
        }
    }
}

pub struct Visitor {
    pub guest: Guest,
    /// Their party's, or their own.
    pub hue: f32,
    /// In their party.
    pub rank: usize,
    pub skill: i32,
    pub window: SkillWindow,
    pub came_at: u64,
    leaves_at: Option<u64>,
    pub seat: Option<Seat>,
    pub chair: usize,
}

#[derive(Resource)]
pub struct Town {
    pub directory: Directory,
    pub visitors: Vec<Visitor>,
    /// The token of the room at each.
    pub tables: [Option<String>; TABLES],
    pub now: u64,
    rng: Rng,
}

impl Town {
    pub fn new() -> Self {
        let mut town = Self {
            directory: default(),
            visitors: default(),
            tables: default(),
            now: 0,
            rng: Rng::new(5),
        };
        let key = PlayerKey::from_phrase("station");
        let host = HostInfo {
            id: HOST,
            address: None,
            certificate: default(),
            capacity: TABLES as u32,
            packs: false,
            modes: vec![
                Mode::casual("casual", SEATS),
                Mode::rated("rated", 2, SEATS / 2),
            ],
        };
        town.apply(Command::Vouch(key.public()));
        town.apply(host.signed_by(&key));
        town
    }

    /// Whoever is refused has neither a seat nor a ticket, and goes home.
    fn apply(&mut self, command: Command) {
        self.directory.apply(0, self.rng.next_u64(), command).ok();
    }

    fn arrive(&mut self, traffic: &Traffic) {
        let rng = &mut self.rng;
        let size = if rng.chance(traffic.parties) {
            rng.range(2..=3)
        } else {
            1
        };
        let (hue, skill, is_rated) = (
            rng.unit() * 360.0,
            rng.range(SKILLS),
            rng.chance(traffic.rated),
        );
        let window = SkillWindow {
            growth: (traffic.widening * 1000.0) as u32,
            ..default()
        };
        let guest = |_| Guest {
            identity: Identity(rng.next_u64().into()),
            name: "visitor".parse().expect("it is plain"),
        };
        let party: Vec<_> = (0..size).map(guest).collect();
        let leader = party[0].clone();
        self.apply(Command::CreateParty(leader.clone()));
        for (party, member) in self
            .directory
            .status(leader.identity)
            .party
            .iter()
            .cycle()
            .zip(&party[1..])
        {
            self.apply(Command::JoinParty(member.clone(), party.code));
        }
        self.apply(match is_rated {
            true => Command::Queue(
                leader,
                "rated".into(),
                party.iter().map(|it| (it.identity, skill)).collect(),
                window,
            ),
            false => Command::QuickJoin(leader.identity, "casual".into()),
        });
        let came_at = self.now;
        let visitor = |(guest, rank)| Visitor {
            guest,
            hue,
            rank,
            skill,
            window,
            came_at,
            leaves_at: None,
            seat: None,
            chair: 0,
        };
        self.visitors
            .extend(party.into_iter().zip(0..).map(visitor));
    }

    fn report(&self) -> Report {
        let rooms = self
            .directory
            .rooms_of(HOST)
            .into_iter()
            .flatten()
            .map(|(spec, _)| {
                let everyone = self.visitors.iter().map(|it| (it.guest.identity, false));
                let mut present: Vec<_> = everyone
                    .filter(|it| self.directory.role(it.0, spec.id).is_some())
                    .collect();
                present.sort();
                RoomReport {
                    spec: spec.clone(),
                    present,
                    is_open: true,
                }
            });
        let rooms: Vec<_> = rooms.collect();
        Report {
            host: HOST,
            is_draining: false,
            idle: rooms.iter().map(|it| it.spec.id).collect(),
            rooms,
            ended: Vec::new(),
        }
    }

    pub fn step(&mut self, traffic: &Traffic) {
        self.now += STEP_MILLIS;
        if self
            .rng
            .chance(traffic.arrivals * STEP_MILLIS as f32 / 1000.0)
        {
            self.arrive(traffic);
        }
        self.directory
            .apply(
                STEP_MILLIS,
                self.rng.next_u64(),
                Command::Report(self.report()),
            )
            .ok();

        for mut visitor in std::mem::take(&mut self.visitors) {
            let (player, now) = (visitor.guest.identity, self.now);
            let status = self.directory.status(player);
            if visitor.leaves_at.is_some_and(|it| it <= now)
                || (status.seat.is_none() && status.queue.is_none())
            {
                self.apply(Command::LeaveParty(player));
                continue;
            }
            self.apply(Command::StillHere(player));
            if let Some(seat) = status.seat.filter(|_| visitor.seat.is_none()) {
                // A party leaves together, and so does a whole match.
                let share = if seat.team.is_some() {
                    0.6
                } else {
                    0.5 + visitor.hue / 360.0
                };
                visitor.leaves_at = Some(now + (traffic.stay * share * 1000.0) as u64);
                let neighbours = self
                    .visitors
                    .iter()
                    .filter(|it| it.seat.as_ref().is_some_and(|it| it.token == seat.token));
                let taken: Vec<_> = neighbours.map(|it| it.chair).collect();
                let first = usize::from(seat.team.unwrap_or(0) * SEATS / 2);
                visitor.chair = (first..).find(|it| !taken.contains(it)).unwrap_or_default();
                visitor.seat = Some(seat);
            }
            self.visitors.push(visitor);
        }

        let seats = || self.visitors.iter().filter_map(|it| it.seat.as_ref());
        for table in &mut self.tables {
            table.take_if(|token| seats().all(|it| it.token != *token));
        }
        for Seat { token, .. } in seats() {
            if !self.tables.iter().flatten().any(|it| it == token)
                && let Some(table) = self.tables.iter_mut().find(|it| it.is_none())
            {
                *table = Some(token.clone());
            }
        }
    }
}
