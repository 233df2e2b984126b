//! Who may join.

use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_renet::{RenetServer, renet::ClientId};
use playfield_core::prelude::*;

use super::{
    Connection, Link, Links, Members, Spectator,
    seats::{self, Place, Seat},
};
use crate::{
    MemoryListener, NetServerSettings, Player,
    handshake::MISMATCH,
    join::{Answer, Applicant, Application, Endpoint, Origin, sha256},
    link::{Allowance, MemoryEnd, TOKEN_SECONDS},
    protocol::Protocol,
};

/// Each source earns this many points a second, and can save up [`MAX_POINTS`].
const POINT_RATE: f32 = 10.0;
const MAX_POINTS: f32 = 200.0;
/// A request costs one, and a wrong password this many.
const WRONG_PASSWORD: f32 = 40.0;
const MAX_PASSWORD: usize = 1024;
/// Tokens that are out, and sources that are remembered.
const MAX_REMEMBERED: usize = 8192;
/// Silence after which a player who has no seat token may take over their own connection.
const TAKEOVER: Duration = Duration::from_secs(2);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Door>();
}

/// Insert this in a server to admit only those who know it.
#[derive(Resource, Clone)]
pub struct Password(aws_lc_rs::digest::Digest);

impl Password {
    /// Only a hash of `text` is kept.
    pub fn new(text: &str) -> Self {
        Self(sha256(text.as_bytes()))
    }

    /// Comparing hashes takes a time that says nothing of the password.
    fn is(&self, text: &str) -> bool {
        self.0.as_ref() == sha256(text.as_bytes()).as_ref()
    }
}

/// An accepted request whose client has yet to be heard over UDP.
struct Ticket {
    applicant: Applicant,
    expires: Duration,
    is_connected: bool,
}

#[derive(Resource, Default)]
pub(super) struct Door {
    pub endpoint: Option<Endpoint>,
    tickets: HashMap<ClientId, Ticket>,
    points: HashMap<Origin, Allowance>,
    last_id: ClientId,
}

impl Door {
    fn new_id(&mut self) -> ClientId {
        self.last_id += 1;
        self.last_id
    }

    fn answer(&mut self, world: &mut World, applicant: Applicant) -> Answer {
        self.hear(world, &applicant)?;
        let (id, links) = (self.new_id(), world.resource::<Links>());
        let socket = links.socket.as_ref().ok_or("the server is not listening")?;
        let ticket = Ticket {
            applicant,
            expires: links.now + Duration::from_secs(TOKEN_SECONDS),
            is_connected: false,
        };
        self.tickets.insert(id, ticket);
        Ok(socket.issue_token(id))
    }

    /// [`judge`], within what one source may ask.
    fn hear(&mut self, world: &mut World, applicant: &Applicant) -> Result<Place, String> {
        // A player who is coming back must not suffer for others at their address.
        let mut seats = world.query::<&Seat>();
        if seats
            .iter(world)
            .any(|it| it.opens_to(applicant.key, applicant.request.seat))
            && self.tickets.len() < 2 * MAX_REMEMBERED
        {
            let verdict = judge(world, applicant);
            if matches!(verdict, Ok(Place::Kept(it)) if world.get::<Seat>(it).is_some_and(|it| it.opens_to(applicant.key, applicant.request.seat)))
            {
                return verdict;
            }
        }
        let is_crowded = self.points.len().max(self.tickets.len()) >= MAX_REMEMBERED;
        if is_crowded && applicant.origin != Origin::Host {
            return Err("the server has too many requests; try again in a minute".into());
        }
        let points = self.points.entry(applicant.origin).or_default();
        if points.spent() > MAX_POINTS - WRONG_PASSWORD {
            return Err("too many attempts from your address; try again in a few seconds".into());
        }
        let verdict = judge(world, applicant);
        let cost = match (&verdict, applicant.origin) {
            (Err(reason), _) if reason == WRONG => WRONG_PASSWORD,
            (_, origin) if origin.is_remote() => 1.0,
            _ => 0.0,
        };
        points.spend(cost, MAX_POINTS);
        verdict
    }
}

/// Has a server judge a request, between its frames. The answer is a connect token, or why not.
pub fn hear(world: &mut World, Application(applicant): Application) -> Answer {
    world.resource_scope(|world, mut door: Mut<Door>| door.answer(world, applicant))
}

const WRONG: &str = "the password is wrong";

/// `strangers` are connections that netcode has and no link does, each with whether it has sent
/// anything yet.
pub(super) fn attend(world: &mut World, strangers: Vec<(ClientId, bool)>) {
    let mut door = std::mem::take(&mut *world.resource_mut::<Door>());
    let now = world.resource::<Links>().now;
    let earned = POINT_RATE * world.resource::<Time<Real>>().delta_secs();
    door.points.retain(|_, points| {
        points.refill(earned);
        points.spent() > 0.0
    });

    let arrivals = world
        .get_resource::<MemoryListener>()
        .map(|it| it.arrivals.try_iter().collect::<Vec<_>>());
    for (applicant, end) in arrivals.into_iter().flatten() {
        let verdict = door.hear(world, &applicant);
        open_link(world, door.new_id(), applicant, Some(end), verdict);
    }

    for (applicant, reply) in door
        .endpoint
        .as_mut()
        .map(Endpoint::poll)
        .unwrap_or_default()
    {
        reply.send(door.answer(world, applicant)).ok();
    }

    for (id, has_spoken) in strangers {
        match door.tickets.get_mut(&id) {
            Some(ticket) if !has_spoken => ticket.is_connected = true,
            Some(_) => {
                // Seats and names may have been taken since the token was made.
                let Ticket { applicant, .. } = door.tickets.remove(&id).expect("it was just found");
                let verdict = judge(world, &applicant);
                open_link(world, id, applicant, None, verdict);
            }
            None => {
                let Links { by_id, socket, .. } = world.resource_mut::<Links>().into_inner();
                if let Some(socket) = socket.as_mut().filter(|_| !by_id.contains_key(&id)) {
                    socket.drop_client(id, true);
                }
            }
        }
    }

    if let Some(socket) = &mut world.resource_mut::<Links>().socket {
        door.tickets.retain(|&id, ticket| {
            match now < ticket.expires {
                true if ticket.is_connected => socket.greet(id),
                true => {}
                false => socket.drop_client(id, true),
            }
            now < ticket.expires
        });
    }
    *world.resource_mut::<Door>() = door;
}

fn open_link(
    world: &mut World,
    id: ClientId,
    applicant: Applicant,
    end: Option<MemoryEnd>,
    verdict: Result<Place, String>,
) {
    world.resource_mut::<RenetServer>().add_connection(id);
    let tick = world.resource::<Tick>().0;
    let mut links = world.resource_mut::<Links>();
    let mut link = Link::new(applicant.origin, end, tick, links.now);
    match verdict {
        Ok(place) => seats::admit(world, id, link, applicant, place),
        Err(reason) => {
            link.close(reason, links.now);
            links.by_id.insert(id, link);
        }
    }
}

fn judge(
    world: &mut World,
    Applicant {
        request,
        key,
        origin,
    }: &Applicant,
) -> Result<Place, String> {
    let terms = Protocol::terms(world);
    let mut all_terms = terms.keys().chain(request.terms.keys());
    if let Some(term) = all_terms.find(|&term| terms.get(term) != request.terms.get(term)) {
        return Err(format!("{MISMATCH}: they differ in `{term:.80}`"));
    }
    if request
        .password
        .as_ref()
        .is_some_and(|it| it.len() > MAX_PASSWORD)
    {
        return Err(format!("a password has at most {MAX_PASSWORD} bytes"));
    }
    let (name, is_host) = (&request.name, *origin == Origin::Host);
    if world.resource::<Members>().is_banned(*key) && !is_host {
        return Err("you are banned from this server".into());
    }

    let mut players = world.query::<(Entity, &Player, Option<&Seat>, Option<&Connection>)>();
    let spectators = world
        .query_filtered::<(), With<Spectator>>()
        .iter(world)
        .count();
    let (seats_taken, wanted) = (players.iter(world).count(), name.key());
    let namesake = players
        .iter(world)
        .find(|(_, player, ..)| player.name.has_key(&wanted));
    if let Some((entity, _, Some(seat), _)) = namesake
        && seat.opens_to(*key, request.seat)
    {
        return Ok(Place::Kept(entity));
    }

    match (world.get_resource::<Password>(), &request.password) {
        (Some(_), None) if !is_host => return Err("the server needs a password".into()),
        (Some(password), Some(text)) if !is_host && !password.is(text) => return Err(WRONG.into()),
        _ => {}
    }
    let settings = world.resource::<NetServerSettings>();
    if !is_host {
        world.resource::<Members>().may_use(name, *key)?;
    }
    let links = world.resource::<Links>();
    let neighbours = links
        .by_id
        .values()
        .filter(|it| it.origin == *origin && it.holder.is_some());
    if origin.is_remote() && neighbours.count() >= settings.max_per_address as usize {
        return Err("the server has too many connections from your address".into());
    }
    if request.spectate {
        return match spectators < settings.max_spectators as usize {
            true => Ok(Place::Gallery),
            false => Err("the server has no room for another spectator".into()),
        };
    }

    let is_silent = |connection: &Connection| {
        let link = links.by_id.get(&connection.id).filter(|it| !it.is_host());
        link.is_some_and(|it| links.now - it.heard_at > TAKEOVER)
    };
    match namesake {
        // A client that crashed has its key but has lost its token.
        Some((entity, _, seat, connection))
            if seat.is_none_or(|it| it.key == *key) && connection.is_none_or(is_silent) =>
        {
            Ok(Place::Kept(entity))
        }
        Some(_) => Err(format!("a player named {name} is already online")),
        None if seats_taken >= settings.max_players as usize => Err("the server is full".into()),
        None => Ok(Place::New),
    }
}
