//! Watches a server from a thread of its own, and reconnects when it is lost.

use std::{
    error::Error,
    io::{self, ErrorKind},
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use tungstenite::{Message, Utf8Bytes, error::CapacityError};

use super::{
    Decoder, MAX_MESSAGE_BYTES, Server,
    recorder::Recorder,
    socket::{Address, CONNECT_TIMEOUT, POLL, Socket},
    wire::Kind,
};
use crate::{Link, model::Update, studio::lock};

const RETRY_DELAY: Duration = Duration::from_secs(5);
/// After this much silence the server is pinged, and after twice as much given up.
const PATIENCE: Duration = Duration::from_secs(15);

/// Dropping it ends the connection and completes any recording.
pub(crate) struct Connection(Arc<Shared>);

struct Shared {
    link: Link,
    recorder: Mutex<Recorder>,
    is_dropped: AtomicBool,
}

impl Connection {
    pub fn open(server: Server, link: Link, record_into: Option<PathBuf>) -> Self {
        let shared = Arc::new(Shared {
            link,
            recorder: Mutex::default(),
            is_dropped: false.into(),
        });
        let connection = Self(shared.clone());
        connection.record_into(record_into);
        let spawned = thread::Builder::new()
            .name("tank royale".into())
            .spawn(move || shared.run(&server));
        if let Err(error) = spawned {
            connection.0.link.set_status(&error.to_string());
        }
        connection
    }

    pub fn record_into(&self, folder: Option<PathBuf>) {
        self.0.record(|it| it.set_folder(folder));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.is_dropped.store(true, Ordering::Relaxed);
        self.record_into(None);
        self.0.link.send(Update::Disconnected);
    }
}

impl Shared {
    fn is_wanted(&self) -> bool {
        !self.is_dropped.load(Ordering::Relaxed) && self.link.is_heard()
    }

    fn record(&self, work: impl FnOnce(&mut Recorder) -> io::Result<()>) {
        let mut recorder = lock(&self.recorder);
        let was_open = recorder.is_open();
        let outcome = work(&mut recorder);
        if recorder.is_open() != was_open {
            self.link
                .with_reducer(|it| it.shown.is_recording = !was_open);
        }
        if let Err(error) = outcome {
            self.link
                .complain(format!("This game is not being recorded: {error}"));
        }
    }

    fn run(&self, server: &Server) {
        let address = match server.address() {
            Ok(address) => address,
            Err(error) => return self.link.set_status(&error.to_string()),
        };
        self.link.set_status(&address.label());
        while self.is_wanted() {
            let outcome = self.visit(&address, &server.secret);
            self.record(Recorder::finish);
            if let Err(cause) = outcome {
                self.link
                    .set_status(&format!("{}: {cause}", address.label()));
            }
            self.link.send(Update::Disconnected);
            let retry = Instant::now() + RETRY_DELAY;
            while Instant::now() < retry && self.is_wanted() {
                thread::sleep(POLL);
            }
        }
    }

    /// Ends with the cause of the loss, or with `Ok` if the connection is no longer wanted.
    fn visit(&self, address: &Address, secret: &str) -> Result<(), Box<dyn Error>> {
        let deadline = Instant::now() + CONNECT_TIMEOUT;
        let mut socket = address.connect(deadline)?;
        let mut decoder = Decoder::default();
        let (mut is_greeted, mut is_pinged, mut last_heard) = (false, false, Instant::now());
        while self.is_wanted() {
            if !is_greeted && Instant::now() > deadline {
                return Err("no Tank Royale handshake in 3 s".into());
            }
            match socket.read() {
                Ok(Message::Text(text)) => {
                    if self.take(&text, &mut decoder) == Some(Kind::Handshake) {
                        is_greeted = true;
                        greet(&mut socket, &decoder.session_id, secret)?;
                    }
                }
                Ok(Message::Binary(_)) => self.link.skip("it is binary"),
                Ok(Message::Close(frame)) => {
                    // This sends the answering close; if it cannot, the server is gone anyway.
                    _ = socket.flush();
                    let reason = frame.map(|it| it.reason).filter(|it| !it.is_empty());
                    return Err(self.tell(
                        reason
                            .as_deref()
                            .unwrap_or("The server closed the connection"),
                    ));
                }
                Ok(_) => {}
                Err(tungstenite::Error::Io(error)) if is_silence(&error) => {
                    self.record(Recorder::catch_up);
                    if last_heard.elapsed() > PATIENCE * 2 {
                        return Err(self.tell("The server has stopped answering"));
                    }
                    if last_heard.elapsed() > PATIENCE && !std::mem::replace(&mut is_pinged, true) {
                        socket.send(Message::Ping(Default::default()))?;
                    }
                    continue;
                }
                Err(tungstenite::Error::Capacity(CapacityError::MessageTooLong { .. })) => {
                    return Err(self.tell(&format!(
                        "A message is longer than the limit of {} MiB",
                        MAX_MESSAGE_BYTES >> 20
                    )));
                }
                Err(error) => return Err(self.tell(&format!("The connection was lost ({error})"))),
            }
            (is_pinged, last_heard) = (false, Instant::now());
        }
        _ = socket.close(None);
        Ok(())
    }

    fn take(&self, text: &Utf8Bytes, decoder: &mut Decoder) -> Option<Kind> {
        let kind = decoder.decode_kind(text, |update| self.link.send(update));
        let kind = kind.map_err(|cause| self.link.skip(cause)).ok()?;
        self.record(|it| it.write(kind, text));
        Some(kind)
    }

    fn tell(&self, reason: &str) -> Box<dyn Error> {
        self.link.complain(reason);
        reason.into()
    }
}

fn is_silence(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
    )
}

fn greet(socket: &mut Socket, session_id: &str, secret: &str) -> tungstenite::Result<()> {
    let mut handshake = serde_json::json!({
        "type": "ObserverHandshake",
        "sessionId": session_id,
        "name": "Playfield Observer",
        "version": env!("CARGO_PKG_VERSION"),
    });
    if !secret.is_empty() {
        handshake["secret"] = secret.into();
    }
    socket.send(Message::text(handshake.to_string()))
}
