//! A node's one TCP port: HTTPS, plain HTTP from this machine, and requests to join its rooms.

use std::{
    collections::HashMap,
    convert::Infallible,
    io,
    net::IpAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use bevy::log::{debug, warn};
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use playfield_net::{
    Certificate,
    hosting::{Application, BINDING_LABEL, JOIN_PROTOCOL, source_of},
};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tower_service::Service;

use crate::{
    Cause, Refusal,
    lobby::{self, Peer},
    locked, metrics,
    node::Parts,
};

/// For a handshake, and for a whole request to join.
const PATIENCE: Duration = Duration::from_secs(10);
/// For the head of a request, and so for a connection between requests.
const IDLE_TIME: Duration = Duration::from_secs(30);
const MAX_HEAD: usize = 16 << 10;
/// From one address other than loopback; more are hung up on.
const MAX_CONNECTIONS_EACH: u32 = 512;
/// The first byte of a TLS handshake.
const TLS_RECORD: u8 = 22;

pub(crate) struct Listener {
    parts: Parts,
    tls: TlsAcceptor,
    router: Router,
    connections: Mutex<HashMap<IpAddr, u32>>,
}

fn router(parts: &Parts) -> Router {
    let (for_health, for_metrics) = (parts.clone(), parts.clone());
    let health = async move || {
        for_health
            .check()
            .map(|()| Json(serde_json::json!({ "status": "ok" })))
    };
    let metrics = async move || {
        (
            [(header::CONTENT_TYPE, metrics::CONTENT_TYPE)],
            for_metrics.metrics_text(),
        )
    };
    let unknown = match parts.lobby {
        Some(_) => "no such path; /openapi.json lists them",
        None => "this is a room host; ask its lobby",
    };
    let wrong_method = Cause::BadRequest.because("this path does not take that method");
    (parts.lobby.clone().map(lobby::router).unwrap_or_default())
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .method_not_allowed_fallback((StatusCode::METHOD_NOT_ALLOWED, Json(wrong_method)))
        .fallback(Cause::NotFound.because(unknown))
}

impl Listener {
    pub fn new(parts: Parts, certificate: &Certificate) -> Self {
        let mut config = certificate.tls();
        config.alpn_protocols = vec![JOIN_PROTOCOL.into(), b"http/1.1".into()];
        Self {
            router: router(&parts),
            parts,
            tls: Arc::new(config).into(),
            connections: Mutex::default(),
        }
    }

    pub async fn run(self: Arc<Self>, socket: TcpListener) {
        loop {
            let (stream, from) = match socket.accept().await {
                Ok(accepted) => accepted,
                Err(error) => {
                    // Most likely it has too many files open, which others' leaving will mend.
                    warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(250)).await;
                    continue;
                }
            };
            let (listener, source) = (self.clone(), source_of(from.ip()));
            tokio::spawn(async move {
                if (listener.count(source, 1) <= MAX_CONNECTIONS_EACH || source.is_loopback())
                    && let Err(error) = listener.serve(stream, source).await
                {
                    debug!(%from, "a connection failed: {error}");
                }
                listener.count(source, -1);
            });
        }
    }

    fn count(&self, source: IpAddr, change: i32) -> u32 {
        let mut connections = locked(&self.connections);
        let count = connections
            .remove(&source)
            .unwrap_or(0)
            .saturating_add_signed(change);
        if count > 0 {
            connections.insert(source, count);
        }
        count
    }

    async fn serve(&self, stream: TcpStream, source: IpAddr) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut first = [0];
        timeout(IDLE_TIME, stream.peek(&mut first)).await??;
        if first != [TLS_RECORD] {
            return self
                .serve_http(
                    stream,
                    Peer {
                        source,
                        has_tls: false,
                    },
                )
                .await;
        }
        let stream = timeout(PATIENCE, self.tls.accept(stream)).await??;
        match stream.get_ref().1.alpn_protocol() {
            Some(JOIN_PROTOCOL) => timeout(PATIENCE, self.serve_join(stream, source)).await?,
            _ => {
                self.serve_http(
                    stream,
                    Peer {
                        source,
                        has_tls: true,
                    },
                )
                .await
            }
        }
    }

    async fn serve_join(&self, mut stream: TlsStream<TcpStream>, source: IpAddr) -> io::Result<()> {
        let secret = (stream.get_ref().1).export_keying_material([0; 32], BINDING_LABEL, None);
        let (secret, mut header) = (secret.map_err(io::Error::other)?, [0; 4]);
        stream.read_exact(&mut header).await?;
        let mut request = vec![0; Application::length(header)?];
        stream.read_exact(&mut request).await?;
        let answer = async {
            self.parts.admit(source).map_err(|it| it.message)?;
            let host = self
                .parts
                .host
                .as_ref()
                .ok_or("this is a lobby, not a game server")?;
            host.admit(Application::read(&request, &secret, source)?)
                .await
        };
        stream.write_all(&Application::reply(&answer.await)).await?;
        stream.shutdown().await
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        peer: Peer,
    ) -> io::Result<()> {
        let answer =
            service_fn(
                |request| async move { Ok::<_, Infallible>(self.answer(request, peer).await) },
            );
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIME)
            .max_buf_size(MAX_HEAD);
        (http.serve_connection(TokioIo::new(stream), answer).await).map_err(io::Error::other)
    }

    fn screen(&self, peer: Peer) -> Result<(), Refusal> {
        match peer.has_tls || peer.source.is_loopback() {
            true => self.parts.admit(peer.source),
            false => Err(Cause::BadRequest.because("from another machine, use https://")),
        }
    }

    async fn answer(&self, mut request: Request<Incoming>, peer: Peer) -> Response {
        let start = (request.uri().path() != "/v1/status").then(Instant::now);
        request.extensions_mut().insert(peer);
        let mut response = match self.screen(peer) {
            Ok(()) => self.router.clone().call(request).await.into_response(),
            Err(refusal) => refusal.into_response(),
        };
        // No browser may take a player's text for a page.
        (response.headers_mut()).insert(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        );
        (self.parts.metrics)
            .note_response(response.status().as_u16(), start.map(|it| it.elapsed()));
        response
    }
}
