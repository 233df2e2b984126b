//! The socket, and the threads that wait on it.

use std::{
    collections::VecDeque,
    fs,
    io::{self, BufReader, Read},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    thread,
};

use crossbeam_channel::{Receiver, Sender};
use subtle::ConstantTimeEq;

use super::wire::{Answer, GREETING_TIME, Listing, Request, read_line, write_line};
use crate::commands::{Caller, CommandQueue, Permission};

/// More connections with a token are refused.
const MAX_CONNECTIONS: usize = 64;
/// Past this many that have shown none, the oldest is closed, so that they cannot keep the user out.
const MAX_STRANGERS: usize = 32;
/// Room for the longest command line with every byte escaped.
const MAX_REQUEST_BYTES: u64 = 8 * CommandQueue::MAX_LINE_BYTES as u64;
const MAX_GREETING_BYTES: u64 = 1024;

pub(super) struct Question {
    pub request: Request,
    pub caller: Caller,
    pub answer: Sender<Answer>,
}

pub(super) struct Endpoint {
    pub listing: Listing,
    pub questions: Receiver<Question>,
    file: PathBuf,
    /// The listener runs while this exists.
    lifeline: Option<Arc<()>>,
}

#[derive(Clone)]
struct Door {
    token: Arc<str>,
    questions: Sender<Question>,
    /// Each admitted connection holds a copy.
    seat: Weak<()>,
}

impl Endpoint {
    pub fn open(name: &str, folder: &Path) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        let listing = Listing {
            name: name.into(),
            pid: std::process::id(),
            port: listener.local_addr()?.port(),
            token: format!("{:032x}", u128::from_le_bytes(secret)),
        };
        let file =
            std::path::absolute(folder)?.join(format!("{}-{}.json", listing.pid, listing.port));
        crate::files::staged(&file, &serde_json::to_vec(&listing)?)?.persist(&file)?;

        let (lifeline, (sender, questions)) = (Arc::new(()), crossbeam_channel::unbounded());
        let (alive, token) = (Arc::downgrade(&lifeline), listing.token.as_str().into());
        thread::Builder::new()
            .name("control".into())
            .spawn(move || {
                let seats = Arc::new(());
                listen(
                    &listener,
                    &alive,
                    &Door {
                        token,
                        questions: sender,
                        seat: Arc::downgrade(&seats),
                    },
                );
            })?;
        Ok(Self {
            listing,
            questions,
            file,
            lifeline: Some(lifeline),
        })
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        fs::remove_file(&self.file).ok();
        self.lifeline = None;
        // Wakes the listener, which then ends.
        TcpStream::connect_timeout(
            &(Ipv4Addr::LOCALHOST, self.listing.port).into(),
            GREETING_TIME,
        )
        .ok();
    }
}

fn listen(listener: &TcpListener, alive: &Weak<()>, door: &Door) {
    let mut strangers = VecDeque::<Weak<TcpStream>>::new();
    for stream in listener.incoming().take_while(|_| alive.strong_count() > 0) {
        let Ok(stream) = stream.map(Arc::new) else {
            // Such as when the process has no files left.
            thread::sleep(GREETING_TIME / 20);
            continue;
        };
        strangers.retain(|it| it.strong_count() > 0);
        strangers.push_back(Arc::downgrade(&stream));
        if strangers.len() > MAX_STRANGERS
            && let Some(oldest) = strangers.pop_front().and_then(|it| it.upgrade())
        {
            oldest.shutdown(Shutdown::Both).ok();
        }
        let door = door.clone();
        thread::Builder::new()
            .spawn(move || door.serve(stream))
            .ok();
    }
}

impl Door {
    fn serve(&self, stranger: Arc<TcpStream>) -> io::Result<()> {
        let stream = stranger.try_clone()?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(GREETING_TIME))?;
        let mut reader = BufReader::new(&stream);
        // A browser can only start with an HTTP line, so no page gets past this.
        let greeting = serde_json::from_slice(&read_line(&mut reader, MAX_GREETING_BYTES)?);
        let seat = self.seat.upgrade();
        let refusal = match greeting {
            Ok(Request::Token(token)) if token.as_bytes().ct_eq(self.token.as_bytes()).into() => {
                (self.seat.strong_count() > MAX_CONNECTIONS + 1).then_some("too many connections")
            }
            _ => Some("the first line must hold this app's token"),
        };
        if let Some(refusal) = refusal {
            return refuse(&stream, refusal.into());
        }
        drop(stranger);
        stream.set_read_timeout(None)?;
        write_line(&stream, &Answer::Ok(std::process::id().into()))?;

        let caller = Caller::tool(Permission::Owner);
        while seat.is_some() {
            let line = match read_line(&mut reader, MAX_REQUEST_BYTES) {
                Ok(line) => line,
                Err(error) => return refuse(&stream, error.to_string()),
            };
            let answer = match serde_json::from_slice(&line) {
                Ok(request) => self.ask(request, caller).ok_or(io::ErrorKind::BrokenPipe)?,
                Err(error) => Answer::Error(error.to_string()),
            };
            write_line(&stream, &answer)?;
        }
        Ok(())
    }

    fn ask(&self, request: Request, caller: Caller) -> Option<Answer> {
        let (answer, answered) = crossbeam_channel::bounded(1);
        self.questions
            .send(Question {
                request,
                caller,
                answer,
            })
            .ok()?;
        answered.recv().ok()
    }
}

/// Closing over unread input would reset the connection, and could lose the reason.
fn refuse(stream: &TcpStream, cause: String) -> io::Result<()> {
    write_line(stream, &Answer::Error(cause))?;
    stream.shutdown(Shutdown::Write)?;
    stream.set_read_timeout(Some(GREETING_TIME))?;
    io::copy(&mut stream.take(1 << 20), &mut io::sink()).map(drop)
}
