//! The file round a state or a recording: a mark, a version, a checksum and the value.

use std::{fs::File, io::Read, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use playfield_core::files::staged;

use crate::{NetError, message::encode};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 30;

pub(super) struct Format {
    pub mark: [u8; 8],
    pub noun: &'static str,
}

impl Format {
    /// Whole or not at all.
    pub fn write(&self, path: &Path, value: &impl Serialize) -> Result<(), NetError> {
        let body = encode(value);
        let bytes = [
            &self.mark[..],
            &VERSION.to_le_bytes(),
            &xxh3_64(&body).to_le_bytes(),
            &body,
        ]
        .concat();
        check_length(path, bytes.len())?;
        let written = staged(path, &bytes).and_then(|file| Ok(file.persist(path)?));
        written
            .map(drop)
            .map_err(|error| NetError::file(path, error))
    }

    pub fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<T, NetError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| {
                let length = file.metadata()?.len();
                // A file that is too long is refused unread.
                let wanted = if length > MAX_BYTES as u64 { 0 } else { length };
                file.take(wanted)
                    .read_to_end(&mut bytes)
                    .map(|_| length as usize)
            })
            .map_err(|error| NetError::file(path, error))
            .and_then(|length| check_length(path, length))?;
        let fault = |cause: &str| NetError::file(path, cause);
        let damaged = || fault("it is damaged or cut short");
        let rest = bytes
            .strip_prefix(&self.mark)
            .ok_or_else(|| fault(&format!("it is not a {}", self.noun)))?;
        let (&version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        if u32::from_le_bytes(version) > VERSION {
            return Err(fault("it was written by a newer version"));
        }
        match rest.split_first_chunk() {
            Some((&sum, body)) if u64::from_le_bytes(sum) == xxh3_64(body) => {
                postcard::from_bytes(body).map_err(|_| damaged())
            }
            _ => Err(damaged()),
        }
    }
}

fn check_length(path: &Path, length: usize) -> Result<(), NetError> {
    match length {
        ..=MAX_BYTES => Ok(()),
        _ => Err(NetError::file(path, "it is longer than the limit of 1 GiB")),
    }
}
