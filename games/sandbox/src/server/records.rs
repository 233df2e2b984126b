//! The sandbox's own records in a world's save. A record's name holds the version of its shape.

use playfield::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

pub(super) fn read<T: DeserializeOwned>(save: &WorldSave, name: &str) -> Option<T> {
    postcard::from_bytes(save.record(name)?).ok()
}

pub(super) fn write(save: &mut WorldSave, name: &str, value: &impl Serialize) {
    if let Ok(bytes) = postcard::to_stdvec(value) {
        save.set_record(name, bytes);
    }
}
