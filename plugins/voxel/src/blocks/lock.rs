//! The lock file: a list of keys, in which a key's place is its id.

use std::{collections::HashSet, fs, path::Path};

use playfield_core::ron_file::{RonError, RonFile};

const HEADER: &str = "// A block's id is its place in this list. New keys are added at the end.\n";

pub(super) fn parse(file: &RonFile) -> Result<Vec<String>, RonError> {
    let keys: Vec<String> = file.parse()?;
    let mut seen = HashSet::new();
    let mistake = |key: &String, cause| Err(file.error_near(&[&format!("{key:?}")], cause));
    if let Some(key) = keys.iter().find(|&key| !seen.insert(key)) {
        return mistake(key, format!("`{key}` has two ids"));
    }
    match keys.first() {
        Some(key) if key != "air" => mistake(key, "the first key must be `air`".into()),
        _ => Ok(keys),
    }
}

/// `locked`, followed by those of `keys` that it lacks.
pub(super) fn extend<'a>(
    locked: &'a [String],
    keys: impl Iterator<Item = &'a String>,
) -> Vec<String> {
    let mut seen = HashSet::new();
    let all = locked.iter().chain(keys);
    all.filter(|&key| seen.insert(key)).cloned().collect()
}

pub(super) fn write(path: &Path, keys: &[String]) -> Result<(), RonError> {
    let lines: String = keys.iter().map(|key| format!("    {key:?},\n")).collect();
    // Renamed into place, so that a full disk cannot leave half a lock.
    let draft = path.with_extension(format!("{}.new", std::process::id()));
    fs::write(&draft, format!("{HEADER}[\n{lines}]\n"))
        .and_then(|()| fs::rename(&draft, path))
        .map_err(|error| {
            fs::remove_file(&draft).ok();
            RonError::in_file(path, format!("cannot record the new ids: {error}"))
        })
}
