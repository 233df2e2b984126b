//! Players who wander and dig, for putting load on a server.

use std::{
    f32::consts::TAU,
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::{
    net::{Bot, Bots, KeyFolder, NetError, PlayerKey},
    prelude::*,
    voxel::net::{BlockEdit, ViewRequest},
};

use crate::{Aim, SandboxClientPlugin, Walker, walker::Stride};

/// How far from where it appears a bot goes before it turns back, in blocks.
const RANGE: f32 = 24.0;
/// Bots that ask to join at once.
const JOINING_AT_ONCE: usize = 8;
const ANSWER_TIME: Duration = Duration::from_secs(10);

/// What a crowd of bots should do.
#[derive(Debug, Clone)]
pub struct BotOptions {
    /// The server.
    pub address: String,
    /// Its password.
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
    /// What the server's `load` says of its last minute.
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

struct Digger {
    bot: Bot,
    rng: Rng,
    aim: Aim,
    turn_rate: f32,
    home: Option<Vec3>,
    feet: Vec3,
    is_stuck: bool,
    greeted: u32,
}

impl BotOptions {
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
        let (mut end, mut has_asked) = (None, false);
        for count in 0_usize.. {
            let joining = diggers
                .iter()
                .filter(|it| it.bot.joins() == 0 && it.bot.ending().is_none())
                .count();
            if diggers.len() < self.count && joining < JOINING_AT_ONCE {
                let number = diggers.len() + 1;
                let name = format!("bot-{family}-{number}")
                    .parse()
                    .expect("a short plain name");
                let join = Join {
                    name,
                    password: self.password.clone(),
                    spectate: false,
                    key: Some(key.clone()),
                };
                diggers.push(Digger::new(
                    bots.connect(game.world(), &self.address, join)?,
                    number,
                ));
            } else if joining == 0 {
                end.get_or_insert(last + self.duration);
            }

            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
            for (digger, place) in diggers.iter_mut().zip(count..) {
                digger.play(self, elapsed, place % 15 == 0, &mut scratch, &mut report);
            }

            if let Some(end) = end {
                let asker = diggers.iter_mut().find(|it| it.bot.is_joined());
                match asker.map(|it| (it.bot.answer(), it)) {
                    Some((Some(answer), _)) => {
                        report.server_tick_p99_ms = answer.ok().as_deref().and_then(read_p99);
                        break;
                    }
                    Some((_, asker)) if last >= end && !has_asked => {
                        asker.bot.command("load");
                        has_asked = true;
                    }
                    _ if last >= end + ANSWER_TIME => break,
                    _ => {}
                }
                if diggers.iter().all(|it| it.bot.ending().is_some()) {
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
        report.players_in_sight =
            connected().map(Bot::entities).sum::<usize>() as f32 / report.connected.max(1) as f32;
        report.first_fault = diggers
            .iter()
            .find_map(|it| it.bot.ending())
            .map(str::to_owned);
        Ok(report)
    }
}

fn read_p99(load: &str) -> Option<f64> {
    load.split_once("p99 ")?.1.split(' ').next()?.parse().ok()
}

impl Digger {
    fn new(bot: Bot, number: usize) -> Self {
        let mut rng = Rng::new(number as u64);
        let aim = Aim {
            yaw: rng.unit() * TAU,
            pitch: -0.5,
        };
        Self {
            bot,
            rng,
            aim,
            turn_rate: 0.0,
            home: None,
            feet: Vec3::ZERO,
            is_stuck: false,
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
        report.blocks_dug += self.bot.confirmed::<BlockEdit>();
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
        if self.rng.chance(0.25) {
            // To one side, so as not to walk into the hole.
            let side = ahead.perp() * self.rng.pick(&[-2.0, 2.0]);
            let position = (feet + Vec3::new(side.x, -1.2, side.y)).floor().as_ivec3();
            self.bot.attempt(BlockEdit {
                position,
                block: BlockId::AIR,
            });
        }
        walked
    }
}
