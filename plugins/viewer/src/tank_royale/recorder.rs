//! Writes each game to a `.battle.gz` file, as Tank Royale's own recorder does.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use flate2::{Compression, write::GzEncoder};
use tungstenite::Utf8Bytes;

use super::wire::Kind;

/// The most that a crash can cost a recording.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Recorder {
    folder: Option<PathBuf>,
    file: Option<(GzEncoder<BufWriter<File>>, Instant)>,
    /// What a file begins with: the game's start or, if that was missed, the handshake and bot list.
    start: Option<Utf8Bytes>,
    greeting: [Option<Utf8Bytes>; 2],
    /// After an error, nothing more is tried until the next game.
    has_failed: bool,
}

impl Recorder {
    /// Starts recording with the next tick or, given `None`, stops.
    pub fn set_folder(&mut self, folder: Option<PathBuf>) -> io::Result<()> {
        if folder == self.folder {
            return Ok(());
        }
        (self.folder, self.has_failed) = (folder, false);
        self.finish()
    }

    pub fn write(&mut self, kind: Kind, message: &Utf8Bytes) -> io::Result<()> {
        let written = self.take(kind, message);
        if written.is_err() {
            (self.file, self.has_failed) = (None, true);
        }
        written
    }

    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    /// Completes the open file, if there is one.
    pub fn finish(&mut self) -> io::Result<()> {
        self.file
            .take()
            .map_or(Ok(()), |(file, _)| file.finish()?.into_inner()?.sync_all())
    }

    /// Flushes what has waited too long.
    pub fn catch_up(&mut self) -> io::Result<()> {
        match &mut self.file {
            Some((file, flushed)) if flushed.elapsed() > FLUSH_INTERVAL => {
                *flushed = Instant::now();
                file.flush()
            }
            _ => Ok(()),
        }
    }

    fn take(&mut self, kind: Kind, message: &Utf8Bytes) -> io::Result<()> {
        match kind {
            Kind::Handshake => {
                (self.start, self.greeting, self.has_failed) =
                    (None, [Some(message.clone()), None], false)
            }
            Kind::BotList => self.greeting[1] = Some(message.clone()),
            Kind::GameStarted => {
                (self.start, self.has_failed) = (Some(message.clone()), false);
                self.finish()?;
                self.begin()?;
            }
            Kind::Tick | Kind::RoundEnded => {
                self.begin()?;
                self.append(message)?;
                self.catch_up()?;
            }
            Kind::GameEnded | Kind::GameAborted => {
                self.start = None;
                self.append(message)?;
                self.finish()?;
            }
            Kind::Paused | Kind::Resumed | Kind::Unknown => {}
        }
        Ok(())
    }

    fn begin(&mut self) -> io::Result<()> {
        let Some(folder) = self
            .folder
            .as_ref()
            .filter(|_| self.file.is_none() && !self.has_failed)
        else {
            return Ok(());
        };
        let file = GzEncoder::new(BufWriter::new(create(folder)?), Compression::fast());
        self.file = Some((file, Instant::now()));
        let opening = self
            .start
            .clone()
            .map_or(self.greeting.clone(), |it| [Some(it), None]);
        opening.iter().flatten().try_for_each(|it| self.append(it))
    }

    fn append(&mut self, message: &str) -> io::Result<()> {
        let Some((file, _)) = &mut self.file else {
            return Ok(());
        };
        // In JSON a line break can only be spacing, which a line of the file does without.
        message
            .split('\n')
            .chain(["\n"])
            .try_for_each(|it| file.write_all(it.as_bytes()))
    }
}

/// A new file named for the time. It never replaces one, even if games come within a second.
fn create(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let stem = chrono::Local::now()
        .format("game-%Y-%m-%d-%H-%M-%S")
        .to_string();
    let (mut name, mut count) = (stem.clone(), 1);
    loop {
        match File::create_new(folder.join(format!("{name}.battle.gz"))) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => count += 1,
            file => return file,
        }
        name = format!("{stem}_{count}");
    }
}
