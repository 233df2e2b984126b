//! The short codes that players read out to each other.

use std::{fmt, str::FromStr};

use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use crate::{Cause, Refusal};

/// Leaves out both of 0 and O, 2 and Z, 5 and S, 6 and G, 8 and B, U and V, and all of 1, I and L.
const ALPHABET: &str = "ACDEFHJKMNPRTWXY3479";
const LENGTH: usize = 6;

/// Names a room or a party, as in `K7X-PD4`. Letter case, spaces and dashes are ignored.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Code([u8; LENGTH]);

impl Code {
    /// One of 64 million.
    pub fn random(rng: &mut Rng) -> Self {
        Self([(); LENGTH].map(|()| rng.pick(ALPHABET.as_bytes())))
    }
}

impl FromStr for Code {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        // Chat programs turn a hyphen into other dashes, and add spaces of no width.
        let is_gap = |it: &char| {
            it.is_whitespace() || matches!(it, '-' | '\u{200b}'..='\u{2015}' | '−' | '\u{feff}')
        };
        let letters = text.chars().filter(|it| !is_gap(it)).take(LENGTH + 1);
        let letters: String = letters.map(|it| it.to_ascii_uppercase()).collect();
        if let Some(stray) = letters.chars().find(|&it| !ALPHABET.contains(it)) {
            let stray = stray.escape_debug();
            return Err(Cause::BadRequest.because(format!(
                "no code has `{stray}` in it; codes are made of {ALPHABET}"
            )));
        }
        (letters.as_bytes().try_into().map(Self)).map_err(|_| {
            Cause::BadRequest.because(format!("a code has {LENGTH} letters and digits"))
        })
    }
}

impl TryFrom<String> for Code {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        text.parse()
    }
}

impl From<Code> for String {
    fn from(code: Code) -> Self {
        let [a, b, c, d, e, f] = code.0;
        [a, b, c, b'-', d, e, f].map(char::from).iter().collect()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&String::from(*self))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_read_as_people_type_them() {
        for typed in [
            "K7X-PD4",
            "k7xpd4",
            " k7x pd4\n",
            "K7X–PD4",
            "k-7-x\u{a0}pD4\u{200b}",
        ] {
            assert_eq!(typed.parse::<Code>().unwrap().to_string(), "K7X-PD4");
        }
        for (wrong, complaint) in [
            ("", "has 6"),
            ("K7XPD44", "has 6"),
            ("K7XPDo", "`O`"),
            ("K7Xé", "`é`"),
        ] {
            assert!(
                wrong
                    .parse::<Code>()
                    .unwrap_err()
                    .message
                    .contains(complaint)
            );
        }
        let mut rng = Rng::new(1);
        for code in (0..500).map(|_| Code::random(&mut rng)) {
            assert_eq!(code.to_string().to_lowercase().parse(), Ok(code));
        }
    }
}
