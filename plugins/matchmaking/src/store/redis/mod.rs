//! The store of a fleet. A Redis stream puts the directory's commands in order, and ratings are
//! ordinary keys.

mod follower;
mod ratings;

use std::{
    collections::HashMap,
    error::Error,
    fmt,
    net::IpAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bevy::log::warn;
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, IntoConnectionInfo, RedisResult,
    aio::MultiplexedConnection, cmd, io::tcp::TcpSettings,
};
use serde::{Deserialize, Serialize};
use tokio::{sync::oneshot, time::timeout_at};

use self::follower::Follower;
use super::replica::Replica;
use crate::{Cause, NodeError, Refusal, directory::Command, locked};

/// The number changes with what a directory holds or does, so that no copy can drift from the rest.
const LOG: &str = "playfield:directory:1:log";
const SNAPSHOT: &str = "playfield:directory:1:snapshot";
/// The longest wait for a command's outcome.
const PATIENCE: Duration = Duration::from_secs(2);

/// What is kept of that for the outcome's way back.
const WAY_BACK: Duration = Duration::from_millis(250);
/// Without a write for this long the connection is made anew, in case the name now leads elsewhere.
const STALE: Duration = Duration::from_secs(5);

type Fault = Box<dyn Error + Send + Sync>;

/// Which Redis or Valkey server a fleet shares.
#[derive(Clone)]
pub struct RedisOptions {
    /// As in `rediss://:PASSWORD@HOST:PORT/DATABASE`. Beyond loopback it needs a password, and TLS.
    pub url: String,
    /// Allows `redis://` beyond loopback, for a network that nobody else can read.
    pub trusts_network: bool,
    /// Commands between snapshots of the directory, after which older ones are deleted.
    pub snapshot_interval: u64,
}

impl From<&str> for RedisOptions {
    fn from(url: &str) -> Self {
        Self {
            url: url.into(),
            trusts_network: false,
            snapshot_interval: 32_768,
        }
    }
}

impl fmt::Debug for RedisOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // The URL holds a password.
        formatter
            .debug_struct("RedisOptions")
            .finish_non_exhaustive()
    }
}

impl RedisOptions {
    fn client(&self) -> Result<Client, String> {
        let info = (self.url.trim().into_connection_info())
            .map_err(|_| "its URL is not like redis://HOST:PORT or rediss://:PASSWORD@HOST:PORT")?;
        let (host, is_plain) = match info.addr() {
            ConnectionAddr::Tcp(host, _) => (&**host, true),
            ConnectionAddr::TcpTls { host, .. } => (&**host, false),
            _ => ("localhost", false),
        };
        let is_local = host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        if !is_local && info.redis_settings().password().is_none_or(str::is_empty) {
            return Err(
                "beyond loopback it needs a password, or anyone could pose as a lobby".into(),
            );
        }
        if !is_local && is_plain && !self.trusts_network {
            return Err(
                "beyond loopback it needs TLS (rediss://), unless the network is trusted".into(),
            );
        }
        let info = info.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        Client::open(info).map_err(|error| error.to_string())
    }
}

pub(super) struct Redis {
    client: Client,
    replica: Arc<Replica>,
    snapshot_interval: u64,
    link: Mutex<Option<Link>>,
    /// Those who wait for the command with this seed.
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<(), Refusal>>>>,
}

/// The connection that all requests share.
struct Link {
    connection: MultiplexedConnection,
    /// When the follower last heard from Redis, and Redis's clock then, in milliseconds.
    heard: (Instant, u64),
    written_at: Instant,
    /// Why the last write failed, such as a full memory.
    fault: Option<Refusal>,
}

/// A command in the stream.
#[derive(Serialize, Deserialize)]
struct Entry {
    seed: u64,
    /// By Redis's clock. If it lands later, its sender has been told that it failed, so it must.
    deadline: u64,
    command: Command,
}

fn out_of_reach() -> Refusal {
    Cause::Unavailable.because("the lobby cannot reach Redis; try again in a moment")
}

/// Forgets a waiter whose request has ended, in whatever way.
struct Waiter<'a>(&'a Redis, u64);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        locked(&self.0.waiting).remove(&self.1);
    }
}

impl Redis {
    pub async fn open(
        options: &RedisOptions,
        replica: Arc<Replica>,
    ) -> Result<Arc<Self>, NodeError> {
        let redis = Arc::new(Self {
            client: options.client().map_err(NodeError::Redis)?,
            replica,
            snapshot_interval: options.snapshot_interval.max(1),
            link: Mutex::default(),
            waiting: Mutex::default(),
        });
        let follower = Follower::start(redis.clone()).await;
        let follower =
            follower.map_err(|error| NodeError::Redis(format!("{}: {error}", redis.address())))?;
        tokio::spawn(follower.run());
        if let Ok(mut link) = redis.link()
            && let Ok(info) = cmd("INFO")
                .arg("persistence")
                .query_async::<String>(&mut link)
                .await
            && info.contains("aof_enabled:0")
        {
            warn!("Redis has `appendonly` off, so a crash of it loses recent ratings");
        }
        Ok(redis)
    }

    /// Without the password.
    fn address(&self) -> &ConnectionAddr {
        self.client.get_connection_info().addr()
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            // Long enough for a large snapshot.
            .set_response_timeout(Some(5 * PATIENCE));
        (self
            .client
            .get_multiplexed_async_connection_with_config(&config))
        .await
    }

    fn with_link<T>(&self, read: impl FnOnce(&Link) -> T) -> Result<T, Refusal> {
        let link = locked(&self.link);
        let live = link.as_ref().filter(|it| it.heard.0.elapsed() < PATIENCE);
        live.map(read).ok_or_else(out_of_reach)
    }

    fn link(&self) -> Result<MultiplexedConnection, Refusal> {
        self.with_link(|it| it.connection.clone())
    }

    pub fn check(&self) -> Result<(), Refusal> {
        self.with_link(|it| it.fault.clone())?.map_or(Ok(()), Err)
    }

    /// `None` if Redis did not answer.
    fn note_write(&self, outcome: Option<&RedisResult<bool>>) -> Result<(), Refusal> {
        let mut slot = locked(&self.link);
        let link = slot.as_mut().ok_or_else(out_of_reach)?;
        let (refusal, is_broken) = match outcome {
            Some(Ok(true)) => {
                (link.written_at, link.fault) = (Instant::now(), None);
                return Ok(());
            }
            Some(Err(error)) if !error.is_unrecoverable_error() => {
                let refusal =
                    Cause::Unavailable.because(format!("Redis refuses to write: {error}"));
                if link.fault.replace(refusal.clone()).is_none() {
                    warn!("{refusal}");
                }
                (refusal, false)
            }
            other => (out_of_reach(), matches!(other, Some(Err(_)))),
        };
        // The follower then connects again.
        slot.take_if(|it| is_broken || it.written_at.elapsed() > STALE);
        Err(refusal)
    }

    pub async fn submit(&self, seed: u64, command: Command) -> Result<(), Refusal> {
        let until = Instant::now() + PATIENCE;
        let (mut link, (heard_at, clock)) =
            self.with_link(|it| (it.connection.clone(), it.heard))?;
        let deadline = clock + (until - WAY_BACK - heard_at).as_millis() as u64;
        let entry = postcard::to_stdvec(&Entry {
            seed,
            deadline,
            command,
        });
        let mut add = cmd("XADD");
        add.arg((
            LOG,
            "NOMKSTREAM",
            "*",
            "c",
            entry.expect("plain data can be encoded"),
        ));

        let (sender, outcome) = oneshot::channel();
        locked(&self.waiting).insert(seed, sender);
        let _waiter = Waiter(self, seed);
        let added = timeout_at(until.into(), add.query_async::<Option<String>>(&mut link)).await;
        self.note_write(added.ok().map(|it| it.map(|id| id.is_some())).as_ref())?;
        match timeout_at(until.into(), outcome).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err(out_of_reach()),
        }
    }
}
