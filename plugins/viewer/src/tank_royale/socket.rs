//! Opens a WebSocket to a server, with or without TLS.

use std::{
    error::Error,
    io,
    net::{TcpStream, ToSocketAddrs},
    sync::Arc,
    time::{Duration, Instant},
};

use rustls::{ClientConfig, RootCertStore, crypto::aws_lc_rs};
use tungstenite::{
    Connector, HandshakeError, WebSocket, http::Uri, protocol::WebSocketConfig,
    stream::MaybeTlsStream,
};

use super::MAX_MESSAGE_BYTES;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// The longest that a read blocks, after which the caller can look at its clocks.
pub(super) const POLL: Duration = Duration::from_millis(100);

pub(super) type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

/// A Tank Royale server.
#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    /// `ws://HOST:PORT` or `wss://HOST:PORT`, with any path. Without a scheme, `ws://` is meant.
    pub url: String,
    /// One of its controller secrets, or empty for none.
    pub secret: String,
}

/// A URL that names no WebSocket server.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
#[error("`{0:.200}` is not a server's URL; write it like ws://localhost:7654 or wss://example.com")]
pub struct BadUrl(pub String);

/// The parts of a URL.
pub(super) struct Address {
    uri: Uri,
    host: String,
    port: u16,
    is_secure: bool,
}

impl Server {
    /// The server at `url`, without a secret.
    pub fn new(url: &str) -> Result<Self, BadUrl> {
        let server = Self {
            url: url.into(),
            secret: String::new(),
        };
        server.address().map(|_| server)
    }

    pub(super) fn address(&self) -> Result<Address, BadUrl> {
        let (scheme, rest) = self
            .url
            .trim()
            .split_once("://")
            .unwrap_or(("ws", self.url.trim()));
        let parse = || {
            let scheme = scheme.to_ascii_lowercase();
            let uri: Uri = format!("{scheme}://{rest}").parse().ok()?;
            let (is_secure, usual_port) = match &*scheme {
                "ws" => (false, 80),
                "wss" => (true, 443),
                _ => return None,
            };
            let host = uri.host().filter(|it| !it.is_empty())?.to_owned();
            let port = uri.port_u16().or(uri
                .authority()?
                .as_str()
                .ends_with(&host)
                .then_some(usual_port))?;
            Some(Address {
                uri,
                host,
                port,
                is_secure,
            })
        };
        parse().ok_or_else(|| BadUrl(self.url.clone()))
    }
}

impl Address {
    /// Fit for a big screen: a URL's path or query may hold a token.
    pub fn label(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    pub fn connect(&self, deadline: Instant) -> Result<Socket, Box<dyn Error>> {
        let stream = self.dial(deadline)?;
        stream.set_read_timeout(Some(POLL))?;
        stream.set_write_timeout(Some(CONNECT_TIMEOUT))?;
        let connector = if self.is_secure {
            Connector::Rustls(tls()?)
        } else {
            Connector::Plain
        };
        let limit = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default()
            .max_message_size(limit)
            .max_frame_size(limit);
        let mut step =
            tungstenite::client_tls_with_config(&self.uri, stream, Some(config), Some(connector));
        loop {
            match step {
                Ok((socket, _)) => return Ok(socket),
                Err(HandshakeError::Interrupted(rest)) if Instant::now() < deadline => {
                    step = rest.handshake()
                }
                Err(HandshakeError::Interrupted(_)) => return Err("no answer in 3 s".into()),
                Err(HandshakeError::Failure(tungstenite::Error::Io(error))) => {
                    return Err(error.into());
                }
                Err(HandshakeError::Failure(error)) => return Err(error.into()),
            }
        }
    }

    /// Tries each of the host's addresses, as `localhost` has two and a server often only one.
    fn dial(&self, deadline: Instant) -> io::Result<TcpStream> {
        let mut addresses = (self.host.trim_matches(['[', ']']), self.port).to_socket_addrs()?;
        let mut outcome = Err(io::ErrorKind::NotFound.into());
        while let Some(address) = addresses.next().filter(|_| outcome.is_err()) {
            let share =
                deadline.saturating_duration_since(Instant::now()) / (addresses.len() as u32 + 1);
            outcome = TcpStream::connect_timeout(&address, share.max(POLL));
        }
        outcome
    }
}

/// Trusts the system's authorities, or those in `SSL_CERT_FILE`.
fn tls() -> Result<Arc<ClientConfig>, rustls::Error> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let builder = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    Ok(builder
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth()
        .into())
}
