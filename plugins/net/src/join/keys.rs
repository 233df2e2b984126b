//! A player's key, and the folder in which secrets are kept.

use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::Arc,
};

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use bevy::prelude::*;
use playfield_core::files::staged;
use rustls::pki_types::{PrivatePkcs8KeyDer, pem::PemObject};
use serde::{Deserialize, Serialize};

use super::NetError;

/// The system's usual folder for this user's worlds, keys and other data.
pub fn data_folder() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("playfield")
}

/// Where [`listen`](crate::listen) and [`connect`](crate::connect) keep the server's certificate,
/// the player's key and the certificates of known servers. By default, `keys` in [`data_folder`].
#[derive(Resource, Debug, Clone, PartialEq, Eq)]
pub struct KeyFolder(pub PathBuf);

impl Default for KeyFolder {
    fn default() -> Self {
        Self(data_folder().join("keys"))
    }
}

/// The secret by which servers know a player again: an Ed25519 key.
#[derive(Clone)]
pub struct PlayerKey(Arc<Ed25519KeyPair>);

impl PlayerKey {
    /// The key in `player.pem` in `folder`, which is made if it is not there.
    pub fn load_or_create(folder: &KeyFolder) -> Result<Self, NetError> {
        Self::load_or_create_file(&folder.0.join("player.pem"))
    }

    /// The key in the PEM file at `path`, which is made if it is not there.
    pub fn load_or_create_file(path: &Path) -> Result<Self, NetError> {
        let text = read_or_create(path, || {
            let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519);
            Ok(key.map_err(io::Error::other)?.serialize_pem())
        })?;
        let der = PrivatePkcs8KeyDer::from_pem_slice(text.as_bytes()).ok();
        der.and_then(|it| Ed25519KeyPair::from_pkcs8_maybe_unchecked(it.secret_pkcs8_der()).ok())
            .map(|pair| Self(Arc::new(pair)))
            .ok_or_else(|| NetError::file(path, "it is not an Ed25519 key in PEM form"))
    }

    /// The key that `phrase` always gives. Anyone who guesses the phrase has the key, so this is
    /// for tests.
    pub fn from_phrase(phrase: &str) -> Self {
        let pair = Ed25519KeyPair::from_seed_unchecked(sha256(phrase.as_bytes()).as_ref());
        Self(Arc::new(pair.expect("a digest is as long as a seed")))
    }

    /// The public half, in hexadecimal.
    pub fn fingerprint(&self) -> String {
        self.public().hex()
    }

    /// The public half.
    pub fn public(&self) -> PublicKey {
        PublicKey(
            self.0
                .public_key()
                .as_ref()
                .try_into()
                .expect("an Ed25519 key has 32 bytes"),
        )
    }

    /// Proves `message` to be from this key. A join signs 32 bytes, so begin others with a longer text
    /// that says what they are for.
    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.0.sign(message).as_ref().into()
    }
}

/// The public half of a [`PlayerKey`].
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PublicKey(pub [u8; 32]);

impl PublicKey {
    /// In hexadecimal.
    pub fn hex(&self) -> String {
        hex(&self.0)
    }

    /// Whether [`PlayerKey::sign`] gave `signature` for `message`.
    pub fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&ED25519, self.0)
            .verify(message, signature)
            .is_ok()
    }
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn sha256(bytes: &[u8]) -> aws_lc_rs::digest::Digest {
    aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, bytes)
}

/// The text of a file, without the mark that some editors put first.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    Ok(fs::read_to_string(path)?
        .trim_start_matches('\u{feff}')
        .into())
}

/// Reads a file, which is first written, for this user's eyes only, if it is not there. Of two
/// processes that both make it, both get the text of the first.
pub(super) fn read_or_create(
    path: &Path,
    make: impl FnOnce() -> io::Result<String>,
) -> Result<String, NetError> {
    let read = || {
        if !path.try_exists()? {
            match staged(path, make()?.as_bytes())?.persist_noclobber(path) {
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed)?,
                _ => {}
            }
        }
        read_text(path)
    };
    read().map_err(|error| NetError::file(path, error))
}
