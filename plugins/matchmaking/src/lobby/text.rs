//! Names and titles, made to look like what they are.

use playfield_net::PlayerName;
use unicode_normalization::UnicodeNormalization;

use crate::{Cause, Refusal};

const MAX_TITLE: usize = 40;

/// Those that take no space, turn text round or pass for a letter while showing nothing.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'
        | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
        || (letter.is_control() && !letter.is_whitespace())
}

fn normalised(text: &str) -> String {
    let visible: String = text.nfkd().filter(|&it| !is_invisible(it)).nfc().collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn name(text: &str) -> Result<PlayerName, Refusal> {
    let name = normalised(text).parse::<PlayerName>();
    name.map_err(|error| Cause::BadRequest.because(error.to_string()))
}

pub(super) fn title(text: &str) -> Result<String, Refusal> {
    Some(normalised(text))
        .filter(|it| it.chars().count() <= MAX_TITLE)
        .ok_or_else(|| {
            Cause::BadRequest.because(format!("a title has at most {MAX_TITLE} characters"))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alike_spellings_are_one_name() {
        for typed in [
            "Zoë 2",
            " Zoe\u{308}\t 2\n",
            "Ｚｏë\u{a0}２",
            "Z\u{200b}o\u{202e}ë 2\u{3164}",
        ] {
            assert_eq!(name(typed).unwrap().to_string(), "Zoë 2");
        }
        for refused in ["\u{3164}", "<b>", "", &"㎒".repeat(9)] {
            assert!(name(refused).is_err(), "{refused}");
        }
        assert_eq!(
            title(" <b>Ours</b>\r\n& \u{1b}[0m").unwrap(),
            "<b>Ours</b> & [0m"
        );
        assert!(title(&"é".repeat(40)).is_ok() && title(&"é".repeat(41)).is_err());
    }
}
