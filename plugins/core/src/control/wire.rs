//! What passes between an app and `playfield-ctl`: a line of JSON each way.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpStream},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An app answers a greeting from a thread of its own, so it has no reason to be slow.
pub(super) const GREETING_TIME: Duration = Duration::from_secs(2);
const MAX_ANSWER_BYTES: u64 = 256 << 20;

/// Where running apps leave their [`Listing`]s: `PLAYFIELD_CONTROL_DIR`, or else `playfield/control`
/// in the user's local data folder.
pub fn control_folder() -> PathBuf {
    let chosen = std::env::var_os("PLAYFIELD_CONTROL_DIR").filter(|it| !it.is_empty());
    chosen.map_or_else(
        || {
            dirs::data_local_dir()
                .unwrap_or_default()
                .join("playfield/control")
        },
        PathBuf::from,
    )
}

/// How to reach a running app. Only its user can read the file.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Listing {
    /// The name of its program.
    pub name: String,
    /// The id of its process.
    pub pid: u32,
    /// Its TCP port on 127.0.0.1.
    pub port: u16,
    /// The secret with which a connection starts.
    pub token: String,
}

/// One line to an app.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The first line. The answer is the app's process id.
    Token(String),
    /// A command line. The answer is text.
    Run(String),
    /// A path. The answer describes that setting.
    Get(String),
    /// The start of some paths. The answer describes each of their settings.
    Settings(String),
    /// The answer describes each command.
    Commands,
}

/// One line from an app.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// It was done.
    Ok(Value),
    /// Why it was not.
    Error(String),
}

/// Fails on a line of over `limit` bytes, and at the end of the stream.
pub(super) fn read_line(stream: &mut impl BufRead, limit: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    stream.take(limit).read_until(b'\n', &mut line)?;
    match line.last() {
        Some(b'\n') => Ok(line),
        _ if line.len() as u64 == limit => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("a line is longer than {limit} bytes"),
        )),
        _ => Err(io::Error::new(
            io::ErrorKind::UnexpectedEof,
            "the connection was closed",
        )),
    }
}

pub(super) fn write_line(mut stream: &TcpStream, message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// A connection to a running app.
pub struct Remote {
    /// Which app.
    pub listing: Listing,
    stream: BufReader<TcpStream>,
}

impl Remote {
    /// Connects to each app that is listed in `folder`, and clears away those that were killed.
    pub fn all(folder: &Path) -> Vec<Self> {
        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        let remotes = files
            .filter(|it| it.extension().is_some_and(|it| it == "json"))
            .filter_map(|file| {
                let remote = Self::connect(serde_json::from_slice(&fs::read(&file).ok()?).ok()?);
                if remote
                    .as_ref()
                    .is_err_and(|it| it.kind() == io::ErrorKind::ConnectionRefused)
                {
                    fs::remove_file(file).ok();
                }
                remote.ok()
            });
        let mut remotes: Vec<_> = remotes.collect();
        remotes.sort_by_key(|it| it.listing.pid);
        remotes
    }

    /// Connects to one.
    pub fn connect(listing: Listing) -> io::Result<Self> {
        let stream =
            TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, listing.port).into(), GREETING_TIME)?;
        stream.set_nodelay(true)?;
        let greeting = Request::Token(listing.token.clone());
        let mut remote = Self {
            listing,
            stream: BufReader::new(stream),
        };
        match remote.ask(&greeting, GREETING_TIME)? {
            Answer::Ok(_) => Ok(remote),
            Answer::Error(cause) => Err(io::Error::new(io::ErrorKind::PermissionDenied, cause)),
        }
    }

    /// Sends `request`, and waits up to `patience` for the answer.
    pub fn ask(&mut self, request: &Request, patience: Duration) -> io::Result<Answer> {
        self.stream.get_ref().set_read_timeout(Some(patience))?;
        write_line(self.stream.get_ref(), request)?;
        Ok(serde_json::from_slice(&read_line(
            &mut self.stream,
            MAX_ANSWER_BYTES,
        )?)?)
    }
}
