//! Reads recordings: one message a line, plain or gzipped.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use flate2::bufread::MultiGzDecoder;

use super::{Decoder, MAX_MESSAGE_BYTES, decoder::DEFAULT_ARENA, wire::Kind};
use crate::{
    Recording,
    model::{MAX_ARENA_SIDE, Tank, Update},
};

/// The most text that is held in memory for playback: about five hours of a melee.
const MAX_PLAYED_BYTES: u64 = 2 << 30;
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const BUFFER_BYTES: usize = 1 << 16;

/// Why a file cannot be played at all.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
#[error("cannot play {}: {cause}", path.display())]
pub struct RecordingError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

/// What was wrong with a file that could be played.
#[derive(Default)]
pub(crate) struct Faults {
    skipped: u64,
    first_skipped: Option<String>,
    cut_short: Option<String>,
}

impl Faults {
    pub fn describe(&self) -> Option<String> {
        let cut = (self.cut_short.iter()).map(|it| format!("The recording is truncated: {it}."));
        let skipped = self.first_skipped.iter().map(|first| match self.skipped {
            1 => format!("Skipped 1 malformed message, on {first}."),
            many => format!("Skipped {many} malformed messages, the first on {first}."),
        });
        cut.chain(skipped).reduce(|a, b| format!("{a} {b}"))
    }
}

impl Recording {
    /// Reads a Tank Royale `.battle.gz` file, or any capture of an observer's messages. One that is
    /// damaged plays as far as it can, and says so in [`damage`](Self::damage).
    pub fn read(path: &Path) -> Result<Self, RecordingError> {
        let (mut recording, mut reach) = (Self::default(), DEFAULT_ARENA);
        let faults = read_file(path, MAX_PLAYED_BYTES, |update| {
            if let Update::Turn(turn) = &update {
                reach = turn
                    .tanks
                    .iter()
                    .fold(reach, |reach, it| reach.max(it.position + Tank::RADIUS));
            }
            recording.push(update);
        })?;
        // A recorder that joined late never learnt the size, so this takes what the tanks reached.
        if let Some((_, Update::Connected { arena })) = recording.updates.first_mut() {
            *arena = Some(reach.round().min(bevy::math::Vec2::splat(MAX_ARENA_SIDE)));
        }
        (recording.damage, recording.skipped) = (faults.describe(), faults.skipped);
        Ok(recording)
    }
}

/// Hands every update in the file to `send`, reading no more than `most` bytes of text.
pub(crate) fn read_file(
    path: &Path,
    most: u64,
    mut send: impl FnMut(Update),
) -> Result<Faults, RecordingError> {
    let error = |cause: String| RecordingError {
        path: path.into(),
        cause,
    };
    let mut text = open(path).map_err(|it| error(it.to_string()))?.take(most);
    let (mut decoder, mut faults, mut line) = (Decoder::default(), Faults::default(), Vec::new());
    let (mut has_messages, mut is_mid_game) = (false, false);
    let mut send = |update| match update {
        Update::Connected { arena: None } => send(Update::Connected {
            arena: Some(DEFAULT_ARENA),
        }),
        update => send(update),
    };
    // Recordings hold no handshake.
    send(Update::Connected { arena: None });

    for number in 1_u64.. {
        let ending = read_line(&mut text, &mut line);
        let outcome = match line.len() > MAX_MESSAGE_BYTES {
            true => Err(format!(
                "longer than the limit of {} MiB",
                MAX_MESSAGE_BYTES >> 20
            )),
            false => decode_line(&line, &mut decoder, &mut send),
        };
        has_messages |= outcome.as_ref().is_ok_and(|it| *it != Kind::Unknown);
        match (outcome, &ending) {
            (Ok(Kind::GameStarted | Kind::Tick), _) => is_mid_game = true,
            (Ok(Kind::GameEnded | Kind::GameAborted), _) => is_mid_game = false,
            (Ok(_), _) => {}
            (Err(cause), Ok(true)) => {
                faults.skipped += 1;
                faults
                    .first_skipped
                    .get_or_insert_with(|| format!("line {number}: {cause}"));
            }
            (Err(_), _) => faults.cut_short = Some(format!("it breaks off in line {number}")),
        }
        match ending {
            Ok(true) => continue,
            Ok(false) if text.limit() == 0 => {
                faults.cut_short = Some(format!("only its first {} GiB are played", most >> 30))
            }
            Ok(false) => {}
            Err(cause) => {
                faults.cut_short = Some(format!("it breaks off in line {number} ({cause})"))
            }
        }
        break;
    }
    if is_mid_game {
        faults
            .cut_short
            .get_or_insert_with(|| "it ends before the game does".into());
    }
    match (
        has_messages,
        faults.first_skipped.as_ref().or(faults.cut_short.as_ref()),
    ) {
        (true, _) => Ok(faults),
        (false, None) => Err(error("it holds no Tank Royale messages".into())),
        (false, Some(fault)) => Err(error(format!("it holds no Tank Royale messages; {fault}"))),
    }
}

fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    Ok(match file.fill_buf()?.starts_with(GZIP_MAGIC) {
        true => Box::new(BufReader::with_capacity(
            BUFFER_BYTES,
            MultiGzDecoder::new(file),
        )),
        false => Box::new(file),
    })
}

/// Answers whether the line was ended, and so another may follow. Of a line that is too long, it
/// keeps only enough to show that.
fn read_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    text.take(MAX_MESSAGE_BYTES as u64 + 1)
        .read_until(b'\n', line)?;
    let is_ended = line.pop_if(|it| *it == b'\n').is_some();
    Ok(is_ended || (line.len() > MAX_MESSAGE_BYTES && text.skip_until(b'\n')? > 0))
}

fn decode_line(
    line: &[u8],
    decoder: &mut Decoder,
    send: impl FnMut(Update),
) -> Result<Kind, String> {
    let line = str::from_utf8(line).map_err(|_| "it is not UTF-8 text")?;
    match line.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Kind::Unknown),
        message => decoder
            .decode_kind(message, send)
            .map_err(|it| it.to_string()),
    }
}
