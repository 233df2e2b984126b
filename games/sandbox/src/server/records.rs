//! The sandbox's own records in a world's save. A record's name holds the version of its shape.

use bevy::prelude::*;
use playfield::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

pub(super) fn try_read<T: DeserializeOwned>(
    save: &WorldSave,
    name: &str,
) -> postcard::Result<Option<T>> {
    save.record(name).map(postcard::from_bytes).transpose()
}

/// For a record that the game can go on without. One that cannot be read is set aside, as the next
/// write would end it.
pub(super) fn read<T: DeserializeOwned>(save: &mut WorldSave, name: &str) -> Option<T> {
    try_read(save, name).unwrap_or_else(|error| {
        let (aside, bytes) = (format!("{name}.unreadable"), save.record(name)?.to_vec());
        error!("the record `{name}` cannot be read, and is kept as `{aside}`: {error}");
        save.set_record(&aside, bytes);
        None
    })
}

pub(super) fn write(save: &mut WorldSave, name: &str, value: &impl Serialize) {
    if let Ok(bytes) = postcard::to_stdvec(value) {
        save.set_record(name, bytes);
    }
}
