//! The lobby: the HTTP interface to a directory.

mod extract;
mod limits;
mod routes;
mod session;
mod text;

use std::{net::IpAddr, sync::Arc, time::Duration};

use playfield_net::PublicKey;

pub(crate) use self::limits::Limiter;
pub(crate) use self::{extract::Peer, routes::router};
pub use self::{
    limits::{LobbyOptions, Rate},
    routes::openapi,
};
use crate::{
    Refusal,
    directory::{Command, Identity},
    store::Store,
};

/// The longest that reservations, dead hosts and queues wait to be looked at.
const TICK: Duration = Duration::from_millis(250);
const VOUCH_MILLIS: u64 = 60_000;

pub(crate) struct Lobby {
    store: Arc<Store>,
    options: LobbyOptions,
    /// The fingerprint of the certificate that it shows.
    certificate: String,
    host_key: PublicKey,
    players: Limiter<Identity>,
    guesses: Limiter<IpAddr>,
    crowds: limits::Crowds,
}

impl Lobby {
    pub fn new(
        store: Arc<Store>,
        options: LobbyOptions,
        certificate: String,
        host_key: PublicKey,
    ) -> Self {
        Self {
            store,
            certificate,
            host_key,
            players: Limiter::new(options.player_requests),

            guesses: Limiter::new(options.wrong_codes),
            crowds: limits::Crowds::default(),
            options,
        }
    }

    /// Vouches for this lobby's hosts, if that is due, and lets the directory's time pass.
    pub async fn tick(&self) -> Result<(), Refusal> {
        let vouched_ago = self.store.directory().vouched_ago(self.host_key);
        let command = match vouched_ago {
            Some(..VOUCH_MILLIS) => Command::Tick,
            _ => Command::Vouch(self.host_key),
        };
        self.store.submit(command).await
    }

    pub async fn keep_ticking(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            // The store logs its own outages.
            self.tick().await.ok();
        }
    }
}
