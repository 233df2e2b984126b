//! Signing in. A challenge or a session is a signed value, so any lobby of a fleet can check it.

use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use playfield_net::{PlayerName, PublicKey};
use serde::{Deserialize, Serialize};

use super::{Lobby, Peer, text};
use crate::{
    Cause, Refusal,
    api::{Session, SignIn},
    store::random,
};

const CHALLENGE_SECONDS: u64 = 60;
const SESSION_SECONDS: u64 = 12 * 3600;
const TAG_BYTES: usize = 32;

#[derive(Serialize, Deserialize)]
enum Claim {
    Challenge([u8; 8]),
    Session(PublicKey, PlayerName),
}

fn unix_seconds() -> u64 {
    (SystemTime::now().duration_since(UNIX_EPOCH)).map_or(0, |it| it.as_secs())
}

impl Lobby {
    fn key(&self) -> hmac::Key {
        let key = self.store.directory().session_key;
        hmac::Key::new(hmac::HMAC_SHA256, &key)
    }

    fn seal(&self, claim: &Claim, seconds: u64) -> String {
        let body = postcard::to_stdvec(&(unix_seconds() + seconds, claim));
        let body = body.expect("plain data can be encoded");
        BASE64.encode([hmac::sign(&self.key(), &body).as_ref(), &body].concat())
    }

    fn unseal(&self, text: &str) -> Option<Claim> {
        let bytes = BASE64.decode(text).ok()?;
        let (tag, body) = bytes.split_at_checked(TAG_BYTES)?;
        hmac::verify(&self.key(), body, tag).ok()?;
        let (until, claim): (u64, _) = postcard::from_bytes(body).ok()?;
        (unix_seconds() < until).then_some(claim)
    }

    pub(super) fn challenge(&self) -> String {
        self.seal(&Claim::Challenge(random()), CHALLENGE_SECONDS)
    }

    pub(super) fn sign_in(&self, peer: &Peer, proof: &SignIn) -> Result<Session, Refusal> {
        let name = text::name(&proof.name)?;
        let key = BASE64
            .decode(&proof.key)
            .ok()
            .and_then(|it| it.try_into().ok());
        let key =
            PublicKey(key.ok_or_else(|| Cause::BadRequest.because("a key is 32 bytes in Base64"))?);
        let Some(Claim::Challenge(_)) = self.unseal(&proof.challenge) else {
            return Err(Cause::Untrusted.because("the challenge is too old, or not this lobby's"));
        };
        let certificate = if peer.has_tls { &*self.certificate } else { "" };
        let text = SignIn::signed_text(certificate, &proof.challenge, &proof.name);
        if !(BASE64.decode(&proof.signature)).is_ok_and(|it| key.signed(text.as_bytes(), &it)) {
            return Err(Cause::Untrusted.because(
                "the signature is not by that key for this lobby; a proxy must pass TLS through",
            ));
        }
        Ok(Session {
            name: name.to_string(),
            token: self.seal(&Claim::Session(key, name), SESSION_SECONDS),
        })
    }

    pub(super) fn session(&self, token: &str) -> Option<(PublicKey, PlayerName)> {
        match self.unseal(token)? {
            Claim::Session(key, name) => Some((key, name)),
            Claim::Challenge(_) => None,
        }
    }
}
