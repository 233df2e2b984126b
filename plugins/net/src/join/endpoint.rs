//! The server's end of joining. Each caller gets a short-lived thread, and the app judges.

use std::{
    io,
    net::{IpAddr, TcpListener, TcpStream},
    sync::Arc,
    thread::{self, JoinHandle},
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{
    Answer, Applicant, Application, Certificate, source_of,
    stream::{Hurried, PATIENCE, read_frame, shake_hands, write_frame},
};

/// Callers at once; more wait in the system's queue.
const MAX_CALLERS: usize = 256;
/// Callers at once from one network address; more are hung up on.
const MAX_CALLERS_EACH: usize = 32;
/// Callers accepted in a frame, so that a rush is spread over several.
const ACCEPTS_PER_FRAME: usize = 16;

type Question = (Applicant, Sender<Answer>);

pub(crate) struct Endpoint {
    listener: TcpListener,
    config: Arc<ServerConfig>,
    callers: Vec<(IpAddr, JoinHandle<()>)>,
    questions: (Sender<Question>, Receiver<Question>),
}

impl Endpoint {
    pub fn new(listener: TcpListener, certificate: &Certificate) -> Self {
        Self {
            listener,
            config: certificate.config.clone(),
            callers: Vec::new(),
            questions: unbounded(),
        }
    }

    /// Accepts new callers, and returns those who wait for an answer.
    pub fn poll(&mut self) -> Vec<Question> {
        self.callers.retain(|(_, thread)| !thread.is_finished());
        for _ in 0..ACCEPTS_PER_FRAME.min(MAX_CALLERS - self.callers.len()) {
            let Ok((stream, from)) = self.listener.accept() else {
                break;
            };
            let source = source_of(from.ip());
            if self.callers.iter().filter(|(it, _)| *it == source).count() >= MAX_CALLERS_EACH {
                continue;
            }
            let (config, questions) = (self.config.clone(), self.questions.0.clone());
            let thread = thread::Builder::new().name("join".into()).spawn(move || {
                if let Err(error) = serve(stream, source, config, &questions) {
                    debug!("a join from {from} failed: {error}");
                }
            });
            self.callers.extend(thread.ok().map(|it| (source, it)));
        }
        self.questions.1.try_iter().collect()
    }
}

fn serve(
    stream: TcpStream,
    source: IpAddr,
    config: Arc<ServerConfig>,
    questions: &Sender<Question>,
) -> io::Result<()> {
    let mut stream = Hurried::new(stream)?;
    let mut tls = ServerConnection::new(config).map_err(io::Error::other)?;
    let secret = shake_hands(&mut tls, &mut stream)?;
    let mut stream = StreamOwned::new(tls, stream);
    let answer = match Application::read(&read_frame(&mut stream)?, &secret, source) {
        Ok(Application(applicant)) => {
            let (reply, answer) = bounded(1);
            questions.send((applicant, reply)).ok();
            answer.recv_timeout(PATIENCE).map_err(io::Error::other)?
        }
        Err(refusal) => Err(refusal),
    };
    write_frame(&mut stream, &answer)
}
