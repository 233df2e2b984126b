//! RON that people write, with mistakes reported by file and line.

use std::{
    fmt::{self, Display},
    fs::File,
    io::Read,
    path::Path,
};

use ron::extensions::Extensions;
use serde::{Deserialize, Deserializer, de::DeserializeOwned};

/// Longer files are refused.
pub const MAX_BYTES: u64 = 16 << 20;

/// A file that could not be read or holds a mistake. Shown as `FILE:LINE: cause`.
#[derive(thiserror::Error, Clone, PartialEq, Eq)]
#[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct RonError {
    /// The path or name of the file.
    pub file: String,
    /// The line of the mistake, counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

// `?` in `main` prints the `Debug` form, which should read as well as the other.
impl fmt::Debug for RonError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl RonError {
    /// An error about the file at `path` as a whole.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self {
            file: path.display().to_string(),
            line: None,
            cause: cause.to_string(),
        }
    }
}

/// RON text, and the name by which errors call it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RonFile {
    name: String,
    text: String,
}

impl RonFile {
    /// Wraps text that is already in memory.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self {
            name: name.into(),
            text: text.trim_start_matches('\u{feff}').to_owned(),
        }
    }

    /// Reads a UTF-8 file.
    pub fn read(path: &Path) -> Result<Self, RonError> {
        let mut text = String::new();
        let length = File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
            .map_err(|error| RonError::in_file(path, error))?;
        check_length(path, length)?;
        Ok(Self::new(path.display().to_string(), &text))
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Parses the text. Optional values need no `Some(…)` round them.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, RonError> {
        options().from_str(&self.text).map_err(|error| RonError {
            file: self.name.clone(),
            line: Some(error.span.end.line),
            cause: match self.text.trim() {
                "" => "it is empty".into(),
                _ => error.code.to_string(),
            },
        })
    }

    /// An error for a mistake found after parsing, placed on the last line that holds all of
    /// `clues` outside a comment.
    pub fn error_near(&self, clues: &[&str], cause: impl Display) -> RonError {
        let lines = self.text.lines().zip(1..).filter(|(line, _)| {
            let code = line.split_once("//").map_or(*line, |(code, _)| code);
            clues.iter().all(|clue| code.contains(clue))
        });
        RonError {
            file: self.name.clone(),
            line: lines.last().map(|(_, number)| number),
            cause: cause.to_string(),
        }
    }
}

pub(crate) fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// Writes a file whole or not at all. It refuses text that [`RonFile::read`] would.
pub fn write(path: &Path, text: &str) -> Result<(), RonError> {
    check_length(path, text.len())?;
    crate::files::replace(path, text.as_bytes()).map_err(|error| RonError::in_file(path, error))
}

fn check_length(path: &Path, length: usize) -> Result<(), RonError> {
    match length as u64 {
        ..=MAX_BYTES => Ok(()),
        _ => Err(RonError::in_file(
            path,
            format!("longer than the limit of {} MiB", MAX_BYTES >> 20),
        )),
    }
}

/// For `#[serde(deserialize_with = "within::<_, _, MIN, MAX>")]`: refuses a number outside
/// `MIN..=MAX` while the parser still knows its line.
pub fn within<'de, D, T, const MIN: i32, const MAX: i32>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Into<f64> + Copy + Display,
{
    let value = T::deserialize(deserializer)?;
    if (f64::from(MIN)..=f64::from(MAX)).contains(&value.into()) {
        Ok(value)
    } else {
        let cause = format!("{value} is outside {MIN} to {MAX}");
        Err(serde::de::Error::custom(cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize, Debug, PartialEq)]
    struct Lamp {
        #[serde(deserialize_with = "within::<_, _, 0, 15>")]
        light: u8,
    }

    #[test]
    fn a_file_saved_on_windows_parses_like_a_clean_one() {
        let file = RonFile::new("lamp.ron", "\u{feff}(\r\n  light: 3, // dim\r\n)\r\n");
        assert_eq!(file.parse(), Ok(Lamp { light: 3 }));
    }

    #[test]
    fn a_number_out_of_range_names_its_line() {
        let error = RonFile::new("lamp.ron", "(\n\n  light: 16,\n)").parse::<Lamp>();
        assert_eq!(
            error.unwrap_err().to_string(),
            "lamp.ron:3: 16 is outside 0 to 15"
        );
    }

    #[test]
    fn comments_do_not_attract_errors() {
        let file = RonFile::new("a.ron", "[\n\"tin\",\n// \"tin\"\n]");
        assert_eq!(file.error_near(&["\"tin\""], "unknown").line, Some(2));
    }
}
