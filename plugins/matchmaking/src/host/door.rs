//! A room's side of who comes and goes.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use playfield_net::{
    Connection, NetServerSettings, Player, Spectator,
    hosting::{Answer, Application, hear},
};
use tokio::sync::oneshot;

use super::Room;
use crate::directory::{Guest, Identity};

/// Frames in which someone who is leaving gets out of a newcomer's way.
const WAY_OUT: u32 = 6;
/// How much longer than the server's grace a client goes on trying.
const CLIENT_PATIENCE: Duration = Duration::from_secs(10);

/// Someone who has a place, and asks for their connect token.
pub(super) struct Knock {
    pub application: Application,
    pub guest: Guest,
    pub watches: bool,
    pub reply: oneshot::Sender<Answer>,
}

type People = QueryState<
    (Entity, Option<&'static Player>, &'static Name),
    Or<(With<Player>, With<Spectator>)>,
>;

pub(super) struct Door {
    people: People,
    /// Those who were here before a crash. Their places are kept for a while, even if the
    /// checkpoint is older than they are.
    expected: Vec<(Identity, bool)>,
    expected_until: Instant,
    waiting: Vec<(u32, Knock)>,
}

impl Door {
    pub fn new(world: &mut World) -> Self {
        let grace = world
            .resource::<NetServerSettings>()
            .grace
            .clamp(0.0, 86_400.0);
        let mut door = Self {
            people: world.query_filtered(),
            expected: world.resource::<Room>().memory.present.clone(),
            expected_until: Instant::now() + Duration::from_secs_f32(grace) + CLIENT_PATIENCE,
            waiting: Vec::new(),
        };
        // The checkpoint may have some who have left since.
        let inside = door.inside(world).into_iter().map(|it| it.1);
        let gone: Vec<_> = inside.filter(|it| !door.expected.contains(it)).collect();
        door.remove(world, &gone);
        door
    }

    fn inside(&mut self, world: &World) -> Vec<(Entity, (Identity, bool))> {
        let room = world.resource::<Room>();
        let people = self
            .people
            .iter(world)
            .filter_map(|(entity, player, name)| {
                let key = player.map_or_else(|| name.to_lowercase(), |it| it.name.key());
                Some((entity, (room.identity_of(&key)?, player.is_none())))
            });
        people.collect()
    }

    pub fn knock(&mut self, world: &mut World, knock: Knock) {
        let who = knock.guest.identity;
        // An observer has no seat to take back, so the older connection goes.
        self.send_away(world, &[(who, true)], "you joined from somewhere else");
        let inside = self.inside(world);
        let mode = world.resource::<Room>().mode();
        let places = if knock.watches {
            mode.watchers
        } else {
            mode.seats
        };
        let others = inside
            .iter()
            .filter(|(_, it)| it.1 == knock.watches && it.0 != who);
        let is_here = |&(entity, (it, _)): &(Entity, (Identity, bool))| {
            it == who && world.get::<Connection>(entity).is_some()
        };
        match others.count() >= places.into() || inside.iter().any(is_here) {
            true => self.waiting.push((WAY_OUT, knock)),
            false => let_in(world, knock),
        }
    }

    /// After each frame.
    pub fn let_in_waiting(&mut self, world: &mut World) {
        self.waiting.iter_mut().for_each(|it| it.0 -= 1);
        for (_, knock) in self.waiting.extract_if(.., |it| it.0 == 0) {
            let_in(world, knock);
        }
    }

    pub fn remove(&mut self, world: &mut World, strays: &[(Identity, bool)]) {
        self.expected.retain(|it| !strays.contains(it));
        self.send_away(world, strays, "you have no place in this room any more");
    }

    fn send_away(&mut self, world: &mut World, whom: &[(Identity, bool)], reason: &str) {
        for (entity, _) in self
            .inside(world)
            .into_iter()
            .filter(|it| whom.contains(&it.1))
        {
            match world.get_mut::<Connection>(entity) {
                Some(mut connection) => connection.close(reason),
                None => _ = world.try_despawn(entity),
            }
        }
    }

    pub fn close(world: &mut World, reason: &str) {
        (world.query::<&mut Connection>().iter_mut(world)).for_each(|mut it| it.close(reason));
    }

    /// Brings the room's memory up to date, and returns whether it changed.
    pub fn call_roll(&mut self, world: &mut World) -> bool {
        let mut present: Vec<_> = self.inside(world).into_iter().map(|it| it.1).collect();
        let is_early = Instant::now() < self.expected_until;
        self.expected.retain(|it| is_early && !present.contains(it));
        present.extend(&self.expected);
        present.sort_unstable();
        present.dedup();
        if present == world.resource::<Room>().memory.present {
            return false;
        }
        let room = world.resource_mut::<Room>().into_inner();
        let mut players = room.spec.teams.iter().flatten();
        room.memory.is_ready |= players.all(|it| present.contains(&(it.identity, false)));
        room.memory.present = present;
        true
    }
}

fn let_in(world: &mut World, knock: Knock) {
    let name = world.resource_mut::<Room>().name_for(knock.guest);
    let answer = hear(world, knock.application.cast(name, knock.watches));
    knock.reply.send(answer).ok();
}
