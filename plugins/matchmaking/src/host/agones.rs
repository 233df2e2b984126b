//! A host as an Agones game server, through the REST interface of the SDK server beside it.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::log::warn;
use hyper::Method;
use serde::Deserialize;

use super::Host;
use crate::{
    NodeError,
    http::{Connection, Origin},
};

const ROUND: Duration = Duration::from_millis(200);
const HEALTH: Duration = Duration::from_secs(2);
/// The SDK server may start after this process does.
const START_TIME: Duration = Duration::from_secs(30);

/// An update of the fleet leaves allocated servers running, but can give them this label.
const DRAIN_LABEL: &str = "playfield-drain";

#[derive(Deserialize)]
struct GameServer {
    #[serde(default)]
    object_meta: Metadata,
    status: GameServerStatus,
}

#[derive(Deserialize, Default)]
struct Metadata {
    #[serde(default)]
    labels: HashMap<String, String>,
}

#[derive(Deserialize)]
struct GameServerStatus {
    #[serde(default)]
    address: String,
    #[serde(default)]
    ports: Vec<Port>,
}

#[derive(Deserialize)]
struct Port {
    port: u16,
}

#[derive(Clone)]
pub(crate) struct Agones(Origin);

impl Agones {
    pub fn at(port: u16) -> Self {
        Self(Origin::loopback(port))
    }

    async fn call(&self, method: Method, path: &str) -> Result<Vec<u8>, String> {
        let body = (method == Method::POST).then(|| "{}".into());
        let exchange = async {
            Connection::open(&self.0, None)
                .await?
                .send(method, path, None, body)
                .await
        };
        match tokio::time::timeout(HEALTH, exchange).await {
            Ok(Ok((status, body))) if status.is_success() => Ok(body.into()),
            Ok(Ok((status, _))) => Err(format!("{path} answered {status}")),
            Ok(Err(refusal)) => Err(refusal.message),
            Err(_) => Err(format!("{path} did not answer")),
        }
    }

    /// Returns whether it was heard.
    pub async fn tell(&self, path: &str) -> bool {
        let outcome = self.call(Method::POST, path).await;
        outcome
            .inspect_err(|error| warn!("Agones: {error}"))
            .is_ok()
    }

    async fn game_server(&self) -> Result<GameServer, String> {
        let body = self.call(Method::GET, "/gameserver").await?;
        serde_json::from_slice(&body).map_err(|it| it.to_string())
    }

    /// The node's address, and the first port that Agones has given this server.
    pub async fn public_address(&self) -> Result<String, NodeError> {
        let start = Instant::now();
        loop {
            let found = self.game_server().await.and_then(|server| {
                let GameServerStatus { address, ports } = server.status;
                match (
                    address.parse(),
                    ports.first().filter(|_| !address.is_empty()),
                ) {
                    (Ok(IpAddr::V6(address)), Some(it)) => Ok(format!("[{address}]:{}", it.port)),
                    (_, Some(it)) => Ok(format!("{address}:{}", it.port)),
                    (_, None) => Err("the game server has no address and port".into()),
                }
            });
            if found.is_ok() || start.elapsed() > START_TIME {
                return found.map_err(NodeError::Agones);
            }
            tokio::time::sleep(ROUND).await;
        }
    }

    /// Ready once it is in the directory, and allocated from its first room, so that Agones leaves it
    /// alone. When its rooms have gone it drains, and the fleet replaces it if need be.
    pub async fn tend(self, host: Arc<Host>) {
        let (mut is_ready, mut health_at) = (false, Instant::now());
        let mut used_at = None;
        loop {
            // Whatever becomes of Redis: an unhealthy server is killed, with its games.
            if Instant::now() >= health_at {
                health_at = Instant::now() + HEALTH;
                self.tell("/health").await;
                if (self.game_server().await)
                    .is_ok_and(|it| it.object_meta.labels.contains_key(DRAIN_LABEL))
                {
                    host.drain();
                }
            }
            if !is_ready && host.check().is_ok() {
                is_ready = self.tell("/ready").await;
            }
            let listed = host
                .store
                .directory()
                .rooms_of(host.info.id)
                .map_or(0, Iterator::count);
            if is_ready && listed + host.counts()[0] > 0 {
                if used_at.is_some() || self.tell("/allocate").await {
                    used_at = Some(Instant::now());
                }
            } else if used_at.is_some_and(|it| it.elapsed() >= host.options.empty_time) {
                host.drain();
            }
            tokio::time::sleep(ROUND).await;
        }
    }
}
