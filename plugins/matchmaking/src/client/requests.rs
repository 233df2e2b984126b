//! The lobby's requests as async functions, with no app.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use hyper::{Method, StatusCode, body::Bytes};
use playfield_net::{Join, KeyFolder, PlayerKey, PlayerName};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Cause, Code, Refusal,
    api::*,
    http::{Connection, Origin},
    locked,
};

/// For any request, a wait for news included.
const PATIENCE: Duration = Duration::from_secs(10);

/// One player's way to a lobby. It signs in when it needs to, and again when its session ends.
///
/// Its futures need Tokio; without that, give them to [`Pending`](crate::Pending). A game uses
/// [`MatchmakingPlugin`](crate::MatchmakingPlugin) instead.
#[derive(Clone)]
pub struct LobbyClient(Arc<Inner>);

struct Inner {
    origin: Origin,
    keys: KeyFolder,
    key: PlayerKey,
    /// As it was given, and then as the lobby has normalised it.
    name: Mutex<String>,
    token: Mutex<Option<String>>,
    spare: Mutex<Option<Connection>>,
}

fn json(value: &impl Serialize) -> Option<Bytes> {
    Some(serde_json::to_vec(value).expect("its keys are text").into())
}

impl LobbyClient {
    /// Nothing is sent yet. A self-made certificate is pinned in `keys`, as a game server's is.
    pub fn new(url: &str, name: &str, key: PlayerKey, keys: KeyFolder) -> Result<Self, Refusal> {
        Ok(Self(Arc::new(Inner {
            origin: Origin::parse(url)?,
            keys,
            key,
            name: Mutex::new(name.into()),
            token: Mutex::default(),
            spare: Mutex::default(),
        })))
    }

    /// The address and the [`Join`] that take `seat`, for [`connect`](playfield_net::connect).
    pub fn way_to(&self, seat: &Seat) -> Result<(String, Join), Refusal> {
        let address = (seat.address.clone()).unwrap_or_else(|| self.0.origin.address.to_string());
        let name = locked(&self.0.name).parse::<PlayerName>();
        let join = seat.join(name.map_err(|it| Cause::BadRequest.because(it.to_string()))?);
        let key = Some(self.0.key.clone());
        Ok((address, Join { key, ..join }))
    }

    fn read<T: DeserializeOwned>(&self, (status, body): (StatusCode, Bytes)) -> Result<T, Refusal> {
        let read = match status {
            StatusCode::OK => serde_json::from_slice(&body).map(Ok),
            _ => serde_json::from_slice(&body).map(Err),
        };
        read.unwrap_or_else(|_| {
            Err(self
                .0
                .origin
                .unreachable(format!("its answer, {status}, is not a lobby's")))
        })
    }

    async fn sign_in_on(&self, connection: &mut Connection) -> Result<String, Refusal> {
        let answer = connection
            .send(Method::GET, "/v1/challenge", None, None)
            .await?;
        let Challenge { challenge } = self.read(answer)?;
        let name = locked(&self.0.name).clone();
        let text = SignIn::signed_text(&connection.certificate, &challenge, &name);
        let proof = SignIn {
            name,
            key: BASE64.encode(self.0.key.public().0),
            challenge,
            signature: BASE64.encode(self.0.key.sign(text.as_bytes())),
        };
        let answer = connection
            .send(Method::POST, "/v1/sessions", None, json(&proof))
            .await?;
        let Session { token, name } = self.read(answer)?;
        *locked(&self.0.name) = name;
        Ok(locked(&self.0.token).insert(token).clone())
    }

    async fn exchange(
        &self,
        connection: &mut Connection,
        (method, path, body): &(Method, &str, Option<Bytes>),
    ) -> Result<(StatusCode, Bytes), Refusal> {
        let token = locked(&self.0.token).clone();
        let answer = connection
            .send(method.clone(), path, token.as_deref(), body.clone())
            .await?;
        if answer.0 != StatusCode::UNAUTHORIZED {
            return Ok(answer);
        }
        let token = self.sign_in_on(connection).await?;
        connection
            .send(method.clone(), path, Some(&token), body.clone())
            .await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<Bytes>,
    ) -> Result<T, Refusal> {
        let (
            Inner {
                origin,
                keys,
                spare,
                ..
            },
            request,
        ) = (&*self.0, (method, path, body));
        let work = async {
            let mut kept = locked(spare).take();
            loop {
                let is_fresh = kept.is_none();
                let mut connection = match kept.take() {
                    Some(connection) => connection,
                    None => Connection::open(origin, Some(keys)).await?,
                };
                match self.exchange(&mut connection, &request).await {
                    // The lobby may have hung up meanwhile. Asking twice does no harm.
                    Err(refusal) if !is_fresh && refusal.cause == Cause::Unavailable => {}
                    answer => {
                        return self.read(answer.inspect(|_| *locked(spare) = Some(connection))?);
                    }
                }
            }
        };
        let answer = tokio::time::timeout(PATIENCE, work).await;
        answer.unwrap_or_else(|_| Err(origin.unreachable("it does not answer")))
    }

    /// What hosts offer.
    pub async fn modes(&self) -> Result<Vec<Mode>, Refusal> {
        self.call(Method::GET, "/v1/modes", None).await
    }

    /// Up to 50 public rooms, of one mode or of all.
    pub async fn rooms(&self, mode: Option<&str>, offset: u32) -> Result<RoomList, Refusal> {
        let filter = mode
            .map(Mode::check_name)
            .transpose()?
            .map(|it| format!("&mode={it}"));
        let path = format!("/v1/rooms?offset={offset}{}", filter.unwrap_or_default());
        self.call(Method::GET, &path, None).await
    }

    /// A seat in the fullest public room that has space, or in a new one.
    pub async fn quick_join(&self, mode: &str) -> Result<Seat, Refusal> {
        self.call(
            Method::POST,
            "/v1/quick-join",
            json(&ByMode { mode: mode.into() }),
        )
        .await
    }

    /// A seat in a new room.
    pub async fn create(&self, room: &NewRoom) -> Result<Seat, Refusal> {
        self.call(Method::POST, "/v1/rooms", json(room)).await
    }

    /// A seat in the room with this code.
    pub async fn join(&self, code: Code) -> Result<Seat, Refusal> {
        self.call(
            Method::POST,
            "/v1/join",
            json(&ByRoomCode { code, watch: false }),
        )
        .await
    }

    /// An observer's place in it.
    pub async fn watch(&self, code: Code) -> Result<Seat, Refusal> {
        self.call(
            Method::POST,
            "/v1/join",
            json(&ByRoomCode { code, watch: true }),
        )
        .await
    }

    /// Frees a seat that was not taken or has been left.
    pub async fn give_up_seat(&self) -> Result<Status, Refusal> {
        self.call(Method::DELETE, "/v1/seat", None).await
    }

    /// The player's seat, party and queue. Given the last version, it waits up to five seconds for
    /// news. A player in a party or a queue must keep asking.
    pub async fn status(&self, after: Option<u32>) -> Result<Status, Refusal> {
        let query = after.map(|it| format!("?after={it}")).unwrap_or_default();
        self.call(Method::GET, &format!("/v1/status{query}"), None)
            .await
    }

    /// Starts a party.
    pub async fn create_party(&self) -> Result<Status, Refusal> {
        self.call(Method::POST, "/v1/party", None).await
    }

    /// Joins the party with this code.
    pub async fn join_party(&self, code: Code) -> Result<Status, Refusal> {
        self.call(Method::POST, "/v1/party/join", json(&ByPartyCode { code }))
            .await
    }

    /// Leaves the party.
    pub async fn leave_party(&self) -> Result<Status, Refusal> {
        self.call(Method::DELETE, "/v1/party", None).await
    }

    /// Waits for a rated match, whose seat comes by [`Self::status`].
    pub async fn queue(&self, mode: &str) -> Result<Status, Refusal> {
        self.call(
            Method::POST,
            "/v1/queue",
            json(&ByMode { mode: mode.into() }),
        )
        .await
    }

    /// Stops waiting.
    pub async fn leave_queue(&self) -> Result<Status, Refusal> {
        self.call(Method::DELETE, "/v1/queue", None).await
    }

    /// Up to 50 players, best first.
    pub async fn leaderboard(&self, mode: &str, offset: u32) -> Result<Leaderboard, Refusal> {
        let path = format!(
            "/v1/leaderboard?mode={}&offset={offset}",
            Mode::check_name(mode)?
        );
        self.call(Method::GET, &path, None).await
    }

    /// The player's own record.
    pub async fn standing(&self, mode: &str) -> Result<Standing, Refusal> {
        self.call(
            Method::GET,
            &format!("/v1/standing?mode={}", Mode::check_name(mode)?),
            None,
        )
        .await
    }
}
