//! Robocode Tank Royale as a source: its servers, and its recordings.

mod compact;
mod connection;
mod decoder;
mod file;
mod recorder;
mod socket;
pub mod testing;
mod wire;

pub(crate) use connection::Connection;
pub use decoder::{Decoder, Malformed};
pub use file::RecordingError;
pub(crate) use file::read_file;
pub use socket::{BadUrl, Server};

/// The longest message, on a socket or in a file.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
