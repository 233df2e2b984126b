//! A player's time in the game: sitting down, being away, being idle and leaving.

use std::time::Duration;

use bevy::prelude::*;
use bevy_renet::{RenetServer, renet::ClientId};
use playfield_core::prelude::*;

use super::{Connection, Ending, Link, LinkId, Links, Members, SILENCE};
use crate::{
    Channel, LinkStats, NetServerSettings, Player, PlayerId,
    handshake::{Roster, SeatToken, Welcome},
    join::{Applicant, Origin, PublicKey, sha256},
    settings::seconds,
};

/// The most notice that an idle player gets. With a short limit, it is half of the limit.
const IDLE_WARNING: Duration = Duration::from_secs(60);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<LastPlayerId>()
        .add_observer(announce_joining)
        .add_observer(announce_leaving);
}

/// On the server: a player whose connection broke. They are despawned unless they are back within
/// `net.server.grace`, and their inputs are idle meanwhile.
#[derive(Component, Debug, Clone, Copy)]
pub struct Away {
    since: Duration,
}

/// On the server: a client that watches. It has a [`Connection`] but no [`Player`].
#[derive(Component, Debug, Clone, Copy)]
pub struct Spectator;

#[derive(Component)]
pub(super) struct Seat {
    token: SeatToken,
    pub key: PublicKey,
}

impl Seat {
    pub fn opens_to(&self, key: PublicKey, token: Option<SeatToken>) -> bool {
        self.key == key
            && token.is_some_and(|it| sha256(&it).as_ref() == sha256(&self.token).as_ref())
    }
}

pub(super) enum Place {
    New,
    Kept(Entity),
    Gallery,
}

#[derive(Resource, Default)]
pub(crate) struct LastPlayerId(pub u32);

fn named(player: Player) -> impl Bundle {
    (Name::new(player.name.to_string()), player)
}

/// For a player of a saved state or a replay.
pub(crate) fn spawn_absent_player(world: &mut World, player: Player) -> Entity {
    let mut last = world.resource_mut::<LastPlayerId>();
    last.0 = last.0.max(player.id.0);
    let away = Away {
        since: world.resource::<Links>().now,
    };
    let mut entity = world.spawn_empty();
    // In a rollout they are played by a script.
    if !entity
        .world()
        .contains_resource::<crate::history::Offline>()
    {
        entity.insert(away);
    }
    entity.insert(named(player)).id()
}

pub(super) fn admit(
    world: &mut World,
    id: ClientId,
    mut link: Link,
    applicant: Applicant,
    place: Place,
) {
    let Applicant {
        request,
        key,
        origin,
    } = applicant;
    let (entity, player) = match place {
        Place::Gallery => (world.spawn_empty().id(), None),
        Place::Kept(entity) => (entity, world.get::<Player>(entity).cloned()),
        Place::New => {
            let mut last = world.resource_mut::<LastPlayerId>();
            last.0 = last.0.wrapping_add(1);
            let player = Player {
                id: PlayerId(last.0),
                name: request.name.clone(),
            };
            (world.spawn_empty().id(), Some(player))
        }
    };
    // It stays the same, in case this welcome is lost too.
    let token = world
        .get::<Seat>(entity)
        .map_or_else(renetcode::generate_random_bytes, |it| it.token);
    link.tell(&Roster::Welcome(Welcome {
        seat: player.clone().map(|it| (it, token)),
        tick: world.resource::<Tick>().0,
        grace: seconds(world.resource::<NetServerSettings>().grace),
    }));
    for (_, other) in world
        .query::<(Entity, &Player)>()
        .iter(world)
        .filter(|it| it.0 != entity)
    {
        link.tell(&Roster::Joined(other.clone()));
    }
    (link.holder, link.is_player) = (Some(entity), player.is_some());

    let replaced = world.get::<Connection>(entity).map(|it| it.id);
    let Links { by_id, now, .. } = world.resource_mut::<Links>().into_inner();
    if let Some(old) = replaced.and_then(|it| by_id.get_mut(&it)) {
        old.holder = None;
        old.close("you joined from somewhere else", *now);
    }
    by_id.insert(id, link);
    if origin != Origin::Host {
        world.resource_mut::<Members>().claim(&request.name, key);
    }

    let connection = Connection {
        id,
        origin,
        key,
        closing: None,
        stats: default(),
    };
    let connected = (connection, LinkId(id));
    let mut entity = world.entity_mut(entity);
    match (place, player) {
        (Place::New, Some(player)) => {
            entity.insert((connected, Seat { token, key }, named(player)))
        }
        (_, Some(player)) => {
            info!("{} is back", player.name);
            entity
                .remove::<Away>()
                .insert((connected, Seat { token, key }))
        }
        (_, None) => entity.insert((connected, Spectator, Name::new(request.name.to_string()))),
    };
}

fn announce_joining(joined: On<Add, Player>, players: Query<&Player>, mut links: ResMut<Links>) {
    let Ok(player) = players.get(joined.entity) else {
        return;
    };
    let news = super::link::encode_roster(&Roster::Joined(player.clone()));
    for link in links
        .by_id
        .values_mut()
        .filter(|it| it.holder != Some(joined.entity))
    {
        link.queue(Channel::Reliable, &news);
    }
    if !links.by_id.is_empty() {
        info!("{} joined", player.name);
    }
}

fn announce_leaving(left: On<Remove, Player>, players: Query<&Player>, mut links: ResMut<Links>) {
    let Ok(player) = players.get(left.entity) else {
        return;
    };
    let now = links.now;
    for link in links
        .by_id
        .values_mut()
        .filter(|it| it.holder == Some(left.entity))
    {
        link.close("you were removed from the game", now);
    }
    links.announce(&Roster::Left(player.id));
}

/// Ends the connections and the seats that are due to end.
pub(super) fn tend(world: &mut World) {
    let settings = world.resource::<NetServerSettings>();
    let (idle_limit, grace) = (seconds(settings.idle_limit), seconds(settings.grace));
    let elapsed = world.resource::<Time<Real>>().delta();
    let (mut leavers, mut absentees) = (Vec::new(), Vec::new());
    let mut links = std::mem::take(&mut *world.resource_mut::<Links>());
    let Links { by_id, socket, now } = &mut links;
    let now = *now;
    let is_new_second = now.as_secs() != (now - elapsed).as_secs();

    by_id.retain(|&id, link| {
        if link.has_last_words(now) {
            return true;
        }
        if let Some(holder) = link.holder {
            match world.get::<Connection>(holder).map(|it| &it.closing) {
                Some(None) => watch(link, now, idle_limit),
                Some(Some(reason)) => link.close(reason, now),
                None => link.close("you were removed from the game", now),
            }
            match link.ending {
                None if is_new_second => note_stats(world, holder, id, link),
                None => {}
                Some(Ending::Broken) if link.is_player && !link.is_host() => absentees.push(holder),
                Some(_) => leavers.push(holder),
            }
            link.holder = link.holder.filter(|_| link.ending.is_none());
        }
        let is_over = match link.ending {
            None => false,
            Some(Ending::Closed(until)) => now >= until || link.wire.is_delivered(),
            Some(Ending::Left | Ending::Broken) => true,
        };
        if is_over {
            world.resource_mut::<RenetServer>().remove_connection(id);
            socket
                .iter_mut()
                .for_each(|it| it.drop_client(id, link.ending != Some(Ending::Broken)));
        }
        !is_over
    });
    *world.resource_mut::<Links>() = links;

    if is_new_second || grace.is_zero() {
        let mut away = world.query::<(Entity, &Away)>();
        leavers.extend(
            away.iter(world)
                .filter(|(_, it)| now - it.since >= grace)
                .map(|it| it.0),
        );
    }
    for entity in leavers {
        world
            .get::<Player>(entity)
            .inspect(|it| info!("{} left", it.name));
        world.try_despawn(entity).ok();
    }
    for entity in absentees {
        world
            .get::<Player>(entity)
            .inspect(|it| info!("{} lost their connection", it.name));
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity
                .remove::<(Connection, LinkId)>()
                .insert(Away { since: now });
        }
    }
}

fn watch(link: &mut Link, now: Duration, idle_limit: Duration) {
    if link.wire.is_overfull() {
        return link.close(
            "the connection is too slow for what the server has to send",
            now,
        );
    }
    if link.is_host() {
        return;
    }
    if now - link.heard_at > SILENCE {
        link.ending.get_or_insert(Ending::Broken);
    }
    let left = idle_limit.saturating_sub(now - link.active_at);
    let needs_warning =
        link.is_player && !idle_limit.is_zero() && left <= IDLE_WARNING.min(idle_limit / 2);
    match (
        needs_warning,
        std::mem::replace(&mut link.is_warned, needs_warning),
    ) {
        (true, false) => {
            // The full notice, even if the limit was only just lowered.
            let notice = IDLE_WARNING.min(idle_limit / 2);
            link.active_at = now.saturating_sub(idle_limit - notice);
            let text = format!(
                "you will be removed in {:.0} s unless you move",
                notice.as_secs_f32()
            );
            link.tell(&Roster::Notice(text));
        }
        (true, true) if left.is_zero() => link.close("you were idle for too long", now),
        _ => {}
    }
}

fn note_stats(world: &mut World, holder: Entity, id: ClientId, link: &Link) {
    if let Ok(info) = world.resource::<RenetServer>().network_info(id)
        && let Some(mut connection) = world.get_mut::<Connection>(holder)
    {
        let (trip, depth) = (link.view.pacer.round_trip.get(), link.inputs.depth() as u32);
        connection.stats = LinkStats::new(info, trip, depth, link.view.entity_count());
    }
}
