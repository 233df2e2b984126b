//! The player's end, as a plugin.

mod messages;
mod pending;
mod requests;

use std::{collections::VecDeque, time::Duration};

use bevy::{ecs::message::MessageCursor, prelude::*, state::app::StatesPlugin};
use playfield_core::prelude::*;
use playfield_net::{ConnectionState, KeyFolder, PlayerKey, prelude::*};

pub use self::{
    messages::{LobbyReply, LobbyRequest},
    pending::Pending,
    requests::LobbyClient,
};
use crate::{Cause, Party, Refusal, Seat, Status};

/// Requests that may wait their turn.
const MAX_WAITING: usize = 64;
/// Between attempts to hear from a lobby that is out of reach.
const RETRY: Duration = Duration::from_secs(1);

/// How long an app that exits waits for the lobby to hear of it.
const GOODBYE: Duration = Duration::from_millis(500);

/// Talks to the lobby that [`open_lobby`] names, and joins the rooms that it gives seats in.
///
/// Write [`LobbyRequest`]s, and read [`LobbyReply`]s, the [`Lobby`] and the [`LobbyState`]. Add it
/// after `DefaultPlugins`.
pub struct MatchmakingPlugin;

impl Plugin for MatchmakingPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(NetClientPlugin)
            .require_plugin(StatesPlugin)
            .init_state::<LobbyState>()
            .add_message::<LobbyRequest>()
            .add_message::<LobbyReply>()
            .add_systems(
                PreUpdate,
                (
                    attend
                        .in_set(MatchmakingSystems)
                        .before(NetSystems::Receive),
                    show_state.after(NetSystems::Receive),
                ),
            )
            .add_systems(Last, say_goodbye.run_if(on_message::<AppExit>));
    }
}

/// Sends requests and writes replies, in `PreUpdate`.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MatchmakingSystems;

/// Where the player is.
#[derive(States, Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum LobbyState {
    /// There is no [`Lobby`].
    #[default]
    Offline,
    /// In no room and no queue. After a room, [`Disconnected`] says why.
    Browsing,
    /// Waiting for a rated match.
    Queued,
    /// Asking for a seat, or on the way to it.
    Joining,
    /// In a room, as a player or an observer, even while the connection is being mended.
    InRoom,
}

/// The lobby that this app uses. Remove it to go offline; the player stays in their room.
#[derive(Resource)]
pub struct Lobby {
    client: LobbyClient,
    status: Status,
    /// The seat that the connection is for.
    seat: Option<Seat>,
    /// The last grant that was acted on or passed over.
    grant: Option<u64>,
    waiting: VecDeque<LobbyRequest>,
    /// Before its first reply comes the status that the player had, as after a crash.
    asking: Option<(Pending<(Option<Status>, LobbyReply)>, LobbyRequest)>,
    has_asked: bool,
    listening: Option<Pending<Result<Status, Refusal>>>,
    is_out_of_touch: bool,
}

/// Makes `url` this app's lobby, where the player is `name` with the key in the [`KeyFolder`].
/// Nothing is sent until there is a request.
pub fn open_lobby(world: &mut World, url: &str, name: &str) -> Result<(), Refusal> {
    let keys = world
        .get_resource::<KeyFolder>()
        .cloned()
        .unwrap_or_default();
    let key =
        PlayerKey::load_or_create(&keys).map_err(|it| Cause::BadRequest.because(it.to_string()))?;
    world.insert_resource(Lobby::from(LobbyClient::new(url, name, key, keys)?));
    Ok(())
}

impl From<LobbyClient> for Lobby {
    fn from(client: LobbyClient) -> Self {
        Self {
            client,
            status: default(),
            seat: None,
            grant: None,
            waiting: default(),
            asking: None,
            has_asked: false,
            listening: None,
            is_out_of_touch: false,
        }
    }
}

impl Lobby {
    /// The seat that is taken or being joined, with its room as it was then.
    pub fn seat(&self) -> Option<&Seat> {
        self.seat.as_ref()
    }

    /// The player's party.
    pub fn party(&self) -> Option<&Party> {
        self.status.party.as_ref()
    }

    /// The rated mode that the player waits for, which they may do in a room.
    pub fn queue(&self) -> Option<&str> {
        self.status.queue.as_deref()
    }

    /// Whether a request is waiting for its reply. Each takes at least a frame, so poll only when not.
    pub fn is_busy(&self) -> bool {
        self.asking.is_some() || !self.waiting.is_empty()
    }

    fn is_visiting(&self) -> bool {
        self.party().is_some() || self.queue().is_some()
    }

    fn take_seat(&mut self, world: &mut World, seat: Seat) -> LobbyReply {
        self.grant = Some(seat.grant);
        let is_same = |it: &Seat| (&it.token, it.watch) == (&seat.token, seat.watch);
        let is_there = self.seat.as_ref().is_some_and(is_same)
            && world.contains_resource::<ServerConnection>();
        if !is_there
            && let Err(refusal) = self.client.way_to(&seat).and_then(|(address, join)| {
                connect(world, &address, join)
                    .map_err(|it| Cause::Unavailable.because(it.to_string()))
            })
        {
            return LobbyReply::Refused(LobbyRequest::Join(seat.room.code), refusal);
        }
        LobbyReply::Seat(self.seat.insert(seat).clone())
    }

    /// A new seat in it is taken only if it `may_move` the player.
    fn take_status(&mut self, world: &mut World, status: Status, may_move: bool) {
        self.status = status;
        let seat = self.status.seat.clone().filter(|it| it.grant != 0);
        if let Some(seat) =
            seat.filter(|it| self.grant.replace(it.grant) != Some(it.grant) && may_move)
        {
            let reply = self.take_seat(world, seat);
            world.write_message(reply);
        }
    }

    fn hear(&mut self, world: &mut World) {
        if let Some((earlier, reply)) = self.asking.as_mut().and_then(|it| it.0.poll())
            && let Some((_, request)) = self.asking.take()
        {
            if let Some(status) = earlier {
                self.has_asked = true;
                self.take_status(world, status, false);
            }
            let reply = match reply {
                LobbyReply::Seat(seat) => self.take_seat(world, seat),
                LobbyReply::Status(status) => {
                    // A match may be made before the answer to `Queue` is.
                    let may_move = self.is_visiting()
                        || matches!(request, LobbyRequest::Queue(_) | LobbyRequest::JoinParty(_));
                    self.take_status(world, status.clone(), may_move);
                    LobbyReply::Status(status)
                }
                other => other,
            };
            world.write_message(reply);
        }
        if let Some(news) = self.listening.as_mut().and_then(Pending::poll) {
            self.listening = None;
            match (
                std::mem::replace(&mut self.is_out_of_touch, news.is_err()),
                news,
            ) {
                (_, Ok(status)) => self.take_status(world, status, true),
                (false, Err(refusal)) => {
                    _ = world.write_message(LobbyReply::Refused(LobbyRequest::Status, refusal))
                }
                (true, Err(_)) => {}
            }
        }
    }

    fn ask(&mut self) {
        if self.asking.is_some() {
            return;
        }
        if let Some(request) = self.waiting.pop_front() {
            // What it would bring could be older than the answer to this.
            self.listening = None;
            let (client, is_first, sent) = (self.client.clone(), !self.has_asked, request.clone());
            let work = async move {
                let earlier = match is_first {
                    true => client.status(None).await.map(Some),
                    false => Ok(None),
                };
                match earlier {
                    Ok(earlier) => (earlier, sent.send(client).await),
                    Err(refusal) => (None, LobbyReply::Refused(sent, refusal)),
                }
            };
            self.asking = Some((Pending::start(work), request));
        } else if self.is_visiting() && self.listening.is_none() {
            let (client, version, rests) = (
                self.client.clone(),
                self.status.version,
                self.is_out_of_touch,
            );
            self.listening = Some(Pending::start(async move {
                if rests {
                    tokio::time::sleep(RETRY).await;
                }
                client.status(Some(version)).await
            }));
        }
    }
}

fn attend(world: &mut World, mut cursor: Local<MessageCursor<LobbyRequest>>) {
    let requests: Vec<_> = cursor.read(world.resource()).cloned().collect();
    for request in requests {
        let is_seated = world
            .get_resource::<Lobby>()
            .is_some_and(|it| it.seat.is_some());
        if request == LobbyRequest::Leave
            && is_seated
            && let Some(mut connection) = world.get_resource_mut::<ServerConnection>()
        {
            connection.close("you left the room");
        }
        let refusal = match world.get_resource_mut::<Lobby>() {
            Some(mut lobby) if lobby.waiting.len() < MAX_WAITING => {
                lobby.waiting.push_back(request);
                continue;
            }
            Some(_) => Cause::TooMany.because("too many requests are waiting"),
            None => Cause::Unavailable.because("no lobby is open"),
        };
        world.write_message(LobbyReply::Refused(request, refusal));
    }
    world.try_resource_scope(|world, mut lobby: Mut<Lobby>| {
        lobby.hear(world);
        lobby.ask();
        if lobby.asking.is_some() {
            world.write_message(StillLoading("lobby"));
        }
    });
}

/// Otherwise others could be matched with someone who has closed the game.
fn say_goodbye(lobby: If<Res<Lobby>>) {
    if lobby.is_visiting() {
        let client = lobby.client.clone();
        let leave = async move { (client.leave_queue().await, client.leave_party().await) };
        Pending::start(async { tokio::time::timeout(GOODBYE, leave).await.ok() }).wait();
    }
}

fn show_state(
    mut lobby: Option<ResMut<Lobby>>,
    connection: Option<Res<ServerConnection>>,
    state: Res<State<LobbyState>>,
    mut next: ResMut<NextState<LobbyState>>,
) {
    if let Some(lobby) = lobby
        .as_mut()
        .filter(|it| it.seat.is_some() && connection.is_none())
    {
        lobby.seat = None;
    }
    let now = lobby.map_or(LobbyState::Offline, |lobby| {
        match connection
            .filter(|_| lobby.seat.is_some())
            .map(|it| it.state())
        {
            Some(ConnectionState::Joining) => LobbyState::Joining,
            Some(_) => LobbyState::InRoom,
            None if lobby.asking.as_ref().is_some_and(|it| it.1.wants_seat()) => {
                LobbyState::Joining
            }
            None if lobby.queue().is_some() => LobbyState::Queued,
            None => LobbyState::Browsing,
        }
    });
    if *state != now {
        next.set(now);
    }
}
