//! One request and one answer over TLS, within a deadline.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::TcpStream,
    time::{Duration, Instant},
};

use rustls::ConnectionCommon;
use serde::Serialize;

use crate::message::encode;

/// The time for a whole exchange, however slowly the peer feeds it.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);
const MAX_BYTES: usize = 256 << 10;

pub(super) struct Hurried {
    stream: TcpStream,
    deadline: Instant,
}

impl Hurried {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let deadline = Instant::now() + PATIENCE;
        Ok(Self { stream, deadline })
    }
}

impl Read for Hurried {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(left))?;
        // rustls would take Unix's word for a timeout to mean "try again".
        self.stream
            .read(buffer)
            .map_err(|error| match error.kind() {
                ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
                _ => error,
            })
    }
}

impl Write for Hurried {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Finishes the handshake, and returns a secret that only the two ends share.
pub(super) fn shake_hands<Side>(
    tls: &mut ConnectionCommon<Side>,
    stream: &mut Hurried,
) -> io::Result<[u8; 32]> {
    while tls.is_handshaking() {
        tls.complete_io(stream)?;
    }
    let secret = tls.export_keying_material([0; 32], super::BINDING_LABEL, None);
    secret.map_err(io::Error::other)
}

pub(super) fn frame(value: &impl Serialize) -> Vec<u8> {
    let body = encode(value);
    [&(body.len() as u32).to_le_bytes(), &body[..]].concat()
}

pub(super) fn write_frame(stream: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    stream.write_all(&frame(value))?;
    stream.flush()
}

pub(super) fn frame_length(header: [u8; 4]) -> io::Result<usize> {
    match u32::from_le_bytes(header) as usize {
        length @ ..=MAX_BYTES => Ok(length),
        _ => Err(io::Error::other(format!(
            "a message is longer than {MAX_BYTES} bytes"
        ))),
    }
}

pub(super) fn read_frame(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; 4];
    stream.read_exact(&mut header)?;
    let mut body = vec![0; frame_length(header)?];
    stream.read_exact(&mut body)?;
    Ok(body)
}
