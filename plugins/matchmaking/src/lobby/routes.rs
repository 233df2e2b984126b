//! The lobby's requests. Their doc comments and types are also its OpenAPI description.

use std::{sync::Arc, time::Duration};

use axum::{Extension, Json, Router, extract::State, routing::get};
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};
use utoipa::{
    IntoParams, OpenApi,
    openapi::{
        Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Lobby, Peer,
    extract::{Body, Caller, Params},
    text,
};
use crate::{
    Cause, Code, Refusal,
    api::*,
    directory::{Command, Quota, short_hash},
    store::Record,
};

/// The longest that a request for news is held. Each one is also the player's sign of life.
const LONG_POLL: Duration = Duration::from_secs(5);
const MAX_PAGE: u32 = 200;
const MAX_OFFSET: u32 = 100_000;

type Shared = State<Arc<Lobby>>;
type Answer<T> = Result<Json<T>, Refusal>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Playfield lobby",
        version = "1",
        description = "Finds players a seat in a room."
    ),
    components(schemas(Refusal))
)]
struct Description;

fn described() -> OpenApiRouter<Arc<Lobby>> {
    OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(challenge))
        .routes(routes!(sign_in))
        .routes(routes!(modes))
        .routes(routes!(rooms, create_room))
        .routes(routes!(quick_join))
        .routes(routes!(join))
        .routes(routes!(give_up_seat))
        .routes(routes!(status))
        .routes(routes!(create_party, leave_party))
        .routes(routes!(join_party))
        .routes(routes!(join_queue, leave_queue))
        .routes(routes!(leaderboard))
        .routes(routes!(own_standing))
}

/// The lobby's OpenAPI description, in JSON, as `/openapi.json` gives it.
pub fn openapi() -> String {
    let mut api = described().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    (api.components.get_or_insert_default()).add_security_scheme("session", bearer);
    api.info.license = None;
    let paths = api.paths.paths.values_mut();
    for operation in paths
        .flat_map(|it| [&mut it.get, &mut it.post, &mut it.delete])
        .flatten()
    {
        for status in ["4XX", "503"] {
            let body = Content::new(Some(Ref::from_schema_name("Refusal")));
            let refusal = ResponseBuilder::new()
                .description("Refused")
                .content("application/json", body);
            (operation.responses.responses).insert(status.into(), refusal.into());
        }
    }
    api.to_pretty_json().expect("its keys are text") + "\n"
}

pub(crate) fn router(lobby: Arc<Lobby>) -> Router {
    let description = (
        [("content-type", "application/json")],
        axum::body::Bytes::from(openapi()),
    );
    let routes = Router::from(described()).route("/openapi.json", get(description));
    routes.with_state(lobby)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// How many to skip.
    #[param(maximum = 100_000)]
    offset: Option<u32>,
    /// How many to give. Default 50.
    #[param(maximum = 200)]
    limit: Option<u32>,
}

impl Page {
    fn range(&self) -> Result<(usize, usize), Refusal> {
        match (self.offset.unwrap_or(0), self.limit.unwrap_or(50)) {
            (offset @ ..=MAX_OFFSET, limit @ ..=MAX_PAGE) => Ok((offset as usize, limit as usize)),
            _ => Err(Cause::BadRequest.because(format!(
                "`limit` is at most {MAX_PAGE}, and `offset` {MAX_OFFSET}"
            ))),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AnyMode {
    /// Only those of this mode.
    mode: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OneMode {
    /// The name of a rated mode.
    mode: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Known {
    /// The `version` that the client has. The answer then waits up to five seconds for another.
    after: Option<u32>,
}

impl Lobby {
    async fn seat_by(&self, caller: &Caller, command: Command) -> Answer<Seat> {
        self.count_in(caller)?;
        self.store.submit(command).await?;
        let seat = self.store.directory().seat_of(caller.guest.identity);
        (seat.map(Json))
            .ok_or_else(|| Cause::Unavailable.because("the room has just ended; try again"))
    }

    async fn status_by(&self, caller: &Caller, command: Command) -> Answer<Status> {
        if matches!(
            command,
            Command::CreateParty(_) | Command::JoinParty(..) | Command::Queue(..)
        ) {
            self.count_in(caller)?;
        }
        self.store.submit(command).await?;
        Ok(Json(self.store.directory().status(caller.guest.identity)))
    }

    fn count_in(&self, Caller { guest, source, .. }: &Caller) -> Result<(), Refusal> {
        let limit = self.options.players_per_address;
        let is_here = |player| self.store.directory().has_player(player);
        match source.is_loopback() || self.crowds.admit(*source, guest.identity, limit, is_here) {
            true => Ok(()),
            false => Err(Cause::TooMany.because(format!(
                "{limit} players from your address are already here"
            ))),
        }
    }

    /// While an address is held back, even a right code is refused, or it could go on guessing.
    fn allow_guess(&self, caller: &Caller, code: Code) -> Result<(), Refusal> {
        let is_wrong = !self.store.directory().has_code(code);
        match self.guesses.allows(caller.source, is_wrong) {
            true => Ok(()),
            false => {
                Err(Cause::TooMany.because("too many wrong codes; try again in a few seconds"))
            }
        }
    }
}

fn quota(owner: &[u8], rooms: u16) -> Quota {
    Quota {
        owner: short_hash(owner),
        rooms,
    }
}

/// Gives something to sign, for signing in.
#[utoipa::path(get, path = "/v1/challenge", responses((status = OK, body = Challenge)))]
async fn challenge(State(lobby): Shared) -> Answer<Challenge> {
    let challenge = lobby.challenge();
    Ok(Json(Challenge { challenge }))
}

/// Signs in, with the key that the player joins servers with.
#[utoipa::path(
    post, path = "/v1/sessions", request_body = SignIn,
    responses((status = OK, body = Session))
)]
async fn sign_in(
    State(lobby): Shared,
    Extension(peer): Extension<Peer>,
    Body(proof): Body<SignIn>,
) -> Answer<Session> {
    lobby.sign_in(&peer, &proof).map(Json)
}

/// Lists the modes that hosts offer.
#[utoipa::path(get, path = "/v1/modes", responses((status = OK, body = Vec<Mode>)))]
async fn modes(State(lobby): Shared) -> Answer<Vec<Mode>> {
    lobby.store.check()?;
    Ok(Json(lobby.store.directory().modes()))
}

/// Lists the public rooms.
#[utoipa::path(
    get, path = "/v1/rooms", params(AnyMode, Page),
    responses((status = OK, body = RoomList))
)]
async fn rooms(
    State(lobby): Shared,
    Params(AnyMode { mode }): Params<AnyMode>,
    Params(page): Params<Page>,
) -> Answer<RoomList> {
    let (offset, limit) = page.range()?;
    lobby.store.check()?;
    Ok(Json(lobby.store.directory().list(
        mode.as_deref(),
        offset,
        limit,
    )))
}

/// Makes a room, and seats the player and their party in it.
#[utoipa::path(
    post, path = "/v1/rooms", request_body = NewRoom,
    responses((status = OK, body = Seat)), security(("session" = []))
)]
async fn create_room(
    State(lobby): Shared,
    caller: Caller,
    Body(mut room): Body<NewRoom>,
) -> Answer<Seat> {
    Mode::check_name(&room.mode)?;
    room.title = text::title(&room.title)?;
    let mut quotas = vec![quota(&caller.key.0, lobby.options.rooms_per_key)];
    if !caller.source.is_loopback() {
        quotas.push(quota(
            caller.source.to_string().as_bytes(),
            lobby.options.rooms_per_address,
        ));
    }
    lobby
        .seat_by(
            &caller,
            Command::Create(caller.guest.identity, room, quotas),
        )
        .await
}

/// Seats the player and their party in the fullest public room that has space, or in a new one.
#[utoipa::path(
    post, path = "/v1/quick-join", request_body = ByMode,
    responses((status = OK, body = Seat)), security(("session" = []))
)]
async fn quick_join(
    State(lobby): Shared,
    caller: Caller,
    Body(ByMode { mode }): Body<ByMode>,
) -> Answer<Seat> {
    Mode::check_name(&mode)?;
    lobby
        .seat_by(&caller, Command::QuickJoin(caller.guest.identity, mode))
        .await
}

/// Seats the player and their party in the room that has a code.
#[utoipa::path(
    post, path = "/v1/join", request_body = ByRoomCode,
    responses((status = OK, body = Seat)), security(("session" = []))
)]
async fn join(
    State(lobby): Shared,
    caller: Caller,
    Body(ByRoomCode { code, watch }): Body<ByRoomCode>,
) -> Answer<Seat> {
    lobby.allow_guess(&caller, code)?;
    let command = if watch { Command::Watch } else { Command::Join };
    lobby
        .seat_by(&caller, command(caller.guest.identity, code))
        .await
}

/// Frees the player's seat. One who is still in the room gets it back, so leave that first.
#[utoipa::path(
    delete, path = "/v1/seat",
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn give_up_seat(State(lobby): Shared, caller: Caller) -> Answer<Status> {
    lobby
        .status_by(&caller, Command::GiveUpSeat(caller.guest.identity))
        .await
}

/// Gives the player's seat, party and queue.
///
/// A player in a party or a queue asks again and again: this is how they hear of their seat. After
/// 12 seconds without asking they leave the queue, and after 60 the party.
#[utoipa::path(
    get, path = "/v1/status", params(Known),
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn status(
    State(lobby): Shared,
    caller: Caller,
    Params(Known { after }): Params<Known>,
) -> Answer<Status> {
    let (store, player) = (&lobby.store, caller.guest.identity);
    store.check()?;
    if store.directory().is_visiting(player) {
        store.submit(Command::StillHere(player)).await?;
    }
    let deadline = Instant::now() + LONG_POLL;
    loop {
        let news = store.news_for(player);
        let status = store.directory().status(player);
        if after != Some(status.version) || timeout_at(deadline, news).await.is_err() {
            return Ok(Json(status));
        }
    }
}

/// Starts a party, which the player leads.
#[utoipa::path(
    post, path = "/v1/party",
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn create_party(State(lobby): Shared, caller: Caller) -> Answer<Status> {
    lobby
        .status_by(&caller, Command::CreateParty(caller.guest.clone()))
        .await
}

/// Joins the party that has a code.
#[utoipa::path(
    post, path = "/v1/party/join", request_body = ByPartyCode,
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn join_party(
    State(lobby): Shared,
    caller: Caller,
    Body(ByPartyCode { code }): Body<ByPartyCode>,
) -> Answer<Status> {
    lobby.allow_guess(&caller, code)?;
    lobby
        .status_by(&caller, Command::JoinParty(caller.guest.clone(), code))
        .await
}

/// Leaves the party.
#[utoipa::path(
    delete, path = "/v1/party",
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn leave_party(State(lobby): Shared, caller: Caller) -> Answer<Status> {
    lobby
        .status_by(&caller, Command::LeaveParty(caller.guest.identity))
        .await
}

/// Puts the player and their party in the queue of a rated mode.
#[utoipa::path(
    post, path = "/v1/queue", request_body = ByMode,
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn join_queue(
    State(lobby): Shared,
    caller: Caller,
    Body(ByMode { mode }): Body<ByMode>,
) -> Answer<Status> {
    Mode::check_name(&mode)?;
    let party = lobby
        .store
        .directory()
        .party_of(caller.guest.identity)
        .map(Vec::from);
    let guests = party.unwrap_or_else(|| vec![caller.guest.clone()]);
    let players: Vec<_> = guests.iter().map(|it| it.identity).collect();
    let records = lobby.store.records(&mode, &players).await?;
    let records = (records.into_iter().zip(&guests))
        .map(|(it, guest)| it.unwrap_or_else(|| Record::newcomer(guest)));
    let skills = records.map(|it| (it.player, it.skill())).collect();
    let command = Command::Queue(caller.guest.clone(), mode, skills, lobby.options.window);
    lobby.status_by(&caller, command).await
}

/// Takes the player and their party out of the queue.
#[utoipa::path(
    delete, path = "/v1/queue",
    responses((status = OK, body = Status)), security(("session" = []))
)]
async fn leave_queue(State(lobby): Shared, caller: Caller) -> Answer<Status> {
    lobby
        .status_by(&caller, Command::LeaveQueue(caller.guest.identity))
        .await
}

/// Lists the best players of a mode.
#[utoipa::path(
    get, path = "/v1/leaderboard", params(OneMode, Page),
    responses((status = OK, body = Leaderboard))
)]
async fn leaderboard(
    State(lobby): Shared,
    Params(OneMode { mode }): Params<OneMode>,
    Params(page): Params<Page>,
) -> Answer<Leaderboard> {
    let (offset, limit) = page.range()?;
    let records = lobby.store.ladder(&mode, offset, limit).await?;
    Ok(Json(Leaderboard {
        mode,
        offset: offset as u32,
        players: records.into_iter().map(Record::standing).collect(),
    }))
}

/// Gives the player's own record in a mode, or a newcomer's.
#[utoipa::path(
    get, path = "/v1/standing", params(OneMode),
    responses((status = OK, body = Standing)), security(("session" = []))
)]
async fn own_standing(
    State(lobby): Shared,
    caller: Caller,
    Params(OneMode { mode }): Params<OneMode>,
) -> Answer<Standing> {
    let found = lobby.store.records(&mode, &[caller.guest.identity]).await?;
    let record = found.into_iter().flatten().next();
    Ok(Json(
        record
            .unwrap_or_else(|| Record::newcomer(&caller.guest))
            .standing(),
    ))
}
