//! Joining over TLS: the client proves its key and asks for a seat, and the server answers with a
//! connect token or a reason.

mod address;
mod application;
mod certificate;
mod dial;
mod endpoint;
mod keys;
mod stream;
mod trust;

use std::{
    io,
    net::IpAddr,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub(crate) use address::bind;
pub use address::{Address, DEFAULT_PORT};
pub use application::{Application, BINDING_LABEL, JOIN_PROTOCOL, source_of};
pub use certificate::Certificate;
pub(crate) use dial::{DialError, dial};
pub(crate) use endpoint::Endpoint;
pub(crate) use keys::sha256;
pub use keys::{KeyFolder, PlayerKey, PublicKey, data_folder};
pub use trust::{client_config, judge};

use crate::{PlayerName, handshake::JoinRequest};

/// Who joins, and as what.
#[derive(Clone)]
pub struct Join {
    /// The player's name. On a server it belongs to the first key that uses it.
    pub name: PlayerName,
    /// For a server that has a [`Password`](crate::Password).
    pub password: Option<String>,
    /// Watch, and take no seat.
    pub spectate: bool,
    /// If none, the one in the [`KeyFolder`]; in memory, one made from the name.
    pub key: Option<PlayerKey>,
    /// For a room that a lobby has given a seat in.
    pub pass: Option<Pass>,
}

/// What a lobby says of a server that has many rooms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pass {
    /// The fingerprint of the only certificate to accept from it. Nothing is pinned.
    pub certificate: String,
    /// Tells it which room is meant.
    pub token: String,
}

impl From<PlayerName> for Join {
    fn from(name: PlayerName) -> Self {
        Self {
            name,
            password: None,
            spectate: false,
            key: None,
            pass: None,
        }
    }
}

/// A server or a connection could not be started.
#[derive(thiserror::Error, Debug)]
pub enum NetError {
    /// The server's address is unusable or taken.
    #[error("cannot listen on {0}: {1}")]
    Listen(String, io::Error),
    /// The text is not an address.
    #[error("`{0:.80}` is not an address; write HOST, HOST:PORT or [IPV6]:PORT")]
    Address(String),
    /// A key, a certificate, a list of members or a replay cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl NetError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Host,
    Guest,
    Network(IpAddr),
}

impl Origin {
    pub fn is_remote(self) -> bool {
        matches!(self, Self::Network(address) if !address.is_loopback())
    }
}

/// A request from someone who has proved that they hold `key`.
pub(crate) struct Applicant {
    pub request: JoinRequest,
    pub key: PublicKey,
    pub origin: Origin,
}

#[derive(Serialize, Deserialize)]
struct SignedRequest {
    key: PublicKey,
    /// Of a secret that only this TLS connection has, so that it is worthless anywhere else.
    signature: Vec<u8>,
    request: JoinRequest,
}

/// A connect token, or why not. Every version must be able to read the refusal.
pub type Answer = Result<Vec<u8>, String>;
