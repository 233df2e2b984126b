//! The system's requests to stop.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};
#[cfg(windows)]
use tokio::signal::windows;

pub(crate) enum Signal {
    /// Ctrl-C.
    Interrupt,
    /// SIGTERM, or Ctrl-Break on Windows.
    Terminate,
}

#[cfg(unix)]
pub(crate) struct Signals(unix::Signal, unix::Signal);
#[cfg(windows)]
pub(crate) struct Signals(windows::CtrlC, windows::CtrlBreak);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(
            unix::signal(SignalKind::interrupt())?,
            unix::signal(SignalKind::terminate())?,
        ));
        #[cfg(windows)]
        return Ok(Self(windows::ctrl_c()?, windows::ctrl_break()?));
    }

    pub async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.0.recv() => Signal::Interrupt,
            _ = self.1.recv() => Signal::Terminate,
        }
    }
}
