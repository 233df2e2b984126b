//! HTTP requests, over TLS that is trusted in the way that game servers are.

use std::{fmt, sync::Arc};

use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Method, Request, StatusCode,
    body::Bytes,
    client::conn::http1::{SendRequest, handshake},
    header,
};
use hyper_util::rt::TokioIo;
use playfield_net::{
    KeyFolder,
    hosting::{Address, client_config, judge},
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpStream, lookup_host},
};
use tokio_rustls::TlsConnector;

use crate::{Cause, Refusal};

const MAX_ANSWER: usize = 1 << 20;

/// A URL without a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Origin {
    pub address: Address,
    has_tls: bool,
}

impl Origin {
    /// Without a scheme it is HTTPS, on the games' port.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let typed = text.trim().trim_end_matches('/').to_lowercase();
        let (has_tls, rest, port) = match typed.split_once("://") {
            Some(("http", rest)) => (false, rest, Some(80)),
            Some(("https", rest)) => (true, rest, Some(443)),
            _ => (true, &*typed, None),
        };
        let mut address = Address::parse(rest).map_err(|_| {
            Cause::BadRequest.because(format!(
                "`{text:.80}` is not a lobby's URL; write https://HOST:PORT"
            ))
        })?;
        if rest.ends_with(']') || !rest.contains(':') {
            address.port = port.unwrap_or(address.port);
        }
        Ok(Self { address, has_tls })
    }

    #[cfg(feature = "server")]
    pub fn loopback(port: u16) -> Self {
        let host = std::net::IpAddr::from(std::net::Ipv4Addr::LOCALHOST).into();
        Self {
            address: Address { host, port },
            has_tls: false,
        }
    }

    pub fn unreachable(&self, error: impl fmt::Display) -> Refusal {
        Cause::Unavailable.because(format!("{self} cannot be reached: {error}"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let scheme = if self.has_tls { "https" } else { "http" };
        write!(formatter, "{scheme}://{}", self.address)
    }
}

pub(crate) struct Connection {
    origin: Origin,
    sender: SendRequest<Full<Bytes>>,
    /// The fingerprint of the server's; empty without TLS.
    pub certificate: String,
}

async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
) -> hyper::Result<SendRequest<Full<Bytes>>> {
    let (sender, connection) = handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

impl Connection {
    /// `keys` is where a certificate is pinned; none means the user's own folder.
    pub async fn open(origin: &Origin, keys: Option<&KeyFolder>) -> Result<Self, Refusal> {
        let Origin { address, has_tls } = origin;
        let found = lookup_host((address.host.to_str().into_owned(), address.port)).await;
        let mut found: Vec<_> = found.map_err(|it| origin.unreachable(it))?.collect();
        found.sort_by_key(|it| it.is_ipv6());
        if !has_tls && found.iter().any(|it| !it.ip().is_loopback()) {
            return Err(
                Cause::BadRequest.because(format!("{origin} is on another machine; use https://"))
            );
        }
        let stream = TcpStream::connect(&found[..])
            .await
            .map_err(|it| origin.unreachable(it))?;
        stream.set_nodelay(true).ok();
        let (sender, certificate) = if *has_tls {
            let connector = TlsConnector::from(Arc::new(
                client_config().map_err(|it| origin.unreachable(it))?,
            ));
            let stream = connector.connect(address.host.clone(), stream).await;
            let stream = stream.map_err(|it| origin.unreachable(it))?;
            let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
            let verdict = judge(chain, address, &keys.cloned().unwrap_or_default());
            let certificate = verdict.map_err(|it| Cause::Untrusted.because(it))?;
            (speak_http(stream).await, certificate)
        } else {
            (speak_http(stream).await, String::new())
        };
        let sender = sender.map_err(|it| origin.unreachable(it))?;
        Ok(Self {
            origin: origin.clone(),
            sender,
            certificate,
        })
    }

    pub async fn send(
        &mut self,
        method: Method,
        path: &str,
        token: Option<&str>,
        json: Option<Bytes>,
    ) -> Result<(StatusCode, Bytes), Refusal> {
        let mut request = Request::builder().method(method).uri(path);
        request = request.header(header::HOST, self.origin.address.to_string());
        if let Some(token) = token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
        }
        if json.is_some() {
            request = request.header(header::CONTENT_TYPE, "application/json");
        }
        let exchange = async {
            let request = request.body(Full::new(json.unwrap_or_default()))?;
            self.sender.ready().await?;
            let (head, body) = self.sender.send_request(request).await?.into_parts();
            let body = Limited::new(body, MAX_ANSWER).collect().await?;
            Ok::<_, Box<dyn std::error::Error + Send + Sync>>((head.status, body.to_bytes()))
        };
        exchange.await.map_err(|it| self.origin.unreachable(it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_read_as_people_type_them() {
        for (typed, meant) in [
            (" HTTP://127.0.0.1:9/ ", "http://127.0.0.1:9"),
            ("https://play.example", "https://play.example:443"),
            ("play.example", "https://play.example:3210"),
            ("play.example:7", "https://play.example:7"),
            ("http://[::1]", "http://[::1]:80"),
        ] {
            assert_eq!(Origin::parse(typed).unwrap().to_string(), meant);
        }
        for wrong in ["", "ftp://a", "https://a/b", "https://user@a"] {
            assert!(Origin::parse(wrong).is_err(), "{wrong}");
        }
    }
}
