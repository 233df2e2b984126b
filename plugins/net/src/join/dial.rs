//! The client's end of joining. It blocks, so it runs on a thread.

use std::{io, net::TcpStream, sync::Arc, time::Duration};

use rustls::{ClientConnection, StreamOwned};

use super::{
    Address, Answer, JOIN_PROTOCOL, KeyFolder, PlayerKey, SignedRequest,
    certificate::fingerprint,
    stream::{Hurried, read_frame, shake_hands, write_frame},
    trust,
};
use crate::{
    handshake::{JoinRequest, MISMATCH},
    link::ClientSocket,
};

/// For each of a name's addresses.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) enum DialError {
    /// Trying again may help.
    Unreachable(io::Error),
    /// By the server, or of its certificate.
    Refused(String),
}

impl From<io::Error> for DialError {
    fn from(error: io::Error) -> Self {
        Self::Unreachable(error)
    }
}

pub(crate) fn dial(
    address: &Address,
    folder: &KeyFolder,
    key: &PlayerKey,
    certificate: Option<&str>,
    request: JoinRequest,
) -> Result<ClientSocket, DialError> {
    let mut connected = Err(io::Error::other("the name has no address"));
    for candidate in address.resolve()? {
        connected = connected.or_else(|_| TcpStream::connect_timeout(&candidate, CONNECT_TIMEOUT));
    }
    let stream = connected?;
    let server = stream.peer_addr()?;
    let mut stream = Hurried::new(stream)?;

    let mut tls = trust::client_config()
        .and_then(|mut config| {
            config.alpn_protocols = vec![JOIN_PROTOCOL.into()];
            ClientConnection::new(Arc::new(config), address.host.clone())
        })
        .map_err(io::Error::other)?;
    let secret = shake_hands(&mut tls, &mut stream)?;
    let chain = tls.peer_certificates().unwrap_or_default();
    match certificate {
        None => trust::judge(chain, address, folder).map(drop),
        Some(wanted) if chain.first().is_some_and(|it| fingerprint(it) == wanted) => Ok(()),
        Some(_) => Err(format!(
            "the server at {address} is not the one that the lobby named"
        )),
    }
    .map_err(DialError::Refused)?;

    let mut stream = StreamOwned::new(tls, stream);
    let (key, signature) = (key.public(), key.sign(&secret));
    write_frame(
        &mut stream,
        &SignedRequest {
            key,
            signature,
            request,
        },
    )?;
    let answer = postcard::from_bytes::<Answer>(&read_frame(&mut stream)?);
    let token = answer
        .unwrap_or(Err(MISMATCH.into()))
        .map_err(DialError::Refused)?;
    let mut socket = ClientSocket::open(server, &token)?;
    // Sends netcode's first packet, a frame sooner than the app would.
    socket.receive(Duration::ZERO, drop);
    Ok(socket)
}
