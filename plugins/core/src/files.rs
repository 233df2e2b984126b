//! Files that are written whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// A file beside `path` that holds `bytes` and that only this user can read, to be moved there.
pub fn staged(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.with_file_name(".");
    fs::create_dir_all(folder.components().as_path())?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Puts `bytes` in the place of the file at `path`, which is never seen half written.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Through a link, it is the linked file that changes.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let partial = path.with_added_extension("partial");
    let written = fs::File::create(&partial).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    });
    written.inspect_err(|_| drop(fs::remove_file(&partial)))
}
