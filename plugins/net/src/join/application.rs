//! A request to join, as a server reads it.

use std::net::{IpAddr, Ipv6Addr};

use super::{Answer, Applicant, Origin, PublicKey, SignedRequest, stream};
use crate::{PlayerName, handshake::MISMATCH};

/// What a joining client names in TLS's ALPN, so that its port can serve HTTPS too.
pub const JOIN_PROTOCOL: &[u8] = b"playfield-join";
/// The label under which both ends export the secret that a client signs.
pub const BINDING_LABEL: &[u8] = b"EXPERIMENTAL playfield join";

/// What limits are counted by. One IPv6 customer has a whole /64.
pub fn source_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(it) if !it.is_loopback() => Ipv6Addr::from(it.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

/// A request to join from someone who has proved that they hold their key.
pub struct Application(pub(crate) Applicant);

impl Application {
    /// The length of the request that follows these first bytes of a connection, if it is allowed.
    pub fn length(header: [u8; 4]) -> std::io::Result<usize> {
        stream::frame_length(header)
    }

    /// Reads a request, given what its TLS connection exports under [`BINDING_LABEL`]. The error is
    /// for the client.
    pub fn read(request: &[u8], secret: &[u8; 32], from: IpAddr) -> Result<Self, String> {
        let signed: SignedRequest = postcard::from_bytes(request).map_err(|_| MISMATCH)?;
        if !signed.key.signed(secret, &signed.signature) {
            return Err("the request is not signed by its key".into());
        }
        Ok(Self(Applicant {
            request: signed.request,
            key: signed.key,
            origin: Origin::Network(source_of(from)),
        }))
    }

    /// The bytes that give a client its connect token, or the reason why it has none.
    pub fn reply(answer: &Answer) -> Vec<u8> {
        stream::frame(answer)
    }

    /// Who asks.
    pub fn key(&self) -> PublicKey {
        self.0.key
    }

    /// What they would be called.
    pub fn name(&self) -> &PlayerName {
        &self.0.request.name
    }

    /// The token of their [`Pass`](crate::Pass).
    pub fn token(&self) -> Option<&str> {
        self.0.request.token.as_deref()
    }

    /// The same request, under the name and in the role that the server chooses.
    #[must_use]
    pub fn cast(mut self, name: PlayerName, spectates: bool) -> Self {
        (self.0.request.name, self.0.request.spectate) = (name, spectates);
        self
    }
}
