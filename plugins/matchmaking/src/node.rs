//! A server process: a lobby, a room host, or both.

use std::{
    fs::{self, File, TryLockError},
    io,
    net::{IpAddr, SocketAddr},
    path::{Path, PathBuf},
    sync::{Arc, MutexGuard},
    time::Duration,
};

use bevy::log::info;
use playfield_net::{
    Certificate, DEFAULT_PORT, KeyFolder, NetError, PlayerKey,
    hosting::{Address, SharedPort},
};
use tokio::{net::TcpListener, runtime::Runtime};

use crate::{
    Cause, HostOptions, LobbyOptions, Rate, Refusal,
    directory::{Command, Directory},
    host::{Host, agones::Agones},
    listener::Listener,
    lobby::{Limiter, Lobby},
    metrics::Metrics,
    signals::{Signal, Signals},
    store::Store,
};

/// What a [`Node`] is to be. The default is a lobby on loopback that has no rooms to offer.
#[derive(Clone)]
pub struct NodeOptions {
    /// `HOST` or `HOST:PORT`, for TCP and UDP; port 0 picks a free one. Default `127.0.0.1:3210`.
    pub bind: String,
    /// Where keys, ratings and rooms are kept. Default [`data_folder`](playfield_net::data_folder).
    pub data: PathBuf,
    /// Answers players, if present.
    pub lobby: Option<LobbyOptions>,
    /// Runs rooms, if present.
    pub host: Option<HostOptions>,
    /// Shares the directory and the ratings with other nodes. Without it they are this node's own.
    #[cfg(feature = "redis")]
    pub redis: Option<crate::RedisOptions>,
    /// Default: the self-made one in `keys` in the data folder.
    pub certificate: Option<Certificate>,
    /// The file of the key that hosts register with. Default `keys/host.pem` in the data folder. A
    /// lobby makes it, and a host needs a copy.
    pub host_key: Option<PathBuf>,
    /// From one address other than loopback. Default 200 a second, 1,000 at once.
    pub address_requests: Rate,
}

impl Default for NodeOptions {
    fn default() -> Self {
        Self {
            bind: format!("127.0.0.1:{DEFAULT_PORT}"),
            data: playfield_net::data_folder(),
            lobby: Some(LobbyOptions::default()),
            host: None,
            #[cfg(feature = "redis")]
            redis: None,
            certificate: None,
            host_key: None,
            address_requests: Rate {
                every: Duration::from_millis(5),
                burst: 1000,
            },
        }
    }
}

/// A node could not start.
#[derive(thiserror::Error, Debug)]
pub enum NodeError {
    /// Its address, a key or a file cannot be used.
    #[error(transparent)]
    Net(#[from] NetError),
    /// Its options do not go together.
    #[error("{0}")]
    Options(String),
    /// Redis cannot be reached, or is not safe to use.
    #[error("cannot use Redis: {0}")]
    Redis(String),
    /// The SDK server does not answer.
    #[error("cannot use Agones: {0}")]
    Agones(String),
    /// The system refused a thread or a socket.
    #[error(transparent)]
    System(#[from] io::Error),
}

impl NodeError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::Net(NetError::File {
            path: path.into(),
            cause: cause.to_string(),
        })
    }
}

/// Makes `folder` this process's own, for as long as the file is open.
pub(crate) fn claim_folder(folder: &Path) -> Result<File, NodeError> {
    let claim = || {
        fs::create_dir_all(folder)?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(folder.join("lock"))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other(
                "another server is using it; give each its own data folder",
            )),
            other => Ok(other.map(|()| file)?),
        }
    };
    claim().map_err(|error| NodeError::file(folder, error))
}

#[derive(Clone)]
pub(crate) struct Parts {
    store: Arc<Store>,
    addresses: Arc<Limiter<IpAddr>>,
    pub lobby: Option<Arc<Lobby>>,
    pub host: Option<Arc<Host>>,
    pub metrics: Metrics,
}

impl Parts {
    pub fn admit(&self, source: IpAddr) -> Result<(), Refusal> {
        match source.is_loopback() || self.addresses.take(source) {
            true => Ok(()),
            false => Err(Cause::TooMany.because("too many requests from your address; slow down")),
        }
    }

    pub fn check(&self) -> Result<(), Refusal> {
        self.store.check()?;
        let host = self.host.as_ref().map_or(Ok(()), |it| it.check());
        host.map_err(|it| Cause::Unavailable.because(it.message))
    }

    pub fn metrics_text(&self) -> String {
        let own = self.host.as_ref().map(|it| it.counts()).unwrap_or_default();
        let fleet = self.store.directory().counts();
        self.metrics.text(self.store.check().is_ok(), fleet, own)
    }
}

/// A running lobby, room host or both, on threads of its own.
///
/// Dropping it has every room write a checkpoint, from which the next start resumes them. Like
/// [`NodeOptions::start`], that blocks, so do neither inside an async task.
pub struct Node {
    parts: Parts,
    address: SocketAddr,
    is_in_fleet: bool,
    agones: Option<Agones>,
    runtime: Runtime,
}

impl NodeOptions {
    fn is_in_fleet(&self) -> bool {
        #[cfg(feature = "redis")]
        return self.redis.is_some();
        #[cfg(not(feature = "redis"))]
        false
    }

    fn load_host_key(&self) -> Result<PlayerKey, NodeError> {
        let path = (self.host_key.clone()).unwrap_or_else(|| self.data.join("keys/host.pem"));
        if self.lobby.is_none() && !path.exists() {
            return Err(NodeError::file(
                &path,
                "it is missing; copy keys/host.pem from a lobby's data folder",
            ));
        }
        Ok(PlayerKey::load_or_create_file(&path)?)
    }

    /// Where the lobby is to send players, if not to itself.
    async fn public_address(
        &self,
        host: &HostOptions,
        bound: SocketAddr,
    ) -> Result<Option<String>, NodeError> {
        match (&host.public_address, host.agones_port) {
            (Some(address), _) => Ok(Some(Address::parse(address)?.to_string())),
            (None, Some(port)) => Agones::at(port).public_address().await.map(Some),
            _ if !self.is_in_fleet() => Ok(None),
            _ if !bound.ip().is_unspecified() => Ok(Some(bound.to_string())),
            _ => Err(NodeError::Options(format!(
                "a host on {bound} needs a public address, at which players reach it"
            ))),
        }
    }

    /// Returns once it answers requests.
    pub fn start(self) -> Result<Node, NodeError> {
        if self.lobby.is_none() && !(self.is_in_fleet() && self.host.is_some()) {
            return Err(NodeError::Options(
                "a node without a lobby must be a host, with Redis".into(),
            ));
        }
        self.host
            .iter()
            .try_for_each(HostOptions::check)
            .map_err(NodeError::Options)?;
        let (port, socket) = SharedPort::bind(&self.bind)?;
        let (address, host_key) = (socket.local_addr()?, self.load_host_key()?);
        let own = || Certificate::load_or_create(&KeyFolder(self.data.join("keys")));
        let certificate = self.certificate.clone().map_or_else(own, Ok)?;
        let fingerprint = || certificate.fingerprint().to_owned();

        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_name("lobby")
            .enable_all()
            .build()?;
        let agones = self
            .host
            .as_ref()
            .and_then(|it| it.agones_port)
            .map(Agones::at);
        let parts = runtime.block_on(async {
            let mut parts = Parts {
                store: Arc::new(Store::open(&self).await?),
                addresses: Arc::new(Limiter::new(self.address_requests)),
                lobby: None,
                host: None,
                metrics: Metrics::new(),
            };
            let socket = TcpListener::from_std(socket)?;
            if let Some(options) = self.lobby.clone() {
                let lobby = Arc::new(Lobby::new(
                    parts.store.clone(),
                    options,
                    fingerprint(),
                    host_key.public(),
                ));
                lobby
                    .tick()
                    .await
                    .map_err(|it| NodeError::Redis(it.message))?;
                tokio::spawn(parts.lobby.insert(lobby).clone().keep_ticking());
            }
            if let Some(mut options) = self.host.clone() {
                options.public_address = self.public_address(&options, address).await?;
                let (folder, keys) = (self.data.join("rooms"), (fingerprint(), host_key));
                let (store, metrics) = (parts.store.clone(), parts.metrics.clone());
                let host = Host::start(options, &folder, keys, port, store, metrics).await?;
                agones.clone().map(|it| tokio::spawn(it.tend(host.clone())));
                parts.host = Some(host);
            }
            tokio::spawn(Arc::new(Listener::new(parts.clone(), &certificate)).run(socket));
            Ok::<_, NodeError>(parts)
        })?;
        info!(%address, certificate = fingerprint(), "listening");
        Ok(Node {
            parts,
            address,
            is_in_fleet: self.is_in_fleet(),
            agones,
            runtime,
        })
    }
}

impl Node {
    /// What was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// With `http://` on loopback, and `https://` beyond it.
    pub fn url(&self) -> String {
        let scheme = if self.address.ip().is_loopback() {
            "http"
        } else {
            "https"
        };
        format!("{scheme}://{}", self.address)
    }

    /// This node's copy of the directory. The node waits for as long as it is held.
    pub fn directory(&self) -> MutexGuard<'_, Directory> {
        self.parts.store.directory()
    }

    /// Changes the directory, past the lobby's limits and checks, and waits for the outcome.
    pub fn submit(&self, command: Command) -> Result<(), Refusal> {
        self.runtime.block_on(self.parts.store.submit(command))
    }

    /// Has its host take no new rooms or players.
    pub fn drain(&self) {
        self.parts.host.iter().for_each(|it| it.drain());
    }

    /// Whether its host is draining, and has no room left.
    pub fn has_drained(&self) -> bool {
        self.parts.host.as_ref().is_some_and(|it| it.has_drained())
    }

    /// Runs until Ctrl-C or SIGTERM. A host of a fleet takes the first SIGTERM as the word to drain,
    /// and ends when its last room has. `on_ready` is called once signals are being caught.
    pub fn run(self, on_ready: impl FnOnce(&Self)) -> io::Result<()> {
        self.runtime.block_on(async {
            let mut signals = Signals::catch()?;
            on_ready(&self);
            let mut may_drain = self.is_in_fleet && self.parts.host.is_some();
            while !self.has_drained() {
                match tokio::time::timeout(Duration::from_millis(100), signals.next()).await {
                    Ok(Signal::Terminate) if std::mem::take(&mut may_drain) => self.drain(),
                    Ok(_) => break,
                    Err(_) => {}
                }
            }
            Ok(())
        })
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.runtime.block_on(async {
            if let Some(host) = &self.parts.host {
                host.suspend().await;
            }
            if let Some(agones) = &self.agones {
                agones.tell("/shutdown").await;
            }
        });
    }
}
