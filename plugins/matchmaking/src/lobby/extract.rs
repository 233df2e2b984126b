//! Reading a request, with every fault as a [`Refusal`].

use std::{net::IpAddr, sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use playfield_net::PublicKey;
use serde::de::DeserializeOwned;

use super::Lobby;
use crate::{
    Cause, Refusal,
    directory::{Guest, Identity},
};

const MAX_BODY: usize = 4096;
const BODY_TIME: Duration = Duration::from_secs(10);

/// Where a request comes from.
#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub source: IpAddr,
    pub has_tls: bool,
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, advice) = match self.cause {
            Cause::BadRequest => (StatusCode::BAD_REQUEST, None),
            Cause::Untrusted => (
                StatusCode::UNAUTHORIZED,
                Some((header::WWW_AUTHENTICATE, "Bearer")),
            ),
            Cause::NotAllowed => (StatusCode::FORBIDDEN, None),
            Cause::NotFound => (StatusCode::NOT_FOUND, None),
            Cause::Full => (StatusCode::CONFLICT, None),
            Cause::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            Cause::TooMany => (StatusCode::TOO_MANY_REQUESTS, None),
            Cause::Unavailable => (
                StatusCode::SERVICE_UNAVAILABLE,
                Some((header::RETRY_AFTER, "1")),
            ),
        };
        let mut response = (status, Json(self)).into_response();
        let advice = advice.map(|(name, value)| (name, HeaderValue::from_static(value)));
        response.headers_mut().extend(advice);
        response
    }
}

/// A player who has a session, and is within their rate.
pub(super) struct Caller {
    pub guest: Guest,
    pub key: PublicKey,
    pub source: IpAddr,
}

impl FromRequestParts<Arc<Lobby>> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, lobby: &Arc<Lobby>) -> Result<Self, Refusal> {
        let value = parts.headers.get(header::AUTHORIZATION);
        let (key, name) = (value.and_then(|it| it.to_str().ok()?.split_once(' ')))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .and_then(|(_, token)| lobby.session(token.trim()))
            .ok_or_else(|| {
                Cause::Untrusted.because("the session is missing or has ended; sign in")
            })?;
        let identity = Identity::of(key, &name);
        if !lobby.players.take(identity) {
            return Err(Cause::TooMany.because("too many requests; slow down"));
        }
        let guest = Guest { identity, name };
        let peer = parts.extensions.get::<Peer>();
        let source = peer.expect("the listener adds it").source;
        Ok(Self { guest, key, source })
    }
}

/// A body in JSON, whatever its `Content-Type` says.
pub(super) struct Body<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let reading = Limited::new(request.into_body(), MAX_BODY).collect();
        let bytes = match tokio::time::timeout(BODY_TIME, reading).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                return Err(Cause::TooLarge.because(format!("a body has at most {MAX_BODY} bytes")));
            }
            _ => return Err(Cause::BadRequest.because("the body did not arrive whole")),
        };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        (serde_json::from_slice(json).map(Self))
            .map_err(|error| Cause::BadRequest.because(format!("the body cannot be read: {error}")))
    }
}

/// What follows the `?`.
pub(super) struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        (Query::try_from_uri(&parts.uri).map(|it| Self(it.0)))
            .map_err(|error| Cause::BadRequest.because(error.body_text()))
    }
}
