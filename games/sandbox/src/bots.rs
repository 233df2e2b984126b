//! Players who wander and dig, for putting load on a server.

use std::{
    collections::{HashMap, HashSet},
    f32::consts::TAU,
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::{
    matchmaking::{LobbyClient, Pending, Refusal},
    net::{Bot, Bots, KeyFolder, NetError, PlayerKey},
    prelude::*,
    voxel::net::ViewRequest,
};

use crate::{Aim, SandboxClientPlugin, Walker, deeds::Deed, walker::Stride};

/// How far from where it appears a bot goes before it turns back, in blocks.
const RANGE: f32 = 24.0;
/// Bots that ask to join at once.
const JOINING_AT_ONCE: usize = 8;
const ANSWER_TIME: Duration = Duration::from_secs(10);

/// Where bots play.
#[derive(Debug, Clone)]
pub enum Destination {
    /// On the server at this address.
    Server(String),
    /// Wherever the lobby at this URL seats each of them.
    Lobby(String),
}

/// What a crowd of bots should do.
#[derive(Debug, Clone)]
pub struct BotOptions {
    /// A server or a lobby.
    pub destination: Destination,
    /// The server's password.
    pub password: Option<String>,
    /// Where the bots' one key is kept.
    pub keys: KeyFolder,
    /// How many.
    pub count: usize,
    /// How long they play, from when the last has joined or been refused.
    pub duration: Duration,
    /// How much terrain each asks for, in columns.
    pub view_distance: u32,
    /// Fixed steps a second, as on the server.
    pub tick_rate: f64,
}

/// How it went.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct BotReport {
    /// Bots that got into the game.
    pub connected: usize,
    /// Those of them whose connection ended or broke, even if they got back in.
    pub dropped: usize,
    /// The rooms that they were in; a plain server counts as one.
    pub rooms: usize,
    /// What the server's `load` says of its last minute, in the room where that is worst.
    pub server_tick_p99_ms: Option<f64>,
    /// Blocks that the server let them break.
    pub blocks_dug: usize,
    /// By all together, along the ground.
    pub blocks_walked: f32,
    /// The mean number of players that a bot saw at the end.
    pub players_in_sight: f32,
    /// Why the first to be refused or dropped was.
    pub first_fault: Option<String>,
}

/// Where a bot joins and as whom, and its room.
type Way = (String, Join, Option<Code>);

struct Digger {
    bot: Bot,
    room: Option<Code>,
    rng: Rng,
    aim: Aim,
    turn_rate: f32,
    home: Option<Vec3>,
    feet: Vec3,
    is_stuck: bool,
    /// The block that it strikes, and for how many thoughts it has.
    digging: Option<(IVec3, u32)>,
    greeted: u32,
}

impl BotOptions {
    fn find_way(&self, name: String, key: &PlayerKey) -> Pending<Result<Way, Refusal>> {
        let (options, key) = (self.clone(), key.clone());
        Pending::start(async move {
            match options.destination {
                Destination::Server(address) => {
                    let name: PlayerName = name.parse().expect("a short plain name");
                    let join = Join {
                        password: options.password,
                        key: Some(key),
                        ..name.into()
                    };
                    Ok((address, join, None))
                }
                Destination::Lobby(url) => {
                    let lobby = LobbyClient::new(&url, &name, key, options.keys)?;
                    let seat = lobby.quick_join(crate::MODE).await?;
                    let (address, join) = lobby.way_to(&seat)?;
                    Ok((address, join, Some(seat.room.code)))
                }
            }
        })
    }

    /// Plays in real time, on this thread.
    pub fn run(&self) -> Result<BotReport, NetError> {
        let mut game = App::new();
        game.add_plugins((MinimalPlugins, SandboxClientPlugin))
            .insert_resource(Time::<Fixed>::from_hz(self.tick_rate))
            .insert_resource(self.keys.clone())
            .finish();
        // Not the player's own, so that banning a bot does not ban them.
        let key = PlayerKey::load_or_create(&KeyFolder(self.keys.0.join("bots")))?;
        let (bots, mut scratch) = (Bots::like(game.world()), World::new());
        // Names are the same in each run, and differ between keys.
        let family = key.fingerprint()[..4].to_owned();

        let tick = Duration::from_secs_f64(self.tick_rate.recip());
        let (mut diggers, mut report) = (Vec::<Digger>::new(), BotReport::default());
        let (mut last, mut next) = (Instant::now(), Instant::now());
        let (mut asking, mut started) = (Vec::<Pending<Result<Way, Refusal>>>::new(), 0);
        // The rooms that have yet to say how they are doing, once they have been asked.
        let (mut end, mut unanswered) = (None, None::<usize>);
        for count in 0_usize.. {
            let mut ways = Vec::new();
            asking.retain_mut(|it| it.poll().map(|way| ways.push(way)).is_none());
            for way in ways {
                match way {
                    Ok((address, join, room)) => {
                        let bot = bots.connect(game.world(), &address, join)?;
                        diggers.push(Digger::new(bot, room, diggers.len() + 1));
                    }
                    Err(refusal) => _ = report.first_fault.get_or_insert(refusal.message),
                }
            }
            let is_joining = |it: &&Digger| it.bot.joins() == 0 && it.bot.ending().is_none();
            let joining = asking.len() + diggers.iter().filter(is_joining).count();
            if started < self.count && joining < JOINING_AT_ONCE {
                started += 1;
                asking.push(self.find_way(format!("bot-{family}-{started}"), &key));
            } else if joining == 0 {
                end.get_or_insert(last + self.duration);
            }

            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
            for (digger, place) in diggers.iter_mut().zip(count..) {
                digger.play(self, elapsed, place % 15 == 0, &mut scratch, &mut report);
            }

            if let Some(end) = end {
                for answer in diggers.iter().filter_map(|it| it.bot.answer()) {
                    let p99s = answer.ok().as_deref().and_then(read_p99).into_iter();
                    report.server_tick_p99_ms =
                        p99s.chain(report.server_tick_p99_ms).reduce(f64::max);
                    unanswered = unanswered.map(|it| it.saturating_sub(1));
                }
                if last >= end && unanswered.is_none() {
                    let joined = diggers.iter_mut().filter(|it| it.bot.is_joined());
                    let mut askers: HashMap<_, _> = joined.map(|it| (it.room, it)).collect();
                    askers.values_mut().for_each(|it| it.bot.command("load"));
                    unanswered = Some(askers.len());
                }
                let is_over = diggers.iter().all(|it| it.bot.ending().is_some());
                if is_over || unanswered == Some(0) || last >= end + ANSWER_TIME {
                    break;
                }
            }
            next = (next + tick).max(last - 8 * tick);
            thread::sleep(next.saturating_duration_since(Instant::now()));
        }

        let connected = || diggers.iter().map(|it| &it.bot).filter(|it| it.joins() > 0);
        report.connected = connected().count();
        report.dropped = connected()
            .filter(|it| it.joins() > 1 || !it.is_joined())
            .count();
        report.players_in_sight = connected().map(Bot::entities_with::<Aim>).sum::<usize>() as f32
            / report.connected.max(1) as f32;
        let joined = diggers.iter().filter(|it| it.bot.joins() > 0);
        report.rooms = joined.map(|it| it.room).collect::<HashSet<_>>().len();
        let ending = diggers.iter().find_map(|it| it.bot.ending());
        report.first_fault = report.first_fault.or(ending.map(str::to_owned));
        Ok(report)
    }
}

fn read_p99(load: &str) -> Option<f64> {
    load.split_once("p99 ")?.1.split(' ').next()?.parse().ok()
}

impl Digger {
    fn new(bot: Bot, room: Option<Code>, number: usize) -> Self {
        let mut rng = Rng::new(number as u64);
        let aim = Aim {
            yaw: rng.unit() * TAU,
            pitch: -0.5,
        };
        Self {
            bot,
            room,
            rng,
            aim,
            turn_rate: 0.0,
            home: None,
            feet: Vec3::ZERO,
            is_stuck: false,
            digging: None,
            greeted: 0,
        }
    }

    fn play(
        &mut self,
        options: &BotOptions,
        elapsed: Duration,
        thinks: bool,
        scratch: &mut World,
        report: &mut BotReport,
    ) {
        self.bot.receive(elapsed);
        report.blocks_dug += self.bot.confirmed::<Deed>();
        if std::mem::replace(&mut self.greeted, self.bot.joins()) != self.bot.joins() {
            self.bot.send(&ViewRequest(options.view_distance));
        }
        if thinks && let Some(Walker { feet, .. }) = self.bot.own(scratch) {
            report.blocks_walked += self.think(feet);
        }
        self.aim.yaw = (self.aim.yaw + self.turn_rate / options.tick_rate as f32) % TAU;
        self.bot.give(&Stride {
            direction: self.aim.turn(Vec2::Y),
            jump: self.is_stuck,
            stance: Some((self.aim, false)),
            strikes: self.digging.map(|it| it.0),
            ..default()
        });
        self.bot.flush();
    }

    /// Four times a second. Returns how far it has gone since the last time.
    fn think(&mut self, feet: Vec3) -> f32 {
        let before = self.home.map_or(feet, |_| self.feet);
        let (home, walked) = (
            *self.home.get_or_insert(feet),
            feet.xz().distance(before.xz()),
        );
        (self.feet, self.is_stuck) = (feet, walked < 0.8);
        let (ahead, homeward) = (self.aim.turn(Vec2::Y), (home - feet).xz());
        if homeward.length() > RANGE {
            self.turn_rate = -2.0 * ahead.angle_to(homeward);
        } else if self.is_stuck || self.rng.chance(0.2) {
            self.turn_rate = (self.rng.unit() - 0.5) * if self.is_stuck { 8.0 } else { 2.0 };
        }
        if let Some((cell, thoughts)) = &mut self.digging {
            // It knows no terrain, so it tries after as long as soil takes, and then stone.
            *thoughts += 1;
            if matches!(*thoughts, 3 | 7) {
                self.bot.attempt(Deed::Break(*cell));
            }
        }
        if self.digging.is_none_or(|it| it.1 >= 7) {
            // Where it will be, and to one side, so as not to walk into the hole.
            let spot = ahead * 3.0 + ahead.perp() * self.rng.pick(&[-2.0, 2.0]);
            self.digging = Some((
                (feet + Vec3::new(spot.x, -1.2, spot.y)).floor().as_ivec3(),
                0,
            ));
        }
        walked
    }
}
