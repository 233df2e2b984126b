//! The server's end of a connection, for tests and benchmarks. It panics where a real one would
//! close the connection.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tungstenite::{
    Message, WebSocket,
    protocol::{CloseFrame, frame::coding::CloseCode},
};

const PATIENCE: Duration = Duration::from_secs(60);

/// Listens on a free loopback port.
pub struct MockServer(TcpListener);

impl Default for MockServer {
    fn default() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        listener
            .set_nonblocking(true)
            .expect("the listener is open");
        Self(listener)
    }
}

impl MockServer {
    /// What a viewer should watch.
    pub fn url(&self) -> String {
        format!(
            "ws://{}",
            self.0.local_addr().expect("the listener is bound")
        )
    }

    /// Waits for a connection, for a test that puts TLS round it.
    pub fn accept_tcp(&self) -> TcpStream {
        let start = Instant::now();
        loop {
            if let Ok((stream, _)) = self.0.accept() {
                let ready = stream
                    .set_nonblocking(false)
                    .and(stream.set_nodelay(true))
                    .and(stream.set_read_timeout(Some(PATIENCE)));
                ready.expect("the stream is open");
                return stream;
            }
            assert!(start.elapsed() < PATIENCE, "no viewer connected");
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Waits for a viewer.
    pub fn accept(&self) -> Visitor<TcpStream> {
        Visitor::over(self.accept_tcp())
    }
}

/// A viewer that has connected.
pub struct Visitor<S>(WebSocket<S>);

impl<S: Read + Write> Visitor<S> {
    /// Takes the viewer's WebSocket handshake from `stream`.
    pub fn over(stream: S) -> Self {
        Self(tungstenite::accept(stream).unwrap_or_else(|error| panic!("{error}")))
    }

    /// Sends a `ServerHandshake`, and answers the viewer's reply.
    pub fn greet(&mut self, handshake: &str) -> Value {
        self.send([handshake]);
        let reply = self
            .0
            .read()
            .and_then(Message::into_text)
            .expect("the viewer replies");
        serde_json::from_str(&reply).expect("the reply is JSON")
    }

    /// Sends each message as a text frame.
    pub fn send(&mut self, messages: impl IntoIterator<Item = impl AsRef<str>>) {
        let sent = messages
            .into_iter()
            .try_for_each(|it| self.0.write(it.as_ref().into()));
        sent.and_then(|()| self.0.flush())
            .expect("the viewer is still there");
    }

    /// Returns once the viewer has handled all that was sent. It must have said nothing.
    pub fn catch_up(&mut self) {
        let reply = self
            .0
            .send(Message::Ping(Default::default()))
            .and_then(|()| self.0.read());
        assert!(matches!(reply, Ok(Message::Pong(_))), "{reply:?}");
    }

    /// Closes the connection as a server does that refuses a viewer, and waits for it to hang up.
    pub fn refuse(mut self, reason: &str) {
        _ = self.0.close(Some(CloseFrame {
            code: CloseCode::Policy,
            reason: reason.into(),
        }));
        self.await_hang_up();
    }

    /// Waits until the viewer has gone.
    pub fn await_hang_up(mut self) {
        while self.0.read().is_ok() {}
    }
}
