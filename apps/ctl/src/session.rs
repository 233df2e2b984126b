//! Finding the app that is meant, and what can go wrong in asking it.

use std::{io, time::Duration};

use playfield_core::control::{Answer, Remote, Request, control_folder};
use serde_json::Value;

#[derive(thiserror::Error, Debug)]
pub enum Failure {
    #[error("{0}")]
    Refused(String),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("{0}")]
    NoApp(String),
    #[error("no answer in {0:?}; the command may still run")]
    Late(Duration),
}

impl Failure {
    pub fn status(&self) -> u8 {
        match self {
            Self::Refused(_) | Self::Output(_) => 1,
            Self::NoApp(_) => 3,
            Self::Late(_) => 4,
        }
    }
}

pub struct Session {
    remote: Remote,
    patience: Duration,
}

impl Session {
    pub fn open(app: Option<&str>, patience: Duration) -> Result<Self, Failure> {
        let mut remotes = Remote::all(&control_folder());
        let running: Vec<_> = remotes
            .iter()
            .map(|it| format!("{} ({})", it.listing.name, it.listing.pid))
            .collect();
        let running = running.join(", ");
        remotes.retain(|it| {
            app.is_none_or(|app| app == it.listing.name || app.parse() == Ok(it.listing.pid))
        });
        let fault = match (remotes.pop(), app) {
            (Some(remote), _) if remotes.is_empty() => return Ok(Self { remote, patience }),
            (Some(_), _) => format!("choose one of {running} with --app"),
            (None, Some(app)) if !running.is_empty() => {
                format!("no app is `{app}`; running are {running}")
            }
            (None, _) => "no app is running with --control".into(),
        };
        Err(Failure::NoApp(fault))
    }

    pub fn ask(&mut self, request: &Request) -> Result<Value, Failure> {
        use io::ErrorKind::{TimedOut, WouldBlock};
        match self.remote.ask(request, self.patience) {
            Ok(Answer::Ok(value)) => Ok(value),
            Ok(Answer::Error(cause)) => Err(Failure::Refused(cause)),
            Err(error) if matches!(error.kind(), TimedOut | WouldBlock) => {
                Err(Failure::Late(self.patience))
            }
            Err(error) => Err(Failure::NoApp(format!(
                "lost {}: {error}",
                self.remote.listing.name
            ))),
        }
    }
}
